//! Runs a program, element by element, by the rules of LLVM's language reference.
//!
//! Instructions that only move elements pass undef on. Any other picks a value for each undef that it reads.

use lanescope_mir::{GenericType, InstFlags};

use super::graph::{Binary, Kind, Unary};
use super::program::{Node, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Bits(u128),
    Undef,
    Poison,
}

#[derive(Clone, Copy, Debug)]
pub struct Element {
    pub value: Value,
    pub leeway: Leeway,
}

/// What other choices for an undef or a freeze could have made of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leeway {
    None,
    AnotherValue,
    EvenPoison,
}

/// A value is wanted for element `index` of node `of`, for the sake of node `reader`.
#[derive(Clone, Copy)]
pub struct Choice {
    pub reader: usize,
    pub of: usize,
    pub index: usize,
    pub ones: u128,
}

pub struct UndefinedBehaviour;

/// `inputs` are by number. `elements` gets those of every node.
pub fn run(
    program: &Program,
    inputs: &[Vec<Value>],
    choose: &mut dyn FnMut(Choice) -> u128,
    elements: &mut Vec<Element>,
) -> Result<(), UndefinedBehaviour> {
    elements.clear();
    for (number, node) in program.nodes.iter().enumerate() {
        let mut step = Step { program, number, node, elements, choose, leeway: Leeway::None };
        for index in 0..node.ty.elements {
            step.leeway = Leeway::None;
            let value = step.value(inputs, index)?;
            let leeway = if node.kind == Kind::Freeze { step.leeway.min(Leeway::AnotherValue) } else { step.leeway };
            step.elements.push(Element { value, leeway });
        }
    }
    Ok(())
}

struct Step<'a> {
    program: &'a Program,
    number: usize,
    node: &'a Node,
    elements: &'a mut Vec<Element>,
    choose: &'a mut dyn FnMut(Choice) -> u128,
    /// Of the element that is being computed.
    leeway: Leeway,
}

impl Step<'_> {
    fn source_type(&self, source: usize) -> GenericType {
        self.program.nodes[self.node.sources[source]].ty
    }

    fn pass_on(&mut self, source: usize, index: usize) -> Value {
        let element = self.elements[self.program.nodes[self.node.sources[source]].place.start + index];
        self.leeway = self.leeway.max(element.leeway);
        element.value
    }

    fn pick(&mut self, source: usize, index: usize) -> u128 {
        let ones = self.source_type(source).ones();
        self.leeway = self.leeway.max(Leeway::AnotherValue);
        (self.choose)(Choice { reader: self.number, of: self.node.sources[source], index, ones }) & ones
    }

    /// Nothing for poison.
    fn bits(&mut self, source: usize, index: usize) -> Option<u128> {
        let bits = match self.pass_on(source, index) {
            Value::Bits(bits) => Some(bits),
            Value::Undef => Some(self.pick(source, index)),
            Value::Poison => None,
        };
        if self.leeway != Leeway::None && self.is_poison_for_some_operands() {
            self.leeway = Leeway::EvenPoison;
        }
        bits
    }

    fn is_poison_for_some_operands(&self) -> bool {
        let kind = &self.node.kind;
        matches!(
            kind,
            Kind::Select | Kind::Extract | Kind::Insert | Kind::Binary(Binary::Shl | Binary::LShr | Binary::AShr)
        ) || kind.may_trap()
            || !self.node.flags.is_empty()
    }

    /// The element at `index` among those of all sources.
    fn in_a_row(&mut self, mut index: usize) -> Value {
        let mut source = 0;
        while index >= self.source_type(source).elements {
            index -= self.source_type(source).elements;
            source += 1;
        }
        self.pass_on(source, index)
    }

    /// The index in `source`, unless it is poison or beyond the vector.
    fn position(&mut self, source: usize) -> Option<usize> {
        usize::try_from(self.bits(source, 0)?).ok().filter(|&at| at < self.source_type(0).elements)
    }

    fn value(&mut self, inputs: &[Vec<Value>], index: usize) -> Result<Value, UndefinedBehaviour> {
        let Node { ty, flags, .. } = *self.node;
        let computed = |bits: Option<u128>| bits.map(|bits| Value::Bits(bits & ty.ones()));
        let value = match self.node.kind {
            Kind::Input(number) => Some(inputs[number][index]),
            Kind::Constant(bits) => Some(Value::Bits(bits)),
            Kind::Undefined => Some(Value::Undef),
            Kind::Freeze => Some(Value::Bits(self.bits(0, index).unwrap_or_else(|| self.pick(0, index)))),
            Kind::Concatenate => Some(self.in_a_row(index)),
            Kind::Splat => Some(self.pass_on(0, 0)),
            Kind::Shuffle(ref mask) => mask[index].map(|at| self.in_a_row(at)),
            Kind::Extract => self.position(1).map(|at| self.pass_on(0, at)),
            Kind::Insert => {
                self.position(2).map(|at| if at == index { self.pass_on(1, 0) } else { self.pass_on(0, index) })
            }
            Kind::Bitcast => computed(self.repacked(index)),
            Kind::Select => {
                let condition = self.bits(0, index % self.source_type(0).elements);
                condition.map(|condition| self.pass_on(if condition == 1 { 1 } else { 2 }, index))
            }
            Kind::Compare(predicate) => {
                let ty = self.source_type(0);
                let operands = self.bits(0, index).zip(self.bits(1, index));
                let breaks_promise =
                    |a, b| flags.contains(InstFlags::SAME_SIGN) && (signed(a, ty) < 0) != (signed(b, ty) < 0);
                computed(operands.filter(|&(a, b)| !breaks_promise(a, b)).map(|(a, b)| {
                    let order = if predicate.is_signed { signed(a, ty).cmp(&signed(b, ty)) } else { a.cmp(&b) };
                    predicate.holds[(order as i8 + 1) as usize].into()
                }))
            }
            Kind::Unary(operator) => {
                computed(self.bits(0, index).and_then(|a| unary(operator, a, self.source_type(0), ty, flags)))
            }
            Kind::Binary(operator) => {
                let (a, b) = (self.bits(0, index), self.bits(1, index));
                if self.node.kind.may_trap() && traps(operator, a, b, ty) {
                    return Err(UndefinedBehaviour);
                }
                computed(a.zip(b).and_then(|(a, b)| binary(operator, a, b, ty, flags)))
            }
        };
        Ok(value.unwrap_or(Value::Poison))
    }

    /// Takes the lowest bits from the first element. Either order would do, as both functions use the same.
    fn repacked(&mut self, index: usize) -> Option<u128> {
        let (from, to) = (self.source_type(0).bits as usize, self.node.ty.bits as usize);
        let start = index * to;
        (start / from..(start + to).div_ceil(from)).try_fold(0, |packed, at| {
            let (bits, offset) = (self.bits(0, at)?, at * from);
            Some(packed | if offset < start { bits >> (start - offset) } else { bits << (offset - start) })
        })
    }
}

