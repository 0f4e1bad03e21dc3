//! Additions and small shifts as `LEA`, which needs no tie.
//!
//! ```text
//! %2:gr32 = ADD32ri %1, 8      undef %3.sub_32bit:gr64 = COPY %1
//!                              %2:gr32 = LEA64_32r killed %3, 1, $noreg, 8, $noreg
//! ```

use lanescope_machine::Named;
use lanescope_mir::{Function, Inst, InstId, Operand, Reg, RegFlags, RegOperand};

/// `base + index * scale + displacement`.
struct Sum {
    base: Option<RegOperand>,
    index: Option<RegOperand>,
    scale: i64,
    displacement: Operand,
}

fn as_sum(name: &str, inst: &Inst) -> Option<(u32, Sum)> {
    let (operation, rest) = name.trim_end_matches("_DB").split_at_checked(3)?;
    let (bits, form) = rest.split_at(rest.find('r')?);
    let bits: u32 = bits.parse().ok()?;
    let source = |index| inst.reg_at(index).map(|&source| RegOperand { tied: None, ..source });
    let offset = |displacement| Some(Sum { base: source(1), index: None, scale: 1, displacement });
    let sum = match (operation, form) {
        ("INC", "r") => offset(Operand::number(1)),
        ("DEC", "r") => offset(Operand::number(-1)),
        ("ADD", "ri" | "ri32") => offset(inst.operands[2].clone()),
        ("SUB", "ri" | "ri32") if bits >= 32 => {
            offset(Operand::number(i32::try_from(inst.imm_at(2)?.checked_neg()?).ok()?.into()))
        }
        ("ADD", "rr") => Some(Sum { base: source(1), index: source(2), scale: 1, displacement: Operand::number(0) }),
        ("SHL", "ri") => {
            let count =
                Some(inst.imm_at(2)? & if bits == 64 { 63 } else { 31 }).filter(|count| (1..=3).contains(count))?;
            Some(Sum { base: None, index: source(1), scale: 1 << count, displacement: Operand::number(0) })
        }
        _ => None,
    };
    Some((bits, sum?))
}

pub fn convert(function: &mut Function, id: InstId) -> Option<Vec<Inst>> {
    let (target, inst) = (function.target.clone(), function[id].clone());
    let (bits, sum) = as_sum(target.name_of(&inst), &inst)?;
    let long_mode = target.has_feature("64bit-mode");
    let sets_flags = inst.defs().any(|def| def.is_implicit() && !def.is_dead());
    let sources_suit = sum.base.iter().chain(&sum.index).all(|source| source.reg.is_virt() && !source.is_undef());
    if sets_flags || !sources_suit || (bits < 32 && !long_mode) {
        return None;
    }

    let mut code = Vec::new();
    let address_bits = if long_mode { 64 } else { 32 };
    let low_part = || target.sub_reg_named(&format!("sub_{bits}bit"));
    // The stack pointer cannot be an index.
    let mut widened = |source: RegOperand, may_be_stack_pointer: bool| {
        let class = target
            .class_named(&format!("gr{address_bits}{}", if may_be_stack_pointer && bits >= 32 { "" } else { "_nosp" }));
        if bits == address_bits {
            return (source.sub.is_whole() && function.constrain(source.reg.virt()?, class)).then_some(source);
        }
        let wide = function.new_vreg(class);
        if bits < 32 {
            code.push(Inst::implicit_def(&target, wide));
        }
        let low = RegOperand::write(wide).part(low_part()).with_if(bits == 32, RegFlags::UNDEF);
        code.push(Inst::copy(&target, low, source));
        Some(RegOperand::read(wide).with(RegFlags::KILL))
    };
    let none = RegOperand::read(Reg::None);
    let (base, index) = match (sum.base, sum.index) {
        (Some(base), Some(index)) if (base.reg, base.sub) == (index.reg, index.sub) => {
            let both = widened(index.with(base.flags), false)?;
            (both, if bits < 32 { RegOperand::read(both.reg) } else { both })
        }
        (Some(base), Some(index)) if bits < 32 => (widened(base, true)?, widened(index, false)?),
        (base, index) => {
            let index = index.map_or(Some(none), |index| widened(index, false))?;
            let counts_by_one = matches!(&target.name_of(&inst)[..3], "INC" | "DEC");
            (base.map_or(Some(none), |base| widened(base, !counts_by_one))?, index)
        }
    };

    let result = RegOperand { tied: None, ..*inst.reg(0) };
    let wide_result = (bits < 32).then(|| function.new_vreg(target.class_named("gr32")));
    let name = if bits == 64 {
        "LEA64r"
    } else if long_mode {
        "LEA64_32r"
    } else {
        "LEA32r"
    };
    let address = [base.into(), Operand::number(sum.scale), index.into(), sum.displacement, none.into()];
    code.push(target.build(name, [wide_result.map_or(result, RegOperand::write).into()].into_iter().chain(address)));
    code.extend(
        wide_result
            .map(|wide| Inst::copy(&target, result, RegOperand::read(wide).part(low_part()).with(RegFlags::KILL))),
    );
    Some(code.into_iter().map(|new| new.located_at(&inst)).collect())
}
