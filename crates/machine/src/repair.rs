//! An instruction from another release while it is made one that LLVM 22 would read.

use std::collections::BTreeMap;
use std::sync::Mutex;

use lanescope_mir::{Function, Inst, InstId, Operand, Reg, RegFlags, RegOperand};
use lanescope_target::{Opcode, OpcodeFlags};
use regex_lite::Regex;

pub struct Repair<'a> {
    pub function: &'a mut Function,
    pub id: InstId,
    /// Tells the user of a change.
    pub note: &'a mut dyn FnMut(String),
}

/// Compiles each of our patterns once.
pub fn pattern(text: &'static str) -> Regex {
    static COMPILED: Mutex<BTreeMap<&str, Regex>> = Mutex::new(BTreeMap::new());
    let mut compiled = COMPILED.lock().expect("our patterns are valid");
    compiled.entry(text).or_insert_with(|| Regex::new(text).expect("our patterns are valid")).clone()
}

impl Repair<'_> {
    pub fn inst(&self) -> &Inst {
        &self.function[self.id]
    }

    pub fn name(&self) -> String {
        self.function.opcode_name(self.id).to_owned()
    }

    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Inst) -> T) -> T {
        self.function.edit(self.id, change)
    }

    /// Gives the instruction an opcode, and the ties and early clobbers that go with it.
    pub fn set_opcode(&mut self, opcode: Opcode) {
        let pack = self.function.target.pack.clone();
        self.edit(|inst| {
            inst.set_opcode(&pack, opcode);
            inst.operands = Inst::new(&pack, opcode, std::mem::take(&mut inst.operands)).operands;
        });
    }

    /// How many explicit operands the instruction lacks. Negative if it has too many.
    pub fn missing_operands(&self) -> isize {
        let inst = self.inst();
        let explicit = &inst.operands[..inst.explicit_operand_count()];
        let found = explicit.iter().take_while(|operand| operand.mask().is_none()).count();
        let missing = self.function.target.opcode(inst.opcode()).operands.len() as isize - found as isize;
        if inst.has(OpcodeFlags::VARIADIC) { missing.max(0) } else { missing }
    }

    /// For an opcode that has gained a last immediate.
    pub fn add_zero(&mut self) {
        if self.missing_operands() == 1 {
            self.edit(|inst| inst.insert_operand(inst.explicit_operand_count(), Operand::number(0)));
            let message = format!("{} has one more immediate, taken to be 0, in LLVM 22", self.name());
            (self.note)(message);
        }
    }

    /// For an opcode that has gained a source that is tied to its result.
    pub fn add_undefined_source(&mut self) {
        if self.missing_operands() == 1 && self.add_tied_source(false) {
            let message = format!("{} has a tied source, taken to be undefined, in LLVM 22", self.name());
            (self.note)(message);
        }
    }

    /// Adds the source that is tied to the first result, as one whose value does not matter. In SSA form it cannot be
    /// the result itself: it is `$noreg` if the target `allows_none`, and else a register of its own.
    pub fn add_tied_source(&mut self, allows_none: bool) -> bool {
        let info = self.function.target.opcode(self.inst().opcode());
        let index = info.operands.iter().position(|operand| operand.tied_to == Some(0));
        let (Some(index), Some(&result)) =
            (index.filter(|&index| index <= self.inst().explicit_operand_count()), self.inst().reg_at(0))
        else {
            return false;
        };
        let source = match result.reg {
            Reg::Virt(_) if self.function.properties.is_ssa && allows_none => RegOperand::read(Reg::None),
            Reg::Virt(vreg) if self.function.properties.is_ssa => {
                RegOperand::read(self.function.new_vreg_like(vreg)).with(RegFlags::UNDEF)
            }
            reg => RegOperand::read(reg).part(result.sub).with(RegFlags::UNDEF | (result.flags & RegFlags::RENAMABLE)),
        };
        self.edit(|inst| {
            // The parser has tied whatever stood in that place.
            inst.untie(0);
            inst.insert_operand(index, source.into());
        });
        self.set_opcode(self.inst().opcode());
        true
    }
}
