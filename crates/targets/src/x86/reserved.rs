//! The registers that X86 reserves. Matches `X86RegisterInfo::getReservedRegs` and `X86FrameLowering::hasFPImpl`.

use fixedbitset::FixedBitSet;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_machine::{FrameNeeds, Named, reserve_named};
use lanescope_mir::FunctionFlags;
use lanescope_target::PhysReg;

use super::X86;

fn is_64_bit(frame: FrameNeeds) -> bool {
    frame.target().has_feature("64bit-mode")
}

fn stack_pointer_is_unreliable(frame: FrameNeeds) -> bool {
    frame.has_variable_sized_objects() || frame.info().has_opaque_sp_adjustment
}

/// A 32-bit interrupt arrives with any alignment.
fn realigns_stack(frame: FrameNeeds) -> bool {
    frame.realigns_stack() || (frame.ir().has_keyword("x86_intrcc") && !is_64_bit(frame) && frame.may_realign_stack())
}

impl ReservedRegisters for X86 {
    fn stack_alignment_of_abi(&self, frame: FrameNeeds) -> Option<u64> {
        frame.ir().module_flag("override-stack-alignment")?.parse().ok().filter(|bytes: &u64| bytes.is_power_of_two())
    }

    fn reserves_frame_pointer(&self, frame: FrameNeeds) -> bool {
        let unwinds =
            FunctionFlags::CALLS_UNWIND_INIT | FunctionFlags::HAS_EH_FUNCLETS | FunctionFlags::CALLS_EH_RETURN;
        frame.needs_frame_pointer()
            || frame.promises_frame_pointer_register()
            || frame.has_stack_maps()
            || frame.function.has(unwinds)
            || stack_pointer_is_unreliable(frame)
            || realigns_stack(frame)
    }

    fn reserves_base_pointer(&self, frame: FrameNeeds) -> bool {
        realigns_stack(frame) && stack_pointer_is_unreliable(frame)
    }

    fn can_still_realign_stack(&self, frame: FrameNeeds) -> bool {
        frame.may_realign_stack()
            && self.reserves_frame_pointer(frame)
            && (self.reserves_base_pointer(frame) || !stack_pointer_is_unreliable(frame))
    }

    fn adjust_reserved(&self, frame: FrameNeeds, reserved: &mut FixedBitSet) {
        if frame.ir().has_keyword("graalcc") {
            reserve_named(frame.target(), &["r14", "r15"], reserved);
        }
    }

    /// `eh_return` hands its data over in the first two result registers.
    fn adjust_callee_saved(&self, frame: FrameNeeds, saved: &mut Vec<PhysReg>) {
        let target = frame.target();
        let is_usual = saved[..] == *target.callee_saved(|_| false);
        let is_win64 = saved.contains(&target.reg_named("xmm6"));
        if frame.function.has(FunctionFlags::CALLS_EH_RETURN) && is_usual && !is_win64 {
            let results = if is_64_bit(frame) { ["rax", "rdx"] } else { ["eax", "edx"] };
            saved.extend(results.map(|name| target.reg_named(name)));
        }
    }
}
