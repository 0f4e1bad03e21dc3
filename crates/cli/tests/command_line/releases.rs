//! What other releases of LLVM print, and how LLVM 22 spells it.

use crate::reading::{assert_noted, code, open};
use crate::support::lanescope;

/// Each case is an instruction as it was written, then as it is printed.
#[track_caller]
fn check(flags: &str, cases: &[(&str, &str)]) {
    for (written, expected) in cases {
        let text = format!("# RUN: llc {flags} %s\nname: f\nbody: |\n  bb.0:\n    {written}\n");
        let printed = code(&text);
        assert_eq!(printed.lines().last(), Some(*expected));
        assert_eq!(open(&text).notes.is_empty(), written == expected, "a change, and only a change, is noted");
    }
}

#[test]
fn renamed_opcodes_classes_and_masks() {
    check(
        "-mtriple=x86_64",
        &[
            ("RETQ", "RET64"),
            ("$xmm0 = VEXTRACTF32x4Zrr $zmm0, 1", "$xmm0 = VEXTRACTF32X4Zrri $zmm0, 1"),
            ("$k0 = KANDWrr $k1, $k2", "$k0 = KANDWkk $k1, $k2"),
            ("$al = SETNEr implicit $eflags", "$al = SETCCr 5, implicit $eflags"),
            ("$eax = CMOVL32rr $eax, $ecx, implicit $eflags", "$eax = CMOV32rr $eax, $ecx, 12, implicit $eflags"),
            ("$eax = BSF32rr $ecx, implicit-def $eflags", "$eax = BSF32rr undef $eax, $ecx, implicit-def $eflags"),
        ],
    );
    check("-mtriple=riscv64", &[("%0:gprs07 = IMPLICIT_DEF", "%0:sr07 = IMPLICIT_DEF")]);
    check(
        "-mtriple=amdgcn -mcpu=gfx900",
        &[
            ("%0:vgpr_lo16 = IMPLICIT_DEF", "%0:vgpr_16 = IMPLICIT_DEF"),
            ("$vcc = SI_CALL $vcc, 0, csr_amdgpu_highregs", "$vcc = SI_CALL $vcc, 0, csr_amdgpu"),
            (
                "$vgpr0 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, 0, 4, 1, 0, 2, implicit $exec",
                "$vgpr0 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, 0, 4, 1, 2, implicit $exec",
            ),
        ],
    );
}

#[test]
fn operands_that_came_or_went() {
    check(
        "-mtriple=aarch64",
        &[
            ("FCMPSrr $s0, $s1, implicit-def $nzcv", "FCMPSrr $s0, $s1, implicit-def $nzcv, implicit $fpcr"),
            ("%0:gpr64 = SUBREG_TO_REG $w0, %subreg.sub_32", "%0:gpr64 = SUBREG_TO_REG 0, $w0, %subreg.sub_32"),
            ("undef %0.qsub1_then_dsub:qq = COPY $d0", "undef %0.dsub1:qq = COPY $d0"),
            ("$x0 = lr-split COPY $x1", "$x0 = COPY $x1"),
        ],
    );
    check(
        "-mtriple=riscv64 -mattr=+v",
        &[
            (
                "%0:vr = PseudoVADD_VV_M1 $v1, $v2, 4, 5",
                "%0:vr = PseudoVADD_VV_M1 $noreg, $v1, $v2, 4, 5 /* e32 */, 3 /* ta, ma */",
            ),
            (
                "$x0 = PseudoVSETVLIX0 $x0, 81 /* e32, m2, ta, mu */, implicit-def $vl, implicit-def $vtype, implicit $vl",
                "$x0 = PseudoVSETVLIX0X0 $x0, 81 /* e32, m2, ta, mu */, implicit-def $vl, implicit-def $vtype, implicit $vl",
            ),
            (
                "%0:vr = PseudoVMERGE_VIM_M1 $v1, 9, $v0, 4, 5",
                "%0:vrnov0 = PseudoVMERGE_VIM_M1 $noreg, $v1, 9, $v0, 4, 5 /* e32 */",
            ),
            (
                "$v0 = PseudoVLE8_V_M1_TU $v0, $x1, 4, 3",
                "$v0 = PseudoVLE8_V_M1 $v0, $x1, 4, 3 /* e8 */, 2 /* tu, ma */",
            ),
            (
                "%0:vr = PseudoVFADD_VF32_M1 $v1, $f0_f, $x1, 5",
                "%0:vr = PseudoVFADD_VFPR32_M1_E32 $noreg, $v1, $f0_f, 7, $x1, 5 /* e32 */, 3 /* ta, ma */",
            ),
            (
                "%0:vr = PseudoVAADD_VV_M1 $v1, $v2, 4, 5",
                "%0:vr = PseudoVAADD_VV_M1 $noreg, $v1, $v2, 0, 4, 5 /* e32 */, 3 /* ta, ma */",
            ),
            (
                "$v0 = PseudoVREDSUM_VS_M1 $v0, $v1, $v2, 4, 6",
                "$v0 = PseudoVREDSUM_VS_M1_E64 $v0, $v1, $v2, 4, 6 /* e64 */, 2 /* tu, ma */",
            ),
            ("%0:vr = PseudoVMAND_MM_MF2 $v1, $v2, 4, 0", "%0:vr = PseudoVMAND_MM_B16 $v1, $v2, 4, 0 /* e8 */"),
        ],
    );
}

