//! Prints one instruction.

use std::ops::Range;

use lanescope_target::{Opcode, OpcodeFlags, SubReg};

use super::append;
use crate::{Function, Inst, InstFlags, InstId, Operand, Reg, RegFlags, RegMask, RegOperand, VReg, VRegKind, VRegName};

/// An instruction's text, and the bytes of it that each operand takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrintedInst {
    pub text: String,
    pub operands: Vec<Range<usize>>,
}

impl Function {
    pub fn print_inst(&self, id: InstId) -> PrintedInst {
        let (mut text, mut operands) = (String::new(), Vec::new());
        self.write_inst(&self[id], &mut text, &mut |span| operands.push(span));
        PrintedInst { text, operands }
    }

    pub fn inst_text(&self, id: InstId) -> String {
        self.print_inst(id).text
    }

    pub fn opcode_name(&self, id: InstId) -> &str {
        &self.target.opcode_names[self[id].opcode()]
    }

    /// `%5`, `$x0` or `$noreg`.
    pub fn reg_text(&self, reg: impl Into<Reg>) -> String {
        self.part_text(reg, SubReg::WHOLE)
    }

    /// `%5.qsub1`, or `%5` for the whole.
    pub fn part_text(&self, reg: impl Into<Reg>, sub: SubReg) -> String {
        let mut out = String::new();
        self.write_reg(reg.into(), sub, &mut out);
        out
    }

    /// The register's class or bank.
    pub fn kind_text(&self, vreg: VReg) -> &str {
        match &self[vreg].kind {
            VRegKind::Class(class) => &self.target.class_names[*class],
            VRegKind::Bank(bank) => bank,
            VRegKind::Generic => "_",
        }
    }

    fn write_reg(&self, reg: Reg, sub: SubReg, out: &mut String) {
        match reg {
            Reg::None => out.push_str("$noreg"),
            Reg::Phys(reg) => out.extend(["$", &self.target.register_names[reg]]),
            Reg::Virt(vreg) => match &self[vreg].name {
                VRegName::Number(number) => out.extend(["%", itoa::Buffer::new().format(*number)]),
                VRegName::Word(word) => out.extend(["%", word]),
            },
        }
        if sub.is_part() {
            out.extend([".", &self.target.sub_reg_names[sub]]);
        }
    }

    pub(super) fn write_inst(&self, inst: &Inst, out: &mut String, note_operand: &mut dyn FnMut(Range<usize>)) {
        let is_result = |operand: &&Operand| operand.reg().is_some_and(|reg| reg.is_def() && !reg.is_implicit());
        let results = inst.operands.iter().take_while(is_result).count();
        let spells_ties = !self.has_usual_ties(inst);
        let mut typed = 0u8;
        let mut write_operands = |range: Range<usize>, out: &mut String| {
            for index in range.clone() {
                out.push_str(if index > range.start {
                    ", "
                } else if index < results {
                    ""
                } else {
                    " "
                });
                let start = out.len();
                match &inst.operands[index] {
                    Operand::Reg(operand) => {
                        self.write_reg_operand(operand, index < results, out);
                        if let Some(def) = operand.tied.filter(|_| spells_ties && operand.is_use()) {
                            append!(out, "(tied-def {def})");
                        } else {
                            self.write_type(inst, index, &mut typed, out);
                        }
                    }
                    operand => self.write_other_operand(operand, inst.is_sub_reg_index(index), out),
                }
                note_operand(start..out.len());
            }
        };

        write_operands(0..results, out);
        out.push_str(if results > 0 { " = " } else { "" });
        let words = InstFlags::WORDS.iter().enumerate().take_while(|(bit, _)| inst.flags.bits() >> bit != 0);
        words.filter(|(bit, _)| inst.flags.bits() >> bit & 1 == 1).for_each(|(_, word)| out.extend([word, " "]));
        out.push_str(&self.target.opcode_names[inst.opcode()]);
        write_operands(results..inst.operands.len(), out);
        for (position, note) in inst.annotations.iter().enumerate() {
            let first = position == 0 && results == inst.operands.len();
            out.extend([if first { " " } else { ", " }, note.keyword, " ", &note.value]);
        }
        for (position, access) in inst.memory.iter().enumerate() {
            out.extend([if position == 0 { " :: (" } else { ", (" }, &access.0, ")"]);
        }
    }

