//! The numbered registers that a function may not use.
//!
//! The waves on one execution unit share its registers, so the more waves a function must leave room for, the fewer
//! it gets. The pack records the budget of a function with default attributes, and this scales it.

use fixedbitset::FixedBitSet;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_machine::{Named, frame, reserve_with_aliases};
use lanescope_mir::Function;
use lanescope_target::{PhysReg, RegUnit, Target};

use super::Amdgpu;

impl ReservedRegisters for Amdgpu {
    fn adjust_reserved(&self, function: &Function, reserved: &mut FixedBitSet) {
        adjust(function, reserved);
    }
}

const FILES: [&str; 3] = ["sgpr", "vgpr", "agpr"];
const DEFAULT_WORKGROUP_SIZE: usize = 1024;
const EXECUTION_UNITS: usize = 4;
const ADDRESSABLE_VGPRS: usize = 256;
const VGPR_GRANULE: usize = 4;

/// The file and number of the register that holds `unit`, for those that have a number.
fn numbered(target: &Target, unit: RegUnit) -> Option<(usize, usize)> {
    let name = &target.register_names[*target.unit_roots(unit).first()?];
    let (file, rest) = FILES.iter().enumerate().find_map(|(file, prefix)| Some((file, name.strip_prefix(prefix)?)))?;
    Some((file, rest.split('_').next()?.parse().ok()?))
}

fn attribute_numbers<'a>(function: &'a Function, name: &str) -> impl Iterator<Item = usize> + 'a {
    function.header.ir.attribute(name).unwrap_or_default().split(',').filter_map(|number| number.trim().parse().ok())
}

fn waves_for(target: &Target, workgroup_size: usize) -> usize {
    let wave_size = if target.has_feature("wavefrontsize64") { 64 } else { 32 };
    workgroup_size.div_ceil(wave_size).div_ceil(EXECUTION_UNITS).max(1)
}

/// How many registers of each file the function may use.
fn budget(function: &Function, reserved: &FixedBitSet) -> [usize; 3] {
    let target = &function.target;
    let [sgprs, vgprs, agprs] = FILES.map(|file| {
        let register = |number: &usize| target.register_names.find(&format!("{file}{number}"));
        (0..ADDRESSABLE_VGPRS)
            .rfind(|number| register(number).is_some_and(|reg| !reserved.contains(reg.index())))
            .map_or(0, |last| last + 1)
    });
    let is_shader =
        ["amdgpu_ps", "amdgpu_vs", "amdgpu_gs", "amdgpu_hs"].iter().any(|name| function.header.ir.has_keyword(name));
    let size = attribute_numbers(function, "amdgpu-flat-work-group-size").nth(1);
    let size = size.unwrap_or(if is_shader { 1 } else { DEFAULT_WORKGROUP_SIZE });
    let waves = waves_for(target, size).max(attribute_numbers(function, "amdgpu-waves-per-eu").next().unwrap_or(1));
    let scaled = |count: usize| {
        (count * waves_for(target, DEFAULT_WORKGROUP_SIZE) / waves).min(ADDRESSABLE_VGPRS) / VGPR_GRANULE * VGPR_GRANULE
    };
    let capped = |count: usize, name| {
        attribute_numbers(function, name).next().filter(|&cap| cap > 0).map_or(count, |cap| count.min(cap))
    };
    [capped(sgprs, "amdgpu-num-sgpr"), capped(scaled(vgprs), "amdgpu-num-vgpr"), scaled(agprs)]
}

/// Nothing if the function has only LLVM's placeholder. Spill code then takes `$sgpr32`.
pub fn named_stack_pointer(function: &Function) -> Option<PhysReg> {
    let named = function.target_info.register("stackPtrOffsetReg");
    named.filter(|&reg| reg != function.target.reg_named("sp_reg"))
}

/// The registers that `machineFunctionInfo` gives a job, or that the calling convention does if there is none.
fn employed(function: &Function) -> Vec<PhysReg> {
    let target = &function.target;
    let info = &function.target_info;
    if info.is_empty() {
        let is_kernel = function.header.ir.has_keyword("amdgpu_kernel");
        return ["sgpr0_sgpr1_sgpr2_sgpr3", "sgpr32", "sgpr33"]
            .iter()
            .filter(|_| !is_kernel)
            .map(|name| target.reg_named(name))
            .collect();
    }
    let single = [
        "scratchRSrcReg",
        "frameOffsetReg",
        "stackPtrOffsetReg",
        "sgprForEXECCopy",
        "vgprForAGPRCopy",
        "longBranchReservedReg",
    ];
    let fields =
        single.iter().filter_map(|key| info.register(key)).chain(info.registers("wwmReservedRegs").iter().copied());
    let has_base_pointer = frame::realigns_stack(function) && function.frame.iter().any(|(object, _)| object.fixed);
    fields.chain(has_base_pointer.then(|| target.reg_named("sgpr34"))).collect()
}

pub fn adjust(function: &Function, reserved: &mut FixedBitSet) {
    let target = &function.target;
    let budget = budget(function, reserved);
    let within_budget: Vec<_> = (0..target.unit_count())
        .map(|unit| numbered(target, unit.into()).map(|(file, number)| number < budget[file]))
        .collect();
    for reg in target.all_registers().filter(|&reg| !target.is_artificial(reg)) {
        // A tuple is within one file, and its last unit has its highest number.
        if let Some(usable) = target.unit_lanes(reg).last().and_then(|(unit, _)| within_budget[unit.index()]) {
            reserved.set(reg.index(), !usable);
        }
    }
    let stack_pointer = named_stack_pointer(function).unwrap_or(target.reg_named("sgpr32"));
    reserve_with_aliases(target, employed(function).into_iter().chain([stack_pointer]), reserved);
}
