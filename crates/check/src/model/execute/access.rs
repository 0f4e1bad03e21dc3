//! Reading and writing one operand.

use std::rc::Rc;

use lanescope_machine::semantics::Unfolded;
use lanescope_mir::{InstId, RegOperand};
use lanescope_target::SubReg;

use crate::model::decode::Memory;
use crate::model::geometry::{Shape, SharedShape};
use crate::model::{Location, Piece, Side, Source, Span, UndefCause, Value, Version, Write};

use super::{Above, Execution, Loaded, Writes};

impl Execution<'_, '_> {
    /// For a copy, which may move the bits above its source too.
    pub(super) fn load(&mut self, id: InstId, source: &RegOperand) -> Loaded {
        let mut loaded = Loaded::default();
        self.load_onto(id, source, &mut loaded.value, Some(&mut loaded.above));
        loaded
    }

    pub(super) fn load_value(&mut self, id: InstId, source: &RegOperand) -> Value {
        let mut value = Value::default();
        self.load_onto(id, source, &mut value, None);
        value
    }

    fn load_onto(&mut self, id: InstId, source: &RegOperand, value: &mut Value, above: Option<&mut Value>) {
        let Version { decoder, function, .. } = self.version;
        if let Some((.., loaded)) = self.read_ahead.iter().find(|(inst, operand, _)| *inst == id && operand == source) {
            if let Some(above) = above {
                above.extend(&loaded.above);
            }
            return value.extend(&loaded.value);
        }
        if source.reg == Unfolded::memory()
            && let Some(access) = self.version.decoded(id).access()
        {
            return value.extend(&self.load_from_memory(id, access));
        }
        let shape = self.operand_shape(id, source);
        // `MOV32rr undef $r8d, implicit $r8b` copies a byte.
        let has_defined_part = || {
            let is_part = |other: &RegOperand| {
                source
                    .reg
                    .phys()
                    .zip(other.reg.phys())
                    .is_some_and(|(whole, part)| whole != part && function.target.includes(whole, part))
            };
            function[id].uses().any(|other| other.is_implicit() && !other.is_undef() && is_part(other))
        };
        let uniform = match source.reg.phys().filter(|&reg| function.target.is_constant(reg)) {
            Some(reg) if decoder.machine.hooks.reads_as_zero(&function.target, reg) => Some(Source::Number(0)),
            Some(reg) => Some(Source::Fixed(reg)),
            None => (source.is_undef() && !has_defined_part()).then_some(Source::Undefined(UndefCause::UndefFlag)),
        };
        if let Some(uniform) = uniform {
            return value.push(Piece::new(uniform, shape.width(), Some(id)));
        }
        for span in shape.spans() {
            self.state.read_onto(span, value);
        }
        if let (Some(above), Some(span)) = (above, shape.above().next()) {
            *above = self.state.read(span);
        }
    }

    pub(super) fn commit(&mut self, id: InstId, writes: &Writes) {
        let (Version { decoder, side, .. }, inst) = (self.version, self.version.inst(id));
        let (hooks, target) = (decoder.machine.hooks, &decoder.machine.target);
        for (def, ..) in writes.iter().filter(|(def, ..)| def.is_undef() && def.sub.is_part() && def.reg.is_virt()) {
            let whole = self.version.shared_shape(def.reg, SubReg::WHOLE);
            self.fill(id, whole.spans().chain(whole.above()), Source::Undefined(UndefCause::UndefFlag));
        }
        for &(def, ref value, ref above) in writes {
            if def.reg.phys().is_some_and(|reg| target.is_constant(reg)) {
                continue;
            }
            let shape = self.operand_shape(id, &def);
            let is_unwanted = def.reg.is_phys() && !decoder.is_reserved(def.reg) && inst.all_defs_are_dead();
            let (pieces, filler) = if is_unwanted && self.trusts_flags() {
                (&[][..], UndefCause::Dead)
            } else {
                (&value.0[..], UndefCause::Declared)
            };
            let mut position = 0;
            for span in shape.spans() {
                match pieces {
                    [only] if position + span.width <= only.width => {
                        self.store(id, Some(def), span, &[only.slice(position, span.width)]);
                    }
                    _ => {
                        let mut part = Value::default();
                        let known = part.extend_with_slice(pieces, position, span.width);
                        part.push(Piece::new(Source::Undefined(filler), span.width - known, Some(id)));
                        self.store(id, Some(def), span, &part.0);
                    }
                }
                position += span.width;
            }
            let vanishes = matches!(above, Above::Copied(_)) && inst.reg_at(1).is_some_and(|from| from.reg == def.reg);
            if !vanishes && !inst.is_implicit_def() {
                self.fill(id, shape.shape.overwritten.iter().copied(), Source::Undefined(UndefCause::Overwritten));
            }
            let Some(zeroing) = shape.shape.zeroing else { continue };
            for span in shape.above() {
                let is_hidden = matches!(span.location, Location::Above(_));
                let undefined = Piece::new(Source::Undefined(UndefCause::AboveCopy), span.width, Some(id));
                let piece = match above {
                    Above::Cleared if !hooks.keeps_upper_bits(target, &self.version.function[id], zeroing) => {
                        Piece::new(Source::Cleared, span.width, Some(id))
                    }
                    // No move keeps the top of a vector, so an allocator cannot be held to that.
                    Above::Copied(_)
                        if def.reg.is_virt() && decoder.is_allocation && !zeroing.is_lasting && !is_hidden =>
                    {
                        undefined
                    }
                    // A virtual register's other lanes outlive a partial copy, unless `undef` has ended them.
                    Above::Copied(_) if def.reg.is_virt() && !is_hidden && !def.is_undef() => continue,
                    Above::Copied(_) if *side == Side::After && def.reg.is_phys() && vanishes => continue,
                    Above::Copied(source) if is_hidden || zeroing.is_lasting || *side == Side::After => {
                        self.state.if_cleared(source, span.width, Some(id))
                    }
                    Above::Copied(_) => undefined,
                    _ if is_hidden && def.sub.is_whole() => undefined,
                    _ => continue,
                };
                self.store(id, Some(def), span, &[piece]);
            }
        }
    }

    pub(super) fn operand_shape(&self, id: InstId, operand: &RegOperand) -> SharedShape {
        if operand.reg == Unfolded::memory()
            && let Some(memory) = &self.version.decoded(id).memory
        {
            let shape = match memory {
                Memory::Slot(span) => Shape::of(*span),
                Memory::Addressed(access) => Shape { width: access.bits, ..Shape::default() },
            };
            return Rc::new(shape).into();
        }
        self.version.shared_shape(operand.reg, operand.sub)
    }

    pub(super) fn fill(&mut self, id: InstId, spans: impl IntoIterator<Item = Span>, source: Source) {
        for span in spans {
            self.store(id, None, span, &[Piece::new(source, span.width, Some(id))]);
        }
    }

    pub(super) fn store(&mut self, inst: InstId, operand: Option<RegOperand>, span: Span, pieces: &[Piece]) {
        if !self.keeps_trails {
            return self.state.write(span, pieces);
        }
        let (time, mut start, mut pieces) = (self.time as usize, span.start, pieces.to_vec());
        for piece in &mut pieces {
            let span = Span { start, width: piece.width, ..span };
            let write = Write { inst, time, span, offset: piece.offset, operand, previous: piece.via.expand() };
            piece.via = self.terms.writes.push(write).into();
            start += piece.width;
        }
        self.state.write(span, &pieces);
    }
}
