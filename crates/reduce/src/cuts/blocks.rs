//! Cuts of blocks and edges.

use lanescope_analysis::Dominators;
use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, Inst, Position};
use lanescope_target::OpcodeFlags;

pub fn drop_unread_live_ins(function: &mut Function, block: BlockId) {
    let is_read = |reg| {
        let mut sources = function.all_insts().flat_map(|id| function[id].uses());
        sources.any(|source| source.reg.phys().is_some_and(|read| function.target.overlap(reg, read)))
    };
    function[block].live_ins = function[block].live_ins.iter().copied().filter(|&(reg, _)| is_read(reg)).collect();
}

fn remove_edge(function: &mut Function, from: BlockId, to: BlockId) {
    function.remove_phi_inputs(from, to);
    function.remove_edge(from, to);
}

pub fn is_branch(inst: &Inst) -> bool {
    inst.has(OpcodeFlags::BRANCH)
        || inst.is_terminator() && inst.operands.iter().any(|operand| operand.block().is_some())
}

fn remove_branches(function: &mut Function, block: BlockId) {
    for id in function.terminators(block).filter(|&id| is_branch(&function[id])).collect::<Vec<_>>() {
        function.remove(id);
    }
}

pub fn keep_successor(function: &mut Function, machine: &Machine, block: BlockId, kept: Option<BlockId>) {
    let jumps = kept.filter(|&kept| function.block_after(block) != Some(kept));
    if jumps.is_some_and(|to| machine.hooks.jump(&function.target, to).is_none()) {
        return;
    }
    remove_branches(function, block);
    function[block]
        .successors()
        .filter(|&to| Some(to) != kept)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|to| remove_edge(function, block, to));
    jumps.into_iter().for_each(|to| machine.append_jump(function, block, to));
}

pub fn only_predecessor(function: &Function, block: BlockId) -> Option<BlockId> {
    let &[from] = function[block].predecessors() else { return None };
    (from != block && function[from].successors().len() == 1 && function.blocks()[0] != block).then_some(from)
}

pub fn join_to_predecessor(function: &mut Function, machine: &Machine, block: BlockId) {
    let Some(from) = only_predecessor(function, block) else { return };
    let falls_into = function.block_after(block);
    remove_branches(function, from);
    for id in function.insts(block).collect::<Vec<_>>() {
        if function[id].is_phi() {
            let copy = Inst::copy(&function.target, *function[id].reg(0), *function[id].reg(1));
            function.edit(id, |phi| *phi = copy);
        }
        function.move_to(id, Position::end_of(from));
    }
    for edge in function[block].edges().to_vec() {
        for phi in function.phis(edge.block).collect::<Vec<_>>() {
            function.edit(phi, |phi| {
                phi.operands
                    .iter_mut()
                    .filter(|operand| operand.block() == Some(block))
                    .for_each(|operand| operand.set_block(from))
            });
        }
        function.add_edge(from, edge.block, edge.probability);
    }
    function.remove_block(block);
    machine.fit_branches_to_layout(function, from, falls_into);
}

pub fn remove_unreachable_blocks(function: &mut Function) {
    let dominators = Dominators::new(function);
    for block in function.blocks().to_vec().into_iter().filter(|&block| !dominators.is_reachable(block)) {
        function[block].successors().collect::<Vec<_>>().into_iter().for_each(|to| remove_edge(function, block, to));
        function.remove_block(block);
    }
}
