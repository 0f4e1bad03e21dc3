//! Once a function is in two-address form, a tied source and its result must be one register.

use lanescope_mir::{Function, InstId};

use crate::verdict::{Finding, FindingKind};

/// The tied sources that are not their result's register, and how many are.
fn survey(function: &Function, repaired: &[InstId]) -> (Vec<(InstId, usize)>, usize) {
    let (mut broken, mut kept) = (Vec::new(), 0);
    for (id, inst) in function.all_insts().map(|id| (id, &function[id])) {
        for (index, source) in inst.indexed_regs().filter(|(_, source)| source.is_use()) {
            match inst.tied_to(source) {
                // The repair of an old dump may have made this operand up.
                _ if source.is_undef() && repaired.contains(&id) => {}
                Some(result) if (result.reg, result.sub) == (source.reg, source.sub) => kept += 1,
                Some(_) if source.reg != lanescope_mir::Reg::None => broken.push((id, index)),
                _ => {}
            }
        }
    }
    (broken, kept)
}

pub fn check(before: &Function, after: &Function, repaired: [&[InstId]; 2]) -> Vec<Finding> {
    let (mut broken, kept) = survey(after, repaired[1]);
    if broken.is_empty() {
        return Vec::new();
    }
    let (was_broken, was_kept) = survey(before, repaired[0]);
    // MIR does not say whether ties have been lowered, so it is told from what has become of them.
    let was_lowered = was_broken.is_empty() && was_kept > 0 && !before.properties.is_ssa;
    let is_being_lowered = broken.len() < was_broken.len() && kept > was_kept;
    let is_prepared = |function: &Function, &(id, index): &(InstId, usize)| {
        let result = function[id].tied_to(function[id].reg(index)).and_then(|result| result.reg.virt());
        result.is_some_and(|result| function.defs_of(result).any(|(def, ..)| function[def].is_copy()))
    };
    if !was_lowered && !is_being_lowered {
        let was_prepared = was_broken.iter().any(|tie| is_prepared(before, tie));
        broken.retain(|tie| !was_prepared && is_prepared(after, tie));
    }
    let finding = |(id, index): (InstId, usize)| {
        let (inst, name) = (&after[id], after.opcode_name(id));
        let [source, result] = [Some(inst.reg(index)), inst.tied_to(inst.reg(index))]
            .map(|operand| operand.map(|operand| after.part_text(operand.reg, operand.sub)).unwrap_or_default());
        let message = format!(
            "{name} writes {result}, but the source that is tied to it is {source}. In two-address form they must be one register."
        );
        Finding { operand: Some(index), ..Finding::new(FindingKind::BrokenTie, message, Some(id)) }
    };
    broken.into_iter().map(finding).collect()
}
