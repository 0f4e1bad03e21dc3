//! An instruction that is opened in a listing: its own row is its `B` slot, and its other slots get a row each.

use super::{Change, CodeWindow, Instant, Line, Listing, MarkKind, Pane, Piece, Point, SlotName};

const ROWS_ADDED: usize = 3;
/// What each of those rows is for, said where nothing happens in it.
const ROLES: [&str; ROWS_ADDED] = ["no early clobber", "nothing starts or ends", "no dead def"];

#[derive(Clone, Copy)]
pub struct Opened {
    row: usize,
}

impl Opened {
    /// Nothing unless the row has an instruction with slots of its own.
    pub fn at(listing: &Listing, row: usize) -> Option<Self> {
        listing.columns().any(|column| column.numbered_at(row).is_some()).then_some(Self { row })
    }

    /// Where a row of the listing comes to stand.
    pub fn shift(self, row: usize) -> usize {
        if row > self.row { row + ROWS_ADDED } else { row }
    }

    /// As [`Listing::window`], but it may start and end a few rows further out.
    pub fn window(self, listing: &Listing, first_row: usize, row_count: usize) -> CodeWindow {
        let mut window = listing.window(first_row.saturating_sub(ROWS_ADDED), row_count.saturating_add(ROWS_ADDED));
        let position = self.row.checked_sub(window.first_row).filter(|&position| position < window.after.lines.len());
        for (pane, column) in window.before.iter_mut().chain([&mut window.after]).zip(listing.columns()) {
            let numbered = column.numbered_at(self.row);
            self.move_lanes(pane, numbered.is_some());
            if let Some(position) = position {
                let instants = numbered.map(|id| column.scene.instants(id)).unwrap_or_default();
                let lines = (0..ROWS_ADDED).map(|slot| Some(line(instants.get(slot + 1)?, ROLES[slot])));
                pane.lines.splice(position + 1..position + 1, lines);
            }
        }
        for evidence in &mut window.evidence {
            evidence.row = self.shift(evidence.row);
        }
        CodeWindow { first_row: self.shift(window.first_row), total_rows: window.total_rows + ROWS_ADDED, ..window }
    }

    fn move_lanes(self, pane: &mut Pane, has_instruction: bool) {
        let moved = |row: usize, slot: SlotName| match slot {
            _ if row != self.row || !has_instruction => self.shift(row),
            SlotName::Block => row,
            SlotName::EarlyClobber => row + 1,
            SlotName::Register => row + 2,
            SlotName::Dead => row + 3,
        };
        for call in &mut pane.calls {
            call.row = moved(call.row, SlotName::Register);
        }
        for stripe in pane.ribbons.iter_mut().flat_map(|ribbon| &mut ribbon.stripes) {
            let segments = stripe.segments.iter_mut().flat_map(|segment| [&mut segment.start, &mut segment.end]);
            let overlays = stripe.overlays.iter_mut().flat_map(|overlay| [&mut overlay.start, &mut overlay.end]);
            segments.chain(overlays).for_each(|Point { row, slot }| *row = moved(*row, *slot));
            for mark in &mut stripe.marks {
                let is_early = matches!(mark.kind, MarkKind::EarlyClobber | MarkKind::DeadEarlyClobber);
                mark.row = moved(mark.row, if is_early { SlotName::EarlyClobber } else { SlotName::Register });
            }
        }
    }
}

fn line(Instant { slot, ending, starting, .. }: &Instant, role: &str) -> Line {
    let events = [("ends", ending), ("starts", starting)].into_iter().filter(|(_, lanes)| !lanes.is_empty());
    let events: Vec<_> = events.map(|(verb, lanes)| format!("{verb} {}", lanes.join(", "))).collect();
    let text = if events.is_empty() { role.to_owned() } else { events.join(" · ") };
    Line {
        instruction: None,
        depth: 2,
        slot: Some(slot.clone()),
        change: Change::None,
        pieces: vec![Piece { text, changed: false }],
        assignments: Vec::new(),
        remarks: Vec::new(),
        in_other_mode: false,
    }
}
