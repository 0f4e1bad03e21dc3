//! Which passes run on a function, in which order, and running one of them.

use lanescope_hooks::{Machine, Round};
use lanescope_mir::{Function, InstId};
use lanescope_passes::{
    analyses, branch_folder, coalescer, copy_propagation, dead_instructions, define_super_regs, detect_dead_lanes,
    generic_combiner, init_undef, live_variables, peephole, phi_elimination, post_ra_pseudos, process_implicit_defs,
    rename_independent_subregs, renumber_slots, stack_slot_coloring, two_address, unreachable_blocks,
};
use lanescope_regalloc::{basic, fast, greedy, rewriter};
use lanescope_step::{Context, Decision, Failure, Form, Halt, Legacy, Pass, Snapshot};
use lanescope_target::Opcode;

use crate::{Options, PassPoint};

static BEFORE_ALLOCATION: [&Pass; 15] = [
    &generic_combiner::PASS,
    &peephole::PASS,
    &dead_instructions::PASS,
    &detect_dead_lanes::PASS,
    &init_undef::PASS,
    &process_implicit_defs::PASS,
    &unreachable_blocks::PASS,
    &live_variables::PASS,
    &phi_elimination::PASS,
    &two_address::PASS,
    &analyses::SLOT_INDEXES,
    &analyses::LIVE_INTERVALS,
    &coalescer::PASS,
    &rename_independent_subregs::PASS,
    &renumber_slots::PASS,
];

/// By their names for `-regalloc`. The first is the default.
static ALLOCATORS: [(&str, &Pass); 3] = [("greedy", &greedy::PASS), ("basic", &basic::PASS), ("fast", &fast::PASS)];
static REWRITER: &Pass = &rewriter::PASS;

static AFTER_ALLOCATION: [&Pass; 5] = [
    &define_super_regs::PASS,
    &stack_slot_coloring::PASS,
    &copy_propagation::PASS,
    &branch_folder::PASS,
    &post_ra_pseudos::PASS,
];

fn all_passes() -> impl Iterator<Item = &'static Pass> + Clone {
    let allocation = ALLOCATORS.map(|(_, pass)| pass).into_iter().chain([REWRITER]);
    BEFORE_ALLOCATION.into_iter().chain(allocation).chain(AFTER_ALLOCATION).chain([&analyses::LOOPS])
}

fn pass_named(name: &str) -> Result<&'static Pass, String> {
    all_passes().find(|pass| pass.name == name).ok_or_else(|| {
        let names = all_passes().map(|pass| pass.name);
        match lanescope_target::nearest(name, names.clone()) {
            Some(nearest) => format!("Lanescope has no pass '{name}'; did you mean '{nearest}'?"),
            None => format!("Lanescope has no pass '{name}'; it has {}", names.collect::<Vec<_>>().join(", ")),
        }
    })
}

#[derive(Clone, Copy)]
pub struct Step {
    pub pass: &'static Pass,
    /// On a target that allocates in several rounds, the round of an allocator or a rewriter.
    pub round: Option<Round>,
    /// What a reader should know before trusting this step.
    pub caveat: Option<&'static str>,
}

pub struct Plan {
    pub steps: Vec<Step>,
    /// Why there are no steps of register allocation, if the function is not one for this pipeline.
    pub note: Option<&'static str>,
    /// The input of the first step.
    pub start: Snapshot,
}

pub struct Outcome {
    /// If the step failed, the state that it had reached.
    pub snapshot: Snapshot,
    pub decisions: Vec<Decision>,
    pub failure: Option<Failure>,
}