#[test]
fn the_lane_mask_of_a_live_in_is_doubted_in_a_dump_and_not_in_a_file() {
    let blocks = "bb.0:\n    liveins: $d2:16\n    $r0 = A2_tfrsi 0\n";
    assert!(code(&format!("name: f\nbody: |\n  {blocks}")).contains("$d2:0x0000000000000010"));
    assert!(
        code(&format!("# Machine code for function f: TracksLiveness\n{blocks}# End machine code for function f."))
            .contains("$d2\n")
    );
}

#[test]
fn the_words_of_an_inline_asm_flag_win_over_its_number() {
    let current = "INLINEASM &\"\", 9 /* sideeffect mayload attdialect */, 2818058 /* regdef:GPR32common */, def $w0, \
                   2147483657 /* reguse tiedto:$0 */, $w0(tied-def 3), 262158 /* mem:m */, $x1";
    let spelt_out = "INLINEASM &\"\", sideeffect mayload attdialect, regdef:GPR32common, def $w0, reguse tiedto:$0, \
                     $w0(tied-def 3), mem:m, $x1";
    let dumped = "INLINEASM &\"\" [sideeffect] [mayload] [attdialect], $0:[regdef:GPR32common], def $w0, \
                  $1:[reguse tiedto:$0], $w0(tied-def 3), $2:[mem:m], $x1";
    let older = current.replace("2818058", "655370").replace("262158", "196622");
    check("-mtriple=aarch64", &[(current, current), (&older, current)]);
    for written in [spelt_out, dumped] {
        assert_eq!(code(&format!("{written}\nRET_ReallyLR\n")).lines().nth(2), Some(current));
    }
}

#[test]
fn types_and_literals_of_later_releases() {
    check(
        "-mtriple=aarch64",
        &[
            ("$q0 = LDRQui $x0, 0 :: (load (<4 x f32>))", "$q0 = LDRQui $x0, 0 :: (load (<4 x s32>))"),
            ("%0:_(f32) = G_FCONSTANT float -inf", "%0:_(s32) = G_FCONSTANT float 0xFFF0000000000000"),
            ("%0:_(f64) = G_FCONSTANT double +qnan", "%0:_(s64) = G_FCONSTANT double 0x7FF8000000000000"),
            ("%0:_(s32) = G_FCONSTANT float f0x3F800000", "%0:_(s32) = G_FCONSTANT float 0x3FF0000000000000"),
            ("%0:_(s32) = G_FCONSTANT float 1.000000e-01", "%0:_(s32) = G_FCONSTANT float 0x3FB99999A0000000"),
            ("%0:_(s32) = G_FCONSTANT float 5.000000e-01", "%0:_(s32) = G_FCONSTANT float 5.000000e-01"),
        ],
    );
}

