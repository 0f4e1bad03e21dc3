//! What `llc` knew of a function's registers and no dump prints: their order, which breaks ties, their hints, and
//! those that are set aside.

use lanescope_mir::{Function, Reg, VRegName};
use rustc_hash::FxHashMap;

use super::{Run, Version};

/// A register has the same name in all the dumps of a function.
pub(super) enum Hint {
    Virtual(VRegName),
    Physical(Reg),
}

impl Run {
    /// `dump` is a version of this log.
    pub fn as_llc_had_it(&self, dump: &Version) -> Function {
        let mut function = dump.function().clone();
        function.order_vregs_by_number();
        dump.machine.hooks.restore_reservations(&mut function);
        let hints = self.hints.get_or_init(|| self.hints_set_in_ssa().unwrap_or_default());
        if hints.is_empty() {
            return function;
        }
        let named: FxHashMap<_, _> = function.vregs().map(|vreg| (function[vreg].name.clone(), vreg)).collect();
        for (name, hint) in hints {
            if let Some(&vreg) = named.get(name) {
                function[vreg].hint = match hint {
                    Hint::Virtual(other) => named.get(other).map_or(Reg::None, |&other| other.into()),
                    Hint::Physical(reg) => *reg,
                };
            }
        }
        function
    }

    /// The code is taken as it enters register allocation, or else as the log first has it.
    fn hints_set_in_ssa(&self) -> Option<Vec<(VRegName, Hint)>> {
        let version = self.version(self.step_named("detect-dead-lanes").unwrap_or(0)).ok()?;
        let function = version.function();
        let by_name =
            |reg: Reg| reg.virt().map_or(Hint::Physical(reg), |vreg| Hint::Virtual(function[vreg].name.clone()));
        let hints = version.machine.hooks.hints_set_in_ssa(function);
        Some(hints.into_iter().map(|(vreg, hint)| (function[vreg].name.clone(), by_name(hint))).collect())
    }
}
