//! The analyses of control flow on random graphs, irreducible ones too, against their definitions.

use fastrand::Rng;
use lanescope_analysis::{Dominators, Frequencies, Liveness, Loops, SlotIndexes};
use lanescope_mir::{BlockId, Function};

use crate::{plan, seeds};

/// Mostly short jumps, as in real code, so that there are stretches. The entry writes `%0` to `%3`.
fn graphs() -> impl Iterator<Item = Function> {
    (0..4 * seeds().end).map(|seed| {
        let mut random = Rng::with_seed(seed);
        let count = random.usize(2..40);
        let mut text = String::from("bb.0:\n");
        (0..4).for_each(|number| text += &format!("%{number}:gpr64 = LDRXui $sp, 0\n"));
        for block in 1..count {
            text += &format!("bb.{block}:\n");
            for number in 0..4 {
                match random.u8(..16) {
                    0 => text += &format!("%{number}:gpr64 = LDRXui $sp, 0\n"),
                    1 => text += &format!("STRXui %{number}, $sp, 0\n"),
                    _ => {}
                }
            }
            let reach = if random.u8(..10) == 0 { count } else { 2 };
            let target = random.usize(block.saturating_sub(reach).max(1)..=count.min(block + reach));
            if random.bool() && target != block + 1 {
                text += &format!("CBZX undef $x0, %bb.{target}\n");
            }
        }
        plan(&format!("{text}bb.{count}:\nRET_ReallyLR\n"), "-run-pass=none").0.start.function
    })
}

/// The blocks that a walk from `start` comes to, if it goes on only from those that `is_open`.
fn reached(function: &Function, start: BlockId, is_open: impl Fn(BlockId) -> bool) -> Vec<BlockId> {
    let (mut found, mut next) = (vec![start], 0);
    while let Some(&block) = found.get(next) {
        next += 1;
        if !is_open(block) {
            continue;
        }
        for to in function[block].successors() {
            found.extend((!found.contains(&to)).then_some(to));
        }
    }
    found
}

#[test]
fn a_block_dominates_those_that_cannot_be_reached_without_it() {
    for function in graphs() {
        let dominators = Dominators::new(&function);
        for &gate in function.blocks() {
            let around = reached(&function, function.blocks()[0], |block| block != gate);
            for &block in function.blocks() {
                assert_eq!(dominators.dominates(gate, block), block == gate || !around.contains(&block));
            }
        }
    }
}

#[test]
fn a_block_runs_as_often_as_the_edges_into_it() {
    for function in graphs() {
        let dominators = Dominators::new(&function);
        // As in LLVM, a cycle with several entries is only approximated.
        let is_reducible =
            |from: BlockId, to| dominators.rank(from) < dominators.rank(to) || dominators.dominates(to, from);
        if !function.blocks().iter().all(|&from| function[from].successors().all(|to| is_reducible(from, to))) {
            continue;
        }
        let frequencies = Frequencies::new(&function, &dominators, &Loops::new(&function, &dominators));
        for &block in &function.blocks()[1..] {
            let edges = function.blocks().iter().flat_map(|&from| {
                function[from].probabilities().filter(|&(to, _)| to == block).map(move |(_, chance)| (from, chance))
            });
            let inflow: f64 = edges.map(|(from, chance)| chance * frequencies.of(from)).sum();
            assert!((inflow / frequencies.of(block) - 1.0).abs() < 1e-6, "{inflow} {}", frequencies.of(block));
        }
    }
}

#[test]
fn a_register_is_live_into_a_block_from_which_a_read_comes_before_any_write() {
    for function in graphs() {
        let liveness = Liveness::without_lanes(&function, SlotIndexes::new(&function));
        for vreg in function.vregs() {
            let access =
                |block| function.insts(block).map(|id| function[id].access(vreg)).find(|it| it.reads || it.writes);
            for &block in &function.blocks()[1..] {
                let ahead = reached(&function, block, |block| access(block).is_none());
                let is_read = ahead.into_iter().filter_map(access).any(|access| access.reads);
                assert_eq!(liveness[vreg].main.is_live_at(liveness.slots.start(block)), is_read);
            }
        }
    }
}
