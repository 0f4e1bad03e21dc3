//! `expand-condsets`: turns each selection into two predicated instructions, and predicates the instructions that
//! compute its sources where it can. Matches `HexagonExpandCondsets`.
//!
//! ```text
//! %1 = A2_addi %0, 1           %3 = A2_paddit %p, %0, 1
//! %3 = C2_mux %p, %1, %2       %3 = A2_tfrf %p, %2, implicit %3(tied-def 0)
//! ```
//!
//! From the first split on, the intervals are stale. Those of the registers involved are computed afresh at the end.

mod fold;
mod join;
mod old_values;
mod reason;

use std::collections::BTreeSet;

use lanescope_analysis::LiveEditor;
use lanescope_machine::Named;
use lanescope_mir::{Inst, InstId, Operand, Position, RegFlags, RegOperand, VReg};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Role, Snapshot};
use rustc_hash::FxHashSet;

use super::predicates::{predicated_opcode, sense_of};
use reason::Expansion;

pub static PASS: Pass = Pass {
    name: "expand-condsets",
    other_names: &["Hexagon Expand Condsets"],
    summary: "Turns each selection into two predicated instructions, and predicates what computes its sources.",
    role: Role::Optimization,
    in_llc: true,
    needs: Form::TwoAddress,
    preserves: Preserves::EVERYTHING,
    run,
};

const SELECTIONS: [&str; 5] = ["C2_mux", "C2_muxii", "C2_muxir", "C2_muxri", "PS_pselect"];

/// Where a selection has its source for each value of the predicate.
const SOURCES: [(usize, bool); 2] = [(2, true), (3, false)];

struct Expander<'a> {
    code: LiveEditor<'a>,
    /// The registers whose operands have changed.
    stale: BTreeSet<VReg>,
    /// The transfers that are the last to read their source.
    last_readers: FxHashSet<InstId>,
    /// The halves of selections whose other source is the result's own register.
    updates: FxHashSet<InstId>,
}

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    snapshot.edit(context.machine, |code, _| {
        let (stale, last_readers, updates) = Default::default();
        Expander { code, stale, last_readers, updates }.run(context)
    })
}

fn is_same_place(a: &RegOperand, b: &RegOperand) -> bool {
    (a.reg, a.sub) == (b.reg, b.sub)
}

impl Expander<'_> {
    fn run(mut self, context: &mut Context) -> Progress {
        let selections = self.all_named(&SELECTIONS);
        for &id in &selections {
            if let Some(joined) = self.join_a_source(id) {
                context.decide(id, || joined)?;
            }
        }
        let last_reads: Vec<_> =
            selections.iter().map(|&id| SOURCES.map(|(index, _)| self.is_last_read(id, index))).collect();
        for (id, last_reads) in selections.into_iter().zip(last_reads) {
            let (first, split) = self.split(id, last_reads);
            context.decide(first, || split)?;
        }
        for id in self.all_named(&["A2_tfrt", "A2_tfrf"]) {
            let (result, source) = (*self.code[id].reg(0), *self.code[id].reg(2));
            if self.last_readers.contains(&id) {
                let (at, folding) = self.fold_source(id);
                context.decide(at, || folding)?;
            } else if is_same_place(&result, &source) {
                self.remove(id);
                context.decide(id, || Expansion::NeedlessTransfer { reg: result.reg })?;
            }
        }
        let stale = std::mem::take(&mut self.stale);
        for &vreg in &stale {
            for id in self.read_old_values(vreg) {
                context.decide(id, || Expansion::KeepsOldValue { vreg })?;
            }
        }
        stale.into_iter().for_each(|vreg| _ = self.code.split_components(vreg));
        Ok(())
    }

    fn all_named(&self, names: &[&str]) -> Vec<InstId> {
        let function = self.code.function();
        let opcodes: Vec<_> = names.iter().map(|name| function.target.opcode_named(name)).collect();
        function
            .all_insts()
            .filter(|&id| opcodes.contains(&function[id].opcode()) && !function.is_bundled(id))
            .collect()
    }

    /// As in LLVM, that is never said of a register with subranges, or of one that a predicated instruction writes next.
    fn is_last_read(&self, id: InstId, index: usize) -> bool {
        let (code, inst) = (&self.code, &self.code[id]);
        let Some((source, vreg)) = inst.reg_at(index).and_then(|source| Some((source, source.reg.virt()?))) else {
            return false;
        };
        let (slot, interval) = (code.slots().of(id), &code[vreg]);
        let next_def =
            interval.main.segments_from(slot.register()).first().and_then(|next| code.slots().inst_at(next.start));
        interval.subranges.is_empty()
            && interval.main.at(slot).killed
            && inst.indexed_regs().all(|(other, operand)| other == index || !is_same_place(operand, source))
            && inst.operands[1..index].iter().filter_map(Operand::reg).all(|earlier| !earlier.is(vreg))
            && next_def.is_none_or(|def| sense_of(&code.machine().target, &code[def]).is_none())
    }

    /// Returns the first of the instructions that take the selection's place.
    fn split(&mut self, id: InstId, last_reads: [bool; 2]) -> (InstId, Expansion) {
        let (target, old) = (&self.code.machine().target, self.code[id].clone());
        let result = *old.reg(0);
        if let (Some(a), Some(b)) = (old.reg_at(2), old.reg_at(3))
            && is_same_place(a, b)
        {
            self.note_registers_of(&old);
            self.code.edit(id, |inst| *inst = Inst::copy(target, result, *a).located_at(&old));
            return (id, Expansion::Copy { result: result.reg, source: a.reg });
        }

        let is_update = old.uses().any(|source| is_same_place(source, &result) && !source.is_undef());
        let transfers = SOURCES.map(|(index, sense)| {
            let plain = match old.operands[index] {
                Operand::Reg(_) if target.name_of(&old) == "PS_pselect" => "A2_tfrp",
                Operand::Reg(_) => "A2_tfr",
                _ => "A2_tfrsi",
            };
            let opcode = predicated_opcode(target, plain, sense).expect("a transfer can be predicated");
            let def = RegOperand { flags: result.flags - RegFlags::DEAD, ..result };
            let operands = [def.into(), old.operands[1].clone(), old.operands[index].clone()];
            self.insert(self.code.function().before(id), Inst::complete(target, opcode, operands).located_at(&old))
        });
        self.remove(id);
        for (transfer, is_last_read) in transfers.into_iter().zip(last_reads) {
            if is_last_read {
                self.last_readers.insert(transfer);
            }
            if is_update {
                self.updates.insert(transfer);
            }
        }
        (transfers[0], Expansion::Split { result: result.reg, predicate: old.reg(1).reg })
    }

    fn insert(&mut self, position: Position, inst: Inst) -> InstId {
        self.note_registers_of(&inst);
        self.code.declare(|function| function.properties.is_ssa = false);
        self.code.insert(position, inst)
    }

    fn remove(&mut self, id: InstId) {
        self.note_registers_of(&self.code[id].clone());
        self.code.remove(id);
    }

    fn note_registers_of(&mut self, inst: &Inst) {
        self.stale.extend(inst.regs().filter_map(|operand| operand.reg.virt()));
    }
}
