//! Follows LLVM's list of slot indexes from dump to dump, to know the entries that no dump shows any more.
//!
//! An entry is never removed: an instruction that is erased or moved leaves its own behind, and a new or moved one gets
//! a new entry. Numbers only rise. Where a new entry finds no room, those after it are pushed up to lie 8 apart.

use lanescope_mir::{BlockId, Function};
use lanescope_target::Opcode;
use rustc_hash::FxHashSet;

use super::slots::{Numbering, SPACING, points};
use crate::difference::key;

pub struct IndexList(Vec<(u32, Holder)>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Erased,
    /// By its number.
    Block(u32),
    /// With its [`key`].
    Inst(Opcode, u64),
}

fn holders(function: &Function) -> impl Iterator<Item = Holder> {
    points(function).map(|(block, inst): (BlockId, _)| match inst {
        Some(id) => Holder::Inst(function[id].opcode(), key(function, id)),
        None => Holder::Block(function[block].number),
    })
}

impl IndexList {
    pub fn new(function: &Function, numbering: &Numbering) -> Self {
        let erased = numbering.erased.iter().map(|&number| (number, Holder::Erased));
        let mut entries: Vec<_> = numbering.points.iter().copied().zip(holders(function)).chain(erased).collect();
        entries.sort_by_key(|&(number, _)| number);
        Self(entries)
    }

    pub fn numbering(&self) -> Numbering {
        let numbers = |erased: bool| {
            self.0.iter().filter(|entry| (entry.1 == Holder::Erased) == erased).map(|entry| entry.0).collect()
        };
        Numbering { points: numbers(false), erased: numbers(true) }
    }

    /// The list after a pass whose dump has `function` and the numbers `shown`.
    pub fn followed_by(self, function: &Function, shown: &Numbering) -> Self {
        let holders: Vec<_> = holders(function).collect();
        let remaining: FxHashSet<_> = holders.iter().copied().collect();
        let (mut old, mut entries) = (self.0.into_iter().peekable(), Vec::<(u32, Holder)>::new());
        for (&number, holder) in shown.points.iter().zip(holders) {
            while let Some(&(old_number, old_holder)) = old.peek() {
                let now = entries.last().map_or(old_number, |&(latest, _)| {
                    if old_number > latest { old_number } else { latest + SPACING / 2 }
                });
                // An instruction that is not there any more may have been edited in place, or replaced.
                let is_edited = match (old_holder, holder) {
                    (Holder::Inst(old_opcode, _), Holder::Inst(opcode, _)) if !remaining.contains(&old_holder) => {
                        now == number || (now > number && old_opcode == opcode)
                    }
                    _ => false,
                };
                let is_passed = matches!(holder, Holder::Block(_)) && !matches!(old_holder, Holder::Block(_));
                if old_number <= number && ((old_holder == holder && now + SPACING / 2 > number) || is_edited) {
                    old.next();
                    break;
                } else if now < number {
                    entries.push((now, Holder::Erased));
                    old.next();
                } else if is_passed && old_number <= number {
                    // No entry moves past the start of a block, so an earlier one has been counted twice.
                    old.next();
                } else {
                    break;
                }
            }
            entries.push((number, holder));
        }
        Self(entries)
    }
}
