//! `peephole-opt`, as far as it concerns copies: makes each read its value from nearer to where it was computed.
//!
//! ```text
//! %2 = REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub1
//! %3 = COPY %2.sub1                                        becomes  %3 = COPY %1
//! ```
//!
//! What is bypassed stays for `dead-mi-elimination`. `llc`'s pass also folds compares, immediates and loads.

mod origin;
mod reason;
mod search;

use cranelift_entity::EntitySet;
use lanescope_mir::{Function, Inst, InstId, Operand, Reg, RegFlags, RegOperand, VReg};
use lanescope_pass::{Context, Form, Halt, Pass, Preserves, Progress, Role, Snapshot};
use lanescope_target::{Opcode, OpcodeFlags, SubReg};
use rustc_hash::FxHashMap;

use origin::{Origin, Value, part_of, value_read};
use reason::Rewrite;
use search::{Destination, Search, Source};

pub static PASS: Pass = Pass {
    name: "peephole-opt",
    other_names: &["PeepholeOptimizerPass", "Peephole Optimizations"],
    summary: "Makes each copy read its value from further up a chain of copies and tuples, within one register file.",
    role: Role::Optimization,
    in_llc: true,
    needs: Form::Ssa,
    preserves: Preserves::CONTROL_FLOW,
    run,
};

/// A target's own instructions that only move values, and that the coalescer cannot see through.
const MOVES: OpcodeFlags = OpcodeFlags::BITCAST
    .union(OpcodeFlags::LIKE_REG_SEQUENCE)
    .union(OpcodeFlags::LIKE_INSERT_SUBREG)
    .union(OpcodeFlags::LIKE_EXTRACT_SUBREG);

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    (snapshot.slots, snapshot.knows_kills) = (None, false);
    let function = &mut snapshot.function;
    let search = Search::new(function, context.machine);
    let dominators = snapshot.control_flow.dominators(function);
    let mut peephole = Peephole { function, context, search, prolonged: EntitySet::new() };
    for block in peephole.function.blocks().to_vec().into_iter().filter(|&block| dominators.is_reachable(block)) {
        let mut first_copies = FxHashMap::default();
        for id in peephole.function.insts(block).collect::<Vec<_>>() {
            if peephole.function.is_bundled(id) {
                continue;
            }
            if peephole.function[id].has(MOVES) {
                peephole.replace_move(id)?;
            } else if !peephole.rewrite_sources(id)? && peephole.function[id].is_copy() {
                peephole.drop_if_repeated(id, &mut first_copies)?;
            }
        }
    }
    Ok(())
}

struct Peephole<'a, 'c> {
    function: &'a mut Function,
    context: &'a mut Context<'c>,
    search: Search<'c>,
    /// The registers that have gained a reader, and so lost their kill flags.
    prolonged: EntitySet<VReg>,
}

impl Peephole<'_, '_> {
    /// Says whether any source changed.
    fn rewrite_sources(&mut self, id: InstId) -> Result<bool, Halt> {
        let mut changed = false;
        for (index, old, destination) in copied_values(self.function, &self.function[id]) {
            if self.search.stops_at(old) && matches!(self.search.step(self.function, old), Some(Origin::Value(_))) {
                self.context.decide(id, || Rewrite::StoppedAtExtract { extract: old })?;
            }
            // As in llc, a copy that the coalescer understands is not worth new PHIs.
            let Some(Origin::Value(new)) = self.search.above(self.function, old, destination) else { continue };
            let (operand, target) = (self.read(new), &self.context.machine.target);
            self.function.edit(id, |inst| match inst.opcode() {
                Opcode::EXTRACT_SUBREG if operand.sub.is_part() => {
                    *inst.reg_mut(index) = operand.part(SubReg::WHOLE);
                    inst.operands[index + 1] = Operand::number(operand.sub.0.into());
                }
                Opcode::EXTRACT_SUBREG => *inst = Inst::copy(target, *inst.reg(0), operand).located_at(inst),
                _ => *inst.reg_mut(index) = operand,
            });
            changed = true;
            self.context.decide(id, || Rewrite::SourceRewritten { old, new })?;
        }
        Ok(changed)
    }

