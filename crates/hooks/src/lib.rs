//! What a target's tables cannot hold.
//!
//! Passes ask a [`Machine`], which answers from the pack, from the function's attributes, and from the target's
//! [`Hooks`]. No pass names a target. A target without hooks gets the cautious defaults of the trait.

mod aarch64;
mod amdgpu;
mod arm;
mod branches;
mod bugs;
mod copies;
mod frame;
mod hexagon;
mod machine;
mod moves;
mod powerpc;
mod rematerialization;
mod riscv;
mod saved;
pub mod semantics;
mod shared;
mod x86;

use fixedbitset::FixedBitSet;
use lanescope_mir::{BlockId, Function, Inst, InstId, Position, Reg, RegOperand, VReg};
use lanescope_target::{Class, OpcodeFlags, PhysReg, SubReg, Swap, Target};

pub use branches::{BlockExit, CallFrameEdge};
pub use bugs::{Bug, BugInfo, Bugs};
pub use copies::PhysicalCopy;
pub use machine::{Machine, MachineOptions};
pub use moves::{Move, MoveForm};
pub use saved::SavedRegister;
pub use semantics::Semantics;
use shared::{Named, register_in, reserve_with_aliases, with_opposite_condition};

pub trait Hooks: Semantics + Sync {
    /// False where only the pack speaks for the target.
    fn knows_instructions(&self) -> bool {
        true
    }

    // Registers

    fn reserves_frame_pointer(&self, function: &Function) -> bool {
        frame::needs_frame_pointer(function)
    }

    fn reserves_base_pointer(&self, function: &Function) -> bool {
        frame::realigns_stack(function) && frame::has_variable_sized_objects(function)
    }

    /// Corrects the reserved registers for what is particular to this function.
    fn adjust_reserved(&self, _function: &Function, _reserved: &mut FixedBitSet) {}

