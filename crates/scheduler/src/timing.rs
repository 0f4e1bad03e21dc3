//! What one instruction costs on the processor. Matches `TargetSchedModel`.

use std::cell::Cell;

use lanescope_mir::{Function, Inst, Reg};
use lanescope_target::scheduling::{OperandTest, ResourceUse, Timing};
use lanescope_target::{Opcode, OpcodeFlags};
use rustc_hash::FxHashMap;

use crate::Subtarget;

#[derive(Clone, Copy, Default)]
pub struct Cost<'a> {
    timing: Option<&'a Timing>,
    /// The cycles until its last result is there.
    pub latency: u32,
    /// For a result that the model says nothing about.
    default_latency: u32,
    pub micro_ops: u32,
    pub begins_group: bool,
    pub ends_group: bool,
    /// It cannot issue until some resource is free.
    pub reserves_resource: bool,
    /// It stalls the pipeline while it waits for its sources.
    pub is_unbuffered: bool,
}

/// The costs that have turned out to depend on the opcode alone.
#[derive(Default)]
pub struct Costs<'a>(FxHashMap<Opcode, Cost<'a>>);

impl<'a> Costs<'a> {
    pub fn of(&mut self, function: &Function, inst: &Inst, subtarget: &Subtarget<'a>) -> Cost<'a> {
        if let Some(&known) = self.0.get(&inst.opcode()) {
            return known;
        }
        let looks_at_operands = Cell::new(inst.is_inline_asm());
        let cost = Cost::new(inst, subtarget, |test| {
            looks_at_operands.set(true);
            passes(function, inst, test)
        });
        if !looks_at_operands.get() {
            self.0.insert(inst.opcode(), cost);
        }
        cost
    }
}

impl<'a> Cost<'a> {
    fn new(inst: &Inst, subtarget: &Subtarget<'a>, holds: impl Fn(&OperandTest) -> bool) -> Self {
        let (model, opcode) = (subtarget.model, inst.opcode());
        let class = subtarget.tables.class_of(opcode);
        let timing = class.and_then(|class| model.timing(opcode, class, holds));
        let default_latency = if is_transient(inst) {
            0
        } else if inst.may_load() {
            model.load_latency
        } else if subtarget.tables.is_slow(opcode) {
            model.high_latency
        } else {
            1
        };
        let uses = timing.map_or(&[][..], |timing| &timing.uses);
        let uses_buffer_of =
            |size| uses.iter().any(|own| model.resources[usize::from(own.resource)].buffer_size == size);
        Self {
            timing,
            latency: timing.map_or(default_latency, Timing::latency),
            default_latency,
            micro_ops: timing.map_or(u32::from(!is_transient(inst)), |timing| timing.micro_ops),
            begins_group: timing.is_some_and(|timing| timing.begins_group),
            ends_group: timing.is_some_and(|timing| timing.ends_group),
            reserves_resource: uses_buffer_of(0),
            is_unbuffered: uses_buffer_of(1),
        }
    }

    pub fn uses(&self) -> &'a [ResourceUse] {
        self.timing.map_or(&[], |timing| &timing.uses)
    }

    /// From a result to a reader's source. Each is numbered among the instruction's results or sources.
    pub fn latency_to(&self, result: usize, reader: Option<(&Cost, usize)>) -> u32 {
        let reader = reader.and_then(|(cost, source)| Some((cost.timing?, source)));
        self.timing.and_then(|timing| timing.latency_to(result, reader)).unwrap_or(self.default_latency)
    }

    /// From a write to the next write of the same register, which an out-of-order processor renames.
    pub fn latency_to_overwrite(&self, subtarget: &Subtarget) -> u32 {
        u32::from(subtarget.model.buffer_size <= 1 || self.reserves_resource)
    }
}

/// Such an instruction usually makes no code.
fn is_transient(inst: &Inst) -> bool {
    matches!(inst.opcode(), Opcode::COPY | Opcode::SUBREG_TO_REG) || inst.has(OpcodeFlags::META)
}

fn passes(function: &Function, inst: &Inst, test: &OperandTest) -> bool {
    let reg = |index| inst.reg_at(index).map(|operand| operand.reg);
    match *test {
        OperandTest::ImmediateIn(index, values) => {
            inst.imm_at(index).is_some_and(|value| (0..64).contains(&value) && values >> value & 1 == 1)
        }
        OperandTest::RegisterIs(index, own) => reg(index) == Some(if own.0 == 0 { Reg::None } else { own.into() }),
        OperandTest::SameRegister(first, second) => reg(first).is_some() && reg(first) == reg(second),
        OperandTest::ClassIn(index, ref classes) => match reg(index) {
            Some(Reg::Virt(vreg)) => classes.contains(&function.class(vreg)),
            Some(Reg::Phys(reg)) => function.target.minimal_class(reg).is_some_and(|class| classes.contains(&class)),
            _ => false,
        },
    }
}
