//! What Hexagon tells the coalescer and the allocators.

use lanescope_machine::JoinProposal;
use lanescope_machine::hooks::Allocation;
use lanescope_mir::Function;

use super::Hexagon;

impl Allocation for Hexagon {
    fn artificial_parts_are_empty(&self) -> bool {
        true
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
