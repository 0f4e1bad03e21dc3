//! When two instructions are the same, and what one must say to stand for both.

use lanescope_mir::{Annotation, Function, Inst, InstFlags, InstId, Operand, RegFlags};
use lanescope_target::PhysReg;

/// Whether the two do the same, whatever their flags, memory operands and source locations.
pub fn is_same(a: &Inst, b: &Inst) -> bool {
    let binding = |inst| binding_annotations(inst);
    a.opcode() == b.opcode()
        && a.operands.len() == b.operands.len()
        && a.operands.iter().zip(&b.operands).all(|(a, b)| is_same_operand(a, b))
        && binding(a).eq(binding(b))
}

/// [`is_same`] for whole bundles.
pub fn is_same_bundle(function: &Function, a: InstId, b: InstId) -> bool {
    let members = |head| function.bundle(head).map(|id| &function[id]);
    members(a).zip(members(b)).all(|(a, b)| is_same(a, b)) && members(a).count() == members(b).count()
}

fn binding_annotations(inst: &Inst) -> impl Iterator<Item = &Annotation> {
    inst.annotations.iter().filter(|note| !note.keyword.starts_with("debug-"))
}

fn is_same_operand(a: &Operand, b: &Operand) -> bool {
    match (a, b) {
        // Only a physical register can be given the definition that an undef read would then need.
        (Operand::Reg(a), Operand::Reg(b)) => {
            (a.reg, a.sub, a.is_def()) == (b.reg, b.sub, b.is_def()) && (!a.reg.is_virt() || a.flags == b.flags)
        }
        (Operand::Imm(a), Operand::Imm(b)) => a == b,
        _ => a == b,
    }
}

/// Has `kept` claim only what is true of `dropped` too. `revived` has the registers that the code below reads on one
/// path only, and gains those of this instruction.
pub fn stand_for(function: &mut Function, kept: InstId, dropped: InstId, revived: &mut Vec<PhysReg>) {
    for (kept, dropped) in function.bundle(kept).zip(function.bundle(dropped)).collect::<Vec<_>>() {
        let other = function[dropped].clone();
        let target = function.target.clone();
        function.edit(kept, |inst| {
            let is_revived = |reg| revived.iter().any(|&other| target.overlap(reg, other));
            inst.set_flags(RegFlags::KILL | RegFlags::DEAD, false, |operand| {
                operand.reg.phys().is_some_and(is_revived)
            });
            for (own, other) in inst.regs_mut().zip(other.regs()) {
                if own.is_undef() && !other.is_undef() {
                    own.flags -= RegFlags::UNDEF;
                    revived.extend(own.reg.phys());
                }
            }
            inst.flags &= other.flags | InstFlags::FRAME_CODE;
            inst.annotations.retain(|note| note.keyword != "debug-location" || other.annotations.contains(note));
            // No memory operand at all means any access.
            if inst.memory.is_empty() || other.memory.is_empty() {
                inst.memory.clear();
            }
            let unlisted =
                other.memory.iter().filter(|access| !inst.memory.is_empty() && !inst.memory.contains(access));
            inst.memory.extend(unlisted.cloned().collect::<Vec<_>>());
        });
    }
}
