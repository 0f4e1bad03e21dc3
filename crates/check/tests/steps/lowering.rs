//! The steps after allocation: pseudos, pairs, encodings and schedules.

use expect_test::expect;
use lanescope_check::Verdict;

use crate::{edit, step};

/// Proves `after`, and none of its variants with one edit.
#[track_caller]
fn check(machine: &str, live_ins: &str, before: &str, after: &str, wrong: &[(&str, &str)]) {
    let body = |code: &str| format!("liveins: {live_ins}\n {code}");
    let step = step(machine, &body(before));
    step.proves(&body(after));
    for (old, new) in wrong {
        assert_ne!(step.verdict(&body(&edit(after, old, new))), Verdict::Proved, "{new}");
    }
}

#[test]
fn a_wide_constant_is_built_from_its_halfwords() {
    check(
        "aarch64",
        "$lr",
        "$x0 = MOVi64imm -545460846648\n RET_ReallyLR implicit $x0",
        "$x0 = MOVNXi 55, 0\n $x0 = MOVKXi $x0, 65408, 32\n RET undef $lr, implicit $x0",
        &[("65408, 32", "65408, 48"), ("55", "54"), ("undef $lr", "undef $x5")],
    );
}

#[test]
fn accesses_are_paired_and_update_their_base() {
    check(
        "aarch64",
        "$x0, $x1",
        "$x2 = LDRXui $x0, 0\n $x3 = LDRXui $x0, 1\n STRXui $x3, $x1, 1\n STRXui $x2, $x1, 0\n $x1 = ADDXri $x1, 16, 0\n RET_ReallyLR implicit $x1",
        "$x2, $x3 = LDPXi $x0, 0\n early-clobber $x1 = STPXpost $x2, $x3, $x1, 2\n RET_ReallyLR implicit $x1",
        &[("$x2, $x3 =", "$x3, $x2 ="), ("post", "pre"), ("$x1, 2", "$x1, 1"), ("$x0, 0", "$x0, 1")],
    );
}

#[test]
fn a_sum_may_be_divided_among_instructions_in_any_way() {
    check(
        "x86_64",
        "$rcx, $rdi",
        "$rcx = LEA64r $rcx, 1, $rdi, -16, $noreg\n RET 0, $rcx",
        "$rcx = ADD64ri32 $rcx, -16, implicit-def $eflags\n $rcx = ADD64rr $rcx, $rdi, implicit-def $eflags\n RET64 $rcx",
        &[("-16", "16"), ("ADD64rr", "SUB64rr")],
    );
}

#[test]
fn a_sum_is_sunk_into_an_address() {
    let body = |sum: &str, address: &str| {
        format!(
            "bb.0:\n successors: %bb.1, %bb.2\n liveins: $x10, $x11\n %0:gpr = COPY $x10\n {sum}\n BEQ $x11, $x0, %bb.2
             bb.1:\n SW $x0, {address}\n bb.2:\n PseudoRET"
        )
    };
    let step = step("riscv64", &body("%1:gpr = ADDI %0, 8", "%1, 4"));
    step.proves(&body("", "%0, 12"));
    assert_ne!(step.verdict(&body("", "%0, 8")), Verdict::Proved);
}

#[test]
fn another_domain_or_encoding_moves_the_same_bits() {
    check(
        "x86_64 +avx512vl",
        "$rdi, $ymm0",
        "$ymm1 = VMOVDQU64Z256rm $rdi, 1, $noreg, 0, $noreg\n $ymm0 = VPANDQZ256rr $ymm0, $ymm1\n RET 0, $ymm0",
        "$ymm1 = VMOVUPSYrm $rdi, 1, $noreg, 0, $noreg\n $ymm0 = VANDPSYrr $ymm0, $ymm1\n RET 0, $ymm0",
        &[
            ("VANDPS", "VORPS"),
            ("VMOVUPS", "VMOVAPS"),
            (
                "RET 0",
                "VZEROUPPER implicit-def $ymm0, implicit-def $ymm1, implicit-def $ymm2, implicit-def $ymm3, implicit-def $ymm4, implicit-def $ymm5, implicit-def $ymm6, implicit-def $ymm7, implicit-def $ymm8, implicit-def $ymm9, implicit-def $ymm10, implicit-def $ymm11, implicit-def $ymm12, implicit-def $ymm13, implicit-def $ymm14, implicit-def $ymm15\n RET 0",
            ),
        ],
    );
}

#[test]
fn accesses_trade_places_only_if_they_cannot_alias() {
    let swapped = |first: &str, second: &str| {
        let body = |a, b| format!("liveins: $x10, $x11, $x12\n {a}\n {b}\n PseudoRET implicit $x12");
        step("riscv64", &body(first, second)).by("machine-scheduler").verdict(&body(second, first))
    };
    let store = "SD $x11, $x10, 8 :: (store (s64) into @a)";
    for apart in [
        "SW $x0, $x10, 4",
        "$x12 = LD $x10, 16",
        "SD $x0, $x11, 0 :: (store (s64) into @b)",
        "$x12 = LD $x11, 0 :: (load (s64) from @a + 8)",
    ] {
        assert_eq!(swapped(store, apart), Verdict::Proved, "{apart}");
        assert_eq!(swapped(apart, store), Verdict::Proved, "{apart}");
    }
    for close in [
        "SD $x0, $x10, 4",
        "$x12 = LB $x10, 15",
        "SD $x0, $x11, 0",
        "$x12 = LD $x11, 0 :: (load (s64) from @a + 4)",
        "SD $x0, $x10, 16 :: (volatile store (s64))",
    ] {
        assert!(matches!(swapped(store, close), Verdict::Undecided(_)), "{close}");
        assert!(matches!(swapped(close, store), Verdict::Undecided(_)), "{close}");
    }
}

