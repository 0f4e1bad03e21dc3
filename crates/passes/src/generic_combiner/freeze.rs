//! Drops a freeze that has nothing to do, and moves one up through a shuffle, towards where the poison comes from.
//!
//! An undefined element of a mask is poison that the shuffle itself creates, so no freeze above it would do.

use lanescope_mir::{InstId, RegFlags, VReg};
use lanescope_pass::{Halt, Progress};
use lanescope_target::Opcode;

use super::reason::Combine;
use super::{Combiner, vreg_at};

impl Combiner<'_, '_> {
    pub(super) fn combine_freeze(&mut self, id: InstId) -> Progress {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            let Some((result, source)) = self.frozen_by(id) else { continue };
            if self.facts.is_guaranteed(source) {
                self.drop_freeze(id, result, source)?;
            } else {
                pending.extend(self.move_above_shuffle(id, result, source)?);
            }
        }
        Ok(())
    }

    /// The result and the source of a freeze that is well formed.
    fn frozen_by(&self, id: InstId) -> Option<(VReg, VReg)> {
        let (result, source) = (vreg_at(&self.function[id], 0)?, vreg_at(&self.function[id], 1)?);
        let is_sound = result != source && self.facts.def(result) == Some(id) && !self.function[id].reg(1).is_undef();
        (is_sound && self.function[result].ty == self.function[source].ty).then_some((result, source))
    }

    fn drop_freeze(&mut self, id: InstId, result: VReg, source: VReg) -> Progress {
        if self.function[result].kind == self.function[source].kind {
            self.function.remove(id);
            self.rename(result, source);
        } else {
            let target = &self.context.machine.target;
            self.function.edit(id, |freeze| freeze.set_opcode(target, Opcode::COPY));
        }
        self.context.decide(id, || Combine::FreezeDropped { result, source })
    }

    /// Returns the new freezes.
    fn move_above_shuffle(&mut self, id: InstId, result: VReg, source: VReg) -> Result<Vec<InstId>, Halt> {
        // Another reader of the shuffle would gain nothing, and might lose a fold to the freeze.
        let shuffle =
            if self.function.users(source).count() == 2 { self.def(source, "G_SHUFFLE_VECTOR") } else { None };
        let Some((shuffle, mask)) =
            shuffle.and_then(|id| Some((id, self.function[id].operands.get(3)?.shuffle_mask()?)))
        else {
            return Ok(Vec::new());
        };
        if let Some(element) = mask.iter().position(Option::is_none) {
            self.context.decide(id, || Combine::FreezeHeldByMask { source, element })?;
            return Ok(Vec::new());
        }
        let Some(sources) = self.doubtful_sources(shuffle, mask.into_iter().flatten()) else { return Ok(Vec::new()) };

        let mut freezes = Vec::new();
        for &doubtful in &sources {
            let (freeze, frozen) = self.emit(shuffle, "G_FREEZE", doubtful, &[doubtful]);
            self.function.edit(shuffle, |inst| {
                inst.regs_mut().filter(|operand| operand.is(doubtful)).for_each(|operand| operand.reg = frozen.into())
            });
            freezes.push(freeze);
        }
        self.function.remove(id);
        self.rename(source, result);
        self.facts.learn(self.function, shuffle);
        self.context.decide(shuffle, || Combine::FreezeMoved { result, sources })?;
        Ok(freezes)
    }

    /// The sources from which `mask` takes an element that may be undef or poison. There is at least one.
    fn doubtful_sources(&self, shuffle: InstId, mask: impl Iterator<Item = usize>) -> Option<Vec<VReg>> {
        let known = |index| vreg_at(&self.function[shuffle], index).filter(|&vreg| !self.facts.of(vreg).is_empty());
        let (pair, mut doubtful) = ([known(1)?, known(2)?], Vec::new());
        let length = self.facts.of(pair[0]).len();
        for at in mask {
            let source = *pair.get(at / length)?;
            if !self.facts.of(source).get(at % length)?.is_guaranteed && !doubtful.contains(&source) {
                doubtful.push(source);
            }
        }
        Some(doubtful).filter(|doubtful| !doubtful.is_empty())
    }

    fn rename(&mut self, old: VReg, new: VReg) {
        self.function.edit_operands_of(old, |_, operand| {
            operand.reg = new.into();
            operand.flags -= RegFlags::KILL;
        });
    }
}
