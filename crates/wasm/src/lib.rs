//! Lanescope's JavaScript interface. It only converts values: `lanescope_view::Session` does the work.

#[cfg(target_family = "wasm")]
mod allocator;
mod exercise;
mod reports;
mod runtime;

use std::sync::Arc;

use lanescope_driver::{Input, flags};
use lanescope_reports::Link;
use lanescope_reports::export::{self, Reproduction};
use lanescope_target::scheduling::SchedulingModels;
use lanescope_view::{
    self as view, BlockGraph, BlockView, CodeWindow, DecisionView, Episode, Explanation, FlowNode, Frame, Instant,
    IntervalView, Location, Matches, Moment, Occupancy, Overview, PackChoice, Pressure, Request, StepOutcome, Switch,
    TargetChoice,
};
use lanescope_view::{Comparison, OtherFinding, ReductionView, Session, VerdictView};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

type Reply<T> = Result<T, JsError>;

/// Every target that has a pack.
#[wasm_bindgen]
pub fn targets() -> Reply<Vec<Ts<TargetChoice>>> {
    list(&view::targets())
}

/// Every value of `-replay-bug`.
#[wasm_bindgen]
pub fn switches() -> Reply<Vec<Ts<Switch>>> {
    list(&view::switches())
}

/// The flags in a line of a shell, one word for each: `-name` or `-name=value`. Throws if a quotation is left open.
#[wasm_bindgen(js_name = splitFlags)]
pub fn split_flags(line: &str) -> Reply<Vec<String>> {
    Ok(flags::canonical(flags::shell_words(line).map_err(|message| JsError::new(&message))?))
}

/// The part of a permalink after the `#`.
#[wasm_bindgen(js_name = writeLink)]
pub fn write_link(link: Ts<Link>) -> Reply<String> {
    Ok(link.to_rust()?.to_fragment()?)
}

/// The view with the flags that it needs now, if an earlier release stored it.
#[wasm_bindgen(js_name = upgradeLink)]
pub fn upgrade_link(link: Ts<Link>) -> Reply<Ts<Link>> {
    Ok(link.to_rust()?.upgraded().into_ts()?)
}

/// Throws if the link is cut, damaged or too long.
#[wasm_bindgen(js_name = readLink)]
pub fn read_link(address: &str) -> Reply<Ts<Link>> {
    Ok(Link::from_fragment(address)?.into_ts()?)
}

/// A text that has been looked through once, to find its functions and its target.
#[wasm_bindgen(js_name = Paste)]
pub struct Document(lanescope_view::Document);

#[wasm_bindgen(js_class = Paste)]
impl Document {
    /// The text comes as bytes, which are copied much faster than a string. While a long log is read,
    /// `progress` is called with the fraction that is done.
    #[wasm_bindgen(constructor)]
    pub fn new(
        utf8: Vec<u8>,
        request: Ts<Request>,
        #[wasm_bindgen(unchecked_param_type = "(fraction: number) => void")] progress: &js_sys::Function,
    ) -> Reply<Document> {
        let source = String::from_utf8(utf8)?;
        let length = source.len() as f64;
        let mut report = |done: usize| drop(progress.call1(&JsValue::NULL, &(done as f64 / length).into()));
        Ok(Document(lanescope_view::Document::read(source, request.to_rust()?, &mut report)))
    }

    #[wasm_bindgen(js_name = packChoice)]
    pub fn pack_choice(&self) -> Reply<Ts<PackChoice>> {
        Ok(PackChoice::of(&self.0).into_ts()?)
    }

    /// The same text for another request, without a second scan. Nothing if the flags differ.
    #[wasm_bindgen(js_name = forRequest)]
    pub fn for_request(&self, request: Ts<Request>) -> Reply<Option<Document>> {
        Ok(self.0.for_request(request.to_rust()?).map(Document))
    }

    /// It shares the texts, and what was found in them.
    pub fn copy(&self) -> Document {
        Document(self.0.clone())
    }

    /// Uses the paste up.
    pub fn open(self, pack: &Pack) -> Explorer {
        let (overview, session) = Session::open(self.0, &pack.0);
        Explorer { overview, session }
    }
}

