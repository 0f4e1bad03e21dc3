//! The passes around register allocation, one module each. Each exports a `PASS` named as in `llc`.

pub mod analyses;
pub mod branch_folder;
pub mod coalescer;
pub mod copy_propagation;
pub mod dead_instructions;
pub mod detect_dead_lanes;
pub mod generic_combiner;
pub mod init_undef;
pub mod live_variables;
pub mod peephole;
pub mod phi_elimination;
pub mod post_ra_pseudos;
pub mod process_implicit_defs;
pub mod rename_independent_subregs;
pub mod renumber_slots;
pub mod stack_slot_coloring;
pub mod two_address;
pub mod unreachable_blocks;
