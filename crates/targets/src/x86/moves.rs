//! Moves between registers.

use lanescope_machine::{MoveForm, Named};
use lanescope_mir::Inst;
use lanescope_target::{OpcodeFlags, Target};

pub fn form(target: &Target, inst: &Inst) -> Option<MoveForm> {
    let name = target.name_of(inst);
    // A move into part of an undefined register is there to zero the rest.
    let extends = || inst.reg(0).is_undef() && inst.reg(0).sub.is_part();
    (inst.has(OpcodeFlags::MOVE_REGISTER) && !extends()).then(|| MoveForm {
        source: 1,
        zero_extends: name.starts_with("MOV32") || name.starts_with('V'),
        // A mask register has one name for all its widths, so a move of its low bits would pass for a copy of it.
        is_partial: name.starts_with("KMOV"),
    })
}

/// Whether `inst` names `$ah`, `$bh`, `$ch` or `$dh` although it needs a prefix, with which those encodings mean
/// `$spl`, `$dil`, `$bpl` and `$sil`.
pub fn has_high_byte_and_prefix(target: &Target, inst: &Inst) -> bool {
    let named = || inst.regs().filter(|operand| !operand.is_implicit()).filter_map(|operand| operand.reg.phys());
    let is_in = |reg, class| target.members(target.class_named(class)).contains(reg);
    if !named().any(|reg| is_in(reg, "gr8_abcd_h")) {
        return false;
    }
    let is_extended = |reg| target.encoding(reg) >= 8 || (is_in(reg, "gr8") && !is_in(reg, "gr8_norex"));
    let is_wide =
        inst.reg_at(0).is_some_and(|result| result.is_def() && result.reg.phys().is_some_and(|reg| is_in(reg, "gr64")));
    let name = target.name_of(inst);
    named().any(is_extended)
        || is_wide
        || ["_ND", "_NF", "_EVEX", "CCMP", "CTEST"].iter().any(|form| name.contains(form))
}
