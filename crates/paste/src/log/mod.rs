//! The index of a log: where its dumps are, and which pass made each. A dump is read only when it is asked for.
//!
//! The index comes from searching for three fixed strings, so that no line of a long log is looked at by itself.

mod banner;
mod messages;
mod steps;

use std::borrow::Cow;
use std::ops::Range;

use lanescope_mir::{IrFunction, IrSection};
use memchr::memmem::{self, Finder};
use rustc_hash::FxHashMap;

use banner::Banner;
pub use steps::{LogFunction, LogStep, Role};

use crate::dump;
use crate::note::Notes;
use crate::shape::{FOOTER, HEADER};
use crate::source::{DumpFacts, Form, Source};
use crate::text::{Text, Writer, line_at, map_lines};
use crate::unwrap;

const PROGRESS_BYTES: usize = 1 << 20;
const INTERVALS: &str = "********** INTERVALS **********";

pub struct LogIndex {
    /// In order of first appearance.
    pub functions: Vec<LogFunction>,
    /// The triple of the module, if the log shows its IR.
    pub triple: Option<String>,
    ir: FxHashMap<String, IrFunction>,
    /// Nothing if the log had no wrapper, so that the original text serves.
    unwrapped: Option<Text<'static>>,
    dumps: Vec<Dump>,
}

struct Dump {
    function: usize,
    /// From the header up to the footer.
    code: Range<usize>,
    /// Up to the dumps on either side.
    with_surroundings: Range<usize>,
    has_footer: bool,
}

/// What LLVM printed around a dump.
pub struct Surroundings<'a> {
    /// From the line `********** INTERVALS **********` up to the dump.
    pub intervals: &'a str,
    /// Up to the next dump, with any register map or verifier's complaints.
    pub after: &'a str,
}

impl LogIndex {
    /// Nothing if the only dump is on the old side of a diff.
    pub(crate) fn new(text: Text, notes: &mut Notes, progress: &mut dyn FnMut(usize)) -> Option<Self> {
        let mut dumps = find_dumps(&text.string, progress);
        if dumps.iter().any(|dump| dump.has_footer) && dumps.last().is_some_and(|dump| !dump.has_footer) {
            notes.warning("the log is truncated, and its last dump is left out");
            dumps.pop();
        }
        let module = module(&text.string[..dumps.first()?.code.start]);
        let functions = steps::list(&text.string, &mut dumps);
        notes.recognised(match (dumps.len(), functions.len()) {
            (1, _) => "a dump of a machine function".to_owned(),
            (dumps, 1) => format!("a log with {dumps} dumps of one function"),
            (dumps, functions) => format!("a log with {dumps} dumps of {functions} functions"),
        });
        Some(Self {
            functions,
            triple: module.triple().map(str::to_owned),
            ir: module.functions(),
            unwrapped: matches!(text.string, Cow::Owned(_)).then(|| text.into_owned()),
            dumps,
        })
    }

    fn text<'a>(&'a self, original: &'a str) -> &'a str {
        self.unwrapped.as_ref().map_or(original, |text| &text.string)
    }

