//! `spills`, `replay` and `compare` on llc's logs of a loop whose call forces values out of their registers.

use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{Finished, LANESCOPE, lanescope, repository, run};

const PROGRAM: &str = "extern void tick(long);
long idle(long n) { return n; }
long sum(long *p, long n) {
  long a = p[0], b = p[1], c = p[2], d = p[3], e = p[4], f = p[5], g = p[6], h = p[7], j = p[8], k = p[9], total = 0;
  for (long i = 0; i < n; i++) {
    total += p[i] * a + b;
    tick(i);
  }
  return total + a * c + b * d + e * f + g * h + j * k;
}";

static IR: LazyLock<String> = LazyLock::new(|| {
    let flags = "--target=aarch64-linux-gnu -O2 -g -S -emit-llvm -x c - -o -";
    run("clang-22", flags.split(' '), PROGRAM).success().stdout
});

fn llc(flags: &str) -> Finished {
    run("llc-22", flags.split_whitespace(), &*IR).success()
}

fn log(flags: &str) -> String {
    llc(&format!("-print-after-all -stop-after=virtregrewriter {flags}")).stderr
}

fn json(finished: Finished) -> Value {
    serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{}", finished.stderr))
}

#[test]
fn spills_counts_llcs_code_and_names_the_call_and_the_variables() {
    let (report, mir) = (json(lanescope("spills --json", &log(""))), llc("-stop-after=virtregrewriter").stdout);
    let function = &report["functions"][0];
    assert_eq!((&function["name"], &report["functions"][1]["name"]), (&"sum".into(), &"idle".into()));
    assert!(mir.contains("into %stack"));
    assert_eq!(function["stores"], mir.matches("into %stack").count());
    assert_eq!(function["reloads"], mir.matches("from %stack").count());

    let the_loop = function["loops"].as_array().unwrap().iter().find(|each| each["depth"] == 1).unwrap();
    let call = &the_loop["pressure"][0]["call"];
    assert!(
        call["source"].as_str().unwrap().ends_with(":7") && call["live"].as_u64() > call["preserved"].as_u64(),
        "{call}"
    );
    let mut variables: Vec<_> =
        the_loop["idleValues"].as_array().unwrap().iter().filter_map(|value| value["variable"].as_str()).collect();
    variables.sort_unstable();
    assert_eq!(variables.concat(), "cdefghjk");
}

#[test]
fn a_reload_has_its_chain_of_causes_in_our_run_and_in_a_log() {
    for text in [llc("-stop-before=detect-dead-lanes").stdout, log("")] {
        let report = json(lanescope("spills --json --function sum", &text));
        let site = &report["functions"][0]["loops"][0]["sites"][0];
        let slot = site["text"].as_str().unwrap().rsplit("from ").next().unwrap().trim_end_matches(')');
        let causes = site["causes"].as_array().unwrap();
        assert!(causes.len() > 1 && causes.last().unwrap()["sentence"].as_str().unwrap().contains(slot), "{site}");
    }
}

#[test]
fn replay_makes_the_allocation_again_and_notices_a_changed_register() {
    let whole = log("");
    let lines = lanescope("replay", &whole).success().stdout;
    assert!(lines.contains("sum: register-coalescer: same\n") && lines.contains("sum: greedy: same\n"), "{lines}");

    let rewritten = whole.rfind("(virtregrewriter)").unwrap();
    let last = rewritten + whole[rewritten..].find("renamable $x8 = ").unwrap();
    let changed = [&whole[..last], &whole[last..].replacen("$x8", "$x15", 1)].concat();
    let lines = lanescope("replay", &changed).success().stdout;
    assert!(lines.contains("sum: greedy: differs in bb.") && lines.contains("llc has 'renamable $x15 = "), "{lines}");
    assert!(lines.contains("idle: greedy: same\n"));
}

#[test]
fn compare_names_the_pass_at_which_two_logs_part() {
    let usual = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&usual, log("")).unwrap();
    let compare = |other: &str| run(LANESCOPE, ["compare", "--json", usual.path().to_str().unwrap(), "-"], log(other));
    assert_eq!(json(compare("").success())["functions"][0]["firstDifference"], Value::Null);
    for (flag, pass) in [
        ("-join-liveintervals=false", "register-coalescer"),
        ("-regalloc=basic", "greedy"),
        ("-disable-machine-sink", "machine-sink"),
    ] {
        let finished = compare(flag);
        assert_eq!(finished.status, Some(1), "{flag}");
        assert_eq!(json(finished)["functions"][0]["firstDifference"], pass);
    }
}

