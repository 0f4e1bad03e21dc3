//! AArch64's moves, zeroing writes, stack accesses and streaming mode, for the checker.

use lanescope_machine::semantics::{Meaning, Unfolded, VectorLength, Zeroing};
use lanescope_machine::{Named, Semantics};
use lanescope_mir::{Function, Inst};
use lanescope_target::{PhysReg, Target};

/// The bit of `SVCR` that is streaming mode.
const STREAMING_BIT: i64 = 1;

/// The width of a load or store such as `LDRSHWui` or `STURXi`, whether it is signed, and whether its offset is scaled.
fn access(name: &str) -> Option<(u32, bool, bool)> {
    let rest = name.strip_prefix("LD").or(name.strip_prefix("ST"))?;
    let scaled = rest.strip_prefix('R').and_then(|rest| rest.strip_suffix("ui"));
    let size = scaled.or_else(|| rest.strip_prefix("UR")?.strip_suffix('i'))?;
    let (bits, signed) = match size {
        "B" | "BB" => (8, false),
        "H" | "HH" => (16, false),
        "W" | "S" => (32, false),
        "X" | "D" => (64, false),
        "Q" => (128, false),
        "SBW" | "SBX" => (8, true),
        "SHW" | "SHX" => (16, true),
        "SW" => (32, true),
        _ => return None,
    };
    Some((bits, signed, scaled.is_some()))
}

impl Semantics for super::AArch64 {
    fn meaning(&self, target: &Target, inst: &Inst) -> Option<Meaning> {
        let is_zero =
            |index| inst.reg_at(index).and_then(|source| source.reg.phys()).is_some_and(|reg| target.is_constant(reg));
        let same_sources = || {
            inst.reg_at(1).zip(inst.reg_at(2)).is_some_and(|(a, b)| (a.reg, a.sub) == (b.reg, b.sub) && a.reg.is_phys())
        };
        match target.name_of(inst) {
            "ORRWrs" | "ORRXrs" if is_zero(1) && inst.imm_at(3) == Some(0) => Some(Meaning::Move(2)),
            "ORRWrr" | "ORRXrr" if is_zero(1) => Some(Meaning::Move(2)),
            "ADDWri" | "ADDXri" if inst.imm_at(2) == Some(0) && inst.reg_at(1).is_some() => Some(Meaning::Move(1)),
            "ORRv8i8" | "ORRv16i8" | "ORR_ZZZ" if same_sources() => Some(Meaning::Move(1)),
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
            "MOVZWi" | "MOVZXi" => inst.imm_at(1)?.checked_shl(inst.imm_at(2)?.try_into().ok()?).map(Meaning::Constant),
            _ => None,
        }
    }

    fn unfolded(&self, target: &Target, inst: &Inst) -> Option<Unfolded> {
        let (bits, signed, scaled) = access(target.name_of(inst))?;
        let offset = inst.imm_at(2)?.checked_mul(if scaled { i64::from(bits / 8) } else { 1 })?;
        Some(Unfolded::plain(target, *inst.reg_at(0)?, bits, signed, offset))
    }

    /// An element of a 64-bit vector is named by way of the 128-bit register, whose top `llc` then leaves to chance.
    fn partly_used_source(&self, target: &Target, inst: &Inst) -> Option<(usize, u32)> {
        let name = target.name_of(inst);
        let picks_element = name.ends_with("lane")
            || name.ends_with("_indexed")
            || ["DUPi", "UMOVvi", "SMOVvi", "ST1i"].iter().any(|start| name.starts_with(start));
        let size = name.split_once('i').filter(|_| picks_element)?.1;
        let bits: i64 =
            size[..size.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(size.len())].parse().ok()?;
        let (source, element) =
            inst.indexed_regs().rev().find_map(|(index, _)| Some((index, inst.imm_at(index + 1)?)))?;
        (element.checked_mul(bits)? < 64).then_some((source, 64))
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
            "MSRpstatePseudo" => Some(length).filter(|_| inst.imm_at(2) == Some(0)),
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
