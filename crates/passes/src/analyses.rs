//! The steps that compute something for later passes.

use lanescope_analysis::SlotIndexes;
use lanescope_step::{Form, Pass};

pub static LOOPS: Pass = Pass {
    name: "machine-loops",
    summary: "Finds the loops, which makes PHI elimination leave back edges whole.",
    needs: Form::Any,
    run: |snapshot, _| {
        snapshot.knows_loops = true;
        Ok(())
    },
};

pub static SLOT_INDEXES: Pass = Pass {
    name: "slotindexes",
    summary: "Numbers the instructions 16 apart. From here on, an erased instruction leaves a gap.",
    needs: Form::Any,
    run: |snapshot, _| {
        snapshot.slots.get_or_insert_with(|| SlotIndexes::new(&snapshot.function));
        Ok(())
    },
};

pub static LIVE_INTERVALS: Pass = Pass {
    name: "liveintervals",
    summary: "Computes where each register and lane is live. Intervals take over from the kill flags, which are dropped.",
    needs: Form::Selected,
    run: |snapshot, context| context.with_liveness(snapshot, |_, _, _, _| Ok(())),
};
