//! Finds the instructions that a register, a slot index or any other text picks out, in either case.

use lanescope_mir::InstId;
use serde::Serialize;

use super::{Holder, Scene};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Matches {
    /// Set if the query names one, or a spill slot.
    pub register: Option<String>,
    pub instructions: Vec<u32>,
}

impl Scene {
    pub fn search(&self, query: &str) -> Matches {
        let (function, query) = (&self.function, query.trim());
        let lower = query.to_lowercase();
        let holder = self.holder_named(query).or_else(|| self.holder_named(&lower));
        let slot_number = lower.strip_suffix(['b', 'e', 'r', 'd']).and_then(|digits| digits.parse::<u32>().ok());
        let matches = |&id: &InstId| {
            let block = function.block_of(id);
            let opens = |test: &dyn Fn() -> bool| function.first_inst(block) == Some(id) && test();
            match (holder, slot_number) {
                (Some(holder), _) => self.names(id, holder),
                (_, Some(number)) => {
                    let slots = &self.liveness.slots;
                    slots.find(id).is_some_and(|slot| slots.number(slot) == number)
                        || opens(&|| slots.number(slots.start(block)) == number)
                }
                // `%2` is not part of `%26`.
                _ if query.strip_prefix('%').is_some_and(|digits| digits.parse::<u32>().is_ok()) => false,
                _ => {
                    opens(&|| self.block_name(block) == lower) || function.inst_text(id).to_lowercase().contains(&lower)
                }
            }
        };
        Matches {
            register: holder.map(|holder| match holder {
                Holder::Register(reg) => function.reg_text(reg),
                Holder::SpillSlot(object) => object.to_string(),
            }),
            instructions: function.all_insts().filter(matches).map(|id| self.public_id(id)).collect(),
        }
    }
}
