//! Opcodes, classes and masks that other releases call otherwise.
//!
//! A rule only proposes a name. It counts if the pack has that name, and lacks the one in the text.

use std::sync::LazyLock;

use lanescope_mir::{NameKind, Operand};
use lanescope_target::{LaneMask, Opcode, Pack, SubReg};
use regex_lite::Regex;

use super::{Site, riscv};
use crate::note::NoteKind;
use crate::text::regex;

/// The pack, a pattern, and what replaces it.
type Rule = (&'static str, &'static str, &'static str);

const OPCODES: &[Rule] = &[
    ("", "^CompilerBarrier$", "MEMBARRIER"),
    ("", r"^Pseudo(RVV|ARM)InitUndef\w+", "INIT_UNDEF"),
    ("aarch64", "_(UNDEF|ZERO)_([BHSD])$", "_${2}_$1"),
    ("aarch64", "_(NAME|REAL)$", ""),
    ("aarch64", "^([SU]DOT_ZZZI?)_S$", "${1}_BtoS"),
    ("aarch64", "^([SU]DOT_ZZZI?)_D$", "${1}_HtoD"),
    ("aarch64", "^AUT$", "AUTx16x17"),
    ("amdgpu", "^S_SETPC_B64_return_gfx$", "S_SETPC_B64_return"),
    ("arm", "^(t2)?MOVsra_(flag|glue)$", "${1}ASRs1"),
    ("arm", "^(t2)?MOVsrl_(flag|glue)$", "${1}LSRs1"),
    ("arm", "^(MVE_VMLAS?_qr)_[su]", "${1}_i"),
    ("riscv", "_AQ_RL$", "_AQRL"),
    ("riscv", r"^Pseudo(VMV\dR_V)$", "$1"),
    ("riscv", r"^PseudoVSPILL_M(\d)$", "VS${1}R_V"),
    ("riscv", r"^PseudoVRELOAD_M(\d)$", "VL${1}RE8_V"),
    ("riscv", "_TU$", ""),
    ("riscv", "(_[VW]?F)(16|32|64)", "${1}PR$2"),
    ("riscv", r"^(PseudoVF?MV_(S_\w+?|\w+_S))_MF?\d$", "$1"),
    ("x86", "^RETQ$", "RET64"),
    ("x86", "^RETL$", "RET32"),
    ("x86", "^RETIQ$", "RETI64"),
    ("x86", "^RETIL$", "RETI32"),
    ("x86", "^PUSHi32$", "PUSH32i"),
    ("x86", "^PUSHi16$", "PUSH16i"),
    ("x86", "(rr|rm|mr)(b?(kz?)?(_Int|_REV)?)$", "${1}i$2"),
    ("x86", "_Int(kz?)$", "${1}_Int"),
    ("x86", r"(\d)x(\d)", "${1}X$2"),
    ("x86", "^(K[A-Z]+)rr$", "${1}kk"),
    ("x86", "^(KSHIFT[A-Z]+)ri$", "${1}ki"),
    ("x86", "rmib(k?)$", "rmbi$1"),
    ("x86", "^(V?AESKEYGENASSIST)128", "$1"),
    ("x86", r"^(VBROADCAST[FI]\d+X\d)rm", "${1}Zrm"),
    ("x86", r"^(VFPCLASS\w+Z\d*)r([rm]b?)", "$1${2}i"),
    ("x86", r"^(VPMOV[BWDQ]2MZ\d*)rr$", "${1}kr"),
    ("x86", r"^(VPMOVM2[BWDQ]Z\d*)rr$", "${1}rk"),
    ("x86", r"^(VPDP[A-Z]+\d*)([rm])", "${1}r$2"),
    ("x86", r"^(VPERM[IT]2[A-Z]+)(\d*r[rm])", "${1}Z$2"),
    ("x86", "^(VP?BLENDV[A-Z]+r[rm])$", "${1}r"),
    ("x86", "^(V?ROUND[PS][SD]Y?)([rm])", "$1${2}i"),
    ("x86", "^(VRNDSCALES[SDH]Z)([rm])", "${1}r${2}i"),
];

const CLASSES: &[Rule] = &[
    // A class that TableGen derives is a part of the one whose name it starts with.
    ("", r"^(\w+)_(with|and)_\w+$", "$1"),
    ("aarch64", "^rtcgpr64$", "tcgprx16x17"),
    ("amdgpu", "^vgpr_(lo|hi)16$", "vgpr_16"),
    ("riscv", "^gprs07$", "sr07"),
    ("riscv", "^vm$", "vr"),
    ("riscv", "^gprf64$", "gpr"),
    ("riscv", "^gprpf64$", "gprpair"),
];

const MASKS: &[Rule] = &[("amdgpu", "_highregs", ""), ("amdgpu", "_with_agprs$", "_gfx90ainsts")];

/// X86's condition codes, by number. Until 2019 they were part of the opcode.
const CONDITIONS: [&str; 16] = ["O", "NO", "B", "AE", "E", "NE", "BE", "A", "S", "NS", "P", "NP", "L", "GE", "LE", "G"];

struct Rules(Vec<(&'static str, Regex, &'static str)>);

impl Rules {
    fn new(rules: &[Rule]) -> Self {
        Self(
            rules
                .iter()
                .map(|&(pack, pattern, new)| (pack, Regex::new(pattern).expect("our patterns are valid"), new))
                .collect(),
        )
    }

    /// What one rule, or up to three in turn, make of `name`: the fewest first.
    fn proposals(&self, pack: &Pack, name: &str) -> Vec<String> {
        let rules = || self.0.iter().filter(|(owner, ..)| owner.is_empty() || *owner == pack.name);
        let (mut names, mut done) = (vec![name.to_owned()], 0);
        for _ in 0..3 {
            let (round, end) = (names[done..].to_vec(), names.len());
            for new in round.iter().flat_map(|name| rules().map(move |(_, pattern, new)| pattern.replace(name, *new))) {
                if !names.iter().any(|known| *known == new) {
                    names.push(new.into_owned());
                }
            }
            done = end;
        }
        names
    }
}

/// LLVM 22's name for one that the pack lacks.
pub(crate) fn current(pack: &Pack, kind: NameKind, name: &str) -> Option<String> {
    static CLASS_RULES: LazyLock<Rules> = LazyLock::new(|| Rules::new(CLASSES));
    static MASK_RULES: LazyLock<Rules> = LazyLock::new(|| Rules::new(MASKS));
    match kind {
        NameKind::Class => {
            CLASS_RULES.proposals(pack, name).into_iter().find(|new| pack.class_names.find(new).is_some())
        }
        NameKind::CallMask => {
            MASK_RULES.proposals(pack, name).into_iter().find(|new| pack.mask_names.find(new).is_some())
        }
        NameKind::SubRegIndex => derived_index(pack, name).map(|index| pack.sub_reg_names[index].to_owned()),
        NameKind::Type => Some(super::literals::scalars(name).into_owned()),
        NameKind::Register => None,
    }
}

/// TableGen names an index that the target does not: `qsub1_then_dsub` for a part of a part, and `A_B` for two parts
/// side by side. A later release may have given it a name of its own, such as `dsub1`.
fn derived_index(pack: &Pack, name: &str) -> Option<SubReg> {
    /// No index has more, and each takes a search.
    const MAX_WORDS: usize = 64;
    let words: Vec<_> = name.split('_').collect();
    let (mut rest, mut parts) = (Some(&words[..]).filter(|words| words.len() <= MAX_WORDS)?, Vec::new());
    while !rest.is_empty() {
        let outer = if rest[0] == "then" { parts.pop() } else { None };
        rest = &rest[usize::from(outer.is_some())..];
        let known = |length| Some((pack.sub_reg_names.find(&rest[..length].join("_"))?, length));
        let (inner, length) = (1..=rest.len()).rev().find_map(known)?;
        parts.push(Some(outer.map_or(inner, |outer| pack.compose(outer, inner))).filter(|index| index.is_part())?);
        rest = &rest[length..];
    }
    if let [index] = *parts {
        return Some(index);
    }
    let lanes: LaneMask = parts.iter().map(|&index| pack.lanes(index)).collect();
    pack.sub_reg_names.iter().map(|(index, _)| index).find(|&index| pack.lanes(index) == lanes)
}

/// Gives an opaque instruction the opcode that its name has become, and says whether there is one.
pub(super) fn rename_opcode(site: &mut Site) -> bool {
    static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::new(OPCODES));
    let (old, pack) = (site.name(), site.function.target.pack.clone());
    let mut proposals = RULES.proposals(&pack, &old);
    if pack.name == "riscv" {
        proposals.extend(proposals.clone().iter().flat_map(|name| riscv::proposals(name, site.inst())));
    }
    let renamed = proposals.iter().find_map(|name| pack.opcode_names.find(name));
    let Some(opcode) = renamed.or_else(|| split_condition(site, &pack, &old)) else { return false };
    site.set_opcode(opcode);
    site.note(NoteKind::Repaired, format!("the opcode '{old}' is '{}' in LLVM 22", site.name()));
    if pack.name == "riscv" {
        riscv::add_operands(site, &old);
    }
    true
}

/// `JNE_1 %bb.2` becomes `JCC_1 %bb.2, 5`.
fn split_condition(site: &mut Site, pack: &Pack, name: &str) -> Option<Opcode> {
    let found =
        regex!(r"^(J|SET|CMOV)([A-Z]+)(_[14]|[rm]|\d\dr[rm])$").captures(name).filter(|_| pack.name == "x86")?;
    let condition = CONDITIONS.iter().position(|&code| code == &found[2])?;
    let opcode =
        pack.opcode_names.find(&[&found[1], if &found[1] == "CMOV" { "" } else { "CC" }, &found[3]].concat())?;
    site.edit(|inst| inst.insert_operand(inst.explicit_operand_count(), Operand::number(condition as i64)));
    Some(opcode)
}
