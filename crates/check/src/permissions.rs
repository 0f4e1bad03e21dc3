//! What each pass is allowed to do, and so what counts as a fault in it.

use lanescope_machine::Machine;
use lanescope_mir::{Function, Inst, InstId, Operand};
use lanescope_target::OpcodeFlags;

use crate::model::{Version, Versions, has_frame_layout};

bitflags::bitflags! {
    /// What a step may do besides moving values between registers and slots, and deleting what nothing reads.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Permissions: u8 {
        /// Fold a load or a slot into an instruction, or take a load out of one.
        const FOLD = 1 << 0;
        /// Commute a tied instruction, or give it a three-address form.
        const COMMUTE = 1 << 1;
        /// Give an instruction a simpler opcode once a copy has been forwarded into it.
        const SIMPLIFY = 1 << 2;
        /// Change the order of loads and stores.
        const REORDER = 1 << 3;
        const EDIT_BRANCHES = 1 << 4;
        /// Replace any computation by others.
        const REWRITE = 1 << 5;
        /// Rely on what it knows of values, such as that a register is zero on one side of a branch.
        const REASON = 1 << 6;
    }
}

const NOTHING: Permissions = Permissions::empty();
const ANY_REWRITE: Permissions = Permissions::all().difference(Permissions::REASON);

/// The passes that the checker follows on every target.
const FOLLOWED: &[(Permissions, &[&str])] = &[
    (
        NOTHING,
        &[
            "dead-mi-elimination",
            "detect-dead-lanes",
            "init-undef",
            "livedebugvalues",
            "livedebugvars",
            "liveintervals",
            "livestacks",
            "livevars",
            "machinelicm",
            "opt-phis",
            "lrshrink",
            "postra-machine-sink",
            "processimpdefs",
            "regallocscoringpass",
            "removeredundantdebugvalues",
            "rename-independent-subregs",
            "shrink-wrap",
            "slotindexes",
            "stack-slot-coloring",
            "unreachable-mbb-elimination",
            "virtregrewriter",
        ],
    ),
    (Permissions::FOLD, &["early-machinelicm", "greedy", "regallocbasic", "regallocfast", "regallocpbqp"]),
    (Permissions::COMMUTE, &["register-coalescer"]),
    (Permissions::COMMUTE.union(Permissions::FOLD).union(Permissions::REORDER), &["twoaddressinstruction"]),
    (Permissions::SIMPLIFY, &["machine-cp"]),
    (Permissions::EDIT_BRANCHES, &["phi-node-elimination"]),
    (
        ANY_REWRITE,
        &[
            "block-placement",
            "branch-folder",
            "early-tailduplication",
            "machine-cse",
            "machine-latecleanup",
            "tailduplication",
        ],
    ),
];

/// The passes that it follows where it knows the target's addresses and stack.
const FOLLOWED_WITH_ADDRESSES: &[(Permissions, &[&str])] = &[
    (Permissions::REORDER, &["machine-scheduler", "postmisched", "post-RA-sched"]),
    (ANY_REWRITE, &["machine-sink", "postrapseudos", "prologepilog"]),
];

/// The passes that it seldom proves, but whose rewrites it can tell from a wrong register.
const REWRITING: &[&str] = &["finalize-isel", "localstackalloc", "machine-combiner", "peephole-opt"];

/// Those that rely on facts which the code does not show, as each target's own passes are taken to.
const REASONING: &[&str] = &[
    "early-if-predicator",
    "early-ifcvt",
    "fixup-statepoint-caller-saved",
    "if-converter",
    "implicit-null-checks",
    "machine-outliner",
    "pipeliner",
    "stack-coloring",
];

/// What is known of the passes that made a step.
#[derive(Clone, Copy)]
pub struct PassFacts {
    pub permissions: Permissions,
    /// Whether its correct steps are normally proved.
    pub is_followed: bool,
    pub is_named: bool,
}

