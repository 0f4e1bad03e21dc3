//! Takes apart the bundles in which splitting copies several lanes at once.

use lanescope_mir::InstId;
use lanescope_pass::{Halt, Progress};
use lanescope_target::Opcode;

use super::Rewriter;

impl Rewriter<'_> {
    /// Once `last` is rewritten, orders its bundle's copies so that none overwrites what another has yet to read. Among
    /// the orders that would do, it is that of LLVM's `expandCopyBundle`.
    pub(super) fn unbundle_copies(&mut self, last: InstId) -> Progress {
        let function = self.code.function();
        if !function[last].is_bundled_with_previous() {
            return Ok(());
        }
        let mut copies: Vec<_> = function.bundle(last).collect();
        let is_physical_copy = |&id: &InstId| {
            matches!(function[id].opcode(), Opcode::COPY | Opcode::KILL)
                && (0..2).all(|index| function[id].reg_at(index).is_some_and(|operand| operand.reg.is_phys()))
        };
        if copies.last() != Some(&last) || !copies.iter().all(is_physical_copy) {
            return Ok(());
        }
        let end = |id: InstId, index: usize| function[id].reg(index).reg.phys().expect("both ends are physical");
        let mut placed = 0;
        while placed + 1 < copies.len() {
            let before = placed;
            for next in before..copies.len() {
                let overwrites = |&other: &InstId| {
                    other != copies[next] && function.target.overlap(end(copies[next], 0), end(other, 1))
                };
                if !copies[placed..].iter().any(overwrites) {
                    copies.swap(next, placed);
                    placed += 1;
                }
            }
            if placed == before {
                return Err(Halt::failed(
                    Some(last),
                    "the copies of this bundle overwrite each other's sources in any order".to_owned(),
                ));
            }
        }
        self.code.unbundle(&copies);
        Ok(())
    }
}
