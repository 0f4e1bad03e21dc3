//! The stretches of `llc`'s pipeline that all targets share, from which each builds its own.

use lanescope_machine::{Bug, Machine};
use lanescope_mir::Function;
use lanescope_pass::{Form, Pass, Role, Round, Step};
use lanescope_passes::{
    analyses, branch_folder, coalescer, copy_propagation, dead_instructions, detect_dead_lanes, generic_combiner,
    init_undef, live_variables, peephole, phi_elimination, post_ra_pseudos, process_implicit_defs,
    rename_independent_subregs, renumber_slots, stack_slot_coloring, two_address, unreachable_blocks,
};
use lanescope_regalloc::{basic, fast, greedy, rewriter};

use crate::PipelineOptions;

static ON_SSA: &[&Pass] = &[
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
];

static ON_INTERVALS: &[&Pass] = &[
    &analyses::SLOT_INDEXES,
    &analyses::LIVE_INTERVALS,
    &coalescer::PASS,
    &rename_independent_subregs::PASS,
    &lanescope_scheduler::PASS,
    &renumber_slots::PASS,
];

static WITHOUT_OPTIMIZATION: &[&Pass] = &[&generic_combiner::PASS, &phi_elimination::PASS, &two_address::PASS];

/// By their names for `-regalloc`. The first is the default.
pub static ALLOCATORS: [(&str, &Pass); 3] = [("greedy", &greedy::PASS), ("basic", &basic::PASS), ("fast", &fast::PASS)];

static AFTER_ALLOCATION: &[&Pass] =
    &[&stack_slot_coloring::PASS, &copy_propagation::PASS, &branch_folder::PASS, &post_ra_pseudos::PASS];

pub fn shared_passes() -> impl Iterator<Item = &'static Pass> + Clone {
    let allocation = ALLOCATORS.map(|(_, pass)| pass).into_iter().chain([&rewriter::PASS]);
    let before = ON_SSA.iter().chain(ON_INTERVALS).copied();
    before.chain(allocation).chain(AFTER_ALLOCATION.iter().copied()).chain([&analyses::LOOPS])
}

/// The allocator for a value of `-regalloc`.
pub fn allocator_named(name: &str) -> Result<&'static Pass, String> {
    let wanted = if name == "default" { ALLOCATORS[0].0 } else { name };
    let found = ALLOCATORS.iter().find(|(name, _)| *name == wanted).map(|&(_, pass)| pass);
    found.ok_or_else(|| {
        format!("Lanescope has no allocator '{name}'; it has {}", ALLOCATORS.map(|(name, _)| name).join(", "))
    })
}

pub struct Entry {
    pub step: Step,
    /// A pass that does not run for this function can still be named as a place to start or stop.
    pub runs: bool,
    /// The function still needs this pass, whatever its form suggests.
    pub is_due: bool,
    /// The pass that a target has inserted it after. To `-start-after` and `-stop-after`, it is a part of that pass.
    pub anchor: Option<&'static Pass>,
}

/// The number of entries up to the one at `index` and those that have been inserted after it.
pub fn end_of_pass(entries: &[Entry], index: usize) -> usize {
    let pass = entries[index].step.pass;
    index + 1 + entries[index + 1..].iter().take_while(|entry| entry.anchor == Some(pass)).count()
}

/// The whole pipeline for one function, as a target builds it.
pub struct Pipeline<'a> {
    pub function: &'a Function,
    pub machine: &'a Machine,
    options: &'a PipelineOptions,
    pub(crate) entries: Vec<Entry>,
}

impl<'a> Pipeline<'a> {
    pub(crate) fn new(function: &'a Function, machine: &'a Machine, options: &'a PipelineOptions) -> Self {
        Self { function, machine, options, entries: Vec::new() }
    }

    /// Adds the passes before allocation.
    pub fn prepare(&mut self) {
        if self.machine.is_unoptimized {
            WITHOUT_OPTIMIZATION.iter().for_each(|pass| self.add(pass));
        } else {
            ON_SSA.iter().chain(ON_INTERVALS).for_each(|pass| self.add(pass));
        }
        self.run_only_if(&generic_combiner::PASS, !Form::Selected.holds(self.function));
        let (options, machine) = (self.options, self.machine);
        let peephole = options.rerun_peephole
            || machine.replays(Bug::StopAtSubregExtract)
            || self.is_named(&peephole::PASS)
            || self.is_named(&dead_instructions::PASS);
        self.run_only_if(&peephole::PASS, peephole);
        self.run_only_if(&dead_instructions::PASS, peephole);
        let renumber =
            options.renumber_slots || machine.replays(Bug::KeepErasedSlots) || self.is_named(&renumber_slots::PASS);
        self.run_only_if(&renumber_slots::PASS, renumber);
        self.place_scheduler();
    }

