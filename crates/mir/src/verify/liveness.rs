//! Every register that is read must have been written on the way there, and not killed since.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use fixedbitset::FixedBitSet;
use lanescope_target::PhysReg;
use smallvec::SmallVec;

use super::{Place, Violation};
use crate::{BlockId, Function, InstId, Reg, RegMask, RegOperand, VReg};

pub(super) fn check(function: &Function, always_live: &FixedBitSet) -> Vec<Violation> {
    let mut walk = Walk {
        function,
        always_live,
        physical: FixedBitSet::with_capacity(function.target.register_count()),
        effects: function.vregs().map(|_| SmallVec::new()).collect(),
        incoming: function.vregs().map(|_| SmallVec::new()).collect(),
        violations: Vec::new(),
    };
    function.blocks().iter().for_each(|&block| walk.block(block));
    walk.check_incoming();
    walk.violations
}

/// The last thing that a block did to a virtual register.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Defined,
    /// Killed, or defined dead, by this instruction.
    Ended(InstId),
}

/// A read that needs its register live at the end of a block, or at the start of its own if there is none.
type IncomingRead = (InstId, Option<BlockId>);

struct Walk<'a> {
    function: &'a Function,
    always_live: &'a FixedBitSet,
    /// The physical registers that are live at this point of the block, with their parts.
    physical: FixedBitSet,
    /// In the order of the blocks.
    effects: PrimaryMap<VReg, SmallVec<[(BlockId, Effect); 1]>>,
    incoming: PrimaryMap<VReg, SmallVec<[IncomingRead; 1]>>,
    violations: Vec<Violation>,
}

