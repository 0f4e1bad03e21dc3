//! AArch64's moves, zeroing writes, stack and streaming mode, for the checker.

mod arithmetic;
mod memory;
mod normal_form;

use lanescope_machine::semantics::{
    Address, Arithmetic, Meaning, StackRules, Temporary, Unfolded, VectorLength, Zeroing, are_one_register,
};
use lanescope_machine::{Named, Semantics};
use lanescope_mir::{Function, Inst};
use lanescope_target::{PhysReg, Target};

/// The bit of `SVCR` that is streaming mode.
const STREAMING_BIT: i64 = 1;

impl Semantics for super::AArch64 {
    fn pass_prefixes(&self) -> &'static [&'static str] {
        &["aarch64", "sve-", "sme-"]
    }

    fn followed_passes(&self) -> &'static [&'static str] {
        &["aarch64-expand-pseudo", "aarch64-ldst-opt", "aarch64-dead-defs", "aarch64-post-coalescer-pass"]
    }

    fn meaning(&self, target: &Target, inst: &Inst) -> Option<Meaning> {
        let is_zero =
            |index| inst.reg_at(index).and_then(|source| source.reg.phys()).is_some_and(|reg| target.is_constant(reg));
        let shifted = || inst.imm_at(1)?.checked_shl(inst.imm_at(2)?.try_into().ok()?);
        match target.name_of(inst) {
            "ORRWrs" | "ORRXrs" if is_zero(1) && inst.imm_at(3) == Some(0) => Some(Meaning::Move(2)),
            "ORRWrr" | "ORRXrr" if is_zero(1) => Some(Meaning::Move(2)),
            "ADDWri" | "ADDXri" if inst.imm_at(2) == Some(0) && inst.reg_at(1).is_some() => Some(Meaning::Move(1)),
            "ORRv8i8" | "ORRv16i8" | "ORR_ZZZ" if are_one_register(inst, 1, 2) => Some(Meaning::Move(1)),
            "FMOVHr" | "FMOVSr" | "FMOVDr" | "FMOVWSr" | "FMOVSWr" | "FMOVXDr" | "FMOVDXr" => Some(Meaning::Move(1)),
            "SBFMXri" if (inst.imm_at(2), inst.imm_at(3)) == (Some(0), Some(31)) => {
                Some(Meaning::sign_extension(1, 32))
            }
            "UBFMXri" if (inst.imm_at(2), inst.imm_at(3)) == (Some(0), Some(31)) => {
                Some(Meaning::zero_extension(1, 32))
            }
            "FMOVH0" | "FMOVS0" | "FMOVD0" => Some(Meaning::Constant(0)),
            "MOVID" | "MOVIv2d_ns" if inst.imm_at(1) == Some(0) => Some(Meaning::Constant(0)),
            "MOVi32imm" | "MOVi64imm" => inst.imm_at(1).map(Meaning::Constant),
            "MOVZWi" | "MOVZXi" => Some(Meaning::Constant(shifted()?)),
            "MOVNWi" | "MOVNXi" => Some(Meaning::Constant(!shifted()?)),
            _ => None,
        }
    }

    fn arithmetic(&self, target: &Target, inst: &Inst) -> Option<Arithmetic> {
        arithmetic::of(target, inst)
    }

    fn normal_form(&self, target: &Target, inst: &Inst, _: &mut Temporary) -> Option<Vec<Inst>> {
        normal_form::of(target, inst)
    }

    fn address(&self, target: &Target, inst: &Inst) -> Option<Address> {
        memory::address(target, inst)
    }

    fn unfolded(&self, target: &Target, inst: &Inst) -> Option<Unfolded> {
        memory::unfolded(target, inst)
    }

    fn is_big_endian(&self, target: &Target) -> bool {
        target.spec.triple.starts_with("aarch64_be")
    }

    fn stack_rules(&self, target: &Target) -> Option<StackRules> {
        let pointer = target.reg_named("sp");
        Some(StackRules { pointer, return_address: 0, alignment: 16, red_zone: 0, vscale: 1..=16 })
    }

    /// A 64-bit vector is named by way of the 128-bit register, whose top `llc` then leaves to chance.
    fn partly_used_sources(&self, target: &Target, inst: &Inst) -> Vec<(usize, u32)> {
        let name = target.name_of(inst);
        let replaces_top = name.starts_with("INSvi64") && inst.imm_at(2) == Some(1);
        let sources = source_of_low_element(name, inst).into_iter().chain(replaces_top.then_some(1));
        sources.map(|source| (source, 64)).collect()
    }

    fn zeroing(&self, target: &Target, reg: PhysReg) -> Option<Zeroing> {
        let (letter, number) = target.register_names[reg].split_at_checked(1)?;
        number.parse::<u8>().ok()?;
        let (wide, is_lasting) = match (letter, number) {
            ("w", "29") => ("fp".to_owned(), true),
            ("w", "30") => ("lr".to_owned(), true),
            ("w", _) => (format!("x{number}"), true),
            ("b" | "h" | "s" | "d" | "q", _) => (format!("z{number}"), false),
            _ => return None,
        };
        Some(Zeroing { wide: target.register_names.find(&wide)?, is_lasting })
    }

    fn changing_vector_length(&self, function: &Function) -> Option<(PhysReg, Option<VectorLength>)> {
        let target = &function.target;
        let first = function.all_insts().find_map(|id| self.sets_vector_length(target, &function[id]))?;
        let at_entry = first.map(|length| match length {
            VectorLength::Normal => VectorLength::Streaming,
            VectorLength::Streaming => VectorLength::Normal,
        });
        Some((target.reg_named("vg"), at_entry))
    }

    fn sets_vector_length(&self, target: &Target, inst: &Inst) -> Option<Option<VectorLength>> {
        let length = if inst.imm_at(1) == Some(0) { VectorLength::Normal } else { VectorLength::Streaming };
        let length = match target.name_of(inst) {
            "MSRpstatesvcrImm1" => Some(length),
            // This one may depend on the caller's mode.
            "MSRpstatePseudo" if inst.imm_at(2) != Some(0) => None,
            "MSRpstatePseudo" => Some(length),
            _ => return None,
        };
        (inst.imm_at(0)? & STREAMING_BIT != 0).then_some(length)
    }

    fn needs_vector_length(&self, target: &Target, inst: &Inst) -> bool {
        let name = target.name_of(inst);
        let mut classes = (0..inst.operands.len()).filter_map(|index| target.operand_class(inst.opcode(), index));
        matches!(name, "RDVLI_XI" | "ADDVL_XXI" | "ADDPL_XXI")
            || name.contains("Pi") && name.ends_with('I')
            || classes.any(|class| ["zpr", "ppr", "pnr"].iter().any(|file| target.class_names[class].starts_with(file)))
    }
}

/// The source of which the instruction picks one element, if that lies in the low 64 bits.
fn source_of_low_element(name: &str, inst: &Inst) -> Option<usize> {
    let picks_element = name.ends_with("lane")
        || name.ends_with("_indexed")
        || ["DUPi", "UMOVvi", "SMOVvi", "ST1i"].iter().any(|start| name.starts_with(start));
    if !picks_element {
        return None;
    }
    let size = name.split_once('i')?.1;
    let bits: i64 = size[..size.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(size.len())].parse().ok()?;
    let (source, element) = inst.indexed_regs().rev().find_map(|(index, _)| Some((index, inst.imm_at(index + 1)?)))?;
    (element.checked_mul(bits)? < 64).then_some(source)
}
