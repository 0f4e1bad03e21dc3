//! The operands of `STATEPOINT`: its results, four words about the call, the call's arguments, and then the values that
//! it records.

use crate::{Inst, VReg};

/// The bit of a statepoint's flags which says that its deoptimization values are needed only on the way in.
const DEOPT_LIVE_IN: i64 = 2;

impl Inst {
    /// The position of the first operand that is recorded and not passed, and so may be on the stack.
    pub fn first_statepoint_variable(&self) -> usize {
        let results = self.regs().take_while(|operand| operand.is_def() && !operand.is_implicit()).count();
        results + 4 + self.imm_at(results + 2).unwrap_or(0) as usize
    }

    /// Whether a statepoint needs `vreg` while its call runs.
    pub fn deoptimizes_with(&self, vreg: VReg) -> bool {
        // Each constant is a marker and a value: the calling convention, the flags, and how many values follow.
        let first = self.first_statepoint_variable();
        if self.imm_at(first + 3).is_some_and(|flags| flags & DEOPT_LIVE_IN != 0) {
            return false;
        }
        let mut next = first + 6;
        (0..self.imm_at(first + 5).unwrap_or(0)).any(|_| {
            let is_it = self.reg_at(next).is_some_and(|operand| operand.is(vreg));
            // A marker starts an address of two operands or three, or a constant.
            next += self.imm_at(next).map_or(1, |marker| [3, 4, 2][marker.clamp(0, 2) as usize]);
            is_it
        })
    }
}
