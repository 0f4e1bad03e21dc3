//! Says why each lane of a register or a spill slot is live, dead or undefined just after an instruction.
//!
//! The intervals give the state. The reason is the nearest instruction that accounts for it: a later reader, or an
//! earlier writer.

use lanescope_mir::{BlockId, InstId, RegOperand, StackRef};
use lanescope_target::LaneMask;
use serde::Serialize;

use super::lane_ranges::{LaneRange, Owner};
use super::scene::hex;
use super::spill_slots::SlotStripe;
use super::walk::{self, Found};
use super::{Holder, Scene};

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

/// A lane's state, the sentence that says why, and the instruction that accounts for it.
type Account = (LaneState, String, Option<Found>);

impl Scene {
    /// Without an instruction, explains the first that names the register.
    pub fn explain(&self, holder: impl Into<Holder>, at: Option<InstId>) -> Option<Explanation> {
        let (function, holder) = (&self.function, holder.into());
        let is_numbered = |&id: &InstId| self.liveness.slots.find(id).is_some() && !function[id].is_debug();
        let first_mention = || function.all_insts().filter(is_numbered).find(|&id| self.names(id, holder));
        let at = at.filter(is_numbered).or_else(first_mention)?;
        let lanes = match holder {
            Holder::Register(reg) => (self.lane_ranges(reg).iter())
                .map(|lane_range| {
                    self.story(&lane_range.name, lane_range.lanes, Inquiry { scene: self, lane_range, at }.account())
                })
                .collect(),
            Holder::SpillSlot(object) => (self.spill_slot(object)?.stripes.iter())
                .map(|stripe| self.story(&stripe.name, LaneMask::ALL, self.account_for_slot(object, stripe, at)))
                .collect(),
        };
        Some(Explanation { at: self.describe(at), lanes })
    }

    fn story(&self, name: &str, lanes: LaneMask, (state, why, found): Account) -> LaneStory {
        let (instruction, path) = found.unzip();
        LaneStory {
            name: name.to_owned(),
            lanes: hex(lanes),
            state,
            why,
            instruction: instruction.map(|id| self.public_id(id)),
            path: path.into_iter().flatten().map(|block| self.block_name(block)).collect(),
        }
    }

    fn account_for_slot(&self, object: StackRef, stripe: &SlotStripe, at: InstId) -> Account {
        let (function, slots) = (&self.function, &self.liveness.slots);
        let is_access = |id| self.names(id, Holder::SpillSlot(object));
        let stores = |id| is_access(id) && function[id].may_store();
        let reloads = |id| is_access(id) && stripe.accesses.contains(&(slots.of(id).register(), false));
        let store = walk::backward(function, at, &stores);
        let reload = walk::forward(function, at, &|id, _| reloads(id), &stores);
        let describe = |found: &Found| self.describe(found.0);
        match (store, reload) {
            (None, _) => {
                (LaneState::Undefined, "Nothing stores it on any path from the entry to here.".to_owned(), None)
            }
            (Some(store), Some(reload)) => {
                let why = format!("{} stored it, and {} will reload it.", describe(&store), describe(&reload));
                (LaneState::Live, why, Some(reload))
            }
            (Some(store), None) => {
                let last = walk::backward(function, at, &|id| stores(id) || reloads(id)).unwrap_or(store);
                let deed = if stores(last.0) { "stored it, but" } else { "was the last to reload it:" };
                let why = format!("{} {deed} no path from here reloads that value and reads it.", describe(&last));
                (LaneState::Dead, why, Some(last))
            }
        }
    }
}

struct Inquiry<'a> {
    scene: &'a Scene,
    lane_range: &'a LaneRange<'a>,
    at: InstId,
}

