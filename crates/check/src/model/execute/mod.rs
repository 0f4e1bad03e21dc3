//! Runs instructions on symbols.

mod access;
mod arithmetic;
mod compute;
mod flags;
mod memory;
mod transfer;

use lanescope_mir::{BlockId, InstId, RegFlags, RegOperand};
use lanescope_target::{Opcode, OpcodeFlags};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use arithmetic::Linear;

use crate::model::state::Clobber;
use crate::model::{
    Action, Effect, Location, Piece, Role, RunId, Side, Signature, Source, State, Terms, UndefCause, Value, Version,
};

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
    /// The loads so far that are no events, and read no spill slot.
    pub loads: Vec<RunId>,
    /// The number of the first event.
    first_event: u32,
    /// The number of steps so far.
    time: u32,
    keeps_trails: bool,
    /// Operands that were read ahead, because their instruction runs at the same time as others.
    read_ahead: Vec<(InstId, RegOperand, Loaded)>,
    /// What each sum so far is made of.
    sums: FxHashMap<RunId, Linear>,
    /// Numbers the addresses so far, less their constant offsets.
    bases: FxHashMap<(Signature, Vec<Value>), usize>,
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
            read_ahead: Vec::new(),
            loads: Vec::new(),
            sums: FxHashMap::default(),
            bases: FxHashMap::default(),
        }
    }

    pub fn keeping_trails(self) -> Self {
        Self { keeps_trails: true, ..self }
    }

    pub fn step(&mut self, step: Step) {
        let function = self.version.function;
        match step {
            Step::Enter { from, block } => {
                self.enter(from, block);
                let source = |phi: InstId| {
                    let pairs = function[phi].operands.get(1..)?.chunks_exact(2);
                    Some((phi, *pairs.into_iter().find(|pair| pair[1].block() == from)?[0].reg()?))
                };
                let sources: Vec<_> = function.phis(block).filter_map(source).collect();
                let loaded: Vec<_> = sources.iter().map(|&(phi, source)| self.load(phi, &source)).collect();
                for ((phi, _), Loaded { value, above }) in sources.into_iter().zip(loaded) {
                    self.commit(phi, &smallvec![(*function[phi].reg(0), value, Above::Copied(above))]);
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
                    self.read_ahead =
                        members().flat_map(outer).map(|(id, source)| (id, source, self.load(id, &source))).collect();
                }
                members().for_each(|id| self.instruction(id));
                self.read_ahead.clear();
                self.apply_header_kills(head);
            }
        }
        self.time += 1;
    }

    fn enter(&mut self, from: Option<BlockId>, block: BlockId) {
        let Version { decoder, function, .. } = self.version;
        if let (None, Some((reg, Some(length)))) = (from, decoder.vector_length) {
            let span = decoder.geometry.physical(reg).spans[0];
            self.state.write(span, &[Piece::new(Source::VectorLength(length), span.width, None)]);
        }
        if self.trusts_flags() {
            let [survivors, survive_if_cleared] = self.version.live_cells(block);
            self.state.clobber(Clobber { survivors, survive_if_cleared, cause: UndefCause::Dead, by: None });
        }
        let Some(from) = from else { return };
        let leaves_funclet = function.last_inst(from).is_some_and(|id| function[id].has(OpcodeFlags::EH_SCOPE_RETURN));
        if leaves_funclet || function[block].has_attribute("ehfunclet-entry") {
            // Windows' unwinder hands no register but the frame pointer from a function to its funclets, nor back.
            let mut survivors = decoder.reserved.clone();
            survivors.extend(function.target.frame_pointer_registers().iter().map(|reg| reg.index()));
            let (survivors, by) = (survivors.into(), function.last_inst(from));
            self.state.clobber(Clobber {
                survivors,
                survive_if_cleared: Default::default(),
                cause: UndefCause::Clobbered,
                by,
            });
        }
        if function[block].is_landing_pad() {
            self.unwind_to(block);
        }
    }

    /// The live-ins of a landing pad that the call does not preserve are the exception's pointer and its selector.
    fn unwind_to(&mut self, pad: BlockId) {
        let Version { decoder, function, .. } = self.version;
        let Some(&run) = self.events.last() else { return };
        let call = self.terms.runs[run].inst;
        for &(reg, _) in &function[pad].live_ins {
            if decoder.machine.is_reserved(reg)
                || !function[call].masks().any(|mask| mask.clobbers(&function.target, reg))
            {
                continue;
            }
            for &span in &decoder.geometry.physical(reg).spans {
                if let Location::Cell(cell) = span.location
                    && !function[call].masks().all(|mask| decoder.geometry.survivors(mask).contains(cell.index()))
                {
                    self.fill(call, [span], Source::Result(run, Role::Unwound(cell)));
                }
            }
        }
    }

    fn instruction(&mut self, id: InstId) {
        let decoded = self.version.decoded(id);
        let inst = self.version.inst(id);
        let mut writes = match &decoded.action {
            Action::Phi => return,
            Action::Nothing if inst.opcode() != Opcode::KILL => return,
            Action::Nothing => Writes::new(),
            Action::Undefine => inst.defs().take(1).map(|&def| (def, Value::default(), Above::Unknown)).collect(),
            Action::Copy => {
                let Loaded { value, above } = self.load(id, inst.reg(1));
                smallvec![(*inst.reg(0), value, self.after_copy(inst.reg(0).reg, inst.reg(1), above))]
            }
            Action::Assemble => self.assemble(id, inst),
            Action::Means(meaning) => {
                smallvec![(*inst.reg(0), self.evaluate(id, inst, *meaning), Above::Cleared)]
            }
            Action::Spill(slot, access) => self.spill(id, inst, *slot, access),
            Action::Compute => self.compute(id, decoded),
        };
        self.store_to_memory(id, &mut writes);
        self.apply_flags(id, inst, &writes);
        self.commit(id, &writes);
        if decoded.effect == Effect::MovesStackPointer {
            self.note_stack_pointer(id);
        }
        self.set_vector_length(id, inst);
    }
}
