//! `si-wqm`, as far as compute kernels need it: what a `STRICT_WWM` reads is computed with every lane of the wave
//! switched on. Matches that part of `SIWholeQuadMode`.
//!
//! ```text
//!                                   %9 = ENTER_STRICT_WWM -1
//! %1 = V_SET_INACTIVE_B32 %0, 0     %1 = V_SET_INACTIVE_B32 %0, 0, %9
//! %2 = V_ADD_U32_dpp %1, %1         %2 = V_ADD_U32_dpp %1, %1
//!                                   $exec = EXIT_STRICT_WWM %9
//! %3 = STRICT_WWM %2                %3 = V_MOV_B32_e32 %2
//! ```
//!
//! The modes of graphics shaders, which work on quads of pixels, are refused.

mod marking;
mod reason;
mod switches;

use lanescope_analysis::LiveEditor;
use lanescope_machine::Named;
use lanescope_mir::{Function, InstId, RegFlags};
use lanescope_pass::{Context, Form, Halt, Pass, Preserves, Progress, Role, Snapshot};

use super::{is_exec, is_vgpr_class, kills_lanes};
use marking::Marks;
use reason::ModeChange;

pub static PASS: Pass = Pass {
    name: "si-wqm",
    other_names: &["SIWholeQuadModePass", "SI Whole Quad Mode"],
    summary: "Switches every lane of the wave on around the instructions that work across lanes.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::TwoAddress,
    preserves: Preserves::EVERYTHING,
    run,
};

const STRICT_WWM: &str = "STRICT_WWM";
const SET_INACTIVE: &str = "V_SET_INACTIVE_B32";
const PSEUDOS: [&str; 3] = [STRICT_WWM, SET_INACTIVE, "SOFT_WQM"];

/// Where `V_SET_INACTIVE_B32` has the value for the lanes that do not run, and the mask of those that do.
const INACTIVE_VALUE: usize = 4;
const ACTIVE_LANES: usize = 5;

/// The bit of an opcode's target flags for an instruction that takes derivatives across a quad.
const NEEDS_QUADS: u64 = 1 << 35;

/// Whether the function has something that this pass lowers or refuses, and has not been through it.
pub fn has_work(function: &Function) -> bool {
    let is_due = |id: InstId| PSEUDOS.contains(&function.opcode_name(id)) || is_for_shaders(function, id);
    let is_switch = |name: &str| name.starts_with("S_WQM_") || name.starts_with("ENTER_STRICT_");
    function.all_insts().any(is_due) && !function.all_insts().any(|id| is_switch(function.opcode_name(id)))
}

fn is_for_shaders(function: &Function, id: InstId) -> bool {
    let name = function.opcode_name(id);
    let takes_derivatives = function.target.opcode(function[id].opcode()).target_flags & NEEDS_QUADS != 0;
    matches!(name, "WQM" | "STRICT_WQM" | "SI_PS_LIVE" | "SI_LIVE_MASK" | "SI_INIT_WHOLE_WAVE")
        || name.starts_with("SI_INIT_EXEC")
        || name.ends_with("S_PARAM_LOAD")
        || name.ends_with("S_DIRECT_LOAD")
        || kills_lanes(name)
        || (takes_derivatives && function.header.ir.has_keyword("amdgpu_ps"))
}

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let function = &snapshot.function;
    if !has_work(function) {
        snapshot.keep_intervals();
        return Ok(());
    }
    if let Some(id) = function.all_insts().find(|&id| is_for_shaders(function, id)) {
        let name = function.opcode_name(id);
        let message = format!("{name} needs the part of si-wqm for graphics shaders, which Lanescope does not have");
        return Err(Halt::failed(Some(id), message));
    }
    let pseudos: Vec<_> = function.all_insts().filter(|&id| PSEUDOS.contains(&function.opcode_name(id))).collect();
    snapshot.function.properties.is_ssa = false;
    snapshot.edit(context.machine, |mut code, _| {
        let marks = Marks::find(&code, &pseudos);
        for id in pseudos.into_iter().filter(|&id| !marks.sets_inactive_lanes(id)) {
            let was = context.machine.target.name_of(&code[id]).to_owned();
            lower_to_move(&mut code, id);
            context.decide(id, || ModeChange::Lowered { was, result: code[id].reg(0).reg })?;
        }
        switches::insert_all(&mut code, &marks, context)
    })
}

fn lower_to_move(code: &mut LiveEditor, id: InstId) {
    let (function, target) = (code.function(), &code.machine().target);
    let (name, result) = (target.name_of(&function[id]), *function[id].reg(0));
    let class = result.reg.virt().and_then(|vreg| target.class_of_part(function.class(vreg), result.sub));
    let vector_bits = class.filter(|&class| is_vgpr_class(target, class)).map(|class| target.bits(class));
    let vregs: Vec<_> = function[id].regs().filter_map(|operand| operand.reg.virt()).collect();
    code.edit(id, |inst| {
        if name == SET_INACTIVE {
            [ACTIVE_LANES, INACTIVE_VALUE, 3, 1].into_iter().for_each(|index| _ = inst.remove_operand(index));
        }
        // An allocator could give both ends of a copy one register, but the source has values in more lanes.
        let must_move = name == STRICT_WWM || inst.reg_at(1).is_none();
        let opcode = match vector_bits {
            Some(32) if must_move => "V_MOV_B32_e32",
            Some(64) if must_move => "V_MOV_B64_PSEUDO",
            _ => "COPY",
        };
        inst.set_opcode(target, target.opcode_named(opcode));
        if name == STRICT_WWM && vector_bits.is_none() {
            inst.reg_mut(0).flags -= RegFlags::EARLY_CLOBBER;
            inst.operands.retain(|operand| !operand.reg().is_some_and(|reg| reg.is_implicit() && is_exec(target, reg)));
        }
    });
    vregs.into_iter().for_each(|vreg| code.recompute(vreg));
}
