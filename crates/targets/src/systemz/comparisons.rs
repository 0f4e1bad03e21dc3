//! Swaps the sources of a comparison, so that the first can come from memory: LLVM's `prepareCompareSwapOperands`.

use lanescope_machine::Named;
use lanescope_machine::semantics::with_swapped;
use lanescope_mir::{BlockId, Function, Inst, InstId, Operand};
use lanescope_target::Target;

/// Bits of an opcode's target flags.
const CONDITION_MASK_FIRST: u64 = 1 << 18;
const CONDITION_MASK_LAST: u64 = 1 << 19;

pub(super) const SWAPPABLE: [&str; 8] = ["CR", "CGR", "CLR", "CLGR", "WFCDB", "WFCSB", "WFKDB", "WFKSB"];

/// A comparison with its sources swapped, or a reader of its outcome that takes "less" for "greater" and the reverse.
pub(super) fn mirrored(target: &Target, inst: &Inst) -> Option<Inst> {
    if SWAPPABLE.contains(&target.name_of(inst)) {
        return Some(with_swapped(inst, 0, 1));
    }
    let position = match target.opcode(inst.opcode()).target_flags & (CONDITION_MASK_FIRST | CONDITION_MASK_LAST) {
        0 => return None,
        CONDITION_MASK_LAST => inst.explicit_operand_count() - 1,
        _ => 1,
    };
    let (mask, mut reader) = (inst.imm_at(position)?, inst.clone());
    reader.operands[position] = Operand::Imm(mask & 0b1001 | (mask & 0b100) >> 1 | (mask & 0b10) << 1);
    Some(reader)
}

/// Mirrors all that read the outcome of a comparison, if all of them can be.
pub(super) fn swap_outcomes_of(function: &mut Function, comparison: InstId) -> bool {
    let cc = function.target.reg_named("cc");
    let (mut readers, mut reaches_end) = (Vec::new(), true);
    for id in function.following(comparison) {
        let access = function[id].access(cc);
        if access.reads {
            let Some(reader) = mirrored(&function.target, &function[id]) else { return false };
            readers.push((id, reader));
        }
        if access.writes {
            reaches_end = false;
            break;
        }
    }
    let needs_it = |block: BlockId| function[block].live_ins.iter().any(|&(reg, _)| reg == cc);
    if reaches_end && function[function.block_of(comparison)].successors().any(needs_it) {
        return false;
    }
    for (id, reader) in readers {
        function.edit(id, |inst| *inst = reader);
    }
    true
}
