//! Spill slots hold bytes.

use expect_test::expect;
use lanescope_check::Verdict;

use crate::{edit, step};

#[test]
fn a_narrow_reload_depends_on_the_byte_order() {
    let before = "liveins: $x0\n %0:gpr64 = COPY $x0\n $w0 = COPY %0.sub_32\n RET_ReallyLR implicit $w0";
    let reload = |word| {
        format!("liveins: $x0\n STRXui $x0, %stack.0, 0\n $w0 = LDRWui %stack.0, {word}\n RET_ReallyLR implicit $w0")
    };
    step("aarch64", before).with_slots(&[8]).proves(&reload(0)).finds(&reload(1), expect!["RET_ReallyLR reads $w0. It should be lane sub_32 of the incoming argument $x0, but it holds the upper half of the incoming argument $x0, put there by the LDRWui in bb.0."]);
    step("aarch64_be", before).with_slots(&[8]).proves(&reload(1)).finds(&reload(0), expect!["RET_ReallyLR reads $w0. It should be lane sub_32 of the incoming argument $x0, but it holds the upper half of the incoming argument $x0, put there by the LDRWui in bb.0."]);
}

#[test]
fn the_opcode_gives_the_width_whatever_the_memory_operand_says() {
    let step = step("riscv64", "liveins: $x10\n %0:gpr = COPY $x10\n $x10 = COPY %0\n PseudoRET implicit $x10")
        .with_slots(&[8]);
    let right = "liveins: $x10
         SD $x10, %stack.0, 0 :: (store (s64) into %stack.0)
         $x10 = LD %stack.0, 0 :: (load (s64) from %stack.0)
         PseudoRET implicit $x10";
    step.proves(right).finds(&edit(right, "SD", "SW"), expect!["PseudoRET reads the upper half of $x10. It should be the upper half of the incoming argument $x10, but it holds what was in %stack.0 before anything was stored there, put there by the LD in bb.0."]);
    step.finds(&edit(right, "LD", "LW"), expect!["PseudoRET reads the upper half of $x10. It should be the upper half of the incoming argument $x10, but it holds copies of the sign bit, from the LW in bb.0."]);
}

#[test]
fn a_reload_may_be_folded_with_an_extension() {
    let step = step("riscv64", "liveins: $x10\n %0:gpr = ADDIW $x10, 0\n SD %0, $x2, 0").with_slots(&[8]);
    let right = "liveins: $x10\n SD $x10, %stack.0, 0\n $x11 = LW %stack.0, 0\n SD $x11, $x2, 0";
    step.proves(right).finds(&edit(right, "LW", "LWU"), expect!["SD reads the upper half of $x11. It should be copies of the sign bit, from the ADDIW that this pass deleted, but it holds zero, from the LWU in bb.0."]);
}

#[test]
fn a_read_of_the_first_element_may_be_folded_into_a_load() {
    let step = step(
        "riscv64 +v",
        "liveins: $v8
         %0:vr = COPY $v8
         %1:gpr = PseudoVMV_X_S %0, 5
         %2:fpr64 = PseudoVFMV_FPR64_S %0, 6
         SD %1, $x2, 0
         FSD %2, $x2, 8",
    )
    .with_fields("stack:\n  - { id: 0, type: spill-slot, size: 8, stack-id: scalable-vector }\n");
    let right = "liveins: $v8
         VS1R_V $v8, %stack.0
         $x11 = LW %stack.0, 0
         $f0_d = FLD %stack.0, 0
         SD $x11, $x2, 0
         FSD $f0_d, $x2, 8";
    step.proves(right).finds(&edit(right, "LW", "LH"), expect!["SD reads bits 16-31 of $x11. It should be bits 16-31 of the incoming argument $v8, but it holds copies of the sign bit, from the LH in bb.0."]);
}

