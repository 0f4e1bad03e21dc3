//! Works out from the code where each object is, and checks that they all fit.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use lanescope_machine::Machine;
use lanescope_machine::semantics::StackRules;
use lanescope_mir::{Function, InstId, StackId, StackObject, StackRef};

use super::address::{Amount, FrameAddress};
use super::state::Save;
use crate::rewritten::Rewritten;
use crate::verdict::{Doubt, Finding, FindingKind, Verdict};

/// What must hold for an instruction of the later function to be right.
pub enum Requirement {
    /// The object starts at `address`, and no lower than `floor`.
    Object { object: StackRef, address: FrameAddress, floor: Option<FrameAddress> },
    /// No object lies below this.
    FrameAbove(FrameAddress),
    /// No object overlaps it.
    Save(Save),
    /// The stack pointer is as at the entry, and no callee-saved register has changed.
    Return { stack: Option<FrameAddress>, changed: FixedBitSet },
}

pub struct Layout<'a> {
    pub before: &'a Function,
    pub after: &'a Rewritten<'a>,
    pub machine: &'a Machine,
    pub rules: &'a StackRules,
    pub requirements: &'a [(InstId, Requirement)],
}

/// An object, from its first byte to the one after its last.
type Placed = (StackRef, FrameAddress, FrameAddress);

