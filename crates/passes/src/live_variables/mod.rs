//! `livevars`: marks each last read `killed` and each unread def `dead`.

mod marker;
mod physical;

use lanescope_mir::{Function, Reg, VReg};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};

pub use marker::Marker;

pub static PASS: Pass = Pass {
    name: "livevars",
    other_names: &["live-vars", "Live Variable Analysis"],
    summary: "Marks the last read of each value 'killed' and each unread def 'dead', for the next two passes.",
    role: Role::Analysis,
    in_llc: true,
    needs: Form::Ssa,
    preserves: Preserves::INTERVALS,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    // In llc too, asking for this pass alone brings that one with it.
    crate::unreachable_blocks::run(snapshot, context)?;
    let function = &mut snapshot.function;
    for block in function.blocks().to_vec() {
        physical::mark(function, context.machine, block);
    }
    let mut marker = Marker::new(function);
    for vreg in function.vregs() {
        if let Some((first, kills)) = marker.mark(function, vreg) {
            context.decide(first, || Marking::KillsMarked { vreg, kills })?;
        }
    }
    snapshot.knows_kills = true;
    Ok(())
}

#[derive(Clone, Debug, PartialEq)]
pub enum Marking {
    KillsMarked { vreg: VReg, kills: usize },
}

impl Reason for Marking {
    fn kind(&self) -> &'static str {
        if matches!(self, Self::KillsMarked { kills: 0, .. }) { "dead" } else { "kill" }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::KillsMarked { vreg, .. } => vec![vreg.into()],
        }
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let virt = |vreg: VReg| function.reg_text(vreg);
        match *self {
            Self::KillsMarked { vreg, kills: 0 } => format!("Nothing reads {}, so its def is dead.", virt(vreg)),
            Self::KillsMarked { vreg, kills: 1 } => format!("{opcode} is the last to read {}.", virt(vreg)),
            Self::KillsMarked { vreg, kills } => format!("{} has a last read on each of {kills} paths.", virt(vreg)),
        }
    }
}
