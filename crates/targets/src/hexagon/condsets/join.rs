//! Gives a selection's result the register of one source, so that one of its two transfers does nothing.

use lanescope_mir::{InstId, VReg};
use lanescope_target::OpcodeFlags;

use super::reason::Expansion;
use super::{Expander, SOURCES, fold};

impl Expander<'_> {
    pub(super) fn join_a_source(&mut self, id: InstId) -> Option<Expansion> {
        let (function, selection) = (self.code.function(), &self.code[id]);
        let whole = |index| selection.reg_at(index).filter(|operand| operand.sub.is_whole())?.reg.virt();
        let result = whole(0)?;
        let source = SOURCES.into_iter().find_map(|(index, sense)| {
            let source = whole(index).filter(|&source| self.can_join(result, source))?;
            // Predicating the source's def saves as much, and leaves the scheduler more freedom.
            let def = fold::reaching_def(function, id, index, sense);
            def.is_none_or(|def| !function[def].has(OpcodeFlags::PREDICABLE)).then_some(source)
        })?;
        for (id, index) in function.operands_in_order(source).into_iter().chain(self.code.debug_operands(source)) {
            self.code.rename_operand(id, index, result);
        }
        self.code.forget(source);
        self.code.recompute(result);
        self.stale.insert(result);
        Some(Expansion::Joined { result, source })
    }

    /// Two registers that both cross blocks stay apart, again for the scheduler's sake.
    fn can_join(&self, result: VReg, source: VReg) -> bool {
        let (code, function) = (&self.code, self.code.function());
        let is_plain = |vreg: VReg| {
            matches!(&function.target.class_names[function.class(vreg)], "intregs" | "doubleregs")
                && code[vreg].subranges.is_empty()
                && function.live_ins.iter().all(|&(_, copy)| copy != Some(vreg))
        };
        let stays_in_blocks = |vreg: VReg| {
            code[vreg].main.segments.iter().all(|segment| !segment.start.is_block() && !segment.end.is_block())
        };
        is_plain(result)
            && is_plain(source)
            && !code[source].main.is_empty()
            && code[result].main.overlaps(&code[source].main).next().is_none()
            && (stays_in_blocks(result) || stays_in_blocks(source))
    }
}
