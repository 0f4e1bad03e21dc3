//! PHIs, loops, and code that is cut into blocks differently.

use expect_test::expect;

use crate::{edit, step};

const SWAP: &str = "bb.0:
    liveins: $x0, $x1
    %0:gpr64 = COPY $x0
    %1:gpr64 = COPY $x1
    bb.1:
    %2:gpr64 = PHI %0, %bb.0, %3, %bb.1
    %3:gpr64 = PHI %1, %bb.0, %2, %bb.1
    %4:gpr64 = LDRXui $sp, 0 :: (volatile load (s64))
    CBNZX %4, %bb.1
    bb.2:
    STPXi %2, %3, $sp, 0";

/// With the back edge split, and the branch reversed to get to it.
const SWAP_LOWERED: &str = "bb.0:
    liveins: $x0, $x1
    bb.1:
    liveins: $x0, $x1
    $x4 = LDRXui $sp, 0 :: (volatile load (s64))
    CBZX $x4, %bb.2
    bb.3:
    liveins: $x0, $x1
    $x2 = COPY $x0
    $x0 = COPY $x1
    $x1 = COPY $x2
    B %bb.1
    bb.2:
    liveins: $x0, $x1
    STPXi $x0, $x1, $sp, 0";

#[test]
fn phis_copy_at_the_same_time() {
    let step = step("aarch64", SWAP);
    let finding = step.proves(SWAP_LOWERED).finds(&edit(SWAP_LOWERED, "COPY $x2", "COPY $x0"), expect!["STPXi reads $x0. It should be the incoming argument $x0, but it holds the incoming argument $x1, put there by the COPY in bb.3."]);
    assert_eq!(finding.path.len(), 7, "twice around the loop");
}

#[test]
fn a_value_from_the_wrong_round_of_a_loop() {
    let step = step(
        "riscv64",
        "bb.0:
         liveins: $x10
         bb.1:
         liveins: $x10
         $x11 = COPY $x10
         $x10 = LD $x10, 0
         BNE $x10, $x0, %bb.1
         bb.2:
         liveins: $x10, $x11
         PseudoRET implicit $x11",
    );
    step.finds(&step.edited("$x11 = COPY $x10\n         $x10 = LD $x10, 0", "$x10 = LD $x10, 0\n $x11 = COPY $x10"), expect!["PseudoRET reads $x11. It should be the incoming argument $x10, but it holds the result of the LD in bb.1, put there by the COPY in bb.1."]);
}

#[test]
fn a_branch_goes_when_both_its_sides_are_merged() {
    let step = step(
        "aarch64",
        "bb.0:
         liveins: $x0, $x1
         CBZX $x0, %bb.2
         bb.1:
         liveins: $x1
         $x2 = ADDXri $x1, 1, 0
         B %bb.3
         bb.2:
         liveins: $x1
         $x2 = ADDXri $x1, 1, 0
         bb.3:
         liveins: $x1, $x2
         CBZX $x1, %bb.5
         bb.4:
         liveins: $x2
         STRXui $x2, $sp, 0
         bb.5:
         RET_ReallyLR",
    );
    let merged = "bb.0:\n liveins: $x0, $x1\n $x2 = ADDXri $x1, 1, 0\n CBZX $x1, %bb.5\n bb.4:\n liveins: $x2\n STRXui $x2, $sp, 0\n bb.5:\n RET_ReallyLR";
    step.proves(merged).finds(
        &edit(merged, "CBZX $x1", "CBZX $x0"),
        expect!["CBZX reads $x0. It should be the incoming argument $x1, but it holds the incoming argument $x0."],
    );
}

#[test]
fn hoisted_code_must_not_overwrite_what_the_branch_reads() {
    let arm = |offset| {
        format!(
            "liveins: $r1\n $p0 = C2_cmpeqi $r1, 3\n STriw_pred $r1, {offset}, $p0\n PS_jmpret $r31, implicit-def $pc"
        )
    };
    let arms = format!("bb.1:\n {}\n bb.2:\n {}", arm(0), arm(4));
    let branch = "J2_jumpt $p0, %bb.2, implicit-def $pc";
    let step = step("hexagon", &format!("bb.0:\n liveins: $p0, $r1\n {branch}\n {arms}"));
    let hoisted = |predicate: &str| {
        let arms = arms.replace("$r1\n $p0 = C2_cmpeqi $r1, 3", "$r1, $p0").replace("$p0", predicate);
        format!("bb.0:\n liveins: $p0, $r1\n {predicate} = C2_cmpeqi $r1, 3\n {branch}\n {arms}")
    };
    step.proves(&hoisted("$p1")).finds(&hoisted("$p0"), expect!["J2_jumpt reads $p0. It should be the incoming argument $p0, but it holds the result of the C2_cmpeqi in bb.0."]);
}

#[test]
fn a_copy_for_a_landing_pad_must_come_before_the_call() {
    let call = "CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp";
    let body = |early: &str, late: &str| {
        format!(
            "bb.0:\n successors: %bb.1, %bb.2\n liveins: $rdi, $rbx\n {early}\n {call}\n {late}
             bb.1:\n RET 0\n bb.2 (landing-pad):\n liveins: $rbx\n RET 0, $rbx"
        )
    };
    let constant = "$rbx = MOV64ri 7";
    step("x86_64", &body(constant, "")).finds(&body("", constant), expect!["RET reads $rbx. It should be the constant 7, from the MOV64ri in bb.0, but it holds the incoming argument $rbx."]);
}

#[test]
fn the_entries_of_a_jump_table_are_paired_in_order() {
    let body = "bb.0:
         successors: %bb.1, %bb.2
         liveins: $rdi, $rsi
         JMP64m $noreg, 8, $rdi, %jump-table.0, $noreg
         bb.1:\n liveins: $rdi\n $rax = COPY $rdi\n RET 0, $rax
         bb.2:\n liveins: $rsi\n $rax = COPY $rsi\n RET 0, $rax";
    let step = step("x86_64", body).with_fields(
        "jumpTable:\n  kind: block-address\n  entries:\n    - { id: 0, blocks: [ '%bb.2', '%bb.1', '%bb.2' ] }\n",
    );
    step.proves(&step.edited("%bb.1, %bb.2", "%bb.2, %bb.1"));
    step.finds(&step.edited("liveins: $rsi\n $rax = COPY $rsi", "liveins: $rdi\n $rax = COPY $rdi"), expect!["RET reads $rax. It should be the incoming argument $rsi, but it holds the incoming argument $rdi, put there by the COPY in bb.2."]);
}

#[test]
fn a_branch_that_is_no_terminator_does_not_leave_its_block() {
    let body = |first: &str, second: &str| {
        format!(
            "bb.0:\n liveins: $r3, $cr7\n {first}\n {second}\n bb.1:\n liveins: $r3\n BLR implicit $lr, implicit $rm, implicit $r3"
        )
    };
    let (branch, sum) = ("CTRL_DEP 70, $cr7, 1", "$r3 = ADDI $r3, 4");
    step("powerpc", &body(branch, sum)).by("postmisched").proves(&body(sum, branch));
}
