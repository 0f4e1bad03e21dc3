//! Lanescope's JavaScript interface. It only converts values: `lanescope_explorer::Session` does the work.

use std::sync::Arc;

use lanescope_explorer::Session;
use lanescope_explorer::view::{
    self, CodeWindow, DecisionView, IntervalView, ListingKey, Location, Overview, PackChoice, Settings, StepOutcome,
    TargetChoice,
};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;
use web_sys::Performance;

type Reply<T> = Result<T, JsError>;

#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        // Left to itself, a panic reaches the caller as "unreachable", without its message.
        wasm_bindgen::throw_val(js_sys::WebAssembly::RuntimeError::new(&panic.to_string()).into());
    }));
}

/// Every target that has a pack.
#[wasm_bindgen]
pub fn targets() -> Reply<Vec<Ts<TargetChoice>>> {
    list(&view::targets())
}

/// Names the pack that `new Explorer` needs for this text.
#[wasm_bindgen(js_name = choosePack)]
pub fn choose_pack(source: &str, settings: Ts<Settings>) -> Reply<Ts<PackChoice>> {
    Ok(view::choose_pack(source, &settings.to_rust()?).into_ts()?)
}

/// A target's tables. Inflating them takes a while, so keep one for as long as it is needed.
#[wasm_bindgen]
pub struct Pack(Arc<lanescope_target::Pack>);

#[wasm_bindgen]
impl Pack {
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8]) -> Reply<Pack> {
        Ok(Pack(lanescope_target::Pack::from_bytes(bytes)?.into()))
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
    /// Parses and verifies the function of that name, or else the first. Errors are in `overview`, and not thrown.
    #[wasm_bindgen(constructor)]
    pub fn new(source: &str, settings: Ts<Settings>, pack: &Pack, function_name: Option<String>) -> Reply<Explorer> {
        let (overview, session) = Session::open(source, &settings.to_rust()?, &pack.0, function_name.as_deref());
        Ok(Explorer { overview, session })
    }

    pub fn overview(&self) -> Reply<Ts<Overview>> {
        Ok(self.overview.into_ts()?)
    }

    /// Runs the next step of the plan.
    #[wasm_bindgen(js_name = runStep)]
    pub fn run_step(&mut self) -> Reply<Ts<TimedOutcome>> {
        let start = CLOCK.with(Performance::now);
        let outcome = self.session()?.run_step()?;
        Ok(TimedOutcome { outcome, milliseconds: CLOCK.with(Performance::now) - start }.into_ts()?)
    }

    /// Up to `row_count` rows of a step's code, with their lanes. A window past the end is moved back.
    pub fn code(&mut self, listing: Ts<ListingKey>, first_row: usize, row_count: usize) -> Reply<Ts<CodeWindow>> {
        Ok(self.session()?.code(listing.to_rust()?, first_row, row_count)?.into_ts()?)
    }

    /// Finds the first of `instructions` that the listing shows.
    pub fn locate(&mut self, listing: Ts<ListingKey>, instructions: &[u32]) -> Reply<Option<Ts<Location>>> {
        Ok(self.session()?.locate(listing.to_rust()?, instructions)?.as_ref().map(Ts::from_rust).transpose()?)
    }

    pub fn decisions(&mut self, step: usize) -> Reply<Vec<Ts<DecisionView>>> {
        list(&self.session()?.decisions(step)?)
    }

    /// The live interval of `register` (`%7`, `$x0`) after a step, if the code mentions it then.
    pub fn interval(&mut self, step: usize, register: &str) -> Reply<Option<Ts<IntervalView>>> {
        Ok(self.session()?.interval(step, register)?.as_ref().map(Ts::from_rust).transpose()?)
    }

    /// The function after a step, as a file that `llc` reads.
    pub fn mir(&mut self, step: usize) -> Reply<String> {
        Ok(self.session()?.mir(step)?)
    }

    fn session(&mut self) -> Reply<&mut Session> {
        self.session.as_mut().ok_or_else(|| JsError::new("the input has errors, so it has no steps"))
    }
}

#[wasm_bindgen]
extern "C" {
    // The global, since a worker has no `window` to ask.
    #[wasm_bindgen(thread_local_v2, js_name = performance)]
    static CLOCK: Performance;
}

fn list<T: Tsify + Serialize>(items: &[T]) -> Reply<Vec<Ts<T>>> {
    Ok(items.iter().map(Ts::from_rust).collect::<Result<_, _>>()?)
}
