//! `lanescope`: stands in for `llc` on MIR, and checks, explains and exports what `llc` did.

mod arguments;
mod check;
mod error;
mod export;
mod files;
mod link;
mod llc;
mod reduce;
mod reports;
mod step_checks;
mod steps;
mod texts;
mod threads;
mod timing;
mod transform;
mod verdicts;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use error::Error;
use files::{note, write_output};

/// The passes make many small allocations, with which the system's allocator spends a fifth of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ExitCode::from(execute().unwrap_or_else(|error| error.print()))
}

/// Returns the exit status.
fn execute() -> Result<u8, Error> {
    let words =
        std::env::args_os().skip(1).map(|word| word.into_string().map_err(|word| format!("{word:?} is not UTF-8")));
    let arguments = Arguments::parse(words.collect::<Result<_, _>>()?)?;
    if arguments.options.is_on("help") || arguments.options.is_on("h") {
        return write_output(None, include_str!("usage.txt")).map(|()| 0);
    }
    if arguments.options.is_on("version") {
        return write_output(None, concat!("lanescope ", env!("CARGO_PKG_VERSION"), "\n")).map(|()| 0);
    }
    arguments.warnings().for_each(|warning| note(&format!("warning: {warning}\n")));
    threads::start(&arguments)?;
    match arguments.command {
        Command::Transform => transform::execute(&arguments),
        Command::Check => check::execute(&arguments),
        Command::Reduce if arguments.options.flag("llc").or(arguments.options.flag("test")).is_some() => {
            llc::reduce::execute(&arguments)
        }
        Command::Hunt => llc::hunt::execute(&arguments),
        Command::Reduce => reduce::execute(&arguments),
        Command::Link => link::execute(&arguments),
        Command::Export => export::execute(&arguments),
        Command::Spills => reports::spills(&arguments),
        Command::Replay => reports::replay(&arguments),
        Command::Compare => reports::compare(&arguments),
    }
}
