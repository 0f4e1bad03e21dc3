//! Reads the YAML fields that a [`Function`](crate::Function) models.

use std::ops::Range;
use std::sync::Arc;

use super::cursor::Cursor;
use super::register_list::PlainRegister;
use super::{Parsed, Parser};
use crate::{Diagnostic, JumpTable, Properties, Reg, StackRef, VReg, Yaml};

/// The fields whose entries name an instruction by its block and offset.
pub(crate) const CALL_NOTES: [&str; 2] = ["callSites", "calledGlobals"];

type Scalar<'y> = (&'y str, Range<usize>);

impl Parser<'_> {
    pub(super) fn fields_before_body(&mut self, registers: &[PlainRegister]) {
        // A pack does not list banks, so only these say that a word which is no class may be one.
        let may_be_bank = ["regBankSelected", "legalized"].iter().any(|key| self.function.header.fields.is_true(key));
        let text = self.cursor.text;
        let scalar = |span: &Range<usize>| (&text[span.clone()], span.clone());
        self.vregs.reserve(registers.len());
        for PlainRegister { id, class, hint } in registers {
            let hint = (!hint.is_empty()).then(|| scalar(hint));
            let result = self.list_register(scalar(id), Ok(scalar(class)), hint, may_be_bank);
            self.report(result.map(drop));
        }
        self.each_entry("registers", |parser, entry| parser.register_entry(entry, may_be_bank));
        self.each_entry("liveins", Self::live_in_entry);
        self.each_entry("fixedStack", |parser, entry| parser.stack_entry(entry, true));
        self.each_entry("stack", |parser, entry| parser.stack_entry(entry, false));
        let tables = self.function.setting("jumpTable", "entries").cloned();
        for entry in tables.as_ref().map_or(&[][..], Yaml::items) {
            let result = self.jump_table_entry(entry);
            self.report(result);
        }
    }

    pub(super) fn fields_after_body(&mut self) {
        for key in CALL_NOTES {
            self.each_entry(key, |parser, entry| parser.call_note_entry(key, entry));
        }
        let result = self.properties();
        self.report(result);
    }

    /// Takes the entries of a list out of the header, which keeps an empty list to mark the field's place.
    fn each_entry(&mut self, key: &str, read: impl Fn(&mut Self, &Yaml) -> Parsed<()>) {
        let entries = Arc::make_mut(&mut self.function.header).fields.take_items(key);
        for entry in &entries {
            let result = read(self, entry);
            self.report(result);
        }
    }

    fn scalar<'y>(&self, value: &'y Yaml) -> Option<Scalar<'y>> {
        let Yaml::Scalar { text, offset, .. } = value else { return None };
        let as_written = self.cursor.text.get(*offset..).is_some_and(|rest| rest.starts_with(text));
        Some((text, *offset..offset + if as_written { text.len() } else { 0 }))
    }

    fn optional<'y>(&self, entry: &'y Yaml, key: &str) -> Option<Scalar<'y>> {
        self.scalar(entry.get(key)?).filter(|(text, _)| !text.is_empty())
    }

    fn required<'y>(&self, entry: &'y Yaml, key: &str) -> Parsed<Scalar<'y>> {
        self.optional(entry, key).ok_or_else(|| {
            let mut scalars = entry.entries().iter().map(|(_, value)| value).chain([entry]);
            let near = scalars.find_map(|value| self.scalar(value)).map_or(self.map.name.clone(), |(_, span)| span);
            Diagnostic::new(near, format!("this entry needs the field '{key}'"))
        })
    }

    fn required_number(&self, entry: &Yaml, key: &str) -> Parsed<(u32, Range<usize>)> {
        let (text, span) = self.required(entry, key)?;
        let number = text.parse().ok().filter(|&number| number <= i32::MAX as u32);
        number
            .map(|number| (number, span.clone()))
            .ok_or_else(|| Diagnostic::new(span, format!("'{key}' must be a number")))
    }

    /// Reads MIR that stands in a YAML string.
    fn within<T>(&mut self, (_, span): Scalar, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let inner = Cursor::new(self.cursor.text, span);
        let outer = std::mem::replace(&mut self.cursor, inner);
        let result = read(self).and_then(|value| self.end_of_line().map(|()| value));
        self.cursor = outer;
        result
    }

    fn register_entry(&mut self, entry: &Yaml, may_be_bank: bool) -> Parsed<()> {
        let (id, class) = (self.required(entry, "id")?, self.required(entry, "class"));
        let vreg = self.list_register(id, class, self.optional(entry, "preferred-register"), may_be_bank)?;
        self.function[vreg].flags = entry.items_at("flags").iter().filter_map(Yaml::text).map(Arc::from).collect();
        Ok(())
    }

    fn list_register(
        &mut self,
        (id, span): Scalar,
        class: Parsed<Scalar>,
        hint: Option<Scalar>,
        may_be_bank: bool,
    ) -> Parsed<VReg> {
        let vreg = self.vreg_named(id, span.clone())?;
        if self.undeclared[vreg].is_none() {
            return Err(Diagnostic::new(span, format!("%{id} is listed twice")));
        }
        let (class, span) = class?;
        self.declare(vreg, class, may_be_bank, span)?;
        if let Some(hint) = hint {
            self.function[vreg].hint = self.within(hint, Self::register)?;
        }
        Ok(vreg)
    }

    fn live_in_entry(&mut self, entry: &Yaml) -> Parsed<()> {
        let reg = self.within(self.required(entry, "reg")?, Self::physical_register)?;
        let copy = self.optional(entry, "virtual-reg").map(|copy| self.within(copy, Self::register)).transpose()?;
        self.function.live_ins.push((reg, copy.and_then(Reg::virt)));
        Ok(())
    }

    fn stack_entry(&mut self, entry: &Yaml, fixed: bool) -> Parsed<()> {
        let (id, span) = self.required_number(entry, "id")?;
        let object = StackRef { fixed, id };
        if self.function.frame.get(object).is_some() {
            return Err(Diagnostic::new(span, format!("{object} is listed twice")));
        }
        self.function.frame.insert(object, entry.clone());
        Ok(())
    }

    fn jump_table_entry(&mut self, entry: &Yaml) -> Parsed<()> {
        let (id, _) = self.required_number(entry, "id")?;
        let names: Vec<_> = entry.items_at("blocks").iter().filter_map(|block| self.scalar(block)).collect();
        let blocks = names.into_iter().map(|name| self.within(name, Self::block_reference)).collect::<Parsed<_>>()?;
        self.function.jump_tables.push(JumpTable { id, blocks });
        Ok(())
    }

    fn call_note_entry(&mut self, key: &'static str, entry: &Yaml) -> Parsed<()> {
        let ((block, _), (offset, span)) = (self.required_number(entry, "bb")?, self.required_number(entry, "offset")?);
        let function = &mut self.function;
        let call = function.blocks().get(block as usize).and_then(|&block| function.insts(block).nth(offset as usize));
        let call = call.ok_or_else(|| Diagnostic::new(span, format!("block {block} has no instruction {offset}")))?;
        function.call_notes.push((key, call, entry.clone()));
        Ok(())
    }

    /// A file may deny a property that holds, but not claim one that does not.
    fn properties(&mut self) -> Parsed<()> {
        let function = &self.function;
        let fields = &function.header.fields;
        let not_ssa = function.vregs().find_map(|vreg| {
            let mut defs = function.defs_of(vreg).enumerate();
            let (earlier, (id, ..)) = defs.find(|(earlier, (.., def))| *earlier > 0 || def.sub.is_part())?;
            let fault = if earlier > 0 { "is defined twice" } else { "is defined in part" };
            Some((self.map.insts[id].clone(), format!("{} {fault}", function[vreg].name)))
        });
        let phi = function.all_insts().find(|&id| function[id].is_phi());
        let phi = phi.map(|id| (self.map.insts[id].clone(), "this is a PHI".to_owned()));
        let vreg =
            function.vregs().next().map(|vreg| (self.map.name.clone(), format!("it has {}", function[vreg].name)));

        let holds =
            |key: &str, counterexample: Option<(Range<usize>, String)>| match (fields.bool_at(key), counterexample) {
                (Some(true), Some((span, fault))) => {
                    Err(Diagnostic::new(span, format!("the function says '{key}: true', but {fault}")))
                }
                (stated, counterexample) => Ok(stated.unwrap_or(counterexample.is_none())),
            };
        self.function.properties = Properties {
            is_ssa: holds("isSSA", not_ssa)?,
            no_phis: holds("noPhis", phi)?,
            no_vregs: holds("noVRegs", vreg)?,
            tracks_liveness: fields.is_true("tracksRegLiveness"),
        };
        Ok(())
    }
}
