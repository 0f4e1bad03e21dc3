//! Branches and loops, with their PHIs.

use crate::Form;
use crate::writer::{Value, Writer};

/// How likely a branch is to be taken, of 2^31. An allocator splits ranges around the rare paths.
const PROBABILITIES: [u32; 3] = [1 << 20, 1 << 30, (1 << 31) - (1 << 20)];

/// The end of a block that leads to a join.
struct Exit {
    /// Of the variables.
    values: Vec<Value>,
    block: usize,
    line: usize,
}

impl Writer {
    fn new_block(&mut self) -> usize {
        self.blocks += 1;
        self.blocks - 1
    }

    fn start(&mut self, block: usize) {
        (self.block, self.label_line) = (block, self.lines.len());
        self.lines.push(format!("bb.{block}:"));
    }

    /// Ends the block, and starts `next`.
    fn branch_on(&mut self, condition: Value, taken: usize, next: usize) {
        self.emit(&self.dialect.branch.replace("{block}", &format!("%bb.{taken}")), condition);
        let chance = PROBABILITIES[self.rng.usize(..PROBABILITIES.len())];
        self.lines[self.label_line] +=
            &format!("\nsuccessors: %bb.{taken}({chance:#x}), %bb.{next}({:#x})", (1 << 31) - chance);
        self.start(next);
    }

    fn arm(&mut self, depth: usize) {
        let count = self.rng.usize(1..6);
        self.statements(count, depth + 1);
    }

    /// Leaves room for copies, and is called just before the block's branches are written.
    fn exit(&mut self) -> Exit {
        self.lines.push(String::new());
        Exit { values: self.variables.clone(), block: self.block, line: self.lines.len() - 1 }
    }

    /// The line that gives `merged` the variable's value from either exit. Without PHIs, copies stand in for one.
    fn merge(&mut self, merged: Value, variable: usize, exits: [&Exit; 2]) -> String {
        if self.recipe.form == Form::Ssa {
            let [first, second] = exits.map(|exit| format!("{}, %bb.{}", exit.values[variable], exit.block));
            return format!("{} = PHI {first}, {second}\n", self.declared(merged));
        }
        let incoming = self.new_value(merged.width);
        for exit in exits {
            let copy = format!("{} = COPY {}\n", self.declared(incoming), exit.values[variable]);
            self.lines[exit.line] += &copy;
        }
        format!("{} = COPY {incoming}\n", self.declared(merged))
    }

    /// An `if`, with an `else` half of the time.
    pub fn branch(&mut self, depth: usize) {
        let (then, join, condition) = (self.new_block(), self.new_block(), self.integer());
        let otherwise = if self.rng.bool() { self.new_block() } else { join };
        let mut other = self.exit();
        self.branch_on(condition, otherwise, then);
        self.arm(depth);
        if otherwise != join {
            self.variables = std::mem::replace(&mut other, self.exit()).values;
            self.lines.push(self.dialect.jump.replace("{block}", &format!("%bb.{join}")));
            self.start(otherwise);
            self.arm(depth);
        }
        let last = self.exit();
        self.start(join);
        for variable in (0..last.values.len()).filter(|&variable| last.values[variable] != other.values[variable]) {
            self.variables[variable] = self.new_value(last.values[variable].width);
            let line = self.merge(self.variables[variable], variable, [&last, &other]);
            self.lines.push(line);
        }
    }

    /// A loop that goes round again by the test of an integer that changes with each trip.
    pub fn repeat(&mut self, depth: usize) {
        let (header, next, entry) = (self.new_block(), self.new_block(), self.exit());
        self.start(header);
        let phi_line = self.lines.len();
        self.lines.push(String::new());
        let carried: Vec<_> = entry.values.iter().map(|value| self.new_value(value.width)).collect();
        self.variables = carried.clone();
        self.arm(depth);
        let counter = self.pick(|width| width == 0);
        let count = self.apply(self.dialect.advance, self.variables[counter]);
        self.variables[counter] = count;
        self.observe(count);

        let latch = self.exit();
        for (variable, merged) in carried.into_iter().enumerate() {
            let line = self.merge(merged, variable, [&entry, &latch]);
            self.lines[phi_line] += &line;
        }
        self.branch_on(count, header, next);
    }
}
