//! An access to a spill slot must stay inside it. The comparison of values takes slots to be apart, and relies on this.

use lanescope_mir::{InstId, Operand, StackId, StackRef};
use rustc_hash::FxHashMap;

use crate::model::{Action, Signature, Version, Versions};
use crate::verdict::{Doubt, Finding, FindingKind, Verdict};

enum Reach {
    Inside,
    /// With a sentence that says how.
    Outside(String),
    Unknown,
}

pub fn check(Versions { before, after }: Versions) -> Verdict {
    let (mut findings, mut unknown, mut was_outside) = (Vec::new(), FxHashMap::<Signature, usize>::default(), false);
    for (id, reach) in accesses(before) {
        match reach {
            Reach::Inside => {}
            Reach::Outside(_) => was_outside = true,
            Reach::Unknown => *unknown.entry(before.decoded(id).signature).or_default() += 1,
        }
    }
    let mut verdict = Verdict::Proved;
    for (id, reach) in accesses(after) {
        let doubt = |why| Verdict::Undecided(Doubt::at(id, format!("{} {why}", after.mention(id))));
        match reach {
            Reach::Inside => {}
            Reach::Outside(_) if was_outside => {
                verdict = doubt("reaches outside its slot, as the code before the step did")
            }
            Reach::Outside(message) => findings.push(Finding::new(FindingKind::OutsideSlot, message, Some(id))),
            Reach::Unknown if !after.function[id].may_store() => {}
            Reach::Unknown => match unknown.get_mut(&after.decoded(id).signature) {
                Some(count @ 1..) => *count -= 1,
                _ => verdict = doubt("stores to a spill slot, and the checker does not know how much"),
            },
        }
    }
    if findings.is_empty() { verdict } else { Verdict::Findings(findings) }
}

fn accesses<'a>(version: &'a Version) -> impl Iterator<Item = (InstId, Reach)> + 'a {
    version.function.all_insts().filter(|&id| !version.function[id].is_debug()).filter_map(|id| {
        let mut objects = version.function[id].operands.iter().filter_map(Operand::stack);
        Some((id, reach(version, id, objects.find(|&object| version.objects.is_slot(object))?)))
    })
}

fn reach(version: &Version, id: InstId, slot: StackRef) -> Reach {
    let (function, hooks) = (version.function, version.decoder.machine.hooks);
    let (inst, object, name) = (&function[id], &function.frame[slot], function.opcode_name(id));
    let address = hooks
        .address(&function.target, inst)
        .filter(|address| address.sum.terms.len() == 1 && address.sum.scalable == 0);
    let (offset, bytes, alignment) =
        match (address.zip(hooks.unfolded(&function.target, inst)), &version.decoded(id).action) {
            (Some((address, unfolded)), _) => {
                (address.sum.constant, u64::from(unfolded.bits.div_ceil(8)), unfolded.alignment)
            }
            (None, Action::Spill(_, access)) => {
                let is_scalable = matches!(object.stack_id, StackId::ScalableVector | StackId::ScalablePredicateVector);
                if access.slot.is_scalable && !is_scalable {
                    return Reach::Outside(format!("{name} moves a scalable register, but {slot} has a fixed size."));
                }
                (0, access.slot.bytes, 1)
            }
            (None, _) => return Reach::Unknown,
        };
    if !u64::try_from(offset).is_ok_and(|offset| offset.saturating_add(bytes) <= object.size) {
        Reach::Outside(format!(
            "{name} accesses {bytes} bytes at offset {offset} of {slot}, which has {} bytes.",
            object.size
        ))
    } else if alignment > object.alignment && object.alignment > 1 {
        Reach::Outside(format!("{name} needs an alignment of {alignment}, but {slot} has only {}.", object.alignment))
    } else {
        Reach::Inside
    }
}
