//! The instructions that copy SystemZ's registers.

use lanescope_machine::hooks::Copies;
use lanescope_machine::{MoveForm, Named, PhysicalCopy};
use lanescope_mir::{Function, Inst, Operand, RegFlags, RegOperand};
use lanescope_target::{OpcodeFlags, PhysReg, Target};

use super::SystemZ;

/// In `llc`'s order, since the classes overlap.
const MOVES: [(&str, &str, &str); 14] = [
    ("gr32bit", "gr32bit", "LR"),
    ("gr64bit", "gr64bit", "LGR"),
    ("fp16bit", "fp16bit", "LER16"),
    ("fp32bit", "fp32bit", "LER"),
    ("fp64bit", "fp64bit", "LDR"),
    ("fp128bit", "fp128bit", "LXR"),
    ("vr32bit", "vr32bit", "VLR32"),
    ("vr64bit", "vr64bit", "VLR64"),
    ("vr128bit", "vr128bit", "VLR"),
    ("ar32bit", "ar32bit", "CPYA"),
    ("gr64bit", "fp64bit", "LGDR"),
    ("fp64bit", "gr64bit", "LDGR"),
    ("gr32bit", "ar32bit", "EAR"),
    ("ar32bit", "gr32bit", "SAR"),
];

/// The moves to or from the high half of a register, with the rotation that each takes.
const HIGH_MOVES: [(&str, &str, &str, i64); 3] = [
    ("grh32bit", "grh32bit", "RISBHH", 0),
    ("grh32bit", "gr32bit", "RISBHL", 32),
    ("gr32bit", "grh32bit", "RISBLH", 32),
];

impl Copies for SystemZ {
    fn pointer_class(&self, _target: &Target) -> Option<&'static str> {
        Some("addr64bit")
    }

    fn expand_copy(&self, function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
        let target = &function.target;
        if let Some(&(.., opcode, rotation)) = HIGH_MOVES.iter().find(|(to, from, ..)| copy.is(target, to, from)) {
            let old = RegOperand::read(copy.to).with(RegFlags::UNDEF).into();
            let whole_word = [0, 128 + 31, rotation].map(Operand::number);
            return Some(vec![target.build(opcode, [copy.result(), old, copy.source()].into_iter().chain(whole_word))]);
        }
        let opcode = match copy.look_up(target, &MOVES) {
            // These write the whole register, and so do not wait for its old value.
            Some("LER") if target.has_feature("vector") => "LDR32",
            Some("LER16") if target.has_feature("vector") => "LDR16",
            Some(opcode) => opcode,
            None => return with_a_pair(target, copy),
        };
        Some(vec![target.build(opcode, [copy.result(), copy.source()])])
    }

    fn move_form(&self, _: &Target, inst: &Inst) -> Option<MoveForm> {
        inst.has(OpcodeFlags::MOVE_REGISTER).then_some(MoveForm::plain(1))
    }
}

fn with_a_pair(target: &Target, copy: PhysicalCopy) -> Option<Vec<Inst>> {
    let (high, low) = (target.sub_reg_named("subreg_h64"), target.sub_reg_named("subreg_l64"));
    let halves = |pair| target.sub_reg(pair, high).zip(target.sub_reg(pair, low));
    let vector_of = |half| target.matching_super_reg(half, high, target.class_named("vr128bit"));
    let source = |from: PhysReg| PhysicalCopy { from, ..copy }.source();

    if copy.is(target, "gr128bit", "gr128bit") {
        let half = |index, whole: PhysicalCopy| {
            let half = copy.part(target, index)?;
            Some(target.build("LGR", [half.result(), half.source(), whole.implicit_source()]))
        };
        Some(vec![half("subreg_h64", copy.without_kill())?, half("subreg_l64", copy)?])
    } else if copy.is(target, "vr128bit", "gr128bit") {
        let (first, second) = halves(copy.from)?;
        Some(vec![target.build("VLVGP", [copy.result(), source(first), source(second)])])
    } else if copy.is(target, "vr128bit", "fp128bit") {
        let (first, second) = halves(copy.from)?;
        Some(vec![target.build("VMRHG", [copy.result(), source(vector_of(first)?), source(vector_of(second)?)])])
    } else if copy.is(target, "fp128bit", "vr128bit") {
        let (first, second) = halves(copy.to)?;
        let (first, second) = (vector_of(first)?, vector_of(second)?);
        let mut code = Vec::new();
        if first != copy.from {
            code.push(target.build("VLR", [RegOperand::write(first).into(), copy.without_kill().source()]));
        }
        let last = PhysicalCopy { to: second, kills: copy.kills && first != copy.from, ..copy };
        code.push(target.build("VREPG", [last.result(), last.source(), Operand::number(1)]));
        Some(code)
    } else if copy.is(target, "fp128bit", "gr128bit") {
        let half = |index| copy.part(target, index).map(|half| target.build("LDGR", [half.result(), half.source()]));
        Some(vec![half("subreg_h64")?, half("subreg_l64")?])
    } else {
        None
    }
}
