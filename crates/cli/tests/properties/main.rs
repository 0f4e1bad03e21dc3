//! Seeded random functions through the whole pipeline: the checker must prove every step, and an interpreter, which
//! shares nothing with it, must see the function do the same.

mod broken;
mod control_flow;
mod generate;
mod interpret;
mod poison;
mod renumbering;
mod slots;
mod trials;
mod zeroing;

use std::sync::{Arc, LazyLock};

use lanescope_driver::verdicts::Verdict;
use lanescope_driver::{Input, LoadedFunction, Needs, Options, Plan, Run};
use lanescope_machine::Machine;
use lanescope_mir::{PrintOptions, verify};
use lanescope_pass::Listen;
use lanescope_target::{Pack, catalog};

use interpret::{agrees, trace};

static PACK: LazyLock<Arc<Pack>> = LazyLock::new(|| catalog::for_triple("aarch64").unwrap().load());

/// `LANESCOPE_SEEDS=5000 cargo test --release` searches further.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("LANESCOPE_SEEDS").map_or(40, |count| count.parse().unwrap())
}

fn load(text: &str, flags: &str) -> (LoadedFunction, Options) {
    let options = Options::from_words(format!("-mtriple=aarch64 {flags}").split_whitespace()).unwrap();
    let input = Input::read(text, &options);
    (input.load(&input.file.functions[0], &PACK).unwrap_or_else(|errors| panic!("{errors:?}\n{text}")), options)
}

fn plan(text: &str, flags: &str) -> (Plan, Machine) {
    let (LoadedFunction { function, machine, .. }, options) = load(text, flags);
    (Plan::new(function, &machine, &options.pipeline).unwrap(), machine)
}

fn run(text: &str, flags: &str) -> Run {
    let (loaded, options) = load(text, flags);
    Run::of(loaded.function, &options, Needs::EVERYTHING).unwrap()
}

/// Returns the kinds of decision that were made.
fn check(seed: u64, flags: &str) -> Vec<&'static str> {
    let text = generate::function(seed);
    let mut run = run(&text, &format!("{flags} -rerun-peephole"));
    let (expected, mut kinds) = (trace(run.version(0).unwrap().function()), Vec::new());
    while let Ok(step) = run.advance() {
        let Some(record) = &run.stages[step].record else { continue };
        let function = record.version.function();
        let place = || {
            let (pass, code) = (&run.stages[step].name, function.body_text(PrintOptions::default()));
            format!("seed {seed} with {flags}, after {pass}:\n{code}\nfrom:\n{text}")
        };
        assert_eq!(record.failure, None, "{}", place());
        assert_eq!(verify(function, &record.version.machine.always_live(function)), [], "{}", place());
        if let Some(checked) = run.check(step).unwrap() {
            assert_eq!(checked.judgement.verdict, Verdict::Proved, "{}", place());
        }
        assert!(agrees(&trace(function), &expected), "the function does something else: {}", place());
        assert!(record.decisions.iter().all(|decision| decision.sentence(function).ends_with('.')));
        kinds.extend(record.decisions.iter().map(|decision| decision.reason.kind()));
    }
    assert!(run.version(run.stages.len() - 1).unwrap().function().properties.no_vregs);
    kinds
}

/// `exercised` guards against functions that have become too easy to test anything.
fn check_seeds(allocator: &str, exercised: &[&str]) {
    let mut kinds = Vec::new();
    for seed in seeds() {
        let (lanes, registers) = (seed % 2 == 0, [8, 10, 14, 32][(seed / 2 % 4) as usize]);
        // An instruction may read two tuples of four, and basic cannot move a reloaded one to make room.
        let registers = if allocator == "basic" { registers.max(12) } else { registers };
        // After coalescing, one instruction can name more tuples than the fast allocator fits into so few registers.
        let level = if allocator == "fast" && registers < 32 { 0 } else { 2 };
        kinds.extend(check(
            seed,
            &format!("-O{level} -regalloc={allocator} -enable-subreg-liveness={lanes} -stress-regalloc={registers}"),
        ));
    }
    exercised.iter().for_each(|kind| assert!(kinds.contains(kind), "no decision of kind {kind}"));
}

#[test]
fn greedy_keeps_the_meaning() {
    check_seeds("greedy", &["join", "initialize", "evict", "split", "spill", "rematerialize"]);
}

#[test]
fn basic_keeps_the_meaning() {
    check_seeds("basic", &["evict", "spill", "rematerialize"]);
}

#[test]
fn fast_keeps_the_meaning() {
    check_seeds("fast", &["assign", "spill"]);
}

#[test]
fn a_budget_stops_at_that_decision_of_the_full_run() {
    let (plan, machine) = plan(&generate::function(3), "-enable-subreg-liveness -stress-regalloc=8");
    let mut snapshot = plan.start;
    for step in &plan.steps {
        let full = step.run(snapshot.clone(), &machine, Listen::All);
        for budget in (0..=full.decisions.len()).step_by(full.decisions.len() / 8 + 1) {
            let partial = step.run(snapshot.clone(), &machine, Listen::UpTo(budget));
            assert_eq!(
                format!("{:?}", partial.decisions.last()),
                format!("{:?}", full.decisions[..budget].last()),
                "{}",
                step.pass.name
            );
            // Whatever state it stopped in, the page must be able to draw it.
            partial.snapshot.liveness(&machine);
        }
        snapshot = full.snapshot;
    }
}

/// Each damaged text is either refused with a place inside it, or goes through the pipeline.
#[test]
fn damaged_text_never_causes_a_panic() {
    let options = Options::from_words(["-mtriple=aarch64", "-enable-subreg-liveness"].map(str::to_owned)).unwrap();
    let (mut refused, mut accepted) = (0, 0);
    for seed in 0..seeds().end * 10 {
        let text = generate::damaged(seed);
        let input = Input::read(&text, &options);
        let loaded = input
            .file
            .functions
            .first()
            .map_or(Err(input.file.diagnostics.clone()), |source| input.load(source, &PACK));
        match loaded {
            Err(diagnostics) => {
                assert!(
                    !diagnostics.is_empty()
                        && diagnostics.iter().all(|diagnostic| text.get(diagnostic.span.clone()).is_some()),
                    "{text}"
                );
                refused += 1;
            }
            Ok(LoadedFunction { function, machine, .. }) => {
                let plan = Plan::new(function, &machine, &options.pipeline).unwrap();
                let run = || {
                    plan.steps.iter().try_fold(plan.start.clone(), |snapshot, step| {
                        Some(step.run(snapshot, &machine, Listen::All))
                            .filter(|outcome| outcome.failure.is_none())
                            .map(|outcome| outcome.snapshot)
                    })
                };
                assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_ok(), "seed {seed}:\n{text}");
                accepted += 1;
            }
        }
    }
    assert!(refused > 50 && accepted > 20, "{refused} refused, {accepted} accepted");
}
