//! What a function's frame needs, going by `frameInfo`, its stack objects, its attributes and `llc`'s flags.

use lanescope_mir::{FrameInfo, Function, IrFunction};
use lanescope_target::Target;

use crate::{Hooks, MachineOptions};

#[derive(Clone, Copy)]
pub struct FrameNeeds<'a> {
    pub function: &'a Function,
    pub options: &'a MachineOptions,
    pub(crate) stack_alignment: u64,
}

impl<'a> FrameNeeds<'a> {
    pub(crate) fn new(function: &'a Function, options: &'a MachineOptions, hooks: &dyn Hooks) -> Self {
        let usual = Self { function, options, stack_alignment: function.target.variant().stack_alignment };
        Self { stack_alignment: hooks.stack_alignment_of_abi(usual).unwrap_or(usual.stack_alignment), ..usual }
    }

    pub fn target(self) -> &'a Target {
        &self.function.target
    }

    pub fn ir(self) -> &'a IrFunction {
        &self.function.header.ir
    }

    pub fn info(self) -> &'a FrameInfo {
        &self.function.frame.info
    }

    pub fn has_variable_sized_objects(self) -> bool {
        self.function.frame.has_variable_sized_objects()
    }

    /// `llc`'s flag counts only for a function that has no attribute of its own.
    fn frame_pointer_policy(self) -> &'a str {
        self.ir().attribute("frame-pointer").or(self.options.flag("frame-pointer")).unwrap_or("none")
    }

    /// `TargetOptions::DisableFramePointerElim`
    pub fn keeps_frame_pointer(self) -> bool {
        match self.frame_pointer_policy() {
            "all" => true,
            "non-leaf" | "non-leaf-no-reserve" => self.info().has_calls,
            _ => false,
        }
    }

    /// `TargetOptions::FramePointerIsReserved`: whether its register is kept free even if the function does not set it up.
    pub fn promises_frame_pointer_register(self) -> bool {
        matches!(self.frame_pointer_policy(), "all" | "non-leaf" | "reserved")
    }

    pub fn may_realign_stack(self) -> bool {
        self.ir().attribute("no-realign-stack").is_none()
    }

    pub fn should_realign_stack(self) -> bool {
        let is_asked_for = self.ir().attribute("stackrealign").is_some()
            || self.options.switch("stackrealign") == Some(true)
            || self.ir().has_keyword("alignstack");
        is_asked_for || self.function.frame.max_alignment() > self.stack_alignment
    }

    /// `hasStackRealignment`, before any register is reserved.
    pub fn realigns_stack(self) -> bool {
        self.may_realign_stack() && self.should_realign_stack()
    }

    /// The reasons for a frame pointer that most targets share.
    pub fn needs_frame_pointer(self) -> bool {
        self.keeps_frame_pointer()
            || self.info().is_frame_address_taken
            || self.has_variable_sized_objects()
            || self.realigns_stack()
    }

    pub fn has_stack_maps(self) -> bool {
        self.info().has_stack_map || self.info().has_patch_point
    }
}
