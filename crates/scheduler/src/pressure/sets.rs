//! Pressure sets, and what a register or an instruction adds to them.

use std::ops::Index;

use lanescope_target::scheduling::{PressureSet, PressureWeight, SchedulingTables};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Subtarget;

/// LLVM keeps the changes to so many sets for an instruction, those of the most constrained.
const MAX_CHANGES: usize = 16;

/// So many units more in one set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Change {
    pub set: u16,
    pub units: i16,
}

/// What an instruction does to the pressure when it is scheduled at the bottom. Matches `PressureDiff`.
#[derive(Clone, Copy, Default)]
pub struct ChangesId(u32);

type Changes = SmallVec<[Change; MAX_CHANGES]>;

/// A function's instructions have few different changes among them, so each list is worked out once.
pub struct ChangeLists {
    /// Each is sorted by set. The first is empty.
    lists: Vec<Changes>,
    ids: FxHashMap<Changes, ChangesId>,
    /// By list, what becomes of it when so many units are added to these sets.
    sums: Vec<SmallVec<[(u16, i16, ChangesId); 4]>>,
}

impl ChangeLists {
    pub fn new() -> Self {
        let ids = FxHashMap::from_iter([(Changes::new(), ChangesId::default())]);
        Self { lists: vec![Changes::new()], ids, sums: vec![SmallVec::new()] }
    }

    #[inline]
    pub fn add(&mut self, id: &mut ChangesId, tables: &SchedulingTables, weight: PressureWeight, sign: i16) {
        let units = sign * weight.units.cast_signed();
        let known = self.sums[id.0 as usize].iter().find(|sum| (sum.0, sum.1) == (weight.sets, units));
        *id = match known {
            Some(&(.., sum)) => sum,
            None => self.new_sum(*id, tables, weight, units),
        };
    }

    #[cold]
    fn new_sum(&mut self, id: ChangesId, tables: &SchedulingTables, weight: PressureWeight, units: i16) -> ChangesId {
        let mut changes = self.lists[id.0 as usize].clone();
        add_units(&mut changes, sets_of(tables, weight), units);
        let sum = *self.ids.entry(changes).or_insert_with_key(|changes| {
            self.lists.push(changes.clone());
            self.sums.push(SmallVec::new());
            ChangesId(self.lists.len() as u32 - 1)
        });
        self.sums[id.0 as usize].push((weight.sets, units, sum));
        sum
    }
}

impl Index<ChangesId> for ChangeLists {
    type Output = [Change];
    fn index(&self, id: ChangesId) -> &[Change] {
        &self.lists[id.0 as usize]
    }
}

fn add_units(changes: &mut Changes, sets: &[u16], units: i16) {
    let mut position = 0;
    for &set in sets {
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
