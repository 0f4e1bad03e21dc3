//! The combiner against the poison checker, on seeded generic functions, and the checker on steps written out.

use fastrand::Rng;
use lanescope_check::poison::{Method, Verdict, check};
use lanescope_mir::{Function, PrintOptions};
use lanescope_pass::Listen;

use crate::{plan, seeds};

/// Narrow enough for every input to be tried.
const TYPES: [&str; 4] = ["s1", "s2", "<2 x s1>", "<2 x s2>"];
const BOOLEAN: usize = 0;
const NUMBER: usize = 1;
const BOOLEANS: usize = 2;
const NUMBERS: usize = 3;

struct Writer {
    rng: Rng,
    lines: Vec<String>,
    /// The type of each register that later statements may read.
    types: Vec<Option<usize>>,
}

impl Writer {
    fn define(&mut self, ty: usize, computation: String) -> String {
        let name = format!("%{}", self.types.len());
        self.lines.push(format!("{name}:_({}) = {computation}", TYPES[ty]));
        self.types.push(Some(ty));
        name
    }

    /// Prefers recent registers, so that chains form.
    fn value(&mut self, ty: usize) -> String {
        let fitting: Vec<_> = (0..self.types.len()).filter(|&register| self.types[register] == Some(ty)).collect();
        format!("%{}", fitting[self.rng.usize(..fitting.len()).max(self.rng.usize(..fitting.len()))])
    }

    fn constant(&mut self, ty: usize, value: i8) -> String {
        let text = if ty % 2 == BOOLEAN { format!("i1 {}", value != 0) } else { format!("i2 {value}") };
        let first = self.types.len();
        let scalar = self.define(ty % 2, format!("G_CONSTANT {text}"));
        let constant =
            if ty < BOOLEANS { scalar } else { self.define(ty, format!("G_BUILD_VECTOR {scalar}, {scalar}")) };
        self.types[first..].fill(None);
        constant
    }

    fn one_of<'a>(&mut self, words: &[&'a str]) -> &'a str {
        words[self.rng.usize(..words.len())]
    }

    fn value_or_constant(&mut self, ty: usize) -> String {
        let value = self.rng.i8(-1..=1);
        if self.rng.bool() { self.value(ty) } else { self.constant(ty, value) }
    }

    fn statement(&mut self) {
        let ty = self.rng.usize(..TYPES.len());
        let (a, b) = (self.value(ty), self.value_or_constant(ty));
        let (ty, computation) = match (self.rng.usize(..12), ty) {
            (0..5, BOOLEAN | BOOLEANS) => {
                (ty, format!("G_SELECT {}, {}, {b}", self.value(ty), self.value_or_constant(ty)))
            }
            (0..5, _) => {
                let (order, limit) = (self.one_of(&["slt", "sle", "sgt", "sge", "ult", "eq"]), self.rng.i8(-1..=0));
                let mut compared = [a, self.constant(ty, limit)];
                self.rng.shuffle(&mut compared);
                let test = self.define(ty - 1, format!("G_ICMP intpred({order}), {}", compared.join(", ")));
                (ty, format!("G_SELECT {test}, {}, {b}", self.value_or_constant(ty)))
            }
            (5, _) => (ty, format!("G_FREEZE {a}")),
            (6..8, BOOLEANS | NUMBERS) => {
                let mask = [(); 2].map(|()| self.one_of(&["0", "1", "2", "3", "0", "3", "undef"])).join(", ");
                let shuffled = self.define(ty, format!("G_SHUFFLE_VECTOR {a}, {b}, shufflemask({mask})"));
                (ty, format!("G_FREEZE {shuffled}"))
            }
            (6, _) => (ty, format!("G_EXTRACT_VECTOR_ELT {}, {}", self.value(ty + 2), self.value_or_constant(NUMBER))),
            (7, _) => {
                (ty + 2, format!("G_INSERT_VECTOR_ELT {}, {a}, {}", self.value(ty + 2), self.value_or_constant(NUMBER)))
            }
            (8, _) if self.rng.usize(..4) == 0 => (ty, "G_IMPLICIT_DEF".to_owned()),
            _ => {
                let operations = [
                    "G_ADD",
                    "nsw G_ADD",
                    "nuw G_SUB",
                    "nsw G_MUL",
                    "G_AND",
                    "G_XOR",
                    "disjoint G_OR",
                    "G_SHL",
                    "nsw G_SHL",
                    "G_LSHR",
                    "exact G_ASHR",
                    "G_UMIN",
                ];
                (ty, format!("{} {a}, {b}", self.one_of(&operations)))
            }
        };
        let result = self.define(ty, computation);
        self.lines.push(format!("G_STORE {result}, %p"));
    }
}

