//! The instructions that name each virtual register.
//!
//! LLVM keeps a register's operands in a list: the defs, newest first, and then the uses, oldest first. That order
//! decides how weights are rounded and new registers are numbered, so each mention records when it was made.

use std::ops::Range;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Function, Inst, InstId, Reg, VReg};

/// Up to this length, a list or an instruction is simply searched from one end.
pub(crate) const SHORT: usize = 32;

#[derive(Clone, Debug, Default)]
pub(crate) struct Mentions {
    lists: PrimaryMap<VReg, List>,
    /// Whether a debug instruction has ever named a virtual register.
    pub has_debug: bool,
    /// How many mentions have been made.
    clock: u32,
    /// Where a long list was last searched with success. Passes work through the code in order, so the next is nearby.
    last_found: FxHashMap<VReg, usize>,
    /// For a long instruction, such as a PHI with thousands of inputs, the operands among which a register is.
    windows: FxHashMap<(InstId, VReg), Range<usize>>,
}

#[derive(Clone, Debug, Default)]
struct List {
    insts: SmallVec<[InstId; 4]>,
    /// For each of them, when it came to write the register, and when to read it.
    times: SmallVec<[[u32; 2]; 4]>,
}

/// The virtual registers of an instruction, sorted and without repeats, and whether it has a def and a use of each.
#[derive(Default)]
pub(crate) struct Mentioned(SmallVec<[(VReg, [bool; 2]); 8]>);

impl Mentioned {
    pub fn by(inst: &Inst) -> Self {
        let mut vregs = SmallVec::<[(VReg, [bool; 2]); 8]>::new();
        for operand in inst.regs() {
            if let Some(vreg) = operand.reg.virt() {
                vregs.push((vreg, [operand.is_def(), operand.is_use()]));
            }
        }
        if !vregs.is_sorted_by(|a, b| a.0 < b.0) {
            vregs.sort_unstable_by_key(|&(vreg, _)| vreg);
            vregs.dedup_by(|later, first| {
                if later.0 == first.0 {
                    first.1 = [first.1[0] || later.1[0], first.1[1] || later.1[1]];
                }
                later.0 == first.0
            });
        }
        Self(vregs)
    }

    fn roles_of(&self, vreg: VReg) -> Option<[bool; 2]> {
        self.0.binary_search_by_key(&vreg, |&(other, _)| other).ok().map(|position| self.0[position].1)
    }
}

impl Mentions {
    pub fn of_vregs(count: usize) -> Self {
        Self { lists: std::iter::repeat_n(List::default(), count).collect(), ..Self::default() }
    }

    pub fn reserve(&mut self, vregs: usize) {
        self.lists.reserve(vregs);
    }

    pub fn add_vreg(&mut self) {
        self.lists.push(List::default());
    }

    pub fn of(&self, vreg: VReg) -> &[InstId] {
        // A register of a later version of the function has none.
        self.lists.get(vreg).map_or(&[], |list| &list.insts)
    }

    pub fn is_empty(&self) -> bool {
        self.lists.values().all(|list| list.insts.is_empty())
    }

    /// Each instruction that names `vreg`, with when it came to have a def of it and when a use.
    pub fn timed(&self, vreg: VReg) -> impl Iterator<Item = (InstId, [u32; 2])> + '_ {
        let list = &self.lists[vreg];
        list.insts.iter().copied().zip(list.times.iter().copied())
    }

    /// The operands of `inst` outside which it does not name `vreg`.
    #[inline]
    pub fn window(&self, id: InstId, inst: &Inst, vreg: VReg) -> Range<usize> {
        if inst.operands.len() <= SHORT { 0..inst.operands.len() } else { self.window_of_long(id, vreg) }
    }

    #[cold]
    fn window_of_long(&self, id: InstId, vreg: VReg) -> Range<usize> {
        self.windows[&(id, vreg)].clone()
    }

    pub fn add_inst(&mut self, id: InstId, inst: &Inst) {
        self.clock += 1;
        for vreg in inst.regs().filter_map(|operand| operand.reg.virt()) {
            if self.lists[vreg].insts.last() != Some(&id) {
                self.add(vreg, id);
                self.has_debug |= inst.is_debug();
            }
        }
        self.find_windows(id, inst);
    }

    pub fn remove_inst(&mut self, id: InstId, inst: &Inst) {
        Mentioned::by(inst).0.iter().for_each(|&(vreg, _)| self.remove(vreg, id));
    }

    /// The instruction `id` named `before`, and is now `inst`.
    pub fn update(&mut self, id: InstId, before: &Mentioned, inst: &Inst) {
        let after = Mentioned::by(inst);
        if before.0 != after.0 {
            self.clock += 1;
            self.has_debug |= inst.is_debug();
            for &(vreg, _) in before.0.iter().filter(|&&(vreg, _)| after.roles_of(vreg).is_none()) {
                self.remove(vreg, id);
            }
            for &(vreg, roles) in &after.0 {
                self.gain_roles(vreg, id, before.roles_of(vreg).unwrap_or_default(), roles);
            }
        }
        self.find_windows(id, inst);
    }

    /// The operand `index` of a short instruction is about to name `new` in place of another register.
    pub fn rename(&mut self, id: InstId, inst: &Inst, index: usize, new: Reg) {
        let renamed = inst.reg(index);
        let (mut old_stays, mut roles) = (false, [false; 2]);
        for (at, operand) in inst.indexed_regs() {
            old_stays |= at != index && operand.reg == renamed.reg;
            roles[usize::from(operand.is_use())] |= operand.reg == new;
        }
        self.clock += 1;
        if let (Reg::Virt(old), false) = (renamed.reg, old_stays) {
            self.remove(old, id);
        }
        if let Reg::Virt(new) = new {
            self.has_debug |= inst.is_debug();
            self.gain_roles(new, id, roles, [renamed.is_def(), renamed.is_use()]);
        }
    }

    #[inline]
    fn add(&mut self, vreg: VReg, id: InstId) {
        let list = &mut self.lists[vreg];
        list.insts.push(id);
        list.times.push([self.clock; 2]);
    }

    #[inline]
    fn remove(&mut self, vreg: VReg, id: InstId) {
        let position = self.position(vreg, id);
        let list = &mut self.lists[vreg];
        list.insts.swap_remove(position);
        list.times.swap_remove(position);
    }

    #[inline]
    fn gain_roles(&mut self, vreg: VReg, id: InstId, old: [bool; 2], new: [bool; 2]) {
        if old == [false; 2] {
            return self.add(vreg, id);
        }
        for role in (0..2).filter(|&role| new[role] && !old[role]) {
            let position = self.position(vreg, id);
            self.lists[vreg].times[position][role] = self.clock;
        }
    }

    fn find_windows(&mut self, id: InstId, inst: &Inst) {
        if inst.operands.len() > SHORT {
            let named = || inst.indexed_regs().filter_map(|(at, operand)| Some((at, operand.reg.virt()?)));
            self.windows.extend(named().map(|(at, vreg)| ((id, vreg), at..at + 1)));
            for (at, vreg) in named() {
                self.windows.entry((id, vreg)).and_modify(|window| window.start = window.start.min(at));
            }
        }
    }

    fn position(&mut self, vreg: VReg, id: InstId) -> usize {
        let list = &self.lists[vreg].insts;
        let position = if list.len() <= SHORT {
            list.iter().rposition(|&other| other == id)
        } else {
            let near = self.last_found.entry(vreg).or_insert(list.len());
            let (start, length) = ((*near).min(list.len()), list.len());
            let mut reaches = std::iter::successors(Some(4), |&reach| (reach < length).then_some(4 * reach));
            let found = reaches.find_map(|reach| {
                let from = start.saturating_sub(reach);
                Some(from + list[from..length.min(start + reach)].iter().position(|&other| other == id)?)
            });
            found.inspect(|&position| *near = position)
        };
        position.expect("every mention is listed")
    }
}

