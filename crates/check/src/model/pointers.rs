//! What the IR of a function says of two pointers. The scheduler's alias analysis has no part in this.

use std::cell::{LazyCell, RefCell};
use std::collections::BTreeMap;

use lanescope_mir::IrFunction;
use lanescope_mir::ir_values::{Operator, Value, ValueId, Values};
use smallvec::SmallVec;

/// A pointer that takes more steps than this to follow back may point anywhere.
const MAX_STEPS: usize = 64;

/// How many operations on an index are looked through.
const MAX_INDEX_DEPTH: usize = 6;

pub enum Relation {
    DifferentObjects,
    /// The second lies so many bytes after the first, if both see the same round of every loop.
    Distance(i64),
}

/// Reads the IR on the first question. A closure holds what was read, since a cell of it would make `'a` invariant.
pub struct IrPointers<'a>(Box<Relate<'a>>);

type Relate<'a> = dyn Fn(&str, &str) -> Option<Relation> + 'a;

impl<'a> IrPointers<'a> {
    pub fn new(ir: &'a IrFunction) -> Self {
        let values = LazyCell::new(|| ir.values().map(RefCell::new));
        Self(Box::new(move |a: &str, b: &str| {
            let mut values = values.as_ref()?.borrow_mut();
            let (a, b) = (values.of_memory_operand(a)?, values.of_memory_operand(b)?);
            if point_into_different_objects(&mut values, a, b) {
                return Some(Relation::DifferentObjects);
            }
            distance(&values, a, b).map(Relation::Distance)
        }))
    }

    /// Each is as a memory operand names it.
    pub fn relation(&self, a: &str, b: &str) -> Option<Relation> {
        self.0(a, b)
    }
}

/// Whether no object that one may point into can be one that the other may.
fn point_into_different_objects(values: &mut Values, a: ValueId, b: ValueId) -> bool {
    let (Some(first), Some(second)) = (objects_of(values, a), objects_of(values, b)) else { return false };
    first.iter().all(|&a| second.iter().all(|&b| a != b && (excludes(values, a, b) || excludes(values, b, a))))
}

/// The values that `pointer` may be based on, which are no results of address arithmetic themselves.
fn objects_of(values: &Values, pointer: ValueId) -> Option<SmallVec<[ValueId; 2]>> {
    let (mut seen, mut objects, mut next) = (SmallVec::<[ValueId; 8]>::from_slice(&[pointer]), SmallVec::new(), 0);
    while let Some(&current) = seen.get(next) {
        let sources: SmallVec<[ValueId; 2]> = match &values[current].value {
            Value::ElementPointer(element) => [element.base].into_iter().collect(),
            Value::Phi { inputs } => inputs.iter().map(|&(input, _)| input).collect(),
            Value::Select { choices, .. } => (*choices).into(),
            _ => {
                objects.push(current);
                SmallVec::new()
            }
        };
        for source in sources {
            if !seen.contains(&source) {
                seen.push(source);
            }
            if seen.len() > MAX_STEPS {
                return None;
            }
        }
        next += 1;
    }
    Some(objects)
}

/// Whether `other`, which is another value, cannot lead into `object`.
fn excludes(values: &mut Values, object: ValueId, other: ValueId) -> bool {
    // Only pointers that the function derives from such an object may reach it.
    let is_local = |value: &Value| {
        matches!(value, Value::Alloca { .. } | Value::Allocation | Value::Argument { is_distinct: true, .. })
    };
    match (&values[object].value, &values[other].value) {
        (Value::Global { .. }, Value::Global { .. }) => true,
        (own, Value::Global { .. } | Value::Argument { .. }) => is_local(own),
        (own, Value::Fetched) => is_local(own) && !values.escapes(object),
        (own, other) => is_local(own) && is_local(other),
    }
}

/// How many bytes `b` lies after `a`, if that is a constant.
fn distance(values: &Values, a: ValueId, b: ValueId) -> Option<i64> {
    let mut difference = Difference { values, terms: BTreeMap::new(), constant: 0 };
    difference.add_pointer(b, 1);
    difference.add_pointer(a, -1);
    let unused = 64u32.checked_sub(values.pointer_bits()).filter(|&unused| unused < 64)?;
    // Each read of an undefined value may give another.
    let cancels =
        |(&term, factor): (&ValueId, &i64)| factor << unused == 0 && !matches!(values[term].value, Value::Undefined);
    let is_constant = difference.terms.iter().all(cancels);
    is_constant.then_some(difference.constant << unused >> unused)
}

/// A sum of multiples of values, modulo the range of a pointer.
struct Difference<'v, 'a> {
    values: &'v Values<'a>,
    terms: BTreeMap<ValueId, i64>,
    constant: i64,
}

impl Difference<'_, '_> {
    fn add_pointer(&mut self, mut pointer: ValueId, sign: i64) {
        for _ in 0..MAX_STEPS {
            let Value::ElementPointer(element) = &self.values[pointer].value else { break };
            if !element.is_exact {
                break;
            }
            self.constant = self.constant.wrapping_add(element.offset.wrapping_mul(sign));
            for &(index, bits, stride) in &element.indices {
                // Arithmetic on a narrower index wraps before it is extended.
                let depth = if bits == self.values.pointer_bits() { MAX_INDEX_DEPTH } else { 0 };
                self.add_index(index, stride.wrapping_mul(sign), depth);
            }
            pointer = element.base;
        }
        self.add_term(pointer, sign);
    }

    fn add_index(&mut self, index: ValueId, factor: i64, depth: usize) {
        let number =
            |value: ValueId| if let Value::Integer(number) = self.values[value].value { Some(number) } else { None };
        match self.values[index].value {
            Value::Integer(number) => self.constant = self.constant.wrapping_add(number.wrapping_mul(factor)),
            Value::Arithmetic(operation) if depth > 0 => {
                let [left, right] = operation.operands;
                match (operation.operator, number(right)) {
                    (Operator::Add | Operator::Sub, _) => {
                        let sign = if operation.operator == Operator::Add { 1 } else { -1 };
                        self.add_index(left, factor, depth - 1);
                        self.add_index(right, factor.wrapping_mul(sign), depth - 1);
                    }
                    (Operator::Mul, Some(times)) => self.add_index(left, factor.wrapping_mul(times), depth - 1),
                    (Operator::Shl, Some(bits @ 0..64)) => self.add_index(left, factor << bits, depth - 1),
                    _ => self.add_term(index, factor),
                }
            }
            _ => self.add_term(index, factor),
        }
    }

    fn add_term(&mut self, value: ValueId, factor: i64) {
        let sum = self.terms.entry(value).or_default();
        *sum = sum.wrapping_add(factor);
    }
}
