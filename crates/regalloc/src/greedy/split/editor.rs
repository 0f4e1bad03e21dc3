//! Carries out a split.
//!
//! A plan says which piece holds the value on entry to each block, and where it switches to another. Operands take
//! the name of the piece that is current, and each switch at which the value is live becomes a copy of the live lanes,
//! or a rematerialization. The intervals of the pieces then follow from the code.

use cranelift_entity::SecondaryMap;
use lanescope_analysis::Slot;
use lanescope_mir::{BlockId, Inst, InstFlags, InstId, Position, Reg, RegFlags, RegOperand, VReg};
use lanescope_pass::Halt;
use lanescope_target::{LaneMask, SubReg};

use super::usage::{Usage, UseBlock};
use crate::greedy::{Greedy, Stage};
use crate::origins::redundant_saves;
use crate::remove_dead_code;
use crate::{AllocationReason, SplitKind};

pub(super) type Piece = usize;
/// The piece that holds the value wherever the plan says nothing. It is usually spilled.
pub(super) const REST: Piece = 0;

pub(super) struct SplitPlan {
    /// The stage at which each piece starts.
    stages: Vec<Stage>,
    entries: SecondaryMap<BlockId, u8>,
    /// In the order in which they happen, within each block.
    switches: Vec<Switch>,
    /// Pieces that must be split smaller next time if they are live in this many blocks.
    pub global: (Vec<Piece>, usize),
}

#[derive(Clone, Copy)]
struct Switch {
    /// Before the instruction for a `B` slot, and after it for a `d` slot.
    at: Slot,
    to: Piece,
    /// Whether the branches after it go on reading the piece that is left.
    keeps_readers: bool,
}

/// A switch that needs code.
struct Transfer {
    at: Slot,
    from: Piece,
    to: Piece,
}

impl SplitPlan {
    pub fn new(rest: Stage) -> Self {
        Self { stages: vec![rest], entries: SecondaryMap::new(), switches: Vec::new(), global: (Vec::new(), 0) }
    }

    pub fn add_piece(&mut self, stage: Stage) -> Piece {
        self.stages.push(stage);
        self.stages.len() - 1
    }

    pub fn enter(&mut self, block: BlockId, piece: Piece) {
        self.entries[block] = piece.try_into().expect("the pieces that enter blocks are made first, and are few");
    }

    pub fn switch(&mut self, at: Slot, to: Piece) {
        self.switches.push(Switch { at, to, keeps_readers: false });
    }

    /// Switches after the last use, or as late as possible if that use is a branch.
    pub fn leave_after_uses(&mut self, uses: &UseBlock, to: Piece) {
        let is_too_late = uses.live_out && uses.last >= uses.last_split;
        self.switches.push(Switch {
            at: if is_too_late { uses.last_split } else { uses.last.dead() },
            to,
            keeps_readers: is_too_late,
        });
    }
}

impl Greedy<'_, '_> {
    /// Says whether the plan splits anything.
    pub(super) fn carry_out(&mut self, usage: &Usage, mut plan: SplitPlan, kind: SplitKind) -> Result<bool, Halt> {
        if plan.stages.len() == 1 {
            return Ok(false);
        }
        let (parent, first) = (usage.vreg, self.first_inst(usage.vreg));
        let names: Vec<_> = plan.stages.iter().map(|_| self.new_piece(parent)).collect();
        plan.switches.sort_by_key(|switch| switch.at);
        let transfers = self.needed_transfers(parent, &plan, kind);
        self.rename_operands(parent, &plan, &names);
        let code: Vec<_> = transfers.iter().map(|transfer| (self.position_at(parent, transfer.at), transfer)).collect();
        for (position, transfer) in code {
            self.emit_transfer(parent, position, transfer.at, names[transfer.from], names[transfer.to]);
        }

        let Greedy { allocator, .. } = self;
        allocator.liveness.recompute(allocator.function, parent);
        let mut cleanup = remove_dead_code(allocator.function, allocator.liveness, allocator.machine, names.clone());
        cleanup.shrunk.retain(|vreg| !names.contains(vreg));
        let parts = cleanup
            .split_off
            .extract_if(.., |(_, whole)| names.contains(whole))
            .chain(names.iter().map(|&name| (name, name)));
        let mut pieces: Vec<_> = parts.filter(|&(part, _)| !self.function.is_unused(part)).collect();
        pieces.sort_unstable();
        for &(part, whole) in &pieces {
            let piece = names.iter().position(|&name| name == whole).expect("it is part of one of the pieces");
            let is_no_smaller =
                plan.global.0.contains(&piece) && self.live_blocks(&self.liveness[part].main).len() >= plan.global.1;
            self.stages[part] = if is_no_smaller { Stage::SplitSmaller } else { plan.stages[piece] };
            self.allocation.split_from[part] = Some(self.allocation.origin(parent));
            self.function.widen_class(part);
            self.submit(part);
        }
        let pieces = pieces.into_iter().map(|(part, _)| part).collect();
        self.context.decide(first, || AllocationReason::Split { vreg: parent, kind, pieces })?;
        self.absorb(cleanup)?;
        Ok(true)
    }

