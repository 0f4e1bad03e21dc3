//! Where a range is used, block by block: LLVM's `SplitAnalysis`.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use lanescope_analysis::{Frequencies, LiveEditor, LiveRange, Slot};
use lanescope_mir::{BlockId, VReg};

use crate::allocator::Allocator;
use crate::insert_points::{first_insert_point, last_insert_point};

/// A block with uses. One in which the range has a gap is listed once for each stretch.
#[derive(Clone, Copy)]
pub(crate) struct UseBlock {
    pub block: BlockId,
    pub first: Slot,
    /// The last use or, if the range ends here, its end.
    pub last: Slot,
    pub is_live_in: bool,
    pub is_live_out: bool,
    pub has_def: bool,
    /// Whether the last use is an `IMPLICIT_DEF`, whose value may as well be on the stack.
    pub ends_undefined: bool,
    pub last_split_point: Slot,
}

pub(crate) struct Usage {
    pub vreg: VReg,
    /// One for each instruction that reads or writes it, in order.
    pub slots: Vec<Slot>,
    pub blocks: Vec<UseBlock>,
    /// The blocks that it passes through without a use.
    pub through: FixedBitSet,
    pub live_blocks: usize,
    /// Whether it looks like a loop's counter: used in one block, and updated in a latch.
    pub steps_a_loop: bool,
}

impl Usage {
    pub fn new(allocator: &Allocator, vreg: VReg) -> Self {
        let (code, function, range) = (&allocator.code, allocator.code.function(), &allocator.code[vreg].main);
        let defs = range.values().map(|(_, def)| def).filter(|def| !def.is_block());
        let reads = function.uses_of(vreg).filter(|(_, _, operand)| !operand.is_undef());
        let mut slots: Vec<_> = defs.chain(reads.map(|(id, ..)| code.slots().of(id).register())).collect();
        slots.sort_unstable();
        slots.dedup_by_key(|slot| slot.base());

        let through = FixedBitSet::with_capacity(function.block_capacity());
        let blocks = Vec::with_capacity(slots.len());
        let mut usage = Self { vreg, slots, blocks, through, live_blocks: 0, steps_a_loop: false };
        let mut next_use = 0;
        for block in live_blocks(code, range) {
            usage.live_blocks += 1;
            let count = usage.slots[next_use..].iter().take_while(|&&slot| slot < code.slots().end(block)).count();
            if count == 0 {
                usage.through.insert(block.index());
            } else {
                usage.add_block(allocator, block, usage.slots[next_use], usage.slots[next_use + count - 1]);
            }
            next_use += count;
        }
        let is_latch = |block: BlockId| {
            allocator
                .loops
                .innermost(block)
                .is_some_and(|id| function[block].has_successor(allocator.loops.get(id).header))
        };
        let updates =
            |found: &UseBlock| found.is_live_in && found.is_live_out && found.has_def && is_latch(found.block);
        usage.steps_a_loop = usage.blocks.len() == 2 && usage.blocks.iter().any(updates);
        usage
    }

    fn add_block(&mut self, allocator: &Allocator, block: BlockId, first_use: Slot, last_use: Slot) {
        let code = &allocator.code;
        let (range, top, bottom) = (&code[self.vreg].main, code.slots().start(block), code.slots().end(block));
        let later = range.segments_from(top);
        let within = &later[..later.iter().take_while(|segment| segment.start < bottom).count()];
        let last_split_point = last_insert_point(allocator, range, block);
        for (position, stretch) in within.chunk_by(|a, b| a.end == b.start).enumerate() {
            let (start, end) = (stretch[0].start, stretch[stretch.len() - 1].end);
            let (is_live_in, is_live_out) = (start <= top, end >= bottom);
            self.blocks.push(UseBlock {
                block,
                first: if position == 0 { first_use } else { start },
                last: if is_live_out { last_use } else { end },
                is_live_in,
                is_live_out,
                has_def: !is_live_in || stretch.len() > 1,
                ends_undefined: is_live_out
                    && code.slots().inst_at(last_use).is_some_and(|id| code[id].is_implicit_def()),
                last_split_point,
            });
        }
    }

    pub fn passes_through(&self, block: BlockId) -> bool {
        self.through.contains(block.index())
    }

    pub fn last_split_point(&self, allocator: &Allocator, block: BlockId) -> Slot {
        last_insert_point(allocator, &allocator.code[self.vreg].main, block)
    }

    /// Whether instructions come before the first place for a copy.
    pub fn starts_with_prologue(&self, code: &LiveEditor, block: BlockId) -> bool {
        let first = code.function().insts(block).find_map(|id| code.slots().find(id));
        first.is_some_and(|first| first < first_insert_point(code, block))
    }

    /// A load or a store in each block with uses, and both where the value is updated on its way through.
    pub fn spill_cost(&self, frequencies: &Frequencies) -> u64 {
        let accesses = |found: &UseBlock| 1 + u64::from(found.is_live_in && found.is_live_out && found.has_def);
        self.blocks.iter().fold(0, |sum, found| sum.saturating_add(accesses(found) * frequencies.count(found.block)))
    }
}

pub(crate) fn count_live_blocks(code: &LiveEditor, vreg: VReg) -> usize {
    live_blocks(code, &code[vreg].main).count()
}

/// In the order of the code.
fn live_blocks<'a>(code: &'a LiveEditor, range: &'a LiveRange) -> impl Iterator<Item = BlockId> + 'a {
    let (slots, mut segments, mut passed) = (code.slots(), &range.segments[..], Slot::default());
    std::iter::from_fn(move || {
        while segments.first()?.end <= passed {
            segments = &segments[1..];
        }
        let block = slots.block_at(segments[0].start.max(passed));
        passed = slots.end(block);
        Some(block)
    })
}
