//! Keeping one instance of a shared tail, and the liveness that follows from it.
//!
//! ```text
//! bb.1:  $r0 = load           bb.1:  $r0 = load
//!        store $r0            bb.2:  $r0 = IMPLICIT_DEF
//! bb.2:  store undef $r0      bb.3:  store $r0
//! ```

use lanescope_analysis::LiveRegisters;
use lanescope_machine::Bug;
use lanescope_mir::{BlockId, Inst, InstId, Position, Probability, RegFlags, RegOperand};
use lanescope_target::PhysReg;

use super::flow::{CERTAIN, code, from_here};
use super::likeness::stand_for;
use super::reason::BranchFolding;
use super::tails::{Ending, SharedTail};
use super::{Changed, Folder};

impl Folder<'_, '_> {
    /// Leaves in `endings` only the member that now holds the tail.
    pub fn merge(&mut self, endings: &mut Vec<Ending>, shared: SharedTail, join: Option<BlockId>) -> Changed {
        let SharedTail { members, length, gain } = shared;
        let mut blocks: Vec<_> = members.iter().map(|&member| endings[member].block).collect();
        let sharers: Vec<_> = members.iter().map(|&member| &endings[member]).collect();
        let (keeper, must_split) = self.choose_keeper(&sharers, length, join);
        let keeper = members[keeper];
        if must_split {
            let start = endings[keeper].tail_start(self.function, length);
            endings[keeper].block = self.split(endings[keeper].block, start, join);
        }

        let into = endings[keeper].block;
        let others: Vec<_> =
            members.iter().filter(|&&member| member != keeper).map(|&member| &endings[member]).collect();
        self.blend_probabilities(into, &others);
        for other in &others {
            let pairs = endings[keeper].tail(self.function).zip(other.tail(self.function)).take(length);
            let mut revived = Vec::new();
            for (kept, dropped) in pairs.collect::<Vec<_>>() {
                stand_for(self.function, kept, dropped, &mut revived);
            }
        }

        // What each path into the tail has live is taken while the code and the lists are as they were.
        let cuts: Vec<_> = others.iter().map(|other| (other.block, other.tail_start(self.function, length))).collect();
        let predecessors = self.function[into].predecessors().iter().copied();
        let bystanders =
            predecessors.filter(|&from| cuts.iter().all(|&(block, _)| block != from)).map(Position::end_of);
        let ways_in = bystanders.chain(cuts.iter().map(|&(_, start)| self.function.before(start)));
        let provided: Vec<_> =
            ways_in.map(|way| (way.block, LiveRegisters::at(self.function, self.machine, way))).collect();
        self.recompute_live_ins(into);
        cuts.into_iter().for_each(|(block, start)| self.replace_tail(block, start, into));
        let (mut implicit_defs, mut undefined) = (self.missing_live_ins(into, &provided), Vec::new());
        if self.machine.replays(Bug::NoTailMergeImplicitDefs) {
            std::mem::swap(&mut implicit_defs, &mut undefined);
        }
        for &(from, reg) in &implicit_defs {
            self.function.insert(self.function.before_terminators(from), Inst::implicit_def(&self.machine.target, reg));
        }

        let at = endings[keeper].tail_start(self.function, length);
        for &member in members.iter().filter(|&&member| member != keeper) {
            endings.remove(member);
        }
        blocks.sort_by_key(|&block| self.function[block].number);
        self.decide(at, BranchFolding::TailsMerged { blocks, into, length, because: gain, implicit_defs })?;
        for (block, reg) in undefined {
            self.context.decide(at, || BranchFolding::ImplicitDefLeftOut { block, reg })?;
        }
        Ok(true)
    }

    /// Which of the blocks keeps its tail, and whether the tail must first become a block of its own.
    fn choose_keeper(&self, sharers: &[&Ending], length: usize, join: Option<BlockId>) -> (usize, bool) {
        let function = &*self.function;
        let block = |index: usize| sharers[index].block;
        let is_whole = |index: usize| sharers[index].is_all_tail(function, length);
        let is_ready =
            |index| is_whole(index) && !self.is_entry(block(index)) && !function[block(index)].is_landing_pad();
        let all = || 0..sharers.len();

        let fallen_into = all()
            .find(|&index| sharers.len() == 2 && self.next(block(1 - index)) == Some(block(index)) && is_ready(index));
        let falling_into_join = all().find(|&index| join.is_some() && self.next(block(index)) == join);
        // The block that is split needs no jump, which matters most where little else is done.
        let quickest = || all().rev().min_by_key(|&index| self.time_before_tail(sharers[index], length));
        let keeper =
            fallen_into.or(falling_into_join).or_else(|| all().rfind(|&index| is_ready(index))).or_else(quickest);
        let keeper = keeper.expect("a tail is shared by two blocks or more");
        (keeper, !is_ready(keeper))
    }

