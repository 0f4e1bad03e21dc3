//! Spill weights and copy hints, summed in the order and the precision of LLVM's `VirtRegAuxInfo`.
//!
//! A weight is how often the register is read and written, for the length of its range. The lighter of two ranges is
//! the one to spill.

use lanescope_mir::{Inst, InstId, Reg, VReg};
use lanescope_target::Opcode;
use smallvec::SmallVec;

use crate::allocator::Allocator;
use crate::queue::INSTRUCTION_DISTANCE;

pub(crate) const UNSPILLABLE: f32 = f32::INFINITY;

/// Adding 25 instructions keeps the weight of a short range from hanging on chance gaps in the numbering.
pub(crate) fn normalize(frequency: f32, size: u32) -> f32 {
    frequency / (size + 25 * INSTRUCTION_DISTANCE) as f32
}

impl Allocator<'_, '_> {
    pub fn weight(&self, vreg: VReg) -> f32 {
        self.allocation.weights[vreg].unwrap_or(0.0)
    }

    pub fn is_spillable(&self, vreg: VReg) -> bool {
        self.weight(vreg) != UNSPILLABLE
    }

    pub fn weigh(&mut self, vreg: VReg) {
        let is_spillable = self.is_spillable(vreg) && self.is_spillable(self.allocation.origin(vreg));
        let (function, mut total) = (self.code.function(), 0.0);
        let mut hints = SmallVec::<[(Reg, f32); 4]>::new();
        for id in function.users_in_order(vreg) {
            let inst = &function[id];
            let source = self.machine.copy_source(inst);
            let is_identity =
                source.is_some_and(|source| (source.reg, source.sub) == (inst.reg(0).reg, inst.reg(0).sub));
            if is_identity || inst.is_implicit_def() {
                continue;
            }
            if inst.is_terminator()
                && inst.access(vreg).writes
                && self.machine.hooks.is_unspillable_terminator(&function.target, inst)
            {
                self.allocation.weights[vreg] = Some(UNSPILLABLE);
                return;
            }
            let weight = if is_spillable { self.weight_of_access(id, vreg) } else { 1.0 };
            total += weight;
            if let Some(hint) = source.and_then(|_| self.copy_hint(inst, vreg)) {
                match hints.iter_mut().find(|(known, _)| *known == hint) {
                    Some((_, sum)) => *sum += weight,
                    None => hints.push((hint, weight)),
                }
            }
        }
        if !hints.is_empty() {
            self.set_hints(vreg, hints);
            total *= 1.01;
        }

        let weight = if !is_spillable || self.is_too_short_to_spill(vreg) {
            UNSPILLABLE
        } else {
            if self.is_rematerializable(vreg) {
                total *= 0.5;
            }
            let scale = self.machine.target.spill_weight_scale(self.code.function().class(vreg));
            normalize(total * scale, self.code[vreg].main.size(self.code.slots()))
        };
        self.allocation.weights[vreg] = Some(weight);
    }

    fn weight_of_access(&self, id: InstId, vreg: VReg) -> f32 {
        let function = self.code.function();
        let (access, block) = (function[id].access(vreg), function.block_of(id));
        let frequency = if self.weighs_by_frequency { self.frequencies.of(block) } else { 1.0 };
        let weight = (f64::from(u8::from(access.reads) + u8::from(access.writes)) * frequency) as f32;
        let steps_a_loop = access.writes
            && self.loops.is_exiting(function, block)
            && self.code[vreg].main.value_before(self.code.slots().end(block)).is_some();
        if steps_a_loop { 3.0 * weight } else { weight }
    }

    /// The register in which `vreg` would make the copy needless.
    fn copy_hint(&self, copy: &Inst, vreg: VReg) -> Option<Reg> {
        let (first, second) = (copy.reg_at(0)?, copy.reg_at(1)?);
        let (own, other) = if first.is(vreg) { (first, second) } else { (second, first) };
        let (target, class) = (&self.machine.target, self.code.function().class(vreg));
        let reg = match other.reg {
            Reg::None => return None,
            Reg::Virt(_) => return (own.sub == other.sub).then_some(other.reg),
            Reg::Phys(reg) => target.sub_reg(reg, other.sub)?,
        };
        let reg =
            if target.members(class).contains(reg) { reg } else { target.matching_super_reg(reg, own.sub, class)? };
        (!self.machine.is_reserved(reg)).then_some(reg.into())
    }

    /// Physical registers come first, then the more frequent copies, then registers that need no saving.
    fn set_hints(&mut self, vreg: VReg, mut hints: SmallVec<[(Reg, f32); 4]>) {
        let needs_saving = |reg: Reg| reg.phys().is_some_and(|reg| self.machine.survives_own_calls(reg));
        hints.sort_unstable_by(|&(a, a_weight), &(b, b_weight)| {
            let order = a.is_virt().cmp(&b.is_virt()).then(b_weight.total_cmp(&a_weight));
            order.then_with(|| (needs_saving(a), a).cmp(&(needs_saving(b), b)))
        });
        self.code.declare(|function| function[vreg].hint = hints[0].0);
        self.hints[vreg] = hints.into_iter().map(|(hint, _)| hint).collect();
    }

    /// A range that spans no instruction would be just as long once spilled, unless the spill can be folded.
    fn is_too_short_to_spill(&self, vreg: VReg) -> bool {
        let (function, slots, range) = (self.code.function(), self.code.slots(), &self.code[vreg].main);
        let takes_memory = |(id, index, _): (InstId, usize, _)| {
            let inst = &function[id];
            (inst.opcode() == Opcode::STATEPOINT && index >= inst.first_statepoint_variable())
                || inst.asm_group_of(index).is_some_and(|group| group.first == index && group.flag.is_foldable())
        };
        !range.segments.iter().any(|segment| slots.has_instruction_between(segment.start, segment.end))
            && self.code.units().masks_within(range).next().is_none()
            && !function.operands_of(vreg).any(takes_memory)
    }

    /// Whether every read could have its value recomputed, looking through the copies that splitting has made.
    fn is_rematerializable(&self, vreg: VReg) -> bool {
        let (code, range, origin) = (&self.code, &self.code[vreg].main, self.allocation.origin(vreg));
        let mut defs = SmallVec::<[Option<InstId>; 4]>::from_elem(None, range.defs.len());
        // As in LLVM, the trail does not return to `vreg` for the next value, so only one value can be a copy.
        let mut written = vreg;
        for (value, def) in range.values() {
            let Some(mut id) = code.slots().inst_at(def) else { return false };
            while self.machine.is_full_copy(&code[id]) {
                let source = code[id].reg_at(1).and_then(|source| source.reg.virt());
                let sibling =
                    source.filter(|&source| code[id].reg(0).is(written) && self.allocation.origin(source) == origin);
                let Some(earlier) = sibling.and_then(|sibling| code.def_reaching(sibling, code.slots().of(id))) else {
                    return false;
                };
                (written, id) = (sibling.expect("it has a def"), earlier);
            }
            if !self.rematerializer.is_candidate(code.function(), &code[id]) {
                return false;
            }
            defs[value] = Some(id);
        }
        code.function().operands_of(vreg).filter(|(_, _, operand)| operand.reads()).all(|(id, ..)| {
            let slot = code.slots().of(id);
            range
                .value_at(slot)
                .and_then(|value| defs[value])
                .is_none_or(|def| self.rematerializer.sources_reach(code, def, slot))
        })
    }
}
