//! Removes instructions whose results have lost their last reader, and what that in turn makes useless.

use lanescope_analysis::Liveness;
use lanescope_machine::Machine;
use lanescope_mir::{Function, Inst, InstId, Reg, RegOperand, VReg};
use lanescope_target::Opcode;

#[derive(Default)]
pub struct Cleanup {
    /// Each instruction that went, with its result.
    pub removed: Vec<(InstId, Reg)>,
    /// The registers whose intervals changed.
    pub shrunk: Vec<VReg>,
    /// Registers that fell apart: each new one, with the one that it was part of.
    pub split_off: Vec<(VReg, VReg)>,
}

/// Refreshes the intervals of `suspects`, which have lost readers, and follows up every dead def.
pub fn remove_dead_code(
    function: &mut Function,
    liveness: &mut Liveness,
    machine: &Machine,
    mut suspects: Vec<VReg>,
) -> Cleanup {
    let mut cleanup = Cleanup::default();
    while let Some(vreg) = suspects.pop() {
        cleanup.shrunk.extend(Some(vreg).filter(|vreg| !cleanup.shrunk.contains(vreg)));
        let has_dead_def = liveness.refresh(function, vreg);
        let is_useless = |&id: &InstId| {
            let inst = &function[id];
            inst.access(vreg).writes
                && inst.all_defs_are_dead()
                && inst.is_removable()
                && !inst.is_inline_asm()
                && !function.is_bundled(id)
        };
        for id in function.users(vreg).filter(|id| has_dead_def && is_useless(id)).collect::<Vec<_>>() {
            for other in function[id].regs().filter_map(|operand| operand.reg.virt()) {
                suspects.extend(Some(other).filter(|other| !suspects.contains(other)));
            }
            cleanup.removed.push((id, vreg.into()));
            erase(function, liveness, machine, id);
        }
    }
    for &vreg in &cleanup.shrunk {
        cleanup.split_off.extend(liveness.split_components(function, vreg).into_iter().map(|part| (part, vreg)));
    }
    cleanup
}

/// The ranges of physical registers are not recomputed, so a `KILL` stays to end those that ended here.
fn erase(function: &mut Function, liveness: &mut Liveness, machine: &Machine, id: InstId) {
    let is_tracked =
        |operand: &RegOperand| operand.reads() && operand.reg.phys().is_some_and(|reg| !machine.is_reserved(reg));
    if !function[id].regs().any(is_tracked) {
        return liveness.remove(function, id);
    }
    let physical = function[id]
        .regs()
        .filter(|operand| operand.reg.is_phys())
        .map(|&operand| RegOperand { tied: None, ..operand }.into());
    let kill = Inst::new(&machine.target, Opcode::KILL, physical).located_at(&function[id]);
    function.edit(id, |inst| *inst = kill);
}
