//! Leaves out of a function what its code no longer refers to, so that a reduced one prints short.

use rustc_hash::FxHashSet;

use crate::{Function, MemoryOperand, Operand, Reg, VReg};

impl Function {
    /// Drops the stack objects and jump tables that nothing names. Virtual registers keep their ids, and those that
    /// nothing mentions are no longer printed.
    pub fn drop_unused(&mut self) {
        let (mut objects, mut tables) = (FxHashSet::default(), FxHashSet::default());
        for inst in self.all_insts().map(|id| &self[id]) {
            objects.extend(inst.operands.iter().filter_map(Operand::stack));
            objects.extend(inst.memory.iter().filter_map(MemoryOperand::stack_object));
            tables.extend(inst.operands.iter().filter_map(|operand| match operand.plain() {
                Operand::JumpTable(id) => Some(*id),
                _ => None,
            }));
        }
        // Fields such as `stackProtector` name objects too, and a saved register is part of the frame's layout.
        let info = &self.frame.info;
        objects.extend(info.stack_protector.into_iter().chain(info.function_context));
        objects.extend(self.target_info.stack_objects());
        self.frame.retain(|at, object| objects.contains(&at) || object.callee_saved_register.is_some());
        self.jump_tables.retain(|table| tables.contains(&table.id));

        let unused: FxHashSet<VReg> = self.vregs().filter(|&vreg| self.mentions(vreg).is_empty()).collect();
        self.live_ins.iter_mut().for_each(|(_, copy)| *copy = copy.filter(|vreg| !unused.contains(vreg)));
        for vreg in self.vregs() {
            if self[vreg].hint.virt().is_some_and(|hint| unused.contains(&hint)) {
                self[vreg].hint = Reg::None;
            }
        }
        self.hides_unused = true;
    }
}
