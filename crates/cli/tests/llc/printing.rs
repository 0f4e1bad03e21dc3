//! What is read and printed back, against `llc -run-pass=none`, down to the spaces.

use crate::support::{lanescope, run};
use crate::{assert_same_lines, reread};

/// The machine functions, less `machineFunctionInfo`, whose defaults are the target's own.
fn documents(file: &str) -> String {
    let mut is_kept = true;
    let lines = file.lines().skip_while(|line| !line.starts_with("name:")).filter(|line| {
        if !line.starts_with(' ') {
            is_kept = !line.starts_with("machineFunctionInfo:");
        }
        is_kept
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}

#[track_caller]
fn check(flags: &str, file: &str) {
    let ours = lanescope(&format!("{flags} -run-pass=none -number-as-llc"), file).success().stdout;
    assert_same_lines(&documents(&ours), &documents(&reread(flags, file)));
}

#[test]
fn everything_is_numbered_in_the_order_of_the_text() {
    check(
        "-mtriple=x86_64-linux-gnu",
        "name: f
tracksRegLiveness: yes
frameInfo: { stackProtector: '%stack.7', maxCallFrameSize: 0x10, hasCalls: Off }
fixedStack:
  - { id: 4, offset: 8, size: 4, alignment: 8, isImmutable: true }
  - { id: 2, offset: -010, size: 8, alignment: 8, type: spill-slot, callee-saved-register: '$rbx' }
stack:
  - { id: 9, size: 4 }
  - { id: 7, size: 8, alignment: 8, local-offset: -8 }
constants:
  - { id: 0, value: 'i32 1', alignment: 4 }
  - { id: 1, value: 'double 1.000000e+00', alignment: 8 }
jumpTable:
  kind: label-difference32
  entries:
    - { id: 3, blocks: [ '%bb.2', '%bb.9', '%bb.2', '%bb.9', '%bb.2', '%bb.9', '%bb.2', '%bb.9', '%bb.5' ] }
body: |
  bb.4:
    successors: %bb.2(1), %bb.9(2), %bb.5
    %30:gr32 = MOV32rm %fixed-stack.4, 1, $noreg, 0, $noreg :: (load 4 from %fixed-stack.4, align 8)
    %name:gr32 = MOV32rm $rip, 1, $noreg, %const.1 + 2, $noreg
    %8:gr64_with_sub_16bit_in_gr16_norex = LEA64r %stack.7, 1, $noreg, %jump-table.3, $noreg
    JMP64r %8
  bb.2:
    JCC_1 %bb.4, 4, implicit undef $eflags
    JCC_1 %bb.5, 5, implicit undef $eflags
  bb.9:
    liveins: $edi
  bb.5:
    RET64
",
    );
}

#[test]
fn memory_operands_keep_all_that_they_say() {
    let accesses = [
        "(load (s64) from %ir.p, align 8)",
        "(volatile non-temporal load (<2 x s32>) from %ir.\"a b\" + 4, basealign 16, !tbaa !0)",
        "(dereferenceable invariant load (p0) from got), (load (s24) from @g - 3)",
        "(load store syncscope(\"singlethread\") acq_rel monotonic (s64) on %ir.p, addrspace 0)",
        "(\"aarch64-strided-access\" load (<vscale x 1 x s64>) from stack + 16, align 16)",
        "(load unknown-size from unknown-address + 8), (load (s1) from `ptr null`)",
        "(load unordered (s64) from call-entry &memcpy)",
    ];
    let code: String = accesses.iter().map(|access| format!("    $x0 = LDADDALX $x0, $sp :: {access}\n")).collect();
    check(
        "-mtriple=aarch64",
        &format!(
            "--- |\n  @g = global i8 0\n  define void @f(ptr %p, ptr %\"a b\") {{\n    store i8 0, ptr %p, !tbaa !0\n    ret void\n  }}\n  \
             !0 = !{{!1, !1, i64 0}}\n  !1 = !{{!\"char\", !2, i64 0}}\n  !2 = !{{!\"root\"}}\n...\n---\nname: f\n\
             frameInfo: {{ maxCallFrameSize: 0 }}\nbody: |\n  bb.0:\n{code}"
        ),
    );
}

#[test]
fn immediates_have_the_comments_of_their_target() {
    let function = |code: &str| {
        format!(
            "name: f\nframeInfo: {{ maxCallFrameSize: 0 }}\nbody: |\n  bb.0:\n    {}\n",
            code.replace("; ", "\n    ")
        )
    };
    check("-mtriple=thumbv7m", &function("$r0 = t2ADDri $r1, 14 /* wrong */, 11, $cpsr, $noreg; tBX_RET 14, $noreg"));
    check(
        "-mtriple=riscv64 -mattr=+v",
        &function(
            "$x5 = PseudoVSETIVLI 4, 209, implicit-def $vl, implicit-def $vtype; \
             $v8 = PseudoVADD_VV_M1 undef $v8, $v1, $v2, 4, 4, 1; $v0 = PseudoVMAND_MM_B8 $v1, $v2, 4, 0",
        ),
    );
    check(
        "-mtriple=x86_64",
        &function(
            "INLINEASM &\"\", 61, 2818058, def $eax, 2147483657, $eax(tied-def 3), 13, 7, \
             262190, $rsp, 1, $noreg, 0, $noreg, 12, implicit-def early-clobber $eflags",
        ),
    );
}

#[test]
fn an_instruction_may_follow_the_brace_of_a_bundle() {
    let file = "name: f\nbody: |\n  bb.0:\n    BUNDLE { NOOP\n    NOOP\n    } BUNDLE {\n    NOOP\n    } RET64\n";
    check("-mtriple=x86_64", file);
}

#[test]
fn a_function_that_is_left_out_becomes_a_declaration() {
    let file = "--- |
  $gone = comdat any
  @table = constant [1 x ptr] [ptr blockaddress(@gone, %next)]
  @other = alias i32 (), ptr @gone
  define internal fastcc { i32, i32 } @\"gone too\"(ptr %p) unnamed_addr #0 section \"}\" personality ptr @gone { ; }
    ret { i32, i32 } zeroinitializer
  }
  define linkonce_odr hidden i32 @gone() comdat prefix { i8 } { i8 0 } {
    br label %next
  next:
    ret i32 0
  }
  define void @kept() { ret void }
  attributes #0 = { nounwind }
...
---
name: gone
body: |
  bb.0:
    RET64 $nothing
---
name: 'gone too'
frameInfo: {
---
name: kept
body: |
  bb.0:
    CALL64pcrel32 @other, csr_64, implicit $rsp, implicit $ssp
    RET64
";
    let finished = lanescope("-mtriple=x86_64 -run-pass=none", file);
    assert_eq!(finished.status, Some(2));
    let printed = reread("-mtriple=x86_64", &finished.stdout);
    assert_eq!((printed.matches("define ").count(), printed.matches("declare ").count()), (1, 2), "{printed}");
}

#[test]
fn a_function_whose_selection_failed_is_passed_through() {
    let file = "name: f\nfailedISel: true\nbody: |\n  bb.0:\n    ADD32rr implicit-def $eflags\n";
    let printed = lanescope("-mtriple=x86_64", file).success().stdout;
    assert_same_lines(&documents(&printed), &documents(&reread("-mtriple=x86_64", file)));
}

#[test]
fn a_dump_is_given_the_ir_that_its_code_implies() {
    let convert = |flags: &str, ir: &str| {
        let words = flags.split(' ').chain(["-print-after=twoaddressinstruction", "-o", "/dev/null"]);
        let dump = run("llc-22", words, ir).success().stderr;
        reread(flags, &lanescope(&format!("{flags} -run-pass=none"), &dump).success().stdout)
    };
    let vectors = "define <vscale x 2 x i64> @f(<vscale x 2 x i64> %v) { ret <vscale x 2 x i64> %v }";
    assert!(convert("-mtriple=aarch64 -mattr=+sve", vectors).contains("define aarch64_sve_vector_pcs void @f"));
    assert!(convert("-mtriple=riscv64 -mattr=+v", vectors).contains("define riscv_vector_cc void @f"));
    let funclets = "declare void @g()
        declare i32 @__CxxFrameHandler3(...)
        define void @f() personality ptr @__CxxFrameHandler3 {
          invoke void @g() to label %done unwind label %pad
        pad:
          %switch = catchswitch within none [label %first, label %second] unwind to caller
        first:
          %one = catchpad within %switch [ptr null, i32 0, ptr null]
          catchret from %one to label %done
        second:
          %two = catchpad within %switch [ptr null, i32 64, ptr null]
          catchret from %two to label %done
        done:
          ret void
        }";
    assert!(convert("-mtriple=x86_64-pc-windows-msvc", funclets).contains("personality ptr @__CxxFrameHandler3"));
}
