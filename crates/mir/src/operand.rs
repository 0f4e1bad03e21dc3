//! The operands of an instruction.

use std::sync::Arc;

use lanescope_target::{CallMask, LaneMask, Pack, PhysReg, SubReg};

use crate::{BlockId, StackRef, VReg};

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Reg(RegOperand),
    Imm(i64),
    Block(BlockId),
    Stack(StackRef),
    JumpTable(u32),
    /// Behind a pointer, which keeps an operand at 16 bytes.
    Mask(Arc<RegMask>),
    Symbol(Arc<Symbol>),
    /// `target-flags(FLAGS) OPERAND`.
    Flagged(Arc<(String, Operand)>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reg {
    /// `$noreg`.
    #[default]
    None,
    Phys(PhysReg),
    Virt(VReg),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RegOperand {
    pub reg: Reg,
    pub sub: SubReg,
    pub flags: RegFlags,
    /// The position of the operand that must be given the same register. Both ends of a tie have it.
    pub tied: Option<u16>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct RegFlags: u16 {
        const DEF = 1 << 0;
        const IMPLICIT = 1 << 1;
        /// Reads what an earlier instruction of the same bundle wrote.
        const INTERNAL = 1 << 2;
        const DEAD = 1 << 3;
        const KILL = 1 << 4;
        /// On a use: any value will do. On a partial def: the other lanes become undefined.
        const UNDEF = 1 << 5;
        const EARLY_CLOBBER = 1 << 6;
        const RENAMABLE = 1 << 7;
        const DEBUG = 1 << 8;
    }
}

impl RegFlags {
    /// The flags that are one word each in MIR, in the order in which they are printed.
    pub(crate) const WORDS: [(&str, Self); 7] = [
        ("internal", Self::INTERNAL),
        ("dead", Self::DEAD),
        ("killed", Self::KILL),
        ("undef", Self::UNDEF),
        ("early-clobber", Self::EARLY_CLOBBER),
        ("renamable", Self::RENAMABLE),
        ("debug-use", Self::DEBUG),
    ];
}

/// The registers that survive an instruction, usually a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RegMask {
    Named(CallMask),
    /// Sorted.
    Custom(Arc<Vec<PhysReg>>),
}

/// An operand that means nothing to register allocation, kept as written.
#[derive(Debug, PartialEq)]
pub struct Symbol {
    pub kind: SymbolKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A global, an external symbol, a label or a block address.
    Address,
    ConstantPool,
    /// A typed integer or floating-point constant.
    Constant,
    Metadata,
    /// A flag word of inline asm that a [`Leniency`](crate::Leniency) has yet to settle. This is the number, or 0 where
    /// the text has none, and the symbol's text is the words that explain it.
    AsmFlag(u32),
    /// A CFI directive, intrinsic, predicate, shuffle mask and so on.
    Other,
}

impl Reg {
    pub fn virt(self) -> Option<VReg> {
        if let Self::Virt(vreg) = self { Some(vreg) } else { None }
    }

    pub fn phys(self) -> Option<PhysReg> {
        if let Self::Phys(reg) = self { Some(reg) } else { None }
    }

    pub fn is_virt(self) -> bool {
        self.virt().is_some()
    }

    pub fn is_phys(self) -> bool {
        self.phys().is_some()
    }
}

impl From<VReg> for Reg {
    fn from(vreg: VReg) -> Self {
        Self::Virt(vreg)
    }
}

impl From<PhysReg> for Reg {
    fn from(reg: PhysReg) -> Self {
        Self::Phys(reg)
    }
}

impl RegOperand {
    pub fn read(reg: impl Into<Reg>) -> Self {
        Self { reg: reg.into(), sub: SubReg::WHOLE, flags: RegFlags::empty(), tied: None }
    }

    pub fn write(reg: impl Into<Reg>) -> Self {
        Self::read(reg).with(RegFlags::DEF)
    }

    /// Whatever its `undef` flag says. A def reads the lanes that it leaves as they are.
    pub fn lanes_read(&self, pack: &Pack) -> LaneMask {
        let named = pack.lanes(self.sub);
        if self.is_def() { !named } else { named }
    }

    pub fn part(self, sub: SubReg) -> Self {
        Self { sub, ..self }
    }

    pub fn with(self, flags: RegFlags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    pub fn with_if(self, condition: bool, flags: RegFlags) -> Self {
        if condition { self.with(flags) } else { self }
    }

    pub fn is(&self, reg: impl Into<Reg>) -> bool {
        self.reg == reg.into()
    }

    pub fn is_def(&self) -> bool {
        self.flags.contains(RegFlags::DEF)
    }

    pub fn is_use(&self) -> bool {
        !self.is_def()
    }

    pub fn is_implicit(&self) -> bool {
        self.flags.contains(RegFlags::IMPLICIT)
    }

    pub fn is_dead(&self) -> bool {
        self.flags.contains(RegFlags::DEAD)
    }

    pub fn is_kill(&self) -> bool {
        self.flags.contains(RegFlags::KILL)
    }

    pub fn is_undef(&self) -> bool {
        self.flags.contains(RegFlags::UNDEF)
    }

    pub fn is_early_clobber(&self) -> bool {
        self.flags.contains(RegFlags::EARLY_CLOBBER)
    }

    /// Folds the subregister index of a physical register into the register: `$q0_q1.qsub1` is `$q1`.
    pub fn make_physical(&mut self, pack: &Pack) {
        if let Reg::Phys(reg) = self.reg {
            self.reg = pack.sub_reg(reg, std::mem::take(&mut self.sub)).map_or(Reg::None, Reg::Phys);
            if self.is_def() {
                self.flags -= RegFlags::UNDEF | RegFlags::INTERNAL;
            }
        }
    }

    /// Whether the register's earlier value matters. A partial def reads, since it keeps the other lanes.
    pub fn reads(&self) -> bool {
        !self.flags.intersects(RegFlags::UNDEF | RegFlags::INTERNAL) && (self.is_use() || self.sub.is_part())
    }
}

impl RegMask {
    #[inline]
    pub fn clobbers(&self, pack: &Pack, reg: PhysReg) -> bool {
        match self {
            Self::Named(mask) => !pack.preserved(*mask).contains(reg),
            Self::Custom(preserved) => preserved.binary_search(&reg).is_err(),
        }
    }
}

impl Operand {
    pub fn number(value: i64) -> Self {
        Self::Imm(value)
    }

    pub fn symbol(kind: SymbolKind, text: &str) -> Self {
        Self::Symbol(Arc::new(Symbol { kind, text: text.to_owned() }))
    }

    /// The operand without its target flags.
    pub fn plain(&self) -> &Self {
        if let Self::Flagged(flagged) = self { &flagged.1 } else { self }
    }

    pub fn reg(&self) -> Option<&RegOperand> {
        if let Self::Reg(operand) = self { Some(operand) } else { None }
    }

    pub fn reg_mut(&mut self) -> Option<&mut RegOperand> {
        if let Self::Reg(operand) = self { Some(operand) } else { None }
    }

    pub fn imm(&self) -> Option<i64> {
        if let Self::Imm(value) = self.plain() { Some(*value) } else { None }
    }

    pub fn block(&self) -> Option<BlockId> {
        if let Self::Block(block) = self.plain() { Some(*block) } else { None }
    }

    /// Replaces the operand, keeping its target flags.
    pub fn set_plain(&mut self, plain: Self) {
        *self = match &*self {
            Self::Flagged(flagged) => Self::Flagged(Arc::new((flagged.0.clone(), plain))),
            _ => plain,
        };
    }

    /// Points a block operand at another block, keeping its target flags.
    pub fn set_block(&mut self, block: BlockId) {
        self.set_plain(Self::Block(block));
    }

    /// Adds to an immediate, or to the offset of an address.
    pub fn add_offset(&mut self, bytes: i64) {
        let moved = match self.plain() {
            Self::Imm(value) => Self::Imm(value.wrapping_add(bytes)),
            Self::Symbol(symbol) if bytes != 0 => {
                let split =
                    |sign| symbol.text.rsplit_once(sign).and_then(|(base, digits)| Some((base, digits.parse().ok()?)));
                let below = || split(" - ").map(|(base, offset): (_, i64)| (base, -offset));
                let (base, offset) = split(" + ").or_else(below).unwrap_or((&symbol.text, 0));
                match offset.wrapping_add(bytes) {
                    0 => Self::symbol(symbol.kind, base),
                    sum @ ..0 => Self::symbol(symbol.kind, &format!("{base} - {}", sum.unsigned_abs())),
                    sum => Self::symbol(symbol.kind, &format!("{base} + {sum}")),
                }
            }
            _ => return,
        };
        self.set_plain(moved);
    }

    pub fn stack(&self) -> Option<StackRef> {
        if let Self::Stack(object) = self.plain() { Some(*object) } else { None }
    }

    pub fn mask(&self) -> Option<&RegMask> {
        if let Self::Mask(mask) = self { Some(mask) } else { None }
    }

    pub fn symbol_kind(&self) -> Option<SymbolKind> {
        if let Self::Symbol(symbol) = self.plain() { Some(symbol.kind) } else { None }
    }
}

impl From<RegOperand> for Operand {
    fn from(operand: RegOperand) -> Self {
        Self::Reg(operand)
    }
}