impl Plan {
    /// Unless the options say otherwise, the plan starts where the function stands and runs to the end.
    pub fn new(function: Function, machine: &Machine, options: &Options) -> Result<Self, String> {
        let mut start = Snapshot::new(function);
        if !options.run_passes.is_empty() {
            if options.start.is_some() || options.stop.is_some() {
                return Err(
                    "-run-pass cannot be combined with -start-before, -start-after, -stop-before or -stop-after"
                        .to_owned(),
                );
            }
            let passes = options.run_passes.iter().filter(|name| *name != "none").map(|name| pass_named(name));
            let steps = passes
                .map(|pass| Ok(Step::new(pass?, None, &start.function, machine)))
                .collect::<Result<_, String>>()?;
            return Ok(Self { steps, note: None, start });
        }

        start.knows_loops = true;
        let mut steps = whole_pipeline(&start.function, machine, options)?;
        let first = match &options.start {
            Some(point) => position(&steps, point)?,
            None => natural_start(&steps, &start.function),
        };
        let end = options.stop.as_ref().map_or(Ok(steps.len()), |point| position(&steps, point))?;
        if end < first && options.start.is_some() {
            return Err("the pass to stop at comes before the pass to start at".to_owned());
        }
        steps.truncate(end);
        steps.drain(..first.min(end));

        // Only now, so that any pass can be named as a place to start or stop.
        let is_generic = shortfall(&start.function, Form::Selected).is_some();
        let note = (is_generic && options.start.is_none())
            .then_some("This is generic MIR. Register allocation starts after instruction selection.");
        steps.retain(|step| match step.pass.name {
            name if name == generic_combiner::PASS.name => is_generic,
            name if name == define_super_regs::PASS.name => note.is_none() && define_super_regs::applies(machine),
            _ => note.is_none(),
        });
        Ok(Self { steps, note, start })
    }
}

fn whole_pipeline(function: &Function, machine: &Machine, options: &Options) -> Result<Vec<Step>, String> {
    let allocator = match options.allocator.as_deref() {
        None | Some("default") => ALLOCATORS[0].1,
        Some(wanted) => {
            ALLOCATORS.iter().find(|(name, _)| *name == wanted).map(|&(_, pass)| pass).ok_or_else(|| {
                format!("Lanescope has no allocator '{wanted}'; it has {}", ALLOCATORS.map(|(name, _)| name).join(", "))
            })?
        }
    };
    let rounds = machine.hooks.rounds();
    // The fast allocator uses no intervals, and writes its registers into the code itself.
    let uses_intervals = allocator.name != fast::PASS.name;
    let before = BEFORE_ALLOCATION.iter().take_while(|pass| uses_intervals || pass.name != analyses::SLOT_INDEXES.name);
    let mut steps: Vec<_> = before.map(|pass| Step::new(pass, None, function, machine)).collect();
    for (number, &round) in rounds.iter().enumerate() {
        let step = |pass| Step::new(pass, Some(round).filter(|_| rounds.len() > 1), function, machine);
        let missing = machine.hooks.missing_passes(function).filter(|_| number + 1 == rounds.len());
        steps.push(Step { caveat: step(allocator).caveat.or(missing), ..step(allocator) });
        steps.extend(uses_intervals.then(|| step(REWRITER)));
    }
    steps.extend(AFTER_ALLOCATION.map(|pass| Step::new(pass, None, function, machine)));
    Ok(steps)
}

/// The number of steps before `point`.
fn position(steps: &[Step], point: &PassPoint) -> Result<usize, String> {
    let name = pass_named(&point.pass)?.name;
    let instances: Vec<_> = (0..steps.len()).filter(|&index| steps[index].pass.name == name).collect();
    instances.get(point.instance).map(|index| index + usize::from(point.after)).ok_or_else(|| match instances.len() {
        0 => format!("{name} is not in the pipeline with these options"),
        count => format!("there is no {name},{}: this target's pipeline has {count}, counted from 0", point.instance),
    })
}

fn natural_start(steps: &[Step], function: &Function) -> usize {
    let start_of =
        |pass: &Pass| steps.iter().position(|step| step.pass.name == pass.name).expect("the pass is in every pipeline");
    let falls_short = |form| shortfall(function, form).is_some();
    if !function.has_vregs() {
        start_of(AFTER_ALLOCATION[0])
    } else if function.properties.is_ssa || falls_short(Form::Selected) {
        0
    } else if falls_short(Form::NoPhis) {
        start_of(&phi_elimination::PASS)
    } else if falls_short(Form::TwoAddress) {
        start_of(&two_address::PASS)
    } else {
        start_of(&two_address::PASS) + 1
    }
}

