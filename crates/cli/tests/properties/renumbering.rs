//! With renumbered slots, an allocation does not depend on the instructions that the coalescer has erased.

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
    let run = |text: &str, range: &str| compile(text, &format!("{flags} {range}"));
    let print = |function: Function| print_file(None, [&function], PrintOptions::default());
    // As in llc, a block that splits an edge comes last among blocks and predecessors until the code is read again, and
    // those orders break ties in a region split.
    let text = print(run(&generate::function(seed), "-stop-before=register-coalescer"));
    let printed = print(run(&text, &format!("-start-before=register-coalescer -stop-before={pass}")));
    let allocate = |text: &str, start: &str| {
        run(text, &format!("-start-before={start} -stop-after=virtregrewriter")).body_text(PrintOptions::default())
    };
    allocate(&text, "register-coalescer") == allocate(&printed, pass)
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
