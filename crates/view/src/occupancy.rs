//! The physical registers against time, and the allocator's queue.

use std::collections::BTreeMap;

use lanescope_mir::{InstId, VReg};
use lanescope_target::PhysReg;
use serde::Serialize;

use super::Scene;

/// The chart covers so many instructions around the cursor.
const INSTRUCTIONS_CHARTED: usize = 160;
/// Of a bank's idle registers, only the first few are charted.
const IDLE_REGISTERS_CHARTED: usize = 2;
const QUEUE_LISTED: usize = 12;

/// Times are slot numbers, plus 1, 2 or 3 for the `e`, `r` and `d` slots.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Occupancy {
    pub start: u32,
    pub end: u32,
    /// Just after the selected instruction.
    pub cursor: Option<u32>,
    pub banks: Vec<BankView>,
    /// The first of the registers that wait for the allocator, next first.
    pub queue: Vec<String>,
    pub queue_length: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct BankView {
    pub class: String,
    pub available: usize,
    pub tracks: Vec<RegisterTrack>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct RegisterTrack {
    pub register: String,
    pub stays: Vec<Stay>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Stay {
    /// A virtual register, or the physical one itself where the code names it.
    pub holder: String,
    /// As for a ribbon.
    pub number: u32,
    pub start: u32,
    pub end: u32,
}

impl Scene {
    pub fn occupancy(&self, cursor: Option<InstId>) -> Occupancy {
        let (function, slots, banks) = (&self.function, &self.liveness.slots, self.banks());
        let time = |slot| slots.number(slot);
        let cursor = cursor.and_then(|id| slots.find(id));
        let numbered: Vec<_> = function.all_insts().filter_map(|id| slots.find(id)).collect();
        let middle = cursor.map_or(0, |cursor| numbered.partition_point(|&slot| slot < cursor));
        let last = (middle + INSTRUCTIONS_CHARTED / 2).max(INSTRUCTIONS_CHARTED).min(numbered.len());
        let start = last.checked_sub(INSTRUCTIONS_CHARTED + 1).map_or(0, |before| time(numbered[before]));
        let end = time(numbered.get(last).copied().unwrap_or(slots.function_end()));

        let mut stays: BTreeMap<(usize, PhysReg), Vec<Stay>> = BTreeMap::new();
        for (claim, track) in banks.claims.iter().filter_map(|claim| Some((claim, claim.register?))) {
            let spans = claim.spans.iter().map(|&(from, to)| (time(from).max(start), time(to).min(end)));
            let stay = |(start, end)| Stay {
                holder: function.reg_text(claim.holder),
                number: self.number_of(claim.holder),
                start,
                end,
            };
            stays.entry((claim.bank, track)).or_default().extend(spans.filter(|(from, to)| from < to).map(stay));
        }
        let bank_view = |(bank, &class)| {
            let order = self.machine.allocation_order(class);
            let idle = order.iter().filter(|&&reg| !stays.contains_key(&(bank, reg))).take(IDLE_REGISTERS_CHARTED);
            let taken = stays.keys().filter(|key| key.0 == bank).map(|(_, reg)| reg);
            let mut regs: Vec<_> = taken.chain(idle).copied().collect();
            regs.sort_by_key(|&reg| function.target.units(reg).next());
            let track = |reg| RegisterTrack {
                register: function.reg_text(reg),
                stays: stays.get(&(bank, reg)).cloned().unwrap_or_default(),
            };
            let tracks = regs.into_iter().map(track).collect();
            BankView { class: function.target.class_names[class].to_owned(), available: order.len(), tracks }
        };
        let queue: &[VReg] = &self.allocation.queue;
        Occupancy {
            start,
            end,
            cursor: cursor.map(|slot| time(slot.dead())),
            banks: banks.classes.iter().enumerate().map(bank_view).collect(),
            queue: queue.iter().take(QUEUE_LISTED).map(|&vreg| function.reg_text(vreg)).collect(),
            queue_length: queue.len(),
        }
    }
}
