//! Every flag that is taken, and what becomes of it. A flag of `llc` that has no row here changes nothing that we do.

use std::cmp::Ordering;

/// The flags of `llc-22 --help-list-hidden`, sorted by name, one on each line, with `=` after those that need a value.
const LLC: &str = include_str!("llc.txt");

/// Flags that only a build of `llc` with assertions has.
const IN_DEBUG_BUILDS: [&str; 2] = ["debug", "debug-only="];

/// The one-letter flags whose value follows at once, as in `-O2`.
pub const JOINED_TO_VALUE: [char; 3] = ['O', 'I', 'M'];

/// The flags that we obey and that are no switches, although they need no value, as in `-print-changed=quiet`.
pub const WITH_OPTIONAL_VALUE: [&str; 1] = ["print-changed"];

/// Among the passes that a flag changes, this stands for the choice of passes itself.
pub const WHOLE_PIPELINE: &str = "the pipeline";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Names the target or the subtarget.
    Target,
    /// Hooks and passes obey it.
    Machine,
    /// Says which passes run.
    Selection,
    /// With this value, the pass does nothing. Unless `everywhere`, `-run-pass` still runs it.
    Disables {
        pass: &'static str,
        when: bool,
        everywhere: bool,
    },
    /// With any value but the `harmless` ones, it changes these passes of `llc` in a way that ours do not follow.
    Unsupported {
        harmless: &'static [&'static str],
        passes: &'static [&'static str],
    },
    /// Says how MIR is printed or verified.
    Output,
    /// Only our command obeys it, and never from a `RUN` line.
    Command,
    /// Has `llc` print something about its own work.
    Diagnostic,
    /// Names flags that are not to count.
    Ignore,
    None,
}

/// The flags that `llc` does not have, spelt as in [`LLC`].
const OWN: &[(&str, Effect)] = &[
    ("coalesce-subreg-to-reg", Effect::Machine),
    ("renumber-slot-indexes", Effect::Machine),
    ("replay-bug=", Effect::Machine),
    ("rerun-peephole", Effect::Machine),
    ("number-as-llc", Effect::Output),
    ("verify-lanes", Effect::Output),
    ("ignore=", Effect::Ignore),
    ("base=", Effect::Command),
    ("function=", Effect::Command),
    ("each", Effect::Command),
    ("json", Effect::Command),
    ("llc=", Effect::Command),
    ("note=", Effect::Command),
    ("pass=", Effect::Command),
    ("print-decisions", Effect::Command),
    ("seeds=", Effect::Command),
    ("target-pack=", Effect::Command),
    ("test=", Effect::Command),
    ("timeout=", Effect::Command),
];

const COALESCER: &[&str] = &["register-coalescer"];
const SCHEDULER: &[&str] = &["machine-scheduler"];
const GREEDY: &[&str] = &["greedy"];
const SPILLERS: &[&str] = &["greedy", "regallocbasic"];
const ALLOCATORS: &[&str] = &["greedy", "regallocbasic", "regallocfast"];
const PHI_ELIMINATION: &[&str] = &["phi-node-elimination"];
const TWO_ADDRESS: &[&str] = &["twoaddressinstruction"];
const PEEPHOLE: &[&str] = &["peephole-opt"];
const BRANCH_FOLDER: &[&str] = &["branch-folder"];
const SLOT_COLORING: &[&str] = &["stack-slot-coloring"];
const OFF: &[&str] = &["false"];
const ON: &[&str] = &["true"];

const fn machine(name: &'static str) -> (&'static str, Effect) {
    (name, Effect::Machine)
}

const fn disables(name: &'static str, pass: &'static str) -> (&'static str, Effect) {
    (name, Effect::Disables { pass, when: true, everywhere: false })
}

const fn unsupported(
    name: &'static str,
    harmless: &'static [&'static str],
    passes: &'static [&'static str],
) -> (&'static str, Effect) {
    (name, Effect::Unsupported { harmless, passes })
}

