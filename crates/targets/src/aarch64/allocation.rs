//! What AArch64 tells the coalescer and the allocators.

use lanescope_machine::hooks::Allocation;
use lanescope_machine::{Hints, JoinProposal, Named};
use lanescope_mir::{Function, Inst, InstId, VReg};
use lanescope_target::{CallMask, Opcode, OpcodeFlags, Target};

use super::{AArch64, immediates};

impl Allocation for AArch64 {
    fn adjust_hints(&self, function: &Function, vreg: VReg, hints: &mut Hints) {
        super::hints::adjust(function, vreg, hints);
    }

    /// Linux's unwinder restores the registers of the base convention alone.
    fn unwinder_mask(&self, target: &Target) -> Option<CallMask> {
        if target.spec.triple.contains("linux") { target.mask_names.find("csr_aarch64_aapcs") } else { None }
    }

    fn is_cheap_as_move(&self, function: &Function, inst: &Inst) -> bool {
        let target = &function.target;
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
