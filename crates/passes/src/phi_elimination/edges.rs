//! Chooses the critical edges that get a block of their own for the PHI copies.
//!
//! A copy before a branch runs on every path out of the block. That is harmless if the copy is the last read of its
//! source, since the coalescer will remove it. It is not if the source lives on.

use lanescope_analysis::Loops;
use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, Operand, VReg};
use lanescope_pass::{Context, ControlFlow, Progress};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::reason::PhiElimination;
use super::{Input, inputs};
use crate::live_variables::Marker;

pub(super) fn split_where_useful(
    function: &mut Function,
    control_flow: &ControlFlow,
    knows_loops: bool,
    context: &mut Context,
) -> Progress {
    let is_critical =
        |&block: &BlockId| function[block].predecessors().iter().any(|&from| function[from].edges().len() > 1);
    let joins: Vec<_> = function
        .blocks()
        .iter()
        .copied()
        .filter(|&block| function.phis(block).next().is_some())
        .filter(is_critical)
        .collect();
    if joins.is_empty() {
        return Ok(());
    }
    let phis = joins.iter().flat_map(|&block| function.phis(block));
    let mut sources: Vec<_> =
        phis.flat_map(|phi| inputs(&function[phi])).map(|input| (input.vreg, input.from)).collect();
    sources.sort_unstable();
    sources.dedup();
    let (mut marker, mut lives_on, mut seems_live) =
        (Marker::new(function), FxHashMap::default(), FxHashSet::default());
    for of_one in sources.chunk_by(|a, b| a.0 == b.0) {
        let vreg = of_one[0].0;
        marker.trace(function, vreg);
        for &(_, from) in of_one {
            lives_on
                .insert((vreg, from), function[from].successors().filter(|&to| marker.is_live_in(vreg, to)).collect());
            if function[from].successors().any(|to| marker.stays_within(vreg, to)) {
                seems_live.insert((vreg, from));
            }
        }
    }
    let loops = if knows_loops { control_flow.loops(function).clone() } else { Loops::default() };
    let splits_all = context.machine.options.switch("phi-elim-split-all-critical-edges") == Some(true);
    let mut edges = Edges { lives_on, loops, seems_live, splits_all };

    for to in joins {
        for phi in function.phis(to).collect::<Vec<_>>() {
            for input in inputs(&function[phi]).collect::<Vec<_>>() {
                let Some(leaves_loop) = edges.is_worth_splitting(function, input, to) else { continue };
                let Some(between) = split(function, context.machine, input.from, to) else { continue };
                edges.loops.add_edge_block(between, input.from, to);
                let moved =
                    function.phis(to).flat_map(|phi| inputs(&function[phi])).filter(|moved| moved.from == between);
                edges.seems_live.extend(moved.map(|moved| (moved.vreg, input.from)));
                context.decide(phi, || PhiElimination::EdgeSplit {
                    from: input.from,
                    to,
                    between,
                    vreg: input.vreg,
                    leaves_loop,
                })?;
            }
        }
    }
    Ok(())
}

struct Edges {
    /// For each input and its block, the successors that it was live into before any edge was split.
    lives_on: FxHashMap<(VReg, BlockId), SmallVec<[BlockId; 2]>>,
    loops: Loops,
    /// The other inputs that count as live out of their block. Some are now live into a new block. Others are `undef`,
    /// and start and end in a successor, which `LiveVariables::isLiveOut` takes for being live into that.
    seems_live: FxHashSet<(VReg, BlockId)>,
    /// Even back edges, and those on which the copy stays anyway.
    splits_all: bool,
}

impl Edges {
    /// If so, whether the reason is that the edge leaves a loop.
    fn is_worth_splitting(&self, function: &Function, Input { vreg, from, .. }: Input, to: BlockId) -> Option<bool> {
        let (from_loop, to_loop) = (self.loops.innermost(from), self.loops.innermost(to));
        // A block on a back edge would put a second jump into the loop.
        let is_back_edge = !self.splits_all && (from == to || (self.loops.is_header(to) && from_loop == to_loop));
        let live_into = self.lives_on.get(&(vreg, from))?;
        let lives_on = !live_into.is_empty() || self.seems_live.contains(&(vreg, from));
        // A PHI may name a block twice, and then the edge may have been split for the first mention.
        let is_critical = function[from].edges().len() > 1 && function[from].has_successor(to);
        if !is_critical || is_back_edge || !lives_on {
            return None;
        }
        // If it is live in `to` as well, the copy stays wherever it is put, and only its frequency matters.
        let stays_anyway = live_into.contains(&to);
        let leaves_loop = from_loop.is_some_and(|id| !self.loops.contains(id, to));
        (!stays_anyway || leaves_loop || self.splits_all).then_some(stays_anyway && leaves_loop)
    }
}

/// The jump table that `block` alone jumps through.
fn own_jump_table(function: &Function, machine: &Machine, block: BlockId) -> Option<u32> {
    let table_of = |block| machine.hooks.jump_table_of(function, &function[function.terminators(block).next()?]);
    let table = table_of(block)?;
    let entry = *function.jump_tables.iter().find(|listed| listed.id == table)?.blocks.first()?;
    let jumps_otherwise =
        |other| machine.block_exit(function, other).is_some() || table_of(other).is_some_and(|own| own != table);
    function[entry].predecessors().iter().all(|&other| other == block || jumps_otherwise(other)).then_some(table)
}

/// Whether the branches of `from` can be made to reach one successor through a new block.
fn can_be_redirected(function: &Function, machine: &Machine, from: BlockId) -> bool {
    let Some(exit) = machine.block_exit_with_loop_ends(function, from) else { return false };
    // Two branches to one block are a single edge.
    exit.taken.is_none() || exit.taken != exit.jump.map(|(_, block)| block)
}

/// Matches `MachineBasicBlock::SplitCriticalEdge`.
fn split(function: &mut Function, machine: &Machine, from: BlockId, to: BlockId) -> Option<BlockId> {
    let table = own_jump_table(function, machine, from);
    let is_entered_otherwise = function[to].is_landing_pad() || function[to].is_asm_goto_target();
    if is_entered_otherwise || (table.is_none() && !can_be_redirected(function, machine, from)) {
        return None;
    }
    let fell_into = function.block_after(from);
    let between = function.add_block_after(from);
    function[between].live_ins = function[to].live_ins.clone();
    function[between].attributes =
        function[to].attributes.iter().filter(|word| word.starts_with("call-frame-size")).cloned().collect();

    function.redirect_edge(from, to, between);
    for listed in function.jump_tables.iter_mut().filter(|listed| Some(listed.id) == table) {
        listed.blocks.iter_mut().filter(|entry| **entry == to).for_each(|entry| *entry = between);
    }
    machine.fit_branches_to_layout(function, from, if fell_into == Some(to) { Some(between) } else { fell_into });
    function.add_edge(between, to, None);
    if fell_into != Some(to) {
        machine.append_jump(function, between, to);
    }
    for phi in function.phis(to).collect::<Vec<_>>() {
        function.edit(phi, |phi| {
            phi.operands
                .iter_mut()
                .filter(|operand| operand.block() == Some(from))
                .for_each(|operand| *operand = Operand::Block(between))
        });
    }
    Some(between)
}
