//! `aarch64-srlt-define-superregs`: writes down that a partial def zeroes the rest of its register. Not in `llc-22`.
//!
//! ```text
//! $w0 = ORRWrs $wzr, $w8, 0      gains  implicit-def $x0
//! ```
//!
//! Without subregister liveness the rewriter adds such operands. With it, a coalesced `SUBREG_TO_REG` leaves no trace,
//! and the zeroes are unknown from the coalescer to this pass. They survive that stretch because the allocators spill
//! whole registers, split without cutting them off, recompute only defs that keep no other lane, and take nothing but
//! `COPY` for a copy.

use lanescope_machine::Bug;
use lanescope_mir::{Function, Inst, Reg, RegFlags, RegOperand};
use lanescope_pass::words::under;
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_target::{Pack, PhysReg};
use rustc_hash::FxHashMap;

pub static PASS: Pass = Pass {
    name: "aarch64-srlt-define-superregs",
    other_names: &[],
    summary: "Gives each write to the low part of a register an implicit-def of the whole, since it zeroes the rest.",
    role: Role::Transform,
    in_llc: false,
    needs: Form::Any,
    preserves: Preserves::EVERYTHING,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let (function, machine) = (&mut snapshot.function, context.machine);
    if !machine.sub_reg_liveness {
        return Ok(());
    }
    let mut widest_of = FxHashMap::default();
    for id in function.all_insts().collect::<Vec<_>>() {
        let results = function[id].operands.iter().map_while(|operand| operand.reg());
        let results = results.take_while(|result| result.is_def() && !result.is_implicit());
        for written in results.filter_map(|result| result.reg.phys()).collect::<Vec<_>>() {
            let widest = *widest_of.entry(written).or_insert_with(|| machine.hooks.widest_written(function, written));
            let Some(widest) = widest.filter(|&widest| !function[id].access(widest).writes) else { continue };
            if machine.replays(Bug::NoSuperregDefs) {
                context.decide(id, || SuperRegs::SuperRegLeftOut { written, widest })?;
                continue;
            }
            function.edit(id, |inst| inst.operands.push(implicit_def(&machine.target, inst, widest).into()));
            context.decide(id, || SuperRegs::SuperRegDefined { written, widest })?;
        }
    }
    Ok(())
}

/// A recomputed constant may have a dead result and a live implicit one, so `dead` needs them all to agree.
fn implicit_def(pack: &Pack, inst: &Inst, widest: PhysReg) -> RegOperand {
    let mut within = inst.defs().filter(|def| def.reg.phys().is_some_and(|reg| pack.overlap(reg, widest)));
    RegOperand::write(widest)
        .with(RegFlags::IMPLICIT)
        .with_if(within.clone().all(RegOperand::is_dead), RegFlags::DEAD)
        .with_if(within.any(|def| def.flags.contains(RegFlags::RENAMABLE)), RegFlags::RENAMABLE)
}

#[derive(Clone, Debug, PartialEq)]
pub enum SuperRegs {
    SuperRegDefined {
        written: PhysReg,
        widest: PhysReg,
    },
    /// What `-replay-bug` has left undone.
    SuperRegLeftOut {
        written: PhysReg,
        widest: PhysReg,
    },
}

impl Reason for SuperRegs {
    fn kind(&self) -> &'static str {
        match self {
            Self::SuperRegDefined { .. } => "define",
            Self::SuperRegLeftOut { .. } => "bug",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::SuperRegDefined { widest, written } => vec![widest.into(), written.into()],
            Self::SuperRegLeftOut { written, .. } => vec![written.into()],
        }
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let phys = |reg: PhysReg| function.reg_text(reg);
        match *self {
            Self::SuperRegDefined { written, widest } => {
                format!("Writing {} zeroes the rest of {}, so {opcode} now defines that.", phys(written), phys(widest))
            }
            Self::SuperRegLeftOut { written, widest } => under(
                Bug::NoSuperregDefs,
                format!("nothing says that the write to {} zeroes the rest of {}", phys(written), phys(widest)),
            ),
        }
    }
}
