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
