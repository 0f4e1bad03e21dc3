//! The register classes that instructions demand of their operands.

use lanescope_target::{Class, Target};

use crate::{Function, Inst, VReg};

impl Inst {
    /// The class that the operand at `index` must be in, after any subregister index is applied.
    pub fn operand_class(&self, target: &Target, index: usize) -> Option<Class> {
        if !self.is_inline_asm() {
            return target.operand_class(self.opcode(), index);
        }
        let operand = self.reg_at(index)?;
        let described = if operand.is_use() { operand.tied.map_or(index, usize::from) } else { index };
        self.asm_group_of(described)?.class()
    }

    /// The largest subclass of `class` that suits every operand naming `vreg`.
    pub fn narrow(&self, target: &Target, vreg: VReg, class: Class) -> Option<Class> {
        self.indexed_regs().filter(|(_, operand)| operand.is(vreg)).try_fold(
            class,
            |class, (index, operand)| match self.operand_class(target, index) {
                Some(demanded) if operand.sub.is_whole() => target.common_sub_class(class, demanded),
                Some(demanded) => target.matching_super_class(class, operand.sub, demanded),
                None => target.sub_class_with(class, operand.sub),
            },
        )
    }
}

impl Function {
    /// Narrows the class of `vreg` to fit within `class`, unless they have nothing in common.
    pub fn constrain(&mut self, vreg: VReg, class: Class) -> bool {
        let common = self.target.common_sub_class(self.class(vreg), class);
        common.inspect(|&common| self.set_class(vreg, common)).is_some()
    }

    /// Gives `vreg` the largest class that its instructions allow, and says whether that is a change.
    pub fn widen_class(&mut self, vreg: VReg) -> bool {
        let old = self.class(vreg);
        let largest = Some(self.target.largest_legal_super_class(old)).filter(|&class| class != old);
        let widened = largest.and_then(|largest| {
            self.users(vreg).try_fold(largest, |class, id| {
                // The flag word of an inline asm address does not say which registers it takes.
                let is_address = |(index, operand): (usize, &crate::RegOperand)| {
                    operand.is(vreg) && self[id].asm_group_of(index).is_some_and(|group| group.is_memory())
                };
                let narrowed = self[id].narrow(&self.target, vreg, class)?;
                (narrowed != old && !self[id].indexed_regs().any(is_address)).then_some(narrowed)
            })
        });
        widened.inspect(|&class| self.set_class(vreg, class)).is_some()
    }
}
