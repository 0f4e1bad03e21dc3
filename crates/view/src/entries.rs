//! The lines of a function, and what a step did to each.

use lanescope_check::Pairing;
use lanescope_mir::{BlockId, Function, InstId, Operand, RegFlags, RegOperand, VReg};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Changes;
use super::align::{self, align, align_unmoved};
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
    /// An instruction that stands elsewhere now has both of these, each at its own place.
    MovedFrom(Entry, Entry),
    MovedTo(Entry, Entry),
}

/// The lines of both versions, in one order that fits each. Without a pairing, the two share their ids.
pub fn diff(before: &Function, after: &Function, pairing: Option<&Pairing>) -> Vec<Fate> {
    let counterparts = Counterparts::new(pairing, false);
    let renumbered = counterparts.renumber(before, after);
    let renumbered = renumbered.as_ref().unwrap_or(before);
    let (old, new) = (entries(before), entries(after));
    let old_keys = old.iter().map(|&entry| counterparts.of(entry).ok_or(entry));
    let vregs_look_same =
        pairing.is_none() && before.vregs().zip(after.vregs()).all(|(vreg, _)| looks_same(before, after, vreg));
    let fate = |position| match position {
        align::Pairing::Removed(position) => Fate::Removed(old[position]),
        align::Pairing::Added(position) => Fate::Added(new[position]),
        align::Pairing::Kept(from, to) => {
            let (from, to) = (old[from], new[to]);
            let plainly = pairing.is_none().then(|| is_plainly_same(before, after, to, vregs_look_same)).flatten();
            let is_same = plainly.unwrap_or_else(|| from.text(renumbered) == to.text(after));
            if is_same { Fate::Kept(from, to) } else { Fate::Edited(from, to) }
        }
    };
    let unmoved = pairing.is_none().then(|| align_unmoved((&old, has(before, &old)), (&new, has(after, &new))));
    if let Some(aligned) = unmoved.flatten() {
        return aligned.into_iter().map(fate).collect();
    }
    let mut fates: Vec<_> = align(old_keys, new.iter().copied().map(Ok)).into_iter().map(fate).collect();
    mark_moves(&mut fates, &counterparts);
    fates
}

/// An instruction that is removed in one place and added in another has moved.
fn mark_moves(fates: &mut [Fate], counterparts: &Counterparts) {
    let added = fates.iter().enumerate().filter_map(|(position, fate)| match *fate {
        Fate::Added(new @ Entry::Inst(_)) => Some((new, position)),
        _ => None,
    });
    let added: FxHashMap<_, _> = added.collect();
    for from in 0..fates.len() {
        if let Fate::Removed(old) = fates[from]
            && let Some(new) = counterparts.of(old)
            && let Some(&to) = added.get(&new)
        {
            (fates[from], fates[to]) = (Fate::MovedFrom(old, new), Fate::MovedTo(old, new));
        }
    }
}

/// Tells whether a line is one of `entries`, which are those of `function`.
fn has(function: &Function, entries: &[Entry]) -> impl Fn(Entry) -> bool {
    let of_blocks: FxHashSet<_> = entries.iter().filter(|entry| entry.inst().is_none()).collect();
    move |entry| entry.inst().map_or_else(|| of_blocks.contains(&entry), |id| function.contains(id))
}

/// Whether a line has the same text in two functions that share their ids, if that can be told without printing it,
/// which is slow.
fn is_plainly_same(before: &Function, after: &Function, entry: Entry, vregs_look_same: bool) -> Option<bool> {
    let id = match entry {
        Entry::Inst(id) => id,
        Entry::Successors(block) => return (before[block].edges() == after[block].edges()).then_some(true),
        Entry::LiveIns(block) => return (before[block].live_ins == after[block].live_ins).then_some(true),
        Entry::Label(block) => {
            let (old, new) = (&before[block], &after[block]);
            return Some((old.number, &old.name, &old.attributes) == (new.number, &new.name, &new.attributes));
        }
    };
    let (old, new) = (&before[id], &after[id]);
    if std::ptr::eq(old, new) || old == new {
        let mut vregs = new.regs().filter_map(|operand| operand.reg.virt());
        return (vregs_look_same || vregs.all(|vreg| looks_same(before, after, vreg))).then_some(true);
    }
    let printed_flags = RegFlags::KILL | RegFlags::DEAD | RegFlags::UNDEF;
    let look = |operand: &RegOperand| (operand.reg, operand.sub, operand.flags & printed_flags);
    let is_same_shape = old.opcode() == new.opcode()
        && old.regs().map(look).eq(new.regs().map(look))
        && old.operands.iter().map(Operand::stack).eq(new.operands.iter().map(Operand::stack));
    (!is_same_shape).then_some(false)
}

/// An instruction's text also shows its registers' names and classes.
fn looks_same(before: &Function, after: &Function, vreg: VReg) -> bool {
    let (old, new) = (&before[vreg], &after[vreg]);
    (&old.name, &old.kind, &old.ty) == (&new.name, &new.kind, &new.ty)
}

pub fn count_changes(before: &Function, after: &Function, pairing: Option<&Pairing>) -> Changes {
    let mut changes = Changes::default();
    for fate in diff(before, after, pairing) {
        match fate {
            Fate::Kept(..) => {}
            Fate::Edited(..) => changes.edited += 1,
            Fate::Added(_) => changes.added += 1,
            Fate::Removed(_) | Fate::MovedFrom(..) => changes.removed += 1,
            Fate::MovedTo(..) => {
                changes.added += 1;
                changes.moved += 1;
            }
        }
    }
    changes
}

fn entries(function: &Function) -> Vec<Entry> {
    let mut entries = Vec::new();
    for &block in function.blocks() {
        entries.push(Entry::Label(block));
        if !function[block].edges().is_empty() {
            entries.push(Entry::Successors(block));
        }
        if !function[block].live_ins.is_empty() {
            entries.push(Entry::LiveIns(block));
        }
        entries.extend(function.insts(block).map(Entry::Inst));
    }
    entries
}

impl Fate {
    /// The lines that stand at this place before the step, and after it.
    pub fn entries(self) -> (Option<Entry>, Option<Entry>) {
        match self {
            Self::Kept(old, new) | Self::Edited(old, new) => (Some(old), Some(new)),
            Self::Added(new) | Self::MovedTo(_, new) => (None, Some(new)),
            Self::Removed(old) | Self::MovedFrom(old, _) => (Some(old), None),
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
