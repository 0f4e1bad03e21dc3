//! A step's diff, laid out in rows.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use lanescope_analysis::{Slot, SlotKind};
use lanescope_check::Pairing;
use lanescope_mir::{Function, InstId, VReg, VRegName};
use rustc_hash::{FxHashMap, FxHashSet};

use super::counterparts::Counterparts;
use super::entries::{Entry, Fate, diff};
use super::pieces::changed_pieces;
use super::pressure::pressure;
use super::ribbons::{Stretch, ribbons};
use super::{
    Annotations, Change, CodeWindow, EvidenceRow, Frame, Layout, Line, Location, Pane, Piece, Point, Pressure, Remark,
    Scene, SlotName,
};

pub struct Listing {
    pub before: Rc<Scene>,
    pub after: Rc<Scene>,
    /// The function before and after, each with the other's numbers, where those differ.
    renumbered: [Option<Function>; 2],
    /// Present in the side-by-side layout.
    left: Option<Column>,
    right: Column,
    pressure: OnceCell<Vec<Pressure>>,
    /// The rows of [`CodeWindow::evidence`].
    evidence: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Cell {
    entry: Entry,
    /// The same line in the other version.
    other: Option<Entry>,
    change: Change,
}

/// The lines of one pane, and the version of the code whose lanes run beside them.
pub struct Column {
    pub scene: Rc<Scene>,
    /// Those of the frame. The scene has more.
    pub annotations: Annotations,
    /// The version against which changes of liveness are marked.
    pub baseline: Option<Rc<Scene>>,
    /// The virtual registers of `baseline`.
    pub namesakes: FxHashMap<VRegName, VReg>,
    /// The register to whose instructions the code is folded.
    pub focus: Option<String>,
    pub shows_reserved: bool,
    cells: Vec<Option<Cell>>,
    /// The `B` slot and the row of each numbered line of `scene`, then the function's end. Sorted both ways.
    slots: Vec<(Slot, usize)>,
    shows_before: bool,
}

impl Listing {
    /// `annotations` are of `after`.
    pub fn new(
        before: Rc<Scene>,
        after: Rc<Scene>,
        pairing: Option<&Pairing>,
        frame: &Frame,
        annotations: Annotations,
    ) -> Self {
        let (left, right) = cells(&before, &after, pairing, frame);
        let renumbered = [(&before, &after, false), (&after, &before, true)].map(|(own, model, backward)| {
            Counterparts::new(pairing, backward).renumber(&own.function, &model.function)
        });
        let left = (frame.layout == Layout::SideBySide).then(|| Column::new(before.clone(), left, true, frame));
        let baseline = (frame.base.or(frame.other_step)).map(|_| before.clone());
        let namesakes = baseline.iter().flat_map(|baseline| {
            let function = &baseline.function;
            function.vregs().filter(|&vreg| !function.is_unused(vreg)).map(|vreg| (function[vreg].name.clone(), vreg))
        });
        let namesakes = namesakes.collect();
        let right = Column { annotations, baseline, namesakes, ..Column::new(after.clone(), right, false, frame) };
        let evidence = right.evidence(frame);
        Self { before, after, renumbered, left, right, pressure: OnceCell::new(), evidence }
    }

    /// An instruction's new line if it has one, and otherwise its old line.
    pub fn locate(&self, instruction: u32) -> Option<Location> {
        let lines = self.columns().flat_map(|column| {
            let cells = column.cells.iter().enumerate().filter_map(|(row, cell)| Some((row, (*cell)?)));
            cells.filter(|&(_, cell)| self.public_id(cell, column) == Some(instruction))
        });
        lines.min_by_key(|(_, cell)| is_old(cell.change)).map(|(row, _)| Location { instruction, row })
    }

    /// The left one first.
    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        self.left.iter().chain([&self.right])
    }

    pub fn pressure(&self) -> &[Pressure] {
        self.pressure.get_or_init(|| pressure(&self.right, self.right.cells.len()))
    }

