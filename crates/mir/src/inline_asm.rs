//! The operands of `INLINEASM`: the text, a word of properties, then groups that each start with a flag word.

use lanescope_target::{Class, Pack};

use crate::Inst;

const PROPERTIES: usize = 1;
const FIRST_GROUP: usize = 2;

/// The word that starts a group: LLVM's `InlineAsm::Flag`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AsmFlag(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsmKind {
    Use = 1,
    Def,
    EarlyClobberDef,
    Clobber,
    Immediate,
    Memory,
    Function,
}

/// A flag word and the operands that it describes.
#[derive(Clone, Copy)]
pub struct AsmGroup {
    pub flag: AsmFlag,
    pub first: usize,
}

impl AsmKind {
    pub const WORDS: [(&str, Self); 7] = [
        ("reguse", Self::Use),
        ("regdef", Self::Def),
        ("regdef-ec", Self::EarlyClobberDef),
        ("clobber", Self::Clobber),
        ("imm", Self::Immediate),
        ("mem", Self::Memory),
        ("func", Self::Function),
    ];
}

impl AsmFlag {
    /// The names of the memory constraints, which are numbered from 1.
    pub const CONSTRAINTS: &str = "es i k m o v A Q R S T Um Un Uq Us Ut Uv Uy X Z ZB ZC Zy p ZQ ZR ZS ZT";
    /// The names of the properties of the whole statement, by bit.
    pub const PROPERTIES: [&str; 7] =
        ["sideeffect", "alignstack", "inteldialect", "mayload", "maystore", "isconvergent", "unwind"];
    pub const MAY_LOAD: i64 = 1 << 3;
    pub const MAY_STORE: i64 = 1 << 4;
    pub const FOLDABLE: u32 = 1 << 30;
    pub const TIED: u32 = 1 << 31;

    /// `data` numbers a class or a constraint from 1, or is the group that this one is tied to.
    pub fn new(kind: AsmKind, operands: u16, data: u16) -> Self {
        Self(kind as u32 | u32::from(operands) << 3 | u32::from(data) << 16)
    }

    pub fn kind(self) -> Option<AsmKind> {
        AsmKind::WORDS.iter().map(|&(_, kind)| kind).find(|&kind| kind as u32 == self.0 & 7)
    }

    pub fn operand_count(self) -> usize {
        (self.0 as u16 >> 3).into()
    }

    fn data(self) -> u16 {
        (self.0 >> 16) as u16 & 0x3fff
    }

    fn holds_registers(self) -> bool {
        matches!(self.kind(), Some(AsmKind::Use | AsmKind::Def | AsmKind::EarlyClobberDef))
    }

    /// Whether the constraint also allows memory, as `"rm"` does.
    pub fn is_foldable(self) -> bool {
        self.holds_registers() && self.0 & Self::FOLDABLE != 0
    }

    fn tied_group(self) -> Option<u16> {
        (self.0 & Self::TIED != 0).then_some(self.data())
    }

    /// A tied group has no class of its own.
    pub fn class(self) -> Option<Class> {
        let class = self.data().checked_sub(1)?;
        (self.holds_registers() && self.tied_group().is_none()).then_some(Class(class))
    }

    /// Such as `regdef:GR32` or `reguse tiedto:$0`.
    fn words(self, pack: &Pack) -> Option<String> {
        let kind = self.kind()?;
        let mut words = crate::words::word(&AsmKind::WORDS, &kind).to_owned();
        if let Some(class) = self.class().filter(|class| class.index() < pack.all_classes().len()) {
            words.extend([":", pack.class_spelling(class)]);
        }
        if kind == AsmKind::Memory {
            let constraint =
                self.data().checked_sub(1).and_then(|number| Self::CONSTRAINTS.split(' ').nth(number.into()));
            words.extend([":", constraint.unwrap_or("?")]);
        }
        if let Some(group) = self.tied_group() {
            words += &format!(" tiedto:${group}");
        }
        if self.is_foldable() {
            words.push_str(" foldable");
        }
        Some(words)
    }
}

impl AsmGroup {
    pub fn end(self) -> usize {
        self.first + self.flag.operand_count()
    }

    pub fn is_memory(self) -> bool {
        self.flag.kind() == Some(AsmKind::Memory)
    }

    pub fn class(self) -> Option<Class> {
        self.flag.class()
    }
}

impl Inst {
    pub fn asm_groups(&self) -> impl Iterator<Item = AsmGroup> {
        let group_at = |index: usize| Some(AsmGroup { flag: AsmFlag(self.imm_at(index)? as u32), first: index + 1 });
        let first = if self.is_inline_asm() { group_at(FIRST_GROUP) } else { None };
        std::iter::successors(first, move |group| group_at(group.end()))
    }

    pub fn asm_group_of(&self, operand: usize) -> Option<AsmGroup> {
        self.asm_groups().find(|group| (group.first..group.end()).contains(&operand))
    }

    /// The comment that `llc` prints after the operand at `index`, if that is a word of flags.
    pub(crate) fn asm_comment(&self, pack: &Pack, index: usize) -> Option<String> {
        if index != PROPERTIES {
            return self.asm_groups().find(|group| group.first == index + 1)?.flag.words(pack);
        }
        // The dialect comes last, and llc names only AT&T's.
        let named = [0, 3, 4, 5, 1, 6].into_iter().filter(|bit| self.asm_has(1 << bit));
        let dialect = (!self.asm_has(1 << 2)).then_some("attdialect");
        let words: Vec<_> = named.map(|bit| AsmFlag::PROPERTIES[bit]).chain(dialect).collect();
        (!words.is_empty()).then(|| words.join(" "))
    }

    fn asm_has(&self, property: i64) -> bool {
        self.is_inline_asm() && self.imm_at(PROPERTIES).is_some_and(|word| word & property != 0)
    }

    pub(crate) fn asm_has_side_effects(&self) -> bool {
        self.asm_has(1)
    }

    pub(crate) fn asm_may_load(&self) -> bool {
        self.asm_has(AsmFlag::MAY_LOAD)
    }

    pub(crate) fn asm_may_store(&self) -> bool {
        self.asm_has(AsmFlag::MAY_STORE)
    }
}
