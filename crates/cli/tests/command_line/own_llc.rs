//! `--llc` with a program that is missing, crashes, hangs or prints rubbish, and `--test` with one of the user's.

use std::os::unix::fs::PermissionsExt;

use crate::FUNCTION;
use crate::support::{Finished, LANESCOPE, run};

/// Runs `lanescope WORDS` in a folder where `./tool` is a shell script with this body.
fn with_tool(script: &str, words: &str, input: &str) -> (Finished, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let tool = folder.path().join("tool");
    // A child process writes it, since a file that this one had open could be inherited by another test's, and be busy.
    run("tee", [&tool], format!("#!/bin/sh\n{script}\n")).success();
    std::fs::set_permissions(&tool, std::fs::Permissions::from_mode(0o755)).unwrap();
    let words = words.replace("./", &format!("{}/", folder.path().display()));
    (run(LANESCOPE, words.split(' '), input), folder)
}

#[test]
fn an_llc_that_does_not_work_is_named_with_what_it_did() {
    let cases = [
        ("", "--llc ./missing", "cannot run"),
        ("exec sleep 60", "--llc ./tool --timeout 1", "did not finish within 1 s"),
        ("head -c 2000 /dev/urandom; echo rubbish >&2", "--llc ./tool", "printed no dump"),
        ("echo 'llc: error: no such target' >&2; exit 1", "--llc ./tool", "failed: llc: error: no such target"),
    ];
    for (script, flags, cause) in cases {
        for command in ["check", "spills", "reduce", "hunt --seeds 0..2 -o ./found"] {
            let (finished, _) = with_tool(script, &format!("{command} {flags}"), FUNCTION);
            assert!(
                finished.status == Some(2) && finished.stderr.contains(cause),
                "{command} {script}: {}",
                finished.stderr
            );
        }
    }
}

#[test]
fn a_crash_is_a_finding_and_is_reduced_to_what_sets_it_off() {
    let script = "case $1 in --version) echo 'LLVM version 0.0'; exit;; esac\n\
                  grep -q ADDWrr && echo 'LLVM ERROR: cannot add 32 bits' >&2 && kill -ABRT $$";
    let (checked, _) = with_tool(script, "check --llc ./tool", FUNCTION);
    assert!(checked.status == Some(1) && checked.stderr.contains("crashes: cannot add"), "{}", checked.stderr);

    let (reduced, folder) = with_tool(script, "reduce --llc ./tool -o ./small.mir", FUNCTION);
    assert!(reduced.success().stderr.contains("from 4 instructions to 1 "));
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(
        read("small.mir").starts_with("# RUN: not --crash llc -mtriple=aarch64")
            && read("small.mir").contains("ADDWrr")
    );
    assert!(read("small.md").contains("LLVM version 0.0") && read("small.md").contains("#v1."));
}

#[test]
fn a_command_of_the_users_decides_what_is_kept() {
    let (finished, folder) =
        with_tool("echo \"$1\" >> \"$0.seen\"; grep -q ADDWrr \"$1\"", "reduce --test ./tool", FUNCTION);
    let small = finished.success().stdout;
    assert!(small.contains("ADDWrr") && !small.contains("COPY"), "{small}");
    let seen = std::fs::read_to_string(folder.path().join("tool.seen")).unwrap();
    assert!(seen.lines().count() > 2 && !seen.lines().any(|path| std::path::Path::new(path).exists()));
}
