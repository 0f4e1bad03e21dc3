//! Prints one instruction.

use std::borrow::Cow;
use std::ops::Range;

use cranelift_entity::EntitySet;
use lanescope_target::{Opcode, OpcodeFlags, SubReg};

use super::append;
use crate::{
    Function, Inst, InstFlags, InstId, Operand, Reg, RegFlags, RegMask, RegOperand, StackRef, VReg, VRegKind, VRegName,
};

/// An instruction's text, and the bytes of it that each operand takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrintedInst {
    pub text: String,
    pub operands: Vec<Range<usize>>,
}

impl Function {
    pub fn print_inst(&self, id: InstId) -> PrintedInst {
        let (mut text, mut operands) = (String::new(), Vec::new());
        let printer = InstPrinter { function: self, classed_by_def: None };
        printer.write_inst(&self[id], &mut text, |span| operands.push(span));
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

    /// `%stack.0.name`
    pub(super) fn stack_text(&self, object: StackRef) -> String {
        let mut out = String::new();
        self.write_stack_object(object, &mut out);
        out
    }

    pub(super) fn write_stack_object(&self, object: StackRef, out: &mut String) {
        out.extend([if object.fixed { "%fixed-stack." } else { "%stack." }, itoa::Buffer::new().format(object.id)]);
        if let Some(name) = self.frame.get(object).and_then(|object| object.name.as_ref())
            && name.bytes().all(crate::parse::is_word_byte)
        {
            out.extend([".", name]);
        }
    }
}

pub(super) struct InstPrinter<'a> {
    function: &'a Function,
    /// The registers whose class need not be written on a use, if that has been worked out for all at once.
    classed_by_def: Option<EntitySet<VReg>>,
}

impl<'a> InstPrinter<'a> {
    /// For printing every instruction of the function.
    pub fn for_all(function: &'a Function) -> Self {
        let mut classed = EntitySet::with_capacity(function.vregs().len());
        let is_classed =
            |&vreg: &VReg| function.defs_of(vreg).any(|(_, index, def)| gives_class(&function[vreg].name, index, def));
        classed.extend(function.vregs().filter(is_classed));
        Self { function, classed_by_def: Some(classed) }
    }

    /// An instruction and the braces of its bundle, on a line that is already indented by `indentation`.
    pub fn write_line(&self, id: InstId, indentation: &str, out: &mut String) {
        let function = self.function;
        let inside = function[id].is_bundled_with_previous();
        out.push_str(if inside { "  " } else { "" });
        self.write_inst(&function[id], out, |_| {});
        match (inside, function.next(id).is_some_and(|next| function[next].is_bundled_with_previous())) {
            (false, true) => out.push_str(" {\n"),
            (true, false) => append!(out, "\n{indentation}}}\n"),
            _ => out.push('\n'),
        }
    }

    fn write_inst(&self, inst: &Inst, out: &mut String, mut note_operand: impl FnMut(Range<usize>)) {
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
                        if let Some(def) = operand.tied
                            && spells_ties
                            && operand.is_use()
                        {
                            append!(out, "(tied-def {def})");
                        } else {
                            self.write_type(inst, index, &mut typed, out);
                        }
                    }
                    &Operand::Imm(value) if !inst.is_sub_reg_index(index) => {
                        out.push_str(itoa::Buffer::new().format(value));
                        if let Some(comment) = self.comment(inst, index, value) {
                            out.extend([" /* ", &comment, " */"]);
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
        out.push_str(&self.function.target.opcode_names[inst.opcode()]);
        write_operands(results..inst.operands.len(), out);
        for (position, note) in inst.annotations.iter().enumerate() {
            let first = position == 0 && results == inst.operands.len();
            out.extend([if first { " " } else { ", " }, note.keyword, " ", &note.value]);
        }
        for (position, access) in inst.memory.iter().enumerate() {
            out.push_str(if position == 0 { " :: " } else { ", " });
            self.function.write_memory_operand(access, out);
        }
    }

    /// What `TargetInstrInfo::createMIROperandComment` says of an immediate.
    fn comment(&self, inst: &Inst, index: usize, value: i64) -> Option<Cow<'a, str>> {
        let target = &self.function.target;
        if inst.is_inline_asm() {
            return inst.asm_comment(target, index).map(Cow::Owned);
        }
        target.operand_comment(inst.opcode(), index, value).map(Cow::Borrowed)
    }

