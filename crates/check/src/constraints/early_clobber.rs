//! An early-clobber result may overlap no untied source, not even an undefined one.
//!
//! Where the target allows an undefined one, the comparison of values finds the overlaps that matter.

use lanescope_machine::Machine;
use lanescope_mir::{Function, InstId, Reg, RegOperand};

use crate::model::is_for_liveness;
use crate::verdict::{Finding, FindingKind};

pub fn check(before: &Function, after: &Function, machine: &Machine) -> Vec<Finding> {
    if !machine.target.variant().early_clobber_avoids_undef {
        return Vec::new();
    }
    let found: Vec<_> = overlaps(after, machine).collect();
    if found.is_empty() || found.len() <= overlaps(before, machine).count() {
        return Vec::new();
    }
    let finding = |(id, result, index): (InstId, &RegOperand, usize)| {
        let (source, text) = (after[id].reg(index), |operand: &RegOperand| after.part_text(operand.reg, operand.sub));
        let message = format!(
            "The early-clobber result {} of {} overlaps its source {}{}. That is not allowed, even if the source is undefined there.",
            text(result),
            after.opcode_name(id),
            if source.is_undef() { "undef " } else { "" },
            text(source)
        );
        Finding { operand: Some(index), ..Finding::new(FindingKind::EarlyClobberOverlap, message, Some(id)) }
    };
    found.into_iter().map(finding).collect()
}

/// Each instruction, result, and position of a source that overlaps it.
fn overlaps<'a>(function: &'a Function, machine: &'a Machine) -> impl Iterator<Item = (InstId, &'a RegOperand, usize)> {
    let overlap = |a: &RegOperand, b: &RegOperand| match (a.reg, b.reg) {
        (Reg::Phys(a), Reg::Phys(b)) => function.target.overlap(a, b) && !machine.is_reserved(a),
        (Reg::Virt(vreg), same) if same == a.reg => {
            function.lanes_of(vreg, a.sub).overlaps(function.lanes_of(vreg, b.sub))
        }
        _ => false,
    };
    function.all_insts().filter(|&id| function[id].opcode() != lanescope_target::Opcode::BUNDLE).flat_map(move |id| {
        let inst = &function[id];
        let results =
            inst.defs().filter(move |result| result.is_early_clobber() && !is_for_liveness(machine, inst, result));
        results.flat_map(move |result| {
            let sources = inst.indexed_regs().filter(move |(_, source)| {
                source.is_use() && source.tied.is_none() && !is_for_liveness(machine, inst, source)
            });
            sources.filter(move |(_, source)| overlap(result, source)).map(move |(index, _)| (id, result, index))
        })
    })
}
