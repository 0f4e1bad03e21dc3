//! The reloads and stores that PowerPC folds into instructions.

use lanescope_machine::Named;
use lanescope_machine::hooks::MemoryFolding;
use lanescope_mir::Inst;
use lanescope_target::{Opcode, Target};

use super::PowerPc;

impl MemoryFolding for PowerPc {
    /// From POWER9 on, vectors are spilled with a displacement, as integers are.
    fn slot_access_model(&self, target: &Target, inst: &Inst) -> Opcode {
        match target.name_of(inst) {
            "LXV" | "LXVP" | "DFLOADf32" | "DFLOADf64" => target.opcode_named("LD"),
            "STXV" | "STXVP" | "DFSTOREf32" | "DFSTOREf64" => target.opcode_named("STD"),
            _ => inst.opcode(),
        }
    }
}
