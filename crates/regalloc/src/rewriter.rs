//! `virtregrewriter`: writes the allocation into the code.
//!
//! The intervals end here, so what they knew is written down too: live-ins with their lanes, kill flags, and, where
//! lanes are not tracked, implicit operands by which a write to a part stands for the whole register.

use cranelift_entity::{EntitySet, SecondaryMap};
use fixedbitset::FixedBitSet;
use lanescope_analysis::{Liveness, Slot, UnitLiveness};
use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, Inst, InstFlags, InstId, Reg, RegFlags, RegOperand, VReg};
use lanescope_pass::{Context, Form, Halt, Pass, Preserves, Progress, Reason, Removal, Role, Snapshot};
use lanescope_target::{LaneMask, Opcode, OpcodeFlags, Pack, PhysReg};
use smallvec::SmallVec;

pub static PASS: Pass = Pass {
    name: "virtregrewriter",
    other_names: &["virt-reg-rewriter", "VirtRegRewriterPass", "Virtual Register Rewriter"],
    summary: "Replaces virtual registers by the registers that they were given, adds live-ins, and drops copies that have become identities.",
    role: Role::Rewriter,
    in_llc: true,
    needs: Form::TwoAddress,
    preserves: Preserves::EVERYTHING,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let machine = context.machine;
    context.with_liveness(snapshot, |function, liveness, allocation, context| {
        let is_due = |&vreg: &VReg| !function.is_unused(vreg) && (context.round.includes)(function, vreg);
        if let Some(vreg) = function.vregs().filter(is_due).find(|&vreg| allocation.assigned[vreg].is_none()) {
            let message = format!("{} has not been given a register: run an allocator first", function.reg_text(vreg));
            return Err(Halt::failed(function.users(vreg).min(), message));
        }
        let assigned = std::mem::take(&mut allocation.assigned);
        let rewriter = Rewriter { machine, fixed: UnitLiveness::new(function, machine, liveness), assigned };
        rewriter.add_live_ins(function, liveness);
        let rewritten = rewriter.rewrite_all(function, liveness, context);
        allocation.assigned = rewriter.assigned;
        rewritten
    })?;
    context.take_legacy();

    snapshot.allocation.assigned.clear();
    let function = &mut snapshot.function;
    function.properties.is_ssa = false;
    if !function.has_vregs() {
        function
            .vregs()
            .for_each(|vreg| function.edit_operands_of(vreg, |_, operand| *operand = RegOperand::read(Reg::None)));
        function.retire_vregs();
    }
    Ok(())
}

struct Rewriter<'a> {
    machine: &'a Machine,
    fixed: UnitLiveness,
    assigned: SecondaryMap<VReg, Option<PhysReg>>,
}

