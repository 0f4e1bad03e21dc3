//! `lanescope`: stands in for `llc` on MIR.

mod arguments;
mod check;
mod link;
mod load;
mod reduce;
mod report;
mod run;
mod steps;
mod timing;
mod verdicts;

use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::process::ExitCode;

use lanescope_mir::MAX_TEXT_BYTES;

use arguments::{Arguments, Command, Request};
use report::{Error, Source};

/// The passes make many small allocations, with which the system's allocator spends a fifth of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let words =
        std::env::args_os().skip(1).map(|word| word.into_string().map_err(|word| format!("{word:?} is not UTF-8")));
    let outcome =
        words.collect::<Result<Vec<_>, _>>().and_then(arguments::parse).map_err(Error::from).and_then(|request| {
            match request {
                Request::Help => write_output(None, include_str!("usage.txt")).map(|()| 0),
                Request::Version => {
                    write_output(None, concat!("lanescope ", env!("CARGO_PKG_VERSION"), "\n")).map(|()| 0)
                }
                Request::Run(command, arguments) => execute(command, &arguments),
            }
        });
    let (status, message) = match outcome {
        Ok(status) => return ExitCode::from(status),
        Err(Error::Finding(message)) => (1, message),
        Err(Error::Refused(message)) => (2, message),
    };
    note(&format!("{message}\n"));
    ExitCode::from(status)
}

/// Returns the exit status.
fn execute(command: Command, arguments: &Arguments) -> Result<u8, Error> {
    arguments.ignored.iter().for_each(|name| note(&format!("warning: -{name} is not modelled, and is ignored\n")));
    let names = || arguments.inputs.iter().map(|path| if path == "-" { "<stdin>" } else { path });
    let read = |(path, name): (&String, &str)| read_input(path).map_err(|error| format!("cannot read {name}: {error}"));
    let files = arguments.inputs.iter().zip(names()).map(read).collect::<Result<Vec<_>, _>>()?;
    let texts: Vec<_> = arguments.inputs.iter().zip(&files).map(|(path, bytes)| decode(path, bytes)).collect();
    let sources: Vec<_> = names().zip(&texts).map(|(name, text)| Source { name, text }).collect();
    let (first, second, output) = (&sources[0], sources.get(1), arguments.output.as_deref());
    match command {
        Command::Transform => transform(first, arguments),
        Command::Check => {
            let report = second.map_or_else(
                || check::one_file(first, arguments),
                |second| check::two_files(first, second, arguments),
            )?;
            write_output(output, &(report.details() + &report.summary())).map(|()| report.exit_status())
        }
        Command::Reduce => {
            let texts = second.map_or_else(
                || reduce::one_file(first, arguments),
                |second| reduce::two_files(first, second, arguments),
            )?;
            reduce::write(&texts, output).map(|()| 0)
        }
        Command::Link => write_output(output, &link::address(first, arguments)?).map(|()| 0),
    }
}

/// The output is written only once every function is done, so that an error or a finding leaves an existing file alone.
fn transform(source: &Source, arguments: &Arguments) -> Result<u8, Error> {
    let (printed, report) = run::file(source, arguments)?;
    note(&report.details());
    if !report.has_finding() {
        write_output(arguments.output.as_deref(), &printed)?;
    }
    Ok(report.exit_status())
}

fn read_input(path: &str) -> io::Result<Vec<u8>> {
    let too_long = || io::Error::other(format!("it is longer than the limit of {} MiB", MAX_TEXT_BYTES >> 20));
    let (stream, length): (Box<dyn Read>, u64) = match path {
        "-" => (Box::new(io::stdin()), 0),
        _ => (Box::new(std::fs::File::open(path)?), std::fs::metadata(path)?.len()),
    };
    if length > MAX_TEXT_BYTES as u64 {
        return Err(too_long());
    }
    let mut bytes = Vec::with_capacity(length as usize + 1);
    if stream.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_TEXT_BYTES {
        return Err(too_long());
    }
    Ok(bytes)
}

fn decode<'a>(path: &str, bytes: &'a [u8]) -> Cow<'a, str> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    if is_damaged {
        note(&format!("warning: {path} has bytes that are not UTF-8, and each is read as U+FFFD\n"));
    }
    text
}

fn write_output(path: Option<&str>, text: &str) -> Result<(), Error> {
    let written = path.map_or_else(|| io::stdout().write_all(text.as_bytes()), |path| std::fs::write(path, text));
    match written {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write {}: {error}", path.unwrap_or("the output")).into())
        }
        _ => Ok(()),
    }
}

/// Writes to standard error. Unlike `eprint!`, it does not panic when nobody is reading.
fn note(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}
