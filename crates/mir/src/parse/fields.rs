//! Reads the YAML fields that a [`Function`](crate::Function) models.

use std::ops::Range;
use std::sync::Arc;

use lanescope_target::{Opcode, SubReg};

use super::cursor::Cursor;
use super::entry::{Entry, Scalar};
use super::register_list::PlainRegister;
use super::{Parsed, Parser};
use crate::{
    Constant, Diagnostic, FunctionFlags, InstId, JumpTable, Properties, Reg, Setting, Substitution, TargetInfo, VReg,
    Yaml,
};

/// The fields whose entries name an instruction by its block and offset.
pub(crate) const CALL_NOTES: [&str; 2] = ["callSites", "calledGlobals"];

impl Parser<'_> {
    pub(super) fn fields_before_body(&mut self, fields: &mut Entry, registers: &[PlainRegister]) {
        for (key, flag) in FunctionFlags::KEYS {
            let result = fields.flag(key).map(|is_set| self.function.flags.set(flag, is_set));
            self.report(result);
        }
        let result = fields.alignment("alignment").map(|bytes| self.function.alignment = bytes.unwrap_or(1));
        self.report(result);
        for PlainRegister { id, class, hint } in registers {
            let text = self.cursor.text;
            let result = self.list_register((&text[id.clone()], id), (&text[class.clone()], class), hint);
            self.report(result.map(drop));
        }
        self.each_entry(fields.maps("registers"), Self::register_entry);
        self.each_entry(fields.maps("liveins"), Self::live_in_entry);
        self.each_entry(fields.maps("fixedStack"), |parser, entry| parser.stack_entry(entry, true));
        self.each_entry(fields.maps("stack"), |parser, entry| parser.stack_entry(entry, false));
        self.each_entry([fields.map("frameInfo")], Self::frame_info);
        self.each_entry(fields.maps("constants"), Self::constant_entry);
        self.each_entry(fields.maps("debugValueSubstitutions"), Self::substitution_entry);
        let mut tables = fields.map("jumpTable");
        self.function.jump_table_kind = tables.scalar("kind").map(|kind| kind.text.into());
        self.each_entry(tables.maps("entries"), Self::jump_table_entry);
        if fields.fields.iter().any(|(key, _)| key == "calleeSavedRegisters") {
            let listed = self.each(fields.scalars("calleeSavedRegisters"), Self::physical_register);
            let result = listed.map(|listed| self.function.callee_saved = Some(listed));
            self.report(result);
        }
        let settings = fields.map("machineFunctionInfo").fields.into_iter();
        let settings = settings.map(|(key, value)| (key, self.setting(&value).unwrap_or(Setting::Other(value))));
        self.function.target_info = TargetInfo(Arc::new(settings.collect()));
    }

    pub(super) fn fields_after_body(&mut self, fields: &mut Entry) {
        for key in CALL_NOTES {
            let entries = fields.maps(key);
            if !entries.is_empty() {
                let code: Vec<Vec<_>> =
                    self.function.blocks().iter().map(|&block| self.function.insts(block).collect()).collect();
                self.each_entry(entries, |parser, entry| parser.call_note_entry(key, entry, &code));
            }
        }
        let result = self.properties(fields);
        self.report(result);
        if self.function.all_insts().any(|id| self.function[id].opcode() == Opcode::FAKE_USE) {
            self.function.flags |= FunctionFlags::HAS_FAKE_USES;
        }
    }

    fn each_entry<'e>(
        &mut self,
        entries: impl IntoIterator<Item = Entry<'e>>,
        read: impl Fn(&mut Self, Entry) -> Parsed<()>,
    ) {
        for entry in entries {
            let result = read(self, entry);
            self.report(result);
        }
    }

    /// Reads MIR that stands in a YAML string.
    pub(super) fn within<T>(&mut self, span: &Range<usize>, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let inner = Cursor::new(self.cursor.text, span.clone());
        let outer = std::mem::replace(&mut self.cursor, inner);
        let result = read(self).and_then(|value| self.end_of_line().map(|()| value));
        self.cursor = outer;
        result
    }

    pub(super) fn field<T>(
        &mut self,
        entry: &mut Entry,
        key: &str,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        entry.scalar(key).map(|scalar| self.within(&scalar.span, read)).transpose()
    }

    pub(super) fn each<T>(&mut self, scalars: Vec<Scalar>, read: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        scalars.iter().map(|scalar| self.within(&scalar.span, &read)).collect()
    }

    fn register_entry(&mut self, mut entry: Entry) -> Parsed<()> {
        let ((id, id_span), class) = (entry.id("id")?, entry.required("class")?);
        let hint = entry.scalar("preferred-register").map(|hint| hint.span).unwrap_or_default();
        let vreg = self.list_register((&id.to_string(), &id_span), (&class.text, &class.span), &hint)?;
        self.function[vreg].flags = entry.scalars("flags").into_iter().map(|flag| flag.text.into()).collect();
        Ok(())
    }

    /// `hint` is empty if there is none.
    fn list_register(
        &mut self,
        (id, id_span): (&str, &Range<usize>),
        (class, class_span): (&str, &Range<usize>),
        hint: &Range<usize>,
    ) -> Parsed<VReg> {
        let vreg = self.vreg_named(id, id_span.clone())?;
        if self.undeclared[vreg].is_none() {
            return Err(Diagnostic::new(id_span.clone(), format!("%{id} is listed twice")));
        }
        // A pack does not list banks, so only these say that a word which is no class may be one.
        let may_be_bank = self.function.has(FunctionFlags::REG_BANK_SELECTED | FunctionFlags::LEGALIZED);
        self.declare(vreg, class, may_be_bank, class_span.clone())?;
        if !hint.is_empty() {
            self.function[vreg].hint = self.within(hint, Self::register)?;
        }
        Ok(vreg)
    }

    fn live_in_entry(&mut self, mut entry: Entry) -> Parsed<()> {
        let reg = self.within(&entry.required("reg")?.span, Self::physical_register)?;
        let copy = self.field(&mut entry, "virtual-reg", Self::register)?;
        self.function.live_ins.push((reg, copy.and_then(Reg::virt)));
        Ok(())
    }

    fn constant_entry(&mut self, mut entry: Entry) -> Parsed<()> {
        self.function.constants.push(Constant {
            id: entry.id("id")?.0,
            value: entry.scalar("value").map(|value| value.text).unwrap_or_default().into(),
            alignment: entry.alignment("alignment")?,
            is_target_specific: entry.flag("isTargetSpecific")?,
        });
        Ok(())
    }

    fn substitution_entry(&mut self, mut entry: Entry) -> Parsed<()> {
        self.function.substitutions.push(Substitution {
            from: (entry.number("srcinst")?, entry.number("srcop")?),
            to: (entry.number("dstinst")?, entry.number("dstop")?),
            sub: SubReg(entry.number("subreg")?),
        });
        Ok(())
    }

    fn jump_table_entry(&mut self, mut entry: Entry) -> Parsed<()> {
        let (id, _) = entry.id("id")?;
        let blocks = self.each(entry.scalars("blocks"), Self::block_reference)?;
        self.function.jump_tables.push(JumpTable { id, blocks });
        Ok(())
    }

    /// Nothing for a value of a type that no pass asks about.
    fn setting(&mut self, value: &Yaml) -> Option<Setting> {
        let register = |value: &Yaml| self.target.register_names.find(value.text()?.strip_prefix('$')?);
        if !value.items().is_empty() {
            return value.items().iter().map(register).collect::<Option<_>>().map(Setting::Registers);
        }
        let text = value.text()?;
        match text.bytes().next()? {
            b'$' => register(value).filter(|reg| reg.index() != 0).map(Setting::Register),
            b'%' => {
                let scalar = Scalar::of(self.cursor.text, value.clone())?;
                self.within(&scalar.span, Self::stack_object).ok().map(Setting::Stack)
            }
            _ => crate::yaml::boolean(text).map(Setting::Flag).or(crate::yaml::integer(text).map(Setting::Number)),
        }
    }

    /// `code` has the instructions of each block.
    fn call_note_entry(&mut self, key: &'static str, mut entry: Entry, code: &[Vec<InstId>]) -> Parsed<()> {
        let ((block, _), (offset, span)) = (entry.id("bb")?, entry.id("offset")?);
        let call = code.get(block as usize).and_then(|insts| insts.get(offset as usize)).copied();
        let call = call.ok_or_else(|| Diagnostic::new(span, format!("block {block} has no instruction {offset}")))?;
        self.function.call_notes.push((key, call, entry.fields));
        Ok(())
    }

    /// A file may deny a property that holds, but not claim one that does not.
    fn properties(&mut self, fields: &mut Entry) -> Parsed<()> {
        let function = &self.function;
        let phi = function.all_insts().find(|&id| function[id].is_phi());
        let phi = phi.map(|id| (self.map.insts[id].clone(), "this is a PHI".to_owned()));
        let vreg =
            function.vregs().next().map(|vreg| (self.map.name.clone(), format!("it has {}", function[vreg].name)));

        let tracks_liveness = fields.flag("tracksRegLiveness")?;
        let mut holds = |key: &str, counterexample: Option<(Range<usize>, String)>| match (
            fields.stated_flag(key)?,
            counterexample,
        ) {
            (Some(true), Some((span, fault))) => {
                Err(Diagnostic::new(span, format!("the function says '{key}: true', but {fault}")))
            }
            (stated, counterexample) => Ok(stated.unwrap_or(counterexample.is_none())),
        };
        self.function.properties = Properties {
            is_ssa: holds("isSSA", self.first_def_against_ssa())?,
            no_phis: holds("noPhis", phi)?,
            no_vregs: holds("noVRegs", vreg)?,
            tracks_liveness,
        };
        Ok(())
    }

    fn first_def_against_ssa(&self) -> Option<(Range<usize>, String)> {
        let function = &self.function;
        let mut defined = cranelift_entity::EntitySet::with_capacity(function.vregs().len());
        for id in function.all_insts().filter(|&id| !function[id].is_debug()) {
            for def in function[id].defs() {
                let Some(vreg) = def.reg.virt() else { continue };
                let is_first = defined.insert(vreg);
                if !is_first || def.sub.is_part() {
                    let fault = if is_first { "is defined in part" } else { "is defined twice" };
                    return Some((self.map.insts[id].clone(), format!("{} {fault}", function[vreg].name)));
                }
            }
        }
        None
    }
}
