//! When two instructions are the same, and what one must say to stand for both.

use lanescope_mir::{Annotation, Function, Inst, InstFlags, InstId, Operand, RegFlags};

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

/// Has `kept` claim only what is true of `dropped` too.
pub fn stand_for(function: &mut Function, kept: InstId, dropped: InstId) {
    for (kept, dropped) in function.bundle(kept).zip(function.bundle(dropped)).collect::<Vec<_>>() {
        let other = function[dropped].clone();
        function.edit(kept, |inst| {
            for (own, other) in inst.regs_mut().zip(other.regs()) {
                own.flags -= (RegFlags::UNDEF | RegFlags::KILL | RegFlags::DEAD) - other.flags;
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