const OF_LLC: &[(&str, Effect)] = &[
    ("march", Effect::Target),
    ("mattr", Effect::Target),
    ("mcpu", Effect::Target),
    ("mtriple", Effect::Target),
    ("passes", Effect::Selection),
    ("run-pass", Effect::Selection),
    ("start-after", Effect::Selection),
    ("start-before", Effect::Selection),
    ("stop-after", Effect::Selection),
    ("stop-before", Effect::Selection),
    ("simplify-mir", Effect::Output),
    ("verify-machineinstrs", Effect::Output),
    ("filetype", Effect::Command),
    ("filter-print-funcs", Effect::Command),
    ("h", Effect::Command),
    ("help", Effect::Command),
    ("o", Effect::Command),
    ("print-after", Effect::Command),
    ("print-after-all", Effect::Command),
    ("print-before", Effect::Command),
    ("print-before-all", Effect::Command),
    ("print-changed", Effect::Command),
    ("threads", Effect::Command),
    ("time-passes", Effect::Command),
    ("version", Effect::Command),
    ("x", Effect::Command),
    machine("O"),
    machine("code-model"),
    machine("enable-subreg-liveness"),
    machine("float-abi"),
    machine("frame-pointer"),
    machine("mcp-use-is-copy-instr"),
    machine("regalloc"),
    machine("relocation-model"),
    machine("reserve-regs-for-regalloc"),
    machine("riscv-rvv-regalloc"),
    machine("sgpr-regalloc"),
    machine("stackrealign"),
    machine("stress-regalloc"),
    machine("target-abi"),
    machine("vgpr-regalloc"),
    machine("wwm-regalloc"),
    disables("disable-branch-fold", "branch-folder"),
    disables("disable-copyprop", "machine-cp"),
    disables("disable-machine-dce", "dead-mi-elimination"),
    disables("disable-ssc", "stack-slot-coloring"),
    ("disable-peephole", Effect::Disables { pass: "peephole-opt", when: true, everywhere: true }),
    ("join-liveintervals", Effect::Disables { pass: "register-coalescer", when: false, everywhere: true }),
    unsupported("optimize-regalloc", ON, &[WHOLE_PIPELINE]),
    unsupported("early-live-intervals", OFF, &[WHOLE_PIPELINE]),
    unsupported("regalloc-npm", &["default", "greedy"], &[WHOLE_PIPELINE]),
    unsupported("aggressive-ext-opt", OFF, PEEPHOLE),
    unsupported("disable-adv-copy-opt", OFF, PEEPHOLE),
    unsupported("disable-non-allocatable-phys-copy-opt", OFF, PEEPHOLE),
    unsupported("rewrite-phi-limit", &["10"], PEEPHOLE),
    machine("disable-phi-elim-edge-splitting"),
    unsupported("no-phi-elim-live-out-early-exit", OFF, PHI_ELIMINATION),
    machine("phi-elim-split-all-critical-edges"),
    unsupported("dataflow-edge-limit", &["3"], TWO_ADDRESS),
    machine("twoaddr-reschedule"),
    unsupported("join-globalcopies", &[], COALESCER),
    unsupported("join-splitedges", OFF, COALESCER),
    unsupported("large-interval-freq-threshold", &["256"], COALESCER),
    unsupported("large-interval-size-threshold", &["100"], COALESCER),
    unsupported("late-remat-update-threshold", &["100"], COALESCER),
    unsupported("terminal-rule", ON, COALESCER),
    machine("enable-aa-sched-mi"),
    machine("enable-misched"),
    machine("misched-cluster"),
    machine("misched-cyclicpath"),
    machine("misched-fusion"),
    machine("misched-prera-direction"),
    machine("misched-regpressure"),
    unsupported("aarch64-use-aa", ON, SCHEDULER),
    unsupported("dag-maps-huge-region", &[], SCHEDULER),
    unsupported("dag-maps-reduction-size", &[], SCHEDULER),
    unsupported("disable-ppc-sched-addi-load", OFF, SCHEDULER),
    unsupported("fast-cluster-threshold", &["1000"], SCHEDULER),
    unsupported("force-fast-cluster", OFF, SCHEDULER),
    unsupported("misched", &["default"], SCHEDULER),
    unsupported("misched-limit", &["256"], SCHEDULER),
    unsupported("misched-resource-cutoff", &["10"], SCHEDULER),
    unsupported("riscv-disable-vector-mask-mutation", OFF, SCHEDULER),
    unsupported("riscv-use-aa", ON, SCHEDULER),
    unsupported("sched-model-force-enable-intervals", OFF, SCHEDULER),
    unsupported("scheditins", ON, SCHEDULER),
    unsupported("schedmodel", ON, SCHEDULER),
    unsupported("enable-local-reassign", &[], GREEDY),
    unsupported("enable-split-loopiv-heuristic", ON, GREEDY),
    unsupported("exhaustive-register-search", OFF, GREEDY),
    unsupported("greedy-regclass-priority-trumps-globalness", &[], GREEDY),
    unsupported("greedy-reverse-local-assignment", &[], GREEDY),
    unsupported("grow-region-complexity-budget", &["10000"], GREEDY),
    unsupported("huge-size-for-split", &["5000"], GREEDY),
    unsupported("lcr-max-depth", &["5"], GREEDY),
    unsupported("lcr-max-interf", &["8"], GREEDY),
    unsupported("regalloc-csr-first-time-cost", &[], GREEDY),
    unsupported("regalloc-enable-advisor", &["default"], GREEDY),
    unsupported("regalloc-enable-priority-advisor", &["default"], GREEDY),
    unsupported("regalloc-eviction-max-interference-cutoff", &["10"], GREEDY),
    unsupported("riscv-disable-cost-per-use", OFF, GREEDY),
    unsupported("split-spill-mode", &["speed"], GREEDY),
    unsupported("split-threshold-for-reg-with-hint", &["75"], GREEDY),
    unsupported("disable-spill-fusing", OFF, SPILLERS),
    unsupported("remat-pic-stub-load", OFF, SPILLERS),
    unsupported("restrict-statepoint-remat", OFF, SPILLERS),
    unsupported("riscv-disable-regalloc-hints", OFF, SPILLERS),
    unsupported("x86-disable-regalloc-hints-for-ndd", OFF, SPILLERS),
    unsupported("aarch64-stack-hazard-size", &["0"], ALLOCATORS),
    unsupported("enable-ipra", OFF, ALLOCATORS),
    unsupported("hexagon-fp-elim", ON, ALLOCATORS),
    unsupported("ppc-always-use-base-pointer", OFF, ALLOCATORS),
    unsupported("ppc-enable-gpr-to-vsr-spills", OFF, ALLOCATORS),
    unsupported("ppc-use-base-pointer", ON, ALLOCATORS),
    unsupported("rafast-ignore-missing-defs", OFF, &["regallocfast"]),
    unsupported("sparc-reserve-app-registers", OFF, ALLOCATORS),
    unsupported("vec-extabi", OFF, ALLOCATORS),
    unsupported("x86-use-base-pointer", ON, ALLOCATORS),
    machine("no-stack-slot-sharing"),
    unsupported("ssc-dce-limit", &["-1"], SLOT_COLORING),
    unsupported("enable-spill-copy-elim", OFF, &["machine-cp"]),
    machine("enable-tail-merge"),
    unsupported("tail-merge-size", &[], BRANCH_FOLDER),
    unsupported("tail-merge-threshold", &["150"], BRANCH_FOLDER),
    unsupported("riscv-prefer-whole-register-move", OFF, &["postrapseudos"]),
];

