//! `check`, `reduce`, `link` and `-verify-lanes`, as a user runs them.

use expect_test::expect;
use lanescope_reports::Link;

use crate::support::{Finished, LANESCOPE, lanescope, run};

const BEFORE: &str = "# RUN: llc -mtriple=aarch64 -run-pass=machine-cp %s
---
name: widen
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $x0, $x1, $x2
    renamable $x3 = ADDXrr $x1, $x2
    STRXui $x3, $x1, 5
    renamable $w9 = ORRWrs $wzr, renamable $w0, 0
    renamable $w0 = ORRWrs $wzr, renamable $w9, 0
    STRWui killed renamable $w9, $x1, 2
    STRXui $x0, $x1, 0
    RET_ReallyLR
...
";

const ZEROING: &str = "    renamable $w0 = ORRWrs $wzr, renamable $w9, 0\n";

/// As a compiler would print it, without the RUN line.
fn after(old: &str, new: &str) -> String {
    BEFORE.split_once('\n').unwrap().1.replace(old, new)
}

/// Runs in a folder with `before.mir` and `after.mir`, whose path is left out of what is printed.
fn with_files(words: &str, after: &str) -> (Finished, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let prefix = format!("{}/", folder.path().display());
    std::fs::write(folder.path().join("before.mir"), BEFORE).unwrap();
    std::fs::write(folder.path().join("after.mir"), after).unwrap();
    let mut finished = run(LANESCOPE, words.split(' ').map(|word| word.replace('@', &prefix)), "");
    finished.stdout = finished.stdout.replace(&prefix, "");
    (finished, folder)
}

fn check(after: &str) -> Finished {
    with_files("check @before.mir @after.mir", after).0
}

