//! The decisions of `register-coalescer`.

use lanescope_mir::{BlockId, Function, InstId, Reg, VReg};
use lanescope_pass::Reason;
use lanescope_pass::words::label;
use lanescope_target::{Class, LaneMask, PhysReg, SubReg};

#[derive(Clone, Debug, PartialEq)]
pub enum Coalescing {
    Joined {
        source: VReg,
        into: VReg,
        part: SubReg,
        class: Class,
    },
    JoinedReserved {
        vreg: VReg,
        reg: PhysReg,
    },
    JoinRefused {
        source: Reg,
        destination: Reg,
        obstacle: JoinObstacle,
    },
    CopiesNothing {
        source: Reg,
    },
    CopiesItself {
        reg: Reg,
    },
    CopyRematerialized {
        source: VReg,
        destination: Reg,
    },
    /// The source's def was commuted, so that it writes the destination and the copy has nothing left to do.
    DefCommuted {
        source: VReg,
        destination: VReg,
    },
    /// The source only held a copy of the destination, which now lives on instead.
    CopiedBack {
        source: VReg,
        destination: VReg,
    },
    /// On one edge into the block the destination already holds the value, so the copy moved to the other.
    CopyMovedToPredecessor {
        source: VReg,
        destination: VReg,
        block: Option<BlockId>,
    },
    ClassWidened {
        vreg: VReg,
        class: Class,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum JoinObstacle {
    /// One end is an allocatable register, which is left to the allocator as a hint.
    Physical,
    NoCommonClass,
    TargetVeto(&'static str),
    /// `writer` defines these lanes of the joined register while the other side still needs its own value there.
    Conflict {
        writer: InstId,
        block: BlockId,
        class: Class,
        lanes: LaneMask,
    },
    /// A reserved register is written while the virtual one is live.
    ReservedChanges,
    /// The register has so many values, and has been tried so often, that the coalescer leaves it alone.
    TooCostly,
}

impl Reason for Coalescing {
    fn kind(&self) -> &'static str {
        match self {
            Self::Joined { .. } | Self::JoinedReserved { .. } => "join",
            Self::JoinRefused { .. } => "refuse",
            Self::CopiesNothing { .. } | Self::CopiesItself { .. } | Self::CopiedBack { .. } => "erase",
            Self::CopyRematerialized { .. } => "rematerialize",
            Self::DefCommuted { .. } => "commute",
            Self::CopyMovedToPredecessor { .. } => "move",
            Self::ClassWidened { .. } => "widen",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::Joined { into, source, .. } => vec![into.into(), source.into()],
            Self::JoinedReserved { vreg, reg } => vec![vreg.into(), reg.into()],
            Self::JoinRefused { destination, source, .. } => vec![destination, source],
            Self::CopiesNothing { source } => vec![source],
            Self::CopiesItself { reg } => vec![reg],
            Self::CopyRematerialized { destination, source } => vec![destination, source.into()],
            Self::DefCommuted { destination, source } => vec![destination.into(), source.into()],
            Self::CopiedBack { destination, source } => vec![destination.into(), source.into()],
            Self::CopyMovedToPredecessor { destination, source, .. } => vec![destination.into(), source.into()],
            Self::ClassWidened { vreg, .. } => vec![vreg.into()],
        }
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let reg = |reg: Reg| function.reg_text(reg);
        let virt = |vreg: VReg| function.reg_text(vreg);
        let phys = |reg: PhysReg| function.reg_text(reg);
        match *self {
            Self::Joined { source, into, part, class } => {
                format!(
                    "{} becomes {}, in class {}.",
                    virt(source),
                    function.part_text(into, part),
                    &function.target.class_names[class]
                )
            }
            Self::JoinedReserved { vreg, reg } => {
                format!("{} is only ever the reserved {}, which replaces it.", virt(vreg), phys(reg))
            }
            Self::JoinRefused { source, destination, ref obstacle } => {
                let cause = match *obstacle {
                    JoinObstacle::Physical => "a physical register is left to the allocator, as a hint".to_owned(),
                    JoinObstacle::NoCommonClass => "no register class can hold both".to_owned(),
                    JoinObstacle::TargetVeto(veto) => veto.to_owned(),
                    JoinObstacle::Conflict { writer, block, class, lanes } => format!(
                        "{} in {} would overwrite {} while the other's value is still needed",
                        function.opcode_name(writer),
                        label(function, block),
                        function.target.describe_lanes(class, lanes)
                    ),
                    JoinObstacle::ReservedChanges => {
                        "the reserved register does not hold that value throughout".to_owned()
                    }
                    JoinObstacle::TooCostly => "one of them has too many values to try again".to_owned(),
                };
                format!("The copy from {} to {} stays: {cause}.", reg(source), reg(destination))
            }
            Self::CopiesNothing { source } => {
                format!("What is copied from {} is undefined, so the copy goes.", reg(source))
            }
            Self::CopiesItself { reg: same } => format!("The copy is now from {} to itself, and goes.", reg(same)),
            Self::CopyRematerialized { source, destination } => {
                format!(
                    "{} is as cheap to recompute as to copy, so {opcode} now writes {} directly.",
                    virt(source),
                    reg(destination)
                )
            }
            Self::DefCommuted { source, destination } => {
                format!(
                    "Commuted, the def of {} can write {} itself, so the copy goes.",
                    virt(source),
                    virt(destination)
                )
            }
            Self::CopiedBack { source, destination } => {
                format!(
                    "{} is a copy of {}, which still holds that value, so the copy back goes.",
                    virt(source),
                    virt(destination)
                )
            }
            Self::CopyMovedToPredecessor { source, destination, block } => format!(
                "{} already equals {} {}.",
                virt(destination),
                virt(source),
                block.map_or("on both edges into the block, so the copy goes".to_owned(), |block| format!(
                    "on one edge into the block, so the copy moves to {}",
                    label(function, block)
                ))
            ),
            Self::ClassWidened { vreg, class } => {
                format!(
                    "What remains of {} allows the larger class {}.",
                    virt(vreg),
                    &function.target.class_names[class]
                )
            }
        }
    }

    fn lineage(&self) -> Option<(VReg, &[VReg])> {
        match self {
            Self::Joined { source, into, .. } => Some((*source, std::slice::from_ref(into))),
            _ => None,
        }
    }
}
