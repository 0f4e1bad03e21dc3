//! Virtual registers.

use std::fmt;
use std::sync::Arc;

use lanescope_target::Class;

use crate::Reg;

/// A virtual register. Ids follow the order of first appearance, as `llc` numbers them when it reads a file, because
/// that order breaks ties in its passes. The number in the text is a [`VRegName`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(u32);
cranelift_entity::entity_impl!(VReg);

#[derive(Clone, Debug, PartialEq)]
pub struct VRegInfo {
    pub name: VRegName,
    pub kind: VRegKind,
    /// The low-level type of a generic register, such as `s32` or `<4 x s32>`.
    pub ty: Option<Arc<str>>,
    /// The `preferred-register`.
    pub hint: Reg,
    /// The target's own flags, such as AMDGPU's `WWM_REG`.
    pub flags: Vec<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum VRegName {
    Number(u32),
    Word(Arc<str>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum VRegKind {
    Class(Class),
    /// A generic register with a register bank.
    Bank(Arc<str>),
    /// A generic register with neither: `%0:_(s32)`.
    Generic,
}

impl VRegInfo {
    pub fn class(&self) -> Option<Class> {
        match self.kind {
            VRegKind::Class(class) => Some(class),
            _ => None,
        }
    }
}

impl fmt::Display for VRegName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(out, "%{number}"),
            Self::Word(word) => write!(out, "%{word}"),
        }
    }
}