    /// Code that comes in two-address form has usually been scheduled, and a second time would change its order again.
    fn place_scheduler(&mut self) {
        let (function, scheduler) = (self.function, &lanescope_scheduler::PASS);
        let is_due = || {
            self.options.start.is_some()
                || self.is_named(scheduler)
                || function.properties.is_ssa
                || !Form::TwoAddress.holds(function)
        };
        self.run_only_if(scheduler, self.machine.options.switch("enable-misched").unwrap_or_else(is_due));
        if self.machine.hooks.scheduling_rules(function).is_none() {
            self.warn_of(scheduler, "Lanescope has no scheduler for this target, so the code keeps its order.");
        }
    }

    /// Whether the run starts with `pass`, or ends with it.
    fn is_named(&self, pass: &Pass) -> bool {
        let first = self.options.start.iter().filter(|point| !point.after);
        let last = self.options.stop.iter().filter(|point| point.after);
        first.chain(last).any(|point| pass.is_called(&point.pass))
    }

    /// Adds an allocator. Its assignments stay out of the code until a rewriter follows.
    pub fn allocate(&mut self, round: Round) {
        self.push(self.allocator(round), Some(round));
    }

    pub fn allocate_and_rewrite(&mut self, round: Round) {
        self.allocate(round);
        if !self.machine.is_unoptimized || self.allocator(round).role == Role::Allocator {
            self.push(&rewriter::PASS, Some(round));
        }
    }

    /// Adds the passes after allocation.
    pub fn clean_up(&mut self) {
        let passes =
            AFTER_ALLOCATION.iter().filter(|pass| !self.machine.is_unoptimized || pass.role != Role::Optimization);
        passes.for_each(|pass| self.add(pass));
    }

    pub fn add(&mut self, pass: &'static Pass) {
        self.push(pass, None);
    }

    /// Puts `pass` after the first instance of `anchor`, if there is one, and after what has been put there already.
    pub fn insert_after(&mut self, anchor: &'static Pass, pass: &'static Pass) {
        if let Some(index) = self.entries.iter().position(|entry| entry.step.pass == anchor) {
            let entry = Entry { step: Step::new(pass), runs: true, is_due: false, anchor: Some(anchor) };
            self.entries.insert(end_of_pass(&self.entries, index), entry);
        }
    }

    pub fn start_no_later_than(&mut self, pass: &Pass) {
        self.entries_of(pass).for_each(|entry| entry.is_due = true);
    }

    pub fn run_only_if(&mut self, pass: &Pass, condition: bool) {
        self.entries_of(pass).for_each(|entry| entry.runs = condition);
    }

    /// Gives the last instance of `pass` a caveat.
    pub fn warn_of(&mut self, pass: &Pass, caveat: &'static str) {
        if let Some(entry) = self.entries_of(pass).last() {
            entry.step.caveat = Some(caveat);
        }
    }

    pub fn allocator(&self, round: Round) -> &'static Pass {
        let own = self.options.round_allocators.iter().rfind(|(flag, _)| Some(flag.as_str()) == round.flag);
        let name = own.map(|(_, name)| name).or(self.options.allocator.as_ref());
        match name.map(String::as_str) {
            None | Some("default") if self.machine.is_unoptimized => &fast::PASS,
            name => allocator_named(name.unwrap_or("default")).expect("the plan has checked the allocators' names"),
        }
    }

    fn push(&mut self, pass: &'static Pass, round: Option<Round>) {
        let round = round.filter(|round| round.name != Round::EVERYTHING.name);
        self.entries.push(Entry { step: Step { round, ..Step::new(pass) }, runs: true, is_due: false, anchor: None });
    }

    fn entries_of(&mut self, pass: &Pass) -> impl Iterator<Item = &mut Entry> {
        self.entries.iter_mut().filter(move |entry| entry.step.pass == pass)
    }
}
