//! Looks for inputs on which the function after a step does something that the one before it cannot.
//!
//! Samples come first, those without poison before those with it, because a counterexample of plain numbers is the most
//! telling. If they find nothing and the inputs are narrow, every combination is tried.

use fastrand::Rng;
use lanescope_mir::{Function, GenericType, Shape};

use super::evaluate::{self, Choice, Element, Leeway, Value, signed};
use super::graph::Kind;
use super::program::{Comparison, Observation, Program, Variable};
use super::{Counterexample, Input, Method, Verdict};

const SEED: u64 = 1;
const MOST_SAMPLES: usize = 4096;
const FEWEST_SAMPLES: usize = 64;
/// In elements computed. Each phase of the search stops at about this many.
const BUDGET: usize = 1 << 24;
/// How many ways of choosing are tried before the step, to match one way of choosing after it.
const MOST_MATCHES: usize = 256;

pub fn run(comparison: &Comparison, after: &Function) -> Verdict {
    let mut search = Search::new(comparison);
    let samples = (BUDGET / search.cost()).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
    let method = search.sample(samples).and_then(|()| search.exhaust());
    match method {
        Err(mismatch) => Verdict::Counterexample(search.simplest(mismatch, after)),
        Ok(_) if search.has_doubt => Verdict::Undecided(
            "On some inputs the results differ, but those inputs may not occur, the bits may not matter, or a freeze might make up for it."
                .to_owned(),
        ),
        Ok(Some(inputs)) => Verdict::Refines(Method::Exhaustive { inputs }),
        Ok(None) => Verdict::Refines(Method::Sampled { inputs: samples }),
    }
}

/// The observation that differs, by its number.
#[derive(Clone, Copy)]
struct Mismatch {
    observation: usize,
    /// Whether the function after the step never gets that far.
    traps: bool,
}

struct Search<'a> {
    comparison: &'a Comparison,
    /// By number; those that do not matter are empty.
    inputs: Vec<Vec<Value>>,
    before: Vec<Element>,
    after: Vec<Element>,
    work: usize,
    /// Whether a difference was seen that may be no fault.
    has_doubt: bool,
}

impl<'a> Search<'a> {
    fn new(comparison: &'a Comparison) -> Self {
        let mut inputs = vec![Vec::new(); comparison.variables.last().map_or(0, |last| last.number + 1)];
        for variable in &comparison.variables {
            inputs[variable.number] = vec![Value::Bits(0); variable.ty.elements];
        }
        Self { comparison, inputs, before: Vec::new(), after: Vec::new(), work: 0, has_doubt: false }
    }

    /// The work of one trial.
    fn cost(&self) -> usize {
        self.comparison.before.size + self.comparison.after.size
    }

