//! The walk up a block.
//!
//! ```text
//! $x8 = ADDXri $x1, 1, 0      writes $x0
//! STRXui $x8, $x2, 0          reads $x0
//! $x0 = COPY killed $x8       goes
//! ```

use lanescope_machine::Move;
use lanescope_mir::{BlockId, Function, InstFlags, InstId, Reg, RegFlags, RegOperand};
use lanescope_pass::{Context, Progress};

use super::reason::CopyPropagation;
use super::rules::{Rules, is_renamable};

/// A copy that ends its source's life, on the way up to the instruction that began it. No two share a register unit.
struct Pending {
    id: InstId,
    copy: Move,
    /// The instructions in between that read the source, debug instructions aside.
    readers: Vec<InstId>,
}

pub fn propagate(function: &mut Function, block: BlockId, rules: &Rules, context: &mut Context) -> Progress {
    let mut pending: Vec<Pending> = Vec::new();
    for id in function.insts(block).rev().filter(|&id| !function[id].is_debug()).collect::<Vec<_>>() {
        let candidate = last_use_copy(function, id, rules);
        if candidate.is_none() && !function.is_bundled(id) {
            for index in 0..function[id].operands.len() {
                let Some(found) = pending.iter().position(|pending| pending.can_start_at(function, id, index, rules))
                else {
                    continue;
                };
                let decision = pending.swap_remove(found).start_at(function, id, index, rules);
                context.decide(id, || decision)?;
            }
        }
        pending.retain_mut(|pending| pending.passes(function, id, candidate.is_none(), rules));
        pending.extend(candidate.map(|copy| Pending { id, copy, readers: Vec::new() }));
    }
    Ok(())
}

fn last_use_copy(function: &Function, id: InstId, rules: &Rules) -> Option<Move> {
    let (inst, copy) = (&function[id], rules.copy(function, id)?);
    let source = inst.reg(copy.form.source);
    let is_plain =
        inst.explicit_operand_count() == inst.operands.len() && !inst.flags.intersects(InstFlags::FRAME_CODE);
    let ends_source = source.is_kill() && is_renamable(inst, source);
    (is_plain && ends_source && !rules.involves_reserved(copy) && rules.reader_of_zeroes(function, id, copy).is_none())
        .then_some(copy)
}

impl Pending {
    /// Whether the copy could still be done away with above `id`.
    fn passes(&mut self, function: &Function, id: InstId, may_follow: bool, rules: &Rules) -> bool {
        let (inst, Move { to, from, .. }) = (&function[id], self.copy);
        if inst.masks().any(|mask| mask.clobbers(&function.target, to) || mask.clobbers(&function.target, from)) {
            return false;
        }
        for (index, operand) in inst.indexed_regs().filter(|(_, operand)| operand.is_def() || !operand.is_undef()) {
            if rules.touches(operand, to) {
                return false;
            }
            if rules.touches(operand, from) {
                let is_plain_read = operand.is_use() && operand.is(from) && may_follow && !function.is_bundled(id);
                if !is_plain_read || !self.suits(function, id, index, rules) {
                    return false;
                }
                if self.readers.last() != Some(&id) {
                    self.readers.push(id);
                }
            }
        }
        true
    }

    /// Whether an operand could name the copy's destination.
    fn suits(&self, function: &Function, id: InstId, index: usize, rules: &Rules) -> bool {
        let inst = &function[id];
        rules.is_free(inst, inst.reg(index))
            && rules.class_admits(inst, index, self.copy.to) == Some(true)
            && rules.can_encode_with(inst, index, self.copy.to)
    }

    /// Another copy may have renamed an operand of `reader` since it was passed.
    fn still_suits(&self, function: &Function, reader: InstId, rules: &Rules) -> bool {
        let mut reads = function[reader].indexed_regs().filter(|(_, operand)| operand.is(self.copy.from));
        reads.all(|(index, _)| rules.can_encode_with(&function[reader], index, self.copy.to))
    }

    fn can_start_at(&self, function: &Function, id: InstId, index: usize, rules: &Rules) -> bool {
        let inst = &function[id];
        let is_result =
            |def: &RegOperand| def.is_def() && def.is(self.copy.from) && !def.is_undef() && !def.is_early_clobber();
        // Two results in one register, like the halves of ARM's `umull`, would be unpredictable.
        inst.reg_at(index).is_some_and(is_result)
            && self.suits(function, id, index, rules)
            && !inst.defs().any(|def| rules.touches(def, self.copy.to))
            && self.readers.iter().all(|&reader| self.still_suits(function, reader, rules))
    }

    fn start_at(self, function: &mut Function, id: InstId, index: usize, rules: &Rules) -> CopyPropagation {
        let Move { to, from, .. } = self.copy;
        let stays_renamable = is_renamable(&function[self.id], function[self.id].reg(0));
        let rename = |operand: &mut RegOperand| {
            operand.reg = to.into();
            operand.flags.set(RegFlags::RENAMABLE, stays_renamable);
        };
        function.edit(id, |inst| rename(inst.reg_mut(index)));
        for &reader in &self.readers {
            function.edit(reader, |inst| inst.regs_mut().filter(|operand| operand.is(from)).for_each(rename));
        }
        let between = function.following(id).take_while(|&id| id != self.id);
        for debug in between.filter(|&id| function[id].is_debug()).collect::<Vec<_>>() {
            function.edit(debug, |inst| {
                for operand in
                    inst.regs_mut().filter(|operand| rules.touches(operand, from) || rules.touches(operand, to))
                {
                    operand.reg = if operand.is(from) { to.into() } else { Reg::None };
                }
            });
        }
        function.remove(self.id);
        CopyPropagation::WrittenDirectly { to, from, readers: self.readers.len() }
    }
}