impl Function {
    /// Orders every register's operands as reading the printed function would.
    pub fn forget_operand_order(&mut self) {
        let mut mentions = Mentions::of_vregs(self.vregs().len());
        for id in self.blocks().iter().flat_map(|&block| self.insts(block)) {
            mentions.add_inst(id, &self[id]);
        }
        self.mentions = mentions;
    }

    /// For a register that no operand names any more.
    pub fn drop_mentions(&mut self, vreg: VReg) {
        debug_assert!(self.mentions(vreg).iter().all(|&id| !self[id].regs().any(|operand| operand.is(vreg))));
        self.mentions.lists[vreg] = List::default();
    }

    /// Sorts the list that [`Function::mentions`] gives. It is quick if the list was sorted a few edits ago.
    pub fn sort_mentions<Key: Ord + Copy>(&mut self, vreg: VReg, key: impl Fn(InstId) -> Key) {
        let List { insts, times } = &mut self.mentions.lists[vreg];
        if insts.is_sorted_by_key(|&id| key(id)) {
            return;
        }
        let mut keyed: Vec<_> = insts.iter().zip(&*times).map(|(&id, &time)| (key(id), id, time)).collect();
        dmsort::sort_by_key(&mut keyed, |&(key, ..)| key);
        for ((id, time), sorted) in insts.iter_mut().zip(times).zip(keyed) {
            (_, *id, *time) = sorted;
        }
    }

    /// False if no debug instruction names a virtual register.
    pub fn has_had_debug_values(&self) -> bool {
        self.mentions.has_debug
    }

    /// The operands that read or write `vreg`, in the order of LLVM's list of them.
    pub fn operands_in_order(&self, vreg: VReg) -> SmallVec<[(InstId, usize); 8]> {
        let mut keyed = SmallVec::<[(i64, InstId, usize); 8]>::new();
        for (id, [written, read]) in self.mentions.timed(vreg).filter(|&(id, _)| !self[id].is_debug()) {
            let inst = &self[id];
            for index in self.mentions.window(id, inst, vreg) {
                if let Some(operand) = inst.reg_at(index).filter(|operand| operand.is(vreg)) {
                    let key = |time: u32| (i64::from(time) << 24) + index as i64;
                    keyed.push((if operand.is_def() { -key(written) } else { key(read) }, id, index));
                }
            }
        }
        keyed.sort_by_key(|&(key, ..)| key);
        keyed.iter().map(|&(_, id, index)| (id, index)).collect()
    }

    /// The instructions that read or write `vreg`, each where LLVM's list of operands first has it.
    pub fn users_in_order(&self, vreg: VReg) -> SmallVec<[InstId; 8]> {
        self.some_users_in_order(vreg, |_| true)
    }

    /// Those of them that are `wanted`, which is asked about debug instructions too.
    pub fn some_users_in_order(&self, vreg: VReg, wanted: impl Fn(InstId) -> bool) -> SmallVec<[InstId; 8]> {
        let mut keyed = SmallVec::<[(i64, InstId); 8]>::new();
        for (id, [written, read]) in self.mentions.timed(vreg).filter(|&(id, _)| wanted(id) && !self[id].is_debug()) {
            let writes = self[id].defs().any(|operand| operand.is(vreg));
            keyed.push((if writes { -i64::from(written) } else { i64::from(read) }, id));
        }
        keyed.sort_by_key(|&(key, _)| key);
        keyed.iter().map(|&(_, id)| id).collect()
    }
}
