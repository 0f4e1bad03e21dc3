//! The machine as one function sees it.

use std::sync::Arc;
use std::sync::OnceLock;

use lanescope_mir::{Function, Inst, Position, Reg, RegFlags, Template, VReg};
use lanescope_target::{Class, OpcodeFlags, PhysReg, RegUnit, SubReg, Target};

use crate::registers::Registers;
use crate::{Bug, Bugs, FrameNeeds, Hooks};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MachineOptions {
    /// Overrides the target's choice of whether to track lanes.
    pub sub_reg_liveness: Option<bool>,
    /// Leaves only so many registers in each class.
    pub stress: Option<usize>,
    /// Has copy propagation take the target's own moves for copies too.
    pub moves_are_copies: bool,
    pub replayed_bugs: Bugs,
    pub coalesces_subreg_to_reg: bool,
    /// The other flags of `llc` that hooks and passes obey, by name. A switch has the value `true` or `false`.
    pub flags: Vec<(String, String)>,
}

impl MachineOptions {
    pub fn flag(&self, name: &str) -> Option<&str> {
        self.flags.iter().rfind(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn switch(&self, name: &str) -> Option<bool> {
        self.flag(name).map(|value| value == "true")
    }
}

/// Worked out once, from the function as it was read, so that every pass sees the same reserved registers.
pub struct Machine {
    pub target: Arc<Target>,
    pub hooks: &'static dyn Hooks,
    pub options: MachineOptions,
    pub sub_reg_liveness: bool,
    /// The fixes that passes are to leave out.
    pub replayed_bugs: Bugs,
    /// Whether `SUBREG_TO_REG` is coalesced even where lanes are tracked, and its promise of zeroes is then lost.
    pub coalesces_subreg_to_reg: bool,
    /// `-O0`, which has a pipeline of its own.
    pub is_unoptimized: bool,
    /// The function is `optnone`, so the passes that only optimize leave it alone.
    pub is_optnone: bool,
    changes_mode: bool,
    pub(crate) registers: Registers,
    pub can_realign_stack: bool,
    pub(crate) spill_templates: Vec<OnceLock<[Template; 2]>>,
}

impl Machine {
    pub fn new(function: &Function, hooks: &'static dyn Hooks, options: MachineOptions) -> Self {
        let target = function.target.clone();
        let frame = FrameNeeds::new(function, &options, hooks);
        Self {
            hooks,
            sub_reg_liveness: options.sub_reg_liveness.unwrap_or(target.variant().sub_reg_liveness),
            replayed_bugs: options.replayed_bugs,
            coalesces_subreg_to_reg: options.coalesces_subreg_to_reg,
            is_unoptimized: options.flag("O") == Some("0"),
            is_optnone: function.header.ir.has_keyword("optnone"),
            changes_mode: hooks.changes_mode(function),
            registers: Registers::new(frame, hooks),
            can_realign_stack: hooks.can_still_realign_stack(frame),
            spill_templates: target.all_classes().map(|_| OnceLock::new()).collect(),
            options,
            target,
        }
    }

    /// This machine with `regs`, and all that overlap them, reserved too.
    pub fn withholding(&self, function: &Function, regs: Vec<PhysReg>) -> Self {
        let mut narrowed = Self::new(function, self.hooks, self.options.clone());
        crate::reserve_with_aliases(&self.target, regs, &mut narrowed.registers.reserved);
        narrowed
    }

    pub fn replays(&self, bug: Bug) -> bool {
        self.replayed_bugs.contains(bug)
    }

    /// Whether the function changes the length of its vectors, as with SME's streaming mode.
    pub fn changes_mode(&self) -> bool {
        self.changes_mode
    }

    /// Whether the lanes of `vreg` have live ranges of their own.
    pub fn tracks_lanes(&self, function: &Function, vreg: VReg) -> bool {
        function[vreg].class().is_some_and(|class| self.tracks_lanes_of(class))
    }

    pub fn tracks_lanes_of(&self, class: Class) -> bool {
        self.sub_reg_liveness && self.target.class(class).has_disjoint_sub_regs
    }

    /// Whether a write to `part` of a register of `class` also zeroes lanes of that register outside the part.
    pub fn zeroes_other_lanes(&self, function: &Function, class: Class, part: SubReg) -> bool {
        let target = &self.target;
        let has = |reg: PhysReg, unit: RegUnit| target.units(reg).any(|own| own == unit);
        target.members(class).iter().next().is_some_and(|whole| {
            target.sub_reg(whole, part).is_some_and(|narrow| {
                let written = self.hooks.widest_written(function, narrow).unwrap_or(narrow);
                target.units(written).any(|unit| has(whole, unit) && !has(narrow, unit))
            })
        })
    }

    /// The first gap in `block` where code for `reg` may stand.
    pub fn block_start(&self, function: &Function, block: lanescope_mir::BlockId, reg: Reg) -> Position {
        let leads = |inst: &Inst| {
            inst.is_phi() || inst.is_position() || inst.is_debug() || self.hooks.is_block_prologue(function, inst, reg)
        };
        Position { block, next: function.insts(block).find(|&id| !leads(&function[id])) }
    }

    /// `inst` with its tied source `tied` and its source `other` swapped, if that computes the same.
    pub fn commuted(&self, inst: &Inst, tied: usize, other: usize) -> Option<Inst> {
        if !inst.has(OpcodeFlags::COMMUTABLE) {
            return None;
        }
        let (first, second) = (*inst.reg_at(tied)?, *inst.reg_at(other)?);
        let swaps = &self.target.opcode(inst.opcode()).swaps;
        let mut swapped = match swaps.iter().find(|swap| (swap.tied, swap.other) == (tied, other)) {
            Some(&swap) if !swap.depends_on_immediates || self.hooks.allows_swap(&self.target, inst, swap) => {
                let mut swapped = inst.clone();
                swapped.set_opcode(&self.target, swap.opcode);
                swapped
            }
            _ => self.hooks.adjusted_for_swap(&self.target, inst, tied, other)?,
        };
        *swapped.reg_mut(tied) = lanescope_mir::RegOperand { tied: first.tied, ..second };
        *swapped.reg_mut(other) = lanescope_mir::RegOperand { tied: second.tied, ..first };
        // A result that already shares the tied source's register follows the tie.
        if let Some(def) = first.tied.map(usize::from).filter(|&def| inst.reg(def).reg == first.reg) {
            (swapped.reg_mut(def).reg, swapped.reg_mut(def).sub) = (second.reg, second.sub);
            swapped.reg_mut(tied).flags.remove(RegFlags::KILL);
        }
        Some(swapped)
    }
}
