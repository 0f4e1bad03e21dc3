//! RISC-V's vector pseudos. Since LLVM 14 they have gained a passthru source, a rounding mode and a policy, and many
//! have the element width in their names.
//!
//! ```text
//! %2:vr = PseudoVFADD_VV_M1 %0, %1, %avl, 5                          ; LLVM 14
//! %2:vr = PseudoVFADD_VV_M1_E32 $noreg, %0, %1, 7, %avl, 5, 3        ; LLVM 22
//! ```

use lanescope_machine::repair::{Repair, pattern};
use lanescope_mir::{Inst, Operand};

/// Bits of the target's own opcode flags.
const HAS_POLICY: u64 = 1 << 14;
const HAS_ROUNDING_MODE: u64 = 1 << 18;
const ROUNDS_FIXED_POINT: u64 = 1 << 19;

const ROUND_DYNAMICALLY: i64 = 7;
const TAIL_AGNOSTIC: i64 = 1;
const MASK_AGNOSTIC: i64 = 2;

/// What a pseudo may be called now, judging by its operands too.
pub(super) fn proposals(name: &str, inst: &Inst) -> Vec<String> {
    let Some(found) = pattern(r"^(PseudoV\w+?_M(F?)(\d))((?:_MF?\d)?)((?:_MASK|_TIED)*)$").captures(name) else {
        return Vec::new();
    };
    // The width is the last operand, as a power of two, unless a policy follows it.
    let last = inst.explicit_operand_count().saturating_sub(1);
    let is_width = |index: &usize| inst.imm_at(*index).is_some_and(|power| (3..=6).contains(&power));
    let may_have_policy = keeps_source(name) && inst.imm_at(last) <= Some(TAIL_AGNOSTIC | MASK_AGNOSTIC);
    let width = last.checked_sub(1).filter(|index| may_have_policy && is_width(index)).or(Some(last).filter(is_width));
    let with_width = width
        .and_then(|index| inst.imm_at(index))
        .map(|power| format!("{}_E{}{}{}", &found[1], 1 << power, &found[4], &found[5]));

    // Operations on masks go by the bits of a mask register per element.
    let group: u32 = found[3].parse().unwrap_or(1);
    let bits = if found[2].is_empty() { 8 / group.max(1) } else { 8 * group };
    let of_masks = name.split_once("_MM_").map(|(operation, _)| format!("{operation}_MM_B{bits}"));
    with_width.into_iter().chain(of_masks).collect()
}

/// Whether the pseudo had a source tied to its result in every release.
fn keeps_source(name: &str) -> bool {
    pattern("_MASK|_TU|_TIED|RED|M(ACC|ADD|SAC|SUB)|SLIDE(UP|DOWN)|COMPRESS|MV_S_").is_match(name)
}

/// `old` is the name that the text has.
pub(super) fn add_operands(repair: &mut Repair, old: &str) {
    let flags = repair.function.target.opcode(repair.inst().opcode()).target_flags;
    let (before, original) = (repair.missing_operands(), repair.inst().clone());
    if before > 0 && !keeps_source(old) {
        repair.add_tied_source(true);
    }
    let lacks_policy =
        flags & HAS_POLICY != 0 && repair.missing_operands() > isize::from(flags & HAS_ROUNDING_MODE != 0);
    if lacks_policy {
        // Without a policy, a tail was kept exactly where there was a source to keep it from.
        let policy = match (keeps_source(old), old.contains("_MASK")) {
            (false, _) => TAIL_AGNOSTIC | MASK_AGNOSTIC,
            (true, false) => MASK_AGNOSTIC,
            (true, true) => 0,
        };
        repair.edit(|inst| inst.insert_operand(inst.explicit_operand_count(), Operand::number(policy)));
    }
    let before_length = repair.inst().explicit_operand_count().checked_sub(if flags & HAS_POLICY != 0 { 3 } else { 2 });
    if flags & HAS_ROUNDING_MODE != 0
        && repair.missing_operands() == 1
        && let Some(index) = before_length
    {
        let mode = if flags & ROUNDS_FIXED_POINT != 0 { 0 } else { ROUND_DYNAMICALLY };
        repair.edit(|inst| inst.insert_operand(index, Operand::number(mode)));
    }
    let ends_with_width =
        original.explicit_operand_count().checked_sub(1).is_some_and(|last| original.imm_at(last).is_some());
    if repair.missing_operands() != 0 || !ends_with_width {
        repair.edit(|inst| *inst = original);
    } else if before > 0 {
        (repair.note)("vector pseudos get the passthru, rounding-mode and policy operands of LLVM 22".to_owned());
    }
}

/// LLVM 22 keeps more operands out of `$v0` and `$x0`, and has an opcode of its own for a `vsetvli` that keeps the length.
pub(super) fn meet_constraints(repair: &mut Repair) {
    let (target, inst) = (repair.function.target.clone(), repair.inst().clone());
    let discards_length = inst.reg_at(0).is_some_and(|result| result.reg.phys() == target.register_names.find("x0"));
    if discards_length
        && repair.name() == "PseudoVSETVLIX0"
        && let Some(opcode) = target.opcode_names.find("PseudoVSETVLIX0X0")
    {
        repair.set_opcode(opcode);
        (repair.note)("a PseudoVSETVLIX0 that writes $x0 is PseudoVSETVLIX0X0 in LLVM 22".to_owned());
    }
    for vreg in inst.regs().filter_map(|operand| operand.reg.virt()) {
        let Some(class) = repair.function[vreg].class() else { continue };
        let Some(narrower) = inst.narrow(&target, vreg, class).filter(|&narrower| narrower != class) else { continue };
        let avoided = match &target.class_names[narrower] {
            name if name.ends_with("nov0") => "$v0",
            "gprnox0" if repair.name().starts_with("PseudoVSETVLI") => "$x0",
            _ => continue,
        };
        repair.function.set_class(vreg, narrower);
        (repair.note)(format!("classes are narrowed where LLVM 22 keeps an operand out of {avoided}"));
    }
}
