//! Reads one instruction: `DEFS = FLAGS OPCODE OPERANDS, ANNOTATIONS :: MEMORY`.

use lanescope_target::Opcode;
use thin_vec::{ThinVec, thin_vec};

use super::operand::Tie;
use super::{Parsed, Parser};
use crate::{Annotation, Diagnostic, Inst, InstFlags, Operand, Operands, RegFlags, RegOperand, SymbolKind};

const ANNOTATIONS: [&str; 9] = [
    "pre-instr-symbol",
    "post-instr-symbol",
    "heap-alloc-marker",
    "pcsections",
    "mmra",
    "cfi-type",
    "deactivation-symbol",
    "debug-instr-number",
    "debug-location",
];

impl Parser<'_> {
    pub(super) fn instruction(&mut self) -> Parsed<Inst> {
        let mut operands = Operands::new();
        let mut ties = Vec::new();
        if self.at_register() {
            while operands.is_empty() || self.cursor.eat(",") {
                operands.push(self.register_operand(RegFlags::DEF, operands.len(), &mut ties)?.into());
            }
            self.cursor.expect("=")?;
        }
        let mut flags = InstFlags::empty();
        while let Some(word) = self.cursor.peek_keyword()
            && let Some(bit) = InstFlags::WORDS.iter().position(|flag| *flag == word)
        {
            self.cursor.pass(word);
            flags |= InstFlags::from_bits_retain(1 << bit);
        }
        let opcode = self.opcode()?;

        let mut annotations = ThinVec::new();
        let mut more = !self.at_operands_end();
        while more {
            if let Some(keyword) = self.annotation_keyword() {
                self.cursor.eat(keyword);
                annotations.push(Annotation { keyword, value: self.opaque("a value")?.into() });
            } else if opcode == Opcode::CFI_INSTRUCTION {
                operands.push(self.cfi_directive()?);
            } else if let Some(flag) = self.explained_asm_flag(opcode)? {
                operands.push(flag);
            } else {
                operands.push(self.operand(operands.len(), &mut ties)?);
            }
            // Old files put no comma before an annotation.
            more = (self.cursor.eat(",") && !self.cursor.is_at("::")) || self.annotation_keyword().is_some();
        }

        let mut inst = Inst::with_operands(&self.target, opcode, operands);
        inst.flags = flags;
        inst.annotations = annotations;
        if self.cursor.eat("::") {
            inst.memory = thin_vec![self.memory_operand()?];
            while self.cursor.eat(",") {
                inst.memory.push(self.memory_operand()?);
            }
        }
        ties.into_iter().try_for_each(|tie| apply_tie(&mut inst, tie))?;
        if inst.is_debug() {
            inst.set_flags(RegFlags::DEBUG, false, |_| true);
        }
        Ok(inst)
    }

    fn at_operands_end(&self) -> bool {
        self.cursor.at_line_end() || matches!(self.cursor.peek(), Some(b':' | b'{' | b'}'))
    }

    fn annotation_keyword(&self) -> Option<&'static str> {
        let word = self.cursor.peek_keyword()?;
        ANNOTATIONS.into_iter().find(|keyword| *keyword == word)
    }

    fn opcode(&mut self) -> Parsed<Opcode> {
        let (start, word) = (self.cursor.position, self.cursor.peek_word());
        if word.is_empty() {
            return Err(self.cursor.expected("an opcode"));
        }
        self.cursor.pass(word);
        let names = &self.target.opcode_names;
        names
            .find(word)
            .or_else(|| self.opaque_opcode(word))
            .ok_or_else(|| Diagnostic::unknown(start..start + word.len(), "opcode", word, names.nearest(word)))
    }

    /// A directive is one operand with commas of its own: `offset $w30, -16`.
    fn cfi_directive(&mut self) -> Parsed<Operand> {
        let start = self.cursor.position;
        loop {
            self.opaque("a CFI directive")?;
            let end = self.cursor;
            if !self.cursor.eat(",") || self.annotation_keyword().is_some() {
                self.cursor = end;
                return Ok(Operand::symbol(SymbolKind::Other, &self.cursor.text[self.cursor.since(start)]));
            }
        }
    }
}

fn apply_tie(inst: &mut Inst, Tie { source, def, span }: Tie) -> Parsed<()> {
    if source.max(def) > usize::from(u16::MAX) {
        return Err(Diagnostic::new(span, "only the first 65,536 operands of an instruction can be tied"));
    }
    let free = |operand: &RegOperand| operand.is_def() && operand.tied.is_none_or(|other| usize::from(other) == source);
    if !inst.reg_at(def).is_some_and(free) || inst.reg(source).is_def() {
        return Err(Diagnostic::new(span, format!("a tie needs a use here, and an untied def as operand {def}")));
    }
    inst.untie(source);
    inst.tie(def, source);
    Ok(())
}