    fn time_before_tail(&self, ending: &Ending, length: usize) -> usize {
        let start = ending.tail_start(self.function, length);
        let time = |inst: &Inst| {
            if inst.is_call() {
                10
            } else if inst.may_load() || inst.may_store() {
                2
            } else {
                usize::from(!inst.is_position())
            }
        };
        code(self.function, ending.block).take_while(|&id| id != start).map(|id| time(&self.function[id])).sum()
    }

    /// Moves everything from `start` on to a new block, which `block` falls into.
    fn split(&mut self, block: BlockId, start: InstId, join: Option<BlockId>) -> BlockId {
        // A tail that only leads to the join is likely to become part of it.
        let namesake = if self.function[block].successors().len() == 1 { join.unwrap_or(block) } else { block };
        let tail = self.function.add_block_after(block);
        self.function[tail].name = self.function[namesake].name.clone();
        self.rank[tail] = self.function.block_capacity();
        self.frequency[tail] = self.frequency[block];
        self.hand_over(block, Some(start), tail);
        self.function.add_edge(block, tail, Some(CERTAIN));
        self.recompute_live_ins(tail);
        tail
    }

    /// The merged test branches as often as all those that it replaces.
    fn blend_probabilities(&mut self, into: BlockId, others: &[&Ending]) {
        let sharers = || others.iter().map(|other| other.block).chain([into]);
        let total: f64 = sharers().map(|block| self.frequency[block]).sum();
        let flow_to = |to: BlockId| -> f64 {
            let edges = sharers().flat_map(|from| self.function[from].probabilities().map(move |edge| (from, edge)));
            edges.filter(|&(_, (end, _))| end == to).map(|(from, (_, chance))| self.frequency[from] * chance).sum()
        };
        if total > 0.0 {
            let chances: Vec<_> = self.function[into].successors().map(|to| flow_to(to) / total).collect();
            self.function[into]
                .set_probabilities(chances.iter().map(|chance| (chance * f64::from(CERTAIN)).round() as Probability));
        }
        self.frequency[into] = total;
    }

    fn replace_tail(&mut self, block: BlockId, start: InstId, into: BlockId) {
        from_here(self.function, Some(start)).into_iter().rev().for_each(|id| self.function.remove(id));
        self.function[block]
            .successors()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|to| self.function.remove_edge(block, to));
        self.function.add_edge(block, into, Some(CERTAIN));
        if self.next(block) != Some(into) {
            self.machine.append_jump(self.function, block, into);
        }
    }

    /// The live-ins of `into` that need a def at the end of a predecessor, which does not have them live: one that read
    /// them as undef, one that took no part in the merge, or one whose definition is marked dead.
    fn missing_live_ins(&mut self, into: BlockId, provided: &[(BlockId, LiveRegisters)]) -> Vec<(BlockId, PhysReg)> {
        if !self.function.properties.tracks_liveness {
            return Vec::new();
        }
        let needed: Vec<_> = self.function[into].live_ins.iter().map(|&(reg, _)| reg).collect();
        let mut missing = Vec::new();
        for &(from, ref live) in provided {
            for &reg in needed.iter().filter(|&&reg| !live.overlaps(reg)) {
                let looks_at_terminators = !self.machine.replays(Bug::ImplicitDefBeforeTest);
                if !(self.is_pristine(reg) || (looks_at_terminators && self.revive_in_terminators(from, reg))) {
                    missing.push((from, reg));
                }
            }
        }
        missing
    }

    /// Whether `reg` still has the caller's value, which no live-in list mentions.
    fn is_pristine(&self, reg: PhysReg) -> bool {
        self.machine.always_live(self.function).contains(reg.index())
            && !self.machine.saved_registers(self.function).any(|saved| self.machine.target.includes(saved.reg, reg))
    }

    /// If the terminators of `block` read or write `reg`, it has a value that must not be replaced, only kept alive.
    fn revive_in_terminators(&mut self, block: BlockId, reg: PhysReg) -> bool {
        let target = &self.machine.target;
        let has_value = |operand: &RegOperand| {
            !operand.is_undef() && operand.reg.phys().is_some_and(|own| target.overlap(own, reg))
        };
        let users: Vec<_> =
            self.function.terminators(block).filter(|&id| self.function[id].regs().any(has_value)).collect();
        for &id in &users {
            self.function.edit(id, |inst| inst.set_flags(RegFlags::KILL | RegFlags::DEAD, false, has_value));
        }
        !users.is_empty()
    }
}
