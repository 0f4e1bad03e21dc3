//! Dependences through registers. A physical register is followed unit by unit. A virtual register is followed as a
//! whole, so writes to different lanes keep their order, as they do in LLVM on these targets.

use cranelift_entity::SecondaryMap;
use lanescope_mir::{Function, Inst, Reg, RegOperand, VReg};
use lanescope_target::{PhysReg, RegUnit};
use smallvec::SmallVec;

use super::{Dependence, Graph, NodeId};
use crate::Subtarget;
use crate::region::Region;

/// What lies below the instruction that is being added. It is reused from region to region.
#[derive(Default)]
pub struct RegisterChains {
    /// Those of the current region.
    chains: Vec<Chain>,
    /// Positions in `chains`. Each holds only if the chain there agrees.
    of_vreg: SecondaryMap<VReg, u32>,
    of_unit: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Virtual(VReg),
    Unit(RegUnit),
}

struct Chain {
    owner: Owner,
    /// The reads that the next write reaches.
    reads: SmallVec<[Read; 2]>,
    /// The nearest write. For a unit, also the dead writes before the nearest live one.
    writes: SmallVec<[Write; 1]>,
}

#[derive(Clone, Copy)]
struct Read {
    node: u32,
    reg: Reg,
    kind: ReadKind,
}

#[derive(Clone, Copy)]
enum ReadKind {
    /// With its number among the instruction's sources.
    Source(u16),
    /// An implicit operand that the opcode does not call for.
    Added,
    /// An argument of the call that follows the region, or a live-in of a successor.
    LiveOut,
}

#[derive(Clone, Copy)]
struct Write {
    node: u32,
    reg: Reg,
    is_dead: bool,
}

impl Chain {
    fn add_read(&mut self, graph: &mut Graph, read: Read) {
        for write in self.writes.iter().filter(|write| write.node != read.node) {
            graph.link(read.node as NodeId, write.node as NodeId, Dependence::Anti(write.reg), 0);
        }
        self.reads.push(read);
    }
}

impl RegisterChains {
    pub(super) fn start_region(&mut self, graph: &Graph, function: &Function, region: &Region) {
        self.chains.clear();
        self.chains.reserve(2 * graph.nodes.len());
        self.of_unit.resize(function.target.unit_count(), 0);
        self.of_vreg.resize(function.vregs().len());
        let (target, exit) = (&function.target, region.exit.map(|id| &function[id]));
        let node = graph.exit() as u32;
        for (operand, kind) in exit.into_iter().flat_map(|inst| sources(function, inst)) {
            let kind = if matches!(kind, ReadKind::Added) { ReadKind::LiveOut } else { kind };
            let read = Read { node, reg: operand.reg, kind };
            match operand.reg {
                Reg::Virt(vreg) => self.chain(Owner::Virtual(vreg)).reads.push(read),
                Reg::Phys(reg) => target.units(reg).for_each(|unit| self.unit(unit).reads.push(read)),
                Reg::None => {}
            }
        }
        if exit.is_some_and(|inst| inst.is_call() || inst.has(lanescope_target::OpcodeFlags::BARRIER)) {
            return;
        }
        for &(reg, lanes) in function[region.block].successors().flat_map(|block| &function[block].live_ins) {
            for &(unit, _) in target.unit_lanes(reg).iter().filter(|(_, own)| own.overlaps(lanes)) {
                let reads = &mut self.unit(unit).reads;
                if reads.is_empty() {
                    reads.push(Read { node, reg: reg.into(), kind: ReadKind::LiveOut });
                }
            }
        }
    }

    pub(super) fn add(&mut self, graph: &mut Graph, function: &Function, node: NodeId, subtarget: &Subtarget) {
        let (inst, target) = (&function[graph.insts[node]], &function.target);
        let overwrite_latency = graph.nodes[node].cost.latency_to_overwrite(subtarget);
        for (result, (index, def)) in inst.indexed_regs().filter(|(_, operand)| operand.is_def()).enumerate() {
            let write = Write { node: node as u32, reg: def.reg, is_dead: def.is_dead() };
            match def.reg {
                Reg::Virt(vreg) => self.write_virtual(graph, vreg, write, result, overwrite_latency),
                Reg::Phys(reg) if !target.is_constant(reg) => {
                    self.order_physical_writes(graph, function, reg, write, overwrite_latency);
                    let info = target.opcode(inst.opcode());
                    let is_described =
                        index < info.operands.len() || info.implicit_defs.iter().any(|&own| target.includes(own, reg));
                    self.write_physical(graph, function, reg, write, is_described.then_some(result));
                }
                _ => {}
            }
        }
        for (operand, kind) in sources(function, inst) {
            let read = Read { node: node as u32, reg: operand.reg, kind };
            match operand.reg {
                Reg::Virt(vreg) => self.chain(Owner::Virtual(vreg)).add_read(graph, read),
                Reg::Phys(reg) if !target.is_constant(reg) => {
                    target.units(reg).for_each(|unit| self.unit(unit).add_read(graph, read));
                }
                _ => {}
            }
        }
    }

