//! Memory operands, such as `(load (s64) from %stack.0)`. They are kept as text, and questioned by their keywords.

use std::sync::Arc;

use crate::{Frame, StackRef};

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
        !self.has("store") && !self.is_ordered() && (constant || immutable())
    }
}
