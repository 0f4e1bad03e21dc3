//! The registers that a range may be given, in the order in which to try them: LLVM's `AllocationOrder`.

use lanescope_machine::Hints;
use lanescope_mir::{RegMask, VReg};
use lanescope_target::{Opcode, Pack, PhysReg};
use smallvec::SmallVec;

use crate::allocator::Allocator;

pub(crate) struct Candidates<'m> {
    hints: SmallVec<[PhysReg; 4]>,
    /// Empty if the target allows nothing but the hints.
    order: &'m [PhysReg],
    /// The different masks of the calls that the range lives across.
    masks: SmallVec<[RegMask; 2]>,
}

impl Candidates<'_> {
    pub fn iter(&self) -> impl Iterator<Item = PhysReg> + '_ {
        self.hints.iter().chain(self.order.iter().filter(|reg| !self.hints.contains(reg))).copied()
    }

    pub fn is_hint(&self, reg: PhysReg) -> bool {
        self.hints.contains(&reg)
    }

    pub fn crosses_call(&self) -> bool {
        !self.masks.is_empty()
    }

    pub fn is_clobbered(&self, pack: &Pack, reg: PhysReg) -> bool {
        self.masks.iter().any(|mask| mask.clobbers(pack, reg))
    }
}

impl<'a> Allocator<'a, '_> {
    pub fn candidates(&self, vreg: VReg) -> Candidates<'a> {
        let function = self.code.function();
        let order = self.machine.allocation_order(function.class(vreg));
        let mut hints = Hints {
            regs: SmallVec::new(),
            are_forced: false,
            order,
            register_of: &|reg| self.register_of(reg),
            is_in_use: &|reg| self.is_in_use(reg),
        };
        self.hints[vreg].iter().filter_map(|&hint| self.register_of(hint)).for_each(|reg| hints.add(reg));
        self.machine.hooks.adjust_hints(function, vreg, &mut hints);
        Candidates {
            order: if hints.are_forced { &[] } else { order },
            hints: hints.regs,
            masks: self.masks_crossed(vreg),
        }
    }

    fn masks_crossed(&self, vreg: VReg) -> SmallVec<[RegMask; 2]> {
        let (function, units, range) = (self.code.function(), self.code.units(), &self.code[vreg].main);
        let mut masks = SmallVec::new();
        if units.masks().is_empty() {
            return masks;
        }
        // What a statepoint records for deoptimization is read during the call.
        let segments = if units.has_statepoints { &range.segments[..] } else { &[] };
        let ending = segments.iter().filter_map(|segment| self.code.slots().inst_at(segment.end));
        let recording =
            ending.filter(|&id| function[id].opcode() == Opcode::STATEPOINT && function[id].deoptimizes_with(vreg));
        for mask in units.masks_within(range).map(|(_, mask)| mask).chain(recording.flat_map(|id| function[id].masks()))
        {
            if !masks.contains(mask) {
                masks.push(mask.clone());
            }
            if masks.len() == units.different_masks() {
                break;
            }
        }
        masks
    }
}
