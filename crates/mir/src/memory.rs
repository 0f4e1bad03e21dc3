//! Memory operands, such as `(load (s64) from %stack.0)`. They are kept as text, and questioned by their keywords.

use std::ops::Range;
use std::sync::Arc;

use crate::{Frame, Inst, Operand, StackRef};

/// The text between the outer parentheses.
#[derive(Clone, Debug, PartialEq)]
pub struct MemoryOperand(pub Arc<str>);

impl MemoryOperand {
    /// The words before the address, which may be any IR name.
    fn qualifiers(&self) -> impl Iterator<Item = &str> {
        self.0.split([' ', ',']).take_while(|word| !matches!(*word, "from" | "into" | "on"))
    }

    fn address(&self) -> Option<&str> {
        self.0.split([' ', ',']).nth(self.qualifiers().count() + 1)
    }

    fn has(&self, keyword: &str) -> bool {
        self.qualifiers().any(|word| word == keyword)
    }

    pub fn loads(&self) -> bool {
        self.has("load")
    }

    pub fn stores(&self) -> bool {
        self.has("store")
    }

    /// The bytes accessed, counted from the address, if the text tells. A scalable type counts with its least size.
    pub fn byte_range(&self) -> Option<Range<u64>> {
        let (before, after) = self.0.split_once(self.address()?)?;
        let offset = match after.split(',').next()?.trim() {
            "" => 0,
            offset => offset.strip_prefix("+ ")?.parse().ok()?,
        };
        let ty = before.rsplit_once('(')?.1.split_once(')')?.0.trim_matches(['<', '>']);
        let mut factors = ty.split(" x ").filter(|&factor| factor != "vscale");
        let bits =
            factors.try_fold(1_u64, |bits, factor| bits.checked_mul(factor.trim_start_matches('s').parse().ok()?))?;
        Some(offset..bits.div_ceil(8).checked_add(offset)?)
    }

    /// Whether the access is volatile or atomic with an ordering.
    pub fn is_ordered(&self) -> bool {
        self.qualifiers()
            .any(|word| matches!(word, "volatile" | "monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst"))
    }

    pub fn stack_object(&self) -> Option<StackRef> {
        let (kind, rest) = self.address()?.split_once('.')?;
        let id = rest.split('.').next()?.parse().ok()?;
        matches!(kind, "%stack" | "%fixed-stack").then_some(StackRef { fixed: kind != "%stack", id })
    }

    /// Whether this loads the same value wherever in the function it is done.
    pub fn is_constant_load(&self, frame: &Frame) -> bool {
        let immutable = || self.stack_object().is_some_and(|object| frame.is_immutable(object));
        let constant = matches!(self.address(), Some("constant-pool" | "got" | "jump-table"))
            || (self.has("invariant") && self.has("dereferenceable"));
        !self.stores() && !self.is_ordered() && (constant || immutable())
    }
}

impl Inst {
    /// Makes the operands and memory operands that name `old` name `new`.
    pub fn replace_stack_object(&mut self, old: StackRef, new: StackRef) {
        for operand in self.operands.iter_mut().filter(|operand| operand.stack() == Some(old)) {
            *operand = match &*operand {
                Operand::Flagged(flagged) => Operand::Flagged(Arc::new((flagged.0.clone(), Operand::Stack(new)))),
                _ => Operand::Stack(new),
            };
        }
        for memory in self.memory.iter_mut().filter(|memory| memory.stack_object() == Some(old)) {
            let address = memory.address().expect("a stack object is an address");
            memory.0 = memory.0.replacen(address, &new.to_string(), 1).into();
        }
    }
}
