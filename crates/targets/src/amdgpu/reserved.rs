//! The numbered registers that a function may not use. Matches `SIRegisterInfo::getReservedRegs`.

use fixedbitset::FixedBitSet;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_machine::{FrameNeeds, Named, reserve_with_aliases};
use lanescope_mir::{Function, Setting};
use lanescope_target::{PhysReg, RegUnit, Target};

use super::budget::Budget;
use super::wave::Wave;
use super::{Amdgpu, whole_wave};

/// The fields of `machineFunctionInfo` that each give one register a job.
const JOBS: [&str; 5] =
    ["scratchRSrcReg", "frameOffsetReg", "sgprForEXECCopy", "vgprForAGPRCopy", "longBranchReservedReg"];

impl ReservedRegisters for Amdgpu {
    fn adjust_reserved(&self, frame: FrameNeeds, reserved: &mut FixedBitSet) {
        let target = frame.target();
        let budget = Budget::of(target, frame.ir());
        let is_within: Vec<_> = (0..target.unit_count()).map(|unit| is_within(target, unit.into(), &budget)).collect();
        for reg in target.all_registers().filter(|&reg| !target.is_artificial(reg)) {
            // A tuple is within one file, and its last unit has its highest number.
            if let Some(is_usable) = is_within[target.last_unit(reg).index()] {
                reserved.set(reg.index(), !is_usable);
            }
        }
        reserve_with_aliases(target, with_jobs(frame, &budget), reserved);
    }

    fn reserved_by_passes<'f>(&self, function: &'f Function) -> &'f [PhysReg] {
        function.target_info.registers(whole_wave::RESERVED)
    }
}

/// Nothing for a unit of a register that has no number.
fn is_within(target: &Target, unit: RegUnit, budget: &Budget) -> Option<bool> {
    let (file, rest) = target.register_names[*target.unit_roots(unit).first()?].split_at_checked("sgpr".len())?;
    let count = match file {
        "sgpr" => budget.sgprs,
        "vgpr" => budget.vgprs,
        "agpr" => budget.agprs,
        _ => return None,
    };
    Some(rest.split('_').next()?.parse::<u32>().ok()? < count)
}

/// Nothing if the function has only LLVM's placeholder. Spill code then takes `$sgpr32`.
pub fn named_stack_pointer(function: &Function) -> Option<PhysReg> {
    function.target_info.register("stackPtrOffsetReg").filter(|&reg| reg != function.target.reg_named("sp_reg"))
}

/// Until the scalars are allocated, the highest that can hold `$exec` are kept for saving it around whole-wave spills.
pub fn reserve_for_exec_copy(function: &mut Function) {
    let target = function.target.clone();
    let (count, width) = (Budget::of(&target, &function.header.ir).sgprs, Wave::of(&target).lanes as u32 / 32);
    let end = count - count % width;
    let name = (end.saturating_sub(width)..end).map(|number| format!("sgpr{number}")).collect::<Vec<_>>().join("_");
    if let Some(reg) = target.register_names.find(&name) {
        function.target_info.set("sgprForEXECCopy", Setting::Register(reg));
    }
}

fn with_jobs(frame: FrameNeeds, budget: &Budget) -> Vec<PhysReg> {
    let (target, info) = (frame.target(), &frame.function.target_info);
    let mut regs: Vec<_> = JOBS.iter().filter_map(|key| info.register(key)).collect();
    regs.extend(info.registers(whole_wave::RESERVED));
    regs.push(named_stack_pointer(frame.function).unwrap_or(target.reg_named("sgpr32")));
    // An entry function starts at the bottom of the stack, which is aligned already.
    if frame.should_realign_stack() && !info.flag("isEntryFunction") && !info.flag("isChainFunction") {
        regs.push(target.reg_named("sgpr34"));
    }
    // gfx908 copies one AGPR to another through a VGPR, by default the last.
    if target.has_feature("mai-insts")
        && !target.has_feature("gfx90a-insts")
        && info.register("vgprForAGPRCopy").is_none()
    {
        regs.extend(target.register_names.find(&format!("vgpr{}", budget.vgprs.saturating_sub(1))));
    }
    regs
}
