//! What the coalescer and the allocators ask: hints, priorities, rematerialization and vetoes.

use lanescope_mir::{Function, Inst, InstId, Position, Reg, RegOperand, VReg};
use lanescope_target::{Class, OpcodeFlags, PhysReg, SubReg, Target};

pub trait Allocation {
    /// Registers that would suit `vreg` for reasons other than its copies, given where the others are so far.
    fn further_hints(
        &self,
        _function: &Function,
        _vreg: VReg,
        _register_of: &dyn Fn(Reg) -> Option<PhysReg>,
    ) -> Vec<PhysReg> {
        Vec::new()
    }

    /// Whether an instruction that the general rules refuse can be recomputed all the same.
    fn can_recompute(&self, _function: &Function, _inst: &Inst) -> bool {
        false
    }

    fn is_cheap_as_move(&self, _target: &Target, inst: &Inst) -> bool {
        inst.has(OpcodeFlags::CHEAP_AS_A_MOVE)
    }

    /// The form in which `inst` can be recomputed at `position`.
    fn recomputed_at(&self, _function: &Function, inst: Inst, _position: Position) -> Inst {
        inst
    }

    /// Whether a read of a physical register leaves the instruction free to move.
    fn is_ignorable_use(&self, _target: &Target, _inst: &Inst, _operand: &RegOperand) -> bool {
        false
    }

    /// Why the target does not want this copy coalesced.
    fn coalescing_veto(&self, _function: &Function, _join: &mut JoinProposal) -> Option<&'static str> {
        None
    }
}

/// A join that the coalescer is about to try. The source and destination are those of the copy.
pub struct JoinProposal<'a> {
    pub copy: InstId,
    pub source: JoinSide,
    pub destination: JoinSide,
    pub joined_class: Class,
    pub tracks_lanes: bool,
    pub crosses_call: &'a dyn Fn(VReg) -> bool,
    /// A tally for the copy's block that the target may keep during the pass. It starts at 0.
    pub block_tally: &'a mut u32,
}

#[derive(Clone, Copy)]
pub struct JoinSide {
    pub vreg: VReg,
    pub class: Class,
    /// The part of the joined register that it becomes.
    pub becomes: SubReg,
}
