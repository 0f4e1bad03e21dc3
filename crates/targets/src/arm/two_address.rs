//! ARM's ways round a tie.

use lanescope_machine::Named;
use lanescope_machine::hooks::TwoAddress;
use lanescope_mir::Inst;
use lanescope_target::Target;

use super::{Arm, with_opposite_condition};

impl TwoAddress for Arm {
    fn adjusted_for_swap(&self, target: &Target, inst: &Inst, a: usize, b: usize) -> Option<Inst> {
        let is_select = matches!(target.name_of(inst), "MOVCCr" | "t2MOVCCr") && (a, b) == (1, 2);
        is_select.then(|| with_opposite_condition(inst, 3))?
    }

    fn latency(&self, target: &Target, inst: &Inst) -> usize {
        let model = target.scheduling.as_ref().and_then(|models| models.model(&target.spec.cpu));
        model.and_then(|model| model.itinerary_latency(inst.opcode())).map_or(1, usize::from)
    }
}
