//! Ways round a tie: commuting, and forms with a result of their own.

use lanescope_mir::{Function, Inst, InstId};
use lanescope_target::{Swap, Target};

pub trait TwoAddress {
    /// Whether a swap that the pack lists as depending on immediates is right for this instruction.
    fn allows_swap(&self, _target: &Target, _inst: &Inst, _swap: Swap) -> bool {
        false
    }

    /// `inst` with its other operands changed so that its sources `a` and `b` can trade places.
    fn adjusted_for_swap(&self, _target: &Target, _inst: &Inst, _a: usize, _b: usize) -> Option<Inst> {
        None
    }

    /// Whether the target wants `id` commuted, where nothing more general decides.
    fn prefers_commuting(&self, _function: &Function, _id: InstId) -> Option<bool> {
        None
    }

    /// How many instructions later the result of `inst` is ready, by the target's itineraries.
    fn latency(&self, _target: &Target, inst: &Inst) -> usize {
        if inst.may_load() { 2 } else { 1 }
    }

    /// `id`, which has a memory source, as a load into a new virtual register and an instruction that reads that.
    fn unfold_load(&self, _function: &mut Function, _id: InstId) -> Option<[Inst; 2]> {
        None
    }

    /// Code without a tie that computes what `id` does. May add virtual registers, and narrow classes.
    fn three_address_form(&self, _function: &mut Function, _id: InstId) -> Option<Vec<Inst>> {
        None
    }
}
