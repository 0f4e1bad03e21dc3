//! The registers that RISC-V reserves and preserves. Matches `RISCVRegisterInfo::getReservedRegs` and `getCalleeSavedRegs`.

use fixedbitset::FixedBitSet;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_machine::{FrameNeeds, reserve_named};
use lanescope_target::PhysReg;

use super::RiscV;

/// What follows `ilp32` or `lp64` in the name of the ABI. One that the machine cannot have counts as none given.
fn abi_suffix(frame: FrameNeeds) -> &'static str {
    let target = frame.target();
    let named = frame.ir().module_flag("target-abi").or(frame.options.flag("target-abi"));
    let suffix = named.and_then(|abi| abi.strip_prefix(if target.has_feature("64bit") { "lp64" } else { "ilp32" }));
    match suffix {
        _ if target.has_feature("e") => "e",
        Some("e") => "e",
        Some("f") if target.has_feature("f") => "f",
        Some("d") if target.has_feature("d") => "d",
        Some("" | "f" | "d") => "",
        _ if target.has_feature("d") => "d",
        _ if target.has_feature("f") => "f",
        _ => "",
    }
}

/// The call mask that preserves the same registers as the function must.
fn saved_mask(frame: FrameNeeds) -> String {
    let (target, abi) = (frame.target(), abi_suffix(frame));
    let has_vectors = target.has_feature("zve32x");
    if frame.ir().attribute("interrupt").is_none() {
        let vectors = if has_vectors && abi != "e" && frame.ir().has_keyword("riscv_vector_cc") { "_v" } else { "" };
        return format!("csr_ilp32{abi}_lp64{abi}{vectors}");
    }
    let floats = [("d", "_f64"), ("f", "_f32")].iter().find(|(feature, _)| target.has_feature(feature));
    let files = [floats.map_or("", |(_, file)| file), if has_vectors { "_v" } else { "" }].concat();
    let few = if target.has_feature("e") { "_rve" } else { "" };
    format!("csr{}{files}_interrupt{few}", if files.is_empty() { "" } else { "_xlen" })
}

impl ReservedRegisters for RiscV {
    fn stack_alignment_of_abi(&self, frame: FrameNeeds) -> Option<u64> {
        (abi_suffix(frame) == "e").then(|| if frame.target().has_feature("64bit") { 8 } else { 4 })
    }

    fn reserves_base_pointer(&self, frame: FrameNeeds) -> bool {
        let vector_frame_moves = frame.target().has_feature("zve32x") && frame.info().max_call_frame_size != Some(0);
        frame.realigns_stack() && (frame.has_variable_sized_objects() || vector_frame_moves)
    }

    fn adjust_reserved(&self, frame: FrameNeeds, reserved: &mut FixedBitSet) {
        if frame.ir().has_keyword("graalcc") {
            reserve_named(frame.target(), &["x23", "x27"], reserved);
        }
    }

    fn adjust_callee_saved(&self, frame: FrameNeeds, saved: &mut Vec<PhysReg>) {
        let target = frame.target();
        if frame.ir().has_keyword("ghccc") || frame.ir().has_keyword("preserve_mostcc") {
            return;
        }
        if let Some(mask) = target.mask_names.find(&saved_mask(frame)) {
            // A mask also has the pairs and groups, which are saved member by member.
            let is_saved = |&reg: &PhysReg| !target.is_constant(reg) && target.units(reg).count() == 1;
            *saved = target.preserved(mask).iter().filter(is_saved).collect();
        }
    }
}
