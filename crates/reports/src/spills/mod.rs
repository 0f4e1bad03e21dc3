//! Where a function spills, loop by loop, and why.
//!
//! The counts are of the code that the last rewriter leaves. The pressure is that of the code that the first allocator
//! gets.

mod causes;
mod debug_info;
mod pressure;

use std::collections::BTreeMap;
use std::sync::Arc;

use lanescope_analysis::LoopId;
use lanescope_driver::{Lineage, Run, Stage, Version};
use lanescope_mir::InstId;
use serde::Serialize;

use crate::costs::{Counts, Overhead, recomputations, step_before_allocation};
pub use causes::{Cause, causes};
use debug_info::DebugInfo;
pub use pressure::{ClassPressure, IdleValue, PassPressure};

/// Of each loop, only the costliest are listed.
const SITES_LISTED: usize = 8;
const LOOPS_EXPLAINED: usize = 50;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct FunctionSpills {
    pub name: String,
    /// The step whose code is counted.
    pub step: String,
    #[serde(flatten)]
    pub counts: Counts,
    /// The costliest first.
    pub loops: Vec<LoopSpills>,
}

/// A loop without the loops inside it, or the code outside all loops.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct LoopSpills {
    /// The number of its first block. Absent for the code outside all loops.
    pub header: Option<u32>,
    pub depth: u32,
    /// How often the header runs for each call of the function.
    pub frequency: f64,
    /// Such as `sum.c:12`.
    pub source: Option<String>,
    #[serde(flatten)]
    pub counts: Counts,
    pub sites: Vec<Site>,
    /// The rest is filled in by [`FunctionSpills::explain`], and covers the loops inside too.
    pub pressure: Vec<ClassPressure>,
    /// The values that are live through the loop and not used in it.
    pub idle_values: Vec<IdleValue>,
}

/// A reload, a store, a recomputation or a copy.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Site {
    pub kind: Overhead,
    /// As the page knows it.
    pub instruction: u32,
    pub block: u32,
    pub text: String,
    pub source: Option<String>,
    pub cost: f64,
    /// Filled in by [`FunctionSpills::add_causes`].
    pub causes: Vec<Cause>,
}

/// An instruction with its cost, and what it is.
type Found = (f64, InstId, Overhead);

/// The step whose code has all its registers. Fails if the run does not get that far.
fn final_step(run: &mut Run) -> Result<(usize, Arc<Version>), String> {
    let step = run.stages.iter().rposition(Stage::writes_registers).unwrap_or(run.stages.len() - 1);
    let version = run.advance_to(step).and_then(|()| run.version(step)).map_err(|error| {
        run.failure(run.steps_run().saturating_sub(1)).map_or(error.to_string(), |failure| failure.message.clone())
    })?;
    if version.function().has_vregs() && !run.stages[step].writes_registers() {
        return Err(format!("its last step is {}, and no register has been allocated by then", run.stages[step].name));
    }
    Ok((step, version))
}

impl FunctionSpills {
    /// The run must keep its versions.
    pub fn count(run: &mut Run) -> Result<Self, String> {
        let (step, version) = final_step(run)?;
        let (function, flow) = (version.function(), &version.snapshot.control_flow);
        let (loops, frequencies) = (flow.loops(function), flow.frequencies(function));
        let before = step_before_allocation(run).and_then(|step| run.version(step).ok());
        let recomputed = before.map(|before| recomputations(before.function(), function)).unwrap_or_default();
        let found =
            function.all_insts().flat_map(|id| Overhead::of(function, &function[id]).map(move |kind| (id, kind)));

        let mut counts = Counts::default();
        let mut by_loop: BTreeMap<Option<LoopId>, (Counts, Vec<Found>)> =
            loops.iter().map(|(id, _)| (Some(id), Default::default())).collect();
        for (id, kind) in found.chain(recomputed.into_iter().map(|id| (id, Overhead::Recomputation))) {
            let block = function.block_of(id);
            let (frequency, (own, sites)) = (frequencies.of(block), by_loop.entry(loops.innermost(block)).or_default());
            counts.add(kind, frequency);
            own.add(kind, frequency);
            sites.push((kind.weight() * frequency, id, kind));
        }

        let debug_info = DebugInfo::new(run, &version);
        let describe = |(id, (counts, mut sites)): (Option<LoopId>, (Counts, Vec<Found>))| {
            sites.sort_by(|a, b| b.0.total_cmp(&a.0));
            let site = |&(cost, id, kind): &Found| Site {
                kind,
                instruction: version.lineage.publish(id),
                block: function[function.block_of(id)].number,
                text: function.inst_text(id),
                source: debug_info.line_near(id),
                cost,
                causes: Vec::new(),
            };
            let header = id.map(|id| loops.get(id).header);
            LoopSpills {
                header: header.map(|block| function[block].number),
                depth: id.map_or(0, |id| loops.get(id).depth),
                frequency: header.map_or(1.0, |block| frequencies.of(block)),
                source: header.and_then(|block| debug_info.line_near(function.first_inst(block)?)),
                counts,
                sites: sites.iter().take(SITES_LISTED).map(site).collect(),
                ..LoopSpills::default()
            }
        };
        let mut listed: Vec<_> = by_loop.into_iter().map(describe).collect();
        listed.sort_by(|a, b| b.counts.cost.total_cmp(&a.counts.cost).then(b.frequency.total_cmp(&a.frequency)));
        Ok(Self { name: function.name().to_owned(), step: run.stages[step].name.clone(), counts, loops: listed })
    }

    /// Adds the pressure in the first loops. One without spill code may still be what forces values out around it.
    /// This computes intervals, for several steps.
    pub fn explain(&mut self, run: &Run) {
        if let Some(step) = step_before_allocation(run) {
            let count = self.loops.len().min(LOOPS_EXPLAINED);
            pressure::explain(run, step, &mut self.loops[..count]);
        }
    }

    /// Adds the causes of the costliest site in each of the first `loops`. The run must have its decisions: a log gets
    /// them from a replay.
    pub fn add_causes(&mut self, run: &Run, loops: usize) {
        let step = run.step_named(&self.step).expect("the counts are of this run");
        for site in self.loops.iter_mut().filter_map(|each| each.sites.first_mut()).take(loops) {
            site.causes = causes(run, step, Lineage::of(site.instruction).1);
        }
    }
}
