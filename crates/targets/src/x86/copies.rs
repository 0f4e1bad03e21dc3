//! The instructions that copy X86's registers. The flags and the x87 stack have passes of their own in `llc`.

use lanescope_machine::hooks::Copies;
use lanescope_machine::{MoveForm, Named, PhysicalCopy};
use lanescope_mir::{Function, Inst};
use lanescope_target::Target;

use super::{X86, moves};

impl Copies for X86 {
    fn pointer_class(&self, target: &Target) -> Option<&'static str> {
        Some(if target.has_feature("64bit-mode") { "gr64" } else { "gr32" })
    }

    fn expand_copy(&self, function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
        expand(&function.target, copy)
    }

    fn can_encode(&self, target: &Target, inst: &Inst) -> bool {
        !moves::has_high_byte_and_prefix(target, inst)
    }

    fn move_form(&self, target: &Target, inst: &Inst) -> Option<MoveForm> {
        moves::form(target, inst)
    }
}

type Row = (&'static str, &'static str, &'static str);

/// Each table serves if the target has the feature. The first row that fits wins.
const MOVES: [(&str, &[Row]); 4] = [
    ("avx512vl", &[("vr128x", "vr128x", "VMOVAPSZ128rr"), ("vr256x", "vr256x", "VMOVAPSZ256rr")]),
    (
        "avx512bw",
        &[
            ("vk16", "vk16", "KMOVQkk"),
            ("vk16", "gr64", "KMOVQkr"),
            ("vk16", "gr32", "KMOVDkr"),
            ("gr64", "vk16", "KMOVQrk"),
            ("gr32", "vk16", "KMOVDrk"),
        ],
    ),
    (
        "avx512f",
        &[
            ("vr512", "vr512", "VMOVAPSZrr"),
            ("vk16", "vk16", "KMOVWkk"),
            ("vk16", "gr32", "KMOVWkr"),
            ("gr32", "vk16", "KMOVWrk"),
            ("vr128x", "gr64", "VMOV64toPQIZrr"),
            ("vr128x", "gr32", "VMOVDI2PDIZrr"),
            ("gr64", "vr128x", "VMOVPQIto64Zrr"),
            ("gr32", "vr128x", "VMOVPDI2DIZrr"),
        ],
    ),
    (
        "avx",
        &[
            ("vr128", "vr128", "VMOVAPSrr"),
            ("vr256", "vr256", "VMOVAPSYrr"),
            ("vr128", "gr64", "VMOV64toPQIrr"),
            ("vr128", "gr32", "VMOVDI2PDIrr"),
            ("gr64", "vr128", "VMOVPQIto64rr"),
            ("gr32", "vr128", "VMOVPDI2DIrr"),
        ],
    ),
];

const BASIC_MOVES: [Row; 12] = [
    ("gr64", "gr64", "MOV64rr"),
    ("gr32", "gr32", "MOV32rr"),
    ("gr16", "gr16", "MOV16rr"),
    ("gr8", "gr8", "MOV8rr"),
    ("vr128", "vr128", "MOVAPSrr"),
    ("vr128", "gr64", "MOV64toPQIrr"),
    ("vr128", "gr32", "MOVDI2PDIrr"),
    ("gr64", "vr128", "MOVPQIto64rr"),
    ("gr32", "vr128", "MOVPDI2DIrr"),
    ("vr64", "vr64", "MMX_MOVQ64rr"),
    ("vr64", "gr64", "MMX_MOVD64to64rr"),
    ("gr64", "vr64", "MMX_MOVD64from64rr"),
];

pub fn expand(target: &Target, copy: PhysicalCopy) -> Option<Vec<Inst>> {
    if let Some(masks) = copy.members(target, "sub_mask_") {
        return Some(masks.into_iter().map(|mask| expand(target, mask)).collect::<Option<Vec<_>>>()?.concat());
    }
    let direct = |copy: PhysicalCopy| Some(target.build(opcode(target, copy)?, [copy.result(), copy.source()]));
    // Without AVX-512VL, the upper sixteen vector registers can only be moved whole.
    let whole = || copy.widened(target, "sub_xmm", "vr512").widened(target, "sub_ymm", "vr512");
    Some(vec![direct(copy).or_else(|| direct(whole()))?])
}

fn opcode(target: &Target, copy: PhysicalCopy) -> Option<&'static str> {
    // `$ah` and its like cannot be encoded in an instruction that has a REX prefix.
    let has_high_byte = copy.is(target, "gr8_abcd_h", "gr8") || copy.is(target, "gr8", "gr8_abcd_h");
    if has_high_byte && target.has_feature("64bit-mode") {
        return copy.is(target, "gr8_norex", "gr8_norex").then_some("MOV8rr_NOREX");
    }
    let available = MOVES.iter().filter(|(feature, _)| target.has_feature(feature)).map(|&(_, rows)| rows);
    available.chain([&BASIC_MOVES[..]]).find_map(|rows| copy.look_up(target, rows))
}
