//! Moving the instructions with which both ways of a test start to before the test.

use lanescope_mir::{BlockId, Function, Inst, InstId, Reg, RegFlags, RegOperand};
use lanescope_target::Pack;

use super::flow::code;
use super::likeness::{is_same, stand_for};
use super::reason::BranchFolding;
use super::{Changed, Folder};

impl Folder<'_, '_> {
    pub fn hoist_heads(&mut self) -> Changed {
        let mut changed = false;
        for block in self.function.blocks().to_vec() {
            changed |= self.hoist_into(block)?;
        }
        Ok(changed)
    }

    fn hoist_into(&mut self, block: BlockId) -> Changed {
        let Some(ways) = self.private_ways(block) else { return Ok(false) };
        let Some(anchor) = anchor(self.function, block) else { return Ok(false) };
        let function = &*self.function;
        let crossed = effects_from(function, anchor);
        let heads = code(function, ways[0]).zip(code(function, ways[1]));
        let pairs: Vec<_> =
            heads.take_while(|&(a, b)| self.are_twins(a, b) && self.can_cross(&function[a], &crossed)).collect();
        let Some(&(first, _)) = pairs.first() else { return Ok(false) };

        let target = &self.machine.target;
        let is_read_later =
            |own: &RegOperand| crossed.iter().any(|other| other.is_use() && overlap(target, own, other));
        for &(kept, dropped) in &pairs {
            stand_for(self.function, kept, dropped, &mut Vec::new());
            self.function.edit(kept, |inst| inst.set_flags(RegFlags::KILL, false, is_read_later));
            [kept, dropped].into_iter().for_each(|id| forget_overwritten_locations(self.function, id));
            self.function.remove(dropped);
            self.function.move_to(kept, self.function.before(anchor));
        }
        ways.into_iter().for_each(|way| self.recompute_live_ins(way));
        self.decide(first, BranchFolding::Hoisted { into: block, from: ways, count: pairs.len() })
    }

    /// The two blocks that a test chooses between, if nothing else leads to them.
    fn private_ways(&self, block: BlockId) -> Option<[BlockId; 2]> {
        let is_private = |way: BlockId| {
            self.function[way].predecessors() == [block]
                && way != block
                && !self.is_entry(way)
                && !self.function[way].is_landing_pad()
        };
        let mut successors = self.function[block].successors();
        if successors.len() != 2 || !successors.all(is_private) {
            return None;
        }
        let exit = self.exit(block)?;
        let ways = [exit.taken?, self.otherwise(block, &exit)?];
        (ways[0] != ways[1]).then_some(ways)
    }

    /// As in `llc`, the two must also agree on what dies.
    fn are_twins(&self, a: InstId, b: InstId) -> bool {
        let function = &*self.function;
        let deaths = |id: InstId| function[id].regs().map(|operand| operand.flags & (RegFlags::KILL | RegFlags::DEAD));
        is_same(&function[a], &function[b])
            && deaths(a).eq(deaths(b))
            && [a, b].into_iter().all(|id| !function.is_bundled(id) && function[id].is_movable(&function.frame))
    }

    /// Whether `inst` can move up past instructions that have the operands `crossed`.
    fn can_cross(&self, inst: &Inst, crossed: &[RegOperand]) -> bool {
        let (machine, target) = (self.machine, &self.machine.target);
        // Overwriting a result that nothing reads is harmless if the crossed code then writes its own.
        let conflict = |own: &RegOperand, other: &RegOperand| {
            overlap(target, own, other) && if other.is_def() { !own.is_dead() } else { own.is_def() }
        };
        inst.masks().next().is_none()
            && machine.call_frame_edge(inst).is_none()
            && !machine.hooks.is_predicated(target, inst)
            && inst.regs().all(|own| !own.reg.is_virt() && !crossed.iter().any(|other| conflict(own, other)))
    }
}

fn overlap(pack: &Pack, a: &RegOperand, b: &RegOperand) -> bool {
    a.reg.phys().zip(b.reg.phys()).is_some_and(|(a, b)| pack.overlap(a, b))
}

/// The instruction before which hoisted code goes: the test, or the comparison that feeds it, so that the two stay
/// together.
fn anchor(function: &Function, block: BlockId) -> Option<InstId> {
    let test = function.terminators(block).next()?;
    if !function[test].all_defs_are_dead() {
        return None;
    }
    let feeds = |def: &RegOperand| function[test].uses().any(|source| overlap(&function.target, def, source));
    let is_comparison = |&id: &InstId| function[id].masks().next().is_none() && function[id].defs().any(feeds);
    match function.preceding(test).find(|&id| !function[id].is_debug()).filter(is_comparison) {
        Some(comparison) => {
            (function[comparison].is_movable(&function.frame) && !function.is_bundled(comparison)).then_some(comparison)
        }
        None => Some(test),
    }
}

/// The operands from `anchor` to the end of its block, less the reads of what `anchor` itself has just written.
fn effects_from(function: &Function, anchor: InstId) -> Vec<RegOperand> {
    let is_fed = |operand: &RegOperand| operand.is_use() && function[anchor].defs().any(|def| def.reg == operand.reg);
    let later = function.following(anchor).map(|id| &function[id]).filter(|inst| !inst.is_debug()).flat_map(Inst::regs);
    function[anchor].regs().chain(later.filter(|operand| !is_fed(operand))).copied().collect()
}

/// The debug instructions above `id` are about to find its results in the registers that they name.
fn forget_overwritten_locations(function: &mut Function, id: InstId) {
    let (target, results) = (function.target.clone(), function[id].defs().copied().collect::<Vec<_>>());
    for debug in function.preceding(id).collect::<Vec<_>>() {
        function.edit(debug, |inst| {
            let stale =
                inst.regs_mut().filter(|operand| results.iter().any(|result| overlap(&target, operand, result)));
            stale.for_each(|operand| operand.reg = Reg::None);
        });
    }
}
