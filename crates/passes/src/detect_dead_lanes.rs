//! `detect-dead-lanes`: marks `dead` the defs of which no lane is used, and `undef` the reads that carry nothing.

use lanescope_analysis::{LaneFlow, LaneUse};
use lanescope_mir::{Function, InstId, Reg, RegFlags, VReg};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_target::{LaneMask, SubReg};

pub static PASS: Pass = Pass {
    name: "detect-dead-lanes",
    other_names: &["DetectDeadLanesPass", "Detect Dead Lanes"],
    summary: "Follows lanes through copies and tuples, and marks those that are never used or never defined.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::Ssa,
    preserves: Preserves::EVERYTHING,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let function = &mut snapshot.function;
    let mut worth_a_sweep = context.machine.sub_reg_liveness;
    while std::mem::take(&mut worth_a_sweep) {
        let flow = LaneFlow::new(function);
        for id in function.all_insts().collect::<Vec<_>>() {
            for index in 0..function[id].operands.len() {
                let Some((flag, reason)) = verdict(function, &flow, id, index, &mut worth_a_sweep) else { continue };
                function.edit(id, |inst| inst.reg_mut(index).flags |= flag);
                context.decide(id, || reason)?;
            }
        }
    }
    Ok(())
}

/// The flag that an operand lacks. Sets `frees_more` if that flag may show further lanes to be unused.
fn verdict(
    function: &Function,
    flow: &LaneFlow,
    id: InstId,
    index: usize,
    frees_more: &mut bool,
) -> Option<(RegFlags, DeadLanes)> {
    let operand = function[id].reg_at(index)?;
    let vreg = operand.reg.virt()?;
    let lanes = flow.of(vreg);
    if operand.is_def() {
        return (lanes.used.is_empty() && !operand.is_dead())
            .then_some((RegFlags::DEAD, DeadLanes::NoLaneUsed { vreg }));
    }
    if !operand.reads() {
        return None;
    }
    let read = function.target.lanes(operand.sub);
    let feeds_nothing = flow.feeds_nothing(function, id, index);
    let carries_nothing = !(lanes.defined & lanes.used).overlaps(read);
    *frees_more |= !carries_nothing && feeds_nothing == Some(true);
    match feeds_nothing {
        Some(_) => Some((
            RegFlags::UNDEF,
            DeadLanes::FeedsUnusedLanes { source: operand.reg, result: function[id].reg(0).reg },
        )),
        None => carries_nothing
            .then_some((RegFlags::UNDEF, DeadLanes::ReadsUndefinedLanes { vreg, part: operand.sub, lanes })),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum DeadLanes {
    NoLaneUsed { vreg: VReg },
    ReadsUndefinedLanes { vreg: VReg, part: SubReg, lanes: LaneUse },
    FeedsUnusedLanes { source: Reg, result: Reg },
}

impl Reason for DeadLanes {
    fn kind(&self) -> &'static str {
        match self {
            Self::NoLaneUsed { .. } => "dead",
            Self::ReadsUndefinedLanes { .. } | Self::FeedsUnusedLanes { .. } => "undef",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::NoLaneUsed { vreg } => vec![vreg.into()],
            Self::ReadsUndefinedLanes { vreg, .. } => vec![vreg.into()],
            Self::FeedsUnusedLanes { source, result } => vec![source, result],
        }
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let reg = |reg: Reg| function.reg_text(reg);
        let virt = |vreg: VReg| function.reg_text(vreg);
        let lanes_of = |vreg: VReg, lanes: LaneMask| function.target.describe_lanes(function.class(vreg), lanes);
        match *self {
            Self::NoLaneUsed { vreg } => format!("No lane of {} is ever used, so its def is dead.", virt(vreg)),
            Self::ReadsUndefinedLanes { vreg, part, lanes } => format!(
                "{opcode} reads {} as undef: it has {} defined and {} used, and this read covers no lane that is both.",
                function.part_text(vreg, part),
                lanes_of(vreg, lanes.defined),
                lanes_of(vreg, lanes.used)
            ),
            Self::FeedsUnusedLanes { source, result } => {
                format!(
                    "{} only feeds lanes of {} that nothing uses, so it is read as undef.",
                    reg(source),
                    reg(result)
                )
            }
        }
    }
}
