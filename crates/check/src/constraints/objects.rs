//! The function's own stack objects are paired by their order, and each must stay as large and as aligned as it was.

use lanescope_mir::{Function, StackObject, StackRef};

use crate::verdict::Doubt;

pub fn check(before: &Function, after: &Function) -> Option<Doubt> {
    let is_local = |(at, object): &(StackRef, &StackObject)| {
        !at.fixed && !object.is_spill_slot() && before.frame.get(*at).is_some()
    };
    let pairs = before.frame.iter().filter(is_local).zip(after.frame.iter().filter(is_local));
    for ((at, old), (_, new)) in pairs {
        if new.size < old.size || new.alignment < old.alignment || (new.stack_id, new.kind) != (old.stack_id, old.kind)
        {
            return Some(Doubt::new(format!("the step changed the size, the alignment or the kind of {at}")));
        }
    }
    None
}
