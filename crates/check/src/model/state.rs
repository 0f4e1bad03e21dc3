//! What each location holds, part of the way through a stretch.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use lanescope_mir::InstId;
use rustc_hash::FxHashMap;

use super::{Location, Piece, Source, Span, UndefCause, Value};

/// A cell that is read with more clobbers to go through is brought up to date.
const MOST_PENDING: usize = 4;

#[derive(Default)]
pub struct State {
    /// By [`Location::key`].
    held: FxHashMap<u64, Held>,
    /// What all the locations hold. A value for each would make the table large, and slow to grow.
    pieces: Vec<Piece>,
    clobbers: Vec<Clobber>,
    /// For putting a location together after a write to a part of it.
    scratch: Value,
    /// Whether any zero counts as cleared. It does for what a step delivers, and not for what it must deliver.
    takes_zero_for_cleared: bool,
}

#[derive(Clone, Copy)]
struct Held {
    location: Location,
    /// Where its pieces are, and how many there is room for. They go from bit 0, and bits beyond them have not been
    /// written.
    start: u32,
    count: u32,
    room: u32,
    /// How many of the clobbers it has been through.
    applied: u32,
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

impl Held {
    fn replace(&mut self, pieces: &[Piece], all: &mut Vec<Piece>) {
        self.count = pieces.len() as u32;
        if self.count > self.room {
            // Doubling, so that a slot that is filled piece by piece does not leave a copy of each length behind.
            (self.start, self.room) = (all.len() as u32, self.count.max(2 * self.room));
            all.resize(all.len() + self.room as usize, pieces[0]);
        }
        // Nearly always one or two, for which `copy_from_slice` is a slow call in WebAssembly.
        match (&mut all[self.start as usize..][..pieces.len()], pieces) {
            ([only], [piece]) => *only = *piece,
            (room, _) => room.copy_from_slice(pieces),
        }
    }
}

impl State {
    pub fn new(takes_zero_for_cleared: bool) -> Self {
        Self { takes_zero_for_cleared, ..Self::default() }
    }

    /// Makes room for about so many locations.
    pub fn reserve(&mut self, locations: usize) {
        self.held.reserve(locations);
        self.pieces.reserve(locations);
    }

    pub fn clobber(&mut self, clobber: Clobber) {
        self.clobbers.push(clobber);
    }

    pub fn written(&self) -> impl Iterator<Item = Location> + '_ {
        self.held.values().map(|held| held.location)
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
        let mut value = Value::default();
        self.append(self.held.get(&span.location.key()), span, &mut value);
        value
    }

    /// Adds what `span` holds to `value`. It remembers the answer for a cell, so that no clobber is applied to it twice.
    pub fn read_onto(&mut self, span: Span, value: &mut Value) {
        let held = self.held.get(&span.location.key());
        if self.pending_clobbers(held, span.location).len() <= MOST_PENDING {
            return self.append(held, span, value);
        }
        let read = self.read(span);
        self.write(span, &read.0);
        value.extend(&read);
    }

    fn pieces_of(&self, held: &Held) -> &[Piece] {
        &self.pieces[held.start as usize..][..held.count as usize]
    }

    fn pending_clobbers(&self, held: Option<&Held>, location: Location) -> &[Clobber] {
        match location {
            Location::Cell(_) => &self.clobbers[held.map_or(0, |held| held.applied as usize)..],
            _ => &[],
        }
    }

    fn append(&self, held: Option<&Held>, span: Span, value: &mut Value) {
        let Location::Cell(reg) = span.location else { return self.append_as_written(held, span, value) };
        let pending = self.pending_clobbers(held, span.location);
        let Some(first) = pending.iter().position(|clobber| !clobber.survivors.contains(reg.index())) else {
            return self.append_as_written(held, span, value);
        };
        let mut left = Value::default();
        self.append_as_written(held, span, &mut left);
        for clobber in pending[first..].iter().filter(|clobber| !clobber.survivors.contains(reg.index())) {
            if !clobber.survive_if_cleared.contains(reg.index()) {
                return value.push(Piece::new(Source::Undefined(clobber.cause), span.width, clobber.by));
            }
            left = self.if_cleared(&left, span.width, clobber.by).into();
        }
        value.extend(&left);
    }

    fn append_as_written(&self, held: Option<&Held>, span: Span, value: &mut Value) {
        let known = held.map_or(0, |held| value.extend_with_slice(self.pieces_of(held), span.start, span.width));
        if known < span.width {
            value.push(Piece::new(Source::Entry(span.location), 0, None).slice(span.start + known, span.width - known));
        }
    }

    pub fn write(&mut self, span: Span, pieces: &[Piece]) {
        let (location, end) = (span.location, span.start + span.width);
        let blank = Held { location, start: 0, count: 0, room: 0, applied: 0 };
        let held = self.held.entry(location.key()).or_insert(blank);
        let written = &self.pieces[held.start as usize..][..held.count as usize];
        let extent: u32 = written.iter().map(|piece| piece.width).sum();
        if span.start == 0 && end >= extent {
            held.applied = self.clobbers.len() as u32;
            return held.replace(pieces, &mut self.pieces);
        }
        let (held, mut whole) = (*held, std::mem::take(&mut self.scratch));
        whole.0.clear();
        self.append(Some(&held), Span { location, start: 0, width: span.start }, &mut whole);
        pieces.iter().for_each(|&piece| whole.push(piece));
        self.append(Some(&held), Span { location, start: end, width: extent.saturating_sub(end) }, &mut whole);
        self.write(Span { location, start: 0, width: extent.max(end) }, &whole.0);
        self.scratch = whole;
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
            Source::ClearedIf(span) => self.if_cleared(&self.read(span), piece.width, piece.by()).into(),
            _ => piece.into(),
        }
    }
}
