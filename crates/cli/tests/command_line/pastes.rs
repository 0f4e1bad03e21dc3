//! Forms of pasted text, alone and inside each other.

use lanescope_driver::log::Reading;

use crate::reading::{assert_noted, code, input, open, refusal};
use crate::support::lanescope;

pub const FILE: &str = "---
name: halve
tracksRegLiveness: true
liveins:
  - { reg: '$r0', virtual-reg: '%0' }
frameInfo:
  maxAlignment: 4
stack:
  - { id: 0, name: '', type: default, offset: 0, size: 4, alignment: 4,
      stack-id: default }
constants:
  - id: 0
    value: 'i32 7'
    alignment: 4
body: |
  bb.0:
    successors: %bb.1
    liveins: $r0, $r1

    ; CHECK: t2LSRri [[COPY]], 1, 14 /* CC::al */, $noreg, $noreg
    %0:rgpr = COPY $r0
    %1:rgpr = t2LSRri %0, 1, 14 /* CC::al */, $noreg, $noreg
    t2STRi12 killed %1, %stack.0, 0, 14 /* CC::al */, $noreg :: (store (s32) into %stack.0)

  bb.1:
    $r0 = t2LDRi12 %stack.0, 0, 14 /* CC::al */, $noreg :: (load (s32) from %stack.0)
    tBX_RET 14 /* CC::al */, $noreg, implicit $r0, implicit $sp, implicit $pc
...
";

pub const DUMP: &str = "# Machine code for function halve: IsSSA, TracksLiveness
Frame Objects:
  fi#0: size=4, align=4, at location [SP]
Function Live Ins: $r0 in %0, $r1 in %9

0B\tbb.0:
\t  successors: %bb.1(0x80000000); %bb.1(100.00%)
\t  liveins: $r0, $r1
16B\t  %0:rgpr = COPY $r0
32B\t  %1:rgpr = t2LSRri %0:rgpr, 1, 14, $noreg, $noreg
48B\t  t2STRi12 killed %1:rgpr, %stack.0, 0, 14, $noreg :: (store (s32) into %stack.0)

64B\tbb.1:
\t; predecessors: %bb.0

80B\t  $r0 = t2LDRi12 %stack.0, 0, 14, $noreg :: (load (s32) from %stack.0)
96B\t  tBX_RET 14, $noreg, implicit $r0, implicit $sp, implicit $pc

# End machine code for function halve.
";

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn wrapped(line: &str, width: usize) -> String {
    match line.get(..width).and_then(|start| start.rfind(' ')).filter(|&space| !line[..space].trim().is_empty()) {
        Some(space) => format!("{}\n{}", &line[..space], wrapped(&line[space + 1..], width)),
        None => line.to_owned(),
    }
}

fn patch(text: &str) -> String {
    let changed = |line: &str| format!("-{}\n+{line}", line.replace("COPY", "KILL"));
    let lines = each_line(text, |line| if line.contains("= COPY") { changed(line) } else { format!(" {line}") });
    let other_file = "diff --git a/f.c b/f.c\n--- a/f.c\n+++ b/f.c\n@@ -1 +1 @@\n-int a;\n+int b;\n";
    format!("{other_file}--- a/f.mir\n+++ b/f.mir\n@@ -1,9 +1,9 @@\n{lines}")
}

/// From the inside out.
const WRAPPERS: [fn(&str) -> String; 7] = [
    |text| each_line(text, |line| line.trim().to_owned()),
    patch,
    |text| each_line(text, |line| wrapped(line, 52)),
    |text| {
        format!("LLVM 22 breaks this:\n\n```c\nint f(int x) {{ return x; }}\n```\n\n```llvm\n{text}```\nIs %1 dead?\n")
    },
    |text| format!("Ann wrote:\n> Look:\n>\n{}>\n> Why?\n\nThanks\n", each_line(text, |line| format!("> > {line}"))),
    |text| text.replace("  ", "\u{a0} ").replace("COPY", "\x1b[1mCOPY\x1b[0m"),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
];

