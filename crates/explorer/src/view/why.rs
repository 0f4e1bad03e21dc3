//! Says why each lane of a register is live, dead or undefined just after an instruction.
//!
//! The intervals give the state. The reason is the nearest instruction that accounts for it, found by a breadth-first
//! walk of the CFG: forward to a reader, or backward to a writer.

use std::collections::VecDeque;

use lanescope_mir::{BlockId, InstId, Reg, RegOperand};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Scene;
use super::scene::hex;
use super::strands::{Owner, Strand};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Explanation {
    /// The instruction that it is about: `ADDXri at 48B`.
    pub at: String,
    pub lanes: Vec<LaneStory>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct LaneStory {
    pub name: String,
    pub lanes: String,
    pub state: LaneState,
    pub why: String,
    /// The one that accounts for the state.
    pub instruction: Option<u32>,
    /// The blocks between here and that instruction, in the order that they run.
    pub path: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum LaneState {
    Live,
    Dead,
    Undefined,
}

/// An instruction, and the blocks on the way to it.
type Found = (InstId, Vec<BlockId>);

impl Scene {
    /// Without an instruction, explains the first that names the register.
    pub fn explain(&self, reg: Reg, at: Option<InstId>) -> Option<Explanation> {
        let function = &self.function;
        let is_numbered = |&id: &InstId| self.liveness.slots.find(id).is_some() && !function[id].is_debug();
        let first_mention = || function.all_insts().filter(is_numbered).find(|&id| self.names(id, reg));
        let at = at.filter(is_numbered).or_else(first_mention)?;
        let lanes = self.strands(reg).iter().map(|strand| Inquiry { scene: self, strand, at }.story()).collect();
        Some(Explanation { at: self.describe(at), lanes })
    }
}

struct Inquiry<'a> {
    scene: &'a Scene,
    strand: &'a Strand<'a>,
    at: InstId,
}

impl Inquiry<'_> {
    fn story(&self) -> LaneStory {
        let Self { scene, strand, at } = *self;
        let (state, why, found) = match strand.range.at(scene.liveness.slots.of(at)).outgoing {
            Some(value) => self.why_live(value),
            None => self.why_not_live(),
        };
        let (instruction, path) = found.unzip();
        LaneStory {
            name: strand.name.clone(),
            lanes: hex(strand.lanes),
            state,
            why,
            instruction: instruction.map(|id| scene.public_id(id)),
            path: path.into_iter().flatten().map(|block| scene.block_name(block)).collect(),
        }
    }

    fn why_live(&self, value: usize) -> (LaneState, String, Option<Found>) {
        let Self { scene, strand, .. } = *self;
        let function = &scene.function;
        let writer = scene.liveness.defining_inst(strand.range, value);
        let is_undefined = writer.is_some_and(|id| function[id].is_implicit_def())
            || matches!(strand.owner, Owner::Virtual(vreg) if scene.is_never_defined(vreg, strand.lanes));
        let block = scene.liveness.slots.block_at(strand.range.defs[value]);
        let origin = match writer {
            Some(id) if is_undefined => format!("It has no defined value, though {} starts one", scene.describe(id)),
            Some(id) if self.writes(id) => format!("{} wrote it", scene.describe(id)),
            Some(id) => format!("It counts as written by {}, which writes another lane", scene.describe(id)),
            None if function[block].predecessors().is_empty() || function[block].is_landing_pad() => {
                format!("It is live into {}", scene.block_name(block))
            }
            None => format!("Its values merge at the start of {}", scene.block_name(block)),
        };

        let reader = self.forward(|operand| operand.is_use() && strand.is_named_by(function, operand), true);
        let (need, found) = match (reader, strand.owner) {
            (Some(found), _) => (format!(", and {} will read it.", scene.describe(found.0)), Some(found)),
            (None, Owner::Virtual(vreg)) => {
                let found = self.forward(|operand| operand.is(vreg), false);
                let keeper = found.as_ref().map_or("a later instruction".to_owned(), |found| scene.describe(found.0));
                (format!(". Nothing reads it, but lanes are not tracked here, and {keeper} needs another."), found)
            }
            (None, Owner::Units(_)) => (".".to_owned(), None),
        };
        (if is_undefined { LaneState::Undefined } else { LaneState::Live }, origin + &need, found)
    }

    fn why_not_live(&self) -> (LaneState, String, Option<Found>) {
        let Self { scene, strand, .. } = *self;
        let function = &scene.function;
        let undefines = |operand: &RegOperand| {
            operand.is_def() && operand.is_undef() && matches!(strand.owner, Owner::Virtual(vreg) if operand.is(vreg))
        };
        let accounts = |operand: &RegOperand| {
            undefines(operand) || ((operand.is_def() || operand.reads()) && strand.is_named_by(function, operand))
        };
        let Some((id, path)) = self.backward(|id| function[id].regs().any(accounts)) else {
            return (LaneState::Undefined, "Nothing writes it on any path from the entry to here.".to_owned(), None);
        };
        let name = scene.describe(id);
        let (state, why) = if self.writes(id) {
            let is_dead_def = strand.range.at(scene.liveness.slots.of(id)).is_dead_def();
            let readers = if is_dead_def { "nothing reads that value" } else { "no path from here reads that value" };
            (LaneState::Dead, format!("{name} wrote it, but {readers}."))
        } else if function[id].regs().any(undefines) {
            (LaneState::Undefined, format!("{name} writes another lane with `undef`, which leaves it without a value."))
        } else {
            (LaneState::Dead, format!("{name} was the last to read it: no path from here reads that value again."))
        };
        (state, why, Some((id, path)))
    }

    fn writes(&self, id: InstId) -> bool {
        let function = &self.scene.function;
        function.bundle(id).any(|id| function[id].defs().any(|operand| self.strand.is_named_by(function, operand)))
    }

    /// The nearest later instruction with a reading operand that passes `test`.
    fn forward(&self, test: impl Fn(&RegOperand) -> bool, stops_at_writes: bool) -> Option<Found> {
        let function = &self.scene.function;
        let reads = |operand: &RegOperand| operand.reads() && test(operand);
        let mut walk = Walk::from(function.block_of(self.at));
        'blocks: while let Some((visit, block)) = walk.pending.pop_front() {
            let first = if visit == 0 { function.next(self.at) } else { function.first_inst(block) };
            for id in std::iter::successors(first, |&id| function.next(id)).filter(|&id| !function[id].is_debug()) {
                if !function[id].is_phi() && function[id].regs().any(reads) {
                    return Some((id, walk.path(visit).into_iter().rev().collect()));
                }
                if stops_at_writes && self.writes(id) {
                    continue 'blocks;
                }
            }
            for next in function[block].successors() {
                let takes = |&phi: &InstId| {
                    let mut inputs = function[phi].operands.rchunks_exact(2);
                    inputs.any(|input| input[1].block() == Some(block) && input[0].reg().is_some_and(reads))
                };
                if let Some(phi) = function.phis(next).find(takes) {
                    return Some((phi, walk.path(visit).into_iter().rev().chain([next]).collect()));
                }
                walk.reach(next, visit);
            }
        }
        None
    }

    /// The nearest instruction that passes `test`, from here back.
    fn backward(&self, test: impl Fn(InstId) -> bool) -> Option<Found> {
        let function = &self.scene.function;
        let mut walk = Walk::from(function.block_of(self.at));
        while let Some((visit, block)) = walk.pending.pop_front() {
            let last = if visit == 0 { Some(self.at) } else { function.last_inst(block) };
            let mut earlier = std::iter::successors(last, |&id| function.previous(id));
            if let Some(id) = earlier.find(|&id| !function[id].is_debug() && test(id)) {
                return Some((id, walk.path(visit)));
            }
            function[block].predecessors().iter().for_each(|&previous| walk.reach(previous, visit));
        }
        None
    }
}

/// Visit 0 is the part of a block next to the starting instruction. A loop may lead to the whole of that block later.
struct Walk {
    /// Each with the visit that led to it.
    visits: Vec<(BlockId, Option<usize>)>,
    pending: VecDeque<(usize, BlockId)>,
    reached: FxHashSet<BlockId>,
}

impl Walk {
    fn from(block: BlockId) -> Self {
        Self { visits: vec![(block, None)], pending: [(0, block)].into(), reached: FxHashSet::default() }
    }

    fn reach(&mut self, block: BlockId, from: usize) {
        if self.reached.insert(block) {
            self.pending.push_back((self.visits.len(), block));
            self.visits.push((block, Some(from)));
        }
    }

    /// From `visit` back to the start.
    fn path(&self, visit: usize) -> Vec<BlockId> {
        std::iter::successors(Some(visit), |&visit| self.visits[visit].1).map(|visit| self.visits[visit].0).collect()
    }
}
