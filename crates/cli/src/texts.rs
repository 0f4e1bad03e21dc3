//! The input of a command, one text or a pair, with its pack. It opens the functions, and words the remarks on them.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use lanescope_driver::{Document, Input, Needs, Remark, RemarkKind, Request, Run};
use lanescope_mir::{Place, SourceMap};
use lanescope_pass::Failure;
use lanescope_target::{Pack, catalog};
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::arguments::{Arguments, Command};
use crate::error::Error;
use crate::files::{self, File, note};
use crate::llc::Llc;

/// No pack is larger, even inflated.
const MAX_PACK_BYTES: u64 = 64 << 20;
/// Of one text or function. One mistake can set off thousands more.
const MOST_ERRORS: usize = 20;

pub struct Texts {
    pub document: Document,
    pub pack: Arc<Pack>,
    /// Of the first text, and of the second if there is one.
    pub names: Vec<String>,
    /// The remarks that have been printed, since many functions may have the same.
    told: Mutex<HashSet<String>>,
}

impl Texts {
    pub fn read(arguments: &Arguments) -> Result<Self, Error> {
        Self::new(files::read_all(&arguments.inputs)?, arguments.words(), arguments)
    }

    /// Prints what was recognised, assumed or repaired in the texts as a whole. With `--llc`, the text is its log.
    pub fn new(mut files: Vec<File>, mut flags: Vec<String>, arguments: &Arguments) -> Result<Self, Error> {
        if matches!(arguments.command, Command::Check | Command::Spills) {
            match (&Llc::all(arguments)?[..], files.len()) {
                ([], _) => {}
                ([llc], 1) => {
                    let (log, of_log) = llc.log_file(files.remove(0), arguments)?;
                    (files, flags) = (vec![log], of_log);
                }
                _ => return Err("this command takes one --llc, and one input at a time with it".to_owned().into()),
            }
        }
        let (names, texts): (Vec<_>, Vec<_>) = files.into_iter().map(|file| (file.name, file.text)).unzip();
        let mut texts = texts.into_iter();
        let (text, after) = (texts.next().expect("there is an input"), texts.next());
        if after.as_ref().is_some_and(|text| text.trim().is_empty()) {
            return Err(format!("{} is empty", names[1]).into());
        }
        let own_pack = arguments.options.value("target-pack");
        let named =
            if own_pack.is_none() { arguments.options.triple.as_deref().and_then(catalog::for_triple) } else { None };
        let (document, preloaded) = rayon::join(
            || Document::read(text, Request { flags, after, ..Request::default() }, &mut |_| {}),
            || named.map(catalog::Entry::load),
        );

        let (mut errors, mut notes): (Vec<_>, Vec<_>) = document.remarks().into_iter().partition(Remark::is_error);
        if document.input().file.is_ir_only && arguments.command == Command::Transform {
            errors.clear();
            notes.push(Remark::warning("the file has an IR section and no machine function".to_owned()));
        }
        if !errors.is_empty() {
            return Err(refusal(&document, &names, &errors));
        }
        let pack = match own_pack {
            Some(path) => read_pack(path)?,
            None => {
                let needed = document.input().pack_needed()?;
                preloaded.filter(|pack| pack.name == needed.name).unwrap_or_else(|| needed.load())
            }
        };
        notes.extend(document.input().warnings(&pack).into_iter().map(Remark::warning));
        let texts = Self { document, pack, names, told: Mutex::default() };
        texts.tell(&notes);
        Ok(texts)
    }

    /// The function that `--function` names, or else all, by their places in the text.
    pub fn functions(&self, arguments: &Arguments) -> Result<Vec<usize>, Error> {
        let names = self.document.input().function_names();
        let Some(wanted) = arguments.options.value("function") else { return Ok((0..names.len()).collect()) };
        let place = names.iter().position(|&name| name == wanted).ok_or_else(|| {
            let hint = lanescope_target::nearest(wanted, names.iter().copied())
                .map(|name| format!("; did you mean '{name}'?"));
            format!("{} has no function '{wanted}'{}", self.names[0], hint.unwrap_or_default())
        })?;
        Ok(vec![place])
    }

    /// Opens each function and gives its run to `work`, several at a time. The results are in the order of the text,
    /// and a function's notes are printed as its result is taken.
    pub fn each<T: Send>(
        &self,
        functions: &[usize],
        needs: Needs,
        work: impl Fn(Run) -> Result<T, Error> + Sync,
    ) -> impl Iterator<Item = Result<T, Error>> {
        // The largest go first, so that no thread is left with one at the end.
        let input = self.document.input();
        let mut queue = functions.to_vec();
        if input.log.is_none() {
            queue.sort_by_key(|&function| Reverse(input.file.functions[function].body().len()));
        }
        let job = |function| {
            let (notes, run) = self.open_quietly(function, needs);
            (function, notes, run.and_then(&work))
        };
        let mut done: Vec<_> = queue.into_iter().par_bridge().map(job).collect();
        done.sort_by_key(|&(function, ..)| function);
        done.into_iter().map(|(_, notes, result)| {
            self.tell(&notes);
            result
        })
    }

