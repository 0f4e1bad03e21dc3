//! `si-lower-sgpr-spills`: keeps spilled scalar registers in the lanes of vector registers, and saves the callee-saved
//! ones there too. Matches `SILowerSGPRSpills`.
//!
//! ```text
//! SI_SPILL_S64_SAVE $sgpr4_sgpr5, %stack.0      %9 = SI_SPILL_S32_TO_VGPR $sgpr4, 0, %9
//!                                               %9 = SI_SPILL_S32_TO_VGPR $sgpr5, 1, %9
//! ```
//!
//! Spills go to virtual registers, which the whole-wave round then allocates. Saves go to a physical one, so that
//! unwind information can name it.

mod lanes;
mod reason;
mod saves;

use std::collections::BTreeMap;

use lanescope_analysis::Dominators;
use lanescope_mir::{Function, Inst, InstId, Operand, Position, Reg, RegFlags, RegOperand, StackRef, VReg};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Removal, Role, Snapshot};
use lanescope_target::{PhysReg, Target};

use crate::code::Code;
use lanes::{Lane, Lanes};
use reason::ScalarSpill;

pub static PASS: Pass = Pass {
    name: "si-lower-sgpr-spills",
    other_names: &["SILowerSGPRSpillsPass", "SI lower SGPR spill instructions"],
    summary: "Keeps spilled and callee-saved scalar registers in the lanes of vector registers, in place of memory.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::TwoAddress,
    preserves: Preserves::EVERYTHING,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let control_flow = snapshot.control_flow.clone();
    let dominators = control_flow.dominators(&snapshot.function);
    Code::edit_in(snapshot, context.machine, |code| {
        let mut lanes = Lanes::new(code.function());
        let function = code.function();
        let spills: Vec<_> = function.all_insts().filter(|&id| spill_of(function, id).is_some()).collect();
        saves::add(code, &mut lanes, context)?;

        let mut slots = BTreeMap::<StackRef, Vec<Lane>>::new();
        // For each new register, a point that comes before all its uses.
        let mut starts = BTreeMap::<VReg, Position>::new();
        for id in spills {
            let (operand, slot) = spill_of(code.function(), id).expect("only spills are listed");
            let reg = operand.reg.phys().expect("a listed spill is of a physical register");
            if operand.is_undef() {
                code.remove(id);
                context.decide(id, || Removal::DeadCode { reg: operand.reg })?;
                continue;
            }
            let count = words(&code.function().target, reg).len();
            let own = slots.entry(slot).or_default();
            own.resize_with(own.len().max(count), || lanes.next_for_spill(code));
            let first = expand(code, id, operand, reg, own);
            for holder in own.iter().filter_map(|lane| lane.holder.virt()) {
                let start = starts.entry(holder).or_insert(code.function().before(first));
                *start = dominating(code.function(), dominators, *start, first);
            }
            context.decide(first, || ScalarSpill::InLanes {
                reg,
                slot,
                first: own[0],
                count,
                is_load: operand.is_def(),
            })?;
        }
        for (holder, start) in starts {
            code.insert(start, Inst::implicit_def(&context.machine.target, holder));
        }
        forget_slots(code, slots.into_keys().collect());
        Ok(())
    })
}

/// The register that `id` spills or reloads, and the slot.
fn spill_of(function: &Function, id: InstId) -> Option<(RegOperand, StackRef)> {
    let name = function.opcode_name(id).strip_prefix("SI_SPILL_S")?;
    let operand = *function[id].reg_at(0).filter(|operand| operand.reg.is_phys())?;
    let slot = function[id].operands.get(1)?.stack()?;
    (name.ends_with("_SAVE") || name.ends_with("_RESTORE")).then_some((operand, slot))
}

/// The 32-bit parts of `reg`, from the lowest.
fn words(target: &Target, reg: PhysReg) -> Vec<PhysReg> {
    let parts = (0..).map_while(|number| target.sub_reg(reg, target.sub_reg_names.find(&format!("sub{number}"))?));
    let parts: Vec<_> = parts.collect();
    if parts.is_empty() { vec![reg] } else { parts }
}

/// Replaces a spill or a reload by one move for each word, and returns the first.
fn expand(code: &mut Code, id: InstId, operand: RegOperand, reg: PhysReg, lanes: &[Lane]) -> InstId {
    let (target, old) = (code.function().target.clone(), code.function()[id].clone());
    let words = words(&target, reg);
    let mut placed: Vec<InstId> = Vec::new();
    for (at, (&word, lane)) in words.iter().zip(lanes).enumerate() {
        let (is_first, is_last) = (at == 0, at + 1 == words.len());
        let kills = operand.is_kill() && is_last;
        let mut inst = if operand.is_def() { lane.load(&target, word) } else { lane.store(&target, word, kills) };
        // The tuple may be only partly defined, and the verifier has to see it as one value.
        if words.len() > 1 && is_first {
            inst.operands.push(RegOperand::write(reg).with(RegFlags::IMPLICIT).into());
        }
        if words.len() > 1 && operand.is_use() && (is_first || is_last) {
            inst.operands.push(RegOperand::read(reg).with(RegFlags::IMPLICIT).with_if(kills, RegFlags::KILL).into());
        }
        let inst = inst.located_at(&old);
        placed.push(match placed.last() {
            Some(&previous) => code.insert(code.function().after(previous), inst),
            None => code.replace(id, inst),
        });
    }
    placed[0]
}

/// A point that dominates both `start` and `id`, which comes later in the layout than every use so far.
fn dominating(function: &Function, dominators: &Dominators, start: Position, id: InstId) -> Position {
    let block = function.block_of(id);
    let ancestors = std::iter::successors(Some(start.block), |&block| dominators.parent(block));
    match ancestors.into_iter().find(|&ancestor| dominators.dominates(ancestor, block)) {
        Some(common) if common == block && (common != start.block || start == function.before_terminators(block)) => {
            function.before(id)
        }
        Some(common) if common != start.block => function.before_terminators(common),
        _ => start,
    }
}

/// The variables that debug instructions find in these slots are lost, as in `llc`.
fn forget_slots(code: &mut Code, slots: Vec<StackRef>) {
    let is_gone = |operand: &Operand| operand.stack().is_some_and(|slot| slots.binary_search(&slot).is_ok());
    let function = code.function();
    for id in function.all_insts().filter(|&id| function[id].operands.iter().any(is_gone)).collect::<Vec<_>>() {
        code.edit(id, None, |inst| {
            inst.operands
                .iter_mut()
                .filter(|operand| is_gone(operand))
                .for_each(|operand| *operand = RegOperand::read(Reg::None).into());
        });
    }
    code.declare(|function| slots.iter().for_each(|&slot| _ = function.frame.remove(slot)));
}
