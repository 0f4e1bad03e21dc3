//! The objects that a pointer of the IR points into.

use lanescope_mir::ir_values::{Operator, Value, ValueId};
use smallvec::{SmallVec, smallvec};

use super::pointers::Pointers;

/// How many `getelementptr`s are looked through.
pub const MAX_STEPS: usize = 10;

impl Pointers<'_> {
    /// Matches `getUnderlyingObject`.
    pub fn underlying_object(&self, mut pointer: ValueId) -> ValueId {
        for _ in 0..MAX_STEPS {
            pointer = match &self.values[pointer].value {
                Value::ElementPointer(element) => element.base,
                Value::Phi { inputs } if inputs.len() == 1 => inputs[0].0,
                _ => break,
            };
        }
        pointer
    }

    /// Whether no other identified object overlaps it.
    pub fn is_identified(&self, object: ValueId) -> bool {
        self.is_local(object) || matches!(self.values[object].value, Value::Global { .. })
    }

    /// Whether it is identified, and reached only through pointers that this function derives from it.
    pub fn is_local(&self, object: ValueId) -> bool {
        let value = &self.values[object].value;
        matches!(value, Value::Alloca { .. } | Value::Allocation | Value::Argument { is_distinct: true, .. })
    }

    /// Nothing unless every object is identified. Matches `getUnderlyingObjectsForCodeGen`.
    pub fn identified_objects(&self, pointer: ValueId) -> Option<SmallVec<[ValueId; 2]>> {
        let (mut objects, mut seen) = (SmallVec::new(), SmallVec::<[ValueId; 16]>::new());
        let mut pending: SmallVec<[ValueId; 8]> = smallvec![pointer];
        while let Some(pointer) = pending.pop() {
            let object = self.underlying_object(pointer);
            if seen.contains(&object) {
                continue;
            }
            seen.push(object);
            match &self.values[object].value {
                Value::Phi { inputs } => pending.extend(inputs.iter().map(|&(input, _)| input)),
                Value::Select { choices, .. } => pending.extend(*choices),
                Value::IntToPtr(integer) => pending.push(self.pointer_behind(*integer)?),
                _ if self.is_identified(object) => objects.push(object),
                _ => return None,
            }
        }
        Some(objects)
    }

    /// The pointer to which an integer adds what looks like an offset.
    fn pointer_behind(&self, mut integer: ValueId) -> Option<ValueId> {
        for _ in 0..MAX_STEPS {
            match &self.values[integer].value {
                Value::PtrToInt(pointer) => return Some(*pointer),
                Value::Arithmetic(sum) if sum.operator == Operator::Add => {
                    integer = match &self.values[sum.operands[1]].value {
                        Value::Integer(_) | Value::Phi { .. } => sum.operands[0],
                        Value::Arithmetic(product) if product.operator == Operator::Mul => sum.operands[0],
                        _ => return None,
                    };
                }
                _ => return None,
            }
        }
        None
    }

    /// Whether a copy of the local object's address may be kept anywhere in the function.
    pub fn escapes(&mut self, object: ValueId) -> bool {
        *self.escaping.entry(object).or_insert_with(|| self.values.escapes(object))
    }
}
