//! Turns the intervals into live-in lists and kill flags.

use lanescope_analysis::{LiveRange, Segment, Slot};
use lanescope_mir::{BlockId, InstId, RegFlags, VReg};
use lanescope_target::{LaneMask, PhysReg};
use smallvec::SmallVec;

use super::Rewriter;

impl Rewriter<'_> {
    pub(super) fn write_down_liveness(&mut self) {
        let function = self.code.function();
        let starts: Vec<(Slot, BlockId)> =
            function.blocks().iter().map(|&block| (self.code.slots().start(block), block)).collect();
        let (mut live_ins, mut flags) = (Vec::new(), Vec::new());
        for (vreg, reg) in self.assignments() {
            for (lanes, range) in self.code[vreg].by_lanes() {
                let mut later = &starts[..];
                for segment in range.segments.iter().filter(|segment| {
                    segment.end > self.code.slots().end(self.code.slots().block_at(segment.start))
                        || segment.start.is_block()
                }) {
                    later = &later[later.partition_point(|&(start, _)| start < segment.start)..];
                    live_ins.extend(
                        later
                            .iter()
                            .take_while(|&&(start, _)| start < segment.end)
                            .map(|&(_, block)| (block, reg, lanes)),
                    );
                }
            }
            self.find_kills(vreg, reg, &mut flags);
        }
        flags.into_iter().for_each(|(id, index, is_kill)| self.code.set_flag(id, index, RegFlags::KILL, is_kill));
        live_ins.into_iter().for_each(|(block, reg, lanes)| self.code.add_live_in(block, reg, lanes));
        self.code
            .declare(|function| starts.iter().for_each(|&(_, block)| merge_live_ins(&mut function[block].live_ins)));
    }

    /// Lists the operands whose kill flag is to be set or cleared, as LLVM's `addKillFlags` has them.
    fn find_kills(&self, vreg: VReg, reg: PhysReg, flags: &mut Vec<(InstId, usize, bool)>) {
        let (code, main) = (&self.code, &self.code[vreg].main);
        let target = &code.machine().target;
        // The code may name the register while `vreg` has it, if one is a copy of the other.
        let units = target.units(reg).map(|unit| code.units().range(unit));
        let named: SmallVec<[&LiveRange; 2]> = units.filter(|range| main.overlaps(range).next().is_some()).collect();
        for (position, segment) in main.segments.iter().enumerate() {
            let Some(id) = code.slots().inst_at(segment.end) else { continue };
            let outlives =
                |range: &&LiveRange| range.segment_at(segment.end).is_some_and(|named| named.start < segment.end);
            let is_kill =
                !named.iter().any(outlives) && self.ends_whole_register(id, vreg, reg, &main.segments[position..]);
            let reads = code[id]
                .indexed_regs()
                .filter(|(_, operand)| operand.is(vreg) && operand.is_use() && !operand.is_undef());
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
        let ending = self.code[vreg].by_lanes().filter(|(_, range)| {
            range.segments_from(end.just_before()).first().is_some_and(|segment| segment.end == end)
        });
        let units = machine.target.unit_lanes(reg).iter();
        let artificial = units.filter(|&&(unit, _)| machine.target.is_artificial(machine.target.unit_roots(unit)[0]));
        let own_lanes: LaneMask = ending.map(|(lanes, _)| lanes).chain(artificial.map(|&(_, lanes)| lanes)).collect();
        !is_updated
            && own()
                .filter(|operand| operand.is_use())
                .all(|operand| own_lanes.covers(function.lanes_of(vreg, operand.sub)))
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
