//! AMDGPU's moves and three-address forms, for the checker. A move is taken to copy every thread's lane.

use lanescope_machine::semantics::{Address, Meaning, Sum, Unfolded};
use lanescope_machine::{Named, Semantics};
use lanescope_mir::{Function, Inst, Operand};
use lanescope_target::{PhysReg, Target};

/// 64 for `SI_SPILL_V64_SAVE`. Releases and subtargets differ in which of these they spill a class with.
fn vector_spill_bits(name: &str) -> Option<u32> {
    let rest = name.strip_prefix("SI_SPILL_")?.trim_start_matches("WWM_");
    let registers = rest.strip_suffix("_SAVE").or(rest.strip_suffix("_RESTORE"))?;
    registers.trim_start_matches(['A', 'V']).parse().ok()
}

impl Semantics for super::Amdgpu {
    fn pass_prefixes(&self) -> &'static [&'static str] {
        &["amdgpu", "gcn", "si-", "si ", "r600"]
    }

    fn meaning(&self, target: &Target, inst: &Inst) -> Option<Meaning> {
        let name = target.name_of(inst);
        let is_move = matches!(
            name.trim_end_matches("_term"),
            "S_MOV_B32" | "S_MOV_B64" | "S_MOV_B64_IMM_PSEUDO" | "V_MOV_B32_e32" | "V_MOV_B64_PSEUDO"
        );
        if !is_move {
            return None;
        }
        match inst.operands.get(1)? {
            Operand::Reg(_) => Some(Meaning::Move(1)),
            &Operand::Imm(value) => Some(Meaning::Constant(value)),
            _ => None,
        }
    }

    fn address(&self, target: &Target, inst: &Inst) -> Option<Address> {
        vector_spill_bits(target.name_of(inst))?;
        Some(Address { operands: 1..4, sum: Sum::of(inst, [(1, 1), (3, 1)])? })
    }

    fn unfolded(&self, target: &Target, inst: &Inst) -> Option<Unfolded> {
        Some(Unfolded::plain(target, *inst.reg_at(0)?, vector_spill_bits(target.name_of(inst))?, false))
    }

    fn has_divergent_paths(&self, function: &Function) -> bool {
        let mut branches = function.blocks().iter().flat_map(|&block| function.terminators(block));
        branches.any(|id| matches!(function.opcode_name(id), "SI_ELSE" | "SI_WATERFALL_LOOP"))
    }

    fn restatements(&self, target: &Target, inst: &Inst) -> Vec<Inst> {
        let Some((operation, encoding)) = target.name_of(inst).rsplit_once('_') else { return Vec::new() };
        let untied = match operation {
            "V_MAC_F32" | "V_MAD_F32" => "V_MAD_F32_e64",
            "V_FMAC_F32" | "V_FMA_F32" => "V_FMA_F32_e64",
            "V_FMAC_F64" | "V_FMA_F64" => "V_FMA_F64_e64",
            _ => return Vec::new(),
        };
        let mut operands = inst.operands.clone();
        match encoding {
            // The long encoding has a modifier before each source, and two more at the end.
            "e32" => [1, 3, 5, 7, 8].into_iter().for_each(|index| operands.insert(index, Operand::number(0))),
            "e64" => {}
            _ => return Vec::new(),
        }
        let straight = Inst::new(target, target.opcode_named(untied), operands);
        let mut crossed = straight.clone();
        crossed.operands[1..5].rotate_left(2);
        vec![straight, crossed]
    }

    /// A subtraction or a shift commutes by becoming its `REV` twin, and a comparison by becoming its mirror image.
    fn commutes_plainly(&self, target: &Target, inst: &Inst) -> bool {
        let operation = target.name_of(inst).split('_').nth(1).unwrap_or_default();
        matches!(operation, "ADD" | "AND" | "OR" | "XOR" | "MUL" | "MIN" | "MAX")
    }

    fn reads_as_zero(&self, target: &Target, reg: PhysReg) -> bool {
        target.register_names[reg].starts_with("sgpr_null")
    }
}