    fn unit(&mut self, unit: RegUnit) -> &mut Chain {
        self.chain(Owner::Unit(unit))
    }

    #[inline]
    fn chain(&mut self, owner: Owner) -> &mut Chain {
        let position = match owner {
            Owner::Virtual(vreg) => &mut self.of_vreg[vreg],
            Owner::Unit(unit) => &mut self.of_unit[unit.index()],
        };
        if self.chains.get(*position as usize).is_none_or(|chain| chain.owner != owner) {
            *position = self.chains.len() as u32;
            self.chains.push(Chain { owner, reads: SmallVec::new(), writes: SmallVec::new() });
        }
        &mut self.chains[*position as usize]
    }

    fn write_virtual(&mut self, graph: &mut Graph, vreg: VReg, write: Write, result: usize, overwrite_latency: u32) {
        let (chain, node) = (self.chain(Owner::Virtual(vreg)), write.node as NodeId);
        if !write.is_dead {
            chain.reads.drain(..).for_each(|read| link_to_read(graph, node, Some(result), read));
        }
        if let Some(next) = chain.writes.pop().filter(|next| next.node != write.node) {
            graph.link(node, next.node as NodeId, Dependence::Output(write.reg), overwrite_latency);
        }
        chain.writes.push(write);
    }

    /// Two dead writes may trade places.
    fn order_physical_writes(
        &mut self,
        graph: &mut Graph,
        function: &Function,
        reg: PhysReg,
        write: Write,
        latency: u32,
    ) {
        for unit in function.target.units(reg) {
            let writes = &self.unit(unit).writes;
            // Only the oldest can be live, and a long run of dead ones is common on X86.
            let candidates = if write.is_dead { &writes[..writes.partition_point(|own| !own.is_dead)] } else { writes };
            for next in candidates.iter().filter(|next| next.node != write.node) {
                graph.link(write.node as NodeId, next.node as NodeId, Dependence::Output(next.reg), latency);
            }
        }
    }

    /// An operand that the opcode does not call for has no `result` number.
    fn write_physical(
        &mut self,
        graph: &mut Graph,
        function: &Function,
        reg: PhysReg,
        write: Write,
        result: Option<usize>,
    ) {
        for unit in function.target.units(reg) {
            let chain = self.unit(unit);
            chain.reads.drain(..).for_each(|read| link_to_read(graph, write.node as NodeId, result, read));
            if !write.is_dead {
                chain.writes.clear();
            }
            chain.writes.push(write);
        }
    }
}

fn link_to_read(graph: &mut Graph, node: NodeId, result: Option<usize>, read: Read) {
    let (cost, reader) = (&graph.nodes[node].cost, read.node as NodeId);
    let latency = result.map_or(0, |result| match read.kind {
        ReadKind::Source(source) => cost.latency_to(result, Some((&graph.nodes[reader].cost, source.into()))),
        ReadKind::Added => 0,
        ReadKind::LiveOut => cost.latency_to(result, None),
    });
    let is_live_out = matches!(read.kind, ReadKind::LiveOut);
    graph.link(node, reader, if is_live_out { Dependence::Artificial } else { Dependence::Data(read.reg) }, latency);
}

/// An undefined physical register still counts as read.
fn sources<'a>(function: &'a Function, inst: &'a Inst) -> impl Iterator<Item = (&'a RegOperand, ReadKind)> {
    let (info, mut count) = (function.target.opcode(inst.opcode()), 0);
    inst.indexed_regs().filter(|(_, operand)| operand.is_use()).filter_map(move |(index, operand)| {
        let is_added = |reg| index >= info.operands.len() && !info.implicit_uses.contains(&reg);
        let kind = if operand.reg.phys().is_some_and(is_added) { ReadKind::Added } else { ReadKind::Source(count) };
        count += u16::from(operand.reads());
        (operand.reads() || operand.reg.is_phys()).then_some((operand, kind))
    })
}
