//! The command's flags, its exit statuses, and what it does with input that is not what it should be.

mod checking;
mod flags;
mod logs;
mod mutations;
mod own_llc;
mod pastes;
mod peephole;
mod reading;
mod releases;
mod speed;
#[path = "../support/mod.rs"]
mod support;

use support::{LANESCOPE, lanescope, run};

const FUNCTION: &str = "---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $w0
    %0:gpr32 = COPY $w0
    %1:gpr32 = ADDWrr %0, %0
    $w0 = COPY %1
    RET_ReallyLR implicit $w0
...
";

fn output(flags: &str, mir: &str) -> String {
    lanescope(flags, mir).success().stdout
}

#[track_caller]
fn assert_refused(flags: &str, mir: &str, cause: &str) {
    let finished = lanescope(flags, mir);
    assert_eq!((finished.status, &*finished.stdout), (Some(2), ""), "{}", finished.stderr);
    assert!(finished.stderr.contains(cause), "{}", finished.stderr);
}

#[test]
fn flags_are_spelt_as_for_llc() {
    let expected = output("-mtriple=aarch64", FUNCTION);
    assert!(expected.contains("$w0 = ADDWrr killed renamable $w0, renamable $w0"), "{expected}");
    for flags in
        ["--mtriple=aarch64", "-mtriple aarch64 -o -", "-march=arm64", "-mtriple=x86_64-linux-gnu -march aarch64"]
    {
        assert_eq!(output(flags, FUNCTION), expected, "{flags}");
    }
}

#[test]
fn the_target_comes_from_the_run_line_the_ir_or_the_names() {
    let expected = output("-mtriple=aarch64", FUNCTION);
    assert_eq!(
        output("", &format!("# RUN: llc -o - \\\n# RUN:  -mtriple=aarch64 %s | FileCheck %s\n{FUNCTION}")),
        expected
    );
    assert!(output("", &format!("--- |\n  target triple = \"arm64-linux\"\n...\n{FUNCTION}")).ends_with(&expected));
    assert_eq!(output("", FUNCTION), expected);
    assert_refused("", "%0:gpr = IMPLICIT_DEF\n", "RISC-V (-mtriple=riscv64-linux-gnu)");
    assert_refused("-mtriple=wasm32", FUNCTION, "no target fits the triple 'wasm32'");
}

#[test]
fn a_file_as_editors_save_it_reads_like_a_clean_one() {
    let expected = output("-mtriple=aarch64", FUNCTION);
    let saved = [
        format!("\u{feff}{FUNCTION}"),
        FUNCTION.replace('\n', "\r\n"),
        FUNCTION.replace('\n', "  \n"),
        FUNCTION.replace("    %1", "%1"),
        FUNCTION.replace("    ", "\t\t").replace("  bb", "\tbb"),
        FUNCTION.replace("---\n", "\n\n").replace("\n...\n", ""),
    ];
    saved.iter().for_each(|text| assert_eq!(output("-mtriple=aarch64", text), expected, "{text:?}"));
}

#[test]
fn a_run_can_stop_and_start_at_any_pass() {
    let halfway = output("-mtriple=aarch64 -stop-after=register-coalescer", FUNCTION);
    assert!(halfway.contains("%1:gpr32 = ADDWrr %0, %0") && halfway.contains("isSSA:           false"));
    assert_eq!(
        output("-mtriple=aarch64 -start-after=register-coalescer", &halfway),
        output("-mtriple=aarch64", FUNCTION)
    );
    let dumps = lanescope("-mtriple=aarch64 -print-after-all", &halfway).success().stderr;
    assert!(
        dumps.starts_with("# *** IR Dump After slotindexes") && dumps.contains("32B\t  %1:gpr32 = ADDWrr"),
        "{dumps}"
    );
}

#[test]
fn wrong_usage_is_refused_with_its_cause() {
    assert_refused("-mtriple=aarch64 -run-pass=register-coaleser", FUNCTION, "did you mean 'register-coalescer'");
    assert_refused("-mtriple=aarch64 -stop-after=virtregrewriter,1", FUNCTION, "has 1, counted from 0");
    assert_refused("-mtriple=aarch64 -start-after=greedy -stop-before=livevars", FUNCTION, "comes before");
    assert_refused("-mtriple=aarch64 -run-pass=virtregrewriter", FUNCTION, "run an allocator first");
    assert_refused("-mtriple=aarch64 -regalloc=pbqp", FUNCTION, "no allocator 'pbqp'");
    assert_refused("-stress-regalloc=few", FUNCTION, "needs a number");
    assert_refused("other.mir", FUNCTION, "expected one input");
}

#[test]
fn text_that_is_no_mir_file_is_refused_with_its_cause() {
    assert_refused("-mtriple=aarch64", "", "no machine function");
    assert_refused("-mtriple=aarch64", "define void @f() {\n  ret void\n}\n", "llc -stop-before");
    assert_refused("-mtriple=aarch64", &FUNCTION.replace("true", "[true"), "invalid YAML");
    assert_refused("-mtriple=aarch64", &FUNCTION.repeat(2), "already a function named 'f'");
    let binary = run(LANESCOPE, ["-"], [0xff, 0xfe, 0]);
    assert!(binary.status == Some(2) && binary.stderr.contains("UTF-8"));
}

#[test]
fn input_past_a_limit_is_refused() {
    let long = FUNCTION.replace("    RET", &("    HINT 0\n".repeat(200_000) + "    RET"));
    assert_refused("-mtriple=aarch64", &long, "limit of 200000 instructions");
    assert_refused(
        "-mtriple=aarch64",
        &FUNCTION.replace("true", &format!("{}{}", "[".repeat(100), "]".repeat(100))),
        "nested deeper",
    );

    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(257 << 20).unwrap();
    assert!(run(LANESCOPE, [huge.path()], "").stderr.contains("limit of 256 MiB"));
}

#[test]
fn an_error_leaves_the_output_file_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "kept").unwrap();
    let flags = format!("-mtriple=aarch64 -o {}", file.path().display());
    assert_refused(&flags, &FUNCTION.replace("gpr32", "gpr33"), "unknown register class");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "kept");
    output(&flags, FUNCTION);
    assert!(std::fs::read_to_string(&file).unwrap().contains("ADDWrr"));
}

#[test]
fn nothing_is_left_of_a_longer_output_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "old\n".repeat(10_000)).unwrap();
    output(&format!("-mtriple=aarch64 -o {}", file.path().display()), FUNCTION);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), output("-mtriple=aarch64", FUNCTION));
}

#[cfg(unix)]
#[test]
fn the_output_can_be_a_device_or_a_pipe() {
    assert_eq!(output("-mtriple=aarch64 -o /dev/null", FUNCTION), "");
    assert_eq!(output("-mtriple=aarch64 -o /dev/stdout", FUNCTION), output("-mtriple=aarch64", FUNCTION));
}
