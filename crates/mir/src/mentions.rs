//! The instructions that name each virtual register.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Inst, InstId, VReg};

/// Up to this length, a list or an instruction is simply searched from one end.
const SHORT: usize = 32;

#[derive(Clone, Debug, Default)]
pub(crate) struct Mentions {
    lists: SecondaryMap<VReg, SmallVec<[InstId; 4]>>,
    /// Where a long list last lost an entry. Passes work through the code in order, so the next is nearby.
    last_removal: FxHashMap<VReg, usize>,
    /// For a long instruction, such as a PHI with thousands of inputs, the operands among which a register is.
    windows: FxHashMap<(InstId, VReg), Range<usize>>,
}

/// The virtual registers of an instruction, sorted and without repeats.
#[derive(Default)]
pub(crate) struct Mentioned(SmallVec<[VReg; 8]>);

impl Mentioned {
    pub fn by(inst: &Inst) -> Self {
        let mut vregs = SmallVec::new();
        inst.regs().filter_map(|operand| operand.reg.virt()).for_each(|vreg| vregs.push(vreg));
        if !vregs.is_sorted_by(|a, b| a < b) {
            vregs.sort_unstable();
            vregs.dedup();
        }
        Self(vregs)
    }

    fn without<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = VReg> + 'a {
        self.0.iter().copied().filter(|vreg| other.0.binary_search(vreg).is_err())
    }
}

impl Mentions {
    pub fn of(&self, vreg: VReg) -> &[InstId] {
        &self.lists[vreg]
    }

    pub fn is_empty(&self) -> bool {
        self.lists.values().all(SmallVec::is_empty)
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
            before.without(&after).for_each(|vreg| self.remove(vreg, id));
            after.without(before).for_each(|vreg| self.lists[vreg].push(id));
        }
        if let Some(inst) = inst.filter(|inst| inst.operands.len() > SHORT) {
            let named = || inst.indexed_regs().filter_map(|(at, operand)| Some((at, operand.reg.virt()?)));
            self.windows.extend(named().map(|(at, vreg)| ((id, vreg), at..at + 1)));
            for (at, vreg) in named() {
                self.windows.entry((id, vreg)).and_modify(|window| window.start = window.start.min(at));
            }
        }
    }

    fn remove(&mut self, vreg: VReg, id: InstId) {
        let list = &mut self.lists[vreg];
        let position = if list.len() <= SHORT {
            list.iter().rposition(|&other| other == id)
        } else {
            let near = self.last_removal.entry(vreg).or_insert(list.len());
            let (start, length) = ((*near).min(list.len()), list.len());
            let mut reaches = std::iter::successors(Some(4), |&reach| (reach < length).then_some(4 * reach));
            let found = reaches.find_map(|reach| {
                let from = start.saturating_sub(reach);
                Some(from + list[from..length.min(start + reach)].iter().position(|&other| other == id)?)
            });
            found.inspect(|&position| *near = position)
        };
        list.swap_remove(position.expect("every mention is listed"));
    }
}
