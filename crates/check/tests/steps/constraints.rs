//! What is wrong although every value is right.

use expect_test::expect;
use lanescope_check::{FindingKind, Verdict};

use crate::{edit, step};

#[test]
fn an_output_that_fails_verification() {
    let step = step("aarch64", "liveins: $x0\n STRXui $x0, $sp, 0\n STRXui $x0, $sp, 1");
    let finding = step.finds(
        &step.edited("$x0, $sp, 0", "killed $x0, $sp, 0"),
        expect!["The result fails verification: STRXui reads $x0, which is not live here: it is no live-in, or it was killed or clobbered."],
    );
    assert_eq!(finding.kind, FindingKind::Invalid);
    step.finds(
        &step.edited("$x0, $sp, 0", "$w0, $sp, 0"),
        expect!["The result fails verification: operand 0 of STRXui must be in class gpr64, and $w0 is not."],
    );
}

#[test]
fn a_tie_must_hold_once_lowering_has_begun() {
    let step =
        step("aarch64", "liveins: $x0\n %0:gpr64 = COPY $x0\n %1:gpr64 = MOVKXi %0, 1, 0\n STPXi %0, %1, $sp, 0");
    let lowered =
        "liveins: $x0\n %0:gpr64 = COPY $x0\n %1:gpr64 = COPY %0\n %1:gpr64 = MOVKXi %1, 1, 0\n STPXi %0, %1, $sp, 0";
    step.proves(&step.before).proves(lowered).finds(
        &edit(lowered, "MOVKXi %1", "MOVKXi %0"),
        expect![
            "MOVKXi writes %1, but the source that is tied to it is %0. In two-address form they must be one register."
        ],
    );
    crate::step("aarch64", lowered).finds(
        &step.before,
        expect![
            "MOVKXi writes %1, but the source that is tied to it is %0. In two-address form they must be one register."
        ],
    );
}

#[test]
fn an_implicit_tie_must_hold_too() {
    let step = step(
        "hexagon",
        "liveins: $p0, $r0, $r1\n %0:intregs = COPY $r0\n %0:intregs = A2_tfrt $p0, $r1, implicit %0(tied-def 0)\n S2_storeri_io $r1, 0, %0",
    );
    let right = "liveins: $p0, $r0, $r1\n $r0 = A2_tfrt $p0, $r1, implicit $r0(tied-def 0)\n S2_storeri_io $r1, 0, $r0";
    step.proves(right).finds(
        &right.replace("$r0 = A2", "$r2 = A2").replace("0, $r0", "0, $r2"),
        expect!["A2_tfrt writes $r2, but the source that is tied to it is $r0. In two-address form they must be one register."],
    );
}

#[test]
fn an_early_clobber_result_must_avoid_even_an_undefined_source() {
    let step = step("aarch64", "liveins: $x0\n early-clobber %0:gpr32 = STXRX undef %1:gpr64, $x0");
    step.proves("liveins: $x0\n early-clobber $w8 = STXRX undef $x9, $x0");
    let finding = step.finds("liveins: $x0\n early-clobber $w8 = STXRX undef $x8, $x0", expect!["The early-clobber result $w8 of STXRX overlaps its source undef $x8. That is not allowed, even if the source is undefined there."]);
    assert_eq!((finding.kind, finding.operand), (FindingKind::EarlyClobberOverlap, Some(1)));
}

#[test]
fn on_amdgpu_it_must_avoid_only_defined_lanes() {
    let step = step(
        "amdgcn",
        "liveins: $vgpr0\n undef %0.sub0:vreg_64 = COPY $vgpr0\n S_NOP 0, implicit-def early-clobber %1:vgpr_32, implicit %0",
    );
    let with_result =
        |result| format!("liveins: $vgpr0\n S_NOP 0, implicit-def early-clobber {result}, implicit $vgpr0_vgpr1");
    step.proves(&with_result("$vgpr1")).finds(&with_result("$vgpr0"), expect!["S_NOP reads lane sub0 of $vgpr0_vgpr1. It should be the incoming argument $vgpr0, but it holds whatever the S_NOP in bb.0 left when it clobbered the register."]);
}

#[test]
fn a_merged_tail_needs_its_registers_live_on_every_path() {
    let step = step(
        "aarch64",
        "bb.0:\n liveins: $x0, $x5\n STRXui killed $x5, $sp, 1\n CBZX $x0, %bb.2
         bb.1:\n $x5 = MOVi64imm 1\n STRXui $x5, $sp, 0\n RET_ReallyLR
         bb.2:\n STRXui undef $x5, $sp, 0\n RET_ReallyLR",
    );
    let merged = |stand_in| {
        format!(
            "bb.0:\n liveins: $x0, $x5\n STRXui killed $x5, $sp, 1\n CBZX $x0, %bb.2
             bb.1:\n $x5 = MOVi64imm 1\n B %bb.3
             bb.2:\n {stand_in}
             bb.3:\n liveins: $x5\n STRXui $x5, $sp, 0\n RET_ReallyLR"
        )
    };
    let right = merged("$x5 = IMPLICIT_DEF");
    step.proves(&right).finds(&merged(""), expect!["STRXui reads $x5 without 'undef', but on the path from bb.2 it is not live: nothing has written it, not even an IMPLICIT_DEF."]);
    step.finds(&edit(&right, "STRXui $x5, $sp, 0", "STRXui undef $x5, $sp, 0"), expect!["STRXui reads $x5. It should be the constant 1, from the MOVi64imm in bb.1, but it holds nothing, because of an 'undef' flag on the STRXui in bb.3."]);
}

#[test]
fn a_lost_def_that_gave_no_value_only_leaves_a_stale_live_in() {
    let with_def =
        |def| format!("bb.0:\n liveins: $q2\n {def}\n bb.1:\n liveins: $q1\n STRQui $q1, $sp, 0\n RET_ReallyLR");
    for def in ["$q0 = COPY $q2, implicit-def $q1", "$q1 = IMPLICIT_DEF"] {
        let judgement = step("aarch64", &with_def(def)).judgement(&with_def(""));
        assert_eq!((judgement.verdict, judgement.warnings.len()), (Verdict::Proved, 1), "{def}");
    }
    step("aarch64", &with_def("$q1 = COPY $q2")).finds(
        &with_def(""),
        expect![
            "STRQui reads $q1. It should be the incoming argument $q2, but it holds bits that the function never wrote."
        ],
    );
}

#[test]
fn an_early_clobber_with_a_folded_slot_may_read_its_tied_source() {
    let before = "liveins: $r2d, $r3d, $r4d\n STG $r4d, %stack.0, 0, $noreg\n $r1d = COPY $r2d
                  early-clobber $r3d = SG $r3d, %stack.0, 0, $noreg, implicit-def dead $cc
                  STG $r3d, $r1d, 0, $noreg\n Return";
    let step = step("s390x z13", before).with_slots(&[8]);
    step.proves(&step.edited("STG $r3d, $r1d", "STG $r3d, $r2d"));
}
