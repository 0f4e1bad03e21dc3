//! Machine functions: their data, and how they are read, printed and verified.
//!
//! What register allocation needs is modelled. The rest (symbols, metadata, memory operands, most YAML fields and the
//! IR section) is carried along as it was written, so that `llc` sees the same function in what we print.

mod block;
mod block_order;
mod constraints;
mod debug_values;
mod diagnostic;
mod frame;
mod function;
mod generic;
mod implicit;
mod inline_asm;
mod inst;
mod ir;
mod layout;
mod memory;
mod mentions;
mod operand;
mod parse;
mod print;
mod unused;
mod verify;
mod vreg;
mod yaml;

pub use block::{Block, BlockId, Probability, Successor};
pub use diagnostic::{Diagnostic, Location};
pub use frame::{Frame, StackObject, StackRef};
pub use function::{Function, Header, JumpTable, Properties};
pub use generic::{GenericType, IntPredicate, Shape};
pub use inst::{Access, Annotation, Inst, InstFlags, InstId};
pub use ir::{IrFunction, IrSection};
pub use layout::Position;
pub use memory::MemoryOperand;
pub use operand::{Operand, Reg, RegFlags, RegMask, RegOperand, Symbol, SymbolKind};
pub use parse::{FunctionSource, Leniency, MAX_INSTRUCTIONS, MAX_TEXT_BYTES, MirFile, NameKind, SourceMap, Template};
pub use print::{PrintOptions, PrintedInst, print_file};
pub use verify::{Place, Violation, verify};
pub use vreg::{VReg, VRegInfo, VRegKind, VRegName};
pub use yaml::Yaml;
