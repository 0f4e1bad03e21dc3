//! Turns a SystemZ instruction on registers into its form that takes the last source from memory: `AGR` into `AG`.
//!
//! The memory forms have two addresses, so one of three is folded only if the allocator has already given its result
//! and its other source one register. It then becomes a `_MemFoldPseudo`, which has no tie.

use lanescope_machine::Named;
use lanescope_machine::hooks::Fold;
use lanescope_mir::{Function, Inst, InstFlags, Operand, Reg, RegOperand, StackRef};
use lanescope_target::{Opcode, OpcodeFlags, PhysReg, Target};

use super::comparisons;
use super::folding::inherit_dead_condition;

/// Bits of an opcode's target flags.
const HAS_INDEX: u64 = 1 << 3;
const ACCESS_SIZE_SHIFT: u32 = 5;

const PSEUDO: &str = "_MemFoldPseudo";
const MULTIPLY_ADDS: [&str; 4] = ["WFMADB", "WFMASB", "WFMSDB", "WFMSSB"];
const SELECTIONS: [&str; 4] = ["LOCRMux", "LOCGR", "SELRMux", "SELGR"];
const FLOATING_POINT_CLASSES: [(&str, &str); 3] =
    [("vr32bit", "fp32bit"), ("vr64bit", "fp64bit"), ("vr128bit", "vf128bit")];

/// The memory form, and how many bytes it reads.
fn memory_form(target: &Target, name: &str) -> Option<(Opcode, u64)> {
    let form = match name {
        "LLCRMux" | "LLHRMux" | "LOCRMux" | "LER16" => name.replacen('R', "", 1),
        "SELRMux" => format!("LOCMux{PSEUDO}"),
        "SELGR" => format!("LOCG{PSEUDO}"),
        "MSRKC" | "MSGRKC" => name.replace("RK", "") + PSEUDO,
        "WLDEB" => "LDEB".to_owned(),
        "WFMSB" => format!("MEEB{PSEUDO}"),
        // On floating-point registers, the short format is called E.
        _ if let Some(rest) = name.strip_prefix("WF") => {
            let scalar = rest.strip_suffix("SB").map_or(rest.to_owned(), |operation| format!("{operation}EB"));
            match &scalar[..scalar.len().checked_sub(2)?] {
                "C" | "K" | "SQ" => scalar,
                _ => scalar + PSEUDO,
            }
        }
        _ if let Some(operation) = name.strip_suffix("RK") => format!("{operation}{PSEUDO}"),
        _ => name.strip_suffix('R')?.to_owned(),
    };
    let opcode = target.opcode_names.find(&form)?;
    let bytes = target.opcode(opcode).target_flags >> ACCESS_SIZE_SHIFT & 31;
    (bytes > 0).then_some((opcode, bytes))
}

fn register_of(fold: Fold, operand: &RegOperand) -> Option<PhysReg> {
    operand.reg.phys().or_else(|| fold.context.assignment(operand.reg.virt()?))
}

pub(super) fn fold(function: &mut Function, fold: Fold, position: usize, slot: StackRef) -> Option<Inst> {
    let (inst, target) = (function[fold.id].clone(), &fold.machine.target);
    let (name, cc) = (target.name_of(&inst), target.reg_named("cc"));
    let (opcode, bytes) = memory_form(target, name)?;
    let form = target.opcode(opcode);
    let clobbers_condition = form.implicit_defs.contains(&cc) && !inst.access(cc).writes;
    if (clobbers_condition && fold.context.is_live_at(cc, fold.id)) || !stays_in_floating_point(fold, &inst, position) {
        return None;
    }

    let is_selection = SELECTIONS.contains(&name);
    let count = inst.explicit_operand_count() - if is_selection { 2 } else { 0 };
    let mut is_swapped = false;
    let kept = if MULTIPLY_ADDS.contains(&name) {
        let accumulates = register_of(fold, inst.reg(0)) == register_of(fold, inst.reg(3));
        (accumulates && matches!(position, 1 | 2)).then(|| vec![0, 3, 3 - position])?
    } else if count == 3 && target.opcode_names[opcode].ends_with(PSEUDO) {
        is_swapped = position == 1 && inst.has(OpcodeFlags::COMMUTABLE);
        let other = inst.reg(if is_swapped { 2 } else { 1 });
        let result = register_of(fold, inst.reg(0))?;
        let is_two_address = other.reg.is_virt() && register_of(fold, other) == Some(result);
        let is_high = target.members(target.class_named("grh32bit")).contains(result);
        (is_two_address && !is_high && (is_swapped || position == 2)).then(|| vec![0, 3 - position])?
    } else if position == 0 && comparisons::SWAPPABLE.contains(&name) {
        comparisons::swap_outcomes_of(function, fold.id).then(|| vec![1])?
    } else {
        (position + 1 == count).then(|| (0..position).collect())?
    };

    let mut operands: Vec<Operand> = kept.iter().map(|&at| RegOperand { tied: None, ..*inst.reg(at) }.into()).collect();
    // The low bytes of a register are at the end of its slot.
    operands.extend([Operand::Stack(slot), Operand::Imm(function.frame[slot].size.checked_sub(bytes)? as i64)]);
    if form.target_flags & HAS_INDEX != 0 {
        operands.push(RegOperand::read(Reg::None).into());
    }
    if is_selection {
        let (valid, mask) = (inst.imm_at(count)?, inst.imm_at(count + 1)?);
        operands.extend([Operand::Imm(valid), Operand::Imm(if is_swapped { mask ^ valid } else { mask })]);
    }
    let mut folded = Inst::complete(target, opcode, operands);
    inherit_dead_condition(target, &inst, &mut folded);
    folded.flags = inst.flags & (InstFlags::NO_SIGNED_WRAP | InstFlags::NO_FP_EXCEPT);
    for vreg in folded.regs().filter_map(|operand| operand.reg.virt()) {
        if let Some((_, narrow)) = FLOATING_POINT_CLASSES.iter().find(|(wide, _)| *wide == function.kind_text(vreg)) {
            function.set_class(vreg, target.class_named(narrow));
        }
    }
    Some(folded)
}

/// The memory forms reach only the first sixteen vector registers, so each other operand must already have one of those.
fn stays_in_floating_point(fold: Fold, inst: &Inst, position: usize) -> bool {
    let target = &fold.machine.target;
    inst.indexed_regs().filter(|&(at, _)| at != position).all(|(at, operand)| {
        let class = target.operand_class(inst.opcode(), at).map(|class| &target.class_names[class]);
        FLOATING_POINT_CLASSES[..2].iter().find(|(wide, _)| Some(*wide) == class).is_none_or(|(_, narrow)| {
            register_of(fold, operand).is_some_and(|reg| target.members(target.class_named(narrow)).contains(reg))
        })
    })
}
