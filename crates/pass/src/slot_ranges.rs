//! When each spill slot holds a value, as the spiller saw it: LLVM's `LiveStacks`.

use std::collections::BTreeMap;

use lanescope_analysis::{Respacing, Segment, Slot};
use lanescope_mir::StackRef;

/// A slot is taken for as long as the registers spilled to it were live, which is longer than from store to reload.
#[derive(Clone, Debug, Default)]
pub struct SlotRanges(BTreeMap<StackRef, Vec<(Slot, Slot)>>);

impl SlotRanges {
    pub fn add<'a>(&mut self, slot: StackRef, segments: impl IntoIterator<Item = &'a Segment>) {
        self.0.entry(slot).or_default().extend(segments.into_iter().map(|segment| (segment.start, segment.end)));
    }

    pub fn move_slots(&mut self, respacing: &Respacing) {
        for (start, end) in self.0.values_mut().flatten() {
            (*start, *end) = (respacing.moved(*start), respacing.moved(*end));
        }
    }

    /// The half-open spans in which `slot` is taken, sorted and apart. Nothing if no allocator has used it.
    pub fn spans(&self, slot: StackRef) -> Option<Vec<(Slot, Slot)>> {
        let mut spans = self.0.get(&slot)?.clone();
        spans.sort_unstable();
        spans.dedup_by(|next, last| {
            let touches = next.0 <= last.1;
            if touches {
                last.1 = last.1.max(next.1);
            }
            touches
        });
        Some(spans)
    }
}
