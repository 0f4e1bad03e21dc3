//! The virtual registers that are in one register unit, one after another.

use std::ops::RangeInclusive;

use lanescope_analysis::Slot;
use lanescope_mir::VReg;
use lanescope_target::GroupUnits;

/// The function is cut into pages of so many instructions, so that a query goes straight to a short list.
const PAGE_LENGTH: usize = 64;

/// A segment of the register that is in a unit.
#[derive(Clone, Copy)]
pub(crate) struct Stay {
    pub start: Slot,
    pub end: Slot,
    pub vreg: VReg,
    /// That unit, and the others of its group that are taken with it.
    pub units: GroupUnits,
}

/// Each query names some units, and sees only the stays that have one of them.
#[derive(Clone, Default)]
pub(crate) struct Timeline {
    /// Each has the stays that reach into it, sorted and disjoint. A long stay is on several.
    pages: Vec<Vec<Stay>>,
}

fn pages(start: Slot, end: Slot) -> RangeInclusive<usize> {
    start.rough_position() / PAGE_LENGTH..=end.rough_position() / PAGE_LENGTH
}

impl Timeline {
    pub fn insert(&mut self, stay: Stay) {
        let touched = pages(stay.start, stay.end);
        self.pages.resize_with(self.pages.len().max(touched.end() + 1), Vec::new);
        for page in &mut self.pages[touched] {
            page.insert(page.partition_point(|other| other.end < stay.end), stay);
        }
    }

    /// Takes out the stays of `vreg` on the pages from one slot to another.
    pub fn remove(&mut self, vreg: VReg, start: Slot, end: Slot) {
        self.pages[pages(start, end)].iter_mut().for_each(|page| page.retain(|stay| stay.vreg != vreg));
    }

    pub fn is_empty(&self, units: GroupUnits) -> bool {
        // The last page was added for a stay, which is probably still there.
        self.pages.iter().rev().flatten().all(|stay| stay.units & units == 0)
    }

    fn pages_between(&self, start: Slot, end: Slot) -> &[Vec<Stay>] {
        let wanted = pages(start, end);
        self.pages.get(*wanted.start()..self.pages.len().min(wanted.end() + 1)).unwrap_or_default()
    }

    /// Shows `visit` the stays that reach between two slots, in order, until it has an answer.
    #[inline]
    pub fn find_between<T>(
        &self,
        units: GroupUnits,
        start: Slot,
        end: Slot,
        mut visit: impl FnMut(&Stay) -> Option<T>,
    ) -> Option<T> {
        let mut passed = start;
        for page in self.pages_between(start, end) {
            for stay in &page[page.partition_point(|stay| stay.end <= passed)..] {
                if stay.start >= end {
                    return None;
                }
                if stay.units & units != 0
                    && let Some(answer) = visit(stay)
                {
                    return Some(answer);
                }
                passed = stay.end;
            }
        }
        None
    }

    /// From the start of the first stay that reaches between two slots to the end of the last.
    #[inline]
    pub fn span(&self, units: GroupUnits, start: Slot, end: Slot) -> Option<(Slot, Slot)> {
        let first = self.find_between(units, start, end, |&stay| Some(stay))?;
        if first.end >= end {
            return Some((first.start, first.end));
        }
        let last = self.pages_between(start, end).iter().rev().find_map(|page| {
            page[..page.partition_point(|stay| stay.start < end)].iter().rfind(|stay| stay.units & units != 0)
        })?;
        Some((first.start, last.end))
    }
}
