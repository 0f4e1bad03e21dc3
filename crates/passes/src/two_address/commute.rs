//! Chooses which source of a commutable instruction its result overwrites.

use lanescope_machine::Machine;
use lanescope_mir::{Function, InstId, Reg};

use super::reason::{CommuteReason, TwoAddress};
use super::ties::Tie;
use super::tracker::{Tracker, dies_at, kills};

/// How many copies back to look for a loop-carried value.
const CYCLE_LENGTH: usize = 3;

/// Returns the swaps that it has made.
pub(super) fn choose_source(
    function: &mut Function,
    machine: &Machine,
    tracker: &mut Tracker,
    id: InstId,
    tie: Tie,
) -> Vec<TwoAddress> {
    let result = function[id].reg(tie.result).reg;
    let mut tied_dies = dies_at(function, id, function[id].reg(tie.source).reg, true);
    let mut swaps = Vec::new();
    for index in (0..function[id].operands.len()).filter(|&index| index != tie.source) {
        let Some(swapped) = machine.commuted(&function[id], tie.source, index) else { continue };
        let (tied, other) = (function[id].reg(tie.source).reg, function[id].reg(index).reg);
        let other_dies = dies_at(function, id, other, false);
        let because = match other_dies && !tied_dies {
            true => Some(CommuteReason::OtherDiesHere),
            false => Choice { function, machine, tracker, id, result, tied, other }.preference(),
        };
        let Some(because) = because else { continue };
        function.edit(id, |inst| *inst = swapped);
        tracker.origin(other).inspect(|&origin| tracker.inherit(result, origin.into()));
        tied_dies = other_dies;
        swaps.push(TwoAddress::Commuted { tied, other, because });
    }
    swaps
}

struct Choice<'a> {
    function: &'a Function,
    machine: &'a Machine,
    tracker: &'a Tracker,
    id: InstId,
    result: Reg,
    tied: Reg,
    other: Reg,
}

/// A register's past in this block.
struct History {
    /// The step of its last def; 0 if it came from outside.
    defined_at: usize,
    read_since: bool,
}

impl Choice<'_> {
    /// Why `other` is the better source to overwrite when either would do.
    fn preference(&self) -> Option<CommuteReason> {
        if !kills(&self.function[self.id], self.other) {
            return None;
        }
        // A source is good if it comes from the register that the result goes to, and bad if it comes from another.
        let destination = self.tracker.destination(self.result);
        let merit = |source| match self.tracker.origin(source).zip(destination) {
            Some((from, to)) if self.function.target.overlap(from, to) => 1,
            Some(_) => -1,
            None => 0,
        };
        if merit(self.other) != merit(self.tied) {
            return (merit(self.other) > merit(self.tied)).then_some(CommuteReason::SuitsPhysicalRegisters);
        }
        let (tied, other) = (self.history(self.tied), self.history(self.other));
        if other.read_since {
            None
        } else if tied.read_since {
            Some(CommuteReason::TiedIsReadEarlier)
        } else if self.is_copied_from_result(self.other) {
            Some(CommuteReason::ClosesCopyCycle)
        } else if self.is_copied_from_result(self.tied) {
            None
        } else if let Some(is_preferred) = self.machine.hooks.prefers_commuting(self.function, self.id) {
            is_preferred.then_some(CommuteReason::TargetPrefers)
        } else {
            (tied.defined_at > 0 && other.defined_at > tied.defined_at).then_some(CommuteReason::OtherIsYounger)
        }
    }

    fn history(&self, reg: Reg) -> History {
        let operands = || reg.virt().into_iter().flat_map(|vreg| self.function.operands_of(vreg));
        let steps = |defs: bool| {
            operands()
                .filter(move |(.., operand)| operand.is_def() == defs)
                .filter_map(|(id, ..)| self.tracker.step_of(id))
        };
        let (defined_at, first_read) = (steps(true).max().unwrap_or(0), steps(false).min());
        History { defined_at, read_since: first_read > Some(defined_at) && first_read < self.tracker.step_of(self.id) }
    }

    fn is_copied_from_result(&self, reg: Reg) -> bool {
        let copied_from = |reg: &Reg| {
            let mut defs = self
                .function
                .defs_of(reg.virt()?)
                .map(|(id, ..)| id)
                .filter(|&id| self.function.block_of(id) == self.tracker.block);
            let def = defs.next().filter(|&first| defs.all(|id| id == first))?;
            Some(&self.function[def]).filter(|inst| inst.is_copy()).map(|copy| copy.reg(1).reg)
        };
        std::iter::successors(Some(reg), copied_from).skip(1).take(CYCLE_LENGTH).any(|source| source == self.result)
    }
}
