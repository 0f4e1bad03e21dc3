//! The search for a small machine function, and few flags, with which `llc` still has its fault.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use lanescope_driver::flags::Flag;
use lanescope_driver::{Input, Options};
use lanescope_machine::Bug;
use lanescope_mir::{Function, IrSection, PrintOptions, print_file};
use lanescope_reduce::{Progress, Reducer, Undefined};
use lanescope_target::OpcodeFlags;

use super::Program;
use super::fault::{Fault, Symptom};
use super::findings::{is_caused_by, known_cause};

/// A smaller input that takes this much longer than the first has set off an endless loop.
const SLOWEST_CANDIDATE: u32 = 20;
/// A test of this many instructions is read at a glance.
pub const SHORT_ENOUGH: usize = 25;
const STRESS: &str = "stress-regalloc";
const REGISTER_COUNTS: [usize; 16] = [2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 32, 48, 64];
/// The report is the more convincing without these.
const UNUSUAL_FLAGS: [&str; 4] = ["regalloc", STRESS, "enable-subreg-liveness", "mcp-use-is-copy-instr"];

pub struct Shrinking {
    trial: Trial,
    function: Function,
    options: Options,
    progress: Progress,
}

/// What a candidate must pass.
#[derive(Clone)]
struct Trial {
    /// But for its text.
    fault: Fault,
    ir: Option<IrSection>,
    /// If our passes can replay the fault, they turn most candidates down before `llc` is started. That also keeps the
    /// search from straying to another fault of the same pass.
    cause: Option<Bug>,
    /// Whether `llc`'s verifier accepts the first input, and so must accept each candidate.
    is_verified: bool,
}

impl Trial {
    fn program(&self, function: &Function) -> Program {
        let Program { flags, passes, .. } = &self.fault.program;
        let text = print_file(self.ir.as_ref(), [function], PrintOptions { simplify: true });
        Program { text, is_mir: true, flags: flags.clone(), passes: passes.clone() }
    }

    fn accepts(&self, program: &Program) -> bool {
        if let (Some(bug), &Symptom::Finding(kind)) = (self.cause, &self.fault.symptom)
            && !is_caused_by(bug, program, kind, &self.fault.pack)
        {
            return false;
        }
        self.fault.shows_in(program) == Ok(true) && (!self.is_verified || self.fault.llc.accepts(program))
    }

    fn without_flag(&self, name: &str) -> Self {
        let mut trial = self.clone();
        trial.fault.program.flags.retain(|flag| flag.name != name);
        trial
    }
}

impl Shrinking {
    /// Takes one function of the fault's MIR, without the IR if it can. `likeliest` is tried first.
    pub fn new(fault: &Fault, likeliest: Option<&str>) -> Result<Self, String> {
        let input = Input::read(&fault.program.text, &Options::new(fault.program.flags.clone())?);
        let mut sources: Vec<_> = input.file.functions.iter().collect();
        sources.sort_by_key(|source| Some(&*source.header.name) != likeliest);
        let mut trial = Trial { fault: fault.clone(), ir: None, cause: None, is_verified: false };
        let Program { text, flags, .. } = &mut trial.fault.program;
        text.clear();
        flags.retain(|flag| flag.name != "march" && flag.name != "mtriple");
        flags.splice(0..0, input.options.triple.iter().map(|triple| Flag::new("mtriple", triple)));

        for loaded in sources.into_iter().filter_map(|source| input.load(source, &fault.pack).ok()) {
            for ir in [None, input.file.ir.clone()] {
                trial.ir = ir;
                let (program, started) = (trial.program(&loaded.function), Instant::now());
                if !trial.accepts(&program) {
                    continue;
                }
                let llc = &mut trial.fault.llc;
                llc.time_limit = llc.time_limit.min(started.elapsed() * SLOWEST_CANDIDATE + Duration::from_secs(5));
                trial.is_verified = !matches!(fault.symptom, Symptom::Accepted(_)) && llc.accepts(&program);
                if let Symptom::Finding(kind) = fault.symptom {
                    trial.cause = known_cause(&program, kind, &fault.pack);
                }
                let size = loaded.function.all_insts().count();
                let progress = Progress { attempts: 0, instructions: size, started_with: size };
                return Ok(Self { trial, function: loaded.function, options: input.options.clone(), progress });
            }
        }
        Err("the fault does not show in any one function that Lanescope can read".to_owned())
    }

