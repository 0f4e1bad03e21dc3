//! Turns what `MachineFunction::print` writes into a MIR document. A fragment is taken for a dump without its header.
//!
//! ```text
//! # Machine code for function f: NoPHIs, TracksLiveness
//! 0B    bb.0.entry:
//! 16B     %1:gr32 = ADD32rr %1:gr32(tied-def 0), %0:gr32, implicit-def dead $eflags
//! # End machine code for function f.
//! ```

mod body;
mod frame;
mod infer;
mod masks;
mod old_syntax;
mod operands;

use std::ops::Range;

use body::Draft;
pub use body::Margins;
pub(crate) use infer::infer_frame;
pub(crate) use masks::name_masks;
pub(crate) use old_syntax::dollar_registers;

use crate::note::Notes;
use crate::shape::{self, HEADER, split_margin};
use crate::text::{Writer, line_at};

/// The first line that starts a dump, whatever marks it has before it. A lit test's `CHECK` is not one.
pub(crate) fn first_header(text: &str) -> Option<Range<usize>> {
    let is_marked = |&offset: &usize| {
        text[..offset].bytes().rfind(|byte| !b">+ \t".contains(byte)).is_none_or(|byte| byte == b'\n')
    };
    memchr::memmem::find_iter(text.as_bytes(), HEADER).find(is_marked).map(|offset| line_at(text, offset))
}

/// The function's name and its properties. A demangled name may hold anything.
pub(crate) fn split_header(line: &str) -> (&str, &str) {
    let rest = line.split_once(HEADER).map_or("", |(_, rest)| rest).trim_end();
    let rest = rest.split(": Properties:").next().unwrap_or(rest);
    rest.rsplit_once(": ").unwrap_or((rest.trim_end_matches(':'), ""))
}

/// Writes the document for a dump. `text` starts with the header, and stops before the footer.
pub(crate) fn function(text: &str, writer: &mut Writer, notes: &mut Notes) -> Margins {
    let lines: Vec<_> = text.lines().collect();
    let header = lines.first().copied().unwrap_or_default();
    let (name, properties) = split_header(header);
    let has = |property| properties.split(", ").any(|found| found.trim() == property);
    let first_block = lines.iter().position(|line| shape::is_label(split_margin(line).1)).unwrap_or(lines.len());
    let heading = lines.get(1..first_block).unwrap_or_default();
    let draft = Draft::read(&lines[first_block..], Some(heading), notes);

    writer.line(0, "---");
    writer.replace_line(0, header.trim(), &format!("name: '{}'", name.replace('\'', "''")));
    // Until 2016, the header said only what was not so.
    let tracks_liveness = has("TracksLiveness") || matches!(properties, "" | "SSA" | "Post SSA");
    writer.line(0, &format!("tracksRegLiveness: {tracks_liveness}"));
    if !(has("IsSSA") || properties == "SSA") {
        writer.line(0, "isSSA: false");
    }
    let flags = [
        ("Legalized", "legalized"),
        ("RegBankSelected", "regBankSelected"),
        ("Selected", "selected"),
        ("FailedISel", "failedISel"),
    ];
    flags.iter().filter(|(property, _)| has(*property)).for_each(|(_, key)| writer.line(0, &format!("{key}: true")));
    frame::write(heading, &draft, writer, notes);
    draft.write(writer, notes)
}

/// Writes the document for blocks or instructions that stand alone.
pub(crate) fn fragment(lines: &[&str], name: &str, writer: &mut Writer, notes: &mut Notes) -> Margins {
    let draft = Draft::read(lines, None, notes);
    notes.recognised(if draft.blocks.is_empty() {
        "instructions without a block"
    } else {
        "blocks without a function"
    });
    writer.line(0, "---");
    writer.replace_line(0, lines.first().map_or("", |line| line.trim()), &format!("name: {name}"));
    writer.line(0, "tracksRegLiveness: true");
    frame::write(&[], &draft, writer, notes);
    draft.write(writer, notes)
}

/// Writes the body of a YAML document, to which nothing is added but a first label.
pub(crate) fn body(lines: &[&str], writer: &mut Writer, notes: &mut Notes) {
    let lines: Vec<_> = lines.iter().map(|line| split_margin(line).1).collect();
    if lines
        .iter()
        .map(|line| shape::Shape::of(line))
        .find(|shape| shape.is_code())
        .is_some_and(|shape| shape != shape::Shape::Label)
    {
        notes.assumed("the first instructions have no label, and form bb.0");
        writer.line(2, "bb.0:");
    }
    for line in lines {
        writer.replace_line(if shape::is_label(line) { 2 } else { 4 }, line, &operands::respell(line));
    }
}
