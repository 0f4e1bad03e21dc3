//! What LLVM knows about a target, as data.
//!
//! A [`Pack`] holds the tables of one LLVM backend. A [`Target`] is a pack seen through one triple, CPU and set of
//! features, which settle sizes, allocation orders, reserved registers and spill code.

pub mod catalog;
mod classes;
mod folds;
mod format;
mod ids;
mod lanes;
mod memo;
mod names;
mod opaque;
mod opcodes;
mod pack;
mod parts;
mod registers;
pub mod scheduling;
mod sub_registers;
mod supplement;
mod table;
mod target;
mod unit_groups;
mod validate;
pub mod vocabulary;

pub use classes::ClassInfo;
pub use folds::{FoldForm, FoldedOperand};
pub use ids::{CallMask, Class, Opcode, PhysReg, RegUnit, SubReg};
pub use lanes::LaneMask;
pub use names::{Names, nearest};
pub use opaque::OpaqueRole;
pub use opcodes::{OpcodeFlags, OpcodeInfo, OperandInfo, Swap};
pub use pack::{Pack, PackError, SpillRecipe, Variant};
pub use registers::RegisterSet;
pub use supplement::SlotAccess;
pub use target::{Target, TargetSpec};
pub use unit_groups::{GroupShare, GroupUnits};
