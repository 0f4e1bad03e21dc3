//! The ways to make a function smaller. Each mends what it can, and the verifier has the last word.

mod blocks;
mod instructions;

use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, Inst, InstId, RegOperand};
use lanescope_target::Opcode;

use blocks::{is_branch, only_predecessor};
use instructions::{is_bound_to_header, is_spill, is_unused, result};

/// Whether cuts may leave operands undefined, and the function without its return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    /// The result is the smallest.
    Allowed,
    /// The result can more likely be run.
    Avoided,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// A block loses its branches and successors, and whatever only it led to goes too.
    EndHere,
    /// A block keeps only its successor with this number, counted from the last.
    KeepSuccessor(usize),
    /// An instruction goes, and an `IMPLICIT_DEF` stands in for each result that is still read.
    Instruction,
    /// An instruction goes, and the readers of what it updated get the value from before.
    Delete,
    /// An instruction goes, and one of its sources stands in for its result.
    ReuseSource,
    /// An instruction goes, and the function's first register of a fitting class stands in for its result.
    ReuseEarliest,
    /// A bundle loses its header, and its members stand alone.
    Unbundle,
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
    /// In the order in which they are tried. A pair gets only those that do the same to both its functions.
    pub fn all(undefined: Undefined, is_for_pair: bool) -> Vec<Self> {
        let mut cuts = vec![
            Self::EndHere,
            Self::KeepSuccessor(0),
            Self::KeepSuccessor(1),
            Self::Delete,
            Self::Instruction,
            Self::Unused,
            Self::Copy,
            Self::ReuseSource,
            Self::ReuseEarliest,
            Self::ImplicitDef,
            Self::Boundary,
            Self::Unbundle,
            Self::Extras,
            Self::LiveIns,
        ];
        if undefined == Undefined::Avoided {
            cuts.retain(|cut| !matches!(cut, Self::EndHere | Self::Instruction | Self::ImplicitDef));
        }
        if is_for_pair {
            cuts.retain(|cut| !matches!(cut, Self::Delete | Self::ReuseSource | Self::ReuseEarliest));
        }
        cuts
    }

    pub fn places(self, function: &Function) -> Vec<Place> {
        let blocks = |test: &dyn Fn(BlockId) -> bool| {
            function.blocks().iter().copied().filter(|&block| test(block)).map(Place::Block).collect()
        };
        let insts = |test: &dyn Fn(InstId, &Inst) -> bool| {
            let is_free = |id| self == Self::Unbundle || !is_bound_to_header(function, id);
            function.all_insts().filter(|&id| is_free(id) && test(id, &function[id])).map(Place::Inst).collect()
        };
        match self {
            Self::EndHere => blocks(&|block| function[block].successors().len() > 0),
            Self::KeepSuccessor(_) => blocks(&|block| function[block].successors().len() > 1),
            Self::Boundary => blocks(&|block| only_predecessor(function, block).is_some()),
            Self::LiveIns => blocks(&|block| !function[block].live_ins.is_empty()),
            Self::Instruction => insts(&|_, inst| !is_branch(inst) && !inst.is_implicit_def()),
            Self::Delete => insts(&|_, inst| !inst.is_terminator()),
            Self::ReuseSource | Self::ReuseEarliest => {
                insts(&|_, inst| result(inst).is_some() && !inst.is_terminator())
            }
            Self::Unbundle => insts(&|_, inst| inst.opcode() == Opcode::BUNDLE),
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
        blocks::remove_unreachable_blocks(function);
    }

    fn at_block(self, function: &mut Function, machine: &Machine, block: BlockId) {
        match self {
            Self::EndHere => blocks::keep_successor(function, machine, block, None),
            Self::KeepSuccessor(number) => {
                let kept = function[block].successors().rev().nth(number);
                if kept.is_some() {
                    blocks::keep_successor(function, machine, block, kept);
                }
            }
            Self::Boundary => blocks::join_to_predecessor(function, machine, block),
            _ => blocks::drop_unread_live_ins(function, block),
        }
    }

    fn at_instruction(self, function: &mut Function, machine: &Machine, id: InstId) {
        match self {
            Self::Instruction => instructions::replace_by_implicit_defs(function, machine, id),
            Self::Delete => instructions::delete(function, machine, id),
            Self::ReuseSource => instructions::reuse_source(function, id),
            Self::ReuseEarliest => instructions::reuse_earliest(function, id),
            Self::Copy => instructions::forward_copy(function, id),
            Self::ImplicitDef => instructions::drop_implicit_def(function, id),
            Self::Unbundle => instructions::unbundle(function, id),
            Self::Extras => instructions::drop_extras(function, id),
            _ if is_unused(function, id) => function.remove(id),
            _ => {}
        }
    }
}
