//! Masks that meant something else in older releases: those of calls, and the lanes of live-ins.
//!
//! Code that was allocated for a mask that preserved more registers would not verify with LLVM 22's.

use std::sync::Arc;

use lanescope_mir::{Function, Operand, RegMask};
use lanescope_target::{CallMask, LaneMask, PhysReg, Target};
use lanescope_targets::hooks_for;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::note::Notes;

pub(crate) fn used_registers(function: &Function) -> FxHashSet<PhysReg> {
    function.all_insts().flat_map(|id| function[id].regs()).filter_map(|operand| operand.reg.phys()).collect()
}

/// `mask` as it used to be, keeping `more` as well. Nothing if that is the same for the registers that are `used`.
pub(crate) fn older_mask(
    target: &Target,
    mask: CallMask,
    more: &[PhysReg],
    used: Option<&FxHashSet<PhysReg>>,
) -> Option<RegMask> {
    let once_preserved = hooks_for(target).once_preserved(target, &target.mask_names[mask]);
    let known = target.preserved(mask).iter().chain(more.iter().copied()).chain(once_preserved);
    let units: FxHashSet<_> = known.flat_map(|reg| target.units(reg)).collect();
    let is_kept = |&reg: &PhysReg| target.units(reg).all(|unit| units.contains(&unit));
    let matters = used.is_none_or(|used| used.iter().any(|reg| is_kept(reg) != target.preserved(mask).contains(*reg)));
    matters.then(|| RegMask::Custom(Arc::new(target.all_registers().filter(is_kept).collect())))
}

/// For a file that is known to be from an older release.
pub(crate) fn restore_older(function: &mut Function, notes: &mut Notes) {
    let (target, used) = (function.target.clone(), used_registers(function));
    let mut older = FxHashMap::default();
    let calls: Vec<_> = function.all_insts().filter(|&id| function[id].is_call()).collect();
    for id in calls {
        function.edit(id, |call| {
            for operand in &mut call.operands {
                let Some(&RegMask::Named(mask)) = operand.mask() else { continue };
                let name = &target.mask_names[mask];
                let look_up = || {
                    let has_shrunk = !hooks_for(&target).once_preserved(&target, name).is_empty();
                    if has_shrunk { older_mask(&target, mask, &[], Some(&used)) } else { None }
                };
                if let Some(wider) = older.entry(mask).or_insert_with(look_up) {
                    *operand = Operand::Mask(wider.clone().into());
                    notes
                        .repaired(format!("{name} keeps fewer registers in LLVM 22, so the older mask is written out"));
                }
            }
        });
    }
}

/// One mask that has none of its register's lanes shows that all are numbered as in another release.
pub(crate) fn widen_foreign_live_ins(function: &mut Function, notes: &mut Notes) {
    let misses = |&(reg, lanes): &(PhysReg, LaneMask)| {
        lanes != LaneMask::ALL && !function.target.unit_lanes(reg).iter().any(|&(_, own)| own.overlaps(lanes))
    };
    if function.blocks().iter().flat_map(|&block| &function[block].live_ins).any(misses) {
        for block in function.blocks().to_vec() {
            function[block].live_ins.iter_mut().for_each(|(_, lanes)| *lanes = LaneMask::ALL);
        }
        notes.repaired("the lane masks of live-ins are not LLVM 22's, so whole registers are taken to be live");
    }
}
