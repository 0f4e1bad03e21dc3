//! Wrong steps that change nothing which an instruction names as a source: none may be proved.

use expect_test::expect;
use lanescope_check::Verdict;

use crate::{edit, step};

const CALL: &str = "BL @g, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp";

#[test]
fn the_unwinder_sets_two_different_registers() {
    let step = step(
        "aarch64",
        &format!(
            "bb.0:\n successors: %bb.1, %bb.2\n EH_LABEL <mcsymbol .La>\n {CALL}\n EH_LABEL <mcsymbol .Lb>\n B %bb.1
             bb.1:\n RET_ReallyLR
             bb.2 (landing-pad):\n liveins: $x0, $x1\n $x2 = COPY $x0\n RET_ReallyLR implicit $x2"
        ),
    );
    step.finds(&step.edited("COPY $x0", "COPY $x1"), expect!["RET_ReallyLR reads lane sub_32 of $x2. It should be what the unwinder put in $x0 after the BL in bb.0, but it holds what the unwinder put in $x1 after the BL in bb.0, put there by the COPY in bb.2."]);
    let outside =
        step.edited(&format!("{CALL}\n EH_LABEL <mcsymbol .Lb>"), &format!("EH_LABEL <mcsymbol .Lb>\n {CALL}"));
    step.doubts(
        &outside,
        expect![
            "the step changed stores, calls or branches: where it had the BL in bb.0, it now has the EH_LABEL in bb.0"
        ],
    );
}

#[test]
fn a_computed_goto_reaches_its_blocks_by_their_labels() {
    let step = step(
        "x86_64",
        "bb.0:\n successors: %bb.1, %bb.2\n liveins: $rdi\n JMP64r $rdi
         bb.1 (ir-block-address-taken %ir-block.a):\n $eax = MOV32ri 2\n RET 0, $eax
         bb.2 (ir-block-address-taken %ir-block.b):\n $eax = MOV32ri 3\n RET 0, $eax",
    );
    step.proves(&step.edited("%bb.1, %bb.2", "%bb.2, %bb.1"));
    let swapped = step.before.replace("block.a", "block.c").replace("block.b", "block.a").replace("block.c", "block.b");
    assert_ne!(step.verdict(&swapped), Verdict::Proved);
}

#[test]
fn an_endless_loop_must_stay_one() {
    let step = step("aarch64", "bb.0:\n successors: %bb.1\n bb.1:\n successors: %bb.1\n B %bb.1");
    step.proves("bb.0:\n successors: %bb.1\n B %bb.1\n bb.1:\n successors: %bb.1\n B %bb.1");
    step.doubts("RET_ReallyLR", expect!["the step changed stores, calls or branches: where it had an endless loop, it now has the RET_ReallyLR in bb.0"]);
}

#[test]
fn a_reserved_register_is_passed_on_to_callers_and_callees() {
    let step = step("riscv64", "liveins: $x10\n %0:gpr = ADDI $x10, 1\n $x10 = COPY %0\n PseudoRET implicit $x10");
    let allocated =
        |reg: &str| format!("liveins: $x10\n {reg} = ADDI $x10, 1\n $x10 = COPY {reg}\n PseudoRET implicit $x10");
    step.proves(&allocated("$x11"))
        .doubts(&allocated("$x4"), expect!["the step changed what $x4 holds at the PseudoRET in bb.0"]);
}

#[test]
fn after_the_prologue_a_callee_saved_register_is_no_scratch() {
    let body = |reg: &str| format!("liveins: $x0\n {reg} = ADDXri $x0, 1, 0\n STRXui {reg}, $x0, 0\n RET_ReallyLR");
    let step = step("aarch64", &body("$x8")).with_fields("frameInfo: { isCalleeSavedInfoValid: true }\n");
    step.proves(&body("$x9"))
        .doubts(&body("$x19"), expect!["the step changed what $x19 holds at the RET_ReallyLR in bb.0"]);
}

#[test]
fn a_load_stays_below_an_acquire_and_below_its_guard() {
    let (acquire, plain) = (
        "$ecx = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (load acquire (s32))",
        "$eax = MOV32rm $rsi, 1, $noreg, 0, $noreg :: (load (s32))",
    );
    let body = |first, second| format!("liveins: $rdi, $rsi\n {first}\n {second}\n RET 0, $eax, $ecx");
    step("x86_64", &body(acquire, plain)).doubts(
        &body(plain, acquire),
        expect!["the MOV32rm in bb.0 has crossed a store or a call, which may or may not change what it loads"],
    );

    let load = "$x1 = LDRXui $x0, 0 :: (load (s64))";
    let body = |early, late| {
        format!(
            "bb.0:\n successors: %bb.1, %bb.2\n liveins: $x0\n {early}\n CBZX $x0, %bb.2
             bb.1:\n liveins: $x0, $x1\n {late}\n RET_ReallyLR implicit $x1\n bb.2:\n RET_ReallyLR"
        )
    };
    step("aarch64", &body(load, "")).proves(&body("", load));
    step("aarch64", &body("", load)).doubts(&body(load, ""), expect!["the LDRXui in bb.0 may trap: before the step, nothing was sure to load as much, as strictly aligned, from that address by then"]);
}

