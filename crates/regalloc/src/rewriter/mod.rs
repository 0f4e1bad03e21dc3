//! `virtregrewriter`: writes the allocation into the code, as LLVM's `VirtRegRewriter` does.
//!
//! The intervals end here, so what they knew is written down too: live-ins with their lanes, kill flags, and, where
//! lanes are not tracked, implicit operands by which a write to a part stands for the whole register.

mod bundles;
mod liveness;
mod operands;

use std::collections::BTreeMap;

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_analysis::LiveEditor;
use lanescope_mir::{Function, InstId, Reg, RegOperand, VReg};
use lanescope_pass::{Context, Form, Halt, Pass, Preserves, Progress, Removal, Role, Snapshot};
use lanescope_target::{Opcode, PhysReg};

use crate::reason::Rewritten;

pub static PASS: Pass = Pass {
    name: "virtregrewriter",
    other_names: &["virt-reg-rewriter", "VirtRegRewriterPass", "Virtual Register Rewriter"],
    summary: "Replaces virtual registers by the registers that they were given, adds live-ins, and drops copies that have become identities.",
    role: Role::Rewriter,
    in_llc: true,
    needs: Form::TwoAddress,
    preserves: Preserves::EVERYTHING,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    snapshot.edit(context.machine, |code, allocation| {
        let function = code.function();
        let is_due = |&vreg: &VReg| !function.is_unused(vreg) && (context.round.includes)(function, vreg);
        if let Some(vreg) = function.vregs().filter(is_due).find(|&vreg| allocation.assigned[vreg].is_none()) {
            let message = format!("{} has not been given a register: run an allocator first", function.reg_text(vreg));
            return Err(Halt::failed(function.users(vreg).min(), message));
        }
        let mut rewriter = Rewriter::new(code, &allocation.assigned);
        rewriter.write_down_liveness();
        let progress = rewriter.rewrite_all(context);
        if progress.is_err() {
            // Some operands of a register have been rewritten and some not, so its mentions must be found again.
            rewriter.code.declare(Function::forget_operand_order);
        }
        progress
    })?;

    snapshot.allocation.assigned.clear();
    snapshot.function.properties.is_ssa = false;
    if !snapshot.function.has_vregs() {
        snapshot.forget_intervals();
        let function = &mut snapshot.function;
        if function.has_had_debug_values() {
            for vreg in function.vregs() {
                function.edit_operands_of(vreg, |_, operand| *operand = RegOperand::read(Reg::None));
            }
        }
        function.retire_vregs();
    }
    Ok(())
}

struct Rewriter<'a> {
    code: LiveEditor<'a>,
    assigned: &'a SecondaryMap<VReg, Option<PhysReg>>,
    by_register: BTreeMap<PhysReg, Vec<VReg>>,
}

impl<'a> Rewriter<'a> {
    fn new(code: LiveEditor<'a>, assigned: &'a SecondaryMap<VReg, Option<PhysReg>>) -> Self {
        let mut by_register = BTreeMap::<_, Vec<_>>::new();
        for (vreg, &reg) in assigned.iter() {
            if let Some(reg) = reg {
                by_register.entry(reg).or_default().push(vreg);
            }
        }
        Self { code, assigned, by_register }
    }

    fn assignment(&self, operand: &RegOperand) -> Option<(VReg, PhysReg)> {
        operand.reg.virt().and_then(|vreg| Some((vreg, self.assigned[vreg]?)))
    }

    fn assignments(&self) -> impl Iterator<Item = (VReg, PhysReg)> + use<'_, 'a> {
        self.assigned.iter().filter_map(|(vreg, &reg)| Some((vreg, reg?)))
    }

    fn rewrite_all(&mut self, context: &mut Context) -> Progress {
        let (mut announced, mut assignments) = (EntitySet::new(), Vec::new());
        for id in self.code.function().all_insts().collect::<Vec<_>>() {
            assignments.clear();
            assignments.extend(self.code[id].regs().filter_map(|operand| self.assignment(operand)));
            if !assignments.is_empty() {
                self.rewrite(id);
            }
            for &(vreg, reg) in assignments.iter().filter(|&&(vreg, _)| announced.insert(vreg)) {
                context.decide(id, || Rewritten { vreg, reg })?;
            }
            self.unbundle_copies(id)?;
            if let Some(removal) = self.drop_if_identity(id) {
                context.decide(id, || removal)?;
            }
        }
        for (vreg, _) in self.assignments().collect::<Vec<_>>() {
            self.code.declare(|function| function.drop_mentions(vreg));
            self.code.forget(vreg);
        }
        Ok(())
    }

    fn drop_if_identity(&mut self, id: InstId) -> Option<Removal> {
        let copy = &self.code[id];
        if !copy.is_copy() || copy.reg(0).reg != copy.reg(1).reg || !copy.reg(0).reg.is_phys() {
            return None;
        }
        // Such a copy is what makes the register, or a wider one, live from here on.
        let (reg, kept_as_kill) = (copy.reg(0).reg, copy.reg(1).is_undef() || copy.operands.len() > 2);
        if kept_as_kill {
            let target = &self.code.machine().target;
            self.code.edit(id, |inst| inst.set_opcode(target, Opcode::KILL));
        } else {
            self.code.remove(id);
        }
        Some(Removal::IdentityCopy { reg, kept_as_kill })
    }
}
