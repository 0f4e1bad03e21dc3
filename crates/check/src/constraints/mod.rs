//! What is wrong with a function whatever its values are. Only what was not wrong before the step counts.

mod early_clobber;
mod ties;
mod unwritten;

use lanescope_machine::Machine;
use lanescope_mir::{Function, Place, Violation, verify};

use crate::{Finding, FindingKind};

pub fn check(before: &Function, after: &Function, machine: &Machine) -> Vec<Finding> {
    let mut findings = ties::check(before, after);
    findings.extend(early_clobber::check(before, after, machine));
    findings.extend(unwritten::check(before, after, machine));
    findings
}

/// The verifier's complaints about `after`, unless it has some about `before` too.
pub fn new_violations(before: &Function, after: &Function, machine: &Machine) -> Vec<Violation> {
    let violations = |function: &Function| verify(function, &machine.always_live(function));
    Some(violations(after)).filter(|found| found.is_empty() || violations(before).is_empty()).unwrap_or_default()
}

pub fn invalid(violation: Violation) -> Finding {
    let inst = if let Place::Inst(id) = violation.place { Some(id) } else { None };
    Finding::new(FindingKind::Invalid, format!("The result fails verification: {}.", violation.message), inst)
}
