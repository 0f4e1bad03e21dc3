//! Tells two pointers apart by the difference of their offsets. Matches `BasicAAResult::aliasGEP`.

use lanescope_mir::ir_values::{Operator, Value, ValueId};
use smallvec::SmallVec;

use super::objects::MAX_STEPS;
use super::pointers::{Answer, Extent, Location, Pointers};

/// How many operations on an index are looked through.
const MAX_INDEX_DEPTH: usize = 6;

/// `base + offset + the sum of the terms`, in bytes.
struct Sum {
    base: ValueId,
    offset: i64,
    terms: SmallVec<[Term; 2]>,
    is_in_bounds: bool,
}

#[derive(Clone, Copy)]
struct Term {
    variable: Variable,
    scale: i64,
    /// Whether the product cannot overflow.
    is_exact: bool,
}

/// An integer of `bits` that is sign-extended, and then zero-extended, to the width of a pointer.
#[derive(Clone, Copy, PartialEq)]
struct Variable {
    value: ValueId,
    bits: u32,
    sign_bits: u32,
    zero_bits: u32,
    is_non_negative: bool,
}

impl Pointers<'_> {
    pub(super) fn alias_by_offsets(&mut self, a: Location, b: Location) -> Option<Answer> {
        let Value::ElementPointer(_) = self.values[a.pointer].value else { return None };
        let (Some(mut difference), Some(other)) = (self.decompose(a.pointer), self.decompose(b.pointer)) else {
            let [first, second] = [a, b].map(|own| Location::anywhere_from(self.underlying_object(own.pointer)));
            return Some(if self.alias(first, second) == Answer::No { Answer::No } else { Answer::May });
        };
        difference.offset = self.wrapped(difference.offset.wrapping_sub(other.offset));
        for term in &other.terms {
            self.add_term(&mut difference, Term { scale: term.scale.wrapping_neg(), ..*term }, Self::are_equal);
        }

        if difference.terms.is_empty() {
            // If the accesses met, the base of one would lie before the start of the other's object.
            let starts_before = |sum: &Sum, offset: i64, object: &Sum, extent| {
                let is_beyond = matches!(extent, Extent::Exactly(bytes) if i128::from(offset) >= i128::from(bytes));
                sum.is_in_bounds && is_beyond && self.starts_object(object.base)
            };
            if starts_before(&difference, difference.offset, &other, b.extent)
                || starts_before(&other, difference.offset.saturating_neg(), &difference, a.extent)
            {
                return Some(Answer::No);
            }
            if difference.offset == 0 {
                return Some(
                    self.alias(Location { pointer: difference.base, ..a }, Location { pointer: other.base, ..b }),
                );
            }
        }
        Some(match self.alias(Location::anywhere_from(difference.base), Location::anywhere_from(other.base)) {
            Answer::Must if self.keeps_apart(&difference, a.extent, b.extent) => Answer::No,
            Answer::No => Answer::No,
            _ => Answer::May,
        })
    }

    fn starts_object(&self, base: ValueId) -> bool {
        matches!(self.values[base].value, Value::Alloca { .. } | Value::Global { .. })
    }

    /// `difference` is the first access's address less the second's.
    fn keeps_apart(&self, difference: &Sum, first: Extent, second: Extent) -> bool {
        let offset = i128::from(difference.offset);
        if difference.terms.is_empty() {
            let (lower, upper) = if offset >= 0 { (second, first) } else { (first, second) };
            return upper != Extent::Anywhere
                && matches!(lower, Extent::Exactly(bytes) if offset.abs() >= bytes.into());
        }
        let (Extent::Exactly(first), Extent::Exactly(second)) = (first, second) else { return false };
        let fits_between = |low: i128, high: i128, period: i128| {
            let start = low.rem_euclid(period);
            start >= i128::from(second) && start + (high - low) + i128::from(first) <= period
        };

        // A product that may overflow keeps only its factors of two.
        let stride = |term: &Term| if term.is_exact { term.scale } else { term.scale & term.scale.wrapping_neg() };
        let period = difference.terms.iter().map(|term| stride(term).unsigned_abs()).fold(0, greatest_common_divisor);
        let (low, high) = (difference.terms.iter().map(|term| self.bounds(term)))
            .fold((offset, offset), |(low, high), (least, most)| (low + least, high + most));
        fits_between(offset, offset, period.into()) || fits_between(low, high, 1 << self.pointer_bits())
    }

    fn pointer_bits(&self) -> u32 {
        self.values.pointer_bits().clamp(1, 64)
    }

    /// As a signed number of a pointer's width.
    fn wrapped(&self, number: i64) -> i64 {
        let unused = 64 - self.pointer_bits();
        number << unused >> unused
    }

    /// Nothing if an offset is not known in bytes.
    fn decompose(&self, pointer: ValueId) -> Option<Sum> {
        let mut sum = Sum { base: pointer, offset: 0, terms: SmallVec::new(), is_in_bounds: true };
        for _ in 0..MAX_STEPS {
            let element = match &self.values[sum.base].value {
                Value::ElementPointer(element) if element.is_exact => element,
                Value::ElementPointer(_) => return None,
                Value::Phi { inputs } if inputs.len() == 1 => {
                    sum.base = inputs[0].0;
                    continue;
                }
                _ => break,
            };
            (sum.base, sum.offset) = (element.base, sum.offset.wrapping_add(element.offset));
            sum.is_in_bounds &= element.is_in_bounds;
            for &(value, bits, stride) in &element.indices {
                let sign_bits = self.pointer_bits().checked_sub(bits)?;
                let variable = Variable { value, bits, sign_bits, zero_bits: 0, is_non_negative: false };
                let (term, offset) = self.linear(variable, 0);
                let is_exact = term.is_exact && (stride == 1 || (element.is_in_bounds && offset == 0));
                sum.offset = sum.offset.wrapping_add(offset.wrapping_mul(stride));
                let term = Term { scale: term.scale.wrapping_mul(stride), is_exact, ..term };
                self.add_term(&mut sum, term, |_, a, b| a == b);
            }
        }
        Some(sum)
    }

    fn add_term(&self, sum: &mut Sum, mut term: Term, are_equal: fn(&Self, ValueId, ValueId) -> bool) {
        let is_same = |Term { variable: own, .. }: &Term| {
            let other = term.variable;
            are_equal(self, own.value, other.value)
                && (own.sign_bits == other.sign_bits || own.is_non_negative || other.is_non_negative)
        };
        if let Some(position) = sum.terms.iter().position(is_same) {
            term.scale = term.scale.wrapping_add(sum.terms.remove(position).scale);
            term.is_exact = false;
        }
        term.scale = self.wrapped(term.scale);
        if term.scale != 0 {
            sum.terms.push(term);
        }
    }

    /// `variable` as a multiple of another, plus a constant. Matches `GetLinearExpression`.
    fn linear(&self, variable: Variable, depth: usize) -> (Term, i64) {
        let itself = (Term { variable, scale: 1, is_exact: true }, 0);
        match self.values[variable.value].value {
            _ if depth == MAX_INDEX_DEPTH => itself,
            Value::Extension { source, source_bits, is_signed, is_non_negative } if source_bits < variable.bits => {
                let added = variable.sign_bits + variable.bits - source_bits;
                let mut inner = Variable { value: source, bits: source_bits, sign_bits: added, ..variable };
                if !is_signed {
                    inner = Variable { sign_bits: 0, zero_bits: variable.zero_bits + added, is_non_negative, ..inner };
                }
                self.linear(inner, depth + 1)
            }
            Value::Arithmetic(operation) => {
                let Value::Integer(mut constant) = self.values[operation.operands[1]].value else { return itself };
                if (variable.zero_bits > 0 && !operation.no_unsigned_wrap)
                    || (variable.sign_bits > 0 && !operation.no_signed_wrap)
                {
                    return itself;
                }
                if variable.zero_bits > 0 {
                    constant &= i64::MAX >> (63 - variable.bits - variable.sign_bits);
                }
                let (factor, addend) = match operation.operator {
                    Operator::Add => (1, constant),
                    Operator::Sub => (1, constant.wrapping_neg()),
                    Operator::Mul => (constant, 0),
                    Operator::Shl if (0..i64::from(variable.bits)).contains(&constant) => (1 << constant, 0),
                    _ => return itself,
                };
                let is_non_negative =
                    variable.is_non_negative && operation.operator == Operator::Shl && operation.no_signed_wrap;
                let inner = Variable { value: operation.operands[0], is_non_negative, ..variable };
                let (term, offset) = self.linear(inner, depth + 1);
                let is_exact = term.is_exact && operation.no_signed_wrap && (factor == 1 || offset == 0);
                let offset = offset.wrapping_mul(factor).wrapping_add(addend);
                (Term { scale: term.scale.wrapping_mul(factor), is_exact, ..term }, offset)
            }
            _ => itself,
        }
    }

    /// The least and the greatest value of a term.
    fn bounds(&self, &Term { variable, scale, is_exact }: &Term) -> (i128, i128) {
        let (least, most) = self.unsigned_bounds(variable.value, variable.bits);
        let (least, most) = (i128::from(least), i128::from(most));
        let half = 1i128 << (variable.bits.max(1) - 1);
        let (least, most) = match (variable.sign_bits, variable.zero_bits) {
            _ if most < half || variable.is_non_negative => (least.min(half - 1), most.min(half - 1)),
            (0, 1..) => (least, most),
            (_, 0) => (-half, half - 1),
            _ => (0, (1 << (variable.bits + variable.sign_bits)) - 1),
        };
        // Beyond the width of a pointer, any range is as good as all numbers.
        let limit = 1i128 << (self.pointer_bits() - u32::from(is_exact));
        let [a, b] = [least, most].map(|bound| bound * i128::from(scale));
        if is_exact || (-limit <= a.min(b) && a.max(b) <= limit) {
            (a.min(b).max(-limit), a.max(b).min(limit))
        } else {
            (-limit, limit)
        }
    }

    /// Whether a PHI starts at a constant that is not negative, and grows without overflow.
    fn counts_up(&self, phi: ValueId, inputs: &[(ValueId, ValueId)]) -> bool {
        let is_natural = |value: ValueId| matches!(self.values[value].value, Value::Integer(0..));
        inputs.iter().all(|&(input, _)| match self.values[input].value {
            Value::Arithmetic(step) if step.operator == Operator::Add && step.no_signed_wrap => {
                step.operands[0] == phi && is_natural(step.operands[1])
            }
            _ => is_natural(input),
        })
    }

    /// Of a PHI of constants, LLVM knows the bits that they share.
    fn unsigned_bounds(&self, value: ValueId, bits: u32) -> (u64, u64) {
        let add_input = |(in_all, in_any): (u64, u64), &(input, _): &(ValueId, ValueId)| {
            let Value::Integer(_) = self.values[input].value else { return None };
            let number = self.unsigned_maximum(input, bits, 0);
            Some((in_all & number, in_any | number))
        };
        if let Value::Phi { inputs } = &self.values[value].value
            && let Some(bounds) = inputs.iter().try_fold((u64::MAX, 0), add_input)
        {
            return bounds;
        }
        (0, self.unsigned_maximum(value, bits, 0))
    }

    fn unsigned_maximum(&self, value: ValueId, bits: u32, depth: usize) -> u64 {
        let all = u64::MAX >> (64 - bits.clamp(1, 64));
        let of = |operand, bits| self.unsigned_maximum(operand, bits, depth + 1);
        match self.values[value].value {
            Value::Integer(number) => number.cast_unsigned() & all,
            _ if depth == MAX_INDEX_DEPTH => all,
            Value::Extension { source, source_bits, is_signed: false, .. } => of(source, source_bits).min(all),
            Value::Phi { ref inputs } if self.counts_up(value, inputs) => all >> 1,
            Value::Select { choices, .. } => of(choices[0], bits).max(of(choices[1], bits)),
            Value::Arithmetic(operation) => {
                let [left, right] = operation.operands.map(|operand| of(operand, bits));
                let is_constant = matches!(self.values[operation.operands[1]].value, Value::Integer(_));
                let most = match operation.operator {
                    Operator::And => left.min(right),
                    Operator::Add | Operator::Or => left.saturating_add(right),
                    Operator::Mul => left.saturating_mul(right),
                    Operator::Shl if right < 64 => left.saturating_mul(1 << right),
                    Operator::Lshr if is_constant && right < 64 => left >> right,
                    Operator::Urem => right.saturating_sub(1),
                    _ => all,
                };
                most.min(all)
            }
            _ => all,
        }
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
