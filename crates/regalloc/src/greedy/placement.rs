//! Decides for each edge bundle whether a value is in a register there, as LLVM's `SpillPlacement` does.
//!
//! Each block pulls its bundles one way or the other with its frequency, and a block that the value merely passes
//! through ties its two bundles together. Bundles then follow the stronger pull, until none changes.

use fixedbitset::FixedBitSet;
use lanescope_mir::BlockId;

use super::bundles::{Bundle, EdgeBundles};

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

#[derive(Clone, Default)]
struct Node {
    is_large: bool,
    is_active: bool,
    is_pending: bool,
    leaning: Leaning,
    /// These mean nothing unless the node is active.
    for_register: u64,
    for_stack: u64,
    links: Vec<(Bundle, u64)>,
}

pub(super) struct Placement {
    pub bundles: EdgeBundles,
    nodes: Vec<Node>,
    active: Vec<Bundle>,
    pending: Vec<Bundle>,
    /// A difference below this is taken for rounding.
    threshold: u64,
    large_bundle_bias: u64,
}

impl Placement {
    pub fn new(bundles: EdgeBundles, entry_frequency: u64) -> Self {
        let node = |bundle| Node { is_large: bundles.blocks(bundle).len() > LARGE_BUNDLE, ..Node::default() };
        Self {
            nodes: (0..bundles.count()).map(node).collect(),
            bundles,
            active: Vec::new(),
            pending: Vec::new(),
            threshold: ((entry_frequency >> 13) + (entry_frequency >> 12 & 1)).max(1),
            large_bundle_bias: entry_frequency >> 4,
        }
    }

    pub fn reset(&mut self) {
        for bundle in self.active.drain(..) {
            let node = &mut self.nodes[bundle];
            (node.is_active, node.is_pending, node.leaning) = (false, false, Leaning::Neither);
        }
        self.pending.clear();
    }

    #[inline(always)]
    fn touch(&mut self, bundle: Bundle) -> &mut Node {
        let node = &mut self.nodes[bundle];
        if !std::mem::replace(&mut node.is_pending, true) {
            self.pending.push(bundle);
        }
        if !std::mem::replace(&mut node.is_active, true) {
            self.active.push(bundle);
            (node.for_register, node.for_stack) = (0, if node.is_large { self.large_bundle_bias } else { 0 });
            node.links.clear();
        }
        node
    }

    fn make_pending(&mut self, bundle: Bundle) {
        if !std::mem::replace(&mut self.nodes[bundle].is_pending, true) {
            self.pending.push(bundle);
        }
    }

    #[inline]
    pub fn constrain_ends(&mut self, block: BlockId, [entry, exit]: [BorderConstraint; 2], frequency: u64) {
        self.constrain(self.bundles.entry(block), entry, frequency);
        self.constrain(self.bundles.exit(block), exit, frequency);
    }

    #[inline(always)]
    fn constrain(&mut self, bundle: Bundle, constraint: BorderConstraint, frequency: u64) {
        if constraint == BorderConstraint::DontCare {
            return;
        }
        let node = self.touch(bundle);
        match constraint {
            BorderConstraint::PrefersRegister => node.for_register = node.for_register.saturating_add(frequency),
            BorderConstraint::PrefersStack => node.for_stack = node.for_stack.saturating_add(frequency),
            _ => node.for_stack = u64::MAX,
        }
    }

    /// It costs `frequency` if the two ends of the block disagree.
    #[inline]
    pub fn link_ends(&mut self, block: BlockId, frequency: u64) {
        let (a, b) = (self.bundles.entry(block), self.bundles.exit(block));
        if a == b {
            return;
        }
        for (own, other) in [(a, b), (b, a)] {
            let links = &mut self.touch(own).links;
            match links.iter_mut().find(|(known, _)| *known == other) {
                Some((_, weight)) => *weight = weight.saturating_add(frequency),
                None => links.push((other, frequency)),
            }
        }
    }

    /// Before there are links: lets each bundle lean, and lists those that want a register.
    pub fn seed(&mut self, positive: &mut Vec<Bundle>) {
        self.active.sort_unstable();
        for position in 0..self.active.len() {
            let bundle = self.active[position];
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
    #[inline]
    fn update(&mut self, bundle: Bundle) -> bool {
        let node = &self.nodes[bundle];
        let (mut for_register, mut for_stack) = (node.for_register, node.for_stack);
        for &(other, weight) in &node.links {
            match self.nodes[other].leaning {
                Leaning::Register => for_register = for_register.saturating_add(weight),
                Leaning::Stack => for_stack = for_stack.saturating_add(weight),
                Leaning::Neither => {}
            }
        }
        let leaning = if for_stack >= for_register.saturating_add(self.threshold) {
            Leaning::Stack
        } else if for_register >= for_stack.saturating_add(self.threshold) {
            Leaning::Register
        } else {
            Leaning::Neither
        };
        let before = std::mem::replace(&mut self.nodes[bundle].leaning, leaning);
        if (before == Leaning::Register) == (leaning == Leaning::Register) {
            return false;
        }
        for link in 0..self.nodes[bundle].links.len() {
            let other = self.nodes[bundle].links[link].0;
            if self.nodes[other].leaning != leaning {
                self.make_pending(other);
            }
        }
        true
    }

    pub fn is_in_register(&self, bundle: Bundle) -> bool {
        self.nodes[bundle].leaning == Leaning::Register
    }

    pub fn has_any_in_register(&self) -> bool {
        self.active.iter().any(|&bundle| self.is_in_register(bundle))
    }

    pub fn in_register(&self) -> FixedBitSet {
        self.active.iter().copied().filter(|&bundle| self.is_in_register(bundle)).collect()
    }
}
