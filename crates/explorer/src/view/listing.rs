//! A step's diff, laid out in rows.

use std::ops::Range;
use std::rc::Rc;

use lanescope_analysis::{Slot, SlotKind};
use lanescope_mir::InstId;
use rustc_hash::FxHashMap;

use super::entries::{Entry, Fate, diff};
use super::pieces::changed_pieces;
use super::ribbons::{Stretch, ribbons};
use super::{Change, CodeWindow, Layout, Line, Location, Pane, Piece, Point, Scene, SlotName};

pub struct Listing {
    before: Rc<Scene>,
    after: Rc<Scene>,
    /// Present in the side-by-side layout.
    left: Option<Column>,
    right: Column,
    /// An instruction's new line if it has one, and otherwise its old line.
    row_of: FxHashMap<u32, usize>,
}

#[derive(Clone, Copy)]
struct Cell {
    entry: Entry,
    change: Change,
}

/// The lines of one pane, and the version of the code whose lanes run beside them.
pub struct Column {
    pub scene: Rc<Scene>,
    cells: Vec<Option<Cell>>,
    /// The `B` slot and the row of each numbered line of `scene`, then the function's end. Sorted both ways.
    slots: Vec<(Slot, usize)>,
    shows_before: bool,
}

impl Listing {
    pub fn new(before: Rc<Scene>, after: Rc<Scene>, layout: Layout) -> Self {
        let (mut left, mut right) = (Vec::new(), Vec::new());
        for (entry, fate) in diff(&before.function, &after.function) {
            let cell = |change| Some(Cell { entry, change });
            let (old, new) = match fate {
                Fate::Kept => (cell(Change::None), cell(Change::None)),
                Fate::Edited => (cell(Change::EditedFrom), cell(Change::EditedTo)),
                Fate::Added => (None, cell(Change::Added)),
                Fate::Removed => (cell(Change::Removed), None),
            };
            match layout {
                Layout::SideBySide => {
                    left.push(old);
                    right.push(new);
                }
                Layout::Unified if fate != Fate::Kept => right.extend([old, new].into_iter().filter(Option::is_some)),
                Layout::Unified | Layout::Result | Layout::Plain => right.extend(new.map(Some)),
            }
        }

        let mut row_of = FxHashMap::default();
        for (row, cell) in left.iter().enumerate().chain(right.iter().enumerate()) {
            if let Some(Cell { entry: Entry::Inst(id), change }) = *cell {
                let known = row_of.entry(id.as_u32()).or_insert(row);
                *known = if is_old(change) { *known } else { row };
            }
        }
        let left = (layout == Layout::SideBySide).then(|| Column::new(before.clone(), left, true));
        Self { left, right: Column::new(after.clone(), right, false), before, after, row_of }
    }

    pub fn locate(&self, instructions: &[u32]) -> Option<Location> {
        instructions
            .iter()
            .find_map(|&instruction| Some(Location { instruction, row: *self.row_of.get(&instruction)? }))
    }

    pub fn window(&self, first_row: usize, row_count: usize) -> CodeWindow {
        let total_rows = self.right.cells.len();
        let end = first_row.saturating_add(row_count).min(total_rows);
        let rows = end.saturating_sub(row_count)..end;
        let pane = |column: &Column| Pane {
            lines: column.cells[rows.clone()].iter().map(|&cell| Some(self.line(cell?, column))).collect(),
            ribbons: ribbons(&column.stretch(rows.clone())),
        };
        CodeWindow { first_row: rows.start, total_rows, before: self.left.as_ref().map(pane), after: pane(&self.right) }
    }

    fn line(&self, cell: Cell, column: &Column) -> Line {
        let Cell { entry, change } = cell;
        let is_before = column.shows_before || is_old(change);
        let (scene, other) = if is_before { (&self.before, &self.after) } else { (&self.after, &self.before) };
        let text = entry.text(&scene.function);
        // Under the new lanes, an old number would suggest that the old line is still there.
        let slot = scene.slot_of(entry).filter(|_| column.owns(cell));
        Line {
            instruction: entry.inst().map(InstId::as_u32),
            depth: entry.depth(&scene.function),
            assignments: entry
                .inst()
                .filter(|_| column.owns(cell))
                .map(|id| scene.assignments_at(id))
                .unwrap_or_default(),
            slot: slot.map(|slot| scene.liveness.slots.text(slot)),
            change,
            pieces: match change {
                Change::EditedFrom | Change::EditedTo => changed_pieces(&text, &entry.text(&other.function)),
                _ => vec![Piece { text, changed: false }],
            },
        }
    }
}

fn is_old(change: Change) -> bool {
    matches!(change, Change::Removed | Change::EditedFrom)
}

impl Column {
    fn new(scene: Rc<Scene>, cells: Vec<Option<Cell>>, shows_before: bool) -> Self {
        let mut column = Self { scene, cells, slots: Vec::new(), shows_before };
        let end = column.cells.len();
        let numbered = column.own_entries(0..end).filter_map(|(row, entry)| Some((column.scene.slot_of(entry)?, row)));
        column.slots = numbered.chain([(column.scene.liveness.slots.function_end(), end)]).collect();
        column
    }

    /// Whether the line is of the version whose lanes are drawn.
    fn owns(&self, cell: Cell) -> bool {
        self.shows_before || !is_old(cell.change)
    }

    fn own_entries(&self, rows: Range<usize>) -> impl Iterator<Item = (usize, Entry)> {
        rows.filter_map(|row| Some((row, self.cells[row].filter(|&cell| self.owns(cell))?.entry)))
    }

    fn stretch(&self, rows: Range<usize>) -> Stretch<'_> {
        let position = |row| self.slots.partition_point(|&(_, other)| other < row);
        // What is live out of the last numbered line above runs on through the unnumbered rows.
        let start = self.slots[position(rows.start).saturating_sub(1)].0;
        let end = self.slots[position(rows.end)].0;
        let insts = self.own_entries(rows).filter_map(|(_, entry)| entry.inst()).collect();
        Stretch { column: self, slots: start..end, insts }
    }

    pub fn point(&self, slot: Slot) -> Point {
        let row = self.slots[self.slots.partition_point(|&(other, _)| other < slot.base())].1;
        let slot = match slot.kind() {
            SlotKind::Block => SlotName::Block,
            SlotKind::EarlyClobber => SlotName::EarlyClobber,
            SlotKind::Register => SlotName::Register,
            SlotKind::Dead => SlotName::Dead,
        };
        Point { row, slot }
    }
}
