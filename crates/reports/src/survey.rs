//! The reports on all the functions of a text. With the feature `parallel`, several are worked on at a time.

use std::sync::Arc;

use lanescope_driver::{Document, Needs, Remark, Run};
use lanescope_target::Pack;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::comparison::{ComparedFunction, compare};
use crate::parallel;
use crate::replay::{ReplayedStep, replay};
use crate::spills::FunctionSpills;

/// So many functions, the costliest, have their pressure explained, and so many of their loops a chain of causes.
const FUNCTIONS_EXPLAINED: usize = 10;
const LOOPS_TRACED: usize = 3;

/// A function that a report leaves out.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}

// Without `hashmap_as_object`, a struct with flattened fields would reach JavaScript as a `Map`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(hashmap_as_object))]
pub struct SpillReport {
    /// The costliest first.
    pub functions: Vec<FunctionSpills>,
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct ReplayReport {
    pub functions: Vec<ReplayedFunction>,
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct ReplayedFunction {
    pub name: String,
    pub steps: Vec<ReplayedStep>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ComparisonReport {
    /// Those in both texts, by the size of their change in cost.
    pub functions: Vec<ComparedFunction>,
    pub only_in_old: Vec<String>,
    pub only_in_new: Vec<String>,
    pub skipped: Vec<Skipped>,
}

/// Some functions of a document.
#[derive(Clone, Copy)]
pub struct Survey<'a> {
    pub document: &'a Document,
    pub pack: &'a Arc<Pack>,
    /// By their places in the text.
    pub functions: &'a [usize],
}

impl Survey<'_> {
    /// The counts alone. Explaining them takes longer, since it reads the dumps of many more steps.
    pub fn rank_spills(self) -> SpillReport {
        let (counted, skipped) = self.count_spills();
        SpillReport { functions: counted.into_iter().map(|(_, found)| found).collect(), skipped }
    }

    /// The costliest first, each with its place in the text.
    fn count_spills(self) -> (Vec<(usize, FunctionSpills)>, Vec<Skipped>) {
        let (mut counted, skipped) = self.each(self.functions, |function| {
            Ok((function, FunctionSpills::count(&mut self.open(function, Needs::VERSIONS)?)?))
        });
        counted.sort_by(|a, b| b.1.counts.cost.total_cmp(&a.1.counts.cost));
        (counted, skipped)
    }

    /// For a single function, the report also has the decisions behind the costliest spill code.
    pub fn spills(self) -> SpillReport {
        if self.functions.len() == 1 {
            let (functions, skipped) = self.each(self.functions, |function| self.trace_spills(function));
            return SpillReport { functions, skipped };
        }
        let (counted, skipped) = self.count_spills();
        let spilling = counted.iter().filter(|(_, found)| found.counts.has_spill_code());
        let chosen: Vec<_> = spilling.map(|&(function, _)| function).take(FUNCTIONS_EXPLAINED).collect();
        let (explained, _) = self.each(&chosen, |function| {
            let mut run = self.open(function, Needs::VERSIONS)?;
            let mut found = FunctionSpills::count(&mut run)?;
            found.explain(&run);
            Ok((function, found))
        });
        let mut explained: FxHashMap<_, _> = explained.into_iter().collect();
        let functions = counted.into_iter().map(|(function, found)| explained.remove(&function).unwrap_or(found));
        SpillReport { functions: functions.collect(), skipped }
    }

    fn trace_spills(self, function: usize) -> Result<FunctionSpills, String> {
        let mut run = self.open(function, Needs::EVERYTHING)?;
        let mut found = FunctionSpills::count(&mut run)?;
        if found.counts.has_spill_code() {
            found.explain(&run);
            replay(&mut run);
            found.add_causes(&run, LOOPS_TRACED);
        }
        Ok(found)
    }

    pub fn replay(self) -> Result<ReplayReport, String> {
        if !self.document.input().has_steps() {
            return Err(
                "there is no step to replay: the text is not a log, such as llc -print-after-all writes".to_owned()
            );
        }
        let (functions, skipped) = self.each(self.functions, |function| {
            Ok(ReplayedFunction {
                name: self.name(function),
                steps: replay(&mut self.open(function, Needs::VERSIONS)?),
            })
        });
        Ok(ReplayReport { functions, skipped })
    }

    /// These functions are the old ones. Those of `new` are found by their names.
    pub fn compare(self, new: Self) -> Result<ComparisonReport, String> {
        if self.pack.name != new.pack.name {
            return Err(format!("the two texts are for different targets, {} and {}", self.pack.name, new.pack.name));
        }
        let (old_names, new_names) = (self.document.input().function_names(), new.document.input().function_names());
        let places: FxHashMap<_, _> = new.functions.iter().map(|&function| (new_names[function], function)).collect();
        let (common, only_in_old): (Vec<_>, Vec<_>) =
            self.functions.iter().partition(|&&function| places.contains_key(old_names[function]));
        let (mut functions, skipped) = self.each(&common, |function| {
            let name = old_names[function];
            compare(name, &mut self.open(function, Needs::VERSIONS)?, &mut new.open(places[name], Needs::VERSIONS)?)
        });
        let change = |function: &ComparedFunction| (function.new.cost - function.old.cost).abs();
        let is_alike = |function: &ComparedFunction| function.first_difference.is_none();
        functions.sort_by(|a, b| change(b).total_cmp(&change(a)).then(is_alike(a).cmp(&is_alike(b))));

        let in_old: FxHashSet<_> = old_names.iter().collect();
        let only_in_new =
            new.functions.iter().map(|&function| new_names[function]).filter(|name| !in_old.contains(name));
        Ok(ComparisonReport {
            functions,
            only_in_old: only_in_old.into_iter().map(|function| old_names[function].to_owned()).collect(),
            only_in_new: only_in_new.map(str::to_owned).collect(),
            skipped,
        })
    }

    fn name(self, function: usize) -> String {
        self.document.input().function_name(function).to_owned()
    }

    fn open(self, function: usize, needs: Needs) -> Result<Run, String> {
        let (remarks, run) = self.document.open(function, self.pack, needs);
        let Some(Remark { message, span, .. }) = remarks.into_iter().find(Remark::is_error) else {
            return run.ok_or("it cannot be opened".to_owned());
        };
        let line = span.map(|span| format!("line {}: ", self.document.input().lines.locate(span.start).line));
        Err(line.unwrap_or_default() + &message)
    }

    fn each<T: Send>(
        self,
        functions: &[usize],
        work: impl Fn(usize) -> Result<T, String> + Sync,
    ) -> (Vec<T>, Vec<Skipped>) {
        let results = parallel::map(functions, |&function| work(function));
        let (mut done, mut skipped) = (Vec::new(), Vec::new());
        for (&function, result) in functions.iter().zip(results) {
            match result {
                Ok(value) => done.push(value),
                Err(reason) => skipped.push(Skipped { name: self.name(function), reason }),
            }
        }
        (done, skipped)
    }
}

impl ComparisonReport {
    pub fn differs(&self) -> bool {
        self.functions.iter().any(|function| function.first_difference.is_some())
            || !(self.only_in_old.is_empty() && self.only_in_new.is_empty())
    }
}
