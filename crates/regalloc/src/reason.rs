//! The decisions of the allocators that work on intervals, and their sentences.

use lanescope_analysis::SlotNumber;
use lanescope_mir::{BlockId, Function, Reg, StackRef, VReg};
use lanescope_pass::Reason;
use lanescope_pass::words::counted;
use lanescope_target::{LaneMask, PhysReg};

#[derive(Clone, Debug, PartialEq)]
pub enum AllocationReason {
    Assigned {
        vreg: VReg,
        reg: PhysReg,
        choice: Choice,
        weight: f32,
        /// The register that a copy hints at, if something else has it.
        missed_hint: Option<(PhysReg, Obstacle)>,
    },
    Evicted {
        vreg: VReg,
        weight: f32,
        reg: PhysReg,
        victim: Interference,
    },
    /// It goes to the back of the queue.
    Postponed {
        vreg: VReg,
        weight: f32,
        obstacles: Obstacles,
    },
    /// It is about to be spilled.
    Refused {
        vreg: VReg,
        weight: f32,
        obstacles: Obstacles,
    },
    Split {
        vreg: VReg,
        kind: SplitKind,
        pieces: Vec<VReg>,
    },
    /// A split's copy into `vreg` named an artificial part.
    CopyWidened {
        vreg: VReg,
        source: VReg,
    },
    /// Without `making_room_for`, it moves to be with the ranges that it is copied to or from.
    Recolored {
        vreg: VReg,
        from: PhysReg,
        to: PhysReg,
        making_room_for: Option<VReg>,
    },
    Rematerialized {
        vreg: VReg,
        replacement: VReg,
    },
    /// It would have been recomputed, but for a change of streaming mode.
    HeldByMode {
        vreg: VReg,
    },
    /// The instruction takes the load that defined `vreg` as a memory operand.
    LoadFolded {
        vreg: VReg,
    },
    Spilled {
        vreg: VReg,
        slot: StackRef,
        stores: usize,
        reloads: usize,
    },
    StoreRedundant {
        vreg: VReg,
        slot: StackRef,
    },
    StoresHoisted {
        vreg: VReg,
        slot: StackRef,
        stores: usize,
        block: BlockId,
    },
}

/// Why a range got the register that it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Hinted,
    FirstFree,
    /// Another was free, but costs more each time it is named.
    Cheaper,
    /// None was free.
    Cleared,
}

/// What keeps a range out of one register.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    ClobberedByCall,
    NamedByCode,
    /// With why it may not be evicted, if that was the question.
    Occupied(Interference, Option<EvictionBar>),
    /// It is free, but nothing has used it yet, and saving it would cost more than spilling.
    NotWorthSaving,
}

/// How many of a range's candidates have each kind of [`Obstacle`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Obstacles {
    pub clobbered: usize,
    pub named: usize,
    pub not_worth_saving: usize,
    pub occupied: usize,
    /// The occupied one that came closest, among those for which a rule is known.
    pub example: Option<(PhysReg, Obstacle)>,
}

/// Why a range may not take a register from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EvictionBar {
    NotLighter,
    /// The other is as short as it can be made.
    CannotSpill,
    /// The other has already won against it, or against a range that did.
    Cascade,
    /// There are at least so many others.
    TooMany(usize),
}

