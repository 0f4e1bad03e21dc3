//! Hexagon's predicated instructions, which run only if a predicate register is true, or only if it is false.

use lanescope_mir::Inst;
use lanescope_target::{Opcode, Target};

/// The bits of an opcode's target flags.
const PREDICATED: u64 = 1 << 10;
const RUNS_IF_FALSE: u64 = 1 << 11;

/// The value of the predicate for which `inst` runs, if it is predicated.
pub fn sense_of(target: &Target, inst: &Inst) -> Option<bool> {
    let flags = target.opcode(inst.opcode()).target_flags;
    (flags & PREDICATED != 0).then_some(flags & RUNS_IF_FALSE == 0)
}

/// The opcode that does the same when its predicate is `sense`. Each has a `t` or an `f` in the place of the `#`.
pub fn predicated_opcode(target: &Target, name: &str, sense: bool) -> Option<Opcode> {
    let (group, operation) = name.split_once('_')?;
    let pattern = match (group, operation) {
        ("A2", "tfr" | "tfrp") => format!("{name}#"),
        ("A2", "tfrsi") => "C2_cmovei#".to_owned(),
        ("A2", "add" | "addi" | "sub" | "and" | "or" | "xor") => format!("A2_p{operation}#"),
        ("A2", "aslh" | "asrh" | "sxtb" | "sxth" | "zxtb" | "zxth") => format!("A4_p{operation}#"),
        ("L2" | "L4" | "PS", _) => match operation.split_once('_') {
            Some((load, addressing)) => format!("{group}_p{load}#_{addressing}"),
            None => format!("L4_p{}#_abs", operation.strip_suffix("abs").or(operation.strip_suffix("gp"))?),
        },
        _ => return None,
    };
    target.opcode_names.find(&pattern.replace('#', if sense { "t" } else { "f" }))
}
