//! `livevars`: marks each last read `killed` and each unread def `dead`.

mod physical;

use lanescope_analysis::{Liveness, Slot, SlotIndexes};
use lanescope_mir::{Function, InstId, Reg, RegFlags, VReg};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};
use smallvec::SmallVec;

pub static PASS: Pass = Pass {
    name: "livevars",
    other_names: &["live-vars", "Live Variable Analysis"],
    summary: "Marks the last read of each value 'killed' and each unread def 'dead', for the next two passes.",
    role: Role::Analysis,
    in_llc: true,
    needs: Form::Ssa,
    preserves: Preserves::INTERVALS,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    // In llc too, asking for this pass alone brings that one with it.
    crate::unreachable_blocks::run(snapshot, context)?;
    let function = &mut snapshot.function;
    for block in function.blocks().to_vec() {
        physical::mark(function, context.machine, block);
    }
    let liveness = Liveness::without_lanes(function, SlotIndexes::new(function));
    for vreg in function.vregs() {
        if let Some((first, kills)) = mark_virtual(function, &liveness, vreg) {
            context.decide(first, || Marking::KillsMarked { vreg, kills })?;
        }
    }
    snapshot.knows_kills = true;
    Ok(())
}

/// Returns the first instruction at which `vreg` ends, and the number of last reads.
pub(crate) fn mark_virtual(function: &mut Function, liveness: &Liveness, vreg: VReg) -> Option<(InstId, usize)> {
    let (mut first, mut kills, mut last_killer) = (None::<(Slot, InstId)>, 0, None);
    let mut changes = SmallVec::<[(InstId, usize, RegFlags); 4]>::new();
    for (id, index, operand) in function.operands_of(vreg) {
        let slot = liveness.slots.of(id);
        let seen = liveness[vreg].main.at(slot);
        let is_last_read = seen.killed && operand.is_use() && operand.reads() && !function[id].is_phi();
        let is_killer = is_last_read && last_killer.replace(id) != Some(id);
        let mut flags = operand.flags;
        flags.set(RegFlags::KILL, is_killer);
        flags.set(RegFlags::DEAD, operand.is_def() && seen.is_dead_def());
        changes.extend((flags != operand.flags).then_some((id, index, flags)));
        kills += usize::from(is_killer);
        if (is_killer || seen.is_dead_def()) && first.is_none_or(|(earliest, _)| slot < earliest) {
            first = Some((slot, id));
        }
    }
    changes.into_iter().for_each(|(id, index, flags)| function.set_operand_flags(id, index, flags));
    Some((first?.1, kills))
}

#[derive(Clone, Debug, PartialEq)]
pub enum Marking {
    KillsMarked { vreg: VReg, kills: usize },
}

impl Reason for Marking {
    fn kind(&self) -> &'static str {
        if matches!(self, Self::KillsMarked { kills: 0, .. }) { "dead" } else { "kill" }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::KillsMarked { vreg, .. } => vec![vreg.into()],
        }
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let virt = |vreg: VReg| function.reg_text(vreg);
        match *self {
            Self::KillsMarked { vreg, kills: 0 } => format!("Nothing reads {}, so its def is dead.", virt(vreg)),
            Self::KillsMarked { vreg, kills: 1 } => format!("{opcode} is the last to read {}.", virt(vreg)),
            Self::KillsMarked { vreg, kills } => format!("{} has a last read on each of {kills} paths.", virt(vreg)),
        }
    }
}
