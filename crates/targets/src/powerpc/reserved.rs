//! The registers that PowerPC reserves. Matches `PPCRegisterInfo::getReservedRegs` and `PPCFrameLowering::needsFP`.

use fixedbitset::FixedBitSet;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_machine::{FrameNeeds, Named, reserve_named};
use lanescope_mir::FunctionFlags;
use lanescope_mir::{RegFlags, RegOperand};
use lanescope_target::PhysReg;

use super::{PowerPc, is_64_bit};

/// Such code finds its globals through `$r30`.
fn is_32_bit_elf_pic(frame: FrameNeeds) -> bool {
    let triple = &frame.target().spec.triple;
    !is_64_bit(triple) && !triple.contains("aix") && frame.options.flag("relocation-model") == Some("pic")
}

impl ReservedRegisters for PowerPc {
    fn reserves_frame_pointer(&self, frame: FrameNeeds) -> bool {
        let is_needed = frame.keeps_frame_pointer()
            || frame.has_variable_sized_objects()
            || frame.has_stack_maps()
            || frame.function.has(FunctionFlags::EXPOSES_RETURNS_TWICE);
        is_needed && !frame.ir().has_keyword("naked")
    }

    fn reserves_base_pointer(&self, frame: FrameNeeds) -> bool {
        frame.realigns_stack()
    }

    fn adjust_reserved(&self, frame: FrameNeeds, reserved: &mut FixedBitSet) {
        let (function, target) = (frame.function, frame.target());
        // MIR does not record that a function uses the table of contents, so its code has to tell.
        let toc = target.reg_named("x2");
        // An allocator marks the registers that it chose as renamable.
        let is_toc = |operand: &RegOperand| operand.is(toc) && !operand.flags.contains(RegFlags::RENAMABLE);
        let mut insts = function.all_insts().map(|id| &function[id]);
        if insts.any(|inst| inst.is_inline_asm() || inst.uses().any(is_toc)) {
            reserve_named(target, &["x2"], reserved);
        }
        if is_32_bit_elf_pic(frame) {
            reserve_named(target, if frame.realigns_stack() { &["r29", "r30"] } else { &["r30"] }, reserved);
        }
    }

    /// Code that calls relative to the program counter leaves the table of contents to its callers.
    fn adjust_callee_saved(&self, frame: FrameNeeds, saved: &mut Vec<PhysReg>) {
        let target = frame.target();
        let is_medium = frame.options.flag("code-model").is_none_or(|model| model == "medium");
        if target.has_feature("pcrelative-memops") && is_medium && is_elf_v2(frame) {
            saved.retain(|&reg| reg != target.reg_named("x2"));
        }
    }
}

fn is_elf_v2(frame: FrameNeeds) -> bool {
    let triple = &frame.target().spec.triple;
    let by_default = || ["64le", "musl", "freebsd", "openbsd"].iter().any(|word| triple.contains(word));
    frame.options.flag("target-abi").map_or_else(by_default, |abi| abi == "elfv2")
}
