//! The sizes of IR types and the offsets of their fields, by the module's data layout.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::module::Module;
use super::tokens::{Kind, Tokens};

/// A type that nests deeper is taken for unknown, which also ends one that contains itself.
const MAX_DEPTH: usize = 64;

#[derive(Debug)]
pub(super) struct DataLayout {
    pointer_bits: u32,
    /// The letter of a kind of type, its bits, and its alignment in bytes. Later entries win.
    alignments: Vec<(u8, u32, u64)>,
}

impl Default for DataLayout {
    fn default() -> Self {
        Self::new("")
    }
}

impl DataLayout {
    pub fn new(text: &str) -> Self {
        let mut layout = Self { pointer_bits: 64, alignments: Vec::new() };
        for entry in "i8:8-i16:16-i32:32-i64:32".split('-').chain(text.split('-')) {
            let numbers: Vec<u32> = entry.split(':').skip(1).map_while(|number| number.parse().ok()).collect();
            let name = entry.split(':').next().unwrap_or_default();
            match (name.as_bytes(), &numbers[..]) {
                (b"p" | b"p0", &[bits, alignment, ..]) => {
                    layout.pointer_bits = bits;
                    layout.alignments.push((b'p', bits, u64::from(alignment / 8)));
                }
                (&[kind @ (b'i' | b'f' | b'v'), ..], &[alignment, ..]) => {
                    let bits = name[1..].parse().ok();
                    layout.alignments.extend(bits.map(|bits| (kind, bits, u64::from(alignment / 8))));
                }
                _ => {}
            }
        }
        layout
    }

    pub fn pointer_bits(&self) -> u32 {
        self.pointer_bits
    }

    /// An integer without an entry is aligned like the next wider one, or else the widest. Other types go by size.
    fn alignment(&self, kind: u8, bits: u32) -> u64 {
        let of_kind = || self.alignments.iter().rev().filter(|entry| entry.0 == kind);
        let stated = if kind == b'i' {
            let wider = of_kind().filter(|entry| entry.1 >= bits).min_by_key(|entry| entry.1);
            wider.or_else(|| of_kind().min_by_key(|entry| std::cmp::Reverse(entry.1)))
        } else {
            of_kind().find(|entry| entry.1 == bits)
        };
        stated.map_or(u64::from(bits.div_ceil(8)).next_power_of_two(), |entry| entry.2).max(1)
    }
}

#[derive(Debug)]
pub(super) struct Type {
    /// From one element of an array to the next, in bytes.
    pub size: u64,
    pub alignment: u64,
    pub is_scalable: bool,
    pub parts: Parts,
}

#[derive(Debug)]
pub(super) enum Parts {
    Scalar {
        bits: u32,
    },
    Elements(Rc<Type>),
    /// Each with its offset.
    Fields(Vec<(u64, Rc<Type>)>),
}

pub(super) struct Types<'a> {
    module: &'a Module,
    /// By their text. A type without a name is spelt out wherever it is used, and may have hundreds of fields.
    known: FxHashMap<Box<str>, Option<Rc<Type>>>,
}

impl<'a> Types<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, known: FxHashMap::default() }
    }

    /// Reads a type. Gives nothing for one without a size, and may then have stopped in its middle.
    pub fn read(&mut self, tokens: &mut Tokens) -> Option<Rc<Type>> {
        self.read_nested(tokens, 0)
    }

    fn read_nested(&mut self, tokens: &mut Tokens, depth: usize) -> Option<Rc<Type>> {
        if depth > MAX_DEPTH {
            return None;
        }
        let text = tokens.next_group()?;
        // Other address spaces may have pointers of another size.
        if text == "ptr" && tokens.remaining().trim_ascii_start().starts_with("addrspace") {
            return None;
        }
        if let Some(known) = self.known.get(text) {
            return known.clone();
        }
        let found = self.read_new(&mut Tokens::new(text), depth);
        self.known.insert(text.into(), found.clone());
        found
    }

    fn read_new(&mut self, tokens: &mut Tokens, depth: usize) -> Option<Rc<Type>> {
        let first = tokens.next()?;
        match first.kind {
            Kind::Word => self.scalar(first.text),
            Kind::Name(b'%') => self.read_nested(&mut self.module.type_body(first.text)?, depth + 1),
            Kind::Mark(b'{') => self.fields(tokens, false, depth),
            Kind::Mark(b'<') if tokens.eat(b'{') => {
                let fields = self.fields(tokens, true, depth)?;
                tokens.eat(b'>').then_some(fields)
            }
            Kind::Mark(bracket @ (b'[' | b'<')) => self.elements(tokens, bracket == b'<', depth),
            _ => None,
        }
    }

    fn scalar(&self, word: &str) -> Option<Rc<Type>> {
        let layout = self.module.layout();
        let (kind, bits) = match word {
            "ptr" => (b'p', layout.pointer_bits),
            "half" | "bfloat" => (b'f', 16),
            "float" => (b'f', 32),
            "double" => (b'f', 64),
            "x86_fp80" => (b'f', 80),
            "fp128" | "ppc_fp128" => (b'f', 128),
            _ => (b'i', word.strip_prefix('i')?.parse().ok()?),
        };
        let alignment = layout.alignment(kind, bits);
        let size = u64::from(bits.div_ceil(8)).next_multiple_of(alignment);
        Some(Rc::new(Type { size, alignment, is_scalable: false, parts: Parts::Scalar { bits } }))
    }

    fn elements(&mut self, tokens: &mut Tokens, is_vector: bool, depth: usize) -> Option<Rc<Type>> {
        let has_vscale = tokens.peek()?.is_word("vscale");
        let count: u64 = tokens.nth(if has_vscale { 2 } else { 0 })?.text.parse().ok()?;
        tokens.next();
        let element = self.read_nested(tokens, depth + 1)?;
        tokens.next();
        let (size, alignment) = match element.parts {
            Parts::Scalar { bits } if is_vector => {
                let bits = u32::try_from(count).ok()?.checked_mul(bits)?;
                let alignment = self.module.layout().alignment(b'v', bits);
                (u64::from(bits.div_ceil(8)).next_multiple_of(alignment), alignment)
            }
            _ => (element.size.checked_mul(count)?, element.alignment),
        };
        let is_scalable = has_vscale || element.is_scalable;
        Some(Rc::new(Type { size, alignment, is_scalable, parts: Parts::Elements(element) }))
    }

    fn fields(&mut self, tokens: &mut Tokens, is_packed: bool, depth: usize) -> Option<Rc<Type>> {
        let (mut fields, mut size, mut alignment, mut is_scalable) = (Vec::new(), 0u64, 1, false);
        while !tokens.eat(b'}') {
            tokens.eat(b',');
            let field = self.read_nested(tokens, depth + 1)?;
            if !is_packed {
                size = size.checked_next_multiple_of(field.alignment)?;
                alignment = alignment.max(field.alignment);
            }
            is_scalable |= field.is_scalable;
            fields.push((size, field.clone()));
            size = size.checked_add(field.size)?;
        }
        let size = size.checked_next_multiple_of(alignment)?;
        Some(Rc::new(Type { size, alignment, is_scalable, parts: Parts::Fields(fields) }))
    }
}
