//! Writes functions in SSA form with tuples, partial definitions, ties, early clobbers, loops and calls. The property
//! tests give them to our passes, and `lanescope hunt` to `llc`. A seed always gives the same function.

mod dialect;

use fastrand::Rng;

pub use dialect::{AARCH64, DIALECTS, Dialect};

#[derive(Clone, Copy)]
pub struct Recipe {
    pub dialect: &'static Dialect,
    pub most_statements: usize,
    /// Whether whole values may be undefined, on some paths or on all. Parts of tuples always may.
    pub has_undefined_values: bool,
}

/// A function, and the flags that it is to be compiled with.
pub struct Trial {
    pub target: &'static str,
    pub flags: Vec<String>,
    pub text: String,
}

/// The seed chooses the target, the allocator, the number of registers and whether lanes are tracked too.
pub fn trial(seed: u64) -> Trial {
    let (dialect, mut rng) = (DIALECTS[(seed % DIALECTS.len() as u64) as usize], Rng::with_seed(!seed));
    let mut flags: Vec<_> = dialect.flags.split(' ').map(str::to_owned).collect();
    // AMDGPU cannot do without its lanes, and chooses an allocator for each round.
    if dialect.name != "amdgpu" {
        flags.push(format!("-enable-subreg-liveness={}", rng.u8(..4) > 0));
        flags.push(format!("-regalloc={}", ["greedy", "greedy", "greedy", "greedy", "basic", "fast"][rng.usize(..6)]));
    }
    if rng.u8(..4) > 0 {
        flags.push(format!("-stress-regalloc={}", rng.u8(8..=14)));
    }
    let recipe = Recipe { dialect, most_statements: [12, 24, 40][rng.usize(..3)], has_undefined_values: true };
    Trial { target: dialect.name, flags, text: recipe.function(seed) }
}

impl Recipe {
    pub fn function(self, seed: u64) -> String {
        let Dialect { argument, classes, end, fields, .. } = self.dialect;
        let lines =
            vec!["bb.0:".to_owned(), format!("liveins: {argument}"), format!("%0:{} = COPY {argument}", classes[0])];
        let mut writer = Writer {
            dialect: self.dialect,
            has_undefined_values: self.has_undefined_values,
            rng: Rng::with_seed(seed),
            lines,
            variables: vec![(0, 0)],
            registers: 1,
            block: 0,
            blocks: 1,
        };
        for position in 0..writer.rng.usize(3..=self.most_statements / 2) {
            let wanted = if position < 2 { position + 1 } else { writer.rng.usize(0..5) };
            let width = (0..=wanted).rfind(|&width| !classes[width].is_empty()).expect("every target has integers");
            let value = writer.fresh(width);
            writer.variables.push((width, value));
        }
        let count = writer.rng.usize(4..self.most_statements);
        writer.statements(count, 0);
        writer.variables.clone().into_iter().for_each(|variable| writer.observe(variable));
        writer.lines.push(end.to_string());
        let indented = |line: &str| format!("{}{line}\n", if line.starts_with("bb.") { "  " } else { "    " });
        let body: String = writer.lines.iter().flat_map(|lines| lines.lines()).map(indented).collect();
        format!("---\nname: f\ntracksRegLiveness: true\nframeInfo:\n  adjustsStack: true\n{fields}body: |\n{body}...\n")
    }
}

fn filled(template: &str, sources: &[usize], constant: usize) -> String {
    let fill =
        |text: String, (place, source): (usize, &usize)| text.replace(&format!("{{{place}}}"), &format!("%{source}"));
    sources.iter().enumerate().fold(template.replace("{k}", &constant.to_string()), fill)
}

struct Writer {
    dialect: &'static Dialect,
    has_undefined_values: bool,
    rng: Rng,
    lines: Vec<String>,
    /// The width of each variable, and the register that holds it now.
    variables: Vec<(usize, usize)>,
    registers: usize,
    block: usize,
    blocks: usize,
}

impl Writer {
    fn define(&mut self, flags: &str, width: usize, computation: String) -> usize {
        self.lines.push(format!("{flags}%{}:{} = {computation}", self.registers, self.dialect.classes[width]));
        self.registers += 1;
        self.registers - 1
    }

    fn pick(&mut self, widths: impl Fn(usize) -> bool) -> usize {
        let fitting: Vec<_> =
            (0..self.variables.len()).filter(|&variable| widths(self.variables[variable].0)).collect();
        fitting[self.rng.usize(..fitting.len())]
    }

    fn integer(&mut self) -> usize {
        let variable = self.pick(|width| width == 0);
        self.variables[variable].1
    }

    /// A vector variable, or one part of a tuple.
    fn vector(&mut self) -> usize {
        let variable = self.pick(|width| width > 0);
        let (width, register) = self.variables[variable];
        let part = self.dialect.parts[self.rng.usize(..width)];
        if width == 1 { register } else { self.define("", 1, format!("COPY %{register}.{part}")) }
    }

    fn fresh(&mut self, width: usize) -> usize {
        if self.has_undefined_values && width > 0 && self.rng.u8(..4) == 0 {
            return self.define("", width, "IMPLICIT_DEF".to_owned());
        }
        let (constant, address) = (self.rng.u8(..), self.integer());
        let is_constant = self.rng.usize(..3) == 0 && width < 2;
        let template = if is_constant { self.dialect.constants[width] } else { self.dialect.loads[width] };
        self.define("", width, filled(template, &[address], constant.into()))
    }

    fn observe(&mut self, (width, register): (usize, usize)) {
        let address = self.integer();
        self.lines.push(filled(self.dialect.stores[width], &[register, address], 0));
    }

