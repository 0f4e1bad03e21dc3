//! Hands out the lanes of vector registers, one for each word.

use lanescope_machine::{Machine, Named};
use lanescope_mir::{Function, Inst, Operand, Reg, RegFlags, RegOperand};
use lanescope_target::{LaneMask, PhysReg, Target};

use super::super::wave::Wave;
use super::super::whole_wave;
use crate::code::Code;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lane {
    pub holder: Reg,
    pub number: usize,
}

impl Lane {
    pub fn store(self, target: &Target, word: PhysReg, kills: bool) -> Inst {
        let (new, old) = (RegOperand::write(self.holder).into(), RegOperand::read(self.holder).into());
        let word = RegOperand::read(word).with_if(kills, RegFlags::KILL).into();
        target.build("SI_SPILL_S32_TO_VGPR", [new, word, Operand::number(self.number as i64), old])
    }

    pub fn load(self, target: &Target, word: PhysReg) -> Inst {
        let (word, holder) = (RegOperand::write(word).into(), RegOperand::read(self.holder).into());
        target.build("SI_RESTORE_S32_FROM_VGPR", [word, holder, Operand::number(self.number as i64)])
    }
}

pub struct Lanes {
    per_register: usize,
    last_for_spill: Option<Lane>,
    last_for_save: Option<Lane>,
}

impl Lanes {
    pub fn new(function: &Function) -> Self {
        Self { per_register: Wave::of(&function.target).lanes, last_for_spill: None, last_for_save: None }
    }

    fn after(&self, last: Option<Lane>) -> Option<Lane> {
        last.map(|last| Lane { number: last.number + 1, ..last }).filter(|next| next.number < self.per_register)
    }

    pub fn next_for_spill(&mut self, code: &mut Code) -> Lane {
        let new_holder = |function: &mut Function| {
            let vreg = function.new_vreg(function.target.class_named("vgpr_32"));
            function[vreg].flags.push(super::super::WHOLE_WAVE_FLAG.into());
            Lane { holder: vreg.into(), number: 0 }
        };
        let lane = self.after(self.last_for_spill).unwrap_or_else(|| code.declare(new_holder));
        *self.last_for_spill.insert(lane)
    }

    /// Takes the highest vector register that nothing uses and no call clobbers, if there is one.
    pub fn next_for_save(&mut self, code: &mut Code, machine: &Machine) -> Option<Lane> {
        let new_holder = |function: &mut Function| {
            let mut masks: Vec<_> = function.all_insts().flat_map(|id| function[id].masks()).collect();
            masks.dedup();
            let survives = |&reg: &PhysReg| !masks.iter().any(|mask| mask.clobbers(&machine.target, reg));
            let reg = whole_wave::unused_from_the_top(function, machine).into_iter().find(survives)?;
            whole_wave::list_in(function, "spillPhysVGPRs", reg);
            whole_wave::list_in(function, whole_wave::RESERVED, reg);
            for block in function.blocks().to_vec() {
                function[block].live_ins.push((reg, LaneMask::ALL));
                function[block].live_ins.sort_by_key(|&(reg, _)| reg);
            }
            Some(Lane { holder: reg.into(), number: 0 })
        };
        self.last_for_save = self.after(self.last_for_save).or_else(|| code.declare(new_holder));
        self.last_for_save
    }
}
