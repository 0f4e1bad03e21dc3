//! The lines of a function, and what a step did to each.

use lanescope_check::Pairing;
use lanescope_mir::{BlockId, Function, InstId, Operand, Reg};

use super::Changes;
use super::align::{self, align};
use super::counterparts::Counterparts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Entry {
    Label(BlockId),
    Successors(BlockId),
    LiveIns(BlockId),
    Inst(InstId),
}

/// What a step did to a line, with the line's identity before it and after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Kept(Entry, Entry),
    Edited(Entry, Entry),
    Added(Entry),
    Removed(Entry),
}

/// The lines of both versions, in one order that fits each. Without a pairing, the two share their ids.
pub fn diff(before: &Function, after: &Function, pairing: Option<&Pairing>) -> Vec<Fate> {
    let counterparts = Counterparts::new(pairing, false);
    let renumbered = counterparts.renumber(before, after);
    let (old, new) = (entries(before), entries(after));
    let old_keys: Vec<_> = old.iter().map(|&entry| counterparts.of(entry).ok_or(entry)).collect();
    let new_keys: Vec<_> = new.iter().copied().map(Ok).collect();

    // An instruction's text also shows its registers' classes.
    let keeps_class = |operand: &Operand| match operand.reg().map(|operand| operand.reg) {
        Some(Reg::Virt(vreg)) => before[vreg] == after[vreg],
        _ => true,
    };
    // Printing is the slow part, and most instructions are untouched.
    let is_untouched =
        |id: InstId| pairing.is_none() && before[id] == after[id] && after[id].operands.iter().all(keeps_class);
    let fate = |position| match position {
        align::Pairing::Removed(position) => Fate::Removed(old[position]),
        align::Pairing::Added(position) => Fate::Added(new[position]),
        align::Pairing::Kept(from, to) => {
            let (from, to) = (old[from], new[to]);
            let is_same = to.inst().is_some_and(is_untouched) || from.text(&renumbered) == to.text(after);
            if is_same { Fate::Kept(from, to) } else { Fate::Edited(from, to) }
        }
    };
    align(&old_keys, &new_keys).into_iter().map(fate).collect()
}

pub fn count_changes(before: &Function, after: &Function, pairing: Option<&Pairing>) -> Changes {
    let mut changes = Changes::default();
    for fate in diff(before, after, pairing) {
        match fate {
            Fate::Kept(..) => {}
            Fate::Edited(..) => changes.edited += 1,
            Fate::Added(_) => changes.added += 1,
            Fate::Removed(_) => changes.removed += 1,
        }
    }
    changes
}

fn entries(function: &Function) -> Vec<Entry> {
    let mut entries = Vec::new();
    for &block in function.blocks() {
        entries.push(Entry::Label(block));
        entries.extend((!function[block].edges().is_empty()).then_some(Entry::Successors(block)));
        entries.extend((!function[block].live_ins.is_empty()).then_some(Entry::LiveIns(block)));
        entries.extend(function.insts(block).map(Entry::Inst));
    }
    entries
}

impl Fate {
    /// The line before the step, and after it.
    pub fn entries(self) -> (Option<Entry>, Option<Entry>) {
        match self {
            Self::Kept(old, new) | Self::Edited(old, new) => (Some(old), Some(new)),
            Self::Added(new) => (None, Some(new)),
            Self::Removed(old) => (Some(old), None),
        }
    }
}

impl Entry {
    pub fn inst(self) -> Option<InstId> {
        if let Self::Inst(id) = self { Some(id) } else { None }
    }

    pub fn text(self, function: &Function) -> String {
        match self {
            Self::Label(block) => function.label_text(block),
            Self::Successors(block) => function.successors_text(block),
            Self::LiveIns(block) => function.live_ins_text(block).unwrap_or_default(),
            Self::Inst(id) => function.inst_text(id),
        }
    }

    pub fn depth(self, function: &Function) -> u8 {
        match self {
            Self::Label(_) => 0,
            Self::Inst(id) if function[id].is_bundled_with_previous() => 2,
            _ => 1,
        }
    }
}