#[test]
fn a_folded_load_may_demand_no_more_alignment_than_is_known() {
    let body = |code: &str, alignment| {
        format!("liveins: $rdi, $xmm0\n {code}\n RET 0, $xmm0")
            .replace("ACCESS", &format!("$rdi, 1, $noreg, 0, $noreg :: (load (s128), align {alignment})"))
    };
    let (separate, folded) =
        ("$xmm1 = MOVUPSrm ACCESS\n $xmm0 = PADDDrr $xmm0, $xmm1", "$xmm0 = PADDDrm $xmm0, ACCESS");
    step("x86_64", &body(separate, 16)).proves(&body(folded, 16));
    step("x86_64", &body(separate, 1)).doubts(&body(folded, 16), expect!["the PADDDrm in bb.0 may trap: before the step, nothing was sure to load as much, as strictly aligned, from that address by then"]);
}

#[test]
fn a_memory_form_that_differs_from_its_register_form_is_not_taken_for_it() {
    let step = step(
        "x86_64",
        "liveins: $edi, $esi\n BT32rr $edi, $esi, implicit-def $eflags\n $al = SETCCr 2, implicit $eflags\n RET 0, $al",
    )
    .with_slots(&[4]);
    let slot = "%stack.0, 1, $noreg, 0, $noreg";
    let folded = step.edited("BT32rr $edi,", &format!("MOV32mr {slot}, $edi\n BT32mr {slot},"));
    assert_ne!(step.verdict(&folded), Verdict::Proved);
}

#[test]
fn a_scalar_load_does_not_stand_for_a_whole_vector() {
    let address = "$rdi, 1, $noreg, 0, $noreg :: (load (s32), align 16)";
    let step = step(
        "x86_64",
        &format!("liveins: $rdi, $xmm0\n $xmm1 = MOVSSrm {address}\n $xmm0 = PADDDrr $xmm0, $xmm1\n RET 0, $xmm0"),
    );
    assert_ne!(
        step.verdict(&format!("liveins: $rdi, $xmm0\n $xmm0 = PADDDrm $xmm0, {address}\n RET 0, $xmm0")),
        Verdict::Proved
    );
}

#[test]
fn a_narrow_float_overwrites_its_whole_register() {
    let step = step("riscv64 +d", "liveins: $f10_d\n PseudoRET implicit $f10_d");
    step.finds("liveins: $f10_d\n $f10_f = FSGNJ_S $f10_f, $f10_f\n PseudoRET implicit $f10_d", expect!["PseudoRET reads the upper half of $f10_d. It should be the upper half of the incoming argument $f10_d, but it holds what the FSGNJ_S in bb.0 left above the narrower register that it wrote."]);
}

#[test]
fn an_input_of_inline_assembly_stays_out_of_what_it_clobbers() {
    let asm = |input| format!("INLINEASM &\"\", 1, 9, {input}, 12, implicit-def dead early-clobber $x1\n RET_ReallyLR");
    let step = step("aarch64", &format!("liveins: $x0\n %0:gpr64 = COPY $x0\n {}", asm("%0")));
    step.proves(&format!("liveins: $x0\n {}", asm("$x0")));
    step.finds(&format!("liveins: $x0\n $x1 = COPY $x0\n {}", asm("$x1")), expect!["INLINEASM reads $x1. It should be the incoming argument $x0, but it holds whatever the INLINEASM in bb.0 left when it clobbered the register."]);
}

#[test]
fn a_spill_stays_inside_its_slot() {
    let before = format!("liveins: $x0\n %0:gpr64 = COPY $x0\n {CALL}\n $x0 = COPY %0\n RET_ReallyLR implicit $x0");
    let after = format!(
        "liveins: $x0\n STURXi $x0, %stack.0, 0\n {CALL}\n $x0 = LDURXi %stack.0, 0\n RET_ReallyLR implicit $x0"
    );
    step("aarch64", &before).with_slots(&[8]).proves(&after).finds(
        &after.replace("0, 0", "0, -8"),
        expect!["STURXi accesses 8 bytes at offset -8 of %stack.0, which has 8 bytes."],
    );
    step("aarch64", &before)
        .with_slots(&[4])
        .finds(&after, expect!["STURXi accesses 8 bytes at offset 0 of %stack.0, which has 4 bytes."]);
}

