//! The decisions that passes report, as data.

use lanescope_analysis::LaneUse;
use lanescope_mir::{BlockId, InstId, Reg, VReg};
use lanescope_target::{Class, LaneMask, PhysReg, SubReg};

use crate::{AllocationReason, Combine, FastChoice, Omission, Tidying};

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The instruction that it is about. The decision may have removed it.
    pub at: Option<InstId>,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    Tidying(Tidying),
    Fast(FastChoice),

    // detect-dead-lanes
    NoLaneUsed {
        vreg: VReg,
    },
    ReadsUndefinedLanes {
        vreg: VReg,
        part: SubReg,
        lanes: LaneUse,
    },
    FeedsUnusedLanes {
        source: Reg,
        result: Reg,
    },

    // init-undef
    PassthruMadeExplicit {
        vreg: VReg,
    },
    UndefinedSourceInitialized {
        source: VReg,
        replacement: VReg,
    },
    MissingLanesInitialized {
        source: VReg,
        lanes: LaneUse,
        parts: Vec<SubReg>,
        replacement: VReg,
    },

    // processimpdefs
    ImplicitDefDissolved {
        reg: Reg,
        readers: usize,
    },
    BecameImplicitDef {
        reg: Reg,
    },

    // unreachable-mbb-elimination
    BlockUnreachable {
        block: BlockId,
    },
    PhiHasOneInput {
        result: VReg,
        source: VReg,
    },

    // livevars
    KillsMarked {
        vreg: VReg,
        kills: usize,
    },

    // phi-node-elimination
    EdgeSplit {
        from: BlockId,
        to: BlockId,
        between: BlockId,
        vreg: VReg,
        leaves_loop: bool,
    },
    /// `carrier` is nothing when every input is undefined.
    PhiLowered {
        result: VReg,
        carrier: Option<VReg>,
        shared: bool,
    },

    // twoaddressinstruction
    Commuted {
        tied: Reg,
        other: Reg,
        because: CommuteReason,
    },
    MadeThreeAddress {
        source: Reg,
        replacement: InstId,
    },
    Rescheduled {
        source: Reg,
        last_reader: InstId,
    },
    TiedSourceCopied {
        source: Reg,
        result: Reg,
    },
    /// A `REG_SEQUENCE` or `INSERT_SUBREG` became so many copies.
    BuiltByCopies {
        result: Reg,
        copies: usize,
    },

    // machine-cp
    CopyPropagation(crate::CopyPropagation),

    // branch-folder
    BranchFolding(crate::BranchFolding),

    // register-coalescer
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

    // rename-independent-subregs
    Renamed {
        vreg: VReg,
        parts: Vec<VReg>,
    },

    // allocators
    Allocation(AllocationReason),
    DeadCodeRemoved {
        reg: Reg,
    },

    // virtregrewriter
    Rewritten {
        vreg: VReg,
        reg: PhysReg,
    },
    IdentityCopy {
        reg: Reg,
        kept_as_kill: bool,
    },

    // generic-combiner
    Combine(Combine),

    // renumber-slot-indexes
    SlotsRenumbered {
        gaps: usize,
    },

    /// An allocator would have recomputed `vreg`, but for a change of streaming mode.
    HeldByMode {
        vreg: VReg,
    },

    // aarch64-srlt-define-superregs
    SuperRegDefined {
        written: PhysReg,
        widest: PhysReg,
    },

    /// What a fix would have done here, had `-replay-bug` not taken it out.
    Omitted(Omission),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommuteReason {
    OtherDiesHere,
    SuitsPhysicalRegisters,
    TiedIsReadEarlier,
    ClosesCopyCycle,
    OtherIsYounger,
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

/// The lanes of an early-clobber instruction's source, as `init-undef` saw them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneReport {
    pub vreg: VReg,
    pub used: LaneMask,
    pub defined: LaneMask,
    pub missing: LaneMask,
}

impl Reason {
    /// For a decision of `init-undef`, the lanes that it worked from. A mask may have bits that the class lacks.
    pub fn lane_report(&self) -> Option<LaneReport> {
        let (vreg, LaneUse { used, defined }) = match *self {
            Self::UndefinedSourceInitialized { source, .. } => {
                (source, LaneUse { used: LaneMask::ALL, defined: LaneMask::NONE })
            }
            Self::MissingLanesInitialized { source, lanes, .. }
            | Self::Omitted(Omission::InitUndef { source, lanes }) => (source, lanes),
            _ => return None,
        };
        Some(LaneReport { vreg, used, defined, missing: used.without(defined) })
    }

