//! What the machine scheduler knows of a target: pressure sets, address forms, and a model for each processor.
//!
//! These tables have a file of their own beside the pack, `NAME.models`: a magic line, then one [`Part`] for
//! the shared tables and one for each model, so that a run reads only its processor's.

mod model;

use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::parts::{Part, stored};
use crate::{Class, Opcode, PackError};
pub use model::{Choice, OperandTest, ProcessorModel, Resource, ResourceUse, Timing};

const MAGIC: &[u8] = b"lanescope models 1\n";

/// The contents of a `.models` file. Such files ship with Lanescope, so their tables are trusted.
#[derive(Debug)]
pub struct SchedulingModels {
    parts: Vec<Part>,
    tables: OnceLock<SchedulingTables>,
    models: Vec<OnceLock<ProcessorModel>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SchedulingTables {
    /// The most constrained first.
    pub pressure_sets: Vec<PressureSet>,
    /// Each is sorted.
    pub set_lists: Vec<Vec<u16>>,
    pub class_weights: Vec<PressureWeight>,
    pub unit_weights: Vec<PressureWeight>,
    opcode_classes: Vec<u16>,
    /// Sorted.
    slow_opcodes: Vec<Opcode>,
    /// Sorted by opcode.
    addresses: Vec<AddressForm>,
    /// Each processor with the position of its model.
    processors: Vec<(String, usize)>,
}

/// Registers that compete for one part of the register file.
#[derive(Debug, Serialize, Deserialize)]
pub struct PressureSet {
    pub name: String,
    /// Before the reserved registers are taken off, which are counted in `widest_class`.
    pub limit: u32,
    pub widest_class: Option<Class>,
}

/// A live register adds `units` to each set of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PressureWeight {
    pub units: u16,
    /// A position in [`SchedulingTables::set_lists`].
    pub sets: u16,
}

/// How a load or a store names a base and a constant offset.
#[derive(Debug, Serialize, Deserialize)]
pub struct AddressForm {
    opcode: Opcode,
    /// The positions of two operands.
    pub base: usize,
    pub immediate: usize,
    /// The bytes that each unit of the immediate stands for.
    pub scale: i64,
    /// Nothing where the memory operand tells.
    pub width: Option<u64>,
    pub is_scalable: bool,
}

impl SchedulingModels {
    pub fn from_bytes(file: &[u8]) -> Result<Self, PackError> {
        let parts = file.strip_prefix(MAGIC).and_then(|rest| Part::all_of_file(rest).ok());
        parts.map(Self::from_parts).ok_or_else(|| PackError::Damaged("its scheduling models cannot be read".to_owned()))
    }

    pub(crate) fn from_parts(parts: Vec<Part>) -> Self {
        Self { models: parts.iter().skip(1).map(|_| OnceLock::new()).collect(), tables: OnceLock::new(), parts }
    }

    pub fn encode(tables: &SchedulingTables, models: &[ProcessorModel]) -> Vec<u8> {
        [MAGIC.to_vec(), stored(tables), models.iter().flat_map(stored).collect()].concat()
    }

    pub fn tables(&self) -> &SchedulingTables {
        self.tables.get_or_init(|| self.read(0))
    }

    /// As in LLVM, an unknown processor has the generic model.
    pub fn model(&self, processor: &str) -> Option<&ProcessorModel> {
        let find = |wanted: &str| self.tables().processors.iter().find(|(name, _)| name == wanted);
        let &(_, position) = find(processor).or_else(|| find("generic"))?;
        Some(self.models[position].get_or_init(|| self.read(position + 1)))
    }

    fn read<T: DeserializeOwned>(&self, part: usize) -> T {
        self.parts[part].read(&mut { usize::MAX }).expect("the built-in models are whole")
    }
}

impl SchedulingTables {
    pub fn class_of(&self, opcode: Opcode) -> Option<u16> {
        self.opcode_classes.get(opcode.index()).copied()
    }

    /// Such as a division, on a processor whose model has no timings.
    pub fn is_slow(&self, opcode: Opcode) -> bool {
        self.slow_opcodes.binary_search(&opcode).is_ok()
    }

    pub fn address_form(&self, opcode: Opcode) -> Option<&AddressForm> {
        Some(&self.addresses[self.addresses.binary_search_by_key(&opcode, |form| form.opcode).ok()?])
    }
}
