//! The probabilities of a block's edges, in the fixed point and with the rounding of LLVM's `BranchProbability`.

use crate::Block;

/// A fraction of [`CERTAIN`].
pub type Probability = u32;

pub const CERTAIN: Probability = 1 << 31;

fn share(part: u64, whole: u64) -> Probability {
    ((part * u64::from(CERTAIN) + whole / 2) / whole) as Probability
}

impl Block {
    /// The probability of each edge, in their order. Edges that have none share what the others leave.
    pub fn edge_probabilities(&self) -> impl Iterator<Item = Probability> + '_ {
        let known: u64 = self.successors.iter().filter_map(|edge| edge.probability).map(u64::from).sum();
        let unknown = self.successors.iter().filter(|edge| edge.probability.is_none()).count() as u64;
        let rest = u64::from(CERTAIN).saturating_sub(known) / unknown.max(1);
        self.successors.iter().map(move |edge| edge.probability.unwrap_or(rest as Probability))
    }

    /// Makes the probabilities add up to 1, as `MachineBasicBlock::normalizeSuccProbs` does.
    pub fn normalize_probabilities(&mut self) {
        let has_unknown = self.successors.iter().any(|edge| edge.probability.is_none());
        let mut shares: Vec<_> = self.edge_probabilities().collect();
        let (total, count) = (shares.iter().copied().map(u64::from).sum::<u64>(), shares.len() as u64);
        if !has_unknown || total > CERTAIN.into() {
            for own in &mut shares {
                *own = if total == 0 { share(1, count) } else { share((*own).into(), total) };
            }
        }
        self.set_probabilities(shares);
    }

    /// Whether a reader that is given no probabilities would arrive at these.
    pub(crate) fn has_even_probabilities(&self) -> bool {
        let mut shares = self.edge_probabilities();
        shares.next().is_none_or(|first| shares.all(|other| other == first))
    }
}
