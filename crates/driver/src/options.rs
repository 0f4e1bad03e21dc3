//! The flags that say what to run and for which machine, in `llc`'s spellings.

use lanescope_machine::{Bug, Bugs, Machine, MachineOptions};
use lanescope_mir::Function;
use lanescope_targets::{PassPoint, PipelineOptions};

/// One word of a command line, or two where a flag's value stands apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flag {
    Named { name: String, value: Option<String> },
    Positional(String),
}

/// The flags, ours and `llc`'s, whose value may follow after a space.
const TAKE_A_VALUE: [&str; 26] = [
    "o",
    "x",
    "mtriple",
    "march",
    "mcpu",
    "mtune",
    "mattr",
    "run-pass",
    "start-before",
    "start-after",
    "stop-before",
    "stop-after",
    "passes",
    "regalloc",
    "stress-regalloc",
    "replay-bug",
    "target-pack",
    "filetype",
    "relocation-model",
    "code-model",
    "target-abi",
    "float-abi",
    "frame-pointer",
    "debug-only",
    "print-after",
    "print-before",
];

/// Takes one dash or two, and `=` or a space.
pub fn split_flags(words: impl IntoIterator<Item = String>) -> Vec<Flag> {
    let mut words = words.into_iter();
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        let Some(flag) = word.strip_prefix("--").or(word.strip_prefix('-')).filter(|flag| !flag.is_empty()) else {
            flags.push(Flag::Positional(word));
            continue;
        };
        flags.push(match flag.split_once('=') {
            Some((name, value)) => Flag::Named { name: name.to_owned(), value: Some(value.to_owned()) },
            None => Flag::Named {
                name: flag.to_owned(),
                value: TAKE_A_VALUE.contains(&flag).then(|| words.next()).flatten(),
            },
        });
    }
    flags
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub triple: Option<String>,
    pub arch: Option<String>,
    pub cpu: Option<String>,
    /// As for `-mattr`, each with a comma before it.
    pub features: String,
    /// For any target.
    pub sub_reg_liveness: Option<bool>,
    /// The targets' own flags, by name.
    pub switches: Vec<(String, bool)>,
    /// A value of `-regalloc`.
    pub allocator: Option<String>,
    pub stress: Option<usize>,
    /// `-mcp-use-is-copy-instr`.
    pub moves_are_copies: bool,
    pub coalesce_subreg_to_reg: bool,
    /// The values of `-replay-bug`.
    pub replayed_bugs: Bugs,
    /// If not empty, these passes in place of the pipeline.
    pub run_passes: Vec<String>,
    pub start: Option<PassPoint>,
    pub stop: Option<PassPoint>,
}

impl Flag {
    /// The value of a flag that is on or off.
    pub fn switch(name: &str, value: Option<&str>) -> Result<bool, String> {
        match value {
            None | Some("1" | "true" | "True" | "TRUE") => Ok(true),
            Some("0" | "false" | "False" | "FALSE") => Ok(false),
            Some(other) => Err(format!("-{name} takes true or false, not '{other}'")),
        }
    }
}

impl Options {
    /// Takes in one flag, and says whether it is one of those modelled here.
    pub fn apply(&mut self, name: &str, value: Option<&str>) -> Result<bool, String> {
        let text = || value.map(str::to_owned).ok_or_else(|| format!("-{name} needs a value"));
        let number = |digits: &str| digits.parse().map_err(|_| format!("-{name} needs a number, not '{digits}'"));
        match name {
            "mtriple" => self.triple = Some(text()?),
            "march" => self.arch = Some(text()?),
            "mcpu" => self.cpu = Some(text()?),
            "mattr" => self.features.extend([",", &text()?]),
            "enable-subreg-liveness" => self.sub_reg_liveness = Some(Flag::switch(name, value)?),
            _ if lanescope_targets::switches().any(|own| own == name) => {
                self.switches.push((name.to_owned(), Flag::switch(name, value)?))
            }
            "mcp-use-is-copy-instr" => self.moves_are_copies = Flag::switch(name, value)?,
            "coalesce-subreg-to-reg" => self.coalesce_subreg_to_reg = Flag::switch(name, value)?,
            "replay-bug" => {
                for name in text()?.split(',') {
                    self.replayed_bugs.insert(bug_named(name)?);
                }
            }
            "regalloc" => self.allocator = Some(text()?),
            "stress-regalloc" => self.stress = Some(number(&text()?)?),
            "run-pass" => self.run_passes.extend(text()?.split(',').map(str::to_owned)),
            "start-before" | "start-after" | "stop-before" | "stop-after" => {
                let text = text()?;
                let (pass, instance) = text.split_once(',').unwrap_or((&text, "0"));
                let point =
                    PassPoint { pass: pass.to_owned(), instance: number(instance)?, after: name.ends_with("after") };
                let (end, which) =
                    if name.starts_with("start") { (&mut self.start, "start") } else { (&mut self.stop, "stop") };
                if end.replace(point).is_some() {
                    return Err(format!("-{which}-before and -{which}-after may be given only once between them"));
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The options in a list of words, and the words that are not such options.
    pub fn from_words(words: impl IntoIterator<Item = String>) -> Result<(Self, Vec<Flag>), String> {
        let (mut options, mut others) = (Self::default(), Vec::new());
        for flag in split_flags(words) {
            match &flag {
                Flag::Named { name, value } if options.apply(name, value.as_deref())? => {}
                _ => others.push(flag),
            }
        }
        Ok((options, others))
    }

    /// The machine that `function` is compiled for under these options.
    pub fn machine(&self, function: &Function) -> Machine {
        let options = MachineOptions {
            sub_reg_liveness: self.sub_reg_liveness,
            stress: self.stress,
            moves_are_copies: self.moves_are_copies,
            replayed_bugs: self.replayed_bugs,
            coalesces_subreg_to_reg: self.coalesce_subreg_to_reg,
            switches: self.switches.clone(),
        };
        lanescope_targets::machine(function, options)
    }

    pub fn pipeline(&self) -> PipelineOptions {
        PipelineOptions {
            allocator: self.allocator.clone(),
            run_passes: self.run_passes.clone(),
            start: self.start.clone(),
            stop: self.stop.clone(),
            ..PipelineOptions::default()
        }
    }
}

fn bug_named(name: &str) -> Result<Bug, String> {
    Bug::named(name).ok_or_else(|| {
        format!("-replay-bug has no bug '{name}'; it has {}", Bug::ALL.map(|bug| bug.info().name).join(", "))
    })
}