pub fn wrap(text: &str, choice: usize) -> String {
    let chosen = WRAPPERS.iter().enumerate().filter(|(bit, _)| choice >> bit & 1 == 1);
    chosen.fold(text.to_owned(), |text, (_, wrapper)| wrapper(&text))
}

fn blocks() -> &'static str {
    FILE.split_once("body: |\n").unwrap().1.trim_end_matches("...\n")
}

#[test]
fn every_form_reads_the_same_in_any_combination_of_wrappers() {
    let without_comments = |text: &str| code(text).replace(" /* CC::al */", "");
    let expected = without_comments(FILE);
    assert_eq!(expected.lines().count(), 8);
    for form in [FILE, blocks(), DUMP] {
        for text in (0..1 << WRAPPERS.len()).map(|choice| wrap(form, choice)) {
            assert_eq!(without_comments(&text), expected, "in\n{text}");
        }
    }
}

#[test]
fn lost_indentation_leaves_the_fields_as_they_were() {
    let print = |text: &str| lanescope("-run-pass=none", text).success().stdout;
    assert_eq!(print(&wrap(FILE, 1)), print(FILE));
}

#[test]
fn a_mistake_is_pointed_at_in_the_text_as_it_was_pasted() {
    for form in [FILE, blocks(), DUMP] {
        for choice in (0..1 << WRAPPERS.len()).step_by(5) {
            let text = wrap(&form.replace("%1:rgpr =", "%1:rgqr ="), choice);
            assert_eq!(refusal(&text), ("unknown register class 'rgqr'; did you mean 'rgpr'?".to_owned(), "rgqr"));
        }
    }
}

#[test]
fn an_ordinary_file_gets_no_note_and_keeps_names_that_look_physical() {
    let text = "# RUN: llc -mtriple=riscv64 %s\nname: f\nbody: |\n  \
                bb.0:\n    %x1:gpr = IMPLICIT_DEF\n    PseudoRET implicit %x1\n";
    assert_eq!(open(text).notes, []);
    assert_eq!(code(text), "bb.0:\n%x1:gpr = IMPLICIT_DEF\nPseudoRET implicit %x1\n");
}

#[test]
fn the_target_is_found_by_its_names() {
    let cases = [
        ("%0:gpr = ADDIW $x0, 1", "riscv64-linux-gnu", ""),
        ("%0:gpr = LW $x2, 0", "riscv32-unknown-elf", ""),
        ("%0:zpr = DUP_ZI_S 0, 0", "aarch64-linux-gnu", "+sve2"),
        ("%0:gpr = MOVi 1, 14, $noreg, $noreg", "armv7-linux-gnueabihf", "+neon"),
        ("%0:gr32 = MOV32rm $esp, 1, $noreg, 0, $noreg", "i686-linux-gnu", ""),
        ("%0:vr512 = IMPLICIT_DEF", "x86_64-linux-gnu", "+avx512"),
        ("%0:hvxvr = V6_vd0", "hexagon-unknown-linux-musl", "+hvx-length128b"),
        ("%0:g8rc = LI8 1", "powerpc64le-linux-gnu", ""),
        ("%0:gr64bit = LGHI 1", "s390x-linux-gnu", ""),
    ];
    for (text, triple, feature) in cases {
        let options = input(text).options;
        assert_eq!((options.triple.as_deref(), options.features.contains(feature)), (Some(triple), true), "{text}");
    }
    assert_eq!(input("$exec_lo = S_MOV_B32 1").options.cpu.as_deref(), Some("gfx1030"));
    let candidates = input("%0:gpr = COPY $r1").candidates;
    assert!(["arm", "bpf"].iter().all(|name| candidates.iter().any(|entry| entry.name == *name)), "{candidates:?}");
}

