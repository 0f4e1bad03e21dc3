//! Live ranges: when something holds a value that is still needed, and which value.

use lanescope_target::LaneMask;

use crate::{Slot, SlotIndexes};

/// A value of one live range: a def, or a merge of values at the start of a block. A range that is
/// computed afresh numbers them in program order.
pub type ValueId = usize;

/// The half-open stretch `[start, end)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub start: Slot,
    pub end: Slot,
    pub value: ValueId,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LiveRange {
    /// Sorted and disjoint.
    pub segments: Vec<Segment>,
    /// Where each value is defined. A `B` slot means a merge. An edit may leave a number without a value.
    pub defs: Vec<Slot>,
}

/// The liveness of some lanes that are always written together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SubRange {
    pub lanes: LaneMask,
    pub range: LiveRange,
}

/// The liveness of a virtual register.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LiveInterval {
    /// Live wherever any lane is.
    pub main: LiveRange,
    /// Empty unless lanes are tracked and some operand names a part. Lanes that are never written have none.
    pub subranges: Vec<SubRange>,
}

/// A live range as one instruction sees it.
#[derive(Clone, Copy, Debug, Default)]
pub struct AtInstruction {
    /// The value that arrives.
    pub incoming: Option<ValueId>,
    /// Whether that value ends here.
    pub killed: bool,
    /// The value that the instruction defines, even if nothing reads it.
    pub defined: Option<ValueId>,
    /// The value that leaves.
    pub outgoing: Option<ValueId>,
    /// The end of the last segment that touches the instruction.
    pub end: Option<Slot>,
}

impl AtInstruction {
    pub fn is_dead_def(&self) -> bool {
        self.defined.is_some() && self.outgoing.is_none()
    }

    /// The value that leaves, or that would if anything read it.
    pub fn outgoing_or_dead(&self) -> Option<ValueId> {
        self.outgoing.or(self.defined)
    }
}

impl LiveRange {
    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    /// From the first slot to the end of the last segment.
    pub fn extent(&self) -> Option<(Slot, Slot)> {
        Some((self.segments.first()?.start, self.segments.last()?.end))
    }

    /// The segments that end after `slot`.
    pub fn segments_from(&self, slot: Slot) -> &[Segment] {
        &self.segments[self.segments.partition_point(|segment| segment.end <= slot)..]
    }

    pub fn segments_of(&self, value: ValueId) -> impl Iterator<Item = &Segment> {
        self.segments.iter().filter(move |segment| segment.value == value)
    }

    pub fn segment_at(&self, slot: Slot) -> Option<&Segment> {
        self.segments_from(slot).first().filter(|segment| segment.start <= slot)
    }

    pub fn value_at(&self, slot: Slot) -> Option<ValueId> {
        Some(self.segment_at(slot)?.value)
    }

    pub fn is_live_at(&self, slot: Slot) -> bool {
        self.segment_at(slot).is_some()
    }

    /// The value that is live up to `slot`, whether or not it goes on. At a block's end, the value that is live out.
    pub fn value_before(&self, slot: Slot) -> Option<ValueId> {
        Some(self.segment_before(slot)?.value)
    }

    pub fn segment_before(&self, slot: Slot) -> Option<&Segment> {
        let segment = self.segments.get(self.segments.partition_point(|segment| segment.end < slot))?;
        (segment.start < slot).then_some(segment)
    }

    pub fn sweep(&self) -> Sweep<'_> {
        Sweep(&self.segments)
    }

    pub fn sweep_from(&self, slot: Slot) -> Sweep<'_> {
        Sweep(self.segments_from(slot))
    }

    /// Each value with its def.
    pub fn values(&self) -> impl Iterator<Item = (ValueId, Slot)> + Clone + '_ {
        self.defs.iter().copied().enumerate().filter(|&(_, def)| def != Slot::NOWHERE)
    }

    pub fn is_merge(&self, value: ValueId) -> bool {
        self.defs[value].is_block()
    }

    /// At a block's own slot, a merge there counts as defined.
    pub fn at(&self, slot: Slot) -> AtInstruction {
        let (before, after) = (slot.base(), slot.dead());
        let mut seen = AtInstruction::default();
        for segment in self.segments_from(before).iter().take_while(|segment| segment.start <= after) {
            if segment.start > before || self.defs[segment.value] == before {
                seen.defined = Some(segment.value);
            } else {
                seen.incoming = Some(segment.value);
                seen.killed = segment.end <= after;
            }
            seen.outgoing = (segment.end > after).then_some(segment.value);
            seen.end = Some(segment.end);
        }
        seen
    }

    pub fn overlaps_span(&self, start: Slot, end: Slot) -> bool {
        self.segments_from(start).first().is_some_and(|segment| segment.start < end)
    }

    /// The stretches in which both ranges are live, each as the pair of segments that share it.
    pub fn overlaps<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Segment, &'a Segment)> {
        let (mut ours, mut theirs) = (&*self.segments, &*other.segments);
        std::iter::from_fn(move || {
            loop {
                let (a, b) = (ours.first()?, theirs.first()?);
                if a.end <= b.start {
                    ours = &ours[ours.partition_point(|segment| segment.end <= b.start)..];
                } else if b.end <= a.start {
                    theirs = &theirs[theirs.partition_point(|segment| segment.end <= a.start)..];
                } else {
                    let done = if a.end <= b.end { &mut ours } else { &mut theirs };
                    *done = &done[1..];
                    return Some((a, b));
                }
            }
        })
    }

    /// The total length, in LLVM's slot numbers.
    pub fn size(&self, slots: &SlotIndexes) -> u32 {
        self.segments.iter().map(|segment| slots.number(segment.end) - slots.number(segment.start)).sum()
    }

    /// Whether the range starts and ends at instructions of one block.
    pub fn is_local(&self, slots: &SlotIndexes) -> bool {
        self.extent().is_some_and(|(start, end)| {
            !start.is_block() && !end.is_block() && slots.block_at(start) == slots.block_at(end)
        })
    }
}

/// Answers questions about ever later slots, in one pass over a range.
pub struct Sweep<'a>(&'a [Segment]);

impl<'a> Sweep<'a> {
    /// The segments that end after `slot`.
    #[inline]
    pub fn segments_from(&mut self, slot: Slot) -> &'a [Segment] {
        while let [first, later @ ..] = self.0
            && first.end <= slot
        {
            self.0 = later;
        }
        self.0
    }

    #[inline]
    pub fn segment_at(&mut self, slot: Slot) -> Option<&'a Segment> {
        self.segments_from(slot).first().filter(|segment| segment.start <= slot)
    }
}

impl LiveInterval {
    /// Each subrange with its lanes; without subranges, the main range with all lanes.
    pub fn by_lanes(&self) -> impl Iterator<Item = (LaneMask, &LiveRange)> + Clone {
        let whole = self.subranges.is_empty().then_some((LaneMask::ALL, &self.main));
        self.subranges.iter().map(|subrange| (subrange.lanes, &subrange.range)).chain(whole)
    }

    /// The main range and then the subranges.
    pub(crate) fn ranges_mut(&mut self) -> impl Iterator<Item = &mut LiveRange> {
        std::iter::once(&mut self.main).chain(self.subranges.iter_mut().map(|subrange| &mut subrange.range))
    }

    pub(crate) fn drop_empty_subranges(&mut self) {
        self.subranges.retain(|subrange| !subrange.range.is_empty());
    }

    pub fn lanes_at(&self, slot: Slot) -> LaneMask {
        self.by_lanes().filter(|(_, range)| range.is_live_at(slot)).map(|(lanes, _)| lanes).collect()
    }
}
