//! RISC-V's step that makes the vector length and type explicit.

use expect_test::expect;

use crate::{edit, step};

const BEFORE: &str = "
    liveins: $x10, $x11, $v8, $v9
    %0:gprnox0 = COPY $x10
    %1:gprnox0 = COPY $x11
    %2:gprnox0 = PseudoVSETVLI %0, 208, implicit-def dead $vl, implicit-def dead $vtype
    $v8 = PseudoVADD_VV_M1 $v8, $v8, $v9, %2, 5, 0
    PseudoVSE16_V_MF2 $v8, %1, %2, 4
    $x10 = COPY %2
    PseudoRET implicit $x10";

const AFTER: &str = "
    liveins: $x10, $x11, $v8, $v9
    %0:gprnox0 = COPY $x10
    %1:gprnox0 = COPY $x11
    %2:gprnox0 = PseudoVSETVLI %0, 144, implicit-def $vl, implicit-def $vtype
    $v8 = PseudoVADD_VV_M1 $v8, $v8, $v9, $noreg, 5, 0, implicit $vl, implicit $vtype
    PseudoVSE16_V_MF2 $v8, %1, $noreg, 4, implicit $vl, implicit $vtype
    $x10 = COPY %2
    PseudoRET implicit $x10";

fn insertion() -> crate::Step {
    step("riscv64 +v", BEFORE).by("riscv-insert-vsetvli")
}

#[test]
fn a_store_needs_only_the_ratio() {
    insertion().proves(AFTER);
}

#[test]
fn a_wrong_policy_width_or_length_is_not_proved() {
    insertion().doubts(
        &edit(AFTER, "%0, 144", "%0, 208"),
        expect!["the checker cannot show that the PseudoVADD_VV_M1 in bb.0 has the policy that keeps its old elements"],
    );
    insertion().doubts(
        &edit(AFTER, "%0, 144", "%0, 143"),
        expect![
            "the checker cannot show that the PseudoVADD_VV_M1 in bb.0 has the vector length and type that it asked for"
        ],
    );
    let other_length = "dead $x0 = PseudoVSETVLI %1, 144, implicit-def $vl, implicit-def $vtype\nPseudoVSE16";
    insertion().doubts(&edit(AFTER, "PseudoVSE16", other_length), expect!["the checker cannot show that the PseudoVSE16_V_MF2 in bb.0 has the vector length and type that it asked for"]);
}

#[test]
fn a_length_that_scalar_code_reads_must_stay() {
    let refreshed = "%2:gprnox0 = PseudoVSETVLI %1, 144, implicit-def $vl, implicit-def $vtype\n$x10 = COPY %2";
    insertion().doubts(
        &edit(AFTER, "$x10 = COPY %2", refreshed),
        expect!["the checker cannot show that the COPY in bb.0 has its old sources"],
    );
}

#[test]
fn any_other_change_is_not_proved() {
    insertion().doubts(
        &edit(AFTER, "$v8, $v8, $v9", "$v8, $v9, $v9"),
        expect!["the step changed more than the vector configuration"],
    );
}
