//! `hunt` and `reduce --llc` on llc-22.

use std::path::Path;

use crate::support::{LANESCOPE, lanescope, run};

/// The names of the folders that were written.
fn hunt(seeds: &str, folder: &Path) -> Vec<String> {
    let hunted = run(LANESCOPE, ["hunt", "--llc", "llc-22", "--seeds", seeds, "-o", folder.to_str().unwrap()], "");
    assert_eq!(hunted.status, Some(1), "{}{}", hunted.stdout, hunted.stderr);
    hunted
        .stdout
        .lines()
        .filter_map(|line| Some(line.strip_prefix("miscompile: ")?.split_once(':')?.0.to_owned()))
        .collect()
}

/// Checks that the files of a folder agree with each other and with llc.
pub fn assert_reproduced(folder: &Path) {
    let read = |name| std::fs::read_to_string(folder.join(name)).unwrap();
    let (flags, before, after) = (read("flags"), read("before.mir"), read("after.mir"));
    let is_instruction =
        |line: &&str| line.starts_with("    ") && !line.contains("liveins:") && !line.contains("successors:");
    assert!(before.split_once("\nbody:").unwrap().1.lines().filter(is_instruction).count() <= 25, "{before}");
    crate::llc(&format!("{flags} -run-pass=machineverifier"), &before).success();
    assert_eq!(crate::llc(&format!("{flags} -run-pass={}", read("passes")), &before).success().stdout, after);
    assert_eq!(lanescope(&format!("check {flags} {}", folder.join("before.mir").display()), &after).status, Some(1));
    crate::exports::lit(&read("test.mir")).success();
    assert!(read("report.md").contains(&before));
}

#[test]
fn folders_of_two_ranges_can_be_copied_together() {
    let [first, second] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    assert_eq!(hunt("14..18", first.path()), ["fast-loses-lanes"]);
    assert_eq!(hunt("68..70", second.path()), ["implicit-def-forgets-lanes"]);
    run("cp", [Path::new("-r"), &second.path().join("."), first.path()], "").success();
    let folders = first.path().read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    assert_eq!(folders.inspect(|folder| assert_reproduced(folder)).count(), 2);
}

#[test]
fn a_whole_function_is_reduced_to_a_test_of_the_faulty_pass() {
    let trial = lanescope_generate::trial(68);
    let flags = format!("--llc llc-22 {} -start-before={}", trial.flags.join(" "), trial.start);
    assert_eq!(lanescope(&format!("check {flags}"), &trial.text).status, Some(1));
    let reduced = lanescope(&format!("reduce {flags}"), &trial.text).success();
    assert!(reduced.stderr.contains("# register-coalescer makes wrong code"), "{}", reduced.stderr);
    crate::exports::lit(&reduced.stdout).success();
    assert_eq!(lanescope("check --llc llc-22", &reduced.stdout).status, Some(1));
}
