//! The virtual registers that are in one register unit, one after another.

use lanescope_analysis::Slot;
use lanescope_mir::VReg;
use lanescope_target::GroupUnits;

/// The function is cut into pages of so many instructions, so that a query goes straight to a short list.
const PAGE_LENGTH: usize = 64;
const WORD: usize = u64::BITS as usize;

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
    /// Each has the stays that end on it, sorted and disjoint.
    pages: Vec<Vec<Stay>>,
    /// A bit for each page that has any.
    filled: Vec<u64>,
}

fn page_of(slot: Slot) -> usize {
    slot.rough_position() / PAGE_LENGTH
}

impl Timeline {
    pub fn insert(&mut self, stay: Stay) {
        let number = page_of(stay.end);
        if number >= self.pages.len() {
            self.pages.resize_with(number + 1, Vec::new);
            self.filled.resize(number / WORD + 1, 0);
        }
        let page = &mut self.pages[number];
        page.insert(page.partition_point(|other| other.end < stay.end), stay);
        self.filled[number / WORD] |= 1 << (number % WORD);
    }

    /// Takes out the stay of `vreg` that ends at `end`.
    pub fn remove(&mut self, vreg: VReg, end: Slot) -> Stay {
        let number = page_of(end);
        let page = &mut self.pages[number];
        let position = page.iter().position(|stay| (stay.vreg, stay.end) == (vreg, end));
        let stay = page.remove(position.expect("a stay is withdrawn as it was entered"));
        if page.is_empty() {
            self.filled[number / WORD] &= !(1 << (number % WORD));
        }
        stay
    }

    pub fn is_empty(&self, units: GroupUnits) -> bool {
        // The last page was added for a stay, which is probably still there.
        self.pages.iter().rev().flatten().all(|stay| stay.units & units == 0)
    }

    /// The first page from `number` on that has a stay.
    #[inline]
    fn next_page(&self, number: usize) -> Option<usize> {
        let own = self.filled.get(number / WORD)? >> (number % WORD);
        if own != 0 {
            return Some(number + own.trailing_zeros() as usize);
        }
        let word = (number / WORD + 1..self.filled.len()).find(|&word| self.filled[word] != 0)?;
        Some(word * WORD + self.filled[word].trailing_zeros() as usize)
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
        let mut number = self.next_page(page_of(start))?;
        let mut stays = &self.pages[number][..];
        if stays[0].end <= start {
            stays = &stays[stays.partition_point(|stay| stay.end <= start)..];
        }
        loop {
            for stay in stays {
                if stay.start >= end {
                    return None;
                }
                if stay.units & units != 0
                    && let Some(answer) = visit(stay)
                {
                    return Some(answer);
                }
            }
            number = self.next_page(number + 1)?;
            stays = &self.pages[number];
        }
    }

    /// The end of the last stay that reaches between two slots.
    #[inline]
    pub fn last_end(&self, units: GroupUnits, start: Slot, end: Slot) -> Option<Slot> {
        let mut stays = self.pages.get(page_of(end)).map_or(&[][..], Vec::as_slice);
        let count = stays.partition_point(|stay| stay.end < end);
        // The first stay that ends no earlier may still start in time, and may be on a later page.
        let next = stays.get(count).or_else(|| self.pages[self.next_page(page_of(end) + 1)?].first());
        if let Some(stay) = next.filter(|stay| stay.start < end && stay.units & units != 0) {
            return Some(stay.end);
        }
        stays = &stays[..count];
        let mut earlier_pages = page_of(start)..page_of(end).min(self.pages.len());
        loop {
            for stay in stays.iter().rev() {
                if stay.end <= start {
                    return None;
                }
                if stay.units & units != 0 {
                    return Some(stay.end);
                }
            }
            stays = &self.pages[earlier_pages.next_back()?];
        }
    }
}
