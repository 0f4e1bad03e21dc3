//! One step of a run: where its code comes from, and what happened in it.

use std::sync::Arc;

use lanescope_machine::Machine;
use lanescope_pass::{Decision, Failure, Outcome, Pass, Role, Step};

use super::{Lineage, Version};

pub struct Stage {
    /// As for `-stop-after`: a pass's second run is `virtregrewriter,1`.
    pub name: String,
    /// As `-run-pass` spells it. For a pair, the passes between its two texts with commas between them, if they are known.
    pub pass: String,
    /// Our pass of that name, whether or not it made this step.
    pub our_pass: Option<&'static Pass>,
    /// What the step does, in a sentence or a title.
    pub summary: String,
    /// What a reader should know before trusting this step.
    pub caveat: Option<&'static str>,
    pub source: Source,
    /// The errors that `llc` printed at this step of its log.
    pub messages: Vec<String>,
    /// Whether an allocator has made choices that are not yet in the code.
    pub awaits_rewriter: bool,
    /// Present once one of our passes has run, to make the step or to replay it.
    pub record: Option<Record>,
    /// For a dump that one of our passes has made again: that pass, and what it started from.
    pub(super) replayed: Option<(Step, Arc<Version>)>,
}

pub enum Source {
    /// The input, or the second function of a pair. Nothing once a pass has taken it over.
    Text(Option<Arc<Version>>),
    /// A dump of the log, and the first step that has it.
    Dump(usize, Lineage),
    Pass(Step),
    /// A pass that the user has switched off.
    Off,
}

pub struct Record {
    /// If the pass failed, the state that it had reached.
    pub version: Arc<Version>,
    pub decisions: Vec<Decision>,
    /// What the pass had to leave undone.
    pub warnings: Vec<String>,
    pub failure: Option<Failure>,
}

impl Record {
    pub fn new(
        Outcome { snapshot, decisions, warnings, failure }: Outcome,
        machine: Arc<Machine>,
        lineage: Lineage,
    ) -> Self {
        Self { version: Version::made(snapshot, machine, lineage).into(), decisions, warnings, failure }
    }
}

impl Stage {
    pub fn is_dump(&self) -> bool {
        matches!(self.source, Source::Dump(..))
    }

    /// What to call the pass, if its text can show a value in a lane that its intervals have as undefined. The coalescer
    /// can join an undefined lane with a defined one, and renaming can take away the def that undefines a lane.
    pub(super) fn name_if_it_may_hide_undefined_lanes(&self) -> Option<&'static str> {
        match &*self.pass {
            "register-coalescer" => Some("the coalescer"),
            "rename-independent-subregs" => Some("rename-independent-subregs"),
            _ => None,
        }
    }

    pub fn is_off(&self) -> bool {
        matches!(self.source, Source::Off)
    }

    /// Whether one of our passes makes its code.
    pub fn is_ours(&self) -> bool {
        matches!(self.source, Source::Pass(_))
    }

    pub fn role(&self) -> Option<Role> {
        self.our_pass.map(|pass| pass.role)
    }

    pub fn is_allocator(&self) -> bool {
        matches!(self.role(), Some(Role::Allocator | Role::DirectAllocator))
    }

    /// Whether it puts physical registers into the code.
    pub fn writes_registers(&self) -> bool {
        matches!(self.role(), Some(Role::Rewriter | Role::DirectAllocator))
    }

    pub(super) fn forget(&mut self) {
        self.record = None;
        if let Source::Text(version) = &mut self.source {
            *version = None;
        }
    }
}
