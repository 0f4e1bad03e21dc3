//! Each bug with its switch on and off: on its example, and on the functions of the file here that has its name.

use crate::support::{Finished, lanescope, repository};

fn read(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

fn example(name: &str) -> String {
    read(&format!("web/examples/{name}.mir"))
}

/// With the fix, and then with the bug.
fn both_ways(bug: &str, flags: &str, text: &str) -> [Finished; 2] {
    [String::new(), format!("-replay-bug={bug}")]
        .map(|switch| lanescope(&format!("-verify-lanes {flags} {switch}"), text))
}

/// With the switch, every function must have a finding in one of `passes`.
fn check_fault(bug: &str, example_name: &str, flags: &str, passes: &[&str]) {
    for text in [example(example_name), read(&format!("crates/cli/tests/bugs/{bug}.mir"))] {
        let [fixed, broken] = both_ways(bug, flags, &text);
        // Generic MIR with too many inputs to try is right on samples, which is no proof.
        let is_sampled = |line: &str| !line.starts_with("undecided") || line.contains("samples");
        assert!(matches!(fixed.status, Some(0 | 3)) && fixed.stderr.lines().all(is_sampled), "{}", fixed.stderr);
        assert_eq!(broken.status, Some(1), "{}", broken.stderr);
        for function in text.lines().filter_map(|line| line.strip_prefix("name: ")) {
            let is_blamed = |pass| broken.stderr.contains(&format!("finding: {pass}, in {function}: "));
            assert!(passes.iter().any(is_blamed), "nothing is found in {function}:\n{}", broken.stderr);
        }
    }
}

const ALLOCATION: &str = "greedy+virtregrewriter";

#[test]
fn without_super_register_defs_a_zeroing_move_is_deleted() {
    check_fault("no-superreg-defs", "superreg-defs", "-coalesce-subreg-to-reg -mcp-use-is-copy-instr", &["machine-cp"]);
}

#[test]
fn not_coalescing_is_the_other_cure() {
    let [fixed, broken] = both_ways("no-superreg-defs", "-mcp-use-is-copy-instr", &example("superreg-defs"));
    fixed.success();
    broken.success();
}

#[test]
fn without_init_undef_a_result_overlaps_its_source() {
    check_fault("no-init-undef", "init-undef", "", &[ALLOCATION]);
}

#[test]
fn without_the_guards_a_value_is_recomputed_in_the_wrong_mode() {
    check_fault("remat-across-mode-change", "streaming-remat", "", &[ALLOCATION, "register-coalescer"]);
}

#[test]
fn without_implicit_defs_a_merged_tail_reads_a_dead_register() {
    check_fault("no-tail-merge-implicit-defs", "tail-merge", "", &["branch-folder"]);
}

#[test]
fn without_a_freeze_poison_gets_through() {
    check_fault("select-without-freeze", "select-freeze", "", &["generic-combiner"]);
}

#[test]
fn stopping_at_an_extract_costs_a_copy() {
    let runs = both_ways("stop-at-subreg-extract", "-stop-before=postrapseudos", &example("subreg-extract"));
    assert_eq!(runs.map(|run| run.success().stdout.matches("COPY").count()), [0, 1]);
}

#[test]
fn erased_slots_change_an_allocation() {
    let runs = both_ways("keep-erased-slots", "-renumber-slot-indexes", &example("erased-slots"));
    assert_eq!(runs.map(|run| run.success().stdout.contains("CBZX renamable $x8")), [false, true]);
}

#[test]
fn switches_add_up_and_an_unknown_one_is_refused() {
    let text = example("subreg-extract");
    for flags in [
        "-replay-bug=stop-at-subreg-extract,keep-erased-slots",
        "-replay-bug stop-at-subreg-extract --replay-bug=keep-erased-slots",
    ] {
        let decisions = lanescope(&format!("{flags} -print-decisions"), &text).success().stderr;
        assert!(decisions.contains("Under stop-at-subreg-extract") && decisions.contains("Under keep-erased-slots"));
    }
    let refused = lanescope("-replay-bug=no-such-bug", &text);
    assert_eq!(refused.status, Some(2));
    assert!(refused.stderr.contains("no bug 'no-such-bug'; it has no-superreg-defs, no-init-undef"));
}
