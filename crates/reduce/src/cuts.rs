//! The ways to make a function smaller. Each mends what it can, and the verifier has the last word.

use lanescope_analysis::Dominators;
use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, Inst, InstId, Position, Reg, RegFlags, RegOperand};
use lanescope_target::{Opcode, OpcodeFlags};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// A block loses its branches and successors, and whatever only it led to goes too.
    EndHere,
    /// A block keeps only its successor with this number, counted from the last.
    KeepSuccessor(usize),
    /// An instruction goes, and an `IMPLICIT_DEF` stands in for each result that is still read.
    Instruction,
    /// An instruction whose results nothing reads goes.
    Unused,
    /// The readers of a copy's result read its source.
    Copy,
    /// An `IMPLICIT_DEF` goes, and its readers get `undef`.
    ImplicitDef,
    /// A block is joined to its only predecessor.
    Boundary,
    /// An instruction loses the implicit operands that its opcode does not demand, and its annotations.
    Extras,
    /// A block loses the live-ins that nothing mentions.
    LiveIns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Block(BlockId),
    Inst(InstId),
}

/// Each accepted cut lowers this, so reducing comes to an end.
pub fn weight(function: &Function) -> usize {
    let of_inst = |inst: &Inst| {
        inst.operands.len()
            + inst.annotations.len()
            + if inst.is_implicit_def() { 1 } else { 8 * inst.operands.len() + 2 }
    };
    let of_block = |&block: &BlockId| 20 * (1 + function[block].successors().len()) + function[block].live_ins.len();
    function.all_insts().map(|id| of_inst(&function[id])).sum::<usize>()
        + function.blocks().iter().map(of_block).sum::<usize>()
}

impl Cut {
    pub const ALL: [Self; 10] = [
        Self::EndHere,
        Self::KeepSuccessor(0),
        Self::KeepSuccessor(1),
        Self::Instruction,
        Self::Unused,
        Self::Copy,
        Self::ImplicitDef,
        Self::Boundary,
        Self::Extras,
        Self::LiveIns,
    ];

    pub fn places(self, function: &Function) -> Vec<Place> {
        let blocks = |test: &dyn Fn(BlockId) -> bool| {
            function.blocks().iter().copied().filter(|&block| test(block)).map(Place::Block).collect()
        };
        let insts = |test: &dyn Fn(InstId, &Inst) -> bool| {
            function.all_insts().filter(|&id| test(id, &function[id])).map(Place::Inst).collect()
        };
        match self {
            Self::EndHere => blocks(&|block| function[block].successors().len() > 0),
            Self::KeepSuccessor(_) => blocks(&|block| function[block].successors().len() > 1),
            Self::Boundary => blocks(&|block| only_predecessor(function, block).is_some()),
            Self::LiveIns => blocks(&|block| !function[block].live_ins.is_empty()),
            Self::Instruction => insts(&|_, inst| !is_branch(inst) && !inst.is_implicit_def()),
            Self::Unused => insts(&|id, inst| {
                (inst.is_phi() || inst.is_debug() || inst.is_removable() || is_spill(function, inst))
                    && is_unused(function, id)
            }),
            Self::Copy => insts(&|_, inst| inst.is_full_copy() && inst.regs().all(|operand| operand.reg.is_virt())),
            Self::ImplicitDef => insts(&|_, inst| inst.is_implicit_def()),
            Self::Extras => insts(&|_, inst| !inst.annotations.is_empty() || inst.regs().any(RegOperand::is_implicit)),
        }
    }

    pub fn apply(self, function: &mut Function, machine: &Machine, places: impl Iterator<Item = Place>) {
        for place in places {
            match place {
                Place::Block(block) if function.blocks().contains(&block) => self.at_block(function, machine, block),
                Place::Inst(id) if function.contains(id) => self.at_instruction(function, machine, id),
                _ => {}
            }
        }
        remove_unreachable_blocks(function);
    }

    fn at_block(self, function: &mut Function, machine: &Machine, block: BlockId) {
        match self {
            Self::EndHere => keep_successor(function, machine, block, None),
            Self::KeepSuccessor(number) => {
                let kept = function[block].successors().rev().nth(number);
                kept.into_iter().for_each(|kept| keep_successor(function, machine, block, Some(kept)));
            }
            Self::Boundary => join_to_predecessor(function, machine, block),
            _ => {
                let mentioned: Vec<_> = function
                    .all_insts()
                    .flat_map(|id| function[id].uses())
                    .filter_map(|source| source.reg.phys())
                    .collect();
                let target = function.target.clone();
                function[block].live_ins.retain(|&(reg, _)| mentioned.iter().any(|&read| target.overlap(reg, read)));
            }
        }
    }

