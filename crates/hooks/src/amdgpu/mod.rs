//! AMDGPU (GCN and later).

mod copies;
mod reserved;
mod semantics;

use fixedbitset::FixedBitSet;
use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Reg, RegFlags, RegOperand, VReg, Yaml};
use lanescope_target::{Opcode, OpcodeFlags, Target};

use crate::{Hooks, Named, PhysicalCopy, Round};

pub struct Amdgpu;

const OPPOSITE_BRANCHES: [(&str, &str); 3] = [
    ("S_CBRANCH_SCC0", "S_CBRANCH_SCC1"),
    ("S_CBRANCH_VCCZ", "S_CBRANCH_VCCNZ"),
    ("S_CBRANCH_EXECZ", "S_CBRANCH_EXECNZ"),
];

/// The bits of an opcode's target flags for the scalar and the vector ALU.
const SALU: u64 = 1 << 0;
const VALU: u64 = 1 << 1;

/// The bits of a class's target flags that say which register files it draws on.
const HAS_VGPR: u8 = 1 << 2;
const HAS_AGPR: u8 = 1 << 3;
const HAS_SGPR: u8 = 1 << 4;

fn is_scalar(function: &Function, vreg: VReg) -> bool {
    function.target.class(function.class(vreg)).target_flags & (HAS_VGPR | HAS_AGPR | HAS_SGPR) == HAS_SGPR
}

fn is_whole_wave(function: &Function, vreg: VReg) -> bool {
    function[vreg].flags.iter().any(|flag| &**flag == "WWM_REG")
}

fn is_exec(target: &Target, operand: &RegOperand) -> bool {
    operand.reg.phys().is_some_and(|reg| target.overlap(reg, target.reg_named("exec")))
}

impl Hooks for Amdgpu {
    fn adjust_reserved(&self, function: &Function, reserved: &mut FixedBitSet) {
        reserved::adjust(function, reserved);
    }

    fn rounds(&self) -> &'static [Round] {
        &[
            Round { name: "scalar registers", includes: is_scalar },
            Round { name: "whole-wave registers", includes: is_whole_wave },
            Round { name: "vector registers", includes: |_, _| true },
        ]
    }

    fn missing_passes(&self, function: &Function) -> Option<&'static str> {
        Some(match function.all_insts().any(|id| matches!(function.opcode_name(id), "SI_IF" | "SI_ELSE" | "SI_LOOP")) {
            true => {
                "llc lowers SI_IF, SI_ELSE and SI_LOOP before allocating and Lanescope does not, so llc cannot resume from here."
            }
            false => {
                "llc moves scalar spills into vector lanes after the first round and Lanescope does not, so llc can resume only there."
            }
        })
    }

    fn expand_copy(&self, function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
        copies::expand(function, copy)
    }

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

    fn copy_among_terminators(&self, function: &Function, to: RegOperand, from: RegOperand) -> Option<Inst> {
        let target = &function.target;
        let bits = target.bits(function.class(to.reg.virt()?));
        let exec = RegOperand::read(target.reg_named("exec")).with(RegFlags::IMPLICIT);
        let opcode = target.opcode_names.find(&format!("S_MOV_B{bits}_term"))?;
        Some(Inst::new(target, opcode, [to.into(), from.into(), exec.into()]))
    }

    /// A multiply-accumulate becomes the multiply-add that names its addend apart from its result.
    fn three_address_form(&self, function: &mut Function, id: InstId) -> Option<Vec<Inst>> {
        let (target, inst) = (&function.target, &function[id]);
        let (operation, encoding) = target.name_of(inst).rsplit_once('_')?;
        let name = match operation {
            "V_MAC_F32" => "V_MAD_F32_e64",
            "V_FMAC_F32" => "V_FMA_F32_e64",
            "V_FMAC_F64" => "V_FMA_F64_e64",
            _ => return None,
        };
        let mut given = inst.operands[..inst.explicit_operand_count()].to_vec();
        given.iter_mut().filter_map(Operand::reg_mut).for_each(|operand| operand.tied = None);
        let zero = || Operand::number(0);
        let operands = match (encoding, &*given) {
            ("e64", _) => given,
            // A literal constant has no room in the long encoding.
            ("e32", [result, a @ Operand::Reg(_), b, addend]) => {
                vec![result.clone(), zero(), a.clone(), zero(), b.clone(), zero(), addend.clone(), zero(), zero()]
            }
            _ => return None,
        };
        let expected = target.opcode(target.opcode_named(name)).operands.len();
        let mut untied =
            target.build(name, Some(operands).filter(|operands| operands.len() == expected)?).located_at(inst);
        untied.flags = inst.flags;
        Some(vec![untied])
    }

    /// Every ALU instruction reads `$exec` or `$mode`, which the general rules would not allow.
    fn can_recompute(&self, function: &Function, inst: &Inst) -> bool {
        let info = function.target.opcode(inst.opcode());
        let implicit = inst.regs().filter(|operand| operand.is_implicit());
        info.target_flags & (SALU | VALU) != 0
            && inst.defs().count() == 1
            && implicit.count() == info.implicit_uses.len()
            && !inst.may_raise_fp_exception()
    }

    fn is_ignorable_use(&self, target: &Target, inst: &Inst, operand: &RegOperand) -> bool {
        let works_lane_by_lane = target.opcode(inst.opcode()).target_flags & VALU != 0
            && !inst.has(OpcodeFlags::COMPARE)
            && target.name_of(inst) != "V_READFIRSTLANE_B32";
        works_lane_by_lane && operand.is_implicit() && is_exec(target, operand)
    }

    /// A whole-wave spill also writes the inactive lanes, where another slot may hold a value for another path.
    fn needs_own_slot(&self, target: &Target, inst: &Inst) -> bool {
        target.name_of(inst).starts_with("SI_SPILL_WWM")
    }

    fn adjust_spill_code(&self, function: &mut Function, vreg: VReg, code: &mut [Inst]) {
        let target = function.target.clone();
        let usual = target.reg_named("sgpr32");
        let own = reserved::named_stack_pointer(function);
        if own.is_none() {
            function.set_setting("machineFunctionInfo", "stackPtrOffsetReg", Yaml::quoted("$sgpr32"));
        }
        for inst in code {
            inst.regs_mut()
                .filter(|operand| operand.is(usual))
                .for_each(|operand| operand.reg = own.unwrap_or(usual).into());
            let whole_wave = target.opcode_names.find(&target.name_of(inst).replace("SI_SPILL_", "SI_SPILL_WWM_"));
            if let Some(opcode) = whole_wave.filter(|_| is_whole_wave(function, vreg)) {
                inst.set_opcode(&target, opcode);
            }
        }
        let key = if is_scalar(function, vreg) { "hasSpilledSGPRs" } else { "hasSpilledVGPRs" };
        if !function.setting_is_true("machineFunctionInfo", key) {
            function.set_setting("machineFunctionInfo", key, Yaml::plain(true));
        }
    }
}
