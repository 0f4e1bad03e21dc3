//! One run of a pass in a pipeline.

use lanescope_machine::Machine;
use lanescope_mir::{Function, VReg};
use lanescope_target::PhysReg;

use crate::{Context, ControlFlow, Decision, Failure, Form, Halt, Listen, Pass, Role, Snapshot};

#[derive(Clone, Copy)]
pub struct Step {
    pub pass: &'static Pass,
    /// How often the pass has run earlier in the target's whole pipeline, as in `greedy,1`.
    pub instance: usize,
    /// On a target that allocates in several rounds, the round of an allocator or a rewriter.
    pub round: Option<Round>,
    /// What a reader should know before trusting this step.
    pub caveat: Option<&'static str>,
}

/// One round of allocation.
#[derive(Clone, Copy, Debug)]
pub struct Round {
    /// What it allocates, such as "vector registers".
    pub name: &'static str,
    /// The flag of `llc` that chooses its allocator, if that is not `-regalloc`.
    pub flag: Option<&'static str>,
    pub includes: fn(&Function, VReg) -> bool,
    /// The registers that it may not use, nor any that overlap them, besides those that are reserved throughout.
    pub withheld: fn(&Function, &Machine) -> Vec<PhysReg>,
}

impl Round {
    pub const EVERYTHING: Self =
        Self { name: "all registers", flag: None, includes: |_, _| true, withheld: |_, _| Vec::new() };
}

pub struct Outcome {
    /// If the step failed, the state that it had reached.
    pub snapshot: Snapshot,
    /// None unless someone listened.
    pub decisions: Vec<Decision>,
    /// What the pass had to leave undone.
    pub warnings: Vec<String>,
    pub failure: Option<Failure>,
}

impl Step {
    pub fn new(pass: &'static Pass) -> Self {
        Self { pass, instance: 0, round: None, caveat: None }
    }

    pub fn run(&self, mut snapshot: Snapshot, machine: &Machine, listen: Listen) -> Outcome {
        let pass = self.pass;
        let round = self.round.unwrap_or(Round::EVERYTHING);
        let withheld = (round.withheld)(&snapshot.function, machine);
        let narrowed = (!withheld.is_empty()).then(|| machine.withholding(&snapshot.function, withheld));
        let mut context = Context::new(narrowed.as_ref().unwrap_or(machine), round, listen);
        let shortfall = pass.needs.shortfall(&snapshot.function, snapshot.is_known_selected);
        snapshot.is_known_selected |= shortfall.is_none() && pass.needs != Form::Any;
        let progress = match shortfall {
            Some((inst, need)) => Err(Halt::failed(inst, format!("{} needs {need}", pass.name))),
            None if pass.role == Role::Missing => {
                Err(Halt::failed(None, format!("this function needs {}, which Lanescope does not have", pass.name)))
            }
            None if listen == Listen::UpTo(0) || (pass.role == Role::Optimization && machine.is_optnone) => Ok(()),
            None => {
                if !pass.preserves.intervals {
                    snapshot.slots = None;
                    snapshot.forget_intervals();
                }
                (pass.run)(&mut snapshot, &mut context)
            }
        };
        if !std::mem::take(&mut snapshot.has_patched_intervals) && pass.role != Role::Analysis {
            snapshot.forget_intervals();
        }
        if !pass.preserves.control_flow {
            snapshot.control_flow = ControlFlow::default();
        }
        let failure = if let Err(Halt::Failed(failure)) = progress { Some(failure) } else { None };
        Outcome { snapshot, decisions: context.decisions, warnings: context.warnings, failure }
    }
}
