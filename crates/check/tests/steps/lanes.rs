//! Subregisters, undefined lanes, copies and register masks.

use expect_test::expect;

use crate::{edit, step};

#[test]
fn a_tuple_may_be_built_in_place() {
    let step = step(
        "aarch64",
        "liveins: $x0, $q0, $q1
         %0:gpr64common = COPY $x0
         %1:fpr128 = COPY $q0
         %2:fpr128 = COPY $q1
         %3:qq = REG_SEQUENCE %2, %subreg.qsub0, %1, %subreg.qsub1
         ST2Twov4s %3, %0
         RET_ReallyLR",
    );
    let right = "liveins: $x0, $q0, $q1
         $q2 = COPY $q0
         ST2Twov4s $q1_q2, $x0
         RET_ReallyLR";
    step.proves(right).finds(&edit(right, "$q1_q2", "$q0_q1"), expect!["ST2Twov4s reads lane qsub0 of $q0_q1. It should be the incoming argument $q1, but it holds the incoming argument $q0."]);
    step.finds(&edit(right, "$q2 = COPY $q0", "$d2 = COPY $d0"), expect!["ST2Twov4s reads the upper half of lane qsub1 of $q1_q2. It should be the upper half of the incoming argument $q0, but it holds zero, from the COPY in bb.0."]);
}

#[test]
fn the_half_that_an_insertion_replaces_is_not_read() {
    let code = |copy: &str, element: u32| {
        format!("liveins: $q0, $q1\n {copy}\n $q2 = INSvi64lane $q2, {element}, $q1, 0\n RET_ReallyLR implicit $q2")
    };
    let half = "$d2 = COPY $d0, implicit-def $q2";
    step("aarch64", &code("$q2 = COPY $q0", 1)).proves(&code(half, 1));
    step("aarch64", &code("$q2 = COPY $q0", 0)).finds(&code(half, 0), expect!["INSvi64lane reads the upper half of $q2. It should be the upper half of the incoming argument $q0, but it holds zero, from the COPY in bb.0."]);
}

#[test]
fn an_artificial_register_has_its_size_when_the_code_names_it_first() {
    let step = step(
        "aarch64",
        "liveins: $x0, $q20, $q21
         undef %0.qsub0:qq = COPY $q20
         %0.qsub1:qq = COPY $q21
         ST2Twov4s %0, $x0
         RET_ReallyLR",
    );
    step.proves(
        "liveins: $x0, $q20, $q21
         $d7_hi = IMPLICIT_DEF
         $q7 = COPY $q20
         $q8 = COPY $q21
         ST2Twov4s $q7_q8, $x0
         RET_ReallyLR",
    );
}

#[test]
fn an_undef_flag_on_a_partial_def_ends_the_other_lanes() {
    let step = step(
        "amdgcn",
        "liveins: $vgpr0, $vgpr1
         undef %0.sub0:vreg_64 = COPY $vgpr0
         %0.sub1:vreg_64 = V_NOT_B32_e32 $vgpr1, implicit $exec
         S_NOP 0, implicit %0
         S_ENDPGM 0",
    );
    step.finds(&step.edited("%0.sub1:vreg_64 =", "undef %0.sub1:vreg_64 ="), expect!["S_NOP reads lane sub0 of %0. It should be the incoming argument $vgpr0, but it holds nothing, because of an 'undef' flag on the V_NOT_B32_e32 in bb.0."]);
    step.finds(&step.edited("implicit %0", "implicit undef %0"), expect!["S_NOP reads lane sub0 of %0. It should be the incoming argument $vgpr0, but it holds nothing, because of an 'undef' flag on the S_NOP in bb.0."]);
}

#[test]
fn anything_may_stand_for_an_undefined_lane() {
    let step = step(
        "riscv64 +v",
        "liveins: $x10, $v8
         %0:vr = COPY $v8
         %1:vrm2 = IMPLICIT_DEF
         %2:vrm2 = INSERT_SUBREG %1, %0, %subreg.sub_vrm1_0
         VS2R_V %2, $x10
         PseudoRET",
    );
    step.proves("liveins: $x10, $v8\n $v9 = COPY $v8\n VS2R_V $v8m2, $x10\n PseudoRET");
    step.finds("liveins: $x10, $v8\n $v11 = COPY $v8\n VS2R_V $v10m2, $x10\n PseudoRET", expect!["VS2R_V reads lane sub_vrm1_0 of $v10m2. It should be the incoming argument $v8, but it holds bits that the function never wrote."]);
}

