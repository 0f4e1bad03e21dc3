//! AMDGPU's ways round a tie.

use lanescope_machine::Named;
use lanescope_machine::hooks::TwoAddress;
use lanescope_mir::{Function, Inst, InstId, Operand};

use super::Amdgpu;

impl TwoAddress for Amdgpu {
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
}
