//! The instructions that only move bits about, or make constants.

use lanescope_machine::semantics::Meaning;
use lanescope_mir::{Inst, InstId, Reg, RegFlags, RegOperand, StackRef};
use lanescope_target::Opcode;
use smallvec::smallvec;

use crate::model::spill_code::WholeAccess;
use crate::model::{Location, Piece, Read, Role, Severity, Side, Source, Span, UndefCause, Value, Version};

use super::{Above, Execution, Loaded, Writes};

impl Execution<'_, '_> {
    /// Only a copy between two different physical registers is sure to become a move.
    pub(super) fn after_copy(&self, to: Reg, from: &RegOperand, above: Value) -> Above {
        let is_move = to.is_phys() && from.reg.is_phys() && to != from.reg && !from.is_undef();
        if is_move && self.version.side == Side::After { Above::Cleared } else { Above::Copied(above) }
    }

    pub(super) fn assemble(&mut self, id: InstId, inst: &Inst) -> Writes {
        let (version, result) = (self.version, *inst.reg(0));
        let target = &version.function.target;
        let part = |index| {
            let sub = target.compose(result.sub, inst.sub_reg_index(index));
            RegOperand { sub, flags: RegFlags::DEF, ..result }
        };
        let mut copied = |to: RegOperand, from: &RegOperand| {
            let Loaded { value, above } = self.load(id, from);
            (to, value, Above::Copied(above))
        };
        let blank = (result, Value::default(), Above::Unknown);
        match inst.opcode() {
            Opcode::EXTRACT_SUBREG => {
                let sub = target.compose(inst.reg(1).sub, inst.sub_reg_index(2));
                smallvec![copied(result, &RegOperand { sub, ..*inst.reg(1) })]
            }
            // The instruction keeps the other lanes, but the copy that it becomes may not.
            Opcode::INSERT_SUBREG => smallvec![copied(result, inst.reg(1)), copied(part(3), inst.reg(2))],
            Opcode::REG_SEQUENCE => {
                let parts =
                    (1..inst.explicit_operand_count()).step_by(2).map(|index| copied(part(index + 1), inst.reg(index)));
                [blank].into_iter().chain(parts).collect()
            }
            _ => {
                let Loaded { value, above } = self.load(id, inst.reg(2));
                let low = version.shape(result.reg, part(3).sub);
                let is_in_place = low.spans == version.shape(inst.reg(2).reg, inst.reg(2).sub).spans;
                // The promise is only as good as the def behind it. The later function is taken at its word until it
                // has physical registers, and then the hardware decides.
                let is_kept =
                    version.side == Side::After && !is_in_place && (result.reg.is_virt() || !inst.reg(2).is_undef());
                let width = version.shape(result.reg, result.sub).width;
                let upper = if is_kept {
                    Piece::new(Source::Cleared, width, Some(id))
                } else {
                    self.state.if_cleared(&above, width, Some(id))
                };
                let upper = if low.zeroing.is_some() { upper.into() } else { Value::default() };
                match version.side {
                    Side::After if is_in_place => Writes::new(),
                    _ => smallvec![(result, upper, Above::Unknown), (part(3), value, Above::Unknown)],
                }
            }
        }
    }

    pub(super) fn evaluate(&mut self, id: InstId, inst: &Inst, meaning: Meaning) -> Value {
        let width = self.operand_shape(id, inst.reg(0)).width();
        let mut source = |index| inst.reg_at(index).map(|source| self.load_value(id, source)).unwrap_or_default();
        match meaning {
            Meaning::Move(index) => source(index),
            Meaning::Constant(number) => Value::of(Source::Number(number), width, id),
            Meaning::Pair { low, high } => {
                let mut pair = source(low).resized(width / 2, Source::Undefined(UndefCause::Declared), id);
                pair.extend(&source(high));
                pair
            }
            Meaning::AnyExtension { source: index, part } => {
                let (narrow, mut wide, mut taken) = (source(index), Value::default(), 0);
                let (version, result) = (self.version, inst.reg(0));
                let whole = version.shape(result.reg, result.sub);
                let part = version.shape(result.reg, version.function.target.compose(result.sub, part));
                for (position, span) in part.spans.iter().filter_map(|&span| Some((whole.position_of(span)?, span))) {
                    wide = wide.resized(position, Source::Undefined(UndefCause::Declared), id);
                    taken += wide.extend_with_slice(&narrow.0, taken, span.width);
                }
                wide
            }
            Meaning::Extension { source: index, bits, signed } => {
                let mut value = source(index).resized(bits.min(width), Source::Undefined(UndefCause::Declared), id);
                let filler = if signed && bits < width {
                    let read = Read::new(
                        Role::Operand(index as u16),
                        *inst.reg(index),
                        value.slice(bits - 1, 1),
                        Severity::Fault,
                    );
                    let signature = self.version.decoder.operation("sign", &[], &self.version.objects);
                    Source::Result(self.record(id, signature, vec![read]), Role::Operand(0))
                } else {
                    Source::Number(0)
                };
                value.push(Piece::new(filler, 0, Some(id)).slice(bits, width.saturating_sub(bits)));
                value
            }
        }
    }

    pub(super) fn spill(&mut self, id: InstId, inst: &Inst, slot: StackRef, access: &WholeAccess) -> Writes {
        let Version { decoder, function, .. } = self.version;
        let (mut writes, mut offset) = (Writes::new(), 0);
        for register in access.registers.iter().map(|&index| inst.reg(index)) {
            let width = self.operand_shape(id, register).width().min(access.bits.unwrap_or(u32::MAX));
            let whole = Span { location: Location::Slot(slot), start: offset, width };
            let span = decoder.slot_span(function, slot, i64::from(offset / 8), width).unwrap_or(whole);
            if register.is_def() {
                writes.push((*register, self.state.read(span), Above::Cleared));
            } else {
                let value = self.load_value(id, register).slice(0, width);
                self.store(id, None, span, &value.0);
            }
            offset += width;
        }
        writes
    }
}