#[test]
fn overlapping_tuple_copies_must_go_in_the_right_order() {
    let step = step(
        "hexagon +hvxv66,+hvx-length128b",
        "liveins: $r0, $v0, $v1\n $w1 = V6_vcombine $v0, $v1\n PS_vstorerw_ai $r0, 0, $w1",
    );
    step.proves("liveins: $r0, $v0, $v1\n $v2 = COPY $v1\n $v3 = V6_vassign $v0\n PS_vstorerw_ai $r0, 0, $w1");
    step.finds("liveins: $r0, $v0, $v1\n $v0 = COPY $v1\n $v1 = COPY $v0\n PS_vstorerw_ai $r0, 0, $w0", expect!["PS_vstorerw_ai reads lane vsub_hi of $w0. It should be the incoming argument $v0, but it holds the incoming argument $v1, put there by the COPY in bb.0."]);
}

#[test]
fn the_copies_of_a_bundle_happen_at_once() {
    let step =
        step("armv7 +neon", "liveins: $r0, $q0\n $d2 = COPY $d1\n $d3 = COPY $d0\n VSTMQIA $q1, $r0, 14, $noreg");
    step.proves("liveins: $r0, $q0\n $d0 = COPY $d1 {\n $d1 = COPY $d0\n }\n VSTMQIA $q0, $r0, 14, $noreg");
}

#[test]
fn a_call_keeps_the_low_half_of_a_saved_vector() {
    let call = "BL &g, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp";
    let of_width = |size: &str, class: &str, store: &str| {
        let before = format!("liveins: $q0\n %0:{class} = COPY ${size}0\n {call}\n {store} %0, $sp, 0");
        (
            step("aarch64", &before),
            format!("liveins: $q0\n ${size}9 = COPY ${size}0\n {call}\n {store} ${size}9, $sp, 0"),
        )
    };
    let (narrow, after) = of_width("d", "fpr64", "STRDui");
    narrow.proves(&after);
    let (wide, after) = of_width("q", "fpr128", "STRQui");
    let finding = wide.finds(&after, expect!["STRQui reads the upper half of $q9. It should be the upper half of the incoming argument $q0, but it holds whatever the BL in bb.0 left when it clobbered the register."]);
    assert_eq!(finding.operand, Some(0));
}

#[test]
fn an_element_of_the_low_half_does_not_need_the_high_half() {
    let body =
        |copy, element| format!("liveins: $q0\n {copy}\n $x0 = UMOVvi64 $q1, {element}\n RET_ReallyLR implicit $x0");
    let verdict = |element| step("aarch64", &body("$q1 = COPY $q0", element)).verdict(&body("$d1 = COPY $d0", element));
    assert_eq!(verdict(0), lanescope_check::Verdict::Proved);
    assert!(matches!(verdict(1), lanescope_check::Verdict::Findings(_)));
}

#[test]
fn bits_without_a_lane_are_tracked_too() {
    let step = step("x86_64", "liveins: $rdi\n $rax = COPY $rdi\n RET 0, $rax");
    step.finds("liveins: $rdi\n $eax = COPY $edi\n RET 0, $rax", expect!["RET reads the upper half of $rax. It should be the upper half of the incoming argument $rdi, but it holds zero, from the COPY in bb.0."]);
    let step = crate::step("riscv64 +d", "liveins: $f10_d, $x10\n $f0_d = COPY $f10_d\n FSD $f0_d, $x10, 0");
    step.finds(&step.edited("$f0_d = COPY $f10_d", "$f0_f = COPY $f10_f"), expect!["FSD reads the upper half of $f0_d. It should be the upper half of the incoming argument $f10_d, but it holds what the COPY in bb.0 left above the narrower register that it wrote."]);
}

