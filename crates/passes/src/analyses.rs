//! The steps that compute something for later passes.

use lanescope_analysis::SlotIndexes;
use lanescope_pass::{Form, Pass, Preserves, Role};

pub static LOOPS: Pass = Pass {
    name: "machine-loops",
    other_names: &[],
    summary: "Finds the loops, which makes PHI elimination leave back edges whole.",
    role: Role::Analysis,
    in_llc: true,
    needs: Form::Any,
    preserves: Preserves::EVERYTHING,
    run: |snapshot, _| {
        snapshot.knows_loops = true;
        Ok(())
    },
};

pub static SLOT_INDEXES: Pass = Pass {
    name: "slotindexes",
    other_names: &["slot-indexes", "Slot index numbering"],
    summary: "Numbers the instructions 16 apart. From here on, an erased instruction leaves a gap.",
    role: Role::Analysis,
    in_llc: true,
    needs: Form::Any,
    preserves: Preserves::EVERYTHING,
    run: |snapshot, _| {
        snapshot.slots.get_or_insert_with(|| SlotIndexes::new(&snapshot.function));
        Ok(())
    },
};

pub static LIVE_INTERVALS: Pass = Pass {
    name: "liveintervals",
    other_names: &["live-intervals", "Live Interval Analysis"],
    summary: "Computes where each register and lane is live. Intervals take over from the kill flags, which are dropped.",
    role: Role::Analysis,
    in_llc: true,
    needs: Form::Selected,
    preserves: Preserves::EVERYTHING,
    run: |snapshot, context| snapshot.edit(context.machine, |_, _| Ok(())),
};
