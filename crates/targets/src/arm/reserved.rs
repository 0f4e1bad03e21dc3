//! The registers that ARM reserves, and its orders. Matches `ARMBaseRegisterInfo` and `ARMSubtarget::getGPRAllocationOrder`.

use fixedbitset::FixedBitSet;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_machine::{FrameNeeds, Named, reserve_named};
use lanescope_target::{Class, PhysReg};

use super::Arm;

fn is_thumb1(frame: FrameNeeds) -> bool {
    frame.target().has_feature("thumb-mode") && !frame.target().has_feature("thumb2")
}

fn is_thumb2(frame: FrameNeeds) -> bool {
    frame.target().has_feature("thumb-mode") && frame.target().has_feature("thumb2")
}

/// A call's frame is set up around the call once it takes half of what a load's offset can span.
fn stack_pointer_moves(frame: FrameNeeds) -> bool {
    let half_reach = if is_thumb1(frame) { 510 } else { 2047 };
    frame.has_variable_sized_objects() || frame.info().max_call_frame_size >= Some(half_reach)
}

/// The low registers have shorter encodings, which saves more than a push and a pop cost.
fn prefers_low_registers(frame: FrameNeeds) -> bool {
    is_thumb2(frame) && frame.ir().has_keyword("minsize")
}

impl ReservedRegisters for Arm {
    fn stack_alignment_of_abi(&self, frame: FrameNeeds) -> Option<u64> {
        match frame.options.flag("target-abi")? {
            "aapcs16" => Some(16),
            abi if abi.starts_with("apcs") => Some(4),
            _ => Some(8),
        }
    }

    fn reserves_frame_pointer(&self, frame: FrameNeeds) -> bool {
        frame.needs_frame_pointer() || frame.promises_frame_pointer_register()
    }

    /// Thumb's loads reach little or nothing below the frame pointer.
    fn reserves_base_pointer(&self, frame: FrameNeeds) -> bool {
        let is_out_of_reach = is_thumb1(frame)
            || (is_thumb2(frame) && frame.has_variable_sized_objects() && frame.info().local_frame_size >= 128);
        stack_pointer_moves(frame) && (frame.realigns_stack() || is_out_of_reach)
    }

    fn can_still_realign_stack(&self, frame: FrameNeeds) -> bool {
        frame.may_realign_stack()
            && self.reserves_frame_pointer(frame)
            && (self.reserves_base_pointer(frame) || !stack_pointer_moves(frame))
    }

    /// Position-independent data is addressed from `$r9`.
    fn adjust_reserved(&self, frame: FrameNeeds, reserved: &mut FixedBitSet) {
        if matches!(frame.options.flag("relocation-model"), Some("rwpi" | "ropi-rwpi")) {
            reserve_named(frame.target(), &["r9"], reserved);
        }
    }

    fn adjust_callee_saved(&self, frame: FrameNeeds, saved: &mut Vec<PhysReg>) {
        let target = frame.target();
        // Windows can unwind a frame of unknown size only if it has one fixed form.
        let has_unknown_size = frame.has_variable_sized_objects() || frame.realigns_stack();
        if has_unknown_size && target.spec.triple.contains("windows") && !frame.ir().has_keyword("ghccc") {
            *saved = target.callee_saved(|_| false).to_vec();
            return;
        }
        if frame.ir().attribute("interrupt").is_none() {
            return;
        }
        // An M-profile core saves for its handlers what a caller would. `$r9` is not among that, even on Apple's systems.
        if target.has_feature("mclass") {
            *saved = [target.callee_saved(|_| false), &[target.reg_named("r9")]].concat();
        }
        if frame.ir().attribute("save-fp").is_some() && target.has_feature("fpregs") {
            let count = if target.has_feature("neon") { 32 } else { 16 };
            saved.extend((0..count).map(|number| target.reg_named(&format!("d{number}"))));
        }
    }

    fn alternative_orders(&self, frame: FrameNeeds) -> Vec<&'static str> {
        let mut names = Vec::new();
        if prefers_low_registers(frame) {
            names.push("low-registers-first");
        }
        if frame.target().has_feature("wide-stride-vfp") && !frame.ir().has_keyword("minsize") {
            names.push("wide-stride");
        }
        names
    }

    fn class_ordered_as_unsaved(&self, frame: FrameNeeds) -> Option<Class> {
        prefers_low_registers(frame).then(|| frame.target().class_named("gpr"))
    }
}
