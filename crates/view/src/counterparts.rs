//! What the lines, blocks and registers of one version of a function are in another, so that a new number is no change.

use lanescope_check::Pairing;
use lanescope_mir::{BlockId, Function, InstId, VReg};
use rustc_hash::FxHashMap;

use super::entries::Entry;

pub enum Counterparts {
    /// Our passes keep ids.
    Themselves,
    Paired {
        blocks: FxHashMap<BlockId, BlockId>,
        insts: FxHashMap<InstId, InstId>,
    },
}

impl Counterparts {
    /// From the earlier version to the later, unless `backward`.
    pub fn new(pairing: Option<&Pairing>, backward: bool) -> Self {
        fn map<Id: Copy + Eq + std::hash::Hash>(pairs: &[(Id, Id)], backward: bool) -> FxHashMap<Id, Id> {
            pairs.iter().map(|&(old, new)| if backward { (new, old) } else { (old, new) }).collect()
        }
        pairing.map_or(Self::Themselves, |pairing| Self::Paired {
            blocks: map(&pairing.blocks, backward),
            insts: map(&pairing.insts, backward),
        })
    }

    pub fn of(&self, entry: Entry) -> Option<Entry> {
        let Self::Paired { blocks, insts } = self else { return Some(entry) };
        Some(match entry {
            Entry::Label(block) => Entry::Label(*blocks.get(&block)?),
            Entry::Successors(block) => Entry::Successors(*blocks.get(&block)?),
            Entry::LiveIns(block) => Entry::LiveIns(*blocks.get(&block)?),
            Entry::Inst(id) => Entry::Inst(*insts.get(&id)?),
        })
    }

    /// `function`, with the numbers that `model` gives to its blocks and virtual registers. Nothing if it has them.
    pub fn renumber(&self, function: &Function, model: &Function) -> Option<Function> {
        let is_known = |block: &&BlockId| (block.as_u32() as usize) < function.block_capacity();
        let mut renumbered = None;
        if matches!(self, Self::Themselves) {
            for &block in model.blocks().iter().filter(is_known) {
                if function[block].number != model[block].number {
                    renumbered.get_or_insert_with(|| function.clone())[block].number = model[block].number;
                }
            }
        }
        if let Self::Paired { blocks, insts } = self {
            let renumbered = renumbered.insert(function.clone());
            blocks.iter().for_each(|(&own, &other)| renumbered[own].number = model[other].number);
            let pairs =
                || insts.iter().flat_map(|(&own, &other)| function[own].operands.iter().zip(&model[other].operands));
            let vregs = || pairs().filter_map(|(own, other)| Some((own.reg()?.reg.virt()?, other.reg()?.reg.virt()?)));
            // A register that was joined with another, or split, has not merely been renamed.
            let backward = sole_partners(vregs().map(|(own, other)| (other, own)));
            for (own, other) in sole_partners(vregs()) {
                if let Some(other) = other.filter(|other| backward[other] == Some(own)) {
                    renumbered[own].name = model[other].name.clone();
                }
            }
        }
        renumbered
    }
}

/// For each first register, the second that it is always paired with, if there is just one.
fn sole_partners(pairs: impl Iterator<Item = (VReg, VReg)>) -> FxHashMap<VReg, Option<VReg>> {
    let mut partners = FxHashMap::default();
    for (first, second) in pairs {
        let partner = partners.entry(first).or_insert(Some(second));
        *partner = partner.filter(|&known| known == second);
    }
    partners
}