#[test]
fn a_slot_that_is_read_after_setjmp_is_not_shared() {
    let before = format!(
        "bb.0:\n successors: %bb.1, %bb.2\n liveins: $x0\n STRXui $x0, %stack.0, 0\n {}, implicit-def $x0\n CBZX $x0, %bb.2
         bb.1:\n $x0 = LDRXui %stack.0, 0\n RET_ReallyLR implicit $x0
         bb.2:\n liveins: $x0\n STRXui $x0, %stack.1, 0\n {CALL}\n $x0 = LDRXui %stack.1, 0\n RET_ReallyLR implicit $x0",
        CALL.replace("@g", "@_setjmp")
    );
    let shared = before.replace("stack.1", "stack.0");
    step("aarch64", &before).with_slots(&[8, 8]).doubts(
        &shared,
        expect!["the STRXui in bb.2 overwrites %stack.0, which a second return from a call like setjmp may read"],
    );
    let ordinary = |body: &str| edit(body, "@_setjmp", "@g");
    step("aarch64", &ordinary(&before)).with_slots(&[8, 8]).proves(&ordinary(&shared));
}

#[test]
fn the_same_text_with_another_frame_or_constant_is_another_function() {
    let body = "$x0 = ADDXri %stack.0, 0, 0\n $x1 = LDRXui %fixed-stack.0, 0\n $x2 = ADRP %const.0\n RET_ReallyLR implicit $x0, implicit $x1, implicit $x2";
    let fields = "stack: [{ id: 0, size: 16 }]\nfixedStack: [{ id: 0, offset: 0, size: 8 }]\nconstants: [{ id: 0, value: 'i64 1' }]\n";
    let before = step("aarch64", body).with_fields(fields);
    for (old, new) in [("size: 16", "size: 8"), ("offset: 0", "offset: 8"), ("i64 1", "i64 2")] {
        let after = step("aarch64", body).with_fields(&edit(fields, old, new)).parse(body);
        assert_ne!(before.judge(&before.parse(body), &after).verdict, Verdict::Proved, "{new}");
    }
}

#[test]
fn wrong_flags_before_the_step_prove_nothing() {
    let step = step("aarch64", "$x0 = SUBXrr $x1, $x2\n RET_ReallyLR implicit $x0");
    let verdict = |after: &str| step.judge(&step.parse(&step.before), &step.parse(after)).verdict;
    assert_ne!(verdict(&step.edited("$x1, $x2", "$x2, $x1")), Verdict::Proved);
    assert_eq!(
        verdict(&step.edited("$x0 = SUBXrr $x1, $x2", "$x3 = SUBXrr $x1, $x2\n $x0 = COPY $x3")),
        Verdict::Proved
    );
}

#[test]
fn a_missing_live_in_is_a_warning_where_the_values_are_right() {
    let step = step(
        "aarch64",
        "bb.0:\n successors: %bb.1\n liveins: $x0\n bb.1:\n successors: %bb.2\n liveins: $x0\n bb.2:\n liveins: $x0\n RET_ReallyLR implicit $x0",
    );
    let judgement = step.judgement(&step.edited("%bb.2\n liveins: $x0", "%bb.2"));
    assert_eq!(judgement.verdict, Verdict::Proved);
    expect!["$x0 is a live-in of bb.2, but is not live at the end of bb.1, and the RET_ReallyLR in bb.2 reads it."]
        .assert_eq(&judgement.warnings[0].message);
}

#[test]
fn a_predicated_write_reads_the_old_value_of_its_result() {
    let body = "liveins: $p0, $r0, $r1, $r2\n $r0 = COPY $r2
                $r0 = A2_tfrt $p0, $r1, implicit $r0\n S2_storeri_io $r1, 0, $r0";
    step("hexagon", body).finds(
        &body.replace("$r0 = COPY $r2", ""),
        expect!["A2_tfrt reads $r0. It should be the incoming argument $r2, but it holds the incoming argument $r0."],
    );
}

#[test]
fn a_predicated_load_is_the_same_load_in_a_physical_register() {
    let body = "liveins: $p0, $r0, $r1\n %0:intregs = COPY $r0
                %0:intregs = L2_ploadrit_io $p0, $r1, 0, implicit %0(tied-def 0) :: (load (s32))
                S2_storeri_io $r1, 4, %0";
    step("hexagon", body).proves(&body.replace("%0:intregs", "$r0").replace("%0", "$r0"));
}

#[test]
fn a_write_of_some_bits_reads_the_register_that_is_tied_to_it() {
    let body = "liveins: $vgpr0, $vgpr1, $vgpr2\n $vgpr0 = COPY $vgpr2
                $vgpr0 = V_MOV_B32_sdwa 0, $vgpr1, 0, 5, 2, 4, implicit $exec, implicit $vgpr0(tied-def 0)
                S_ENDPGM 0, implicit $vgpr0";
    step("amdgcn gfx900", body).finds(&body.replace("$vgpr0 = COPY $vgpr2", ""), expect!["V_MOV_B32_sdwa reads $vgpr0. It should be the incoming argument $vgpr2, but it holds the incoming argument $vgpr0."]);
}
