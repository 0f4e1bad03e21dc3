//! The state between two passes.

use cranelift_entity::SecondaryMap;
use lanescope_analysis::{Liveness, SlotIndexes};
use lanescope_machine::Machine;
use lanescope_mir::{Function, StackRef, VReg};
use lanescope_target::PhysReg;

use crate::ControlFlow;

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub function: Function,
    /// From `slotindexes` until the last rewriter, with the gaps that erased instructions have left.
    pub slots: Option<SlotIndexes>,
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
            allocation: Allocation::default(),
            control_flow: ControlFlow::default(),
            knows_kills: false,
            knows_loops: false,
        }
    }

    /// The intervals as they stand, for looking at. Before `slotindexes`, the code is numbered afresh.
    pub fn liveness(&self, machine: &Machine) -> Liveness {
        Liveness::new(&self.function, machine, self.slots.clone().unwrap_or_else(|| SlotIndexes::new(&self.function)))
    }

    /// Runs `work` with the intervals, and keeps the slot indexes that it leaves, however it ends.
    pub fn with_liveness<T>(
        &mut self,
        machine: &Machine,
        work: impl FnOnce(&mut Function, &mut Liveness, &mut Allocation) -> T,
    ) -> T {
        let mut liveness = self.prepare_liveness(machine, None);
        let result = work(&mut self.function, &mut liveness, &mut self.allocation);
        self.slots = Some(liveness.slots);
        result
    }

    /// Lends the slot indexes to the result. `known` lacks only those.
    pub(crate) fn prepare_liveness(&mut self, machine: &Machine, known: Option<Liveness>) -> Liveness {
        self.knows_kills = false;
        let slots = self.slots.take().unwrap_or_else(|| SlotIndexes::new(&self.function));
        let Some(mut liveness) = known else { return Liveness::prepare(&mut self.function, machine, slots) };
        liveness.slots = slots;
        debug_assert_eq!(liveness.find_stale(&self.function).map(|vreg| self.function.reg_text(vreg)), None);
        liveness.imposed_on(&mut self.function)
    }
}
