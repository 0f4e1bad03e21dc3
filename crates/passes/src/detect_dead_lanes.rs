//! `detect-dead-lanes`: marks `dead` the defs of which no lane is used, and `undef` the reads that carry nothing.

use lanescope_analysis::LaneFlow;
use lanescope_mir::{Function, InstId, RegFlags};
use lanescope_step::{Context, Form, Pass, Progress, Reason, Snapshot};

pub static PASS: Pass = Pass {
    name: "detect-dead-lanes",
    summary: "Follows lanes through copies and tuples, and marks those that are never used or never defined.",
    needs: Form::Ssa,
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
                context.decide(id, reason)?;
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
) -> Option<(RegFlags, Reason)> {
    let operand = function[id].reg_at(index)?;
    let vreg = operand.reg.virt()?;
    let lanes = flow.of(vreg);
    if operand.is_def() {
        return (lanes.used.is_empty() && !operand.is_dead()).then_some((RegFlags::DEAD, Reason::NoLaneUsed { vreg }));
    }
    if !operand.reads() {
        return None;
    }
    let read = function.target.lanes(operand.sub);
    let feeds_nothing = flow.feeds_nothing(function, id, index);
    let carries_nothing = !(lanes.defined & lanes.used).overlaps(read);
    *frees_more |= !carries_nothing && feeds_nothing == Some(true);
    match feeds_nothing {
        Some(_) => {
            Some((RegFlags::UNDEF, Reason::FeedsUnusedLanes { source: operand.reg, result: function[id].reg(0).reg }))
        }
        None => {
            carries_nothing.then_some((RegFlags::UNDEF, Reason::ReadsUndefinedLanes { vreg, part: operand.sub, lanes }))
        }
    }
}
