//! `renumber-slot-indexes`: forgets where erased instructions stood. Not in `llc-22`.
//!
//! An allocator measures a live range in slot numbers, for its place in the queue and for its spill weight. With the
//! gaps left in, a range that once had copies inside it looks longer than the same range read from a file.

use lanescope_analysis::SlotIndexes;
use lanescope_hooks::Bug;
use lanescope_step::{Context, Form, Omission, Pass, Progress, Reason, Snapshot};

pub static PASS: Pass = Pass {
    name: "renumber-slot-indexes",
    summary: "Drops the slots of erased instructions and spaces the rest evenly, so that allocation does not depend on how the code arose.",
    needs: Form::Any,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let gaps = snapshot.slots.as_ref().map_or(0, |slots| slots.gap_count(&snapshot.function));
    let reason = if context.machine.replays(Bug::KeepErasedSlots) {
        Omission::Renumbering { gaps }.into()
    } else {
        snapshot.slots = Some(SlotIndexes::new(&snapshot.function));
        Reason::SlotsRenumbered { gaps }
    };
    if gaps == 0 { Ok(()) } else { context.decide(None, reason) }
}
