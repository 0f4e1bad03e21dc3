//! Hexagon.

mod copies;
mod semantics;

use fixedbitset::FixedBitSet;
use lanescope_mir::{BlockId, Function, Inst, Operand};
use lanescope_target::Target;

use crate::{Hooks, JoinProposal, Named, PhysicalCopy, register_in, reserve_with_aliases};

pub struct Hexagon;

const OPPOSITE_BRANCHES: [(&str, &str); 4] = [
    ("J2_jumpt", "J2_jumpf"),
    ("J2_jumptpt", "J2_jumpfpt"),
    ("J2_jumptnew", "J2_jumpfnew"),
    ("J2_jumptnewpt", "J2_jumpfnewpt"),
];

impl Hooks for Hexagon {
    fn reserves_frame_pointer(&self, _: &Function) -> bool {
        true
    }

    fn adjust_reserved(&self, function: &Function, reserved: &mut FixedBitSet) {
        let target = &function.target;
        let named =
            function.setting("machineFunctionInfo", "stackAlignBaseReg").and_then(|field| register_in(target, field));
        let entry = function.blocks().first().into_iter().flat_map(|&entry| function.insts(entry));
        let set_up = entry
            .filter(|&id| function.opcode_name(id) == "PS_aligna")
            .filter_map(|id| function[id].reg_at(0)?.reg.phys());
        reserve_with_aliases(target, named.into_iter().chain(set_up), reserved);
    }

    fn expand_copy(&self, function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
        copies::expand(&function.target, copy)
    }

    fn jump(&self, target: &Target, to: BlockId) -> Option<Inst> {
        Some(target.build("J2_jump", [Operand::Block(to)]))
    }

    fn reversed(&self, target: &Target, branch: &Inst) -> Option<Inst> {
        target.counterpart(branch, &OPPOSITE_BRANCHES)
    }

    fn ends_hardware_loop(&self, target: &Target, branch: &Inst) -> bool {
        matches!(target.name_of(branch), "ENDLOOP0" | "ENDLOOP1")
    }

    fn flags_lost_by_branches(&self) -> lanescope_mir::RegFlags {
        lanescope_mir::RegFlags::KILL | lanescope_mir::RegFlags::RENAMABLE
    }

    fn is_plain_branch(&self, target: &Target, branch: &Inst) -> bool {
        // The end of a hardware loop is left alone: its start names the same block, and would have to follow.
        target.name_of(branch) == "J2_jump" || self.reversed(target, branch).is_some()
    }

    /// No vector survives a call, and a pair that is live across one is spilled whole.
    fn coalescing_veto(&self, function: &Function, join: &mut JoinProposal) -> Option<&'static str> {
        let names = &function.target.class_names;
        if &names[join.joined_class] != "hvxwr" {
            return None;
        }
        let sides = [join.source, join.destination];
        let crosses =
            |class: &str| sides.iter().any(|side| &names[side.class] == class && (join.crosses_call)(side.vreg));
        (crosses("hvxvr") && !crosses("hvxwr")).then_some("a whole vector pair would then be live across a call")
    }
}
