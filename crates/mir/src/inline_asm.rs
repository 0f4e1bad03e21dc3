//! The operands of `INLINEASM`: the text, a word of properties, then groups that each start with a flag word.

use lanescope_target::Class;

use crate::Inst;

const FIRST_GROUP: usize = 2;

/// A flag word and the operands that it describes.
#[derive(Clone, Copy)]
pub(crate) struct AsmGroup {
    word: u32,
    pub first: usize,
}

impl AsmGroup {
    pub fn end(self) -> usize {
        self.first + ((self.word >> 3) & 0x1fff) as usize
    }

    fn holds_registers(self) -> bool {
        (1..=3).contains(&(self.word & 7))
    }

    pub fn is_memory(self) -> bool {
        self.word & 7 == 6
    }

    /// A tied group has no class of its own: these bits then number the group it is tied to.
    pub fn class(self) -> Option<Class> {
        let is_tied = self.word >> 31 == 1;
        let class = ((self.word >> 16) & 0x3fff).checked_sub(1)?;
        (self.holds_registers() && !is_tied).then_some(Class(class as u16))
    }
}

impl Inst {
    pub(crate) fn asm_groups(&self) -> impl Iterator<Item = AsmGroup> {
        let group_at = |index: usize| Some(AsmGroup { word: self.imm_at(index)? as u32, first: index + 1 });
        let first = if self.is_inline_asm() { group_at(FIRST_GROUP) } else { None };
        std::iter::successors(first, move |group| group_at(group.end()))
    }

    pub(crate) fn asm_group_of(&self, operand: usize) -> Option<AsmGroup> {
        self.asm_groups().find(|group| (group.first..group.end()).contains(&operand))
    }

    fn asm_has(&self, property: i64) -> bool {
        self.is_inline_asm() && self.imm_at(1).is_some_and(|word| word & property != 0)
    }

    pub(crate) fn asm_has_side_effects(&self) -> bool {
        self.asm_has(1)
    }

    pub(crate) fn asm_may_load(&self) -> bool {
        self.asm_has(8)
    }

    pub(crate) fn asm_may_store(&self) -> bool {
        self.asm_has(16)
    }
}
