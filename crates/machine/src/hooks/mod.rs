//! The questions that a target answers in code, one trait for each concern. Every method has a cautious default.

mod allocation;
mod branches;
mod copies;
mod folding;
mod modes;
mod pastes;
mod reserved;
mod scheduling;
mod spilling;
mod two_address;

pub use allocation::{Allocation, Hints, JoinProposal, JoinSide};
pub use branches::Branches;
pub use copies::Copies;
pub use folding::{Fold, FoldContext, MemoryFolding};
pub use modes::{ModeChange, Modes};
pub use pastes::{Pastes, Renaming, Subtarget};
pub use reserved::ReservedRegisters;
pub use scheduling::{
    Address, AddressBase, ClusterProposal, Direction, Fusion, Scheduling, SchedulingPolicy, SchedulingRules,
};
pub use spilling::Spilling;
pub use two_address::TwoAddress;

use crate::Semantics;

/// All the concerns together.
pub trait Hooks:
    Allocation
    + Branches
    + Copies
    + MemoryFolding
    + Modes
    + Pastes
    + ReservedRegisters
    + Scheduling
    + Semantics
    + Spilling
    + TwoAddress
    + Sync
{
}
