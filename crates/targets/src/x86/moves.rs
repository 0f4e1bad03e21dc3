//! Moves between registers.

use lanescope_machine::{MoveForm, Named};
use lanescope_mir::Inst;
use lanescope_target::{OpcodeFlags, Target};

pub fn form(target: &Target, inst: &Inst) -> Option<MoveForm> {
    let name = target.name_of(inst);
    // A mask register has one name for all its widths, so a move of its low bits would pass for a copy of it.
    let is_move = inst.has(OpcodeFlags::MOVE_REGISTER) && !name.starts_with("KMOV");
    is_move.then(|| MoveForm { source: 1, zero_extends: name.starts_with("MOV32") || name.starts_with('V') })
}
