//! The decisions of `branch-folder`, and their sentences.

use lanescope_machine::Bug;
use lanescope_mir::{BlockId, Function, Reg};
use lanescope_pass::Reason;
use lanescope_pass::words::under;
use lanescope_target::PhysReg;

#[derive(Clone, Debug, PartialEq)]
pub enum BranchFolding {
    /// The function has something that ties code to its blocks.
    LeftAlone(FixedBlocks),
    JumpToNextRemoved {
        block: BlockId,
        next: BlockId,
    },
    /// Both outcomes led to `to`.
    TestRemoved {
        block: BlockId,
        to: BlockId,
    },
    /// The test now branches to `taken`.
    TestReversed {
        block: BlockId,
        taken: BlockId,
        because: Reversal,
    },
    /// `block` did nothing but lead to `to`.
    Bypassed {
        block: BlockId,
        to: BlockId,
    },
    Absorbed {
        block: BlockId,
        into: BlockId,
    },
    UnreachableRemoved {
        block: BlockId,
    },
    Moved {
        block: BlockId,
        place: Placement,
    },
    TailsMerged {
        blocks: Vec<BlockId>,
        /// The block that holds the tail: one of `blocks`, or split from one.
        into: BlockId,
        length: usize,
        because: MergeGain,
        /// The `IMPLICIT_DEF`s for registers that the merged tail reads and a path to it does not define.
        implicit_defs: Vec<(BlockId, PhysReg)>,
    },
    /// What `-replay-bug` has left undone.
    ImplicitDefLeftOut {
        block: BlockId,
        reg: PhysReg,
    },
    Hoisted {
        into: BlockId,
        from: [BlockId; 2],
        count: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixedBlocks {
    Funclets,
    SavePoints,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reversal {
    FallsThrough,
    ClosesLoop,
    /// Tails are compared with their way to this block last.
    LinesUpTails(BlockId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    AfterPredecessor(BlockId),
    BeforeSuccessor(BlockId),
    /// At the end of the function, so that `from` falls into `to`.
    OutOfTheWay {
        from: BlockId,
        to: BlockId,
    },
}

/// Why merging a tail pays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergeGain {
    NeedsNoNewJump,
    NeverReturns,
    LongEnough,
    OptimizesForSize,
}

impl Reason for BranchFolding {
    fn kind(&self) -> &'static str {
        match self {
            Self::LeftAlone(_) => "refuse",
            Self::JumpToNextRemoved { .. } | Self::TestRemoved { .. } => "erase",
            Self::Bypassed { .. } | Self::UnreachableRemoved { .. } => "erase",
            Self::TestReversed { .. } => "reverse",
            Self::Absorbed { .. } | Self::TailsMerged { .. } => "merge",
            Self::Moved { .. } => "move",
            Self::Hoisted { .. } => "hoist",
            Self::ImplicitDefLeftOut { .. } => "bug",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        let mut regs: Vec<Reg> = match *self {
            Self::TailsMerged { ref implicit_defs, .. } => implicit_defs.iter().map(|&(_, reg)| reg.into()).collect(),
            Self::ImplicitDefLeftOut { reg, .. } => vec![reg.into()],
            _ => Vec::new(),
        };
        regs.sort_unstable();
        regs.dedup();
        regs
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        let label = |block: BlockId| format!("bb.{}", function[block].number);
        let instructions = |count| if count == 1 { "instruction".to_owned() } else { format!("{count} instructions") };
        match *self {
            Self::LeftAlone(FixedBlocks::Funclets) => {
                "Code must not cross between funclets, which Lanescope does not trace, so nothing changes.".to_owned()
            }
            Self::LeftAlone(FixedBlocks::SavePoints) => {
                "Shrink-wrapping has chosen blocks for a prologue that is yet to come, so nothing changes.".to_owned()
            }
            Self::JumpToNextRemoved { block, next } => {
                format!("{} can fall into {}, so its jump goes.", label(block), label(next))
            }
            Self::TestRemoved { block, to } => {
                format!("{} reaches {} whatever its test says, so the test goes.", label(block), label(to))
            }
            Self::TestReversed { block, taken, because } => {
                let gain = match because {
                    Reversal::FallsThrough => "the other way then needs no jump".to_owned(),
                    Reversal::ClosesLoop => "each trip round the loop then takes one branch".to_owned(),
                    Reversal::LinesUpTails(join) => {
                        format!("the predecessors of {} are compared with their way to it last", label(join))
                    }
                };
                format!("The test in {} is reversed to branch to {}: {gain}.", label(block), label(taken))
            }
            Self::Bypassed { block, to } => {
                format!("{} only leads to {}, so its predecessors go straight there.", label(block), label(to))
            }
            Self::Absorbed { block, into } => {
                format!("{} always runs after {} and never otherwise, so they become one.", label(block), label(into))
            }
            Self::UnreachableRemoved { block } => format!("Nothing leads to {}, so it goes.", label(block)),
            Self::Moved { block, place } => {
                let place = match place {
                    Placement::AfterPredecessor(from) => format!("after {}, which can then fall into it", label(from)),
                    Placement::BeforeSuccessor(to) => format!("before {}, which it can then fall into", label(to)),
                    Placement::OutOfTheWay { from, to } => {
                        format!("to the end, so that {} can fall into {}", label(from), label(to))
                    }
                };
                format!("{} moves {place}.", label(block))
            }
            Self::TailsMerged { ref blocks, into, length, because, ref implicit_defs } => {
                let gain = match because {
                    MergeGain::NeedsNoNewJump => "that takes no further jump",
                    MergeGain::NeverReturns => "code that never returns is cold, so a jump costs nothing",
                    MergeGain::LongEnough => "that saves enough to pay for a jump",
                    MergeGain::OptimizesForSize => "the function is optimized for size",
                };
                let mut sentence = format!(
                    "{} end in the same {}, now kept once in {}: {gain}.",
                    listed(blocks.iter().map(|&block| label(block))),
                    instructions(length),
                    label(into)
                );
                if !implicit_defs.is_empty() {
                    let place =
                        |&(block, reg): &(BlockId, PhysReg)| format!("{} in {}", function.reg_text(reg), label(block));
                    let places = listed(implicit_defs.iter().map(place));
                    sentence +=
                        &format!(" What it reads must be defined on every path, so IMPLICIT_DEF supplies {places}.");
                }
                sentence
            }
            Self::ImplicitDefLeftOut { block, reg } => under(
                Bug::NoTailMergeImplicitDefs,
                format!(
                    "{} gets no IMPLICIT_DEF of {}, which the merged tail reads",
                    label(block),
                    function.reg_text(reg)
                ),
            ),
            Self::Hoisted { into, from: [first, second], count } => format!(
                "{} and {} start with the same {}, now kept once before the branch in {}.",
                label(first),
                label(second),
                instructions(count),
                label(into)
            ),
        }
    }
}

/// `a, b and c`
fn listed(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<_> = items.collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
