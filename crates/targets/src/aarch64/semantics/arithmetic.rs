//! AArch64's sums, and the instructions that constants are built from.

use lanescope_machine::Named;
use lanescope_machine::semantics::{Arithmetic, Sum};
use lanescope_mir::Inst;
use lanescope_target::Target;

/// The extension `uxtx`, which leaves a 64-bit register as it is, with a shift of 0.
const UXTX: i64 = 3 << 3;

pub fn of(target: &Target, inst: &Inst) -> Option<Arithmetic> {
    let name = target.name_of(inst);
    let masked = |keep, flip| Some(Arithmetic::Masked { source: 1, keep, flip });
    let mask = || bitmask(inst.imm_at(2)?);
    let scalable = |unit: i64| {
        Some(Arithmetic::Sum(Sum { scalable: inst.imm_at(2)?.checked_mul(unit)?, ..Sum::of(inst, [(1, 1)])? }))
    };
    match name {
        "ANDWri" | "ANDXri" => masked(mask()?, 0),
        "ORRWri" | "ORRXri" => masked(!mask()?, mask()?),
        "EORWri" | "EORXri" => masked(-1, mask()?),
        "MOVKWi" | "MOVKXi" => {
            let shift = left_shift(inst.imm_at(3)?)?;
            masked(!(0xffff << shift), (inst.imm_at(2)? & 0xffff) << shift)
        }
        "ADDVL_XXI" => scalable(16),
        "ADDPL_XXI" => scalable(2),
        _ => sum(name, inst).map(Arithmetic::Sum),
    }
}

fn sum(name: &str, inst: &Inst) -> Option<Sum> {
    let (operation, form) = name.split_at_checked(3)?;
    let sign: i64 = match operation {
        "ADD" => 1,
        "SUB" => -1,
        _ => return None,
    };
    let shift = match form.trim_start_matches('S') {
        "Wrr" | "Xrr" => 0,
        "Wri" | "Xri" | "Wrs" | "Xrs" => left_shift(inst.imm_at(3)?)?,
        "Xrx64" => (0..=4).find(|shift| inst.imm_at(3) == Some(UXTX + shift))?,
        _ => return None,
    };
    Sum::of(inst, [(1, 1), (2, sign << shift)])
}

/// The other kinds of shift have a number above the six bits of the amount.
fn left_shift(operand: i64) -> Option<i64> {
    (0..64).contains(&operand).then_some(operand)
}

/// The value of a logical immediate `N:immr:imms`: a run of ones, rotated within an element that is then repeated.
fn bitmask(encoded: i64) -> Option<i64> {
    let (n, rotation, run) = ((encoded >> 12) & 1, (encoded >> 6) & 63, encoded & 63);
    let element_bits = 1 << ((n << 6) | (!run & 63)).checked_ilog2()?;
    let element = u64::MAX >> (63 - run % element_bits);
    let repeated = (0..64).step_by(element_bits as usize).fold(0, |all, start| all | element << start);
    Some(repeated.rotate_right(rotation as u32) as i64)
}

#[cfg(test)]
mod tests {
    use super::bitmask;

    #[test]
    fn logical_immediates_are_decoded() {
        assert_eq!(bitmask(7865), Some(-64));
        assert_eq!(bitmask(7), Some(0xff_0000_00ff));
        assert_eq!(bitmask(60), Some(0x5555_5555_5555_5555));
        assert_eq!(bitmask(63), None);
    }
}