#[test]
fn yaml_keys_of_other_releases() {
    let text = "name: f
hasEHCatchret: true
frameInfo:
  adjustsStack: false
  framePointerPolicy: none
  savePoint: '%bb.0'
  restorePoint: ''
stack:
  - { id: 0, size: 4, stack-id: 0, di-variable: '', callee-saved-register: '%rbx' }
body: |
  bb.0 (address-taken, max-bytes-for-alignment 4):
    ADJCALLSTACKDOWN64 0, 0, implicit-def %rsp, implicit-def %eflags, implicit %rsp
";
    let printed = lanescope("-run-pass=none", text).success().stdout;
    let lines = [
        "hasEHContTarget: true",
        "adjustsStack:    true",
        "savePoint:\n    - point:           '%bb.0'\n",
        "stack-id: default, callee-saved-register: '$rbx'",
        "bb.0 (machine-block-address-taken):",
        "ADJCALLSTACKDOWN64 0, 0, 0, implicit-def $rsp, implicit-def $eflags, implicit-def $ssp, \
         implicit $rsp, implicit $ssp",
    ];
    assert!(lines.iter().all(|line| printed.contains(line)), "{printed}");
}

pub const DUMP_OF_2017: &str = "# Machine code for function f: IsSSA, TracksLiveness
Frame Objects:
  fi#-1: size=4, align=8, fixed, at location [SP]
Function Live Ins: %X0 in %vreg0

BB#0: derived from LLVM BB %entry
    Live Ins: %X0
\t%vreg0<def> = COPY %X0; GPR64:%vreg0
\t%vreg1<def> = LDRWui <fi#-1>, 0; mem:Volatile LD4[FixedStack-1](align=8) GPR32:%vreg1
\t%vreg2<def> = SUBREG_TO_REG 0, %vreg1<kill>, sub_32; GPR64:%vreg2 GPR32:%vreg1
\t%vreg3<def,tied1> = MOVKXi %vreg2<tied0>, 1, 48; GPR64:%vreg3,%vreg2
\t%WZR<def,dead> = SUBSWrr %vreg3:sub_32, %vreg0:sub_32<undef>, %NZCV<imp-def>; GPR64:%vreg3,%vreg0
\tBcc 1, <BB#1>, %NZCV<imp-use,kill>
    Successors according to CFG: BB#1(0x80000000 / 0x80000000 = 100.00%)

BB#1: derived from LLVM BB %tail
    Predecessors according to CFG: BB#0
\tTCRETURNdi <ga:@g>, 0, %SP<imp-use>

# End machine code for function f.
";

#[test]
fn the_dump_syntax_from_before_2018() {
    let expected = "bb.0:
liveins: $x0
%0:gpr64 = COPY $x0
%1:gpr32 = LDRWui %fixed-stack.0, 0 :: (volatile load (s32))
%2:gpr64 = SUBREG_TO_REG 0, killed %1, %subreg.sub_32
%3:gpr64 = MOVKXi %2, 1, 48
dead $wzr = SUBSWrr %3.sub_32, undef %0.sub_32, implicit-def $nzcv
Bcc 1, %bb.1, implicit killed $nzcv
bb.1:
TCRETURNdi @g, 0, implicit $sp
";
    assert_eq!(code(DUMP_OF_2017), expected);
}

#[test]
fn a_shortened_mask_is_named_whichever_release_printed_it() {
    let vectors =
        ["b", "d", "h"].map(|file| (8..16).map(|number| format!(" ${file}{number}")).collect::<String>()).concat();
    let call = |mask: &str| format!("BL @g, <regmask $fp $lr{mask} more...>, implicit-def $lr, implicit $sp\n");
    let current = call(&format!(" $wzr $wzr_hi $xzr{vectors} $s8 $s9 $s10 $s11 and 92"));
    let older = call(&format!("{vectors} $s8 $s9 $s10 $s11 $s12 $s13 $s14 and 53"));
    for text in [&current, &older] {
        assert!(code(text).contains("@g, csr_aarch64_aapcs,"), "{}", code(text));
    }
    assert_noted(&open(&older.replace("and 53", "and 50")), "is taken for csr_aarch64_aapcs");
    assert!(code("BL @g, <regmask $x3 $w3>\n").contains("CustomRegMask($w3,$x3)"));
}
