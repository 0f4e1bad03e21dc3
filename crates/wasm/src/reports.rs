//! The reports on spills, on a replay, on two runs and on a schedule.

use lanescope_reports::spills::Cause;
use lanescope_reports::survey::{ComparisonReport, ReplayReport, SpillReport, Survey};
use lanescope_view::{Moment, Problem, Replay, Schedule};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{Document, Explorer, Pack, Reply, list, optional};

/// Each report is on the functions that `names` lists, or else on all.
#[wasm_bindgen(js_class = Paste)]
impl Document {
    #[wasm_bindgen(js_name = functionNames)]
    pub fn function_names(&self) -> Vec<String> {
        self.0.input().function_names().into_iter().map(str::to_owned).collect()
    }

    /// Whether the text is a log with more than one dump of some function.
    #[wasm_bindgen(js_name = hasSteps)]
    pub fn has_steps(&self) -> bool {
        self.0.input().has_steps()
    }

    /// Those of the flags and the text, whatever the pack.
    pub fn problems(&self) -> Reply<Vec<Ts<Problem>>> {
        list(&Problem::in_document(&self.0))
    }

    pub fn spills(&self, pack: &Pack, names: Option<Vec<String>>) -> Reply<Ts<SpillReport>> {
        Ok(self.survey(pack, &self.places(names.as_deref())).spills().into_ts()?)
    }

    /// Of all the functions, and without the pressure in their loops.
    #[wasm_bindgen(js_name = rankSpills)]
    pub fn rank_spills(&self, pack: &Pack) -> Reply<Ts<SpillReport>> {
        Ok(self.survey(pack, &self.places(None)).rank_spills().into_ts()?)
    }

    /// Throws if the text is not a log.
    pub fn replay(&self, pack: &Pack, names: Option<Vec<String>>) -> Reply<Ts<ReplayReport>> {
        let report = self.survey(pack, &self.places(names.as_deref())).replay();
        Ok(report.map_err(|message| JsError::new(&message))?.into_ts()?)
    }

    /// This text is the old run. Both must be for the target of `pack`.
    #[wasm_bindgen(js_name = compareWith)]
    pub fn compare_with(&self, new: &Document, pack: &Pack, names: Option<Vec<String>>) -> Reply<Ts<ComparisonReport>> {
        let (old_places, new_places) = (self.places(names.as_deref()), new.places(names.as_deref()));
        let report = self.survey(pack, &old_places).compare(new.survey(pack, &new_places));
        Ok(report.map_err(|message| JsError::new(&message))?.into_ts()?)
    }

    /// As `compareWith`, where the request's second text is the new log.
    #[wasm_bindgen(js_name = compareLogs)]
    pub fn compare_logs(&self, pack: &Pack) -> Reply<Ts<ComparisonReport>> {
        let [old, new] = self.0.two_logs().ok_or_else(|| JsError::new("the two texts are not both logs"))?;
        Document(old).compare_with(&Document(new), pack, None)
    }

    fn places(&self, names: Option<&[String]>) -> Vec<usize> {
        let all = self.0.input().function_names();
        (0..all.len()).filter(|&place| names.is_none_or(|names| names.iter().any(|name| name == all[place]))).collect()
    }

    fn survey<'a>(&'a self, pack: &'a Pack, functions: &'a [usize]) -> Survey<'a> {
        Survey { document: &self.0, pack: &pack.0, functions }
    }
}

#[wasm_bindgen]
impl Explorer {
    /// Nothing until the last step has been replayed.
    #[wasm_bindgen(js_name = replayStep)]
    pub fn replay_step(&mut self) -> Reply<Option<Ts<Replay>>> {
        optional(self.session()?.replay_step())
    }

    pub fn spills(&mut self) -> Reply<Ts<SpillReport>> {
        Ok(self.session()?.spills().into_ts()?)
    }

    pub fn schedule(&mut self, at: Ts<Moment>, cursor: Option<u32>) -> Reply<Option<Ts<Schedule>>> {
        optional(self.session()?.schedule(at.to_rust()?, cursor)?)
    }

    pub fn causes(&mut self, step: usize, instruction: u32) -> Reply<Vec<Ts<Cause>>> {
        list(&self.session()?.causes(step, instruction)?)
    }
}
