//! What is there for speed must not show in the result.

use crate::support::lanescope;
use crate::{FUNCTION, assert_refused, output};

const EARLY_CLOBBER: &str = include_str!("../../../../web/examples/init-undef.mir");

/// The longest come last, and are started first.
fn many_functions() -> String {
    let function = |number: usize| {
        let code = format!("{}    RET", "    STRWui %1, $sp, 0\n".repeat(number));
        FUNCTION.replace("name: f", &format!("name: f{number}")).replace("    RET", &code)
    };
    (0..12).map(function).collect()
}

#[test]
fn threads_change_neither_the_output_nor_the_messages() {
    let [one, several] = [1, 5].map(|count| {
        lanescope(&format!("-mtriple=aarch64 -print-decisions -threads={count}"), &many_functions()).success()
    });
    assert!(one.stderr.starts_with("f0: ") && one.stderr.contains("f11: greedy"), "{}", one.stderr);
    assert_eq!((one.stdout, one.stderr), (several.stdout, several.stderr));
    assert_refused("-mtriple=aarch64 -threads=0", FUNCTION, "-threads");
}

#[test]
fn threads_change_neither_the_verdicts_nor_a_replay() {
    let log = lanescope("-replay-bug=no-init-undef -print-after-all", EARLY_CLOBBER).success().stderr;
    for (flags, text, expected) in [
        ("-verify-lanes -replay-bug=no-init-undef", EARLY_CLOBBER, "finding: greedy+virtregrewriter"),
        ("check -json -replay-bug=no-init-undef", EARLY_CLOBBER, "\"finding\""),
        ("check -json", &*log, "\"withFindings\": 1"),
        ("replay", &*log, "init-undef: same, but only with the known bug no-init-undef"),
    ] {
        let [one, two, many] = [1, 2, 16].map(|count| {
            let finished = lanescope(&format!("{flags} -threads={count}"), text);
            (finished.status, finished.stdout + &finished.stderr)
        });
        assert!(one.1.contains(expected), "{flags}: {}", one.1);
        assert_eq!([&one, &one], [&two, &many], "{flags}");
    }
}

#[test]
fn no_step_of_our_passes_counts_after_the_first_finding() {
    let [right, broken] = ["", "-replay-bug=no-init-undef"]
        .map(|switch| lanescope(&format!("check -json -threads=16 {switch}"), EARLY_CLOBBER).stdout);
    assert!(right.contains("postrapseudos"), "{right}");
    assert!(broken.contains("greedy+virtregrewriter") && !broken.contains("postrapseudos"), "{broken}");
}

#[test]
fn a_function_that_is_printed_in_parts_comes_out_whole() {
    for count in [1, 256, 257, 700] {
        let blocks: String = (0..count).map(|number| format!("  bb.{number}:\n    RET undef $lr\n")).collect();
        let text = format!("--- |\n  define void @f() {{ ret void }}\n...\n---\nname: f\nbody: |\n{blocks}...\n");
        let printed = lanescope("-mtriple=aarch64 -run-pass=none -threads=3", &text).success().stdout;
        let (_, body) = printed.split_once("body:             |\n").unwrap();
        assert_eq!(body.replace("\n  \n", "\n"), format!("{blocks}...\n"));
    }
}

#[test]
fn bad_functions_are_reported_in_the_order_of_the_text() {
    let text = many_functions().replacen("gpr32", "first", 1) + &FUNCTION.replace("gpr32", "last");
    let finished = lanescope("-mtriple=aarch64 -threads=5", &text);
    assert!(finished.stderr.find("first").unwrap() < finished.stderr.find("last").unwrap(), "{}", finished.stderr);
}

#[test]
fn each_phase_is_timed_once_for_all_functions() {
    let finished = lanescope("-mtriple=aarch64 -run-pass=livevars,greedy -time-passes", &many_functions()).success();
    let rows: Vec<_> = finished.stderr.lines().map(|line| line.split_once(' ').unwrap()).collect();
    assert_eq!(rows.iter().map(|&(_, phase)| phase).collect::<Vec<_>>(), ["read", "livevars", "greedy", "print"]);
    assert!(rows.iter().all(|(seconds, _)| seconds.parse::<f64>().unwrap() > 0.0));
}

#[test]
fn a_register_list_reads_the_same_in_any_layout() {
    let with = |list: &str| FUNCTION.replace("body:", &format!("registers:\n{list}body:"));
    let plain = "  - { id: 0, class: gpr32, preferred-register: '', flags: [  ] }\n  \
                 - { id: 1, class: gpr32, preferred-register: '$w9' }\n";
    let loose = "  - {id: 0, class: gpr32}\n  - id: 1\n    class: gpr32\n    preferred-register: $w9\n";
    let flags = "-mtriple=aarch64 -run-pass=none";
    let printed = output(flags, &with(plain));
    assert!(printed.contains("id: 1, class: gpr32, preferred-register: '$w9'"), "{printed}");
    assert_eq!(printed, output(flags, &with(loose)));
    assert_refused(flags, &with(&plain.replacen("gpr32", "gpr33", 1)), "<stdin>:5:21");
}

#[test]
fn of_thousands_of_errors_the_first_are_shown() {
    let refusal = lanescope("", &"--- a/x.c\n+++ b/x.c\n@@ -1 +1 @@\n+x\n".repeat(3000)).stderr;
    assert!(refusal.contains(":77:4") && refusal.ends_with("the first 20 of 3000 errors\n"), "{refusal}");
}
