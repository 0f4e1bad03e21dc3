//! Gives a register the interval that its operands call for, as LLVM's `computeVirtRegInterval` does.

use fixedbitset::FixedBitSet;
use lanescope_machine::Machine;
use lanescope_mir::{Function, InstId, RegFlags, VReg};
use lanescope_target::{LaneMask, PhysReg, RegUnit};
use smallvec::SmallVec;

use super::{LiveEditor, Scope};
use crate::{LiveInterval, LiveRange, Liveness, Slot, SlotIndexes, SubRange, Surplus};

impl Liveness {
    /// Computes the intervals and, as LLVM does, makes the function agree: kill flags go, `dead` and `undef` flags
    /// are added, and a register with a dead def is split into its connected parts.
    pub fn prepare(function: &mut Function, machine: &Machine, slots: SlotIndexes) -> Self {
        let mut liveness = Self::compute(function, slots, machine.sub_reg_liveness, std::iter::empty());
        let vregs = function.vregs();
        let entries =
            function.blocks().iter().enumerate().filter(|&(at, &block)| at == 0 || function[block].is_landing_pad());
        let live_ins = entries.flat_map(|(_, &block)| &function[block].live_ins);
        let units: Vec<_> = live_ins.flat_map(|&(reg, _)| machine.target.units(reg)).collect();
        let mut editor = LiveEditor::new(function, &mut liveness, machine);
        editor.drop_physical_kills(units);
        for vreg in vregs {
            let has_dead_def = editor.recompute_with(vreg, None);
            editor.number_as_llvm(vreg);
            if has_dead_def {
                editor.split_components(vreg);
            }
        }
        liveness.is_fresh = true;
        liveness
    }
}