    pub fn window(&self, first_row: usize, row_count: usize) -> CodeWindow {
        let total_rows = self.right.cells.len();
        let end = first_row.saturating_add(row_count).min(total_rows);
        let rows = end.saturating_sub(row_count)..end;
        let pane = |column: &Column| {
            let stretch = column.stretch(rows.clone());
            Pane {
                lines: column.cells[rows.clone()].iter().map(|&cell| Some(self.line(cell?, column))).collect(),
                ribbons: ribbons(&stretch),
                calls: stretch.calls(),
            }
        };
        let evidence_row = |&row: &usize| {
            let (cell, column) = self.columns().filter_map(|column| Some((column.cells[row]?, column))).last()?;
            Some(EvidenceRow { row, line: self.line(cell, column) })
        };
        CodeWindow {
            first_row: rows.start,
            total_rows,
            before: self.left.as_ref().map(pane),
            after: pane(&self.right),
            evidence: self.evidence.iter().filter_map(evidence_row).collect(),
        }
    }

    /// Both lines of an instruction go by its later id.
    fn public_id(&self, cell: Cell, column: &Column) -> Option<u32> {
        let (scene, entry) = match cell.other {
            _ if !column.is_before(cell) => (&self.after, cell.entry),
            Some(later) => (&self.after, later),
            None => (&self.before, cell.entry),
        };
        Some(scene.public_id(entry.inst()?))
    }

    fn line(&self, cell: Cell, column: &Column) -> Line {
        let Cell { entry, other, change } = cell;
        let [old, new] = [(0, &self.before), (1, &self.after)]
            .map(|(side, scene)| self.renumbered[side].as_ref().unwrap_or(&scene.function));
        let (scene, other_version) = if column.is_before(cell) { (&self.before, new) } else { (&self.after, old) };
        let text = entry.text(&scene.function);
        // Under the new lanes, an old number or remark would suggest that the old line is still there.
        let own = column.owns(cell).then_some(entry);
        let remarks = own
            .into_iter()
            .flat_map(|entry| [&scene.annotations, &column.annotations].map(|all| all.remarks_on(entry)));
        let is_missed =
            column.is_before(cell) && entry.inst().is_some_and(|id| Some(id) == self.right.annotations.expected_from);
        let missed = is_missed.then(|| Remark { text: "made what should be read".to_owned(), is_finding: true });
        Line {
            instruction: self.public_id(cell, column),
            depth: entry.depth(&scene.function),
            assignments: own.and_then(Entry::inst).map(|id| scene.assignments_at(id)).unwrap_or_default(),
            remarks: remarks.flatten().cloned().chain(missed).collect(),
            in_other_mode: entry.inst().is_some_and(|id| scene.in_other_mode.contains(&id)),
            slot: own.and_then(|entry| scene.slot_of(entry)).map(|slot| scene.liveness.slots.text(slot)),
            change,
            pieces: match other {
                Some(other) if change != Change::None => changed_pieces(&text, &other.text(other_version)),
                _ => vec![Piece { text, changed: false }],
            },
        }
    }
}

/// Of the left pane, which only one layout has, and of the right.
fn cells(
    before: &Scene,
    after: &Scene,
    pairing: Option<&Pairing>,
    frame: &Frame,
) -> (Vec<Option<Cell>>, Vec<Option<Cell>>) {
    let [was_in_focus, is_in_focus] = [before, after].map(|scene| in_focus(scene, frame.focus.as_deref()));
    let (mut left, mut right) = (Vec::new(), Vec::new());
    let mut seen_moving = FxHashSet::default();
    for fate in diff(&before.function, &after.function, pairing) {
        let (from, to) = fate.entries();
        if !(from.is_some_and(&was_in_focus) || to.is_some_and(&is_in_focus)) {
            continue;
        }
        let (old_change, new_change) = match fate {
            Fate::Kept(..) => (Change::None, Change::None),
            Fate::Edited(..) => (Change::EditedFrom, Change::EditedTo),
            Fate::Added(_) | Fate::Removed(_) => (Change::Removed, Change::Added),
            Fate::MovedFrom(old, _) | Fate::MovedTo(old, _) => {
                let has_left_already = !seen_moving.insert(old);
                (Change::MovedFrom, if has_left_already { Change::MovedDown } else { Change::MovedUp })
            }
        };
        let (earlier, later) = match fate {
            Fate::MovedFrom(old, new) | Fate::MovedTo(old, new) => (Some(old), Some(new)),
            _ => (from, to),
        };
        let old = from.map(|entry| Cell { entry, other: later, change: old_change });
        let new = to.map(|entry| Cell { entry, other: earlier, change: new_change });
        match frame.layout {
            Layout::SideBySide => {
                left.push(old);
                right.push(new);
            }
            Layout::Unified if new_change != Change::None => {
                right.extend([old, new].into_iter().filter(Option::is_some))
            }
            Layout::Unified | Layout::Result | Layout::Plain => right.extend(new.map(Some)),
        }
    }
    (left, right)
}

