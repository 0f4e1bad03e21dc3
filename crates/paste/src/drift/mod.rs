//! Makes a function from another release one that LLVM 22 would read.
//!
//! No text says which release printed it, so each repair answers one thing that LLVM 22 would refuse or misread, and
//! leaves a function of LLVM 22 alone.

pub(crate) mod fields;
mod inline_asm;
pub(crate) mod literals;
pub(crate) mod masks;
pub(crate) mod names;
mod operands;

use std::ops::Range;

use lanescope_machine::repair::Repair;
use lanescope_mir::{Diagnostic, Function, Inst, InstFlags, InstId, Place, SourceMap};
use lanescope_target::{OpaqueRole, Opcode};
use lanescope_targets::hooks_for;
use rustc_hash::FxHashSet;

use crate::note::{NoteKind, Notes};

/// The instruction under repair.
struct Site<'a> {
    function: &'a mut Function,
    id: InstId,
    span: Range<usize>,
    notes: &'a mut Notes,
}

impl Site<'_> {
    fn inst(&self) -> &Inst {
        &self.function[self.id]
    }

    fn name(&self) -> String {
        self.function.opcode_name(self.id).to_owned()
    }

    fn edit<T>(&mut self, change: impl FnOnce(&mut Inst) -> T) -> T {
        self.function.edit(self.id, change)
    }

    fn note(&mut self, kind: NoteKind, message: impl Into<String>) {
        self.notes.add(kind, self.span.clone(), message);
    }

    /// Runs `work`, and notes each change that it tells of.
    fn repair<T>(&mut self, work: impl FnOnce(&mut Repair) -> T) -> T {
        let mut note = |message: String| self.notes.add(NoteKind::Repaired, self.span.clone(), message);
        work(&mut Repair { function: self.function, id: self.id, note: &mut note })
    }

    /// `count` opcodes are unknown so far. Looking for the nearest name takes long, and only the first few are of use.
    fn warn_of_opcode(&mut self, count: usize) {
        if count > 10 {
            return self.note(NoteKind::Warning, "more opcodes are unknown, and opaque");
        }
        let name = self.name();
        let nearest =
            self.function.target.opcode_names.nearest(&name).map(|nearest| format!(" (did you mean '{nearest}'?)"));
        self.note(
            NoteKind::Warning,
            format!("unknown opcode '{name}'{}: it is opaque, with side effects", nearest.unwrap_or_default()),
        );
    }

    fn make_opaque(&mut self) {
        let inst = self.inst();
        let after_terminator = self.function.previous(self.id).is_some_and(|id| self.function[id].is_terminator());
        let role = if inst.operands.iter().any(|operand| operand.block().is_some())
            && inst.defs().all(|def| def.is_implicit())
        {
            OpaqueRole::Branch
        } else if after_terminator || inst.is_terminator() {
            OpaqueRole::Terminator
        } else if inst.masks().next().is_some() {
            OpaqueRole::Call
        } else {
            OpaqueRole::Plain
        };
        let opcode = Opcode::opaque(&self.name(), role);
        self.repair(|repair| repair.set_opcode(opcode));
    }
}

/// In a whole dump, operands that do not fit their opcode are another release's, and not a slip of the hand.
/// Gives the instructions that have gained explicit operands.
pub(crate) fn repair(
    function: &mut Function,
    map: &SourceMap,
    is_whole_dump: bool,
    notes: &mut Notes,
) -> Result<Vec<InstId>, Diagnostic> {
    literals::repair_function(function, notes);
    repair_blocks(function, map, notes);
    let (hooks, mut unknown, mut repaired) = (hooks_for(&function.target), FxHashSet::default(), Vec::new());
    for id in function.all_insts().collect::<Vec<_>>() {
        let mut site = Site { function, id, span: map.span(Place::Inst(id)), notes };
        let stated_operands = site.inst().explicit_operand_count();
        let written_as = site.inst().opcode().is_opaque().then(|| site.name());
        if written_as.is_some() && (unknown.contains(&site.inst().opcode()) || !site.repair(names::rename_opcode)) {
            if unknown.insert(site.inst().opcode()) {
                site.warn_of_opcode(unknown.len());
            }
            site.make_opaque();
        }
        if site.inst().is_inline_asm() {
            inline_asm::repair(&mut site)?;
        } else if !site.repair(|repair| operands::fit(repair, hooks, written_as.as_deref())) && is_whole_dump {
            site.note(
                NoteKind::Warning,
                format!("{} has other operands in LLVM 22: it is opaque, with side effects", site.name()),
            );
            site.make_opaque();
        }
        if site.inst().explicit_operand_count() > stated_operands && !site.inst().is_inline_asm() {
            repaired.push(id);
        }
        literals::repair_inst(&mut site);
        if site.inst().flags.contains(InstFlags::LIVE_RANGE_SPLIT) {
            site.edit(|inst| inst.flags.remove(InstFlags::LIVE_RANGE_SPLIT));
            site.note(NoteKind::Repaired, "LLVM 22 has no flag 'lr-split', so it is dropped");
        }
    }
    Ok(repaired)
}

fn repair_blocks(function: &mut Function, map: &SourceMap, notes: &mut Notes) {
    for id in function.blocks().to_vec() {
        let (block, span) = (&mut function[id], map.span(Place::Block(id)));
        let mut note = |message: &str| notes.add(NoteKind::Repaired, span.clone(), message);
        if block.has_attribute("max-bytes-for-alignment") {
            block.attributes.retain(|attribute| !attribute.starts_with("max-bytes-for-alignment"));
            note("LLVM 22 has no block attribute 'max-bytes-for-alignment', so it is dropped");
        }
        for attribute in block.attributes.iter_mut().filter(|attribute| *attribute == "address-taken") {
            attribute.insert_str(0, "machine-block-");
            note("'address-taken' is 'machine-block-address-taken' in LLVM 22");
        }
    }
}