/// A target's tables. Inflating them takes a while, so keep one for as long as it is needed.
#[wasm_bindgen]
pub struct Pack(Arc<lanescope_target::Pack>);

#[wasm_bindgen]
impl Pack {
    /// A built-in pack, with the target's scheduling models if it has any.
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8], models: Option<Vec<u8>>) -> Reply<Pack> {
        let mut pack = lanescope_target::Pack::from_trusted_bytes(bytes)?;
        pack.scheduling = models.map(|file| SchedulingModels::from_bytes(&file)).transpose()?;
        Ok(Pack(pack.into()))
    }

    /// For a user's own file, which is checked through and through.
    #[wasm_bindgen(js_name = fromUser)]
    pub fn from_user(bytes: &[u8]) -> Reply<Pack> {
        Ok(Pack(Input::read_pack(bytes)?))
    }
}

/// A step's outcome, and how long it took.
#[derive(Serialize, Tsify)]
pub struct TimedOutcome {
    outcome: StepOutcome,
    milliseconds: f64,
}

/// A MIR file, and one of its functions on its way through the passes.
#[wasm_bindgen]
pub struct Explorer {
    overview: Overview,
    session: Option<Session>,
}

#[wasm_bindgen]
impl Explorer {
    pub fn overview(&self) -> Reply<Ts<Overview>> {
        Ok(self.overview.into_ts()?)
    }

    /// Runs the next step of the plan.
    #[wasm_bindgen(js_name = runStep)]
    pub fn run_step(&mut self) -> Reply<Ts<TimedOutcome>> {
        let start = runtime::milliseconds();
        let outcome = self.session()?.run_step()?;
        Ok(TimedOutcome { outcome, milliseconds: runtime::milliseconds() - start }.into_ts()?)
    }

    /// Up to `row_count` rows of a step's code, with their lanes. A window past the end is moved back.
    pub fn code(&mut self, listing: Ts<Frame>, first_row: usize, row_count: usize) -> Reply<Ts<CodeWindow>> {
        Ok(self.session()?.code(listing.to_rust()?, first_row, row_count)?.into_ts()?)
    }

    /// As `code`, from `rows_above` the row that `locate` finds. Nothing if it finds none.
    #[wasm_bindgen(js_name = codeNear)]
    pub fn code_near(
        &mut self,
        listing: Ts<Frame>,
        instructions: &[u32],
        rows_above: usize,
        row_count: usize,
    ) -> Reply<Option<Ts<CodeWindow>>> {
        let (session, frame) = (self.session()?, listing.to_rust()?);
        let Some(Location { row, .. }) = session.locate(frame.clone(), instructions)? else { return Ok(None) };
        Ok(Some(session.code(frame, row.saturating_sub(rows_above), row_count)?.into_ts()?))
    }

    /// Finds the first of `instructions` that the listing shows.
    pub fn locate(&mut self, listing: Ts<Frame>, instructions: &[u32]) -> Reply<Option<Ts<Location>>> {
        optional(self.session()?.locate(listing.to_rust()?, instructions)?)
    }

    pub fn decisions(&mut self, step: usize) -> Reply<Vec<Ts<DecisionView>>> {
        list(&self.session()?.decisions(step)?)
    }

    #[wasm_bindgen(js_name = decisionsIn)]
    pub fn decisions_in(&mut self, step: usize, start: usize, end: usize) -> Reply<Vec<Ts<DecisionView>>> {
        list(&self.session()?.decisions_in(step, start..end)?)
    }

    /// Gets one more of these listings ready, the first first. Returns whether it found one to do.
    pub fn prepare(&mut self, listings: Vec<Ts<Frame>>) -> Reply<bool> {
        let frames = listings.iter().map(Ts::to_rust).collect::<Result<Vec<_>, _>>()?;
        Ok(self.session()?.prepare(&frames))
    }

    /// How many listings can be ready at once.
    #[wasm_bindgen(js_name = listingsKept)]
    pub fn listings_kept(&mut self) -> Reply<usize> {
        Ok(self.session()?.listings_kept())
    }

