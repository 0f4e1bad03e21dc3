//! Lane masks are TableGen's numbering, which changes whenever a target gains a subregister index. A paste does not
//! say which release printed it, so its masks are tested against the code before they are given LLVM 22's names.

use lanescope_analysis::{LiveRange, SlotIndexes, SubRange};
use lanescope_mir::{Function, InstId, VReg};
use lanescope_target::LaneMask;

use super::ReportedInterval;

/// Says whether the masks were another release's. One interval that does not fit may just be stale, so most decide.
pub(super) fn translate(intervals: &mut [ReportedInterval], function: &Function, slots: &SlotIndexes) -> bool {
    let with_lanes = || intervals.iter().filter(|found| !found.interval.subranges.is_empty());
    let fitting = with_lanes().filter(|found| fits_defs(found, function, slots)).count();
    if with_lanes().all(|found| is_spelt_by_indices(found, function)) && 2 * fitting >= with_lanes().count() {
        return false;
    }
    for found in intervals {
        let subranges = std::mem::take(&mut found.interval.subranges);
        let derived: Vec<_> =
            subranges.iter().map(|subrange| lanes_by_defs(found.vreg, &subrange.range, function, slots)).collect();
        for (SubRange { lanes: printed, range }, &lanes) in subranges.into_iter().zip(&derived) {
            // Subranges that differ only in where they are read have the same defs.
            if lanes.any() && derived.iter().filter(|other| other.overlaps(lanes)).count() == 1 {
                found.interval.subranges.push(SubRange { lanes, range });
            } else {
                found.unnamed_lanes.push((printed, range));
            }
        }
    }
    true
}

fn written(vreg: VReg, id: InstId, function: &Function) -> LaneMask {
    let defs = function.bundle(id).flat_map(|id| function[id].defs()).filter(|def| def.is(vreg));
    defs.map(|def| function.lanes_of(vreg, def.sub)).collect()
}

fn defining_insts(range: &LiveRange, slots: &SlotIndexes) -> Vec<InstId> {
    range.defs.iter().filter(|def| !def.is_block()).filter_map(|&def| slots.inst_at(def)).collect()
}

/// LLVM cuts subranges only along subregister indices, so each mask is whole indices, or what is left without some.
fn is_spelt_by_indices(found: &ReportedInterval, function: &Function) -> bool {
    let (target, all) = (&function.target, function.all_lanes(found.vreg));
    let Some(class) = function[found.vreg].class() else { return false };
    let operands = function.operands_of(found.vreg).map(|(.., operand)| function.lanes_of(found.vreg, operand.sub));
    let read: Vec<_> = operands.collect();
    found.interval.subranges.iter().all(|SubRange { lanes, .. }| {
        let is_whole = |lanes| target.covering_indices(class, lanes).is_some();
        all.covers(*lanes) && (is_whole(*lanes) || is_whole(all.without(*lanes)) || read.contains(lanes))
    })
}

/// Whether each subrange is defined by instructions that write it, and every lane that is written has a subrange.
fn fits_defs(found: &ReportedInterval, function: &Function, slots: &SlotIndexes) -> bool {
    let subranges = &found.interval.subranges;
    let covered: LaneMask = subranges.iter().map(|subrange| subrange.lanes).collect();
    let is_written = |SubRange { lanes, range }: &SubRange| {
        defining_insts(range, slots).into_iter().all(|id| written(found.vreg, id, function).covers(*lanes))
    };
    let mut reads = function.uses_of(found.vreg).filter(|(.., operand)| operand.reads() && operand.sub.is_part());
    subranges.iter().all(is_written)
        && function.defs_of(found.vreg).all(|(.., def)| covered.covers(function.lanes_of(found.vreg, def.sub)))
        && reads.all(|(.., operand)| covered.overlaps(function.lanes_of(found.vreg, operand.sub)))
}

/// The lanes that all of the range's defs write, and no other def does.
fn lanes_by_defs(vreg: VReg, range: &LiveRange, function: &Function, slots: &SlotIndexes) -> LaneMask {
    let own = defining_insts(range, slots);
    let common = own.iter().map(|&id| written(vreg, id, function)).reduce(|a, b| a & b).unwrap_or(LaneMask::NONE);
    let others = function.defs_of(vreg).map(|(id, ..)| function.bundle_head(id)).filter(|id| !own.contains(id));
    common.without(others.map(|id| written(vreg, id, function)).collect())
}
