//! Writes AArch64 functions in SSA form with tuples, partial definitions, ties, early clobbers, loops and calls.

use fastrand::Rng;

/// By the number of vector registers in a value; 0 is an integer.
const CLASSES: [&str; 5] = ["gpr64common", "fpr128", "qq", "qqq", "qqqq"];
const COUNTS: [&str; 5] = ["", "One", "Two", "Three", "Four"];

struct Writer {
    rng: Rng,
    lines: Vec<String>,
    /// The width of each variable, and the register that holds it now.
    variables: Vec<(usize, usize)>,
    registers: usize,
    block: usize,
    blocks: usize,
}

pub fn function(seed: u64) -> String {
    sized(seed, 40)
}

pub fn sized(seed: u64, most_statements: usize) -> String {
    let lines = vec!["bb.0:".to_owned(), "liveins: $x0".to_owned(), "%0:gpr64common = COPY $x0".to_owned()];
    let mut writer =
        Writer { rng: Rng::with_seed(seed), lines, variables: vec![(0, 0)], registers: 1, block: 0, blocks: 1 };
    for position in 0..writer.rng.usize(3..=most_statements / 2) {
        let width = if position < 2 { position + 1 } else { writer.rng.usize(0..5) };
        let value = writer.fresh(width);
        writer.variables.push((width, value));
    }
    let count = writer.rng.usize(4..most_statements);
    writer.statements(count, 0);
    writer.variables.clone().into_iter().for_each(|variable| writer.observe(variable));
    writer.lines.push("RET_ReallyLR".to_owned());
    let body: String = writer
        .lines
        .iter()
        .map(|line| format!("{}{line}\n", if line.starts_with("bb.") { "  " } else { "    " }))
        .collect();
    format!("---\nname: f\ntracksRegLiveness: true\nframeInfo:\n  adjustsStack: true\nbody: |\n{body}...\n")
}

/// A small function with a slip or two: a word or a line dropped, doubled, or put in the place of another.
pub fn damaged(seed: u64) -> String {
    let (text, mut rng) = (sized(seed, 8), Rng::with_seed(!seed));
    let mut pieces: Vec<_> = if rng.bool() {
        text.split_inclusive('\n').collect()
    } else {
        text.split_inclusive([' ', '\n', ',', ':', '.']).collect()
    };
    let strays = [
        "undef ",
        "killed ",
        "dead ",
        "implicit ",
        "implicit-def ",
        "$noreg,",
        "$x0 ",
        "(",
        "{",
        "}\n",
        "é",
        "\"",
        "99999999999 ",
        "-1,",
    ];
    for _ in 0..rng.usize(1..3) {
        let (at, other) = (rng.usize(..pieces.len()), pieces[rng.usize(..pieces.len())]);
        match rng.usize(..4) {
            0 => _ = pieces.remove(at),
            1 => pieces[at] = other,
            2 => pieces.insert(at, other),
            _ => pieces.insert(at, strays[rng.usize(..strays.len())]),
        }
    }
    pieces.concat()
}

impl Writer {
    fn define(&mut self, flags: &str, width: usize, computation: String) -> usize {
        self.lines.push(format!("{flags}%{}:{} = {computation}", self.registers, CLASSES[width]));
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
        let part = self.rng.usize(..width);
        if width == 1 { register } else { self.define("", 1, format!("COPY %{register}.qsub{part}")) }
    }

    fn fresh(&mut self, width: usize) -> usize {
        let (constant, address) = (self.rng.u8(..), self.integer());
        let computation = match (width, self.rng.usize(..3)) {
            (0, 0) => format!("MOVi64imm {constant}"),
            (0, _) => format!("LDRXui %{address}, {constant}"),
            (1, 0) => format!("MOVIv2d_ns {constant}"),
            _ => format!("LD1{}v4s %{address}", COUNTS[width]),
        };
        self.define("", width, computation)
    }

