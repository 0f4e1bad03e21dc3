//! Decides for each edge bundle whether a value is in a register there, as LLVM's `SpillPlacement` does.
//!
//! Each block pulls its bundles one way or the other with its frequency, and a block that the value merely passes
//! through ties its two bundles together. Bundles then follow the stronger pull, until none changes.

use std::hint::select_unpredictable;

use fixedbitset::FixedBitSet;

use super::bounded_list::BoundedList;
use super::bundles::{BlockEnds, Bundle, EdgeBundles};

/// A bundle of more blocks than this comes from a large switch or the like, and has a small bias against a register.
const LARGE_BUNDLE: usize = 100;

/// What a block would like at one of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BorderConstraint {
    DontCare,
    PrefersRegister,
    PrefersStack,
    MustBeOnStack,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Leaning {
    Stack,
    #[default]
    Neither,
    Register,
}

/// A bundle that is not active has no leaning, no links, and only its bias.
#[derive(Clone, Copy, Default)]
struct Node {
    is_large: bool,
    is_active: bool,
    is_pending: bool,
    leaning: Leaning,
    for_register: u64,
    for_stack: u64,
    /// Its part of [`Placement::links`], which has room for one through each of its blocks.
    first_link: u32,
    end_of_links: u32,
}

pub(super) struct Placement {
    pub bundles: EdgeBundles,
    nodes: Vec<Node>,
    /// The bundle at the other end of a block, and the block's frequency.
    links: Vec<(Bundle, u64)>,
    active: BoundedList<Bundle>,
    pending: BoundedList<Bundle>,
    /// A difference below this is taken for rounding.
    threshold: u64,
    large_bundle_bias: u64,
}

impl Node {
    fn reset(&mut self, large_bundle_bias: u64) {
        let for_stack = if self.is_large { large_bundle_bias } else { 0 };
        let Self { is_large, first_link, .. } = *self;
        *self = Self { is_large, for_stack, first_link, end_of_links: first_link, ..Self::default() };
    }

    fn links(&self) -> std::ops::Range<usize> {
        self.first_link as usize..self.end_of_links as usize
    }
}

impl Placement {
    pub fn new(bundles: EdgeBundles, entry_frequency: u64) -> Self {
        let (mut link_count, large_bundle_bias) = (0, entry_frequency >> 4);
        let node = |bundle| {
            let blocks = bundles.blocks(bundle).len();
            let mut node = Node { is_large: blocks > LARGE_BUNDLE, first_link: link_count as u32, ..Node::default() };
            node.reset(large_bundle_bias);
            link_count += blocks;
            node
        };
        Self {
            nodes: (0..bundles.count()).map(node).collect(),
            links: vec![(0, 0); link_count],
            active: BoundedList::new(bundles.count(), 0),
            pending: BoundedList::new(bundles.count(), 0),
            bundles,
            threshold: ((entry_frequency >> 13) + (entry_frequency >> 12 & 1)).max(1),
            large_bundle_bias,
        }
    }

    pub fn reset(&mut self) {
        self.active.take_all().iter().for_each(|&bundle| self.nodes[bundle].reset(self.large_bundle_bias));
        self.pending.truncate(0);
    }

    #[inline(always)]
    fn touch(&mut self, bundle: Bundle) -> &mut Node {
        let node = &mut self.nodes[bundle];
        self.pending.push_if(!std::mem::replace(&mut node.is_pending, true), bundle);
        self.active.push_if(!std::mem::replace(&mut node.is_active, true), bundle);
        node
    }

    #[inline(always)]
    pub fn constrain_ends(&mut self, ends: BlockEnds, [entry, exit]: [BorderConstraint; 2], frequency: u64) {
        self.constrain(ends.entry(), entry, frequency);
        self.constrain(ends.exit(), exit, frequency);
    }

