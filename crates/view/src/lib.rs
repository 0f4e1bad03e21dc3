//! What the page shows of a step: its code as a diff, and the lanes beside it.
//!
//! Everything is placed by row, so the page needs to know nothing about slot indexes or lane masks. Only the rows
//! asked for are printed.

mod align;
mod annotations;
mod blocks;
mod calls;
mod counterparts;
mod data_flow;
mod entries;
mod history;
mod holder;
mod instants;
mod interval;
mod lane_ranges;
mod listing;
mod manual;
mod model;
mod occupancy;
mod opened;
mod overview;
mod physical;
mod pieces;
mod pressure;
mod ribbons;
mod scene;
mod search;
mod session;
mod spill_slots;
mod stripes;
mod walk;
mod why;

pub(crate) use annotations::Annotations;
pub use blocks::{BlockGraph, BlockView, LiveIn};
pub use data_flow::FlowNode;
pub(crate) use entries::count_changes;
pub use history::Episode;
pub(crate) use history::concerning;
pub(crate) use holder::{Holder, vregs_named};
pub use instants::Instant;
pub use interval::{IntervalView, RangeView};
pub(crate) use lanescope_driver::Lineage;
pub use lanescope_driver::{Document, Moment, Request, RunError};
pub use lanescope_reports::Layout;
pub(crate) use listing::Listing;
pub use model::*;
pub use occupancy::{BankView, Occupancy, RegisterTrack, Stay};
pub(crate) use opened::Opened;
pub use overview::{switches, targets};
pub use pressure::Pressure;
pub use scene::Scene;
pub use search::Matches;
pub use session::{
    ComparedStep, Comparison, CostsView, Fact, FindingView, OtherFinding, ReductionView, Replay, Schedule, Session,
    VerdictKind, VerdictView,
};
pub use why::{Explanation, LaneState, LaneStory};
