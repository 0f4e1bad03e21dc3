//! The ranges that wait for a register, and how far each has come.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use lanescope_analysis::LiveEditor;
use lanescope_mir::VReg;

/// The distance between two instructions in slot numbers.
pub(crate) const INSTRUCTION_DISTANCE: u32 = 16;

/// What may still be done with a range. It only ever moves down this list, which is why allocation ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    #[default]
    New,
    /// It may take a free register, or evict.
    Assign,
    /// It has waited for the others, and may now be split.
    Split,
    /// An earlier split left it no smaller, so the next must.
    SplitSmaller,
    Spill,
    /// It is what a spill left around one instruction.
    Done,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum QueueOrder {
    /// That of LLVM's `DefaultPriorityAdvisor`.
    LargestFirst,
    HeaviestFirst,
}

pub(crate) struct Queue {
    order: QueueOrder,
    waiting: BinaryHeap<Entry>,
    stages: SecondaryMap<VReg, Stage>,
    /// The highest register that has been given a stage.
    newest: Option<VReg>,
}

/// Ordered by its key alone. Equal weights then leave the heap as they leave `llc`'s, which is built the same way.
#[derive(Eq)]
struct Entry {
    key: u64,
    vreg: VReg,
}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key.cmp(&other.key)
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Queue {
    pub fn new(order: QueueOrder) -> Self {
        Self { order, waiting: BinaryHeap::new(), stages: SecondaryMap::new(), newest: None }
    }

    pub fn stage(&self, vreg: VReg) -> Stage {
        self.stages[vreg]
    }

    pub fn set_stage(&mut self, vreg: VReg, stage: Stage) {
        self.stages[vreg] = stage;
        self.newest = self.newest.max(Some(vreg));
    }

    /// Sets the stage of a range that has none yet.
    pub fn start_at(&mut self, vreg: VReg, stage: Stage) {
        self.set_stage(vreg, if self.stages[vreg] == Stage::New { stage } else { self.stages[vreg] });
    }

    /// A range that has fallen apart is much smaller, so its parts start afresh. Says whether it had started at all.
    pub fn restart(&mut self, whole: VReg, part: VReg) -> bool {
        let is_known = Some(whole) <= self.newest;
        if is_known {
            self.set_stage(whole, Stage::Assign);
            self.set_stage(part, Stage::Assign);
        }
        is_known
    }

    /// The greater key goes first.
    pub fn key(&mut self, code: &LiveEditor, vreg: VReg, weight: f32, has_preference: bool) -> u64 {
        self.start_at(vreg, Stage::Assign);
        let (priority, tie_break) = match self.order {
            // Weights are never negative, so their bits sort as they do.
            QueueOrder::HeaviestFirst => (weight.to_bits(), 0),
            QueueOrder::LargestFirst => (priority(code, vreg, self.stages[vreg], has_preference), !vreg.as_u32()),
        };
        u64::from(priority) << 32 | u64::from(tie_break)
    }

    pub fn push(&mut self, key: u64, vreg: VReg) {
        self.waiting.push(Entry { key, vreg });
    }

    pub fn pop(&mut self) -> Option<VReg> {
        self.waiting.pop().map(|entry| entry.vreg)
    }
}

/// From the top bit down: not waiting to be split, hinted, global and the class's priority in the target's order, and
/// the size. Ranges within one block go in the order of the code instead, which colours a block without waste.
fn priority(code: &LiveEditor, vreg: VReg, stage: Stage, has_preference: bool) -> u32 {
    let (machine, slots, range) = (code.machine(), code.slots(), &code[vreg].main);
    let size = range.size(slots);
    if stage == Stage::Split {
        return size;
    }
    let class = code.function().class(vreg);
    let info = machine.target.class(class);
    let is_giant = (size / INSTRUCTION_DISTANCE) as usize > 2 * machine.allocation_order(class).len();
    let is_local = stage == Stage::Assign && !info.global_priority && !is_giant && range.is_local(slots);
    let measure = if is_local {
        (slots.number(slots.function_end()) - slots.number(range.segments[0].start.base())) / 4
    } else {
        size
    };
    let (global, own) = (u32::from(!is_local), u32::from(info.allocation_priority));
    let rank = if machine.target.variant().class_priority_first { own << 1 | global } else { global << 5 | own };
    1 << 31 | u32::from(has_preference) << 30 | rank << 24 | measure.min((1 << 24) - 1)
}
