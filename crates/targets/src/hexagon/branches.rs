//! Hexagon's branches.

use lanescope_machine::Named;
use lanescope_machine::hooks::Branches;
use lanescope_mir::{BlockId, Function, Inst, Operand, RegFlags};
use lanescope_target::{Opcode, Target};

use super::Hexagon;
use super::predicates::sense_of;

const OPPOSITE_BRANCHES: [(&str, &str); 4] = [
    ("J2_jumpt", "J2_jumpf"),
    ("J2_jumptpt", "J2_jumpfpt"),
    ("J2_jumptnew", "J2_jumpfnew"),
    ("J2_jumptnewpt", "J2_jumpfnewpt"),
];

impl Branches for Hexagon {
    fn jump(&self, target: &Target, to: BlockId) -> Option<Inst> {
        Some(target.build("J2_jump", [Operand::Block(to)]))
    }

    fn reversed(&self, target: &Target, branch: &Inst) -> Option<Inst> {
        target.counterpart(branch, &OPPOSITE_BRANCHES)
    }

    fn is_plain_branch(&self, target: &Target, branch: &Inst) -> bool {
        // The end of a hardware loop is left alone: its start names the same block, and would have to follow.
        target.name_of(branch) == "J2_jump" || self.reversed(target, branch).is_some()
    }

    fn ends_hardware_loop(&self, target: &Target, branch: &Inst) -> bool {
        matches!(target.name_of(branch), "ENDLOOP0" | "ENDLOOP1")
    }

    fn starts_hardware_loop(&self, target: &Target, inst: &Inst, end: &Inst) -> bool {
        matches!(
            (target.name_of(inst), target.name_of(end)),
            ("J2_loop0i" | "J2_loop0r", "ENDLOOP0") | ("J2_loop1i" | "J2_loop1r", "ENDLOOP1")
        )
    }

    fn keeps_branches(&self, function: &Function, block: BlockId) -> bool {
        function.insts(block).any(|id| function[id].opcode() == Opcode::EH_LABEL)
    }

    fn flags_lost_by_branches(&self) -> RegFlags {
        RegFlags::KILL | RegFlags::RENAMABLE
    }

    fn is_predicated(&self, target: &Target, inst: &Inst) -> bool {
        sense_of(target, inst).is_some()
    }
}