    /// Whether the ties are just those of the descriptor, and so need not be written.
    fn has_usual_ties(&self, inst: &Inst) -> bool {
        let expected = &self.function.target.opcode(inst.opcode()).operands;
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
        if !(RegFlags::DEF | RegFlags::IMPLICIT).contains(operand.flags) {
            let flags = RegFlags::WORDS.iter().filter(|(_, flag)| operand.flags.contains(*flag));
            flags.for_each(|(word, _)| out.extend([word, " "]));
        }
        self.function.write_reg(operand.reg, operand.sub, out);
        if let Reg::Virt(vreg) = operand.reg
            && (is_result || self.needs_class_on_use(vreg))
        {
            out.extend([":", self.function.kind_text(vreg)]);
        }
    }

    /// A class is written where its register is a result. One that never is needs it elsewhere.
    fn needs_class_on_use(&self, vreg: VReg) -> bool {
        let name = &self.function[vreg].name;
        match &self.classed_by_def {
            Some(classed) => !classed.contains(vreg),
            None => !self.function.defs_of(vreg).any(|(_, index, def)| gives_class(name, index, def)),
        }
    }

    /// Of the operands that must have one type, only the first says which. `typed` remembers those that have.
    fn write_type(&self, inst: &Inst, index: usize, typed: &mut u8, out: &mut String) {
        let Some(ty) = inst.reg(index).reg.virt().and_then(|vreg| self.function[vreg].ty.as_ref()) else { return };
        let expected = self.function.target.opcode(inst.opcode()).operands.get(index);
        let group = if inst.has(OpcodeFlags::VARIADIC) { None } else { expected.and_then(|info| info.type_index()) };
        let bit = group.map_or(0, |group| 1 << group);
        if *typed & bit == 0 || inst.reg(index).is_def() {
            out.extend(["(", ty, ")"]);
        }
        *typed |= bit;
    }

    fn write_other_operand(&self, operand: &Operand, is_sub_reg_index: bool, out: &mut String) {
        match operand {
            Operand::Reg(operand) => self.write_reg_operand(operand, false, out),
            Operand::Imm(value) if is_sub_reg_index && self.function.target.is_sub_reg_index(*value) => {
                out.extend(["%subreg.", &self.function.target.sub_reg_names[SubReg(*value as u16)]]);
            }
            Operand::Imm(value) => out.push_str(itoa::Buffer::new().format(*value)),
            Operand::Block(block) => out.extend(["%bb.", itoa::Buffer::new().format(self.function[*block].number)]),
            Operand::Stack(object) => self.function.write_stack_object(*object, out),
            Operand::JumpTable(id) => append!(out, "%jump-table.{id}"),
            Operand::Mask(mask) => match &**mask {
                RegMask::Named(mask) => out.push_str(&self.function.target.mask_names[*mask]),
                RegMask::Custom(preserved) => {
                    let names: Vec<_> = preserved.iter().map(|&reg| self.function.reg_text(reg)).collect();
                    append!(out, "CustomRegMask({})", names.join(","));
                }
            },
            Operand::Symbol(symbol) => out.push_str(&symbol.text),
            Operand::Flagged(flagged) => {
                append!(out, "target-flags({}) ", flagged.0);
                self.write_other_operand(&flagged.1, is_sub_reg_index, out);
            }
        }
    }
}

/// Whether this def spares the uses of its register the class. A numbered register is also in the list of registers.
fn gives_class(name: &VRegName, index: usize, def: &RegOperand) -> bool {
    matches!(name, VRegName::Number(_)) || (index == 0 && !def.is_implicit())
}
