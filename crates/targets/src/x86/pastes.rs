//! X86's names in other releases, and the subtarget that a text's names call for.

use lanescope_machine::hooks::{Pastes, Renaming, Subtarget};
use lanescope_machine::repair::{Repair, pattern};

/// The condition codes, by number. Until 2019 they were part of the opcode.
const CONDITIONS: [&str; 16] = ["O", "NO", "B", "AE", "E", "NE", "BE", "A", "S", "NS", "P", "NP", "L", "GE", "LE", "G"];

impl Pastes for super::X86 {
    fn subtarget(&self, _: &str, has: &dyn Fn(&str) -> bool) -> Subtarget {
        let is_narrow = has(r"\$esp|RET32|RETL") && !has(r"\$r[a-z0-9]|:gr64");
        let features = if has(r"\$zmm|\$k\d|\$[xy]mm(1[6-9]|[23]\d)|:vr512|:vk|:[vf]r\d+x") {
            "+avx512vl,+avx512bw,+avx512dq"
        } else if has(r"V[A-Z]+.*[rm]|\$ymm|:vr256") {
            "+avx2"
        } else {
            ""
        };
        Subtarget { triple: is_narrow.then_some("i686-linux-gnu"), cpu: "", features }
    }

    fn opcode_renamings(&self) -> &'static [Renaming] {
        &[
            ("^RETQ$", "RET64"),
            ("^RETL$", "RET32"),
            ("^RETIQ$", "RETI64"),
            ("^RETIL$", "RETI32"),
            ("^PUSHi32$", "PUSH32i"),
            ("^PUSHi16$", "PUSH16i"),
            ("(rr|rm|mr)(b?(kz?)?(_Int|_REV)?)$", "${1}i$2"),
            ("_Int(kz?)$", "${1}_Int"),
            (r"(\d)x(\d)", "${1}X$2"),
            ("^(K[A-Z]+)rr$", "${1}kk"),
            ("^(KSHIFT[A-Z]+)ri$", "${1}ki"),
            ("rmib(k?)$", "rmbi$1"),
            ("^(V?AESKEYGENASSIST)128", "$1"),
            (r"^(VBROADCAST[FI]\d+X\d)rm", "${1}Zrm"),
            (r"^(VFPCLASS\w+Z\d*)r([rm]b?)", "$1${2}i"),
            (r"^(VPMOV[BWDQ]2MZ\d*)rr$", "${1}kr"),
            (r"^(VPMOVM2[BWDQ]Z\d*)rr$", "${1}rk"),
            (r"^(VPDP[A-Z]+\d*)([rm])", "${1}r$2"),
            (r"^(VPERM[IT]2[A-Z]+)(\d*r[rm])", "${1}Z$2"),
            ("^(VP?BLENDV[A-Z]+r[rm])$", "${1}r"),
            ("^(V?ROUND[PS][SD]Y?)([rm])", "$1${2}i"),
            ("^(VRNDSCALES[SDH]Z)([rm])", "${1}r${2}i"),
        ]
    }

    /// `JNE_1 %bb.2` becomes `JCC_1 %bb.2, 5`.
    fn split_opcode(&self, name: &str) -> Option<(String, i64)> {
        let found = pattern(r"^(J|SET|CMOV)([A-Z]+)(_[14]|[rm]|\d\dr[rm])$").captures(name)?;
        let condition = CONDITIONS.iter().position(|&code| code == &found[2])?;
        Some(([&found[1], if &found[1] == "CMOV" { "" } else { "CC" }, &found[3]].concat(), condition as i64))
    }

    fn fit_operands(&self, repair: &mut Repair, _: &str) {
        if pattern(r"^(BS[FR]\d\dr[rm])$").is_match(&repair.name()) {
            repair.add_undefined_source();
        }
    }
}
