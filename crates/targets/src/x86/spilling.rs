//! X86's spill code, where it depends on more than the class.

use lanescope_machine::Named;
use lanescope_machine::hooks::Spilling;
use lanescope_mir::{Function, Inst, Reg};
use lanescope_target::{Class, PhysReg, SpillRecipe, Target};

use super::{X86, tiles};

impl Spilling for X86 {
    fn own_spill_recipe(&self, target: &Target, class: Class) -> Option<&'static SpillRecipe> {
        (&target.class_names[class] == "tile").then(|| &*tiles::spilling::RECIPE)
    }

    fn adjust_spill_code(&self, function: &mut Function, class: Class, _: Reg, code: &mut Vec<Inst>) {
        // Only the EVEX forms of mask and tile moves can address through APX's registers.
        if function.target.has_feature("egpr") {
            code.iter_mut().for_each(|inst| take_form(&function.target, inst, "_EVEX"));
        }
        if self.own_spill_recipe(&function.target, class).is_some() {
            tiles::spilling::add_stride(function, code);
        }
    }

    /// No instruction with a REX prefix can name a high byte.
    fn adjust_physical_spill_code(&self, target: &Target, inst: &mut Inst, reg: PhysReg) {
        let is_high_byte = matches!(&target.register_names[reg], "ah" | "bh" | "ch" | "dh");
        if is_high_byte && target.has_feature("64bit-mode") {
            take_form(target, inst, "_NOREX");
        }
    }
}

fn take_form(target: &Target, inst: &mut Inst, suffix: &str) {
    if let Some(opcode) = target.opcode_names.find(&format!("{}{suffix}", target.name_of(inst))) {
        inst.set_opcode(target, opcode);
    }
}
