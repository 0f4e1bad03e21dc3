//! RISC-V.

mod compression;
mod copies;
mod semantics;
mod zero;

use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Reg, RegFlags, RegOperand, VReg};
use lanescope_target::{OpcodeFlags, PhysReg, Swap, Target};

use crate::{Hooks, Named, PhysicalCopy, Round, frame};

pub struct RiscV;

const TAIL_AGNOSTIC: i64 = 1;

fn is_vector(function: &Function, vreg: VReg) -> bool {
    function.target.class(function.class(vreg)).target_flags & 1 == 1
}

/// Whether the elements past the vector length may be overwritten. The policy is the last explicit operand.
fn is_tail_agnostic(inst: &Inst) -> bool {
    inst.imm_at(inst.explicit_operand_count() - 1).is_some_and(|policy| policy & TAIL_AGNOSTIC != 0)
}

impl Hooks for RiscV {
    fn reserves_base_pointer(&self, function: &Function) -> bool {
        let vector_frame_moves =
            function.target.has_feature("zve32x") && frame::max_call_frame_size(function) != Some(0);
        frame::realigns_stack(function) && (frame::has_variable_sized_objects(function) || vector_frame_moves)
    }

    fn implied_convention(&self, function: &Function) -> Option<&'static str> {
        function.header.ir.passes_scalable_vectors().then_some("riscv_vector_cc")
    }

    fn rounds(&self) -> &'static [Round] {
        &[
            Round { name: "vector registers", includes: is_vector },
            Round { name: "the other registers", includes: |_, _| true },
        ]
    }

    fn missing_passes(&self, function: &Function) -> Option<&'static str> {
        let mut used = function.vregs().filter(|&vreg| function[vreg].class().is_some() && !function.is_unused(vreg));
        used.any(|vreg| is_vector(function, vreg))
            .then_some("llc inserts vsetvli between the two rounds and Lanescope does not, so llc can resume only after the first.")
    }

    fn expand_copy(&self, function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
        copies::expand(&function.target, copy)
    }

    fn further_hints(
        &self,
        function: &Function,
        vreg: VReg,
        register_of: &dyn Fn(Reg) -> Option<PhysReg>,
    ) -> Vec<PhysReg> {
        compression::hints(function, vreg, register_of)
    }

    fn move_form(&self, target: &Target, inst: &Inst) -> Option<crate::MoveForm> {
        zero::move_form(target, inst)
    }

    fn simplified(&self, target: &Target, inst: &Inst) -> Option<Inst> {
        zero::simplified(target, inst)
    }

    fn jump(&self, target: &Target, to: BlockId) -> Option<Inst> {
        Some(target.build("PseudoBR", [Operand::Block(to)]))
    }

    fn reversed(&self, target: &Target, branch: &Inst) -> Option<Inst> {
        target.counterpart(branch, &[("BEQ", "BNE"), ("BLT", "BGE"), ("BLTU", "BGEU")])
    }

    /// A multiply-add can overwrite a factor in place of the addend, unless the addend's tail must be kept.
    fn allows_swap(&self, target: &Target, inst: &Inst, _: Swap) -> bool {
        target.name_of(inst).starts_with("PseudoV") && is_tail_agnostic(inst)
    }

    /// A widening operation on a wide source has a twin whose result is a register of its own.
    fn three_address_form(&self, function: &mut Function, id: InstId) -> Option<Vec<Inst>> {
        let (target, inst) = (&function.target, &function[id]);
        let opcode = target.opcode_names.find(target.name_of(inst).strip_suffix("_TIED")?)?;
        let result = *inst.reg_at(0).filter(|_| is_tail_agnostic(inst))?;
        let passthru = RegOperand::read(result.reg).with(RegFlags::UNDEF);
        let mut operands = inst.operands.clone();
        operands.insert(1, passthru.into());
        operands.iter_mut().filter_map(Operand::reg_mut).for_each(|operand| operand.tied = None);
        let mut untied = Inst::new(target, opcode, operands).located_at(inst);
        untied.flags = inst.flags;
        Some(vec![untied])
    }

    fn is_cheap_as_move(&self, target: &Target, inst: &Inst) -> bool {
        match target.name_of(inst) {
            "ADDI" | "ORI" | "XORI" => {
                inst.reg_at(1).is_some_and(|source| source.is(target.reg_named("x0"))) || inst.imm_at(2) == Some(0)
            }
            name if name.starts_with("FSGNJ_") => {
                inst.reg_at(1).zip(inst.reg_at(2)).is_some_and(|(a, b)| a.reg == b.reg)
            }
            _ => inst.has(OpcodeFlags::CHEAP_AS_A_MOVE),
        }
    }
}
