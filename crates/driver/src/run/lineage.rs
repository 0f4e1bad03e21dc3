//! How an instruction is named outside the function that has it.
//!
//! Ids survive our passes, but each function that is read starts a lineage of its own: the second text of a pair,
//! and every dump of a log. A public id holds both, so a selection made in one dump can be followed into the next.

use lanescope_mir::InstId;

/// The step at which a function was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lineage(pub usize);

/// Room for five times the longest function that may be read.
const ID_BITS: u32 = 20;

impl Lineage {
    /// That of the second run of a comparison.
    pub const OTHER_RUN: Self = Self((u32::MAX >> ID_BITS) as usize);

    pub fn publish(self, id: InstId) -> u32 {
        (self.0 as u32) << ID_BITS | id.as_u32()
    }

    pub fn of(public_id: u32) -> (Self, InstId) {
        (Self((public_id >> ID_BITS) as usize), InstId::from_u32(public_id & ((1 << ID_BITS) - 1)))
    }
}
