//! A target for which only the pack speaks.

use lanescope_machine::hooks::{
    Allocation, Branches, Copies, Hooks, MemoryFolding, Modes, Pastes, ReservedRegisters, Scheduling, Spilling,
    Subtarget, TwoAddress,
};
use lanescope_machine::{FrameNeeds, Semantics};
use lanescope_pass::Round;
use lanescope_passes::{branch_folder, copy_propagation, phi_elimination, post_ra_pseudos, two_address};
use lanescope_target::Target;

use crate::{Backend, Pipeline};

pub struct TablesOnly;

impl Hooks for TablesOnly {}
impl Scheduling for TablesOnly {}
impl Allocation for TablesOnly {}
impl Branches for TablesOnly {}
impl Copies for TablesOnly {}
impl MemoryFolding for TablesOnly {}
impl Modes for TablesOnly {}
impl Spilling for TablesOnly {}
impl TwoAddress for TablesOnly {}

impl ReservedRegisters for TablesOnly {
    /// Each target has its own reasons for a frame pointer, and a register too few is safe.
    fn reserves_frame_pointer(&self, frame: FrameNeeds) -> bool {
        frame.needs_frame_pointer() || frame.promises_frame_pointer_register() || frame.has_stack_maps()
    }

    /// Realigning takes registers on some targets, and it is too late to reserve more.
    fn can_still_realign_stack(&self, frame: FrameNeeds) -> bool {
        frame.may_realign_stack()
            && self.reserves_frame_pointer(frame)
            && (self.reserves_base_pointer(frame) || !frame.has_variable_sized_objects())
    }
}

impl Semantics for TablesOnly {
    fn has_semantics(&self) -> bool {
        false
    }

    fn is_big_endian(&self, target: &Target) -> bool {
        let arch = target.spec.triple.split('-').next().unwrap_or_default();
        match &*target.name {
            "m68k" | "lanai" => true,
            "mips" | "sparc" => !arch.ends_with("el"),
            _ => arch == "bpfeb",
        }
    }
}

impl Pastes for TablesOnly {
    fn subtarget(&self, pack: &str, has: &dyn Fn(&str) -> bool) -> Subtarget {
        match pack {
            "loongarch" => Subtarget { features: "+d,+lasx", ..Subtarget::default() },
            "mips" if has(r":gpr64|\$\w+_64$") => {
                Subtarget { triple: Some("mips64-linux-gnuabi64"), ..Subtarget::default() }
            }
            _ => Subtarget::default(),
        }
    }
}

impl Backend for TablesOnly {
    fn build_pipeline(&self, pipeline: &mut Pipeline) {
        pipeline.prepare();
        pipeline.allocate_and_rewrite(Round::EVERYTHING);
        pipeline.clean_up();

        if !pipeline.function.properties.no_phis {
            let caveat = "Lanescope does not know this target's branches, so it splits no edge.";
            pipeline.warn_of(&phi_elimination::PASS, caveat);
        }
        pipeline.warn_of(
            &two_address::PASS,
            "Lanescope does not know this target's three-address forms, nor the swaps that change an immediate.",
        );
        for (_, allocator) in crate::pipeline::ALLOCATORS {
            pipeline.warn_of(
                allocator,
                "The reserved registers come from this target's tables and the frame alone, and its own hints are unknown.",
            );
        }
        pipeline.warn_of(
            &copy_propagation::PASS,
            "Lanescope does not know this target's own moves, so it propagates COPY alone.",
        );
        pipeline.warn_of(
            &branch_folder::PASS,
            "Lanescope does not know this target's branches, so it only joins blocks and removes idle ones.",
        );
        pipeline.warn_of(
            &post_ra_pseudos::PASS,
            "Lanescope does not know this target's move instructions, so its copies stay.",
        );
    }
}
