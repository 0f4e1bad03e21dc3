//! Writes functions with tuples, partial and undefined values, ties, early clobbers, bundles, loops and calls. The
//! property tests give them to our passes, and `lanescope hunt` to `llc`. A seed always gives the same text.

mod control_flow;
mod dialect;
mod values;
mod writer;

use fastrand::Rng;

pub use dialect::{AARCH64, DIALECTS, Dialect};
use writer::Writer;

#[derive(Clone, Copy)]
pub struct Recipe {
    pub dialect: &'static Dialect,
    pub form: Form,
    pub most_statements: usize,
    /// Once it has so many, it starts no more branches or loops.
    pub most_registers: usize,
    /// Leaves out bundles, operations on less than a vector, and values that are wholly undefined. Parts of tuples may
    /// still be undefined.
    pub is_plain: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Ssa,
    /// As after PHI elimination, and with the parts of tuples written in place.
    WithoutPhis,
}

/// A function, and the flags that it is to be compiled with.
pub struct Trial {
    pub target: &'static str,
    pub flags: Vec<String>,
    /// The first pass that is to run.
    pub start: &'static str,
    pub text: String,
}

/// The seed chooses the target, the form, the allocator, the number of registers and whether lanes are tracked too.
pub fn trial(seed: u64) -> Trial {
    let (dialect, mut rng) = (DIALECTS[(seed % DIALECTS.len() as u64) as usize], Rng::with_seed(!seed));
    let chosen = dialect.choices.iter().map(|choices| choices[rng.usize(..choices.len())]);
    let mut flags: Vec<_> =
        dialect.flags.split(' ').chain(chosen).filter(|flag| !flag.is_empty()).map(str::to_owned).collect();
    if rng.u8(..4) > 0 {
        flags.push(format!("-stress-regalloc={}", rng.u8(8..=14)));
    }
    let (form, start) =
        if rng.bool() { (Form::Ssa, "detect-dead-lanes") } else { (Form::WithoutPhis, "twoaddressinstruction") };
    // Nests multiply the length, and a function of thousands of instructions is slow to check and to reduce.
    let (most_statements, most_registers) = ([12, 24, 40][rng.usize(..3)], 250);
    let recipe = Recipe { dialect, form, most_statements, most_registers, is_plain: false };
    Trial { target: dialect.name, flags, start, text: recipe.function(seed) }
}

impl Recipe {
    pub fn function(self, seed: u64) -> String {
        Writer::new(self, seed).function()
    }
}
