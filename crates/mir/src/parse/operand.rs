//! Reads one operand.

use std::ops::Range;
use std::sync::Arc;

use lanescope_target::{PhysReg, SubReg};

use super::cursor::is_word_byte;
use super::{NameKind, Parsed, Parser};
use crate::{BlockId, Diagnostic, Operand, Reg, RegFlags, RegMask, RegOperand, StackRef, SymbolKind, VReg, VRegName};

/// A `(tied-def N)`, which can be applied only once the whole instruction is read.
pub(super) struct Tie {
    pub source: usize,
    pub def: usize,
    pub span: Range<usize>,
}

/// How the operands that start with `%` but are not registers start.
const REFERENCES: [&str; 8] =
    ["%bb.", "%stack.", "%fixed-stack.", "%const.", "%jump-table.", "%subreg.", "%ir.", "%ir-block."];

fn register_flag(word: &str) -> Option<RegFlags> {
    match word {
        "def" => Some(RegFlags::DEF),
        "implicit" => Some(RegFlags::IMPLICIT),
        "implicit-def" => Some(RegFlags::IMPLICIT | RegFlags::DEF),
        _ => RegFlags::WORDS.iter().find(|(name, _)| *name == word).map(|&(_, flag)| flag),
    }
}

/// The kind of an operand that is kept as text and starts with `word`.
fn symbol_kind(word: &str) -> Option<SymbolKind> {
    let is_integer_type = word.strip_prefix(['i', 's', 'p']).is_some_and(|bits| bits.parse::<u32>().is_ok());
    match word {
        "blockaddress" => Some(SymbolKind::Address),
        "half" | "bfloat" | "float" | "double" | "x86_fp80" | "fp128" | "ppc_fp128" => Some(SymbolKind::Constant),
        "intrinsic" | "target-index" | "intpred" | "floatpred" | "shufflemask" | "dbg-instr-ref" | "liveout"
        | "lanemask" => Some(SymbolKind::Other),
        _ => is_integer_type.then_some(SymbolKind::Constant),
    }
}

impl<'a> Parser<'a> {
    pub(super) fn at_register(&self) -> bool {
        match self.cursor.peek() {
            Some(b'$') => true,
            Some(b'%') if self.cursor.peek_second().is_some_and(|byte| byte.is_ascii_digit()) => true,
            Some(b'%') => !REFERENCES.iter().any(|start| self.cursor.is_at(start)),
            Some(b'_') => self.cursor.peek_word() == "_",
            _ => self.cursor.peek_keyword().and_then(register_flag).is_some(),
        }
    }

    pub(super) fn operand(&mut self, index: usize, ties: &mut Vec<Tie>) -> Parsed<Operand> {
        if self.at_register() {
            return self.register_operand(RegFlags::empty(), index, ties).map(Operand::Reg);
        }
        if self.cursor.eat_word("target-flags") {
            let flags = self.cursor.parenthesized()?.to_owned();
            return Ok(Operand::Flagged(Arc::new((flags, self.plain_operand()?))));
        }
        self.plain_operand()
    }

    fn plain_operand(&mut self) -> Parsed<Operand> {
        if matches!(self.cursor.peek(), Some(b'0'..=b'9' | b'-')) {
            return self.immediate();
        }
        let word = self.cursor.peek_word();
        let kind = match self.cursor.peek() {
            Some(b'%') if !self.cursor.is_at("%const.") => return self.reference(),
            Some(b'%') => SymbolKind::ConstantPool,
            Some(b'@' | b'&' | b'<') => SymbolKind::Address,
            Some(b'!') => SymbolKind::Metadata,
            // A target's own spelling of an immediate, such as AMDGPU's `.id0_VALU_DEP_1`.
            Some(b'.') => SymbolKind::Other,
            _ if word.is_empty() => return Err(self.cursor.expected("an operand")),
            _ => match symbol_kind(word) {
                Some(kind) => kind,
                None => return self.call_mask().map(|mask| Operand::Mask(mask.into())),
            },
        };
        Ok(Operand::symbol(kind, self.opaque("an operand")?))
    }

