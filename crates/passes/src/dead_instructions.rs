//! `dead-mi-elimination`: removes the instructions that have no effect but results that nothing reads.
//!
//! Going backwards removes a whole chain in one sweep. A value that only feeds itself round a loop stays, as in `llc`.

use fixedbitset::FixedBitSet;
use lanescope_mir::{BlockId, Function, Inst, InstId, Reg, RegOperand};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_target::{Opcode, Pack, RegUnit};

pub static PASS: Pass = Pass {
    name: "dead-mi-elimination",
    other_names: &["DeadMachineInstructionElimPass", "Remove dead machine instructions"],
    summary: "Removes the instructions whose results nothing reads, and which have no other effect.",
    role: Role::Optimization,
    in_llc: true,
    needs: Form::Any,
    preserves: Preserves::CONTROL_FLOW,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let function = &mut snapshot.function;
    let (target, always_live) = (function.target.clone(), context.machine.always_live(function));
    let dominators = snapshot.control_flow.dominators(function);
    let mut worth_a_sweep = true;
    while std::mem::take(&mut worth_a_sweep) {
        for &block in dominators.reverse_post_order().iter().rev() {
            let mut live_units = live_out_units(function, block);
            for id in function.insts(block).rev().filter(|&id| !function[id].is_debug()).collect::<Vec<_>>() {
                let is_needed = |def: &RegOperand| match def.reg {
                    Reg::Virt(vreg) => !def.is_dead() && function.uses_of(vreg).any(|(reader, ..)| reader != id),
                    Reg::Phys(reg) => {
                        always_live.contains(reg.index()) || target.units(reg).any(|unit| live_units[unit.index()])
                    }
                    Reg::None => false,
                };
                if function[id].defs().any(is_needed) || has_effects(function, id) {
                    step_back(&target, &function[id], !function.is_bundled(id), &mut live_units);
                    continue;
                }
                function.remove(id);
                worth_a_sweep = true;
                let result = function[id].defs().next().map(|def| def.reg);
                context.decide(id, || DeadInstruction::NeverRead { result })?;
            }
        }
    }
    Ok(())
}

fn has_effects(function: &Function, id: InstId) -> bool {
    let inst = &function[id];
    match inst.opcode() {
        // Stack colouring, which they are for, is over by now.
        Opcode::LIFETIME_START | Opcode::LIFETIME_END | Opcode::PHI => false,
        Opcode::LOCAL_ESCAPE | Opcode::FAKE_USE => true,
        // It has no result, and marks a jump for Windows' debug information.
        _ if inst.imm_at(0).is_some() && function.opcode_name(id) == "JUMP_TABLE_DEBUG_INFO" => true,
        // Too much inline asm fails to declare its effects.
        _ => inst.is_inline_asm() || !inst.is_removable() || function.is_bundled(id),
    }
}

fn live_out_units(function: &Function, block: BlockId) -> FixedBitSet {
    let (target, properties) = (&function.target, function.properties);
    let mut units = FixedBitSet::with_capacity(target.unit_count());
    // After allocation any register may cross blocks, and only tracked live-ins would say which do.
    if properties.no_vregs && !properties.tracks_liveness && function[block].successors().len() > 0 {
        units.insert_range(..);
    }
    let live_ins = function[block].successors().flat_map(|successor| &function[successor].live_ins);
    units.extend(live_ins.flat_map(|&(reg, _)| target.units(reg)).map(RegUnit::index));
    units
}

/// The members of a bundle run together, so their writes end nothing that another member reads.
fn step_back(pack: &Pack, inst: &Inst, runs_alone: bool, live_units: &mut FixedBitSet) {
    let units = |operand: &RegOperand| operand.reg.phys().into_iter().flat_map(|reg| pack.units(reg)).map(usize::from);
    if runs_alone {
        inst.defs().flat_map(units).for_each(|unit| live_units.remove(unit));
        for mask in inst.masks() {
            let is_lost = |&unit: &usize| pack.unit_roots(unit.into()).iter().all(|&root| mask.clobbers(pack, root));
            live_units.ones().filter(is_lost).collect::<Vec<_>>().into_iter().for_each(|unit| live_units.remove(unit));
        }
    }
    live_units.extend(inst.uses().filter(|operand| operand.reads()).flat_map(units));
}

#[derive(Clone, Debug, PartialEq)]
pub enum DeadInstruction {
    NeverRead { result: Option<Reg> },
}

impl Reason for DeadInstruction {
    fn kind(&self) -> &'static str {
        "erase"
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::NeverRead { result } => result.into_iter().collect(),
        }
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        match *self {
            Self::NeverRead { result: Some(result) } => {
                format!("Nothing reads {}, and {opcode} has no other effect, so it goes.", function.reg_text(result))
            }
            Self::NeverRead { result: None } => {
                format!("{opcode} has no result and no effect on the code, so it goes.")
            }
        }
    }
}
