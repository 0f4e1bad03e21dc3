//! `hexagon-drop-empty-copies`: turns a copy of a register that exists only in name into a `KILL`. Not in `llc-22`.
//!
//! A vector pair has such a part, `$vf1` for `$w1`, and a split may copy it. LLVM crashes when it comes to expand that.

use lanescope_machine::Bug;
use lanescope_mir::{Function, Reg, RegFlags};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_target::Opcode;

pub static PASS: Pass = Pass {
    name: "hexagon-drop-empty-copies",
    other_names: &[],
    summary: "Turns each copy of a vector pair's empty part into a KILL, since no instruction can move it.",
    role: Role::Transform,
    in_llc: false,
    needs: Form::Selected,
    preserves: Preserves::CONTROL_FLOW,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let (function, target) = (&mut snapshot.function, &context.machine.target);
    if context.machine.replays(Bug::CopyArtificialLanes) {
        return Ok(());
    }
    for id in function.all_insts().filter(|&id| function[id].is_copy()).collect::<Vec<_>>() {
        let reg = function[id].reg(0).reg;
        if !reg.phys().is_some_and(|reg| target.is_artificial(reg)) {
            continue;
        }
        function.edit(id, |inst| inst.set_opcode(target, Opcode::KILL));
        // Once a pair's reload has been expanded, nothing defines the source.
        let flags = function[id].reg(1).flags.difference(RegFlags::KILL).union(RegFlags::UNDEF);
        function.set_operand_flags(id, 1, flags);
        context.decide(id, || EmptyCopy(reg))?;
    }
    Ok(())
}

#[derive(Debug)]
struct EmptyCopy(Reg);

impl Reason for EmptyCopy {
    fn kind(&self) -> &'static str {
        "erase"
    }

    fn regs(&self) -> Vec<Reg> {
        vec![self.0]
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        format!("{} has no bits that an instruction could move, so its copy becomes a KILL.", function.reg_text(self.0))
    }
}