    /// Each element of each input.
    fn slots(&self) -> impl Iterator<Item = (&'a Variable, usize)> + use<'a> {
        self.comparison
            .variables
            .iter()
            .flat_map(|variable| (0..variable.ty.elements).map(move |index| (variable, index)))
    }

    fn sample(&mut self, count: usize) -> Result<(), Mismatch> {
        let nodes = self.comparison.before.nodes.iter();
        let constants = nodes.filter_map(|node| if let Kind::Constant(bits) = node.kind { Some(bits) } else { None });
        let mut sampler = Sampler { rng: Rng::with_seed(SEED), constants: constants.collect(), last: 0 };
        for round in 0..count {
            // Poison in few inputs lets the others through, and poison in many reaches every freeze.
            let one_in = [2, 4, 16][round % 3];
            for (Variable { number, domain, .. }, index) in self.slots() {
                let is_poison = round >= count / 2 && domain.may_be_poison && sampler.rng.u8(..one_in) == 0;
                self.inputs[*number][index] =
                    if is_poison { Value::Poison } else { Value::Bits(sampler.next(ones(domain.bits))) };
            }
            self.trial(&mut |choice| sampler.next(choice.ones))?;
        }
        Ok(())
    }

    /// Tries every combination of inputs and choices, and says how many of inputs there are. Nothing if too many.
    fn exhaust(&mut self) -> Result<Option<usize>, Mismatch> {
        let values = |variable: &Variable| {
            Some(1usize.checked_shl(variable.domain.bits)? + usize::from(variable.domain.may_be_poison))
        };
        let count = self.slots().try_fold(1usize, |count, (variable, _)| count.checked_mul(values(variable)?));
        let Some(count) = count.filter(|&count| count <= BUDGET / self.cost()) else { return Ok(None) };
        let (mut odometer, limit) = (Odometer::default(), self.work + 2 * BUDGET);
        while self.work < limit && odometer.may_finish_within(BUDGET) {
            for (Variable { number, domain, .. }, index) in self.slots() {
                let digit = odometer.next(ones(domain.bits) + u128::from(domain.may_be_poison));
                self.inputs[*number][index] =
                    if digit > ones(domain.bits) { Value::Poison } else { Value::Bits(digit) };
            }
            self.trial(&mut |choice| odometer.next(choice.ones))?;
            if !odometer.advance() {
                return Ok(Some(count));
            }
        }
        Ok(None)
    }

    /// Runs the function after the step with these choices, and looks for choices before it that give the same.
    fn trial(&mut self, choose: &mut dyn FnMut(Choice) -> u128) -> Result<(), Mismatch> {
        let Comparison { before, after, namesakes, .. } = self.comparison;
        self.work += self.cost();
        let traps = evaluate::run(after, &self.inputs, choose, &mut self.after).is_err();

        // The likeliest choice is the value that the register of the same name has after the step.
        let mut has_chosen = false;
        let mut imitate = |Choice { reader, of, index, .. }| {
            has_chosen = true;
            let namesake = namesakes[if before.nodes[reader].kind == Kind::Freeze { reader } else { of }];
            match namesake.and_then(|node| self.after.get(after.nodes[node].place.start + index)) {
                Some(&Element { value: Value::Bits(bits), .. }) => bits,
                _ => 0,
            }
        };
        if evaluate::run(before, &self.inputs, &mut imitate, &mut self.before).is_err() {
            return Ok(());
        }
        let Some((mismatch, mut is_certain)) = self.mismatch(traps) else { return Ok(()) };
        is_certain |= !has_chosen;
        if !is_certain {
            let (mut odometer, shown) = (Odometer::default(), self.before.clone());
            for _ in 0..MOST_MATCHES {
                self.work += before.size;
                let run =
                    evaluate::run(before, &self.inputs, &mut |choice| odometer.next(choice.ones), &mut self.before);
                if run.is_err() || self.mismatch(traps).is_none() {
                    return Ok(());
                }
                is_certain = !odometer.advance();
                if is_certain || self.work > 4 * BUDGET {
                    break;
                }
            }
            self.before = shown;
        }
        // A wrong number may need inputs that the code never computes. Poison where there was none does not.
        let is_observed = traps || self.comparison.observations[mismatch.observation].is_exact;
        let can_occur = is_observed && self.comparison.variables.iter().all(|variable| variable.domain.is_free)
            || !traps && self.has_new_poison(mismatch.observation);
        if is_certain && can_occur {
            return Err(mismatch);
        }
        self.has_doubt = true;
        Ok(())
    }

    /// Not where the poison may only have moved to another operand, or where the inputs contradict each other.
    fn has_new_poison(&self, observation: usize) -> bool {
        let Observation { is_exact, others_changed, .. } = self.comparison.observations[observation];
        let mut feeding = self.comparison.variables.iter().filter(|variable| variable.feeds_another);
        (is_exact || !others_changed)
            && !feeding.any(|variable| self.inputs[variable.number].contains(&Value::Poison))
            && self.observed(observation).any(|(old, new)| old.value != new.value && new.value == Value::Poison)
    }

    /// The elements of an observed operand, before and after the step.
    fn observed(&self, observation: usize) -> impl Iterator<Item = (&Element, &Element)> {
        let Comparison { before, after, observations, .. } = self.comparison;
        let [old, new] = observations[observation].nodes;
        self.before[before.nodes[old].place.clone()].iter().zip(&self.after[after.nodes[new].place.clone()])
    }

    /// An observation that is not refined, and whether no other choice before the step could mend that.
    fn mismatch(&self, traps: bool) -> Option<(Mismatch, bool)> {
        if traps {
            return Some((Mismatch { observation: 0, traps }, false));
        }
        let wrong = (0..self.comparison.observations.len()).flat_map(|observation| {
            let elements = self.observed(observation).filter(|(old, new)| !refines(new.value, old.value));
            let needed =
                |new: &Element| if new.value == Value::Poison { Leeway::EvenPoison } else { Leeway::AnotherValue };
            elements.map(move |(old, new)| (Mismatch { observation, traps }, old.leeway < needed(new)))
        });
        wrong.min_by_key(|&(_, is_certain)| !is_certain)
    }

    /// The counterexample at hand, with zero for each input that turns out not to matter.
    fn simplest(&mut self, mismatch: Mismatch, function: &Function) -> Counterexample {
        let (mut found, limit) = (None, self.work + BUDGET);
        let first = self.counterexample(mismatch, function);
        for (variable, index) in self.slots() {
            let old = std::mem::replace(&mut self.inputs[variable.number][index], Value::Bits(0));
            match (self.work < limit).then(|| self.trial(&mut |_| 0)) {
                Some(Err(mismatch)) => found = Some(mismatch),
                _ => self.inputs[variable.number][index] = old,
            }
        }
        match found.and_then(|_| self.trial(&mut |_| 0).err()) {
            Some(mismatch) => self.counterexample(mismatch, function),
            None => first,
        }
    }

    fn counterexample(&self, Mismatch { observation, traps }: Mismatch, function: &Function) -> Counterexample {
        let Comparison { before, after, observations, variables, .. } = self.comparison;
        let values = |program: &Program, elements: &[Element]| -> Vec<_> {
            let computed = program.nodes.iter().map_while(|node| Some((node, elements.get(node.place.clone())?)));
            computed
                .map(|(node, elements)| (node.vreg, text(elements.iter().map(|element| element.value), node.ty)))
                .collect()
        };
        let (values_before, values) = (values(before, &self.before), values(after, &self.after));
        let (observer, [old, new]) = (observations[observation].observer, observations[observation].nodes);
        // Other observations may have brought in inputs that this one does not depend on.
        let needed = [before.inputs_of(old), after.inputs_of(new)].concat();
        let input = |variable: &Variable| Input {
            name: variable.name.clone(),
            value: text(self.inputs[variable.number].iter().copied(), variable.ty),
        };
        Counterexample {
            inputs: variables.iter().filter(|variable| traps || needed.contains(&variable.number)).map(input).collect(),
            observer,
            reading: format!("{} reads {}", function.opcode_name(observer), function.reg_text(after.nodes[new].vreg)),
            expected: values_before[old].1.clone(),
            found: if traps { "never reached, as a division traps".to_owned() } else { values[new].1.clone() },
            values,
            values_before,
        }
    }
}

fn refines(new: Value, old: Value) -> bool {
    old == Value::Poison || old == new || (old == Value::Undef && new != Value::Poison)
}

fn ones(bits: u32) -> u128 {
    u128::MAX >> (u128::BITS - bits)
}

fn text(values: impl Iterator<Item = Value>, ty: GenericType) -> String {
    let element = |value| match value {
        Value::Bits(bits) if ty.bits == 1 => (bits == 1).to_string(),
        Value::Bits(bits) => signed(bits, ty).to_string(),
        Value::Undef => "undef".to_owned(),
        Value::Poison => "poison".to_owned(),
    };
    let listed = values.map(element).collect::<Vec<_>>().join(", ");
    if ty.shape == Shape::Scalar { listed } else { format!("<{listed}>") }
}

/// Draws the numbers at which arithmetic and compares change their behaviour, and others at random.
struct Sampler {
    rng: Rng,
    constants: Vec<u128>,
    last: u128,
}

impl Sampler {
    fn next(&mut self, ones: u128) -> u128 {
        let nudge = i128::from(self.rng.i8(-1..=1));
        let drawn = match self.rng.u8(..8) {
            0 => 0u128.wrapping_add_signed(nudge),
            1 => (ones / 2).wrapping_add_signed(nudge),
            2 => self.last,
            3 => self.rng.u128(..130),
            4 => 1 << self.rng.u32(..ones.count_ones()),
            5 | 6 if !self.constants.is_empty() => {
                self.constants[self.rng.u32(..self.constants.len() as u32) as usize].wrapping_add_signed(nudge)
            }
            _ => self.rng.u128(..),
        };
        self.last = drawn & ones;
        self.last
    }
}

/// Counts through every sequence of answers, where the later questions depend on the earlier answers.
#[derive(Default)]
struct Odometer {
    /// Each with its greatest value.
    digits: Vec<(u128, u128)>,
    asked: usize,
}

impl Odometer {
    fn next(&mut self, greatest: u128) -> u128 {
        if self.asked == self.digits.len() {
            self.digits.push((0, greatest));
        }
        self.asked += 1;
        self.digits[self.asked - 1].0
    }

    /// False once every sequence has been given.
    fn advance(&mut self) -> bool {
        self.asked = 0;
        while self.digits.pop_if(|(digit, greatest)| digit == greatest).is_some() {}
        self.digits.last_mut().map(|(digit, _)| *digit += 1).is_some()
    }

    fn may_finish_within(&self, steps: usize) -> bool {
        self.digits.last().is_none_or(|&(_, greatest)| greatest < steps as u128)
    }
}
