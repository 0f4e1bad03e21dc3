//! Insertions at one place keep their order, and seldom make every interval move.

use fastrand::Rng;
use lanescope_analysis::{LiveEditor, Liveness, SlotIndexes};
use lanescope_mir::Inst;
use lanescope_target::Opcode;

use crate::plan;

/// `place` gets how many have been inserted, and says how many of those come before the next.
fn respacings(count: usize, mut place: impl FnMut(usize) -> usize) -> usize {
    let (plan, machine) = plan("bb.0:\nRET_ReallyLR\n", "-run-pass=none");
    let mut function = plan.start.function;
    let slots = SlotIndexes::new(&function);
    let mut liveness = Liveness::prepare(&mut function, &machine, slots);
    let mut order: Vec<_> = function.all_insts().collect();
    let (mut code, mut respacings) = (LiveEditor::new(&mut function, &mut liveness, &machine), 0);
    for inserted in 0..count {
        let at = place(inserted);
        let id = code.insert(code.function().before(order[at]), Inst::new(&machine.target, Opcode::KILL, []));
        order.insert(at, id);
        respacings += usize::from(code.respace_if_crowded().is_some());
    }
    assert!(order.is_sorted_by(|&a, &b| code.slots().of(a) < code.slots().of(b)));
    respacings
}

#[test]
fn a_run_in_one_direction_finds_room() {
    assert_eq!(respacings(5000, |inserted| inserted), 0);
    assert_eq!(respacings(5000, |_| 0), 0);
    assert_eq!(respacings(200, |inserted| inserted.saturating_sub(2)), 0);
}

#[test]
fn the_order_holds_where_the_room_runs_out() {
    assert!(respacings(300, |inserted| inserted / 2) > 0);
    let mut random = Rng::with_seed(0);
    respacings(2000, |inserted| random.usize(inserted / 2..=inserted.min(inserted / 2 + 2)));
}
