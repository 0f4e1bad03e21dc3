//! How a function of the IR computes its pointers and their indices, for alias analysis. Whatever is not understood
//! becomes [`Value::Unknown`], which may point anywhere.

mod instructions;
mod operands;

use std::ops::Index;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::IrFunction;
use super::module::Module;
use super::tokens::Tokens;
use super::types::Types;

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
    /// Whether `offset` and `indices` tell all. They do not for a step over a scalable vector.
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
    /// The label of the block that computes it. Nothing for the entry block, an argument or a constant.
    pub block: Option<ValueId>,
    pub use_count: u32,
    /// Whether some use may keep a copy of the pointer.
    pub is_captured: bool,
    /// The pointers that are computed from this one.
    pub derived: SmallVec<[ValueId; 2]>,
}

pub struct Values<'a> {
    module: &'a Module,
    types: Types<'a>,
    values: PrimaryMap<ValueId, ValueInfo>,
    locals: FxHashMap<SmolStr, ValueId>,
    globals: FxHashMap<SmolStr, ValueId>,
    /// By their text.
    constants: FxHashMap<SmolStr, ValueId>,
}

impl IrFunction {
    /// Nothing for a function without a body.
    pub fn values(&self) -> Option<Values<'_>> {
        let (module, span) = self.definition.as_ref()?;
        let (locals, globals, constants) = Default::default();
        let mut values =
            Values { module, types: Types::new(module), values: PrimaryMap::new(), locals, globals, constants };
        values.read_definition(&module.text[span.clone()]);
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
    pub fn pointer_bits(&self) -> u32 {
        self.module.layout().pointer_bits()
    }

    /// The value that a memory operand names: `%ir.p`, `@global` or a constant in backquotes.
    pub fn of_memory_operand(&mut self, text: &str) -> Option<ValueId> {
        match text.strip_prefix("%ir.") {
            Some(name) => self.locals.get(name.trim_matches('"')).copied(),
            None => match text.strip_prefix('`') {
                Some(constant) => Some(self.typed_operand(&mut Tokens::new(constant), 0)?.1),
                None => self.operand(&mut Tokens::new(text), 0),
            },
        }
    }

    fn local(&mut self, name: &str) -> ValueId {
        *self.locals.entry(name.into()).or_insert_with(|| self.values.push(ValueInfo::default()))
    }
}
