//! Makes one predicated instruction of a predicated transfer and the instruction that computes its source.

use lanescope_mir::{Function, Inst, InstId, Operand, Position, Reg, RegOperand};
use lanescope_target::{LaneMask, OpcodeFlags};

use super::Expander;
use super::reason::{Expansion, Obstacle};
use crate::hexagon::predicates::{predicated_opcode, sense_of};

/// An operand of an instruction that lies between the def and the transfer.
struct Crossed {
    reg: Reg,
    lanes: LaneMask,
    is_def: bool,
    /// Whether its instruction may run when the transfer does, and when it does not.
    runs_with: bool,
    runs_without: bool,
}

impl Expander<'_> {
    /// Returns the instruction that now writes the transfer's result.
    pub(super) fn fold_source(&mut self, transfer: InstId) -> (InstId, Expansion) {
        let (result, source) = (self.code[transfer].reg(0).reg, self.code[transfer].reg(2).reg);
        match self.plan_fold(transfer) {
            Ok((def, position, inst)) => {
                let id = self.insert(position, inst);
                if self.updates.contains(&transfer) {
                    self.updates.insert(id);
                }
                self.remove(transfer);
                self.remove(def);
                (id, Expansion::Folded { result, source })
            }
            Err(obstacle) => (transfer, Expansion::NotFolded { source, obstacle }),
        }
    }

    /// The source's def, and the predicated instruction with its place: that of the def if possible.
    fn plan_fold(&self, id: InstId) -> Result<(InstId, Position, Inst), Obstacle> {
        let (function, transfer) = (self.code.function(), &self.code[id]);
        let (target, result, predicate) = (&function.target, transfer.reg(0), transfer.reg(1));
        let sense = sense_of(target, transfer).expect("a transfer is predicated");
        if result.sub.is_part() && !result.reg.virt().is_some_and(|vreg| self.code.tracks_lanes(vreg)) {
            return Err(Obstacle::UntrackedLanes);
        }
        let def = reaching_def(function, id, 2, sense).ok_or(Obstacle::NoDefInBlock)?;
        let opcode = predicated_opcode(target, function.opcode_name(def), sense);
        let (Some(opcode), true) = (opcode, is_predicable(&function[def])) else {
            return Err(Obstacle::NoPredicatedForm);
        };

        let between = || function.following(def).take_while(|&other| other != id).map(|other| &function[other]);
        if between().flat_map(Inst::regs).any(|operand| !operand.reg.is_virt()) {
            return Err(Obstacle::PhysicalRegister);
        }
        let crossed = crossed_operands(function, between(), predicate.reg, sense);
        let is_needed_otherwise = |other: &Crossed| if other.is_def { other.runs_with } else { other.runs_without };
        if crossed.iter().any(|other| other.meets(function, transfer.reg(2), is_needed_otherwise(other))) {
            return Err(Obstacle::OtherUse);
        }
        let can_cross = |inst: &Inst| {
            inst.regs().all(|operand| {
                let mut relevant = crossed.iter().filter(|other| other.is_def || operand.is_def());
                operand.reg.is_virt() && !relevant.any(|other| other.meets(function, operand, other.runs_with))
            })
        };
        let may_load_later = || between().all(|other| !other.may_store() && !other.has_side_effects());
        let position = if can_cross(transfer) {
            function.after(def)
        } else if can_cross(&function[def]) && (!function[def].may_load() || may_load_later()) {
            function.before(id)
        } else {
            return Err(Obstacle::NeitherCanMove);
        };

        let old = &function[def];
        let sources = old.operands[1..old.explicit_operand_count()].iter().cloned();
        let operands = [Operand::from(*result), Operand::from(*predicate)].into_iter().chain(sources);
        let mut inst = Inst::complete(target, opcode, operands).located_at(&function[position.next.unwrap_or(id)]);
        inst.memory = old.memory.clone();
        Ok((def, position, inst))
    }
}

impl Crossed {
    /// Like LLVM, this takes other lanes of the same register for a clash too, if they are touched under the condition.
    fn meets(&self, function: &Function, operand: &RegOperand, is_under_condition: bool) -> bool {
        self.reg == operand.reg && (is_under_condition || self.lanes.overlaps(function.target.lanes(operand.sub)))
    }
}

fn crossed_operands<'a>(
    function: &Function,
    between: impl Iterator<Item = &'a Inst>,
    predicate: Reg,
    sense: bool,
) -> Vec<Crossed> {
    let between: Vec<_> = between.collect();
    let predicate_holds = between.iter().all(|inst| !inst.access(predicate).writes);
    let mut crossed = Vec::new();
    for inst in between {
        let own = if predicate_holds { sense_under(function, inst, predicate) } else { None };
        crossed.extend(inst.regs().map(|operand| Crossed {
            reg: operand.reg,
            lanes: if operand.is_def() && operand.is_undef() {
                LaneMask::ALL
            } else {
                function.target.lanes(operand.sub)
            },
            is_def: operand.is_def(),
            runs_with: own != Some(!sense),
            runs_without: own != Some(sense),
        }));
    }
    crossed
}

/// The value of `predicate` for which `inst` runs, if it depends on that.
fn sense_under(function: &Function, inst: &Inst, predicate: Reg) -> Option<bool> {
    let sense = sense_of(&function.target, inst)?;
    inst.uses().any(|operand| operand.is(predicate)).then_some(sense)
}

fn is_predicable(inst: &Inst) -> bool {
    inst.has(OpcodeFlags::PREDICABLE)
        && inst.defs().count() == 1
        && inst.memory.iter().all(|access| !access.is_ordered() && access.ordering.is_none())
}

/// The instruction of the same block that writes exactly the source at `index` of `reader`, when the predicate of
/// `reader` is `sense`.
pub(super) fn reaching_def(function: &Function, reader: InstId, index: usize, sense: bool) -> Option<InstId> {
    let (source, predicate) = (function[reader].reg(index), function[reader].reg(1).reg);
    let block = function.block_of(reader);
    function.defs_of(source.reg.virt()?).find(|&(id, ..)| function.block_of(id) == block)?;
    let mut predicate_holds = true;
    for id in function.preceding(reader) {
        let inst = &function[id];
        if predicate_holds && sense_under(function, inst, predicate) == Some(!sense) {
            continue;
        }
        predicate_holds &= !inst.access(predicate).writes;
        let overlaps = |def: &&RegOperand| function.target.lanes(def.sub).overlaps(function.target.lanes(source.sub));
        if let Some(def) = inst.defs().filter(|def| def.is(source.reg)).find(overlaps) {
            return (def.sub == source.sub).then_some(id);
        }
    }
    None
}
