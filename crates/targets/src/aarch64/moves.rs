//! `mov` between integer registers, which is an `orr` with the zero register.

use lanescope_machine::{MoveForm, Named};
use lanescope_mir::Inst;
use lanescope_target::Target;

pub fn form(target: &Target, inst: &Inst) -> Option<MoveForm> {
    let (zero, zero_extends) = match target.name_of(inst) {
        "ORRWrs" => ("wzr", true),
        "ORRXrs" => ("xzr", false),
        _ => return None,
    };
    let is_move = inst.reg_at(1)?.is(target.reg_named(zero)) && inst.imm_at(3) == Some(0);
    // A move that says it writes the whole 64-bit register is there for the extension.
    let declares_extension = zero_extends && inst.defs().count() > 1;
    (is_move && !declares_extension).then_some(MoveForm { is_partial: false, source: 2, zero_extends })
}
