//! Pure instructions may be moved, recomputed, commuted and restated.

use expect_test::expect;

use crate::{edit, step};

#[test]
fn the_blame_goes_to_the_first_instruction_that_reads_something_wrong() {
    let step =
        step("riscv64 +m", "liveins: $x10, $x11\n $x12 = SUB $x10, $x11\n $x13 = MUL $x12, $x12\n SD $x13, $x10, 0");
    assert_eq!(
        step.finds(
            &step.edited("SUB $x10, $x11", "SUB $x11, $x10"),
            expect![
                "SUB reads $x11. It should be the incoming argument $x10, but it holds the incoming argument $x11."
            ]
        )
        .operand,
        Some(1)
    );
    step.finds(
        &step.edited("SD $x13", "SD $x12"),
        expect![
            "SD reads $x12. It should be the result of the MUL in bb.0, but it holds the result of the SUB in bb.0."
        ],
    );
}

#[test]
fn only_commutable_instructions_commute() {
    for (opcode, commutes) in [("AND32rr", true), ("SUB32rr", false)] {
        let body = |a, b| {
            format!(
                "liveins: $edi, $esi\n {a} = {opcode} {a}, {b}, implicit-def dead $eflags\n $eax = COPY {a}\n RET 0, $eax"
            )
        };
        let verdict = step("x86_64", &body("$edi", "$esi")).verdict(&body("$esi", "$edi"));
        assert_eq!(matches!(verdict, lanescope_check::Verdict::Proved), commutes);
        assert_eq!(matches!(verdict, lanescope_check::Verdict::Findings(_)), !commutes);
    }
}

#[test]
fn a_conditional_move_commutes_by_reversing_its_condition() {
    let body = |a, b, code| {
        format!(
            "liveins: $edi, $esi, $eflags\n {a} = CMOV32rr {a}, {b}, {code}, implicit $eflags\n $eax = COPY {a}\n RET 0, $eax"
        )
    };
    step("x86_64", &body("$edi", "$esi", 4)).proves(&body("$esi", "$edi", 5)).finds(
        &body("$esi", "$edi", 4),
        expect![
            "CMOV32rr reads $esi. It should be the incoming argument $edi, but it holds the incoming argument $esi."
        ],
    );
}

#[test]
fn a_sum_may_become_an_lea_unless_its_flags_are_read() {
    let step = step(
        "x86_64",
        "liveins: $rdi, $rsi\n $edi = ADD32rr $edi, $esi, implicit-def $eflags\n $eax = COPY $edi\n RET 0, $eax",
    );
    let lea = "liveins: $rdi, $rsi\n $eax = LEA64_32r $rsi, 1, $rdi, 0, $noreg\n RET 0, $eax";
    step.proves(lea).finds(&edit(lea, "1, $rdi", "1, $rsi"), expect!["LEA64_32r reads $rsi. It should be lane sub_32bit of the incoming argument $rdi, but it holds lane sub_32bit of the incoming argument $rsi."]);
    let body = |sum| {
        format!("liveins: $edi\n $edi = {sum}, implicit-def $eflags\n $al = SETCCr 2, implicit $eflags\n RET 0, $al")
    };
    assert_ne!(
        crate::step("x86_64", &body("ADD32ri $edi, 1")).verdict(&body("INC32r $edi")),
        lanescope_check::Verdict::Proved
    );
}

#[test]
fn a_recomputed_value_needs_its_inputs_unchanged() {
    let step = step(
        "riscv64",
        "bb.0:
         liveins: $x10, $x11
         %0:gpr = COPY $x10
         %1:gpr = XORI %0, 7
         bb.1:
         %0:gpr = SLLI %0, 1
         SD %1, %0, 0
         BNE %0, $x0, %bb.1
         bb.2:
         PseudoRET",
    );
    let right = "bb.0:
         liveins: $x10
         $x12 = COPY $x10
         bb.1:
         liveins: $x10, $x12
         $x10 = SLLI $x10, 1
         $x11 = XORI $x12, 7
         SD $x11, $x10, 0
         BNE $x10, $x0, %bb.1
         bb.2:
         PseudoRET";
    step.proves(right).finds(
        &edit(right, "XORI $x12", "XORI $x10"),
        expect![
            "XORI reads $x10. It should be the incoming argument $x10, but it holds the result of the SLLI in bb.1."
        ],
    );
}

#[test]
fn a_constant_may_be_made_another_way_but_not_over_live_flags() {
    let step = step(
        "x86_64",
        "liveins: $edi
         %0:gr32 = MOV32r0 implicit-def dead $eflags
         CMP32ri $edi, 3, implicit-def $eflags
         $cl = SETCCr 4, implicit $eflags
         $eax = COPY %0
         RET 0, $eax, $cl",
    );
    let body = |zero| {
        format!(
            "liveins: $edi\n CMP32ri $edi, 3, implicit-def $eflags\n $eax = {zero}\n $cl = SETCCr 4, implicit $eflags\n RET 0, $eax, $cl"
        )
    };
    step.proves(&body("MOV32ri 0")).finds(&body("MOV32r0 implicit-def $eflags"), expect!["SETCCr reads $eflags. It should be the result $eflags of the CMP32ri in bb.0, but it holds whatever the MOV32r0 in bb.0 left when it clobbered the register."]);
}

#[test]
fn the_vector_length_is_an_input_even_where_no_operand_says_so() {
    let (stop, start) =
        ("MSRpstatesvcrImm1 1, 0, implicit-def dead $nzcv", "MSRpstatesvcrImm1 1, 1, implicit-def dead $nzcv");
    let step = step(
        "aarch64 +sme,+sve",
        &format!("%0:ppr = PFALSE implicit $vg\n {stop}\n STR_PXI %0, $sp, 0\n {start}\n STR_PXI %0, $sp, 1"),
    );
    let after = |first, second| {
        format!(
            "$p0 = PFALSE implicit $vg\n {stop}\n {first}\n STR_PXI $p0, $sp, 0\n {start}\n {second}\n STR_PXI $p0, $sp, 1"
        )
    };
    let again = "$p0 = PFALSE implicit $vg";
    step.proves(&after("", again)).finds(&after(again, ""), expect!["PFALSE reads $vg. It should be the streaming vector length, but it holds the non-streaming vector length, set by the MSRpstatesvcrImm1 in bb.0."]);
}
