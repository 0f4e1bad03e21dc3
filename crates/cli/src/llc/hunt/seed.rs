//! What `llc` makes of one seed's function.

use std::sync::{Arc, OnceLock};

use lanescope_driver::flags::{Flag, split};
use lanescope_driver::verdicts::FindingKind;
use lanescope_machine::Bug;
use lanescope_target::{Pack, catalog};

use crate::llc::fault::{Fault, Symptom};
use crate::llc::findings::{COALESCER, Found, crash_signature, finding_in_log, known_cause};
use crate::llc::{Ending, Llc, Program, has_dumps};

pub enum Outcome {
    Right,
    /// A wrong value that `-run-pass` shows again, with the name of its cause.
    Miscompiled(String, Box<Fault>),
    /// Any other fault, described alike for all inputs that have it.
    Other(String, Program),
    /// `llc` gave no log, and why.
    Unusable(String),
}

/// One for each target, loaded when it is first needed.
pub struct Packs([OnceLock<Arc<Pack>>; catalog::ENTRIES.len()]);

impl Packs {
    pub fn new() -> Self {
        Self(std::array::from_fn(|_| OnceLock::new()))
    }

    fn of(&self, target: &str) -> Arc<Pack> {
        let place = catalog::ENTRIES.iter().position(|entry| entry.name == target).expect("each dialect is a target's");
        self.0[place].get_or_init(|| catalog::ENTRIES[place].load()).clone()
    }
}

pub fn outcome(llc: &Llc, seed: u64, packs: &Packs) -> Outcome {
    let trial = lanescope_generate::trial(seed);
    let passes = vec![Flag::new("start-before", trial.start), Flag::new("stop-after", "postrapseudos")];
    let program = Program { text: trial.text, is_mir: true, flags: split(&trial.flags).0, passes };
    // It has said what release it is, so it does start.
    let Ok(finished) = llc.log(&program) else { return Outcome::Other(format!("no end on {}", trial.target), program) };
    let crash = match finished.ending {
        _ if !has_dumps(&finished) => return Outcome::Unusable(llc.complaint(&finished)),
        Ending::Refused if finished.stderr.contains("ran out of registers") => {
            return Outcome::Unusable("the allocator runs out of registers".to_owned());
        }
        Ending::Refused => return Outcome::Unusable(llc.complaint(&finished)),
        Ending::Crashed => Some(format!("crash on {}: {}", trial.target, crash_signature(&finished.stderr))),
        Ending::Done => None,
    };
    // Wrong code often makes a later pass crash, and then says more than the crash does.
    let pack = packs.of(trial.target);
    match (finding_in_log(finished.stderr, &program, &pack), crash) {
        (Some(found), _) => {
            judge(Fault { llc: llc.clone(), pack, program, symptom: Symptom::Finding(found.kind) }, &found)
        }
        (None, Some(crash)) => Outcome::Other(crash, program),
        (None, None) => Outcome::Right,
    }
}

fn judge(fault: Fault, found: &Found) -> Outcome {
    let problem = match found.kind {
        FindingKind::WrongValue => match fault.isolated(found) {
            Some(isolated) if fault.llc.accepts(&isolated.program) => {
                return Outcome::Miscompiled(cause_name(&isolated), isolated.into());
            }
            Some(_) => "a wrong value from code that llc's verifier refuses",
            None => "a wrong value that -run-pass does not show",
        },
        FindingKind::BrokenTie => "a broken tie",
        FindingKind::EarlyClobberOverlap => "an early clobber on an undefined source",
        _ => "invalid code",
    };
    Outcome::Other(format!("{}: {problem}", found.passes), fault.program)
}

/// The name of the bug that explains the miscompile, or else that of its passes. It is the same on every machine.
fn cause_name(fault: &Fault) -> String {
    if let Some(bug) = known_cause(&fault.program, FindingKind::WrongValue, &fault.pack) {
        return bug.info().name.to_owned();
    }
    let passes: Vec<_> = fault.program.passes[0].value.iter().flat_map(|passes| passes.split(',')).collect();
    // These two share the spiller, and much else.
    let last = if passes.contains(&"virtregrewriter") { "greedy-or-basic" } else { passes[passes.len() - 1] };
    format!("wrong-value-in-{last}")
}

/// The same for a reduced fault, all of whose instructions are needed. Our coalescer may take copies in another order than
/// `llc`'s does once a lane is lost, but a copy to itself is needed for only one of its faults.
pub fn cause_name_when_reduced(fault: &Fault) -> String {
    let copies_to_itself =
        |line: &str| line.trim().split_once(" = COPY ").is_some_and(|(to, from)| to.split(':').next() == Some(from));
    let name = cause_name(fault);
    if name.ends_with(COALESCER) && fault.program.text.lines().any(copies_to_itself) {
        return Bug::IdentityCopyDropsLanes.info().name.to_owned();
    }
    name
}