    /// The next value of a variable.
    fn update(&mut self, (width, old): (usize, usize)) -> usize {
        let dialect = self.dialect;
        let (roll, part) = (self.rng.usize(..10), self.rng.usize(..width.max(1)));
        let twin = self.pick(|other| other == width);
        let inserted = |vector| format!("INSERT_SUBREG %{old}, %{vector}, %subreg.{}", dialect.parts[part]);
        let (flags, computation) = match (width, roll) {
            (_, 0) => return self.fresh(width),
            (_, 1) => ("", format!("COPY %{}", self.variables[twin].1)),
            (0, 2) => ("", filled(dialect.updates[0], &[old], part)),
            (0, _) => ("", filled(dialect.sums[0], &[old, self.integer()], 0)),
            (1, 2..5) => ("", filled(dialect.updates[1], &[old, self.vector(), self.vector()], 0)),
            (1, 5) => ("early-clobber ", filled(dialect.difference, &[self.vector(), old], 0)),
            (1, _) => ("", filled(dialect.sums[1], &[self.vector(), self.vector()], 0)),
            (_, 2) if !dialect.lane_loads[width].is_empty() => {
                ("", filled(dialect.lane_loads[width], &[old, self.integer()], 0))
            }
            (_, 3) if !dialect.lookup.is_empty() => {
                let sources = [self.partly_defined(2), self.vector()];
                ("", inserted(self.define("early-clobber ", 1, filled(dialect.lookup, &sources, 0))))
            }
            (_, 4 | 5) => return self.partly_defined(width),
            _ => ("", inserted(self.vector())),
        };
        self.define(flags, width, computation)
    }

    fn partly_defined(&mut self, width: usize) -> usize {
        let mut parts = Vec::new();
        for part in &self.dialect.parts[..width] {
            let is_undefined = self.rng.usize(..8) == 0;
            let source = if is_undefined { self.define("", 1, "IMPLICIT_DEF".to_owned()) } else { self.vector() };
            parts.push(format!("%{source}, %subreg.{part}"));
        }
        self.define("", width, format!("REG_SEQUENCE {}", parts.join(", ")))
    }

    fn statements(&mut self, count: usize, depth: usize) {
        for _ in 0..count {
            let variable = self.pick(|_| true);
            match self.rng.usize(..20) {
                0 | 1 if depth < 3 => self.branch(depth),
                2 if depth < 3 => self.repeat(depth),
                3 if !self.dialect.call.is_empty() => {
                    let argument = self.integer();
                    self.lines.push(format!("{} = COPY %{argument}", self.dialect.argument));
                    self.lines.push(self.dialect.call.to_owned());
                }
                4..7 => self.observe(self.variables[variable]),
                _ => self.variables[variable].1 = self.update(self.variables[variable]),
            }
        }
    }

    fn branch_to(&mut self, template: &str, condition: usize, block: usize) {
        let text =
            template.replace("{block}", &format!("%bb.{block}")).replace("{new}", &format!("%{}", self.registers));
        self.registers += usize::from(template.contains("{new}"));
        self.lines.push(filled(&text, &[condition], 0));
    }

    fn label(&mut self) -> usize {
        self.blocks += 1;
        self.blocks - 1
    }

    fn start(&mut self, block: usize) {
        self.block = block;
        self.lines.push(format!("bb.{block}:"));
    }

    fn arm(&mut self, depth: usize) {
        let count = self.rng.usize(1..6);
        self.statements(count, depth + 1);
    }

    /// An `if`, with an `else` half of the time.
    fn branch(&mut self, depth: usize) {
        let (then, join, condition) = (self.label(), self.label(), self.integer());
        let otherwise = if self.rng.bool() { self.label() } else { join };
        self.branch_to(self.dialect.branch, condition, otherwise);
        let mut other = (self.variables.clone(), self.block);
        self.start(then);
        self.arm(depth);
        if otherwise != join {
            self.branch_to(self.dialect.jump, condition, join);
            other = (std::mem::replace(&mut self.variables, other.0), self.block);
            self.start(otherwise);
            self.arm(depth);
        }
        let last = self.block;
        self.start(join);
        for (variable, (width, theirs)) in other.0.into_iter().enumerate() {
            let ours = self.variables[variable].1;
            if ours != theirs {
                self.variables[variable].1 =
                    self.define("", width, format!("PHI %{ours}, %bb.{last}, %{theirs}, %bb.{}", other.1));
            }
        }
    }

    /// A loop that goes round again on the toss of a value that changes with each trip.
    fn repeat(&mut self, depth: usize) {
        let (header, exit, before, seed) = (self.label(), self.label(), self.block, self.integer());
        self.start(header);
        let (phis, initial) = (self.lines.len(), self.variables.clone());
        let carried: Vec<_> = (0..=initial.len()).map(|offset| self.registers + offset).collect();
        self.registers += carried.len();
        self.variables.iter_mut().zip(&carried).for_each(|(variable, &register)| variable.1 = register);
        self.arm(depth);
        let toss = self.define("", 0, filled(self.dialect.increment, &[carried[initial.len()]], 0));
        self.observe((0, toss));
        self.branch_to(self.dialect.branch, toss, header);

        let updated = self.variables.iter().map(|&(_, register)| register).chain([toss]);
        let merges = initial.into_iter().chain([(0, seed)]).zip(updated).zip(carried);
        let lines: Vec<_> = merges
            .map(|(((width, first), next), register)| {
                format!(
                    "%{register}:{} = PHI %{first}, %bb.{before}, %{next}, %bb.{}",
                    self.dialect.classes[width], self.block
                )
            })
            .collect();
        self.lines.splice(phis..phis, lines);
        self.start(exit);
    }
}
