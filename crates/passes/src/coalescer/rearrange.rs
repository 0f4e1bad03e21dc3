//! Three ways to be rid of a whole copy `B = COPY A` whose ends cannot be joined.

use lanescope_analysis::{JoinPair, LiveRange, Slot, ValueId};
use lanescope_mir::{BlockId, Inst, InstId, RegOperand, VReg};
use lanescope_pass::Halt;

use super::Coalescer;
use super::reason::Coalescing;

/// `destination = COPY source`, reading `value`.
#[derive(Clone, Copy)]
struct Copy {
    id: InstId,
    slot: Slot,
    source: VReg,
    destination: VReg,
    value: ValueId,
}

impl Coalescer<'_, '_> {
    pub(super) fn rearrange(&mut self, id: InstId, pair: &JoinPair) -> Result<bool, Halt> {
        let (source, destination, slot) = (pair.source.vreg, pair.destination.vreg, self.code.slots().of(id));
        if !self.code[id].is_full_copy() || !self.code[id].reg(1).reads() {
            return Ok(false);
        }
        let Some(value) = self.code[source].main.value_at(slot) else { return Ok(false) };
        let copy = Copy { id, slot, source, destination, value };
        let Some(reason) =
            self.keep_original(copy).or_else(|| self.commute_def(copy)).or_else(|| self.move_to_predecessor(copy))
        else {
            return Ok(false);
        };
        self.code.remove(id);
        self.recompute(destination);
        self.code.shrink_and_separate(destination);
        // Otherwise the source keeps its values, and with them the lanes that it has live without a def.
        if matches!(reason, Coalescing::DefCommuted { .. }) {
            self.recompute(source);
        }
        self.code.shrink_and_separate(source);
        self.context.decide(id, || reason)?;
        Ok(true)
    }

    fn ranges(&self, copy: Copy) -> (&LiveRange, &LiveRange) {
        (&self.code[copy.source].main, &self.code[copy.destination].main)
    }

    /// The def of a value of the source, if it is `source = COPY destination`.
    fn reverse_copy(&self, copy: Copy, value: ValueId) -> Option<InstId> {
        let id = self.code.slots().inst_at(self.ranges(copy).0.defs[value])?;
        let inst = &self.code[id];
        (inst.is_full_copy()
            && inst.reg(1).is(copy.destination)
            && inst.reg(1).reads()
            && !self.code.function().is_bundled(id))
        .then_some(id)
    }

    /// `A = COPY B; …; B = COPY A` with no def of `B` between: `B` still has the value.
    fn keep_original(&self, copy: Copy) -> Option<Coalescing> {
        let reverse = self.code.slots().of(self.reverse_copy(copy, copy.value)?);
        let [held, next, ..] = self.ranges(copy).1.segments_from(reverse) else { return None };
        let ends_just_above =
            !held.end.is_block() && self.code.slots().block_at(held.end) == self.code.function().block_of(copy.id);
        (ends_just_above && next.start == copy.slot.register())
            .then_some(Coalescing::CopiedBack { source: copy.source, destination: copy.destination })
    }

    /// `A = OP A, killed B; …; B = COPY A` becomes `B = OP B, A`, and the readers of that value of `A` read `B`.
    fn commute_def(&mut self, copy: Copy) -> Option<Coalescing> {
        let (function, slots) = (self.code.function(), self.code.slots());
        let (source, destination) = self.ranges(copy);
        let def = slots.inst_at(source.defs[copy.value]).filter(|&def| !function.is_bundled(def))?;
        let inst = &function[def];
        let tied =
            inst.defs().find(|result| result.is(copy.source)).filter(|result| result.sub.is_whole())?.tied?.into();
        let (other, _) = inst
            .indexed_regs()
            .find(|(_, operand)| operand.is(copy.destination) && operand.is_use() && operand.sub.is_whole())?;
        if !destination.at(slots.of(def)).killed {
            return None;
        }
        let commuted = self.machine.commuted(inst, tied, other)?;

        let copied = destination.value_at(copy.slot.register());
        let meets_other_value =
            source.overlaps(destination).any(|(own, other)| own.value == copy.value && Some(other.value) != copied);
        let merge_inputs = source
            .values()
            .filter(|(_, def)| def.is_block())
            .flat_map(|(_, def)| function[slots.block_at(def)].predecessors());
        let feeds_merge = { merge_inputs }.any(|&from| source.value_before(slots.end(from)) == Some(copy.value));
        let readers: Vec<_> =
            function.users(copy.source).filter(|&id| source.value_at(slots.of(id)) == Some(copy.value)).collect();
        let is_updated = |&id: &InstId| {
            function[id].regs().any(|operand| {
                operand.is(copy.source) && (operand.tied.is_some() || (operand.is_def() && operand.reads()))
            })
        };
        if meets_other_value || readers.iter().any(is_updated) || feeds_merge {
            return None;
        }

        self.code.declare(|function| function.constrain(copy.destination, function.class(copy.source))).then_some(())?;
        self.code.edit(def, |inst| *inst = commuted);
        for reader in readers {
            let reads = |operand: &&mut RegOperand| operand.is(copy.source) && operand.is_use();
            self.code.edit(reader, |inst| {
                inst.regs_mut().filter(reads).for_each(|operand| operand.reg = copy.destination.into())
            });
        }
        Some(Coalescing::DefCommuted { source: copy.source, destination: copy.destination })
    }

    /// In a block with two predecessors, one of which ends with `A = COPY B`, the copy is needed only from the other.
    fn move_to_predecessor(&mut self, copy: Copy) -> Option<Coalescing> {
        let (function, slots) = (self.code.function(), self.code.slots());
        let (source, destination) = self.ranges(copy);
        let block = function.block_of(copy.id);
        let is_plain_join = function[block].predecessors().len() == 2
            && !function[block].is_landing_pad()
            && !function[block].is_asm_goto_target();
        if !is_plain_join
            || source.defs[copy.value] != slots.start(block)
            || destination.overlaps_span(slots.start(block), copy.slot.early())
        {
            return None;
        }
        let already_equal = |from: BlockId| {
            let reverse = source
                .value_before(slots.end(from))
                .and_then(|value| self.reverse_copy(copy, value))
                .filter(|&id| function.block_of(id) == from);
            reverse.is_some_and(|id| !destination.values().any(|(_, def)| slots.of(id) < def && def < slots.end(from)))
        };
        let needing: Vec<_> =
            function[block].predecessors().iter().copied().filter(|&from| !already_equal(from)).collect();
        match *needing {
            [] => {}
            // With one successor, it cannot run more often than the block does.
            [from] if function[from].edges().len() == 1 && source.value_before(slots.end(from)).is_some() => {
                let position = function.before_terminators(from);
                let is_in_the_way = |id: InstId| {
                    destination.overlaps_span(slots.of(id), slots.end(from))
                        || source.at(slots.of(id)).defined.is_some()
                };
                if function.terminators(from).any(is_in_the_way) {
                    return None;
                }
                let moved =
                    Inst::copy(&function.target, RegOperand::write(copy.destination), RegOperand::read(copy.source))
                        .located_at(&function[copy.id]);
                self.code.insert(position, moved);
            }
            _ => return None,
        }
        Some(Coalescing::CopyMovedToPredecessor {
            source: copy.source,
            destination: copy.destination,
            block: needing.first().copied(),
        })
    }
}
