//! `--llc` with a program that is missing, crashes, hangs or prints rubbish, and `--test` with one of the user's.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::FUNCTION;
use crate::support::{Finished, LANESCOPE, run};

/// A folder where `tool` is a shell script with this body.
fn folder_with_tool(script: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let tool = folder.path().join("tool");
    // A child process writes it, since a file that this one had open could be inherited by another test's, and be busy.
    run("tee", [&tool], format!("#!/bin/sh\n{script}\n")).success();
    std::fs::set_permissions(&tool, std::fs::Permissions::from_mode(0o755)).unwrap();
    folder
}

/// Runs `lanescope WORDS`, in which `./` stands for that folder.
fn with_tool(script: &str, words: &str, input: &str) -> (Finished, tempfile::TempDir) {
    let folder = folder_with_tool(script);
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
    assert!(seen.lines().count() > 2 && !seen.lines().any(|path| Path::new(path).exists()));
}

#[test]
fn a_hunt_lists_crashes_and_hangs_with_inputs_that_reduce_takes() {
    // Seed 0 is for AArch64, and seed 1 for RISC-V.
    let script = "case $1 in --version) exit;; *riscv*) exec sleep 60;; esac\n\
                  echo '# Machine code for function f0:' >&2\n\
                  grep -q COPY && echo 'LLVM ERROR: cannot copy' >&2 && kill -ABRT $$";
    let (hunted, folder) = with_tool(script, "hunt --llc ./tool --timeout 3 --seeds 0..2 -o ./found", "");
    assert_eq!(hunted.status, Some(1), "{}", hunted.stderr);
    let lines: Vec<_> = hunted.stdout.lines().collect();
    assert_eq!(
        lines,
        [
            "other fault: crash on aarch64: cannot copy; 1 seed: 0",
            "other fault: no end on riscv; 1 seed: 1",
            "0 distinct miscompiles and 2 other faults in 2 seeds."
        ]
    );
    let input = std::fs::read_to_string(folder.path().join("found/crash-on-aarch64-cannot-copy.mir")).unwrap();
    let reduced = with_tool(script, "reduce --llc ./tool", &input).0.success();
    assert!(reduced.stderr.contains("instructions to 1 "), "{}", reduced.stderr);
}

/// Waits for a state of the file system or of another process.
fn until<T>(mut found: impl FnMut() -> Option<T>) -> T {
    for _ in 0..3000 {
        if let Some(found) = found() {
            return found;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("it has not happened within half a minute")
}

/// A process that has ended may still wait for its parent to notice.
fn has_ended(process: &str) -> bool {
    !std::fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|state| !state.contains(") Z "))
}

/// It starts a process of its own, as a script that wraps llc does, and writes down that and its first argument.
const HANGING_WRAPPER: &str = "sleep 100 &\necho \"$! $1\" > \"$0.new\"; mv \"$0.new\" \"$0.seen\"; wait";

#[test]
#[cfg(target_os = "linux")]
fn an_interrupt_leaves_no_process_and_no_file() {
    let folder = folder_with_tool(HANGING_WRAPPER);
    std::fs::write(folder.path().join("input.mir"), FUNCTION).unwrap();
    let mut command = Command::new(LANESCOPE);
    command.args(["reduce", "--test", "./tool", "input.mir", "-o", "small.mir"]).current_dir(&folder);
    let mut reducing = command.stdin(Stdio::null()).spawn().unwrap();
    let seen = until(|| std::fs::read_to_string(folder.path().join("tool.seen")).ok());
    let (sleeper, candidate) = seen.trim().split_once(' ').unwrap();
    assert!(Path::new(candidate).exists() && !has_ended(sleeper));

    run("sh", ["-c", &format!("kill -INT {}", reducing.id())], "").success();
    assert_eq!(reducing.wait().unwrap().code(), Some(130));
    assert!(!Path::new(candidate).exists() && !folder.path().join("small.mir").exists());
    until(|| has_ended(sleeper).then_some(()));
}

#[test]
fn a_timeout_ends_what_the_program_started() {
    let (finished, folder) = with_tool(HANGING_WRAPPER, "check --llc ./tool --timeout 3", FUNCTION);
    assert!(finished.stderr.contains("did not finish"), "{}", finished.stderr);
    let seen = std::fs::read_to_string(folder.path().join("tool.seen")).unwrap();
    until(|| has_ended(seen.split(' ').next().unwrap()).then_some(()));
}

#[test]
fn no_candidate_makes_an_early_clobber_overlap_its_own_source() {
    let function = "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    %0:qq = LD1Twov4s $sp\n    %1:qq = LD1Twov4s $sp\n    \
                    early-clobber %1.qsub1:qq = TBLv16i8Two %0, %0.qsub0\n    ST1Twov4s %1, $sp\n...\n";
    let script = "grep TBL \"$1\" >> \"$0.seen\"; [ \"$(grep -c 'LD1\\|TBL\\|ST1' \"$1\")\" = 4 ]";
    let (finished, folder) = with_tool(script, "reduce -mtriple=aarch64 --test ./tool", function);
    finished.success();
    let seen = std::fs::read_to_string(folder.path().join("tool.seen")).unwrap();
    assert!(seen.lines().count() > 2);
    for line in seen.lines() {
        let result = &line[line.find('%').unwrap()..line.find('.').unwrap()];
        assert_eq!(line.matches(result).count(), 1, "{line}");
    }
}