pub fn signed(bits: u128, ty: GenericType) -> i128 {
    let unused = u128::BITS - ty.bits;
    (bits << unused).cast_signed() >> unused
}

/// `result`, unless a flag promised that the exact result, with or without sign, would fit in `ty`, and it does not.
fn unless_it_wraps(
    result: u128,
    exact: (Option<u128>, Option<i128>),
    ty: GenericType,
    flags: InstFlags,
) -> Option<u128> {
    let wraps = (flags.contains(InstFlags::NO_UNSIGNED_WRAP) && exact.0 != Some(result & ty.ones()))
        || (flags.contains(InstFlags::NO_SIGNED_WRAP) && exact.1 != Some(signed(result, ty)));
    (!wraps).then_some(result)
}

fn unary(operator: Unary, a: u128, from: GenericType, to: GenericType, flags: InstFlags) -> Option<u128> {
    let with_sign = signed(a, from);
    match operator {
        Unary::Trunc => unless_it_wraps(a, (Some(a), Some(with_sign)), to, flags),
        Unary::ZExt => (with_sign >= 0 || !flags.contains(InstFlags::NOT_NEGATIVE)).then_some(a),
        Unary::SExt => Some(with_sign.cast_unsigned()),
        Unary::SExtFrom(bits) => Some(signed(a, GenericType { bits, ..from }).cast_unsigned()),
        Unary::Abs => Some(with_sign.unsigned_abs()),
        Unary::CountOnes => Some(a.count_ones().into()),
    }
}

fn traps(operator: Binary, dividend: Option<u128>, divisor: Option<u128>, ty: GenericType) -> bool {
    let may_overflow = divisor == Some(ty.ones()) && dividend.is_none_or(|dividend| dividend == 1 << (ty.bits - 1));
    divisor.is_none_or(|divisor| divisor == 0) || (may_overflow && matches!(operator, Binary::SDiv | Binary::SRem))
}

fn binary(operator: Binary, a: u128, b: u128, ty: GenericType, flags: InstFlags) -> Option<u128> {
    let (x, y) = (signed(a, ty), signed(b, ty));
    let amount = || u32::try_from(b).ok().filter(|&amount| amount < ty.bits);
    let if_exact = |result: u128, is_exact: bool| (is_exact || !flags.contains(InstFlags::EXACT)).then_some(result);
    match operator {
        Binary::Add => unless_it_wraps(a.wrapping_add(b), (a.checked_add(b), x.checked_add(y)), ty, flags),
        Binary::Sub => unless_it_wraps(a.wrapping_sub(b), (a.checked_sub(b), x.checked_sub(y)), ty, flags),
        Binary::Mul => unless_it_wraps(a.wrapping_mul(b), (a.checked_mul(b), x.checked_mul(y)), ty, flags),
        Binary::And => Some(a & b),
        Binary::Or => (a & b == 0 || !flags.contains(InstFlags::DISJOINT)).then_some(a | b),
        Binary::Xor => Some(a ^ b),
        Binary::Shl => {
            let by = amount()?;
            let exact = (Some(a << by).filter(|up| up >> by == a), Some(x << by).filter(|up| up >> by == x));
            unless_it_wraps(a << by, exact, ty, flags)
        }
        Binary::LShr => if_exact(a >> amount()?, a.trailing_zeros() >= amount()?),
        Binary::AShr => if_exact((x >> amount()?).cast_unsigned(), a.trailing_zeros() >= amount()?),
        Binary::SMin => Some(x.min(y).cast_unsigned()),
        Binary::SMax => Some(x.max(y).cast_unsigned()),
        Binary::UMin => Some(a.min(b)),
        Binary::UMax => Some(a.max(b)),
        Binary::UDiv => if_exact(a / b, a.is_multiple_of(b)),
        Binary::SDiv => if_exact((x / y).cast_unsigned(), x % y == 0),
        Binary::URem => Some(a % b),
        Binary::SRem => Some((x % y).cast_unsigned()),
    }
}
