//! Replaces several copies of one value into the remainder by one that dominates them, as LLVM's `hoistCopies` does.

use lanescope_analysis::{Slot, ValueId};
use lanescope_mir::BlockId;

use super::{BackCopies, REMAINDER, Splitter};
use crate::insert_points::position_at;

/// Where the remainder could get a value once for all.
struct Dominating {
    block: BlockId,
    /// The def there, if there is one yet.
    def: Option<Slot>,
    /// How often the copies in the other blocks run.
    saving: u64,
}

impl Splitter<'_, '_, '_> {
    pub(super) fn hoist_back_copies(&mut self) {
        let mut copies = std::mem::take(&mut self.back_copies);
        // Recomputed values mostly leave the remainder altogether.
        copies.retain(|(_, value)| !self.rematerialized.contains(value));
        copies.sort_by_key(|&(_, value)| value);
        let mut needless = Vec::new();
        for same in copies.chunk_by(|a, b| a.1 == b.1) {
            let (value, defs) = (same[0].1, same.iter().map(|&(def, _)| def));
            match self.one_def_for(value, defs.clone()) {
                Some(kept) => needless.extend(defs.filter(|&def| def != kept)),
                None if self.mode == BackCopies::HoistedWhereColder => {
                    needless.extend(defs.clone().filter(|&def| defs.clone().any(|other| self.dominates(other, def))))
                }
                None => {}
            }
        }
        for def in needless {
            if let Some(value) = self.value_at(def.base()) {
                self.recomputed.extend([(REMAINDER, value), (self.piece_at(def.base()), value)]);
            }
            let members: Vec<_> = self.allocator.code.function().bundle(self.inst_at(def)).collect();
            members.into_iter().rev().for_each(|id| self.allocator.code.remove(id));
        }
    }

    fn dominates(&self, earlier: Slot, later: Slot) -> bool {
        let code = &self.allocator.code;
        let (gate, block) = (code.slots().block_at(earlier), code.slots().block_at(later));
        if gate == block { earlier < later } else { code.dominators().dominates(gate, block) }
    }

    /// The def that serves for all of `defs`, which is added if need be. Nothing if that would not pay.
    fn one_def_for(&mut self, value: ValueId, defs: impl Iterator<Item = Slot>) -> Option<Slot> {
        let code = &self.allocator.code;
        let original = code[self.usage.vreg].main.defs[value];
        if self.piece_at(original) == REMAINDER {
            return Some(original);
        }
        let found = self.common_dominator(defs)?;
        if found.def.is_some() {
            return found.def;
        }
        let block = self.shallowest_dominator(found.block, code.slots().block_at(original));
        let point = self.usage.last_split_point(self.allocator, block);
        let is_hotter =
            self.mode == BackCopies::HoistedWhereColder && self.allocator.frequencies.count(block) > found.saving;
        if is_hotter || point <= original {
            return None;
        }
        Some(self.define(REMAINDER, value, point, position_at(code, block, point)))
    }

    /// As in LLVM, the first copy does not count towards the saving.
    fn common_dominator(&self, mut defs: impl Iterator<Item = Slot>) -> Option<Dominating> {
        let (slots, dominators) = (self.allocator.code.slots(), self.allocator.code.dominators());
        let first = defs.next()?;
        let mut found = Dominating { block: slots.block_at(first), def: Some(first), saving: 0 };
        for def in defs {
            let block = slots.block_at(def);
            if block == found.block {
                found.def = Some(found.def.map_or(def, |known| known.min(def)));
                continue;
            }
            let mut above = std::iter::successors(Some(found.block), |&block| dominators.parent(block));
            let common = above.find(|&gate| dominators.dominates(gate, block))?;
            if common != found.block {
                (found.block, found.def) = (common, (common == block).then_some(def));
            }
            found.saving = found.saving.saturating_add(self.allocator.frequencies.count(block));
        }
        Some(found)
    }

    /// The dominator of `block` that is in fewest loops, and no further up than `def_block`.
    fn shallowest_dominator(&self, mut block: BlockId, def_block: BlockId) -> BlockId {
        let (loops, dominators) = (self.allocator.loops, self.allocator.code.dominators());
        let mut best = block;
        while let Some(id) = loops.innermost(block).filter(|&id| Some(id) != loops.innermost(def_block)) {
            if loops.depth(block) < loops.depth(best) {
                best = block;
            }
            match dominators.parent(loops.get(id).header).filter(|&above| dominators.dominates(def_block, above)) {
                Some(above) => block = above,
                None => return best,
            }
        }
        block
    }
}
