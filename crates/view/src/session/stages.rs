//! The steps of one function, and the version of it that each leaves.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

use lanescope_check::{Pairing, pair_instructions};
use lanescope_machine::Machine;
use lanescope_mir::{Function, InstId, Violation};
use lanescope_pass::{Decision, Failure, Legacy, Listen, Snapshot};
use lanescope_target::Pack;

use super::SessionError;
use super::recent::Recent;
use crate::{Lineage, Moment, Scene};
use lanescope_driver::log::Log;
use lanescope_driver::log::reported::Reported;
use lanescope_driver::{Outcome, Reading, Step};

/// Those of the step on show and the one before, and of an allocation that is being checked meanwhile.
pub const DUMPS_KEPT: usize = 6;

#[derive(Default)]
pub struct Stages {
    pub list: Vec<Stage>,
    pub dumps: Option<Dumps>,
    /// Each with the lineages of its earlier function and its later one.
    pub pairings: RefCell<Vec<(Lineage, Lineage, Rc<Pairing>)>>,
    /// Of the last step that ran.
    pub legacy: Legacy,
}

pub struct Stage {
    pub name: String,
    /// As `-run-pass` spells it.
    pub pass: String,
    pub source: Source,
    /// Whether the step stands or falls with the next one: an allocator, whose choices are not yet in the code.
    pub awaits_next: bool,
    /// Present once one of our passes has run.
    pub record: Option<Record>,
}

pub enum Source {
    /// The input, or the second function of a pair.
    Text(Rc<Version>),
    /// A dump of the log, and the first step that has it.
    Dump(usize, Lineage),
    Pass(Step),
    /// A pass that the user has switched off.
    Off,
}

pub struct Record {
    /// If the pass failed, the state that it had reached.
    pub version: Rc<Version>,
    pub decisions: Vec<Decision>,
    pub failure: Option<Failure>,
    /// Whether the code is as it was, and the pass reported nothing.
    pub is_idle: bool,
}

pub struct Version {
    pub snapshot: Rc<Snapshot>,
    pub machine: Rc<Machine>,
    pub lineage: Lineage,
    /// What our verifier says of a function that was read.
    pub violations: Vec<Violation>,
    pub reported: Reported,
}

/// A log, whose dumps are parsed when they are needed and soon forgotten.
pub struct Dumps {
    pub log: Rc<Log>,
    pub text: Rc<String>,
    pub pack: Arc<Pack>,
    pub parsed: RefCell<Recent<usize, Rc<Version>>>,
}

impl Version {
    pub fn of(Reading { function, machine, violations, slots, reported, .. }: Reading, lineage: Lineage) -> Self {
        let mut snapshot = Snapshot { slots, ..Snapshot::new(function) };
        for assignment in &reported.assignments {
            snapshot.allocation.assigned[assignment.vreg] = assignment.register;
        }
        Self { snapshot: snapshot.into(), machine: machine.into(), lineage, violations, reported }
    }

    /// Between `llc`'s passes, code need not be what a file must be, so there our verifier's word is only a remark.
    pub fn scene(&self, lineage: Lineage, violations_are_findings: bool) -> Scene {
        let mut scene = Scene::new(&self.snapshot, &self.machine, lineage);
        scene.annotations.add_violations(&self.violations, violations_are_findings);
        scene.annotations.add_reported(&self.reported);
        scene
    }

    fn followed_by(&self, snapshot: Snapshot) -> Rc<Self> {
        let (violations, reported) = Default::default();
        Rc::new(Self {
            snapshot: snapshot.into(),
            machine: self.machine.clone(),
            lineage: self.lineage,
            violations,
            reported,
        })
    }

    /// What one of our passes starts from.
    fn input(&self) -> Snapshot {
        let mut snapshot = Snapshot::clone(&self.snapshot);
        if !self.reported.assignments.is_empty() {
            snapshot.allocation = Default::default();
        }
        snapshot
    }
}

impl Stages {
    /// The steps before it must have run.
    pub fn run(&mut self, step: usize) -> Result<(), SessionError> {
        let mut legacy = std::mem::take(&mut self.legacy);
        if let Source::Pass(pass) = self.list[step].source {
            let (before, Outcome { snapshot, decisions, failure, .. }) =
                self.run_pass(step, pass, &mut legacy, None)?;
            self.legacy = legacy;
            self.list[step].record =
                Some(Record { version: before.followed_by(snapshot), decisions, failure, is_idle: false });
        }
        Ok(())
    }

