//! The instructions that copy PowerPC's registers.

use lanescope_machine::hooks::Copies;
use lanescope_machine::{Named, PhysicalCopy};
use lanescope_mir::{Function, Inst, Operand, RegFlags, RegOperand};
use lanescope_target::Target;

use super::{PowerPc, is_64_bit};

/// In `llc`'s order, since the classes overlap.
const MOVES: [(&str, &str, &str); 13] = [
    ("vsfrc", "g8rc", "MTVSRD"),
    ("g8rc", "vsfrc", "MFVSRD"),
    ("gprc", "sperc", "EFSCFD"),
    ("sperc", "gprc", "EFDCFS"),
    ("gprc", "gprc", "OR"),
    ("g8rc", "g8rc", "OR8"),
    ("f4rc", "f4rc", "FMR"),
    ("crrc", "crrc", "MCRF"),
    ("vrrc", "vrrc", "VOR"),
    ("vsrc", "vsrc", "XXLOR"),
    ("vsfrc", "vsfrc", "XXLORf"),
    ("crbitrc", "crbitrc", "CROR"),
    ("sperc", "sperc", "EVOR"),
];

impl Copies for PowerPc {
    fn pointer_class(&self, target: &Target) -> Option<&'static str> {
        Some(if is_64_bit(&target.spec.triple) { "g8rc" } else { "gprc" })
    }

    fn expand_copy(&self, function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
        let target = &function.target;
        if copy.is(target, "vsrprc", "vsrprc") {
            return ["sub_vsx0", "sub_vsx1"]
                .map(|index| Some(build(target, "XXLOR", copy.part(target, index)?)))
                .into_iter()
                .collect();
        }
        if copy.is(target, "g8prc", "g8prc") {
            return ["sub_gp8_x0", "sub_gp8_x1"]
                .map(|index| Some(build(target, "OR8", copy.part(target, index)?)))
                .into_iter()
                .collect();
        }
        from_condition(target, copy).or_else(|| between_accumulators(target, copy)).or_else(|| {
            let is_mixed = copy.is(target, "vsfrc", "vsrc") || copy.is(target, "vsrc", "vsfrc");
            let copy = if is_mixed { copy.widened(target, "sub_64", "vsrc") } else { copy };
            let opcode = match copy.look_up(target, &MOVES)? {
                "XXLORf" if target.has_feature("power9-vector") => "XSCPSGNDP",
                opcode => opcode,
            };
            Some(vec![build(target, opcode, copy)])
        })
    }
}

/// Most moves combine the source with itself.
fn build(target: &Target, opcode: &str, copy: PhysicalCopy) -> Inst {
    if target.opcode(target.opcode_named(opcode)).operands.len() == 3 {
        target.build(opcode, [copy.result(), copy.without_kill().source(), copy.source()])
    } else {
        target.build(opcode, [copy.result(), copy.source()])
    }
}

/// Reads a whole field of the condition register, then rotates the wanted bits to the low end.
fn from_condition(target: &Target, copy: PhysicalCopy) -> Option<Vec<Inst>> {
    let suffix = if copy.is(target, "g8rc", "crrc") { "8" } else { "" };
    let number = i64::from(target.encoding(copy.from));
    let (field, rotation, first_bit) = if copy.is(target, "gprc", "crbitrc") {
        let field =
            target.members(target.class_named("crrc")).iter().find(|&field| target.includes(field, copy.from))?;
        (RegOperand::read(field).into(), (number + 1) % 32, 31)
    } else if copy.is(target, "gprc", "crrc") || copy.is(target, "g8rc", "crrc") {
        (copy.source(), (number * 4 + 4) % 32, 28)
    } else {
        return None;
    };
    let whole = RegOperand::read(copy.to).with(RegFlags::KILL).into();
    let mask = [rotation, first_bit, 31].map(Operand::number);
    Some(vec![
        target.build(&format!("MFOCRF{suffix}"), [copy.result(), field]),
        target.build(&format!("RLWINM{suffix}"), [copy.result(), whole].into_iter().chain(mask)),
    ])
}

/// A primed accumulator has to be moved out to its four vectors before those can be read, and in again afterwards.
fn between_accumulators(target: &Target, copy: PhysicalCopy) -> Option<Vec<Inst>> {
    let is_in = |reg, class| target.members(target.class_named(class)).contains(reg);
    if ![copy.to, copy.from].into_iter().all(|reg| is_in(reg, "accrc") || is_in(reg, "uaccrc")) {
        return None;
    }
    let in_place = |opcode, reg| target.build(opcode, [RegOperand::write(reg).into(), RegOperand::read(reg).into()]);
    let mut code = Vec::new();
    if is_in(copy.from, "accrc") {
        code.push(in_place("XXMFACC", copy.from));
    }
    for pair in ["sub_pair0", "sub_pair1"] {
        for vector in ["sub_vsx0", "sub_vsx1"] {
            code.push(build(target, "XXLOR", copy.part(target, pair)?.part(target, vector)?));
        }
    }
    if is_in(copy.to, "accrc") {
        code.push(in_place("XXMTACC", copy.to));
    }
    if is_in(copy.from, "accrc") && !copy.kills && !target.overlap(copy.to, copy.from) {
        code.push(in_place("XXMTACC", copy.from));
    }
    Some(code)
}
