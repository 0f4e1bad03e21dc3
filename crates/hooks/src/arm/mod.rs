//! ARM, Thumb-1 and Thumb-2.

mod copies;
mod moves;
mod predicates;
mod semantics;

use std::sync::Arc;

use lanescope_mir::{BlockId, Function, Inst, Operand, Reg, RegOperand, VReg};
use lanescope_target::Target;

use crate::{Hooks, JoinProposal, Named, PhysicalCopy, frame};

pub struct Arm;

const CONDITIONS: [&str; 15] =
    ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al"];
const ALWAYS: usize = 14;

fn condition(code: usize) -> Operand {
    Operand::Imm(code as i64, Some(Arc::new(format!("CC::{}", CONDITIONS[code]))))
}

fn with_opposite_condition(inst: &Inst, index: usize) -> Option<Inst> {
    let code = usize::try_from(inst.imm_at(index)?).ok().filter(|&code| code < ALWAYS)?;
    let mut changed = inst.clone();
    changed.operands[index] = condition(code ^ 1);
    Some(changed)
}

impl Hooks for Arm {
    fn reserves_frame_pointer(&self, function: &Function) -> bool {
        frame::needs_frame_pointer(function) || frame::promises_frame_pointer_register(function)
    }

    fn reserves_base_pointer(&self, function: &Function) -> bool {
        let (thumb, thumb2) = (function.target.has_feature("thumb-mode"), function.target.has_feature("thumb2"));
        let variable = frame::has_variable_sized_objects(function);
        // A call frame is set up around each call once it takes half of what a load's offset can span.
        let half_reach = if thumb && !thumb2 { 510 } else { 2047 };
        let stack_moves = variable || frame::max_call_frame_size(function) >= Some(half_reach);
        let out_of_reach =
            thumb && if thumb2 { variable && frame::number(function, "localFrameSize") >= Some(128) } else { true };
        stack_moves && (frame::realigns_stack(function) || out_of_reach)
    }

    fn generic_form(&self, target: &Target, inst: &Inst, result: VReg) -> Option<Inst> {
        moves::generic_form(target, inst, result)
    }

    fn expand_copy(&self, function: &Function, copy: PhysicalCopy) -> Option<Vec<Inst>> {
        copies::expand(&function.target, copy)
    }

    fn move_form(&self, target: &Target, inst: &Inst) -> Option<crate::MoveForm> {
        predicates::move_form(target, inst)
    }

    fn jump(&self, target: &Target, to: BlockId) -> Option<Inst> {
        let predicated = [Operand::Block(to), condition(ALWAYS), RegOperand::read(Reg::None).into()];
        Some(match (target.has_feature("thumb-mode"), target.has_feature("thumb2")) {
            (true, true) => target.build("t2B", predicated),
            (true, false) => target.build("tB", predicated),
            (false, _) => target.build("B", [Operand::Block(to)]),
        })
    }

    fn reversed(&self, _: &Target, branch: &Inst) -> Option<Inst> {
        with_opposite_condition(branch, 1)
    }

    fn is_predicated(&self, target: &Target, inst: &Inst) -> bool {
        predicates::is_conditional(target, inst)
    }

    /// A conditional Thumb-2 instruction belongs to an `it` that may stand before it.
    fn may_start_block(&self, target: &Target, inst: &Inst) -> bool {
        !target.has_feature("thumb-mode")
            || inst.is_terminator() && self.is_plain_branch(target, inst)
            || !predicates::is_conditional(target, inst)
    }

    fn is_plain_branch(&self, target: &Target, branch: &Inst) -> bool {
        match target.name_of(branch) {
            "B" | "Bcc" | "tBcc" | "t2Bcc" => true,
            "tB" | "t2B" => branch.imm_at(1) == Some(ALWAYS as i64),
            _ => false,
        }
    }

    fn adjusted_for_swap(&self, target: &Target, inst: &Inst, a: usize, b: usize) -> Option<Inst> {
        let is_select = matches!(target.name_of(inst), "MOVCCr" | "t2MOVCCr") && (a, b) == (1, 2);
        is_select.then(|| with_opposite_condition(inst, 3))?
    }

    /// Wide tuples are few, so each block may only build so many.
    fn coalescing_veto(&self, function: &Function, join: &mut JoinProposal) -> Option<&'static str> {
        let target = &function.target;
        let (sides, joined) = ([join.source.class, join.destination.class], target.class(join.joined_class));
        let narrow = sides.into_iter().chain([join.joined_class]).all(|class| target.bits(class) < 256);
        if join.destination.becomes.is_whole()
            || narrow
            || sides.into_iter().any(|class| target.class(class).pressure > joined.pressure)
        {
            return None;
        }
        let hundreds = function.insts(function.block_of(join.copy)).count() as u32 / 100;
        if *join.block_tally >= joined.pressure_limit * hundreds.max(1) {
            return Some("this block has built its share of wide tuples");
        }
        *join.block_tally += joined.pressure;
        None
    }
}
