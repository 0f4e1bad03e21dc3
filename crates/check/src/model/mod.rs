//! What instructions do to the bits of registers and spill slots.
//!
//! A straight stretch of code is run on symbols. Each [`Location`] starts out holding "what it held at the start", and
//! ends up holding a [`Value`]: pieces of those, of constants, and of the results of uninterpreted instructions.

mod decode;
mod decoder;
mod execute;
mod geometry;
mod operands;
mod pointers;
mod signature;
mod spill_code;
mod state;
mod value;
mod version;

pub use decode::{Action, Decoded, Effect};
pub use decoder::{Decoder, has_frame_layout, written_registers};
pub use execute::{Execution, Step};
pub use geometry::Geometry;
pub use operands::is_for_liveness;
pub use pointers::Relation;
pub use signature::{Signature, Signatures};
pub use state::State;
pub use value::{
    Extent, Location, Piece, Read, Role, Run, RunId, Severity, Source, Span, Terms, UndefCause, Value, Write, overlay,
};
pub use version::{Side, Version, Versions};
