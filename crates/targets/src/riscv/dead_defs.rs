//! `riscv-dead-defs`: sends to `$x0` the results that nothing reads, of instructions that have to stay.

use lanescope_machine::Named;
use lanescope_mir::{Function, InstId, Reg, VReg};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_target::{OpcodeFlags, PhysReg};

pub static PASS: Pass = Pass {
    name: "riscv-dead-defs",
    other_names: &["RISC-V Dead register definitions"],
    summary: "Sends the unread result of a load, an atomic or a vsetvli to the zero register, so that it takes no other.",
    role: Role::Optimization,
    in_llc: true,
    needs: Form::TwoAddress,
    preserves: Preserves::EVERYTHING,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    snapshot.edit(context.machine, |mut editor, _| {
        for id in editor.function().all_insts().collect::<Vec<_>>() {
            for index in 0..editor.function().target.opcode(editor[id].opcode()).defs {
                let Some((vreg, zero)) = discardable(editor.function(), id, index) else { continue };
                editor.edit(id, |inst| inst.reg_mut(index).reg = zero.into());
                if editor.function().is_unused(vreg) {
                    editor.forget(vreg);
                } else {
                    editor.recompute(vreg);
                }
                context.decide(id, || Discarded { vreg, zero })?;
            }
        }
        Ok(())
    })
}

fn discardable(function: &Function, id: InstId, index: usize) -> Option<(VReg, PhysReg)> {
    let (target, inst) = (&function.target, &function[id]);
    let def = inst.reg_at(index).filter(|def| def.is_dead() && !def.is_early_clobber() && def.tied.is_none())?;
    // With `$x0` as its result, another instruction may be a hint to the processor.
    let must_stay = inst.has(OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE | OpcodeFlags::SIDE_EFFECTS)
        || matches!(target.name_of(inst), "PseudoVSETVLI" | "PseudoVSETIVLI");
    let members = target.members(target.operand_class(inst.opcode(), index)?);
    let zero = ["x0", "x0_w", "x0_h", "x0_pair"]
        .map(|name| target.reg_named(name))
        .into_iter()
        .find(|&zero| members.contains(zero))?;
    must_stay.then_some((def.reg.virt()?, zero))
}

#[derive(Debug)]
struct Discarded {
    vreg: VReg,
    zero: PhysReg,
}

impl Reason for Discarded {
    fn kind(&self) -> &'static str {
        "dead"
    }

    fn regs(&self) -> Vec<Reg> {
        vec![self.vreg.into()]
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        format!("Nothing reads {}, so {opcode} writes {}.", function.reg_text(self.vreg), function.reg_text(self.zero))
    }
}