#[test]
fn x86_folds_slots_into_arithmetic() {
    let step = step(
        "x86_64",
        "liveins: $edi, $esi
         %0:gr32 = COPY $edi
         %1:gr32 = COPY $esi
         %0:gr32 = SUB32rr %0, %1, implicit-def dead $eflags
         TEST32rr %0, %0, implicit-def $eflags
         $al = SETCCr 4, implicit $eflags
         RET 0, $al",
    );
    let right = "liveins: $edi, $esi
         MOV32mr %stack.0, 1, $noreg, 0, $noreg, $edi
         MOV32mr %stack.1, 1, $noreg, 0, $noreg, $esi
         SUB32mr %stack.0, 1, $noreg, 0, $noreg, $esi, implicit-def dead $eflags :: (store (s32) into %stack.0)
         CMP32mi %stack.0, 1, $noreg, 0, $noreg, 0, implicit-def $eflags
         $al = SETCCr 4, implicit $eflags
         RET 0, $al";
    step.with_slots(&[4, 4]).proves(right).finds(&edit(right, "SUB32mr %stack.0", "SUB32mr %stack.1"), expect!["CMP32mi reads %stack.0. It should be the result of the SUB32rr in bb.0, but it holds the incoming argument $edi, put there by the MOV32mr in bb.0."]);
}

#[test]
fn a_push_may_load_an_argument_again() {
    let step = step(
        "i686",
        "%0:gr32 = MOV32rm %fixed-stack.0, 1, $noreg, 0, $noreg :: (load (s32) from %fixed-stack.0)
         CALLpcrel32 &g, csr_32, implicit $esp, implicit $ssp
         PUSH32r %0, implicit-def $esp, implicit $esp :: (store (s32) into stack)",
    )
    .with_fields(
        "fixedStack:
  - { id: 0, offset: 0, size: 4, isImmutable: true }
  - { id: 1, offset: 4, size: 4, isImmutable: true }\n",
    );
    let right = "CALLpcrel32 &g, csr_32, implicit $esp, implicit $ssp
         PUSH32rmm %fixed-stack.0, 1, $noreg, 0, $noreg, implicit-def $esp, implicit $esp \
         :: (store (s32) into stack), (load (s32) from %fixed-stack.0)";
    step.proves(right);
    assert_ne!(step.verdict(&right.replace("stack.0", "stack.1")), Verdict::Proved);
}

#[test]
fn two_live_values_cannot_share_a_slot() {
    let step = step(
        "thumbv7 +neon",
        "liveins: $q0, $d2, $r0
         VSTMQIA $q0, %stack.0, 14, $noreg
         VSTRD $d2, %stack.1, 0, 14, $noreg
         $q8 = VLDMQIA %stack.0, 14, $noreg
         VSTMQIA $q8, $r0, 14, $noreg",
    )
    .with_slots(&[16, 8]);
    step.proves(&step.edited("VSTRD $d2, %stack.1, 0, 14, $noreg", ""));
    step.finds(&step.edited("%stack.1", "%stack.0"), expect!["VSTMQIA reads lane dsub_0 of $q8. It should be lane dsub_0 of the incoming argument $q0, but it holds the incoming argument $d2, put there by the VLDMQIA in bb.0."]);
}

#[test]
fn a_slot_that_one_path_does_not_write() {
    let step = step(
        "aarch64",
        "bb.0:\n liveins: $x0\n %0:gpr64 = COPY $x0\n CBZX %0, %bb.2\n bb.1:\n DMB 11\n bb.2:\n STRXui %0, $sp, 0",
    );
    let after = "bb.0:\n liveins: $x0\n CBZX $x0, %bb.2\n bb.1:\n liveins: $x0\n STRXui $x0, %stack.0, 0\n DMB 11
         bb.2:\n $x0 = LDRXui %stack.0, 0\n STRXui $x0, $sp, 0";
    let step = step.with_slots(&[8]);
    let path = step.finds(after, expect!["STRXui reads $x0. It should be the incoming argument $x0, but it holds what was in %stack.0 before anything was stored there, put there by the LDRXui in bb.2."]).path;
    assert_eq!(path.iter().map(|block| block.as_u32()).collect::<Vec<_>>(), [0, 2]);
}
