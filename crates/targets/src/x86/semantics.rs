//! X86's moves, zeroing writes, sums and stack, for the checker.

mod memory;
mod normal_form;
mod restatements;

use lanescope_machine::semantics::{
    Address, Arithmetic, Meaning, StackRules, Sum, Temporary, Unfolded, Zeroing, are_one_register,
};
use lanescope_machine::{Named, Semantics};
use lanescope_mir::{BlockId, Inst, Operand};
use lanescope_target::{OpcodeFlags, PhysReg, Target};

use memory::legacy_name;

/// What an instruction gives when both its sources are one register, whatever that holds.
fn idiom(target: &Target, inst: &Inst) -> Option<i64> {
    let name = target.name_of(inst);
    let operation = name.trim_start_matches('V');
    let starts = |starts: &[&str]| starts.iter().any(|start| operation.starts_with(start));
    let has_live_flags = || inst.defs().any(|def| !def.is_dead() && def.is(target.reg_named("eflags")));
    if !are_one_register(inst, 1, 2) {
        None
    } else if name.ends_with("rr") && starts(&["XOR32", "XORP", "PXOR"]) && !has_live_flags() {
        Some(0)
    } else if matches!(operation, "PCMPEQDrr" | "PCMPEQDYrr")
        || starts(&["PTERNLOGD"]) && name.ends_with("rri") && inst.imm_at(4) == Some(255)
    {
        Some(-1)
    } else {
        None
    }
}

