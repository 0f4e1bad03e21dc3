//! Which physical registers are live, worked out backwards from the live-in lists: LLVM's `LivePhysRegs`.
//!
//! The set holds each live register with all its parts. A write removes whatever it overlaps, so the parts that it
//! leaves alone stay: above `$d0 = …`, a live `$q0` on ARM is just `$d1`.

use fixedbitset::FixedBitSet;
use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, InstId, Position};
use lanescope_target::{LaneMask, OpcodeFlags, PhysReg};

pub struct LiveRegisters<'a> {
    machine: &'a Machine,
    live: FixedBitSet,
}

impl<'a> LiveRegisters<'a> {
    /// The registers that are live at `position`, which is not inside a bundle.
    pub fn at(function: &Function, machine: &'a Machine, position: Position) -> Self {
        let mut this = Self { machine, live: FixedBitSet::with_capacity(machine.target.register_count()) };
        let block = position.block;
        for successor in function[block].successors() {
            function[successor].live_ins.iter().for_each(|&(reg, lanes)| this.add_lanes(reg, lanes));
        }
        // A return does not list the registers that the epilogue has restored for the caller.
        let last = function.last_inst(block).into_iter().flat_map(|last| function.bundle(last));
        if last.into_iter().any(|id| function[id].has(OpcodeFlags::RETURN)) {
            machine.saved_registers(function).filter(|saved| saved.is_restored).for_each(|saved| this.add(saved.reg));
        }
        let rest: Vec<_> = std::iter::successors(position.next, |&id| function.next(id)).collect();
        for &head in rest.iter().rev().filter(|&&id| !function[id].is_bundled_with_previous()) {
            this.step_back(function, head);
        }
        this
    }

    /// What the live-in list of `block` should be, given those of its successors.
    pub fn live_ins(function: &Function, machine: &'a Machine, block: BlockId) -> Vec<(PhysReg, LaneMask)> {
        let live = Self::at(function, machine, Position { block, next: function.first_inst(block) });
        live.widest().into_iter().map(|reg| (reg, LaneMask::ALL)).collect()
    }

    /// Whether any part of `reg` is live.
    pub fn overlaps(&self, reg: PhysReg) -> bool {
        self.iter().any(|live| self.machine.target.overlap(live, reg))
    }

    fn iter(&self) -> impl Iterator<Item = PhysReg> + '_ {
        self.live.ones().map(PhysReg::from)
    }

    /// The live registers that are neither reserved nor part of another.
    fn widest(&self) -> Vec<PhysReg> {
        let free = || self.iter().filter(|&reg| !self.machine.is_reserved(reg));
        let parts: FixedBitSet =
            free().flat_map(|reg| self.machine.target.sub_regs(reg)).map(|&(_, part)| part.index()).collect();
        free().filter(|reg| !parts.contains(reg.index())).collect()
    }

    fn add(&mut self, reg: PhysReg) {
        self.live.insert(reg.index());
        self.live.extend(self.machine.target.sub_regs(reg).iter().map(|&(_, part)| part.index()));
    }

    fn add_lanes(&mut self, reg: PhysReg, lanes: LaneMask) {
        let target = &self.machine.target;
        let parts = target.sub_regs(reg);
        // A register without parts is live whatever its mask says, like Hexagon's `$p0:0x1`.
        if lanes == LaneMask::ALL || parts.is_empty() {
            return self.add(reg);
        }
        parts.iter().filter(|&&(index, _)| target.lanes(index).overlaps(lanes)).for_each(|&(_, part)| self.add(part));
    }

    fn step_back(&mut self, function: &Function, head: InstId) {
        let target = &function.target;
        let members = || function.bundle(head).map(|id| &function[id]).filter(|inst| !inst.is_debug());
        for inst in members() {
            let is_overwritten = |&live: &PhysReg| {
                inst.defs().filter_map(|def| def.reg.phys()).any(|written| target.overlap(written, live))
                    || inst.masks().any(|mask| mask.clobbers(target, live))
            };
            let overwritten: Vec<_> = self.iter().filter(is_overwritten).collect();
            overwritten.into_iter().for_each(|reg| self.live.remove(reg.index()));
        }
        let reads = members().flat_map(|inst| inst.uses()).filter(|operand| operand.reads());
        reads.filter_map(|operand| operand.reg.phys()).for_each(|reg| self.add(reg));
    }
}
