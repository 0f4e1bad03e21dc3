//! `lanescope`: stands in for `llc` on MIR.

mod arguments;
mod check;
mod link;
mod load;
mod reduce;
mod report;
mod run;
mod verdicts;

use std::io::{self, Read, Write};
use std::process::ExitCode;

use lanescope_mir::MAX_TEXT_BYTES;

use arguments::{Arguments, Command, Request};
use report::{Error, Source};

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
    let texts = arguments.inputs.iter().zip(names()).map(read).collect::<Result<Vec<_>, _>>()?;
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
    let printed = run::file(source, arguments);
    // What a broken pass leaves behind may well stop a later one, and then the finding is the better explanation.
    let report = match arguments.verify_lanes.then(|| check::pipeline(source, arguments)) {
        Some(Ok(report)) => report,
        Some(Err(error)) => return Err(printed.err().unwrap_or(error)),
        None => verdicts::Report::default(),
    };
    note(&report.details());
    if !report.has_finding() {
        write_output(arguments.output.as_deref(), &printed?)?;
    }
    Ok(report.exit_status())
}

fn read_input(path: &str) -> io::Result<String> {
    let too_long = || io::Error::other(format!("it is longer than the limit of {} MiB", MAX_TEXT_BYTES >> 20));
    let stream: Box<dyn Read> = match path {
        "-" => Box::new(io::stdin()),
        _ if std::fs::metadata(path)?.len() > MAX_TEXT_BYTES as u64 => return Err(too_long()),
        _ => Box::new(std::fs::File::open(path)?),
    };
    let mut bytes = Vec::new();
    if stream.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_TEXT_BYTES {
        return Err(too_long());
    }
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged {
        note(&format!("warning: {path} has bytes that are not UTF-8, and each is read as U+FFFD\n"));
    }
    Ok(text.into_owned())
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