    /// The live interval of `register` (`%7`, `$x0`) after a step, if the code mentions it then.
    pub fn interval(&mut self, step: usize, register: &str) -> Reply<Option<Ts<IntervalView>>> {
        optional(self.session()?.interval(step, register)?)
    }

    /// The function after a step, or so many decisions into it, as a file that `llc` reads.
    pub fn mir(&mut self, step: usize, decisions: Option<usize>) -> Reply<String> {
        Ok(export::mir(&self.session()?.run, Moment { step, decisions })?)
    }

    pub fn pressure(&mut self, listing: Ts<Frame>) -> Reply<Vec<Ts<Pressure>>> {
        list(&self.session()?.pressure(listing.to_rust()?)?)
    }

    /// As `interval`, but also inside a pass.
    #[wasm_bindgen(js_name = intervalAt)]
    pub fn interval_at(&mut self, at: Ts<Moment>, register: &str) -> Reply<Option<Ts<IntervalView>>> {
        optional(self.session()?.interval(at.to_rust()?, register)?)
    }

    /// Why each lane of `register` is live, dead or undefined just after an instruction.
    pub fn explain(&mut self, at: Ts<Moment>, register: &str, after: Option<u32>) -> Reply<Option<Ts<Explanation>>> {
        optional(self.session()?.explain(at.to_rust()?, register, after)?)
    }

    /// An instruction's four slots.
    pub fn instants(&mut self, at: Ts<Moment>, instruction: u32) -> Reply<Vec<Ts<Instant>>> {
        list(&self.session()?.instants(at.to_rust()?, instruction)?)
    }

    pub fn history(&mut self, register: &str) -> Reply<Vec<Ts<Episode>>> {
        list(&self.session()?.history(register))
    }

    /// Who holds each physical register, around the instruction `cursor`.
    pub fn occupancy(&mut self, at: Ts<Moment>, cursor: Option<u32>) -> Reply<Ts<Occupancy>> {
        Ok(self.session()?.occupancy(at.to_rust()?, cursor)?.into_ts()?)
    }

    /// The CFG. `register` comes first among each block's live-ins.
    pub fn blocks(&mut self, at: Ts<Moment>, register: Option<String>) -> Reply<Vec<Ts<BlockView>>> {
        list(&self.session()?.blocks(at.to_rust()?, register.as_deref())?)
    }

    #[wasm_bindgen(js_name = blocksIn)]
    pub fn blocks_in(
        &mut self,
        at: Ts<Moment>,
        register: Option<String>,
        start: usize,
        end: usize,
    ) -> Reply<Vec<Ts<BlockView>>> {
        list(&self.session()?.blocks_in(at.to_rust()?, register.as_deref(), start..end)?)
    }

    #[wasm_bindgen(js_name = blockGraph)]
    pub fn block_graph(&mut self, at: Ts<Moment>) -> Reply<Ts<BlockGraph>> {
        Ok(self.session()?.block_graph(at.to_rust()?)?.into_ts()?)
    }

    #[wasm_bindgen(js_name = blockOf)]
    pub fn block_of(&mut self, at: Ts<Moment>, instruction: u32) -> Reply<Option<usize>> {
        Ok(self.session()?.block_of(at.to_rust()?, instruction)?)
    }

    pub fn search(&mut self, at: Ts<Moment>, query: &str) -> Reply<Ts<Matches>> {
        Ok(self.session()?.search(at.to_rust()?, query)?.into_ts()?)
    }

    /// What a link records of the result.
    pub fn digest(&mut self, at: Ts<Moment>) -> Reply<String> {
        let version = self.session()?.run.version_at(at.to_rust()?);
        // A dump that cannot be read has no code to vouch for.
        Ok(version.map(|version| lanescope_reports::digest(&version)).unwrap_or_default())
    }

    pub fn reproduction(&mut self, step: usize) -> Reply<Ts<Reproduction>> {
        Ok(export::reproduction(&self.session()?.run, step)?.into_ts()?)
    }

