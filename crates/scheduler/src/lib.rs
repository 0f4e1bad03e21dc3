//! `machine-scheduler`: reorders the instructions between calls, to hide latency without running out of registers.
//! Matches `ScheduleDAGMILive` with `GenericScheduler`.
//!
//! Each [`region`] gets a [`graph`] of dependences. The [`strategy`] then picks one instruction at a time, for the top
//! or the bottom of what is left, by the processor's [`timing`] and the register [`pressure`].

mod alias;
mod graph;
mod inspect;
mod pressure;
mod reason;
mod region;
mod scheduler;
mod strategy;
mod subtarget;
mod timing;

use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Role, Snapshot};

pub use graph::Dependence;
pub use inspect::{Neighbours, neighbours};
pub use reason::{End, Heuristic, Pick};
use scheduler::Scheduler;
use subtarget::Subtarget;

pub static PASS: Pass = Pass {
    name: "machine-scheduler",
    other_names: &["MachineSchedulerPass", "Machine Instruction Scheduler"],
    summary: "Reorders the instructions between calls, to hide latency without running out of registers.",
    role: Role::Optimization,
    in_llc: true,
    needs: Form::NoPhis,
    preserves: Preserves::EVERYTHING,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let (machine, header) = (context.machine, snapshot.function.header.clone());
    let subtarget = Subtarget::new(&snapshot.function, machine, context);
    snapshot.edit(machine, |mut code, _| {
        let Some(subtarget) = &subtarget else { return Ok(()) };
        Scheduler::new(subtarget, code.function(), &header.ir).run(&mut code, context)
    })
}