impl PassFacts {
    pub fn new(passes: &[&str], [before, after]: [&Function; 2], machine: &Machine) -> Self {
        let mut facts = Self { permissions: NOTHING, is_followed: true, is_named: !passes.is_empty() };
        for (permissions, is_followed) in passes.iter().map(|pass| look_up(pass, machine)) {
            facts.permissions |= permissions;
            facts.is_followed &= is_followed;
        }
        if passes.is_empty() {
            // Two files that span an allocation may span the coalescer and the scheduler too, but no optimizer.
            let is_allocation =
                !before.properties.is_ssa && before.has_vregs() && !after.has_vregs() && !has_frame_layout(after);
            facts.permissions = if is_allocation { ANY_REWRITE - Permissions::REWRITE } else { ANY_REWRITE };
        }
        if !machine.hooks.simplifies_after_forwarding() {
            facts.permissions -= Permissions::SIMPLIFY;
        }
        // Without semantics, a spill or a move cannot be told from a computation.
        if !machine.hooks.has_semantics() || after.all_insts().any(|id| after[id].opcode().is_opaque()) {
            facts.permissions |= Permissions::REWRITE;
        }
        facts
    }
}

fn look_up(pass: &str, machine: &Machine) -> (Permissions, bool) {
    let find = |table: &[(Permissions, &[&str])]| Some(table.iter().find(|(_, names)| names.contains(&pass))?.0);
    if let Some(permissions) = find(FOLLOWED) {
        (permissions, true)
    } else if let Some(permissions) = find(FOLLOWED_WITH_ADDRESSES) {
        (permissions, machine.hooks.stack_rules(&machine.target).is_some())
    } else if machine.hooks.followed_passes().contains(&pass) {
        (ANY_REWRITE, true)
    } else if REWRITING.contains(&pass) {
        (ANY_REWRITE, false)
    } else if REASONING.contains(&pass)
        || machine.hooks.pass_prefixes().iter().any(|start| pass.to_lowercase().starts_with(start))
    {
        (Permissions::all(), false)
    } else {
        // This may be the very pass that the user is writing.
        (ANY_REWRITE, machine.hooks.has_semantics())
    }
}

impl Permissions {
    /// Whether the step may make `new` out of whatever stood there: spill code or a narrower load that it recomputes.
    pub fn may_make(self, after: &Version, new: InstId) -> bool {
        let inst = &after.function[new];
        let names_slot = inst.operands.iter().filter_map(Operand::stack).any(|object| after.objects.is_slot(object));
        let is_recomputed = inst.has(OpcodeFlags::REMATERIALIZABLE) && after.is_constant_load(inst);
        self.contains(Self::FOLD) && names_slot || self.intersects(Self::FOLD | Self::COMMUTE) && is_recomputed
    }

    /// Whether the step may turn the instruction `old` into `new`.
    pub fn may_turn(self, versions: Versions, old: InstId, new: InstId) -> bool {
        if versions.after.decoder.is_allocation && is_mirror_image(versions, old, new) {
            return true;
        }
        let (old, new) = (&versions.before.function[old], &versions.after.function[new]);
        // Commuting may change an immediate, such as a blend's mask. Nothing else does so and keeps the opcode.
        let is_tied = old.regs().any(|operand| operand.tied.is_some());
        if old.opcode() == new.opcode() {
            let has_two_sources = old.uses().filter(|source| !source.is_implicit()).count() > 1;
            return self.contains(Self::COMMUTE) && is_tied && has_two_sources && old.has(OpcodeFlags::COMMUTABLE);
        }
        let can_be_untied = old.has(OpcodeFlags::COMMUTABLE | OpcodeFlags::CONVERTIBLE_TO_THREE_ADDRESS);
        let is_plain_load = |inst: &Inst| inst.has(OpcodeFlags::FOLDABLE_AS_LOAD);
        // A volatile load is an event both on its own and folded into its reader.
        let is_same_load = old.may_load() && old.memory == new.memory && is_plain_load(old) != is_plain_load(new);
        self.contains(Self::SIMPLIFY)
            || self.contains(Self::FOLD) && (old.may_load() != new.may_load() || is_same_load)
            || self.contains(Self::COMMUTE) && is_tied && can_be_untied
    }
}

/// Whether `new` reads the outcome of a swapped comparison as `old` read that of the original.
fn is_mirror_image(Versions { before, after }: Versions, old: InstId, new: InstId) -> bool {
    let machine = before.decoder.machine;
    let mirrored = machine.hooks.mirrored(&machine.target, before.inst(old));
    mirrored.is_some_and(|inst| before.decoder.signature(&inst, &before.objects) == after.decoded(new).signature)
}