#[test]
fn variables_are_named_where_llvm_refers_to_instructions() {
    let ir =
        run("clang-22", "--target=x86_64-linux-gnu -O2 -g -S -emit-llvm -x c - -o -".split(' '), PROGRAM).success();
    for flag in ["-print-after-all", "-stop-before=detect-dead-lanes"] {
        let Finished { stdout, stderr, .. } = run("llc-22", [flag], &ir.stdout).success();
        let text = if stderr.is_empty() { stdout } else { stderr };
        let report = lanescope("spills --function sum", &text).success().stdout;
        assert!(report.contains(" (c), ") && report.contains(" holds `"), "{report}");
    }
}

#[test]
fn compare_has_the_costs_that_spills_has() {
    let logs = ["splat-19", "splat-22"].map(|name| repository().join(format!("web/examples/logs/{name}.log")));
    let [old, new] = logs.each_ref().map(|log| log.to_str().unwrap());
    let compared = json(run(LANESCOPE, ["compare", "--json", old, new], ""));
    assert_eq!(compared["functions"][0]["new"]["recomputations"], 1);
    for (side, log) in [("old", old), ("new", new)] {
        let spills = json(run(LANESCOPE, ["spills", "--json", log], ""));
        assert_eq!(compared["functions"][0][side]["cost"], spills["functions"][0]["cost"]);
    }
}

/// Its allocator gets hints that no dump shows, and its own scheduler leaves many erased slots.
#[test]
fn replay_goes_around_amdgpus_scheduler() {
    let program = "typedef float wide __attribute__((ext_vector_type(8)));
        wide scale(wide x, wide y) {
          for (int i = 0; i < 8; i++) x[i] = __builtin_isfpclass(x[i], 3) ? y[i] : x[i] / y[7 - i] + 3.5f;
          return x;
        }
        void fill(unsigned *out) {
          for (unsigned i = 0, state = 1; i < 1024; i++) { state = state * 1664525 + 1013904223; out[i] = state >> 15 ^ state; }
        }";
    let flags = "--target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O2 -S -emit-llvm -x c - -o -";
    let ir = run("clang-22", flags.split(' '), program).success().stdout;
    let log = run("llc-22", ["-print-after-all", "-stop-after=virtregrewriter,2"], ir).success().stderr;
    let lines = lanescope("replay", &log).success().stdout;
    let allocations: Vec<_> = lines.lines().filter(|line| line.contains(": greedy")).collect();
    assert!(allocations.len() == 6 && allocations.iter().all(|line| line.ends_with(": same")), "{lines}");
    let schedule = lines.lines().find(|line| line.starts_with("scale: machine-scheduler: differs")).unwrap();
    assert!(schedule.ends_with("so the code keeps its order."), "{schedule}");
}

#[test]
fn replay_names_the_known_bug_that_explains_a_step() {
    let mir = std::fs::read(repository().join("tests/mir/processimpdefs/two-physical-readers.mir")).unwrap();
    let flags = "-mtriple=aarch64 -x=mir -run-pass=processimpdefs -print-before-all -print-after-all";
    let log = run("llc-22", flags.split(' '), mir).success().stderr;
    let line = lanescope("replay -mtriple=aarch64", &log).success().stdout;
    assert!(line.starts_with("f: processimpdefs: same, but only with the known bug mark-first-reader-only."), "{line}");
}

#[test]
fn every_round_of_an_older_releases_log_is_replayed() {
    let log = std::fs::read_to_string(repository().join("web/examples/logs/splat-19.log")).unwrap();
    let lines = lanescope("replay", &log).success().stdout;
    assert!(
        lines.contains("fill_twice: greedy: differs in") && lines.contains("fill_twice: greedy,1: same"),
        "{lines}"
    );
}

#[test]
fn no_step_is_the_same_in_a_log_whose_last_report_has_other_code() {
    let whole = log("");
    let last = whole.rfind("(stack-frame-layout)").unwrap();
    let edited = [&whole[..last], &whole[last..].replacen("renamable $x8 = ", "renamable $x15 = ", 1)].concat();
    let lines = lanescope("replay --function sum", &edited).success().stdout;
    assert!(!lines.contains(": same") && lines.contains("greedy: differs, since the log has been edited"), "{lines}");
}