    /// Text that is kept as it is, up to the next operand.
    pub(super) fn opaque(&mut self, what: &str) -> Parsed<&'a str> {
        let text = self.cursor.balanced()?;
        if text.is_empty() { Err(self.cursor.expected(what)) } else { Ok(text) }
    }

    fn immediate(&mut self) -> Parsed<Operand> {
        let word = self.cursor.peek_word();
        let value = word.parse::<i64>().or_else(|_| word.parse::<u64>().map(|value| value as i64));
        let value = value.map_err(|_| self.cursor.expected("a decimal number of at most 64 bits"))?;
        self.cursor.pass(word);
        Ok(Operand::Imm(value))
    }

    fn reference(&mut self) -> Parsed<Operand> {
        let start = self.cursor.position;
        if self.cursor.is_at("%bb.") {
            return self.block_reference().map(Operand::Block);
        }
        if self.cursor.eat("%subreg.") {
            return Ok(Operand::number(self.sub_reg_index()?.0.into()));
        }
        if self.cursor.eat("%jump-table.") {
            let (id, _) = self.cursor.numbered_name()?;
            let listed = self.function.jump_tables.iter().any(|table| table.id == id);
            let missing = || Diagnostic::new(self.cursor.since(start), format!("'jumpTable' has no entry {id}"));
            return listed.then_some(Operand::JumpTable(id)).ok_or_else(missing);
        }
        self.stack_object().map(Operand::Stack)
    }

    /// `%stack.0.name`, whether or not the frame has it.
    pub(super) fn stack_name(&mut self) -> Parsed<StackRef> {
        let fixed = self.cursor.eat("%fixed-stack.");
        if !fixed && !self.cursor.eat("%stack.") {
            return Err(self.cursor.expected("an operand"));
        }
        Ok(StackRef { fixed, id: self.cursor.numbered_name()?.0 })
    }

    pub(super) fn stack_object(&mut self) -> Parsed<StackRef> {
        let start = self.cursor.position;
        let object = self.stack_name()?;
        if self.function.frame.get(object).is_none() {
            let list = if object.fixed { "fixedStack" } else { "stack" };
            return Err(Diagnostic::new(self.cursor.since(start), format!("{object} is not listed under '{list}'")));
        }
        Ok(object)
    }

    pub(super) fn block_reference(&mut self) -> Parsed<BlockId> {
        let start = self.cursor.position;
        self.cursor.expect("%bb.")?;
        let (number, _) = self.cursor.numbered_name()?;
        self.block_numbered(number, self.cursor.since(start))
    }

    fn call_mask(&mut self) -> Parsed<RegMask> {
        let (start, word) = (self.cursor.position, self.cursor.peek_word());
        self.cursor.eat(word);
        if word != "CustomRegMask" {
            let span = start..start + word.len();
            return self.look_up(NameKind::CallMask, |pack| &pack.mask_names, word, span).map(RegMask::Named);
        }
        self.cursor.expect("(")?;
        let mut preserved = Vec::new();
        while !self.cursor.eat(")") {
            preserved.push(self.physical_register()?);
            self.cursor.eat(",");
        }
        preserved.sort_unstable();
        Ok(RegMask::Custom(Arc::new(preserved)))
    }

    pub(super) fn physical_register(&mut self) -> Parsed<PhysReg> {
        let before = self.cursor;
        self.register()?.phys().ok_or_else(|| before.expected("a physical register"))
    }

    pub(super) fn register(&mut self) -> Parsed<Reg> {
        let start = self.cursor.position;
        let Some(sigil @ (b'$' | b'%' | b'_')) = self.cursor.peek() else {
            return Err(self.cursor.expected("a register"));
        };
        self.cursor.position += 1;
        if sigil == b'%'
            && let Some(number) = self.cursor.short_number()
        {
            let vreg = self.vreg(VRegName::Number(number), start..self.cursor.position);
            self.cursor.skip_spaces();
            return Ok(Reg::Virt(vreg));
        }
        let name = self.cursor.register_name();
        let span = self.cursor.since(start);
        self.cursor.skip_spaces();
        match (sigil, name) {
            (b'_', "") | (b'$', "noreg") => Ok(Reg::None),
            (b'%', _) => self.vreg_named(name, span).map(Reg::Virt),
            _ => self.look_up(NameKind::Register, |pack| &pack.register_names, name, span).map(Reg::Phys),
        }
    }

    fn sub_reg_index(&mut self) -> Parsed<SubReg> {
        let start = self.cursor.position;
        let name = self.cursor.take_while(is_word_byte);
        let span = self.cursor.since(start);
        self.cursor.skip_spaces();
        self.look_up(NameKind::SubRegIndex, |pack| &pack.sub_reg_names, name, span)
    }

    /// `FLAGS %0.sub:class(type)` or `FLAGS $reg(tied-def N)`.
    pub(super) fn register_operand(
        &mut self,
        mut flags: RegFlags,
        index: usize,
        ties: &mut Vec<Tie>,
    ) -> Parsed<RegOperand> {
        let start = self.cursor.position;
        while let Some(word) = self.cursor.peek_keyword()
            && let Some(flag) = register_flag(word)
        {
            self.cursor.pass(word);
            flags |= flag;
        }
        let mut operand = RegOperand::read(self.register()?).with(flags);
        if let Reg::Virt(vreg) = operand.reg {
            if self.cursor.eat(".") {
                operand.sub = self.sub_reg_index()?;
            }
            self.class_annotation(vreg)?;
        }
        while self.cursor.peek() == Some(b'(') {
            let inside = self.cursor.parenthesized()?;
            let span = self.cursor.since(start);
            match (inside.strip_prefix("tied-def").map(|def| def.trim().parse()), operand.reg) {
                (Some(Ok(def)), _) => ties.push(Tie { source: index, def, span }),
                (None, Reg::Virt(vreg)) => {
                    self.undeclared[vreg] = None;
                    self.function[vreg].ty = Some(inside.into());
                }
                _ => return Err(Diagnostic::new(span, "expected 'tied-def N' in these parentheses")),
            }
        }
        let misplaced = match (operand.is_def(), operand.is_kill(), operand.is_dead()) {
            (true, true, _) => "a def cannot be 'killed'",
            (false, _, true) => "a use cannot be 'dead'",
            _ => return Ok(operand),
        };
        Err(Diagnostic::new(self.cursor.since(start), misplaced))
    }

    fn class_annotation(&mut self, vreg: VReg) -> Parsed<()> {
        if self.cursor.is_at("::") || !self.cursor.eat(":") {
            return Ok(());
        }
        let start = self.cursor.position;
        let name = self.cursor.take_while(is_word_byte);
        let span = self.cursor.since(start);
        self.cursor.skip_spaces();
        let typed = self.cursor.peek() == Some(b'(') && !self.cursor.is_at("(tied-def");
        self.declare(vreg, name, typed || self.function[vreg].ty.is_some(), span)
    }
}
