//! What the checker cannot follow is neither proved nor a finding.

use expect_test::expect;
use lanescope_check::Verdict;

use crate::{edit, step};

#[test]
fn a_new_opcode() {
    let step = step(
        "aarch64",
        "liveins: $x0, $x1\n $x2 = MADDXrrr $x0, $x1, $xzr\n $x0 = ADDXrr $x2, $x1\n RET_ReallyLR implicit $x0",
    );
    step.doubts(
        "liveins: $x0, $x1\n $x0 = MSUBXrrr $x0, $x1, $x1\n RET_ReallyLR implicit $x0",
        expect!["the step made the MSUBXrrr in bb.0, and the checker does not know what it computes"],
    );
}

#[test]
fn a_computation_that_may_have_been_redundant() {
    let step = step("riscv64", "liveins: $x10\n $x10 = LBU $x10, 0\n $x10 = ANDI $x10, 511\n PseudoRET implicit $x10");
    step.doubts(
        &step.edited("$x10 = ANDI $x10, 511", ""),
        expect!["the step did away with the ANDI in bb.0, and the checker does not know what it computed"],
    );
}

#[test]
fn a_reassociated_product() {
    let product = |inner, terms: [&str; 3]| {
        format!(
            "liveins: $x10, $x11, $x12\n %{inner}:gpr = MUL {}, {}\n %1:gpr = MUL %{inner}, {}\n SD %1, $x2, 0",
            terms[0], terms[1], terms[2]
        )
    };
    step("riscv64", &product(0, ["$x10", "$x11", "$x12"])).doubts(
        &product(2, ["$x11", "$x12", "$x10"]),
        expect!["the step made the MUL in bb.0, and the checker does not know what it computes"],
    );
}

#[test]
fn a_load_that_crosses_a_store() {
    let (load, store) = ("$x12 = LD $x10, 0 :: (load (s64))", "SD $x0, $x11, 0 :: (store (s64))");
    let body = |first, second| format!("liveins: $x10, $x11\n {first}\n {second}\n PseudoRET implicit $x12");
    step("riscv64", &body(load, store)).doubts(
        &body(store, load),
        expect!["the LD in bb.0 has crossed a store or a call, which may or may not change what it loads"],
    );
    let constant = "$x12 = LD $x10, 0 :: (dereferenceable invariant load (s64))";
    step("riscv64", &body(constant, store)).proves(&body(store, constant));
}

#[test]
fn stores_in_another_order() {
    let body = |first, second| format!("liveins: $x10, $x11\n {first}\n {second}");
    let (a, b, c) = ("SD $x0, $x10, 0", "SD $x10, $x11, 0", "SW $x0, $x11, 8");
    step("riscv64", &body(a, b))
        .doubts(&body(b, a), expect!["the checker cannot show that the SD in bb.0 reads what it did before"]);
    step("riscv64", &body(a, c)).doubts(
        &body(c, a),
        expect!["the step changed stores, calls or branches: where it had the SD in bb.0, it now has the SW in bb.0"],
    );
}

#[test]
fn a_store_that_repeats_another_is_no_reordering() {
    let step = step("riscv64", "liveins: $x10, $x11\n SD $x10, $x2, 0\n SD $x10, $x2, 0");
    step.finds(
        "liveins: $x10, $x11\n SD $x10, $x2, 0\n SD $x11, $x2, 0",
        expect!["SD reads $x11. It should be the incoming argument $x10, but it holds the incoming argument $x11."],
    );
}

#[test]
fn an_earlier_load_of_the_same_address_is_another_value() {
    let body = "liveins: $x10\n $x11 = LD $x10, 0\n SD $x0, $x10, 0\n $x12 = LD $x10, 0\n PseudoRET implicit $x11, implicit $x12";
    let step = step("riscv64", body);
    step.finds(&step.edited("PseudoRET", "$x12 = COPY $x11\n PseudoRET"), expect!["PseudoRET reads $x12. It should be the result of the LD in bb.0, but it holds the result of another LD in bb.0, put there by the COPY in bb.0."]);
}