const DIAGNOSTIC_PREFIXES: [&str; 9] =
    ["debug", "dot-", "filter-", "help-", "pass-remarks", "print-", "stats", "time-", "view-"];

fn name_in(entry: &str) -> &str {
    entry.trim_end_matches('=')
}

fn llc_entry(name: &str) -> Option<&'static str> {
    // A binary search of the text itself, since splitting it into lines takes as long as a small function does.
    let mut lines = LLC;
    while !lines.is_empty() {
        let (earlier, rest) = lines.split_at(lines[..lines.len() / 2].rfind('\n').map_or(0, |end| end + 1));
        let (entry, later) = rest.split_once('\n').unwrap_or((rest, ""));
        match name.cmp(name_in(entry)) {
            Ordering::Less => lines = earlier,
            Ordering::Equal => return Some(entry),
            Ordering::Greater => lines = later,
        }
    }
    IN_DEBUG_BUILDS.into_iter().find(|entry| name_in(entry) == name)
}

pub fn names() -> impl Iterator<Item = &'static str> + Clone {
    OWN.iter().map(|&(entry, _)| entry).chain(LLC.lines()).map(name_in)
}

pub fn is_in_llc(name: &str) -> bool {
    llc_entry(name).is_some()
}

/// Nothing if there is no such flag.
pub fn takes_value(name: &str) -> Option<bool> {
    let own = OWN.iter().map(|&(entry, _)| entry).find(|entry| name_in(entry) == name);
    own.or_else(|| llc_entry(name)).map(|entry| entry.ends_with('='))
}

/// Nothing if there is no such flag.
pub fn effect(name: &str) -> Option<Effect> {
    if let Some(&(_, effect)) = OWN.iter().chain(OF_LLC).find(|(entry, _)| name_in(entry) == name) {
        Some(effect)
    } else if lanescope_targets::switches().any(|own| own == name) {
        Some(Effect::Machine)
    } else if !is_in_llc(name) {
        None
    } else if DIAGNOSTIC_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
        Some(Effect::Diagnostic)
    } else {
        Some(Effect::None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_flag_of_llc_and_no_other() {
        for entry in LLC.lines().chain(IN_DEBUG_BUILDS) {
            assert_eq!(llc_entry(name_in(entry)), Some(entry));
            assert_eq!(llc_entry(&format!("{}?", name_in(entry))), None);
        }
        assert_eq!(llc_entry(""), None);
    }

    #[test]
    fn each_row_is_in_the_right_table_and_names_our_passes() {
        for (name, effect) in OF_LLC {
            assert!(is_in_llc(name), "{name}");
            let passes = match effect {
                Effect::Disables { pass, .. } => std::slice::from_ref(pass),
                Effect::Unsupported { passes, .. } => passes,
                _ => &[],
            };
            for &pass in passes.iter().filter(|&&pass| pass != WHOLE_PIPELINE) {
                assert_eq!(lanescope_targets::pass_named(pass).map(|known| known.name), Ok(pass));
            }
        }
        assert!(!OWN.iter().any(|(entry, _)| is_in_llc(name_in(entry))));
    }
}
