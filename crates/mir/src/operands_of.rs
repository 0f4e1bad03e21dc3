//! The iterator over the operands that name one virtual register. Every pass leans on it, so it is two plain loops.

use std::iter::Zip;
use std::ops::RangeFrom;
use std::slice::Iter;

use crate::{Function, InstId, Operand, RegOperand, VReg};

type Operands<'a> = Zip<RangeFrom<usize>, Iter<'a, Operand>>;

#[derive(Clone)]
pub struct OperandsOf<'a> {
    function: &'a Function,
    vreg: VReg,
    mentions: Iter<'a, InstId>,
    id: InstId,
    /// What is left of the instruction `id`.
    operands: Operands<'a>,
}

impl<'a> OperandsOf<'a> {
    #[inline]
    pub(crate) fn new(function: &'a Function, vreg: VReg) -> Self {
        let mentions = function.mentions(vreg).iter();
        Self { function, vreg, mentions, id: InstId::from_u32(0), operands: (0..).zip(&[]) }
    }

    #[inline(always)]
    fn next_inst(&mut self) -> Option<()> {
        self.id = *self.mentions.next()?;
        let inst = &self.function[self.id];
        if !inst.is_debug() {
            let window = self.function.mentions.window(self.id, inst, self.vreg);
            self.operands = (window.start..).zip(&inst.operands[window]);
        }
        Some(())
    }
}

impl<'a> Iterator for OperandsOf<'a> {
    type Item = (InstId, usize, &'a RegOperand);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            for (at, operand) in &mut self.operands {
                if let Operand::Reg(operand) = operand
                    && operand.is(self.vreg)
                {
                    return Some((self.id, at, operand));
                }
            }
            self.next_inst()?;
        }
    }
}
