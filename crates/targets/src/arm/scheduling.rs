//! How ARM schedules: only on the processors that ask for it, and then from the bottom up.

use lanescope_machine::Named;
use lanescope_machine::hooks::{Fusion, Scheduling, SchedulingPolicy, SchedulingRules};
use lanescope_mir::{Function, Inst, InstId};

use super::Arm;

struct Rules {
    policy: SchedulingPolicy,
    fuses_aes: bool,
    fuses_literals: bool,
}

/// Matches `ARMSubtarget::enableMachineScheduler`.
pub(super) fn is_scheduled(function: &Function) -> bool {
    let has = |feature| function.target.has_feature(feature);
    has("use-misched") && !(has("mclass") && function.header.ir.has_keyword("minsize"))
}

impl Scheduling for Arm {
    fn scheduling_rules(&self, function: &Function) -> Option<Box<dyn SchedulingRules>> {
        let target = &function.target;
        let has = |feature| target.has_feature(feature);
        let (fuses_aes, fuses_literals) = (has("fuse-aes"), has("fuse-literals"));
        let is_thumb1 = has("thumb-mode") && !has("thumb2");
        let policy = SchedulingPolicy {
            // ARM has no separate processor to tune for.
            processor: target.spec.cpu.clone(),
            is_enabled: is_scheduled(function),
            pressure_threshold: Some(target.class_named(if is_thumb1 { "tgpr" } else { "gpr" })),
            fusion: if fuses_aes || fuses_literals { Fusion::BeforeClusters } else { Fusion::Never },
            ..SchedulingPolicy::new(function, target.reg_named("sp"))
        };
        Some(Box::new(Rules { policy, fuses_aes, fuses_literals }))
    }
}

impl SchedulingRules for Rules {
    fn policy(&self) -> &SchedulingPolicy {
        &self.policy
    }

    fn is_boundary(&self, function: &Function, id: InstId) -> bool {
        let next = function.following(id).find(|&next| !function[next].is_debug());
        function.opcode_name(id).starts_with("SEH_") || next.is_some_and(|next| function.opcode_name(next) == "t2IT")
    }

    fn fuses(&self, function: &Function, first: &Inst, second: &Inst) -> bool {
        match (function.target.name_of(first), function.target.name_of(second)) {
            ("AESE", "AESMC") | ("AESD", "AESIMC") => self.fuses_aes,
            ("MOVi16", "MOVTi16") => self.fuses_literals,
            _ => false,
        }
    }
}
