//! SystemZ's ways round a tie.

use lanescope_machine::Named;
use lanescope_machine::hooks::TwoAddress;
use lanescope_mir::{Function, Inst, InstId, Operand, Reg, RegFlags, RegOperand};
use lanescope_target::Target;

use super::{SystemZ, with_opposite_mask};

/// The ANDs with an immediate: the width of the register, and the lowest bit and width of the field that they change.
const ANDS: [(&str, u32, u32, u32); 9] = [
    ("NILMux", 32, 0, 16),
    ("NIHMux", 32, 16, 16),
    ("NIFMux", 32, 0, 32),
    ("NILL64", 64, 0, 16),
    ("NILH64", 64, 16, 16),
    ("NIHL64", 64, 32, 16),
    ("NIHH64", 64, 48, 16),
    ("NILF64", 64, 0, 32),
    ("NIHF64", 64, 32, 32),
];

/// Added to the last selected bit, this clears the bits that are not selected.
const CLEAR_THE_REST: u32 = 128;

impl TwoAddress for SystemZ {
    fn adjusted_for_swap(&self, target: &Target, inst: &Inst, a: usize, b: usize) -> Option<Inst> {
        match (target.name_of(inst), a, b) {
            ("LOCRMux" | "LOCFHR" | "LOCR" | "LOCGR", 1, 2) => with_opposite_mask(inst, 3),
            _ => None,
        }
    }

    /// An AND that keeps one run of bits is a selection of those bits.
    fn three_address_form(&self, function: &mut Function, id: InstId) -> Option<Vec<Inst>> {
        let (target, inst) = (&function.target, &function[id]);
        let &(_, bits, lowest, width) = ANDS.iter().find(|(name, ..)| *name == target.name_of(inst))?;
        if inst.defs().any(|def| def.is_implicit() && !def.is_dead()) {
            return None;
        }
        let cleared = (!(inst.imm_at(2)? as u64) & ones(width)) << lowest;
        let (first, last) = kept_bits(cleared, bits)?;
        let opcode = match bits {
            32 => "RISBMux",
            _ if target.has_feature("miscellaneous-extensions") => "RISBGN",
            _ => "RISBG",
        };
        let untied = |index| RegOperand { tied: None, ..*inst.reg(index) }.into();
        let selection = [first, last + CLEAR_THE_REST, 0].map(|number| Operand::number(number.into()));
        let operands = [untied(0), RegOperand::read(Reg::None).into(), untied(1)].into_iter().chain(selection);
        let mut select = target.build(opcode, operands).located_at(inst);
        select.set_flags(RegFlags::DEAD, true, |operand| operand.is_def() && operand.is_implicit());
        Some(vec![select])
    }
}

fn ones(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}

/// The first and last of the bits that are not `cleared`, counted from the top, if they are one run. It may wrap round.
fn kept_bits(cleared: u64, bits: u32) -> Option<(u32, u32)> {
    let run = |mask: u64| {
        let (lowest, length) = (mask.trailing_zeros(), mask.count_ones());
        (mask != 0 && mask >> lowest == ones(length)).then_some((lowest, lowest + length))
    };
    match (run(!cleared & ones(bits)), run(cleared)) {
        (Some((start, end)), _) => Some((bits - end, bits - 1 - start)),
        (None, Some((start, end))) if start > 0 => Some((bits - start, bits - 1 - end)),
        _ => None,
    }
}
