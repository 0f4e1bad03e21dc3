//! Takes a goal past the code that cannot affect it.
//!
//! Most values live through many points and are touched at few. If nothing between a cut point and its dominator
//! writes the locations of a goal, the goal is the same at the dominator.

use std::hash::BuildHasher;

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::stretches::Outcome;
use crate::model::{Location, Piece, Side, Source, Span, State, Terms};
use crate::product::{CutPoint, Product, StretchId};

/// Goals for the same value stop at every so many dominators, so that they meet and the rest is walked once.
const MEETING_INTERVAL: usize = 64;
/// Enough for a rematerialized instruction or two.
const MAX_PIECES: usize = 16;
const WORD_BITS: usize = usize::BITS as usize;
const WORDS: usize = 2048 / WORD_BITS;

pub struct Shortcuts {
    /// By cut point.
    regions: Vec<Region>,
    stretches: PrimaryMap<StretchId, [Written; 2]>,
}

/// The locations that a goal depends on, each as its function and its position in a [`Written`].
#[derive(Default)]
pub struct Watched(SmallVec<[(Side, (usize, usize)); 6]>);

impl Watched {
    /// Nothing unless the goal stays the same wherever some few locations are not written.
    pub fn of(before: Piece, after: Piece, terms: &Terms) -> Option<Self> {
        let (mut watched, mut budget) = (Self::default(), MAX_PIECES);
        watched.add(Side::Before, before, terms, &mut budget)?;
        watched.add(Side::After, after, terms, &mut budget)?;
        (before.source.depends_on_entry() || after.source.depends_on_entry()).then_some(watched)
    }

    fn add(&mut self, side: Side, piece: Piece, terms: &Terms, budget: &mut usize) -> Option<()> {
        *budget = budget.checked_sub(1)?;
        match piece.source {
            Source::Entry(location) | Source::ClearedIf(Span { location, .. }) => {
                self.0.push((side, Written::place(location)))
            }
            Source::Memory(_) => return None,
            Source::Result(run, _) if terms.runs[run].event.is_some() => return None,
            Source::Result(run, _) => {
                let mut inputs = terms.runs[run].reads.iter().flat_map(|read| &read.value.0);
                inputs.try_for_each(|&input| self.add(side, input, terms, budget))?;
            }
            _ => {}
        }
        Some(())
    }

    fn is_in(&self, written: &[Written; 2]) -> bool {
        self.0
            .iter()
            .any(|&(side, (half, bit))| written[side as usize].0[half][bit / WORD_BITS] >> (bit % WORD_BITS) & 1 == 1)
    }
}

/// The code from a cut point's dominator to the cut point.
#[derive(Clone, Copy, Default)]
struct Region {
    dominator: usize,
    depth: usize,
    /// In the earlier function and in the later.
    written: [Written; 2],
}

/// A set of locations that may seem to hold more than it does. Cells have bits of their own, since a call takes many.
#[derive(Clone, Copy, PartialEq)]
struct Written([[usize; WORDS]; 2]);

impl Default for Written {
    fn default() -> Self {
        Self([[0; WORDS]; 2])
    }
}

impl Written {
    fn of(state: &State, register_count: usize) -> Self {
        let mut written = Self::default();
        for (half, bit) in state.written().map(Self::place) {
            written.0[half][bit / WORD_BITS] |= 1 << (bit % WORD_BITS);
        }
        for (index, cells) in state.clobbered(register_count).as_slice().iter().enumerate() {
            written.0[0][index % WORDS] |= cells;
        }
        written
    }

    fn place(location: Location) -> (usize, usize) {
        match location {
            Location::Cell(reg) => (0, reg.index() % (WORD_BITS * WORDS)),
            other => (1, FxBuildHasher.hash_one(other) as usize % (WORD_BITS * WORDS)),
        }
    }

    fn add(&mut self, other: &Self) {
        self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()).for_each(|(word, more)| *word |= more);
    }
}

impl Shortcuts {
    pub(super) fn new(product: &Product, outcomes: &PrimaryMap<StretchId, Outcome>, register_count: usize) -> Self {
        let origins = |point: usize| {
            product.arrivals[CutPoint::new(point)].iter().map(|&stretch| product.stretches[stretch].from.index())
        };
        let written =
            |outcome: &Outcome| [&outcome.before, &outcome.after].map(|state| Written::of(state, register_count));
        let stretches: PrimaryMap<StretchId, _> = outcomes.values().map(written).collect();
        let mut regions = vec![Region::default(); product.arrivals.len()];
        for (point, dominator) in dominators(regions.len(), origins).into_iter().enumerate().skip(1) {
            let mut region = Region { dominator, depth: regions[dominator].depth + 1, ..Region::default() };
            for &stretch in &product.arrivals[CutPoint::new(point)] {
                region.written.iter_mut().zip(&stretches[stretch]).for_each(|(own, more)| own.add(more));
            }
            regions[point] = region;
        }
        // A region takes in those on the way to each of its arrivals. Inner ones mostly come later, so go backwards.
        let mut changed = true;
        while std::mem::take(&mut changed) {
            let mut seen_from = vec![0; regions.len()];
            for point in (1..regions.len()).rev() {
                let mut written = regions[point].written;
                for mut inner in origins(point) {
                    while inner != regions[point].dominator && std::mem::replace(&mut seen_from[inner], point) != point
                    {
                        written.iter_mut().zip(&regions[inner].written).for_each(|(own, more)| own.add(more));
                        inner = regions[inner].dominator;
                    }
                }
                changed |= std::mem::replace(&mut regions[point].written, written) != written;
            }
        }
        Self { regions, stretches }
    }

    pub fn may_write(&self, stretch: StretchId, watched: &Watched) -> bool {
        watched.is_in(&self.stretches[stretch])
    }

    /// A dominator of `at`, or `at` itself, from which on nothing writes what is watched.
    pub fn earliest(&self, at: CutPoint, watched: &Watched) -> CutPoint {
        let mut at = at.index();
        while !self.regions[at].depth.is_multiple_of(MEETING_INTERVAL) && !watched.is_in(&self.regions[at].written) {
            at = self.regions[at].dominator;
        }
        CutPoint::new(at)
    }
}

/// For a graph whose node 0 is the entry, and in which each other node's first predecessor has a lower number.
///
/// The passes have dominators of their own in `lanescope-analysis`. The checker does not use them, so that a mistake
/// there cannot both break a pass and hide that it did.
fn dominators<Nodes: DoubleEndedIterator<Item = usize>>(
    count: usize,
    predecessors: impl Fn(usize) -> Nodes,
) -> Vec<usize> {
    let mut parents: Vec<_> = (0..count).map(|node| predecessors(node).next().unwrap_or(0)).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for node in 1..count {
            // From the last, or each of a join's many predecessors would climb all the way to the first.
            let common = predecessors(node).rev().chain([parents[node]]).reduce(|mut a, mut b| {
                while a != b {
                    let later = if a > b { &mut a } else { &mut b };
                    *later = parents[*later];
                }
                a
            });
            let common = common.expect("the parent is among them");
            changed |= std::mem::replace(&mut parents[node], common) != common;
        }
    }
    parents
}
