//! The kills and dead defs of physical registers, which before allocation live within a block or are listed as live-ins.
//!
//! Where a register is written whole and read in part, or the reverse, implicit operands say so, as in `LiveVariables`:
//!
//! ```text
//! dead $eax = MOV32ri 1, implicit-def $al
//! %0 = COPY killed $al
//! ```

use std::collections::BTreeMap;

use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, InstId, RegFlags, RegMask, RegOperand};
use lanescope_target::{Pack, PhysReg};
use smallvec::SmallVec;

/// An instruction, after its distance from the top of the block.
type Place = (usize, InstId);

/// The last write to all of a register, and the last read of all of it since.
#[derive(Clone, Copy, Default)]
struct History {
    write: Option<Place>,
    read: Option<Place>,
}

struct Walk<'a> {
    function: &'a mut Function,
    pack: &'a Pack,
    histories: BTreeMap<PhysReg, History>,
}

pub(super) fn mark(function: &mut Function, machine: &Machine, block: BlockId) {
    let pack = &machine.target;
    let tracked = |operand: &RegOperand| operand.reg.phys().filter(|&reg| !machine.is_reserved(reg));
    let mut walk = Walk { function, pack, histories: BTreeMap::new() };
    let matters = |&(_, id): &Place| {
        let inst = &walk.function[id];
        !inst.is_debug() && (inst.regs().any(|operand| tracked(operand).is_some()) || inst.masks().next().is_some())
    };
    for place @ (_, id) in walk.function.insts(block).enumerate().filter(matters).collect::<Vec<_>>() {
        let inst = &walk.function[id];
        let read: SmallVec<[_; 4]> = inst.uses().filter(|operand| operand.reads()).filter_map(tracked).collect();
        let written: SmallVec<[_; 4]> = inst.defs().filter_map(tracked).collect();
        let masks: SmallVec<[_; 1]> = inst.masks().cloned().collect();
        for index in 0..inst.operands.len() {
            if let Some(operand) = walk.function[id].reg_at(index).filter(|operand| tracked(operand).is_some()) {
                walk.function.set_operand_flags(id, index, operand.flags - RegFlags::KILL - RegFlags::DEAD);
            }
        }
        read.into_iter().for_each(|reg| walk.read(reg, place));
        masks.iter().for_each(|mask| walk.clobber(mask));
        written.iter().for_each(|&reg| walk.end_with_parts(reg));
        for part in written.into_iter().flat_map(|reg| with_parts(pack, reg)) {
            walk.histories.insert(part, History { write: Some(place), read: None });
        }
    }

    let successors = walk.function[block].successors().map(|to| &walk.function[to]).filter(|to| !to.is_landing_pad());
    let live_out: Vec<_> = successors.flat_map(|to| &to.live_ins).map(|&(reg, _)| reg).collect();
    for reg in walk.histories.keys().copied().collect::<Vec<_>>() {
        if !live_out.iter().any(|&live| pack.overlap(live, reg)) {
            walk.end_with_parts(reg);
        }
    }
}

fn parts(pack: &Pack, reg: PhysReg) -> impl Iterator<Item = PhysReg> + Clone {
    pack.sub_regs(reg).iter().map(|&(_, part)| part)
}

fn with_parts(pack: &Pack, reg: PhysReg) -> impl Iterator<Item = PhysReg> {
    [reg].into_iter().chain(parts(pack, reg))
}

impl Walk<'_> {
    fn history(&self, reg: PhysReg) -> History {
        self.histories.get(&reg).copied().unwrap_or_default()
    }

    fn read(&mut self, reg: PhysReg, place: Place) {
        let history = self.history(reg);
        if history.read.is_none() {
            // A part that is written by the block's first instruction does not count, as in llc.
            let written_parts = parts(self.pack, reg).filter_map(|part| self.history(part).write);
            if let Some((_, writer)) = history.write.or(written_parts.filter(|&(distance, _)| distance > 0).max()) {
                self.name_as_result(writer, reg);
            }
        }
        with_parts(self.pack, reg).for_each(|part| self.histories.entry(part).or_default().read = Some(place));
    }

    fn name_as_result(&mut self, writer: InstId, reg: PhysReg) {
        if !self.function[writer].defs().any(|def| def.is(reg)) {
            self.function
                .edit(writer, |inst| inst.operands.push(RegOperand::write(reg).with(RegFlags::IMPLICIT).into()));
        }
    }

    fn clobber(&mut self, mask: &RegMask) {
        let lost: Vec<_> = self.histories.keys().copied().filter(|&reg| mask.clobbers(self.pack, reg)).collect();
        for &reg in &lost {
            if !lost.iter().any(|&other| other != reg && self.pack.includes(other, reg)) {
                self.end(reg);
            }
        }
    }

    fn end_with_parts(&mut self, reg: PhysReg) {
        with_parts(self.pack, reg).for_each(|part| self.end(part));
    }

    /// The parts of `reg` that nothing has written since `reg` was, with their last reads.
    fn reads_of_parts(&self, reg: PhysReg) -> SmallVec<[(PhysReg, Place); 4]> {
        let whole = self.history(reg).write;
        let intact =
            parts(self.pack, reg).filter(|&part| self.history(part).write.is_none_or(|own| Some(own) == whole));
        intact.filter_map(|part| Some((part, self.history(part).read?))).collect()
    }

    /// Whether `id` has `flag` on a wider register than `reg` and does not name `reg` itself, so that nothing is to add.
    fn is_covered(&self, id: InstId, reg: PhysReg, flag: RegFlags) -> bool {
        let mut flagged = self.function[id].regs().filter(|operand| operand.flags.contains(flag));
        flagged.any(|operand| operand.reg.phys().is_some_and(|wider| self.pack.includes(wider, reg)))
            && !self.function[id].regs().any(|operand| operand.is(reg))
    }

    /// Marks where the present value of `reg` is last needed.
    fn end(&mut self, reg: PhysReg) {
        let (pack, history) = (self.pack, self.history(reg));
        if history.read.is_none() && history.write.is_none() {
            return;
        }
        let read_parts = self.reads_of_parts(reg);
        if let Some(read) = history.read {
            let (_, last) = read_parts.iter().map(|&(_, place)| place).fold(read, Ord::max);
            if !self.is_covered(last, reg, RegFlags::KILL) {
                self.function.edit(last, |inst| inst.add_kill(pack, reg));
            }
        } else if let Some((_, writer)) = history.write {
            if !self.is_covered(writer, reg, RegFlags::DEAD) {
                self.function.edit(writer, |inst| inst.add_dead(pack, reg));
            }
            for (at, &(part, read)) in read_parts.iter().enumerate() {
                if !read_parts[..at].iter().any(|&(wider, _)| pack.includes(wider, part)) {
                    self.name_as_result(writer, part);
                    let (_, last) = self.reads_of_parts(part).into_iter().map(|(_, place)| place).fold(read, Ord::max);
                    self.function.edit(last, |inst| inst.add_kill(pack, part));
                }
            }
        }
    }
}
