//! What LLVM itself believed, as printed beside a dump: its intervals, its assignments and its verifier's complaints.
//! Each is held against the intervals that we compute from the code, since LLVM patches its own and they go stale.

mod compare;
mod lanes;
mod parse;

use lanescope_analysis::{LiveInterval, LiveRange, Liveness, Slot, SlotIndexes};
use lanescope_mir::{Function, StackRef, VReg, Violation, verify};
use lanescope_paste::{Note, NoteKind, Surroundings};
use lanescope_target::{LaneMask, PhysReg};

use super::Reading;

/// Slots are those of the reading's `slots`, which it has whenever there are intervals.
#[derive(Clone, Debug, Default)]
pub struct Reported {
    pub intervals: Vec<ReportedInterval>,
    pub assignments: Vec<Assignment>,
    pub complaints: Vec<Violation>,
}

#[derive(Clone, Debug)]
pub struct ReportedInterval {
    pub vreg: VReg,
    /// With LLVM 22's lane masks, whichever release printed it.
    pub interval: LiveInterval,
    /// The subranges whose masks are another release's, and whose lanes the code does not reveal.
    pub unnamed_lanes: Vec<(LaneMask, LiveRange)>,
    pub differences: Vec<Difference>,
}

/// A stretch in which just one side has the lanes live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    /// [`LaneMask::ALL`] for the main range.
    pub lanes: LaneMask,
    pub start: Slot,
    pub end: Slot,
    pub only_in: Side,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Llvm,
    Ours,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub vreg: VReg,
    pub register: Option<PhysReg>,
    pub slot: Option<StackRef>,
    /// The registers that, by our intervals, need a part of `register` at the same time.
    pub clashes_with: Vec<VReg>,
}

pub(crate) fn add(around: &Surroundings, reading: &mut Reading) {
    let Reading { function, machine, notes, slots, reported, numbering, .. } = reading;
    reported.complaints = parse::complaints(around.after, function, numbering.as_ref());
    reported.assignments = parse::assignments(around.after, function);
    let mut note = |kind, message: String| notes.push(Note { kind, message, span: 0..0 });
    if let Some(numbering) = numbering
        && !around.intervals.is_empty()
    {
        let (own, intervals) = parse::intervals(around.intervals, function, numbering);
        reported.intervals = intervals;
        if lanes::translate(&mut reported.intervals, function, &own) {
            note(
                NoteKind::Assumed,
                "the lane masks are another release's, so lanes are named by their defs".to_owned(),
            );
        }
        *slots = Some(own);
    }
    let has_lanes = |found: &ReportedInterval| found.interval.subranges.len() + found.unnamed_lanes.len() > 0;
    if reported.intervals.iter().any(has_lanes) && !std::mem::replace(&mut machine.sub_reg_liveness, true) {
        note(NoteKind::Assumed, "lanes are tracked, since LLVM's intervals have subranges".to_owned());
    }

    if (reported.intervals.is_empty() && reported.assignments.is_empty()) || !is_well_formed(function) {
        return;
    }
    let ours = Liveness::new(function, machine, slots.clone().unwrap_or_else(|| SlotIndexes::new(function)));
    reported
        .intervals
        .iter_mut()
        .for_each(|theirs| theirs.differences = compare::differences(theirs, &ours[theirs.vreg]));
    compare::find_clashes(&mut reported.assignments, function, &ours);

    let differing = reported.intervals.iter().filter(|theirs| !theirs.differences.is_empty()).map(|theirs| theirs.vreg);
    let clashing = reported.assignments.iter().filter(|found| !found.clashes_with.is_empty()).map(|found| found.vreg);
    let faults = [
        ("LLVM's intervals differ from those that the code implies", differing.collect::<Vec<_>>()),
        ("LLVM gives overlapping registers to values that are live together", clashing.collect()),
    ];
    for (fault, vregs) in faults.into_iter().filter(|(_, vregs)| !vregs.is_empty()) {
        let names: Vec<_> = vregs.iter().take(10).map(|&vreg| function.reg_text(vreg)).collect();
        note(
            NoteKind::Warning,
            format!("{fault}: {}{}", names.join(", "), if vregs.len() > 10 { " and more" } else { "" }),
        );
    }
}

/// Intervals can be computed for a function that reads an undefined value, which is often the bug being reported.
fn is_well_formed(function: &Function) -> bool {
    let mut function = function.clone();
    function.properties.tracks_liveness = false;
    verify(&function, &Default::default()).is_empty()
}