impl Semantics for super::X86 {
    fn pass_prefixes(&self) -> &'static [&'static str] {
        &["x86", "tile", "fasttile", "fastpretile"]
    }

    fn followed_passes(&self) -> &'static [&'static str] {
        &[
            "x86-expand-pseudo",
            "x86-execution-domain-fix",
            "x86-fixup-bw-insts",
            "x86-fixup-leas",
            "x86-compress-evex",
            "x86-evex-to-vex-compress",
        ]
    }

    fn meaning(&self, target: &Target, inst: &Inst) -> Option<Meaning> {
        let name = target.name_of(inst);
        match name {
            "MOV32r0" | "V_SET0" | "AVX_SET0" | "AVX512_128_SET0" | "AVX512_256_SET0" | "AVX512_512_SET0" => {
                return Some(Meaning::Constant(0));
            }
            "FsFLD0SS" | "FsFLD0SD" | "AVX512_FsFLD0SS" | "AVX512_FsFLD0SD" => return Some(Meaning::Constant(0)),
            "MOV32r1" => return Some(Meaning::Constant(1)),
            "MOV32r_1" | "V_SETALLONES" | "AVX2_SETALLONES" | "AVX512_512_SETALLONES" => {
                return Some(Meaning::Constant(-1));
            }
            "MOV8ri" | "MOV16ri" | "MOV32ri" | "MOV64ri" | "MOV64ri32" => return inst.imm_at(1).map(Meaning::Constant),
            "MOV32ri64" => return Some(Meaning::Constant(inst.imm_at(1)? & 0xffff_ffff)),
            "KMOVWkr" | "KMOVWrk" | "KMOVWkk" => return Some(Meaning::zero_extension(1, 16)),
            "KMOVDkr" | "KMOVDrk" | "KMOVDkk" => return Some(Meaning::zero_extension(1, 32)),
            "KMOVQkr" | "KMOVQrk" | "KMOVQkk" => return Some(Meaning::Move(1)),
            _ if !name.starts_with("MOV") && !name.starts_with("VMOV") => {
                return idiom(target, inst).map(Meaning::Constant);
            }
            _ => {}
        }
        if let Some((to, from)) = name.split_once("rr")
            && (to.starts_with("MOVSX") || to.starts_with("MOVZX"))
        {
            let bits = from.trim_end_matches("_NOREX").parse().ok()?;
            return Some(Meaning::Extension { source: 1, bits, signed: to.starts_with("MOVSX") });
        }
        match &*legacy_name(name) {
            "MOVDI2PDIrr" => Some(Meaning::zero_extension(1, 32)),
            "MOV64toPQIrr" | "MOVZPQILo2PQIrr" => Some(Meaning::zero_extension(1, 64)),
            "MOVDI2SSrr" | "MOVSS2DIrr" | "MOV64toSDrr" | "MOVSDto64rr" | "MOVPDI2DIrr" | "MOVPQIto64rr" => {
                Some(Meaning::Move(1))
            }
            // The tables do not call these moves, and a load of a whole vector unfolds into one.
            name if name.starts_with("MOVDQ") && !name.starts_with("MOVDQ2Q") && name.ends_with("rr") => {
                Some(Meaning::Move(1))
            }
            _ => inst.has(OpcodeFlags::MOVE_REGISTER).then_some(Meaning::Move(1)),
        }
    }

    fn arithmetic(&self, target: &Target, inst: &Inst) -> Option<Arithmetic> {
        let (operation, rest) = target.name_of(inst).split_at_checked(3)?;
        let form = rest.strip_prefix("32").or(rest.strip_prefix("64"))?;
        let plus = |constant| Some(Sum { constant, ..Sum::of(inst, [(1, 1)])? });
        let sum = match (operation, form) {
            ("LEA", "r" | "_32r") => Sum::of(inst, [(1, 1), (3, inst.imm_at(2)?), (4, 1)]),
            ("ADD", "rr" | "ri" | "ri8" | "ri32") => Sum::of(inst, [(1, 1), (2, 1)]),
            ("SUB", "rr" | "ri" | "ri8" | "ri32") => Sum::of(inst, [(1, 1), (2, -1)]),
            ("INC", "r") => plus(1),
            ("DEC", "r") => plus(-1),
            ("SHL", "ri") => Sum::of(inst, [(1, 1 << inst.imm_at(2).filter(|count| (0..32).contains(count))?)]),
            ("AND", "ri" | "ri8" | "ri32") => {
                return Some(Arithmetic::Masked { source: 1, keep: inst.imm_at(2)?, flip: 0 });
            }
            _ => None,
        };
        sum.map(Arithmetic::Sum)
    }

    fn restatements(&self, target: &Target, inst: &Inst) -> Vec<Inst> {
        restatements::of(target, inst)
    }

    fn normal_form(&self, target: &Target, inst: &Inst, temporary: &mut Temporary) -> Option<Vec<Inst>> {
        normal_form::of(target, inst, temporary)
    }

    /// These merge their sources, and commute by becoming blends.
    fn commutes_plainly(&self, target: &Target, inst: &Inst) -> bool {
        !["MOV", "UNPCK"].iter().any(|merge| target.name_of(inst).contains(merge))
    }

    fn address(&self, _: &Target, inst: &Inst) -> Option<Address> {
        memory::address(inst)
    }

    fn unfolded(&self, target: &Target, inst: &Inst) -> Option<Unfolded> {
        memory::unfolded(target, inst)
    }

    fn stack_rules(&self, target: &Target) -> Option<StackRules> {
        let is_windows = ["windows", "win32", "mingw", "uefi"].iter().any(|os| target.spec.triple.contains(os));
        let (pointer, return_address, alignment, red_zone) = match (target.has_feature("64bit-mode"), is_windows) {
            (true, false) => ("rsp", 8, 16, 128),
            (true, true) => ("rsp", 8, 16, 0),
            (false, false) => ("esp", 4, 16, 0),
            (false, true) => ("esp", 4, 4, 0),
        };
        Some(StackRules { pointer: target.reg_named(pointer), return_address, alignment, red_zone, vscale: 1..=1 })
    }

    fn zeroing(&self, target: &Target, reg: PhysReg) -> Option<Zeroing> {
        let name = &target.register_names[reg];
        if let Some(number) = name.strip_prefix("xmm").or(name.strip_prefix("ymm")) {
            return Some(Zeroing { wide: target.register_names.find(&format!("zmm{number}"))?, is_lasting: false });
        }
        let wide = target.matching_super_reg(reg, target.sub_reg_named("sub_32bit"), target.class_named("gr64"))?;
        Some(Zeroing { wide, is_lasting: true })
    }

    /// Only the AVX encodings clear the top of a vector register.
    fn keeps_upper_bits(&self, target: &Target, inst: &Inst, written: Zeroing) -> bool {
        let name = target.name_of(inst);
        let may_become_avx = inst.has(OpcodeFlags::PSEUDO) && target.has_feature("avx");
        let is_avx = name.starts_with('V') && !name.starts_with("V_");
        !(written.is_lasting || is_avx || may_become_avx)
    }

    fn conditional_exit(&self, target: &Target, inst: &Inst, to: BlockId) -> Option<(Inst, Inst)> {
        let name = target.name_of(inst);
        let (plain, condition) = match (name.strip_suffix("cc"), name.strip_suffix("_CC")) {
            (Some(plain), _) if plain.starts_with("TCRETURN") => (plain, 2),
            (_, Some(plain)) if plain.starts_with("TAILJMP") => (plain, 1),
            _ => return None,
        };
        let mut exit = inst.clone();
        let condition = exit.operands.remove(condition);
        // Each register that is live if the call is not made has been added as a use and a def.
        while let [.., Operand::Reg(source), Operand::Reg(def)] = &*exit.operands
            && (source.reg, def.is_def()) == (def.reg, true)
        {
            exit.operands.truncate(exit.operands.len() - 2);
        }
        let flags = target.reg_named("eflags");
        exit.operands.retain(|operand| !operand.reg().is_some_and(|source| source.is(flags)));
        exit.set_opcode(target, target.opcode_names.find(plain)?);
        Some((target.build("JCC_1", [Operand::Block(to), condition]), exit))
    }
}
