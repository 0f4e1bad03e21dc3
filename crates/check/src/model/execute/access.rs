//! Reading and writing one operand.

use std::rc::Rc;

use lanescope_machine::semantics::Unfolded;
use lanescope_mir::{InstId, RegOperand};
use lanescope_target::SubReg;

use crate::model::decode::Memory;
use crate::model::geometry::Shape;
use crate::model::{Location, Piece, Side, Source, Span, UndefCause, Value, Version, Write};

use super::{Above, Execution, Loaded, Writes};

impl Execution<'_, '_> {
    pub(super) fn load(&mut self, id: InstId, source: &RegOperand) -> Loaded {
        let Version { decoder, function, .. } = self.version;
        if let Some((.., loaded)) = self.read_ahead.iter().find(|(inst, operand, _)| *inst == id && operand == source) {
            return loaded.clone();
        }
        if let Some(Memory::Addressed(access)) = &self.version.decoded(id).memory
            && source.reg == Unfolded::memory()
        {
            return Loaded { value: self.load_from_memory(id, access), ..Loaded::default() };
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
            return Loaded { value: Value::of(uniform, shape.width, id), ..Loaded::default() };
        }
        let mut value = Value::default();
        shape.spans.iter().for_each(|&span| value.extend(&self.state.read_and_cache(span)));
        Loaded { value, above: shape.above.first().map(|&span| self.state.read(span)).unwrap_or_default() }
    }

    pub(super) fn commit(&mut self, id: InstId, writes: Writes) {
        let (Version { decoder, side, .. }, inst) = (self.version, self.version.inst(id));
        let (hooks, target) = (decoder.machine.hooks, &decoder.machine.target);
        for (def, ..) in writes.iter().filter(|(def, ..)| def.is_undef() && def.sub.is_part() && def.reg.is_virt()) {
            let whole = self.version.shape(def.reg, SubReg::WHOLE);
            self.fill(id, &whole.spans, Source::Undefined(UndefCause::UndefFlag));
            self.fill(id, &whole.above, Source::Undefined(UndefCause::UndefFlag));
        }
        for (def, value, above) in writes {
            if def.reg.phys().is_some_and(|reg| target.is_constant(reg)) {
                continue;
            }
            let shape = self.operand_shape(id, &def);
            let mut value = value.resized(shape.width, Source::Undefined(UndefCause::Declared), id);
            let is_unwanted = def.reg.is_phys() && !decoder.is_reserved(def.reg) && inst.all_defs_are_dead();
            if is_unwanted && self.trusts_flags() {
                value = Value::of(Source::Undefined(UndefCause::Dead), shape.width, id);
            }
            let mut position = 0;
            for &span in &shape.spans {
                self.store(id, Some(def), span, value.slice(position, span.width));
                position += span.width;
            }
            let vanishes = matches!(above, Above::Copied(_)) && inst.reg_at(1).is_some_and(|from| from.reg == def.reg);
            if !vanishes && !inst.is_implicit_def() {
                self.fill(id, &shape.overwritten, Source::Undefined(UndefCause::Overwritten));
            }
            let Some(zeroing) = shape.zeroing else { continue };
            for &span in &shape.above {
                let is_hidden = matches!(span.location, Location::Above(_));
                let undefined = Piece::new(Source::Undefined(UndefCause::AboveCopy), span.width, Some(id));
                let piece = match &above {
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
                self.store(id, Some(def), span, piece.into());
            }
        }
    }

    pub(super) fn operand_shape(&self, id: InstId, operand: &RegOperand) -> Rc<Shape> {
        match self.version.decoded(id).memory {
            Some(Memory::Slot(span)) if operand.reg == Unfolded::memory() => Rc::new(Shape::of(span)),
            Some(Memory::Addressed(ref access)) if operand.reg == Unfolded::memory() => {
                Rc::new(Shape { width: access.bits, ..Shape::default() })
            }
            _ => self.version.shape(operand.reg, operand.sub),
        }
    }

    pub(super) fn fill(&mut self, id: InstId, spans: &[Span], source: Source) {
        spans.iter().for_each(|&span| self.store(id, None, span, Value::of(source, span.width, id)));
    }

    pub(super) fn store(&mut self, inst: InstId, operand: Option<RegOperand>, span: Span, mut value: Value) {
        if self.keeps_trails {
            let (time, mut start) = (self.time as usize, span.start);
            for piece in &mut value.0 {
                let span = Span { start, width: piece.width, ..span };
                piece.via = Some(self.terms.writes.push(Write {
                    inst,
                    time,
                    span,
                    offset: piece.offset,
                    operand,
                    previous: piece.via,
                }));
                start += piece.width;
            }
        }
        self.state.write(span, value);
    }
}
