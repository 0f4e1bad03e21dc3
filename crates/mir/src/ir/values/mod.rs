//! How a function of the IR computes its pointers and their indices, for alias analysis. Whatever is not understood
//! becomes [`Value::Unknown`], which may point anywhere.
//!
//! Most instructions never matter to that, so one is read only when a memory operand leads to it.

mod by_name;
mod captures;
mod instructions;
mod operands;

use std::num::NonZeroU32;
use std::ops::Index;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::IrFunction;
use super::module::Module;
use super::tokens::Tokens;
use super::types::Types;
use by_name::ByName;
use captures::Mentions;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(u32);
cranelift_entity::entity_impl!(ValueId);

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Unknown,
    /// `undef` or `poison`.
    Undefined,
    Null,
    /// Sign-extended.
    Integer(i64),
    Argument {
        /// `noalias` or `byval`.
        is_distinct: bool,
        dereferenceable_bytes: u64,
    },
    /// Its size is rounded up to its alignment, and known only if no other module can define it otherwise.
    Global {
        size: Option<u64>,
    },
    Alloca {
        size: Option<u64>,
    },
    /// The result of a call that is marked `noalias`, like that of `malloc`.
    Allocation,
    /// The result of a load or of any other call. It cannot point to an object whose address has not escaped.
    Fetched,
    IntToPtr(ValueId),
    PtrToInt(ValueId),
    ElementPointer(ElementPointer),
    /// The inputs come with their blocks.
    Phi {
        inputs: Vec<(ValueId, ValueId)>,
    },
    Select {
        condition: ValueId,
        choices: [ValueId; 2],
    },
    Arithmetic(Arithmetic),
    Extension {
        source: ValueId,
        source_bits: u32,
        is_signed: bool,
        is_non_negative: bool,
    },
}

/// A `getelementptr`, in bytes.
#[derive(Clone, Debug)]
pub struct ElementPointer {
    pub base: ValueId,
    pub offset: i64,
    /// Each index that is not constant, with its bits and its stride.
    pub indices: SmallVec<[(ValueId, u32, i64); 1]>,
    pub is_in_bounds: bool,
    /// Whether `offset` and `indices` tell all. They do not for a step over a scalable vector, or if they were not read.
    pub is_exact: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Arithmetic {
    pub operator: Operator,
    pub operands: [ValueId; 2],
    pub bits: u32,
    pub no_unsigned_wrap: bool,
    pub no_signed_wrap: bool,
}

/// An `or disjoint` is an `Add` that cannot wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Shl,
    Lshr,
    And,
    Or,
    Urem,
}

#[derive(Clone, Debug, Default)]
pub struct ValueInfo {
    pub value: Value,
    /// The number of the block that computes it. Nothing for the entry block, an argument or a constant.
    pub block: Option<NonZeroU32>,
}

pub struct Values<'a> {
    module: &'a Module,
    types: Types<'a>,
    values: PrimaryMap<ValueId, ValueInfo>,
    /// The function's instructions, one on each line.
    body: &'a str,
    locals: ByName<'a, Local>,
    names: SecondaryMap<ValueId, &'a str>,
    /// The values that have an id and are still to be read, with where their lines start.
    unread: Vec<(ValueId, u32)>,
    globals: FxHashMap<SmolStr, ValueId>,
    /// By their text. Labels are among them.
    constants: FxHashMap<SmolStr, ValueId>,
    /// Listed when the first pointer's uses are asked for.
    mentions: Option<Mentions<'a>>,
    reads_offsets: bool,
}

/// A parameter, or the result of an instruction.
#[derive(Clone, Copy)]
struct Local {
    id: PackedOption<ValueId>,
    /// Where its line starts in the body.
    start: u32,
    block: Option<NonZeroU32>,
}

impl IrFunction {
    /// Nothing for a function without a body.
    pub fn values(&self) -> Option<Values<'_>> {
        let (module, span) = self.definition.as_ref()?;
        let (values, body, names, unread, globals, constants, mentions) = Default::default();
        let definition = &module.text[span.clone()];
        let (types, locals) = (Types::new(module), ByName::new(definition));
        let mut values = Values {
            module,
            types,
            values,
            body,
            locals,
            names,
            unread,
            globals,
            constants,
            mentions,
            reads_offsets: true,
        };
        values.find_locals(definition);
        Some(values)
    }
}

impl Index<ValueId> for Values<'_> {
    type Output = ValueInfo;
    fn index(&self, id: ValueId) -> &ValueInfo {
        &self.values[id]
    }
}

impl<'a> Values<'a> {
    /// For a caller that only asks which objects pointers are based on, which takes much less reading.
    pub fn without_offsets(self) -> Self {
        Self { reads_offsets: false, ..self }
    }

    pub fn pointer_bits(&self) -> u32 {
        self.module.layout().pointer_bits()
    }

    /// The value that a memory operand names: `%ir.p`, `@global` or a constant in backquotes.
    pub fn of_memory_operand(&mut self, text: &str) -> Option<ValueId> {
        let id = match (text.strip_prefix("%ir."), text.strip_prefix('`')) {
            (Some(name), _) => self.local(name.trim_matches('"')),
            (_, Some(constant)) => self.constants.get(text).copied().or_else(|| {
                let (_, id) = self.typed_operand(&mut Tokens::new(constant), 0)?;
                self.constants.insert(text.into(), id);
                Some(id)
            }),
            _ => self.operand(&mut Tokens::new(text), 0),
        };
        self.read_unread();
        id
    }

    /// Its value is there once [`Self::read_unread`] has run.
    fn local(&mut self, name: &str) -> Option<ValueId> {
        let local = self.locals.get_mut(name)?;
        if local.id.is_none() {
            let id = self.values.push(ValueInfo { value: Value::Unknown, block: local.block });
            local.id = id.into();
            self.unread.push((id, local.start));
        }
        local.id.expand()
    }

    fn read_unread(&mut self) {
        while let Some((id, start)) = self.unread.pop() {
            let mut tokens = Tokens::new(first_line(&self.body[start as usize..]));
            self.names[id] = tokens.next().expect("the line starts with its result").text;
            tokens.eat(b'=');
            self.values[id].value = self.read_instruction(&mut tokens).unwrap_or_default();
        }
    }

    fn constant(&mut self, text: &str, value: Value) -> ValueId {
        if let Some(&known) = self.constants.get(text) {
            return known;
        }
        let id = self.values.push(ValueInfo { value, block: None });
        self.constants.insert(text.into(), id);
        id
    }
}

fn first_line(text: &str) -> &str {
    &text[..memchr::memchr(b'\n', text.as_bytes()).unwrap_or(text.len())]
}
