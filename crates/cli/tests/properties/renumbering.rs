//! With renumbered slots, an allocation depends on the code alone, and not on how it arose.

use lanescope_mir::{Function, PrintOptions, print_file};
use lanescope_pass::Listen;

use crate::{generate, plan, seeds};

fn compile(text: &str, flags: &str) -> Function {
    let (plan, machine) = plan(text, flags);
    plan.steps.iter().fold(plan.start, |snapshot, step| step.run(snapshot, &machine, Listen::All).snapshot).function
}

/// Whether allocating straight after the coalescer gives the same as printing its result and allocating that.
fn survives_printing(seed: u64, switch: &str) -> bool {
    let (lanes, registers) = (seed.is_multiple_of(2), [8, 14][(seed / 2 % 2) as usize]);
    let (allocator, pass) = if seed.is_multiple_of(5) { ("basic", "regallocbasic") } else { ("greedy", "greedy") };
    let flags = format!(
        "-regalloc={allocator} -enable-subreg-liveness={lanes} -stress-regalloc={registers} -renumber-slot-indexes {switch}"
    );
    let text = generate::function(seed);
    let coalesced = compile(&text, &format!("{flags} -stop-before={pass}"));
    let printed = print_file(None, [&coalesced], PrintOptions::default());
    let allocate = |text: &str, start: &str| {
        compile(text, &format!("{flags} {start} -stop-after=virtregrewriter")).body_text(PrintOptions::default())
    };
    allocate(&text, "") == allocate(&printed, &format!("-start-before={pass}"))
}

#[test]
fn allocating_after_the_coalescer_equals_allocating_the_printed_code() {
    for seed in 0..seeds().end / 4 {
        assert!(survives_printing(seed, ""), "seed {seed}");
    }
}

#[test]
fn with_erased_slots_kept_it_does_not() {
    assert!(seeds().any(|seed| !survives_printing(seed, "-replay-bug=keep-erased-slots")));
}
