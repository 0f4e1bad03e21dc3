//! What it would cost to spill a register, and which registers its copies would like it to have.

use lanescope_mir::{Inst, InstId, Reg, VReg};
use lanescope_target::Opcode;

use crate::allocator::Allocator;

pub(crate) const UNSPILLABLE: f32 = f32::INFINITY;
/// Added to each range's length, so that the weights of short ranges depend on their uses and not on stray gaps.
pub(crate) const LENGTH_BIAS: u32 = 25 * 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Worth {
    /// Uses and defs per slot, each counted by how often its block runs.
    pub weight: f32,
    /// The best first.
    pub hints: Vec<Reg>,
}

impl Worth {
    pub fn is_spillable(&self) -> bool {
        self.weight != UNSPILLABLE
    }
}

impl Allocator<'_, '_> {
    /// A register that is unspillable stays so.
    pub(crate) fn appraise(&mut self, vreg: VReg) {
        let (function, range) = (&*self.function, &self.liveness[vreg].main);
        let is_further_lane = |id: InstId| function[id].is_bundled_with_previous() && self.split_copies.contains(&id);
        let mut total = 0.0;
        let mut hints: Vec<(Reg, f32)> = Vec::new();
        for id in function.users(vreg).filter(|&id| !is_free(&function[id]) && !is_further_lane(id)) {
            let (block, access) = (function.block_of(id), function[id].access(vreg));
            // A def that leaves a loop's exiting block is probably its counter.
            let counts = access.writes
                && self.loops.is_exiting(function, block)
                && range.value_before(self.liveness.slots.end(block)).is_some();
            let weight = f32::from(u8::from(access.reads) + u8::from(access.writes))
                * self.frequencies.of(block) as f32
                * if counts { 3.0 } else { 1.0 };
            total += weight;
            hints.extend(self.copy_hint(id, vreg).map(|hint| (hint, weight)));
        }
        hints.sort_by_key(|&(hint, _)| hint);
        hints.dedup_by(|(hint, weight), (first, sum)| {
            *sum += if hint == first { *weight } else { 0.0 };
            hint == first
        });
        let rank = |hint: Reg| (hint.phys().is_some_and(|reg| self.machine.is_callee_saved(reg)), hint);
        hints.sort_by(|a, b| {
            b.0.is_phys().cmp(&a.0.is_phys()).then(b.1.total_cmp(&a.1)).then(rank(a.0).cmp(&rank(b.0)))
        });

        total *= if hints.is_empty() { 1.0 } else { 1.01 };
        total *= if self.is_rematerializable(vreg) { 0.5 } else { 1.0 };
        total *= function.target.spill_weight_scale(function.class(vreg));
        let can_spill = self.worth[vreg].is_spillable() && self.spilling_can_help(vreg);
        let stated = Some(function[vreg].hint).filter(|&hint| hint != Reg::None && hints.is_empty());
        self.worth[vreg] = Worth {
            weight: if can_spill {
                total / (range.size(&self.liveness.slots) + LENGTH_BIAS) as f32
            } else {
                UNSPILLABLE
            },
            hints: hints.into_iter().map(|(hint, _)| hint).chain(stated).collect(),
        };
    }

    /// Not if the range spans no instruction, for spill code would need a register just as long. Nor if a def
    /// leaves its block at once, with no room for a store.
    fn spilling_can_help(&self, vreg: VReg) -> bool {
        let (function, range) = (&*self.function, &self.liveness[vreg].main);
        let spans_code = range
            .segments
            .iter()
            .any(|segment| self.liveness.slots.has_instruction_between(segment.start, segment.end));
        let leaves_block = |inst: &Inst| inst.is_terminator() || inst.opcode() == Opcode::INLINEASM_BR;
        (spans_code || self.fixed.masks_within(range).next().is_some())
            && !function.defs_of(vreg).any(|(id, ..)| leaves_block(&function[id]))
    }

    /// The register that would make the copy `id` an identity if `vreg` had it too.
    fn copy_hint(&self, id: InstId, vreg: VReg) -> Option<Reg> {
        let (target, copy) = (&self.machine.target, Some(&self.function[id]).filter(|inst| inst.is_copy())?);
        let (own, other) = if copy.reg(0).is(vreg) { (copy.reg(0), copy.reg(1)) } else { (copy.reg(1), copy.reg(0)) };
        match other.reg {
            Reg::Phys(reg) => {
                let hinted = target.matching_super_reg(reg, own.sub, self.function.class(vreg))?;
                (!self.machine.is_reserved(hinted)).then_some(hinted.into())
            }
            Reg::Virt(_) => (own.sub == other.sub).then_some(other.reg),
            Reg::None => None,
        }
    }

    /// Whether every value could be recomputed wherever it is read.
    fn is_rematerializable(&self, vreg: VReg) -> bool {
        let (function, liveness) = (&*self.function, &*self.liveness);
        let range = &liveness[vreg].main;
        (0..range.defs.len()).all(|value| {
            let Some((def, from)) = self.recipe(vreg, range.defs[value]) else { return false };
            let reads = function
                .uses_of(vreg)
                .map(|(id, ..)| liveness.slots.of(id))
                .filter(|&slot| range.value_at(slot) == Some(value));
            let has_sources = def.regs().any(|operand| operand.reads() && operand.reg.is_virt());
            !has_sources
                || reads.into_iter().all(|to| self.rematerializer.sources_reach(function, liveness, def, from, to))
        })
    }
}

fn is_free(inst: &Inst) -> bool {
    inst.is_implicit_def()
        || (inst.is_copy() && (inst.reg(0).reg, inst.reg(0).sub) == (inst.reg(1).reg, inst.reg(1).sub))
}
