//! The instructions that copy RISC-V's registers.

use lanescope_machine::hooks::Copies;
use lanescope_machine::{MoveForm, Named, PhysicalCopy, in_safe_order};
use lanescope_mir::{Function, Inst, Operand, RegOperand};
use lanescope_target::{PhysReg, Target};

use super::{RiscV, zero};

impl Copies for RiscV {
    fn pointer_class(&self, _target: &Target) -> Option<&'static str> {
        Some("gpr")
    }

    fn expand_copy(&self, function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
        expand(&function.target, copy)
    }

    fn move_form(&self, target: &Target, inst: &Inst) -> Option<MoveForm> {
        zero::move_form(target, inst)
    }

    fn simplified(&self, target: &Target, inst: &Inst) -> Option<Inst> {
        zero::simplified(target, inst)
    }
}

const MOVES: [(&str, &str, &str); 6] = [
    ("fpr64", "gpr", "FMV_D_X"),
    ("gpr", "fpr64", "FMV_X_D"),
    ("fpr32", "gpr", "FMV_W_X"),
    ("gpr", "fpr32", "FMV_X_W"),
    ("gprf32", "gprf32", "PseudoMV_FPR32INX"),
    ("gprf16", "gprf16", "PseudoMV_FPR16INX"),
];

/// A float is copied by giving it its own sign.
const SIGN_INJECTIONS: [(&str, &str, &str); 4] = [
    ("fpr128", "fpr128", "FSGNJ_Q"),
    ("fpr64", "fpr64", "FSGNJ_D"),
    ("fpr32", "fpr32", "FSGNJ_S"),
    ("fpr16", "fpr16", "FSGNJ_H"),
];

const VECTOR_STATUS_REGISTERS: [(&str, i64); 3] = [("vl", 0xc20), ("vtype", 0xc21), ("vlenb", 0xc22)];

pub fn expand(target: &Target, copy: PhysicalCopy) -> Option<Vec<Inst>> {
    if let Some((even, odd)) = copy.part(target, "sub_gpr_even").zip(copy.part(target, "sub_gpr_odd")) {
        // Both halves of the pair that starts with `$x0` read as zero.
        let odd = if target.is_constant(even.from) { PhysicalCopy { from: even.from, ..odd } } else { odd };
        return Some(vec![scalar(target, even)?, scalar(target, odd)?]);
    }
    scalar(target, copy).map(|inst| vec![inst]).or_else(|| vectors(target, copy))
}

fn scalar(target: &Target, copy: PhysicalCopy) -> Option<Inst> {
    if copy.is(target, "gpr", "gpr") {
        return Some(target.build("ADDI", [copy.result(), copy.source(), Operand::number(0)]));
    }
    if copy.is(target, "gpr", "vcsr") {
        let (_, number) = VECTOR_STATUS_REGISTERS.iter().find(|(name, _)| target.reg_named(name) == copy.from)?;
        let zero = RegOperand::read(target.reg_named("x0"));
        return Some(target.build("CSRRS", [copy.result(), Operand::number(*number), zero.into()]));
    }
    let stays_half = copy.is(target, "fpr16", "fpr16") && target.has_feature("zfh");
    let copy = if stays_half { copy } else { copy.widened(target, "sub_16", "fpr32") };
    match copy.look_up(target, &SIGN_INJECTIONS) {
        Some(opcode) => Some(target.build(opcode, [copy.result(), copy.source(), copy.source()])),
        None => Some(target.build(copy.look_up(target, &MOVES)?, [copy.result(), copy.source()])),
    }
}

/// Moves a group or a tuple in the largest groups that are aligned at both ends.
fn vectors(target: &Target, copy: PhysicalCopy) -> Option<Vec<Inst>> {
    let singles = copy.members(target, "sub_vrm1_").or(copy.is(target, "vr", "vr").then(|| vec![copy]))?;
    let group = |first: PhysReg, size: usize| match size {
        1 => Some(first),
        _ => target.register_names.find(&format!("{}m{size}", &target.register_names[first])),
    };
    let (mut groups, mut rest) = (Vec::new(), &singles[..]);
    while let Some(first) = rest.first() {
        let (size, widest) = [8, 4, 2, 1].into_iter().filter(|&size| size <= rest.len()).find_map(|size| {
            Some((size, PhysicalCopy { to: group(first.to, size)?, from: group(first.from, size)?, ..copy }))
        })?;
        groups.push(widest);
        rest = &rest[size..];
    }
    let code = in_safe_order(target, groups)?.into_iter().map(|group| {
        let size = group.members(target, "sub_vrm1_").map_or(1, |members| members.len());
        let mut inst = target.build(&format!("VMV{size}R_V"), [group.result(), group.source()]);
        inst.operands.push(copy.without_kill().implicit_source());
        inst
    });
    Some(code.collect())
}