impl Layout<'_> {
    pub fn verdict(&self) -> Verdict {
        let findings: Vec<_> =
            self.requirements.iter().filter_map(|(id, requirement)| self.bad_return(*id, requirement)).collect();
        if !findings.is_empty() {
            return Verdict::Findings(findings);
        }
        let checked = self.place_objects().and_then(|objects| {
            self.requirements.iter().try_for_each(|(id, requirement)| self.check(*id, requirement, &objects))
        });
        checked.map_or_else(Verdict::Undecided, |()| Verdict::Proved)
    }

    fn doubt(&self, id: InstId, what: String) -> Doubt {
        Doubt::at(self.after.whole(id), format!("{} {what}", self.after.mention(id)))
    }

    /// A fault whatever the calling convention: the function's own prologue shows what it meant to restore.
    fn bad_return(&self, id: InstId, requirement: &Requirement) -> Option<Finding> {
        let Requirement::Return { stack, changed } = requirement else { return None };
        let (function, id) = (self.after.given, self.after.whole(id));
        let is_saved = |&position: &usize| {
            self.requirements
                .iter()
                .any(|(_, other)| matches!(other, Requirement::Save(save) if save.callers_values.contains(position)))
        };
        let fault = if let Some(position) = changed.ones().find(is_saved) {
            format!(
                "The prologue saves {}, but it does not hold the caller's value",
                function.reg_text(self.machine.callee_saved()[position])
            )
        } else if !function[id].is_call()
            && stack.is_some_and(|stack| stack.plus(1).is_at_most(FrameAddress::ENTRY, self.rules))
        {
            "The stack pointer is lower than it was at the entry".to_owned()
        } else {
            return None;
        };
        Some(Finding::new(
            FindingKind::NotRestored,
            format!("{fault} when {} returns.", self.after.mention(id)),
            Some(id),
        ))
    }

    /// The local objects from the lowest up, then the fixed ones.
    fn place_objects(&self) -> Result<Vec<Placed>, Doubt> {
        let (frame, rules) = (&self.before.frame, self.rules);
        let fixed = frame.iter().filter(|(at, _)| at.fixed);
        let mut addresses: BTreeMap<_, _> = fixed
            .map(|(at, object)| (at, FrameAddress::ENTRY.plus(rules.return_address).plus(object.offset)))
            .collect();
        for (id, requirement) in self.requirements {
            if let &Requirement::Object { object, address, .. } = requirement
                && *addresses.entry(object).or_insert(address) != address
            {
                return Err(self.doubt(*id, format!("looks for {object} at another address than the rest of the code")));
            }
        }
        self.place_unnamed_objects(&mut addresses)?;

        let mut objects: Vec<Placed> =
            addresses.into_iter().map(|(at, start)| (at, start, start + size(&frame[at]))).collect();
        objects.retain(|&(at, ..)| frame[at].size > 0);
        objects.sort_by_key(|&(at, start, _)| (at.fixed, start.sort_key(rules)));
        let (locals, fixed) = objects.split_at(objects.partition_point(|(at, ..)| !at.fixed));
        for (position, &(at, start, end)) in locals.iter().enumerate() {
            let alignment = i64::try_from(frame[at].alignment.max(1)).unwrap_or(i64::MAX);
            if !start.is_aligned(alignment, rules) {
                return Err(Doubt::new(format!("{at} may not be aligned to its {alignment} bytes")));
            }
            if !end.is_at_most(FrameAddress::ENTRY, rules) {
                return Err(Doubt::new(format!("{at} reaches into the caller's frame")));
            }
            let next = locals.get(position + 1).filter(|&&(_, next, _)| !end.is_at_most(next, rules));
            if let Some((other, ..)) = next.or_else(|| self.overlapping(fixed, start, end)) {
                return Err(Doubt::new(format!("{at} may overlap {other}")));
            }
        }
        Ok(objects)
    }

    /// `localstackalloc` has some objects reached from the address of another. The frame's offsets say where they are.
    fn place_unnamed_objects(&self, addresses: &mut BTreeMap<StackRef, FrameAddress>) -> Result<(), Doubt> {
        let is_ordinary = |(at, object): &(StackRef, &StackObject)| {
            !at.fixed && object.stack_id == StackId::Default && !object.is_variable_sized() && !object.is_spill_slot()
        };
        let offset = |(at, _): (StackRef, &StackObject)| Some((at, self.after.given.frame.get(at)?.offset));
        let (named, unnamed): (Vec<_>, Vec<_>) = self
            .before
            .frame
            .iter()
            .filter(is_ordinary)
            .filter_map(offset)
            .partition(|(at, _)| addresses.contains_key(at));
        let origins: Vec<_> = named.iter().map(|(at, offset)| addresses[at].plus(offset.wrapping_neg())).collect();
        let (Some(&origin), Some((first, _))) = (origins.first(), unnamed.first()) else { return Ok(()) };
        if origins.iter().any(|&other| other != origin) {
            return Err(Doubt::new(format!(
                "the code and the frame's offsets disagree, so the checker cannot place {first}"
            )));
        }
        addresses.extend(unnamed.iter().map(|&(at, offset)| (at, origin.plus(offset))));
        Ok(())
    }

    fn overlapping<'o>(&self, objects: &'o [Placed], start: FrameAddress, end: FrameAddress) -> Option<&'o Placed> {
        objects.iter().find(|&&(_, from, to)| !to.is_at_most(start, self.rules) && !end.is_at_most(from, self.rules))
    }

    fn check(&self, id: InstId, requirement: &Requirement, objects: &[Placed]) -> Result<(), Doubt> {
        let (rules, name) = (self.rules, |position: usize| self.before.reg_text(self.machine.callee_saved()[position]));
        let fault = match requirement {
            &Requirement::Object { object, address, floor: Some(floor) } if !floor.is_at_most(address, rules) => {
                Some(format!("accesses {object}, which may be below the stack pointer"))
            }
            Requirement::Object { .. } => None,
            Requirement::FrameAbove(limit) => {
                let first_fixed = objects.partition_point(|(at, ..)| !at.fixed);
                let mut lowest = objects.first().into_iter().chain(objects.get(first_fixed));
                let exposed = lowest.find(|&&(_, start, _)| !limit.is_at_most(start, rules));
                exposed.map(|(at, ..)| {
                    format!("is reached while {at} may be below the stack pointer, or among a call's arguments")
                })
            }
            Requirement::Save(save) => {
                let hit = self.overlapping(objects, save.address, save.address.plus(save.bytes));
                hit.map(|(at, ..)| format!("is new, and may overwrite {at}"))
            }
            Requirement::Return { stack, .. } if *stack != Some(FrameAddress::ENTRY) => {
                Some("returns with another stack pointer than the function was entered with".to_owned())
            }
            Requirement::Return { changed, .. } => changed
                .minimum()
                .map(|position| format!("returns with {} changed, which is usually callee-saved", name(position))),
        };
        fault.map_or(Ok(()), |fault| Err(self.doubt(id, fault)))
    }
}

fn size(object: &StackObject) -> Amount {
    let size = i64::try_from(object.size).unwrap_or(i64::MAX);
    if object.stack_id == StackId::Default { Amount::bytes(size) } else { Amount { bytes: 0, scalable: size } }
}
