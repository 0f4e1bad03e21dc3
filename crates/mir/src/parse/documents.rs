//! Splits a MIR file into the IR section and one source for each function.
//!
//! The two literal blocks, IR and body, are cut out by their indentation here, so that errors in them can point into
//! the text as it was pasted. So is a plain list of registers. The rest goes to a YAML parser.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::register_list::PlainRegister;
use super::{MAX_TEXT_BYTES, Parsed, yaml};
use crate::{Diagnostic, Header, IrSection, Yaml};

#[derive(Debug, Default)]
pub struct MirFile {
    pub ir: Option<IrSection>,
    pub functions: Vec<FunctionSource>,
    /// What is wrong with the text as a whole, and the faults of its functions if none is without one.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the only complaint is that no function follows the IR section, which `llc` accepts.
    pub is_ir_only: bool,
}

/// A function whose YAML has been read, and whose body has not.
#[derive(Debug)]
pub struct FunctionSource {
    pub header: Header,
    /// Why its YAML could not be read. It then has only its name, and parsing it fails with this.
    pub fault: Option<Diagnostic>,
    pub(super) name_span: Range<usize>,
    pub(super) body: Range<usize>,
    /// If there are any, the header's own list is empty.
    pub(super) registers: Vec<PlainRegister>,
}

impl FunctionSource {
    /// Where the blocks are in the text that this source was found in.
    pub fn body(&self) -> Range<usize> {
        self.body.clone()
    }
}

#[derive(Clone, Copy)]
struct Line<'a> {
    start: usize,
    /// With its line break.
    text: &'a str,
}

impl Line<'_> {
    fn end(self) -> usize {
        self.start + self.text.len()
    }

    fn indentation(self) -> usize {
        self.text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    fn has_content(self) -> bool {
        !matches!(self.text.trim_start().bytes().next(), None | Some(b'#'))
    }

    /// What follows `---` or `...` on a line that starts or ends a document.
    fn after_marker(self) -> Option<Self> {
        let rest = self.text.strip_prefix("---").or(self.text.strip_prefix("..."))?;
        (rest.is_empty() || rest.starts_with(char::is_whitespace)).then_some(Line { start: self.start + 3, text: rest })
    }
}

impl MirFile {
    pub fn read(text: &str) -> Self {
        let mut file = Self::default();
        if text.len() > MAX_TEXT_BYTES {
            let message = format!("the text is longer than the limit of {} MiB", MAX_TEXT_BYTES >> 20);
            file.diagnostics.push(Diagnostic::new(0..0, message));
            return file;
        }
        visit_documents(text, |document| {
            let Some(first) = document.iter().position(|line| line.has_content()) else { return };
            if document[first].text.trim_start().starts_with('|') && file.ir.is_none() {
                file.ir = Some(ir_section(&document[first + 1..]));
                return;
            }
            match function_source(text, &document[first..]) {
                Ok(source) => file.functions.push(source),
                Err(diagnostic) => file.diagnostics.push(diagnostic),
            }
        });
        if file.functions.iter().all(|source| source.fault.is_some()) {
            file.diagnostics.extend(file.functions.drain(..).filter_map(|source| source.fault));
        }
        file.attach_ir();
        if file.functions.is_empty() && file.diagnostics.is_empty() {
            file.is_ir_only = file.ir.is_some();
            file.diagnostics
                .push(Diagnostic::new(0..0, format!("the text holds no machine function; {HOW_TO_GET_MIR}")));
        }
        file
    }

    fn attach_ir(&mut self) {
        let mut described = self.ir.as_ref().map(IrSection::functions).unwrap_or_default();
        let mut names = FxHashSet::default();
        for FunctionSource { header, name_span, .. } in &mut self.functions {
            header.ir = described.remove(&header.name).unwrap_or_default();
            if !names.insert(header.name.clone()) {
                let message = format!("there is already a function named '{}'", header.name);
                self.diagnostics.push(Diagnostic::new(name_span.clone(), message));
            }
        }
    }
}

const HOW_TO_GET_MIR: &str =
    "'llc -stop-before=detect-dead-lanes' prints a MIR file, with a 'name:' and a 'body:' for each function";

/// Shows `visit` the lines of each document.
fn visit_documents(text: &str, mut visit: impl FnMut(&[Line])) {
    let content = text.trim_start_matches('\u{feff}');
    let mut start = text.len() - content.len();
    let mut document = Vec::new();
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|line_break| line_break + 1);
    for end in ends.chain((!content.is_empty() && !text.ends_with('\n')).then_some(text.len())) {
        let line = Line { start, text: &text[start..end] };
        start = line.end();
        let rest = line.after_marker();
        if rest.is_some() {
            visit(&document);
            document.clear();
        }
        document.push(rest.unwrap_or(line));
    }
    visit(&document);
}

