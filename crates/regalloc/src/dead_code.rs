//! Removes dead instructions and what only served them, as LLVM's `LiveRangeEdit::eliminateDeadDefs` does.

use lanescope_analysis::LiveEditor;
use lanescope_mir::{InstId, Operand, Reg, RegOperand, VReg};
use lanescope_target::{Opcode, OpcodeFlags};

use crate::Rematerializer;
use crate::spill::{replace_by_folded, with_load_folded};

/// The pass on whose behalf code is removed. An allocator has to hear of each interval that changes.
pub trait DeadCodeOwner<'a> {
    fn code(&mut self) -> &mut LiveEditor<'a>;

    /// Whether other registers may yet be recomputed from this instruction.
    fn is_original_def(&self, _id: InstId) -> bool {
        false
    }

    /// Takes over such an instruction, whose value has been taken out of its register.
    fn keep_for_remat(&mut self, _id: InstId) {}

    fn will_shrink(&mut self, _vreg: VReg) {}

    fn will_forget(&mut self, _vreg: VReg) {}

    fn has_split_off(&mut self, _whole: VReg, _part: VReg) {}
}

/// Returns the instructions that went, each with the register that it wrote. Those in `whole` are about to be spilled,
/// so they are not split into components.
pub fn remove_dead_code<'a>(
    owner: &mut impl DeadCodeOwner<'a>,
    rematerializer: &Rematerializer,
    dead: Vec<InstId>,
    whole: &[VReg],
) -> Vec<(InstId, Reg)> {
    let mut sweep = Sweep { rematerializer, dead, to_shrink: Vec::new(), removed: Vec::new() };
    loop {
        while let Some(id) = sweep.dead.pop() {
            sweep.remove(owner, id);
        }
        let Some(vreg) = sweep.to_shrink.pop() else { return sweep.removed };
        if sweep.fold_only_def(owner.code(), vreg) {
            continue;
        }
        owner.will_shrink(vreg);
        let shrunk = owner.code().shrink(vreg);
        sweep.dead.extend(shrunk.dead);
        if shrunk.may_be_disconnected && !whole.contains(&vreg) {
            for part in owner.code().renumber_and_split_components(vreg) {
                owner.has_split_off(vreg, part);
            }
        }
    }
}

struct Sweep<'r> {
    rematerializer: &'r Rematerializer<'r>,
    dead: Vec<InstId>,
    to_shrink: Vec<VReg>,
    removed: Vec<(InstId, Reg)>,
}

impl Sweep<'_> {
    fn remove<'a>(&mut self, owner: &mut impl DeadCodeOwner<'a>, id: InstId) {
        let function = owner.code().function();
        if !function.contains(id)
            || function.is_bundled(id)
            || function[id].is_inline_asm()
            || !function[id].is_removable()
        {
            return;
        }
        let is_original = owner.is_original_def(id);
        let (inst, slot) = (owner.code()[id].clone(), owner.code().slots().of(id));
        let (mut leaves_a_range_long, mut emptied) = (false, Vec::new());
        for operand in inst.regs() {
            let Some(vreg) = operand.reg.virt() else { continue };
            if is_worth_shrinking(owner.code(), id, vreg, operand) {
                if !self.to_shrink.contains(&vreg) {
                    self.to_shrink.push(vreg);
                }
            } else {
                leaves_a_range_long |= operand.reads();
            }
            if operand.is_def() {
                if owner.code()[vreg].main.is_live_at(slot.register()) {
                    owner.will_shrink(vreg);
                }
                owner.code().remove_def(vreg, slot);
                emptied.push(vreg);
            }
        }

        let code = owner.code();
        let machine = code.machine();
        let reads_physical =
            |operand: &RegOperand| operand.reads() && operand.reg.phys().is_some_and(|reg| !machine.is_reserved(reg));
        if is_original && !leaves_a_range_long && self.rematerializer.is_candidate(code.function(), &inst) {
            owner.keep_for_remat(id);
        } else if inst.regs().any(reads_physical) {
            // The range of a physical register is never shrunk, so it needs an instruction to end at.
            code.edit(id, |inst| {
                inst.set_opcode(&machine.target, Opcode::KILL);
                inst.regs_mut().for_each(|operand| operand.tied = None);
                inst.operands.retain(|operand| operand.reg().is_some_and(|operand| operand.reg.is_phys()));
                inst.memory.clear();
            });
        } else {
            code.remove(id);
            self.removed.extend(inst.defs().next().map(|def| (id, def.reg)));
        }
        for vreg in emptied {
            if owner.code()[vreg].main.is_empty() && owner.code().function().is_unused(vreg) {
                self.to_shrink.retain(|&other| other != vreg);
                owner.will_forget(vreg);
                owner.code().forget(vreg);
            }
        }
    }

    /// A load that has one reader left becomes a memory operand of that reader.
    fn fold_only_def(&mut self, code: &mut LiveEditor, vreg: VReg) -> bool {
        let function = code.function();
        let Some(def) = function.only_def(vreg).filter(|&def| function[def].has(OpcodeFlags::FOLDABLE_AS_LOAD)) else {
            return false;
        };
        let reads = || function.uses_of(vreg).filter(|(_, _, operand)| !operand.is_undef());
        let Some((reader, ..)) = reads().next() else { return false };
        if !reads().all(|(id, _, operand)| id == reader && operand.sub.is_whole())
            || function[reader].access(vreg).writes
            || function.is_bundled(reader)
            || !function[def].is_movable(&function.frame)
            || !self.rematerializer.sources_reach(code, def, code.slots().of(reader))
        {
            return false;
        }
        let names_it = |(_, operand): &(usize, &Operand)| operand.reg().is_some_and(|operand| operand.is(vreg));
        let operands: Vec<_> =
            function[reader].operands.iter().enumerate().filter(names_it).map(|(index, _)| index).collect();
        let Some(folded) = with_load_folded(code, reader, &operands, def) else { return false };
        replace_by_folded(code, reader, folded);
        code.mark_dead(def, vreg);
        self.dead.push(def);
        true
    }
}

/// Shrinking takes time in proportion to the readers, so a register is left long if this was one read among many.
fn is_worth_shrinking(code: &LiveEditor, id: InstId, vreg: VReg, operand: &RegOperand) -> bool {
    let (function, inst, slot) = (code.function(), &code[id], code.slots().of(id));
    if inst.access(vreg).reads && (operand.is_def() || code.machine().copy_source(inst).is_some()) {
        return true;
    }
    let (interval, lanes) = (&code[vreg], function.target.lanes(operand.sub));
    let ends_a_lane = || interval.subranges.iter().any(|sub| sub.lanes.overlaps(lanes) && sub.range.at(slot).killed);
    operand.reads() && (function.uses_of(vreg).nth(1).is_none() || interval.main.at(slot).killed || ends_a_lane())
}
