//! What each location holds, part of the way through a stretch.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use lanescope_mir::InstId;
use rustc_hash::FxHashMap;

use super::{Location, Piece, Source, Span, UndefCause, Value};

#[derive(Default)]
pub struct State {
    held: FxHashMap<Location, Held>,
    clobbers: Vec<Clobber>,
    /// Whether any zero counts as cleared. It does for what a step delivers, and not for what it must deliver.
    takes_zero_for_cleared: bool,
}

#[derive(Default)]
struct Held {
    /// From bit 0. Bits beyond it have not been written.
    value: Value,
    /// How many of the clobbers it has been through.
    applied: usize,
}

/// The loss of most physical registers at once, as at a call. It is applied to each only when that one is next read.
pub struct Clobber {
    /// By the number of the cell's register.
    pub survivors: Rc<FixedBitSet>,
    /// Cells that survive if they have been cleared: liveness flags do not speak of the zeroes above a register.
    pub survive_if_cleared: Rc<FixedBitSet>,
    pub cause: UndefCause,
    pub by: Option<InstId>,
}

impl State {
    pub fn new(takes_zero_for_cleared: bool) -> Self {
        Self { takes_zero_for_cleared, ..Self::default() }
    }

    pub fn clobber(&mut self, clobber: Clobber) {
        self.clobbers.push(clobber);
    }

    pub fn written(&self) -> impl Iterator<Item = Location> + '_ {
        self.held.keys().copied()
    }

    /// The cells that some clobber takes, by the number of their register.
    pub fn clobbered(&self, register_count: usize) -> FixedBitSet {
        let mut cells = FixedBitSet::with_capacity(if self.clobbers.is_empty() { 0 } else { register_count });
        cells.insert_range(..);
        self.clobbers.iter().for_each(|clobber| cells.intersect_with(&clobber.survivors));
        cells.toggle_range(..);
        cells
    }

    pub fn read(&self, span: Span) -> Value {
        let held = self.held.get(&span.location);
        let mut value = held.map(|held| held.value.slice(span.start, span.width)).unwrap_or_default();
        let known = value.width();
        value.push(Piece::new(Source::Entry(span.location), 0, None).slice(span.start + known, span.width - known));
        let Location::Cell(reg) = span.location else { return value };
        let pending = &self.clobbers[held.map_or(0, |held| held.applied)..];
        for clobber in pending.iter().filter(|clobber| !clobber.survivors.contains(reg.index())) {
            if !clobber.survive_if_cleared.contains(reg.index()) {
                return Piece::new(Source::Undefined(clobber.cause), span.width, clobber.by).into();
            }
            value = self.if_cleared(&value, span.width, clobber.by).into();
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
        self.held.insert(span.location, Held { value: whole, applied: self.clobbers.len() });
    }

    /// Reads a cell and remembers the answer, so that no clobber is applied to it twice.
    pub fn read_and_cache(&mut self, span: Span) -> Value {
        let value = self.read(span);
        let applied = self.held.get(&span.location).map_or(0, |held| held.applied);
        if matches!(span.location, Location::Cell(_)) && applied + 4 < self.clobbers.len() {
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
            _ => Piece::new(Source::Undefined(UndefCause::AboveCopy), width, by),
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
