//! What the flags say: for which machine, and which passes.

use lanescope_machine::{Bug, Machine, MachineOptions};
use lanescope_mir::Function;
use lanescope_pass::{Pass, Step};
use lanescope_targets::{PassPoint, PipelineOptions, pass_named};

use crate::flags::{self, Effect, Flag, WHOLE_PIPELINE};

/// The new pass manager's names for analyses that none of our passes needs to be told of.
const IMPLIED_ANALYSES: [&str; 8] = [
    "edge-bundles",
    "live-reg-matrix",
    "live-stacks",
    "machine-block-freq",
    "machine-branch-prob",
    "machine-dom-tree",
    "machine-post-dom-tree",
    "virtregmap",
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub triple: Option<String>,
    pub arch: Option<String>,
    pub cpu: Option<String>,
    /// As for `-mattr`, each with a comma before it.
    pub features: String,
    pub machine: MachineOptions,
    pub pipeline: PipelineOptions,
    /// The intervals are printed after each of these numbers of passes.
    pub print_intervals_after: Vec<usize>,
    /// All that count, in their order.
    pub flags: Vec<Flag>,
    /// The values of `-ignore`.
    pub ignored: Vec<String>,
    /// The names of the flags that only tell how the text was made. Our passes run even if they cannot follow them.
    pub unfollowed: Vec<String>,
}