#[test]
fn a_tied_noreg_is_an_undefined_value() {
    let body = |def, passthru| {
        format!("liveins: $x10\n {def}\n %1:vr = PseudoVMV_V_I_M1 {passthru}, 1, 4, 5, 0\n VS1R_V %1, $x10")
    };
    step("riscv64 +v", &body("", "$noreg")).proves(&body("%0:vr = IMPLICIT_DEF", "%0"));
}

#[test]
fn a_conditional_tail_call_is_a_branch_and_a_tail_call() {
    let (call, start) = ("csr_64, implicit $rsp, implicit $ssp, implicit $edi", "bb.0:\n liveins: $edi, $esi, $eflags");
    let step = step(
        "x86_64",
        &format!(
            "{start}\n JCC_1 %bb.2, 4, implicit $eflags\n bb.1:\n RET 0\n bb.2:\n liveins: $edi\n TCRETURNdi64 &g, 0, {call}"
        ),
    );
    let after = |copy| format!("{start}\n {copy}\n TCRETURNdi64cc &g, 0, 4, {call}, implicit $eflags\n bb.1:\n RET 0");
    step.proves(&after("")).finds(&after("$edi = COPY $esi"), expect!["TCRETURNdi64 reads $edi. It should be the incoming argument $edi, but it holds the incoming argument $esi, put there by the COPY in bb.0."]);
}

#[test]
fn a_doubt_elsewhere_hides_no_finding() {
    let step = step("riscv64", "liveins: $x10, $x11\n $x12 = SLLI $x10, 1\n SD $x12, $x2, 0\n SD $x11, $x2, 8");
    step.finds(
        "liveins: $x10, $x11\n $x12 = ADD $x10, $x10\n SD $x12, $x2, 0\n SD $x10, $x2, 8",
        expect!["SD reads $x10. It should be the incoming argument $x11, but it holds the incoming argument $x10."],
    );
}

/// The sum is made in other steps from the same instructions, which only normalized code shows to be right.
const SUMS: &str = "liveins: $x0, $x1, $x2
    $x3 = ADDXri $x0, 4, 0
    $x4 = ADDXri $x3, 8, 0
    $x5 = ADDXri $x0, 8, 0
    $x6 = ADDXri $x5, 4, 0
    STRXui $x4, $x1, 0
    $x0 = EORXri $x2, 4096
    RET_ReallyLR implicit $x0";

#[test]
fn an_event_that_normalized_code_proves_is_no_finding_beside_a_doubt() {
    let (step, after) = (step("aarch64", SUMS), edit(SUMS, "STRXui $x4", "STRXui $x6"));
    step.proves(&after);
    step.doubts(
        &edit(&after, "4096", "4097"),
        expect!["the step made the EORXri in bb.0, and the checker does not know what it computes"],
    );
}

#[test]
fn an_event_that_normalized_code_proves_is_not_listed_with_a_wrong_one() {
    let after = edit(&edit(SUMS, "STRXui $x4", "STRXui $x6"), "EORXri $x2", "EORXri $x1");
    let Verdict::Findings(findings) = step("aarch64", SUMS).verdict(&after) else { panic!("no finding") };
    let messages: Vec<_> = findings.into_iter().map(|finding| finding.message).collect();
    expect!["EORXri reads $x1. It should be the incoming argument $x2, but it holds the incoming argument $x1."]
        .assert_eq(&messages.join("\n"));
}

#[test]
fn an_event_that_normalized_code_does_not_prove_is_a_finding_beside_a_doubt() {
    let after = edit(&edit(SUMS, "STRXui $x4", "STRXui $x5"), "4096", "4097");
    step("aarch64", SUMS).finds(&after, expect!["STRXui reads $x5. It should be the result of the ADDXri in bb.0, but it holds the result of another ADDXri in bb.0."]);
}