/// Folding keeps whole bundles, since a bundle has one slot, and the labels of their blocks. The first label stays
/// too, so that there is a row to show in a step that lacks the register.
fn in_focus(scene: &Scene, focus: Option<&str>) -> impl Fn(Entry) -> bool {
    let holder = focus.and_then(|name| scene.holder_named(name));
    let function = &scene.function;
    let is_named = move |id| holder.is_some_and(|holder| function.bundle(id).any(|member| scene.names(member, holder)));
    move |entry| match entry {
        _ if focus.is_none() => true,
        Entry::Inst(id) => is_named(id),
        Entry::Label(block) => block == function.blocks()[0] || function.insts(block).any(is_named),
        Entry::Successors(_) | Entry::LiveIns(_) => false,
    }
}

fn is_old(change: Change) -> bool {
    matches!(change, Change::Removed | Change::EditedFrom | Change::MovedFrom)
}

impl Column {
    fn new(scene: Rc<Scene>, cells: Vec<Option<Cell>>, shows_before: bool, frame: &Frame) -> Self {
        let mut column = Self {
            scene,
            annotations: Annotations::default(),
            baseline: None,
            namesakes: FxHashMap::default(),
            focus: frame.focus.clone(),
            shows_reserved: frame.reserved,
            cells,
            slots: Vec::new(),
            shows_before,
        };
        let end = column.cells.len();
        let numbered =
            column.own_cells(0..end).filter_map(|(row, cell)| Some((column.scene.slot_of(cell.entry)?, row)));
        column.slots = numbered.chain([(column.scene.liveness.slots.function_end(), end)]).collect();
        column
    }

    fn evidence(&self, frame: &Frame) -> Vec<usize> {
        if frame.finding.is_some() {
            let is_marked = |cell: Cell| {
                if self.owns(cell) {
                    self.annotations.remarks_on(cell.entry).iter().any(|remark| remark.is_finding)
                } else {
                    cell.entry.inst().is_some_and(|id| Some(id) == self.annotations.expected_from)
                }
            };
            return (0..self.cells.len()).filter(|&row| self.cells[row].is_some_and(is_marked)).collect();
        }
        if frame.other_step.is_none() {
            return Vec::new();
        }
        // A list of live-ins differs only because some instruction does.
        let differs =
            |cell: &Option<Cell>| cell.is_none_or(|cell| cell.change != Change::None && cell.entry.inst().is_some());
        self.cells.iter().position(differs).into_iter().collect()
    }

    fn is_before(&self, cell: Cell) -> bool {
        self.shows_before || is_old(cell.change)
    }

    /// Whether the line is of the version whose lanes are drawn.
    fn owns(&self, cell: Cell) -> bool {
        self.shows_before || !is_old(cell.change)
    }

    fn own_cells(&self, rows: Range<usize>) -> impl Iterator<Item = (usize, Cell)> {
        rows.filter_map(|row| Some((row, self.cells[row].filter(|&cell| self.owns(cell))?)))
    }

    /// The instruction of `scene` whose slot index stands in this row.
    pub fn numbered_at(&self, row: usize) -> Option<InstId> {
        let (_, Cell { entry, .. }) = self.own_cells(row..row + 1).next()?;
        self.scene.slot_of(entry).and(entry.inst())
    }

    fn stretch(&self, rows: Range<usize>) -> Stretch<'_> {
        let position = |row| self.slots.partition_point(|&(_, other)| other < row);
        // What is live out of the last numbered line above runs on through the unnumbered rows.
        let start = self.slots[position(rows.start).saturating_sub(1)].0;
        let end = self.slots[position(rows.end)].0;
        let insts = self.own_cells(rows.clone()).filter_map(|(_, cell)| cell.entry.inst()).collect();
        // Only what keeps its order can mark a point of both versions.
        let unmoved =
            self.own_cells(rows).filter(|(_, cell)| !matches!(cell.change, Change::MovedUp | Change::MovedDown));
        let shared = unmoved.filter_map(|(_, Cell { entry, other, .. })| {
            Some((self.baseline.as_ref()?.slot_of(other?)?, self.scene.slot_of(entry)?))
        });
        Stretch { column: self, slots: start..end, insts, shared: shared.collect() }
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
