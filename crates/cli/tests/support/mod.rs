//! Running programs, and finding the file tests.

#![allow(dead_code, reason = "each test binary uses its own share")]

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const LANESCOPE: &str = env!("CARGO_BIN_EXE_lanescope");

pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    command: String,
}

impl Finished {
    #[track_caller]
    pub fn success(self) -> Self {
        assert_eq!(self.status, Some(0), "{}\n{}", self.command, self.stderr);
        self
    }
}

pub fn run(
    program: &str,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    input: impl AsRef<[u8]> + Send,
) -> Finished {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A program that refuses its flags never reads its input.
        scope.spawn(move || stdin.write_all(input.as_ref()));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Finished {
        status: output.status.code(),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
        command: format!("{command:?}"),
    }
}

/// Runs `lanescope FLAGS -` on `mir`.
pub fn lanescope(flags: &str, mir: &str) -> Finished {
    run(LANESCOPE, flags.split_whitespace().chain(["-"]), mir)
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A file of `tests/mir`.
pub struct FileTest {
    pub path: PathBuf,
    pub text: String,
    /// From the line `# RUN: lanescope FLAGS`.
    pub flags: String,
}

pub fn file_tests() -> Vec<FileTest> {
    let children = |folder: PathBuf| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = children(repository().join("tests/mir")).flat_map(children).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "mir"));
    paths.sort();
    assert!(!paths.is_empty());
    let read = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap();
        let flags = text.lines().find_map(|line| line.strip_prefix("# RUN: lanescope "));
        let flags =
            shlex::split(flags.unwrap_or_else(|| panic!("{} has no RUN line", path.display()))).unwrap().join(" ");
        FileTest { path, text, flags }
    };
    paths.into_iter().map(read).collect()
}

/// Applies `check` to every item, two at a time, and fails at the end with the names of those for which it panicked.
pub fn for_each<T: Sync>(items: &[T], name: impl Fn(&T) -> String + Sync, check: impl Fn(&T) + Sync) {
    let fails = |item: &&T| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(item))).is_err();
    let share = |first: usize| items.iter().skip(first).step_by(2).filter(fails).map(&name).collect::<Vec<_>>();
    let failed = std::thread::scope(|scope| {
        let other = scope.spawn(|| share(1));
        [share(0), other.join().unwrap()].concat()
    });
    assert!(failed.is_empty(), "failed: {}", failed.join(", "));
}
