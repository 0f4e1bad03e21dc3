//! The instructions that copy Hexagon's registers.

use lanescope_machine::hooks::Copies;
use lanescope_machine::{Named, PhysicalCopy, in_safe_order};
use lanescope_mir::{Function, Inst};
use lanescope_target::Target;

use super::Hexagon;

impl Copies for Hexagon {
    fn pointer_class(&self, _target: &Target) -> Option<&'static str> {
        Some("intregs")
    }

    fn expand_copy(&self, function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
        expand(&function.target, copy)
    }
}

const MOVES: [(&str, &str, &str); 9] = [
    ("intregs", "intregs", "A2_tfr"),
    ("doubleregs", "doubleregs", "A2_tfrp"),
    ("predregs", "intregs", "C2_tfrrp"),
    ("intregs", "predregs", "C2_tfrpr"),
    ("ctrregs", "intregs", "A2_tfrrcr"),
    ("intregs", "ctrregs", "A2_tfrcrr"),
    ("ctrregs64", "doubleregs", "A4_tfrpcp"),
    ("doubleregs", "ctrregs64", "A4_tfrcpp"),
    ("hvxvr", "hvxvr", "V6_vassign"),
];

/// A predicate is copied by combining it with itself.
const COMBINATIONS: [(&str, &str, &str); 2] = [("predregs", "predregs", "C2_or"), ("hvxqr", "hvxqr", "V6_pred_and")];

pub fn expand(target: &Target, copy: PhysicalCopy) -> Option<Vec<Inst>> {
    if copy.is(target, "hvxvqr", "hvxvqr") {
        let pairs = in_safe_order(target, vec![copy.part(target, "wsub_lo")?, copy.part(target, "wsub_hi")?])?;
        return pairs.into_iter().map(|pair| single(target, pair)).collect();
    }
    Some(vec![single(target, copy)?])
}

fn single(target: &Target, copy: PhysicalCopy) -> Option<Inst> {
    if target.is_artificial(copy.to) {
        return Some(target.build("KILL", [copy.result(), copy.source()]));
    }
    if copy.is(target, "hvxwr", "hvxwr") {
        let (high, low) = (copy.part(target, "vsub_hi")?, copy.part(target, "vsub_lo")?);
        return Some(target.build("V6_vcombine", [copy.result(), high.source(), low.source()]));
    }
    match copy.look_up(target, &COMBINATIONS) {
        Some(opcode) => Some(target.build(opcode, [copy.result(), copy.without_kill().source(), copy.source()])),
        None => Some(target.build(copy.look_up(target, &MOVES)?, [copy.result(), copy.source()])),
    }
}
