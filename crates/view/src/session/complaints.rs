//! Where the state that LLVM printed beside a dump disagrees with the code.

use lanescope_mir::Place;
use lanescope_target::LaneMask;

use crate::Complaint;
use lanescope_driver::Version;
use lanescope_driver::log::reported::Side;

/// The lanes show them all.
const MOST_LISTED: usize = 50;

pub fn complaints(Version { snapshot, lineage, reported, .. }: &Version) -> Vec<Complaint> {
    let function = &snapshot.function;
    let of_verifier = reported.complaints.iter().map(|violation| Complaint {
        message: format!("LLVM's verifier says: {}", violation.message),
        instruction: if let Place::Inst(id) = violation.place { Some(lineage.publish(id)) } else { None },
        register: None,
    });
    let of_intervals = reported.intervals.iter().filter_map(|interval| {
        let (difference, slots) = (interval.differences.first()?, snapshot.slots.as_ref()?);
        let register = function.reg_text(interval.vreg);
        let lanes = match function[interval.vreg].class() {
            Some(class) if difference.lanes != LaneMask::ALL => {
                format!("{} of {register}", function.target.describe_lanes(class, difference.lanes))
            }
            _ => register.clone(),
        };
        let span = format!("[{},{})", slots.text(difference.start), slots.text(difference.end));
        let message = match difference.only_in {
            Side::Llvm => format!("LLVM's interval has {lanes} live over {span}, but the code does not need it there."),
            Side::Ours => format!("The code needs {lanes} over {span}, but LLVM's interval is not live there."),
        };
        let near = slots.inst_at(difference.start).or(slots.inst_at(difference.end));
        Some(Complaint { message, instruction: near.map(|id| lineage.publish(id)), register: Some(register) })
    });
    let of_assignments = reported.assignments.iter().filter_map(|assignment| {
        let (other, reg) = (*assignment.clashes_with.first()?, assignment.register?);
        let (register, other, reg) =
            (function.reg_text(assignment.vreg), function.reg_text(other), function.reg_text(reg));
        Some(Complaint {
            message: format!("LLVM gave {reg} to {register}, but {other} holds part of it at the same time."),
            instruction: function.users(assignment.vreg).min().map(|id| lineage.publish(id)),
            register: Some(register),
        })
    });
    of_verifier.chain(of_intervals).chain(of_assignments).take(MOST_LISTED).collect()
}
