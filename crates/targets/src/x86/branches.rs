//! X86's branches.

use lanescope_machine::hooks::Branches;
use lanescope_machine::{Named, with_opposite_condition};
use lanescope_mir::{BlockId, Function, Inst, Operand};
use lanescope_target::Target;

use super::X86;

impl Branches for X86 {
    fn jump(&self, target: &Target, to: BlockId) -> Option<Inst> {
        Some(target.build("JMP_1", [Operand::Block(to)]))
    }

    fn reversed(&self, _: &Target, branch: &Inst) -> Option<Inst> {
        with_opposite_condition(branch, 1)
    }

    /// In position-independent code the table holds offsets, to which its own address is added.
    fn jump_table_of(&self, function: &Function, branch: &Inst) -> Option<u32> {
        let table = |inst: &Inst| {
            inst.operands
                .iter()
                .find_map(|operand| if let Operand::JumpTable(id) = operand.plain() { Some(*id) } else { None })
        };
        let def_of = |inst: &Inst, index| Some(&function[function.only_def(inst.reg_at(index)?.reg.virt()?)?]);
        let target = &function.target;
        match target.name_of(branch) {
            "JMP64m" | "JMP32m" => table(branch),
            "JMP64r" | "JMP32r" => {
                let sum = def_of(branch, 0).filter(|sum| matches!(target.name_of(sum), "ADD64rr" | "ADD32rr"))?;
                let terms = [1, 2].into_iter().filter_map(|index| def_of(sum, index));
                terms.filter(|term| matches!(target.name_of(term), "LEA64r" | "LEA32r")).find_map(table)
            }
            _ => None,
        }
    }

    fn is_plain_branch(&self, target: &Target, branch: &Inst) -> bool {
        matches!(target.name_of(branch), "JMP_1" | "JCC_1")
    }
}
