//! A text that has been looked through, but whose functions cannot be parsed until its pack has been fetched.

use std::rc::Rc;
use std::sync::Arc;

use lanescope_target::Pack;

use super::Session;
use super::opening::Opening;
use crate::{Overview, PackChoice, Problem, Request, TargetChoice};
use lanescope_driver::log::Log;
use lanescope_driver::{Flag, Input, Options};

/// Flags of the command line that ask for what the page does anyway.
const ALWAYS_ON: [&str; 2] = ["verify-lanes", "verify-machineinstrs"];

self_cell::self_cell!(
    pub(super) struct Scan {
        owner: Rc<String>,
        #[covariant]
        dependent: Input,
    }
);

/// A clone shares the text and what was found in it.
#[derive(Clone)]
pub struct Document {
    pub(super) scan: Rc<Scan>,
    pub(super) request: Request,
    pub(super) log: Option<Rc<Log>>,
    /// All of it that needs no pack.
    pub(super) overview: Overview,
    pub(super) has_bad_flag: bool,
    pub(super) flags: Vec<String>,
    choice: PackChoice,
}

impl Document {
    /// `progress` hears how many bytes of a long log have been read.
    pub fn read(text: String, request: Request, progress: &mut dyn FnMut(usize)) -> Self {
        let (options, problems) = read_flags(&request.flags);
        let has_bad_flag = problems.iter().any(|problem| problem.is_error);
        let mut log = None;
        let scan = Scan::new(text.into(), |text| {
            let mut input = Input::read_with_progress(text, &options, progress);
            log = input.log.take().map(Rc::new);
            input
        });
        let (text, input) = (scan.borrow_owner(), scan.borrow_dependent());
        let functions: Vec<_> = match &log {
            Some(log) => log.functions.iter().map(|function| function.name.clone()).collect(),
            None => input.file.functions.iter().map(|function| function.header.name.clone()).collect(),
        };
        let triple = input.triple().unwrap_or_default();
        let mut overview = Overview { triple, functions, function_name: None, problems, notes: Vec::new(), plan: None };
        overview.problems.extend(Problem::errors(&input.file.diagnostics, text));
        overview.add_notes(&input.notes, text);

        let mut choice = PackChoice { pack: None, problems: overview.problems.clone(), candidates: Vec::new() };
        // A text that is not MIR names no target either, but saying so would not help.
        if !overview.functions.is_empty() {
            match input.pack_needed() {
                Ok(entry) => choice.pack = Some(entry.name.to_owned()),
                Err(message) => choice.problems.push(Problem::error(message)),
            }
        }
        choice.candidates =
            input.candidates.iter().filter(|_| choice.pack.is_none()).map(|entry| TargetChoice::of(entry)).collect();
        let flags = super::export::machine_flags(input, &request.flags);
        Self { scan: scan.into(), request, log, overview, has_bad_flag, flags, choice }
    }

    /// The same text for another request, without a second scan. Nothing if its flags differ, since a scan heeds them.
    pub fn for_request(&self, request: Request) -> Option<Self> {
        (request.flags == self.request.flags).then(|| Self { request, ..self.clone() })
    }

    pub fn pack_choice(&self) -> &PackChoice {
        &self.choice
    }

    /// Without a session, the overview's problems say why.
    pub fn open(self, pack: &Arc<Pack>) -> (Overview, Option<Session>) {
        Opening::of(self, pack)
    }
}

pub fn read_flags(words: &[String]) -> (Options, Vec<Problem>) {
    let ignored = |flag| match flag {
        Flag::Named { name, .. } if ALWAYS_ON.contains(&name.as_str()) => None,
        Flag::Named { name, .. } => Some(Problem::warning(format!("the flag -{name} has no effect here"))),
        Flag::Positional(word) => Some(Problem::warning(format!("'{word}' is not a flag, so it is ignored"))),
    };
    match Options::from_words(words.iter().cloned()) {
        Ok((options, others)) => (options, others.into_iter().filter_map(ignored).collect()),
        Err(message) => (Options::default(), vec![Problem::error(message)]),
    }
}
