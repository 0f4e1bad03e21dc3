//! Turns the intervals into live-in lists and kill flags.

use cranelift_entity::SecondaryMap;
use lanescope_analysis::{LiveRange, Segment};
use lanescope_mir::{InstId, RegFlags, VReg};
use lanescope_target::{LaneMask, PhysReg, RegUnit};

use super::Rewriter;

impl Rewriter<'_> {
    pub(super) fn write_down_liveness(&mut self) {
        let mut flags = Vec::new();
        self.assignments().for_each(|(vreg, reg)| self.find_kills(vreg, reg, &mut flags));
        flags.into_iter().for_each(|(id, index, is_kill)| self.code.set_flag(id, index, RegFlags::KILL, is_kill));
        let all_live_ins = self.find_live_ins();
        self.code.declare(|function| {
            for (block, mut live_ins) in function.blocks().to_vec().into_iter().zip(all_live_ins) {
                if !function[block].live_ins.is_empty() {
                    live_ins.append(&mut function[block].live_ins);
                    merge_live_ins(&mut live_ins);
                }
                function[block].live_ins = live_ins;
            }
        });
    }

    /// For each block in the order of the code, its registers in order.
    fn find_live_ins(&self) -> Vec<Vec<(PhysReg, LaneMask)>> {
        let (blocks, slots) = (self.code.function().blocks(), self.code.slots());
        let places: SecondaryMap<_, usize> = blocks.iter().copied().zip(0..).collect();
        let (mut live_ins, mut live_lanes) = (vec![Vec::new(); blocks.len()], vec![LaneMask::NONE; blocks.len()]);
        for (&reg, vregs) in &self.by_register {
            let (mut lowest, mut highest) = (blocks.len(), 0);
            for (lanes, range) in vregs.iter().flat_map(|&vreg| self.code[vreg].by_lanes()) {
                for segment in &range.segments {
                    let first = places[slots.block_at(segment.start)] + usize::from(!segment.start.is_block());
                    let end = places[slots.block_before(segment.end)] + 1;
                    if first < end {
                        live_lanes[first..end].iter_mut().for_each(|live| *live |= lanes);
                        (lowest, highest) = (lowest.min(first), highest.max(end));
                    }
                }
            }
            for place in lowest..highest {
                let lanes = std::mem::take(&mut live_lanes[place]);
                if !lanes.is_empty() {
                    live_ins[place].push((reg, lanes));
                }
            }
        }
        live_ins
    }

    /// Lists the operands whose kill flag is to be set or cleared, as LLVM's `addKillFlags` has them.
    fn find_kills(&self, vreg: VReg, reg: PhysReg, flags: &mut Vec<(InstId, usize, bool)>) {
        let (code, main) = (&self.code, &self.code[vreg].main);
        let target = &code.machine().target;
        // The code may name the register while `vreg` has it, if one is a copy of the other.
        let mut named = code.units().ranges_of(target, reg);
        named.retain(|range| main.overlaps(range).next().is_some());
        for (position, segment) in main.segments.iter().enumerate() {
            let Some(id) = code.slots().inst_at(segment.end) else { continue };
            let inst = &code[id];
            if !inst.uses().any(|operand| operand.is(vreg)) {
                continue;
            }
            let outlives =
                |range: &&LiveRange| range.segment_at(segment.end).is_some_and(|named| named.start < segment.end);
            let is_kill =
                !named.iter().any(outlives) && self.ends_whole_register(id, vreg, reg, &main.segments[position..]);
            let reads =
                inst.indexed_regs().filter(|(_, operand)| operand.is(vreg) && operand.is_use() && !operand.is_undef());
            flags.extend(reads.take(if is_kill { 1 } else { usize::MAX }).map(|(index, _)| (id, index, is_kill)));
        }
        // LLVM leaves a kill of the physical register where the copy of it lives on, which its verifier rejects.
        for (_, other) in named
            .iter()
            .flat_map(|range| main.overlaps(range))
            .filter(|(own, other)| own.start < other.end && other.end < own.end)
        {
            let Some(id) = code.slots().inst_at(other.end) else { continue };
            let reads = code[id].indexed_regs().filter(|(_, operand)| {
                operand.is_kill() && operand.reg.phys().is_some_and(|read| target.overlap(read, reg))
            });
            flags.extend(reads.map(|(index, _)| (id, index, false)));
        }
    }

    /// Whether the end of the first of `segments`, at `id`, leaves nothing of value in `reg`.
    fn ends_whole_register(&self, id: InstId, vreg: VReg, reg: PhysReg, segments: &[Segment]) -> bool {
        let (function, machine, end) = (self.code.function(), self.code.machine(), segments[0].end);
        if !machine.sub_reg_liveness {
            return true;
        }
        let own = || function[id].regs().filter(|operand| operand.is(vreg));
        let is_updated = segments.get(1).is_some_and(|next| next.start == end)
            && !own().any(|operand| operand.is_def() && operand.sub.is_whole());
        // Another value may have been put in the lanes that this one leaves undefined.
        let ending =
            self.code[vreg].by_lanes().filter(|(_, range)| range.segment_before(end).is_some_and(|it| it.end == end));
        let read: LaneMask =
            own().filter(|operand| operand.is_use()).map(|operand| function.lanes_of(vreg, operand.sub)).collect();
        let others = read.without(ending.map(|(lanes, _)| lanes).collect());
        let is_artificial =
            |&&(unit, _): &&(RegUnit, LaneMask)| machine.target.is_artificial(machine.target.unit_roots(unit)[0]);
        let artificial = || machine.target.unit_lanes(reg).iter().filter(is_artificial).map(|&(_, lanes)| lanes);
        !is_updated && (others.is_empty() || artificial().collect::<LaneMask>().covers(others))
    }
}

fn merge_live_ins(live_ins: &mut Vec<(PhysReg, LaneMask)>) {
    live_ins.sort_unstable_by_key(|&(reg, _)| reg);
    live_ins.dedup_by(|later, first| {
        if later.0 == first.0 {
            first.1 |= later.1;
        }
        later.0 == first.0
    });
}
