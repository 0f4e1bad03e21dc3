//! One function as it is being written: its lines, its variables, and the choice of each statement.

use fastrand::Rng;

use crate::{Dialect, Form, Recipe};

/// A virtual register, by its number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Value {
    pub width: usize,
    pub register: usize,
    /// A bit for each part that has no def at all, and so may be read alone only as `undef`.
    pub missing_parts: u8,
}

/// The function's argument, which points to all the memory that it uses.
const POINTER: Value = Value { width: 0, register: 0, missing_parts: 0 };
const DEEPEST_NEST: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Statement {
    Branch,
    Loop,
    Call,
    Store,
    Bundle,
    Load,
    Copy,
    Compute,
    EarlyClobber,
    Narrow,
    Assemble,
    Shuffle,
    Undefine,
}

/// How often each is, on average.
const STATEMENTS: [(Statement, usize); 13] = [
    (Statement::Branch, 3),
    (Statement::Loop, 1),
    (Statement::Call, 2),
    (Statement::Store, 3),
    (Statement::Bundle, 1),
    (Statement::Load, 2),
    (Statement::Copy, 2),
    (Statement::Compute, 5),
    (Statement::EarlyClobber, 2),
    (Statement::Narrow, 3),
    (Statement::Assemble, 2),
    (Statement::Shuffle, 2),
    (Statement::Undefine, 2),
];

pub struct Writer {
    pub recipe: Recipe,
    pub dialect: &'static Dialect,
    pub rng: Rng,
    /// Each statement, as many times as it is likely.
    mix: Vec<Statement>,
    pub lines: Vec<String>,
    /// What holds each variable now.
    pub variables: Vec<Value>,
    registers: usize,
    /// The block being written, and the line of its label.
    pub block: usize,
    pub label_line: usize,
    pub blocks: usize,
}

impl Writer {
    pub fn new(recipe: Recipe, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        // A fault needs a few kinds of statement close together. That is far likelier if each function leaves some
        // kinds out and has many of others, than if all have the same mix.
        let mut mix = vec![Statement::Compute];
        for (statement, weight) in STATEMENTS {
            let is_allowed = match statement {
                Statement::Bundle | Statement::Narrow => !recipe.is_plain,
                // It is init-undef that keeps these off undefined sources, and that runs on SSA form.
                Statement::EarlyClobber => recipe.form == Form::Ssa,
                _ => true,
            };
            if is_allowed {
                mix.extend(std::iter::repeat_n(statement, weight * [0, 1, 1, 4][rng.usize(..4)]));
            }
        }
        let (dialect, lines, variables) = (recipe.dialect, Vec::new(), Vec::new());
        Self { recipe, dialect, rng, mix, lines, variables, registers: 1, block: 0, label_line: 0, blocks: 1 }
    }

    pub fn function(mut self) -> String {
        let Dialect { argument, classes, end, fields, .. } = self.dialect;
        self.lines.push("bb.0:".to_owned());
        self.lines.push(format!("liveins: {argument}\n%0:{} = COPY {argument}", classes[0]));
        for position in 0..self.rng.usize(3..=self.recipe.most_statements / 2) {
            let wanted = if position < 3 { position } else { self.rng.usize(0..5) };
            let width = (0..=wanted).rfind(|&width| !classes[width].is_empty()).expect("every target has integers");
            let value = self.fresh(width);
            self.variables.push(value);
        }
        let count = self.rng.usize(4..self.recipe.most_statements);
        self.statements(count, 0);
        for value in self.variables.clone() {
            self.observe(value);
        }
        self.lines.push(end.to_string());
        let indented = |line: &str| format!("{}{line}\n", if line.starts_with("bb.") { "  " } else { "    " });
        let body: String = self.lines.iter().flat_map(|lines| lines.lines()).map(indented).collect();
        format!("---\nname: f\ntracksRegLiveness: true\nframeInfo:\n  adjustsStack: true\n{fields}body: |\n{body}...\n")
    }

    pub fn statements(&mut self, count: usize, depth: usize) {
        for _ in 0..count {
            let variable = self.pick(|_| true);
            let may_nest = depth < DEEPEST_NEST && self.registers < self.recipe.most_registers;
            match self.mix[self.rng.usize(..self.mix.len())] {
                Statement::Branch if may_nest => self.branch(depth),
                Statement::Loop if may_nest => self.repeat(depth),
                Statement::Call => self.emit(self.dialect.call, POINTER),
                Statement::Store | Statement::Branch | Statement::Loop => self.observe(self.variables[variable]),
                Statement::Bundle => self.bundle(),
                Statement::Load => self.load(variable),
                Statement::Copy => self.copy(variable),
                Statement::Compute => self.compute(variable),
                Statement::EarlyClobber => self.apply_to_vector(self.dialect.early_clobbers),
                Statement::Narrow => self.narrow(variable),
                Statement::Assemble => self.assemble(),
                Statement::Shuffle => self.shuffle(),
                Statement::Undefine => self.undefine_part(),
            }
        }
    }

    /// A variable whose width passes the test.
    pub fn pick(&mut self, test: impl Fn(usize) -> bool) -> usize {
        let fitting: Vec<_> =
            (0..self.variables.len()).filter(|&variable| test(self.variables[variable].width)).collect();
        fitting[self.rng.usize(..fitting.len())]
    }

    pub fn new_value(&mut self, width: usize) -> Value {
        self.registers += 1;
        Value { width, register: self.registers - 1, missing_parts: 0 }
    }

    /// As it stands on the left of its def.
    pub fn declared(&self, value: Value) -> String {
        format!("{value}:{}", self.dialect.classes[value.width])
    }

    pub fn define(&mut self, width: usize, computation: &str) -> Value {
        let value = self.new_value(width);
        self.lines.push(format!("{} = {computation}", self.declared(value)));
        value
    }

    /// Writes a template that has no result.
    pub fn emit(&mut self, template: &str, old: Value) {
        let text = self.fill(template, old);
        self.lines.push(text);
    }

    /// Writes a template whose result is as wide as `old`.
    pub fn apply(&mut self, template: &str, old: Value) -> Value {
        let value = self.new_value(old.width);
        self.emit(&template.replace("{new}", &self.declared(value)), old);
        value
    }

    /// Whatever the holes need computed is written now, and so comes before the text that is returned.
    pub fn fill(&mut self, template: &str, old: Value) -> String {
        let (mut text, mut rest, mut own) = (String::new(), template, [None; 3]);
        while let Some((before, after)) = rest.split_once('{') {
            let (hole, after) = after.split_once('}').expect("each hole is closed");
            text += before;
            text += &match hole {
                "old" => old.to_string(),
                "int" => self.integer().to_string(),
                "any" if self.rng.u8(..4) == 0 => self.undefined_vector(),
                "vec" | "any" => self.vector().to_string(),
                "pair" => self.pair().to_string(),
                "at" if self.rng.u8(..4) == 0 => POINTER.to_string(),
                "at" => self.apply(self.dialect.advance, POINTER).to_string(),
                "k" => self.rng.u8(..).to_string(),
                "offset" => (16 * self.rng.u8(1..16)).to_string(),
                _ => {
                    let number: usize = hole[1..].parse().expect("any other hole is a register of the template's own");
                    own[number].get_or_insert_with(|| self.new_value(0)).to_string()
                }
            };
            rest = after;
        }
        text + rest
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "%{}", self.register)
    }
}
