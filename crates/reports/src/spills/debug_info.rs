//! Source lines and the names of variables. A file has them in its IR's metadata, and a dump in its comments.

use std::cell::OnceCell;

use lanescope_driver::{Run, Version};
use lanescope_mir::{Inst, InstId, Place, VRegName};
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
            let comment = self.text_from(Place::Inst(id))?.lines().next()?.rsplit_once("; ")?.1;
            let mut parts = comment.split(' ').next()?.split(':');
            let (file, line) = (parts.next()?, parts.next()?.parse::<u32>().ok()?);
            return Some(format!("{file}:{line}"));
        }
        let location = self.node(location).unwrap_or(location);
        let scopes = std::iter::successors(Some(location), |node| self.node(field(node, "scope")?));
        let file = scopes.take(DEEPEST_SCOPE).find_map(|scope| self.node(field(scope, "file")?))?;
        Some(format!("{}:{}", field(file, "filename")?, field(location, "line")?))
    }

    /// The source's name for each virtual register that a debug instruction says is a variable. Of several, the first.
    pub fn variables(&self) -> FxHashMap<VRegName, String> {
        let function = self.version.function();
        let lines = self.debug_lines();
        let numbered = function.all_insts().filter_map(|id| Some((self.annotation(id, "debug-instr-number")?, id)));
        let numbered: FxHashMap<_, _> = numbered.collect();
        // `DBG_PHI $edx, 130` gives an argument the number 130.
        let phis = lines.iter().filter_map(|line| line.strip_prefix("DBG_PHI ")?.split_once(", "));
        let phis: FxHashMap<_, _> = phis.map(|(reg, rest)| (leading_digits(rest), reg)).collect();
        let holder = |operands: &str| match operands.split_once("dbg-instr-ref(") {
            Some((_, reference)) => {
                let (number, operand) = reference.split(')').next()?.split_once(", ")?;
                let Some(&id) = numbered.get(number) else { return self.argument_in(phis.get(number)?) };
                Some(function[function[id].reg_at(operand.parse().ok()?)?.reg.virt()?].name.clone())
            }
            None => match operands.split_once('%') {
                Some((_, rest)) => Some(VRegName::Number(leading_digits(rest).parse().ok()?)),
                None => self.argument_in(operands.split(',').next()?),
            },
        };
        let describe = |line: &String| {
            let operands = line.split_once(' ')?.1;
            // With any other expression, the variable is only computed from the register.
            let expression = operands.split_once("!DIExpression(")?.1.split(')').next()?;
            if !matches!(expression, "" | "DW_OP_LLVM_arg, 0") {
                return None;
            }
            let variable = operands.split(", ").find(|operand| operand.starts_with('!'))?;
            let name = match variable.strip_prefix("!\"") {
                Some(quoted) => quoted.trim_end_matches('"'),
                None => field(self.node(variable)?, "name")?,
            };
            Some((holder(operands)?, name.to_owned()))
        };
        lines.iter().rev().filter_map(describe).collect()
    }

    /// The virtual register into which the entry block copies an argument, such as `$rdi`.
    fn argument_in(&self, register: &str) -> Option<VRegName> {
        let function = self.version.function();
        let reg = function.target.register_names.find(register.strip_prefix('$')?)?;
        let takes_it = |inst: &&Inst| inst.is_copy() && inst.reg(1).reg.phys() == Some(reg);
        let entry = function.insts(*function.blocks().first()?).map(|id| &function[id]);
        let copy = entry.take_while(|inst| !inst.is_call()).find(takes_it)?;
        Some(function[copy.reg(0).reg.virt()?].name.clone())
    }

    /// Each from its opcode on.
    fn debug_lines(&self) -> Vec<String> {
        let function = self.version.function();
        let from_opcode = |line: &str| Some(line[line.find("DBG_")?..].to_owned());
        let kept = function.all_insts().filter(|&id| function[id].is_debug());
        let kept = kept.filter_map(|id| from_opcode(&function.inst_text(id)));
        // A dump's debug instructions are only in its text.
        let first = if self.run.is_log() { function.blocks().first() } else { None };
        let lines = first.and_then(|&block| self.text_from(Place::Block(block))).into_iter().flat_map(str::lines);
        kept.chain(lines.take_while(|line| !line.contains("# End machine code")).filter_map(from_opcode)).collect()
    }

    fn annotation(&self, id: InstId, keyword: &str) -> Option<&'a str> {
        self.version.function()[id].annotations.iter().find(|note| note.keyword == keyword).map(|note| &*note.value)
    }

    /// The user's text from a part that was read on.
    fn text_from(&self, place: Place) -> Option<&'a str> {
        let span = self.version.source_map.as_ref()?.span(place);
        if span.is_empty() { None } else { self.run.text()?.get(span.start..) }
    }

    fn node(&self, name: &str) -> Option<&'a str> {
        let lines = || self.run.ir().into_iter().flat_map(|ir| ir.text.lines()).filter(|line| line.starts_with('!'));
        self.nodes.get_or_init(|| lines().filter_map(|line| line.split_once(" = ")).collect()).get(name).copied()
    }
}

fn leading_digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}

/// The value of `line` in `!DILocation(line: 3, scope: !14)`, without any quotes.
fn field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    let value = node.split_once('(')?.1.split(", ").find_map(|entry| entry.strip_prefix(name)?.strip_prefix(": "))?;
    Some(value.trim_end_matches(')').trim_matches('"'))
}
