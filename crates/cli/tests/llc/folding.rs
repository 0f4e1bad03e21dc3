//! Folding against `llc`. In each case `%0` lives across an instruction that preserves no register, and so is spilled.

use std::fmt::Write;

use crate::support::lanescope;
use crate::{assert_same_lines, llc};

/// What makes `%0`, what uses it, and an opcode that must come of it.
type Case = (&'static str, &'static str, &'static str);

fn check(flags: &str, attributes: &str, cases: &[Case]) {
    let (mut ir, mut functions) = (String::new(), String::new());
    for (number, (def, user, _)) in cases.iter().enumerate() {
        writeln!(ir, "  define void @f{number}() {attributes} {{ unreachable }}").unwrap();
        let lines = def.split("; ").chain(["FAKE_USE CustomRegMask()"]).chain(user.split("; "));
        let body: String = lines.map(|line| format!("    {line}\n")).collect();
        write!(functions, "---\nname: f{number}\ntracksRegLiveness: true\nisSSA: false\nframeInfo: {{ adjustsStack: true }}\nbody: |\n  bb.0:\n{body}...\n").unwrap();
    }
    let (file, flags) =
        (format!("--- |\n{ir}...\n{functions}"), format!("{flags} -run-pass=regallocbasic,virtregrewriter"));
    let results = |printed: String| -> Vec<String> {
        let part = |function: &str, from, to| function.split(from).nth(1).unwrap().split(to).next().unwrap().to_owned();
        let functions = printed.split("\n---\n").skip(1);
        functions
            .map(|function| {
                part(function, "constants:", "machineFunctionInfo")
                    + &part(function, "body:", "\n...").replace("killed ", "")
            })
            .collect()
    };
    let theirs = results(llc(&flags, &file).success().stdout);
    let ours = results(lanescope(&format!("{flags} -number-as-llc"), &file).success().stdout);
    assert_eq!((ours.len(), theirs.len()), (cases.len(), cases.len()));
    for ((ours, theirs), (_, _, opcode)) in ours.iter().zip(&theirs).zip(cases) {
        assert!(theirs.contains(opcode), "llc makes no {opcode} here: {theirs}");
        assert_same_lines(ours, theirs);
    }
}

#[test]
fn x86_takes_memory_forms() {
    let (word, quad) =
        ("%0:gr32 = MOV32rm $rsp, 1, $noreg, 0, $noreg", "%0:gr64_with_sub_8bit = MOV64rm $rsp, 1, $noreg, 0, $noreg");
    check(
        "-mtriple=x86_64-linux-gnu -mattr=+cmov,+popcnt",
        "\"tune-cpu\"=\"haswell\"",
        &[
            (word, "$eax = ADD32rr undef $eax, %0, implicit-def dead $eflags", "ADD32rm"),
            (
                word,
                "%0 = ADD32ri %0, 5, implicit-def dead $eflags; FAKE_USE CustomRegMask(); $eax = COPY %0",
                "ADD32mi",
            ),
            (word, "TEST32rr %0, %0, implicit-def $eflags", "CMP32mi"),
            (word, "TEST32rr undef $eax, %0, implicit-def $eflags", "TEST32mr"),
            (quad, "$eax = MOVZX32rr8 %0.sub_8bit", "MOVZX32rm8"),
            (quad, "CALL64r %0, csr_64, implicit $rsp, implicit $ssp", "CALL64m"),
            (word, "$eax = POPCNT32rr %0, implicit-def dead $eflags", "POPCNT32rr"),
            ("%0:fr32 = MOVSSrm_alt $rsp, 1, $noreg, 0, $noreg", "$xmm0 = SQRTSSr %0, implicit $mxcsr", "SQRTSSr "),
            (
                "undef %0.sub_32bit:gr64_with_sub_8bit = MOV32r0 implicit-def dead $eflags; %0 = INC64r %0, implicit-def dead $eflags",
                "$rax = COPY %0",
                "MOV64mi32",
            ),
            ("%0:gr32 = SETB_C32r implicit-def dead $eflags, implicit undef $eflags", "$eax = COPY %0", "MOV32mr"),
            (word, "INLINEASM &\"\", 1, 1073741833, %0", "mem:m"),
            (quad, "STACKMAP 0, 0, %0, %0.sub_32bit", "STACKMAP 0, 0, 1, 8, %stack.0, 0, 1, 4"),
            (
                quad,
                "%0 = STATEPOINT 0, 0, 0, undef $rax, 2, 0, 2, 0, 2, 0, 2, 1, %0(tied-def 0), 2, 0, 2, 1, 0, 0, csr_noregs; $rax = COPY %0",
                "1, 8, %stack.0, 0",
            ),
        ],
    );
}

#[test]
fn x86_heeds_alignment_immediates_and_stalls() {
    let (vector, wide) =
        ("%0:vr128 = MOVUPSrm $rsp, 1, $noreg, 0, $noreg", "%0:vr256 = VMOVUPSYrm $rsp, 1, $noreg, 0, $noreg");
    let scalar = "%0:fr32 = MOVSSrm_alt $rsp, 1, $noreg, 0, $noreg";
    let cases = |root| {
        [
            (vector, "$xmm0 = PADDDrr undef $xmm0, %0", "PADDDrm"),
            (vector, "$xmm0 = nofpexcept VADDPSrr %0, undef $xmm1, implicit $mxcsr", "nofpexcept VADDPSrm"),
            (vector, "$xmm0 = VSUBPSrr %0, undef $xmm1, implicit $mxcsr", "VSUBPSrr"),
            (vector, "$xmm0 = VCMPPSrri %0, undef $xmm1, 4, implicit $mxcsr", "VCMPPSrmi"),
            (vector, "$xmm0 = VCMPPSrri %0, undef $xmm1, 1, implicit $mxcsr", "VCMPPSrri"),
            (vector, "$xmm0 = VBLENDPSrri %0, undef $xmm1, 5", "$noreg, 10"),
            (vector, "$xmm0 = VINSERTPSrri undef $xmm1, %0, 145", "$noreg, 8, $noreg, 17"),
            (vector, "$xmm0 = VFMADD213PSr undef $xmm0, %0, undef $xmm1, implicit $mxcsr", "VFMADD132PSm"),
            (wide, "$ymm0 = VMOVAPSYrr %0", "VMOVUPSYrm"),
            (scalar, "$xmm0 = VSQRTSSr undef $xmm0, %0, implicit $mxcsr", root),
            ("%0:vr128 = V_SET0", "$xmm0 = VPCMPGTDrr undef $xmm1, %0", "<4 x i32> zeroinitializer"),
            ("%0:vr256 = AVX2_SETALLONES", "$ymm0 = VPXORYrr %0, undef $ymm1", "VPXORYrm"),
            ("%0:fr64 = FsFLD0SD", "VUCOMISDrr undef $xmm0, %0, implicit-def $eflags, implicit $mxcsr", "VUCOMISDrm"),
        ]
    };
    check("-mtriple=x86_64-linux-gnu -mattr=+avx2,+fma", "", &cases("VSQRTSSr"));
    check("-mtriple=x86_64-linux-gnu -mattr=+avx2,+fma", "optsize", &cases("VSQRTSSm"));
}

#[test]
fn x86_folds_a_constant_load_only_where_its_reader_takes_no_more() {
    let scalar = "%0:vr128x = VMOVSSZrm $rip, 1, $noreg, &c, $noreg :: (load (s32) from constant-pool)";
    let broadcast = "%0:vr512 = VPBROADCASTDZrm $rip, 1, $noreg, &c, $noreg :: (load (s32) from constant-pool)";
    check(
        "-mtriple=x86_64-linux-gnu -mattr=+avx512vl",
        "",
        &[
            (scalar, "$xmm0 = VADDSSZrr_Int undef $xmm1, %0, implicit $mxcsr", "VADDSSZrm_Int"),
            (scalar, "$xmm0 = VADDPSZ128rr undef $xmm1, %0, implicit $mxcsr", "VADDPSZ128rr"),
            (broadcast, "$zmm0 = VPADDDZrr %0, undef $zmm1", "VPADDDZrmb"),
            (broadcast, "$zmm0 = VPADDQZrr undef $zmm1, %0", "VPADDQZrr"),
        ],
    );
}

#[test]
fn aarch64_folds_copies_between_classes_and_into_parts() {
    check(
        "-mtriple=aarch64-linux-gnu",
        "",
        &[
            ("$d0 = IMPLICIT_DEF; %0:gpr64 = COPY $d0", "$d1 = COPY %0", "LDRDui"),
            ("%0:gpr64all = COPY $sp", "$x0 = COPY %0", "STRXui"),
            ("%0:gpr32 = LDRWui $sp, 0", "undef %1.sub_32:gpr64 = COPY %0; FAKE_USE %1", "LDRWui %stack.0"),
            ("undef %0.sub_32:gpr64 = COPY $wzr; %0 = MOVKXi %0, 1, 16", "FAKE_USE %0", "STRXui $xzr"),
        ],
    );
}

#[test]
fn riscv_loads_only_the_bits_that_it_needs() {
    let (scalar, vector) = ("%0:gpr = LD $x2, 0", "%0:vr = VL1RE8_V $x2");
    check(
        "-mtriple=riscv64-linux-gnu -mattr=+v,+zba,+zbb",
        "",
        &[
            (scalar, "$x10 = ADDIW %0, 0", "LW %stack.0"),
            (scalar, "$x10 = ADDIW %0, 1", "LD %stack.0"),
            (scalar, "$x10 = ADD_UW %0, $x0", "LWU %stack.0"),
            (scalar, "$x10 = ANDI %0, 255", "LBU %stack.0"),
            (scalar, "$x10 = SEXT_H %0", "LH %stack.0"),
            (vector, "$x10 = PseudoVMV_X_S %0, 4", "LH %stack.0"),
            (vector, "$f10_d = PseudoVFMV_FPR64_S %0, 6", "FLD %stack.0"),
        ],
    );
}

#[test]
fn systemz_takes_memory_forms() {
    let (word, quad) = ("%0:gr32bit = LH $r15d, 0, $noreg", "%0:gr64bit = LGF $r15d, 0, $noreg");
    check(
        "-mtriple=s390x-linux-gnu -mcpu=z15",
        "",
        &[
            (quad, "$r2d = AGR undef $r2d, %0, implicit-def dead $cc", "AG "),
            (quad, "$r2d = LLGTR %0", "%stack.0, 4"),
            (quad, "%0 = AGHI %0, 7, implicit-def dead $cc; FAKE_USE CustomRegMask(); FAKE_USE %0", "AGSI"),
            (
                "%0:addr64bit = LGF $r15d, 0, $noreg",
                "%0 = LA %0, 7, $noreg; FAKE_USE CustomRegMask(); FAKE_USE %0",
                "AGSI",
            ),
            (word, "CHI %0, 9, implicit-def $cc", "CHSI"),
            (quad, "$f0d = LDGR %0", "LD %stack.0"),
            (quad, "STG %0, $r15d, 8, $noreg :: (store (s64))", "MVC"),
            (word, "CR %0, undef $r2l, implicit-def $cc; $r3d = LOCGHI undef $r3d, 1, 14, 4, implicit $cc", "14, 2"),
            ("%0:vr64bit = VL64 $r15d, 0, $noreg", "$f0d = WFSQDB %0, implicit $fpc", "SQDB"),
        ],
    );
}

#[test]
fn amdgpu_does_not_spill_its_special_registers() {
    let flags = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900";
    let file = "name: f\ntracksRegLiveness: true\nmachineFunctionInfo: { stackPtrOffsetReg: '$sgpr32' }\nbody: |\n  bb.0:\n    \
                $m0 = IMPLICIT_DEF\n    %0:sreg_32 = COPY $m0\n    S_NOP 0, CustomRegMask()\n    $sgpr0 = COPY %0\n";
    let allocated = lanescope(&format!("{flags} -run-pass=regallocbasic,virtregrewriter"), file).success().stdout;
    assert!(allocated.contains("= COPY $m0") && allocated.contains("$sgpr0 = SI_SPILL_S32_RESTORE"), "{allocated}");
}