fn ir_section(lines: &[Line]) -> IrSection {
    let lines = || lines.iter().filter(|line| !line.text.starts_with('#'));
    let indentation = lines().filter(|line| line.has_content()).map(|line| line.indentation()).min().unwrap_or(0);
    let unindented =
        lines().map(|line| line.text[indentation.min(line.indentation())..].trim_end_matches(['\r', '\n']));
    let mut text = String::with_capacity(lines().map(|line| line.text.len() + 1).sum());
    for line in unindented {
        text.push_str(line);
        text.push('\n');
    }
    IrSection { text: text.into() }
}

fn function_source(text: &str, lines: &[Line]) -> Parsed<FunctionSource> {
    let first_line = lines[0].start..lines[0].start + lines[0].text.trim_end().len();
    let top = lines[0].indentation();
    let at_top = |line: &Line| line.indentation() <= top && line.has_content();
    let field = |key: &str| lines.iter().position(|line| at_top(line) && line.text.trim_start().starts_with(key));
    let Some(name_line) = field("name:").map(|index| lines[index]) else {
        return Err(Diagnostic::new(first_line, format!("expected a machine function's 'name:'; {HOW_TO_GET_MIR}")));
    };
    let name_span = name_line.start..name_line.start + name_line.text.trim_end().len();
    let source = |fields: Yaml, body, registers, fault| {
        let Some(name) = fields.get("name").and_then(Yaml::text).map(str::to_owned) else {
            return Err(Diagnostic::new(name_span.clone(), "expected the function's name after 'name: '"));
        };
        let header = Header { name, fields, ir: Default::default() };
        Ok(FunctionSource { header, fault, name_span: name_span.clone(), body, registers })
    };
    match contents(text, lines, field("body:").unwrap_or(lines.len()), at_top) {
        Ok((fields, body, registers)) => source(fields, body, registers, None),
        Err(fault) => {
            let name_alone = yaml::read([(name_line.start, name_line.text)].into_iter()).map_err(|_| fault.clone())?;
            source(name_alone, 0..0, Vec::new(), Some(fault))
        }
    }
}

/// The fields, the body and the plain registers of a document whose `body:` is on the line `body_key`.
fn contents(
    text: &str,
    lines: &[Line],
    body_key: usize,
    at_top: impl Fn(&Line) -> bool,
) -> Parsed<(Yaml, Range<usize>, Vec<PlainRegister>)> {
    let after_key = lines.get(body_key + 1..).unwrap_or_default();
    let (body, after_body) = after_key.split_at(after_key.iter().position(at_top).unwrap_or(after_key.len()));
    if let Some(key) = lines.get(body_key) {
        let header = key.text.trim_start()["body:".len()..].trim();
        if !header.starts_with('|') && header != "''" {
            return Err(Diagnostic::new(
                key.start..key.end(),
                "expected 'body: |', with the blocks on the lines below",
            ));
        }
    }
    // Text that has lost its indentation would otherwise be read as YAML fields.
    if let Some(stray) = after_body.first().filter(|line| !starts_field(line.text)) {
        let span = stray.start..stray.start + stray.text.trim_end().len();
        return Err(Diagnostic::new(span, "this line must be indented, like the rest of the body"));
    }

    let (list, registers) = plain_registers(text, &lines[..body_key]).unwrap_or_default();
    let other_lines = lines[..list.start].iter().chain(&lines[list.end..body_key]).chain(after_body);
    let mut fields = yaml::read(other_lines.map(|line| (line.start, line.text)))?;
    if !registers.is_empty() {
        fields.set("registers", Yaml::list([], false));
    }
    let body = body.first().zip(body.last()).map_or(0..0, |(first, last)| first.start..last.end());
    Ok((fields, body, registers))
}

/// The lines of the `registers:` list, and what they say, provided that all are plain.
fn plain_registers(text: &str, lines: &[Line]) -> Option<(Range<usize>, Vec<PlainRegister>)> {
    let first = lines.iter().position(|line| line.text.trim_ascii_end() == "registers:")? + 1;
    let (mut registers, mut position) = (Vec::new(), lines[first - 1].end());
    while let Some((register, next)) = PlainRegister::read(text, position) {
        registers.push(register);
        position = next;
    }
    let end = lines.partition_point(|line| line.start < position);
    let is_whole = lines.get(end).is_none_or(|next| next.indentation() == 0 && starts_field(next.text));
    is_whole.then_some((first..end, registers))
}

fn starts_field(line: &str) -> bool {
    let key = line.trim_start().split_once(':').map(|(key, _)| key);
    key.is_some_and(|key| key != "successors" && key.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_'))
}
