//! `lanescope`: stands in for `llc` on MIR.

mod arguments;
mod load;
mod report;
mod run;

use std::io::{self, Read, Write};
use std::process::ExitCode;

use lanescope_mir::MAX_TEXT_BYTES;

use arguments::{Arguments, Request};
use report::{Error, Source};

fn main() -> ExitCode {
    let words =
        std::env::args_os().skip(1).map(|word| word.into_string().map_err(|word| format!("{word:?} is not UTF-8")));
    let outcome =
        words.collect::<Result<Vec<_>, _>>().and_then(arguments::parse).map_err(Error::from).and_then(|request| {
            match request {
                Request::Help => write_output(None, include_str!("usage.txt")),
                Request::Version => write_output(None, concat!("lanescope ", env!("CARGO_PKG_VERSION"), "\n")),
                Request::Run(arguments) => transform(&arguments),
            }
        });
    let (status, message) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Error::Finding(message)) => (1, message),
        Err(Error::Refused(message)) => (2, message),
    };
    note(&format!("{message}\n"));
    ExitCode::from(status)
}

/// The output is written only once every function is done, so that an error leaves an existing file alone.
fn transform(arguments: &Arguments) -> Result<(), Error> {
    arguments.ignored.iter().for_each(|name| note(&format!("warning: -{name} is not modelled, and is ignored\n")));
    let name = if arguments.input == "-" { "<stdin>" } else { &arguments.input };
    let text = read_input(&arguments.input).map_err(|error| format!("cannot read {name}: {error}"))?;
    let printed = run::file(&Source { name, text: &text }, arguments)?;
    write_output(arguments.output.as_deref(), &printed)
}

fn read_input(path: &str) -> io::Result<String> {
    let too_long = || io::Error::other(format!("it is longer than the limit of {} MiB", MAX_TEXT_BYTES >> 20));
    let stream: Box<dyn Read> = match path {
        "-" => Box::new(io::stdin()),
        _ if std::fs::metadata(path)?.len() > MAX_TEXT_BYTES as u64 => return Err(too_long()),
        _ => Box::new(std::fs::File::open(path)?),
    };
    let text = io::read_to_string(stream.take(MAX_TEXT_BYTES as u64 + 1))?;
    if text.len() > MAX_TEXT_BYTES { Err(too_long()) } else { Ok(text) }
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
