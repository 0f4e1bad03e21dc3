//! A set of blocks that gives them back in the order of the layout, which is quicker than sorting a list of them.

use super::graph::Place;

const WORD: usize = u64::BITS as usize;

#[derive(Clone, Debug, Default)]
pub struct PlaceSet {
    words: Vec<u64>,
    /// A bit for each word that has any, so that a large function does not slow down a small set.
    filled: Vec<u64>,
}

impl PlaceSet {
    pub fn make_room(&mut self, places: usize) {
        self.words.resize(places.div_ceil(WORD), 0);
        self.filled.resize(self.words.len().div_ceil(WORD), 0);
    }

    /// Says whether it is new.
    #[inline]
    pub fn insert(&mut self, place: Place) -> bool {
        let (number, bit) = (place as usize / WORD, 1 << (place as usize % WORD));
        self.filled[number / WORD] |= 1 << (number % WORD);
        let before = self.words[number];
        self.words[number] |= bit;
        before & bit == 0
    }

    /// Leaves the set empty.
    #[inline]
    pub fn take_each(&mut self, mut visit: impl FnMut(Place)) {
        for (group, filled) in self.filled.iter_mut().enumerate() {
            for number in take_ones(filled).map(|bit| group * WORD + bit) {
                take_ones(&mut self.words[number]).for_each(|bit| visit((number * WORD + bit) as Place));
            }
        }
    }
}

fn take_ones(word: &mut u64) -> impl Iterator<Item = usize> + use<> {
    let mut left = std::mem::take(word);
    std::iter::from_fn(move || {
        let lowest = (left != 0).then(|| left.trailing_zeros() as usize)?;
        left &= left - 1;
        Some(lowest)
    })
}

#[cfg(test)]
mod tests {
    use super::PlaceSet;

    #[test]
    fn gives_each_place_once_and_in_order() {
        let mut set = PlaceSet::default();
        set.make_room(9000);
        let are_new = [8999, 64, 4096, 0, 64, 63, 4095].map(|place| set.insert(place));
        assert_eq!(are_new, [true, true, true, true, false, true, true]);
        let mut taken = Vec::new();
        set.take_each(|place| taken.push(place));
        set.take_each(|place| taken.push(place));
        assert_eq!(taken, [0, 63, 64, 4095, 4096, 8999]);
    }
}
