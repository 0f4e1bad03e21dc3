//! The state between two passes.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use lanescope_analysis::{LiveEditor, Liveness, SlotIndexes};
use lanescope_machine::{Bug, Machine};
use lanescope_mir::{Function, StackRef, VReg};
use lanescope_target::PhysReg;

use crate::{ControlFlow, Progress, SlotRanges};

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub function: Function,
    /// From `slotindexes` until the last rewriter, with the gaps that erased instructions have left.
    pub slots: Option<SlotIndexes>,
    /// As the last pass has patched them, less their slots. Later choices depend on more than the code says.
    intervals: Option<Arc<Liveness>>,
    /// Whether the pass that is running has gone through [`Snapshot::edit`].
    pub(crate) has_patched_intervals: bool,
    /// Whether every register has been seen to have a class. No pass takes one away.
    pub(crate) is_known_selected: bool,
    pub allocation: Allocation,
    pub control_flow: ControlFlow,
    /// Whether `livevars` has run, so that kill flags are complete. As in `llc`, some choices need that.
    pub knows_kills: bool,
    /// Whether loop information is at hand. It is in `llc`'s pipeline, and under `-run-pass` only if asked for.
    pub knows_loops: bool,
}

/// What an allocator has decided and the rewriter has yet to write into the code: LLVM's `VirtRegMap`.
#[derive(Clone, Debug, Default)]
pub struct Allocation {
    pub assigned: SecondaryMap<VReg, Option<PhysReg>>,
    /// For a register that the allocator made, the register of its input that it is a piece of.
    pub split_from: SecondaryMap<VReg, Option<VReg>>,
    /// By origin: the pieces of one register share a slot.
    pub spill_slots: SecondaryMap<VReg, Option<StackRef>>,
    /// In terms of the snapshot's slots. It outlasts the rewriter.
    pub slot_ranges: SlotRanges,
    /// If an allocator stopped early, the registers that were still waiting, the next one first.
    pub queue: Vec<VReg>,
    /// The spill weights, as the last allocator left them.
    pub weights: SecondaryMap<VReg, Option<f32>>,
}

impl Allocation {
    pub fn origin(&self, vreg: VReg) -> VReg {
        self.split_from[vreg].unwrap_or(vreg)
    }
}

impl Snapshot {
    pub fn new(function: Function) -> Self {
        Self {
            function,
            slots: None,
            intervals: None,
            has_patched_intervals: false,
            is_known_selected: false,
            allocation: Allocation::default(),
            control_flow: ControlFlow::default(),
            knows_kills: false,
            knows_loops: false,
        }
    }

    /// The intervals that the code calls for, for looking at. Before `slotindexes`, the code is numbered afresh.
    pub fn liveness(&self, machine: &Machine) -> Liveness {
        Liveness::new(&self.function, machine, self.slots.clone().unwrap_or_else(|| SlotIndexes::new(&self.function)))
    }

    /// The intervals as the passes so far have patched them, if they have.
    pub fn patched_liveness(&self) -> Option<Liveness> {
        Some(Liveness::clone(self.intervals.as_ref()?).with_slots(self.slots.clone()?))
    }

    /// Runs `work` on the code and its intervals, which are computed if no earlier pass has left them.
    pub fn edit(&mut self, machine: &Machine, work: impl FnOnce(LiveEditor, &mut Allocation) -> Progress) -> Progress {
        self.knows_kills = false;
        self.has_patched_intervals = true;
        let mut liveness = match (self.intervals.take(), self.slots.take()) {
            (Some(intervals), Some(slots)) => Arc::unwrap_or_clone(intervals).with_slots(slots),
            (_, slots) => {
                let slots = slots.unwrap_or_else(|| SlotIndexes::new(&self.function));
                Liveness::prepare(&mut self.function, machine, slots)
            }
        };
        let progress = work(LiveEditor::new(&mut self.function, &mut liveness, machine), &mut self.allocation);
        if cfg!(debug_assertions)
            && progress.is_ok()
            && !machine.replays(Bug::IdentityCopyDropsLanes)
            && let Err(fault) = liveness.audit(&self.function)
        {
            panic!("a patched interval must cover its operands, but {fault}");
        }
        self.slots = Some(std::mem::take(&mut liveness.slots));
        // A pass that stops halfway may have left them half patched.
        self.intervals = progress.is_ok().then(|| Arc::new(liveness));
        progress
    }

    /// For a pass that has changed nothing that intervals rest on.
    pub fn keep_intervals(&mut self) {
        self.has_patched_intervals = true;
    }

    /// Takes new slot indexes for code that has been reordered within its blocks, and carries the intervals over.
    pub fn renumber(&mut self, slots: SlotIndexes) {
        if let (Some(intervals), Some(old)) = (self.intervals.take(), self.slots.take()) {
            let mut carried = Arc::unwrap_or_clone(intervals).with_slots(old).reordered(&self.function, slots.clone());
            carried.slots = SlotIndexes::default();
            self.intervals = Some(carried.into());
        }
        self.slots = Some(slots);
    }

    /// The next pass computes the intervals afresh.
    pub fn forget_intervals(&mut self) {
        self.intervals = None;
    }
}
