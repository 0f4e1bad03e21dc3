//! What the page shows of a step: its code as a diff, and the lanes beside it.
//!
//! Everything is placed by row, so the page needs to know nothing about slot indexes or lane masks. Only the rows
//! asked for are printed.

mod align;
mod entries;
mod listing;
mod manual;
mod model;
mod overview;
mod physical;
mod pieces;
mod ribbons;
mod scene;
mod stripes;

pub(crate) use entries::count_changes;
pub(crate) use listing::Listing;
pub use model::*;
pub use overview::{choose_pack, targets};
pub(crate) use scene::Scene;
