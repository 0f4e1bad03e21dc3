//! How X86 schedules: from the bottom up, with a comparison kept next to the branch that it fuses with.

use lanescope_machine::Named;
use lanescope_machine::hooks::{Fusion, Scheduling, SchedulingPolicy, SchedulingRules};
use lanescope_mir::{Function, Inst, InstFlags, InstId};

use super::X86;

struct Rules {
    policy: SchedulingPolicy,
    /// AMD's kind of fusion, which takes any condition but only a comparison or a test.
    fuses_any_condition: bool,
}

impl Scheduling for X86 {
    fn scheduling_rules(&self, function: &Function) -> Option<Box<dyn SchedulingRules>> {
        let target = &function.target;
        let mut policy = SchedulingPolicy::new(function, target.reg_named("rsp"));
        if function.header.ir.attribute("tune-cpu").is_none() {
            match &*target.spec.cpu {
                "" => policy.processor = "i586".to_owned(),
                "x86-64" => policy.processor = "generic".to_owned(),
                _ => {}
            }
        }
        policy.uses_alias_analysis = false;
        policy.pressure_threshold =
            Some(target.class_named(if target.has_feature("64bit-mode") { "gr64" } else { "gr32" }));
        let fuses_any_condition = policy.is_tuned_with(function, "branchfusion");
        if fuses_any_condition || policy.is_tuned_with(function, "macrofusion") {
            policy.fusion = Fusion::Branches;
        }
        Some(Box::new(Rules { policy, fuses_any_condition }))
    }
}

impl SchedulingRules for Rules {
    fn policy(&self) -> &SchedulingPolicy {
        &self.policy
    }

    fn is_boundary(&self, function: &Function, id: InstId) -> bool {
        function[id].flags.intersects(InstFlags::FRAME_CODE)
            || matches!(function.opcode_name(id), "ENDBR32" | "ENDBR64" | "PLDTILECFGV")
    }

    fn may_end_pair(&self, _: &Function, second: &Inst) -> bool {
        second.is_terminator()
    }

    fn fuses(&self, function: &Function, first: &Inst, second: &Inst) -> bool {
        let target = &function.target;
        let (Some(operation), "JCC_1", Some(condition)) =
            (fusable_operation(target.name_of(first)), target.name_of(second), second.imm_at(1))
        else {
            return false;
        };
        let (is_equality_or_signed, is_unsigned) =
            (matches!(condition, 4 | 5 | 12..=15), matches!(condition, 2 | 3 | 6 | 7));
        match operation {
            _ if self.fuses_any_condition => matches!(operation, "CMP" | "TEST"),
            "TEST" | "AND" => true,
            "INC" | "DEC" => is_equality_or_signed,
            _ => is_equality_or_signed || is_unsigned,
        }
    }
}

/// No instruction fuses that writes to memory, or has both an address and an immediate.
fn fusable_operation(name: &str) -> Option<&str> {
    let (operation, rest) = name.split_at(name.find(|letter: char| letter.is_ascii_digit())?);
    let form = rest.trim_start_matches(|letter: char| letter.is_ascii_digit()).trim_end_matches("_REV");
    let is_common_form = matches!(form, "rr" | "rm" | "ri" | "ri8" | "ri32" | "i8" | "i16" | "i32");
    let fuses = match operation {
        "TEST" | "CMP" => is_common_form || form == "mr",
        "AND" | "ADD" | "SUB" => is_common_form,
        "INC" | "DEC" => form == "r",
        _ => false,
    };
    fuses.then_some(operation)
}