    /// The switches of the block of `slot` that come before the instruction there, and the piece at the block's start.
    fn switches_before<'p>(&self, plan: &'p SplitPlan, slot: Slot) -> (Piece, &'p [Switch]) {
        let block = self.liveness.slots.block_at(slot);
        let until = |slot: Slot| plan.switches.partition_point(|switch| switch.at <= slot);
        let first = plan.switches.partition_point(|switch| switch.at < self.liveness.slots.start(block));
        (plan.entries[block].into(), &plan.switches[first..until(slot.base())])
    }

    /// The piece that the instruction at `slot` names.
    fn piece_at(&self, parent: VReg, plan: &SplitPlan, slot: Slot) -> Piece {
        let (entry, switches) = self.switches_before(plan, slot);
        let range = &self.liveness[parent].main;
        let still_reads_old = |switch: &&Switch| {
            switch.keeps_readers
                && range.at(slot).defined.is_none()
                && range.value_at(slot.base()) == range.value_at(switch.at)
        };
        switches.iter().rev().find(|switch| !still_reads_old(switch)).map_or(entry, |switch| switch.to)
    }

    fn rename_operands(&mut self, parent: VReg, plan: &SplitPlan, names: &[VReg]) {
        for id in self.function.mentions(parent).to_vec().into_iter().rev() {
            let slots = &self.liveness.slots;
            let slot = slots.find(id).or_else(|| self.function.following(id).find_map(|id| slots.find(id)));
            let name = slot.map_or(Reg::None, |slot| names[self.piece_at(parent, plan, slot)].into());
            self.function.edit(id, |inst| {
                inst.regs_mut().filter(|operand| operand.is(parent)).for_each(|operand| {
                    *operand =
                        if name == Reg::None { RegOperand::read(name) } else { RegOperand { reg: name, ..*operand } };
                })
            });
        }
    }

    fn needed_transfers(&self, parent: VReg, plan: &SplitPlan, kind: SplitKind) -> Vec<Transfer> {
        let (slots, range) = (&self.liveness.slots, &self.liveness[parent].main);
        let mut transfers = Vec::new();
        for switches in plan.switches.chunk_by(|a, b| slots.block_at(a.at) == slots.block_at(b.at)) {
            let mut current = Piece::from(plan.entries[slots.block_at(switches[0].at)]);
            for (position, &Switch { at, to, .. }) in switches.iter().enumerate() {
                let is_overruled = switches.get(position + 1).is_some_and(|next| next.at == at && !next.keeps_readers);
                if !is_overruled && to != current {
                    transfers.extend(range.is_live_at(at).then_some(Transfer { at, from: current, to }));
                    current = to;
                }
            }
        }

        // The rest is bound for memory, where it costs nothing to keep a value that is also in another piece. But a
        // piece that need not hand its lanes back may drop some, and must then not be stored over the shared slot.
        let may_overlap =
            !matches!(kind, SplitKind::Local { .. }) && !self.origin_of(parent).is_some_and(|origin| origin.has_lanes);
        if may_overlap {
            let direct =
                range.defs.iter().copied().filter(|&def| !def.is_block() && self.piece_at(parent, plan, def) == REST);
            let mut saves: Vec<_> = transfers
                .iter()
                .filter(|transfer| transfer.to == REST)
                .map(|transfer| transfer.at)
                .chain(direct)
                .collect();
            saves.sort_unstable();
            let redundant = redundant_saves(self.function, slots, range, &saves);
            transfers.retain(|transfer| {
                transfer.to != REST || !saves.binary_search(&transfer.at).is_ok_and(|save| redundant[save])
            });
        }
        transfers
    }

    fn position_at(&self, parent: VReg, at: Slot) -> Position {
        let (function, slots) = (&*self.function, &self.liveness.slots);
        let block = slots.block_at(at);
        let entries = std::iter::successors(Some(at.base()), |&slot| Some(slots.next_entry(slot)));
        let next = entries
            .take_while(|&slot| slot < slots.end(block))
            .filter(|&slot| slot >= at)
            .find_map(|slot| slots.inst_at(slot));
        let earliest = self.machine.block_start(function, block, parent.into());
        let is_too_early = next.is_some_and(|next| self.prologue_reaches(parent, block, slots.of(next)));
        let names_parent = |id: InstId| {
            function[id].regs().any(|operand| {
                operand.reg.virt().is_some_and(|vreg| self.allocation.origin(vreg) == self.allocation.origin(parent))
            })
        };
        let prologue_is_in_the_way =
            || function.insts(block).take_while(|&id| Some(id) != earliest.next).any(names_parent);
        if is_too_early && !prologue_is_in_the_way() { earliest } else { Position { block, next } }
    }

    fn emit_transfer(&mut self, parent: VReg, position: Position, at: Slot, from: VReg, to: VReg) {
        let target = self.machine.target.clone();
        let is_cheap = |def: &Inst| {
            self.machine.hooks.is_cheap_as_move(&target, def)
                && !def.regs().any(|operand| operand.reads() && operand.reg.is_virt())
        };
        let recomputed = self.recipe(parent, at).filter(|&(def, first)| {
            is_cheap(def) && self.rematerializer.sources_reach(self.function, self.liveness, def, first, at)
        });
        let code = match recomputed.map(|(def, _)| def.clone()).map(|def| self.recomputation(&def, to, position)) {
            Some(inst) => vec![inst],
            None => match self.parts_to_copy(parent, self.liveness[parent].lanes_at(at)) {
                parts if parts.is_empty() => vec![Inst::implicit_def(&target, to)],
                parts => parts
                    .into_iter()
                    .enumerate()
                    .map(|(count, part)| lane_copy(&target, from, to, part, count == 0))
                    .collect(),
            },
        };
        let Greedy { allocator, .. } = self;
        for inst in code {
            let id = allocator.function.insert(position, inst);
            // What the rest gives up it should give up early, and what a piece takes it should take late.
            allocator.liveness.slots.insert(allocator.function, id, at.is_block());
            allocator.split_copies.insert(id);
        }
    }

    /// Few parts that hold all of `live`. Each is a part that can be allocated, so never an artificial one.
    fn parts_to_copy(&self, parent: VReg, live: LaneMask) -> Vec<SubReg> {
        let (target, class) = (&self.machine.target, self.function.class(parent));
        let all = target.class(class).lanes;
        let is_real = |&part: &SubReg| {
            target.class_of_part(class, part).is_some_and(|class| target.allocatable_sub_class(class).is_some())
        };
        // A coalesced SUBREG_TO_REG leaves zeroes above a part, which are needed although their lanes are not live.
        let is_safe = |&part: &SubReg| {
            !self.machine.coalesces_subreg_to_reg || !self.machine.zeroes_other_lanes(self.function, class, part)
        };
        let (mut parts, mut missing, mut taken) = (Vec::new(), live & all, LaneMask::NONE);
        while missing.any() && !live.covers(all) {
            let useful = target
                .sub_reg_indices(class)
                .filter(|&part| target.lanes(part).overlaps(missing) && !target.lanes(part).overlaps(taken));
            let waste = |&part: &SubReg| {
                (target.lanes(part).without(live).count(), std::cmp::Reverse(target.lanes(part).count()))
            };
            let Some(part) = useful.filter(is_real).filter(is_safe).min_by_key(waste) else { break };
            taken |= target.lanes(part);
            missing = missing.without(taken);
            parts.push(part);
        }
        if missing.any() { vec![SubReg::WHOLE] } else { parts }
    }
}

/// The copies of several parts form a bundle, so that they happen at once and the two registers may overlap.
fn lane_copy(pack: &lanescope_target::Pack, from: VReg, to: VReg, part: SubReg, is_first: bool) -> Inst {
    let flag = if is_first { RegFlags::UNDEF } else { RegFlags::INTERNAL };
    let mut copy = Inst::copy(
        pack,
        RegOperand::write(to).part(part).with_if(part.is_part(), flag),
        RegOperand::read(from).part(part),
    );
    copy.flags.set(InstFlags::BUNDLED, !is_first);
    copy
}
