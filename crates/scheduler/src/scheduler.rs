//! Schedules one region after another, and moves each instruction as it is picked.

use lanescope_analysis::{LiveEditor, Reordering};
use lanescope_mir::{Function, Inst, InstId, IrFunction, Position, RegFlags, RegOperand};
use lanescope_pass::{Context, Progress};
use lanescope_target::OpcodeFlags;

use crate::alias::AliasAnalysis;
use crate::graph::{Dependence, Graph, NodeId, RegisterChains};
use crate::pressure::{FunctionPressure, RegionPressure};
use crate::region::{Region, regions};
use crate::strategy::{Rivals, Strategy};
use crate::timing::Costs;
use crate::{End, Pick, Subtarget};

pub struct Scheduler<'a> {
    subtarget: &'a Subtarget<'a>,
    costs: Costs<'a>,
    registers: RegisterChains,
    aliases: AliasAnalysis<'a>,
    pressure: FunctionPressure,
}

/// The instructions that are still to be picked. They keep their order between those at the top and at the bottom.
struct Unscheduled {
    /// The first and the last of their nodes.
    first: NodeId,
    last: NodeId,
    /// Where the bottom starts.
    end: Position,
}

impl<'a> Scheduler<'a> {
    pub fn new(subtarget: &'a Subtarget<'a>, function: &Function, ir: &'a IrFunction) -> Self {
        let (aliases, pressure) = (AliasAnalysis::new(ir, subtarget), FunctionPressure::new(function, subtarget));
        Self { subtarget, costs: Costs::default(), registers: RegisterChains::default(), aliases, pressure }
    }

    pub fn run(mut self, code: &mut LiveEditor, context: &mut Context) -> Progress {
        let (mut progress, mut killers) = (Ok(()), Vec::new());
        for block in code.function().blocks().to_vec() {
            let note_killer = |id, inst: &Inst| killers.extend(inst.regs().any(RegOperand::is_kill).then_some(id));
            let regions = regions(code.function(), block, self.subtarget, note_killer);
            progress =
                progress.and_then(|()| regions.iter().try_for_each(|region| self.schedule(code, region, context)));
        }
        self.drop_kill_flags(code, killers);
        progress
    }

    /// Another reader may have become the last. As in LLVM, a physical register that a moved instruction names loses its
    /// kill flags throughout the function.
    fn drop_kill_flags(&self, code: &mut LiveEditor, mut killers: Vec<InstId>) {
        let target = &code.machine().target;
        let is_stale = |operand: &RegOperand| {
            let has_range = |reg| target.units(reg).any(|unit| self.pressure.has_range(unit));
            operand.is_kill() && operand.reg.phys().is_some_and(has_range)
        };
        killers.retain(|&id| code[id].regs().any(is_stale));
        killers.into_iter().for_each(|id| code.edit(id, |inst| inst.set_flags(RegFlags::KILL, false, is_stale)));
    }

    fn schedule(&mut self, code: &mut LiveEditor, region: &Region, context: &mut Context) -> Progress {
        let subtarget = self.subtarget;
        let graph = Graph::new(code, region, subtarget, &mut self.costs, &mut self.registers, &mut self.aliases);
        let tracks_pressure = region.insts.len() >= subtarget.tracks_pressure_from && graph.leaves_a_choice();
        let pressure = tracks_pressure.then(|| RegionPressure::new(code, &graph, subtarget, &mut self.pressure));
        let mut strategy = Strategy::new(code, region.block, &graph, subtarget, pressure);
        code.reorder(&region.insts, |code| {
            let progress = self.pick_all(code, region, &graph, &mut strategy, context);
            for &(id, previous) in &region.debug_values {
                let (function, block) = (code.function(), region.block);
                let start = Position { block, next: function.first_inst(block) };
                code.move_to(id, previous.map_or(start, |previous| function.after(previous)));
            }
            progress
        })
    }

    fn pick_all(
        &mut self,
        code: &mut Reordering,
        region: &Region,
        graph: &Graph,
        strategy: &mut Strategy,
        context: &mut Context,
    ) -> Progress {
        let mut left = Unscheduled { first: 0, last: graph.exit() - 1, end: region.end() };
        for _ in 0..graph.exit() {
            let mut rivals = Rivals::new();
            let (node, end) = strategy.pick(&mut self.pressure, context.is_heard().then_some(&mut rivals));
            let (id, cycle) = (graph.insts[node], strategy.cycle(end));
            let position = left.place(code.function(), graph, &strategy.is_scheduled, node, end);
            if let Some(position) = position {
                self.move_to(code, id, position);
            }
            strategy.schedule(node, end, &self.pressure);
            let pulled = self.pull_copies(code, graph, node, end);
            context.decide(id, || Pick {
                end,
                cycle,
                moves: position.is_some(),
                rivals: rivals.into_iter().map(|(node, heuristic)| (graph.insts[node], heuristic)).collect(),
                pulled,
                regs: code.function()[id].regs().map(|operand| operand.reg).filter(|reg| reg.is_virt()).collect(),
            })?;
        }
        Ok(())
    }

    fn move_to(&mut self, code: &mut Reordering, id: InstId, position: Position) {
        code.move_to(id, position);
        self.pressure.note_move(code.function(), &code.function()[id]);
    }

    /// Brings up the scheduled copies that only serve to get a physical register to or from `node`. Gives their number.
    fn pull_copies(&mut self, code: &mut Reordering, graph: &Graph, node: NodeId, end: End) -> usize {
        if !graph.nodes[node].has_physical_data {
            return 0;
        }
        let (function, id) = (code.function(), graph.insts[node]);
        let position = if end == End::Top { function.before(id) } else { function.after(id) };
        let mut count = 0;
        for edge in end.edges(&graph.nodes[node]).0.iter().filter(|edge| edge.node() != graph.exit()) {
            let other = graph.insts[edge.node()];
            let is_copy =
                |function: &Function| function[other].is_copy() || function[other].has(OpcodeFlags::MOVE_IMMEDIATE);
            if matches!(edge.dependence, Dependence::Data(reg) if reg.is_phys())
                && end.edges(&graph.nodes[edge.node()]).1.len() == 1
                && is_copy(code.function())
            {
                self.move_to(code, other, position);
                count += 1;
            }
        }
        count
    }
}

impl Unscheduled {
    /// Where a node must go, unless it is there already.
    fn place(
        &mut self,
        function: &Function,
        graph: &Graph,
        is_scheduled: &[bool],
        node: NodeId,
        end: End,
    ) -> Option<Position> {
        while is_scheduled[self.first] {
            self.first += 1;
        }
        while is_scheduled[self.last] {
            self.last -= 1;
        }
        match end {
            End::Top => (node != self.first).then(|| function.before(graph.insts[self.first])),
            End::Bottom => {
                let position = std::mem::replace(&mut self.end, function.before(graph.insts[node]));
                (node != self.last).then_some(position)
            }
        }
    }
}
