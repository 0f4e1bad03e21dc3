//! The registers and the values that the instructions of a region read and write. Lanes are not told apart.

use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;
use lanescope_analysis::LiveEditor;
use lanescope_mir::{Function, Inst, Reg, RegOperand, VReg};
use lanescope_target::scheduling::PressureWeight;
use lanescope_target::{PhysReg, RegUnit};
use smallvec::SmallVec;

use crate::Subtarget;
use crate::graph::{Graph, NodeId};

/// A position in [`RegionOperands::registers`].
pub type RegisterId = usize;

/// A virtual register, or a unit of an allocatable physical one.
pub struct Register {
    pub kind: RegisterKind,
    pub weight: PressureWeight,
    /// While the operands are collected, the value that the nearest read below sees.
    value: Option<usize>,
    is_written_below: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RegisterKind {
    Virtual(VReg),
    Unit(RegUnit),
}

/// What a register holds from one write to the next. No order that the graph allows changes its readers.
pub struct Value {
    pub register: RegisterId,
    pub readers: SmallVec<[u32; 4]>,
    /// Whether it is still needed after the region and the instruction that ends it.
    pub is_live_out: bool,
}

#[derive(Clone, Copy)]
pub struct Use {
    pub register: RegisterId,
    pub value: usize,
    /// An early-clobber result replaces it, which LLVM does not count as the end of the value.
    pub is_read_early: bool,
}

/// Matches `RegisterOperands`.
#[derive(Default)]
pub struct Operands {
    pub uses: SmallVec<[Use; 3]>,
    pub defs: SmallVec<[RegisterId; 2]>,
    pub dead_defs: SmallVec<[RegisterId; 2]>,
}

pub struct RegionOperands {
    /// The number of each physical register that is read, with its reader, in order.
    pub physical_reads: Vec<(usize, NodeId)>,
    pub registers: Vec<Register>,
    pub values: Vec<Value>,
    /// By node, with the exit.
    pub nodes: Vec<Operands>,
}

/// Numbers the registers of one region after another.
pub struct OperandCollector {
    /// Each holds only if the register at that position agrees.
    vreg_ids: SecondaryMap<VReg, RegisterId>,
    unit_ids: Vec<RegisterId>,
    /// By register number: whether it has been looked at, and whether it is in an allocatable class.
    is_known: FixedBitSet,
    is_allocatable: FixedBitSet,
}

impl OperandCollector {
    pub fn new(function: &Function) -> Self {
        let registers = FixedBitSet::with_capacity(function.target.register_count());
        let unit_ids = vec![0; function.target.unit_count()];
        let mut vreg_ids = SecondaryMap::new();
        vreg_ids.resize(function.vregs().len());
        Self { vreg_ids, unit_ids, is_known: registers.clone(), is_allocatable: registers }
    }

    pub fn collect(&mut self, code: &LiveEditor, graph: &Graph, subtarget: &Subtarget) -> RegionOperands {
        let room = 2 * graph.nodes.len();
        let (registers, values) = (Vec::with_capacity(room), Vec::with_capacity(room));
        let mut region = RegionOperands { physical_reads: Vec::new(), registers, values, nodes: Vec::new() };
        region.nodes.resize_with(graph.nodes.len(), Operands::default);
        let last = code.slots().of(graph.insts[graph.insts.len() - 1]).dead();
        for (node, &id) in graph.insts.iter().enumerate().rev() {
            self.collect_inst(&mut region, code.function(), &code[id], node, subtarget);
            let Operands { uses, defs, dead_defs } = &mut region.nodes[node];
            dead_defs.retain(|register| !defs.contains(register));
            for &register in defs.iter().chain(&*dead_defs) {
                let register = &mut region.registers[register];
                (register.value, register.is_written_below) = (None, true);
            }
            for own in uses {
                let register = &mut region.registers[own.register];
                own.value = *register.value.get_or_insert_with(|| {
                    let is_live_out = match register.kind {
                        RegisterKind::Virtual(vreg) => !register.is_written_below && code[vreg].main.is_live_at(last),
                        RegisterKind::Unit(_) => false,
                    };
                    region.values.push(Value { register: own.register, readers: SmallVec::new(), is_live_out });
                    region.values.len() - 1
                });
                region.values[own.value].readers.push(node as u32);
            }
        }
        region.physical_reads.sort_unstable();
        region
    }

    fn collect_inst(
        &mut self,
        region: &mut RegionOperands,
        function: &Function,
        inst: &Inst,
        node: NodeId,
        subtarget: &Subtarget,
    ) {
        let (tables, target) = (subtarget.tables, &function.target);
        let clobbers_early = inst.regs().any(RegOperand::is_early_clobber);
        for operand in inst.regs().filter(|operand| operand.is_def() || operand.reads()) {
            let is_read_early =
                clobbers_early && inst.defs().any(|def| def.reg == operand.reg && def.is_early_clobber());
            region
                .physical_reads
                .extend(operand.reg.phys().filter(|_| operand.is_use()).map(|reg| (reg.index(), node)));
            match operand.reg {
                Reg::Virt(vreg) => {
                    let weight = tables.class_weights[function.class(vreg).index()];
                    let register = region.number(&mut self.vreg_ids[vreg], RegisterKind::Virtual(vreg), weight);
                    region.nodes[node].add(operand, register, is_read_early);
                }
                Reg::Phys(reg) if self.can_allocate(reg, subtarget) => {
                    for unit in target.units(reg) {
                        let weight = tables.unit_weights[unit.index()];
                        let register =
                            region.number(&mut self.unit_ids[unit.index()], RegisterKind::Unit(unit), weight);
                        region.nodes[node].add(operand, register, is_read_early);
                    }
                }
                _ => {}
            }
        }
    }

    fn can_allocate(&mut self, reg: PhysReg, subtarget: &Subtarget) -> bool {
        if !self.is_known.put(reg.index()) && !subtarget.machine.is_reserved(reg) {
            let target = &subtarget.machine.target;
            let holds_it = |class| target.class(class).allocatable && target.members(class).contains(reg);
            self.is_allocatable.set(reg.index(), target.all_classes().any(holds_it));
        }
        self.is_allocatable.contains(reg.index())
    }
}

impl RegionOperands {
    fn number(&mut self, id: &mut RegisterId, kind: RegisterKind, weight: PressureWeight) -> RegisterId {
        if self.registers.get(*id).is_none_or(|register| register.kind != kind) {
            *id = self.registers.len();
            self.registers.push(Register { kind, weight, value: None, is_written_below: false });
        }
        *id
    }
}

impl Operands {
    fn add(&mut self, operand: &RegOperand, register: RegisterId, is_read_early: bool) {
        if operand.reads() && !self.uses.iter().any(|own| own.register == register) {
            self.uses.push(Use { register, value: 0, is_read_early });
        }
        let defs = if operand.is_dead() { &mut self.dead_defs } else { &mut self.defs };
        if operand.is_def() && !defs.contains(&register) {
            defs.push(register);
        }
    }
}
