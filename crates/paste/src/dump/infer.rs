//! What a MIR file says about the frame, and a dump leaves to be worked out from the code.

use std::sync::Arc;

use lanescope_mir::{Function, FunctionFlags, InstFlags, Operand, StackId, StackKind, StackRef};
use lanescope_target::OpcodeFlags;
use lanescope_targets::hooks_for;
use rustc_hash::FxHashSet;

use crate::source::DumpFacts;

/// `facts` is nothing for a fragment.
pub(crate) fn infer_frame(function: &mut Function, facts: Option<&DumpFacts>) {
    if facts.is_some() {
        rebase_offsets(function);
        name_vector_convention(function);
    }
    hooks_for(&function.target).infer_function_info(function);
    for slot in spill_slots(function, facts) {
        function.frame[slot].kind = StackKind::SpillSlot;
    }

    let insts = || function.all_insts().map(|id| &function[id]);
    let call_frames = function.all_insts().filter(|&id| function.opcode_name(id).contains("CALLSTACK"));
    let largest_call_frame = call_frames.map(|id| function[id].imm_at(0).unwrap_or(0).clamp(0, i32::MAX.into())).max();
    let has_calls = insts().any(|inst| inst.is_call() && !inst.is_terminator());
    let prologue = || insts().filter(|inst| inst.flags.intersects(InstFlags::FRAME_CODE));
    let has_prologue = prologue().next().is_some();
    let frame_pointer = function.target.frame_pointer_registers();
    // An epilogue restores the register too, but only a prologue sets it without loading.
    let sets_frame_pointer = prologue()
        .filter(|inst| !inst.may_load())
        .flat_map(|inst| inst.defs().filter_map(|def| def.reg.phys()))
        .any(|reg| frame_pointer.contains(&reg));

    let has_funclets = function.blocks().iter().any(|&block| function[block].has_attribute("ehfunclet-entry"));

    let info = &mut function.frame.info;
    info.has_calls = has_calls;
    info.adjusts_stack = has_calls || largest_call_frame.is_some();
    info.max_call_frame_size = Some(largest_call_frame.unwrap_or(0) as u32);
    info.is_callee_saved_info_valid = has_prologue || facts.is_some_and(|facts| facts.has_frame_layout);
    if has_funclets {
        function.flags |= FunctionFlags::HAS_EH_FUNCLETS | FunctionFlags::HAS_EH_SCOPES;
    }
    if sets_frame_pointer || has_funclets {
        Arc::make_mut(&mut function.header).ir.set_attribute("frame-pointer", "all");
    }
}

/// Instruction selection has a function that passes scalable vectors preserve more registers. MIR does not record that, so
/// `llc` does the same for a file only if the convention is named.
fn name_vector_convention(function: &mut Function) {
    let target = &function.target;
    let Some(convention) = hooks_for(target).vector_convention(target) else { return };
    let is_scalable =
        |class| target.spill_recipe(class, true).is_some_and(|recipe| recipe.stack_id.starts_with("scalable"));
    let scalable: Vec<_> = target.all_classes().filter(|&class| is_scalable(class)).collect();
    let returns = function.all_insts().map(|id| &function[id]).filter(|inst| inst.has(OpcodeFlags::RETURN));
    let results = returns.flat_map(|inst| inst.uses().filter_map(|source| source.reg.phys()));
    let arguments = function.live_ins.iter().map(|&(reg, _)| reg);
    let passes_vectors =
        arguments.chain(results).any(|reg| scalable.iter().any(|&class| target.members(class).contains(reg)));
    if passes_vectors && function.header.ir.calling_convention().is_none() {
        Arc::make_mut(&mut function.header).ir.set_calling_convention(convention);
    }
}

/// A dump counts offsets from the return address that the call has pushed, and MIR from above it.
fn rebase_offsets(function: &mut Function) {
    let return_address =
        hooks_for(&function.target).stack_rules(&function.target).map_or(0, |rules| rules.return_address);
    // An object that has no place yet has no offset in a dump.
    for (_, object) in function.frame.iter_mut().filter(|(at, object)| at.fixed || object.offset != 0) {
        object.offset = object.offset.saturating_sub(return_address);
    }
}

/// Without a log to say which came with allocation, those that are only ever loaded and stored under their own name.
/// A variable's accesses go by its name in the IR.
fn spill_slots(function: &Function, facts: Option<&DumpFacts>) -> Vec<StackRef> {
    let locals =
        function.frame.iter().filter(|(at, object)| !at.fixed && !object.is_variable_sized()).map(|(at, _)| at);
    if let Some(first) = facts.and_then(|facts| facts.first_spill_slot) {
        return locals.filter(|object| object.id >= first).collect();
    }
    if function.properties.is_ssa {
        return Vec::new();
    }
    let (mut accessed, mut escaped) = (FxHashSet::default(), FxHashSet::default());
    for inst in function.all_insts().map(|id| &function[id]) {
        let named = || {
            inst.memory
                .iter()
                .filter_map(|access| access.stack_object())
                .filter(|&object| function.frame.get(object).is_some_and(|object| object.name.is_none()))
        };
        accessed.extend(named());
        // Spills of scalars to the lanes of a vector touch no memory.
        let is_spill =
            |object| named().any(|named| named == object) || function.frame[object].stack_id == StackId::SgprSpill;
        escaped.extend(inst.operands.iter().filter_map(Operand::stack).filter(|&object| !is_spill(object)));
    }
    let later = locals.filter(|object| object.id >= facts.map_or(0, |facts| facts.ssa_objects));
    later.filter(|object| accessed.contains(object) && !escaped.contains(object)).collect()
}
