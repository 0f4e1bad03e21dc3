//! The first and the last place in a block at which a copy or a store may stand: LLVM's `InsertPointAnalysis`.

use lanescope_analysis::{LiveEditor, LiveRange, Slot};
use lanescope_mir::{BlockId, Function, InstId, Position, Reg};
use lanescope_target::Opcode;

use crate::allocator::Allocator;

/// The slot of the first instruction after the block's labels and its target's prologue.
pub(crate) fn first_insert_point(code: &LiveEditor, block: BlockId) -> Slot {
    let first = code.machine().block_start(code.function(), block, Reg::None).next;
    first.map_or(code.slots().start(block), |id| code.slots().of(id))
}

/// Whether the block can be left from its middle, by unwinding or by an `asm goto`.
pub(crate) fn has_early_exit(function: &Function, block: BlockId) -> bool {
    function[block].successors().any(|to| function[to].is_landing_pad() || function[to].is_asm_goto_target())
}

/// Code goes before the terminators, and before a call that may unwind if the landing pad needs the value.
pub(crate) fn last_insert_point(allocator: &Allocator, range: &LiveRange, block: BlockId) -> Slot {
    let (function, slots, places) = (allocator.code.function(), allocator.code.slots(), allocator.places());
    let usual = places.terminators(block);
    if !places.has_early_exit(block) {
        return usual;
    }
    let mut exceptional =
        function[block].successors().filter(|&to| function[to].is_landing_pad() || function[to].is_asm_goto_target());
    let unwinds = || function[block].successors().any(|to| function[to].is_landing_pad());
    if !exceptional.any(|to| range.is_live_at(slots.start(to))) {
        return usual;
    }
    let leaves = |&id: &InstId| function[id].opcode() == Opcode::INLINEASM_BR || (function[id].is_call() && unwinds());
    let (Some(call), Some(value)) = (function.insts(block).rev().find(leaves), range.value_before(slots.end(block)))
    else {
        return usual;
    };
    // A value from the call or from after it is undefined on that edge, but for what a statepoint relocates.
    let (def, call_slot) = (range.defs[value], slots.of(call));
    let is_relocated = def.same_instruction(call_slot) && function[call].opcode() == Opcode::STATEPOINT;
    if !is_relocated && call_slot <= def && def < slots.end(block) { usual } else { call_slot }
}

/// The gap before an insert point of `block`.
pub(crate) fn position_at(code: &LiveEditor, block: BlockId, point: Slot) -> Position {
    Position { block, next: code.slots().inst_at(point) }
}