    pub fn size(&self) -> usize {
        self.progress.instructions
    }

    /// Tries `width` candidates at a time.
    pub fn run(&mut self, undefined: Undefined, width: usize, mut tell: impl FnMut(Progress)) {
        let mut is_first = true;
        while self.take_away_registers() || is_first {
            is_first = false;
            let (trial, hasher, tried) = (self.trial.clone(), RandomState::new(), Mutex::new(HashSet::new()));
            let must_return = undefined == Undefined::Avoided && returns(&self.function);
            let test = move |function: &Function| {
                let program = trial.program(function);
                // Cuts of different kinds often give the same text.
                let (hash, failed) = (hasher.hash_one(&program.text), || tried.lock().expect("no test panics"));
                if (must_return && !returns(function)) || failed().contains(&hash) {
                    return false;
                }
                let is_accepted = trial.accepts(&program);
                if !is_accepted {
                    failed().insert(hash);
                }
                is_accepted
            };
            let mut reducer =
                Reducer::with_test(self.function.clone(), self.options.clone(), Arc::new(test), undefined, width);
            let earlier_attempts = self.progress.attempts;
            while reducer.advance() {
                let Progress { attempts, instructions, .. } = reducer.progress();
                self.progress = Progress { attempts: earlier_attempts + attempts, instructions, ..self.progress };
                tell(self.progress);
            }
            self.function = reducer.function().clone();
        }
    }

    /// Most of a long test for an allocator is only there to fill the registers. Says whether the fault shows with fewer.
    fn take_away_registers(&mut self) -> bool {
        let Fault { program, symptom, .. } = &self.trial.fault;
        let allocates = program.all_words().iter().any(|word| word.contains("virtregrewriter"));
        let is_finding = matches!(symptom, Symptom::Finding(_) | Symptom::FindingInLog { .. });
        if self.size() <= SHORT_ENOUGH || !allocates || !is_finding {
            return false;
        }
        let present = program.flags.iter().rfind(|flag| flag.name == STRESS).and_then(|flag| flag.number().ok());
        REGISTER_COUNTS.into_iter().filter(|&count| present.is_none_or(|present| count < present)).any(|count| {
            let mut trial = self.trial.without_flag(STRESS);
            trial.fault.program.flags.push(Flag::new(STRESS, &count.to_string()));
            self.adopt(trial, self.function.clone())
        })
    }

    /// Says whether the fault still shows, and only then makes the change.
    fn adopt(&mut self, trial: Trial, function: Function) -> bool {
        let is_accepted = trial.accepts(&trial.program(&function));
        if is_accepted {
            (self.trial, self.function) = (trial, function);
        }
        is_accepted
    }

    /// The fault on the smallest function, as plainly as it can be written.
    pub fn finish(mut self) -> (Fault, Progress) {
        if self.trial.ir.is_some() {
            self.adopt(Trial { ir: None, ..self.trial.clone() }, self.function.clone());
        }
        for name in UNUSUAL_FLAGS {
            if self.trial.fault.program.flags.iter().any(|flag| flag.name == name) {
                self.adopt(self.trial.without_flag(name), self.function.clone());
            }
        }
        let mut renumbered = self.function.clone();
        renumbered.renumber_vregs();
        renumbered.renumber_blocks();
        self.adopt(self.trial.clone(), renumbered);
        (Fault { program: self.trial.program(&self.function), ..self.trial.fault }, self.progress)
    }
}

fn returns(function: &Function) -> bool {
    function.all_insts().any(|id| function[id].has(OpcodeFlags::RETURN))
}
