//! The same change is a finding in one pass, and beyond the checker in another.

use expect_test::expect;
use lanescope_check::Verdict;

use crate::{edit, step};

const BODY: &str = "liveins: $x0, $x1\n $x2 = EORXri $x0, 4096\n STRXui $x2, $x1, 1\n RET_ReallyLR";

#[test]
fn a_pass_that_moves_values_changes_no_opcode_and_no_immediate() {
    for (old, new) in [("4096", "4097"), ("EORXri", "ORRXri"), ("$x1, 1", "$x1, 2"), ("STRXui $x2, $x1, 1", "")] {
        let after = edit(BODY, old, new);
        assert!(matches!(step("aarch64", BODY).by("machine-cp").verdict(&after), Verdict::Findings(_)), "{new}");
        for pass in ["peephole-opt", "aarch64-mi-peephole-opt"] {
            let judgement = step("aarch64", BODY).by(pass).judgement(&after);
            assert!(matches!(judgement.verdict, Verdict::Undecided(_)) && judgement.is_routine, "{pass}: {new}");
        }
        assert!(!step("aarch64", BODY).by("aarch64-ldst-opt").judgement(&after).is_routine);
    }
    step("aarch64", BODY).by("greedy").finds(&edit(BODY, "$x1, 1", "$x1, 2"), expect!["This pass only moves values, yet it changed stores, calls or branches: where it had 'STRXui $x2, $x1, 1', it now has 'STRXui $x2, $x1, 2'."]);
}

#[test]
fn a_pass_that_reasons_about_values_is_never_blamed() {
    let body = "bb.0:\n successors: %bb.1, %bb.2\n liveins: $x0\n CBNZX $x0, %bb.2
                bb.1:\n liveins: $x0\n $x0 = COPY $xzr\n RET_ReallyLR implicit $x0\n bb.2:\n RET_ReallyLR";
    let after = edit(body, "$x0 = COPY $xzr", "");
    step("aarch64", body).by("aarch64-copyelim").doubts(
        &after,
        expect!["the step did away with the COPY in bb.1, and the checker does not know what it computed"],
    );
    let wrong = edit(BODY, "STRXui $x2", "STRXui $x0");
    assert!(matches!(step("aarch64", BODY).by("aarch64-copyelim").verdict(&wrong), Verdict::Undecided(_)));
    assert!(matches!(step("aarch64", BODY).by("my-new-pass").verdict(&wrong), Verdict::Findings(_)));
}

#[test]
fn a_subreg_to_reg_needs_an_instruction_that_makes_its_zeroes() {
    let warnings = |def: &str| {
        let step = step("x86_64", "");
        let function = step.parse(&format!(
            "liveins: $rdi\n %0:gr64 = COPY $rdi\n %1:gr32 = {def}\n %2:gr64 = SUBREG_TO_REG 0, %1, %subreg.sub_32bit\n $rax = COPY %2\n RET 0, $rax"
        ));
        lanescope_check::input_warnings(&function, &lanescope_targets::machine(&function, Default::default()))
    };
    assert_eq!(warnings("MOV32rr %0.sub_32bit"), []);
    expect!["The SUBREG_TO_REG in bb.0 takes the bits above %1 for zeroes, but the COPY in bb.0 need not clear them."]
        .assert_eq(&warnings("COPY %0.sub_32bit")[0].message);
}

#[test]
fn copy_propagation_on_risc_v_may_leave_a_move_of_a_computation() {
    let body =
        "liveins: $x10\n $x12 = COPY $x0\n $x11 = OR $x10, $x12\n $x10 = SLTU $x0, $x11\n PseudoRET implicit $x10";
    let step = step("riscv32", body).by("machine-cp");
    step.doubts(
        &step.edited("OR $x10, $x12", "ADDI $x10, 0"),
        expect!["the step did away with the OR in bb.0, and the checker does not know what it computed"],
    );
    let elsewhere = step.edited("$x11 = OR $x10, $x12", "$x11 = COPY $x10");
    assert!(matches!(step.verdict(&elsewhere), Verdict::Findings(_)));
}

