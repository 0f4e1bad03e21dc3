//! The instructions that copy AMDGPU's registers. Nothing copies a vector register to a scalar one.

use lanescope_machine::hooks::Copies;
use lanescope_machine::{Named, PhysicalCopy, in_safe_order};
use lanescope_mir::{Function, Inst, Operand};
use lanescope_target::Target;

use super::Amdgpu;

impl Copies for Amdgpu {
    fn expand_copy(&self, function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
        expand(function, copy)
    }
}

const MOVES: [(&str, &str, &str); 7] = [
    ("sreg_32", "sreg_32", "S_MOV_B32"),
    ("sreg_64", "sreg_64_encodable", "S_MOV_B64"),
    ("vgpr_32", "vgpr_32", "V_MOV_B32_e32"),
    ("vgpr_32", "sreg_32", "V_MOV_B32_e32"),
    ("vgpr_32", "agpr_32", "V_ACCVGPR_READ_B32_e64"),
    ("agpr_32", "vgpr_32", "V_ACCVGPR_WRITE_B32_e64"),
    ("vgpr_16_lo128", "vgpr_16_lo128", "V_MOV_B16_t16_e32"),
];

/// These came with gfx90a. Before it, such a copy goes through a vector register that is set aside.
const ACCUMULATOR_MOVES: [(&str, &str, &str); 2] =
    [("agpr_32", "agpr_32", "V_ACCVGPR_MOV_B32"), ("agpr_32", "sreg_32", "V_ACCVGPR_WRITE_B32_e64")];

pub fn expand(function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
    let target = &function.target;
    if let Some(code) = single(function, copy) {
        return Some(code);
    }
    let mut pieces = pieces(target, copy.without_kill())?;
    let number = |reg| target.encoding(reg) & 0xff;
    if number(pieces[0].to) > number(pieces[0].from) {
        pieces.reverse();
    }
    let code = in_safe_order(target, pieces)?.into_iter().map(|piece| single(function, piece));
    let mut code = code.collect::<Option<Vec<_>>>()?.concat();

    // Every piece reads the whole source, of which some words may be undefined.
    let last = code.len() - 1;
    for (at, inst) in code.iter_mut().enumerate() {
        let kills = copy.kills && at == last && !target.overlap(copy.to, copy.from);
        let mut wholes = Vec::from_iter((at == 0).then(|| copy.implicit_result()));
        let is_scalar = target.name_of(inst).starts_with("S_");
        wholes.insert(if is_scalar { 0 } else { wholes.len() }, PhysicalCopy { kills, ..copy }.implicit_source());
        inst.operands.extend(wholes);
    }
    Some(code)
}

/// The words of a tuple, two at a time where they are an aligned scalar pair at both ends.
fn pieces(target: &Target, copy: PhysicalCopy) -> Option<Vec<PhysicalCopy>> {
    let words = copy.members(target, "sub")?;
    let pieces = words.chunks(2).enumerate().flat_map(|(at, words)| {
        let pair = copy.part(target, &format!("sub{}_sub{}", 2 * at, 2 * at + 1));
        pair.filter(|pair| pair.is(target, "sreg_64", "sreg_64")).map_or_else(|| words.to_vec(), |pair| vec![pair])
    });
    Some(pieces.collect())
}

fn single(function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
    let target = &function.target;
    if let Some(inst) = condition(target, copy) {
        return Some(vec![inst]);
    }
    let accumulator_move = copy.look_up(target, &ACCUMULATOR_MOVES);
    if accumulator_move.is_some() && !target.has_feature("gfx90a-insts") {
        let spare = function.target_info.register("vgprForAGPRCopy")?;
        let legs = [PhysicalCopy { to: spare, ..copy }, PhysicalCopy { from: spare, kills: true, ..copy }];
        return legs.iter().map(|leg| Some(plain(target, leg.look_up(target, &MOVES)?, *leg))).collect();
    }
    let opcode = accumulator_move.or_else(|| copy.look_up(target, &MOVES));
    let exists = |opcode: &&str| !opcode.contains("_t16") || target.has_feature("real-true16");
    Some(vec![plain(target, opcode.filter(exists)?, copy)])
}

fn plain(target: &Target, opcode: &str, copy: PhysicalCopy) -> Inst {
    target.build(opcode, [copy.result(), copy.source()])
}

/// A copy to or from `$scc`, or from a vector of truth values to `$vcc`.
fn condition(target: &Target, copy: PhysicalCopy) -> Option<Inst> {
    let (zero, one) = (Operand::number(0), Operand::number(1));
    let selects = [("sreg_32", "scc_class", "S_CSELECT_B32"), ("sreg_64", "scc_class", "S_CSELECT_B64")];
    let compares = [("scc_class", "sreg_32", "S_CMP_LG_U32"), ("scc_class", "sreg_64", "S_CMP_LG_U64")];
    if let Some(opcode) = copy.look_up(target, &selects) {
        return Some(target.build(opcode, [copy.result(), one, zero]));
    }
    if let Some(opcode) = copy.look_up(target, &compares) {
        return Some(target.build(opcode, [copy.source(), zero]));
    }
    let is_mask = copy.to == target.reg_named("vcc") && copy.is(target, "sreg_64", "vgpr_32");
    is_mask.then(|| target.build("V_CMP_NE_U32_e32", [zero, copy.source()]))
}
