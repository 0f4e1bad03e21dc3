//! What the vector specification has each instruction depend on.

use lanescope_machine::Named;
use lanescope_mir::{Function, InstId, Reg};

use super::facts::{Facts, Length, Type};
use super::length_at;

/// The positions of the operands that end a vector pseudo-instruction, which its target flags give.
#[derive(Clone, Copy)]
pub struct VectorOperands {
    pub length: Option<usize>,
    width: usize,
    policy: Option<usize>,
    flags: u64,
}

impl VectorOperands {
    pub fn of(function: &Function, id: InstId) -> Option<Self> {
        let info = function.target.opcode(function[id].opcode());
        let [has_width, has_length, has_policy] = [12, 13, 14].map(|bit| info.target_flags >> bit & 1 == 1);
        let width = info.operands.len().checked_sub(1 + usize::from(has_policy))?;
        let (length, policy) = (has_length.then(|| width - 1), has_policy.then_some(width + 1));
        has_width.then_some(Self { length, width, policy, flags: info.target_flags })
    }
}

/// Whether `id` is a load that cuts the length down at its first fault.
pub fn stops_early(function: &Function, id: InstId) -> bool {
    function.opcode_name(id).contains("FF_V")
}

/// Fails with what the instruction lacks.
pub fn check([before, after]: [&Function; 2], [old, new]: [InstId; 2], facts: &Facts) -> Result<(), &'static str> {
    let require = |holds: bool, need| if holds { Ok(()) } else { Err(need) };
    let Some(operands) = VectorOperands::of(before, old) else {
        let is_vector = |reg| {
            after.target.register_names[reg]
                .strip_prefix('v')
                .is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()))
        };
        let moves_vectors = after[new].is_copy() && after[new].reg(0).reg.phys().is_some_and(is_vector);
        return require(!moves_vectors || facts.ratio.is_some(), "a valid vector type");
    };
    let inst = &before[old];
    let name = before.opcode_name(old).trim_start_matches("Pseudo");
    let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let stated_width = inst.imm_at(operands.width).ok_or("an element width")?;
    let (width, group) = (stated_width.max(3), Type::decode((operands.flags >> 8) as i64).group);
    let length = operands.length.filter(|&index| inst.reg_at(index).is_none_or(|length| !length.is_undef()));
    let length = length.map(|index| length_at(before, old, index).ok_or("a length")).transpose()?;
    let old_result = inst.reg_at(0).filter(|result| result.is_def()).and_then(|result| inst.tied_to(result));
    let has_old_result = old_result.is_some_and(|old| !old.is_undef() && old.reg != Reg::None);

    let policy = operands.policy.and_then(|index| inst.imm_at(index)).unwrap_or(0);
    let is_masked = operands.flags >> 16 & 1 == 1;
    let must_keep = [policy & 1 == 0, policy & 2 == 0 && is_masked].map(|keeps| keeps && has_old_result);
    require((0..2).all(|at| facts.keeps[at] || !must_keep[at]), "the policy that keeps its old elements")?;
    let format = operands.flags >> 27 & 3;
    require(format == 0 || facts.is_alternative == Some(format == 2), "its number format")?;

    let (has_width, has_ratio) = (facts.width == Some(width), facts.ratio == Some(width - group));
    let has_length = has_ratio && length.as_ref().is_none_or(|length| facts.lengths.contains(length));
    let is_positive = |length: &Length| is_positive(before, length);
    let is_equally_empty = match &length {
        Some(length) => {
            facts.lengths.contains(length) || (is_positive(length) && facts.lengths.iter().any(is_positive))
        }
        None => true,
    };
    // Where nothing is kept, the elements after the first may take any value, as long as no other register is written.
    let is_wide_enough = has_width
        || (!has_old_result
            && facts.width > Some(width)
            && (!name.starts_with("VFMV") || facts.width < Some(6) || after.target.has_feature("zve64d")));
    let may_run_on = length == Some(Length::Constant(1))
        && !has_old_result
        && is_equally_empty
        && facts.group.is_some_and(|own| own <= group.max(0));

    let operation = name.split('_').next().unwrap_or(name).trim_end_matches(|letter: char| letter.is_ascii_digit());
    let holds = if is(&["VMV_X_S", "VFMV_FPR"]) {
        has_width
    } else if is(&["VMV_S_X", "VFMV_S_F"]) {
        is_wide_enough && is_equally_empty
    } else if stated_width == 0 || matches!(operation, "VLE" | "VSE" | "VLSE" | "VSSE") {
        has_length
    } else if may_run_on && is(&["VMV_V_I", "VMV_V_X", "VFMV_V_F"]) {
        is_wide_enough
    } else if may_run_on && is(&["VSLIDEUP_V", "VSLIDEDOWN_V"]) {
        has_width && has_ratio
    } else {
        has_width && has_length
    };
    require(holds, "the vector length and type that it asked for")
}

fn is_positive(function: &Function, length: &Length) -> bool {
    let name = match length {
        Length::Constant(length) => return *length > 0,
        Length::Maximum => return true,
        Length::Register(name) => name,
    };
    let vreg = function.vregs().find(|&vreg| function.reg_text(vreg) == *name);
    vreg.and_then(|vreg| function.only_def(vreg)).is_some_and(|def| {
        let is_zero = |reg| function[def].reg_at(1).is_some_and(|base| base.is(reg));
        function.opcode_name(def) == "ADDI"
            && is_zero(function.target.reg_named("x0"))
            && function[def].imm_at(2).is_some_and(|value| value != 0)
    })
}