    fn observe(&mut self, (width, register): (usize, usize)) {
        let address = self.integer();
        self.lines.push(if width == 0 {
            format!("STRXui %{register}, %{address}, 0")
        } else {
            format!("ST1{}v4s %{register}, %{address}", COUNTS[width])
        });
    }

    /// The next value of a variable.
    fn update(&mut self, (width, old): (usize, usize)) -> usize {
        let (roll, part) = (self.rng.usize(..10), self.rng.usize(..width.max(1)));
        let twin = self.pick(|other| other == width);
        let (flags, computation) = match (width, roll) {
            (_, 0) => return self.fresh(width),
            (_, 1) => ("", format!("COPY %{}", self.variables[twin].1)),
            (0, 2) => ("", format!("MOVKXi %{old}, {part}, 16")),
            (0, _) => ("", format!("ADDXrr %{old}, %{}", self.integer())),
            (1, 2..5) => ("", format!("MLAv4i32 %{old}, %{}, %{}", self.vector(), self.vector())),
            (1, 5) => ("early-clobber ", format!("SUBv4i32 %{}, %{old}", self.vector())),
            (1, _) => ("", format!("ADDv4i32 %{}, %{}", self.vector(), self.vector())),
            (_, 2) => ("", format!("LD{width}i32 %{old}, 1, %{}", self.integer())),
            (_, 3) => {
                let table = self.partly_defined(2);
                let indices = self.vector();
                let found = self.define("early-clobber ", 1, format!("TBLv16i8Two %{table}, %{indices}"));
                ("", format!("INSERT_SUBREG %{old}, %{found}, %subreg.qsub{part}"))
            }
            (_, 4 | 5) => return self.partly_defined(width),
            _ => ("", format!("INSERT_SUBREG %{old}, %{}, %subreg.qsub{part}", self.vector())),
        };
        self.define(flags, width, computation)
    }

    fn partly_defined(&mut self, width: usize) -> usize {
        let parts: Vec<_> = (0..width)
            .map(|part| {
                format!(
                    "%{}, %subreg.qsub{part}",
                    if self.rng.usize(..8) == 0 {
                        self.define("", 1, "IMPLICIT_DEF".to_owned())
                    } else {
                        self.vector()
                    }
                )
            })
            .collect();
        self.define("", width, format!("REG_SEQUENCE {}", parts.join(", ")))
    }

    fn statements(&mut self, count: usize, depth: usize) {
        for _ in 0..count {
            let variable = self.pick(|_| true);
            match self.rng.usize(..20) {
                0 | 1 if depth < 3 => self.branch(depth),
                2 if depth < 3 => self.repeat(depth),
                3 => {
                    let argument = self.integer();
                    self.lines.push(format!("$x0 = COPY %{argument}"));
                    self.lines
                        .push("BL &g, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp, implicit $x0".to_owned());
                }
                4..7 => self.observe(self.variables[variable]),
                _ => self.variables[variable].1 = self.update(self.variables[variable]),
            }
        }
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
        self.lines.push(format!("TBZX %{condition}, 40, %bb.{otherwise}"));
        let mut other = (self.variables.clone(), self.block);
        self.start(then);
        self.arm(depth);
        if otherwise != join {
            self.lines.push(format!("B %bb.{join}"));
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
        let toss = self.define("", 0, format!("ADDXri %{}, 1, 0", carried[initial.len()]));
        self.observe((0, toss));
        self.lines.push(format!("TBZX %{toss}, 40, %bb.{header}"));

        let updated = self.variables.iter().map(|&(_, register)| register).chain([toss]);
        let merges = initial.into_iter().chain([(0, seed)]).zip(updated).zip(carried);
        let lines: Vec<_> = merges
            .map(|(((width, first), next), register)| {
                format!("%{register}:{} = PHI %{first}, %bb.{before}, %{next}, %bb.{}", CLASSES[width], self.block)
            })
            .collect();
        self.lines.splice(phis..phis, lines);
        self.start(exit);
    }
}
