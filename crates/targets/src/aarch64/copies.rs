//! The instructions that copy AArch64's registers.

use lanescope_machine::hooks::Copies;
use lanescope_machine::{MoveForm, Named, PhysicalCopy, in_safe_order};
use lanescope_mir::{Function, Inst, Operand, RegOperand};
use lanescope_target::{PhysReg, Target};

use super::streaming::is_streaming;
use super::{AArch64, moves, zeroing};

impl Copies for AArch64 {
    fn pointer_class(&self, _target: &Target) -> Option<&'static str> {
        Some("gpr64sp")
    }

    fn widest_written(&self, function: &Function, reg: PhysReg) -> Option<PhysReg> {
        zeroing::widest_written(function, reg)
    }

    fn expand_copy(&self, function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
        expand(function, copy)
    }

    fn move_form(&self, target: &Target, inst: &Inst) -> Option<MoveForm> {
        moves::form(target, inst)
    }
}

/// The number by which `MRS` and `MSR` name the flags.
const NZCV: i64 = 0xda10;

const MOVES: [(&str, &str, &str); 6] = [
    ("fpr64", "fpr64", "FMOVDr"),
    ("fpr32", "fpr32", "FMOVSr"),
    ("fpr64", "gpr64", "FMOVXDr"),
    ("gpr64", "fpr64", "FMOVDXr"),
    ("fpr32", "gpr32", "FMOVWSr"),
    ("gpr32", "fpr32", "FMOVSWr"),
];

pub fn expand(function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
    let target = &function.target;
    if let Some(members) = ["zsub", "qsub", "dsub", "psub"].iter().find_map(|prefix| copy.members(target, prefix)) {
        let code =
            in_safe_order(target, members)?.into_iter().map(|member| match member.is(target, "fpr64", "fpr64") {
                true if has_neon(function) => Some(vec![or_with_itself(target, "ORRv8i8", member)]),
                _ => expand(function, member),
            });
        return Some(code.collect::<Option<Vec<_>>>()?.concat());
    }
    if copy.is(target, "fpr128", "fpr128") {
        return Some(vector(function, copy));
    }
    integer_pair(target, copy).or_else(|| Some(vec![integer(target, copy).or_else(|| other(target, copy))?]))
}

fn zero_register(target: &Target, name: &str) -> Operand {
    RegOperand::read(target.reg_named(name)).into()
}

fn or_with_itself(target: &Target, opcode: &str, copy: PhysicalCopy) -> Inst {
    target.build(opcode, [copy.result(), copy.without_kill().source(), copy.source()])
}

fn has_neon(function: &Function) -> bool {
    let may_stream = is_streaming(function) || function.header.ir.attribute("aarch64_pstate_sm_compatible").is_some();
    function.target.has_feature("neon") && (!may_stream || function.target.has_feature("sme-fa64"))
}

fn vector(function: &Function, copy: PhysicalCopy) -> Vec<Inst> {
    let target = &function.target;
    if has_neon(function) {
        return vec![or_with_itself(target, "ORRv16i8", copy)];
    }
    if target.has_feature("sve") || is_streaming(function) {
        return vec![or_with_itself(target, "ORR_ZZZ", copy.without_kill().widened(target, "zsub", "zpr"))];
    }
    // Nothing else moves 128 bits, so they go over the stack.
    let sp = target.reg_named("sp");
    let stepped =
        |value, step| [RegOperand::write(sp).into(), value, RegOperand::read(sp).into(), Operand::number(step)];
    vec![target.build("STRQpre", stepped(copy.source(), -16)), target.build("LDRQpost", stepped(copy.result(), 16))]
}

fn integer_pair(target: &Target, copy: PhysicalCopy) -> Option<Vec<Inst>> {
    let widths = [("64", "ORRXrs", "xzr"), ("32", "ORRWrs", "wzr")];
    widths.into_iter().find_map(|(bits, opcode, zero)| {
        let halves = [copy.part(target, &format!("sube{bits}"))?, copy.part(target, &format!("subo{bits}"))?];
        let operands =
            |half: PhysicalCopy| [half.result(), zero_register(target, zero), half.source(), Operand::number(0)];
        Some(halves.map(|half| target.build(opcode, operands(half))).into())
    })
}

/// Register 31 is zero to an `ORR` and the stack pointer to an `ADD`.
fn integer(target: &Target, copy: PhysicalCopy) -> Option<Inst> {
    let widths = [("gpr64", "ORRXrr", "xzr", "gpr64sp", "ADDXri"), ("gpr32", "ORRWrr", "wzr", "gpr32sp", "ADDWri")];
    widths.into_iter().find_map(|(class, or, zero, class_with_sp, add)| {
        if copy.is(target, class, class) {
            let copy = if target.is_constant(copy.from) { copy.without_kill() } else { copy };
            return Some(target.build(or, [copy.result(), zero_register(target, zero), copy.source()]));
        }
        let operands = [copy.result(), copy.source(), Operand::number(0), Operand::number(0)];
        copy.is(target, class_with_sp, class_with_sp).then(|| target.build(add, operands))
    })
}

fn other(target: &Target, copy: PhysicalCopy) -> Option<Inst> {
    if copy.is(target, "zpr", "zpr") {
        return Some(or_with_itself(target, "ORR_ZZZ", copy));
    }
    let predicates = copy.widened(target, "psub", "ppr");
    if predicates.is(target, "ppr", "ppr") {
        let kept = predicates.without_kill().source();
        let mut or = target.build("ORR_PPzPP", [predicates.result(), kept.clone(), kept, predicates.source()]);
        or.operands.extend((predicates.to != copy.to).then(|| copy.implicit_result()));
        return Some(or);
    }
    let doublewords = copy.widened(target, "sub_32", "gpr64");
    if doublewords.is(target, "ccr", "gpr64") {
        return Some(target.build("MSR", [Operand::number(NZCV), doublewords.source(), copy.implicit_result()]));
    }
    if doublewords.is(target, "gpr64", "ccr") {
        let mut read = target.build("MRS", [doublewords.result(), Operand::number(NZCV)]);
        read.operands.push(copy.implicit_source());
        return Some(read);
    }
    let copy = copy.widened(target, "bsub", "fpr16").widened(target, "hsub", "fpr32");
    Some(match copy.look_up(target, &MOVES)? {
        "FMOVXDr" if target.is_constant(copy.from) => target.build("FMOVD0", [copy.result()]),
        "FMOVWSr" if target.is_constant(copy.from) => target.build("FMOVS0", [copy.result()]),
        opcode => target.build(opcode, [copy.result(), copy.source()]),
    })
}
