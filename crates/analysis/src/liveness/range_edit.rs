//! Changes to one live range that keep its segments sorted, disjoint and merged.

use super::{LiveRange, Segment, ValueId};
use crate::Slot;

impl Segment {
    /// Takes in a segment that starts no earlier, if that has the same value and follows without a gap.
    #[inline]
    fn absorbs(&mut self, later: &Self) -> bool {
        if self.end < later.start {
            return false;
        }
        if later.value == self.value {
            self.end = self.end.max(later.end);
            return true;
        }
        // An early clobber of other lanes starts before the read of the value that it updates.
        if self.start < later.start {
            self.end = later.start;
        }
        false
    }
}

impl LiveRange {
    pub(crate) fn new_value(&mut self, def: Slot) -> ValueId {
        self.defs.push(def);
        self.defs.len() - 1
    }

    /// The value that is defined at the instruction of `def`. If there is none, a dead one is added.
    pub(crate) fn define(&mut self, def: Slot) -> ValueId {
        if let Some(value) = self.at(def).defined {
            return value;
        }
        let value = self.new_value(def);
        self.add(Segment { start: def, end: def.dead(), value });
        value
    }

    /// `segment` may overlap only segments of its own value.
    pub(crate) fn add(&mut self, mut segment: Segment) {
        let mut first = self.segments.partition_point(|other| other.end < segment.start);
        if self.segments.get(first).is_some_and(|other| other.end == segment.start && other.value != segment.value) {
            first += 1;
        }
        let mut last = first;
        while let Some(other) = self.segments.get(last)
            && (other.start < segment.end || (other.start == segment.end && other.value == segment.value))
        {
            (segment.start, segment.end) = (segment.start.min(other.start), segment.end.max(other.end));
            last += 1;
        }
        if last == first {
            self.segments.insert(first, segment);
        } else {
            self.segments[first] = segment;
            self.segments.drain(first + 1..last);
        }
    }

    /// Adds segments in any order, at the cost of one pass over the range.
    pub(crate) fn add_all(&mut self, segments: impl IntoIterator<Item = Segment>) {
        let mut added: Vec<_> = segments.into_iter().collect();
        added.sort_unstable_by_key(|segment| segment.start);
        let own = std::mem::take(&mut self.segments);
        self.set_to_union(&own, &added);
    }

    fn merge_neighbours(&mut self) {
        self.segments.dedup_by(|later, first| first.absorbs(later));
    }

    /// Both lists are sorted by their starts.
    pub(crate) fn set_to_union(&mut self, first: &[Segment], second: &[Segment]) {
        self.segments.clear();
        self.segments.reserve(first.len() + second.len());
        let mut push = |segment: &Segment| {
            if !self.segments.last_mut().is_some_and(|last| last.absorbs(segment)) {
                self.segments.push(*segment);
            }
        };
        let mut rest = first;
        for segment in second {
            while let [earlier, later @ ..] = rest
                && earlier.start <= segment.start
            {
                push(earlier);
                rest = later;
            }
            push(segment);
        }
        rest.iter().for_each(push);
    }

    /// Takes out a span that lies within one segment.
    pub(crate) fn cut(&mut self, start: Slot, end: Slot) {
        let position = self.segments.partition_point(|segment| segment.end <= start);
        let whole = self.segments[position];
        match (whole.start < start, end < whole.end) {
            (false, false) => _ = self.segments.remove(position),
            (false, true) => self.segments[position].start = end,
            (true, false) => self.segments[position].end = start,
            (true, true) => {
                self.segments[position].end = start;
                self.segments.insert(position + 1, Segment { start: end, ..whole });
            }
        }
    }

    /// Removes a value and its segments. The other values keep their numbers.
    pub(crate) fn remove_value(&mut self, value: ValueId) {
        self.segments.retain(|segment| segment.value != value);
        self.defs[value] = Slot::NOWHERE;
    }

    /// Frees the numbers of removed values that no other follows, as LLVM does. Some of its limits count numbers.
    pub(crate) fn trim_values(&mut self) {
        while self.defs.last() == Some(&Slot::NOWHERE) {
            self.defs.pop();
        }
    }

    /// Makes `value` part of `into`. The result has the lower of the two numbers, which is returned.
    pub(crate) fn merge_value(&mut self, value: ValueId, into: ValueId) -> ValueId {
        let (kept, gone) = (value.min(into), value.max(into));
        self.defs[kept] = self.defs[into];
        self.defs[gone] = Slot::NOWHERE;
        self.segments.iter_mut().filter(|segment| segment.value == gone).for_each(|segment| segment.value = kept);
        self.merge_neighbours();
        self.trim_values();
        kept
    }

    /// Numbers the values in the order of `values`, which must hold each that has a segment.
    pub(crate) fn renumber(&mut self, values: impl IntoIterator<Item = ValueId>) {
        let old_defs = std::mem::take(&mut self.defs);
        let mut numbers = smallvec::SmallVec::<[Option<ValueId>; 16]>::from_elem(None, old_defs.len());
        for value in values {
            if numbers[value].is_none() {
                numbers[value] = Some(self.new_value(old_defs[value]));
            }
        }
        for segment in &mut self.segments {
            segment.value = numbers[segment.value].expect("every value with a segment is listed");
        }
    }

    /// Numbers the values in the order of their first segments.
    pub(crate) fn renumber_by_segments(&mut self) {
        if self.defs.len() > 1 {
            let values: Vec<_> = self.segments.iter().map(|segment| segment.value).collect();
            self.renumber(values);
        }
    }

    pub fn move_slots(&mut self, moved: &impl Fn(Slot) -> Slot) {
        self.segments
            .iter_mut()
            .for_each(|segment| (segment.start, segment.end) = (moved(segment.start), moved(segment.end)));
        self.defs.iter_mut().filter(|def| **def != Slot::NOWHERE).for_each(|def| *def = moved(*def));
    }
}
