//! What Hexagon tells the coalescer and the allocators.

use lanescope_machine::hooks::Allocation;
use lanescope_machine::{JoinProposal, Named};
use lanescope_mir::{Function, Inst, Operand};
use lanescope_target::OpcodeFlags;

use super::Hexagon;

impl Allocation for Hexagon {
    fn artificial_parts_are_empty(&self) -> bool {
        true
    }

    /// Where size counts, a global or a constant that needs an extender word is not cheap.
    fn is_cheap_as_move(&self, function: &Function, inst: &Inst) -> bool {
        let needs_extender = |source: &Operand| match source.plain() {
            &Operand::Imm(value) => i16::try_from(value).is_err(),
            Operand::Symbol(symbol) => symbol.text.starts_with('@'),
            _ => false,
        };
        let is_long = function.target.name_of(inst) == "A2_tfrsi" && inst.operands.get(1).is_some_and(needs_extender);
        inst.has(OpcodeFlags::CHEAP_AS_A_MOVE) && !(is_long && function.header.ir.optimizes_for_size())
    }

    /// No vector survives a call, and a pair that is live across one is spilled whole.
    fn coalescing_veto(&self, function: &Function, join: &mut JoinProposal) -> Option<&'static str> {
        let names = &function.target.class_names;
        if &names[join.joined_class] != "hvxwr" {
            return None;
        }
        let sides = [join.source, join.destination];
        let crosses =
            |class: &str| sides.iter().any(|side| &names[side.class] == class && (join.crosses_call)(side.vreg));
        (crosses("hvxvr") && !crosses("hvxwr")).then_some("a whole vector pair would then be live across a call")
    }
}
