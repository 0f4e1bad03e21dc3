//! What instructions amount to when a source is `$x0`, or when both sources are the same.

use lanescope_machine::{MoveForm, Named};
use lanescope_mir::{Inst, Operand, RegOperand};
use lanescope_target::{OpcodeFlags, Target};

fn is_zero(target: &Target, inst: &Inst, index: usize) -> bool {
    inst.reg_at(index).is_some_and(|operand| operand.is(target.reg_named("x0")))
}

fn has_equal_sources(inst: &Inst) -> bool {
    inst.reg_at(1).zip(inst.reg_at(2)).is_some_and(|(a, b)| a.reg == b.reg)
}

pub fn move_form(target: &Target, inst: &Inst) -> Option<MoveForm> {
    let source = match target.name_of(inst) {
        "ADD" | "OR" | "XOR" | "SH1ADD" | "SH2ADD" | "SH3ADD" if is_zero(target, inst, 1) => 2,
        "ADD" | "OR" | "XOR" | "SUB" if is_zero(target, inst, 2) => 1,
        "ADDI" if inst.imm_at(2) == Some(0) => 1,
        "FSGNJ_D" | "FSGNJ_S" | "FSGNJ_H" if has_equal_sources(inst) => 1,
        _ if inst.has(OpcodeFlags::MOVE_REGISTER) => 1,
        _ => return None,
    };
    Some(MoveForm::plain(source))
}

/// The form that has a compressed encoding, or that later passes know as a move or a constant.
pub fn simplified(target: &Target, inst: &Inst) -> Option<Inst> {
    let name = target.name_of(inst);
    let rewritten = |name: &str, explicit: [Operand; 3]| {
        let mut simpler = inst.clone();
        simpler.operands.drain(..inst.explicit_operand_count());
        simpler.operands.insert_many(0, explicit);
        simpler.set_opcode(target, target.opcode_named(name));
        Some(simpler)
    };
    let operand = |index: usize| inst.operands[index].clone();

    if inst.has(OpcodeFlags::BRANCH) {
        let against_zero = match name {
            "BEQ" | "BGEU" => "BEQ",
            "BNE" | "BLTU" => "BNE",
            _ => return None,
        };
        let zero_is_first = is_zero(target, inst, 0) && (name != against_zero || !is_zero(target, inst, 1));
        return zero_is_first.then(|| rewritten(against_zero, [operand(1), operand(0), operand(2)]))?;
    }

    let with_immediate =
        |name: &str, source, value| rewritten(name, [operand(0), operand(source), Operand::number(value)]);
    let constant = |value| rewritten("ADDI", [operand(0), RegOperand::read(target.reg_named("x0")).into(), value]);
    let zero = || constant(Operand::number(0));
    match (name, is_zero(target, inst, 1), is_zero(target, inst, 2)) {
        ("ADD" | "OR" | "XOR" | "ADD_UW", true, _) => with_immediate("ADDI", 2, 0),
        ("SH1ADD" | "SH2ADD" | "SH3ADD" | "SH1ADD_UW" | "SH2ADD_UW" | "SH3ADD_UW", true, _) => {
            with_immediate("ADDI", 2, 0)
        }
        ("ADD" | "OR" | "XOR" | "SUB" | "SLL" | "SRL" | "SRA", _, true) => with_immediate("ADDI", 1, 0),
        ("ADDW", true, _) => with_immediate("ADDIW", 2, 0),
        ("ADDW" | "SUBW", _, true) => with_immediate("ADDIW", 1, 0),
        ("SH1ADD" | "SH2ADD" | "SH3ADD" | "SH1ADD_UW" | "SH2ADD_UW" | "SH3ADD_UW", _, true) => {
            with_immediate(if name.ends_with("_UW") { "SLLI_UW" } else { "SLLI" }, 1, name[2..3].parse().ok()?)
        }
        ("ORI" | "XORI", true, _) => constant(operand(2)),
        ("SLTIU", true, _) => constant(Operand::number((inst.imm_at(2)? != 0).into())),
        ("AND" | "MUL" | "MULH" | "MULHSU" | "MULHU" | "MULW", first, second) if first || second => zero(),
        ("SLL" | "SRL" | "SRA" | "SLLW" | "SRLW" | "SRAW", true, _) => zero(),
        ("SLLI" | "SRLI" | "SRAI" | "SLLIW" | "SRLIW" | "SRAIW" | "SLLI_UW", true, _) => zero(),
        ("ANDI" | "SEXT_B" | "SEXT_H" | "ZEXT_H_RV32" | "ZEXT_H_RV64", true, _) | ("SLTU", true, true) => zero(),
        ("XOR", ..) if has_equal_sources(inst) => zero(),
        ("MIN" | "MINU" | "MAX" | "MAXU", ..) if has_equal_sources(inst) => with_immediate("ADDI", 1, 0),
        _ => None,
    }
}
