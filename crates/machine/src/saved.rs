//! The callee-saved registers for which prologue insertion has made room.

use lanescope_mir::Function;
use lanescope_target::PhysReg;

use crate::Machine;

#[derive(Clone, Copy, Debug)]
pub struct SavedRegister {
    pub reg: PhysReg,
    /// False where the saved value comes back in another register, like ARM's `$lr` in `$pc`.
    pub is_restored: bool,
}

impl Machine {
    /// None before prologue insertion.
    pub fn saved_registers<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = SavedRegister> + 'a {
        function.frame.iter().filter_map(|(_, object)| {
            Some(SavedRegister { reg: object.callee_saved_register?, is_restored: !object.is_not_restored })
        })
    }
}