fn generic_function(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), lines: Vec::new(), types: Vec::new() };
    for ty in [BOOLEAN, BOOLEAN, NUMBER, BOOLEANS, NUMBERS] {
        let loaded = writer.define(ty, "G_LOAD %p".to_owned());
        if writer.rng.usize(..3) == 0 {
            writer.define(ty, format!("G_FREEZE {loaded}"));
        }
    }
    (0..6).for_each(|_| writer.statement());
    function(&writer.lines.join("\n"))
}

fn function(code: &str) -> String {
    let lines: String = code.lines().map(|line| format!("    {}\n", line.trim())).collect();
    format!("---\nname: f\nbody: |\n  bb.0:\n    %p:_(p0) = COPY $x0\n{lines}...\n")
}

/// The verdict on the combiner's step, the kinds of its decisions, and both functions as text.
fn combine(text: &str, flags: &str) -> (Verdict, Vec<&'static str>, String) {
    let (plan, machine) = plan(text, flags);
    let outcome = plan.steps[0].run(plan.start.clone(), &machine, Listen::All);
    let after = &outcome.snapshot.function;
    let kinds = outcome.decisions.iter().map(|decision| decision.reason.kind()).collect();
    (check(&plan.start.function, after), kinds, format!("{text}\n{}", after.body_text(PrintOptions::default())))
}

#[test]
fn the_combiner_refines_its_input() {
    let (mut kinds, mut exhaustive) = (Vec::new(), 0);
    for seed in seeds() {
        let (verdict, decided, code) = combine(&generic_function(seed), "");
        assert!(matches!(verdict, Verdict::Refines(_)), "seed {seed}: {verdict:?}\n{code}");
        exhaustive += usize::from(matches!(verdict, Verdict::Refines(Method::Exhaustive { .. })));
        kinds.extend(decided);
    }
    assert!(exhaustive > seeds().count() / 2);
    for kind in ["convert", "freeze", "erase", "move", "refuse"] {
        assert!(kinds.contains(&kind), "no decision of kind {kind}");
    }
}

#[test]
fn without_the_freeze_it_often_does_not() {
    let is_caught = |&seed: &u64| {
        let (verdict, kinds, code) = combine(&generic_function(seed), "-replay-bug=select-without-freeze");
        let is_caught = matches!(verdict, Verdict::Counterexample(_));
        assert!(!is_caught || kinds.contains(&"bug"), "seed {seed}: {verdict:?}\n{code}");
        is_caught
    };
    // A missing freeze is harmless where the condition is poison whenever the arm is.
    let caught = seeds().filter(is_caught).count();
    assert!(caught > seeds().count() / 8, "{caught}");
}

fn read(code: &str) -> Function {
    plan(&function(code), "").0.start.function
}

/// Each side computes `%r` from the loads `%a` and `%b` of type `ty`, which is spelt `T`.
fn judge(ty: &str, before: &str, after: &str) -> String {
    let side = |code| {
        read(
            &format!("%a:_(T) = G_LOAD %p\n%b:_(T) = G_LOAD %p\n{code}\nG_STORE %r, %p")
                .replace("(T)", &format!("({ty})")),
        )
    };
    match check(&side(before), &side(after)) {
        Verdict::Refines(method) => method.to_string(),
        Verdict::Counterexample(counterexample) => counterexample.to_string(),
        Verdict::Undecided(reason) => format!("Undecided: {reason}"),
    }
}

