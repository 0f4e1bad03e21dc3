//! Saves and restores the callee-saved scalar registers that a function writes.

use fixedbitset::FixedBitSet;
use lanescope_machine::{Machine, Named};
use lanescope_mir::{Function, Position};
use lanescope_pass::{Context, Halt, Progress};
use lanescope_target::{LaneMask, OpcodeFlags, PhysReg};

use super::lanes::Lanes;
use super::reason::ScalarSpill;
use crate::code::Code;

pub fn add(code: &mut Code, lanes: &mut Lanes, context: &mut Context) -> Progress {
    let (function, target) = (code.function(), &context.machine.target);
    // The second test finds a function that has been through this pass.
    if function.header.ir.has_keyword("naked") || function.frame.info.is_callee_saved_info_valid {
        return Ok(());
    }
    let Some(&entry) = function.blocks().first() else { return Ok(()) };
    let start = Position { block: entry, next: function.first_inst(entry) };
    let returns = |&block: &_| function.last_inst(block).is_some_and(|last| function[last].has(OpcodeFlags::RETURN));
    let exits = function.blocks().iter().copied().filter(returns);
    let mut ends: Vec<_> = exits.map(|block| function.before_terminators(block)).collect();
    let saved = to_save(function, context.machine);
    code.declare(|function| function.frame.info.is_callee_saved_info_valid = true);

    for reg in saved {
        let Some(lane) = lanes.next_for_save(code, context.machine) else {
            let name = code.function().reg_text(reg);
            return Err(Halt::failed(None, format!("no vector register is left in which to save {name}")));
        };
        let is_live_in = code.function()[entry].live_ins.iter().any(|&(live, _)| target.overlap(live, reg));
        code.declare(|function| {
            let live_ins = &mut function[entry].live_ins;
            live_ins.push((reg, LaneMask::ALL));
            live_ins.sort_by_key(|&(reg, _)| reg);
            live_ins.dedup();
        });
        let store = code.insert(start, lane.store(target, reg, !is_live_in));
        // The restores run in the opposite order.
        for end in &mut ends {
            end.next = Some(code.insert(*end, lane.load(target, reg)));
        }
        context.decide(store, || ScalarSpill::Saved { reg, lane })?;
    }
    Ok(())
}

fn to_save(function: &Function, machine: &Machine) -> Vec<PhysReg> {
    let (target, info) = (&machine.target, &function.target_info);
    if info.flag("isEntryFunction") {
        return Vec::new();
    }
    let insts = || function.all_insts().map(|id| &function[id]);
    let defs = insts().flat_map(|inst| inst.defs()).filter_map(|def| def.reg.phys());
    let mut written: FixedBitSet = defs.flat_map(|reg| target.units(reg)).map(usize::from).collect();
    // The return reads its address from here without saying so.
    if function.frame.info.has_calls {
        written.extend(target.units(target.reg_named("sgpr30_sgpr31")).map(usize::from));
    }
    let mut masks: Vec<_> = insts().flat_map(|inst| inst.masks()).collect();
    masks.dedup();
    let is_written = |reg| {
        target.units(reg).any(|unit| written.contains(unit.index()))
            || masks.iter().any(|mask| mask.clobbers(target, reg))
    };
    // The prologue looks after these two.
    let pointers = ["stackPtrOffsetReg", "frameOffsetReg"].map(|key| info.register(key));
    let scalars = target.members(target.class_named("sgpr_32")).iter().filter(|&reg| machine.is_callee_saved(reg));
    scalars.filter(|&reg| is_written(reg) && !pointers.contains(&Some(reg))).collect()
}
