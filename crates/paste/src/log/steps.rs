//! Sorts the dumps of a log by function, and folds those before and after each pass into one list of steps.

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::banner::{Banner, UNCHANGED};
use super::{Dump, messages};
use crate::dump::split_header;
use crate::text::line_at;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogFunction {
    pub name: String,
    /// The first is where the log starts. Each other leads from the dump of the one before to its own.
    pub steps: Vec<LogStep>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogStep {
    /// As LLVM 22's flags spell it. `input` and `unlisted` stand for what no banner names.
    pub pass: String,
    pub title: String,
    /// The function after the step. A step that changed nothing has the dump of the one before.
    pub dump: usize,
    pub role: Role,
    /// The errors that `llc` printed during the step or just after it, as sentences without their full stops.
    pub messages: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its dump lacks the assignments, so it can be judged only together with the next rewriter.
    Allocator,
    Rewriter,
    Other,
}

impl LogFunction {
    /// Nothing if the log does not show the allocator at work.
    pub(super) fn last_dump_before_allocation(&self) -> Option<usize> {
        let first = self.steps.iter().position(|step| step.role == Role::Allocator || step.pass == "regallocfast")?;
        Some(self.steps[first.checked_sub(1)?].dump)
    }

    /// Whether the log shows that prologue insertion has been by then.
    pub(super) fn has_frame_layout(&self, dump: usize) -> bool {
        self.steps.iter().any(|step| step.pass == "prologepilog" && step.dump <= dump)
    }

    fn push(&mut self, pass: &str, title: &str, dump: usize) {
        let role = match pass {
            "greedy" | "regallocbasic" | "regallocpbqp" => Role::Allocator,
            "virtregrewriter" => Role::Rewriter,
            _ => Role::Other,
        };
        self.steps.push(LogStep { pass: pass.to_owned(), title: title.to_owned(), dump, role, messages: Vec::new() });
    }
}

/// Also tells each dump its function.
pub(super) fn list(text: &str, dumps: &mut [Dump]) -> Vec<LogFunction> {
    let (mut functions, mut by_name) = (Vec::<LogFunction>::new(), FxHashMap::default());
    // For each function, the pass that has been announced, and whose result is yet to be seen.
    let mut running: Vec<Option<Banner>> = Vec::new();
    let unchanged = Finder::new(UNCHANGED);
    for index in 0..dumps.len() {
        let code = &text[dumps[index].code.clone()];
        let name = split_header(code.lines().next().unwrap_or_default()).0;
        let owner = *by_name.entry(name).or_insert_with(|| {
            functions.push(LogFunction { name: name.to_owned(), steps: Vec::new() });
            running.push(None);
            functions.len() - 1
        });
        dumps[index].function = owner;

        let (function, dump) = (&mut functions[owner], &dumps[index]);
        let previous = function.steps.last().map(|step| step.dump);
        let around = dump.surroundings(text);
        let has_state = !around.intervals.is_empty()
            || around.after.contains("*** Bad machine")
            || around.after.contains("REGISTER MAP");
        let shown =
            previous.filter(|&previous| !has_state && text[dumps[previous].code.clone()] == *code).unwrap_or(index);
        let banner = dump.banner(text);
        let announced = std::mem::replace(&mut running[owner], banner.filter(|banner| banner.is_before));
        match banner.filter(|banner| !banner.is_before).or(announced) {
            Some(finished) => function.push(finished.pass, finished.title, shown),
            None if previous.is_none() => function.push("input", "Where the log starts", shown),
            None if shown == index => function.push("unlisted", "Passes that the log does not name", shown),
            None => {}
        }
        if let Some(step) = function.steps.last_mut() {
            let has_failed = |dump: &Dump| text[line_at(text, dump.code.start)].contains("FailedRegAlloc");
            step.messages.extend(messages::errors(dump.before(text)));
            if has_failed(dump) && !previous.is_some_and(|previous| has_failed(&dumps[previous])) {
                step.messages.push("llc's register allocation failed, so the code from here on is wrong".to_owned());
            }
            step.messages.extend(messages::verifier_reports(around.after));
            if index + 1 == dumps.len() {
                step.messages.extend(messages::errors(around.after));
            }
        }

        let lines = unchanged.find_iter(around.after.as_bytes()).map(|at| &around.after[line_at(around.after, at)]);
        for banner in lines.filter_map(Banner::parse) {
            let Some(&owner) = by_name.get(banner.function) else { continue };
            let last = functions[owner].steps.last().map_or(index, |step| step.dump);
            functions[owner].push(banner.pass, banner.title, last);
            running[owner] = None;
        }
    }
    functions
}
