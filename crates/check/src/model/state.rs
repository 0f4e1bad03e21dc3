//! What each location holds, part of the way through a stretch.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use lanescope_mir::InstId;
use rustc_hash::FxHashMap;

use super::{Absence, Location, Piece, Source, Span, Value};

#[derive(Default)]
pub struct State {
    held: FxHashMap<Location, Held>,
    sweeps: Vec<Sweep>,
    /// Whether any zero counts as cleared. It does for what a step delivers, and not for what it must deliver.
    takes_zero_for_cleared: bool,
}

#[derive(Default)]
struct Held {
    /// From bit 0. Bits beyond it have not been written.
    value: Value,
    /// How many of the sweeps it has been through.
    swept: usize,
}

/// Something that befalls most physical registers at once. It is applied to each only when that one is next read.
pub struct Sweep {
    /// By the number of the cell's register.
    pub survivors: Rc<FixedBitSet>,
    /// Cells that survive if they have been cleared: liveness flags do not speak of the zeroes above a register.
    pub survive_if_cleared: Rc<FixedBitSet>,
    pub absence: Absence,
    pub by: Option<InstId>,
}

impl State {
    pub fn new(takes_zero_for_cleared: bool) -> Self {
        Self { takes_zero_for_cleared, ..Self::default() }
    }

    pub fn sweep(&mut self, sweep: Sweep) {
        self.sweeps.push(sweep);
    }

    /// Each location that may no longer hold what it did at the start.
    pub fn changed(&self, register_count: usize) -> impl Iterator<Item = Location> + '_ {
        let mut swept = FixedBitSet::with_capacity(if self.sweeps.is_empty() { 0 } else { register_count });
        swept.insert_range(..);
        self.sweeps.iter().for_each(|sweep| swept.intersect_with(&sweep.survivors));
        swept.toggle_range(..);
        self.held.keys().copied().chain(swept.into_ones().map(|reg| Location::Cell(reg.into())))
    }

    pub fn read(&self, span: Span) -> Value {
        let held = self.held.get(&span.location);
        let mut value = held.map(|held| held.value.slice(span.start, span.width)).unwrap_or_default();
        let known = value.width();
        value.push(Piece::new(Source::Entry(span.location), 0, None).slice(span.start + known, span.width - known));
        let Location::Cell(reg) = span.location else { return value };
        let pending = &self.sweeps[held.map_or(0, |held| held.swept)..];
        for sweep in pending.iter().filter(|sweep| !sweep.survivors.contains(reg.index())) {
            if !sweep.survive_if_cleared.contains(reg.index()) {
                return Piece::new(Source::Undefined(sweep.absence), span.width, sweep.by).into();
            }
            value = self.if_cleared(&value, span.width, sweep.by).into();
        }
        value
    }

    pub fn write(&mut self, span: Span, value: Value) {
        let extent = self.held.get(&span.location).map_or(0, |held| held.value.width());
        let end = span.start + span.width;
        let mut whole = value;
        if span.start > 0 || end < extent {
            let written = std::mem::replace(&mut whole, self.read(Span { start: 0, width: span.start, ..span }));
            whole.extend(&written);
            whole.extend(&self.read(Span { start: end, width: extent.saturating_sub(end), ..span }));
        }
        self.held.insert(span.location, Held { value: whole, swept: self.sweeps.len() });
    }

    /// Reads a cell and remembers the answer, so that no sweep is applied to it twice.
    pub fn settle(&mut self, span: Span) -> Value {
        let value = self.read(span);
        let swept = self.held.get(&span.location).map_or(0, |held| held.swept);
        if matches!(span.location, Location::Cell(_)) && swept + 4 < self.sweeps.len() {
            self.write(span, value.clone());
        }
        value
    }

    /// `width` bits that are cleared if `value` is, and undefined otherwise.
    pub fn if_cleared(&self, value: &Value, width: u32, by: Option<InstId>) -> Piece {
        let is_cleared =
            |piece: &Piece| piece.source == Source::Cleared || self.takes_zero_for_cleared && piece.number() == Some(0);
        match *value.0 {
            [first, ..] if value.0.iter().all(is_cleared) => {
                Piece { source: Source::Cleared, offset: 0, width, ..first }
            }
            [only @ Piece { source: Source::ClearedIf(_), .. }] => Piece { width, ..only },
            [Piece { source: Source::Entry(location), offset, width: tested, .. }] => {
                Piece::new(Source::ClearedIf(Span { location, start: offset, width: tested }), width, by)
            }
            _ => Piece::new(Source::Undefined(Absence::AboveCopy), width, by),
        }
    }

    /// A piece that speaks of the end of this stretch, in terms of its start. Results are left as they are.
    pub fn look_up(&self, piece: Piece) -> Value {
        match piece.source {
            Source::Entry(location) => self.read(Span { location, start: piece.offset, width: piece.width }),
            Source::ClearedIf(span) => self.if_cleared(&self.read(span), piece.width, piece.by).into(),
            _ => piece.into(),
        }
    }
}
