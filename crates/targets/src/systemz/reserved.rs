//! The registers that SystemZ reserves. Matches `hasFPImpl` of its two frame lowerings.

use lanescope_machine::FrameNeeds;
use lanescope_machine::hooks::ReservedRegisters;

use super::SystemZ;

impl ReservedRegisters for SystemZ {
    fn reserves_frame_pointer(&self, frame: FrameNeeds) -> bool {
        frame.has_variable_sized_objects() || frame.keeps_frame_pointer()
    }

    /// z/OS keeps a frame pointer for this reason alone, so the pack has that register for its base pointer.
    fn reserves_base_pointer(&self, frame: FrameNeeds) -> bool {
        frame.has_variable_sized_objects()
    }
}
