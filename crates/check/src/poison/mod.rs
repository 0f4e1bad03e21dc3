//! The poison checker: whether a step on generic MIR *refines* its input.
//!
//! It may make a value more defined, and may do nothing else: poison may become anything, undef may become any value,
//! and a value must stay what it was. Where a freeze chooses, each choice after the step must be matched by some
//! choice before it.
//!
//! The checker runs both functions (`evaluate`) on many inputs (`search`), and knows nothing of the combiner's
//! analyses. What it does not interpret (`graph`), such as a load, a call, a PHI or a branch, must be the same on both
//! sides. The results of those instructions are the inputs, and their operands are what is observed.

mod evaluate;
mod graph;
mod program;
mod search;

use std::fmt;

use lanescope_mir::{Function, InstId, VReg};

use graph::Graph;
use program::Comparison;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Refines(Method),
    Counterexample(Counterexample),
    Undecided(String),
}

/// How it was found that a step refines its input. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Every observed operand is the same expression as before.
    Unchanged,
    /// Every combination of inputs was tried, with every choice of a freeze.
    Exhaustive { inputs: usize },
    /// This is evidence, and no proof.
    Sampled { inputs: usize },
}

/// Inputs on which the step changes what an instruction reads. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    pub inputs: Vec<Input>,
    /// The instruction that reads the wrong value, in the function after the step.
    pub observer: InstId,
    /// What it reads, as in `G_STORE reads %7`.
    pub reading: String,
    pub expected: String,
    pub found: String,
    /// The values on the way there, after the step.
    pub values: Vec<(VReg, String)>,
    pub values_before: Vec<(VReg, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub name: String,
    pub value: String,
}

/// Whether `function` is generic MIR.
pub fn applies(function: &Function) -> bool {
    function.vregs().any(|vreg| function[vreg].class().is_none() && !function.is_unused(vreg))
}

pub fn check(before: &Function, after: &Function) -> Verdict {
    let comparison = Graph::new(before).and_then(|before| Comparison::new(&before, &Graph::new(after)?));
    match comparison {
        Ok(comparison) if comparison.observations.is_empty() => Verdict::Refines(Method::Unchanged),
        Ok(comparison) => search::run(&comparison, after),
        Err(reason) => Verdict::Undecided(reason),
    }
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unchanged => write!(out, "Every instruction reads the same expressions as before."),
            Self::Exhaustive { inputs } => {
                write!(
                    out,
                    "The result refines the input, checked exhaustively on all {inputs} inputs, poison included."
                )
            }
            Self::Sampled { inputs } => write!(
                out,
                "The result refines the input on {inputs} seeded samples. There are too many inputs to try them all."
            ),
        }
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { reading, expected, found, .. } = self;
        let inputs: Vec<_> = self.inputs.iter().map(|Input { name, value }| format!("{name} = {value}")).collect();
        write!(out, "{reading}, which should be {expected} but is {found}")?;
        if inputs.is_empty() { write!(out, ".") } else { write!(out, ". Counterexample: {}.", inputs.join(", ")) }
    }
}
