//! What can be learnt about a function without changing what it does.

mod costs;
mod dead_lanes;
mod dominators;
mod editor;
mod frequencies;
mod liveness;
mod loops;
mod mode_regions;
mod physical;
mod slots;
mod union_find;

pub use costs::Costs;
pub use dead_lanes::{LaneFlow, LaneUse};
pub use dominators::Dominators;
pub use editor::{CopyEnd, CopyEnds, JoinConflict, JoinPair, JoinPlan, JoinedPart, LiveEditor, Reordering, Shrunk};
pub use frequencies::{Fraction, Frequencies};
pub use liveness::{
    AtInstruction, LiveInterval, LiveRange, Liveness, Segment, SubRange, Surplus, UnitLiveness, ValueId,
};
pub use loops::{Loop, LoopId, Loops};
pub use mode_regions::mode_changed_insts;
pub use physical::LiveRegisters;
pub use slots::{Respacing, Slot, SlotIndexes, SlotKind, SlotNumber};
pub use union_find::UnionFind;
