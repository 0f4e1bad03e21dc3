//! The command line: the pipeline's options, and the flags that only a terminal has a use for.

use lanescope_explorer::{Flag, Options};

const PRINT_INTERVALS: &str = "print<live-intervals>";

pub enum Request {
    Help,
    Version,
    Run(Box<Arguments>),
}

#[derive(Default)]
pub struct Arguments {
    pub options: Options,
    /// `-` for standard input.
    pub input: String,
    /// Nothing for standard output.
    pub output: Option<String>,
    pub simplify: bool,
    pub verify_each: bool,
    pub print_after_all: bool,
    pub print_decisions: bool,
    /// The intervals are printed after each of these numbers of passes.
    pub print_intervals_after: Vec<usize>,
    /// The flags that have no effect.
    pub ignored: Vec<String>,
}

pub fn parse(words: impl IntoIterator<Item = String>) -> Result<Request, String> {
    let (options, others) = Options::from_words(words)?;
    let mut arguments = Arguments { options, ..Arguments::default() };
    let mut files = Vec::new();
    for flag in others {
        let (name, value) = match flag {
            Flag::Positional(file) => {
                files.push(file);
                continue;
            }
            Flag::Named { name, value } => (name, value),
        };
        let switch = || Flag::switch(&name, value.as_deref());
        let text = || value.clone().ok_or_else(|| format!("-{name} needs a value"));
        match &*name {
            "h" | "help" => return Ok(Request::Help),
            "version" => return Ok(Request::Version),
            "o" => arguments.output = Some(text()?).filter(|path| path != "-"),
            "x" if value.as_deref() == Some("mir") => {}
            "simplify-mir" => arguments.simplify = switch()?,
            "verify-machineinstrs" => arguments.verify_each = switch()?,
            "print-after-all" => arguments.print_after_all = switch()?,
            "print-decisions" => arguments.print_decisions = switch()?,
            "passes" => arguments.add_passes(&text()?),
            _ => arguments.ignored.push(name),
        }
    }
    arguments.input = match <[String; 1]>::try_from(files) {
        Ok([file]) => file,
        Err(files) if files.is_empty() => {
            return Err("no input: name a MIR file, or - for standard input (see -help)".to_owned());
        }
        Err(files) => return Err(format!("expected one input, but got '{}'", files.join("', '"))),
    };
    Ok(Request::Run(Box::new(arguments)))
}

impl Arguments {
    /// `-passes` is `-run-pass` with printers among the passes.
    fn add_passes(&mut self, list: &str) {
        let passes = &mut self.options.run_passes;
        for name in list.split(',') {
            if name == PRINT_INTERVALS {
                self.print_intervals_after.push(passes.iter().filter(|name| *name != "none").count());
            }
            passes.push(if name == PRINT_INTERVALS { "none" } else { name }.to_owned());
        }
    }
}
