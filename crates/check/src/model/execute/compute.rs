//! Uninterpreted instructions: what they read, and the symbols that they write.

use lanescope_mir::{Inst, InstId, Reg, RegFlags, RegOperand, StackRef};
use lanescope_target::OpcodeFlags;
use smallvec::SmallVec;

use crate::model::operands::{is_described, is_for_liveness, role};
use crate::model::{Absence, Decoded, Location, Read, Role, Run, RunId, Side, Source, Span, Value, Version, Weight};

use super::{Above, Execution, Writes};
use crate::model::Signature;

const MEMORY: Span = Span { location: Location::Memory, start: 0, width: 1 };

impl Execution<'_, '_> {
    pub(super) fn compute(&mut self, id: InstId, decoded: &Decoded) -> Writes {
        let (Version { decoder, objects, .. }, inst) = (self.version, self.version.inst(id));
        let machine = decoder.machine;
        let results = || {
            inst.indexed_regs()
                .filter(|(_, def)| def.is_def() && def.reg != Reg::None && !is_for_liveness(machine, inst, def))
        };
        let slots = || {
            inst.operands.iter().enumerate().filter_map(|(index, operand)| {
                Some((index, operand.stack().filter(|&object| objects.is_slot(object))?))
            })
        };
        let whole_slot = |slot: StackRef| {
            let width = self.version.function.frame[slot].size.clamp(1, 1 << 20) as u32 * 8;
            Span { location: Location::Slot(slot), start: 0, width }
        };
        let slots: SmallVec<[_; 1]> =
            slots().map(|(index, slot)| (Role::Operand(index as u16), whole_slot(slot))).collect();

        let mut reads = self.register_reads(id, inst);
        let nameless = RegOperand::read(Reg::None);
        for &(role, span) in slots.iter().filter(|_| inst.may_load() || !inst.may_store()) {
            reads.push(Read { may_be_wider: true, ..Read::new(role, nameless, self.state.read(span), Weight::Fault) });
        }
        if inst.may_load() && slots.is_empty() && !decoded.is_event {
            reads.push(self.memory_read(inst));
        }
        let event = decoded.is_event.then(|| self.first_event + self.events.len() as u32);
        let run = self.record(id, decoded.signature, reads, event);
        self.events.extend(event.map(|_| run));

        for &(role, span) in slots.iter().filter(|_| inst.may_store()) {
            self.store(id, None, span, Value::of(Source::Result(run, role), span.width, id));
        }
        if decoded.is_event && (inst.may_store() || inst.is_call() || inst.has_side_effects()) {
            self.state.write(MEMORY, Value::of(Source::Result(run, Role::Memory), 1, id));
        }
        let write = |(index, def): (usize, &RegOperand)| {
            let value = Value::of(Source::Result(run, role(index, def)), self.operand_shape(id, def).width, id);
            let is_own = is_described(machine, inst, def) && !inst.is_inline_asm() && !inst.is_call();
            (*def, value, if is_own { Above::Cleared } else { Above::Unknown })
        };
        results().map(write).collect()
    }

    pub(super) fn record(&mut self, inst: InstId, signature: Signature, reads: Vec<Read>, event: Option<u32>) -> RunId {
        let (time, events_before) = (self.time, self.events.len() as u32);
        self.terms.runs.push(Run { inst, signature, reads, event, growth: 0, time, events_before })
    }

    fn register_reads(&mut self, id: InstId, inst: &Inst) -> Vec<Read> {
        let decoder = self.version.decoder;
        let (machine, target) = (decoder.machine, &decoder.machine.target);
        let is_early = |def: &&RegOperand| {
            def.is_early_clobber() && !decoder.is_reserved(def.reg) && self.version.side == Side::After
        };
        let early: SmallVec<[_; 2]> =
            inst.defs().filter(is_early).filter(|def| !is_for_liveness(machine, inst, def)).collect();
        let (mut reads, partly_used) = (Vec::new(), machine.hooks.partly_used_source(target, inst));
        // An early-clobber result is written before the untied sources are read.
        for is_tied in [true, false] {
            for def in early.iter().filter(|_| !is_tied) {
                self.fill(id, &self.operand_shape(id, def).spans, Source::Undefined(Absence::Clobbered));
            }
            for (index, source) in inst.indexed_regs().filter(|(_, source)| {
                source.is_use() && (source.reg != Reg::None || is_tied) && source.tied.is_some() == is_tied
            }) {
                let weight = match machine.hooks.is_ignorable_use(target, inst, source) {
                    _ if is_for_liveness(machine, inst, source) => Weight::None,
                    true if inst.has(OpcodeFlags::REMATERIALIZABLE) => Weight::None,
                    true => Weight::Doubt,
                    false => Weight::Fault,
                };
                let mut value = self.load(id, source).value;
                let class = inst.operand_class(target, index).filter(|_| !source.is_implicit());
                if let (Some(class), Some(reg)) = (class, source.reg.phys())
                    && target.sub_regs(reg).is_empty()
                {
                    value = value.slice(0, target.bits(class).max(1));
                }
                if let Some((_, bits)) = partly_used.filter(|&(source, _)| source == index) {
                    value = value.slice(0, bits);
                }
                let may_be_wider = !source.is_implicit();
                reads.push(Read { may_be_wider, ..Read::new(role(index, source), *source, value, weight) });
            }
        }
        reads.sort_by_key(|read| read.role.position());
        if let Some((reg, _)) = decoder.vector_length.filter(|&(reg, _)| inst.uses().all(|source| !source.is(reg)))
            && machine.hooks.needs_vector_length(target, inst)
        {
            let source = RegOperand::read(reg).with(RegFlags::IMPLICIT);
            reads.push(Read::new(
                role(inst.operands.len(), &source),
                source,
                self.load(id, &source).value,
                Weight::Fault,
            ));
        }
        reads
    }

    pub(super) fn memory_read(&self, load: &Inst) -> Read {
        let weight = if self.version.is_constant_load(load) { Weight::None } else { Weight::Doubt };
        Read::new(Role::Memory, RegOperand::read(Reg::None), self.state.read(MEMORY), weight)
    }

    pub(super) fn set_vector_length(&mut self, id: InstId, inst: &Inst) {
        let decoder = self.version.decoder;
        if let Some((reg, _)) = decoder.vector_length
            && let Some(length) = decoder.machine.hooks.sets_vector_length(&decoder.machine.target, inst)
            && let Some(&run) = self.events.last()
        {
            let source = length.map_or(Source::Result(run, Role::Implicit(0, reg)), Source::VectorLength);
            self.fill(id, &decoder.geometry.physical(reg).spans, source);
        }
    }
}
