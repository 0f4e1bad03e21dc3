//! Outputs that have been broken on purpose. The interpreter says which of them misbehave, and the checker must agree.

use std::sync::Arc;

use fastrand::Rng;
use lanescope_driver::Options;
use lanescope_driver::verdicts::{Step, Verdict};
use lanescope_machine::Machine;
use lanescope_mir::{Function, MirFile, Operand, PrintOptions, Reg, RegFlags, verify};
use lanescope_reduce::{Reducer, Subject};

use crate::interpret::{agrees, trace};
use crate::{generate, plan, run, seeds};

/// One slip of a kind that passes make, if the instruction that it falls on lends itself to it.
fn slip(function: &mut Function, rng: &mut Rng) -> Option<()> {
    let insts: Vec<_> =
        function.all_insts().filter(|&id| !function[id].is_terminator() && !function[id].is_call()).collect();
    let id = *rng.choice(&insts)?;
    let (inst, other) = (function[id].clone(), function[*rng.choice(&insts)?].clone());
    let moves = inst.is_copy() || inst.operands.iter().any(|operand| operand.stack().is_some());
    match rng.u8(0..5) {
        0 if moves => function.remove(id),
        1 if moves => {
            function.move_to(id, function.before(function.previous(id).filter(|&before| !function[before].is_phi())?))
        }
        2 => {
            let [old, new] = [&inst, &other].map(|inst| inst.operands.iter().find_map(Operand::stack));
            let (old, new) = old.zip(new).filter(|&(old, new)| function.frame[old].size == function.frame[new].size)?;
            function.edit(id, |inst| inst.replace_stack_object(old, new));
        }
        3 => {
            let (index, _) =
                inst.indexed_regs().find(|(_, def)| def.is_def() && def.sub.is_part() && !def.is_undef())?;
            function.edit(id, |inst| inst.reg_mut(index).flags |= RegFlags::UNDEF);
        }
        _ => {
            // The vectors only: the interpreter follows the integers to choose its path and its addresses.
            let is_vector = |reg: Reg| {
                reg.virt()
                    .map_or(function.reg_text(reg).starts_with("$q"), |vreg| function.kind_text(vreg).contains('q'))
            };
            let (index, _) = inst
                .indexed_regs()
                .rfind(|(_, source)| source.is_use() && source.tied.is_none() && is_vector(source.reg))?;
            let new = *other.defs().find(|def| is_vector(def.reg))?;
            function.edit(id, |inst| (inst.reg_mut(index).reg, inst.reg_mut(index).sub) = (new.reg, new.sub));
        }
    }
    Some(())
}

/// The two sides of each step whose output has a slip that the verifier misses and the interpreter sees.
fn miscompiles(seed: u64) -> (Vec<(Function, Function)>, Arc<Machine>) {
    let mut run = run(&generate::function(seed), "-enable-subreg-liveness -stress-regalloc=8 -stop-after=machine-cp");
    let input = run.version(0).unwrap();
    let (mut rng, expected, mut found) = (Rng::with_seed(seed), trace(input.function()), Vec::new());
    let machine = input.machine.clone();
    while let Some(checked) = run.next_verdict() {
        let [before, after] = checked.versions.unwrap();
        let attempt = |_| {
            let mut broken = after.function().clone();
            slip(&mut broken, &mut rng)?;
            broken.all_insts().collect::<Vec<_>>().into_iter().for_each(|id| {
                broken.edit(id, |inst| inst.set_flags(RegFlags::KILL | RegFlags::DEAD, false, |_| true))
            });
            let is_plausible = verify(&broken, &machine.always_live(&broken)).is_empty();
            (is_plausible && !agrees(&trace(&broken), &expected)).then_some(broken)
        };
        if let Some(broken) = (0..12).find_map(attempt) {
            found.push((before.function().clone(), broken));
        }
    }
    (found, machine)
}

#[test]
fn whatever_misbehaves_is_found() {
    let mut count = 0;
    for seed in seeds().step_by(3) {
        let (steps, machine) = miscompiles(seed);
        for (before, after) in &steps {
            let text = |function: &Function| function.body_text(PrintOptions::default());
            let verdict = Step::new(before, after, &machine).judge().verdict;
            assert!(
                matches!(verdict, Verdict::Findings(_)),
                "seed {seed}: {verdict:?}\n{}\nto:\n{}",
                text(before),
                text(after)
            );
        }
        count += steps.len();
    }
    assert!(count > 30, "only {count} miscompiles");
}

#[test]
fn a_miscompile_is_reduced_to_a_few_instructions() {
    let mut last_steps = (0..).filter_map(|seed| miscompiles(seed).0.pop());
    let (before, after) = last_steps.find(|(before, _)| before.all_insts().count() > 60).unwrap();
    let mut reducer =
        Reducer::new(Subject::Pair { before, after, options: Options::default(), origin: Default::default() }).unwrap();
    while reducer.advance() {}
    let progress = reducer.progress();
    assert!(progress.instructions <= 20, "{progress:?}");
    assert!(Reducer::new(reducer.subject().clone()).is_ok(), "the finding remains");
}

/// Neither side of a step need have been verified.
#[test]
fn damaged_steps_never_cause_a_panic() {
    let (plan, machine) = plan(&generate::function(0), "");
    let mut judged = 0;
    for seed in 0..seeds().end * 10 {
        let parse = |text: &str| {
            Some(MirFile::read(text).functions.first()?.parse(text, plan.start.function.target.clone()).ok()?.0)
        };
        let text = generate::damaged(seed);
        let Some((whole, damaged)) = parse(&generate::sized(seed, 8)).zip(parse(&text)) else { continue };
        let both_ways = || {
            [
                Step::new(&whole, &damaged, &machine).judge().verdict,
                Step::new(&damaged, &whole, &machine).judge().verdict,
            ]
        };
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(both_ways)).is_ok(), "seed {seed}:\n{text}");
        judged += 1;
    }
    assert!(judged > 50, "{judged}");
}
