//! The analyses of blocks and edges, computed when first asked for and shared by the snapshots that they hold for.

use std::fmt;
use std::sync::{Arc, OnceLock};

use lanescope_analysis::{Dominators, Frequencies, Loops};
use lanescope_mir::Function;

/// A clone shares what has been computed, and what is computed later. A pass that changes blocks or edges asks before
/// it does so.
#[derive(Clone, Default)]
pub struct ControlFlow(Arc<Analyses>);

#[derive(Default)]
struct Analyses {
    dominators: OnceLock<Dominators>,
    loops: OnceLock<Loops>,
    frequencies: OnceLock<Frequencies>,
}

impl ControlFlow {
    pub fn dominators(&self, function: &Function) -> &Dominators {
        self.0.dominators.get_or_init(|| Dominators::new(function))
    }

    pub fn loops(&self, function: &Function) -> &Loops {
        self.0.loops.get_or_init(|| Loops::new(function, self.dominators(function)))
    }

    pub fn frequencies(&self, function: &Function) -> &Frequencies {
        self.0.frequencies.get_or_init(|| Frequencies::new(function, self.dominators(function), self.loops(function)))
    }
}

impl fmt::Debug for ControlFlow {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("ControlFlow").finish_non_exhaustive()
    }
}
