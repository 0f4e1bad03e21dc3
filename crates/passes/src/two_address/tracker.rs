//! What the walk through a block has learnt: how far along each instruction is, and which physical register each value
//! came from or is bound for. The choices that this informs are guesses at what the allocator will do.

use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, Inst, InstId, Reg, RegOperand};
use lanescope_target::{Opcode, PhysReg};
use rustc_hash::{FxHashMap, FxHashSet};

use super::chains::Chains;

/// Each tie looks ahead anew, which is quadratic in a long chain. After so many links that are known, the rest are taken
/// to be known too.
const KNOWN_LINKS_FOLLOWED: usize = 32;

pub(super) struct Tracker {
    pub block: BlockId,
    /// Counted from 1, for the instructions visited so far.
    steps: FxHashMap<InstId, usize>,
    last_step: usize,
    /// `llc` keeps the steps by address, and leaves the entry of an instruction that it makes three-address. The next
    /// instruction that it makes gets that address, and so that step.
    freed_step: Option<usize>,
    comes_from: Chains,
    /// The keys of `comes_from` that may lead straight to a physical register.
    from_physical: Vec<Reg>,
    goes_to: Chains,
    /// The copies that have been visited or looked through, and whatever was looked through after a copy.
    followed: FxHashSet<InstId>,
}

/// The source and the result of an instruction that moves a value.
fn moved(inst: &Inst) -> Option<(Reg, Reg)> {
    match inst.opcode() {
        Opcode::COPY => Some((inst.reg(1).reg, inst.reg(0).reg)),
        Opcode::INSERT_SUBREG | Opcode::SUBREG_TO_REG => Some((inst.reg_at(2)?.reg, inst.reg(0).reg)),
        _ => None,
    }
}

pub(super) fn kills(inst: &Inst, reg: Reg) -> bool {
    inst.uses().any(|operand| operand.reg == reg && operand.is_kill())
}

/// The result that overwrites `reg`.
pub(super) fn tied_result(inst: &Inst, reg: Reg) -> Option<Reg> {
    inst.uses().filter(|operand| operand.reg == reg).find_map(|operand| Some(inst.tied_to(operand)?.reg))
}

/// Whether the value in `reg` ends at `id`, seeing through the copies that the coalescer will remove.
/// `trusts_physical` takes a value from a physical register to end there without looking.
pub(super) fn dies_at(function: &Function, mut id: InstId, mut reg: Reg, trusts_physical: bool) -> bool {
    // Outside SSA, copies can form a cycle.
    for _ in 0..function.inst_capacity() {
        let Reg::Virt(vreg) = reg else { return trusts_physical || kills(&function[id], reg) };
        if !kills(&function[id], reg) {
            return false;
        }
        let mut defs = function.defs_of(vreg).map(|(def, ..)| def);
        let (Some(def), None) = (defs.next(), defs.next()) else { break };
        let Some((source, _)) = moved(&function[def]) else { break };
        (id, reg) = (def, source);
    }
    true
}

impl Tracker {
    pub fn new(block: BlockId) -> Self {
        let (steps, comes_from, goes_to, followed) = Default::default();
        Self { block, steps, last_step: 0, freed_step: None, comes_from, from_physical: Vec::new(), goes_to, followed }
    }

    pub fn step_of(&self, id: InstId) -> Option<usize> {
        self.steps.get(&id).copied()
    }

    fn count(&mut self, id: InstId) {
        self.last_step += 1;
        self.steps.entry(id).or_insert(self.last_step);
    }

    /// For each instruction that the pass makes, before it is counted.
    pub fn note_new(&mut self, new: InstId) {
        self.steps.extend(self.freed_step.take().map(|step| (new, step)));
    }

    /// Counts `new`, which has been put before the current instruction.
    pub fn count_before(&mut self, new: InstId, current: InstId) {
        self.count_instead(current, &[new, current]);
    }

    /// Counts the three-address form of the current instruction.
    pub fn count_converted(&mut self, current: InstId, code: &[InstId]) {
        self.freed_step = self.count_instead(current, code);
    }

    /// Returns the step that `current` had.
    fn count_instead(&mut self, current: InstId, code: &[InstId]) -> Option<usize> {
        let step = self.steps.remove(&current);
        self.last_step -= 1;
        self.note_new(code[0]);
        code.iter().for_each(|&id| self.count(id));
        step
    }

    /// Takes back [`Self::count_before`].
    pub fn uncount_before(&mut self, new: InstId, current: InstId) {
        self.unvisit(new);
        self.last_step -= 1;
        self.steps.insert(current, self.last_step);
    }

