//! Writes that clear the rest of a wider register, and `SUBREG_TO_REG`, which relies on them.

use expect_test::expect;

use crate::{edit, step};

#[test]
fn subreg_to_reg_may_be_coalesced_with_the_write_that_keeps_its_promise() {
    let step = step(
        "x86_64",
        "liveins: $rdi
         %0:gr64_with_sub_8bit = COPY $rdi
         %1:gr32 = MOV32rr %0.sub_32bit
         %2:gr64 = SUBREG_TO_REG 0, %1, %subreg.sub_32bit
         $rax = COPY %2
         RET 0, $rax",
    );
    let coalesced = "liveins: $rdi\n %0:gr64_with_sub_8bit = COPY $rdi\n undef %2.sub_32bit:gr64_with_sub_8bit = MOV32rr %0.sub_32bit\n $rax = COPY %2\n RET 0, $rax";
    step.proves(coalesced).proves("liveins: $rdi\n $eax = COPY $edi\n RET 0, $rax");
    step.finds(&edit(coalesced, "MOV32rr", "COPY"), expect!["RET reads the upper half of $rax. It should be zero, from the MOV32rr that this pass deleted, but it holds whatever was there before the COPY in bb.0, which may vanish and clear nothing, put there by the COPY in bb.0."]);
    step.finds("liveins: $rdi\n $rax = COPY $rdi\n RET 0, $rax", expect!["RET reads the upper half of $rax. It should be zero, from the MOV32rr that this pass deleted, but it holds the upper half of the incoming argument $rdi, put there by the COPY in bb.0."]);
}

#[test]
fn a_promise_that_was_false_to_begin_with_binds_nobody() {
    let step = step(
        "aarch64",
        "liveins: $q0, $x0
         %0:fpr128 = COPY $q0
         %1:fpr32 = COPY %0.ssub
         %2:fpr128 = SUBREG_TO_REG 0, %1, %subreg.ssub
         STRQui %2, $x0, 0",
    );
    step.proves("liveins: $q0, $x0\n STRQui $q0, $x0, 0");
}

#[test]
fn a_scalar_write_clears_the_top_of_its_vector() {
    let step = step("aarch64", "liveins: $q0, $x0\n $d1 = FMOVDr $d0\n $d0 = FMOVDr $d1\n STRQui $q0, $x0, 0");
    step.proves("liveins: $q0, $x0\n $d0 = FMOVDr $d0\n STRQui $q0, $x0, 0");
    step.finds("liveins: $q0, $x0\n STRQui $q0, $x0, 0", expect!["STRQui reads the upper half of $q0. It should be zero, from the FMOVDr that this pass deleted, but it holds the upper half of the incoming argument $q0."]);
}

#[test]
fn the_zeroes_cross_a_block_boundary_without_being_live_in() {
    let step =
        step("aarch64", "bb.0:\n liveins: $x0\n $w0 = ORRWrs $wzr, $w0, 0\n bb.1:\n liveins: $w0\n STRXui $x0, $sp, 0");
    step.finds(&step.edited("$w0 = ORRWrs $wzr, $w0, 0", ""), expect!["STRXui reads the upper half of $x0. It should be zero, from the ORRWrs that this pass deleted, but it holds the upper half of the incoming argument $x0."]);
}

#[test]
fn a_32_bit_write_is_no_partial_write() {
    let step = step(
        "x86_64",
        "liveins: $rdi, $esi
         %0:gr64 = COPY $rdi
         %1:gr32 = NOT32r $esi
         %2:gr64 = INSERT_SUBREG %0, %1, %subreg.sub_32bit
         MOV64mr $rsp, 1, $noreg, 0, $noreg, %2",
    );
    step.finds("liveins: $rdi, $esi\n $esi = NOT32r $esi\n $edi = MOV32rr $esi\n MOV64mr $rsp, 1, $noreg, 0, $noreg, $rdi", expect!["MOV64mr reads the upper half of $rdi. It should be the upper half of the incoming argument $rdi, but it holds zero, from the MOV32rr in bb.0."]);
}

#[test]
fn only_avx_clears_the_top_of_a_ymm_register() {
    let step = step("x86_64 +avx", "liveins: $ymm0, $ymm1\n $xmm0 = VMOVAPSrr $xmm1\n RET 0, $ymm0");
    step.finds(&step.edited("VMOVAPSrr", "MOVAPSrr"), expect!["RET reads the upper half of $ymm0. It should be zero, from the VMOVAPSrr that this pass deleted, but it holds the upper half of the incoming argument $ymm0."]);
}

#[test]
fn the_cleared_bits_die_with_their_register() {
    let step = step(
        "aarch64",
        "liveins: $x0, $q1
         $d0 = LDRDui $x0, 0
         STRDui killed $d0, $x0, 1
         ST1Twov4s $q0_q1, $x0
         RET_ReallyLR",
    );
    step.proves(&step.before.replace("$d0", "$d2"));
}

#[test]
fn a_member_that_is_not_live_in_has_no_zeroes() {
    let with_lanes = |lanes| {
        let before = format!(
            "bb.0:\n liveins: $x0\n $d1 = LDRDui $x0, 0, implicit-def $q1\n $q2 = LDRQui $x0, 1
             bb.1:\n liveins: $x0, $q0_q1_q2_q3:{lanes}\n $q3_q4 = COPY $q1_q2\n ST1Twov4s $q3_q4, $x0\n RET_ReallyLR"
        );
        step("aarch64", &before)
    };
    let (only_q2, both) = (with_lanes("0x0000047800000000"), with_lanes("0x0000057878000000"));
    only_q2.proves(&only_q2.edited("$q3_q4 = COPY $q1_q2", "$q3 = IMPLICIT_DEF\n $q4 = COPY $q2"));
    both.finds(&both.edited("$q3_q4 = COPY $q1_q2", "$q3 = IMPLICIT_DEF\n $q4 = COPY $q2"), expect!["ST1Twov4s reads lane dsub of $q3_q4. It should be the result of the LDRDui in bb.0, but it holds nothing, since the IMPLICIT_DEF in bb.1 leaves it undefined."]);
}
