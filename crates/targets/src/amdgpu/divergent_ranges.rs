//! `si-opt-vgpr-liverange`: ends a vector register's life where no thread needs it. Matches `SIOptimizeVGPRLiveRange`.
//!
//! A wave runs both ways of a divergent branch, one after the other, so a value that only the second way reads seems to
//! live through the first. But each thread takes just one, and has its own lane. A PHI that is `undef` after the first
//! way says so. Likewise each thread runs just one round of a waterfall loop.
//!
//! ```text
//! bb.2:
//!   %9 = PHI %1, %bb.0, undef %10, %bb.1
//!   SI_ELSE ...
//! bb.3:
//!   USE %9
//! ```

use lanescope_analysis::{Dominators, Loops};
use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Position, Reg, RegFlags, RegOperand, VReg};
use lanescope_pass::words::label;
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_passes::live_variables::{self, Marker};
use lanescope_target::Opcode;
use rustc_hash::FxHashSet;

use super::is_scalar;

pub static PASS: Pass = Pass {
    name: "si-opt-vgpr-liverange",
    other_names: &["SIOptimizeVGPRLiveRangePass", "SI Optimize VGPR LiveRange"],
    summary: "Lets a vector register die in the first way of a divergent branch, although the second way reads it.",
    role: Role::Optimization,
    in_llc: true,
    needs: Form::Ssa,
    preserves: Preserves::CONTROL_FLOW,
    run,
};

/// LLVM's set of registers keeps them in the order found up to this size, and sorted beyond it.
const SMALL_SET: usize = 8;

/// Blocks in which a thread runs at most once, and the values that it needs only if it does.
struct Region {
    /// The block that gets the PHIs.
    head: BlockId,
    /// The predecessors of `head` on which those are undefined.
    undefined_from: Vec<BlockId>,
    blocks: Vec<BlockId>,
    /// The block whose PHIs read from the region.
    exit: Option<BlockId>,
    values: Vec<VReg>,
}

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    if !snapshot.knows_kills {
        (live_variables::PASS.run)(snapshot, context)?;
    }
    let (function, control_flow) = (&mut snapshot.function, &snapshot.control_flow);
    let (dominators, loops) = (control_flow.dominators(function), control_flow.loops(function));
    let mut changed = Vec::new();
    let branches: Vec<_> = function.blocks().iter().flat_map(|&block| function.terminators(block)).collect();
    for id in branches {
        let region = match function.opcode_name(id) {
            "SI_IF" => second_way(function, dominators, loops, id),
            "SI_WATERFALL_LOOP" => waterfall_loop(function, id),
            _ => None,
        };
        let Some(region) = region else { continue };
        for &old in &region.values {
            let (phi, new) = region.rename(function, old);
            changed.extend([old, new]);
            context.decide(phi, || Shortened { old, new, head: region.head, is_loop: region.exit.is_none() })?;
        }
    }
    if !changed.is_empty() {
        changed.sort_unstable();
        changed.dedup();
        let mut marker = Marker::new(function);
        changed.into_iter().for_each(|vreg| _ = marker.mark(function, vreg));
    }
    Ok(())
}

fn second_way(function: &Function, dominators: &Dominators, loops: &Loops, branch: InstId) -> Option<Region> {
    let (top, head) = (function.block_of(branch), function[branch].operands[2].block()?);
    let switch = function.terminators(head).find(|&id| function.opcode_name(id) == "SI_ELSE")?;
    let exit = function[switch].operands[2].block()?;
    if head == exit || !dominators.dominates(top, head) || !dominators.dominates(head, exit) {
        return None;
    }
    let (mut blocks, mut seen, mut next) = (vec![exit], FxHashSet::from_iter([head, exit]), 0);
    while let Some(&block) = blocks.get(next) {
        blocks.extend(function[block].predecessors().iter().filter(|&&from| seen.insert(from)));
        next += 1;
    }
    blocks.remove(0);

    let inside = blocks.iter().flat_map(|&block| function.insts(block)).flat_map(|id| vector_reads(function, id));
    let inputs = function.phis(exit).flat_map(|id| vector_reads(function, id));
    let leaving = inputs.filter(|&(id, index, _)| edge_of(function, id, index) != Some(head));
    let mut values = distinct(inside.chain(leaving));
    values.retain(|&vreg| {
        let def = function.only_def(vreg).map(|def| function.block_of(def));
        def.is_some_and(|def| dominators.dominates(def, top) && loops.innermost(def) == loops.innermost(top))
            && !is_live_into(function, vreg, exit)
    });
    if values.len() > SMALL_SET {
        values.sort_unstable();
    }
    let is_read_after_first_way = |(id, index, _): (InstId, usize, _)| {
        let (block, from) = (function.block_of(id), edge_of(function, id, index));
        (block == head && from != Some(top)) || (block == exit && from.is_none_or(|from| from == head))
    };
    values.retain(|&vreg| !function.uses_of(vreg).filter(|(.., operand)| operand.reads()).any(is_read_after_first_way));
    let undefined_from = function[head].predecessors().iter().copied().filter(|&from| from != top).collect();
    Some(Region { head, undefined_from, blocks, exit: Some(exit), values })
}

