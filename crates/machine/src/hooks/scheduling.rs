//! How a target sets up LLVM's generic scheduler.

use lanescope_mir::{Function, Inst, InstId, Reg, StackRef};
use lanescope_target::{Class, PhysReg, SubReg};

pub trait Scheduling {
    /// Nothing for a target that does not use the generic scheduler.
    fn scheduling_rules(&self, _function: &Function) -> Option<Box<dyn SchedulingRules>> {
        None
    }
}

/// A target's answers for one function.
pub trait SchedulingRules {
    fn policy(&self) -> &SchedulingPolicy;

    /// Whether nothing may cross the instruction, besides calls, labels, terminators and writes to the stack pointer.
    fn is_boundary(&self, _function: &Function, _id: InstId) -> bool {
        false
    }

    fn should_cluster(&self, _function: &Function, _proposal: &ClusterProposal) -> bool {
        false
    }

    /// A quick test that spares most instructions the one below.
    fn may_end_pair(&self, _function: &Function, _second: &Inst) -> bool {
        true
    }

    /// Whether the processor runs the two as one if they are adjacent. `second` depends on `first`.
    fn fuses(&self, _function: &Function, _first: &Inst, _second: &Inst) -> bool {
        false
    }

    /// Whether an instruction that makes a mask should wait until the mask register is free.
    fn waits_for_mask_register(&self, _function: &Function, _inst: &Inst) -> bool {
        false
    }

    /// Whether the instruction goes before a load when no heuristic tells them apart.
    fn goes_before_loads(&self, _function: &Function, _inst: &Inst) -> bool {
        false
    }
}

#[derive(Clone, Debug)]
pub struct SchedulingPolicy {
    /// The processor whose model counts.
    pub processor: String,
    /// Whether `llc` schedules for this subtarget when no flag says so.
    pub is_enabled: bool,
    pub direction: Direction,
    pub weighs_latency: bool,
    /// Whether accesses through different pointers of the IR are told apart by more than their objects.
    pub uses_alias_analysis: bool,
    /// Pressure is tracked only in a region with more instructions than half the registers of this class.
    pub pressure_threshold: Option<Class>,
    pub stack_pointer: PhysReg,
    pub clusters_loads: bool,
    pub clusters_stores: bool,
    /// Whether a cluster goes by rising address rather than in the order of the input.
    pub sorts_clusters: bool,
    pub fusion: Fusion,
    /// The one register from which instructions take a mask.
    pub mask_register: Option<PhysReg>,
    /// What `llc` does on this subtarget and we do not, to follow "llc also".
    pub omission: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    TopDown,
    BottomUp,
    Bidirectional,
}

/// Which pairs are tried for macro fusion, and when. An instruction stays with the first partner that it gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fusion {
    Never,
    /// Only with the instruction that ends a region.
    Branches,
    BeforeClusters,
    AfterClusters,
}

impl SchedulingPolicy {
    /// LLVM's defaults.
    pub fn new(function: &Function, stack_pointer: PhysReg) -> Self {
        let named = function.header.ir.attribute("tune-cpu").unwrap_or(&function.target.spec.cpu);
        Self {
            processor: if named.is_empty() { "generic" } else { named }.to_owned(),
            is_enabled: true,
            direction: Direction::BottomUp,
            weighs_latency: true,
            uses_alias_analysis: true,
            pressure_threshold: None,
            stack_pointer,
            clusters_loads: false,
            clusters_stores: false,
            sorts_clusters: false,
            fusion: Fusion::Never,
            mask_register: None,
            omission: None,
        }
    }

    pub fn is_tuned_with(&self, function: &Function, feature: &str) -> bool {
        function.target.is_tuned_with(Some(&self.processor), feature)
    }
}

/// A base and a constant offset, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub base: AddressBase,
    pub offset: i64,
    pub width: u64,
    /// Whether the offset and the width grow with the vector length.
    pub is_scalable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressBase {
    Register(Reg, SubReg),
    Object(StackRef),
}

/// Two loads, or two stores, that are neighbours by address.
pub struct ClusterProposal<'a> {
    pub insts: [&'a Inst; 2],
    pub addresses: [Address; 2],
    /// How many instructions the cluster would have.
    pub length: usize,
    /// Whether the IR shows that both point into one object.
    pub share_object: bool,
}