/// A virtual register that is in the way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interference {
    pub vreg: VReg,
    pub weight: f32,
    /// The lanes of the register being allocated that it collides with.
    pub lanes: LaneMask,
    /// For the victim of an eviction, the first stretch in which the two collide.
    pub during: Option<[SlotNumber; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SplitKind {
    /// Around where `reg` is free, or without one, around the uses. `cost` is the copies run per call of the function.
    Region {
        reg: Option<PhysReg>,
        cost: f32,
    },
    ByBlock,
    Local {
        reg: PhysReg,
        uses: usize,
    },
    ByInstruction,
}

/// Three significant digits; a range that cannot be spilled weighs infinitely much.
pub fn figure(value: f32) -> String {
    match value {
        f32::INFINITY => "∞".to_owned(),
        0.0 => "0".to_owned(),
        // Without `log10`, the command need not load the maths library at each start.
        _ => format!(
            "{value:.digits$}",
            digits = (0..9).take_while(|&digits| value * 10_f32.powi(digits) < 99.95).count()
        ),
    }
}

impl Reason for AllocationReason {
    fn kind(&self) -> &'static str {
        match self {
            Self::Assigned { .. } | Self::Recolored { .. } => "assign",
            Self::Evicted { .. } => "evict",
            Self::Postponed { .. } | Self::Refused { .. } | Self::HeldByMode { .. } => "refuse",
            Self::Split { .. } | Self::CopyWidened { .. } => "split",
            Self::Rematerialized { .. } | Self::LoadFolded { .. } => "rematerialize",
            Self::Spilled { .. } => "spill",
            Self::StoreRedundant { .. } => "erase",
            Self::StoresHoisted { .. } => "move",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        use AllocationReason::*;
        match *self {
            Assigned { vreg, reg, .. } | Recolored { vreg, to: reg, .. } => vec![vreg.into(), reg.into()],
            Evicted { vreg, victim: Interference { vreg: other, .. }, .. }
            | CopyWidened { vreg, source: other }
            | Rematerialized { replacement: vreg, vreg: other } => vec![vreg.into(), other.into()],
            Split { vreg, ref pieces, .. } => [&vreg].into_iter().chain(pieces).map(|&piece| piece.into()).collect(),
            Postponed { vreg, .. }
            | Refused { vreg, .. }
            | HeldByMode { vreg }
            | LoadFolded { vreg }
            | Spilled { vreg, .. }
            | StoreRedundant { vreg, .. }
            | StoresHoisted { vreg, .. } => vec![vreg.into()],
        }
    }

    fn lineage(&self) -> Option<(VReg, &[VReg])> {
        match self {
            Self::Rematerialized { vreg, replacement } => Some((*vreg, std::slice::from_ref(replacement))),
            Self::Split { vreg, pieces, .. } => Some((*vreg, pieces)),
            _ => None,
        }
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let virt = |vreg: VReg| function.reg_text(vreg);
        let phys = |reg: PhysReg| function.reg_text(reg);
        match *self {
            Self::Assigned { vreg, reg, choice, weight, missed_hint } => format!(
                "{} (weight {}) gets {}, {}.{}",
                virt(vreg),
                figure(weight),
                phys(reg),
                match choice {
                    Choice::Hinted => "which is a hint",
                    Choice::FirstFree => "the first register that is free",
                    Choice::Cheaper => "which is cheaper to name than the first free register",
                    Choice::Cleared => "now that it has been cleared",
                },
                missed_hint.map_or(String::new(), |(hint, obstacle)| {
                    format!(" Its hint {} is {}, so a copy stays.", phys(hint), describe(function, vreg, obstacle))
                })
            ),
            Self::Evicted { vreg, weight, reg, victim } => format!(
                "{} evicts {} to get {}: they collide on {}{}, and its weight is {} against {}.",
                virt(vreg),
                virt(victim.vreg),
                phys(reg),
                lanes(function, vreg, victim),
                victim.during.map(|[start, end]| format!(" over [{start},{end})")).unwrap_or_default(),
                figure(weight),
                figure(victim.weight)
            ),
            Self::Postponed { vreg, weight, ref obstacles } => {
                format!(
                    "{} (weight {}) waits for the smaller ranges, to be split around them. {}",
                    virt(vreg),
                    figure(weight),
                    summary(function, vreg, obstacles)
                )
            }
            Self::Refused { vreg, weight, ref obstacles } => {
                format!(
                    "{} (weight {}) gets no register. {}",
                    virt(vreg),
                    figure(weight),
                    summary(function, vreg, obstacles)
                )
            }
            Self::Split { vreg, kind, ref pieces } => {
                let how = match kind {
                    SplitKind::Region { reg: Some(reg), cost } => {
                        format!("around the region where {} is free, for {} copies a call", phys(reg), figure(cost))
                    }
                    SplitKind::Region { reg: None, .. } => "around the region where it is used".to_owned(),
                    SplitKind::ByBlock => "around the blocks that use it".to_owned(),
                    SplitKind::Local { reg, uses } => {
                        format!("around {uses} close uses that outweigh what is in {}", phys(reg))
                    }
                    SplitKind::ByInstruction => "around the instructions that limit its choice of register".to_owned(),
                };
                format!(
                    "{} is split {how}, into {}.",
                    virt(vreg),
                    pieces.iter().map(|&piece| virt(piece)).collect::<Vec<_>>().join(", ")
                )
            }
            Self::CopyWidened { vreg, source } => format!(
                "The copy from {} to {} stays, and no instruction can move one of its parts. It now copies larger parts, and both wait for a register again.",
                virt(source),
                virt(vreg)
            ),
            Self::Recolored { vreg, from, to, making_room_for } => format!(
                "{} moves from {} to {}, {}.",
                virt(vreg),
                phys(from),
                phys(to),
                making_room_for.map_or("to be with what it is copied to or from".to_owned(), |other| format!(
                    "as the last chance for {}",
                    virt(other)
                ))
            ),
            Self::Rematerialized { vreg, replacement } => {
                format!("{} is recomputed by {opcode} into {}, in place of a reload.", virt(vreg), virt(replacement))
            }
            Self::LoadFolded { vreg } => format!("{opcode} now loads {} itself, in place of a reload.", virt(vreg)),
            Self::HeldByMode { vreg } => format!(
                "{} is not recomputed: {opcode} depends on the vector length, and the function changes streaming mode.",
                virt(vreg)
            ),
            Self::Spilled { vreg, slot, stores, reloads } => {
                format!(
                    "{} lives in {slot}, with {} and {}.",
                    virt(vreg),
                    counted(stores, "store", "stores"),
                    counted(reloads, "reload", "reloads")
                )
            }
            Self::StoreRedundant { vreg, slot } => {
                format!("{slot} already holds this value of {}, so the store goes.", virt(vreg))
            }
            Self::StoresHoisted { vreg, slot, stores, block } => format!(
                "One store of {} to {slot} in bb.{} replaces {} further down.",
                virt(vreg),
                function[block].number,
                counted(stores, "store", "stores")
            ),
        }
    }
}

fn lanes(function: &Function, vreg: VReg, rival: Interference) -> String {
    function.target.describe_lanes(function.class(vreg), rival.lanes)
}

fn describe(function: &Function, vreg: VReg, obstacle: Obstacle) -> String {
    let (holder, bar) = match obstacle {
        Obstacle::ClobberedByCall => return "clobbered by a call".to_owned(),
        Obstacle::NamedByCode => return "named by the code".to_owned(),
        Obstacle::NotWorthSaving => return "not worth saving for it".to_owned(),
        Obstacle::Occupied(holder, bar) => (holder, bar),
    };
    let rule = match bar {
        None => String::new(),
        Some(EvictionBar::NotLighter) => ", which is not lighter".to_owned(),
        Some(EvictionBar::CannotSpill) => ", which cannot be spilled".to_owned(),
        Some(EvictionBar::Cascade) => ", which has won against it before".to_owned(),
        Some(EvictionBar::TooMany(count)) => format!(" and at least {} others, too many to evict", count - 1),
    };
    let (name, weight) = (function.reg_text(holder.vreg), figure(holder.weight));
    format!("held by {name} (weight {weight}) on {}{rule}", lanes(function, vreg, holder))
}

/// "Of its 3 candidates, 1 is clobbered by a call; 2 are occupied, such as $x1, held by %4 (weight 2.1) on all lanes."
fn summary(function: &Function, vreg: VReg, obstacles: &Obstacles) -> String {
    let clause = |count: usize, what: &str| (count > 0).then(|| format!("{} {what}", counted(count, "is", "are")));
    let Obstacles { clobbered, named, not_worth_saving, occupied, example } = *obstacles;
    let plain = [
        (clobbered, Obstacle::ClobberedByCall),
        (named, Obstacle::NamedByCode),
        (not_worth_saving, Obstacle::NotWorthSaving),
    ];
    let plain = plain.map(|(count, kind)| clause(count, &describe(function, vreg, kind)));
    let example = example.and_then(|(reg, obstacle)| {
        clause(
            occupied,
            &format!("occupied, such as {}, {}", function.reg_text(reg), describe(function, vreg, obstacle)),
        )
    });
    let clauses: Vec<_> = plain.into_iter().chain([example]).flatten().collect();
    format!(
        "Of its {}, {}.",
        counted(clobbered + named + not_worth_saving + occupied, "candidate", "candidates"),
        clauses.join("; ")
    )
}

/// "$eax is held by %4, $ecx is named by the code", for the first few.
pub(crate) fn list_obstacles(function: &Function, obstacles: &[(PhysReg, Obstacle)]) -> String {
    const LISTED: usize = 16;
    let describe = |&(reg, obstacle): &(PhysReg, Obstacle)| {
        let state = match obstacle {
            Obstacle::Occupied(holder, _) => format!("held by {}", function.reg_text(holder.vreg)),
            Obstacle::ClobberedByCall => "clobbered by a call".to_owned(),
            Obstacle::NamedByCode | Obstacle::NotWorthSaving => "named by the code".to_owned(),
        };
        format!("{} is {state}", function.reg_text(reg))
    };
    let mut words: Vec<_> = obstacles.iter().take(LISTED).map(describe).collect();
    if obstacles.len() > LISTED {
        words.push(format!("and so on for {} more", obstacles.len() - LISTED));
    }
    words.join(", ")
}

#[derive(Debug)]
pub(crate) struct Rewritten {
    pub vreg: VReg,
    pub reg: PhysReg,
}

impl Reason for Rewritten {
    fn kind(&self) -> &'static str {
        "rewrite"
    }

    fn regs(&self) -> Vec<Reg> {
        vec![self.vreg.into(), self.reg.into()]
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        format!("{} is written as {}.", function.reg_text(self.vreg), function.reg_text(self.reg))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_figure_has_three_significant_digits_once_it_is_rounded() {
        let figures = [0.0, 0.001, 0.099_999, 1.234, 9.996, 100.0, 12_345.0].map(super::figure);
        assert_eq!(figures, ["0", "0.00100", "0.100", "1.23", "10.0", "100", "12345"]);
    }
}
