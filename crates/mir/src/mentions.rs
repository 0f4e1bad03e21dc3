//! The instructions that name each virtual register.
//!
//! LLVM keeps a register's operands in a list: the defs, newest first, and then the uses, oldest first. That order
//! decides how weights are rounded and new registers are numbered, so each mention records when it was made.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Function, Inst, InstId, VReg};

/// Up to this length, a list or an instruction is simply searched from one end.
const SHORT: usize = 32;

#[derive(Clone, Debug, Default)]
pub(crate) struct Mentions {
    lists: SecondaryMap<VReg, List>,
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
    times: SmallVec<[[u32; 2]; 2]>,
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
    pub fn of(&self, vreg: VReg) -> &[InstId] {
        &self.lists[vreg].insts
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
        if inst.operands.len() <= SHORT { 0..inst.operands.len() } else { self.windows[&(id, vreg)].clone() }
    }

    /// The instruction `id` named `before`, and is now `inst`, or is gone.
    pub fn update(&mut self, id: InstId, before: &Mentioned, inst: Option<&Inst>) {
        let after = inst.map(Mentioned::by).unwrap_or_default();
        if before.0 != after.0 {
            self.clock += 1;
            for &(vreg, _) in before.0.iter().filter(|&&(vreg, _)| after.roles_of(vreg).is_none()) {
                let position = self.position(vreg, id);
                self.lists[vreg].insts.swap_remove(position);
                self.lists[vreg].times.swap_remove(position);
            }
            for &(vreg, roles) in &after.0 {
                match before.roles_of(vreg) {
                    None => {
                        self.lists[vreg].insts.push(id);
                        self.lists[vreg].times.push([self.clock; 2]);
                    }
                    Some(old_roles) => {
                        for role in (0..2).filter(|&role| roles[role] && !old_roles[role]) {
                            let position = self.position(vreg, id);
                            self.lists[vreg].times[position][role] = self.clock;
                        }
                    }
                }
            }
        }
        if let Some(inst) = inst.filter(|inst| inst.operands.len() > SHORT) {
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
        let mut mentions = Mentions::default();
        for id in self.blocks().iter().flat_map(|&block| self.insts(block)) {
            mentions.update(id, &Mentioned::default(), Some(&self[id]));
        }
        self.mentions = mentions;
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
        keyed.into_iter().map(|(_, id, index)| (id, index)).collect()
    }

    /// The instructions that read or write `vreg`, each where LLVM's list of operands first has it.
    pub fn users_in_order(&self, vreg: VReg) -> SmallVec<[InstId; 8]> {
        let mut keyed = SmallVec::<[(i64, InstId); 8]>::new();
        for (id, [written, read]) in self.mentions.timed(vreg).filter(|&(id, _)| !self[id].is_debug()) {
            let writes = self[id].defs().any(|operand| operand.is(vreg));
            keyed.push((if writes { -i64::from(written) } else { i64::from(read) }, id));
        }
        keyed.sort_by_key(|&(key, _)| key);
        keyed.into_iter().map(|(_, id)| id).collect()
    }
}
