//! Decisions as sentences.

use lanescope_mir::{BlockId, Function, Reg, VReg};
use lanescope_target::{LaneMask, PhysReg};

use crate::{CommuteReason, Decision, JoinObstacle, Reason};

pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

impl Decision {
    /// `function` is the function after the pass, which still knows every register and instruction that it has had.
    pub fn sentence(&self, function: &Function) -> String {
        let target = &function.target;
        let reg = |reg: Reg| function.reg_text(reg);
        let virt = |vreg: VReg| function.reg_text(vreg);
        let phys = |reg: PhysReg| function.reg_text(reg);
        let label = |block: BlockId| format!("bb.{}", function[block].number);
        let lanes_of = |vreg: VReg, lanes: LaneMask| target.describe_lanes(function.class(vreg), lanes);
        let opcode = self.at.map_or("the instruction", |id| function.opcode_name(id));

        match self.reason {
            Reason::Tidying(ref tidying) => tidying.sentence(function, opcode),
            Reason::Fast(ref choice) => choice.sentence(function, opcode),

            Reason::NoLaneUsed { vreg } => format!("No lane of {} is ever used, so its def is dead.", virt(vreg)),
            Reason::ReadsUndefinedLanes { vreg, part, lanes } => format!(
                "{opcode} reads {} as undef: it has {} defined and {} used, and this read covers no lane that is both.",
                function.part_text(vreg, part),
                lanes_of(vreg, lanes.defined),
                lanes_of(vreg, lanes.used)
            ),
            Reason::FeedsUnusedLanes { source, result } => {
                format!(
                    "{} only feeds lanes of {} that nothing uses, so it is read as undef.",
                    reg(source),
                    reg(result)
                )
            }

            Reason::PassthruMadeExplicit { vreg } => {
                format!(
                    "The tied source of {opcode} was $noreg. A tie needs a register, so it is now the IMPLICIT_DEF {}.",
                    virt(vreg)
                )
            }
            Reason::UndefinedSourceInitialized { source, replacement } => format!(
                "{} is undefined, so it could share a register with the early-clobber result of {opcode}. The INIT_UNDEF {} takes its place.",
                virt(source),
                virt(replacement)
            ),
            Reason::MissingLanesInitialized { source, lanes, ref parts, replacement } => format!(
                "{opcode} is early-clobber, and {} has {} used but {} defined. {} fills in {} with INIT_UNDEF.",
                virt(source),
                lanes_of(source, lanes.used),
                lanes_of(source, lanes.defined),
                virt(replacement),
                parts.iter().map(|&part| &target.sub_reg_names[part]).collect::<Vec<_>>().join(" and ")
            ),

            Reason::ImplicitDefDissolved { reg: defined, readers } => {
                format!(
                    "The IMPLICIT_DEF of {} goes, and {} marked undef.",
                    reg(defined),
                    counted(readers, "read is", "reads are")
                )
            }
            Reason::BecameImplicitDef { reg: defined } => {
                format!("Every input of {} is undefined, so it is undefined too.", reg(defined))
            }

            Reason::CopyPropagation(decision) => decision.sentence(function, opcode),
            Reason::BranchFolding(ref decision) => decision.sentence(function),

            Reason::BlockUnreachable { block } => format!("No path from the entry reaches {}.", label(block)),
            Reason::PhiHasOneInput { result, source } => {
                format!("The PHI for {} has only the input {}.", virt(result), virt(source))
            }

            Reason::KillsMarked { vreg, kills: 0 } => format!("Nothing reads {}, so its def is dead.", virt(vreg)),
            Reason::KillsMarked { vreg, kills: 1 } => format!("{opcode} is the last to read {}.", virt(vreg)),
            Reason::KillsMarked { vreg, kills } => format!("{} has a last read on each of {kills} paths.", virt(vreg)),

            Reason::EdgeSplit { from, to, between, vreg, leaves_loop } => format!(
                "The edge from {} to {} gets the block {}: a copy of {} before the branch would {}.",
                label(from),
                label(to),
                label(between),
                virt(vreg),
                if leaves_loop { "run on every trip of the loop" } else { "overlap it on the other path" }
            ),
            Reason::PhiLowered { result, carrier: None, .. } => {
                format!("Every input of the PHI for {} is undefined.", virt(result))
            }
            Reason::PhiLowered { result, carrier: Some(carrier), shared: true } => {
                format!(
                    "The PHI for {} has the inputs of an earlier one, and shares its register {}.",
                    virt(result),
                    virt(carrier)
                )
            }
            Reason::PhiLowered { result, carrier: Some(carrier), .. } => {
                format!(
                    "Each predecessor copies its input to {}, and {} is copied from that.",
                    virt(carrier),
                    virt(result)
                )
            }

            Reason::Commuted { tied, other, because } => {
                let (tied, other) = (reg(tied), reg(other));
                let cause = match because {
                    CommuteReason::OtherDiesHere => format!("{other} dies here and {tied} does not"),
                    CommuteReason::SuitsPhysicalRegisters => "that suits the physical registers around it".to_owned(),
                    CommuteReason::TiedIsReadEarlier => format!("{tied} has other readers just before"),
                    CommuteReason::ClosesCopyCycle => format!("the result is copied back into {other}"),
                    CommuteReason::OtherIsYounger => format!("{other} is defined later"),
                };
                format!("{opcode} is commuted to overwrite {other} in place of {tied}: {cause}.")
            }
            Reason::MadeThreeAddress { source, replacement } => {
                format!(
                    "{opcode} becomes {}, which does not overwrite {}.",
                    function.opcode_name(replacement),
                    reg(source)
                )
            }
            Reason::Rescheduled { source, last_reader } => {
                format!(
                    "{opcode} now follows {}, so it is the last to read {} and may overwrite it.",
                    function.opcode_name(last_reader),
                    reg(source)
                )
            }
            Reason::TiedSourceCopied { source, result } => {
                format!("A tied source is overwritten, so {} is first copied to {}.", reg(source), reg(result))
            }
            Reason::BuiltByCopies { result, copies: 0 } => format!("Every part of {} is undefined.", reg(result)),
            Reason::BuiltByCopies { result, copies } => {
                format!("{} is now built by {} to its parts.", reg(result), counted(copies, "copy", "copies"))
            }

            Reason::Joined { source, into, part, class } => {
                format!(
                    "{} becomes {}, in class {}.",
                    virt(source),
                    function.part_text(into, part),
                    &target.class_names[class]
                )
            }
            Reason::JoinedReserved { vreg, reg } => {
                format!("{} is only ever the reserved {}, which replaces it.", virt(vreg), phys(reg))
            }
            Reason::JoinRefused { source, destination, ref obstacle } => {
                let cause = match *obstacle {
                    JoinObstacle::Physical => "a physical register is left to the allocator, as a hint".to_owned(),
                    JoinObstacle::NoCommonClass => "no register class can hold both".to_owned(),
                    JoinObstacle::TargetVeto(veto) => veto.to_owned(),
                    JoinObstacle::Conflict { writer, block, class, lanes } => format!(
                        "{} in {} would overwrite {} while the other's value is still needed",
                        function.opcode_name(writer),
                        label(block),
                        target.describe_lanes(class, lanes)
                    ),
                    JoinObstacle::ReservedChanges => {
                        "the reserved register does not hold that value throughout".to_owned()
                    }
                    JoinObstacle::TooCostly => "one of them has too many values to try again".to_owned(),
                };
                format!("The copy from {} to {} stays: {cause}.", reg(source), reg(destination))
            }
            Reason::CopiesNothing { source } => {
                format!("What is copied from {} is undefined, so the copy goes.", reg(source))
            }
            Reason::CopiesItself { reg: same } => format!("The copy is now from {} to itself, and goes.", reg(same)),
            Reason::CopyRematerialized { source, destination } => {
                format!(
                    "{} is as cheap to recompute as to copy, so {opcode} now writes {} directly.",
                    virt(source),
                    reg(destination)
                )
            }
            Reason::DefCommuted { source, destination } => {
                format!(
                    "Commuted, the def of {} can write {} itself, so the copy goes.",
                    virt(source),
                    virt(destination)
                )
            }
            Reason::CopiedBack { source, destination } => {
                format!(
                    "{} is a copy of {}, which still holds that value, so the copy back goes.",
                    virt(source),
                    virt(destination)
                )
            }
            Reason::CopyMovedToPredecessor { source, destination, block } => format!(
                "{} already equals {} {}.",
                virt(destination),
                virt(source),
                block.map_or("on both edges into the block, so the copy goes".to_owned(), |block| format!(
                    "on one edge into the block, so the copy moves to {}",
                    label(block)
                ))
            ),
            Reason::ClassWidened { vreg, class } => {
                format!("What remains of {} allows the larger class {}.", virt(vreg), &target.class_names[class])
            }

            Reason::Renamed { vreg, ref parts } => format!(
                "No instruction connects all the values of {}, so some move to {}.",
                virt(vreg),
                parts.iter().map(|&part| virt(part)).collect::<Vec<_>>().join(", ")
            ),

            Reason::Allocation(ref reason) => reason.sentence(function, opcode),
            Reason::DeadCodeRemoved { reg: result } => {
                format!("Nothing reads this value of {} any more, so {opcode} goes.", reg(result))
            }

            Reason::Combine(ref combine) => combine.sentence(function),
            Reason::Omitted(omission) => omission.sentence(function, opcode),
            Reason::SlotsRenumbered { gaps } => format!(
                "The instructions are 16 apart again, without the {} had left.",
                counted(gaps, "gap that an erased one", "gaps that erased ones")
            ),
            Reason::HeldByMode { vreg } => format!(
                "{} is not recomputed: {opcode} depends on the vector length, and the function changes streaming mode.",
                virt(vreg)
            ),
            Reason::SuperRegDefined { written, widest } => {
                format!("Writing {} zeroes the rest of {}, so {opcode} now defines that.", phys(written), phys(widest))
            }

            Reason::Rewritten { vreg, reg } => format!("{} is written as {}.", virt(vreg), phys(reg)),
            Reason::IdentityCopy { reg: same, kept_as_kill: false } => {
                format!("The copy from {} to itself goes.", reg(same))
            }
            Reason::IdentityCopy { reg: same, .. } => {
                format!(
                    "The copy from {} to itself becomes a KILL, which keeps what it says about liveness.",
                    reg(same)
                )
            }
        }
    }
}