fn waterfall_loop(function: &Function, branch: InstId) -> Option<Region> {
    let (head, last) = (function[branch].operands[0].block()?, function.block_of(branch));
    let (mut blocks, mut block) = (vec![head], head);
    while block != last {
        let entries = if block == head { 2 } else { 1 };
        if function[block].predecessors().len() != entries || function[block].successors().len() != 1 {
            return None;
        }
        block = function[block].successors().next().filter(|&next| next != head)?;
        blocks.push(block);
    }
    let insts = blocks.iter().flat_map(|&block| function.insts(block));
    let mut values = distinct(insts.flat_map(|id| vector_reads(function, id)));
    values.retain(|&vreg| {
        let mut exits = function[last].successors().filter(|next| !blocks.contains(next));
        // A PHI of the first block reads its value before the loop.
        let feeds_phi = function.users(vreg).any(|id| function[id].is_phi() && function.block_of(id) == head);
        function.only_def(vreg).is_some_and(|def| !blocks.contains(&function.block_of(def)))
            && !feeds_phi
            && !exits.any(|next| is_live_into(function, vreg, next))
    });
    Some(Region { head, undefined_from: vec![last], blocks, exit: None, values })
}

impl Region {
    /// Returns the PHI and its result, which the region then reads in place of `old`.
    fn rename(&self, function: &mut Function, old: VReg) -> (InstId, VReg) {
        let (new, undefined) = (function.new_vreg(function.class(old)), function.new_vreg(function.class(old)));
        let is_inside = |&id: &InstId| {
            let block = function.block_of(id);
            self.blocks.contains(&block) || (Some(block) == self.exit && function[id].is_phi())
        };
        let debug_values = function.mentions(old).iter().copied().filter(|&id| function[id].is_debug());
        let readers: Vec<_> = function.users_in_order(old).into_iter().chain(debug_values).filter(is_inside).collect();

        let mut operands = vec![Operand::from(RegOperand::write(new))];
        for &from in function[self.head].predecessors() {
            let is_undefined = self.undefined_from.contains(&from);
            let input = RegOperand::read(if is_undefined { undefined } else { old });
            operands.extend([input.with_if(is_undefined, RegFlags::UNDEF).into(), Operand::Block(from)]);
        }
        let position =
            Position { block: self.head, next: function.insts(self.head).find(|&id| !function[id].is_phi()) };
        let phi = function.insert(position, Inst::new(&function.target, Opcode::PHI, operands));
        function.properties.no_phis = false;
        for id in readers {
            function.edit(id, |inst| {
                inst.regs_mut().filter(|operand| operand.is(old)).for_each(|operand| operand.reg = new.into());
            });
        }
        (phi, new)
    }
}

/// An instruction, the index of its operand, and the register there.
type Read = (InstId, usize, VReg);

fn vector_reads(function: &Function, id: InstId) -> impl Iterator<Item = Read> {
    let inst = &function[id];
    let sources = inst.indexed_regs().filter(|(_, source)| source.is_use() && source.reads() && !inst.is_debug());
    let reads = sources.filter_map(move |(index, source)| Some((id, index, source.reg.virt()?)));
    reads.filter(|&(.., vreg)| !is_scalar(function, vreg))
}

fn distinct(reads: impl Iterator<Item = Read>) -> Vec<VReg> {
    let mut seen = FxHashSet::default();
    reads.map(|(.., vreg)| vreg).filter(|&vreg| seen.insert(vreg)).collect()
}

/// For an input of a PHI, the block that it comes from.
fn edge_of(function: &Function, id: InstId, index: usize) -> Option<BlockId> {
    if function[id].is_phi() { function[id].operands[index + 1].block() } else { None }
}

/// Being read by a PHI of `block` does not count.
fn is_live_into(function: &Function, vreg: VReg, block: BlockId) -> bool {
    let mut seen: FxHashSet<_> = function.defs_of(vreg).map(|(id, ..)| function.block_of(id)).collect();
    let reads = function.uses_of(vreg).filter(|(.., operand)| operand.reads());
    let mut pending: Vec<_> =
        reads.map(|(id, index, _)| edge_of(function, id, index).unwrap_or(function.block_of(id))).collect();
    while let Some(current) = pending.pop() {
        if seen.insert(current) {
            if current == block {
                return true;
            }
            pending.extend(function[current].predecessors());
        }
    }
    false
}

#[derive(Debug)]
struct Shortened {
    old: VReg,
    new: VReg,
    head: BlockId,
    is_loop: bool,
}

impl Reason for Shortened {
    fn kind(&self) -> &'static str {
        "split"
    }

    fn regs(&self) -> Vec<Reg> {
        vec![self.old.into(), self.new.into()]
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        let (old, new, head) = (function.reg_text(self.old), function.reg_text(self.new), label(function, self.head));
        if self.is_loop {
            format!("No thread needs {old} after its own round of the loop at {head}, which reads {new} instead.")
        } else {
            format!(
                "No thread that took the first way needs {old} after {head}, so the second way reads {new} instead."
            )
        }
    }

    fn lineage(&self) -> Option<(VReg, &[VReg])> {
        Some((self.old, std::slice::from_ref(&self.new)))
    }
}
