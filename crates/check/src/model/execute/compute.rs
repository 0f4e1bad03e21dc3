//! Uninterpreted instructions: what they read, and the symbols that they write.

use std::hash::BuildHasher;

use lanescope_mir::{Inst, InstId, MemoryOperand, Reg, RegFlags, RegOperand, StackRef};
use lanescope_target::{OpcodeFlags, PhysReg};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Above, Execution, Writes};
use crate::model::operands::{is_described, is_for_liveness, role};
use crate::model::{
    Decoded, Effect, Location, Read, Role, Run, RunId, Severity, Side, Signature, Source, Span, UndefCause, Value,
    Version,
};

impl Execution<'_, '_> {
    pub(super) fn compute(&mut self, id: InstId, decoded: &Decoded) -> Writes {
        let (Version { decoder, objects, .. }, inst) = (self.version, self.version.inst(id));
        let (machine, is_event) = (decoder.machine, decoded.effect == Effect::Uninterpreted);
        let mut reads = self.register_reads(id, inst);
        let mut written_slots = SmallVec::<[_; 1]>::new();
        for (index, slot) in
            inst.operands.iter().enumerate().filter_map(|(index, operand)| Some((index, operand.stack()?)))
        {
            if objects.is_slot(slot) {
                let role = Role::Operand(index as u16);
                let (read, written) = self.slot_access(inst, slot, role);
                reads.extend(read);
                written_slots.extend(written.map(|span| (role, span)));
            }
        }
        if is_event && inst.has(OpcodeFlags::CALL | OpcodeFlags::RETURN) {
            let callee_saved = if inst.has(OpcodeFlags::RETURN) { &decoder.restored[..] } else { &[] };
            reads.extend(decoder.written_reserved.iter().chain(callee_saved).map(|&reg| self.passed_on(id, reg)));
        }

        let run = if is_event {
            let changes_memory = inst.may_load() || inst.may_store() || inst.is_call() || inst.has_side_effects();
            let moves_stack = decoder.stack_pointer.is_some_and(|pointer| inst.defs().any(|def| def.is(pointer)));
            self.record_event(id, decoded.signature, reads, changes_memory || moves_stack)
        } else if objects.reaches_beyond_slots(inst, MemoryOperand::loads) && inst.may_load() {
            self.record_load(id, decoded.signature, reads)
        } else {
            self.record(id, decoded.signature, reads)
        };
        if decoded.memory.is_none() {
            self.note_stated_extent(id, run);
        }
        for (role, span) in written_slots {
            self.fill(id, [span], Source::Result(run, role));
        }

        let results = inst
            .indexed_regs()
            .filter(|(_, def)| def.is_def() && def.reg != Reg::None && !is_for_liveness(machine, inst, def));
        let write = |(index, def): (usize, &RegOperand)| {
            let value = Value::of(Source::Result(run, role(index, def)), self.operand_shape(id, def).width(), id);
            let is_own = is_described(machine, inst, def) && !inst.is_inline_asm() && !inst.is_call();
            (*def, value, if is_own { Above::Cleared } else { Above::Unknown })
        };
        let mut writes: Writes = results.map(write).collect();
        if let (Some(arithmetic), Some((_, result, _))) = (&decoded.arithmetic, writes.first_mut())
            && let Some(value) = self.calculate(run, arithmetic, result.width())
        {
            *result = value;
        }
        writes
    }

    /// What an uninterpreted instruction reads of a slot, and where it writes it. Only its memory operands can tell.
    fn slot_access(&self, inst: &Inst, slot: StackRef, role: Role) -> (Option<Read>, Option<Span>) {
        let Version { decoder, function, .. } = self.version;
        let read = |span, severity| Read::new(role, RegOperand::read(Reg::None), self.state.read(span), severity);
        let mut accesses = inst.memory.iter().filter(|access| access.stack_object() == Some(slot));
        if let (Some(access), None) = (accesses.next(), accesses.next())
            && let Some(bits) = access.size().and_then(|bytes| u32::try_from(bytes.checked_mul(8)?).ok())
            && !access.ty.is_some_and(|ty| ty.is_scalable)
            && let Some(span) = decoder.slot_span(function, slot, access.offset, bits)
        {
            return (access.loads().then(|| read(span, Severity::Doubt)), access.stores().then_some(span));
        }
        // A store of unknown width may leave some of the slot as it was, so that is an input too.
        let width = function.frame[slot].size.clamp(1, 1 << 20) as u32 * 8;
        let whole = Span { location: Location::Slot(slot), start: 0, width };
        (Some(Read { may_be_wider: true, ..read(whole, Severity::Doubt) }), inst.may_store().then_some(whole))
    }

