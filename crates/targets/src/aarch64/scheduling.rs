//! How AArch64 schedules: from both ends, with loads and stores in pairs, and with the processor's fused pairs.

use lanescope_machine::Named;
use lanescope_machine::hooks::{
    AddressBase, ClusterProposal, Direction, Fusion, Scheduling, SchedulingPolicy, SchedulingRules,
};
use lanescope_mir::{Function, Inst, InstId};
use lanescope_target::Opcode;

use super::AArch64;
use super::fusion::{self, Half, PairTest};

/// LLVM's tables have only the first name of each processor.
const OTHER_NAMES: &[(&str, &[&str])] = &[
    ("apple-a7", &["cyclone", "apple-a8", "apple-a9"]),
    ("apple-a12", &["apple-s4", "apple-s5"]),
    ("apple-a13", &["apple-s6", "apple-s7", "apple-s8"]),
    ("apple-a14", &["apple-m1"]),
    ("apple-a15", &["apple-m2"]),
    ("apple-a16", &["apple-m3", "apple-s9", "apple-s10"]),
    ("apple-m4", &["apple-a18"]),
    ("apple-m5", &["apple-a19"]),
    ("neoverse-n2", &["cobalt-100"]),
    ("neoverse-v2", &["grace"]),
];

struct Rules {
    policy: SchedulingPolicy,
    fused_pairs: Vec<PairTest>,
    fuses_addresses: bool,
    has_slow_wide_pairs: bool,
}

impl Scheduling for AArch64 {
    fn scheduling_rules(&self, function: &Function) -> Option<Box<dyn SchedulingRules>> {
        let target = &function.target;
        let mut base = SchedulingPolicy::new(function, target.reg_named("sp"));
        if let Some((name, _)) = OTHER_NAMES.iter().find(|(_, others)| others.contains(&&*base.processor)) {
            base.processor = (*name).to_owned();
        }
        let has = |feature: &str| base.is_tuned_with(function, feature);
        let fused_pairs = fusion::pair_tests(has);
        let policy = SchedulingPolicy {
            direction: Direction::Bidirectional,
            weighs_latency: !has("disable-latency-sched-heuristic"),
            pressure_threshold: Some(target.class_named("gpr64all")),
            clusters_loads: true,
            clusters_stores: true,
            fusion: if fused_pairs.is_empty() { Fusion::Never } else { Fusion::AfterClusters },
            ..base.clone()
        };
        Some(Box::new(Rules {
            policy,
            fused_pairs,
            fuses_addresses: has("fuse-address"),
            has_slow_wide_pairs: has("slow-paired-128"),
        }))
    }
}

impl SchedulingRules for Rules {
    fn policy(&self) -> &SchedulingPolicy {
        &self.policy
    }

    fn is_boundary(&self, function: &Function, id: InstId) -> bool {
        const SPECULATION_BARRIER: i64 = 0x14;
        let is_landing = |hint| matches!(hint, 25 | 27 | 32 | 34 | 36 | 38);
        match function.opcode_name(id) {
            "HINT" => function[id].imm_at(0).is_some_and(|hint| hint == SPECULATION_BARRIER || is_landing(hint)),
            "DSB" | "ISB" | "MSRpstatesvcrImm1" | "BRK" | "HLT" | "PACIASP" | "PACIBSP" | "PAUTH_PROLOGUE" => true,
            name => {
                name.starts_with("SEH_")
                    || function.next(id).is_some_and(|next| function[next].opcode() == Opcode::CFI_INSTRUCTION)
            }
        }
    }

    fn may_end_pair(&self, _: &Function, second: &Inst) -> bool {
        !second.is_copy() && (self.fuses_addresses || !(second.may_load() || second.may_store()))
    }

    fn fuses(&self, function: &Function, first: &Inst, second: &Inst) -> bool {
        let (first, second) = (Half::new(function, first), Half::new(function, second));
        self.fused_pairs.iter().any(|test| test(first, second))
    }

    /// Only what can become one `LDP` or `STP`.
    fn should_cluster(&self, function: &Function, proposal: &ClusterProposal) -> bool {
        let [first, second] = proposal.addresses;
        let [first_name, second_name] = proposal.insts.map(|inst| function.target.name_of(inst));
        if proposal.length > 2
            || !can_pair(first_name, second_name)
            || !proposal.insts.iter().all(|inst| may_merge(function, inst))
            || (self.has_slow_wide_pairs && first.width == 16 && !first.is_scalable)
        {
            return false;
        }
        let width = first.width.cast_signed();
        if first.offset % width != 0 || second.offset % width != 0 || !(-64..64).contains(&(first.offset / width)) {
            return false;
        }
        match (first.base, second.base) {
            (AddressBase::Register(a, _), AddressBase::Register(b, _)) => {
                a == b && first.offset + width == second.offset
            }
            (AddressBase::Object(a), AddressBase::Object(b)) if a.fixed && b.fixed => {
                let (a, b) = (function.frame[a].offset, function.frame[b].offset);
                a % width == 0 && a + first.offset + width == b + second.offset
            }
            (a, b) => a == b,
        }
    }
}

/// Whether it stores, and the letters of its register, for an opcode that has a form for pairs.
fn pairable(name: &str) -> Option<(bool, &str)> {
    let rest = name.strip_prefix("LD").or(name.strip_prefix("ST"))?;
    let scaled = || rest.strip_prefix('R')?.strip_suffix("ui");
    let register = scaled().or_else(|| rest.strip_prefix("UR")?.strip_suffix('i'))?;
    matches!(register, "S" | "D" | "Q" | "W" | "X" | "SW").then_some((name.starts_with("ST"), register))
}

fn can_pair(first: &str, second: &str) -> bool {
    match (pairable(first), pairable(second)) {
        (Some((false, "W")), Some((false, "SW"))) | (Some((false, "SW")), Some((false, "W"))) => true,
        (Some((false, "W" | "SW")), _) => first == second,
        (Some(first), Some(second)) => first == second,
        _ => first == second && matches!(first, "LDR_ZXI" | "STR_ZXI"),
    }
}

/// Matches `isCandidateToMergeOrPair`.
fn may_merge(function: &Function, inst: &Inst) -> bool {
    let overwrites_base = inst.reg_at(1).is_some_and(|base| {
        inst.defs().any(|def| match (def.reg.phys(), base.reg.phys()) {
            (Some(written), Some(read)) => function.target.overlap(written, read),
            _ => def.reg == base.reg,
        })
    });
    let is_suppressed = |flags: &str| flags.contains("aarch64-suppress-pair");
    !overwrites_base
        && !inst.memory.is_empty()
        && !inst
            .memory
            .iter()
            .any(|access| access.is_ordered() || access.target_flags.as_deref().is_some_and(is_suppressed))
}
