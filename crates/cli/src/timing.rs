//! `-time-passes`: the time that each phase takes, summed over the functions and so over the threads.

use std::time::{Duration, Instant};

pub struct Timing {
    /// In the order in which they first ran.
    phases: Vec<(&'static str, Duration)>,
    last_lap: Instant,
}

impl Timing {
    pub fn start() -> Self {
        Self { phases: Vec::new(), last_lap: Instant::now() }
    }

    /// Puts the time since the last lap down to `phase`.
    pub fn lap(&mut self, phase: &'static str) {
        let now = Instant::now();
        let spent = now - std::mem::replace(&mut self.last_lap, now);
        self.add(phase, spent);
    }

    pub fn append(&mut self, other: Self) {
        other.phases.into_iter().for_each(|(phase, spent)| self.add(phase, spent));
        self.last_lap = Instant::now();
    }

    fn add(&mut self, phase: &'static str, spent: Duration) {
        match self.phases.iter_mut().find(|(name, _)| *name == phase) {
            Some((_, total)) => *total += spent,
            None => self.phases.push((phase, spent)),
        }
    }

    pub fn table(&self) -> String {
        self.phases.iter().map(|(name, spent)| format!("{:.6} {name}\n", spent.as_secs_f64())).collect()
    }
}
