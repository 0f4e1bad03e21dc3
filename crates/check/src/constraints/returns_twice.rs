//! A `longjmp` returns from `setjmp` again, with the registers of the first time but the slots of the last. The CFG has
//! no edge for that, so a slot that is read after the call must not be written after it.

use lanescope_mir::{Function, FunctionFlags, InstId, Operand, StackRef};
use rustc_hash::FxHashSet;

use crate::rewritten::mention;
use crate::verdict::Doubt;

/// A dump does not say that its function calls one that returns twice, so these are known by name.
const NAMES: [&str; 6] = ["setjmp", "sigsetjmp", "setjmpex", "savectx", "vfork", "getcontext"];

pub fn check(before: &Function, after: &Function) -> Option<Doubt> {
    let found = overwrites(after);
    let &(store, slot) = found.first()?;
    let reason =
        format!("{} overwrites {slot}, which a second return from a call like setjmp may read", mention(after, store));
    (found.len() > overwrites(before).len()).then(|| Doubt::at(store, reason))
}

fn overwrites(function: &Function) -> Vec<(InstId, StackRef)> {
    let is_known = |operand: &Operand| matches!(operand.plain(), Operand::Symbol(symbol) if NAMES.contains(&symbol.text.trim_start_matches(['@', '&', '_'])));
    let calls = || function.all_insts().filter(|&id| function[id].is_call());
    let mut twice: Vec<_> = calls().filter(|&id| function[id].operands.iter().any(is_known)).collect();
    if twice.is_empty() && function.has(FunctionFlags::EXPOSES_RETURNS_TWICE) {
        twice.extend(calls());
    }
    let mut found = Vec::new();
    for call in twice {
        let stores = reachable(function, call, |_| false).into_iter().filter(|&id| function[id].may_store());
        let stores: Vec<_> = stores.filter_map(|id| Some((id, slot_of(function, id)?))).collect();
        for slot in stores.iter().map(|&(_, slot)| slot).collect::<std::collections::BTreeSet<_>>() {
            let accesses = |id| slot_of(function, id) == Some(slot);
            let exposed = reachable(function, call, |id| accesses(id) && !function[id].may_load());
            if exposed.into_iter().any(accesses) {
                found.extend(stores.iter().filter(|&&(_, own)| own == slot));
            }
        }
    }
    found
}

fn slot_of(function: &Function, id: InstId) -> Option<StackRef> {
    function[id].operands.iter().filter_map(Operand::stack).find(|&object| function.frame[object].is_spill_slot())
}

/// The instructions that can run after `start` without one that `stops` in between.
fn reachable(function: &Function, start: InstId, stops: impl Fn(InstId) -> bool) -> Vec<InstId> {
    let (mut pending, mut seen, mut found) =
        (vec![(function.block_of(start), function.next(start))], FxHashSet::default(), Vec::new());
    while let Some((block, mut next)) = pending.pop() {
        while let Some(id) = next.filter(|&id| !stops(id)) {
            found.push(id);
            next = function.next(id);
        }
        if next.is_none() {
            pending.extend(
                function[block].successors().filter(|&to| seen.insert(to)).map(|to| (to, function.first_inst(to))),
            );
        }
    }
    found
}
