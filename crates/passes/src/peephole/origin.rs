//! One step up from a value: where the instruction that defines it took it from.
//!
//! ```text
//! %2 = REG_SEQUENCE %0, %subreg.sub0_sub1, %1.sub2_sub3, %subreg.sub2_sub3     %2.sub3 comes from %1.sub3
//! ```

use lanescope_machine::Machine;
use lanescope_mir::{Function, Inst, InstId, Reg, RegOperand, VReg};
use lanescope_target::{Opcode, OpcodeFlags, PhysReg, SubReg};

/// A virtual register, or a part of one.
pub type Value = (VReg, SubReg);

#[derive(Clone, Copy)]
pub enum Origin {
    Value(Value),
    /// It depends on the way into the block.
    Phi(InstId),
}

/// A physical register is no value: reading it later would need it kept, and unchanged.
pub fn value_read(operand: &RegOperand) -> Option<Value> {
    if operand.is_undef() { None } else { Some((operand.reg.virt()?, operand.sub)) }
}

/// `def` is the only instruction that writes the register of `value`.
pub fn origin(function: &Function, machine: &Machine, def: InstId, value: Value) -> Option<Origin> {
    let inst = &function[def];
    if inst.is_phi() && inst.operands.len() > 3 {
        return value.1.is_whole().then_some(Origin::Phi(def));
    }
    let source = if inst.has(OpcodeFlags::BITCAST) {
        bitcast_source(function, inst, value)
    } else {
        let generic = machine.hooks.generic_form(&machine.target, inst, value.0);
        copied_source(function, generic.as_ref().unwrap_or(inst), value)
    };
    source.map(Origin::Value)
}

fn bitcast_source(function: &Function, inst: &Inst, (result, part): Value) -> Option<Value> {
    let mut sources = inst.uses().filter(|operand| operand.reg != Reg::None);
    let (Some(only), None) = (sources.next(), sources.next()) else { return None };
    let source = value_read(only)?;
    // A SUBREG_TO_REG counts on this very instruction to have cleared the upper bits.
    let is_extended = || function.users(result).any(|id| function[id].opcode() == Opcode::SUBREG_TO_REG);
    (part.is_whole() && inst.is_removable() && !is_extended()).then_some(source)
}

fn copied_source(function: &Function, inst: &Inst, value: Value) -> Option<Value> {
    let (result, wanted) = value;
    inst.reg_at(0).filter(|operand| operand.is(result))?;
    let read = |index: usize| value_read(inst.reg_at(index)?);
    // The operand at `index` fills the part of the result that the next operand names.
    let inserted = |index: usize| {
        let inner = relative_to(function, value, inst.sub_reg_index(index + 1))?;
        part_of(function, read(index)?, inner)
    };
    match inst.opcode() {
        Opcode::COPY | Opcode::PHI => part_of(function, read(1)?, wanted),
        Opcode::EXTRACT_SUBREG => part_of(function, part_of(function, read(1)?, inst.sub_reg_index(2))?, wanted),
        Opcode::SUBREG_TO_REG => inserted(2),
        Opcode::REG_SEQUENCE => (1..inst.explicit_operand_count()).step_by(2).find_map(inserted),
        Opcode::INSERT_SUBREG => {
            let is_replaced = function.target.lanes(wanted).overlaps(function.target.lanes(inst.sub_reg_index(3)));
            if is_replaced { inserted(2) } else { part_of(function, read(1)?, wanted) }
        }
        _ => None,
    }
}

/// A register that `value` could be given. The composition table is only meaningful for parts that exist, so
/// indices are first tried on this.
fn specimen(function: &Function, (vreg, part): Value) -> Option<PhysReg> {
    let target = &function.target;
    target.members(target.sub_class_with(function.class(vreg), part)?).iter().next()
}

/// The part `inner` of `value`.
pub fn part_of(function: &Function, value: Value, inner: SubReg) -> Option<Value> {
    let (target, (vreg, outer)) = (&function.target, value);
    if inner.is_whole() {
        return Some(value);
    }
    if outer.is_whole() {
        return target.sub_class_with(function.class(vreg), inner).map(|_| (vreg, inner));
    }
    target.sub_reg(target.sub_reg(specimen(function, value)?, outer)?, inner)?;
    Some((vreg, target.compose(outer, inner))).filter(|(_, part)| part.is_part())
}

/// The index of `value` within the part `outer` of its register, if it lies there.
fn relative_to(function: &Function, value: Value, outer: SubReg) -> Option<SubReg> {
    let (target, (_, wanted)) = (&function.target, value);
    if wanted == outer {
        return Some(SubReg::WHOLE);
    }
    if !target.lanes(outer).covers(target.lanes(wanted)) {
        return None;
    }
    let whole = specimen(function, value)?;
    target.index_of_part(target.sub_reg(whole, outer)?, target.sub_reg(whole, wanted)?)
}
