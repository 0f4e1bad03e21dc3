//! The line that says which pass a dump belongs to.
//!
//! ```text
//! # *** IR Dump After Register Coalescer (register-coalescer) ***:
//! *** IR Dump After Register Coalescer (register-coalescer) on f omitted because no change ***
//! ; *** IR Dump Before RegisterCoalescerPass on f ***
//! ```

pub(super) const UNCHANGED: &str = " omitted because no change";

/// LLVM 22's name of a pass, then what other releases and the new pass manager call it.
const ALIASES: &[&[&str]] = &[
    &["branch-folder", "BranchFolderPass", "Control Flow Optimizer"],
    &["dead-mi-elimination", "DeadMachineInstructionElimPass", "Remove dead machine instructions"],
    &["detect-dead-lanes", "DetectDeadLanesPass", "Detect Dead Lanes"],
    &["finalize-isel", "FinalizeISelPass", "expand-isel-pseudos"],
    &["greedy", "RAGreedyPass", "Greedy Register Allocator"],
    &["init-undef", "InitUndefPass", "riscv-init-undef"],
    &["liveintervals", "Live Interval Analysis"],
    &["livevars", "Live Variable Analysis"],
    &["machine-cp", "MachineCopyPropagationPass", "Machine Copy Propagation Pass"],
    &["machine-scheduler", "MachineSchedulerPass", "Machine Instruction Scheduler"],
    &["peephole-opt", "PeepholeOptimizerPass", "Peephole Optimizations"],
    &["phi-node-elimination", "PHIEliminationPass", "Eliminate PHI nodes for register allocation"],
    &["postrapseudos", "ExpandPostRAPseudosPass", "Post-RA pseudo instruction expansion pass"],
    &["processimpdefs", "ProcessImplicitDefsPass", "Process Implicit Definitions"],
    &["prologepilog", "prolog-epilog", "PrologEpilogInserterPass"],
    &["regallocbasic", "Basic Register Allocator"],
    &["regallocfast", "RegAllocFastPass", "Fast Register Allocator"],
    &["regallocpbqp", "PBQP Register Allocator"],
    &[
        "register-coalescer",
        "simple-register-coalescing",
        "RegisterCoalescerPass",
        "Register Coalescer",
        "Simple Register Coalescing",
    ],
    &["rename-independent-subregs", "RenameIndependentSubregsPass", "Rename Disconnected Subregister Components"],
    &["slotindexes", "Slot index numbering"],
    &["stack-slot-coloring", "StackSlotColoringPass", "Stack Slot Coloring"],
    &["twoaddressinstruction", "TwoAddressInstructionPass", "Two-Address instruction pass"],
    &["unreachable-mbb-elimination", "UnreachableMachineBlockElimPass"],
    &["virtregrewriter", "VirtRegRewriterPass", "Virtual Register Rewriter"],
];

#[derive(Clone, Copy)]
pub(super) struct Banner<'a> {
    pub is_before: bool,
    pub title: &'a str,
    pub pass: &'a str,
    /// Empty unless the banner names the function.
    pub function: &'a str,
}

impl<'a> Banner<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        // A verifier's report has only the last form.
        let rest = line.split_once("*** IR Dump ").map(|(_, rest)| rest).or(line.trim().strip_prefix("# "))?;
        let (when, rest) = rest.split_once(' ').filter(|(when, _)| matches!(*when, "Before" | "After"))?;
        let rest = rest.trim_end_matches([':', '*', ' ', '\r']);
        let rest = rest.strip_suffix(UNCHANGED).unwrap_or(rest);
        let on = rest.rfind(") on ").map(|at| at + 1).or(rest.find(" on ").filter(|&at| !rest[..at].contains(' ')));
        let (described, function) = on.map_or((rest, ""), |at| (&rest[..at], &rest[at + " on ".len()..]));
        let (title, name) =
            described.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).unwrap_or((described, described));
        // LLVM 14 gives every target's selector the name of AMDGPU's.
        let name = if name == "amdgpu-isel" && !title.contains("AMDGPU") { "isel" } else { name };
        let name = if name.is_empty() { title } else { name };
        let pass = ALIASES.iter().find(|names| names.contains(&name)).map_or(name, |names| names[0]);
        Some(Self { is_before: when == "Before", title, pass, function })
    }
}