#[test]
fn the_target_is_found_on_a_command_line() {
    let triple = |before: &str| input(&format!("{before}\n\n```\n%0:gpr = COPY $r1\n```\n")).options.triple;
    assert_eq!(triple("Run `llc -O2 -mtriple bpfel a.mir`.").unwrap(), "bpfel");
    assert_eq!(triple("$ clang -O2 \\\n    --target=armv7a-none-eabi a.c").unwrap(), "armv7a-none-eabi");
    assert_eq!(triple("-# RUN: llc -march=arm %s\n+# RUN: llc -march=thumb %s").unwrap(), "thumb");
    let options = input(&format!("# RUN: llc -mtriple=amdgpu9.0a-amd-amdhsa %s\n{FILE}")).options;
    assert_eq!((options.triple.unwrap(), options.cpu.unwrap()), ("amdgcn-amd-amdhsa".into(), "gfx90a".into()));
}

#[test]
fn a_fragment_gets_its_incoming_values_classes_blocks_and_stack_objects() {
    let text = "%7:gpr64 = ADDXrr %5, $x0\nSTRXui %7, %stack.3, 0\nCBZX %7, %bb.4\n";
    let expected = "bb.0:\nliveins: $x0, $x8\n%5:gpr64 = COPY $x8\n%7:gpr64 = ADDXrr %5, $x0\n\
                    STRXui %7, %stack.3, 0\nCBZX %7, %bb.4\nbb.4:\n";
    assert_eq!(code(text), expected);
    assert_noted(&open(text), "%5 are read before any def");
    assert!(lanescope("-verify-machineinstrs", text).success().stdout.contains("noVRegs:         true"));

    let loop_body = "bb.2:\n  %1:gpr = PHI %0, %bb.1, %2, %bb.2\n  %2:gpr = ADDIW %1, 1\n  PseudoBR %bb.2\n";
    assert!(code(loop_body).starts_with("bb.1:\nliveins: $x10\n%0:gpr = COPY $x10\nbb.2:\n"));
}

#[test]
fn an_unknown_opcode_is_opaque_and_outlives_dead_code_elimination() {
    let text = FILE.replace("%1:rgpr = t2LSRri", "%2:rgpr = t2LSRrj %0\n    %1:rgpr = t2LSRri");
    let finished = lanescope("", &text).success();
    assert!(finished.stdout.contains("dead renamable $r1 = t2LSRrj"), "{}", finished.stdout);
    assert!(finished.stderr.contains("warning: <stdin>:22:5: unknown opcode 't2LSRrj' (did you mean 't2LSRri'?)"));
}

#[test]
fn a_function_that_fails_verification_is_kept_with_its_violations() {
    let text = FILE.replace("COPY $r0", "COPY $r2");
    let Reading { function, violations, source_map, .. } = open(&text);
    assert_eq!(function.all_insts().count(), 5);
    assert_eq!(
        violations.iter().map(|found| &text[source_map.span(found.place)]).collect::<Vec<_>>(),
        ["%0:rgpr = COPY $r2"]
    );
}

#[test]
fn a_text_that_is_cut_within_a_line_is_refused_as_such() {
    for end in ["%1:rg", "%1:rgpr = t2LS", "t2LSRri %0", "$noreg,", "(store (s3"] {
        for form in [FILE, blocks(), DUMP] {
            let text = &form[..form.rfind(end).unwrap() + end.len()];
            let message = refusal(text).0;
            assert!(message.contains("cut off") || message.contains("truncated"), "{message} in\n{text}");
        }
    }
}

#[test]
fn a_file_that_is_cut_before_its_body_is_refused_as_such() {
    let text = FILE.replace("tracksRegLiveness", "alignment: 2\ntracksRegLiveness");
    for end in ["frameInfo:", "type: def", "body: |"] {
        let message = refusal(&text[..text.find(end).unwrap() + end.len()]).0;
        assert!(message.contains("cut off"), "{message} after {end}");
    }
}

