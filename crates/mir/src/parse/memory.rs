//! Reads one memory operand: `(volatile load acquire (s32) from %ir.p + 4, align 8, !tbaa !3)`.

use super::cursor::{Cursor, is_word_byte};
use super::{NameKind, Parsed, Parser};
use crate::words::meaning;
use crate::{Diagnostic, MemoryElement, MemoryFlags, MemoryOperand, MemoryType, Ordering, Pointer};

impl Parser<'_> {
    pub(super) fn memory_operand(&mut self) -> Parsed<MemoryOperand> {
        let mut access = MemoryOperand::default();
        self.cursor.expect("(")?;
        self.memory_flags(&mut access)?;
        if self.cursor.eat_word("syncscope") {
            access.sync_scope = Some(self.cursor.parenthesized()?.into());
        }
        access.ordering = self.cursor.eat_one_of(&Ordering::WORDS);
        access.failure_ordering = self.cursor.eat_one_of(&Ordering::WORDS);
        access.ty = self.memory_type()?;
        if ["from", "into", "on"].iter().any(|word| self.cursor.eat_word(word)) {
            access.pointer = self.pointer()?;
            access.offset = self.cursor.offset()?;
        }
        self.memory_properties(&mut access)?;
        self.cursor.expect(")")?;
        Ok(access)
    }

    fn memory_flags(&mut self, access: &mut MemoryOperand) -> Parsed<()> {
        let mut quoted = Vec::new();
        loop {
            if let Some(flag) = self.cursor.eat_one_of(&MemoryFlags::QUALIFIERS) {
                access.flags |= flag;
            } else if self.cursor.peek() == Some(b'"') {
                quoted.push(self.cursor.quoted()?);
            } else {
                break;
            }
        }
        access.target_flags = (!quoted.is_empty()).then(|| quoted.join(" ").into());
        access.flags.set(MemoryFlags::LOAD, self.cursor.eat_word("load"));
        access.flags.set(MemoryFlags::STORE, self.cursor.eat_word("store"));
        if access.loads() || access.stores() { Ok(()) } else { Err(self.cursor.expected("'load' or 'store'")) }
    }

    fn memory_type(&mut self) -> Parsed<Option<MemoryType>> {
        if self.cursor.eat_word("unknown-size") {
            return Ok(None);
        }
        if self.cursor.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            return Ok(Some(MemoryType::of_bytes(self.cursor.unsigned()?)));
        }
        if !self.cursor.eat("(") {
            return Err(self.cursor.expected("a type in parentheses, a size or 'unknown-size'"));
        }
        let (mut elements, mut is_scalable) = (None, false);
        if self.cursor.eat("<") {
            is_scalable = self.cursor.eat_word("vscale");
            if is_scalable {
                self.cursor.expect("x")?;
            }
            elements = Some(self.cursor.small_unsigned()?);
            self.cursor.expect("x")?;
        }
        let element = self.memory_element()?;
        if elements.is_some() {
            self.cursor.expect(">")?;
        }
        self.cursor.expect(")")?;
        Ok(Some(MemoryType { element, elements, is_scalable }))
    }

    fn memory_element(&mut self) -> Parsed<MemoryElement> {
        let read = |word: &str| match word.split_at_checked(1)? {
            ("s", bits) => bits.parse().ok().map(MemoryElement::Bits),
            ("p", space) => space.parse().ok().map(MemoryElement::Pointer),
            _ => None,
        };
        let (start, word) = (self.cursor.position, self.cursor.peek_word());
        let renamed = || read(&(self.leniency.as_mut()?.rename)(NameKind::Type, word, start..start + word.len())?);
        let element =
            read(word).or_else(renamed).ok_or_else(|| self.cursor.expected("a type such as 's32' or 'p0'"))?;
        self.cursor.pass(word);
        Ok(element)
    }

    fn pointer(&mut self) -> Parsed<Pointer> {
        if self.cursor.is_at("%stack.") || self.cursor.is_at("%fixed-stack.") {
            return self.stack_name().map(Pointer::Object);
        }
        let (start, word) = (self.cursor.position, self.cursor.peek_word());
        if let Some(pointer) = meaning(&Pointer::WORDS, word) {
            self.cursor.pass(word);
            return Ok(pointer);
        }
        let is_value = !matches!(word, "call-entry" | "custom");
        if !is_value {
            self.cursor.pass(word);
        }
        skip_name(&mut self.cursor)?;
        let text = self.cursor.text[self.cursor.since(start)].into();
        Ok(if is_value { Pointer::Value(text) } else { Pointer::Other(text) })
    }

    fn memory_properties(&mut self, access: &mut MemoryOperand) -> Parsed<()> {
        let mut metadata = String::new();
        while self.cursor.eat(",") {
            if self.cursor.eat_word("align") {
                access.stated_alignment = Some(alignment(&mut self.cursor)?);
            } else if self.cursor.eat_word("basealign") {
                access.stated_base_alignment = Some(alignment(&mut self.cursor)?);
            } else if self.cursor.eat_word("addrspace") {
                access.address_space = self.cursor.small_unsigned()?;
            } else if self.cursor.peek() == Some(b'!') {
                metadata.extend([if metadata.is_empty() { "" } else { ", " }, self.cursor.balanced()?]);
            } else {
                return Err(self.cursor.expected("'align', 'basealign', 'addrspace' or metadata"));
            }
        }
        access.metadata = (!metadata.is_empty()).then(|| metadata.into());
        // The size of a pointer is unknown here, so what is stated of such an access stays as it is.
        if access.ty.is_none_or(|ty| ty.bytes().is_some()) {
            let natural = access.size().unwrap_or(1).next_power_of_two();
            access.set_base_alignment(access.stated_base_alignment.or(access.stated_alignment).unwrap_or(natural));
        }
        Ok(())
    }
}

fn alignment(cursor: &mut Cursor) -> Parsed<u64> {
    let before = *cursor;
    let bytes = cursor.unsigned()?;
    if bytes.is_power_of_two() { Ok(bytes) } else { Err(before.expected("a power of two")) }
}

/// Steps over `%ir.name`, `@"any name"`, `&symbol`, a string, or a constant in backquotes.
fn skip_name(cursor: &mut Cursor) -> Parsed<()> {
    let start = cursor.position;
    match cursor.peek() {
        Some(b'`') => {
            cursor.position += 1;
            cursor.skip_within_line_to(b'`');
            return cursor.expect("`");
        }
        Some(b'%' | b'@' | b'&') => cursor.position += 1,
        Some(b'"') => {}
        _ => return Err(cursor.expected("an address, such as '%ir.p' or '%stack.0'")),
    }
    cursor.take_while(is_word_byte);
    if cursor.peek() == Some(b'"') {
        cursor.quoted()?;
    } else if cursor.is_at("<") {
        // A dump has `%ir.<badref>` for a value that is gone.
        cursor.take_while(|byte| !matches!(byte, b'>' | b'\n'));
        cursor.expect(">").map_err(|_| Diagnostic::new(cursor.since(start), "the line ends inside this name"))?;
    }
    cursor.skip_spaces();
    Ok(())
}
