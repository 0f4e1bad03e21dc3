//! The instructions that copy ARM's registers.

use lanescope_machine::hooks::Copies;
use lanescope_machine::{MoveForm, Named, PhysicalCopy, in_safe_order};
use lanescope_mir::{Function, Inst, Operand, Reg, RegFlags, RegOperand, VReg};
use lanescope_target::Target;

use super::{ALWAYS, Arm, condition, moves, predicates};

impl Copies for Arm {
    fn pointer_class(&self, target: &Target) -> Option<&'static str> {
        Some(if target.has_feature("thumb-mode") && !target.has_feature("thumb2") { "tgpr" } else { "gpr" })
    }

    fn generic_form(&self, target: &Target, inst: &Inst, result: VReg) -> Option<Inst> {
        moves::generic_form(target, inst, result)
    }

    fn expand_copy(&self, function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
        expand(&function.target, copy)
    }

    fn move_form(&self, target: &Target, inst: &Inst) -> Option<MoveForm> {
        predicates::move_form(target, inst)
    }
}

const MOVES: [(&str, &str, &str); 7] = [
    ("spr", "spr", "VMOVS"),
    ("spr", "gpr", "VMOVSR"),
    ("gpr", "spr", "VMOVRS"),
    ("vccr", "gpr", "VMSR_P0"),
    ("gpr", "vccr", "VMRS_P0"),
    ("cl_fpscr_nzcv", "gpr", "VMSR_FPSCR_NZCVQC"),
    ("gpr", "cl_fpscr_nzcv", "VMRS_FPSCR_NZCVQC"),
];

/// How `MRS` and `MSR` name the condition flags, on M-profile cores and on the others.
const APSR_NZCVQ: i64 = 0x800;
const FLAGS_FIELD: i64 = 8;

pub fn expand(target: &Target, copy: PhysicalCopy) -> Option<Vec<Inst>> {
    if let Some(code) = single(target, copy) {
        return Some(code);
    }
    let has_vectors = target.has_feature("neon") || target.has_feature("mve");
    let prefixes = ["qsub_", "dsub_", "ssub_", "gsub_"].into_iter().skip(usize::from(!has_vectors));
    let mut splits = prefixes.filter_map(|prefix| copy.without_kill().members(target, prefix));
    let mut code = splits.find_map(|members| {
        let code = in_safe_order(target, members)?.into_iter().map(|member| member_move(target, member));
        Some(code.collect::<Option<Vec<_>>>()?.concat())
    })?;
    code.last_mut()?.operands.push(copy.implicit_result());
    Some(code)
}

fn no_register() -> Operand {
    RegOperand::read(Reg::None).into()
}

fn unconditional(target: &Target, opcode: &str, operands: impl IntoIterator<Item = Operand>) -> Inst {
    target.build(opcode, operands.into_iter().chain([condition(ALWAYS), no_register()]))
}

fn member_move(target: &Target, copy: PhysicalCopy) -> Option<Vec<Inst>> {
    if target.has_feature("neon") || !copy.is(target, "mqpr", "mqpr") {
        return single(target, copy);
    }
    let inactive_lanes = RegOperand::read(copy.to).with(RegFlags::UNDEF).into();
    let unpredicated = [Operand::number(0), no_register(), no_register(), inactive_lanes];
    Some(vec![target.build("MVE_VORR", [copy.result(), copy.source(), copy.source()].into_iter().chain(unpredicated))])
}

fn single(target: &Target, copy: PhysicalCopy) -> Option<Vec<Inst>> {
    let ends = [copy.result(), copy.source()];
    let inst = if copy.is(target, "gpr", "gpr") {
        return Some(core(target, copy));
    } else if copy.is(target, "dpr", "dpr") && target.has_feature("fp64") {
        unconditional(target, "VMOVD", ends)
    } else if copy.is(target, "qpr", "qpr") && target.has_feature("neon") {
        unconditional(target, "VORRq", [copy.result(), copy.source(), copy.source()])
    } else if copy.is(target, "mqpr", "mqpr") && target.has_feature("mve") {
        // This stays a pseudo until it is known whether the loop around it is tail-predicated.
        target.build("MQPRCopy", ends)
    } else if let Some(opcode) = copy.look_up(target, &MOVES) {
        unconditional(target, opcode, ends)
    } else {
        flags(target, copy)?
    };
    Some(vec![inst])
}

fn core(target: &Target, copy: PhysicalCopy) -> Vec<Inst> {
    if !target.has_feature("thumb-mode") {
        let operands = [copy.result(), copy.source(), condition(ALWAYS), no_register(), no_register()];
        return vec![target.build("MOVr", operands)];
    }
    // The pack's features follow the CPU, and not the architecture in the triple.
    let is_old = !target.has_feature("v6") || ["v4", "v5"].iter().any(|version| target.spec.triple.contains(version));
    if !is_old || !copy.is(target, "tgpr", "tgpr") {
        return vec![unconditional(target, "tMOVr", [copy.result(), copy.source()])];
    }
    // Before ARMv6, the only move between two low registers sets the flags, which may be live.
    let on_stack = |(opcode, reg)| target.build(opcode, [condition(ALWAYS), no_register(), reg]);
    [("tPUSH", copy.source()), ("tPOP", copy.result())].map(on_stack).into()
}

fn flags(target: &Target, copy: PhysicalCopy) -> Option<Inst> {
    let (read, write, field) = match (target.has_feature("mclass"), target.has_feature("thumb-mode")) {
        (true, _) => ("t2MRS_M", "t2MSR_M", APSR_NZCVQ),
        (false, true) => ("t2MRS_AR", "t2MSR_AR", FLAGS_FIELD),
        (false, false) => ("MRS", "MSR", FLAGS_FIELD),
    };
    if copy.is(target, "ccr", "gpr") {
        return Some(unconditional(target, write, [Operand::number(field), copy.source()]));
    }
    copy.is(target, "gpr", "ccr").then(|| {
        let field = target.has_feature("mclass").then(|| Operand::number(field));
        let mut inst = unconditional(target, read, [copy.result()].into_iter().chain(field));
        inst.operands.push(copy.implicit_source());
        inst
    })
}
