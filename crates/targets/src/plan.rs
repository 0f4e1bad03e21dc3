//! The part of a target's pipeline that runs on one function.

use lanescope_machine::Machine;
use lanescope_mir::Function;
use lanescope_pass::{Form, Pass, Role, Snapshot, Step};
use lanescope_passes::{generic_combiner, phi_elimination, two_address};

use crate::pipeline::{Entry, Pipeline, allocator_named, end_of_pass};
use crate::{backend_for, pass_named};

/// The flags that say which passes run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PipelineOptions {
    /// A value of `-regalloc`.
    pub allocator: Option<String>,
    /// The flags that choose the allocator of one round, such as `sgpr-regalloc`, with their values.
    pub round_allocators: Vec<(String, String)>,
    /// If not empty, these passes in place of the pipeline.
    pub run_passes: Vec<String>,
    pub start: Option<PassPoint>,
    pub stop: Option<PassPoint>,
    /// Asks for `renumber-slot-indexes`, which `llc-22` lacks.
    pub renumber_slots: bool,
    /// Asks for `peephole-opt` and `dead-mi-elimination`, which `llc` has usually run on the input already.
    pub rerun_peephole: bool,
}

/// A point in the pipeline, as in `-stop-after=virtregrewriter,1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassPoint {
    pub pass: String,
    /// Counted from 0.
    pub instance: usize,
    pub after: bool,
}

pub struct Plan {
    pub steps: Vec<Step>,
    /// Why there are no steps of register allocation, if the function is not one for this pipeline.
    pub note: Option<&'static str>,
    /// The input of the first step.
    pub start: Snapshot,
}

impl Plan {
    /// Unless the options say otherwise, the plan starts where the function stands and runs to the end.
    pub fn new(function: Function, machine: &Machine, options: &PipelineOptions) -> Result<Self, String> {
        let mut start = Snapshot::new(function);
        let entries = whole_pipeline(&start.function, machine, options)?;
        if !options.run_passes.is_empty() {
            return Ok(Self { steps: listed_steps(&entries, options)?, note: None, start });
        }

        start.knows_loops = true;
        let first = match &options.start {
            Some(point) => position(&entries, point)?,
            None => {
                let by_form = natural_start(&entries, &start.function);
                entries[..by_form].iter().position(|entry| entry.is_due).unwrap_or(by_form)
            }
        };
        let end = options.stop.as_ref().map_or(Ok(entries.len()), |point| position(&entries, point))?;
        if end < first && options.start.is_some() {
            return Err("the pass to stop at comes before the pass to start at".to_owned());
        }
        let running = entries[first.min(end)..end].iter().filter(|entry| entry.runs);
        let mut steps: Vec<_> = running.map(|entry| entry.step).collect();

        let mut note = None;
        if options.start.is_none() && !Form::Selected.holds(&start.function) {
            note = Some("This is generic MIR. Register allocation starts after instruction selection.");
            steps.retain(|step| *step.pass == generic_combiner::PASS);
        }
        Ok(Self { steps, note, start })
    }
}

fn whole_pipeline(function: &Function, machine: &Machine, options: &PipelineOptions) -> Result<Vec<Entry>, String> {
    for name in options.allocator.iter().chain(options.round_allocators.iter().map(|(_, name)| name)) {
        allocator_named(name)?;
    }
    let mut pipeline = Pipeline::new(function, machine, options);
    backend_for(&function.target).build_pipeline(&mut pipeline);
    let mut entries = pipeline.entries;
    for index in 0..entries.len() {
        let is_earlier_instance = |entry: &&Entry| entry.runs && entry.step.pass == entries[index].step.pass;
        entries[index].step.instance = entries[..index].iter().filter(is_earlier_instance).count();
    }
    Ok(entries)
}

/// The steps of `-run-pass`.
fn listed_steps(entries: &[Entry], options: &PipelineOptions) -> Result<Vec<Step>, String> {
    if options.start.is_some() || options.stop.is_some() {
        let flags = "-start-before, -start-after, -stop-before or -stop-after";
        return Err(format!("-run-pass cannot be combined with {flags}"));
    }
    let step = |name: &String| {
        let pass = pass_named(name)?;
        let usual = entries.iter().find(|entry| entry.step.pass == pass);
        Ok(Step { caveat: usual.and_then(|entry| entry.step.caveat), ..Step::new(pass) })
    };
    options.run_passes.iter().filter(|name| *name != "none").map(step).collect()
}

/// The number of entries before `point`.
fn position(entries: &[Entry], point: &PassPoint) -> Result<usize, String> {
    let pass = pass_named(&point.pass)?;
    let name = pass.name;
    let instances: Vec<_> = (0..entries.len()).filter(|&index| entries[index].step.pass == pass).collect();
    // Where a round has nothing to allocate and is left out, its name stands for the next.
    let is_there = |index: &&usize| entries[**index].runs || pass.role != Role::Allocator;
    let place = |&index: &usize| if point.after { end_of_pass(entries, index) } else { index };
    instances.iter().skip(point.instance).find(is_there).map(place).ok_or_else(|| match instances.len() {
        0 => format!("{name} is not in the pipeline with these options"),
        count => {
            format!("there is no {name},{}: this target's pipeline has {count}, counted from 0", point.instance)
        }
    })
}

fn natural_start(entries: &[Entry], function: &Function) -> usize {
    let start_of =
        |pass: &Pass| entries.iter().position(|entry| entry.step.pass == pass).expect("the pass is in every pipeline");
    // Instruction selection may leave a function in SSA form that happens to need no virtual register.
    let is_allocated = function.properties.no_vregs || !function.properties.is_ssa;
    if is_allocated && !function.has_vregs() {
        let writes_registers = |entry: &Entry| matches!(entry.step.pass.role, Role::Rewriter | Role::DirectAllocator);
        entries.iter().rposition(writes_registers).expect("every pipeline allocates") + 1
    } else if function.properties.is_ssa || !Form::Selected.holds(function) {
        0
    } else if !Form::NoPhis.holds(function) {
        start_of(&phi_elimination::PASS)
    } else if !Form::TwoAddress.holds(function) {
        start_of(&two_address::PASS)
    } else {
        start_of(&two_address::PASS) + 1
    }
}
