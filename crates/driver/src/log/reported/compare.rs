//! LLVM's intervals and assignments against our intervals.

use lanescope_analysis::{LiveInterval, LiveRange, Liveness, Slot};
use lanescope_mir::Function;
use lanescope_target::LaneMask;

use super::{Assignment, Difference, ReportedInterval, Side};

/// Where each is live; how the values are numbered does not matter.
pub(super) fn differences(theirs: &ReportedInterval, ours: &LiveInterval) -> Vec<Difference> {
    let (nowhere, mut found) = (LiveRange::default(), Vec::new());
    let mut compare = |lanes, llvm: &LiveRange, own: &LiveRange| {
        for (only_in, range, other) in [(Side::Llvm, llvm, own), (Side::Ours, own, llvm)] {
            found.extend(uncovered(range, other).into_iter().map(|(start, end)| Difference {
                lanes,
                start,
                end,
                only_in,
            }));
        }
    };
    compare(LaneMask::ALL, &theirs.interval.main, &ours.main);

    // Each side may have cut the lanes more finely than the other. Where we have not cut them, no lane ends early.
    let subranges = &theirs.interval.subranges;
    if !ours.subranges.is_empty() && !subranges.is_empty() {
        let (their_lanes, our_lanes): (LaneMask, LaneMask) = (
            subranges.iter().map(|subrange| subrange.lanes).collect(),
            ours.subranges.iter().map(|subrange| subrange.lanes).collect(),
        );
        let rest = theirs.unnamed_lanes.is_empty().then_some((!their_lanes, &nowhere));
        for (lanes, llvm) in theirs.interval.by_lanes().chain(rest) {
            let shared =
                ours.by_lanes().chain([(!our_lanes, &nowhere)]).map(|(own_lanes, own)| (own_lanes & lanes, own));
            shared.filter(|(lanes, _)| lanes.any()).for_each(|(lanes, own)| compare(lanes, llvm, own));
        }
    }
    found.sort_by_key(|difference| difference.start);
    found
}

/// The stretches of `range` in which `other` is not live.
fn uncovered(range: &LiveRange, other: &LiveRange) -> Vec<(Slot, Slot)> {
    let mut stretches: Vec<(Slot, Slot)> = Vec::new();
    let mut add = |start, end| match stretches.last_mut() {
        _ if start >= end => {}
        Some(last) if last.1 == start => last.1 = end,
        _ => stretches.push((start, end)),
    };
    for segment in &range.segments {
        let mut from = segment.start;
        for cover in other.segments_from(from).iter().take_while(|cover| cover.start < segment.end) {
            add(from, cover.start);
            from = cover.end;
        }
        add(from, segment.end);
    }
    stretches
}

pub(super) fn find_clashes(assignments: &mut [Assignment], function: &Function, ours: &Liveness) {
    let mut occupied = Vec::new();
    for (index, assignment) in assignments.iter().enumerate() {
        for &(unit, held) in assignment.register.into_iter().flat_map(|reg| function.target.unit_lanes(reg)) {
            let ranges =
                ours[assignment.vreg].by_lanes().filter(|&(lanes, _)| lanes == LaneMask::ALL || lanes.overlaps(held));
            occupied.extend(
                ranges.flat_map(|(_, range)| &range.segments).map(|segment| (unit, segment.start, segment.end, index)),
            );
        }
    }
    occupied.sort_unstable();
    for in_unit in occupied.chunk_by(|a, b| a.0 == b.0) {
        // Of the segments so far, the one that reaches furthest.
        let (_, _, mut reach, mut holder) = in_unit[0];
        for &(_, start, end, index) in in_unit {
            let (vreg, rival) = (assignments[index].vreg, assignments[holder].vreg);
            if start < reach && index != holder && !assignments[index].clashes_with.contains(&rival) {
                assignments[index].clashes_with.push(rival);
                assignments[holder].clashes_with.push(vreg);
            }
            (reach, holder) = (reach, holder).max((end, index));
        }
    }
}
