//! What the coalescer and the allocators ask: hints, priorities, rematerialization and vetoes.

use lanescope_mir::{Function, Inst, InstId, Position, Reg, RegOperand, VReg};
use lanescope_target::{CallMask, Class, Opcode, OpcodeFlags, PhysReg, SubReg, Target};
use smallvec::SmallVec;

pub trait Allocation {
    /// What survives on the way to a landing pad, where that may be less than the call preserves.
    fn unwinder_mask(&self, _target: &Target) -> Option<CallMask> {
        None
    }

    /// Whether artificial registers hold no bits, so that a copy of one loses nothing by having no instruction.
    fn artificial_parts_are_empty(&self) -> bool {
        false
    }

    /// Adds to or reorders the registers that the copies of `vreg` suggest: LLVM's `getRegAllocationHints`.
    fn adjust_hints(&self, _function: &Function, _vreg: VReg, _hints: &mut Hints) {}

    /// The preferred registers that `llc`'s passes set on this code while it is in SSA form. No dump shows them.
    fn hints_set_in_ssa(&self, _function: &Function) -> Vec<(VReg, Reg)> {
        Vec::new()
    }

    /// Gives a function from a dump the registers that instruction selection has set aside, and that no code names yet.
    fn restore_reservations(&self, _function: &mut Function) {}

    /// Whether no store can follow this terminator, so that its result cannot be spilled.
    fn is_unspillable_terminator(&self, _target: &Target, _inst: &Inst) -> bool {
        false
    }

    /// The instruction that copies between two pieces of `vreg`.
    fn split_copy_opcode(&self, _function: &Function, _vreg: VReg) -> Opcode {
        Opcode::COPY
    }

    /// Whether an instruction that the general rules refuse can be recomputed all the same.
    fn can_recompute(&self, _function: &Function, _inst: &Inst) -> bool {
        false
    }

    fn is_cheap_as_move(&self, _function: &Function, inst: &Inst) -> bool {
        inst.has(OpcodeFlags::CHEAP_AS_A_MOVE)
    }

    /// The form in which `inst` can be recomputed at `position`.
    fn recomputed_at(&self, _function: &Function, inst: Inst, _position: Position) -> Inst {
        inst
    }

    /// Whether a read of a physical register leaves the instruction free to move.
    fn is_ignorable_use(&self, _function: &Function, _inst: &Inst, _operand: &RegOperand) -> bool {
        false
    }

    /// Whether the coalescer leaves copies within a block for last: LLVM's `enableJoinGlobalCopies`.
    fn joins_global_copies_first(&self, function: &Function) -> bool {
        function.target.variant().joins_global_copies_first
    }

    /// Why the target does not want this copy coalesced.
    fn coalescing_veto(&self, _function: &Function, _join: &mut JoinProposal) -> Option<&'static str> {
        None
    }
}

/// The registers that an allocator tries first for one range.
pub struct Hints<'a> {
    pub regs: SmallVec<[PhysReg; 4]>,
    /// Whether no other register will do.
    pub are_forced: bool,
    /// All that the range may be given.
    pub order: &'a [PhysReg],
    /// Where a register is so far.
    pub register_of: &'a dyn Fn(Reg) -> Option<PhysReg>,
    /// Whether any range has been given some of a register.
    pub is_in_use: &'a dyn Fn(PhysReg) -> bool,
}

impl Hints<'_> {
    pub fn add(&mut self, reg: PhysReg) {
        if !self.regs.contains(&reg) && self.order.contains(&reg) {
            self.regs.push(reg);
        }
    }

    /// Adds the registers that are `wanted`, in the order of allocation.
    pub fn add_in_order(&mut self, wanted: impl Fn(PhysReg) -> bool) {
        for &reg in self.order {
            if wanted(reg) && !self.regs.contains(&reg) {
                self.regs.push(reg);
            }
        }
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
    /// The first and the last instruction of a register that stays within the copy's block.
    pub local_extent: &'a dyn Fn(VReg) -> Option<(InstId, InstId)>,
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
