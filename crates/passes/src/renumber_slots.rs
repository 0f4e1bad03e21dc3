//! `renumber-slot-indexes`: forgets where erased instructions stood. Not in `llc-22`.
//!
//! An allocator measures a live range in slot numbers, for its place in the queue and for its spill weight. With the
//! gaps left in, a range that once had copies inside it looks longer than the same range read from a file. The order in
//! which operands were made is forgotten too, since it decides how weights are rounded and new registers are numbered.

use lanescope_analysis::SlotIndexes;
use lanescope_machine::Bug;
use lanescope_mir::{Function, Reg};
use lanescope_pass::words::{counted, under};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};

pub static PASS: Pass = Pass {
    name: "renumber-slot-indexes",
    other_names: &[],
    summary: "Drops the slots of erased instructions and spaces the rest evenly, so that allocation does not depend on how the code arose.",
    role: Role::Transform,
    in_llc: false,
    needs: Form::Any,
    preserves: Preserves::EVERYTHING,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let gaps = snapshot.slots.as_ref().map_or(0, |slots| slots.gap_count(&snapshot.function));
    let reason = if context.machine.replays(Bug::KeepErasedSlots) {
        Renumbering::GapsKept { gaps }
    } else {
        snapshot.slots = Some(SlotIndexes::new(&snapshot.function));
        snapshot.function.forget_operand_order();
        Renumbering::SlotsRenumbered { gaps }
    };
    if gaps == 0 { Ok(()) } else { context.decide(None, || reason) }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Renumbering {
    SlotsRenumbered {
        gaps: usize,
    },
    /// What `-replay-bug` has left undone.
    GapsKept {
        gaps: usize,
    },
}

impl Reason for Renumbering {
    fn kind(&self) -> &'static str {
        match self {
            Self::SlotsRenumbered { .. } => "renumber",
            Self::GapsKept { .. } => "bug",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        vec![]
    }

    fn sentence(&self, _: &Function, _: &str) -> String {
        match *self {
            Self::SlotsRenumbered { gaps } => format!(
                "The instructions are 16 apart again, without the {} had left.",
                counted(gaps, "gap that an erased one", "gaps that erased ones")
            ),
            Self::GapsKept { gaps } => under(
                Bug::KeepErasedSlots,
                format!("{} in the numbering", counted(gaps, "erased instruction stays", "erased instructions stay")),
            ),
        }
    }
}
