//! SystemZ's moves, constants, extensions and memory forms, for the checker.

use lanescope_machine::semantics::{Address, Meaning, Sum, Temporary, Unfolded, part_of, respelt, with_swapped};
use lanescope_machine::{Named, Semantics};
use lanescope_mir::{Inst, Operand, Reg, RegOperand};
use lanescope_target::{OpcodeFlags, Target};

/// The bits that a plain load or store moves, and whether they are sign-extended.
fn plain_access(name: &str) -> Option<(u32, bool)> {
    Some(match name.trim_end_matches("Mux").trim_end_matches('Y') {
        "LLC" | "LLGC" | "STC" => (8, false),
        "LB" | "LGB" => (8, true),
        "LLH" | "LLGH" | "STH" => (16, false),
        "LH" | "LGH" => (16, true),
        "L" | "LFH" | "LLGF" | "LE" | "VL32" | "ST" | "STFH" | "STE" | "VST32" => (32, false),
        "LGF" => (32, true),
        "LG" | "LD" | "VL64" | "STG" | "STD" | "VST64" => (64, false),
        "VL" | "VST" => (128, false),
        _ => return None,
    })
}

/// For an operation whose last source is in memory: its register form, and the bits that it loads.
fn register_form(name: &str) -> Option<(String, u32)> {
    let (operation, is_untied) = match name.strip_suffix("_MemFoldPseudo") {
        Some(operation) => (operation, true),
        None => (name, false),
    };
    let operation = operation.trim_end_matches('Y');
    let bits = if operation.contains('G') || operation.ends_with("DB") { 64 } else { 32 };
    let form = match operation {
        "A" | "S" | "N" | "O" | "X" | "AL" | "SL" | "AG" | "SG" | "NG" | "OG" | "XG" | "ALG" | "SLG" => {
            format!("{operation}RK")
        }
        "MSC" | "MSGC" => operation.replace('C', "RKC"),
        "ADB" | "SDB" | "MDB" | "DDB" if is_untied => format!("WF{operation}"),
        "MS" | "MSG" | "C" | "CG" | "CL" | "CLG" | "ADB" | "SDB" | "MDB" | "DDB" | "CDB" => format!("{operation}R"),
        "CMux" => "CR".to_owned(),
        "CLMux" => "CLR".to_owned(),
        _ => return None,
    };
    Some((form, bits))
}

/// For an operation on memory and an immediate: its register form, and the bits that it accesses.
fn immediate_form(name: &str) -> Option<(&'static str, u32)> {
    Some(match name {
        "MVHI" => ("LHI", 32),
        "MVGHI" => ("LGHI", 64),
        "CHSI" => ("CHIMux", 32),
        "CGHSI" => ("CGHI", 64),
        "CLFHSI" => ("CLFIMux", 32),
        "CLGHSI" => ("CLGFI", 64),
        "ASI" => ("AHIMuxK", 32),
        "AGSI" => ("AGHIK", 64),
        _ => return None,
    })
}

