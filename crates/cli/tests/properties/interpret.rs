//! Runs a generated function, at any stage of the pipeline, and records what it stores and passes to calls.
//!
//! An ordinary instruction computes a hash of its opcode and inputs. Copies, tuples, PHIs and stack slots move
//! values, one vector register at a time. It uses no liveness analysis, and takes `undef` flags at their word.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Reg, RegOperand, StackRef};
use lanescope_target::SubReg;

/// Nothing is undefined.
type Value = Option<u64>;
/// A register that has no parts, or one part of a virtual tuple.
type Cell = (Reg, usize);

const ENOUGH_EVENTS: usize = 2000;

/// Where the original has an undefined value, anything will do.
pub fn agrees(actual: &[Value], expected: &[Value]) -> bool {
    let is_complete = actual.len() == expected.len() || actual.len().min(expected.len()) >= ENOUGH_EVENTS;
    is_complete && actual.iter().zip(expected).all(|(actual, expected)| expected.is_none() || actual == expected)
}

pub fn trace(function: &Function) -> Vec<Value> {
    let argument = function.target.register_names.find("x0").unwrap();
    let mut state = State {
        function,
        cells: HashMap::from([((argument.into(), 0), 7)]),
        stack: HashMap::new(),
        events: Vec::new(),
    };
    let (mut block, mut previous) = (function.blocks().first().copied(), None);
    for _ in 0..100 * ENOUGH_EVENTS {
        let Some(current) = block else { break };
        if state.events.len() >= ENOUGH_EVENTS {
            break;
        }
        block = state.block(current, previous.replace(current));
    }
    state.events
}

struct State<'a> {
    function: &'a Function,
    cells: HashMap<Cell, u64>,
    stack: HashMap<StackRef, Vec<Value>>,
    events: Vec<Value>,
}

impl State<'_> {
    fn parts(&self) -> impl Iterator<Item = SubReg> {
        (0..4).map(|part| self.function.target.sub_reg_names.find(&format!("qsub{part}")).unwrap())
    }

    /// The positions within a tuple of `width` that `sub` selects.
    fn selected(&self, width: usize, sub: SubReg) -> Vec<usize> {
        let target = &self.function.target;
        let parts = self.parts().take(width).enumerate();
        parts
            .filter(|&(_, part)| width == 1 || target.lanes(sub).overlaps(target.lanes(part)))
            .map(|(position, _)| position)
            .collect()
    }

    fn cells(&self, operand: &RegOperand) -> Vec<Cell> {
        let target = &self.function.target;
        match operand.reg {
            Reg::Virt(vreg) => {
                let width = (target.bits(self.function.class(vreg)) as usize / 128).max(1);
                self.selected(width, operand.sub).into_iter().map(|position| (operand.reg, position)).collect()
            }
            Reg::Phys(reg) if target.register_names[reg].contains('_') => {
                self.parts().filter_map(|part| target.sub_reg(reg, part)).map(|part| (part.into(), 0)).collect()
            }
            _ => vec![(operand.reg, 0)],
        }
    }

    fn read(&self, operand: &RegOperand) -> Vec<Value> {
        let value = |cell| if operand.is_undef() { None } else { self.cells.get(cell).copied() };
        self.cells(operand).iter().map(value).collect()
    }

    fn write(&mut self, operand: &RegOperand, values: impl IntoIterator<Item = Value>) {
        if operand.is_undef() && operand.sub.is_part() {
            self.write(&RegOperand::write(operand.reg), []);
        }
        for (cell, value) in self.cells(operand).into_iter().zip(values.into_iter().chain(std::iter::repeat(None))) {
            self.cells.remove(&cell);
            self.cells.extend(value.map(|value| (cell, value)));
        }
    }

    /// Returns the block to go on with.
    fn block(&mut self, block: BlockId, previous: Option<BlockId>) -> Option<BlockId> {
        let function = self.function;
        let merged = |id: InstId| {
            let index = function[id]
                .operands
                .iter()
                .position(|operand| operand.block() == previous && previous.is_some())
                .unwrap();
            (function[id].reg(0), self.read(function[id].reg(index - 1)))
        };
        function
            .phis(block)
            .map(merged)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|(result, values)| self.write(result, values));

        for id in function.insts(block).filter(|&id| !function[id].is_phi()) {
            let (inst, name) = (&function[id], function.opcode_name(id));
            let is_set = || self.read(inst.reg(0))[0].map(|value| value >> 40 & 1 == 1);
            match name {
                "RET_ReallyLR" => return None,
                "B" => return inst.operands[0].block(),
                "TBZX" | "TBNZX" if is_set()? == (name == "TBNZX") => return inst.operands[2].block(),
                "TBZX" | "TBNZX" => {}
                _ => self.instruction(inst, name),
            }
        }
        function.block_after(block)
    }

    fn instruction(&mut self, inst: &Inst, name: &str) {
        let slot = inst.operands.iter().find_map(Operand::stack);
        let inserted = |state: &Self, mut tuple: Vec<Value>, index: usize| {
            let positions = state.selected(tuple.len(), inst.sub_reg_index(index + 1));
            positions
                .into_iter()
                .zip(state.read(inst.reg(index)))
                .for_each(|(position, value)| tuple[position] = value);
            tuple
        };
        let result = match (name, slot) {
            // These say something about liveness, and do nothing.
            ("KILL", _) => return,
            ("IMPLICIT_DEF" | "INIT_UNDEF", _) => Vec::new(),
            ("COPY" | "ORRv16i8", _) => self.read(inst.reg(1)),
            ("ORRXrr", _) => self.read(inst.reg(2)),
            ("INSERT_SUBREG", _) => inserted(self, self.read(inst.reg(1)), 2),
            ("REG_SEQUENCE", _) => (1..inst.operands.len())
                .step_by(2)
                .fold(vec![None; self.cells(inst.reg(0)).len()], |tuple, index| inserted(self, tuple, index)),
            (_, Some(slot)) if inst.may_store() => return self.stack.extend([(slot, self.read(inst.reg(0)))]),
            (_, Some(slot)) => self.stack.get(&slot).cloned().unwrap_or_default(),
            _ => return self.compute(inst),
        };
        self.write(inst.reg(0), result);
    }

    fn compute(&mut self, inst: &Inst) {
        let target = &self.function.target;
        inst.defs()
            .filter(|def| def.is_early_clobber())
            .for_each(|def| self.write(&RegOperand::write(def.reg).part(def.sub), []));
        let is_argument =
            |operand: &RegOperand| inst.is_call() && operand.is(target.register_names.find("x0").unwrap());
        let sources = inst.uses().filter(|operand| !operand.is_implicit() || is_argument(operand));
        let inputs: Vec<_> = sources.flat_map(|operand| self.read(operand)).collect();
        if inst.may_store() || inst.is_call() {
            self.events.extend(&inputs);
            self.cells.retain(|&(reg, _), _| {
                !reg.phys().is_some_and(|reg| inst.masks().any(|mask| mask.clobbers(target, reg)))
            });
            return;
        }
        let hash = |position: usize| {
            let mut hasher = DefaultHasher::new();
            (inst.opcode(), position, &inputs, inst.operands.iter().filter_map(Operand::imm).collect::<Vec<_>>())
                .hash(&mut hasher);
            inputs.iter().all(Option::is_some).then(|| hasher.finish())
        };
        self.write(inst.reg(0), (0..4).map(hash));
    }
}
