//! The function as one step leaves it.

use std::sync::Arc;
use std::sync::OnceLock;

use lanescope_check::Health;
use lanescope_machine::Machine;
use lanescope_mir::{Function, SourceMap, Violation};
use lanescope_pass::Snapshot;
use lanescope_paste::Guesses;

use super::Lineage;
use crate::Reading;
use crate::log::reported::Reported;

pub struct Version {
    pub snapshot: Arc<Snapshot>,
    pub machine: Arc<Machine>,
    pub lineage: Lineage,
    /// For a function that was read, where its parts are in the text.
    pub source_map: Option<Arc<SourceMap>>,
    /// What our verifier says of a function that was read.
    pub violations: Vec<Violation>,
    pub reported: Reported,
    pub guesses: Guesses,
    /// Filled by the checker.
    pub(super) health: OnceLock<Health>,
}

impl Version {
    pub fn read(reading: Reading, lineage: Lineage) -> Self {
        let Reading { function, machine, source_map, violations, slots, reported, guesses, .. } = reading;
        let mut snapshot = Snapshot::new(function);
        snapshot.slots = slots;
        for assignment in &reported.assignments {
            snapshot.allocation.assigned[assignment.vreg] = assignment.register;
        }
        Self {
            source_map: Some(source_map.into()),
            violations,
            reported,
            guesses,
            ..Self::made(snapshot, machine.into(), lineage)
        }
    }

    pub fn made(snapshot: Snapshot, machine: Arc<Machine>, lineage: Lineage) -> Self {
        let (violations, reported, guesses, health) = Default::default();
        Self { snapshot: snapshot.into(), machine, lineage, source_map: None, violations, reported, guesses, health }
    }

    pub fn function(&self) -> &Function {
        &self.snapshot.function
    }
}
