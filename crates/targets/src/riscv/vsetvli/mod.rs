//! `riscv-insert-vsetvli`: sets the vector length and type for the instructions that need them. Matches
//! `RISCVInsertVSETVLI`.
//!
//! ```text
//! $v8 = PseudoVADD_VV_M1 undef $v8, $v9, $v10, %0, 5, 0
//! ```
//! becomes
//! ```text
//! dead $x0 = PseudoVSETVLI %0, 208, implicit-def $vl, implicit-def $vtype
//! $v8 = PseudoVADD_VV_M1 undef $v8, $v9, $v10, $noreg, 5, 0, implicit $vl, implicit $vtype
//! ```
//!
//! A data flow finds the configuration at each block's start, each change of it gets an instruction, and neighbours
//! among those are then merged.

mod config;
mod demand;
mod emit;
mod flow;
mod lengths;
mod merge;
mod pseudo;
mod reason;

use lanescope_machine::Named;
use lanescope_mir::{Function, InstId};
use lanescope_pass::{Context, Form, Halt, Pass, Preserves, Progress, Role, Snapshot};

use crate::code::Code;
use pseudo::Pseudo;

pub static PASS: Pass = Pass {
    name: "riscv-insert-vsetvli",
    other_names: &["RISC-V Insert VSETVLI pass"],
    summary: "Sets the vector length and type wherever a vector instruction needs others than those in force.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::Selected,
    preserves: Preserves::EVERYTHING,
    run,
};

/// Whether `function` has vector code that has not been through the pass.
fn has_work(function: &Function) -> bool {
    let target = &function.target;
    if !target.has_feature("zve32x") {
        return false;
    }
    let vtype = target.reg_named("vtype");
    let is_lowered = |id: InstId| Pseudo::of(target, &function[id]).is_some() && function[id].access(vtype).reads;
    let is_vector_code = |id: InstId| {
        let inst = &function[id];
        Pseudo::of(target, inst).is_some() || pseudo::is_vsetvli(target, inst) || pseudo::is_vector_copy(target, inst)
    };
    function.all_insts().any(is_vector_code) && !function.all_insts().any(is_lowered)
}

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let function = &snapshot.function;
    if !has_work(function) {
        snapshot.keep_intervals();
        return Ok(());
    }
    if let Some(id) = function.all_insts().find(|&id| pseudo::is_matrix_code(&function.target, &function[id])) {
        let message = format!("riscv-insert-vsetvli does not know XSfmm's {}", function.opcode_name(id));
        return Err(Halt::failed(Some(id), message));
    }
    let control_flow = snapshot.control_flow.clone();
    let order = control_flow.dominators(function).reverse_post_order();
    // As in llc, two reads of a register are known to give one length only where intervals exist already.
    Code::edit_in(snapshot, context.machine, |code| {
        let mut flow = flow::Flow::new(code);
        flow.hoist_into_predecessors(code, context)?;
        emit::everywhere(code, &flow, context)?;
        order.iter().rev().try_for_each(|&block| merge::within(code, block, context))?;
        emit::reads_of_new_lengths(code, context)
    })
}
