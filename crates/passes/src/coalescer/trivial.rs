//! Copies that can go without a join: nothing reads them, they copy nothing, or they copy a register to itself.

use lanescope_mir::{Inst, InstId, RegFlags, VReg};
use lanescope_pass::{Halt, Removal};
use lanescope_target::Opcode;

use super::pair::Pair;
use super::reason::Coalescing;
use super::{Coalescer, Verdict};

impl Coalescer<'_, '_> {
    pub(super) fn remove_trivial(&mut self, id: InstId, pair: &Pair) -> Result<Option<Verdict>, Halt> {
        let (source, destination) = (pair.source.vreg, pair.destination.vreg);
        let live = self.liveness[source].lanes_at(self.liveness.slots.of(id));
        if self.function[id].all_defs_are_dead() {
            self.liveness.remove(self.function, id);
            self.context.decide(id, || Removal::DeadCode { reg: destination.into() })?;
            self.prune(destination)?;
            self.prune(source)?;
        } else if !live.overlaps(self.function.target.lanes(pair.moved.source.sub)) {
            self.remove_undefined(id, destination);
            self.settle(source);
            self.context.decide(id, || Coalescing::CopiesNothing { source: source.into() })?;
            return Ok(Some(Verdict::Stays));
        } else if source == destination {
            self.liveness.remove(self.function, id);
            self.settle(source);
            self.context.decide(id, || Coalescing::CopiesItself { reg: source.into() })?;
        } else {
            return Ok(None);
        }
        Ok(Some(Verdict::Removed))
    }

    /// The copy must stay, as an `IMPLICIT_DEF`, if it is the only def on some path to a reader.
    fn remove_undefined(&mut self, id: InstId, destination: VReg) {
        let (range, slots) = (&self.liveness[destination].main, &self.liveness.slots);
        let seen = range.at(slots.of(id));
        let is_update = seen.incoming.is_some() && self.function[id].reg(0).reads();
        let next_def = seen.end.filter(|&end| {
            !end.is_block() && range.is_live_at(end) && slots.block_at(end) == self.function.block_of(id)
        });
        if !is_update && next_def.is_none() {
            let placeholder =
                Inst::new(&self.machine.target, Opcode::IMPLICIT_DEF, [self.function[id].operands[0].clone()]);
            self.function.edit(id, |inst| *inst = placeholder.located_at(inst));
            return self.settle(destination);
        }
        let end = next_def.filter(|_| !is_update);
        let readers = self
            .function
            .users(destination)
            .filter(|&user| end.is_some_and(|end| slots.of(id) < slots.of(user) && slots.of(user) < end));
        for reader in readers.collect::<Vec<_>>() {
            self.function.edit(reader, |inst| {
                inst.set_flags(RegFlags::UNDEF, true, |operand| operand.is(destination) && operand.reads())
            });
        }
        self.liveness.remove(self.function, id);
        self.settle(destination);
    }
}
