//! The configuration at the start and the end of each block.

use std::collections::VecDeque;

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_mir::{BlockId, InstId};
use lanescope_pass::{Context, Progress};

use super::config::{Config, Length, State, VectorType};
use super::demand::{Demand, GroupDemand, WidthDemand};
use super::emit;
use super::lengths::Origin;
use super::pseudo::{self, Pseudo};
use super::reason::Configuring;
use crate::code::Code;

#[derive(Default)]
pub struct Flow {
    pub at_start: SecondaryMap<BlockId, State>,
    pub at_end: SecondaryMap<BlockId, State>,
}

/// The least change of `state` with which `id` can run.
pub fn before(code: &Code, state: State, id: InstId) -> State {
    let function = code.function();
    let (inst, old) = (&function[id], state.known());
    if pseudo::is_vector_copy(&function.target, inst) && old.is_none_or(|old| old.is_ratio_only) {
        let ty = VectorType { width: 3, group: 0, tail_agnostic: true, mask_agnostic: true, alternative_format: false };
        return State::Known(Config { length: Length::Constant(1), ty, is_ratio_only: false });
    }
    let Some(pseudo) = Pseudo::of(&function.target, inst) else { return state };
    let (mut wanted, mut demand) = (Config::wanted_by(code, id, pseudo), Demand::of(function, inst));
    let Some(old) = old else { return State::Known(wanted) };
    if old.serves(&wanted, demand, function) {
        return state;
    }

    // Where the group size is free, one that keeps the ratio lets the length stay.
    if demand.group == GroupDemand::None && !demand.ratio {
        let group = wanted.ty.width - old.ty.ratio();
        if (-3..=3).contains(&group) {
            wanted.ty.group = group;
        }
        demand.group = GroupDemand::Equal;
    }
    let is_equally_empty = wanted.is_equally_empty(&old, function) && wanted.ty.ratio() == old.ty.ratio();
    let length = if demand.length || (demand.emptiness && !is_equally_empty) { wanted.length } else { old.length };
    let from = |is_demanded: bool| if is_demanded || old.is_ratio_only { wanted.ty } else { old.ty };
    let ty = VectorType {
        group: from(demand.group != GroupDemand::None || demand.ratio).group,
        width: from(demand.width != WidthDemand::None || demand.ratio).width,
        tail_agnostic: from(demand.tail_policy).tail_agnostic || wanted.ty.tail_agnostic,
        mask_agnostic: from(demand.mask_policy).mask_agnostic || wanted.ty.mask_agnostic,
        alternative_format: from(demand.format).alternative_format,
    };
    State::Known(Config { length, ty, is_ratio_only: false })
}

/// What `id` leaves, having run in `state`.
pub fn after(code: &Code, state: State, id: InstId) -> State {
    let (target, inst) = (&code.function().target, &code.function()[id]);
    if pseudo::is_vsetvli(target, inst) {
        Config::set_by(code, id).map_or(State::Unknown, State::Known)
    } else if pseudo::shortens_length(target, inst)
        && let Some((config, reached)) = state.known().zip(inst.reg(1).reg.virt())
    {
        State::Known(Config { length: Length::Register(reached, code.intervals().map(|_| Origin::Inst(id))), ..config })
    } else if pseudo::overwrites_config(target, inst) {
        State::Unknown
    } else {
        state
    }
}

fn through(code: &Code, state: State, block: BlockId) -> State {
    code.function().insts(block).fold(state, |state, id| after(code, before(code, state, id), id))
}

impl Flow {
    pub fn new(code: &Code) -> Self {
        let (function, mut flow) = (code.function(), Self::default());
        let mut queue: VecDeque<_> = function.blocks().iter().copied().collect();
        let mut queued = EntitySet::new();
        for &block in &queue {
            flow.at_end[block] = through(code, State::Unreached, block);
            queued.insert(block);
        }
        while let Some(block) = queue.pop_front() {
            queued.remove(block);
            let predecessors = function[block].predecessors();
            let is_entry = predecessors.is_empty() || block == function.blocks()[0];
            let first = if is_entry { State::Unknown } else { flow.at_start[block] };
            let start = predecessors.iter().fold(first, |state, &from| state.meet(flow.at_end[from]));
            if start == flow.at_start[block] {
                continue;
            }
            flow.at_start[block] = start;
            let end = through(code, start, block);
            if std::mem::replace(&mut flow.at_end[block], end) != end {
                queue.extend(function[block].successors().filter(|&to| queued.insert(to)));
            }
        }
        flow
    }

    /// Where all predecessors of a block but one leave the same configuration, has that one set it too. This takes a
    /// `vsetvli` out of a loop.
    pub fn hoist_into_predecessors(&mut self, code: &mut Code, context: &mut Context) -> Progress {
        for block in code.function().blocks().to_vec() {
            let Some((from, config)) = self.worth_hoisting(code, block) else { continue };
            (self.at_end[from], self.at_start[block]) = (State::Known(config), State::Known(config));
            let position = code.function().before_terminators(from);
            let id = emit::vsetvli(code, position, config, State::Unknown);
            context.decide(id, || Configuring::Hoisted { ty: config.ty, block })?;
        }
        Ok(())
    }

    fn worth_hoisting(&self, code: &Code, block: BlockId) -> Option<(BlockId, Config)> {
        let function = code.function();
        code.intervals()?;
        let predecessors = function[block].predecessors().iter().copied();
        let (lacking, others): (Vec<_>, Vec<_>) = predecessors.partition(|&from| self.at_end[from] == State::Unknown);
        let (&[from], config) = (&lacking[..], self.at_end[*others.first()?].known()?) else { return None };
        let is_available = match config.length {
            Length::Register(_, Some(Origin::Inst(def))) => {
                function.block_of(def) == from && !function[def].is_terminator()
            }
            Length::Register(_, origin) => origin == Some(Origin::Merge(from)),
            _ => true,
        };
        let agree = others.iter().all(|&other| self.at_end[other] == State::Known(config));
        if !is_available || !agree || config.is_ratio_only || function[from].successors().len() != 1 {
            return None;
        }
        // It has to save a change, and leave the rest of the block as it was.
        let (mut with, mut without, mut saved) = (State::Known(config), self.at_start[block], 0);
        for id in function.insts(block) {
            let (new_with, new_without) = (before(code, with, id), before(code, without, id));
            saved += i32::from(new_with == with) - i32::from(new_without == without);
            (with, without) = (after(code, new_with, id), after(code, new_without, id));
            if with == without {
                break;
            }
        }
        (with == without && saved > 0).then_some((from, config))
    }
}