    /// The step's MIR as a new input, and the flags that take it through the passes after it.
    pub fn continuation(&mut self, step: usize) -> Reply<Ts<Link>> {
        Ok(export::continuation(&self.session()?.run, step)?.into_ts()?)
    }

    /// A link to `step`, cut down to this function.
    pub fn excerpt(&mut self, link: Ts<Link>, step: usize) -> Reply<Ts<Link>> {
        let Session { document, run, .. } = self.session()?;
        Ok(export::excerpt(document, run, link.to_rust()?, step)?.into_ts()?)
    }

    /// The step's verdict. An allocator has none, and is checked with its rewriter.
    pub fn check(&mut self, step: usize) -> Reply<Option<Ts<VerdictView>>> {
        optional(self.session()?.check(step)?)
    }

    /// Frees the steps that no later one needs, to be run or checked.
    #[wasm_bindgen(js_name = forgetBefore)]
    pub fn forget_before(&mut self, step: usize) -> Reply<()> {
        self.session()?.run.forget_before(step);
        Ok(())
    }

    /// How a dump was paired with the one before, for another explorer of the same request to adopt.
    pub fn pairing(&mut self, step: usize) -> Reply<Option<Vec<u32>>> {
        Ok(self.session()?.pairing(step))
    }

    #[wasm_bindgen(js_name = adoptPairing)]
    pub fn adopt_pairing(&mut self, pairing: &[u32]) -> Reply<()> {
        self.session()?.adopt_pairing(pairing);
        Ok(())
    }

    /// Makes the request's second run.
    pub fn compare(&mut self) -> Reply<Ts<Comparison>> {
        Ok(self.session()?.compare().into_ts()?)
    }

    /// The findings of one step of the second run. Nothing past its last.
    #[wasm_bindgen(js_name = checkOther)]
    pub fn check_other(&mut self, step: usize) -> Reply<Option<Vec<Ts<OtherFinding>>>> {
        self.session()?.check_other(step).as_deref().map(list).transpose()
    }

    /// The ids by which a listing knows these instructions, which may be those of another dump.
    pub fn follow(&mut self, listing: Ts<Frame>, instructions: &[u32]) -> Reply<Vec<u32>> {
        Ok(self.session()?.follow(listing.to_rust()?, instructions)?)
    }

    #[wasm_bindgen(js_name = dataFlow)]
    pub fn data_flow(&mut self, at: Ts<Moment>, cursor: Option<u32>) -> Reply<Vec<Ts<FlowNode>>> {
        list(&self.session()?.data_flow(at.to_rust()?, cursor)?)
    }

    /// Starts to shrink the input of a step that has a finding.
    #[wasm_bindgen(js_name = startReduction)]
    pub fn start_reduction(&mut self, step: usize) -> Reply<Ts<ReductionView>> {
        Ok(self.session()?.start_reduction(step).into_ts()?)
    }

    /// Goes on with the reduction for about so long.
    pub fn reduce(&mut self, milliseconds: f64) -> Reply<Ts<ReductionView>> {
        let end = runtime::milliseconds() + milliseconds;
        let progress = self.session()?.reduce(|| runtime::milliseconds() < end);
        Ok(progress.ok_or_else(not_reducing)?.into_ts()?)
    }

    /// The smallest case so far.
    pub fn reduced(&mut self) -> Reply<Ts<Link>> {
        Ok(self.session()?.reduced().ok_or_else(not_reducing)?.into_ts()?)
    }

    fn session(&mut self) -> Reply<&mut Session> {
        self.session.as_mut().ok_or_else(|| JsError::new("the input has errors, so it has no steps"))
    }
}

fn not_reducing() -> JsError {
    JsError::new("no reduction has been started")
}

fn optional<T: Tsify + Serialize>(item: Option<T>) -> Reply<Option<Ts<T>>> {
    Ok(item.as_ref().map(Ts::from_rust).transpose()?)
}

fn list<T: Tsify + Serialize>(items: &[T]) -> Reply<Vec<Ts<T>>> {
    Ok(items.iter().map(Ts::from_rust).collect::<Result<_, _>>()?)
}
