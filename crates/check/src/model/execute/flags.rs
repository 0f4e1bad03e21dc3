//! What kill flags, register masks and implicit defs do to the registers that an instruction does not write.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use lanescope_machine::semantics::Meaning;
use lanescope_mir::{Inst, InstId, RegOperand};
use lanescope_target::Opcode;
use smallvec::SmallVec;

use crate::model::operands::is_for_liveness;
use crate::model::state::Clobber;
use crate::model::{Action, Source, Span, UndefCause, Value};

use super::{Execution, Writes};

impl Execution<'_, '_> {
    /// A register that the earlier function's flags call dead may hold anything in the later.
    pub(super) fn trusts_flags(&self) -> bool {
        self.version.trusts_flags
    }

    /// Ends the values that `inst` kills, clobbers, or declares to be defined without writing them.
    pub(super) fn apply_flags(&mut self, id: InstId, inst: &Inst, writes: &Writes) {
        let decoder = self.version.decoder;
        let is_written = |def: &RegOperand| writes.iter().any(|(written, ..)| written.reg == def.reg);
        let is_kept =
            |def: &RegOperand| is_for_liveness(decoder.machine, inst, def) || inst.opcode() == Opcode::SUBREG_TO_REG;
        let (mut declared, mut clobbered) = (SmallVec::<[_; 2]>::new(), SmallVec::<[_; 2]>::new());
        for def in inst.defs().filter(|def| !is_written(def)) {
            if is_kept(def) { declared.push(def) } else { clobbered.push(def) }
        }
        if self.trusts_flags() {
            let physical = |operand: &&RegOperand| operand.reg.is_phys() && !decoder.is_reserved(operand.reg);
            declared.retain(|def| physical(def));
            let carried = if declared.is_empty() { Vec::new() } else { self.carried(id, inst, &declared) };
            // A kill inside a packet may come before the def that another of its instructions has already made.
            let is_packet = !self.read_ahead.is_empty();
            for source in inst.uses().filter(physical).filter(|source| source.is_kill() && !is_packet) {
                self.kill(id, source);
            }
            carried.into_iter().for_each(|(span, value)| self.state.write(span, &value.0));
        }
        for mask in inst.masks() {
            let mut survivors = FixedBitSet::clone(&decoder.geometry.survivors(mask));
            survivors.union_with(&decoder.reserved);
            let (survivors, survive_if_cleared) = (Rc::new(survivors), Rc::default());
            self.state.clobber(Clobber { survivors, survive_if_cleared, cause: UndefCause::Clobbered, by: Some(id) });
        }
        for def in clobbered.into_iter().filter(|def| !decoder.is_reserved(def.reg)) {
            self.fill(id, self.operand_shape(id, def).spans(), Source::Undefined(UndefCause::Clobbered));
        }
    }

    /// What the registers hold that `inst` declares to be defined without writing them.
    fn carried(&self, id: InstId, inst: &Inst, declared: &[&RegOperand]) -> Vec<(Span, Value)> {
        // The last move of an expanded copy declares the whole tuple, and so vouches for the moves before it.
        let ends_copy = matches!(self.version.decoded(id).action, Action::Means(Meaning::Move(_)));
        let sources: SmallVec<[_; 4]> = inst
            .uses()
            .filter(|source| !source.is_undef())
            .filter(|source| source.is_implicit() || matches!(inst.opcode(), Opcode::KILL | Opcode::SUBREG_TO_REG))
            .map(|source| self.operand_shape(id, source).into_shape())
            .collect();
        let mut carried = Vec::new();
        for def in declared {
            for span in self.operand_shape(id, def).spans() {
                let value = self.state.read(span);
                let kept = if ends_copy || sources.iter().any(|source| source.spans.contains(&span)) {
                    value
                } else if sources.iter().any(|source| source.above.contains(&span)) {
                    self.state.if_cleared(&value, span.width, Some(id)).into()
                } else {
                    Value::of(Source::Undefined(UndefCause::Declared), span.width, id)
                };
                carried.push((span, kept));
            }
        }
        carried
    }

    /// Once the members of a bundle have run, ends the values that its header kills and that none of them has replaced.
    pub(super) fn apply_header_kills(&mut self, head: InstId) {
        let (function, decoder) = (self.version.function, self.version.decoder);
        if !self.trusts_flags() || function[head].opcode() != Opcode::BUNDLE {
            return;
        }
        for source in function[head].uses().filter(|source| source.is_kill() && !decoder.is_reserved(source.reg)) {
            let Some(killed) = source.reg.phys() else { continue };
            let mut written = function.bundle(head).flat_map(|id| function[id].defs()).filter_map(|def| def.reg.phys());
            if !written.any(|reg| function.target.overlap(reg, killed)) {
                self.kill(head, source);
            }
        }
    }

    /// The bits that its def cleared die with it, though a copy of a tuple around it may still move them.
    fn kill(&mut self, id: InstId, source: &RegOperand) {
        let shape = self.operand_shape(id, source);
        self.fill(id, shape.spans().chain(shape.above()), Source::Undefined(UndefCause::Dead));
    }
}