#[test]
fn text_that_is_not_mir_is_named() {
    let cases = [
        ("define i32 @f(i32 %a) {\n  %b = add i32 %a, 1\n  ret i32 %b\n}", "LLVM IR"),
        ("static inline int f(const char *p) {\n  return *p;\n}", "C or C++"),
        ("f:\n\tadd\tw0, w0, w1\n\tret", "assembly"),
        (".text\nMOV R0, R1\nRET", "assembly"),
        ("\tv_add_f32_e32 v0, v1, v2\n\ts_endpgm", "assembly"),
        ("```\nfn f(_1: u8) -> u8 {\n    bb0: {\n        return;\n    }\n}\n```", "Rust's MIR"),
        ("*** IR Dump After SROAPass on f ***\ndefine void @f() {\n  ret void\n}", "dumps of LLVM IR"),
    ];
    for (text, name) in cases {
        let message = refusal(text).0;
        assert!(message.contains(name) && message.contains("llc -stop-before"), "{message}");
    }
}

#[test]
fn a_dump_is_printed_without_its_ir_names_and_with_its_globals_declared() {
    let text = "# Machine code for function ns::f(int, char*): IsSSA, TracksLiveness

bb.0.g(int) [clone .exit]:
  %0:gpr = LUI target-flags(riscv-hi) @ns::table + 4; a.cpp:1:2
  DBG_VALUE %0:gpr, $noreg, !\"x\", !DIExpression(), debug-location !9; a.cpp:0 line no:1
  %1:gpr = LD %0:gpr, 0, debug-location !9 :: (load (s64) from %ir.p + 16, align 16, !tbaa !3); a.cpp:1:2
  PseudoTAIL target-flags(riscv-call) @operator<<(A<int, int>&, int), implicit $x2

# End machine code for function ns::f(int, char*).
";
    let printed = lanescope("-run-pass=none", text).success().stdout;
    let lines = [
        "@\"ns::table\" = external global i8",
        "declare void @\"operator<<(A<int, int>&, int)\"()",
        "define void @\"ns::f(int, char*)\"()",
        "bb.0:\n    %0:gpr = LUI target-flags(riscv-hi) @\"ns::table\" + 4\n    \
         %1:gpr = LD %0, 0 :: (load (s64), align 16)\n",
    ];
    assert!(lines.iter().all(|line| printed.contains(line)), "{printed}");
}

#[test]
fn the_timestamps_of_a_ci_log_make_no_difference() {
    for stamp in ["2025-01-02T03:04:05.6789012Z ", "test\tRun llc\t2025-01-02T03:04:05.6789012Z ", "[03:04:05] "] {
        for form in [FILE, DUMP] {
            let stamped = each_line(form, |line| format!("{stamp}{line}"));
            assert_eq!(code(&stamped), code(form));
            assert_noted(&open(&stamped), "a timestamp");
        }
    }
}

#[test]
fn plain_diff_output_gives_its_new_lines_and_says_that_others_are_missing() {
    let diff =
        "7c7,8\n<     $w0 = ADDWrr $w1, $w1\n---\n>     $w0 = ADDWrr $w1, $w2\n>     RET_ReallyLR implicit $w0\n";
    assert!(code(diff).ends_with("$w0 = ADDWrr $w1, $w2\nRET_ReallyLR implicit $w0\n"));
    assert_noted(&open(diff), "instructions are missing");
}

#[test]
fn a_printed_function_that_stops_at_the_end_of_a_line_is_said_to_be_cut() {
    let printed = FILE.replace("tracksRegLiveness", "alignment: 2\ntracksRegLiveness");
    let cut = printed.split_once("    tBX_RET").unwrap().0;
    assert!(refusal(cut).0.contains("seems to be cut off"));
    assert_eq!(open(&format!("{cut}...\n")).violations, []);
}
