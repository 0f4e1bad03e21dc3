//! A lower bound on the cost of a register's region, which rules out most registers without a search.
//!
//! If the register is taken at a live border of an edge bundle, the value is on the stack in all of that bundle. Each
//! block with uses that touches it then needs a copy there.

use super::bundles::{Bundle, EdgeBundles};
use super::passages::{Border, Passages};
use crate::allocator::Allocator;
use crate::split::Usage;

pub(super) struct Bound {
    /// For each bundle at a block with uses, the cost of its copies and its part of `borders`. The dearest is first.
    bundles: Vec<(u64, std::ops::Range<usize>)>,
    borders: Vec<Border>,
}

impl Bound {
    pub fn new(allocator: &Allocator, usage: &Usage, bundles: &EdgeBundles, passages: &Passages) -> Self {
        let mut used = Vec::<(Bundle, Border, u64)>::with_capacity(2 * usage.blocks.len());
        for found in &usage.blocks {
            let frequency = allocator.frequencies.count(found.block);
            if found.is_live_in {
                used.push((bundles.entry(found.block), passages.top(found.block), frequency));
            }
            if found.is_live_out && !found.ends_undefined {
                used.push((bundles.exit(found.block), passages.bottom(found.block), frequency));
            }
        }
        used.sort_unstable_by_key(|&(bundle, ..)| bundle);

        let mut bound = Self { bundles: Vec::with_capacity(used.len()), borders: Vec::with_capacity(2 * used.len()) };
        for same in used.chunk_by(|a, b| a.0 == b.0) {
            let (bundle, first) = (same[0].0, bound.borders.len());
            bound.borders.extend(same.iter().map(|&(_, border, _)| border));
            for &block in bundles.blocks(bundle).iter().filter(|&&block| usage.passes_through(block)) {
                if bundles.entry(block) == bundle {
                    bound.borders.push(passages.top(block));
                }
                if bundles.exit(block) == bundle {
                    bound.borders.push(passages.bottom(block));
                }
            }
            let cost = same.iter().fold(0_u64, |sum, &(.., frequency)| sum.saturating_add(frequency));
            bound.bundles.push((cost, first..bound.borders.len()));
        }
        bound.bundles.sort_unstable_by_key(|&(cost, _)| std::cmp::Reverse(cost));
        bound
    }

    /// Whether the current register of `passages` is sure to cost `ceiling` or more.
    pub fn reaches(&self, ceiling: u64, passages: &Passages) -> bool {
        let mut sum = 0_u64;
        for (cost, borders) in &self.bundles {
            if self.borders[borders.clone()].iter().any(|&border| passages.is_taken_at(border)) {
                sum = sum.saturating_add(*cost);
                if sum >= ceiling {
                    return true;
                }
            }
        }
        false
    }
}
