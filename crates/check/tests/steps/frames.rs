//! Prologue insertion, with one thing after another done wrong.

use expect_test::expect;
use lanescope_check::Verdict;

use crate::{Step, edit, step};

const BEFORE: &str = "liveins: $x0
    $x19 = COPY $x0
    STRXui $x0, %stack.1, 0
    ADJCALLSTACKDOWN 8, 0, implicit-def dead $sp, implicit $sp
    STRXui $x0, $sp, 0
    $x0 = ADDXri %stack.0, 0, 0
    BL @g, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp, implicit $x0
    ADJCALLSTACKUP 8, 0, implicit-def dead $sp, implicit $sp
    $x1 = LDRXui %stack.1, 0
    $x0 = ADDXrr $x19, $x1
    RET_ReallyLR implicit $x0";

const AFTER: &str = "liveins: $x0, $lr, $x19
    $sp = frame-setup SUBXri $sp, 48, 0
    frame-setup STPXi $lr, $x19, $sp, 4
    $x19 = COPY $x0
    STRXui $x0, $sp, 1
    STRXui $x0, $sp, 0
    $x0 = ADDXri $sp, 16, 0
    BL @g, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp, implicit $x0
    $x1 = LDURXi $sp, 8
    $x0 = ADDXrr $x19, $x1
    $lr, $x19 = frame-destroy LDPXi $sp, 4
    $sp = frame-destroy ADDXri $sp, 48, 0
    RET_ReallyLR implicit $x0";

fn lowering() -> Step {
    let objects =
        "stack:\n  - { id: 0, size: 16, alignment: 16 }\n  - { id: 1, type: spill-slot, size: 8, alignment: 8 }\n";
    step("aarch64", BEFORE).with_fields(objects).by("prologepilog")
}

#[test]
fn a_right_frame_is_proved() {
    lowering().proves(AFTER);
}

#[test]
fn a_return_restores_what_the_prologue_saved() {
    lowering().finds(
        &edit(AFTER, "$lr, $x19 = frame", "$x19, $lr = frame"),
        expect![
            "The prologue saves $x19, but it does not hold the caller's value when the RET_ReallyLR in bb.0 returns."
        ],
    );
    lowering().finds(
        &edit(AFTER, "ADDXri $sp, 48", "ADDXri $sp, 32"),
        expect!["The stack pointer is lower than it was at the entry when the RET_ReallyLR in bb.0 returns."],
    );
    let unsaved = edit(
        &edit(AFTER, "STPXi $lr, $x19,", "STRXui $lr,"),
        "$lr, $x19 = frame-destroy LDPXi",
        "$lr = frame-destroy LDRXui",
    );
    lowering()
        .doubts(&unsaved, expect!["the RET_ReallyLR in bb.0 returns with $x19 changed, which is usually callee-saved"]);
}

#[test]
fn each_object_has_one_place_of_its_own() {
    let with_slot_at = |offset: i64| {
        edit(
            &edit(AFTER, "STRXui $x0, $sp, 1", &format!("STURXi $x0, $sp, {offset}")),
            "LDURXi $sp, 8",
            &format!("LDURXi $sp, {offset}"),
        )
    };
    lowering().doubts(
        &edit(AFTER, "LDURXi $sp, 8", "LDURXi $sp, 16"),
        expect!["the LDURXi in bb.0 looks for %stack.1 at another address than the rest of the code"],
    );
    lowering().doubts(&with_slot_at(24), expect!["%stack.0 may overlap %stack.1"]);
    lowering().doubts(&with_slot_at(32), expect!["the STPXi in bb.0 is new, and may overwrite %stack.1"]);
    lowering().doubts(
        &with_slot_at(0),
        expect!["the BL in bb.0 is reached while %stack.1 may be below the stack pointer, or among a call's arguments"],
    );
    lowering().doubts(
        &with_slot_at(-8),
        expect!["the STURXi in bb.0 accesses %stack.1, which may be below the stack pointer"],
    );
    lowering().doubts(&with_slot_at(48), expect!["%stack.1 reaches into the caller's frame"]);
}

#[test]
fn new_code_overwrites_no_live_register() {
    lowering().doubts(
        &edit(AFTER, "$x19 = COPY $x0", "$x0 = frame-setup ADDXri $sp, 0, 0\n $x19 = COPY $x0"),
        expect!["the COPY in bb.0 reads $x0, which new code has overwritten"],
    );
}

#[test]
fn a_realigned_frame_with_vectors_is_followed() {
    let objects = "stack:\n  - { id: 0, size: 64, alignment: 64 }\n  - { id: 1, type: spill-slot, size: 16, alignment: 8, stack-id: scalable-vector }\n";
    let before = "liveins: $v8m2\n VS2R_V $v8m2, %stack.1\n SD $x0, %stack.0, 8\n PseudoRET";
    let after = "liveins: $v8m2, $x8
        $x2 = frame-setup ADDI $x2, -80
        frame-setup SD $x8, $x2, 72
        $x8 = frame-setup ADDI $x2, 80
        $x10 = frame-setup PseudoReadVLENB
        $x10 = frame-setup SLLI $x10, 1
        $x2 = frame-setup SUB $x2, $x10
        $x2 = frame-setup ANDI $x2, -64
        $x10 = ADDI $x2, 64
        VS2R_V $v8m2, $x10
        SD $x0, $x2, 8
        $x2 = frame-destroy ADDI $x8, -80
        $x8 = frame-destroy LD $x2, 72
        $x2 = frame-destroy ADDI $x2, 80
        PseudoRET";
    let step = step("riscv64 +v", before).with_fields(objects).by("prologepilog");
    step.proves(after);
    for (old, new) in [("SLLI $x10, 1", "SLLI $x10, 0"), ("$x2, -64", "$x2, -32"), ("$x2, 64", "$x2, 56")] {
        assert_ne!(step.verdict(&edit(after, old, new)), Verdict::Proved, "{new}");
    }
}

#[test]
fn a_leaf_may_use_the_red_zone_and_no_more() {
    let body = |address: &str| format!("liveins: $rdi\n MOV64mr {address}, $noreg, $rdi\n RET 0");
    let step = step("x86_64-linux", &body("%stack.0, 1, $noreg, 0")).with_slots(&[8]).by("prologepilog");
    step.proves(&body("$rsp, 1, $noreg, -128")).doubts(
        &body("$rsp, 1, $noreg, -136"),
        expect!["the MOV64mr in bb.0 accesses %stack.0, which may be below the stack pointer"],
    );
}

#[test]
fn an_allocator_may_take_a_callee_saved_register_after_the_scalars_are_saved() {
    let objects = "stack:\n  - { id: 0, type: spill-slot, size: 4, alignment: 4, callee-saved-register: '$sgpr34' }\n";
    let code = |reg: &str, class: &str| {
        format!("{reg}{class} = V_MOV_B32_e32 1, implicit $exec\n $vgpr0 = COPY {reg}\n SI_RETURN implicit $vgpr0")
    };
    step("amdgcn gfx900", &code("%0", ":vgpr_32")).with_fields(objects).by("greedy").proves(&code("$vgpr40", ""));
}
