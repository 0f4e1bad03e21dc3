//! Runs instructions on symbols.

mod access;
mod compute;
mod flags;
mod transfer;

use lanescope_mir::{BlockId, InstId, RegFlags, RegOperand};
use lanescope_target::Opcode;
use smallvec::SmallVec;

use crate::model::state::Sweep;
use crate::model::{Absence, Action, Piece, RunId, Side, Source, State, Terms, Value, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Enter {
        from: Option<BlockId>,
        block: BlockId,
    },
    /// A bundle, by its first instruction.
    Run(InstId),
}

pub struct Execution<'a, 't> {
    version: &'a Version<'a>,
    terms: &'t mut Terms,
    pub state: State,
    /// The events so far.
    pub events: Vec<RunId>,
    /// The number of the first of them.
    first_event: u32,
    /// The number of steps so far.
    time: u32,
    keeps_trails: bool,
    /// Operands that were read ahead, because their instruction runs at the same time as others.
    latched: Vec<(InstId, RegOperand, Loaded)>,
}

/// The bits of an operand, and the first of those above it.
#[derive(Clone, Default)]
struct Loaded {
    value: Value,
    above: Value,
}

/// What becomes of the bits above a register that is written.
enum Above {
    /// By one of the machine's instructions.
    Cleared,
    /// By a copy from a register that has these above it.
    Copied(Value),
    Unknown,
}

type Writes = SmallVec<[(RegOperand, Value, Above); 2]>;

impl<'a, 't> Execution<'a, 't> {
    pub fn new(version: &'a Version<'a>, terms: &'t mut Terms, first_event: u32) -> Self {
        let state = State::new(version.side == Side::After);
        Self {
            version,
            terms,
            state,
            events: Vec::new(),
            first_event,
            time: 0,
            keeps_trails: false,
            latched: Vec::new(),
        }
    }

    pub fn keeping_trails(self) -> Self {
        Self { keeps_trails: true, ..self }
    }

    pub fn step(&mut self, step: Step) {
        let function = self.version.function;
        match step {
            Step::Enter { from, block } => {
                self.enter(block, from.is_none());
                let source = |phi: InstId| {
                    let pairs = function[phi].operands.get(1..)?.chunks_exact(2);
                    Some((phi, *pairs.into_iter().find(|pair| pair[1].block() == from)?[0].reg()?))
                };
                let sources: Vec<_> = function.phis(block).filter_map(source).collect();
                let loaded: Vec<_> = sources.iter().map(|&(phi, source)| self.load(phi, &source)).collect();
                for ((phi, _), Loaded { value, above }) in sources.into_iter().zip(loaded) {
                    self.commit(phi, [(*function[phi].reg(0), value, Above::Copied(above))].into_iter().collect());
                }
            }
            Step::Run(head) if !function.is_bundled(head) => self.instruction(head),
            Step::Run(head) => {
                let members = || function.bundle(head).filter(|&id| function[id].opcode() != Opcode::BUNDLE);
                if self.version.decoder.machine.hooks.bundles_are_packets()
                    || members().all(|id| function[id].is_copy())
                {
                    let outer = |id: InstId| {
                        function[id]
                            .uses()
                            .filter(|source| !source.flags.contains(RegFlags::INTERNAL))
                            .map(move |source| (id, *source))
                    };
                    self.latched =
                        members().flat_map(outer).map(|(id, source)| (id, source, self.load(id, &source))).collect();
                }
                members().for_each(|id| self.instruction(id));
                self.latched.clear();
            }
        }
        self.time += 1;
    }

    fn enter(&mut self, block: BlockId, is_entry: bool) {
        let decoder = self.version.decoder;
        if let (true, Some((reg, Some(length)))) = (is_entry, decoder.vector_length) {
            let span = decoder.geometry.physical(reg).spans[0];
            self.state.write(span, Piece::new(Source::VectorLength(length), span.width, None).into());
        }
        if self.trusts_flags() {
            let [survivors, survive_if_cleared] = self.version.live_cells(block);
            self.state.sweep(Sweep { survivors, survive_if_cleared, absence: Absence::Dead, by: None });
        }
    }

    fn instruction(&mut self, id: InstId) {
        let decoded = self.version.decoded(id);
        let inst = self.version.inst(id);
        let writes = match &decoded.action {
            Action::Phi => return,
            Action::Nothing if inst.opcode() != Opcode::KILL => return,
            Action::Nothing => Writes::new(),
            Action::Undefine => inst.defs().take(1).map(|&def| (def, Value::default(), Above::Unknown)).collect(),
            Action::Copy => {
                let Loaded { value, above } = self.load(id, inst.reg(1));
                [(*inst.reg(0), value, self.after_copy(inst.reg(0).reg, inst.reg(1), above))].into_iter().collect()
            }
            Action::Assemble => self.assemble(id, inst),
            Action::Means(meaning) => {
                [(*inst.reg(0), self.evaluate(id, inst, *meaning), Above::Cleared)].into_iter().collect()
            }
            Action::Spill(slot, access) => self.spill(id, inst, *slot, access),
            Action::Compute => self.compute(id, decoded),
        };
        self.apply_flags(id, inst, &writes);
        self.commit(id, writes);
        self.set_vector_length(id, inst);
    }
}
