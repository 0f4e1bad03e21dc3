//! The scheduler's step: its moves in the code, and the view of one block.

use lanescope_view::{Layout, ListingKey, Session};

use crate::{run, texts};

/// The second load can start while the first delivers.
const BODY: &str = "liveins: $x10
    %p:gpr = COPY $x10
    %a:gpr = LW %p, 0 :: (load (s32))
    %aa:gpr = ADD %a, %a
    %b:gpr = LW %p, 100 :: (load (s32))
    %ab:gpr = ADD %aa, %b
    SW %ab, %p, 400 :: (store (s32))
    PseudoRET";

fn scheduled() -> (Session, usize) {
    run("riscv64", BODY, "machine-scheduler")
}

#[test]
fn a_moved_instruction_is_a_move_and_no_removal() {
    let (mut session, step) = scheduled();
    let window = session.code(ListingKey { step, layout: Layout::Unified }, 0, 100).unwrap();
    let changed: Vec<_> = texts(&window.after).into_iter().filter(|line| !line.starts_with(' ')).collect();
    assert_eq!(changed, [".%aa:gpr = ADD %a, %a", "v%aa:gpr = ADD %a, %a"]);
}

#[test]
fn the_view_has_both_orders_and_the_dependences_at_the_cursor() {
    let (mut session, step) = scheduled();
    let schedule = session.schedule(step.into(), None).unwrap().unwrap();
    let earlier: Vec<_> = schedule.after.iter().map(|row| row.other.unwrap()).collect();
    assert_eq!(earlier, [0, 1, 3, 2, 4, 5, 6]);
    let bank = &schedule.banks[0];
    assert_eq!((&*bank.before, &*bank.after), (&[1, 2, 2, 3, 2, 0, 0][..], &[1, 2, 3, 3, 2, 0, 0][..]));

    let cursor = schedule.after.iter().find(|row| row.label == "%b = LW").unwrap().instruction;
    let placement = session.schedule(step.into(), Some(cursor)).unwrap().unwrap().placement.unwrap();
    let [above, below] = [placement.predecessors, placement.successors]
        .map(|relatives| Vec::from_iter(relatives.listed.iter().map(|it| format!("{}: {}", it.label, it.reason))));
    assert_eq!(above, ["%p = COPY: data in %p"]);
    assert_eq!(below, ["%ab = ADD: data in %b, 4 cycles"]);
}
