//! Which flags are obeyed, accepted and refused, on the command line and in the text.

use crate::support::{LANESCOPE, lanescope, run};
use crate::{FUNCTION, assert_refused, output};

fn with_run_line(flags: &str) -> String {
    format!("# RUN: llc {flags} %s -o %t.mir 2>&1 | FileCheck --check-prefix=X %s\n{FUNCTION}")
}

/// The passes that run.
fn passes(flags: &str, mir: &str) -> Vec<String> {
    let dumps = lanescope(&format!("{flags} -print-after-all"), mir).success().stderr;
    dumps
        .lines()
        .filter_map(|line| Some(line.strip_prefix("# *** IR Dump After ")?.split(' ').next()?.to_owned()))
        .collect()
}

#[test]
fn a_flag_that_changes_nothing_is_accepted_with_its_value() {
    let finished = lanescope("-mtriple=aarch64 -O2 -x86-asm-syntax intel -function-sections", FUNCTION).success();
    assert_eq!((finished.stdout, &*finished.stderr), (output("-mtriple=aarch64", FUNCTION), ""));
    let warnings = lanescope("-mtriple=aarch64 -debug-only regalloc -mattr=+nonsense", FUNCTION).success().stderr;
    assert!(warnings.contains("-debug-only has no effect") && warnings.contains("'nonsense'"), "{warnings}");
}

#[test]
fn a_word_that_is_no_flag_is_refused() {
    assert_refused("-verify-lane", FUNCTION, "did you mean -verify-lanes?");
    assert_refused("-filetype=obj", FUNCTION, "writes only MIR");
    assert_refused("-simplify-mir=maybe", FUNCTION, "takes true or false");
}

#[test]
fn a_flag_that_we_cannot_follow_is_refused_only_where_its_pass_runs() {
    assert_refused("-split-spill-mode=size", FUNCTION, "changes greedy");
    assert_refused("", &with_run_line("-mtriple=aarch64 -split-spill-mode size"), "-ignore=split-spill-mode");
    for harmless in
        ["-split-spill-mode=speed", "-split-spill-mode=size -regalloc=fast", "-lcr-max-depth=1 -ignore=lcr-max-depth"]
    {
        output(harmless, FUNCTION);
    }
}

#[test]
fn a_flag_that_disables_a_pass_is_obeyed() {
    let stop = "-stop-after=register-coalescer";
    assert_eq!(output(stop, FUNCTION).matches("COPY").count(), 2);
    let copied = FUNCTION.replace("    $w0 = COPY %1", "    %2:gpr32 = COPY %1\n    $w0 = COPY %2");
    assert_eq!(output(stop, &copied).matches("COPY").count(), 2);
    assert_eq!(output(&format!("{stop} -join-liveintervals=false"), &copied).matches("COPY").count(), 3);
}

#[test]
fn every_flag_of_a_run_line_counts_and_a_given_one_overrides_only_itself() {
    let test =
        with_run_line("-mtriple aarch64 -regalloc=basic -start-before=register-coalescer -stop-after=regallocbasic");
    let from_coalescer = |last: &str| ["register-coalescer", "rename-independent-subregs", last].map(str::to_owned);
    let ends = |flags| {
        let passes = passes(flags, &test);
        [0, 1, passes.len() - 1].map(|index| passes[index].clone())
    };
    assert_eq!(ends(""), from_coalescer("regallocbasic"));
    assert_eq!(ends("-mtriple=arm64-apple-macos"), from_coalescer("regallocbasic"));
    assert_eq!(ends("-regalloc=greedy -stop-after=greedy"), from_coalescer("greedy"));
    assert_eq!(passes("-run-pass=livevars", &test), ["livevars"]);
    assert_eq!(ends("-ignore=stop-after"), from_coalescer("postrapseudos"));
}

#[test]
fn a_run_line_for_a_pass_that_we_lack_gives_the_usual_pipeline_and_says_so() {
    let finished = lanescope("", &with_run_line("-mtriple=aarch64 -run-pass=aarch64-ldst-opt")).success();
    assert!(finished.stderr.contains("names aarch64-ldst-opt"), "{}", finished.stderr);
    assert_eq!(finished.stdout, output("-mtriple=aarch64", FUNCTION));
}

#[test]
fn a_pasted_command_gives_its_behaviour_but_not_its_passes() {
    let report = format!("$ llc -mtriple=aarch64 -regalloc fast -stop-after=finalize-isel 'my file.ll'\n\n{FUNCTION}");
    assert_eq!(output("", &report), output("-mtriple=aarch64 -regalloc=fast", FUNCTION));
}

#[test]
fn the_new_pass_managers_names_are_taken() {
    let list = "-passes=machine-function(require<live-vars>,require<machine-dom-tree>,phi-node-elimination,two-address-instruction)";
    assert_eq!(passes(list, FUNCTION), ["livevars", "phi-node-elimination", "twoaddressinstruction"]);
}

#[test]
fn an_error_names_the_flag_that_contradicts_the_text() {
    assert_refused("-mtriple=x86_64", FUNCTION, "the flag -mtriple=x86_64 asks for X86, but the text is for AArch64");
}

#[test]
fn standard_input_needs_no_dash() {
    assert_eq!(run(LANESCOPE, ["-x", "mir"], FUNCTION).success().stdout, output("", FUNCTION));
}

#[test]
fn one_function_that_is_refused_does_not_stop_the_others() {
    let file = [FUNCTION.replace("gpr32", "gpr33"), FUNCTION.replace("name: f", "name: g")].concat();
    let finished = lanescope("-mtriple=aarch64", &file);
    assert!(finished.status == Some(2) && finished.stderr.contains("1 of the 2 functions"), "{}", finished.stderr);
    assert_eq!(finished.stdout, output("-mtriple=aarch64", &FUNCTION.replace("name: f", "name: g")));
    let checked = lanescope("check -mtriple=aarch64", &file);
    assert!(checked.status == Some(2) && checked.stdout.contains("1 of 2 functions could not be checked"));
}

#[test]
fn only_llcs_optimization_levels_are_taken() {
    for level in ["-O9", "-O4", "-Os", "-O=z"] {
        assert_refused(level, FUNCTION, "is no optimization level");
    }
    assert_eq!(passes("-O=0", FUNCTION), passes("-O0", FUNCTION));
}

#[test]
fn a_run_line_for_lanescope_counts_as_one_for_llc() {
    let for_llc = with_run_line("-mtriple=aarch64 -run-pass=livevars");
    assert_eq!(passes("", &for_llc.replace("llc", "lanescope")), ["livevars"]);
    let in_a_folder = for_llc.replace("llc", "/src/lanescope/bin/llc");
    assert_eq!(passes("", &in_a_folder), ["livevars"]);
}
