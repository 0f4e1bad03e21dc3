//! What ARM tells the coalescer and the allocators.

use lanescope_machine::hooks::Allocation;
use lanescope_machine::{JoinProposal, Named};
use lanescope_mir::{Function, Inst};
use lanescope_target::Target;

use super::Arm;

impl Allocation for Arm {
    /// These write the counter of a hardware loop.
    fn is_unspillable_terminator(&self, target: &Target, inst: &Inst) -> bool {
        matches!(target.name_of(inst), "t2LoopEndDec" | "t2DoLoopStartTP" | "t2WhileLoopStartLR" | "t2WhileLoopStartTP")
    }

    fn joins_global_copies_first(&self, function: &Function) -> bool {
        super::scheduling::is_scheduled(function)
    }

    /// Wide tuples are few, so each block may only build so many.
    fn coalescing_veto(&self, function: &Function, join: &mut JoinProposal) -> Option<&'static str> {
        let target = &function.target;
        let (sides, joined) = ([join.source.class, join.destination.class], target.class(join.joined_class));
        let narrow = sides.into_iter().chain([join.joined_class]).all(|class| target.bits(class) < 256);
        if join.destination.becomes.is_whole()
            || narrow
            || sides.into_iter().any(|class| target.class(class).pressure > joined.pressure)
        {
            return None;
        }
        let hundreds = function.insts(function.block_of(join.copy)).count() as u32 / 100;
        if *join.block_tally >= joined.pressure_limit * hundreds.max(1) {
            return Some("this block has built its share of wide tuples");
        }
        *join.block_tally += joined.pressure;
        None
    }
}
