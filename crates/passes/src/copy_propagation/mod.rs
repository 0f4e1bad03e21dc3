//! `machine-cp`: copy propagation on physical registers, one block at a time.
//!
//! Going forwards, readers of a copy read its source, and the copies that become redundant or unread go. Going
//! backwards, an instruction whose result dies in a copy writes the copy's destination itself. Only `renamable`
//! operands change. Unlike `llc`, this keeps a move whose clearing of the upper bits is relied on.

mod backward;
mod forward;
mod reason;
mod rules;
mod tracker;

use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Role, Snapshot};

use self::rules::Rules;

pub static PASS: Pass = Pass {
    name: "machine-cp",
    other_names: &["MachineCopyPropagationPass", "Machine Copy Propagation Pass"],
    summary: "Has instructions read a copy's source, or write its destination, and removes the copies left idle.",
    role: Role::Optimization,
    in_llc: true,
    needs: Form::NoPhis,
    preserves: Preserves::CONTROL_FLOW,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let function = &mut snapshot.function;
    let rules = Rules::new(function, context.machine);
    for block in function.blocks().to_vec() {
        backward::propagate(function, block, &rules, context)?;
        forward::propagate(function, block, &rules, context)?;
    }
    Ok(())
}
