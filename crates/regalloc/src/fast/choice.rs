//! Chooses the register for one value, and clears it.

use lanescope_mir::{InstId, Reg, VReg};
use lanescope_pass::{Halt, Progress};
use lanescope_target::PhysReg;

use super::Fast;
use super::instruction::Site;
use super::reason::{FastChoice, ReloadCause};
use super::register_file::Content;

/// What turning a value out of its register costs: a load, and a store too unless it has one anyway.
const LOAD: u32 = 50;
const LOAD_AND_STORE: u32 = 100;
const HINT_BONUS: u32 = 20;

/// How many defs of a value are looked at for a hint, and how many copies are followed from each.
const HINT_DEFS: usize = 3;
const HINT_CHAIN: usize = 4;

impl Fast<'_, '_> {
    /// Gives `vreg` a register that overlaps none of `avoided`.
    pub(super) fn place(
        &mut self,
        site: &Site,
        vreg: VReg,
        copied_to: Option<PhysReg>,
        avoided: &[PhysReg],
    ) -> Result<PhysReg, Halt> {
        let target = &self.machine.target;
        self.place_where(site, vreg, copied_to, |reg| !avoided.iter().any(|&other| target.overlap(reg, other)))
    }

    /// Gives `vreg` a register that is its own from before the instruction until after it.
    pub(super) fn place_throughout(&mut self, site: &Site, vreg: VReg, read: &[PhysReg]) -> Result<PhysReg, Halt> {
        let mut avoided = self.written_by_later_terminators(site);
        avoided.extend(self.order(vreg).filter(|&reg| self.is_unfit_throughout(site, reg, read)));
        self.place_where(site, vreg, None, |reg| !avoided.contains(&reg))
    }

    pub(super) fn is_unfit_throughout(&self, site: &Site, reg: PhysReg, read: &[PhysReg]) -> bool {
        let target = &self.machine.target;
        read.iter().any(|&other| target.overlap(reg, other)) || site.inst.masks().any(|mask| mask.clobbers(target, reg))
    }

    /// What a terminator writes is stored beyond the terminators that follow, so it must survive them.
    pub(super) fn written_by_later_terminators(&self, site: &Site) -> Vec<PhysReg> {
        if !site.inst.is_terminator() {
            return Vec::new();
        }
        let later = self.function.following(site.last).flat_map(|id| self.function[id].defs());
        later.filter_map(|def| def.reg.phys()).collect()
    }

    fn place_where(
        &mut self,
        site: &Site,
        vreg: VReg,
        copied_to: Option<PhysReg>,
        allows: impl Fn(PhysReg) -> bool,
    ) -> Result<PhysReg, Halt> {
        let target = &self.machine.target;
        let fits = |&reg: &PhysReg| allows(reg) && !site.is_taken(target, reg);
        let is_member =
            |&reg: &PhysReg| target.members(self.function.class(vreg)).contains(reg) && !self.machine.is_reserved(reg);
        let hints = [copied_to, self.copied_from(site, vreg)].map(|hint| hint.filter(is_member).filter(fits));
        let is_free = |&reg: &PhysReg| self.file.content(reg) == Content::Nothing;
        let hint = hints.into_iter().flatten().find(is_free);
        let cheapest = || {
            let costs = self.order(vreg).filter(fits).filter_map(|reg| {
                let bonus = if hints.contains(&Some(reg)) { HINT_BONUS } else { 0 };
                Some((self.cost_of_clearing(site, reg)? - bonus, reg))
            });
            costs.min_by_key(|&(cost, _)| cost).map(|(_, reg)| reg)
        };
        let reg = hint.or_else(|| self.order(vreg).filter(fits).find(is_free)).or_else(cheapest);
        let reg = reg.ok_or_else(|| self.out_of_registers(site, vreg))?;

        self.note(site.id, FastChoice::Placed { vreg, reg, hinted: hint.is_some() });
        self.make_room(site, reg, vreg.into())?;
        self.file.enter(vreg, reg);
        self.resolve_dangling_debug_values(site.id, vreg, reg);
        Ok(reg)
    }

    /// The cost for the first value in `reg`, or nothing if it cannot be cleared.
    fn cost_of_clearing(&self, site: &Site, reg: PhysReg) -> Option<u32> {
        // No load can go between two terminators.
        if site.inst.is_terminator() || self.file.contents(reg).any(|content| content == Content::Fixed) {
            return None;
        }
        let Content::Virtual(victim) = self.file.content(reg) else { return None };
        let is_stored = self.allocation.spill_slots[victim].is_some() || self.file.value(victim)?.is_live_out;
        Some(if is_stored { LOAD } else { LOAD_AND_STORE })
    }

    /// Empties `reg` for `user`, and says whether anything was in it.
    pub(super) fn make_room(&mut self, site: &Site, reg: PhysReg, user: Reg) -> Result<bool, Halt> {
        let was_occupied = self.file.content(reg) != Content::Nothing;
        let occupant = |content| if let Content::Virtual(vreg) = content { Some(vreg) } else { None };
        loop {
            let Some(victim) = self.file.contents(reg).find_map(occupant) else { break };
            self.evict(site, victim, ReloadCause::NeededFor(user))?;
        }
        self.file.free(reg);
        Ok(was_occupied)
    }

    /// Takes `vreg` out of its register above this instruction, so that it is loaded below it.
    pub(super) fn evict(&mut self, site: &Site, vreg: VReg, because: ReloadCause) -> Progress {
        let reg = self.file.home_of(vreg).expect("only a value in a register is evicted");
        self.file.leave(vreg);
        self.file.value_mut(vreg).is_reloaded = true;
        self.reload(self.function.after(site.last), vreg, reg, because)
    }

    /// The physical register from which a chain of copies leads to one of the latest defs of `vreg`.
    fn copied_from(&self, site: &Site, vreg: VReg) -> Option<PhysReg> {
        let function = &*self.function;
        let source = |id: InstId| function[id].is_full_copy().then(|| function[id].reg(1).reg);
        // Once the working copy has rewritten a def, that no longer counts.
        let is_rewritten = |id| id == site.id && !site.inst.defs().any(|def| def.is(vreg));
        let mut defs: smallvec::SmallVec<[_; 4]> = function.defs_of(vreg).map(|(id, ..)| id).collect();
        defs.retain(|&mut id| !is_rewritten(id));
        defs.sort_unstable();
        defs.dedup();
        defs.into_iter().rev().take(HINT_DEFS).find_map(|def| {
            let chain = std::iter::successors(source(def), |reg| source(function.only_def(reg.virt()?)?));
            chain.take(HINT_CHAIN).find_map(Reg::phys)
        })
    }

    /// The registers that `vreg` can be given, and stored from.
    pub(super) fn order(&self, vreg: VReg) -> impl Iterator<Item = PhysReg> + '_ {
        let class = self.function.class(vreg);
        let storable = self.machine.spill_recipe(class).and_then(|recipe| recipe.narrows_to).unwrap_or(class);
        let storable = self.machine.target.members(storable);
        self.machine.allocation_order(class).iter().copied().filter(|&reg| storable.contains(reg))
    }

    pub(super) fn out_of_registers(&self, site: &Site, vreg: VReg) -> Halt {
        let function = &*self.function;
        let (name, class, count) = (function.reg_text(vreg), function.kind_text(vreg), self.order(vreg).count());
        let text = function.inst_text(site.id);
        Halt::failed(
            Some(site.id),
            format!(
                "ran out of registers for {name} in '{text}': class {class} has {count}, and none can be freed there"
            ),
        )
    }
}