#[test]
fn a_volatile_load_may_be_taken_out_of_its_reader_beside_a_change_that_is_not_understood() {
    let body = "liveins: $rdi, $esi\n %0:gr64 = COPY $rdi\n %1:gr32 = COPY $esi
                %2:gr32 = AND32rm %1, %0, 1, $noreg, 0, $noreg, implicit-def dead $eflags :: (volatile load (s32))
                %3:gr32 = SHLD32rri8 %2, %1, 3, implicit-def dead $eflags
                $eax = COPY %3\n RET 0, $eax";
    let folded = "%2:gr32 = AND32rm %1, %0, 1, $noreg, 0, $noreg, implicit-def dead $eflags :: (volatile load (s32))";
    let unfolded = "%4:gr32 = MOV32rm %0, 1, $noreg, 0, $noreg :: (volatile load (s32))
                    %2:gr32 = AND32rr %4, %1, implicit-def dead $eflags";
    let after = edit(&edit(body, folded, unfolded), "%2, %1, 3", "%2, %1, 4");
    step("x86_64", body).by("twoaddressinstruction").doubts(
        &after,
        expect!["the step made the SHLD32rri8 in bb.0, and the checker does not know what it computes"],
    );
    assert!(matches!(step("x86_64", body).by("register-coalescer").verdict(&after), Verdict::Findings(_)));
}

#[test]
fn systemzs_spiller_may_swap_a_comparison_to_fold_its_first_source() {
    let branch = |mask: u32| {
        format!("BRC 14, {mask}, %bb.2, implicit $cc\n bb.1:\n $r2l = LHI 1\n Return implicit $r2l\n bb.2:\n Return")
    };
    let entry = "bb.0:\n successors: %bb.1, %bb.2\n liveins: $r2l, $r3l";
    let before = |mask| {
        let compare = "%0:gr32bit = COPY $r2l\n %1:gr32bit = COPY $r3l\n CR %0, %1, implicit-def $cc";
        step("s390x", &format!("{entry}\n {compare}\n {}", branch(mask))).with_slots(&[4]).by("greedy")
    };
    let after = |source: &str, mask| {
        let spill = "ST $r2l, %stack.0, 0, $noreg :: (store (s32) into %stack.0)";
        let compare = format!("C {source}, %stack.0, 0, $noreg, implicit-def $cc :: (load (s32) from %stack.0)");
        format!("{entry}\n {spill}\n {compare}\n {}", branch(mask))
    };
    let (equal, less, greater) = (8, 4, 2);
    before(equal)
        .doubts(&after("$r3l", equal), expect!["the checker cannot show that the C in bb.0 reads what it did before"]);
    before(less).doubts(&after("$r3l", greater), expect!["the step changed stores, calls or branches: where it had 'BRC 14, 4, %bb.2, implicit $cc', it now has 'BRC 14, 2, %bb.2, implicit $cc'"]);
    assert!(matches!(before(equal).verdict(&after("$r2l", equal)), Verdict::Findings(_)));
    assert!(matches!(before(less).verdict(&after("$r3l", equal)), Verdict::Findings(_)));
}

#[test]
fn hoisting_may_take_a_load_out_of_an_instruction_that_is_not_understood() {
    let folded = "%2:vk4wm = VPCMPUQZ256rmbi %1, %0, 1, $noreg, 0, $noreg, 1 :: (invariant load (s64))";
    let body = format!(
        "liveins: $rdi, $ymm0\n %0:gr64 = COPY $rdi\n %1:vr256x = COPY $ymm0\n {folded}\n $k1 = COPY %2\n RET 0, $k1"
    );
    let unfolded = "%3:vr256x = VPBROADCASTQZ256rm %0, 1, $noreg, 0, $noreg :: (invariant load (s64))
                    %2:vk4wm = VPCMPUQZ256rri %1, %3, 1";
    let after = edit(&body, folded, unfolded);
    step("x86_64", &body).by("early-machinelicm").doubts(
        &after,
        expect!["the step made the VPCMPUQZ256rri in bb.0, and the checker does not know what it computes"],
    );
    assert!(matches!(step("x86_64", &body).by("detect-dead-lanes").verdict(&after), Verdict::Findings(_)));
}

#[test]
fn a_vector_comparison_may_cross_a_write_of_exec_only_if_its_readers_mask_it() {
    let judge = |mask: &str| {
        let compare = "%1:sreg_64 = V_CMP_NE_U32_e64 %0, 0, implicit $exec";
        let narrow = "$exec = S_AND_B64 $exec, $sgpr0_sgpr1, implicit-def dead $scc";
        let body = |first: &str, second: &str| {
            format!(
                "liveins: $vgpr0, $sgpr0_sgpr1\n %0:vgpr_32 = COPY $vgpr0\n {first}\n {second}
                 $vcc = S_AND_B64 {mask}, %1, implicit-def dead $scc\n S_ENDPGM 0, implicit $vcc"
            )
        };
        step("amdgcn gfx90a", &body(narrow, compare)).by("early-machinelicm").verdict(&body(compare, narrow))
    };
    assert!(matches!(judge("$exec"), Verdict::Undecided(_)));
    assert!(matches!(judge("-1"), Verdict::Findings(_)));
}