    /// The calling convention or the reserved registers may be other than we take them for, so a difference is a doubt.
    pub(super) fn passed_on(&mut self, id: InstId, reg: PhysReg) -> Read {
        let source = RegOperand::read(reg).with(RegFlags::IMPLICIT);
        Read::new(Role::PassedOn(reg), source, self.load_value(id, &source), Severity::Doubt)
    }

    pub(super) fn record(&mut self, inst: InstId, signature: Signature, reads: Vec<Read>) -> RunId {
        let (time, events_before) = (self.time, self.events.len() as u32);
        let mut fingerprint = 0;
        if self.version.decoder.normalizes {
            let inputs = reads.iter().filter(|read| read.severity == Severity::Fault);
            fingerprint = inputs.fold(FxBuildHasher.hash_one(signature), |hash, read| {
                FxBuildHasher.hash_one((hash, self.fingerprint(&read.value)))
            });
        }
        self.terms.runs.push(Run { inst, signature, reads, event: None, growth: 0, time, events_before, fingerprint })
    }

    /// Equal in both functions for values that are computed alike from the same registers.
    pub(super) fn fingerprint(&self, value: &Value) -> u64 {
        let hasher = FxBuildHasher;
        if let Some(number) = value.number() {
            return hasher.hash_one(number);
        }
        value.0.iter().fold(0, |hash, piece| {
            let source = match piece.source {
                Source::Result(run, role) => hasher.hash_one((self.terms.runs[run].fingerprint, role.position())),
                Source::Entry(Location::Virtual(vreg)) => hasher.hash_one(&self.version.function[vreg].name),
                Source::Entry(location) => hasher.hash_one(location),
                // What is undefined in one function may be anything in the other.
                _ => return hash,
            };
            hasher.hash_one((hash, source, piece.offset))
        })
    }

    fn register_reads(&mut self, id: InstId, inst: &Inst) -> Vec<Read> {
        let decoder = self.version.decoder;
        let (machine, target) = (decoder.machine, &decoder.machine.target);
        // Folding can tie a source to the result, and the unfolded form then names that register twice without a tie.
        let is_tied_by_fold = |def: &RegOperand| {
            def.tied.is_none() && self.version.function[id].defs().any(|own| own.reg == def.reg && own.tied.is_some())
        };
        let is_early = |def: &&RegOperand| {
            def.is_early_clobber()
                && !is_tied_by_fold(def)
                && !decoder.is_reserved(def.reg)
                && self.version.side == Side::After
                && !decoder.overlapping_results.contains(&(inst.opcode(), def.reg))
        };
        let early: SmallVec<[_; 2]> =
            inst.defs().filter(is_early).filter(|def| !is_for_liveness(machine, inst, def)).collect();
        let partly_used = machine.hooks.partly_used_sources(target, inst);
        // A read is large, and is kept until the end of the proof. A load has the memory as one more.
        let mut reads = Vec::with_capacity(inst.uses().count() + usize::from(inst.may_load()));
        // An early-clobber result is written before the untied sources are read.
        for is_tied in [true, false] {
            if !is_tied {
                for def in &early {
                    self.fill(id, self.operand_shape(id, def).spans(), Source::Undefined(UndefCause::Clobbered));
                }
            }
            for (index, source) in inst.indexed_regs().filter(|(_, source)| {
                source.is_use() && (source.reg != Reg::None || is_tied) && source.tied.is_some() == is_tied
            }) {
                let is_ignorable = machine.hooks.is_ignorable_use(self.version.function, inst, source);
                let severity = if is_for_liveness(machine, inst, source)
                    || is_ignorable && inst.has(OpcodeFlags::REMATERIALIZABLE)
                {
                    Severity::None
                } else if is_ignorable {
                    Severity::Doubt
                } else {
                    Severity::Fault
                };
                let mut value = self.load_value(id, source);
                if let Some(reg) = source.reg.phys()
                    && !source.is_implicit()
                    && target.sub_regs(reg).is_empty()
                    && let Some(class) = inst.operand_class(target, index)
                {
                    value = value.slice(0, target.bits(class).max(1));
                }
                if let Some(&(_, bits)) = partly_used.iter().find(|&&(source, _)| source == index) {
                    value = value.slice(0, bits);
                }
                let may_be_wider = !source.is_implicit();
                reads.push(Read { may_be_wider, ..Read::new(role(index, source), *source, value, severity) });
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
                self.load_value(id, &source),
                Severity::Fault,
            ));
        }
        reads
    }

    pub(super) fn set_vector_length(&mut self, id: InstId, inst: &Inst) {
        let decoder = self.version.decoder;
        if let Some((reg, _)) = decoder.vector_length
            && let Some(length) = decoder.machine.hooks.sets_vector_length(&decoder.machine.target, inst)
            && let Some(&run) = self.events.last()
        {
            let source = length.map_or(Source::Result(run, Role::Implicit(0, reg)), Source::VectorLength);
            self.fill(id, decoder.geometry.physical(reg).spans.iter().copied(), source);
        }
    }
}