    fn at_instruction(self, function: &mut Function, machine: &Machine, id: InstId) {
        let inst = function[id].clone();
        match self {
            Self::Instruction => {
                let is_read = |def: &&RegOperand| match def.reg {
                    Reg::Virt(vreg) => function.users(vreg).any(|user| user != id),
                    Reg::Phys(reg) => !def.is_dead() && !machine.is_reserved(reg),
                    Reg::None => false,
                };
                let stand_ins: Vec<_> = inst
                    .defs()
                    .filter(is_read)
                    .map(|def| RegOperand::write(def.reg).part(def.sub).with(def.flags & RegFlags::UNDEF))
                    .collect();
                let position = if inst.is_phi() {
                    function.after_phis_and_labels(function.block_of(id))
                } else {
                    function.after(id)
                };
                function.remove(id);
                for def in stand_ins {
                    function.insert(position, Inst::new(&function.target, Opcode::IMPLICIT_DEF, [def.into()]));
                }
            }
            Self::Copy => {
                let (Some(to), Some(from)) = (inst.reg(0).reg.virt(), inst.reg(1).reg.virt()) else { return };
                if function.only_def(to).is_some()
                    && function.only_def(from).is_some()
                    && function[to].kind == function[from].kind
                {
                    function.remove(id);
                    function.edit_operands_of(to, |_, operand| operand.reg = from.into());
                    function.edit_operands_of(from, |_, operand| operand.flags.remove(RegFlags::KILL));
                }
            }
            Self::ImplicitDef => {
                let only = inst.reg(0).reg.virt().filter(|&vreg| function.only_def(vreg).is_some());
                function.remove(id);
                only.into_iter().for_each(|vreg| {
                    function.edit_operands_of(vreg, |_, source| {
                        source.flags = (source.flags | RegFlags::UNDEF) - RegFlags::KILL
                    })
                });
            }
            Self::Extras => {
                let target = function.target.clone();
                let info = target.opcode(inst.opcode());
                let is_demanded = |reg| info.implicit_defs.contains(&reg) || info.implicit_uses.contains(&reg);
                let extra = inst
                    .indexed_regs()
                    .rev()
                    .filter(|(_, operand)| operand.is_implicit() && !operand.reg.phys().is_some_and(is_demanded));
                function.edit(id, |edited| {
                    edited.annotations.clear();
                    extra.for_each(|(index, _)| drop(edited.remove_operand(index)));
                });
            }
            _ if is_unused(function, id) => function.remove(id),
            _ => {}
        }
    }
}

fn is_spill(function: &Function, inst: &Inst) -> bool {
    let is_slot = |object| function.frame.get(object).is_some_and(|object| object.is_spill_slot());
    !inst.is_call() && inst.operands.iter().filter_map(|operand| operand.stack()).any(is_slot)
}

/// Whether nothing reads what `id` writes. For a slot, or a physical register that reaches the end of its block, that
/// means nothing anywhere.
fn is_unused(function: &Function, id: InstId) -> bool {
    let (inst, target) = (&function[id], &function.target);
    let is_reloaded = |slot| {
        function.all_insts().any(|other| {
            function[other].may_load() && function[other].operands.iter().any(|operand| operand.stack() == Some(slot))
        })
    };
    let is_read = |def: &RegOperand| match def.reg {
        Reg::Virt(vreg) => function.uses_of(vreg).any(|(user, _, source)| user != id && !source.is_undef()),
        Reg::Phys(reg) => {
            let reads = |other: InstId| {
                function[other]
                    .uses()
                    .any(|source| !source.is_undef() && source.reg.phys().is_some_and(|read| target.overlap(read, reg)))
            };
            let replaces = |other: InstId| {
                function[other].defs().any(|def| {
                    !def.is_implicit() && def.reg.phys().is_some_and(|written| target.includes(written, reg))
                })
            };
            match function.following(id).find(|&other| reads(other) || replaces(other)) {
                Some(other) => reads(other),
                None => function[function.block_of(id)].successors().len() > 0 && function.all_insts().any(reads),
            }
        }
        Reg::None => false,
    };
    let feeds_reload = inst.may_store() && inst.operands.iter().filter_map(|operand| operand.stack()).any(is_reloaded);
    !(feeds_reload || inst.defs().any(is_read))
}

fn remove_edge(function: &mut Function, from: BlockId, to: BlockId) {
    function.remove_phi_inputs(from, to);
    function.remove_edge(from, to);
}

fn is_branch(inst: &Inst) -> bool {
    inst.has(OpcodeFlags::BRANCH)
        || inst.is_terminator() && inst.operands.iter().any(|operand| operand.block().is_some())
}

fn remove_branches(function: &mut Function, block: BlockId) {
    for id in function.terminators(block).filter(|&id| is_branch(&function[id])).collect::<Vec<_>>() {
        function.remove(id);
    }
}

fn keep_successor(function: &mut Function, machine: &Machine, block: BlockId, kept: Option<BlockId>) {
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

fn only_predecessor(function: &Function, block: BlockId) -> Option<BlockId> {
    let &[from] = function[block].predecessors() else { return None };
    (from != block && function[from].successors().len() == 1 && function.blocks()[0] != block).then_some(from)
}

fn join_to_predecessor(function: &mut Function, machine: &Machine, block: BlockId) {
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

fn remove_unreachable_blocks(function: &mut Function) {
    let dominators = Dominators::new(function);
    for block in function.blocks().to_vec().into_iter().filter(|&block| !dominators.is_reachable(block)) {
        function[block].successors().collect::<Vec<_>>().into_iter().for_each(|to| remove_edge(function, block, to));
        function.remove_block(block);
    }
}