    /// A calling convention that the function has without naming it.
    fn implied_convention(&self, _function: &Function) -> Option<&'static str> {
        None
    }

    /// The registers are allocated in these groups, one after the other.
    fn rounds(&self) -> &'static [Round] {
        &[Round::EVERYTHING]
    }

    /// What `llc` would do to this function that our pipeline does not.
    fn missing_passes(&self, _function: &Function) -> Option<&'static str> {
        None
    }

    /// Registers that would suit `vreg` for reasons other than its copies, given where the others are so far.
    fn further_hints(
        &self,
        _function: &Function,
        _vreg: VReg,
        _register_of: &dyn Fn(Reg) -> Option<PhysReg>,
    ) -> Vec<PhysReg> {
        Vec::new()
    }

    /// If a write to `reg` zeroes bits above it, the widest register that it thereby writes in full.
    fn widest_written(&self, _function: &Function, _reg: PhysReg) -> Option<PhysReg> {
        None
    }

    // Modes in which vectors have another length

    fn mode_change(&self, _target: &Target, _inst: &Inst) -> Option<ModeChange> {
        None
    }

    /// Whether the function changes the mode, by its own account or by its code.
    fn changes_mode(&self, _function: &Function) -> bool {
        false
    }

    /// Whether the result of `inst` depends on the mode, whatever its implicit operands say.
    fn depends_on_mode(&self, _function: &Function, _inst: &Inst) -> bool {
        false
    }

    /// The register that stands for the mode: a change writes it, and what depends on the mode reads it.
    fn mode_register(&self, _target: &Target) -> Option<PhysReg> {
        None
    }

    // Branches

    /// An unconditional branch. Without one, edges cannot be split.
    fn jump(&self, _target: &Target, _to: BlockId) -> Option<Inst> {
        None
    }

    /// The branch that is taken when the conditional `branch` is not.
    fn reversed(&self, _target: &Target, _branch: &Inst) -> Option<Inst> {
        None
    }

    /// Whether a direct branch does nothing but branch, so that it may be rewritten or dropped.
    fn is_plain_branch(&self, _target: &Target, branch: &Inst) -> bool {
        branch.defs().all(RegOperand::is_implicit)
    }

    /// Whether a branch closes a hardware loop. It may stay as it is while the branches around it change.
    fn ends_hardware_loop(&self, _target: &Target, _branch: &Inst) -> bool {
        false
    }

    /// The flags that `llc` drops from the registers of a branch when it rewrites the end of a block.
    fn flags_lost_by_branches(&self) -> lanescope_mir::RegFlags {
        lanescope_mir::RegFlags::empty()
    }

    /// Whether `inst` runs only if a condition holds.
    fn is_predicated(&self, _target: &Target, _inst: &Inst) -> bool {
        false
    }

    /// Whether a block may be split just before `inst`.
    fn may_start_block(&self, _target: &Target, _inst: &Inst) -> bool {
        true
    }

    /// The names of the pseudos that open and close a call's frame, less any prefix or suffix.
    fn call_frame_pseudos(&self) -> [&'static str; 2] {
        ["ADJCALLSTACKDOWN", "ADJCALLSTACKUP"]
    }

    /// Whether a terminator is ordinary code that merely has to stay at the end of its block.
    fn is_pinned_move(&self, _target: &Target, _inst: &Inst) -> bool {
        false
    }

    /// Whether `inst` must run before any code for `reg` that is added at the start of its block.
    fn is_block_prologue(&self, _function: &Function, _inst: &Inst, _reg: Reg) -> bool {
        false
    }

    /// The copy of a PHI's source that the terminator `definition` writes, which must be a terminator too.
    fn copy_among_terminators(&self, _function: &Function, _to: RegOperand, _from: RegOperand) -> Option<Inst> {
        None
    }

    // Copies

    /// For a move that is like a `REG_SEQUENCE`, `INSERT_SUBREG` or `EXTRACT_SUBREG`, the one that would give `result`.
    fn generic_form(&self, _target: &Target, _inst: &Inst, _result: VReg) -> Option<Inst> {
        None
    }

    /// The instructions that carry out a copy between two different registers. There is at least one.
    fn expand_copy(&self, _function: &Function, _copy: PhysicalCopy) -> Option<Vec<Inst>> {
        None
    }

    /// How `inst` copies one register to another, if it does.
    fn move_form(&self, _target: &Target, _inst: &Inst) -> Option<MoveForm> {
        None
    }

    /// A simpler instruction that does the same with these physical registers.
    fn simplified(&self, _target: &Target, _inst: &Inst) -> Option<Inst> {
        None
    }

    // Two-address instructions

    /// Whether a swap that the pack lists as depending on immediates is right for this instruction.
    fn allows_swap(&self, _target: &Target, _inst: &Inst, _swap: Swap) -> bool {
        false
    }

    /// `inst` with its other operands changed so that its sources `a` and `b` can trade places.
    fn adjusted_for_swap(&self, _target: &Target, _inst: &Inst, _a: usize, _b: usize) -> Option<Inst> {
        None
    }

    /// Code without a tie that computes what `id` does. May add virtual registers, and narrow classes.
    fn three_address_form(&self, _function: &mut Function, _id: InstId) -> Option<Vec<Inst>> {
        None
    }

    // Rematerialization, coalescing and spilling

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

    /// Whether a spill or reload touches more of its slot than the liveness of slots can account for.
    fn needs_own_slot(&self, _target: &Target, _inst: &Inst) -> bool {
        false
    }

    /// Fits spill code from the pack to this function.
    fn adjust_spill_code(&self, _function: &mut Function, _vreg: VReg, _code: &mut [Inst]) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModeChange {
    Start,
    Stop,
    /// Such as inline assembly that clobbers the mode's register.
    Unknown,
}

/// One round of allocation.
#[derive(Clone, Copy, Debug)]
pub struct Round {
    /// What it allocates, such as "vector registers".
    pub name: &'static str,
    pub includes: fn(&Function, VReg) -> bool,
}

impl Round {
    pub const EVERYTHING: Self = Self { name: "all registers", includes: |_, _| true };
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

struct TablesOnly;

impl Semantics for TablesOnly {}

impl Hooks for TablesOnly {
    fn knows_instructions(&self) -> bool {
        false
    }

    /// Each target has its own reasons for a frame pointer, and a register too few is safe.
    fn reserves_frame_pointer(&self, function: &Function) -> bool {
        frame::needs_frame_pointer(function) || frame::promises_frame_pointer_register(function)
    }
}

pub fn hooks_for(target: &Target) -> &'static dyn Hooks {
    match &*target.name {
        "aarch64" => &aarch64::AArch64,
        "amdgpu" => &amdgpu::Amdgpu,
        "arm" => &arm::Arm,
        "hexagon" => &hexagon::Hexagon,
        "powerpc" => &powerpc::PowerPc,
        "riscv" => &riscv::RiscV,
        "x86" => &x86::X86,
        _ => &TablesOnly,
    }
}
