//! Runs the user's programs within limits, and leaves no process or temporary file behind, even on Ctrl+C.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, Once};
use std::time::Duration;

use lanescope_mir::MAX_TEXT_BYTES;
use process_control::{ChildExt, Control};

const MAX_MEMORY_BYTES: usize = 4 << 30;
/// What a shell reports of a program that Ctrl+C has ended.
const INTERRUPTED: i32 = 130;

pub struct Finished {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Done,
    /// It exited with another status than 0.
    Refused,
    /// A signal ended it, as after a failed assertion or a fatal error.
    Crashed,
}

/// What must go if we are interrupted.
struct Leftovers {
    processes: Vec<u32>,
    files: Vec<PathBuf>,
}

fn leftovers() -> MutexGuard<'static, Leftovers> {
    static LEFTOVERS: Mutex<Leftovers> = Mutex::new(Leftovers { processes: Vec::new(), files: Vec::new() });
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        let clean_up = || {
            // The lock is held to the end, so that no other thread adds to the lists.
            let leftovers = leftovers();
            leftovers.processes.iter().copied().for_each(end_group);
            leftovers.files.iter().for_each(|path| _ = std::fs::remove_file(path));
            std::process::exit(INTERRUPTED)
        };
        ctrlc::set_handler(clean_up).expect("there is no other handler");
    });
    LEFTOVERS.lock().expect("no thread panics while it holds the lists")
}

/// Ends a program and whatever it has started, as a script that wraps `llc` does.
#[cfg(unix)]
fn end_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(leader) = Pid::from_raw(leader.cast_signed()) {
        // It fails only if they have all ended.
        _ = kill_process_group(leader, Signal::KILL);
    }
}

/// The console sends Ctrl+C to all its processes.
#[cfg(not(unix))]
fn end_group(_leader: u32) {}

/// Runs a program without a shell, within the limits. Fails if it cannot be started, or runs past them.
pub fn run_limited(mut command: Command, input: &str, time_limit: Duration) -> Result<Finished, String> {
    let name = command.get_program().to_string_lossy().into_owned();
    // Putting names to a stack trace takes llc longer than all else.
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = {
        let mut leftovers = leftovers();
        let child = command.spawn().map_err(|error| format!("cannot run {name}: {error}"))?;
        leftovers.processes.push(child.id());
        child
    };
    let (id, mut stdin, input) = (child.id(), child.stdin.take().expect("it is piped"), input.to_owned());
    // A program that fails early does not read all its input, and that is no error of ours.
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let within_limit = || {
        let mut length = 0;
        move |more: &[u8]| {
            length += more.len();
            if length <= MAX_TEXT_BYTES {
                Ok(true)
            } else {
                Err(io::Error::other(format!("it printed more than {} MiB", MAX_TEXT_BYTES >> 20)))
            }
        }
    };
    let control = child.controlled_with_output().stdout_filter(within_limit()).stderr_filter(within_limit());
    #[cfg(any(target_os = "linux", windows))]
    let control = control.memory_limit(MAX_MEMORY_BYTES);
    let output = control.time_limit(time_limit).terminate_for_timeout().wait();
    if !matches!(output, Ok(Some(_))) {
        end_group(id);
    }
    leftovers().processes.retain(|&other| other != id);

    let output = output.map_err(|error| format!("{name} failed: {error}"))?;
    let output =
        output.ok_or_else(|| format!("{name} did not finish within {} s (see --timeout)", time_limit.as_secs()))?;
    let ending = match output.status.code() {
        Some(0) => Ending::Done,
        Some(_) => Ending::Refused,
        None => Ending::Crashed,
    };
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ok(Finished { ending, stdout: text(&output.stdout), stderr: text(&output.stderr) })
}

/// A file with this text that goes when it is dropped, or on Ctrl+C.
pub fn temporary(text: &str) -> Result<tempfile::NamedTempFile, String> {
    let mut leftovers = leftovers();
    let file = tempfile::Builder::new().prefix("lanescope-").suffix(".mir").tempfile();
    let file = file.and_then(|file| std::fs::write(&file, text).map(|()| file));
    let file = file.map_err(|error| format!("cannot write a temporary file: {error}"))?;
    leftovers.files.retain(|path| path.exists());
    leftovers.files.push(file.path().to_owned());
    Ok(file)
}
