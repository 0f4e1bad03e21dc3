//! The target's rules, the processor's model and the flags, as they apply to one function.

use lanescope_machine::Machine;
use lanescope_machine::hooks::{Direction, Fusion, SchedulingPolicy, SchedulingRules};
use lanescope_mir::Function;
use lanescope_pass::Context;
use lanescope_target::scheduling::{ProcessorModel, SchedulingTables};

pub struct Subtarget<'a> {
    pub machine: &'a Machine,
    pub rules: Box<dyn SchedulingRules>,
    /// With the flags applied.
    pub policy: SchedulingPolicy,
    pub tables: &'a SchedulingTables,
    pub model: &'a ProcessorModel,
    /// The length from which a region has its pressure tracked.
    pub tracks_pressure_from: usize,
    pub weighs_cyclic_paths: bool,
    /// Resources are counted in fractions of a cycle, so many that each count is a whole number.
    pub ticks_per_cycle: u32,
    pub ticks_per_micro_op: u32,
    /// By resource, what one cycle on one of its units counts.
    pub ticks_per_use: Vec<u32>,
}

impl<'a> Subtarget<'a> {
    /// Nothing if the function keeps its order. Where `llc` would change it, that comes with a warning.
    pub fn new(function: &Function, machine: &'a Machine, context: &mut Context) -> Option<Self> {
        let options = &machine.options;
        let rules = machine.hooks.scheduling_rules(function)?;
        let mut policy = rules.policy().clone();
        if !options.switch("enable-misched").unwrap_or(policy.is_enabled) {
            return None;
        }
        let Some(models) = &machine.target.scheduling else {
            context.warn("The code keeps its order, since this pack comes without scheduling models.".to_owned());
            return None;
        };
        let model = models.model(&policy.processor)?;
        if model.has_itineraries {
            let processor = &policy.processor;
            context.warn(format!("The code keeps its order, since Lanescope lacks the itineraries of {processor}."));
            return None;
        }
        if let Some(omission) = policy.omission {
            context.warn(format!("The order may differ from llc's, which also {omission}."));
        }

        let is_on = |flag| options.switch(flag) != Some(false);
        policy.direction = match options.flag("misched-prera-direction") {
            Some("topdown") => Direction::TopDown,
            Some("bottomup") => Direction::BottomUp,
            Some("bidirectional") => Direction::Bidirectional,
            Some(other) => {
                context.warn(format!("-misched-prera-direction is topdown, bottomup or bidirectional, not '{other}'."));
                policy.direction
            }
            None => policy.direction,
        };
        policy.uses_alias_analysis = options.switch("enable-aa-sched-mi").unwrap_or(policy.uses_alias_analysis);
        policy.clusters_loads &= is_on("misched-cluster");
        policy.clusters_stores &= is_on("misched-cluster");
        if !is_on("misched-fusion") {
            policy.fusion = Fusion::Never;
        }
        let threshold = policy.pressure_threshold.map_or(0, |class| machine.allocation_order(class).len() / 2 + 1);
        let unit_counts = model.resources.iter().map(|resource| resource.units.max(1));
        let ticks_per_cycle = unit_counts.clone().fold(model.issue_width, least_common_multiple);
        Some(Self {
            machine,
            rules,
            policy,
            tables: models.tables(),
            model,
            tracks_pressure_from: if is_on("misched-regpressure") { threshold } else { usize::MAX },
            weighs_cyclic_paths: is_on("misched-cyclicpath") && model.buffer_size > 0,
            ticks_per_cycle,
            ticks_per_micro_op: ticks_per_cycle / model.issue_width,
            ticks_per_use: unit_counts.map(|units| ticks_per_cycle / units).collect(),
        })
    }
}

fn least_common_multiple(a: u32, b: u32) -> u32 {
    (1..=b).map(|times| a * times).find(|multiple| multiple % b == 0).expect("the product is a common multiple")
}
