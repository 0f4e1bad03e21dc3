//! Saying that an instruction kills or defines a physical register which its operands may name only in part.
//!
//! These match `MachineInstr::addRegisterKilled`, `addRegisterDead` and `addRegisterDefined`.

use lanescope_target::{Pack, PhysReg};

use crate::{Inst, RegFlags, RegOperand};

impl Inst {
    /// Marks the read of `reg` as its last, adding an implicit one if need be. Kills of its parts become redundant, and go.
    pub fn add_kill(&mut self, pack: &Pack, reg: PhysReg) {
        let is_read = |operand: &RegOperand| operand.is_use() && !operand.is_undef();
        let own = self.indexed_regs().find(|(_, operand)| is_read(operand) && operand.is(reg)).map(|(index, _)| index);
        // A tied source lives on as the result.
        if own.is_some_and(|index| self.reg(index).is_kill() || self.reg(index).tied.is_some()) {
            return;
        }
        let wider = self.indexed_regs().find(|(_, operand)| {
            is_read(operand) && operand.is_kill() && operand.reg.phys().is_some_and(|other| pack.includes(other, reg))
        });
        let wider = wider.map(|(index, _)| index);
        if let Some(index) = own.filter(|&index| wider.is_none_or(|wider| index < wider)) {
            self.reg_mut(index).flags |= RegFlags::KILL;
        }
        if wider.is_none() {
            self.drop_from_parts(pack, reg, RegFlags::KILL, is_read);
            if own.is_none() {
                self.operands.push(RegOperand::read(reg).with(RegFlags::IMPLICIT | RegFlags::KILL).into());
            }
        }
    }

    /// Marks the write of `reg` as dead, adding an implicit one if need be. Dead defs of its parts become redundant, and go.
    pub fn add_dead(&mut self, pack: &Pack, reg: PhysReg) {
        let mut is_named = false;
        for def in self.regs_mut().filter(|operand| operand.is_def()) {
            if def.is(reg) {
                def.flags |= RegFlags::DEAD;
                is_named = true;
            } else if def.is_dead() && def.reg.phys().is_some_and(|other| pack.includes(other, reg)) {
                return;
            }
        }
        self.drop_from_parts(pack, reg, RegFlags::DEAD, RegOperand::is_def);
        if !is_named {
            self.operands.push(RegOperand::write(reg).with(RegFlags::IMPLICIT | RegFlags::DEAD).into());
        }
    }

    /// Adds an implicit def of `reg`, unless the instruction already writes all of it.
    pub fn add_def(&mut self, pack: &Pack, reg: PhysReg) {
        if !self.defs().filter_map(|def| def.reg.phys()).any(|written| pack.includes(written, reg)) {
            self.operands.push(RegOperand::write(reg).with(RegFlags::IMPLICIT).into());
        }
    }

    /// Takes `flag` from the parts of `reg`. An implicit operand that has it was there for nothing else.
    fn drop_from_parts(&mut self, pack: &Pack, reg: PhysReg, flag: RegFlags, test: impl Fn(&RegOperand) -> bool) {
        for index in (0..self.operands.len()).rev() {
            let Some(operand) = self.reg_at(index).filter(|operand| test(operand) && operand.flags.contains(flag))
            else {
                continue;
            };
            if !operand.reg.phys().is_some_and(|part| part != reg && pack.includes(reg, part)) {
                continue;
            }
            // The implicit operands of inline assembly are counted by its flag words.
            if operand.is_implicit() && self.asm_group_of(index).is_none() {
                self.remove_operand(index);
            } else {
                self.reg_mut(index).flags -= flag;
            }
        }
    }
}
