//! `amdgpu-reserve-wwm-regs`, and the other rules that keep whole-wave registers apart from ordinary vector registers.
//!
//! A whole-wave register holds values in lanes that do not run, of which liveness knows nothing. So once one has been
//! allocated, no other value may have its register anywhere in the function.

use fixedbitset::FixedBitSet;
use lanescope_machine::{Machine, Named};
use lanescope_mir::{Function, Reg, RegFlags, Setting};
use lanescope_pass::{Context, Form, Halt, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_target::PhysReg;

use super::is_whole_wave;

pub static PASS: Pass = Pass {
    name: "amdgpu-reserve-wwm-regs",
    other_names: &["AMDGPUReserveWWMRegsPass", "AMDGPU Reserve WWM Registers"],
    summary: "Keeps the vector registers that hold spilled scalars out of the last round.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::Selected,
    preserves: Preserves::EVERYTHING,
    run,
};

/// The field of `machineFunctionInfo` that lists them.
pub const RESERVED: &str = "wwmReservedRegs";

/// The whole-wave round gets no more registers than this.
const MOST_REGISTERS: usize = 10;

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    snapshot.keep_intervals();
    let function = &mut snapshot.function;
    let all: Vec<_> = function.all_insts().collect();
    let mut holders = Vec::new();
    for &id in &all {
        let holder = match function.opcode_name(id) {
            "SI_SPILL_S32_TO_VGPR" => function[id].reg(0).reg.phys(),
            "SI_RESTORE_S32_FROM_VGPR" => function[id].reg(1).reg.phys(),
            _ => None,
        };
        holders.extend(holder.filter(|reg| !holders.contains(reg)));
        if let Some(reg) = holder.filter(|reg| !function.target_info.registers(RESERVED).contains(reg)) {
            list_in(function, RESERVED, reg);
            context.decide(id, || Reserved(reg))?;
        }
    }
    let is_holder = |reg: Reg| reg.phys().is_some_and(|reg| holders.contains(&reg));
    for id in all {
        let copies_holder = function[id].is_copy() && function[id].regs().all(|operand| is_holder(operand.reg));
        if copies_holder || function.opcode_name(id) == "WWM_COPY" {
            let message = "this copy of a whole-wave register needs si-lower-wwm-copies, which Lanescope does not have";
            return Err(Halt::failed(Some(id), message.to_owned()));
        }
        if function[id].regs().any(|operand| is_holder(operand.reg)) {
            function.edit(id, |inst| inst.set_flags(RegFlags::RENAMABLE, false, |operand| is_holder(operand.reg)));
        }
    }
    Ok(())
}

pub fn list_in(function: &mut Function, key: &str, reg: PhysReg) {
    let listed = [function.target_info.registers(key), &[reg]].concat();
    function.target_info.set(key, Setting::Registers(listed));
}

/// The register units that an instruction names, or that are reserved for whole-wave values already.
pub fn named_units(function: &Function) -> FixedBitSet {
    let insts = function.all_insts().map(|id| &function[id]).filter(|inst| !inst.is_debug());
    let named = insts.flat_map(|inst| inst.regs()).filter_map(|operand| operand.reg.phys());
    let taken = named.chain(function.target_info.registers(RESERVED).iter().copied());
    taken.flat_map(|reg| function.target.units(reg)).map(usize::from).collect()
}

/// The vector registers that may be allocated and that no instruction names, the highest first.
pub fn unused_from_the_top(function: &Function, machine: &Machine) -> Vec<PhysReg> {
    let (target, taken) = (&machine.target, named_units(function));
    let is_unused =
        |&reg: &PhysReg| !machine.is_reserved(reg) && !target.units(reg).any(|unit| taken.contains(unit.index()));
    target.members(target.class_named("vgpr_32")).as_slice().iter().rev().copied().filter(is_unused).collect()
}

/// The whole-wave round may use only the highest free registers, one for each virtual register.
pub fn withheld_from_their_round(function: &Function, machine: &Machine) -> Vec<PhysReg> {
    let count = function.vregs().filter(|&vreg| is_whole_wave(function, vreg) && !function.is_unused(vreg)).count();
    if count == 0 {
        return function.target_info.registers(RESERVED).to_vec();
    }
    let mut allowed = unused_from_the_top(function, machine);
    allowed.truncate(count.min(MOST_REGISTERS));
    let all = machine.target.members(machine.target.class_named("vgpr_32"));
    all.iter().filter(|reg| !allowed.contains(reg)).collect()
}

#[derive(Debug)]
struct Reserved(PhysReg);

impl Reason for Reserved {
    fn kind(&self) -> &'static str {
        "assign"
    }

    fn regs(&self) -> Vec<Reg> {
        vec![self.0.into()]
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        format!(
            "{} holds spilled scalars in lanes that may not run, so it is reserved from here on.",
            function.reg_text(self.0)
        )
    }
}
