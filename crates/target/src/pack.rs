//! The contents of a pack.
//!
//! The extractor prints JSON of this same shape. Tables that many entries share are stored once and referred to by
//! their position, which keeps AMDGPU's 50,000 opcodes and 130 variants small.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::classes::{ClassInfo, ClassVariant, Projection, ProjectionAnswers};
use crate::memo::Memo;
use crate::registers::{Outline, RegisterInfo, RegisterSet};
use crate::scheduling::SchedulingModels;
use crate::sub_registers::SubRegInfo;
use crate::supplement::Supplement;
use crate::table::Table;
use crate::unit_groups::UnitPlace;
use crate::{CallMask, Class, Names, Opcode, OpcodeInfo, PhysReg, RegUnit, SubReg};

/// A position in [`Pack::register_lists`].
pub(crate) type ListId = usize;
/// A position in [`Pack::feature_names`].
pub(crate) type Feature = usize;

#[derive(Debug, Serialize, Deserialize)]
pub struct Pack {
    pub name: String,
    pub llvm_version: String,

    pub register_names: Names<PhysReg>,
    pub(crate) registers: Table<RegisterInfo>,
    pub(crate) unit_roots: Vec<Vec<PhysReg>>,
    pub(crate) register_lists: Vec<RegisterSet>,

    pub sub_reg_names: Names<SubReg>,
    pub(crate) sub_reg_indices: Vec<SubRegInfo>,

    pub class_names: Names<Class>,
    pub(crate) classes: Vec<ClassInfo>,

    pub mask_names: Names<CallMask>,
    pub(crate) masks: Vec<ListId>,

    pub opcode_names: Names<Opcode>,
    pub(crate) opcodes: Vec<u32>,
    pub(crate) signatures: Table<OpcodeInfo>,

    pub feature_names: Names<Feature>,
    pub(crate) implied_features: Vec<Vec<Feature>>,
    pub processor_names: Names<usize>,
    pub(crate) processor_features: Vec<Vec<Feature>>,

    /// The most particular first; the last one fits any subtarget.
    pub(crate) variants: Vec<Variant>,
    pub(crate) class_tables: Vec<Vec<ClassVariant>>,
    pub(crate) projection_tables: Vec<Vec<Vec<Projection>>>,
    pub(crate) cost_tables: Vec<Vec<u8>>,
    pub(crate) spill_recipes: Vec<SpillRecipe>,

    pub(crate) supplement: Supplement,

    /// From a file of their own, which only some of the built-in packs have.
    #[serde(skip)]
    pub scheduling: Option<SchedulingModels>,
    #[serde(skip)]
    pub(crate) outlines: OnceLock<Vec<Outline>>,
    #[serde(skip)]
    pub(crate) projection_answers: ProjectionAnswers,
    #[serde(skip)]
    pub(crate) unit_places: OnceLock<Vec<UnitPlace>>,
    #[serde(skip)]
    pub(crate) unit_holders: Memo<RegUnit, Arc<[PhysReg]>>,
}

/// What LLVM said about an empty function on one subtarget.
#[derive(Debug, Serialize, Deserialize)]
pub struct Variant {
    pub(crate) condition: Condition,
    pub(crate) features: Vec<Feature>,
    pub(crate) reserved: ListId,
    pub(crate) frame_pointer: ListId,
    pub(crate) base_pointer: ListId,
    pub(crate) feature_effects: Vec<FeatureEffect>,
    /// By calling convention, as LLVM IR spells it; `ccc` comes first.
    pub(crate) callee_saved: Vec<(String, ListId)>,
    pub(crate) class_table: usize,
    pub(crate) projection_table: usize,
    pub(crate) cost_table: usize,
    pub(crate) mode_classes: Vec<Option<Class>>,
    /// Offset and size of each subregister index.
    pub(crate) bit_ranges: Vec<(u32, u32)>,
    pub stack_alignment: u64,
    pub callee_saved_first_use_cost: u32,
    /// Whether the greedy allocator ranks a class's priority above a range's extent.
    pub class_priority_first: bool,
    /// Whether lanes are tracked when no flag says otherwise.
    pub sub_reg_liveness: bool,
    pub joins_global_copies_first: bool,
    /// Whether an early-clobber result must also avoid the registers of undefined inputs.
    pub early_clobber_avoids_undef: bool,
}

/// The subtargets that a variant stands for. An empty field fits all.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Condition {
    /// The triple starts with one of these.
    pub arch: Vec<String>,
    /// The triple contains one of these.
    pub os: Vec<String>,
    pub cpu: String,
    /// All of these are on, written as for `-mattr`.
    pub features: String,
}

/// How the reserved registers change when a feature is not as the variant has it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FeatureEffect {
    pub feature: Feature,
    pub reserves: ListId,
    pub frees: ListId,
}

/// The spill code of a class, as MIR that moves `%0` to and from `%stack.0`.
#[derive(Debug, Serialize, Deserialize)]
pub struct SpillRecipe {
    pub store: String,
    pub load: String,
    /// The subclass that the code needs, if it cannot handle every register of the class.
    pub narrows_to: Option<Class>,
    pub size: u64,
    pub alignment: u64,
    pub stack_id: String,
}

#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error("this is not a Lanescope target pack of format 1 or 2")]
    NotAPack,
    #[error("the target pack is damaged: {0}")]
    Damaged(String),
}

impl Pack {
    pub fn spill_recipes(&self) -> &[SpillRecipe] {
        &self.spill_recipes
    }
}
