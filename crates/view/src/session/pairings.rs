//! Which instruction is which, between functions that were read separately and so do not share their ids.

use std::cell::RefCell;
use std::rc::Rc;

use lanescope_check::Pairing;
use lanescope_driver::Lineage;
use lanescope_mir::{BlockId, Function, InstId};
use lanescope_reports::moves::pair_with_moves;

use super::Session;

/// Each with the lineages of its earlier function and its later one.
#[derive(Default)]
pub struct Pairings(RefCell<Vec<(Lineage, Lineage, Rc<Pairing>)>>);

impl Pairings {
    /// Nothing if the two share their ids. It is remembered, for the sake of [`Pairings::follow`].
    pub fn between(
        &self,
        (earlier, before): (Lineage, &Function),
        (later, after): (Lineage, &Function),
    ) -> Option<Rc<Pairing>> {
        if earlier == later {
            return None;
        }
        let mut known = self.0.borrow_mut();
        if let Some((.., pairing)) = known.iter().find(|known| (known.0, known.1) == (earlier, later)) {
            return Some(pairing.clone());
        }
        let pairing = Rc::new(pair_with_moves(before, after));
        known.push((earlier, later, pairing.clone()));
        Some(pairing)
    }

    /// What an instruction is in another lineage, by way of the shortest hops that have been paired so far.
    pub fn follow(&self, public_id: u32, goal: Lineage) -> Option<InstId> {
        let (mut lineage, mut id) = Lineage::of(public_id);
        let pairings = self.0.borrow();
        while lineage != goal {
            let hops = pairings.iter().flat_map(|(earlier, later, pairing)| {
                [(*earlier, *later, pairing, false), (*later, *earlier, pairing, true)]
            });
            let span = lineage.0.min(goal.0)..=lineage.0.max(goal.0);
            let onward = hops.filter(|hop| hop.0 == lineage && span.contains(&hop.1.0));
            let (_, next, pairing, backward) = onward.min_by_key(|hop| hop.1.0.abs_diff(lineage.0))?;
            let mut pairs = pairing.insts.iter().map(|&(old, new)| if backward { (new, old) } else { (old, new) });
            (lineage, id) = (next, pairs.find(|&(from, _)| from == id)?.1);
        }
        Some(id)
    }
}

/// The page has two sessions of one request, one to show the steps and one to check them. The second parses every dump
/// anyway, so it hands its pairings to the first.
impl Session {
    /// How the dump of a step that has run was paired with the one before, for [`Session::adopt_pairing`].
    ///
    /// The numbers are the two lineages, the count of pairs of blocks, those pairs, and the pairs of instructions.
    pub fn pairing(&self, step: usize) -> Option<Vec<u32>> {
        let pairings = self.pairings.0.borrow();
        let (earlier, later, pairing) = pairings.iter().find(|(_, later, _)| *later == Lineage(step))?;
        let header = [earlier.0, later.0, pairing.blocks.len()].map(|number| number as u32);
        let blocks = pairing.blocks.iter().flat_map(|(old, new)| [old.as_u32(), new.as_u32()]);
        let insts = pairing.insts.iter().flat_map(|(old, new)| [old.as_u32(), new.as_u32()]);
        Some(header.into_iter().chain(blocks).chain(insts).collect())
    }

    /// Lets a selection be followed through a dump that this session has not parsed.
    pub fn adopt_pairing(&mut self, numbers: &[u32]) {
        let &[earlier, later, block_count, ref pairs @ ..] = numbers else { return };
        let Some((blocks, insts)) = pairs.as_chunks().0.split_at_checked(block_count as usize) else { return };
        let pairing = Pairing {
            blocks: blocks.iter().map(|&[old, new]| (BlockId::from_u32(old), BlockId::from_u32(new))).collect(),
            insts: insts.iter().map(|&[old, new]| (InstId::from_u32(old), InstId::from_u32(new))).collect(),
        };
        self.pairings.0.get_mut().push((Lineage(earlier as usize), Lineage(later as usize), pairing.into()));
    }
}
