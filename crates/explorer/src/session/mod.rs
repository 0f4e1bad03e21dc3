//! One function of a text on its way through the steps, and the answers to what the page asks about it.
//!
//! Step 0 is the input. Each later step is one of our passes, a dump of a log, or the second function of a pair. Steps
//! run one at a time, so that the page can show the first while the last are still to come. A dump need not wait.

mod checking;
mod compare;
mod complaints;
mod document;
mod export;
mod filecheck;
mod inspect;
mod opening;
mod recent;
mod reducing;
mod stages;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use lanescope_check::pair_instructions;
use lanescope_mir::IrSection;
use lanescope_target::Pack;

use crate::view::{
    self, Annotations, CodeWindow, Frame, Layout, Lineage, Listing, Location, Moment, Overview, Pressure, Request,
    Scene, Settings, StepOutcome, count_changes,
};
use checking::Evidence;
pub use checking::{Fact, FindingView, VerdictKind, VerdictView};
pub use compare::{ComparedStep, Comparison, CostsView};
pub use document::Document;
pub use export::Reproduction;
use recent::Recent;
use reducing::Reduction;
pub use reducing::ReductionView;
use stages::{Source, Stages, Version};

/// Enough for a step and the one before it, and to step once either way without computing both again.
const SCENES_KEPT: usize = 3;

pub struct Session {
    stages: Stages,
    steps_run: usize,
    /// By step, for those with findings.
    evidence: BTreeMap<usize, Evidence>,
    /// The second run of a comparison.
    rival: Option<Box<Session>>,
    reduction: Option<Reduction>,
    text: Rc<String>,
    request: Request,
    ir: Option<IrSection>,
    /// The flags that describe the machine and the passes' behaviour in full, without the help of a `RUN` line.
    flags: Vec<String>,
    pack: Arc<Pack>,
    scenes: Recent<Moment, Rc<Scene>, SCENES_KEPT>,
    listings: Recent<Frame, Rc<Listing>, 1>,
}

/// A request that makes no sense at this point.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SessionError {
    #[error("there is no step left to run")]
    Finished,
    #[error("step {0} has not run")]
    NotRun(usize),
    #[error("step {0} failed, so it has no result")]
    Failed(usize),
}

impl Session {
    /// Reads the function called `name`, or else the first. Without a session, the overview's problems say why.
    pub fn open(source: &str, settings: &Settings, pack: &Arc<Pack>, name: Option<&str>) -> (Overview, Option<Self>) {
        Self::start(source, &settings.request(name), pack)
    }

    /// The same for any request. Where the pack is not yet known, read a [`Document`] first.
    pub fn start(source: &str, request: &Request, pack: &Arc<Pack>) -> (Overview, Option<Self>) {
        Document::read(source.to_owned(), request.clone(), &mut |_| {}).open(pack)
    }

    fn new(
        stages: Stages,
        ir: Option<IrSection>,
        text: Rc<String>,
        request: Request,
        flags: Vec<String>,
        pack: &Arc<Pack>,
    ) -> Self {
        let (evidence, scenes, listings) = Default::default();
        Self {
            stages,
            steps_run: 0,
            evidence,
            rival: None,
            reduction: None,
            text,
            request,
            ir,
            flags,
            pack: pack.clone(),
            scenes,
            listings,
        }
    }

    pub fn can_show(&self, step: usize) -> bool {
        step < self.steps_run
            || self.stages.list.get(step).is_some_and(|stage| matches!(stage.source, Source::Dump(..)))
    }

    pub fn run_step(&mut self) -> Result<StepOutcome, SessionError> {
        let step = self.steps_run;
        let before = self.stages.version(step.saturating_sub(1));
        let mut outcome = StepOutcome::default();
        match (self.stages.list.get(step).map(|stage| &stage.source), &self.stages.dumps) {
            // A log goes on after a dump that cannot be read.
            (Some(&Source::Dump(dump, lineage)), Some(dumps)) => {
                outcome.failure =
                    dumps.load(dump, lineage).err().map(|message| view::Failure { message, instruction: None });
            }
            _ if before.is_err() => return Err(SessionError::Failed(step - 1)),
            (None, _) => return Err(SessionError::Finished),
            _ => self.stages.run(step)?,
        }
        self.steps_run += 1;

        if let Some(record) = &self.stages.list[step].record {
            outcome.decisions = record.decisions.len();
            outcome.failure = record.failure.as_ref().map(|failure| view::Failure {
                message: failure.message.clone(),
                instruction: failure.inst.map(|id| record.version.lineage.publish(id)),
            });
        }
        let Ok(after) = self.stages.version(step) else { return Ok(outcome) };
        let before = before.unwrap_or(after.clone());
        if !Rc::ptr_eq(&before, &after) {
            let (old, new) = (&before.snapshot.function, &after.snapshot.function);
            let pairing = self.stages.pairing((before.lineage, old), (after.lineage, new));
            outcome.changes = count_changes(old, new, pairing.as_deref());
        }
        if step == 0 || !Rc::ptr_eq(&before, &after) {
            outcome.complaints = complaints::complaints(&after);
        }
        Ok(outcome)
    }