    /// Replaces a move between register files by a `COPY` for each result, if they all started in the right file.
    fn replace_move(&mut self, id: InstId) -> Progress {
        let (function, search) = (&*self.function, &mut self.search);
        let found = function[id].defs().filter(|def| !def.is_dead()).map(|def| {
            let (result, mut phis) = (def.reg.virt()?, Vec::new());
            let destination = Destination { class: function.class(result), part: SubReg::WHOLE, through_phi: false };
            let source = search.on_every_path(function, (result, SubReg::WHOLE), destination, &mut phis)?;
            Some((result, source, phis.len()))
        });
        let is_read_anyway =
            |def: &RegOperand| def.is_dead() && def.reg.virt().is_some_and(|vreg| function.mentions(vreg).len() > 1);
        let Some(found) = found
            .collect::<Option<Vec<_>>>()
            .filter(|found| !found.is_empty() && !function[id].defs().any(is_read_anyway))
        else {
            return Ok(());
        };

        let mut decisions = Vec::new();
        for (result, source, phis) in found {
            let source = self.realize(source);
            let from = self.read(source);
            let copy =
                Inst::copy(&self.function.target, RegOperand::write(result), from).located_at(&self.function[id]);
            let copy = self.function.insert_before(id, copy);
            self.search.defs[result] = Some(copy);
            decisions.push((copy, Rewrite::MoveBecameCopy { result, source, phis }));
        }
        self.function.remove(id);
        decisions.into_iter().try_for_each(|(copy, decision)| self.context.decide(copy, || decision))
    }

    /// Gives each PHI on the way to `source` a twin that merges the better inputs.
    fn realize(&mut self, source: Source) -> Value {
        let (phi, inputs) = match source {
            Source::Value(value) => return value,
            Source::Merged(phi, inputs) => (phi, inputs),
        };
        let inputs: Vec<_> = inputs.into_iter().map(|input| self.realize(input)).collect();
        let result = self.function.new_vreg(self.function.class(inputs[0].0));
        let mut twin = self.function[phi].duplicate();
        *twin.reg_mut(0) = RegOperand::write(result);
        twin.regs_mut().skip(1).zip(inputs).for_each(|(operand, input)| *operand = self.read(input));
        self.search.defs[result] = Some(self.function.insert_before(phi, twin));
        (result, SubReg::WHOLE)
    }

    /// `first_copies` has the result of this block's first copy of each source.
    fn drop_if_repeated(&mut self, id: InstId, first_copies: &mut FxHashMap<(Reg, SubReg), VReg>) -> Progress {
        let (copy, defs) = (&self.function[id], &self.search.defs);
        let source = copy.reg(1);
        let never_changes = match source.reg {
            Reg::Virt(vreg) => defs[vreg].is_some(),
            other => other.phys().is_some_and(|reg| self.function.target.is_constant(reg)),
        };
        let is_plain = never_changes && source.reads() && copy.operands.len() == 2;
        let Some(result) = copy.reg(0).reg.virt().filter(|&result| is_plain && defs[result].is_some()) else {
            return Ok(());
        };
        let earlier = *first_copies.entry((source.reg, source.sub)).or_insert(result);
        if earlier == result || self.function.class(earlier) != self.function.class(result) {
            return Ok(());
        }
        self.function.remove(id);
        self.prolong(earlier);
        self.function.edit_operands_of(result, |_, operand| {
            operand.reg = earlier.into();
            operand.flags -= RegFlags::KILL;
        });
        self.search.replaced_by[result] = Some(earlier);
        self.context.decide(id, || Rewrite::CopyRepeated { result, earlier })
    }

    /// An operand for a new read of `value`.
    fn read(&mut self, (vreg, part): Value) -> RegOperand {
        self.prolong(vreg);
        RegOperand::read(vreg).part(part)
    }

    fn prolong(&mut self, vreg: VReg) {
        if self.prolonged.insert(vreg) {
            self.function.edit_operands_of(vreg, |_, operand| operand.flags -= RegFlags::KILL | RegFlags::DEAD);
        }
    }
}

/// Each value that a generic copy moves, with the position of its operand and where it goes.
fn copied_values(function: &Function, inst: &Inst) -> Vec<(usize, Value, Destination)> {
    let moved = |index: usize, from: SubReg, to: SubReg| {
        let destination = Destination { class: function.class(inst.reg(0).reg.virt()?), part: to, through_phi: false };
        Some((index, part_of(function, value_read(inst.reg(index))?, from)?, destination))
    };
    let inserted = |index: usize| moved(index, SubReg::WHOLE, inst.sub_reg_index(index + 1));
    match inst.opcode() {
        Opcode::COPY => Vec::from_iter(moved(1, SubReg::WHOLE, inst.reg(0).sub)),
        Opcode::EXTRACT_SUBREG => Vec::from_iter(moved(1, inst.sub_reg_index(2), inst.reg(0).sub)),
        Opcode::INSERT_SUBREG => Vec::from_iter(inserted(2)),
        Opcode::REG_SEQUENCE => (1..inst.explicit_operand_count()).step_by(2).filter_map(inserted).collect(),
        _ => Vec::new(),
    }
}
