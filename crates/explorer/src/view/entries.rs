//! The lines of a function, each with an identity that survives passes.

use lanescope_mir::{BlockId, Function, InstId, Operand, Reg};

use super::Changes;
use super::align::{Pairing, align};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Entry {
    Label(BlockId),
    Successors(BlockId),
    LiveIns(BlockId),
    Inst(InstId),
}

/// What a step did to a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Kept,
    Edited,
    Added,
    Removed,
}

/// The lines of both versions, in one order that fits each.
pub fn diff(before: &Function, after: &Function) -> Vec<(Entry, Fate)> {
    let (old, new) = (entries(before), entries(after));
    let fate = |pairing| match pairing {
        Pairing::Removed(position) => (old[position], Fate::Removed),
        Pairing::Added(position) => (new[position], Fate::Added),
        Pairing::Kept(_, position) if new[position].differs(before, after) => (new[position], Fate::Edited),
        Pairing::Kept(_, position) => (new[position], Fate::Kept),
    };
    align(&old, &new).into_iter().map(fate).collect()
}

pub fn count_changes(before: &Function, after: &Function) -> Changes {
    let lines = diff(before, after);
    let count = |wanted| lines.iter().filter(|&&(_, fate)| fate == wanted).count();
    Changes { added: count(Fate::Added), removed: count(Fate::Removed), edited: count(Fate::Edited) }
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

    fn differs(self, before: &Function, after: &Function) -> bool {
        // An instruction's text also shows its registers' classes and its blocks' numbers.
        let reads_the_same = |operand: &Operand| match (operand.reg().map(|operand| operand.reg), operand.block()) {
            (Some(Reg::Virt(vreg)), _) => before[vreg] == after[vreg],
            (_, Some(block)) => before[block].number == after[block].number,
            _ => true,
        };
        // Printing is the slow part, and most instructions are untouched.
        let is_untouched = |id: InstId| before[id] == after[id] && after[id].operands.iter().all(reads_the_same);
        !self.inst().is_some_and(is_untouched) && self.text(before) != self.text(after)
    }
}
