//! What two sessions of one request need in order to share the work, one showing the steps and one judging them.

use lanescope_check::Pairing;
use lanescope_mir::{BlockId, InstId};

use super::Session;
use super::stages::Source;
use crate::Lineage;

impl Session {
    /// Frees what no step after this one needs, to be run or checked. The earlier steps can no longer be shown.
    pub fn forget_before(&mut self, step: usize) {
        let next_unit = *self.stages.unit_of(step + 1).start();
        let earlier = &mut self.stages.list[..next_unit];
        let needed = earlier.iter().rposition(|stage| !matches!(stage.source, Source::Off)).unwrap_or(0);
        earlier[..needed].iter_mut().for_each(|stage| stage.record = None);
    }

    /// How the dump of a step that has run was paired with the one before, for [`Session::adopt_pairing`].
    ///
    /// The numbers are the two lineages, the count of pairs of blocks, those pairs, and the pairs of instructions.
    pub fn pairing(&self, step: usize) -> Option<Vec<u32>> {
        let pairings = self.stages.pairings.borrow();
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
        self.stages.pairings.get_mut().push((Lineage(earlier as usize), Lineage(later as usize), pairing.into()));
    }
}
