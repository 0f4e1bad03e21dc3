//! The statements that read and write variables.

use crate::Form;
use crate::writer::{Value, Writer};

impl Writer {
    pub fn integer(&mut self) -> Value {
        let variable = self.pick(|width| width == 0);
        self.variables[variable]
    }

    /// A vector variable, or one part of a tuple.
    pub fn vector(&mut self) -> Value {
        let variable = self.pick(|width| width > 0);
        let value = self.variables[variable];
        let part = self.some_part(value);
        self.read_part(value, part)
    }

    pub fn pair(&mut self) -> Value {
        if self.rng.bool() {
            return self.partly_defined(2);
        }
        let variable = self.pick(|width| width == 2);
        self.variables[variable]
    }

    fn parts(&self, width: usize) -> &'static [&'static str] {
        &self.dialect.parts[..width.min(self.dialect.parts.len())]
    }

    fn some_part(&mut self, value: Value) -> &'static str {
        let parts = self.parts(value.width);
        parts[self.rng.usize(..parts.len())]
    }

    fn bit_of(&self, part: &str) -> u8 {
        1 << self.dialect.parts.iter().position(|&known| known == part).expect("it is one of the dialect's")
    }

    /// Past SSA form no pass marks the reads of a part that has no def, and llc's verifier wants them marked.
    fn part_operand(&self, value: Value, part: &str) -> String {
        let flag = if value.missing_parts & self.bit_of(part) != 0 { "undef " } else { "" };
        format!("{flag}{value}.{part}")
    }

    fn write_in_place(&mut self, variable: usize, part: &str, computation: &str) {
        self.lines.push(format!("{}.{part} = {computation}", self.variables[variable]));
        self.variables[variable].missing_parts &= !self.bit_of(part);
    }

    /// A vector is its own only part.
    fn read_part(&mut self, value: Value, part: &str) -> Value {
        if value.width == 1 { value } else { self.define(1, &format!("COPY {}", self.part_operand(value, part))) }
    }

    fn assign_part(&mut self, variable: usize, part: &str, vector: Value) {
        let old = self.variables[variable];
        if old.width == 1 {
            self.variables[variable] = vector;
        } else if self.recipe.form == Form::Ssa {
            self.variables[variable] =
                self.define(old.width, &format!("INSERT_SUBREG {old}, {vector}, %subreg.{part}"));
        } else {
            self.write_in_place(variable, part, &format!("COPY {vector}"));
        }
    }

    /// As an operand. Only SSA form has a whole `IMPLICIT_DEF`, since `processimpdefs` turns those into flags.
    pub fn undefined_vector(&mut self) -> String {
        if self.recipe.form == Form::Ssa {
            return self.define(1, "IMPLICIT_DEF").to_string();
        }
        let value = self.new_value(1);
        format!("undef {}", self.declared(value))
    }

    /// A value that depends on no variable.
    pub fn fresh(&mut self, width: usize) -> Value {
        if !self.recipe.is_plain && self.recipe.form == Form::Ssa && width > 0 && self.rng.u8(..8) == 0 {
            return self.define(width, "IMPLICIT_DEF");
        }
        let is_constant = width < 2 && self.rng.u8(..3) == 0;
        let template = if is_constant { self.dialect.constants[width] } else { self.dialect.loads[width] };
        self.apply(template, Value { width, register: 0, missing_parts: 0 })
    }

    /// Stores a value. Of a tuple it may store one part only, so that the others die earlier.
    pub fn observe(&mut self, mut value: Value) {
        if value.width > 1 && self.rng.u8(..3) == 0 {
            let part = self.some_part(value);
            value = self.read_part(value, part);
        }
        self.emit(self.dialect.stores[value.width], value);
    }

    pub fn load(&mut self, variable: usize) {
        let old = self.variables[variable];
        let lane_load = self.dialect.lane_loads[old.width];
        let value =
            if !lane_load.is_empty() && self.rng.bool() { self.apply(lane_load, old) } else { self.fresh(old.width) };
        self.variables[variable] = value;
    }

    pub fn copy(&mut self, variable: usize) {
        let old = self.variables[variable];
        if old.width > 1 && self.rng.bool() {
            // In place, one part may go straight to another of the same tuple, or to itself.
            if self.recipe.form != Form::Ssa && self.rng.bool() {
                let (to, from) = (self.some_part(old), self.some_part(old));
                return self.write_in_place(variable, to, &format!("COPY {}", self.part_operand(old, from)));
            }
            let (part, vector) = (self.some_part(old), self.vector());
            return self.assign_part(variable, part, vector);
        }
        let twin = self.pick(|width| width == old.width);
        self.variables[variable] = self.define(old.width, &format!("COPY {}", self.variables[twin]));
    }

    pub fn compute(&mut self, variable: usize) {
        let kind = self.variables[variable].width.min(1);
        self.update(variable, &[self.dialect.sums[kind], self.dialect.updates[kind]]);
    }

    pub fn narrow(&mut self, variable: usize) {
        self.update(variable, self.dialect.narrow[self.variables[variable].width.min(1)]);
    }

    pub fn apply_to_vector(&mut self, templates: &[&str]) {
        let variable = self.pick(|width| width > 0);
        self.update(variable, templates);
    }

    /// Applies one of the templates, if there are any, to an integer, a vector, or one part of a tuple.
    fn update(&mut self, variable: usize, templates: &[&str]) {
        let Some(template) = self.rng.choice(templates) else { return };
        let old = self.variables[variable];
        if old.width == 0 {
            self.variables[variable] = self.apply(template, old);
            return;
        }
        let part = self.some_part(old);
        let source = self.read_part(old, part);
        let vector = self.apply(template, source);
        self.assign_part(variable, part, vector);
    }

    pub fn assemble(&mut self) {
        let variable = self.pick(|width| width > 1);
        self.variables[variable] = self.partly_defined(self.variables[variable].width);
    }

    fn partly_defined(&mut self, width: usize) -> Value {
        let mut sources = Vec::new();
        for _ in self.parts(width) {
            sources.push(if self.rng.u8(..8) == 0 { self.undefined_vector() } else { self.vector().to_string() });
        }
        self.sequence(width, &sources)
    }

    fn sequence(&mut self, width: usize, sources: &[String]) -> Value {
        let parts = sources.iter().zip(self.parts(width)).map(|(source, part)| format!("{source}, %subreg.{part}"));
        let mut value = self.define(width, &format!("REG_SEQUENCE {}", parts.collect::<Vec<_>>().join(", ")));
        for (place, source) in sources.iter().enumerate() {
            value.missing_parts |= u8::from(source.starts_with("undef ")) << place;
        }
        value
    }

    /// Two parts of a tuple trade places, and a third may be lost.
    pub fn shuffle(&mut self) {
        let variable = self.pick(|width| width > 1);
        let old = self.variables[variable];
        let mut sources: Vec<_> = self.parts(old.width).iter().map(|part| self.part_operand(old, part)).collect();
        let [first, second, third] = [(); 3].map(|()| self.rng.usize(..sources.len()));
        sources.swap(first, second);
        if self.rng.u8(..4) == 0 {
            sources[third] = self.undefined_vector();
        }
        let value = self.sequence(old.width, &sources);
        let twin = self.pick(|width| width == old.width);
        self.variables[twin] = value;
    }

    pub fn undefine_part(&mut self) {
        let variable = self.pick(|width| width > 1);
        let old = self.variables[variable];
        let part = self.some_part(old);
        if self.recipe.form == Form::Ssa {
            let undefined = self.define(1, "IMPLICIT_DEF");
            self.assign_part(variable, part, undefined);
        } else {
            self.write_in_place(variable, part, "IMPLICIT_DEF");
        }
    }

    /// Two stores, or one tied update. Either means the same whether a bundle's members run in order or at once.
    pub fn bundle(&mut self) {
        // The header repeats the def, which SSA form does not allow.
        if self.dialect.ties_bundles && self.recipe.form != Form::Ssa && self.rng.bool() {
            let (variable, result) = (self.pick(|width| width == 1), self.new_value(1));
            let old = self.variables[variable];
            let update = self.fill(&self.dialect.updates[1].replace("{new}", &result.to_string()), old);
            let tie = vec![format!("implicit-def {}", self.declared(result)), format!("implicit {old}(tied-def 0)")];
            self.write_bundle(tie, &[update]);
            self.variables[variable] = result;
            return;
        }
        let widest = self.dialect.widest_in_bundle;
        let stores = [(); 2].map(|()| {
            let variable = self.pick(|width| width <= widest);
            self.fill(self.dialect.stores[self.variables[variable].width], self.variables[variable])
        });
        self.write_bundle(Vec::new(), &stores);
    }

    /// Adds to `header` each register that a member reads.
    fn write_bundle(&mut self, mut header: Vec<String>, members: &[String]) {
        for operand in members.iter().flat_map(|member| member.split(", ")) {
            let name = operand.rsplit(' ').next().unwrap_or_default();
            let read = format!("implicit {name}");
            let is_listed = header.iter().any(|listed| listed.split('(').next() == Some(&read));
            if name.starts_with(['%', '$']) && name != "$noreg" && !is_listed {
                header.push(read);
            }
        }
        self.lines.push(format!("BUNDLE {} {{\n  {}\n}}", header.join(", "), members.join("\n  ")));
    }
}