impl Walk<'_> {
    fn report(&mut self, id: InstId, reg: impl Into<Reg>, fault: &str) {
        let message = format!("{} reads {}, {fault}", self.function.opcode_name(id), self.function.reg_text(reg));
        self.violations.push(Violation { place: Place::Inst(id), message });
    }

    fn with_parts(&self, reg: PhysReg) -> impl Iterator<Item = usize> + use<'_> {
        self.function.target.sub_regs(reg).iter().map(|&(_, part)| part).chain([reg]).map(PhysReg::index)
    }

    fn set_live(&mut self, reg: PhysReg, live: bool) {
        self.physical.set(reg.index(), live);
        self.function.target.sub_regs(reg).iter().for_each(|&(_, part)| self.physical.set(part.index(), live));
    }

    fn block(&mut self, block: BlockId) {
        let function = self.function;
        self.physical.clear();
        function[block].live_ins.iter().for_each(|&(reg, _)| self.set_live(reg, true));
        let (mut operands, mut masks) = (Vec::new(), Vec::new());
        for id in function.insts(block) {
            if !function[id].is_debug() {
                for (index, operand) in function[id].operands.iter().enumerate() {
                    if let Some(operand) = operand.reg() {
                        operands.push((id, index, operand));
                    } else if let Some(mask) = operand.mask() {
                        masks.push(mask);
                    }
                }
            }
            if function.next(id).is_none_or(|next| !function[next].is_bundled_with_previous()) {
                self.bundle(block, &operands, &masks);
                operands.clear();
                masks.clear();
            }
        }
    }

    /// Takes in the operands of one instruction, or of all those in a bundle.
    fn bundle(&mut self, block: BlockId, operands: &[(InstId, usize, &RegOperand)], masks: &[&RegMask]) {
        let function = self.function;
        for &(id, index, operand) in operands.iter().filter(|(.., operand)| operand.reads()) {
            self.read(block, id, index, operand);
        }
        for &(id, _, operand) in
            operands.iter().filter(|&&(id, _, operand)| operand.is_kill() && !function[id].is_phi())
        {
            self.apply(block, operand, Effect::Ended(id));
        }
        for mask in masks {
            let live: Vec<_> = self.physical.ones().map(PhysReg::from).collect();
            live.into_iter()
                .filter(|&reg| mask.clobbers(&function.target, reg))
                .for_each(|reg| self.physical.remove(reg.index()));
        }
        for &(id, _, operand) in operands.iter().filter(|(.., operand)| operand.is_dead()) {
            self.apply(block, operand, Effect::Ended(id));
        }
        for &(.., operand) in operands.iter().filter(|(.., operand)| operand.is_def() && !operand.is_dead()) {
            self.apply(block, operand, Effect::Defined);
        }
    }

    fn apply(&mut self, block: BlockId, operand: &RegOperand, effect: Effect) {
        match operand.reg {
            Reg::Phys(reg) => self.set_live(reg, effect == Effect::Defined),
            // The other lanes may outlive a dead partial def.
            Reg::Virt(_) if operand.is_dead() && operand.reads() => {}
            Reg::Virt(vreg) => {
                let effects = &mut self.effects[vreg];
                effects.truncate(effects.len() - usize::from(effects.last().is_some_and(|&(last, _)| last == block)));
                effects.push((block, effect));
            }
            Reg::None => {}
        }
    }

    fn read(&mut self, block: BlockId, id: InstId, index: usize, operand: &RegOperand) {
        let (target, inst) = (&self.function.target, &self.function[id]);
        match operand.reg {
            Reg::Phys(reg) => {
                let partly_live = |reg: PhysReg| {
                    self.with_parts(reg).any(|part| self.physical.contains(part))
                        || self.always_live.contains(reg.index())
                };
                // Where a wider register is read too, that read is the one to judge.
                let mut wider = inst.uses().filter(|other| other.is_implicit()).filter_map(|other| other.reg.phys());
                if !partly_live(reg)
                    && !wider.any(|other| {
                        other != reg && target.units(reg).all(|unit| target.units(other).any(|own| own == unit))
                    })
                {
                    self.report(id, reg, "which is not live here: it is no live-in, or it was killed or clobbered");
                }
            }
            Reg::Virt(vreg) if inst.is_phi() => self.incoming[vreg].push((id, inst.operands[index + 1].block())),
            Reg::Virt(vreg) => match self.effects[vreg].last() {
                Some(&(last, Effect::Ended(end))) if last == block => self.report_ended(id, vreg, end),
                Some(&(last, Effect::Defined)) if last == block => {}
                _ => self.incoming[vreg].push((id, None)),
            },
            Reg::None => {}
        }
    }

    fn report_ended(&mut self, id: InstId, vreg: VReg, end: InstId) {
        let ender = self.function.opcode_name(end);
        self.report(id, vreg, &format!("but an earlier {ender} marks it 'killed' or 'dead'"));
    }

    /// Walks back from each read that its own block does not satisfy, until every path meets a def.
    fn check_incoming(&mut self) {
        let function = self.function;
        let Some(&entry) = function.blocks().first() else { return };
        let mut effect_in: SecondaryMap<BlockId, Option<(VReg, Effect)>> = SecondaryMap::new();
        let mut visited: SecondaryMap<BlockId, Option<VReg>> = SecondaryMap::new();
        let reachable = reachable_blocks(function, entry);
        let mut needed_after = Vec::new();
        'registers: for vreg in function.vregs() {
            if self.incoming[vreg].is_empty() {
                continue;
            }
            let never_defined = function.defs_of(vreg).next().is_none();
            self.effects[vreg].iter().for_each(|&(block, effect)| effect_in[block] = Some((vreg, effect)));
            for (id, from) in std::mem::take(&mut self.incoming[vreg]) {
                let own = function.block_of(id);
                needed_after.clear();
                needed_after.extend(if from.is_some() { from.as_slice() } else { function[own].predecessors() });
                let mut reaches_entry = from.is_none() && own == entry;
                while let Some(block) = needed_after.pop() {
                    if !reachable.contains(block) || visited[block].replace(vreg) == Some(vreg) {
                        continue;
                    }
                    match effect_in[block] {
                        Some((other, Effect::Ended(end))) if other == vreg => {
                            self.report_ended(id, vreg, end);
                            continue 'registers;
                        }
                        Some((other, Effect::Defined)) if other == vreg => {}
                        _ if block == entry => reaches_entry = true,
                        _ => needed_after.extend(function[block].predecessors()),
                    }
                }
                if reaches_entry || never_defined {
                    self.report(
                        id,
                        vreg,
                        if never_defined { "which nothing defines" } else { "which is not defined on every path here" },
                    );
                    continue 'registers;
                }
            }
        }
    }
}

fn reachable_blocks(function: &Function, entry: BlockId) -> EntitySet<BlockId> {
    let (mut reachable, mut pending) = (EntitySet::new(), vec![entry]);
    while let Some(block) = pending.pop() {
        if reachable.insert(block) {
            pending.extend(function[block].successors());
        }
    }
    reachable
}
