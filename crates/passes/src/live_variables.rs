//! `livevars`: marks each last read `killed` and each unread def `dead`.

use fixedbitset::FixedBitSet;
use lanescope_analysis::{Liveness, Slot, SlotIndexes};
use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, InstId, Reg, RegFlags, RegOperand, VReg};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_target::PhysReg;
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
        mark_physical(function, context.machine, block);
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

/// Before allocation a physical register lives within a block, or is listed as a live-in.
fn mark_physical(function: &mut Function, machine: &Machine, block: BlockId) {
    let target = &machine.target;
    let tracked = |operand: &RegOperand| operand.reg.phys().filter(|&reg| !machine.is_reserved(reg));
    let units = |reg: PhysReg| target.units(reg).map(usize::from);
    let live_out = function[block].successors().flat_map(|to| &function[to].live_ins);
    let mut live = FixedBitSet::with_capacity(target.unit_count());
    live.extend(live_out.flat_map(|&(reg, _)| units(reg)));

    for id in function.insts(block).rev().collect::<Vec<_>>() {
        if function[id].is_debug() || !function[id].regs().any(|operand| tracked(operand).is_some()) {
            continue;
        }
        function.edit(id, |inst| {
            let is_unread = |live: &FixedBitSet, reg| !units(reg).any(|unit| live.contains(unit));
            for operand in inst.regs_mut().filter(|operand| operand.is_def()) {
                tracked(operand).inspect(|&reg| operand.flags.set(RegFlags::DEAD, is_unread(&live, reg)));
            }
            inst.defs().filter_map(tracked).flat_map(units).for_each(|unit| live.remove(unit));
            for operand in inst.regs_mut().filter(|operand| operand.is_use()) {
                let Some(reg) = tracked(operand) else { continue };
                operand.flags.set(RegFlags::KILL, operand.reads() && operand.tied.is_none() && is_unread(&live, reg));
                live.extend(units(reg).filter(|_| operand.reads()));
            }
        });
    }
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
