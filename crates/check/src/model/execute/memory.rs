//! Loads, stores and the other events that change memory.

use lanescope_machine::semantics::{Sum, Unfolded};
use lanescope_mir::{InstId, Reg, RegOperand};

use super::arithmetic::Linear;
use super::{Execution, Writes};
use crate::model::decode::{Access, Memory};
use crate::model::{Effect, Extent, Location, Piece, Read, Role, RunId, Severity, Signature, Source, Span, Value};

const MEMORY: Span = Span { location: Location::Memory, start: 0, width: 1 };

impl Execution<'_, '_> {
    pub(super) fn record_event(
        &mut self,
        id: InstId,
        signature: Signature,
        reads: Vec<Read>,
        changes_memory: bool,
    ) -> RunId {
        let (run, number) = (self.record(id, signature, reads), self.first_event + self.events.len() as u32);
        self.terms.runs[run].event = Some(number);
        self.events.push(run);
        if changes_memory {
            self.state.write(MEMORY, &[Piece::new(Source::Memory(number), 1, Some(id))]);
        }
        run
    }

    /// A load that is no event has the memory as one more input.
    pub(super) fn record_load(&mut self, id: InstId, signature: Signature, mut reads: Vec<Read>) -> RunId {
        let is_constant = self.version.is_constant_load(&self.version.function[id]);
        let severity = if is_constant { Severity::None } else { Severity::Doubt };
        reads.push(Read::new(Role::Memory, RegOperand::read(Reg::None), self.state.read(MEMORY), severity));
        let run = self.record(id, signature, reads);
        self.loads.push(run);
        run
    }

    pub(super) fn load_from_memory(&mut self, id: InstId, access: &Access) -> Value {
        let (address, bits) = (self.address(id, &access.address), i64::from(access.bits));
        let run = if self.version.decoded(id).effect == Effect::OrderedLoad {
            let signature =
                self.signature_of("ordered load", &address, &[address.constant, bits, access.alignment as i64]);
            self.record_event(id, signature, address.reads(), true)
        } else {
            // With the low byte first, a narrow load gives the low bits of a wide one.
            let width = if self.version.decoder.is_big_endian { bits } else { 0 };
            let signature = self.signature_of("load", &address, &[address.constant, width]);
            self.record_load(id, signature, address.reads())
        };
        self.note_extent(run, &address, access.bits.into());
        Value::of(Source::Result(run, Role::Operand(0)), access.bits, id)
    }

    /// Takes the write to the instruction's memory operand out of `writes`, if that is no spill slot.
    pub(super) fn store_to_memory(&mut self, id: InstId, writes: &mut Writes) {
        let Some(Memory::Addressed(access)) = &self.version.decoded(id).memory else { return };
        let Some(position) = writes.iter().position(|(def, ..)| def.reg == Unfolded::memory()) else { return };
        let (operand, value, _) = writes.remove(position);
        let address = self.address(id, &access.address);
        let signature =
            self.signature_of("store", &address, &[address.constant, access.bits.into(), access.alignment as i64]);
        let mut reads = address.reads();
        reads.push(Read::new(Role::Operand(reads.len() as u16), operand, value.slice(0, access.bits), Severity::Fault));
        let run = self.record_event(id, signature, reads, true);
        self.note_extent(run, &address, access.bits.into());
    }

    /// What lies below the stack pointer may be overwritten at any time, so no access may cross a change of it.
    pub(super) fn note_stack_pointer(&mut self, id: InstId) {
        let reads = self.version.decoder.stack_pointer.map(|pointer| self.passed_on(id, pointer));
        self.record_event(id, self.version.decoded(id).event_signature, reads.into_iter().collect(), true);
    }

    fn address(&mut self, id: InstId, sum: &Sum) -> Linear {
        let inst = &self.version.function[id];
        let read = |index: usize| {
            let source = inst.reg(index);
            Some(Read::new(Role::Operand(index as u16), *source, self.load_value(id, source), Severity::Fault))
        };
        let address = Linear::new(inst, sum, read).expect("every register can be read");
        let width = address.terms.iter().map(|(_, read)| read.value.width()).min().unwrap_or(64);
        // A segment register is narrower than the base that it stands for.
        let is_uniform =
            address.terms.iter().all(|(_, read)| read.value.width() == width) && (32..=64).contains(&width);
        if self.version.decoder.normalizes && is_uniform { self.simplified(address, width) } else { address }
    }

    /// For an uninterpreted load or store, whose memory operand must say how much it accesses.
    pub(super) fn note_stated_extent(&mut self, id: InstId, run: RunId) {
        let (decoder, inst) = (self.version.decoder, &self.version.function[id]);
        if decoder.normalizes
            && let [access] = &*inst.memory
            && let Some(bytes) = access.ty.filter(|ty| !ty.is_scalable).and_then(|ty| ty.bytes())
            && let Some(address) = decoder.machine.hooks.address(&decoder.machine.target, inst)
            && address.sum.scalable == 0
        {
            let address = self.address(id, &address.sum);
            self.note_extent(run, &address, 8 * bytes);
        }
    }

    fn note_extent(&mut self, run: RunId, address: &Linear, bits: u64) {
        if self.version.decoder.normalizes {
            let values = address.terms.iter().map(|(_, read)| read.value.clone()).collect();
            let (key, next) = ((self.signature_of("base", address, &[]), values), self.bases.len());
            let base = *self.bases.entry(key).or_insert(next);
            self.terms.extents.insert(run, Extent { base, offset: address.constant, bytes: (bits / 8) as i64 });
        }
    }
}
