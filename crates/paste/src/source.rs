//! A well-formed MIR file that was made from a paste, and the parsing of its functions.

use std::sync::Arc;

use lanescope_machine::Machine;
use lanescope_mir::{
    Diagnostic, Function, FunctionSource, InstId, IrFunction, Leniency, MirFile, NameKind, Place, RegMask, SourceMap,
    Violation,
};
use lanescope_target::{OpcodeFlags, Target};

use crate::dump::{self, Margins};
use crate::note::{Note, NoteKind, Notes};
use crate::text::Text;
use crate::{drift, incoming};

pub struct Source<'a> {
    text: Text<'a>,
    form: Form,
}

pub(crate) enum Form {
    File,
    /// Blocks or instructions that stood alone.
    Fragment(Margins),
    Dump(DumpFacts),
}

/// What a log knows about one of its dumps.
pub(crate) struct DumpFacts {
    pub margins: Margins,
    pub has_footer: bool,
    pub has_frame_layout: bool,
    /// The objects with this id and higher came with register allocation.
    pub first_spill_slot: Option<u32>,
    /// So many objects were there in SSA form already, and are no spill slots.
    pub ssa_objects: u32,
    pub ir: IrFunction,
    pub notes: Vec<Note>,
}

pub struct Parsed {
    pub function: Function,
    pub machine: Machine,
    pub source_map: SourceMap,
    pub notes: Vec<Note>,
    pub guesses: Guesses,
    /// Set for a dump that stops before the function does.
    pub truncation: Option<Violation>,
}

/// What the text does not say and the reader has supplied, so that no verdict may rest on it.
#[derive(Clone, Debug, Default)]
pub struct Guesses {
    /// The call masks that stand for shortened ones.
    pub masks: Vec<RegMask>,
    /// The instructions that were given explicit operands which the text does not have.
    pub repaired: Vec<InstId>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(text: Text<'a>, form: Form) -> Self {
        Self { text, form }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text.string
    }

    pub(crate) fn file(&self, notes: &mut Notes) -> MirFile {
        let mut file = self.documents();
        if let Some(ir) = &mut file.ir {
            drift::literals::repair_ir(&mut ir.text, notes);
        }
        file
    }

    /// The file's functions, not yet parsed.
    pub fn documents(&self) -> MirFile {
        let mut file = MirFile::read(self.text());
        self.translate(&mut file.diagnostics);
        if let (Form::Dump(facts), [function]) = (&self.form, &mut *file.functions) {
            function.header.ir = facts.ir.clone();
        }
        file
    }

    /// Whether the text is a file, which can be taken to say all that there is to say about its machine.
    pub fn is_file(&self) -> bool {
        matches!(self.form, Form::File)
    }

    pub fn margins(&self) -> Option<&Margins> {
        match &self.form {
            Form::File => None,
            Form::Fragment(margins) | Form::Dump(DumpFacts { margins, .. }) => Some(margins),
        }
    }

    fn translate(&self, diagnostics: &mut [Diagnostic]) {
        diagnostics.iter_mut().for_each(|diagnostic| diagnostic.span = self.text.origin.span(diagnostic.span.clone()));
    }

    /// `source` is a function of this file. Fails on syntax errors only: the function has yet to be verified.
    pub fn parse(
        &self,
        source: &FunctionSource,
        target: Arc<Target>,
        machine_for: impl FnOnce(&Function) -> Machine,
    ) -> Result<Parsed, Vec<Diagnostic>> {
        let (mut notes, mut guesses) = (Notes::default(), Guesses::default());
        let (mut function, mut source_map) =
            self.repaired(source, target, &mut notes, &mut guesses).map_err(|mut errors| {
                self.translate(&mut errors);
                errors
            })?;
        let machine = machine_for(&function);
        if let Form::Fragment(_) = self.form {
            incoming::supply(&mut function, &machine, &mut notes);
        }
        source_map.translate(|span| self.text.origin.span(span));
        notes.0.iter_mut().for_each(|note| note.span = self.text.origin.span(note.span.clone()));

        let mut truncation = None;
        if let Form::Dump(facts) = &self.form {
            notes.0.splice(0..0, facts.notes.iter().cloned());
            truncation = (!facts.has_footer && !looks_whole(&function, &facts.margins)).then(|| Violation {
                place: function.all_insts().last().map_or(Place::Function, Place::Inst),
                message: "the dump is truncated: it stops before the function does".to_owned(),
            });
        }
        Ok(Parsed { function, machine, source_map, notes: notes.0, guesses, truncation })
    }

    fn repaired(
        &self,
        source: &FunctionSource,
        target: Arc<Target>,
        notes: &mut Notes,
        guesses: &mut Guesses,
    ) -> Result<(Function, SourceMap), Vec<Diagnostic>> {
        let pack = target.pack.clone();
        // The key was reshaped for LLVM 22, and `llc` always prints it.
        let mut is_older =
            source.header.fields.get("frameInfo").and_then(|frame| frame.get("savePoint")?.text()).is_some();
        let mut fields = source.header.fields.clone();
        drift::fields::repair_keys(&mut fields, notes);
        let states_frame = fields.get("frameInfo").is_some();
        let mut rename = |kind, name: &str, span| {
            is_older |= kind == NameKind::CallMask;
            let current = drift::names::current(&pack, kind, name)?;
            notes.add(NoteKind::Repaired, span, format!("the {kind} '{name}' is '{current}' in LLVM 22"));
            Some(current)
        };
        let leniency = Leniency { rename: &mut rename, allows_classless: matches!(self.form, Form::Fragment(_)) };
        let (mut function, map) = source.parse_with(self.text(), target, fields, Some(leniency))?;

        if states_frame {
            drift::fields::repair_adjusts_stack(&mut function, notes);
        }
        if is_older {
            drift::masks::restore_older(&mut function, notes);
        }
        if is_older || !self.is_file() {
            drift::masks::widen_foreign_live_ins(&mut function, notes);
        }
        if !self.is_file() {
            let is_allocated_later = matches!(self.form, Form::Dump(DumpFacts { first_spill_slot: Some(_), .. }));
            guesses.masks = dump::name_masks(&mut function, &map, is_allocated_later, notes);
        }
        let is_whole_dump = matches!(self.form, Form::Dump(DumpFacts { has_footer: true, .. }));
        guesses.repaired = drift::repair(&mut function, &map, is_whole_dump, notes).map_err(|error| vec![error])?;
        match &self.form {
            Form::File => {}
            Form::Fragment(_) => {
                incoming::infer_classes(&mut function, &map, notes)?;
                dump::infer_frame(&mut function, None);
            }
            Form::Dump(facts) => dump::infer_frame(&mut function, Some(facts)),
        }
        Ok((function, map))
    }
}

/// People often leave out a dump's last line.
fn looks_whole(function: &Function, margins: &Margins) -> bool {
    let last = function.blocks().last().and_then(|&block| function.last_inst(block));
    let ends = |id| function.bundle(id).any(|id| function[id].has(OpcodeFlags::BARRIER | OpcodeFlags::RETURN));
    !margins.lacks_blocks && last.is_some_and(ends)
}
