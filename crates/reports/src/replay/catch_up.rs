//! Takes a result of our passes past the passes that we lack, by making their changes as a dump shows them.
//!
//! The result keeps what no dump has: the order of each register's operands, and the intervals as they were patched.
//! The interval of a register whose defs or last reads have been replaced is computed afresh, when it is renumbered.

use std::collections::VecDeque;

use lanescope_driver::Version;
use lanescope_mir::{Function, Inst, InstId, Operand, Position, VReg, VRegName};
use lanescope_pass::Snapshot;
use rustc_hash::FxHashMap;

use crate::difference::{all_real_insts, correspondence, key, real_insts};

/// If more than one instruction in so many is new, too little of our result would be left.
const SHARE_OF_NEW: usize = 4;

/// Our result with the dump's instructions, names and flags. Nothing if the passes since have changed the blocks, or
/// much of the code.
pub fn catch_up(ours: &Version, dump: &Function) -> Option<Version> {
    let mut snapshot = Snapshot::clone(&ours.snapshot);
    if correspondence(&snapshot.function, dump).is_err() {
        // Before there are intervals, the analyses that a snapshot keeps would not follow new instructions.
        let most_new = if snapshot.slots.is_some() { dump.all_insts().count() / SHARE_OF_NEW } else { 0 };
        copy_changes(&mut snapshot.function, dump, most_new)?;
    }
    let function = &mut snapshot.function;
    let names = correspondence(function, dump).ok()?;
    function.rename_vregs(names.into_iter().map(|(own, other)| (own, dump[other].name.clone())));
    for (own, other) in all_real_insts(function).into_iter().zip(all_real_insts(dump)) {
        copy_flags(function, own, &dump[other]);
    }
    Some(Version::made(snapshot, ours.machine.clone(), ours.lineage))
}

/// Moves, adds and removes instructions within each block, until it has the dump's.
fn copy_changes(function: &mut Function, dump: &Function, mut most_new: usize) -> Option<()> {
    if function.blocks().len() != dump.blocks().len() {
        return None;
    }
    let used = function.vregs().filter(|&vreg| !function.is_unused(vreg));
    let mut named: FxHashMap<_, _> = used.map(|vreg| (function[vreg].name.clone(), vreg)).collect();
    for (block, &model) in function.blocks().to_vec().into_iter().zip(dump.blocks()) {
        let mut alike: FxHashMap<_, VecDeque<InstId>> = FxHashMap::default();
        real_insts(function, block).for_each(|id| alike.entry(key(function, id)).or_default().push_back(id));
        for wanted in real_insts(dump, model) {
            if let Some(id) = alike.get_mut(&key(dump, wanted)).and_then(VecDeque::pop_front) {
                function.move_to(id, Position::end_of(block));
                copy_flags(function, id, &dump[wanted]);
            } else {
                most_new = most_new.checked_sub(1)?;
                let inst = translated(function, &mut named, dump, wanted)?;
                function.insert(Position::end_of(block), inst);
            }
        }
        let mut left_over: Vec<_> = alike.into_values().flatten().collect();
        left_over.sort_unstable();
        left_over.into_iter().for_each(|id| function.remove(id));
    }
    Some(())
}

/// An instruction of the dump with the registers and blocks of `function`, which gets the registers that it lacks.
fn translated(
    function: &mut Function,
    named: &mut FxHashMap<VRegName, VReg>,
    dump: &Function,
    id: InstId,
) -> Option<Inst> {
    let mut inst = dump[id].clone();
    for operand in inst.regs_mut() {
        let Some(theirs) = operand.reg.virt() else { continue };
        let (name, class) = (&dump[theirs].name, dump[theirs].class()?);
        let ours = *named.entry(name.clone()).or_insert_with(|| function.new_vreg(class));
        function.rename_vregs([(ours, name.clone())]);
        function.set_class(ours, class);
        operand.reg = ours.into();
    }
    for operand in &mut inst.operands {
        if let Operand::Block(block) = operand {
            *block = function.blocks()[dump.block_position(*block)];
        }
    }
    Some(inst)
}

fn copy_flags(function: &mut Function, id: InstId, model: &Inst) {
    for (index, operand) in model.indexed_regs() {
        if function[id].reg_at(index).is_some_and(|own| own.flags != operand.flags) {
            function.set_operand_flags(id, index, operand.flags);
        }
    }
}