#[test]
fn the_checker_says_how_it_checked() {
    let (sum, swapped) = ("%r:_(T) = G_ADD %a, %b", "%r:_(T) = G_ADD %b, %a");
    assert!(judge("s4", sum, swapped).contains("exhaustively on all 289 inputs"));
    assert!(judge("s32", sum, swapped).contains("on 4096 seeded samples"));
    assert!(judge("s32", sum, sum).contains("the same expressions"));
    assert!(judge("s32", sum, "%r:_(s8) = G_ADD %a, %b").contains("do not have the types that it takes"));
    assert!(judge("s32", sum, "%r:_(T) = G_FADD %a, %b").starts_with("Undecided: The step changed the code at"));
}

#[test]
fn a_flag_may_be_dropped_and_not_added() {
    let promises =
        ["nsw G_ADD", "nuw G_ADD", "nsw G_SUB", "nuw G_SUB", "nsw G_MUL", "nuw G_MUL", "nsw G_SHL", "nuw G_SHL"];
    for promise in
        promises.into_iter().chain(["exact G_LSHR", "exact G_ASHR", "exact G_UDIV", "exact G_SDIV", "disjoint G_OR"])
    {
        let [with, without] =
            [promise, promise.split_once(' ').unwrap().1].map(|code| format!("%r:_(T) = {code} %a, %b"));
        for ty in ["s3", "s128"] {
            assert!(judge(ty, &with, &without).starts_with("The result refines"), "{promise} on {ty}");
            assert!(judge(ty, &without, &with).contains("but is poison. Counterexample: %a = "), "{promise} on {ty}");
        }
    }
}

#[test]
fn a_counterexample_names_its_inputs() {
    let select = "%no:_(T) = G_CONSTANT i1 false\n%r:_(T) = G_SELECT %a, %b, %no";
    assert_eq!(
        judge("s1", select, "%r:_(T) = G_AND %a, %b"),
        "G_STORE reads %r, which should be false but is poison. Counterexample: %a = false, %b = poison."
    );
}

#[test]
fn a_freeze_cannot_pass_an_undefined_mask_element() {
    for (mask, is_sound) in [("1, 0", true), ("1, undef", false)] {
        let below = format!("%s:_(T) = G_SHUFFLE_VECTOR %a, %b, shufflemask({mask})\n%r:_(T) = G_FREEZE %s");
        let above = format!("%f:_(T) = G_FREEZE %a\n%r:_(T) = G_SHUFFLE_VECTOR %f, %b, shufflemask({mask})");
        for ty in ["<2 x s2>", "<2 x s32>"] {
            let verdict = judge(ty, &below, &above);
            assert!(
                verdict.contains(if is_sound { "refines" } else { "poison>. Counterexample" }),
                "{mask} on {ty}: {verdict}"
            );
        }
    }
}

#[test]
fn two_freezes_may_disagree_where_one_cannot() {
    let one = "%r:_(T) = G_FREEZE %a\nG_STORE %r, %p";
    let two = "%r:_(T) = G_FREEZE %a\n%again:_(T) = G_FREEZE %a\nG_STORE %again, %p";
    assert!(judge("s2", one, two).ends_with("Counterexample: %a = poison."));
    assert!(judge("s2", two, one).starts_with("The result refines"));
}

#[test]
fn poison_that_only_moves_between_the_operands_of_an_opaque_instruction_is_no_counterexample() {
    assert!(judge("s32", "%r:_(T) = G_UMULH %a, %b", "%r:_(T) = G_UMULH %b, %a").starts_with("Undecided"));
    assert!(judge("s32", "%r:_(T) = G_UMULH %a, %a", "%r:_(T) = G_UMULH %b, %a").contains("Counterexample"));
}

#[test]
fn an_input_is_not_poison_while_one_that_is_computed_from_it_has_a_value() {
    let reading = |source: &str| format!("%same:_(T) = G_ASSERT_SEXT %a, 8\n%r:_(T) = COPY {source}");
    assert!(judge("s32", &reading("%same"), &reading("%a")).starts_with("Undecided"));
    assert!(judge("s32", &reading("%same"), &reading("%b")).contains("Counterexample"));
}
