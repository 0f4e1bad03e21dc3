//! Intervals in LLVM's notation: `%3 [16r,64r:0) 0@16r L000000000000000C [16r,48r:0) 0@16r`.

use lanescope_mir::{Function, VReg};
use lanescope_target::RegUnit;

use super::{LiveRange, Liveness, UnitLiveness};
use crate::{Slot, SlotIndexes};

impl LiveRange {
    pub fn text(&self, slots: &SlotIndexes) -> String {
        if self.is_empty() {
            return "EMPTY".to_owned();
        }
        let segments = self
            .segments
            .iter()
            .map(|segment| format!("[{},{}:{})", slots.text(segment.start), slots.text(segment.end), segment.value));
        let values = self.defs.iter().enumerate().map(|(value, &def)| {
            if def == Slot::NOWHERE {
                return format!(" {value}@x");
            }
            format!(" {value}@{}{}", slots.text(def), if def.is_block() { "-phi" } else { "" })
        });
        segments.chain(values).collect()
    }
}

impl SlotIndexes {
    /// The function with these indexes in its margin.
    pub fn dump(&self, function: &Function) -> String {
        function.dump(|block| self.text(self.start(block)), |id| Some(self.text(self.find(id)?)))
    }
}

impl UnitLiveness {
    /// A unit goes by the names of its smallest registers.
    pub fn unit_name(function: &Function, unit: RegUnit) -> String {
        let roots =
            function.target.unit_roots(unit).iter().map(|&root| function.target.register_names[root].to_uppercase());
        roots.collect::<Vec<_>>().join("~")
    }
}

impl Liveness {
    pub fn interval_text(&self, function: &Function, vreg: VReg) -> String {
        let subranges = self[vreg]
            .subranges
            .iter()
            .map(|subrange| format!(" L{} {}", subrange.lanes, subrange.range.text(&self.slots)));
        format!("{} {}{}", function[vreg].name, self[vreg].main.text(&self.slots), subranges.collect::<String>())
    }

    /// What `llc -passes='print<live-intervals>'` prints. LLVM lists only the units that something has asked about.
    pub fn dump(&self, function: &Function, units: &UnitLiveness) -> String {
        let name = function.name();
        let mut lines =
            vec![format!("Live intervals for machine function: {name}:"), "********** INTERVALS **********".to_owned()];
        lines.extend(
            units.iter().map(|(unit, range)| {
                format!("{} {}", UnitLiveness::unit_name(function, unit), range.text(&self.slots))
            }),
        );
        let used = function.vregs().filter(|&vreg| !function.is_unused(vreg));
        lines.extend(used.map(|vreg| format!("{}  weight:0.000000e+00", self.interval_text(function, vreg))));
        lines.push(
            units.masks().iter().fold("RegMasks:".to_owned(), |line, &(slot, _)| line + " " + &self.slots.text(slot)),
        );
        lines.push("********** MACHINEINSTRS **********".to_owned());
        lines.push(self.slots.dump(function));
        lines.join("\n")
    }
}
