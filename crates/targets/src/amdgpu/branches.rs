//! AMDGPU's branches.

use lanescope_machine::Named;
use lanescope_machine::hooks::Branches;
use lanescope_mir::{BlockId, Function, Inst, Operand, Reg, RegFlags, RegOperand};
use lanescope_target::{Opcode, Target};

use super::{Amdgpu, is_exec, is_scalar};

const OPPOSITE_BRANCHES: [(&str, &str); 3] = [
    ("S_CBRANCH_SCC0", "S_CBRANCH_SCC1"),
    ("S_CBRANCH_VCCZ", "S_CBRANCH_VCCNZ"),
    ("S_CBRANCH_EXECZ", "S_CBRANCH_EXECNZ"),
];

impl Branches for Amdgpu {
    fn jump(&self, target: &Target, to: BlockId) -> Option<Inst> {
        Some(target.build("S_BRANCH", [Operand::Block(to)]))
    }

    fn reversed(&self, target: &Target, branch: &Inst) -> Option<Inst> {
        target.counterpart(branch, &OPPOSITE_BRANCHES)
    }

    fn is_plain_branch(&self, target: &Target, branch: &Inst) -> bool {
        target.name_of(branch) == "S_BRANCH" || self.reversed(target, branch).is_some()
    }

    /// The stack grows upwards.
    fn call_frame_pseudos(&self) -> [&'static str; 2] {
        ["ADJCALLSTACKUP", "ADJCALLSTACKDOWN"]
    }

    fn is_pinned_move(&self, target: &Target, inst: &Inst) -> bool {
        target.name_of(inst).ends_with("_term")
    }

    /// Vector code must wait until the block has switched its lanes back on.
    fn is_block_prologue(&self, function: &Function, inst: &Inst, reg: Reg) -> bool {
        let target = &function.target;
        let prepares =
            || target.name_of(inst).starts_with("SI_SPILL_S") || target.name_of(inst).starts_with("SI_SPILL_WWM");
        let sets_exec =
            || !inst.is_terminator() && inst.opcode() != Opcode::COPY && inst.defs().any(|def| is_exec(target, def));
        !reg.virt().is_some_and(|vreg| is_scalar(function, vreg)) && (prepares() || sets_exec())
    }

    fn has_block_prologues(&self) -> bool {
        true
    }

    fn sinks_last_phi_copy(&self) -> bool {
        true
    }

    fn copy_among_terminators(&self, function: &Function, to: RegOperand, from: RegOperand) -> Option<Inst> {
        let target = &function.target;
        let bits = target.bits(function.class(to.reg.virt()?));
        let exec = RegOperand::read(target.reg_named("exec")).with(RegFlags::IMPLICIT);
        let opcode = target.opcode_names.find(&format!("S_MOV_B{bits}_term"))?;
        Some(Inst::new(target, opcode, [to.into(), from.into(), exec.into()]))
    }
}