    /// Whether the ties are just those of the descriptor, and so need not be written.
    fn has_usual_ties(&self, inst: &Inst) -> bool {
        let expected = &self.target.opcode(inst.opcode()).operands;
        inst.opcode() != Opcode::STATEPOINT
            && inst.indexed_regs().filter(|(_, operand)| operand.is_use()).all(|(index, operand)| {
                operand.tied.map(usize::from) == expected.get(index).and_then(|expected| expected.tied_to)
            })
    }

    fn write_reg_operand(&self, operand: &RegOperand, is_result: bool, out: &mut String) {
        out.push_str(match (operand.is_implicit(), operand.is_def()) {
            (true, true) => "implicit-def ",
            (true, false) => "implicit ",
            (false, true) if !is_result => "def ",
            _ => "",
        });
        let flags = RegFlags::WORDS.iter().filter(|(_, flag)| operand.flags.contains(*flag));
        flags.for_each(|(word, _)| out.extend([word, " "]));
        self.write_reg(operand.reg, operand.sub, out);
        if let Reg::Virt(vreg) = operand.reg
            && (is_result || self.needs_class_on_use(vreg))
        {
            out.extend([":", self.kind_text(vreg)]);
        }
    }

    /// A class is written where its register is a result. One that never is needs it elsewhere.
    fn needs_class_on_use(&self, vreg: VReg) -> bool {
        let mut defs = self.defs_of(vreg);
        match self[vreg].name {
            VRegName::Number(_) => defs.next().is_none(),
            VRegName::Word(_) => !defs.any(|(_, index, def)| index == 0 && !def.is_implicit()),
        }
    }

    /// Of the operands that must have one type, only the first says which. `typed` remembers those that have.
    fn write_type(&self, inst: &Inst, index: usize, typed: &mut u8, out: &mut String) {
        let Some(ty) = inst.reg(index).reg.virt().and_then(|vreg| self[vreg].ty.as_ref()) else { return };
        let expected = self.target.opcode(inst.opcode()).operands.get(index);
        let group = expected.and_then(|expected| expected.type_index()).filter(|_| !inst.has(OpcodeFlags::VARIADIC));
        let bit = group.map_or(0, |group| 1 << group);
        if *typed & bit == 0 || inst.reg(index).is_def() {
            out.extend(["(", ty, ")"]);
        }
        *typed |= bit;
    }

    fn write_other_operand(&self, operand: &Operand, is_sub_reg_index: bool, out: &mut String) {
        match operand {
            Operand::Reg(operand) => self.write_reg_operand(operand, false, out),
            Operand::Imm(value, _) if is_sub_reg_index && self.target.is_sub_reg_index(*value) => {
                out.extend(["%subreg.", &self.target.sub_reg_names[SubReg(*value as u16)]]);
            }
            Operand::Imm(value, None) => out.push_str(itoa::Buffer::new().format(*value)),
            Operand::Imm(value, Some(comment)) => append!(out, "{value} /* {comment} */"),
            Operand::Block(block) => out.extend(["%bb.", itoa::Buffer::new().format(self[*block].number)]),
            Operand::Stack(object) => {
                append!(out, "{object}");
                let name = self.frame.get(*object).map(|object| object.name()).unwrap_or_default();
                if !name.is_empty() && name.bytes().all(crate::parse::is_word_byte) {
                    out.extend([".", name]);
                }
            }
            Operand::JumpTable(id) => append!(out, "%jump-table.{id}"),
            Operand::Mask(RegMask::Named(mask)) => out.push_str(&self.target.mask_names[*mask]),
            Operand::Mask(RegMask::Custom(preserved)) => {
                let names: Vec<_> = preserved.iter().map(|&reg| self.reg_text(reg)).collect();
                append!(out, "CustomRegMask({})", names.join(","));
            }
            Operand::Symbol(symbol) => out.push_str(&symbol.text),
            Operand::Flagged(flagged) => {
                append!(out, "target-flags({}) ", flagged.0);
                self.write_other_operand(&flagged.1, is_sub_reg_index, out);
            }
        }
    }
}
