//! The questions about one register, one instruction or one step's decisions.

use std::ops::Range;

use lanescope_mir::{InstId, Reg};
use lanescope_pass::Decision;

use super::Session;
use crate::{
    BlockGraph, BlockView, DecisionView, Episode, Explanation, FlowNode, Instant, IntervalView, Matches, Moment,
    Occupancy, Scene, concerning, vregs_named,
};
use lanescope_driver::RunError;
use lanescope_driver::{Record, Version};

/// A history is cut here. Only a physical register has one so long.
const EPISODES_LISTED: usize = 500;

impl Session {
    pub fn interval(&mut self, at: impl Into<Moment>, register: &str) -> Result<Option<IntervalView>, RunError> {
        let at = at.into();
        let scene = self.scene(at)?;
        let mut interval = scene.interval(register);
        if let (Some(interval), Ok(version)) = (&mut interval, self.run.version(at.step)) {
            let own = version.reported.intervals.iter().find(|each| scene.function.reg_text(each.vreg) == register);
            interval.ranges.extend(own.into_iter().flat_map(|own| scene.reported_ranges(own)));
        }
        Ok(interval)
    }

    /// Why each lane is live or not, just after the instruction, or else after the first that names the register.
    pub fn explain(
        &mut self,
        at: Moment,
        register: &str,
        instruction: Option<u32>,
    ) -> Result<Option<Explanation>, RunError> {
        let scene = self.scene(at)?;
        let id = self.find(&scene, instruction);
        Ok(scene.holder_named(register).and_then(|holder| scene.explain(holder, id)))
    }

    pub fn instants(&mut self, at: Moment, instruction: u32) -> Result<Vec<Instant>, RunError> {
        let scene = self.scene(at)?;
        Ok(self.find(&scene, Some(instruction)).map(|id| scene.instants(id)).unwrap_or_default())
    }

    pub fn occupancy(&mut self, at: Moment, cursor: Option<u32>) -> Result<Occupancy, RunError> {
        let scene = self.scene(at)?;
        Ok(scene.occupancy(self.find(&scene, cursor)))
    }

    pub fn blocks(&mut self, at: Moment, register: Option<&str>) -> Result<Vec<BlockView>, RunError> {
        self.blocks_in(at, register, 0..usize::MAX)
    }

    pub fn blocks_in(
        &mut self,
        at: Moment,
        register: Option<&str>,
        positions: Range<usize>,
    ) -> Result<Vec<BlockView>, RunError> {
        let scene = self.scene(at)?;
        Ok(scene.blocks(register.and_then(|name| scene.register_named(name)), positions))
    }

    pub fn block_graph(&mut self, at: Moment) -> Result<BlockGraph, RunError> {
        Ok(self.scene(at)?.block_graph())
    }

    /// The position of the instruction's block in the graph.
    pub fn block_of(&mut self, at: Moment, instruction: u32) -> Result<Option<usize>, RunError> {
        let scene = self.scene(at)?;
        let function = &scene.function;
        Ok(self.find(&scene, Some(instruction)).map(|id| function.block_position(function.block_of(id))))
    }

    /// With the values of the step's counterexample, if it has one.
    pub fn data_flow(&mut self, at: Moment, cursor: Option<u32>) -> Result<Vec<FlowNode>, RunError> {
        let scene = self.scene(at)?;
        let example = self.fault_at(at).and_then(|judgement| judgement.counterexample.as_ref());
        Ok(scene.data_flow(self.find(&scene, cursor), example.map_or(&[], |example| &example.values)))
    }

    pub fn search(&mut self, at: Moment, query: &str) -> Result<Matches, RunError> {
        Ok(self.scene(at)?.search(query))
    }

    /// A step that failed has those that it made up to then.
    pub fn decisions(&self, step: usize) -> Result<Vec<DecisionView>, RunError> {
        self.decisions_in(step, 0..usize::MAX)
    }

    pub fn decisions_in(&self, step: usize, positions: Range<usize>) -> Result<Vec<DecisionView>, RunError> {
        if !self.run.can_show(step) {
            return Err(RunError::NotRun(step));
        }
        let Some(Record { version, decisions, .. }) = &self.run.stages[step].record else { return Ok(Vec::new()) };
        Ok(decisions
            .iter()
            .take(positions.end)
            .skip(positions.start)
            .map(|decision| decision_view(version, decision))
            .collect())
    }

    /// The decisions about a register and those that it was made from or into, in all the steps that have run.
    pub fn history(&self, register: &str) -> Vec<Episode> {
        let records =
            self.run.stages.iter().enumerate().filter_map(|(step, stage)| Some((step, stage.record.as_ref()?)));
        // A function remembers the registers that it no longer uses, but a dump after allocation has never had them.
        let mut functions = records.clone().rev().map(|(_, record)| record.version.function());
        let Some(function) = functions.clone().next() else { return Vec::new() };
        // A spill slot has the history of the register that it was made for.
        let spilled = || {
            let mut slots =
                records.clone().flat_map(|(_, record)| record.version.snapshot.allocation.spill_slots.iter());
            slots.find(|(_, slot)| slot.is_some_and(|slot| slot.to_string() == register)).map(|(vreg, _)| vreg)
        };
        let reg = match register.strip_prefix('$') {
            Some(name) => function.target.register_names.find(name).map(Reg::from),
            None => {
                functions.find_map(|function| vregs_named(function, register).next()).or_else(spilled).map(Reg::from)
            }
        };
        let all = records.flat_map(|(step, record)| {
            record.decisions.iter().enumerate().map(move |(index, decision)| ((step, index, &record.version), decision))
        });
        concerning(function, reg.unwrap_or(Reg::None), all)
            .take(EPISODES_LISTED)
            .map(|((step, index, version), decision)| Episode {
                step,
                index,
                decision: decision_view(version, decision),
            })
            .collect()
    }

    /// The instruction of `scene` that has this public id.
    pub(super) fn find(&self, scene: &Scene, public_id: Option<u32>) -> Option<InstId> {
        self.pairings.follow(public_id?, scene.lineage).filter(|&id| scene.function.contains(id))
    }
}

fn decision_view(version: &Version, decision: &Decision) -> DecisionView {
    let function = &version.snapshot.function;
    DecisionView {
        kind: decision.reason.kind().to_owned(),
        sentence: decision.sentence(function),
        instructions: decision.at.into_iter().map(|id| version.lineage.publish(id)).collect(),
        registers: decision.reason.regs().into_iter().map(|reg| function.reg_text(reg)).collect(),
    }
}
