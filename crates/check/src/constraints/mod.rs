//! What is wrong with a function whatever its values are. Only what was not wrong before the step counts.

mod early_clobber;
mod ties;
mod unwritten;

use lanescope_hooks::Machine;
use lanescope_mir::{Function, Place, Violation, verify};

use crate::{Doubt, Finding, FindingKind, Verdict};

/// Fails if either function is too malformed for its values to be compared.
pub fn check(before: &Function, after: &Function, machine: &Machine) -> Result<Vec<Finding>, Verdict> {
    let violations = |function: &Function| verify(function, &machine.always_live(function));
    let mut findings: Vec<_> = violations(after).into_iter().map(invalid).collect();
    let is_comparable = before.is_well_formed() && (findings.is_empty() || after.is_well_formed());
    let earlier = (!is_comparable || !findings.is_empty()).then(|| violations(before).into_iter().next()).flatten();
    match earlier {
        Some(_) if is_comparable => findings.clear(),
        Some(violation) => {
            let reason = format!("the function was malformed before the step: {}", violation.message);
            return Err(Verdict::Undecided(Doubt::new(reason)));
        }
        None if is_comparable => {}
        None => return Err(Verdict::Findings(findings)),
    }
    findings.extend(ties::check(before, after));
    findings.extend(early_clobber::check(before, after, machine));
    if findings.is_empty() {
        findings.extend(unwritten::check(before, after, machine));
    }
    Ok(findings)
}

fn invalid(violation: Violation) -> Finding {
    let inst = if let Place::Inst(id) = violation.place { Some(id) } else { None };
    Finding::new(FindingKind::Invalid, format!("The result fails verification: {}.", violation.message), inst)
}