impl LiveEditor<'_> {
    /// For a new register, and after an edit too rare to be worth a patch of its own. The flags are corrected too.
    pub fn recompute(&mut self, vreg: VReg) {
        self.recompute_with(vreg, None);
        self.number_as_llvm(vreg);
    }

    /// Like [`Self::recompute`], but keeps what a patch would: the order of the values, and the merges that joins have
    /// left where one value comes in on each edge. Stores are grouped for hoisting by those.
    pub fn recompute_keeping_values(&mut self, vreg: VReg) {
        let defs: Vec<_> = self[vreg].main.values().map(|(_, def)| def).collect();
        self.recompute(vreg);
        // A surplus holds for all lanes, so it would bring to life those that are undefined there.
        if !self[vreg].subranges.is_empty() {
            return;
        }
        let main = &self[vreg].main;
        let is_lost = |&def: &Slot| def.is_block() && main.value_at(def).is_some_and(|value| main.defs[value] != def);
        let merges = defs.iter().copied().filter(is_lost).collect();
        self.add_surplus(vreg, &Surplus { merges, ..Surplus::default() });
        let main = &mut self.liveness.intervals[vreg].main;
        let kept = defs.iter().filter_map(|&def| main.value_at(def).filter(|&value| main.defs[value] == def));
        let order: Vec<_> = kept.chain(0..main.defs.len()).collect();
        main.renumber(order);
    }

    /// For a piece of `parent`, which stems from `origin`. Its lanes stay undefined on the edges on which they were. `owns`
    /// says where the piece stands for its parent. Says whether it has a dead def.
    pub fn compute_piece(&mut self, piece: VReg, parent: VReg, origin: VReg, owns: impl Fn(Slot) -> bool) -> bool {
        let subranges = self[origin].subranges.iter().map(|subrange| subrange.lanes).collect();
        let surplus = Surplus { subranges, ..Surplus::default() };
        let has_dead_def = self.recompute_with(piece, Some(&surplus));

        // It has a subrange if its parent has, even if no operand of its own names a part.
        let lanes: LaneMask = self[parent].subranges.iter().map(|subrange| subrange.lanes).collect();
        let LiveInterval { main, subranges } = &mut self.liveness.intervals[piece];
        if lanes.any() && subranges.is_empty() && !main.is_empty() {
            subranges.push(SubRange { lanes, range: main.clone() });
        }
        let changed = self.liveness.inherit_merges(self.function, piece, parent, &surplus.subranges, owns);
        self.shrink_lanes(piece, changed);
        has_dead_def
    }

    /// For a register that has a fresh interval.
    pub fn add_surplus(&mut self, vreg: VReg, surplus: &Surplus) {
        if surplus.has_events() {
            self.recompute_with(vreg, Some(surplus));
        }
    }

    /// Leaves the values in program order, and says whether the register has a dead def.
    fn recompute_with(&mut self, vreg: VReg, surplus: Option<&Surplus>) -> bool {
        self.note_change(vreg, Scope::Anywhere);
        self.liveness.recompute_with(self.function, vreg, surplus);
        let (function, main) = (&*self.function, &self.liveness[vreg].main);
        let mut changes = SmallVec::<[(InstId, usize, RegFlags); 4]>::new();
        let (mut has_dead_def, mut undefines) = (false, false);
        for (id, index, operand) in function.operands_of(vreg) {
            let mut flags = operand.flags - RegFlags::KILL;
            if operand.reads() && main.value_before(self.liveness.read_slot(&function[id], id, index)).is_none() {
                flags |= RegFlags::UNDEF;
                undefines = true;
            }
            if operand.is_def() {
                let is_dead = main.at(self.slots().of(id)).is_dead_def();
                // Within a bundle, a def may have readers that the interval does not show. LLVM marks only the first.
                let may_mark = || !function[id].is_bundled_with_previous() && !is_read_in_bundle(function, id, vreg);
                flags.set(RegFlags::DEAD, is_dead && (operand.is_dead() || may_mark()));
                has_dead_def |= is_dead;
            }
            if flags != operand.flags {
                changes.push((id, index, flags));
            }
        }
        changes.into_iter().for_each(|(id, index, flags)| self.function.set_operand_flags(id, index, flags));
        if undefines {
            self.liveness.recompute_with(self.function, vreg, surplus);
        }
        has_dead_def
    }

    /// LLVM computes the range of a register unit when it is first asked for, and drops the kill flags on it then.
    pub fn drop_physical_kills(&mut self, asked_for: impl IntoIterator<Item = RegUnit>) {
        let (function, target) = (&*self.function, &self.machine.target);
        let units: FixedBitSet =
            asked_for.into_iter().filter(|&unit| !self.machine.is_reserved_unit(unit)).map(RegUnit::index).collect();
        if units.is_clear() {
            return;
        }
        let is_affected = |reg: PhysReg| target.units(reg).any(|unit| units.contains(unit.index()));
        let mut kills = Vec::new();
        for id in function.all_insts() {
            for (index, operand) in function[id].indexed_regs() {
                if operand.is_kill() && operand.reg.phys().is_some_and(is_affected) {
                    kills.push((id, index));
                }
            }
        }
        kills.into_iter().for_each(|(id, index)| self.set_flag(id, index, RegFlags::KILL, false));
    }

    /// Puts the values and the subranges in LLVM's order, which decides how the parts of a register are numbered.
    fn number_as_llvm(&mut self, vreg: VReg) {
        if self[vreg].main.defs.len() < 2 && self[vreg].subranges.len() < 2 {
            return;
        }
        let (function, slots) = (&*self.function, &self.liveness.slots);
        let operands = function.operands_in_order(vreg);
        let operands = operands.iter().map(|&(id, index)| (id, function[id].reg(index)));
        let defs = operands.clone().filter(|(_, operand)| operand.is_def()).map(|(id, _)| slots.of(id));
        let LiveInterval { main, subranges } = &mut self.liveness.intervals[vreg];
        if subranges.is_empty() {
            return number_by_defs(main, defs);
        }

        let touched = operands.filter(|(_, operand)| operand.is_def() || operand.reads());
        let order = lanes_in_order_of_discovery(touched.map(|(_, operand)| function.lanes_of(vreg, operand.sub)));
        subranges.sort_by_key(|subrange| order.iter().rev().position(|lanes| lanes.overlaps(subrange.lanes)));
        subranges.iter_mut().for_each(|subrange| number_by_defs(&mut subrange.range, defs.clone()));
        self.number_main_by_subranges(vreg);
    }

    /// The order in which `constructMainRangeFromSubranges` makes the values.
    pub(super) fn number_main_by_subranges(&mut self, vreg: VReg) {
        let LiveInterval { main, subranges } = &mut self.liveness.intervals[vreg];
        let defs = subranges.iter().flat_map(|subrange| subrange.range.values()).map(|(_, def)| def);
        number_by_defs(main, defs.filter(|def| !def.is_block()));
    }
}

/// The values that are defined at `defs` come first, in that order.
fn number_by_defs(range: &mut LiveRange, defs: impl Iterator<Item = Slot>) {
    if range.defs.len() > 1 {
        let values: SmallVec<[_; 16]> =
            defs.filter_map(|def| range.at(def).defined).chain(0..range.defs.len()).collect();
        range.renumber(values);
    }
}

/// The sets of lanes that the operands tell apart. A set that an operand cuts out of another comes after it.
fn lanes_in_order_of_discovery(operands: impl Iterator<Item = LaneMask>) -> SmallVec<[LaneMask; 8]> {
    let mut sets = SmallVec::<[LaneMask; 8]>::new();
    for lanes in operands {
        let mut fresh = lanes;
        for position in (0..sets.len()).rev() {
            let inside = sets[position] & lanes;
            if inside.any() && inside != sets[position] {
                sets[position] = sets[position].without(inside);
                sets.push(inside);
            }
            fresh = fresh.without(inside);
        }
        if fresh.any() {
            sets.push(fresh);
        }
    }
    sets
}

fn is_read_in_bundle(function: &Function, id: InstId, vreg: VReg) -> bool {
    let mut operands = function.bundle(id).flat_map(|member| function[member].uses());
    function.is_bundled(id) && operands.any(|operand| operand.is(vreg) && operand.flags.contains(RegFlags::INTERNAL))
}
