//! How PowerPC schedules: from both ends, always with an eye on pressure, and with adjacent stores in pairs.

use lanescope_machine::Named;
use lanescope_machine::hooks::{
    AddressBase, ClusterProposal, Direction, Fusion, Scheduling, SchedulingPolicy, SchedulingRules,
};
use lanescope_mir::{Function, Inst, InstId};

use super::PowerPc;
use super::fusion::{self, FUSED_PAIRS, FusedPair};

struct Rules {
    policy: SchedulingPolicy,
    adds_before_loading: bool,
    fused_pairs: Vec<&'static FusedPair>,
}

impl Scheduling for PowerPc {
    fn scheduling_rules(&self, function: &Function) -> Option<Box<dyn SchedulingRules>> {
        let target = &function.target;
        let mut policy = SchedulingPolicy::new(function, target.reg_named("x1"));
        let is_little_endian_64 = ["powerpc64le", "ppc64le"].iter().any(|name| target.spec.triple.starts_with(name));
        if policy.processor == "generic" && is_little_endian_64 {
            policy.processor = "ppc64le".to_owned();
        }
        policy.direction = Direction::Bidirectional;
        policy.clusters_stores = policy.is_tuned_with(function, "fuse-store");
        let has = |feature| policy.is_tuned_with(function, feature);
        let fused_pairs: Vec<_> = FUSED_PAIRS.iter().filter(|pair| has(pair.feature)).collect();
        let (adds_before_loading, fuses_any) = (has("ppc-prera-sched"), has("fuse-back2back"));
        policy.fusion = if fused_pairs.is_empty() { Fusion::Never } else { Fusion::AfterClusters };
        policy.omission = fuses_any.then_some("keeps most dependent instructions back to back");
        Some(Box::new(Rules { policy, adds_before_loading, fused_pairs }))
    }
}

impl SchedulingRules for Rules {
    fn policy(&self) -> &SchedulingPolicy {
        &self.policy
    }

    fn is_boundary(&self, function: &Function, id: InstId) -> bool {
        matches!(function.opcode_name(id), "MFFS" | "MTFSF" | "FENCE")
    }

    fn should_cluster(&self, function: &Function, proposal: &ClusterProposal) -> bool {
        let [first, second] = proposal.addresses;
        let can_pair = match proposal.insts.map(|inst| function.target.name_of(inst)) {
            ["STW" | "STW8", "STW" | "STW8"] => true,
            [name @ ("STD" | "STFD" | "STXSD" | "DFSTOREf64"), other] => name == other,
            _ => false,
        };
        let is_plain = |inst: &&Inst| {
            !inst.memory.iter().any(|access| access.is_ordered())
                && !inst.defs().any(|def| first.base == AddressBase::Register(def.reg, def.sub))
        };
        can_pair
            && proposal.length <= 2
            && (first.base, first.width) == (second.base, second.width)
            && first.offset.checked_add_unsigned(first.width) == Some(second.offset)
            && proposal.insts.iter().all(is_plain)
    }

    fn fuses(&self, function: &Function, first: &Inst, second: &Inst) -> bool {
        fusion::fuses(&self.fused_pairs, function, first, second)
    }

    /// After allocation the load may come to depend on the addition.
    fn goes_before_loads(&self, function: &Function, inst: &Inst) -> bool {
        self.adds_before_loading && matches!(function.target.name_of(inst), "ADDI" | "ADDI8")
    }
}
