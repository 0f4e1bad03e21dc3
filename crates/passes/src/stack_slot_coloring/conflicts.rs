//! Which slots cannot share memory: those of which one is written while the other is still to be read.

use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;
use lanescope_analysis::Slot;
use lanescope_mir::{BlockId, Function};

use super::accesses::Accesses;

pub struct Conflicts {
    /// For each slot, those that are live where it is written.
    live_at_writes: Vec<FixedBitSet>,
    /// For each slot that an allocator has made, where the registers that it stands for were live. These are wider
    /// than the code needs, and are what `llc` goes by.
    spans: Vec<Option<Vec<(Slot, Slot)>>>,
}

impl Conflicts {
    pub fn new(function: &Function, accesses: &Accesses, spans: Vec<Option<Vec<(Slot, Slot)>>>) -> Self {
        let none = FixedBitSet::with_capacity(accesses.slots.len());
        let mut flow = Flow { function, accesses, live_in: SecondaryMap::with_default(none.clone()), none };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in function.blocks().iter().rev() {
                let live = flow.walk_back(block, |_, _| {});
                changed |= live != flow.live_in[block];
                flow.live_in[block] = live;
            }
        }
        let mut live_at_writes = vec![flow.none.clone(); accesses.slots.len()];
        for &block in function.blocks() {
            flow.walk_back(block, |written, live| live_at_writes[written].union_with(live));
        }
        Self { live_at_writes, spans }
    }

    pub fn between(&self, a: usize, b: usize) -> bool {
        self.live_at_writes[a].contains(b) || self.live_at_writes[b].contains(a) || self.spans_overlap(a, b)
    }

    fn spans_overlap(&self, a: usize, b: usize) -> bool {
        let (Some(first), Some(second)) = (&self.spans[a], &self.spans[b]) else { return false };
        first.iter().any(|&(start, end)| {
            second.get(second.partition_point(|span| span.1 <= start)).is_some_and(|span| span.0 < end)
        })
    }
}

struct Flow<'a> {
    function: &'a Function,
    accesses: &'a Accesses,
    live_in: SecondaryMap<BlockId, FixedBitSet>,
    none: FixedBitSet,
}

impl Flow<'_> {
    /// Returns the slots that are live into `block`, having shown `on_write` each write and what is live there.
    fn walk_back(&self, block: BlockId, mut on_write: impl FnMut(usize, &FixedBitSet)) -> FixedBitSet {
        let function = self.function;
        // A call that throws, or an `asm goto`, leaves from the middle of the block.
        let (mut live, mut live_throughout) = (self.none.clone(), self.none.clone());
        for successor in function[block].successors() {
            let leaves_early = function[successor].is_landing_pad() || function[successor].is_asm_goto_target();
            if leaves_early { &mut live_throughout } else { &mut live }.union_with(&self.live_in[successor]);
        }
        for id in function.insts(block).rev() {
            let (inst, accesses) = (&function[id], &self.accesses.by_inst[id]);
            if inst.is_call() || inst.is_inline_asm() || inst.is_terminator() {
                live.union_with(&live_throughout);
            }
            let read = || accesses.iter().filter(|access| access.reads).map(|access| access.slot);
            if !self.accesses.copies.contains(&id) {
                live.extend(read());
            }
            accesses.iter().filter(|access| access.writes).for_each(|access| on_write(access.slot, &live));
            accesses.iter().filter(|access| access.replaces).for_each(|access| live.remove(access.slot));
            live.extend(read());
        }
        live
    }
}
