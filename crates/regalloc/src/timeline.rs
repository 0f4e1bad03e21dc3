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

    /// From the start of the first stay that reaches between two slots to the end of the last.
    #[inline]
    pub fn span(&self, units: GroupUnits, start: Slot, end: Slot) -> Option<(Slot, Slot)> {
        let first = self.find_between(units, start, end, |&stay| Some(stay))?;
        if first.end >= end {
            return Some((first.start, first.end));
        }
        let reaching_the_end = self.find_between(units, end.just_before(), end, |stay| Some(stay.end));
        let earlier = || {
            let pages = &self.pages[..self.pages.len().min(page_of(end) + 1)];
            let mut stays =
                pages.iter().rev().flat_map(|page| page[..page.partition_point(|stay| stay.end < end)].iter().rev());
            stays.find(|stay| stay.units & units != 0).map(|stay| stay.end)
        };
        Some((first.start, reaching_the_end.or_else(earlier)?))
    }
}
