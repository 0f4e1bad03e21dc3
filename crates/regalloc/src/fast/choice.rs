//! Chooses the registers for one site. Nothing is changed yet, so a choice that leads nowhere can be dropped.

use fixedbitset::FixedBitSet;
use lanescope_mir::VReg;
use lanescope_target::{Pack, PhysReg};

use super::Fast;
use super::site::{Demand, Site};

/// What turning a value out of its register costs: a load, and a store too unless it has one anyway.
const LOAD: usize = 1;
const LOAD_AND_STORE: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub demand: Demand,
    pub reg: PhysReg,
    pub hinted: bool,
}

/// The units that are spoken for at a site, and the choices so far.
struct Claims<'a> {
    pack: &'a Pack,
    on_entry: FixedBitSet,
    on_exit: FixedBitSet,
    written: FixedBitSet,
    choices: Vec<Choice>,
}

impl<'a> Claims<'a> {
    fn new(pack: &'a Pack, site: &Site) -> Self {
        let units = |regs: &[PhysReg]| regs.iter().flat_map(|&reg| pack.units(reg)).map(usize::from).collect();
        let (mut on_entry, written): (FixedBitSet, FixedBitSet) = (units(&site.reads), units(&site.writes));
        on_entry.union_with(&units(&site.early_writes));
        Self { pack, on_entry, on_exit: written.clone(), written, choices: Vec::new() }
    }

    fn add(&mut self, choice: Choice) {
        let units = || self.pack.units(choice.reg).map(usize::from);
        self.on_entry.extend(units().filter(|_| choice.demand.on_entry));
        self.on_exit.extend(units().filter(|_| choice.demand.on_exit));
        self.choices.push(choice);
    }

    fn chosen_for(&self, vreg: VReg) -> Option<PhysReg> {
        self.choices.iter().find(|choice| choice.demand.vreg == vreg).map(|choice| choice.reg)
    }
}

impl Fast<'_, '_> {
    /// Fails with a register that found no room.
    pub(super) fn choose(&self, site: &Site) -> Result<Vec<Choice>, VReg> {
        if site.demands.is_empty() {
            return Ok(Vec::new());
        }
        // Values that stay where they are can be in the way of a tuple that a tidy start would have room for.
        self.try_choosing(site, true).or_else(|_| self.try_choosing(site, false))
    }

    fn try_choosing(&self, site: &Site, spares_residents: bool) -> Result<Vec<Choice>, VReg> {
        let target = &self.machine.target;
        let mut claims = Claims::new(target, site);
        let mut waiting = Vec::new();
        for &demand in &site.demands {
            match self
                .file
                .home_of(demand.vreg)
                .filter(|&reg| spares_residents && self.fits(site, &claims, demand, reg))
            {
                Some(reg) => claims.add(Choice { demand, reg, hinted: false }),
                None => waiting.push(demand),
            }
        }
        // The hardest to place go first.
        waiting.sort_by_key(|demand| {
            let bits = target.bits(self.function.class(demand.vreg));
            (
                std::cmp::Reverse(bits),
                self.order(demand.vreg).len(),
                !(demand.on_entry && demand.on_exit),
                !demand.writes,
            )
        });
        for demand in waiting {
            let (order, fits) = (self.order(demand.vreg), |&reg: &PhysReg| self.fits(site, &claims, demand, reg));
            let cost = |reg| if spares_residents { self.cost(site, demand, reg) } else { 0 };
            let mut hints = self.hints(site, &claims, demand.vreg).filter(|hint| order.contains(hint)).filter(fits);
            let hint = hints.find(|&reg| spares_residents && cost(reg) == 0);
            let candidates = || order.iter().copied().filter(fits);
            let reg = hint
                .or_else(|| candidates().find(|&reg| cost(reg) == 0))
                .or_else(|| candidates().min_by_key(|&reg| cost(reg)));
            drop(hints);
            claims.add(Choice { demand, reg: reg.ok_or(demand.vreg)?, hinted: hint.is_some() });
        }
        Ok(claims.choices)
    }

    fn fits(&self, site: &Site, claims: &Claims, demand: Demand, reg: PhysReg) -> bool {
        let target = &self.machine.target;
        let is_taken = |unit: usize| {
            (demand.on_entry && claims.on_entry.contains(unit))
                || (demand.on_exit && claims.on_exit.contains(unit))
                || (self.file.is_fixed(unit) && !claims.written.contains(unit))
        };
        let is_clobbered =
            demand.on_entry && demand.on_exit && site.masks.iter().any(|mask| mask.clobbers(target, reg));
        !is_clobbered && !target.units(reg).map(usize::from).any(is_taken)
    }

    /// A result of this site is not in the way of its sources: its register is free above.
    fn cost(&self, site: &Site, demand: Demand, reg: PhysReg) -> usize {
        let is_result = |vreg| site.demands.iter().any(|other| other.vreg == vreg && other.writes);
        let victims = self.file.occupants(reg).filter(|&other| other != demand.vreg && !is_result(other));
        victims.map(|victim| if self.needs_store(victim) { LOAD } else { LOAD_AND_STORE }).sum()
    }

    /// The register at the other end of this copy, then the one that `vreg` is copied from where it is defined.
    fn hints(&self, site: &Site, claims: &Claims, vreg: VReg) -> impl Iterator<Item = PhysReg> + use<> {
        let (target, inst) = (&self.machine.target, &self.function[site.first()]);
        let across_copy = inst.is_copy().then(|| {
            let (own, other) =
                if inst.reg(0).is(vreg) { (inst.reg(0), inst.reg(1)) } else { (inst.reg(1), inst.reg(0)) };
            let whole = other.reg.phys().or_else(|| claims.chosen_for(other.reg.virt()?))?;
            let part = target.sub_reg(whole, other.sub)?;
            self.order(vreg).iter().copied().find(|&reg| target.sub_reg(reg, own.sub) == Some(part))
        });
        across_copy.flatten().into_iter().chain(self.survey.copied_from[vreg])
    }

    /// The registers that `vreg` can be given, and stored from.
    pub(super) fn order(&self, vreg: VReg) -> &[PhysReg] {
        let class = self.function.class(vreg);
        self.machine
            .allocation_order(self.machine.spill_recipe(class).and_then(|recipe| recipe.narrows_to).unwrap_or(class))
    }
}
