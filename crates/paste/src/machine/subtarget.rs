//! Which triple, CPU and features the names in a text call for. What matters are those that change the size of a
//! register or reserve it.

use lanescope_target::TargetSpec;
use lanescope_target::catalog::Entry;

use super::Vocabulary;
use crate::text::regex;

pub(super) fn guess(names: &Vocabulary, target: &Entry) -> TargetSpec {
    // One text to search, in which each kind of name has its mark.
    let kinds = [("", &names.opcodes), ("$", &names.registers), (":", &names.classes), ("(", &names.sizes)];
    let text: String =
        kinds.iter().flat_map(|&(mark, names)| names.iter().flat_map(move |name| [mark, name, "\n"])).collect();
    macro_rules! has {
        ($pattern:literal) => {
            regex!(concat!("(?m)^(", $pattern, ")")).is_match(&text)
        };
    }
    let usual = target.triple;
    let (triple, cpu, features) = match target.name {
        "aarch64" if has!(r"\$za|:mpr|:zpr[24](mul|strided)") => (usual, "", "+sve2,+sme2"),
        "aarch64" if has!(r"\$[zp]\d|:[zp]pr") => (usual, "", "+sve2"),
        "amdgpu" if has!(r".*_(t16|fake16)") => (usual, "gfx1100", ""),
        "amdgpu" if has!(r"\$exec_lo|S_\w+_(SAVEEXEC_B32|B32_term)") && !has!(r"\$exec_hi|S_\w+_B64_term") => {
            (usual, "gfx1030", "")
        }
        "amdgpu" if has!(r"\$vcc_lo") && !has!(r"\$vcc(_hi)?$") => (usual, "gfx1030", ""),
        "amdgpu" if has!(r":\w+_align2") => (usual, "gfx90a", ""),
        "amdgpu" if has!(r"\$agpr|:agpr|:areg") => (usual, "gfx908", ""),
        "amdgpu" => (usual, "gfx900", ""),
        "arm" if has!("MVE_|:mq+pr") => ("thumbv8.1m.main-none-eabi", "", "+mve.fp"),
        "arm" if has!("t2") => (usual, "", "+neon"),
        "arm" if has!("t[A-Z]") && has!(":tgpr") && !has!("V|:[rdsq]pr|:rgpr") => ("thumbv6m-none-eabi", "", ""),
        "arm" if has!("t[A-Z]") => (usual, "", "+neon"),
        "arm" => ("armv7-linux-gnueabihf", "", "+neon"),
        "hexagon" if has!("V6_|:hvx") && has!(r"\(512$") => (usual, "hexagonv68", "+hvxv68,+hvx-length64b"),
        "hexagon" if has!(r"V6_|:hvx|\$[vwq]\d") => (usual, "hexagonv68", "+hvxv68,+hvx-length128b"),
        "loongarch" => (usual, "", "+d,+lasx"),
        "mips" if has!(r":gpr64|\$\w+_64$") => ("mips64-linux-gnuabi64", "", ""),
        "powerpc" if has!(r"\$r1$|BLR$") && !has!(r"\$x\d|:g8rc|BLR8") => ("powerpc-linux-gnu", "", ""),
        "riscv" => {
            let is_narrow = has!("[LS]W$") && !has!(r"([LS]D|LWU|(ADDI?|SUB|MUL|DIVU?|REMU?|S[LR][LA]I?)W|\w+_UW)$");
            let features = if has!(r"PseudoV|:v[rm]|\$v\d") { "+m,+a,+f,+d,+v" } else { "+m,+a,+f,+d" };
            (if is_narrow { "riscv32-unknown-elf" } else { usual }, "", features)
        }
        "systemz" if has!(r":vr\d|\$v\d") => (usual, "z13", ""),
        "x86" => {
            let is_narrow = has!(r"\$esp|RET32|RETL") && !has!(r"\$r[a-z0-9]|:gr64");
            let features = match () {
                () if has!(r"\$zmm|\$k\d|\$[xy]mm(1[6-9]|[23]\d)|:vr512|:vk|:[vf]r\d+x") => {
                    "+avx512vl,+avx512bw,+avx512dq"
                }
                () if has!(r"V[A-Z]+.*[rm]|\$ymm|:vr256") => "+avx2",
                () => "",
            };
            (if is_narrow { "i686-linux-gnu" } else { usual }, "", features)
        }
        _ => (usual, "", ""),
    };
    TargetSpec { triple: triple.to_owned(), cpu: cpu.to_owned(), features: features.to_owned() }
}