    fn run_pass(
        &self,
        step: usize,
        pass: Step,
        legacy: &mut Legacy,
        budget: Option<usize>,
    ) -> Result<(Rc<Version>, Outcome), SessionError> {
        let before = self.version(step - 1)?;
        let mut input = before.input();
        input.knows_loops |= self.dumps.is_some();
        let outcome = pass.run_after(legacy, input, &before.machine, budget.map_or(Listen::All, Listen::UpTo));
        Ok((before, outcome))
    }

    pub fn version(&self, step: usize) -> Result<Rc<Version>, SessionError> {
        let stage = self.list.get(step).ok_or(SessionError::NotRun(step))?;
        match (&stage.source, &stage.record, &self.dumps) {
            (Source::Text(version), ..) => Ok(version.clone()),
            (&Source::Dump(dump, lineage), _, Some(dumps)) => {
                dumps.load(dump, lineage).map_err(|_| SessionError::Failed(step))
            }
            (Source::Off, ..) => self.version(step - 1),
            (_, Some(Record { failure: Some(_), .. }), _) => Err(SessionError::Failed(step)),
            (_, Some(record), _) => Ok(record.version.clone()),
            (_, None, _) => Err(SessionError::NotRun(step)),
        }
    }

    /// Inside a pass, this runs it again up to that decision.
    pub fn version_at(&self, Moment { step, decisions }: Moment) -> Result<Rc<Version>, SessionError> {
        match (self.list.get(step).map(|stage| &stage.source), decisions) {
            (Some(&Source::Pass(pass)), Some(_)) => {
                let (before, outcome) = self.run_pass(step, pass, &mut Legacy::default(), decisions)?;
                outcome.failure.map_or(Ok(before.followed_by(outcome.snapshot)), |_| Err(SessionError::Failed(step)))
            }
            _ => self.version(step),
        }
    }

    /// The steps that stand or fall together with this one.
    pub fn unit_of(&self, step: usize) -> RangeInclusive<usize> {
        let first = (1..step).rev().take_while(|&earlier| self.list[earlier].awaits_next).last().unwrap_or(step);
        let last = (step..self.list.len()).find(|&later| !self.list[later].awaits_next).unwrap_or(step);
        first..=last
    }

    /// Nothing if the two share their ids. It is remembered, for the sake of [`Stages::follow`].
    pub fn pairing(
        &self,
        (earlier, before): (Lineage, &Function),
        (later, after): (Lineage, &Function),
    ) -> Option<Rc<Pairing>> {
        let known = self.pairings.borrow().iter().find(|known| (known.0, known.1) == (earlier, later)).cloned();
        (earlier != later).then(|| {
            known.map(|(.., pairing)| pairing).unwrap_or_else(|| {
                let pairing = Rc::new(pair_instructions(before, after));
                self.pairings.borrow_mut().push((earlier, later, pairing.clone()));
                pairing
            })
        })
    }

    /// What an instruction is in another lineage, by way of the shortest hops that have been paired so far.
    pub fn follow(&self, public_id: u32, goal: Lineage) -> Option<InstId> {
        let (mut lineage, mut id) = Lineage::of(public_id);
        let pairings = self.pairings.borrow();
        while lineage != goal {
            let hops = pairings.iter().flat_map(|(earlier, later, pairing)| {
                [(*earlier, *later, pairing, false), (*later, *earlier, pairing, true)]
            });
            let span = lineage.0.min(goal.0)..=lineage.0.max(goal.0);
            let onward = hops.filter(|hop| hop.0 == lineage && span.contains(&hop.1.0));
            let (_, next, pairing, backward) = onward.min_by_key(|hop| hop.1.0.abs_diff(lineage.0))?;
            let mut pairs = pairing.insts.iter().map(|&(old, new)| if backward { (new, old) } else { (old, new) });
            (lineage, id) = (next, pairs.find(|&(from, _)| from == id)?.1);
        }
        Some(id)
    }
}

impl Dumps {
    /// Fails with the first syntax error.
    pub fn load(&self, dump: usize, lineage: Lineage) -> Result<Rc<Version>, String> {
        if let Some(version) = self.parsed.borrow_mut().get(&dump) {
            return Ok(version);
        }
        let reading = self.log.load(&self.text, dump, &self.pack).map_err(|diagnostics| {
            let first = &diagnostics[0];
            format!("its dump cannot be read: line {}: {}", first.location(&self.text).line, first.message)
        })?;
        Ok(self.parsed.borrow_mut().keep(dump, Version::of(reading, lineage).into(), DUMPS_KEPT))
    }
}
