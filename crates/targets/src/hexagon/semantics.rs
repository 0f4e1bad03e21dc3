//! Hexagon's moves, stack accesses and packets, for the checker.

use lanescope_machine::semantics::{Address, Meaning, Unfolded, are_one_register};
use lanescope_machine::{Named, Semantics};
use lanescope_mir::Inst;
use lanescope_target::{PhysReg, SubReg, Target};

impl Semantics for super::Hexagon {
    fn pass_prefixes(&self) -> &'static [&'static str] {
        &["hex", "hwloops", "expand-condsets", "amode-opt", "bit-simplify"]
    }

    fn meaning(&self, target: &Target, inst: &Inst) -> Option<Meaning> {
        match target.name_of(inst) {
            "A2_tfr" | "A2_tfrp" | "V6_vassign" | "A2_tfrrcr" | "A2_tfrcrr" => Some(Meaning::Move(1)),
            // With no old value to keep, the result is the source or else undefined.
            "A2_tfrt" | "A2_tfrf" if inst.operands.len() == 3 => Some(Meaning::Move(2)),
            "C2_or" | "V6_pred_and" if are_one_register(inst, 1, 2) => Some(Meaning::Move(1)),
            "A2_combinew" | "V6_vcombine" => Some(Meaning::Pair { low: 2, high: 1 }),
            "A2_tfrsi" | "A2_tfrpi" | "CONST64" => inst.imm_at(1).map(Meaning::Constant),
            "A2_combineii" => Some(Meaning::Constant(inst.imm_at(1)? << 32 | inst.imm_at(2)? & 0xffff_ffff)),
            _ => None,
        }
    }

    fn address(&self, target: &Target, inst: &Inst) -> Option<Address> {
        access(target, inst)?;
        let base = usize::from(inst.may_load());
        Address::with_offset(inst, base, base + 1, 1)
    }

    fn unfolded(&self, target: &Target, inst: &Inst) -> Option<Unfolded> {
        let (bits, signed) = access(target, inst)?;
        let register = *inst.reg_at(if inst.may_load() { 0 } else { 2 })?;
        Some(Unfolded { alignment: u64::from(bits / 8), ..Unfolded::plain(target, register, bits, signed) })
    }

    /// A vector pair has a part that only tells it from its reversed twin.
    fn is_marker_part(&self, target: &Target, index: SubReg, part: PhysReg) -> bool {
        target.is_artificial(part) && target.bit_range(index).is_none()
    }

    fn part_order(&self, target: &Target, index: SubReg) -> String {
        target.sub_reg_names[index].replace("lo", "0").replace("hi", "1")
    }

    fn reads_as_zero(&self, _: &Target, _: PhysReg) -> bool {
        false
    }

    fn bundles_are_packets(&self) -> bool {
        true
    }
}

/// The bits that a load or store with a base and an offset moves, and whether they are sign-extended.
fn access(target: &Target, inst: &Inst) -> Option<(u32, bool)> {
    let name = target.name_of(inst).strip_suffix("_io")?;
    let size = name.strip_prefix("L2_loadr").or(name.strip_prefix("S2_storer"))?;
    let bits = match size {
        "b" | "ub" => 8,
        "h" | "uh" => 16,
        "i" => 32,
        "d" => 64,
        _ => return None,
    };
    Some((bits, !size.starts_with('u')))
}
