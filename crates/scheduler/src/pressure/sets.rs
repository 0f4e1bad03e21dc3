//! Pressure sets, and what a register or an instruction adds to them.

use lanescope_target::scheduling::{PressureSet, PressureWeight, SchedulingTables};
use smallvec::SmallVec;

use crate::Subtarget;

/// LLVM keeps the changes to so many sets for an instruction, those of the most constrained.
const MAX_CHANGES: usize = 16;

/// So many units more in one set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub set: u16,
    pub units: i16,
}

impl Change {
    /// Later sets are less constrained, and no set at all is the least.
    pub const NONE: Self = Self { set: u16::MAX, units: 0 };
}

/// What an instruction does to the pressure when it is scheduled at the bottom, sorted by set. Matches `PressureDiff`.
#[derive(Clone, Default)]
pub struct Changes(pub SmallVec<[Change; MAX_CHANGES]>);

impl Changes {
    pub fn add(&mut self, tables: &SchedulingTables, weight: PressureWeight, sign: i16) {
        let (changes, units) = (&mut self.0, sign * weight.units.cast_signed());
        let mut position = 0;
        for &set in sets_of(tables, weight) {
            position += changes[position..].iter().take_while(|change| change.set < set).count();
            match changes.get_mut(position) {
                Some(change) if change.set == set => {
                    change.units += units;
                    if change.units == 0 {
                        changes.remove(position);
                    }
                }
                _ if position == MAX_CHANGES => break,
                _ if units == 0 => {}
                _ => {
                    changes.truncate(MAX_CHANGES - 1);
                    changes.insert(position, Change { set, units });
                }
            }
        }
    }
}

pub fn sets_of(tables: &SchedulingTables, weight: PressureWeight) -> &[u16] {
    &tables.set_lists[usize::from(weight.sets)]
}

/// Without the reserved registers. Matches `RegisterClassInfo::getRegPressureSetLimit`.
pub fn limit_of(set: &PressureSet, subtarget: &Subtarget) -> i32 {
    let reserved = set.widest_class.map_or(0, |class| {
        let usable = subtarget.machine.allocation_order(class).len();
        let reserved = if usable == 0 { 0 } else { subtarget.machine.target.members(class).iter().len() - usable };
        reserved as u32 * u32::from(subtarget.tables.class_weights[class.index()].units)
    });
    // In LLVM the difference wraps around, which leaves no limit.
    set.limit.checked_sub(reserved).map_or(i32::MAX / 2, u32::cast_signed)
}
