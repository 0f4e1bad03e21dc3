//! A dump shows only the start of a call's mask. Where the rest is a guess, no verdict may depend on it.

use std::collections::BTreeSet;

use lanescope_mir::{Function, RegMask};
use lanescope_target::PhysReg;

use crate::verdict::{Doubt, Verdict};

/// A doubt if `verdict` would not stand with another guess.
pub fn check(functions: [&Function; 2], guessed: &[RegMask], verdict: &Verdict) -> Option<Doubt> {
    if guessed.is_empty() {
        return None;
    }
    let target = &functions[0].target;
    let [old, new] = functions.map(|function| kept_across(function, guessed));
    let is_lost = |reg: &&PhysReg| guessed.iter().any(|mask| mask.clobbers(target, **reg));
    // The earlier function is taken to be right, so whatever it keeps across such a call is preserved.
    let is_unconfirmed = |reg: &&PhysReg| !old.iter().any(|&known| target.overlap(known, **reg));
    let reg = match verdict {
        Verdict::Proved => old.iter().find(is_lost).or(new.iter().find(is_unconfirmed))?,
        Verdict::Findings(_) => new.iter().find(is_lost)?,
        Verdict::Undecided(_) => return None,
    };
    let name = functions[1].reg_text(*reg);
    Some(Doubt::new(format!(
        "{name} lives across a call, and the dump's shortened <regmask> does not say whether that is preserved"
    )))
}

/// The registers that are live both before and after some call with one of these masks.
fn kept_across(function: &Function, masks: &[RegMask]) -> BTreeSet<PhysReg> {
    let (target, mut kept) = (&function.target, BTreeSet::new());
    let reserved = target.always_reserved();
    for &block in function.blocks() {
        let successors = function[block].successors().filter(|&to| !function[to].is_landing_pad());
        let mut live: BTreeSet<_> = successors.flat_map(|to| &function[to].live_ins).map(|&(reg, _)| reg).collect();
        for inst in function.insts(block).rev().map(|id| &function[id]).filter(|inst| !inst.is_debug()) {
            for def in inst.defs().filter_map(|def| def.reg.phys()) {
                live.retain(|&reg| !target.overlap(reg, def));
            }
            if inst.masks().any(|mask| masks.contains(mask)) {
                kept.extend(live.iter().filter(|reg| !reserved.contains(reg.index())));
            }
            live.extend(inst.uses().filter(|source| source.reads()).filter_map(|source| source.reg.phys()));
        }
    }
    kept
}
