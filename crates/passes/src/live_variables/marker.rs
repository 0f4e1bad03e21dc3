//! Finds the blocks in which one virtual register is live, and marks where it ends. This needs no slot indexes.

use cranelift_entity::SecondaryMap;
use lanescope_mir::{BlockId, Function, InstId, RegFlags, RegOperand, VReg};

/// For each fact about a block, the last register that it was true of. So nothing is cleared between registers.
#[derive(Clone, Copy, Default)]
struct BlockFacts {
    writes: Option<VReg>,
    live_in: Option<VReg>,
    live_out: Option<VReg>,
}

#[derive(Clone, Copy)]
struct Mention {
    order: u32,
    id: InstId,
    block: BlockId,
    index: usize,
    operand: RegOperand,
    /// A PHI reads at the end of a predecessor, and not where it stands.
    reads_here: bool,
}

pub struct Marker {
    order: SecondaryMap<InstId, u32>,
    blocks: SecondaryMap<BlockId, BlockFacts>,
    /// Those of the register last traced, in the order of the code.
    mentions: Vec<Mention>,
    /// The blocks that it has been found to be live out of, and that are yet to be looked at.
    pending: Vec<BlockId>,
}

impl Marker {
    /// Holds until an instruction is added or moved.
    pub fn new(function: &Function) -> Self {
        let mut order = SecondaryMap::new();
        order.resize(function.inst_capacity());
        function.all_insts().zip(0..).for_each(|(id, position)| order[id] = position);
        let mut blocks = SecondaryMap::new();
        blocks.resize(function.block_capacity());
        Self { order, blocks, mentions: Vec::new(), pending: Vec::new() }
    }

    pub fn trace(&mut self, function: &Function, vreg: VReg) {
        self.mentions.clear();
        for (id, index, &operand) in function.operands_of(vreg) {
            let (inst, block) = (&function[id], function.block_of(id));
            if inst.is_phi() && operand.reads() {
                self.pending.extend(inst.operands[index + 1].block());
            }
            let reads_here = operand.reads() && !inst.is_phi();
            self.mentions.push(Mention { order: self.order[id], id, block, index, operand, reads_here });
        }
        // Within an instruction, the reads come before the writes.
        self.mentions.sort_unstable_by_key(|mention| (mention.order, mention.operand.is_def(), mention.index));
        for at in 0..self.mentions.len() {
            let Mention { block, operand, reads_here, .. } = self.mentions[at];
            if reads_here && self.blocks[block].writes != Some(vreg) {
                self.make_live_in(function, vreg, block);
            }
            if operand.is_def() {
                self.blocks[block].writes = Some(vreg);
            }
        }
        while let Some(block) = self.pending.pop() {
            self.blocks[block].live_out = Some(vreg);
            if self.blocks[block].writes != Some(vreg) {
                self.make_live_in(function, vreg, block);
            }
        }
    }

    fn make_live_in(&mut self, function: &Function, vreg: VReg, block: BlockId) {
        if self.blocks[block].live_in.replace(vreg) != Some(vreg) {
            for &from in function[block].predecessors() {
                if self.blocks[from].live_out != Some(vreg) {
                    self.pending.push(from);
                }
            }
        }
    }

    /// For the register last traced. Being read by a PHI of `block` does not count.
    pub fn is_live_in(&self, vreg: VReg, block: BlockId) -> bool {
        self.blocks[block].live_in == Some(vreg)
    }

    /// For the register last traced: whether `block` writes it and does not pass it on.
    pub fn stays_within(&self, vreg: VReg, block: BlockId) -> bool {
        self.blocks[block].writes == Some(vreg) && self.blocks[block].live_out != Some(vreg)
    }

    /// Sets the `killed` and `dead` flags of `vreg`, which must not have been traced before. Returns the first
    /// instruction at which it ends, and the number of last reads.
    pub fn mark(&mut self, function: &mut Function, vreg: VReg) -> Option<(InstId, usize)> {
        self.trace(function, vreg);
        let (mut first, mut kills) = (None, 0);
        for in_block in self.mentions.chunk_by(|a, b| a.block == b.block).rev() {
            let mut is_live = self.blocks[in_block[0].block].live_out == Some(vreg);
            for in_inst in in_block.chunk_by(|a, b| a.id == b.id).rev() {
                let writes = in_inst.iter().any(|mention| mention.operand.is_def());
                let reader = in_inst.iter().find(|mention| mention.reads_here);
                let killer = reader.filter(|reader| reader.operand.is_use() && (writes || !is_live));
                for mention in in_inst {
                    let mut flags = mention.operand.flags;
                    flags.set(RegFlags::KILL, killer.is_some_and(|killer| killer.index == mention.index));
                    flags.set(RegFlags::DEAD, mention.operand.is_def() && !is_live);
                    if flags != mention.operand.flags {
                        function.set_operand_flags(mention.id, mention.index, flags);
                    }
                }
                if killer.is_some() || (writes && !is_live) {
                    first = Some(in_inst[0].id);
                }
                kills += usize::from(killer.is_some());
                is_live = reader.is_some() || (is_live && !writes);
            }
        }
        Some((first?, kills))
    }
}
