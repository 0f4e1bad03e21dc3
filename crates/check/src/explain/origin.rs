//! Says in words where some bits come from.

use lanescope_machine::semantics::{Meaning, VectorLength};
use lanescope_mir::{InstId, RegOperand};
use lanescope_target::{PhysReg, SubReg};

use super::lanes;
use crate::model::{Action, Location, Piece, Role, Source, Span, UndefCause, Value, Version};
use crate::verdict::Origin;

/// `piece` is from [`by_arguments`], and `is_deleted` tells the instructions that the step has deleted.
pub fn origin(version: &Version, piece: Piece, is_deleted: &dyn Fn(InstId) -> bool) -> Origin {
    let function = version.function;
    let maker = match piece.by() {
        Some(by) if is_deleted(by) => format!("the {} that this pass deleted", function.opcode_name(by)),
        Some(by) => version.mention(by),
        None => String::new(),
    };
    let extends_sign = |by| {
        let decoded = version.decoded(by);
        matches!(decoded.action, Action::Means(Meaning::Extension { bits, .. }) if piece.offset >= bits)
    };
    let description = match piece.source {
        Source::Entry(Location::Cell(cell)) => incoming(version, cell, piece),
        Source::Entry(Location::Slot(slot)) => format!("what was in {slot} before anything was stored there"),
        Source::Entry(_) | Source::Undefined(UndefCause::Dead) => "bits that the function never wrote".to_owned(),
        Source::Undefined(UndefCause::Declared) => format!("nothing, since {maker} leaves it undefined"),
        Source::Undefined(UndefCause::UndefFlag) => format!("nothing, because of an 'undef' flag on {maker}"),
        Source::Undefined(UndefCause::Clobbered) => format!("whatever {maker} left when it clobbered the register"),
        Source::Undefined(UndefCause::Overwritten) => {
            format!("what {maker} left above the narrower register that it wrote")
        }
        Source::Memory(_) => format!("what {maker} left in memory"),
        Source::Result(_, Role::Unwound(reg)) => {
            format!("what the unwinder put in {} after {maker}", function.reg_text(widest_holder(version, reg)))
        }
        Source::Undefined(UndefCause::AboveCopy) | Source::ClearedIf(_) => {
            format!("whatever was there before {maker}, which may vanish and clear nothing")
        }
        Source::Cleared => format!("zero, from {maker}"),
        Source::Number(_) => format!("{}, from {maker}", number(piece)),
        Source::Fixed(reg) => format!("the constant {}", function.reg_text(reg)),
        Source::VectorLength(length) => {
            let mode = if length == VectorLength::Streaming { "streaming" } else { "non-streaming" };
            format!("the {mode} vector length{}", piece.by().map(|_| format!(", set by {maker}")).unwrap_or_default())
        }
        Source::Result(..) if piece.by().is_some_and(extends_sign) => format!("copies of the sign bit, from {maker}"),
        Source::Result(_, role) => format!("{} of {maker}", result(version, piece, role)),
        Source::Later => format!("the result of {maker}"),
    };
    Origin { description, inst: piece.by() }
}

/// The register that a landing pad lists, of which `cell` is a part.
fn widest_holder(version: &Version, cell: PhysReg) -> PhysReg {
    let function = version.function;
    let pads = function.blocks().iter().filter(|&&block| function[block].is_landing_pad());
    let mut listed = pads.flat_map(|&pad| &function[pad].live_ins).map(|&(reg, _)| reg);
    listed.find(|&reg| function.target.includes(reg, cell)).unwrap_or(cell)
}

fn number(piece: Piece) -> String {
    match (piece.number().unwrap_or_default(), piece.source) {
        (0, _) => "zero".to_owned(),
        (_, Source::Number(whole)) if piece.offset == 0 => format!("the constant {whole}"),
        (part, _) => format!("the constant {part:#x}"),
    }
}

fn result(version: &Version, piece: Piece, role: Role) -> String {
    let inst = piece.by().map(|by| version.inst(by));
    let Some(def) = inst.zip(role.position()).and_then(|(inst, index)| inst.reg_at(index)) else {
        return "the result".to_owned();
    };
    let is_folded = def.reg == lanescope_machine::semantics::Unfolded::memory();
    let width = if is_folded { 0 } else { version.shape(def.reg, def.sub).width };
    let part = if is_folded {
        String::new()
    } else {
        lanes::prefix(version, def, width, &(piece.offset..piece.offset + piece.width))
    };
    match role {
        Role::Operand(0) => format!("{part}the result"),
        _ => format!("{part}the result {}", version.function.part_text(def.reg, def.sub)),
    }
}

/// `value` with the cells of each argument restated as bits of the whole argument.
pub fn by_arguments(version: &Version, value: &Value) -> Value {
    let restate = |piece: Piece| {
        let Source::Entry(location @ Location::Cell(cell)) = piece.source else { return piece };
        let span = Span { location, start: piece.offset, width: piece.width };
        let place = |reg: PhysReg| Some((reg, version.shape(reg.into(), SubReg::WHOLE).position_of(span)?));
        match arguments(version).find_map(place) {
            Some((reg, offset)) => Piece { source: Source::Entry(Location::Cell(reg)), offset, ..piece },
            None if version.decoder.reserved.contains(cell.index()) => piece,
            None => Piece { source: Source::Undefined(UndefCause::Dead), offset: 0, ..piece },
        }
    };
    Value(value.0.iter().copied().map(restate).collect())
}

fn arguments<'a>(version: &Version<'a>) -> impl Iterator<Item = PhysReg> + 'a {
    let function = version.function;
    function.blocks().first().into_iter().flat_map(|&entry| &function[entry].live_ins).map(|&(reg, _)| reg)
}

fn incoming(version: &Version, reg: PhysReg, piece: Piece) -> String {
    let name = version.function.reg_text(reg);
    if !arguments(version).any(|argument| argument == reg) {
        return format!("what {name} held at the entry");
    }
    let width = version.shape(reg.into(), SubReg::WHOLE).width;
    let part = lanes::prefix(version, &RegOperand::read(reg), width, &(piece.offset..piece.offset + piece.width));
    format!("{part}the incoming argument {name}")
}
