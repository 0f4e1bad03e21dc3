//! The dumps of a log, which are parsed when they are needed and soon forgotten.

use std::sync::{Arc, Mutex, Weak};

use rustc_hash::FxHashMap;

use super::Version;
use crate::Recent;

/// Those of the step on show and the one before, and of an allocation that is being checked meanwhile.
const KEPT: usize = 6;
const UNPOISONED: &str = "no thread panics while it reads a dump";

#[derive(Default)]
pub struct Dumps {
    /// Each has a lock of its own, so that a thread waits only for the dump that it needs itself.
    in_use: Mutex<FxHashMap<usize, Arc<Mutex<Weak<Version>>>>>,
    recent: Mutex<Recent<usize, Arc<Version>>>,
}

impl Dumps {
    /// The very same version for as long as anyone holds it, which is how an unchanged step is known.
    pub fn get_or_read<E>(&self, dump: usize, read: impl FnOnce() -> Result<Version, E>) -> Result<Arc<Version>, E> {
        let entry = self.in_use.lock().expect(UNPOISONED).entry(dump).or_default().clone();
        let mut entry = entry.lock().expect(UNPOISONED);
        let version = match entry.upgrade() {
            Some(version) => version,
            None => Arc::new(read()?),
        };
        *entry = Arc::downgrade(&version);
        let mut recent = self.recent.lock().expect(UNPOISONED);
        Ok(recent.get(&dump).unwrap_or_else(|| recent.keep(dump, version, KEPT)))
    }
}
