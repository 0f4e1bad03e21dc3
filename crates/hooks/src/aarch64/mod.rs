//! AArch64.

mod copies;
mod immediates;
mod moves;
mod semantics;
mod streaming;
mod zeroing;

use fixedbitset::FixedBitSet;
use lanescope_mir::{BlockId, Function, Inst, InstId, Operand};
use lanescope_target::{Opcode, OpcodeFlags, PhysReg, Target};

use crate::{
    Hooks, JoinProposal, ModeChange, Named, PhysicalCopy, frame, reserve_with_aliases, with_opposite_condition,
};

pub struct AArch64;

/// Beyond this offset a load cannot reach the emergency spill slot from the stack pointer.
const SAFE_STACK_OFFSET: u64 = 255;

impl Hooks for AArch64 {
    fn reserves_frame_pointer(&self, function: &Function) -> bool {
        frame::needs_frame_pointer(function)
            || frame::promises_frame_pointer_register(function)
            || function.header.fields.is_true("hasEHFunclets")
            || frame::max_call_frame_size(function).is_none_or(|size| size > SAFE_STACK_OFFSET)
            || function.setting_is_true("machineFunctionInfo", "hasStreamingModeChanges")
    }

    fn reserves_base_pointer(&self, function: &Function) -> bool {
        let target = &function.target;
        let stack_moves =
            frame::has_variable_sized_objects(function) || function.header.fields.is_true("hasEHFunclets");
        let out_of_reach = frame::number(function, "localFrameSize") > Some(SAFE_STACK_OFFSET);
        stack_moves
            && (frame::realigns_stack(function)
                || out_of_reach
                || target.has_feature("sve")
                || target.has_feature("sme"))
    }

    fn adjust_reserved(&self, function: &Function, reserved: &mut FixedBitSet) {
        if function.header.ir.has_keyword("speculative_load_hardening") {
            reserve_with_aliases(&function.target, [function.target.reg_named("x16")], reserved);
        }
    }

    fn implied_convention(&self, function: &Function) -> Option<&'static str> {
        function.header.ir.passes_scalable_vectors().then_some("aarch64_sve_vector_pcs")
    }

    fn widest_written(&self, function: &Function, reg: PhysReg) -> Option<PhysReg> {
        zeroing::widest_written(function, reg)
    }

    fn mode_change(&self, target: &Target, inst: &Inst) -> Option<ModeChange> {
        streaming::mode_change(target, inst)
    }

    fn changes_mode(&self, function: &Function) -> bool {
        function.setting_is_true("machineFunctionInfo", "hasStreamingModeChanges")
            || function.all_insts().any(|id| streaming::mode_change(&function.target, &function[id]).is_some())
    }

    fn depends_on_mode(&self, function: &Function, inst: &Inst) -> bool {
        streaming::depends_on_vector_length(function, inst)
    }

    fn mode_register(&self, target: &Target) -> Option<PhysReg> {
        Some(target.reg_named("vg"))
    }

    fn expand_copy(&self, function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
        copies::expand(function, copy)
    }

    fn move_form(&self, target: &Target, inst: &Inst) -> Option<crate::MoveForm> {
        moves::form(target, inst)
    }

    fn jump(&self, target: &Target, to: BlockId) -> Option<Inst> {
        Some(target.build("B", [Operand::Block(to)]))
    }

    fn reversed(&self, target: &Target, branch: &Inst) -> Option<Inst> {
        match target.name_of(branch) {
            "Bcc" => with_opposite_condition(branch, 0),
            _ => target
                .counterpart(branch, &[("CBZW", "CBNZW"), ("CBZX", "CBNZX"), ("TBZW", "TBNZW"), ("TBZX", "TBNZX")]),
        }
    }

    fn is_cheap_as_move(&self, target: &Target, inst: &Inst) -> bool {
        match target.name_of(inst) {
            "ADDWrs" | "ADDXrs" | "SUBWrs" | "SUBXrs" => {
                target.has_feature("alu-lsl-fast") && inst.imm_at(3) <= Some(4)
            }
            "MOVi32imm" => true,
            "MOVi64imm" => inst.imm_at(1).is_some_and(|value| immediates::takes_two_instructions_at_most(value as u64)),
            _ => inst.has(OpcodeFlags::CHEAP_AS_A_MOVE),
        }
    }

    fn coalescing_veto(&self, function: &Function, join: &mut JoinProposal) -> Option<&'static str> {
        let (target, copy) = (&function.target, &function[join.copy]);
        if copy.opcode() == Opcode::SUBREG_TO_REG {
            return join
                .tracks_lanes
                .then_some("with lanes tracked, nothing would record that the upper bits are zero");
        }
        let is_wide_integer = matches!(&target.class_names[join.destination.class], "gpr64" | "gpr64common");
        if is_wide_integer && copy.reg(0).sub.is_part() && copy.reg(1).sub.is_part() {
            return Some("the copy is what zeroes the upper half");
        }
        let is_barrier = |id: InstId| function.opcode_name(id).starts_with("COALESCER_BARRIER");
        let is_scalable = |class| target.is_sub_class(class, target.class_named("zpr"));
        let widens = join.source.becomes != join.destination.becomes
            && (is_scalable(join.source.class) || is_scalable(join.destination.class));
        let guarded = widens
            && (function.defs_of(join.source.vreg).any(|(id, ..)| is_barrier(id))
                || function.uses_of(join.destination.vreg).any(|(id, ..)| is_barrier(id)));
        guarded.then_some("a scalable register must not live across a change of streaming mode")
    }
}