impl Rewriter<'_> {
    fn assignment(&self, operand: &RegOperand) -> Option<(VReg, PhysReg)> {
        operand.reg.virt().and_then(|vreg| Some((vreg, self.assigned[vreg]?)))
    }

    fn add_live_ins(&self, function: &mut Function, liveness: &Liveness) {
        let starts: Vec<(Slot, BlockId)> =
            function.blocks().iter().map(|&block| (liveness.slots.start(block), block)).collect();
        for (vreg, reg) in self.assigned.iter().filter_map(|(vreg, reg)| Some((vreg, (*reg)?))) {
            for (lanes, segment) in liveness[vreg]
                .by_lanes()
                .flat_map(|(lanes, range)| range.segments.iter().map(move |segment| (lanes, segment)))
            {
                let later = &starts[starts.partition_point(|&(start, _)| start < segment.start)..];
                later
                    .iter()
                    .take_while(|&&(start, _)| start < segment.end)
                    .for_each(|&(_, block)| function[block].live_ins.push((reg, lanes)));
            }
        }
        for (_, block) in starts {
            let live_ins = &mut function[block].live_ins;
            live_ins.sort_unstable_by_key(|&(reg, _)| reg);
            live_ins.dedup_by(|later, first| {
                first.1 |= if later.0 == first.0 { later.1 } else { LaneMask::NONE };
                later.0 == first.0
            });
        }
    }

    fn rewrite_all(&self, function: &mut Function, liveness: &mut Liveness, context: &mut Context) -> Progress {
        let mut announced = EntitySet::new();
        let target = &self.machine.target;
        let used: FixedBitSet = self.assigned.values().flatten().map(|reg| reg.index()).collect();
        let taken: FixedBitSet = used.ones().flat_map(|reg| target.units(reg.into())).map(usize::from).collect();
        // A virtual register may live on in a physical one that it was copied to or from.
        let is_doubtful_kill = |operand: &RegOperand| {
            operand.is_kill()
                && operand.reg.phys().is_some_and(|reg| target.units(reg).any(|unit| taken.contains(unit.index())))
        };
        for id in function.all_insts().collect::<Vec<_>>() {
            if function[id].regs().any(is_doubtful_kill) {
                function.edit(id, |inst| inst.set_flags(RegFlags::KILL, false, is_doubtful_kill));
            }
            let assignments: SmallVec<[_; 4]> =
                function[id].regs().filter_map(|operand| self.assignment(operand)).collect();
            if !assignments.is_empty() {
                let rewritten = if function[id].is_debug() {
                    self.rewrite_debug(function, liveness, id)
                } else {
                    self.rewrite(function, liveness, id)
                };
                function.edit(id, |inst| *inst = rewritten);
            }
            for (vreg, reg) in assignments.into_iter().filter(|&(vreg, _)| announced.insert(vreg)) {
                context.decide(id, || Rewriting::Rewritten { vreg, reg })?;
            }
            for id in unbundle_copies(function, liveness, id) {
                if let Some(reason) = drop_if_identity(function, liveness, id) {
                    context.decide(id, || reason)?;
                }
            }
        }
        Ok(())
    }

    /// A register describes a variable only while the value is live; after that, something else may be in it.
    fn rewrite_debug(&self, function: &Function, liveness: &Liveness, id: InstId) -> Inst {
        let next = function
            .following(id)
            .find_map(|id| liveness.slots.find(id))
            .unwrap_or(liveness.slots.end(function.block_of(id)));
        let mut inst = function[id].clone();
        for operand in inst.regs_mut() {
            if let Some((vreg, reg)) = self.assignment(operand) {
                let part = function
                    .target
                    .sub_reg(reg, operand.sub)
                    .filter(|_| liveness[vreg].main.value_before(next).is_some());
                *operand = RegOperand::read(part.map_or(Reg::None, Reg::from));
            }
        }
        inst
    }

    fn rewrite(&self, function: &Function, liveness: &Liveness, id: InstId) -> Inst {
        let (target, slot) = (&function.target, liveness.slots.of(id));
        let mut inst = function[id].clone();
        let mut wholes = Vec::new();
        let mut killed = SmallVec::<[VReg; 4]>::new();
        for operand in inst.regs_mut() {
            let Some((vreg, reg)) = self.assignment(operand) else { continue };
            let tracks_lanes = liveness.tracks_lanes(function, vreg);
            if operand.is_use()
                && operand.sub.is_part()
                && tracks_lanes
                && !liveness[vreg].lanes_at(slot).overlaps(target.lanes(operand.sub))
            {
                operand.flags |= RegFlags::UNDEF;
            }
            if operand.is_use()
                && operand.reads()
                && !killed.contains(&vreg)
                && self.is_last_read(function, liveness, id, vreg, reg)
            {
                killed.push(vreg);
                operand.flags |= RegFlags::KILL;
            }
            if operand.sub.is_part() && !tracks_lanes {
                let rest_is_live = operand.is_def() && (operand.reads() || self.is_named_across(reg, slot));
                wholes.extend((rest_is_live || operand.is_kill()).then(|| RegOperand::read(reg).with(RegFlags::KILL)));
                wholes.extend(operand.is_def().then(|| RegOperand::write(reg).with(operand.flags & RegFlags::DEAD)));
            }
            let is_pinned = function[id].has(if operand.is_def() {
                OpcodeFlags::EXTRA_DEF_CONSTRAINTS
            } else {
                OpcodeFlags::EXTRA_SOURCE_CONSTRAINTS
            });
            *operand = RegOperand { reg: reg.into(), ..*operand }.with_if(!is_pinned, RegFlags::RENAMABLE);
            operand.make_physical(target);
        }
        wholes.reverse();
        wholes.sort_by_key(|whole| (whole.is_def(), !whole.is_dead()));
        wholes.into_iter().for_each(|whole| add_whole(target, &mut inst, whole));
        inst
    }

    /// Whether the code itself keeps some of `reg` live across the instruction at `slot`.
    fn is_named_across(&self, reg: PhysReg, slot: Slot) -> bool {
        self.machine
            .target
            .units(reg)
            .map(|unit| self.fixed.range(unit))
            .any(|range| range.is_live_at(slot) && range.is_live_at(slot.dead()))
    }

    /// A kill ends the physical register, so it must not be put where anything else still lives in that.
    fn is_last_read(&self, function: &Function, liveness: &Liveness, id: InstId, vreg: VReg, reg: PhysReg) -> bool {
        let (interval, slot) = (&liveness[vreg], liveness.slots.of(id));
        let seen = interval.main.at(slot);
        if !seen.killed {
            return false;
        }
        let own = || function[id].regs().filter(|operand| operand.is(vreg));
        let live = interval.lanes_at(slot);
        // Another value may have been put in the lanes that this one leaves undefined.
        let reads_foreign_lanes =
            own().any(|operand| operand.is_use() && !live.covers(function.lanes_of(vreg, operand.sub)));
        let is_updated = seen.defined.is_some()
            && self.machine.sub_reg_liveness
            && !own().any(|operand| operand.is_def() && operand.sub.is_whole());
        let outlived = self.machine.target.units(reg).any(|unit| {
            self.fixed.range(unit).segment_at(slot.register()).is_some_and(|segment| segment.start < slot.register())
        });
        !reads_foreign_lanes && !is_updated && !outlived && !function.is_bundled(id)
    }
}

