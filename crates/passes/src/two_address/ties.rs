//! Meets ties with copies.

use cranelift_entity::EntityRef;
use lanescope_mir::{Function, Inst, InstId, Reg, RegFlags, RegOperand};
use lanescope_target::SubReg;

use super::reason::TwoAddress;
use super::tracker::{Tracker, kills};

/// Operand positions.
#[derive(Clone, Copy)]
pub(super) struct Tie {
    pub source: usize,
    pub result: usize,
}

/// The ties of `id` that need a copy. An undefined source needs none, and is renamed on the spot.
pub(super) fn unmet(function: &mut Function, id: InstId) -> Vec<Tie> {
    let inst = &function[id];
    if inst.regs().all(|operand| operand.tied.is_none()) {
        return Vec::new();
    }
    let tied = inst
        .indexed_regs()
        .filter(|(_, operand)| operand.is_use())
        .filter_map(|(source, operand)| Some(Tie { source, result: operand.tied?.into() }));
    let mut ties: Vec<_> = tied.filter(|tie| inst.reg(tie.source).reg != inst.reg(tie.result).reg).collect();
    ties.retain(|&tie| {
        let (source, result) = (*function[id].reg(tie.source), *function[id].reg(tie.result));
        let is_free = (source.is_undef() || source.reg == Reg::None) && result.sub.is_whole();
        if is_free {
            narrow_result(function, source, result);
            function.edit(id, |inst| {
                *inst.reg_mut(tie.source) =
                    RegOperand { reg: result.reg, sub: SubReg::WHOLE, ..source }.with(RegFlags::UNDEF)
            });
        }
        !is_free
    });
    ties
}

/// The result now stands where the source did, so it must satisfy that operand too.
fn narrow_result(function: &mut Function, source: RegOperand, result: RegOperand) {
    if source.sub.is_whole()
        && let Some((source, result)) = source.reg.virt().zip(result.reg.virt())
    {
        function.constrain(result, function.class(source));
    }
}

/// The order in which the tied sources of one instruction are copied. `llc` keeps them in a hash table, so the order
/// follows from their numbers and from the size to which the table has grown in this function.
#[derive(Default)]
pub(super) struct SourceOrder {
    has_grown: bool,
}

impl SourceOrder {
    fn of(&mut self, inst: &Inst, ties: &[Tie]) -> Vec<Reg> {
        let mut sources = Vec::new();
        for reg in ties.iter().map(|tie| inst.reg(tie.source).reg) {
            if !sources.contains(&reg) {
                sources.push(reg);
            }
        }
        if sources.len() < 2 {
            return sources;
        }
        self.has_grown |= sources.len() > 2;
        let size = if self.has_grown { (sources.len() * 4 / 3 + 1).next_power_of_two().max(64) } else { 4 };
        let mut table = vec![None; size];
        for reg in sources {
            let hash = reg.virt().map_or(0, |vreg| vreg.index() * 37);
            let mut probes = (0..).map(|probe| (hash + probe * (probe + 1) / 2) % size);
            let free = probes.find(|&bucket| table[bucket].is_none()).expect("the table has room");
            table[free] = Some(reg);
        }
        table.into_iter().flatten().collect()
    }
}

pub(super) fn copy_sources(
    function: &mut Function,
    tracker: &mut Tracker,
    order: &mut SourceOrder,
    id: InstId,
    knows_kills: bool,
) -> Vec<TwoAddress> {
    let ties = unmet(function, id);
    let mut reasons = Vec::new();
    for source in order.of(&function[id], &ties) {
        let own: Vec<_> = ties.iter().copied().filter(|tie| function[id].reg(tie.source).reg == source).collect();
        let inst = &function[id];
        let was_killed = kills(inst, source);
        // Untied reads of the same value follow, unless a result is written before they are read.
        let others_follow = !own.iter().any(|tie| inst.reg(tie.result).is_early_clobber());
        for (position, &tie) in own.iter().enumerate() {
            let is_last = position + 1 == own.len();
            let copy = copy_source(function, id, tie, is_last && others_follow);
            tracker.count_before(copy, id);
            let result = function[copy].reg(0).reg;
            if is_last && was_killed && !function[id].uses().any(|operand| operand.reg == source) {
                if knows_kills {
                    function.set_operand_flags(copy, 1, function[copy].reg(1).flags | RegFlags::KILL);
                }
                tracker.inherit(result, source);
            }
            reasons.push(TwoAddress::TiedSourceCopied { source, result });
        }
    }
    reasons
}

fn copy_source(function: &mut Function, id: InstId, tie: Tie, others_follow: bool) -> InstId {
    let inst = &function[id];
    let (source, result) = (*inst.reg(tie.source), *inst.reg(tie.result));
    let to = RegOperand::write(result.reg).part(result.sub).with(result.flags & RegFlags::UNDEF);
    let from = RegOperand::read(source.reg).part(source.sub).with(source.flags & RegFlags::UNDEF);
    let copy = function.insert_before(id, Inst::copy(&function.target, to, from).located_at(inst));
    narrow_result(function, source, result);

    for member in function.bundle(id).collect::<Vec<_>>() {
        function.edit(member, |inst| {
            for (index, operand) in inst.operands.iter_mut().enumerate() {
                let Some(operand) = operand.reg_mut().filter(|operand| operand.is_use()) else { continue };
                let follows = member != id || index == tie.source || (others_follow && operand.tied.is_none());
                if follows && (operand.reg, operand.sub) == (source.reg, source.sub) {
                    (operand.reg, operand.sub) = (result.reg, result.sub);
                    operand.flags -= RegFlags::KILL;
                }
            }
        });
    }
    copy
}
