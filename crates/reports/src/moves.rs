//! Pairs the instructions of two dumps, also those that a pass has moved. A diff alone pairs only what keeps its order.

use std::hash::Hash;

use lanescope_check::{Pairing, pair_instructions};
use lanescope_mir::{Function, InstId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::difference::key;

/// Its instructions are in no particular order.
pub fn pair_with_moves(before: &Function, after: &Function) -> Pairing {
    let mut pairing = pair_instructions(before, after);
    let (old, new): (Vec<_>, Vec<_>) = (before.all_insts().collect(), after.all_insts().collect());
    let fewer = old.len().min(new.len());
    if pairing.insts.len() == fewer {
        return pairing;
    }

    let later_block: FxHashMap<_, _> = pairing.blocks.iter().copied().collect();
    let mut identical = Pairs::default();
    let in_block = groups(
        old.iter().map(|&id| ((later_block.get(&before.block_of(id)).copied(), key(before, id)), id)),
        new.iter().map(|&id| ((Some(after.block_of(id)), key(after, id)), id)),
    );
    for (old, new) in in_block.into_iter().filter(|(old, new)| old.len() == new.len()) {
        identical.add(old.into_iter().zip(new));
    }
    // An instruction may have left its block, but then only one that has no twin can be told.
    let anywhere = groups(old.iter().map(|&id| (key(before, id), id)), new.iter().map(|&id| (key(after, id), id)));
    for (old, new) in anywhere {
        if let (&[old], &[new]) = (&*old, &*new) {
            identical.add([(old, new)]);
        }
    }
    // Where many registers have been renamed, lines that read the same do so by chance.
    if 4 * identical.pairs.len() >= 3 * fewer {
        identical.add(pairing.insts);
        pairing.insts = identical.pairs;
    }
    pairing
}

#[derive(Default)]
struct Pairs {
    pairs: Vec<(InstId, InstId)>,
    old: FxHashSet<InstId>,
    new: FxHashSet<InstId>,
}

impl Pairs {
    /// Leaves out a pair if either end has a partner already.
    fn add(&mut self, pairs: impl IntoIterator<Item = (InstId, InstId)>) {
        for (old, new) in pairs {
            if !self.old.contains(&old) && self.new.insert(new) {
                self.old.insert(old);
                self.pairs.push((old, new));
            }
        }
    }
}

/// The old and the new instructions that share a key, each in their order.
fn groups<Key: Hash + Eq>(
    old: impl Iterator<Item = (Key, InstId)>,
    new: impl Iterator<Item = (Key, InstId)>,
) -> Vec<(Vec<InstId>, Vec<InstId>)> {
    let mut groups: FxHashMap<Key, (Vec<_>, Vec<_>)> = FxHashMap::default();
    old.for_each(|(key, id)| groups.entry(key).or_default().0.push(id));
    new.for_each(|(key, id)| groups.entry(key).or_default().1.push(id));
    groups.into_values().collect()
}