    #[inline(always)]
    fn constrain(&mut self, bundle: Bundle, constraint: BorderConstraint, frequency: u64) {
        if constraint == BorderConstraint::DontCare {
            return;
        }
        let node = self.touch(bundle);
        let pull = select_unpredictable(constraint == BorderConstraint::MustBeOnStack, u64::MAX, frequency);
        let is_for_register = constraint == BorderConstraint::PrefersRegister;
        node.for_register = add_if(is_for_register, node.for_register, pull);
        node.for_stack = add_if(!is_for_register, node.for_stack, pull);
    }

    /// It costs the block's frequency if its two ends disagree. No block may be linked twice.
    #[inline(always)]
    pub fn link_ends(&mut self, ends: BlockEnds) {
        let (a, b) = (ends.entry(), ends.exit());
        if a == b {
            return;
        }
        for (own, other) in [(a, b), (b, a)] {
            let node = self.touch(own);
            let position = node.end_of_links as usize;
            node.end_of_links += 1;
            self.links[position] = (other, ends.frequency);
        }
    }

    /// Before there are links: lets each bundle lean, and lists those that want a register.
    pub fn seed(&mut self, positive: &mut Vec<Bundle>) {
        self.active.as_mut_slice().sort_unstable();
        for position in 0..self.active.len() {
            let bundle = self.active.as_slice()[position];
            self.update(bundle);
            let node = &self.nodes[bundle];
            if node.leaning == Leaning::Register && node.for_stack < node.for_register.saturating_add(self.threshold) {
                positive.push(bundle);
            }
        }
    }

    /// Lets changes spread, and lists the bundles that have come to want a register.
    pub fn settle(&mut self, positive: &mut Vec<Bundle>) {
        for _ in 0..10 * self.bundles.count() {
            let Some(bundle) = self.pending.pop() else { break };
            self.nodes[bundle].is_pending = false;
            if self.update(bundle) && self.nodes[bundle].leaning == Leaning::Register {
                positive.push(bundle);
            }
        }
    }

    /// Says whether the bundle has gone into a register or out of one.
    #[inline(always)]
    fn update(&mut self, bundle: Bundle) -> bool {
        let node = &self.nodes[bundle];
        let (mut for_register, mut for_stack) = (node.for_register, node.for_stack);
        let links = &self.links[node.links()];
        for &(other, weight) in links {
            let leaning = self.nodes[other].leaning;
            for_register = add_if(leaning == Leaning::Register, for_register, weight);
            for_stack = add_if(leaning == Leaning::Stack, for_stack, weight);
        }
        let outweighs = |one: u64, other: u64| one >= other.saturating_add(self.threshold);
        let leaning = select_unpredictable(outweighs(for_register, for_stack), Leaning::Register, Leaning::Neither);
        let leaning = select_unpredictable(outweighs(for_stack, for_register), Leaning::Stack, leaning);
        let before = std::mem::replace(&mut self.nodes[bundle].leaning, leaning);
        if (before == Leaning::Register) == (leaning == Leaning::Register) {
            return false;
        }
        for &(other, _) in links {
            let neighbour = &mut self.nodes[other];
            let disagrees = neighbour.leaning != leaning;
            self.pending.push_if(disagrees & !neighbour.is_pending, other);
            neighbour.is_pending |= disagrees;
        }
        true
    }

    pub fn is_in_register(&self, bundle: Bundle) -> bool {
        self.nodes[bundle].leaning == Leaning::Register
    }

    pub fn has_any_in_register(&self) -> bool {
        self.active.as_slice().iter().any(|&bundle| self.is_in_register(bundle))
    }

    pub fn in_register(&self) -> FixedBitSet {
        self.active.as_slice().iter().copied().filter(|&bundle| self.is_in_register(bundle)).collect()
    }
}

#[inline(always)]
fn add_if(condition: bool, sum: u64, weight: u64) -> u64 {
    sum.saturating_add(select_unpredictable(condition, weight, 0))
}