#[test]
fn each_verdict_has_its_exit_status() {
    let proved = check(&after("$x3", "$x4"));
    assert_eq!((proved.status, &*proved.stdout), (Some(0), "1 proved, 0 with findings, 0 undecided.\n"));

    let wrong = check(&after(ZEROING, ""));
    assert_eq!(wrong.status, Some(1));
    expect![[r#"
        finding: machine-cp, in widen: STRXui reads the upper half of $x0. It should be zero, from the ORRWrs that this pass deleted, but it holds the upper half of the incoming argument $x0.
            at        bb.0   STRXui $x0, $x1, 0  (after.mir:11)
            expected  bb.0   renamable $w0 = ORRWrs $wzr, renamable $w9, 0  (before.mir:11)
            path      bb.0

        0 proved, 1 with findings, 0 undecided. The first bad pass is machine-cp, in widen.
    "#]].assert_eq(&wrong.stdout);

    let forbidden = check(&after("ADDXrr", "EORXrr"));
    assert_eq!(forbidden.status, Some(1), "machine-cp may change no opcode");

    let undecided = check(&after(
        "$w9 = ORRWrs $wzr, renamable $w0, 0",
        "$w9 = ORRWrs $wzr, renamable $w0, 0\n    $x2 = LDRXui $x0, 0",
    ));
    assert_eq!(undecided.status, Some(3));
    expect![[r#"
        undecided: machine-cp, in widen: the LDRXui in bb.0 may trap: before the step, nothing was sure to load as much, as strictly aligned, from that address by then
        0 proved, 0 with findings, 1 undecided.
    "#]]
    .assert_eq(&undecided.stdout);
}

#[test]
fn an_output_that_does_not_verify_is_a_finding_and_one_that_does_not_parse_is_refused() {
    assert_eq!(check(&after("ADDXrr $x1", "ADDXrr killed $x1")).status, Some(1));
    let refused = check(&after("ADDXrr $x1", "ADDXrr $x99"));
    assert!(refused.status == Some(2) && refused.stderr.contains("after.mir:7"), "{}", refused.stderr);
}

#[test]
fn a_function_without_a_namesake_is_refused() {
    let refused = check(&(after("", "") + &after("widen", "other")));
    assert!(refused.status == Some(2) && refused.stderr.contains("'other'"), "{}", refused.stderr);
    assert!(run(LANESCOPE, ["check"], "").stderr.contains("no input"));
}

#[test]
fn verify_lanes_names_the_pass_and_withholds_the_output() {
    let flags = "-run-pass=machine-cp -verify-lanes";
    assert!(lanescope(flags, BEFORE).success().stdout.contains(ZEROING));
    let broken = lanescope(&format!("{flags} -mcp-use-is-copy-instr -replay-bug=no-superreg-defs"), BEFORE);
    assert_eq!((broken.status, &*broken.stdout), (Some(1), ""));
    assert!(
        broken.stderr.starts_with("finding: machine-cp, in widen: STRXui reads the upper half of $x0."),
        "{}",
        broken.stderr
    );
}

#[test]
fn a_log_blames_its_first_bad_pass() {
    let dump = |pass: &str, mir: &str| {
        let printed =
            lanescope("-mtriple=aarch64 -run-pass=unreachable-mbb-elimination -print-after-all", mir).success().stderr;
        printed.replace("unreachable-mbb-elimination", pass)
    };
    let renamed = after("$x3", "$x4");
    let log = [dump("first", BEFORE), dump("second", &renamed), dump("third", &renamed.replace(ZEROING, ""))].concat();
    let finished = run(LANESCOPE, ["check", "-"], log);
    assert_eq!(finished.status, Some(1), "{}", finished.stderr);
    assert!(
        finished.stdout.ends_with("1 proved, 1 with findings, 0 undecided. The first bad pass is third, in widen.\n"),
        "{}",
        finished.stdout
    );
}

#[test]
fn a_reduced_function_has_the_same_finding() {
    let flags = "-mtriple=aarch64 -run-pass=machine-cp -mcp-use-is-copy-instr -replay-bug=no-superreg-defs";
    let reduced = lanescope(&format!("reduce {flags}"), BEFORE).success().stdout;
    expect![[r#"
                     |
          bb.0:
            liveins: $x0, $x1
  
            renamable $w9 = ORRWrs $wzr, renamable $w0, 0
            renamable $w0 = ORRWrs $wzr, renamable $w9, 0
            STRXui $x0, $x1, 0
        ...
    "#]]
    .assert_eq(&reduced.split_once("body:").unwrap().1.replace("\n  \n", "\n\n"));
    assert_eq!(lanescope(&format!("check {flags}"), &reduced).status, Some(1));
    assert!(lanescope("reduce", BEFORE).stderr.contains("nothing to reduce"));
    assert!(lanescope("reduce -run-pass=gredy", BEFORE).stderr.contains("did you mean 'greedy'"));
}

#[test]
fn a_reduced_pair_has_the_same_finding() {
    let (finished, folder) = with_files("reduce @before.mir @after.mir -o @small", &after(ZEROING, ""));
    finished.success();
    let [before, after] = ["before", "after"].map(|side| folder.path().join(format!("small.{side}.mir")));
    assert!(!std::fs::read_to_string(&after).unwrap().contains("ADDXrr"));
    let checked = run(LANESCOPE, ["check", "-mtriple=aarch64", before.to_str().unwrap(), after.to_str().unwrap()], "");
    assert!(checked.status == Some(1) && checked.stdout.contains("the upper half of $x0"), "{}", checked.stdout);
}

#[test]
fn a_log_is_reduced_at_the_step_that_check_blames() {
    let dump = |pass: &str, class: &str, stored: &str| {
        format!(
            "# *** IR Dump After {pass} ({pass}) ***:\n# Machine code for function f: NoPHIs, TracksLiveness\n\n\
             bb.0:\n  liveins: $x0, $x1\n  %0:{class} = COPY $x0\n  %1:gpr64common = COPY $x1\n  \
             STRXui {stored}, %1, 0\n  STRXui %1, %0, 1\n  RET_ReallyLR\n\n# End machine code for function f.\n\n"
        )
    };
    // A base address in `gpr64` is a finding between two files, but in a log it may be right for another release.
    let doubtful = dump("first", "gpr64common", "%0") + &dump("second", "gpr64", "%0");
    assert_eq!(lanescope("check -mtriple=aarch64", &doubtful).status, Some(3));
    assert!(lanescope("reduce -mtriple=aarch64", &doubtful).stderr.contains("nothing to reduce"));

    let log = doubtful + &dump("third", "gpr64common", "%0") + &dump("fourth", "gpr64common", "%1");
    assert!(lanescope("check -mtriple=aarch64", &log).stdout.contains("The first bad pass is fourth"));
    assert!(lanescope("reduce -mtriple=aarch64", &log).success().stdout.contains("STRXui %1, %1, 0"));
}

#[test]
fn a_link_holds_the_text_the_flags_and_the_place() {
    let words = [
        "link",
        "--base",
        "https://example.org/ls/",
        "-stress-regalloc",
        "4",
        "--pass",
        "machine-cp",
        "--note",
        "a b",
        "-",
    ];
    let address = run(LANESCOPE, words, BEFORE).success().stdout;
    assert!(address.starts_with("https://example.org/ls/#v1."));
    let link = Link::from_fragment(&address).unwrap();
    assert_eq!((&*link.source, &*link.flags), (BEFORE, &["-stress-regalloc=4".to_owned()][..]));
    assert_eq!((link.pass.as_deref(), link.note.as_deref()), (Some("machine-cp"), Some("a b")));
    assert_eq!(lanescope("link --pass no-such-pass", BEFORE).status, Some(2));
}

#[test]
fn a_reduced_pair_keeps_the_faulty_instruction_on_both_sides() {
    let function = |result: &str| {
        format!(
            "name: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    early-clobber {result} = SUBv4i32 undef $q1, undef $q2\n    RET_ReallyLR\n"
        )
    };
    let before = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&before, function("%0:fpr128")).unwrap();
    let reduced =
        lanescope(&format!("reduce -mtriple=aarch64 {}", before.path().display()), &function("$q1")).success().stdout;
    assert_eq!(reduced.matches("SUBv4i32").count(), 2, "{reduced}");
}

#[test]
fn json_has_each_step_with_its_verdict() {
    let (finished, _folder) = with_files("check -json @before.mir @after.mir", &after(ZEROING, ""));
    let report: serde_json::Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!((finished.status, report["withFindings"].as_u64()), (Some(1), Some(1)));
    let step = &report["steps"][0];
    assert_eq!([&step["function"], &step["pass"], &step["verdict"]], ["widen", "machine-cp", "finding"]);
    assert!(step["findings"][0]["message"].as_str().unwrap().contains("the upper half of $x0"));
}

#[test]
fn each_file_can_be_checked_by_itself() {
    let (finished, _folder) = with_files("check -each @before.mir @after.mir", BEFORE);
    assert!(finished.success().stdout.contains("2 proved, 0 with findings, 0 undecided."));
}

#[test]
fn the_attempts_to_reduce_grow_far_slower_than_the_blocks() {
    let attempts = |exits: usize| {
        let exit = |n| {
            format!(
                "    CBZX $x2, %bb.{}\n  bb.{}:\n    RET_ReallyLR\n  bb.{0}:\n    liveins: $x0, $x1, $x2\n",
                2 * n + 2,
                2 * n + 1
            )
        };
        let function = |stored: &str| {
            let exits: String = (0..exits).map(exit).collect();
            format!(
                "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $x0, $x1, $x2\n{exits}    STRXui {stored}, $x2, 0\n    RET_ReallyLR\n...\n"
            )
        };
        let before = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&before, function("$x0")).unwrap();
        let said = lanescope(&format!("reduce -mtriple=aarch64 {}", before.path().display()), &function("$x1"))
            .success()
            .stderr;
        said.split_whitespace().rev().nth(1).unwrap().parse::<usize>().unwrap()
    };
    assert!(attempts(200) < 3 * attempts(20));
}

#[test]
fn a_lane_that_renaming_seems_to_define_may_be_lost() {
    let text = "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $x10
    %0:vrn2m1 = PseudoVLSEG2E32_V_M1 undef %0, $x10, 4, 5, 3
    %0.sub_vrm1_1:vrn2m1 = IMPLICIT_DEF
    %1:vr = COPY %0.sub_vrm1_0
    %0.sub_vrm1_1:vrn2m1 = IMPLICIT_DEF
    PseudoVSSEG2E32_V_M1 %0, $x10, 4, 5
    %2:vr = COPY %1\n...\n";
    let passes = "-run-pass=register-coalescer,rename-independent-subregs,greedy,virtregrewriter";
    let said = lanescope(&format!("-mtriple=riscv64 -mattr=+v -verify-lanes {passes}"), text).success().stderr;
    assert!(said.contains("does no harm, since the lane was undefined before rename-independent-subregs"), "{said}");
}
