//! The machine as one function sees it.

use std::cell::OnceCell;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use lanescope_mir::{Function, Inst, Position, Reg, RegFlags, Template, VReg};
use lanescope_target::{Class, OpcodeFlags, PhysReg, RegUnit, SubReg, Target};

use crate::{Bug, Bugs, Hooks, frame};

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
    reserved: FixedBitSet,
    callee_saved: Vec<PhysReg>,
    callee_saved_units: FixedBitSet,
    pub(crate) can_realign_stack: bool,
    orders: Vec<OnceCell<Vec<PhysReg>>>,
    pub(crate) spill_templates: Vec<OnceCell<[Template; 2]>>,
    allocatable_units: OnceCell<FixedBitSet>,
}

impl Machine {
    pub fn new(function: &Function, hooks: &'static dyn Hooks, options: MachineOptions) -> Self {
        let target = function.target.clone();
        let (has_frame_pointer, has_base_pointer) =
            (hooks.reserves_frame_pointer(function), hooks.reserves_base_pointer(function));
        let mut reserved = target.always_reserved();
        reserved.extend(target.frame_pointer_registers().iter().filter(|_| has_frame_pointer).map(|reg| reg.index()));
        reserved.extend(target.base_pointer_registers().iter().filter(|_| has_base_pointer).map(|reg| reg.index()));
        hooks.adjust_reserved(function, &mut reserved);

        let callee_saved = match &function.callee_saved {
            Some(listed) => listed.clone(),
            None => {
                let implied = hooks.implied_convention(function);
                target.callee_saved(|name| function.header.ir.has_keyword(name) || implied == Some(name)).to_vec()
            }
        };
        Self {
            hooks,
            sub_reg_liveness: options.sub_reg_liveness.unwrap_or(target.variant().sub_reg_liveness),
            replayed_bugs: options.replayed_bugs,
            coalesces_subreg_to_reg: options.coalesces_subreg_to_reg,
            is_unoptimized: options.flag("O") == Some("0"),
            is_optnone: function.header.ir.has_keyword("optnone"),
            changes_mode: hooks.changes_mode(function),
            reserved,
            callee_saved_units: callee_saved.iter().flat_map(|&reg| target.units(reg)).map(usize::from).collect(),
            callee_saved,
            // Realigning takes registers, and it is too late to reserve more.
            can_realign_stack: has_frame_pointer
                && frame::may_realign_stack(function)
                && (has_base_pointer || !function.frame.has_variable_sized_objects()),
            orders: target.all_classes().map(|_| OnceCell::new()).collect(),
            spill_templates: target.all_classes().map(|_| OnceCell::new()).collect(),
            allocatable_units: OnceCell::new(),
            options,
            target,
        }
    }

    /// This machine with `regs`, and all that overlap them, reserved too.
    pub fn withholding(&self, function: &Function, regs: Vec<PhysReg>) -> Self {
        let mut narrowed = Self::new(function, self.hooks, self.options.clone());
        crate::reserve_with_aliases(&self.target, regs, &mut narrowed.reserved);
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

    pub fn is_reserved(&self, reg: PhysReg) -> bool {
        self.reserved.contains(reg.index())
    }

    /// Whether no register that holds `unit` can be allocated.
    pub fn is_reserved_unit(&self, unit: RegUnit) -> bool {
        let allocatable = self.allocatable_units.get_or_init(|| {
            let free = self.target.all_registers().filter(|&reg| !self.is_reserved(reg));
            free.flat_map(|reg| self.target.units(reg)).map(usize::from).collect()
        });
        self.target.unit_roots(unit).iter().any(|&root| self.is_reserved(root)) && !allocatable.contains(unit.index())
    }

    /// The registers that may be read without having been written, by number.
    pub fn always_live(&self, function: &Function) -> FixedBitSet {
        let mut live = self.reserved.clone();
        // Once the saves are placed, a callee-saved register that the function leaves alone holds the caller's value.
        if function.frame.info.is_callee_saved_info_valid || self.saved_registers(function).next().is_some() {
            let parts = |&reg: &PhysReg| self.target.sub_regs(reg).iter().map(|&(_, part)| part).chain([reg]);
            live.extend(self.callee_saved.iter().flat_map(parts).map(PhysReg::index));
        }
        live
    }

    /// Whether using `reg` costs a save and a restore.
    pub fn is_callee_saved(&self, reg: PhysReg) -> bool {
        self.target.units(reg).any(|unit| self.callee_saved_units.contains(unit.index()))
    }

    /// Whether `reg` is on the list of registers that the function saves, or is part of one that is.
    pub fn survives_own_calls(&self, reg: PhysReg) -> bool {
        self.target.units(reg).all(|unit| self.callee_saved_units.contains(unit.index()))
    }

    /// The registers that a value of `class` may be given, those that are free to use first.
    pub fn allocation_order(&self, class: Class) -> &[PhysReg] {
        self.orders[class.index()].get_or_init(|| {
            let raw = self.target.raw_allocation_order(class).iter().copied();
            let mut order: Vec<_> = raw.filter(|&reg| !self.is_reserved(reg)).collect();
            order.sort_by_key(|&reg| self.is_callee_saved(reg));
            order.truncate(self.options.stress.filter(|&limit| limit > 0).unwrap_or(usize::MAX));
            order
        })
    }

    /// Whether `class` has fewer registers than a value of it could use if its instructions allowed.
    pub fn is_constrained(&self, class: Class) -> bool {
        self.allocation_order(self.target.largest_legal_super_class(class)).len() > self.allocation_order(class).len()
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
