//! What a scheduler did to one block: its moves, the pressure before and after, and why one instruction is where it is.

use std::rc::Rc;

use lanescope_driver::{Moment, RunError};
use lanescope_mir::{BlockId, Function, InstId};
use lanescope_reports::all_real_insts;
use lanescope_scheduler::{Dependence, End, Pick, neighbours};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Session;
use crate::Scene;

/// Of a longer block, so many instructions around the cursor are charted.
const MOST_CHARTED: usize = 128;
/// A barrier may have thousands of dependences.
const MOST_LISTED: usize = 50;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Schedule {
    pub block: String,
    /// How many instructions the block has. Positions count them, in the order before or after the step.
    pub length: usize,
    /// The position at which both charted stretches start.
    pub first: usize,
    pub before: Vec<ScheduledInstruction>,
    pub after: Vec<ScheduledInstruction>,
    pub banks: Vec<SchedulePressure>,
    /// Absent without a cursor, and for an instruction that our scheduler has not placed.
    pub placement: Option<Placement>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct ScheduledInstruction {
    pub instruction: u32,
    pub label: String,
    /// Its position in the other order.
    pub other: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct SchedulePressure {
    pub class: String,
    pub available: usize,
    /// How many registers are live just after each charted instruction.
    pub before: Vec<usize>,
    pub after: Vec<usize>,
    /// In the whole block, before and after.
    pub peaks: [usize; 2],
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Placement {
    pub instruction: u32,
    pub label: String,
    pub latency: u32,
    /// The longest latency from the top of the region, and to its bottom.
    pub depth: u32,
    pub height: u32,
    pub predecessors: Relatives,
    pub successors: Relatives,
    /// Such as `the top, in cycle 3`.
    pub picked: String,
    /// The other candidates, the closest first.
    pub rivals: Relatives,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Relatives {
    pub listed: Vec<Relative>,
    pub count: usize,
}

/// Another instruction, with what it has to do with the one at the cursor.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Relative {
    pub instruction: u32,
    pub label: String,
    /// After the step.
    pub position: usize,
    pub reason: String,
}

/// A block's instructions in one version.
struct Order {
    scene: Rc<Scene>,
    insts: Vec<InstId>,
    positions: FxHashMap<InstId, usize>,
}

impl Session {
    /// Of the block at the cursor, or else of the one in which most instructions have another position. Nothing if the
    /// step has changed the blocks themselves.
    pub fn schedule(&mut self, at: Moment, cursor: Option<u32>) -> Result<Option<Schedule>, RunError> {
        let (before, after) = (self.scene(at.step.saturating_sub(1).into())?, self.scene(at)?);
        let (old, new) = (&before.function, &after.function);
        if old.blocks().len() != new.blocks().len() {
            return Ok(None);
        }
        let pairing = self.pairings.between((before.lineage, old), (after.lineage, new));
        let paired: Option<FxHashMap<_, _>> = pairing.map(|pairing| pairing.insts.iter().copied().collect());
        let later = |id: InstId| paired.as_ref().map_or(Some(id), |paired| paired.get(&id).copied());

        let cursor = self.find(&after, cursor).filter(|&id| !new[id].is_debug());
        let displaced = |&place: &usize| {
            let pairs = numbered(&before, old.blocks()[place]).zip(numbered(&after, new.blocks()[place]));
            pairs.filter(|&(was, is)| later(was) != Some(is)).count()
        };
        let at_cursor = cursor.map(|id| new.block_position(new.block_of(id)));
        let Some(place) = at_cursor.or_else(|| (0..new.blocks().len()).rev().max_by_key(displaced)) else {
            return Ok(None);
        };
        let (was, is) = (Order::new(&before, old.blocks()[place]), Order::new(&after, new.blocks()[place]));

        let length = is.insts.len();
        let centre = cursor.and_then(|id| is.positions.get(&id).copied()).unwrap_or(0);
        let first = centre.saturating_sub(MOST_CHARTED / 2).min(length.saturating_sub(MOST_CHARTED));
        let earlier: FxHashMap<_, _> = was.positions.iter().filter_map(|(&id, &was)| Some((later(id)?, was))).collect();
        let old_row = |&id: &InstId| ScheduledInstruction {
            instruction: later(id).map_or(before.public_id(id), |id| after.public_id(id)),
            label: label(old, id),
            other: later(id).and_then(|id| is.positions.get(&id).copied()),
        };
        let new_row = |&id: &InstId| ScheduledInstruction {
            instruction: after.public_id(id),
            label: label(new, id),
            other: earlier.get(&id).copied(),
        };
        Ok(Some(Schedule {
            block: after.block_name(new.blocks()[place]),
            length,
            first,
            before: charted(&was.insts, first).iter().map(old_row).collect(),
            after: charted(&is.insts, first).iter().map(new_row).collect(),
            banks: pressures(&was, &is, first),
            placement: cursor.and_then(|id| self.placement(at.step, &before, &is, later, id)),
        }))
    }

    /// `later` tells what an instruction of `before` is after the step.
    fn placement(
        &self,
        step: usize,
        before: &Scene,
        after: &Order,
        later: impl Fn(InstId) -> Option<InstId>,
        cursor: InstId,
    ) -> Option<Placement> {
        // In a replay, our pass has the same code as the dump before it, under ids of its own.
        let (_, input) = self.run.pass_and_input(step)?;
        let pairs = all_real_insts(input.function()).into_iter().zip(all_real_insts(&before.function));
        let shown: FxHashMap<_, _> = pairs.filter_map(|(ours, old)| Some((ours, later(old)?))).collect();
        let (&id, _) = shown.iter().find(|&(_, &shown)| shown == cursor)?;

        let decisions = &self.run.stages[step].record.as_ref()?.decisions;
        let pick = decisions.iter().find(|decision| decision.at == Some(id))?.reason_as::<Pick>()?;
        let found = neighbours(&input.snapshot, &input.machine, id)?;
        let (scene, function) = (&after.scene, &after.scene.function);
        let relative = |ours: InstId, reason: String| {
            let id = *shown.get(&ours)?;
            let position = *after.positions.get(&id)?;
            Some(Relative { instruction: scene.public_id(id), label: label(function, id), position, reason })
        };
        let dependences = |edges: &[(InstId, Dependence, u32)]| {
            let describe = |&(other, kind, latency)| relative(other, describe(input.function(), kind, latency));
            let mut all: Vec<_> = edges.iter().filter_map(describe).collect();
            all.sort_by_key(|relative| relative.position);
            Relatives::new(all)
        };
        let mut rivals = pick.rivals.clone();
        rivals.sort_by_key(|&rival| (Some(rival) != pick.closest_rival(), std::cmp::Reverse(rival.1)));
        let rivals =
            rivals.into_iter().filter_map(|(other, why)| relative(other, why.explanation(pick.end).to_owned()));
        Some(Placement {
            instruction: scene.public_id(cursor),
            label: label(function, cursor),
            latency: found.latency,
            depth: found.depth,
            height: found.height,
            predecessors: dependences(&found.predecessors),
            successors: dependences(&found.successors),
            picked: format!("the {}, in cycle {}", if pick.end == End::Top { "top" } else { "bottom" }, pick.cycle),
            rivals: Relatives::new(rivals.collect()),
        })
    }
}

impl Relatives {
    fn new(mut listed: Vec<Relative>) -> Self {
        let count = listed.len();
        listed.truncate(MOST_LISTED);
        Self { listed, count }
    }
}

impl Order {
    fn new(scene: &Rc<Scene>, block: BlockId) -> Self {
        let insts: Vec<_> = numbered(scene, block).collect();
        Self { scene: scene.clone(), positions: insts.iter().copied().zip(0..).collect(), insts }
    }

    /// How many registers of the bank are live just after each instruction.
    fn pressure(&self, bank: usize) -> Vec<usize> {
        let levels = self.scene.banks().levels(bank);
        let after = |&id: &InstId| {
            let slot = self.scene.liveness.slots.of(id).register();
            levels[..levels.partition_point(|&(from, _)| from <= slot)].last().map_or(0, |&(_, level)| level)
        };
        self.insts.iter().map(after).collect()
    }
}

fn numbered(scene: &Scene, block: BlockId) -> impl Iterator<Item = InstId> {
    scene.function.insts(block).filter(|&id| !scene.function[id].is_debug())
}

fn charted<T>(all: &[T], first: usize) -> &[T] {
    &all[first.min(all.len())..all.len().min(first + MOST_CHARTED)]
}

/// The banks that the block draws on, the one that comes nearest to its limit first.
fn pressures(was: &Order, is: &Order, first: usize) -> Vec<SchedulePressure> {
    let scene = &is.scene;
    let of_bank = |(bank, &class)| {
        let before = was.pressure(was.scene.banks().classes.iter().position(|&other| other == class)?);
        let after = is.pressure(bank);
        Some(SchedulePressure {
            class: scene.function.target.class_names[class].to_owned(),
            available: scene.machine.allocation_order(class).len(),
            peaks: [*before.iter().max()?, *after.iter().max()?],
            before: charted(&before, first).to_vec(),
            after: charted(&after, first).to_vec(),
        })
    };
    let mut banks: Vec<_> = scene.banks().classes.iter().enumerate().filter_map(of_bank).collect();
    banks.retain(|bank| bank.peaks != [0, 0]);
    banks.sort_by_key(|bank| bank.available as isize - bank.peaks[1] as isize);
    banks
}

/// `%4 = LW`.
fn label(function: &Function, id: InstId) -> String {
    match function[id].defs().find(|def| !def.is_implicit()) {
        Some(def) => format!("{} = {}", function.reg_text(def.reg), function.opcode_name(id)),
        None => function.opcode_name(id).to_owned(),
    }
}

fn describe(function: &Function, dependence: Dependence, latency: u32) -> String {
    let what = match dependence {
        Dependence::Data(reg) => format!("data in {}", function.reg_text(reg)),
        Dependence::Anti(reg) => format!("{} is read, then overwritten", function.reg_text(reg)),
        Dependence::Output(reg) => format!("both write {}", function.reg_text(reg)),
        Dependence::Barrier => "side effects".to_owned(),
        Dependence::Memory => "memory that may overlap".to_owned(),
        Dependence::Artificial => "imposed by the scheduler".to_owned(),
        Dependence::Weak => "a wish, so that a copy can vanish".to_owned(),
        Dependence::Cluster => "a wish, to be clustered or fused".to_owned(),
    };
    if latency == 0 {
        what
    } else {
        format!("{what}, {}", lanescope_pass::words::counted(latency as usize, "cycle", "cycles"))
    }
}