impl Options {
    /// Refuses a word that is no flag.
    pub fn from_words(words: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, String> {
        let (flags, others) = flags::split(words);
        let options = Self::new(flags)?;
        match others.iter().find(|word| !options.ignored.contains(word)) {
            Some(word) => Err(format!("'{word}' is not a flag")),
            None => Ok(options),
        }
    }

    pub fn new(flags: impl IntoIterator<Item = Flag>) -> Result<Self, String> {
        let (ignoring, others): (Vec<_>, Vec<_>) = flags.into_iter().partition(|flag| flag.name == "ignore");
        let mut options = Self::default();
        for flag in ignoring {
            options.ignored.push(flag.text()?.to_owned());
        }
        for flag in others {
            options.add(flag)?;
        }
        Ok(options)
    }

    pub fn add(&mut self, flag: Flag) -> Result<(), String> {
        if self.ignored.contains(&flag.name) {
            return Ok(());
        }
        match flag.effect()? {
            Effect::Target => self.add_to_target(&flag)?,
            Effect::Machine => self.add_to_machine(&flag)?,
            Effect::Selection => self.add_to_selection(&flag)?,
            // Some of these take a value or none.
            Effect::None | Effect::Diagnostic if !flag.takes_value() => {}
            _ if flag.may_take_value() => {}
            _ => drop(flag.setting()?),
        }
        self.flags.push(flag);
        Ok(())
    }

    fn add_to_target(&mut self, flag: &Flag) -> Result<(), String> {
        let text = flag.text()?.to_owned();
        match &*flag.name {
            "mtriple" => self.triple = Some(text),
            "march" => self.arch = Some(text),
            "mcpu" => self.cpu = Some(text),
            _ => self.features.extend([",", &text]),
        }
        Ok(())
    }

    fn add_to_machine(&mut self, flag: &Flag) -> Result<(), String> {
        let Self { machine, pipeline, .. } = self;
        match &*flag.name {
            "enable-subreg-liveness" => machine.sub_reg_liveness = Some(flag.is_on()?),
            "mcp-use-is-copy-instr" => machine.moves_are_copies = flag.is_on()?,
            "coalesce-subreg-to-reg" => machine.coalesces_subreg_to_reg = flag.is_on()?,
            "stress-regalloc" => machine.stress = Some(flag.number()?),
            "replay-bug" => {
                for name in flag.text()?.split(',') {
                    machine.replayed_bugs.insert(bug_named(name)?);
                }
            }
            "renumber-slot-indexes" => pipeline.renumber_slots = flag.is_on()?,
            "rerun-peephole" => pipeline.rerun_peephole = flag.is_on()?,
            // As in `llc`, only the first character counts.
            "O" => match flag.text()?.get(..1) {
                Some(level @ ("0" | "1" | "2" | "3")) => machine.flags.push(("O".to_owned(), level.to_owned())),
                _ => return Err(format!("{flag} is no optimization level; llc has -O0, -O1, -O2 and -O3")),
            },
            "regalloc" => pipeline.allocator = Some(flag.setting()?),
            name if name.ends_with("-regalloc") && name != "reserve-regs-for-regalloc" => {
                pipeline.round_allocators.push((name.to_owned(), flag.setting()?))
            }
            name => machine.flags.push((name.to_owned(), flag.setting()?)),
        }
        Ok(())
    }

    fn add_to_selection(&mut self, flag: &Flag) -> Result<(), String> {
        let (name, text) = (&*flag.name, flag.text()?);
        if name == "run-pass" {
            self.pipeline.run_passes.extend(text.split(',').map(str::to_owned));
            return Ok(());
        }
        if name == "passes" {
            // What stands before an opening parenthesis is an adaptor, such as `machine-function`.
            let elements = text.split(',').map(|part| part.rsplit('(').next().unwrap_or(part).trim_end_matches(')'));
            elements.for_each(|element| self.add_pipeline_element(element.trim()));
            return Ok(());
        }
        let (pass, instance) = text.split_once(',').unwrap_or((text, "0"));
        let instance = Flag::new(name, instance).number()?;
        let point = PassPoint { pass: pass.to_owned(), instance, after: name.ends_with("after") };
        let (end, which) = if name.starts_with("start") {
            (&mut self.pipeline.start, "start")
        } else {
            (&mut self.pipeline.stop, "stop")
        };
        if end.replace(point).is_some() {
            return Err(format!("-{which}-before and -{which}-after may be given only once between them"));
        }
        Ok(())
    }

    /// One element of `-passes`, in the new pass manager's syntax.
    fn add_pipeline_element(&mut self, element: &str) {
        let passes = &mut self.pipeline.run_passes;
        let pass = match element.strip_suffix('>').and_then(|rest| rest.split_once('<')) {
            Some(("print", "live-intervals")) => {
                self.print_intervals_after.push(passes.iter().filter(|name| *name != "none").count() + 1);
                "liveintervals"
            }
            Some(("require", analysis)) if IMPLIED_ANALYSES.contains(&analysis) => "none",
            Some(("require", analysis)) => analysis,
            Some((pass @ "greedy", "all") | (pass @ "branch-folder", "enable-tail-merge")) => pass,
            None if matches!(element, "verify" | "no-op-machine-function") => "none",
            _ => element,
        };
        passes.push(pass.to_owned());
    }

    /// The last flag of this name, which is the one that counts.
    pub fn flag(&self, name: &str) -> Option<&Flag> {
        self.flags.iter().rfind(|flag| flag.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.flag(name)?.value.as_deref()
    }

    /// The values of a flag that may be repeated, or hold several between commas.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        let named = self.flags.iter().filter(move |flag| flag.name == name);
        named.filter_map(|flag| flag.value.as_deref()).flat_map(|list| list.split(','))
    }

    pub fn says_whether_lanes_are_tracked(&self) -> bool {
        self.machine.sub_reg_liveness.is_some() || lanescope_targets::switches().any(|name| self.flag(name).is_some())
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.flag(name).is_some_and(|flag| flag.is_on() == Ok(true))
    }

    /// The machine that `function` is compiled for under these options.
    pub fn machine(&self, function: &Function) -> Machine {
        lanescope_targets::machine(function, self.machine.clone())
    }

    /// The flags that describe the machine and the passes' behaviour in full, without the help of the text.
    pub fn machine_flags(&self) -> Vec<Flag> {
        let all: Vec<_> = self.features.split(',').skip(1).collect();
        let last_of_each: Vec<_> =
            (0..all.len()).filter(|&index| !all[index + 1..].contains(&all[index])).map(|index| all[index]).collect();
        let features = (!all.is_empty()).then(|| last_of_each.join(","));
        let target =
            [("mtriple", self.triple.as_deref()), ("mcpu", self.cpu.as_deref()), ("mattr", features.as_deref())];
        let target = target.into_iter().filter_map(|(name, value)| Some(Flag::new(name, value?)));
        let others = self.flags.iter().filter(|flag| match flag.effect() {
            Ok(Effect::Machine | Effect::Disables { .. } | Effect::Unsupported { .. }) => true,
            // These may change a pass that only llc has. One whose value is text may name a file to load or to write.
            Ok(Effect::None) => flag.is_on().is_ok() || flag.number().is_ok(),
            _ => false,
        });
        target.chain(others.cloned()).collect()
    }

    /// The passes that `-run-pass` or `-passes` lists, as they were spelt.
    pub fn listed_passes(&self) -> impl Iterator<Item = &str> {
        self.pipeline.run_passes.iter().map(String::as_str).filter(|&name| name != "none")
    }

    /// Most of LLVM's tests run a pass that we lack, and are still worth a look. So if the text asks for such a pass,
    /// and the `given` words ask for none, the usual pipeline runs. The result is the warning that says so.
    pub(crate) fn drop_unknown_selection(&mut self, given: &[String]) -> Option<String> {
        let given = flags::split(given).0;
        let lacking = |flag: &Flag| {
            let alone = Self::new([flag.clone()]).ok()?;
            let ends = alone.pipeline.start.iter().chain(&alone.pipeline.stop).map(|point| &*point.pass);
            alone.listed_passes().chain(ends).find(|name| pass_named(name).is_err()).map(str::to_owned)
        };
        let is_in_text = |flag: &Flag| flags::selects_passes(flag) && !given.contains(flag);
        let name = self.flags.iter().filter(|flag| is_in_text(flag)).find_map(lacking)?;
        self.flags.retain(|flag| !is_in_text(flag));
        let kept = Self::new(self.flags.clone()).expect("these flags have been taken before");
        (self.pipeline, self.print_intervals_after) = (kept.pipeline, kept.print_intervals_after);
        Some(format!("the RUN line names {name}, which Lanescope does not have, so its usual passes run"))
    }

    /// Whether a flag such as `-disable-copyprop` leaves the pass with nothing to do.
    pub fn disables(&self, pass: &Pass) -> bool {
        self.last_of_each().any(|flag| match flag.effect() {
            Ok(Effect::Disables { pass: name, when, everywhere }) => {
                name == pass.name && flag.is_on() == Ok(when) && (everywhere || self.pipeline.run_passes.is_empty())
            }
            _ => false,
        })
    }

    /// Fails if `llc` would make something else of these steps than we do, because of a flag.
    pub fn check_support(&self, steps: &[Step]) -> Result<(), String> {
        let is_running = |name: &&&str| match **name {
            WHOLE_PIPELINE => self.pipeline.run_passes.is_empty(),
            _ => steps.iter().any(|step| step.pass.name == **name),
        };
        for flag in self.last_of_each().filter(|flag| !self.unfollowed.contains(&flag.name)) {
            if let Some(pass) = unsupported_in(flag).iter().find(is_running) {
                let name = &flag.name;
                return Err(format!(
                    "{flag} changes {pass} in a way that Lanescope cannot follow; to go on without it, add -ignore={name}"
                ));
            }
        }
        Ok(())
    }

    fn last_of_each(&self) -> impl Iterator<Item = &Flag> {
        self.flags.iter().filter(|flag| self.flag(&flag.name) == Some(flag))
    }
}

/// The passes that the flag, with its value, changes in a way that ours do not follow.
pub fn unsupported_in(flag: &Flag) -> &'static [&'static str] {
    match (flag.effect(), flag.setting()) {
        (Ok(Effect::Unsupported { harmless, passes }), Ok(setting)) if !harmless.contains(&&*setting) => passes,
        _ => &[],
    }
}

fn bug_named(name: &str) -> Result<Bug, String> {
    Bug::named(name).ok_or_else(|| {
        format!("-replay-bug has no bug '{name}'; it has {}", Bug::ALL.map(|bug| bug.info().name).join(", "))
    })
}