#[test]
fn a_copy_between_register_files_keeps_each_bit() {
    let step = step("aarch64", "liveins: $x0, $x1\n %0:fpr64 = COPY $x0\n %1:gpr32 = COPY %0.ssub\n STRWui %1, $x1, 0");
    step.proves("liveins: $x0, $x1\n STRWui $w0, $x1, 0");
}

#[test]
fn a_target_without_hooks_is_checked_from_its_tables() {
    let step = step(
        "s390x",
        "liveins: $r2d, $r3d, $r4d
         %0:gr128bit = REG_SEQUENCE $r3d, %subreg.subreg_h64, $r2d, %subreg.subreg_l64
         ST128 %0, $r4d, 0, $noreg",
    );
    step.proves("liveins: $r2d, $r3d, $r4d\n $r0d = COPY $r3d\n $r1d = COPY $r2d\n ST128 $r0q, $r4d, 0, $noreg");
    step.finds(
        "liveins: $r2d, $r3d, $r4d\n ST128 $r2q, $r4d, 0, $noreg",
        expect!["ST128 reads lane subreg_l32 of $r2q. It should be lane subreg_l32 of the incoming argument $r3d, but it holds lane subreg_l32 of the incoming argument $r2d."],
    );
}

#[test]
fn the_trail_follows_the_wrong_value_through_copies_and_slots() {
    let step = step(
        "aarch64",
        "liveins: $x0, $x1\n %0:gpr64 = ADDXrr $x0, $x1\n %1:gpr64 = SUBXrr $x0, $x1\n STPXi %0, %1, $sp, 0",
    )
    .with_slots(&[8]);
    let after = "liveins: $x0, $x1
         $x8 = ADDXrr $x0, $x1
         $x9 = SUBXrr $x0, $x1
         STRXui $x9, %stack.0, 0
         $x10 = LDRXui %stack.0, 0
         $x11 = COPY $x10
         STPXi $x11, $x9, $sp, 0";
    let (trail, function) = (step.finds(after, expect!["STPXi reads $x11. It should be the result of the ADDXrr in bb.0, but it holds the result of the SUBXrr in bb.0, put there by the COPY in bb.0."]).lanes.unwrap().trail, step.parse(after));
    let legs = trail.iter().map(|leg| {
        let place = leg.slot.map_or(function.reg_text(leg.register), |slot| slot.to_string());
        format!("{} {place} {}", function.opcode_name(leg.from.unwrap()), function.opcode_name(leg.to))
    });
    assert_eq!(
        legs.collect::<Vec<_>>(),
        ["SUBXrr $x9 STRXui", "STRXui %stack.0 LDRXui", "LDRXui $x10 COPY", "COPY $x11 STPXi"]
    );
}

#[test]
fn an_implicit_def_of_the_next_lane_computes_nothing() {
    let step = step(
        "aarch64",
        "liveins: $x0, $q0, $q3
         $q2 = COPY $q3
         $q2 = ADDv4i32 $q2, $q0, implicit-def $q3
         ST1Twov4s $q2_q3, $x0
         RET_ReallyLR",
    );
    step.proves(&step.edited("$q2 = COPY $q3\n         $q2 = ADDv4i32 $q2,", "$q2 = ADDv4i32 $q3,"));
}

#[test]
fn a_kill_on_the_header_of_a_bundle_ends_the_value() {
    let with_flag = |flag| {
        let before = format!(
            "liveins: $q1, $q2, $x0\n BUNDLE implicit {flag} $q2, implicit $x0 {{\n STRQui $q2, $x0, 0\n }}
             $q3_q4 = COPY $q1_q2\n RET_ReallyLR implicit $q3_q4"
        );
        step("aarch64", &before)
    };
    let (killed, live) = (with_flag("killed"), with_flag(""));
    killed.proves(&killed.edited("$q3_q4 = COPY $q1_q2", "$q3 = COPY $q1"));
    live.finds(&live.edited("$q3_q4 = COPY $q1_q2", "$q3 = COPY $q1"), expect!["RET_ReallyLR reads lane qsub1 of $q3_q4. It should be the incoming argument $q2, but it holds bits that the function never wrote."]);
}
