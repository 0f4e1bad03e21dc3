//! Machine functions: their data, and how they are read, printed and verified.
//!
//! What register allocation needs is modelled. The rest (symbols, metadata, a few YAML fields and the IR section) is
//! carried along as it was written, so that `llc` sees the same function in what we print.

mod block;
mod block_order;
mod constraints;
mod debug_values;
mod diagnostic;
mod frame;
mod function;
mod generic;
mod header;
mod implicit;
mod inline_asm;
mod inst;
mod ir;
mod layout;
mod memory;
mod mentions;
mod numbering;
mod operand;
mod operands_of;
mod parse;
mod print;
mod probability;
mod statepoint;
mod unused;
mod verify;
mod vreg;
mod words;
mod yaml;

pub use block::{Block, BlockId, Successor};
pub use diagnostic::{Diagnostic, Lines, Location};
pub use frame::{Frame, FrameInfo, SavePoint, StackId, StackKind, StackObject, StackRef};
pub use function::Function;
pub use generic::{GenericType, IntPredicate, Shape};
pub use header::{Constant, FunctionFlags, Header, JumpTable, Properties, Setting, Substitution, TargetInfo};
pub use inline_asm::{AsmFlag, AsmGroup, AsmKind};
pub use inst::{Access, Annotation, Inst, InstFlags, InstId, Operands};
pub use ir::{IrFunction, IrSection, values as ir_values};
pub use layout::Position;
pub use memory::{MemoryElement, MemoryFlags, MemoryOperand, MemoryType, Ordering, Pointer};
pub use operand::{Operand, Reg, RegFlags, RegMask, RegOperand, Symbol, SymbolKind};
pub use parse::{FunctionSource, Leniency, MAX_INSTRUCTIONS, MAX_TEXT_BYTES, MirFile, NameKind, SourceMap, Template};
pub use print::{DocumentPrinter, PrintOptions, PrintedInst, print_file};
pub use probability::{CERTAIN, Probability};
pub use verify::{Place, Violation, verify};
pub use vreg::{VReg, VRegInfo, VRegKind, VRegName};
pub use yaml::Yaml;
