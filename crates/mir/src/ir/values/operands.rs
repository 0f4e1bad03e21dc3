//! Reads operands: names, constants, globals and constant expressions.

use smallvec::SmallVec;

use super::{ElementPointer, Value, ValueId, ValueInfo, Values};
use crate::ir::tokens::{Kind, Token, Tokens};
use crate::ir::types::Parts;

const MAX_EXPRESSION_DEPTH: usize = 16;

/// With these, the linker may choose another definition, or none.
const OPEN_LINKAGES: [&str; 5] = ["external", "extern_weak", "weak", "linkonce", "common"];

impl Values<'_> {
    /// Gives the bits of the operand's type too. It must be a scalar.
    pub(super) fn typed_operand(&mut self, tokens: &mut Tokens, depth: usize) -> Option<(u32, ValueId)> {
        let Parts::Scalar { bits } = self.types.read(tokens)?.parts else { return None };
        Some((bits, self.operand(tokens, depth)?))
    }

    pub(super) fn operand(&mut self, tokens: &mut Tokens, depth: usize) -> Option<ValueId> {
        let rest = tokens.remaining();
        let (start, token) = (tokens.position, tokens.next()?);
        let value = match (token.kind, token.text) {
            (Kind::Name(b'%'), name) => return self.local(name),
            (Kind::Name(b'@'), name) => return Some(self.global(name)),
            (Kind::Word, "null") => Value::Null,
            (Kind::Word, "undef" | "poison") => Value::Undefined,
            (Kind::Word, "getelementptr") if depth < MAX_EXPRESSION_DEPTH => {
                let pointer = self.element_pointer(tokens, depth + 1)?;
                tokens.eat(b')').then_some(Value::ElementPointer(pointer))?
            }
            (Kind::Word, "true" | "false") => Value::Unknown,
            // Nothing asks whether two numbers are the same value.
            (Kind::Word, number) => {
                return Some(self.values.push(ValueInfo { value: Value::Integer(number.parse().ok()?), block: None }));
            }
            _ => return None,
        };
        Some(self.constant(rest[..tokens.position - start].trim_ascii_start(), value))
    }

    /// From after the keyword to the base.
    pub(super) fn base_of_element_pointer(&mut self, tokens: &mut Tokens) -> Option<ElementPointer> {
        let is_in_bounds = flags(tokens).contains(&"inbounds");
        tokens.next_group()?;
        tokens.eat(b',');
        let (_, base) = self.typed_operand(tokens, 0)?;
        Some(ElementPointer { base, offset: 0, indices: SmallVec::new(), is_in_bounds, is_exact: false })
    }

    /// From after the keyword to the last index.
    pub(super) fn element_pointer(&mut self, tokens: &mut Tokens, depth: usize) -> Option<ElementPointer> {
        let is_in_bounds = flags(tokens).contains(&"inbounds");
        tokens.eat(b'(');
        let mut pointee = self.types.read(tokens)?;
        tokens.eat(b',');
        let (_, base) = self.typed_operand(tokens, depth)?;
        let mut pointer = ElementPointer { base, offset: 0, indices: SmallVec::new(), is_in_bounds, is_exact: true };
        let mut is_first = true;
        while tokens.eat(b',') && tokens.peek()?.kind == Kind::Word {
            let (bits, index) = self.typed_operand(tokens, depth)?;
            let constant = if let Value::Integer(number) = self[index].value { Some(number) } else { None };
            if !std::mem::take(&mut is_first) {
                pointee = match &pointee.parts {
                    Parts::Elements(element) => element.clone(),
                    Parts::Fields(fields) => {
                        let (offset, field) = fields.get(usize::try_from(constant?).ok()?)?.clone();
                        pointer.offset = pointer.offset.wrapping_add_unsigned(offset);
                        pointer.is_exact &= !pointee.is_scalable;
                        pointee = field;
                        continue;
                    }
                    Parts::Scalar { .. } => return None,
                };
            }
            pointer.is_exact &= !pointee.is_scalable || constant == Some(0);
            let stride = pointee.size.cast_signed();
            match constant {
                Some(number) => pointer.offset = pointer.offset.wrapping_add(number.wrapping_mul(stride)),
                None => pointer.indices.push((index, bits, stride)),
            }
        }
        Some(pointer)
    }

    fn global(&mut self, name: &str) -> ValueId {
        if let Some(&known) = self.globals.get(name) {
            return known;
        }
        let value = self.module.global_line(name).and_then(|line| self.read_global(line)).unwrap_or_default();
        let id = self.values.push(ValueInfo { value, block: None });
        self.globals.insert(name.into(), id);
        id
    }

    /// Nothing for an alias, which may be any other global.
    fn read_global(&mut self, line: &str) -> Option<Value> {
        let (mut tokens, mut is_final) = (Tokens::new(line), true);
        loop {
            let token = tokens.next()?;
            match (token.kind, token.text) {
                (Kind::Word, "alias" | "ifunc") => return None,
                (Kind::Word, "define" | "declare") => return Some(Value::Global { size: None }),
                (Kind::Word, "global" | "constant") => break,
                (Kind::Word, word) => is_final &= !OPEN_LINKAGES.contains(&word),
                _ => {}
            }
        }
        let size = self.types.read(&mut tokens).and_then(|own| rounded_to_alignment(own.size, line));
        Some(Value::Global { size: if is_final { size } else { None } })
    }
}

/// `line` defines an object of this size, and may state its alignment.
pub(super) fn rounded_to_alignment(size: u64, line: &str) -> Option<u64> {
    let stated = line.rsplit_once(", align ").and_then(|(_, rest)| Tokens::new(rest).next()?.text.parse().ok());
    size.checked_next_multiple_of(stated.unwrap_or(1))
}

/// Steps over the words between an opcode and its type.
pub(super) fn flags<'a>(tokens: &mut Tokens<'a>) -> SmallVec<[&'a str; 3]> {
    let is_flag = |token: &Token| {
        token.kind == Kind::Word
            && matches!(token.text, "inbounds" | "nuw" | "nsw" | "nusw" | "nneg" | "disjoint" | "exact")
    };
    let mut flags = SmallVec::new();
    while let Some(token) = tokens.peek().filter(is_flag) {
        tokens.position = token.span.end;
        flags.push(token.text);
    }
    flags
}