impl Inquiry<'_> {
    fn account(&self) -> Account {
        match self.lane_range.range.at(self.scene.liveness.slots.of(self.at)).outgoing {
            Some(value) => self.why_live(value),
            None => self.why_not_live(),
        }
    }

    fn why_live(&self, value: usize) -> Account {
        let Self { scene, lane_range, .. } = *self;
        let function = &scene.function;
        let writer = scene.liveness.defining_inst(lane_range.range, value);
        let is_undefined = writer.is_some_and(|id| function[id].is_implicit_def())
            || matches!(lane_range.owner, Owner::Virtual(vreg) if scene.is_never_defined(vreg, lane_range.lanes));
        let block = scene.liveness.slots.block_at(lane_range.range.defs[value]);
        let origin = match writer {
            Some(id) if is_undefined => format!("It has no defined value, though {} starts one", scene.describe(id)),
            Some(id) if self.writes(id) => format!("{} wrote it", scene.describe(id)),
            Some(id) => format!("It counts as written by {}, which writes another lane", scene.describe(id)),
            None if function[block].predecessors().is_empty() || function[block].is_landing_pad() => {
                format!("It is live into {}", scene.block_name(block))
            }
            None => format!("Its values merge at the start of {}", scene.block_name(block)),
        };

        let reader = self.forward(|operand| operand.is_use() && lane_range.is_named_by(function, operand), true);
        let (need, found) = match (reader, lane_range.owner) {
            (Some(found), _) => (format!(", and {} will read it.", scene.describe(found.0)), Some(found)),
            (None, Owner::Virtual(vreg)) => {
                let found = self.forward(|operand| operand.is(vreg), false);
                let keeper = found.as_ref().map_or("a later instruction".to_owned(), |found| scene.describe(found.0));
                let touches = |id: InstId| function[id].regs().any(|operand| lane_range.is_named_by(function, operand));
                let was_read = walk::backward(function, self.at, &touches).is_some_and(|(id, _)| !self.writes(id));
                let again = if was_read { " again" } else { "" };
                (
                    format!(". Nothing reads it{again}, but lanes are not tracked here, and {keeper} needs another."),
                    found,
                )
            }
            (None, Owner::Units(_)) => (".".to_owned(), None),
        };
        (if is_undefined { LaneState::Undefined } else { LaneState::Live }, origin + &need, found)
    }

    fn why_not_live(&self) -> Account {
        let Self { scene, lane_range, .. } = *self;
        let function = &scene.function;
        let undefines = |operand: &RegOperand| {
            operand.is_def()
                && operand.is_undef()
                && matches!(lane_range.owner, Owner::Virtual(vreg) if operand.is(vreg))
        };
        let accounts = |operand: &RegOperand| {
            undefines(operand) || ((operand.is_def() || operand.reads()) && lane_range.is_named_by(function, operand))
        };
        let Some((id, path)) = walk::backward(function, self.at, &|id| function[id].regs().any(accounts)) else {
            return (LaneState::Undefined, "Nothing writes it on any path from the entry to here.".to_owned(), None);
        };
        let name = scene.describe(id);
        let (state, why) = if self.writes(id) {
            let is_dead_def = lane_range.range.at(scene.liveness.slots.of(id)).is_dead_def();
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
        function.bundle(id).any(|id| function[id].defs().any(|operand| self.lane_range.is_named_by(function, operand)))
    }

    /// The nearest later instruction with a reading operand that passes `test`.
    fn forward(&self, test: impl Fn(&RegOperand) -> bool, stops_at_writes: bool) -> Option<Found> {
        let function = &self.scene.function;
        let reads = |operand: &RegOperand| operand.reads() && test(operand);
        let is_reader = |id: InstId, from: Option<BlockId>| match from {
            None => function[id].regs().any(reads),
            Some(_) => {
                let mut inputs = function[id].operands.rchunks_exact(2);
                inputs.any(|input| input[1].block() == from && input[0].reg().is_some_and(reads))
            }
        };
        walk::forward(function, self.at, &is_reader, &|id| stops_at_writes && self.writes(id))
    }
}
