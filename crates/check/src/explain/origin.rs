//! Says in words where some bits come from.

use lanescope_hooks::semantics::VectorLength;
use lanescope_mir::{InstId, RegOperand};
use lanescope_target::{PhysReg, SubReg};

use super::{lanes, mention};
use crate::Origin;
use crate::model::{Absence, Location, Piece, Role, Source, Span, Version};

/// `is_deleted` tells the instructions that the step has deleted.
pub fn origin(version: &Version, piece: Piece, is_deleted: &dyn Fn(InstId) -> bool) -> Origin {
    let function = version.function;
    let maker = piece.by.map_or_else(String::new, |by| match is_deleted(by) {
        true => format!("the {} that this pass deleted", function.opcode_name(by)),
        false => mention(function, by),
    });
    let description = match piece.source {
        Source::Entry(Location::Cell(cell)) => incoming(version, cell, piece),
        Source::Entry(_) | Source::ClearedIf(_) | Source::Undefined(Absence::Dead) => {
            "nothing that was ever written there".to_owned()
        }
        Source::Undefined(Absence::Declared) => format!("nothing, since {maker} leaves it undefined"),
        Source::Undefined(Absence::UndefFlag) => format!("nothing, because of an 'undef' flag on {maker}"),
        Source::Undefined(Absence::Clobbered) => format!("whatever {maker} left when it clobbered the register"),
        Source::Undefined(Absence::AboveCopy) => {
            format!("whatever was there before {maker}, which may vanish and clear nothing")
        }
        Source::Cleared => format!("zero, from {maker}"),
        Source::Number(_) => format!("{}, from {maker}", number(piece)),
        Source::Fixed(reg) => format!("the constant {}", function.reg_text(reg)),
        Source::VectorLength(length) => {
            let mode = if length == VectorLength::Streaming { "streaming" } else { "non-streaming" };
            format!("the {mode} vector length{}", piece.by.map(|_| format!(", set by {maker}")).unwrap_or_default())
        }
        Source::Result(_, role) => format!("{} of {maker}", result(version, piece, role)),
        Source::Later => format!("the result of {maker}"),
    };
    Origin { description, inst: piece.by }
}

fn number(piece: Piece) -> String {
    match (piece.number().unwrap_or_default(), piece.source) {
        (0, _) => "zero".to_owned(),
        (_, Source::Number(whole)) if piece.offset == 0 => format!("the constant {whole}"),
        (part, _) => format!("the constant {part:#x}"),
    }
}

fn result(version: &Version, piece: Piece, role: Role) -> String {
    let inst = piece.by.map(|by| version.inst(by));
    let Some(def) = inst.zip(role.position()).and_then(|(inst, index)| inst.reg_at(index)) else {
        return "the result".to_owned();
    };
    let is_folded = def.reg == lanescope_hooks::semantics::Unfolded::memory();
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

/// The live-in that holds these bits of `cell`, or has them above it.
pub fn argument_holding(version: &Version, span: Span) -> Option<PhysReg> {
    let function = version.function;
    let holds = |&reg: &PhysReg| version.shape(reg.into(), SubReg::WHOLE).position_of(span).is_some();
    function[*function.blocks().first()?].live_ins.iter().map(|&(reg, _)| reg).find(holds)
}

fn incoming(version: &Version, cell: PhysReg, piece: Piece) -> String {
    let (function, span) =
        (version.function, Span { location: Location::Cell(cell), start: piece.offset, width: piece.width });
    let Some(reg) = argument_holding(version, span) else {
        return match version.decoder.is_reserved(cell.into()) && !function.target.is_artificial(cell) {
            true => format!("what {} held at the entry", function.reg_text(cell)),
            false => "whatever the caller left there".to_owned(),
        };
    };
    let shape = version.shape(reg.into(), SubReg::WHOLE);
    let start = shape.position_of(span).unwrap_or_default();
    let part = lanes::prefix(version, &RegOperand::read(reg), shape.width, &(start..start + piece.width));
    format!("{part}the incoming argument {}", function.reg_text(reg))
}
