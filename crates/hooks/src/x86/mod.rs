//! X86.

mod copies;
mod lea;
mod moves;
mod semantics;

use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Position};
use lanescope_target::{Swap, Target};

use crate::{Hooks, Named, PhysicalCopy, frame, with_opposite_condition};

pub struct X86;

/// The value of an instruction that makes a constant by arithmetic, and so overwrites the flags.
fn arithmetic_constant(name: &str) -> Option<i64> {
    match name {
        "MOV32r0" => Some(0),
        "MOV32r1" => Some(1),
        "MOV32r_1" => Some(-1),
        _ => None,
    }
}

fn stack_pointer_is_unreliable(function: &Function) -> bool {
    frame::has_variable_sized_objects(function) || function.setting_is_true("frameInfo", "hasOpaqueSPAdjustment")
}

/// Looks a few instructions each way, as LLVM does, and takes the flags for live if that does not settle it.
fn flags_are_dead(function: &Function, position: Position) -> bool {
    const HORIZON: usize = 10;
    let flags = function.target.reg_named("eflags");
    let clobbers = |inst: &Inst| inst.masks().any(|mask| mask.clobbers(&function.target, flags));
    let live_into = |block: BlockId| function[block].live_ins.iter().any(|&(reg, _)| reg == flags);
    let real = |id: InstId| Some(&function[id]).filter(|inst| !inst.is_debug());

    let ahead: Vec<_> =
        std::iter::successors(position.next, |&id| function.next(id)).filter_map(real).take(HORIZON + 1).collect();
    for inst in ahead.iter().take(HORIZON) {
        let access = inst.access(flags);
        if access.reads || access.writes || clobbers(inst) {
            return !access.reads;
        }
    }
    if ahead.len() <= HORIZON {
        return !function[position.block].successors().any(live_into);
    }
    let behind: Vec<_> =
        position.next.into_iter().flat_map(|id| function.preceding(id)).filter_map(real).take(HORIZON + 1).collect();
    for inst in behind.iter().take(HORIZON) {
        let operand = inst.defs().chain(inst.uses()).find(|operand| operand.is(flags));
        if operand.is_some() || clobbers(inst) {
            return operand.is_none_or(|operand| operand.is_dead() || operand.is_kill());
        }
    }
    behind.len() <= HORIZON && !live_into(position.block)
}

impl Hooks for X86 {
    fn reserves_frame_pointer(&self, function: &Function) -> bool {
        frame::needs_frame_pointer(function)
            || frame::promises_frame_pointer_register(function)
            || stack_pointer_is_unreliable(function)
            || ["callsUnwindInit", "hasEHFunclets", "callsEHReturn"]
                .iter()
                .any(|key| function.header.fields.is_true(key))
    }

    fn reserves_base_pointer(&self, function: &Function) -> bool {
        frame::realigns_stack(function) && stack_pointer_is_unreliable(function)
    }

    fn expand_copy(&self, function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
        copies::expand(&function.target, copy)
    }

    fn move_form(&self, target: &Target, inst: &Inst) -> Option<crate::MoveForm> {
        moves::form(target, inst)
    }

    fn jump(&self, target: &Target, to: BlockId) -> Option<Inst> {
        Some(target.build("JMP_1", [Operand::Block(to)]))
    }

    fn reversed(&self, _: &Target, branch: &Inst) -> Option<Inst> {
        with_opposite_condition(branch, 1)
    }

    fn is_plain_branch(&self, target: &Target, branch: &Inst) -> bool {
        matches!(target.name_of(branch), "JMP_1" | "JCC_1")
    }

    /// Equal, unequal, ordered and unordered do not care which side is which.
    fn allows_swap(&self, target: &Target, inst: &Inst, _: Swap) -> bool {
        target.name_of(inst).starts_with("CMP") && inst.imm_at(3).is_some_and(|test| matches!(test & 7, 0 | 3 | 4 | 7))
    }

    fn adjusted_for_swap(&self, target: &Target, inst: &Inst, a: usize, b: usize) -> Option<Inst> {
        let immediate = inst.imm_at(3).filter(|_| (a, b) == (1, 2))?;
        let with_immediate = |mut inst: Inst, value: i64| {
            inst.operands[3] = Operand::number(value);
            Some(inst)
        };
        let double_shift = |bits: i64| {
            let opposite = target.counterpart(inst, &[(&format!("SHLD{bits}rri8"), &format!("SHRD{bits}rri8"))])?;
            with_immediate(opposite, bits - Some(immediate).filter(|count| (1..bits).contains(count))?)
        };
        match target.name_of(inst) {
            "CMOV16rr" | "CMOV32rr" | "CMOV64rr" => with_opposite_condition(inst, 3),
            "SHLD16rri8" | "SHRD16rri8" => double_shift(16),
            "SHLD32rri8" | "SHRD32rri8" => double_shift(32),
            "SHLD64rri8" | "SHRD64rri8" => double_shift(64),
            "BLENDPDrri" => with_immediate(inst.clone(), !immediate & 0x3),
            "BLENDPSrri" => with_immediate(inst.clone(), !immediate & 0xf),
            "PBLENDWrri" => with_immediate(inst.clone(), (!immediate as i8).into()),
            _ => None,
        }
    }

    fn three_address_form(&self, function: &mut Function, id: InstId) -> Option<Vec<Inst>> {
        lea::convert(function, id)
    }

    fn can_recompute(&self, function: &Function, inst: &Inst) -> bool {
        let target = &function.target;
        let only_reads_rip = inst
            .regs()
            .skip(1)
            .all(|operand| operand.reg == lanescope_mir::Reg::None || operand.is(target.reg_named("rip")));
        arithmetic_constant(target.name_of(inst)).is_some() || (only_reads_rip && inst.is_movable(&function.frame))
    }

    fn recomputed_at(&self, function: &Function, inst: Inst, position: Position) -> Inst {
        match arithmetic_constant(function.target.name_of(&inst)) {
            Some(value) if !flags_are_dead(function, position) => {
                function.target.build("MOV32ri", [inst.operands[0].clone(), Operand::number(value)]).located_at(&inst)
            }
            _ => inst,
        }
    }
}