    pub fn code(
        &mut self,
        frame: impl Into<Frame>,
        first_row: usize,
        row_count: usize,
    ) -> Result<CodeWindow, SessionError> {
        Ok(self.listing(frame.into())?.window(first_row, row_count))
    }

    /// Finds the first of `instructions` that the listing shows.
    pub fn locate(&mut self, frame: impl Into<Frame>, instructions: &[u32]) -> Result<Option<Location>, SessionError> {
        let listing = self.listing(frame.into())?;
        Ok(instructions
            .iter()
            .find_map(|&instruction| Some(Location { instruction, ..self.place(&listing, instruction)? })))
    }

    /// The ids by which the listing's lines know these instructions, which may be those of another dump.
    pub fn follow(&mut self, frame: Frame, instructions: &[u32]) -> Result<Vec<u32>, SessionError> {
        let listing = self.listing(frame)?;
        Ok(instructions.iter().filter_map(|&id| Some(self.place(&listing, id)?.instruction)).collect())
    }

    pub fn pressure(&mut self, frame: Frame) -> Result<Vec<Pressure>, SessionError> {
        Ok(self.listing(frame)?.pressure())
    }

    fn place(&self, listing: &Listing, instruction: u32) -> Option<Location> {
        let in_scene = |scene: &Scene| listing.locate(scene.public_id(self.stages.follow(instruction, scene.lineage)?));
        in_scene(&listing.after).or_else(|| in_scene(&listing.before))
    }

    fn version_at(&self, moment: Moment) -> Result<Rc<Version>, SessionError> {
        if self.can_show(moment.step) { self.stages.version_at(moment) } else { Err(SessionError::NotRun(moment.step)) }
    }

    /// A dump that cannot be read is shown as the last that can. The page hears of its failure once the step has run.
    fn scene(&mut self, moment: Moment) -> Result<Rc<Scene>, SessionError> {
        if let Some(scene) = self.scenes.get(&moment) {
            return Ok(scene);
        }
        let version = match self.version_at(moment) {
            Err(SessionError::Failed(step))
                if step > 0 && matches!(self.stages.list[step].source, Source::Dump(..)) =>
            {
                return self.scene((step - 1).into());
            }
            version => version?,
        };
        let is_text = matches!(self.stages.list[moment.step].source, Source::Text(_));
        Ok(self.scenes.keep(moment, version.scene(version.lineage, is_text).into()))
    }

    fn listing(&mut self, frame: Frame) -> Result<Rc<Listing>, SessionError> {
        if let Some(listing) = self.listings.get(&frame) {
            return Ok(listing);
        }
        let after = self.scene(frame.moment())?;
        let (before, pairing) = match (frame.rival, &self.rival) {
            (Some(step), Some(rival)) => {
                let before = Rc::new(rival.version_at(step.into())?.scene(Lineage::RIVAL, false));
                let pairing = pair_instructions(&before.function, &after.function);
                (before, Some(pairing.into()))
            }
            (Some(step), None) => return Err(SessionError::NotRun(step)),
            (None, _) if frame.layout == Layout::Plain => (after.clone(), None),
            (None, _) => {
                let before = self.scene(frame.base.unwrap_or(frame.step.saturating_sub(1)).into())?;
                let pairing = self.stages.pairing((before.lineage, &before.function), (after.lineage, &after.function));
                (before, pairing)
            }
        };

        let mut annotations = Annotations::default();
        let decisions = self.stages.list[frame.step].record.as_ref().map_or(&[][..], |record| &record.decisions);
        annotations.add_lane_reports(&after, &decisions[..decisions.len().min(frame.decisions.unwrap_or(usize::MAX))]);
        let findings =
            self.evidence.get(&frame.step).filter(|_| frame.decisions.is_none()).map(|evidence| &evidence.findings);
        if let Some(finding) = findings.zip(frame.finding).and_then(|(findings, index)| findings.get(index)) {
            annotations.add_finding(&after, finding);
            let starts_at_input = frame.rival.is_none()
                && frame.base.unwrap_or(frame.step - 1) + 1 == *self.stages.unit_of(frame.step).start();
            annotations.expected_from =
                finding.lanes.as_ref().filter(|_| starts_at_input).and_then(|lanes| lanes.expected.inst);
        }
        let listing = Listing::new(before, after, pairing.as_deref(), &frame, annotations);
        Ok(self.listings.keep(frame, listing.into()))
    }
}