/// Adds an implicit operand for a whole register, unless it is there. Its `killed` or `dead` speaks for the parts.
fn add_whole(pack: &Pack, inst: &mut Inst, whole: RegOperand) {
    let flag = whole.flags & (RegFlags::KILL | RegFlags::DEAD);
    let is_alike =
        |operand: &RegOperand| operand.is_def() == whole.is_def() && (operand.is_def() || !operand.is_undef());
    let is_part = |operand: &RegOperand| {
        whole.reg.phys().zip(operand.reg.phys()).is_some_and(|(whole, part)| pack.includes(whole, part))
    };
    inst.set_flags(flag, false, |operand| is_alike(operand) && is_part(operand));
    let present = inst.regs_mut().find(|operand| is_alike(operand) && operand.reg == whole.reg);
    match present {
        Some(operand) => operand.flags |= flag,
        None => inst.operands.push(whole.with(RegFlags::IMPLICIT).into()),
    }
}

/// Splitting copies several lanes at once, in a bundle. Once its `last` copy is rewritten, they become ordinary copies,
/// in an order in which none overwrites what another has yet to read. Returns the instructions that are now final.
fn unbundle_copies(function: &mut Function, liveness: &mut Liveness, last: InstId) -> SmallVec<[InstId; 4]> {
    let mut waiting: SmallVec<_> = function.bundle(last).collect();
    let is_physical_copy =
        |&id: &InstId| function[id].is_copy() && function[id].regs().all(|operand| operand.reg.is_phys());
    if waiting.last() != Some(&last) {
        return SmallVec::new();
    }
    if waiting.len() == 1 || !waiting.iter().all(is_physical_copy) {
        return waiting;
    }
    let mut ordered = SmallVec::new();
    let end = |id: InstId, index: usize| function[id].reg(index).reg.phys().expect("both ends are physical");
    while !waiting.is_empty() {
        let is_safe = |&id: &InstId| {
            waiting.iter().all(|&other| other == id || !function.target.overlap(end(id, 0), end(other, 1)))
        };
        // Copies that form a cycle have to stay in their bundle.
        let Some(next) = waiting.iter().position(is_safe) else { return SmallVec::new() };
        ordered.push(waiting.remove(next));
    }
    let position = function.after(last);
    function.bundle(last).for_each(|id| liveness.slots.remove(function, id));
    for &id in &ordered {
        function.edit(id, |inst| inst.flags.remove(InstFlags::BUNDLED));
        function.move_to(id, position);
    }
    ordered.iter().for_each(|&id| _ = liveness.slots.insert(function, id, true));
    ordered
}

fn drop_if_identity(function: &mut Function, liveness: &mut Liveness, id: InstId) -> Option<Removal> {
    let copy = Some(&function[id])
        .filter(|inst| inst.is_copy() && inst.reg(0).reg == inst.reg(1).reg && inst.reg(0).reg.is_phys())?;
    // Such a copy is what makes the register, or a wider one, live from here on.
    let (reg, kept_as_kill) = (copy.reg(0).reg, copy.reg(1).is_undef() || copy.operands.len() > 2);
    if kept_as_kill {
        let target = function.target.clone();
        function.edit(id, |inst| inst.set_opcode(&target, Opcode::KILL));
    } else {
        liveness.remove(function, id);
    }
    Some(Removal::IdentityCopy { reg, kept_as_kill })
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rewriting {
    Rewritten { vreg: VReg, reg: PhysReg },
}

impl Reason for Rewriting {
    fn kind(&self) -> &'static str {
        "rewrite"
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::Rewritten { vreg, reg } => vec![vreg.into(), reg.into()],
        }
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        let virt = |vreg: VReg| function.reg_text(vreg);
        let phys = |reg: PhysReg| function.reg_text(reg);
        match *self {
            Self::Rewritten { vreg, reg } => format!("{} is written as {}.", virt(vreg), phys(reg)),
        }
    }
}
