//! `hunt` and `reduce --llc` on llc-22, whose fast allocator loses the other lanes of an early-clobber def.

use crate::support::{LANESCOPE, lanescope, run};

#[test]
fn a_miscompile_is_found_reduced_and_reproduced_from_its_files() {
    let folder = tempfile::tempdir().unwrap();
    let hunted =
        run(LANESCOPE, ["hunt", "--llc", "llc-22", "--seeds", "109..114", "-o", folder.path().to_str().unwrap()], "");
    assert_eq!(hunted.status, Some(1), "{}{}", hunted.stdout, hunted.stderr);
    let path = |name| folder.path().join("regallocfast-wrongvalue").join(name);
    let read = |name| std::fs::read_to_string(path(name)).unwrap();
    let (flags, before) = (read("flags"), read("before.mir"));
    assert!(before.lines().filter(|line| line.starts_with("    ")).count() <= 25, "{before}");
    assert_eq!(
        crate::llc(&format!("{flags} -run-pass={}", read("passes")), &before).success().stdout,
        read("after.mir")
    );
    assert_eq!(
        lanescope(&format!("check {flags} {}", path("before.mir").display()), &read("after.mir")).status,
        Some(1)
    );
    crate::exports::lit(&read("test.mir")).success();

    assert_eq!(lanescope("check --llc llc-22", &read("test.mir")).status, Some(1));
    let reduced =
        lanescope(&format!("reduce --llc llc-22 {flags} -regalloc=fast"), &lanescope_generate::trial(112).text)
            .success();
    assert!(reduced.stderr.contains("# regallocfast makes wrong code"), "{}", reduced.stderr);
    crate::exports::lit(&reduced.stdout).success();
}