    /// One dump as a MIR file. `original` is the text that was indexed.
    pub fn source(&self, original: &str, dump: usize) -> Source<'static> {
        let (Dump { function, code, has_footer, .. }, as_it_is) = (&self.dumps[dump], Text::new(original));
        let (mut notes, mut margins) = (Notes::default(), dump::Margins::default());
        let is_diff =
            |text: &str| ["\n+", "\n-"].iter().any(|mark| memmem::find(text.as_bytes(), mark.as_bytes()).is_some());
        let text = (self.unwrapped.as_ref().unwrap_or(&as_it_is).slice(code.clone()))
            .then(|text| is_diff(text).then(|| map_lines(text, unwrap::new_side)))
            .then(|text| unwrap::join_wrapped_lines(text, &mut notes))
            .then(|text| {
                let mut writer = Writer::new(text);
                margins = dump::function(text, &mut writer, &mut notes);
                Some(writer.finish())
            })
            .then(|text| dump::dollar_registers(text, &mut notes));
        let function = &self.functions[*function];
        let header = |dump| self.code(original, dump).lines().next().unwrap_or_default();
        let is_ssa = |dump| dump::split_header(header(dump)).1.contains("IsSSA");
        let in_ssa_form = &function.steps[..function.steps.partition_point(|step| is_ssa(step.dump))];
        let facts = DumpFacts {
            margins,
            has_footer: *has_footer,
            has_frame_layout: function.has_frame_layout(dump),
            first_spill_slot: function
                .last_dump_before_allocation()
                .map(|last| if dump <= last { u32::MAX } else { local_objects(self.code(original, last)) }),
            ssa_objects: in_ssa_form.last().map_or(0, |step| local_objects(self.code(original, step.dump))),
            ir: self.ir.get(&function.name).cloned().unwrap_or_default(),
            notes: notes.0,
        };
        Source::new(text.into_owned(), Form::Dump(facts))
    }

    /// The text of one dump, from its header on.
    pub fn code<'a>(&'a self, original: &'a str, dump: usize) -> &'a str {
        &self.text(original)[self.dumps[dump].code.clone()]
    }

    pub fn surroundings<'a>(&'a self, original: &'a str, dump: usize) -> Surroundings<'a> {
        self.dumps[dump].surroundings(self.text(original))
    }

    /// The first and the last dump of each function: between them, they use every kind of name.
    pub(crate) fn samples<'a>(&'a self, original: &'a str) -> impl Iterator<Item = &'a str> {
        let ends = self.functions.iter().flat_map(|function| [function.steps.first(), function.steps.last()]);
        ends.flatten().map(move |step| self.code(original, step.dump))
    }

    /// Whether the log shows the attributes of its functions, and so their CPU and features.
    pub fn knows_attributes(&self) -> bool {
        self.ir.values().any(|ir| ir.attribute("target-cpu").or(ir.attribute("target-features")).is_some())
    }
}

impl Dump {
    fn before<'a>(&self, text: &'a str) -> &'a str {
        &text[self.with_surroundings.start..self.code.start]
    }

    fn surroundings<'a>(&self, text: &'a str) -> Surroundings<'a> {
        let before = self.before(text);
        let is_introduced = before.trim_end().ends_with("MACHINEINSTRS **********");
        let intervals = is_introduced.then(|| memmem::rfind(before.as_bytes(), INTERVALS.as_bytes())).flatten();
        Surroundings {
            intervals: intervals.map_or("", |start| &before[start..]),
            after: &text[self.code.end..self.with_surroundings.end],
        }
    }

    /// The banner that ends the text before this dump and its intervals.
    fn banner<'a>(&self, text: &'a str) -> Option<Banner<'a>> {
        let before = self.before(text);
        let mut lines = before[..before.len() - self.surroundings(text).intervals.len()].lines().rev();
        // In a diff, the old header may stand between the two.
        Banner::parse(lines.find(|line| !line.trim().is_empty() && !line.contains(HEADER))?)
    }
}

fn find_dumps(text: &str, progress: &mut dyn FnMut(usize)) -> Vec<Dump> {
    let (footer, mut dumps, mut reported) = (Finder::new(FOOTER), Vec::<Dump>::new(), 0);
    let (mut from, mut header) = (0, dump::first_header(text));
    while let Some(line) = header {
        header = dump::first_header(&text[line.end..]).map(|next| line.end + next.start..line.end + next.end);
        let limit = header.as_ref().map_or(text.len(), |next| next.start);
        let rest = &text.as_bytes()[line.end..limit];
        let found = footer.find(rest);
        let end = found.or_else(|| memmem::find(rest, b"\n*** ").or(memmem::find(rest, b"\n# *** ")).map(|at| at + 1));
        let end = end.map_or(limit, |at| line_at(text, line.end + at).start.max(line.end));
        dumps.push(Dump {
            function: 0,
            code: line.start..end,
            with_surroundings: from..limit,
            has_footer: found.is_some(),
        });
        from = end;
        if end - reported >= PROGRESS_BYTES {
            reported = end;
            progress(end);
        }
    }
    dumps
}

/// The first dump of the whole module, which a pass early in `llc`'s pipeline makes.
fn module(text: &str) -> IrSection {
    let rest = memmem::find(text.as_bytes(), b"; ModuleID").map_or("", |start| &text[start..]);
    let end = memmem::find(rest.as_bytes(), b"*** IR Dump").unwrap_or(rest.len());
    IrSection { text: rest[..end].to_owned().into() }
}

/// How many stack objects a dump lists, other than fixed ones.
fn local_objects(code: &str) -> u32 {
    let lines = code.lines().filter_map(unwrap::new_side).take_while(|line| !line.contains("bb."));
    lines.filter(|line| line.contains("fi#") && !line.contains("fi#-")).count() as u32
}