    pub fn unvisit(&mut self, id: InstId) {
        self.steps.remove(&id);
    }

    pub fn origin(&self, reg: Reg) -> Option<PhysReg> {
        self.comes_from.end(reg)
    }

    pub fn destination(&self, reg: Reg) -> Option<PhysReg> {
        self.goes_to.end(reg)
    }

    /// Whether `source` came from one physical register and `result` is bound for another.
    pub fn changes_register(&self, source: Reg, result: Reg, function: &Function) -> bool {
        self.origin(source).zip(self.destination(result)).is_some_and(|(from, to)| !function.target.overlap(from, to))
    }

    pub fn inherit(&mut self, heir: Reg, source: Reg) {
        self.comes_from.set(heir, Some(source));
        if source.is_phys() {
            self.from_physical.push(heir);
        }
    }

    pub fn separate(&mut self, source: Reg, result: Reg) {
        self.comes_from.set(result, None);
        self.goes_to.set(source, None);
    }

    pub fn enter(&mut self, function: &Function, machine: &Machine, id: InstId) {
        self.count(id);
        let Some(ends) = moved(&function[id]) else { return };
        if !self.followed.insert(id) {
            return;
        }
        match ends {
            (source @ Reg::Virt(_), result @ Reg::Phys(_)) => self.goes_to.set_unless_linked(source, result),
            (source @ Reg::Phys(_), result @ Reg::Virt(_)) => {
                if self.comes_from.next(result).is_none() {
                    self.inherit(result, source);
                }
                self.look_ahead(function, machine, result);
            }
            _ => {}
        }
    }

    /// A value no longer wants the register that it came from once that has been overwritten.
    pub fn leave(&mut self, function: &Function, id: InstId) {
        let (target, inst) = (&function.target, &function[id]);
        let written = || inst.defs().filter_map(|def| def.reg.phys());
        let restores =
            || inst.is_copy() && written().zip(self.origin(inst.reg(1).reg)).any(|(to, from)| target.overlap(to, from));
        if self.from_physical.is_empty() || (written().next().is_none() && inst.masks().next().is_none()) || restores()
        {
            return;
        }
        let is_lost = |reg| {
            written().any(|other| target.overlap(reg, other)) || inst.masks().any(|mask| mask.clobbers(target, reg))
        };
        self.from_physical.retain(|&key| match self.comes_from.next(key).and_then(Reg::phys) {
            Some(reg) if is_lost(reg) => {
                self.comes_from.set(key, None);
                false
            }
            origin => origin.is_some(),
        });
    }

    /// Follows `reg` through the copies and ties that end it, further down the block. Matches `scanUses`.
    pub fn look_ahead(&mut self, function: &Function, machine: &Machine, mut reg: Reg) {
        let (mut has_met_copy, mut known_links) = (false, 0);
        while let Some((id, heir)) = self.heir(function, machine, reg) {
            has_met_copy |= moved(&function[id]).is_some();
            if has_met_copy && !self.followed.insert(id) || self.steps.contains_key(&id) {
                break;
            }
            known_links += usize::from(self.goes_to.next(reg) == Some(heir));
            self.goes_to.set_unless_linked(reg, heir);
            if known_links > KNOWN_LINKS_FOLLOWED || heir.is_phys() {
                break;
            }
            self.inherit(heir, reg);
            reg = heir;
        }
    }

    /// The instruction that ends `reg` and the register that takes its place, if all its reads are in this block.
    fn heir(&self, function: &Function, machine: &Machine, reg: Reg) -> Option<(InstId, Reg)> {
        let reads = function.uses_of(reg.virt()?).filter(|(.., operand)| !operand.is_undef());
        if reads.clone().any(|(id, ..)| function.block_of(id) != self.block) {
            return None;
        }
        let (id, index, _) = reads.filter(|&(id, ..)| kills(&function[id], reg)).last()?;
        let inst = &function[id];
        let by_commuting = || {
            let is_tied_source = |(_, operand): &(usize, &RegOperand)| operand.is_use() && operand.tied.is_some();
            let (_, source) = inst
                .indexed_regs()
                .filter(is_tied_source)
                .find(|&(tied, _)| machine.commuted(inst, tied, index).is_some())?;
            Some(inst.tied_to(source)?.reg)
        };
        Some((id, moved(inst).map(|(_, result)| result).or_else(|| tied_result(inst, reg)).or_else(by_commuting)?))
    }
}