impl Semantics for super::SystemZ {
    fn pass_prefixes(&self) -> &'static [&'static str] {
        &["systemz"]
    }

    fn meaning(&self, target: &Target, inst: &Inst) -> Option<Meaning> {
        let halfword = |shift: u32| Some(Meaning::Constant((inst.imm_at(1)? & 0xffff) << shift));
        match target.name_of(inst).trim_end_matches("Mux") {
            "LR" | "LGR" | "LER" | "LDR" | "LDR32" | "VLR" | "VLR32" | "VLR64" | "LDGR" | "LGDR" => {
                Some(Meaning::Move(1))
            }
            "AEXT128" => Some(Meaning::AnyExtension { source: 1, part: target.sub_reg_named("subreg_l64") }),
            "LHI" | "LGHI" | "LGFI" | "IIF" | "IILF" | "IIHF" => inst.imm_at(1).map(Meaning::Constant),
            "LLILF" => Some(Meaning::Constant(inst.imm_at(1)? & 0xffff_ffff)),
            "LLILL" => halfword(0),
            "LLILH" => halfword(16),
            "LLCR" | "LLGCR" => Some(Meaning::zero_extension(1, 8)),
            "LLHR" | "LLGHR" => Some(Meaning::zero_extension(1, 16)),
            "LLGFR" => Some(Meaning::zero_extension(1, 32)),
            "LBR" | "LGBR" => Some(Meaning::sign_extension(1, 8)),
            "LHR" | "LGHR" => Some(Meaning::sign_extension(1, 16)),
            "LGFR" => Some(Meaning::sign_extension(1, 32)),
            _ => None,
        }
    }

    /// A `K` marks the form whose result is not tied to its first source.
    fn restatements(&self, target: &Target, inst: &Inst) -> Vec<Inst> {
        let name = target.name_of(inst).trim_end_matches('K');
        let explicit = inst.operands[..inst.explicit_operand_count()].iter().cloned();
        let is_operation = name.ends_with('R') || name.starts_with('A');
        let Some(untied) = respelt(target, inst, &format!("{name}K"), explicit) else { return Vec::new() };
        if !is_operation {
            Vec::new()
        } else if untied.has(OpcodeFlags::COMMUTABLE) && untied.reg_at(2).is_some() {
            vec![untied.clone(), with_swapped(&untied, 1, 2)]
        } else {
            vec![untied]
        }
    }

    fn mirrored(&self, target: &Target, inst: &Inst) -> Option<Inst> {
        super::comparisons::mirrored(target, inst)
    }

    fn normal_form(&self, target: &Target, inst: &Inst, temporary: &mut Temporary) -> Option<Vec<Inst>> {
        // The spiller folds a spill and the load before it, or a reload and the store after it, into an `MVC`.
        let ("MVC", [to, to_offset, Operand::Imm(length), from, from_offset]) = (target.name_of(inst), &*inst.operands)
        else {
            return None;
        };
        // It copies byte by byte, which matters if the two ranges overlap.
        if to.stack() == from.stack() {
            return None;
        }
        let (load, store, class) = match length {
            4 => ("L", "ST", "gr32bit"),
            8 => ("LG", "STG", "gr64bit"),
            16 => ("VL", "VST", "vr128bit"),
            _ => return None,
        };
        let value = temporary(class);
        let part = |name, register: RegOperand, base: &Operand, offset: &Operand| {
            let operands = [register.into(), base.clone(), offset.clone(), RegOperand::read(Reg::None).into()];
            part_of(target, inst, name, operands)
        };
        Some(vec![
            part(load, RegOperand::write(value), from, from_offset)?,
            part(store, RegOperand::read(value), to, to_offset)?,
        ])
    }

    fn address(&self, target: &Target, inst: &Inst) -> Option<Address> {
        let name = target.name_of(inst);
        if immediate_form(name).is_some() {
            return Address::with_offset(inst, 0, 1, 1);
        }
        plain_access(name).map(drop).or(register_form(name).map(drop))?;
        let end = inst.explicit_operand_count();
        let base = end.checked_sub(3)?;
        Some(Address { operands: base..end, sum: Sum::of(inst, (base..end).map(|index| (index, 1)))? })
    }

    fn unfolded(&self, target: &Target, inst: &Inst) -> Option<Unfolded> {
        let name = target.name_of(inst);
        if let Some((bits, signed)) = plain_access(name) {
            return Some(Unfolded::plain(target, *inst.reg_at(0)?, bits, signed));
        }
        let (form, bits) = register_form(name).or(immediate_form(name).map(|(form, bits)| (form.to_owned(), bits)))?;
        let mut memory = Vec::new();
        if inst.may_store() {
            memory.push(Operand::from(RegOperand::write(Unfolded::memory())));
        }
        if inst.may_load() {
            memory.push(RegOperand::read(Unfolded::memory()).into());
        }
        let mut explicit = inst.operands[..inst.explicit_operand_count()].to_vec();
        explicit.splice(self.address(target, inst)?.operands, memory);
        Some(Unfolded { inst: respelt(target, inst, &form, explicit)?, meaning: None, bits, alignment: 1 })
    }

    fn is_big_endian(&self, _: &Target) -> bool {
        true
    }
}