    pub fn open(&self, function: usize, needs: Needs) -> Result<Run, Error> {
        let (notes, run) = self.open_quietly(function, needs);
        self.tell(&notes);
        run
    }

    fn open_quietly(&self, function: usize, needs: Needs) -> (Vec<Remark>, Result<Run, Error>) {
        let (mut remarks, run) = self.document.open(function, &self.pack, needs);
        // In a pair, code that fails verification is for the checker to judge.
        if self.names.len() > 1 {
            remarks.retain(|remark| !matches!(remark.kind, RemarkKind::Violation(_)));
        }
        let (errors, notes): (Vec<_>, Vec<_>) = remarks.into_iter().partition(Remark::is_error);
        match run {
            Some(run) if errors.is_empty() => (notes, Ok(run)),
            _ => (notes, Err(refusal(&self.document, &self.names, &errors))),
        }
    }

    /// Prints to standard error those of the notes that are new.
    pub fn tell(&self, notes: &[Remark]) {
        let mut told = self.told.lock().expect("no thread panics while it prints");
        for remark in notes.iter().filter(|remark| told.insert(remark.message.clone())) {
            let place = remark.span.clone().map(|span| {
                let location = self.document.lines_of(remark).locate(span.start);
                format!("{}:{location}: ", self.names[usize::from(remark.is_in_after)])
            });
            note(&format!("{}: {}{}\n", remark.label(), place.unwrap_or_default(), remark.message));
        }
    }

    /// A pass's failure, at its instruction if the input has that.
    pub fn failure(&self, Failure { inst, message }: &Failure, input: Option<&SourceMap>) -> Error {
        let places = inst.map(Place::Inst).into_iter().chain([Place::Function]);
        let span = places.filter_map(|place| Some(input?.span(place))).find(|span| !span.is_empty());
        refusal(
            &self.document,
            &self.names,
            &[Remark::new(RemarkKind::Error, message.clone(), span.unwrap_or_default())],
        )
    }

    /// Fails unless the two texts of a pair are one step: the same functions, each once.
    pub fn require_one_step(&self) -> Result<(), Error> {
        let Some(second) = self.document.second_input() else { return Ok(()) };
        let inputs = [self.document.input(), second];
        if let Some(side) = inputs.iter().position(|input| input.has_steps()) {
            let advice = "give one log alone for its steps, or two to 'lanescope compare'";
            return Err(
                format!("{} is a log of many steps, and not one side of a step: {advice}", self.names[side]).into()
            );
        }
        let functions = inputs.map(Input::function_names);
        if functions.iter().all(|names| names.len() == 1) {
            return Ok(());
        }
        for (own, other) in [(0, 1), (1, 0)] {
            let others: HashSet<_> = functions[other].iter().collect();
            if let Some(name) = functions[own].iter().find(|name| !others.contains(name)) {
                let (own, other) = (&self.names[own], &self.names[other]);
                return Err(format!("{own} has a function '{name}', and {other} has none of that name").into());
            }
        }
        Ok(())
    }
}

/// The first errors, each with its line, its column and an excerpt.
fn refusal(document: &Document, names: &[String], errors: &[Remark]) -> Error {
    let render = |error: &Remark| {
        let excerpt = error.span.clone().map(|span| {
            let lines = document.lines_of(error);
            let shown = lines.around(span.clone());
            let marked = AnnotationKind::Primary.span(span.start - shown.start..span.end - shown.start);
            let snippet = Snippet::source(&lines.text()[shown]).line_start(lines.locate(span.start).line);
            snippet.path(&names[usize::from(error.is_in_after)]).annotation(marked)
        });
        Renderer::plain().render(&[Level::ERROR.primary_title(&error.message).elements(excerpt)])
    };
    let mut rendered: Vec<_> = errors.iter().take(MOST_ERRORS).map(render).collect();
    if errors.len() > MOST_ERRORS {
        rendered.push(format!("note: these are the first {MOST_ERRORS} of {} errors", errors.len()));
    }
    Error::Refused(rendered.join("\n\n"))
}

fn read_pack(path: &str) -> Result<Arc<Pack>, Error> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| std::io::copy(&mut std::io::Read::take(file, MAX_PACK_BYTES), &mut bytes))
        .map_err(|error| format!("cannot read {path}: {error}"))?;
    Ok(Input::read_pack(&bytes).map_err(|error| format!("{path}: {error}"))?)
}
