//! How RISC-V schedules: from both ends, always with an eye on pressure, and with accesses to one cache line together.

use lanescope_machine::Named;
use lanescope_machine::hooks::{ClusterProposal, Direction, Fusion, Scheduling, SchedulingPolicy, SchedulingRules};
use lanescope_mir::{Function, Inst};

use super::RiscV;

const MAX_CLUSTER_LENGTH: usize = 4;
const CACHE_LINE_BYTES: u64 = 64;

const LOADS: &[&str] = &["LB", "LH", "LW", "LD", "LBU", "LHU", "LWU"];
const SCALED_ADDITIONS: &[&str] = &["SH1ADD", "SH2ADD", "SH3ADD", "SH1ADD_UW", "SH2ADD_UW", "SH3ADD_UW"];

/// The second instruction takes the result of the first, which nothing else reads, as its first source.
struct FusedPair {
    feature: &'static str,
    first: &'static [&'static str],
    second: &'static [&'static str],
    /// Of the two instructions' third operands, where those are immediates.
    immediates: fn(Option<i64>, Option<i64>) -> bool,
}

const fn pair(feature: &'static str, first: &'static [&'static str], second: &'static [&'static str]) -> FusedPair {
    FusedPair { feature, first, second, immediates: |_, _| true }
}

const fn shifts(feature: &'static str, immediates: fn(Option<i64>, Option<i64>) -> bool) -> FusedPair {
    FusedPair { immediates, ..pair(feature, &["SLLI"], &["SRLI"]) }
}

static FUSED_PAIRS: &[FusedPair] = &[
    pair("lui-addi-fusion", &["LUI"], &["ADDI", "ADDIW"]),
    pair("auipc-addi-fusion", &["AUIPC"], &["ADDI"]),
    pair("lui-load-fusion", &["LUI"], LOADS),
    pair("auipc-load-fusion", &["AUIPC"], LOADS),
    pair("addi-load-fusion", &["ADDI"], LOADS),
    pair("shxadd-load-fusion", SCALED_ADDITIONS, LOADS),
    FusedPair { immediates: |_, offset| offset == Some(0), ..pair("ld-add-fusion", &["ADD"], &["LD"]) },
    FusedPair { immediates: |_, offset| offset == Some(0), ..pair("add-load-fusion", &["ADD", "ADD_UW"], LOADS) },
    shifts("zexth-fusion", |left, right| (left, right) == (Some(48), Some(48))),
    shifts("zextw-fusion", |left, right| (left, right) == (Some(32), Some(32))),
    shifts("shifted-zextw-fusion", |left, right| left == Some(32) && right < Some(32)),
    shifts("bfext-fusion", |_, _| true),
];

struct Rules {
    policy: SchedulingPolicy,
    fused_pairs: Vec<&'static FusedPair>,
}

impl Scheduling for RiscV {
    fn scheduling_rules(&self, function: &Function) -> Option<Box<dyn SchedulingRules>> {
        let target = &function.target;
        let base = SchedulingPolicy::new(function, target.reg_named("x2"));
        let has = |feature| base.is_tuned_with(function, feature);
        let fused_pairs: Vec<_> = FUSED_PAIRS.iter().filter(|pair| has(pair.feature)).collect();
        let policy = SchedulingPolicy {
            direction: Direction::Bidirectional,
            weighs_latency: !has("disable-latency-sched-heuristic"),
            clusters_loads: !has("disable-misched-load-clustering"),
            clusters_stores: !has("disable-misched-store-clustering"),
            sorts_clusters: true,
            fusion: if fused_pairs.is_empty() { Fusion::Never } else { Fusion::BeforeClusters },
            mask_register: target.has_feature("zve32x").then(|| target.reg_named("v0")),
            omission: has("enable-vsetvli-sched-heuristic").then_some("groups instructions of one vector type"),
            ..base.clone()
        };
        Some(Box::new(Rules { policy, fused_pairs }))
    }
}

impl SchedulingRules for Rules {
    fn policy(&self) -> &SchedulingPolicy {
        &self.policy
    }

    fn should_cluster(&self, _: &Function, proposal: &ClusterProposal) -> bool {
        let [first, second] = proposal.addresses;
        (first.base == second.base || proposal.share_object)
            && proposal.length <= MAX_CLUSTER_LENGTH
            && first.offset.abs_diff(second.offset) < CACHE_LINE_BYTES
    }

    fn fuses(&self, function: &Function, first: &Inst, second: &Inst) -> bool {
        let is_pair = |pair: &&FusedPair| {
            pair.first.contains(&function.target.name_of(first))
                && pair.second.contains(&function.target.name_of(second))
                && (pair.immediates)(first.imm_at(2), second.imm_at(2))
        };
        self.fused_pairs.iter().any(is_pair) && {
            let (passed, result) = (first.reg(0).reg, second.reg(0).reg);
            second.reg_at(1).is_some_and(|source| source.is(passed))
                && (result.is_virt() || result == passed)
                && passed.virt().is_none_or(|vreg| function.uses_of(vreg).count() == 1)
        }
    }

    /// Holding up an operation on groups of eight registers would more likely cause a spill than save one.
    fn waits_for_mask_register(&self, function: &Function, inst: &Inst) -> bool {
        const GROUP_OF_EIGHT: u64 = 3;
        function.target.opcode(inst.opcode()).target_flags >> 8 & 7 != GROUP_OF_EIGHT
    }
}
