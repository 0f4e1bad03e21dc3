//! The poison checker, for generic MIR.
