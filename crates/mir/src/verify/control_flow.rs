//! The shape of blocks: PHIs first and matching the predecessors, terminators last and matching the successors.

use lanescope_target::{Opcode, OpcodeFlags};
use smallvec::SmallVec;

use super::{Place, Violation, require};
use crate::{BlockId, Function, InstId, Operand};

pub(super) fn check(function: &Function) -> impl Iterator<Item = Violation> {
    function.blocks().iter().flat_map(move |&block| {
        let (mut past_phis, mut terminator) = (false, None);
        function.insts(block).filter_map(move |id| {
            let checked = instruction(function, block, id, past_phis, terminator);
            past_phis |= !function[id].is_phi();
            terminator = terminator.or(Some(id).filter(|&id| function[id].is_terminator()));
            Some(Violation { place: Place::Inst(id), message: checked.err()? })
        })
    })
}

fn instruction(
    function: &Function,
    block: BlockId,
    id: InstId,
    past_phis: bool,
    terminator: Option<InstId>,
) -> Result<(), String> {
    let inst = &function[id];
    let label = |block: BlockId| format!("bb.{}", function[block].number);
    if let Some(terminator) = terminator {
        let may_follow = inst.is_debug() || inst.is_bundled_with_previous() || inst.opcode() == Opcode::BUNDLE;
        let earlier = function.opcode_name(terminator);
        require!(
            inst.is_terminator() || may_follow || earlier == "G_INVOKE_REGION_START",
            "{} comes after the terminator {earlier}",
            function.opcode_name(id)
        );
    }
    let named = || inst.operands.iter().filter_map(Operand::block);
    if inst.is_phi() {
        require!(!past_phis && !function.is_bundled(id), "a PHI must stand at the start of its block");
        let predecessors = function[block].predecessors();
        let sorted = |mut blocks: SmallVec<[BlockId; 8]>| {
            blocks.sort_unstable();
            blocks
        };
        let (listed, given) = (sorted(predecessors.into()), sorted(named().collect()));
        if let Some(stranger) = named().find(|from| listed.binary_search(from).is_err()) {
            return Err(format!("the PHI has a value for {}, which is not a predecessor", label(stranger)));
        }
        if let Some(&missing) = predecessors.iter().find(|from| given.binary_search(from).is_err()) {
            return Err(format!("the PHI has no value for the predecessor {}", label(missing)));
        }
    } else if inst.is_terminator() && inst.has(OpcodeFlags::BRANCH) && !inst.has(OpcodeFlags::INDIRECT_BRANCH) {
        // Behind a barrier, a branch is never taken.
        let dead = function.preceding(id).take(4).any(|id| function[id].has(OpcodeFlags::BARRIER));
        if let Some(target) = named().find(|&target| !dead && !function[block].has_successor(target)) {
            return Err(format!("the branch goes to {}, which is not a successor of {}", label(target), label(block)));
        }
    }
    Ok(())
}
