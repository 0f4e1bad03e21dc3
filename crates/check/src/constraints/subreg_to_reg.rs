//! `SUBREG_TO_REG` makes no zeroes. It only claims that the instruction which defined its source has made them.

use lanescope_machine::Machine;
use lanescope_mir::{Function, InstId, VReg};
use lanescope_target::Opcode;
use rustc_hash::FxHashSet;

use crate::rewritten::mention;
use crate::verdict::Warning;

/// One for each claim that rests on no instruction, in SSA form.
pub fn false_claims(function: &Function, machine: &Machine) -> Vec<Warning> {
    if !function.properties.is_ssa {
        return Vec::new();
    }
    let target = &function.target;
    let warning = |id: InstId| {
        let inst = &function[id];
        let source = inst.reg_at(2).filter(|source| source.sub.is_whole() && !source.is_undef())?.reg.virt()?;
        // Vectors are widened this way where their top does not matter.
        let mut members = target.members(function[source].class()?).iter();
        if !members.any(|reg| machine.hooks.zeroing(target, reg).is_some_and(|zeroing| zeroing.is_lasting)) {
            return None;
        }
        let message = format!(
            "The SUBREG_TO_REG in bb.{} takes the bits above {} for zeroes, but {} need not clear them.",
            function[function.block_of(id)].number,
            function.reg_text(source),
            mention(function, def_without_zeroes(function, source)?)
        );
        Some(Warning { message, inst: Some(id) })
    };
    let claims = function.all_insts().filter(|&id| function[id].opcode() == Opcode::SUBREG_TO_REG);
    claims.filter_map(warning).collect()
}

/// A def of `vreg`, through copies and PHIs, that is no instruction of the machine.
fn def_without_zeroes(function: &Function, vreg: VReg) -> Option<InstId> {
    let (mut pending, mut seen) = (vec![vreg], FxHashSet::default());
    while let Some(vreg) = pending.pop() {
        let Some(id) = function.only_def(vreg).filter(|&id| seen.insert(id)) else { continue };
        let inst = &function[id];
        if matches!(inst.opcode(), Opcode::INSERT_SUBREG | Opcode::EXTRACT_SUBREG) {
            return Some(id);
        }
        if inst.is_copy() || inst.is_phi() {
            // A copy out of another register file is a real move.
            let is_truncation = |source: &lanescope_mir::RegOperand| {
                let part = source
                    .reg
                    .virt()
                    .and_then(|wide| function.target.class_of_part(function[wide].class()?, source.sub));
                let overlaps = |part| {
                    function
                        .target
                        .members(part)
                        .iter()
                        .any(|reg| function.target.members(function.class(vreg)).contains(reg))
                };
                source.sub.is_part() && function[vreg].class().is_some() && part.is_some_and(overlaps)
            };
            if inst.uses().any(is_truncation) {
                return Some(id);
            }
            pending.extend(inst.uses().filter(|source| source.sub.is_whole()).filter_map(|source| source.reg.virt()));
        }
    }
    None
}