/// What keeps the function from being in `form`, and the instruction that shows it.
fn shortfall(function: &Function, form: Form) -> Option<(Option<InstId>, &'static str)> {
    match form {
        Form::Any => None,
        Form::Selected => {
            let generic = function
                .vregs()
                .filter(|&vreg| function[vreg].class().is_none())
                .find_map(|vreg| function.mentions(vreg).first());
            generic.map(|&id| (Some(id), "every register to have a class, and this is generic MIR"))
        }
        Form::Ssa => shortfall(function, Form::Selected)
            .or((!function.properties.is_ssa).then_some((None, "a function in SSA form"))),
        Form::NoPhis => shortfall(function, Form::Selected).or_else(|| {
            let phi = function.blocks().iter().find_map(|&block| function.phis(block).next());
            phi.map(|id| (Some(id), "phi-node-elimination to have run"))
        }),
        Form::TwoAddress => shortfall(function, Form::NoPhis).or_else(|| {
            let needs_copies = |inst: &lanescope_mir::Inst| {
                matches!(inst.opcode(), Opcode::REG_SEQUENCE | Opcode::INSERT_SUBREG)
                    || inst.uses().any(|source| inst.tied_to(source).is_some_and(|result| result.reg != source.reg))
            };
            function
                .all_insts()
                .find(|&id| needs_copies(&function[id]))
                .map(|id| (Some(id), "twoaddressinstruction to have run"))
        }),
    }
}

impl Step {
    fn new(pass: &'static Pass, round: Option<Round>, function: &Function, machine: &Machine) -> Self {
        let is = |other: &Pass| other.name == pass.name;
        let has_phis = !function.properties.no_phis;
        let caveat = match () {
            () if machine.hooks.knows_instructions() => None,
            () if is(&phi_elimination::PASS) && has_phis => {
                Some("Lanescope does not know this target's branches, so it splits no edge.")
            }
            () if is(&two_address::PASS) => Some(
                "Lanescope does not know this target's three-address forms, nor the swaps that change an immediate.",
            ),
            () if is(&post_ra_pseudos::PASS) => {
                Some("Lanescope does not know this target's move instructions, so its copies stay.")
            }
            () if is(&copy_propagation::PASS) => {
                Some("Lanescope does not know this target's own moves, so it propagates COPY alone.")
            }
            () if is(&branch_folder::PASS) => {
                Some("Lanescope does not know this target's branches, so it only joins blocks and removes idle ones.")
            }
            () if ALLOCATORS.iter().any(|(_, allocator)| is(allocator)) => Some(
                "The reserved registers come from this target's tables and the frame alone, and its own hints are unknown.",
            ),
            () => None,
        };
        Self { pass, round, caveat }
    }

    /// With a budget, stops after so many decisions.
    pub fn run(&self, snapshot: Snapshot, machine: &Machine, budget: Option<usize>) -> Outcome {
        self.run_after(&mut Legacy::default(), snapshot, machine, budget)
    }

    /// The same, but quicker in a series. `legacy` is that of the step which made `snapshot`, and becomes this one's.
    pub fn run_after(
        &self,
        legacy: &mut Legacy,
        mut snapshot: Snapshot,
        machine: &Machine,
        budget: Option<usize>,
    ) -> Outcome {
        let round = self.round.unwrap_or(Round::EVERYTHING);
        let mut context = Context::new(machine, round, budget).inheriting(std::mem::take(legacy));
        let progress = match shortfall(&snapshot.function, self.pass.needs) {
            Some((inst, need)) => Err(Halt::failed(inst, format!("{} needs {need}", self.pass.name))),
            None if budget == Some(0) => Ok(()),
            None => (self.pass.run)(&mut snapshot, &mut context),
        };
        *legacy = context.take_legacy();
        let failure = if let Err(Halt::Failed(failure)) = progress { Some(failure) } else { None };
        Outcome { snapshot, decisions: context.decisions, failure }
    }
}