    /// One word for the kind of decision.
    pub fn kind(&self) -> &'static str {
        use Reason::*;
        match self {
            Tidying(tidying) => tidying.kind(),
            Fast(choice) => choice.kind(),
            NoLaneUsed { .. } | KillsMarked { kills: 0, .. } => "dead",
            ReadsUndefinedLanes { .. }
            | FeedsUnusedLanes { .. }
            | ImplicitDefDissolved { .. }
            | BecameImplicitDef { .. } => "undef",
            PassthruMadeExplicit { .. } | UndefinedSourceInitialized { .. } | MissingLanesInitialized { .. } => {
                "initialize"
            }
            CopyPropagation(decision) => decision.kind(),
            BranchFolding(decision) => decision.kind(),
            KillsMarked { .. } => "kill",
            EdgeSplit { .. } => "split",
            PhiLowered { .. } | TiedSourceCopied { .. } | BuiltByCopies { .. } => "copy",
            Commuted { .. } | DefCommuted { .. } => "commute",
            MadeThreeAddress { .. } => "convert",
            Rescheduled { .. } | CopyMovedToPredecessor { .. } => "move",
            Joined { .. } | JoinedReserved { .. } | PhiHasOneInput { .. } => "join",
            JoinRefused { .. } => "refuse",
            BlockUnreachable { .. } | CopiesNothing { .. } | CopiesItself { .. } | CopiedBack { .. } => "erase",
            DeadCodeRemoved { .. } | IdentityCopy { .. } => "erase",
            CopyRematerialized { .. } => "rematerialize",
            ClassWidened { .. } => "widen",
            Renamed { .. } => "rename",
            Allocation(reason) => reason.kind(),
            Rewritten { .. } => "rewrite",
            Combine(combine) => combine.kind(),
            SlotsRenumbered { .. } => "renumber",
            HeldByMode { .. } => "refuse",
            SuperRegDefined { .. } => "define",
            Omitted(_) => "bug",
        }
    }

    /// The registers that it is about, the main one first.
    pub fn regs(&self) -> Vec<Reg> {
        use Reason::*;
        match *self {
            Tidying(ref tidying) => tidying.regs(),
            Fast(ref choice) => choice.regs(),
            Combine(ref combine) => combine.regs(),
            Omitted(omission) => omission.regs(),
            SuperRegDefined { written, widest } => vec![widest.into(), written.into()],
            BlockUnreachable { .. } | SlotsRenumbered { .. } => vec![],
            Allocation(ref reason) => reason.regs(),
            CopyPropagation(decision) => decision.regs(),
            BranchFolding(ref decision) => decision.regs(),
            NoLaneUsed { vreg }
            | ReadsUndefinedLanes { vreg, .. }
            | PassthruMadeExplicit { vreg }
            | KillsMarked { vreg, .. }
            | EdgeSplit { vreg, .. }
            | HeldByMode { vreg }
            | ClassWidened { vreg, .. } => vec![vreg.into()],
            ImplicitDefDissolved { reg, .. }
            | BecameImplicitDef { reg }
            | MadeThreeAddress { source: reg, .. }
            | Rescheduled { source: reg, .. }
            | BuiltByCopies { result: reg, .. }
            | CopiesNothing { source: reg }
            | CopiesItself { reg }
            | DeadCodeRemoved { reg }
            | IdentityCopy { reg, .. } => vec![reg],
            FeedsUnusedLanes { source: a, result: b }
            | Commuted { other: a, tied: b, .. }
            | TiedSourceCopied { result: a, source: b }
            | JoinRefused { destination: a, source: b, .. } => vec![a, b],
            UndefinedSourceInitialized { replacement: a, source: b }
            | MissingLanesInitialized { replacement: a, source: b, .. }
            | PhiHasOneInput { source: a, result: b }
            | Joined { into: a, source: b, .. }
            | DefCommuted { destination: a, source: b }
            | CopiedBack { destination: a, source: b }
            | CopyMovedToPredecessor { destination: a, source: b, .. } => vec![a.into(), b.into()],
            JoinedReserved { vreg, reg } | Rewritten { vreg, reg } => {
                vec![vreg.into(), reg.into()]
            }
            CopyRematerialized { source, destination } => vec![destination, source.into()],
            PhiLowered { result, carrier, .. } => [result].into_iter().chain(carrier).map(Reg::from).collect(),
            Renamed { vreg, ref parts } => [&vreg].into_iter().chain(parts).map(|&part| part.into()).collect(),
        }
    }
}
