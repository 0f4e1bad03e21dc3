//! Typed indices into a pack's tables. They have the numbers that LLVM gives them.

use serde::{Deserialize, Serialize};

macro_rules! table_index {
    ($(#[$doc:meta])* $name:ident($width:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub $width);

        impl $name {
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl From<usize> for $name {
            fn from(index: usize) -> Self {
                Self(index as $width)
            }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> usize {
                id.index()
            }
        }
    };
}

table_index! {
    /// A physical register, such as `$q0` or `$q0_q1`.
    PhysReg(u16)
}
table_index! {
    /// The smallest piece of the register file. Two registers overlap if they share a unit.
    RegUnit(u16)
}
table_index! {
    /// A subregister index, such as `qsub1`.
    SubReg(u16)
}
table_index! {
    /// A register class.
    Class(u16)
}
table_index! {
    /// A named set of registers that survive a call, such as `csr_aarch64_aapcs`.
    CallMask(u16)
}
table_index! {
    /// A machine opcode.
    Opcode(u32)
}

impl SubReg {
    /// No subregister: the whole register.
    pub const WHOLE: Self = Self(0);

    pub fn is_whole(self) -> bool {
        self == Self::WHOLE
    }

    pub fn is_part(self) -> bool {
        self != Self::WHOLE
    }
}