#[test]
fn only_the_earlier_function_can_say_that_two_accesses_are_apart() {
    let (load, store) = ("$x12 = LD $x11, 0 :: (load (s64) from @a)", "SD $x0, $x10, 0 :: (store (s64) into @a)");
    let body = |a: &str, b: &str| format!("liveins: $x10, $x11\n {a}\n {b}\n PseudoRET implicit $x12");
    step("riscv64", &body(load, store)).doubts(
        &body(&store.replace("@a", "@b"), load),
        expect!["the LD in bb.0 has crossed a store or a call, which may or may not change what it loads"],
    );
}

#[test]
fn a_spill_may_be_folded_into_a_block_move() {
    let call = "CallBRASL @g, csr_systemz_elf, implicit-def dead $r14d, implicit-def dead $cc, implicit $fpc";
    let before =
        format!("liveins: $r2d\n %0:gr64bit = LG $r2d, 8, $noreg\n {call}\n $r2d = COPY %0\n Return implicit $r2d");
    let after = format!(
        "liveins: $r2d\n MVC %stack.0, 0, 8, $r2d, 8\n {call}\n $r2d = LG %stack.0, 0, $noreg\n Return implicit $r2d"
    );
    let step = step("s390x", &before).with_slots(&[8]);
    step.proves(&after);
    assert_ne!(step.verdict(&edit(&after, "0, 8, $r2d", "0, 4, $r2d")), Verdict::Proved);
}

#[test]
fn a_part_that_is_named_beside_its_register_is_that_register() {
    let step = step(
        "powerpc64le",
        "liveins: $r3\n dead $r3 = ANDI_rec $r3, 1, implicit-def $cr0\n BLR8 implicit $lr8, implicit $rm, implicit $cr0gt",
    );
    step.proves(&step.edited("implicit-def $cr0", "implicit-def dead $cr0, implicit-def $cr0gt"));
}

#[test]
fn an_any_extension_to_a_pair_leaves_the_upper_half_undefined() {
    let body = |extension: &str| {
        format!(
            "liveins: $r2d, $r3d
             %0:gr64bit = COPY $r2d
             %1:gr64bit = COPY $r3d
             {extension}
             %3:gr128bit = DSGR %2, %1
             $r2d = COPY %3.subreg_l64
             Return implicit $r2d"
        )
    };
    let right = body("%4:gr128bit = IMPLICIT_DEF\n %2:gr128bit = INSERT_SUBREG %4, %0, %subreg.subreg_l64");
    let step = step("s390x", &body("%2:gr128bit = AEXT128 %0")).by("finalize-isel");
    step.proves(&right).finds(&edit(&right, "%subreg.subreg_l64", "%subreg.subreg_h64"), expect!["DSGR reads lane subreg_ll32 of %2. It should be lane subreg_l32 of the incoming argument $r2d, but it holds nothing, since the IMPLICIT_DEF in bb.0 leaves it undefined, put there by the INSERT_SUBREG in bb.0."]);
}

#[test]
fn an_any_extension_is_no_finding_beside_a_rewrite_that_is_not_understood() {
    let before = "liveins: $r2d, $r3d
         %0:gr64bit = COPY $r2d
         %1:gr64bit = COPY $r3d
         %2:gr128bit = AEXT128 %0
         %3:gr128bit = DSGR %2, %1
         %5:gr64bit = LPGR %1, implicit-def dead $cc
         $r2d = COPY %3.subreg_l64
         $r3d = COPY %5
         Return implicit $r2d, implicit $r3d";
    let expansion = "%4:gr128bit = IMPLICIT_DEF\n %2:gr128bit = INSERT_SUBREG %4, %0, %subreg.subreg_l64";
    let after = edit(&edit(before, "%2:gr128bit = AEXT128 %0", expansion), "LPGR", "LNGR");
    step("s390x", before)
        .by("finalize-isel")
        .doubts(&after, expect!["the step made the LNGR in bb.0, and the checker does not know what it computes"]);
}

#[test]
fn a_folded_vector_load_is_no_finding_beside_a_rewrite_that_is_not_understood() {
    for load in ["VMOVDQArm", "VMOVDQUrm", "VMOVAPSrm", "VMOVUPSrm", "VMOVAPDrm", "VMOVUPDrm"] {
        let address = "$rsi, 1, $noreg, 0, $noreg :: (load (s128))";
        let body = |code: &str, shift: u32| {
            format!(
                "liveins: $rdi, $rsi, $xmm0\n {code}\n VMOVUPSmr $rdi, 1, $noreg, 0, $noreg, $xmm2
                 $xmm0 = VPSLLDQri $xmm0, {shift}\n RET 0, $xmm0"
            )
        };
        let apart = format!("$xmm1 = {load} {address}\n $xmm2 = VPSHUFBrr $xmm0, $xmm1");
        let folded = format!("$xmm1 = {load} {address}\n $xmm2 = VPSHUFBrm $xmm0, {address}");
        let verdict = step("x86_64 haswell", &body(&apart, 1)).verdict(&body(&folded, 2));
        assert!(
            matches!(&verdict, Verdict::Undecided(doubt) if doubt.reason.contains("VPSLLDQri")),
            "{load}: {verdict:?}"
        );
    }
}
