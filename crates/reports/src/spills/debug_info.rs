//! Source lines and the names of variables. A file has them in its IR's metadata, and a dump in its comments.

use std::cell::OnceCell;

use lanescope_driver::{Run, Version};
use lanescope_mir::{InstId, Place, VReg, VRegName};
use rustc_hash::FxHashMap;

/// Spill code has no line of its own, so it takes that of one of the next few instructions.
const NEIGHBOURS: usize = 8;
/// Scopes nest no deeper in real code, and damaged metadata may go round in a circle.
const DEEPEST_SCOPE: usize = 64;

pub struct DebugInfo<'a> {
    run: &'a Run,
    version: &'a Version,
    /// The nodes of the IR's metadata, such as `!7`.
    nodes: OnceCell<FxHashMap<&'a str, &'a str>>,
}

impl<'a> DebugInfo<'a> {
    pub fn new(run: &'a Run, version: &'a Version) -> Self {
        Self { run, version, nodes: OnceCell::new() }
    }

    /// Such as `sum.c:12`.
    pub fn line_near(&self, id: InstId) -> Option<String> {
        let function = self.version.function();
        let near = [id]
            .into_iter()
            .chain(function.following(id).take(NEIGHBOURS))
            .chain(function.preceding(id).take(NEIGHBOURS));
        near.filter(|&id| !function[id].is_debug()).filter_map(|id| self.line(id)).find(|line| !line.ends_with(":0"))
    }

    fn line(&self, id: InstId) -> Option<String> {
        let location = self.annotation(id, "debug-location")?;
        if self.run.ir().is_none() {
            // `…; sum.c:12:5 @[ main.c:3:1 ]`
            let comment = self.text_from(id)?.lines().next()?.rsplit_once("; ")?.1;
            let mut parts = comment.split(' ').next()?.split(':');
            let (file, line) = (parts.next()?, parts.next()?.parse::<u32>().ok()?);
            return Some(format!("{file}:{line}"));
        }
        let location = self.node(location).unwrap_or(location);
        let scopes = std::iter::successors(Some(location), |node| self.node(field(node, "scope")?));
        let file = scopes.take(DEEPEST_SCOPE).find_map(|scope| self.node(field(scope, "file")?))?;
        Some(format!("{}:{}", field(file, "filename")?, field(location, "line")?))
    }

    /// The source's name for each virtual register that a debug instruction ties to a variable.
    pub fn variables(&self) -> FxHashMap<VReg, String> {
        let function = self.version.function();
        let by_number: FxHashMap<_, _> = function.vregs().map(|vreg| (function[vreg].name.clone(), vreg)).collect();
        let numbered = function.all_insts().filter_map(|id| Some((self.annotation(id, "debug-instr-number")?, id)));
        let numbered: FxHashMap<_, _> = numbered.collect();
        let describe = |line: &str| {
            let (_, operands) = line.split_once("DBG_")?.1.split_once(' ')?;
            let variable = operands.split(", ").find(|operand| operand.starts_with('!'))?;
            let name = match variable.strip_prefix("!\"") {
                Some(quoted) => quoted.trim_end_matches('"'),
                None => field(self.node(variable)?, "name")?,
            };
            let vreg = match operands.split_once("dbg-instr-ref(") {
                Some((_, reference)) => {
                    let (inst, operand) = reference.split(')').next()?.split_once(", ")?;
                    function[*numbered.get(inst)?].reg_at(operand.parse().ok()?)?.reg.virt()?
                }
                None => {
                    let digits = operands.split_once('%')?.1.split(|letter: char| !letter.is_ascii_digit()).next()?;
                    *by_number.get(&VRegName::Number(digits.parse().ok()?))?
                }
            };
            Some((vreg, name.to_owned()))
        };
        let kept = function
            .all_insts()
            .filter(|&id| function[id].is_debug())
            .filter_map(|id| describe(&function.inst_text(id)));
        // A dump's debug instructions are only in its text.
        let dump = function.all_insts().next().filter(|&id| self.run.ir().is_none() && !function[id].is_debug());
        let lines = dump.and_then(|id| self.text_from(id)).into_iter().flat_map(str::lines);
        kept.chain(lines.take_while(|line| !line.contains("# End machine code")).filter_map(describe)).collect()
    }

    fn annotation(&self, id: InstId, keyword: &str) -> Option<&'a str> {
        self.version.function()[id].annotations.iter().find(|note| note.keyword == keyword).map(|note| &*note.value)
    }

    /// The user's text from an instruction that was read on.
    fn text_from(&self, id: InstId) -> Option<&'a str> {
        let span = self.version.source_map.as_ref()?.span(Place::Inst(id));
        if span.is_empty() { None } else { self.run.text()?.get(span.start..) }
    }

    fn node(&self, name: &str) -> Option<&'a str> {
        let lines = || self.run.ir().into_iter().flat_map(|ir| ir.text.lines()).filter(|line| line.starts_with('!'));
        self.nodes.get_or_init(|| lines().filter_map(|line| line.split_once(" = ")).collect()).get(name).copied()
    }
}

/// The value of `line` in `!DILocation(line: 3, scope: !14)`, without any quotes.
fn field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    let value = node.split_once('(')?.1.split(", ").find_map(|entry| entry.strip_prefix(name)?.strip_prefix(": "))?;
    Some(value.trim_end_matches(')').trim_matches('"'))
}
