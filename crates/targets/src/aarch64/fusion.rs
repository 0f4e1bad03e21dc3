//! The pairs of instructions that AArch64 processors fuse. Matches `AArch64MacroFusion`.

use lanescope_machine::Named;
use lanescope_mir::{Function, Inst};

/// An instruction with the name of its opcode.
#[derive(Clone, Copy)]
pub struct Half<'a> {
    function: &'a Function,
    inst: &'a Inst,
    name: &'a str,
}

pub type PairTest = fn(Half, Half) -> bool;

/// Without one of these features, LLVM looks for no pairs at all.
const LEADING: [(&str, PairTest); 8] = [
    ("arith-bcc-fusion", sets_flags_for_branch),
    ("arith-cbz-fusion", feeds_zero_test),
    ("fuse-aes", is_aes_round),
    ("fuse-arith-logic", is_arithmetic_then_logic),
    ("fuse-csel", |first, second| {
        matches!(second.name, "CSELWr" | "CSELXr")
            && first.is_comparison()
            && first.name.get(4..5) == second.name.get(4..5)
    }),
    ("fuse-cset", |first, second| second.is_cset() && first.is_comparison()),
    ("fuse-adrp-add", |first, second| (first.name, second.name) == ("ADRP", "ADDXri")),
    ("fuse-literals", builds_literal),
];

const FURTHER: [(&str, PairTest); 4] = [
    ("cmp-bcc-fusion", |first, second| sets_flags_for_branch(first, second) && first.is_zero(0)),
    ("fuse-crypto-eor", |first, second| {
        second.name == "EORv16i8" && (matches!(first.name, "AESErr" | "AESDrr") || first.name.starts_with("PMULLv"))
    }),
    ("fuse-address", is_address_then_access),
    ("fuse-addsub-2reg-const1", adds_one_more),
];

pub fn pair_tests(has: impl Fn(&str) -> bool) -> Vec<PairTest> {
    let among = |table: &[(&str, PairTest)]| -> Vec<_> {
        table.iter().filter(|(feature, _)| has(feature)).map(|&(_, test)| test).collect()
    };
    let leading = among(&LEADING);
    if leading.is_empty() { leading } else { [leading, among(&FURTHER)].concat() }
}

impl<'a> Half<'a> {
    pub fn new(function: &'a Function, inst: &'a Inst) -> Self {
        Self { function, inst, name: function.target.name_of(inst) }
    }

    /// The operation and the form of `ADDSWri` are `ADDS` and `ri`. A shift by nothing counts as the form `rr`.
    fn operation(self) -> Option<(&'a str, &'a str)> {
        let (operation, form) = self.name.rsplit_once(['W', 'X'])?;
        Some((operation, if form == "rs" && self.inst.imm_at(3) == Some(0) { "rr" } else { form }))
    }

    fn is_zero(self, operand: usize) -> bool {
        let reg = self.inst.reg_at(operand).and_then(|operand| operand.reg.phys());
        reg.is_some_and(|reg| matches!(&self.function.target.register_names[reg], "wzr" | "xzr"))
    }

    fn is_comparison(self) -> bool {
        let is_plain = match self.operation() {
            Some(("SUBS", "rr" | "ri")) => true,
            Some(("SUBS", "rx" | "rx64")) => self.inst.imm_at(3) == Some(0),
            _ => false,
        };
        is_plain && self.is_zero(0)
    }

    fn is_cset(self) -> bool {
        matches!(self.name, "CSINCWr" | "CSINCXr") && self.is_zero(1) && self.is_zero(2)
    }
}

fn sets_flags_for_branch(first: Half, second: Half) -> bool {
    second.name == "Bcc" && matches!(first.operation(), Some(("ADDS" | "ANDS" | "SUBS" | "BICS", "rr" | "ri")))
}

fn feeds_zero_test(first: Half, second: Half) -> bool {
    matches!(second.name, "CBZW" | "CBZX" | "CBNZW" | "CBNZX")
        && match first.operation() {
            Some(("ADD" | "AND" | "SUB", "rr" | "ri")) => true,
            Some(("EOR" | "ORR", "rr" | "ri")) => !first.name.ends_with("rs"),
            Some(("BIC", "rr")) => first.name.ends_with("rs"),
            _ => false,
        }
}

fn is_aes_round(first: Half, second: Half) -> bool {
    matches!((first.name, second.name), ("AESErr", "AESMCrr" | "AESMCrrTied") | ("AESDrr", "AESIMCrr" | "AESIMCrrTied"))
}

fn is_arithmetic_then_logic(first: Half, second: Half) -> bool {
    let (Some((first, "rr")), Some((second, "rr"))) = (first.operation(), second.operation()) else { return false };
    match second {
        "ADD" | "SUB" | "AND" | "BIC" | "EON" | "EOR" | "ORN" | "ORR" => {
            matches!(first, "ADD" | "SUB" | "ADDS" | "SUBS")
        }
        "ADDS" | "SUBS" => matches!(first, "ADD" | "SUB"),
        _ => false,
    }
}

fn builds_literal(first: Half, second: Half) -> bool {
    match (first.name, second.name) {
        ("MOVZWi", "MOVKWi") | ("MOVZXi", "MOVKXi") => second.inst.imm_at(3) == Some(16),
        ("MOVKXi", "MOVKXi") => (first.inst.imm_at(3), second.inst.imm_at(3)) == (Some(32), Some(48)),
        _ => false,
    }
}

fn is_address_then_access(first: Half, second: Half) -> bool {
    (first.name == "ADRP" || (first.name == "ADR" && second.inst.imm_at(2) == Some(0)))
        && (second.name.starts_with("LDR") || second.name.starts_with("STR"))
        && second.name.ends_with("ui")
}

/// `a + b + 1` or `a - b - 1`.
fn adds_one_more(first: Half, second: Half) -> bool {
    second.inst.imm_at(2) == Some(1)
        && matches!(
            (first.operation(), second.operation()),
            (Some(("ADD", "rr")), Some(("ADD", "ri"))) | (Some(("SUB", "rr")), Some(("SUB", "ri")))
        )
}
