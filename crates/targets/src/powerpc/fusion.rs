//! The pairs of instructions that POWER8 and Power10 run as one. Opcodes are named without the `8` of their 64-bit form.

use lanescope_machine::Named;
use lanescope_mir::{Function, Inst, Reg};

pub struct FusedPair {
    pub feature: &'static str,
    first: &'static [&'static str],
    second: &'static [&'static str],
    /// The operand of the second that must be the result of the first.
    link: Option<usize>,
    allows: Condition,
}

type Condition = fn(&Function, &Inst, &Inst) -> bool;

const ADD_IMMEDIATE: &[&str] = &["ADDI", "ADDItocL"];
const ADD_SHIFTED: &[&str] = &["ADDIS", "ADDIStocHA"];
const SUMS: &[&str] = &["ADD4", "ADD", "SUBF"];
const LOGIC: &[&str] = &["AND", "ANDC", "EQV", "NAND", "NOR", "OR", "ORC", "XOR"];
const VECTOR_LOGIC: &[&str] = &["VAND", "VANDC", "VEQV", "VNAND", "VNOR", "VOR", "VORC", "VXOR"];
const VECTOR_LOADS: &[&str] = &["LXVD2X", "LXVW4X", "LXVDSX", "LVEBX", "LVEHX", "LVEWX", "LVX", "LXSDX"];
const NARROW_LOADS: &[&str] = &["LBZ", "LBZX", "LHZ", "LHZX", "LWZ", "LWZX"];
const SIGNED_LOADS: &[&str] = &["LHA", "LHAX", "LWA", "LWAX"];

const fn pair(feature: &'static str, first: &'static [&'static str], second: &'static [&'static str]) -> FusedPair {
    FusedPair { feature, first, second, link: None, allows: |_, _, _| true }
}

impl FusedPair {
    const fn through(self, operand: usize) -> Self {
        Self { link: Some(operand), ..self }
    }

    const fn when(self, allows: Condition) -> Self {
        Self { allows, ..self }
    }
}

pub static FUSED_PAIRS: &[FusedPair] = &[
    pair("fuse-addi-load", ADD_IMMEDIATE, VECTOR_LOADS).through(2).when(|function, _, load| has_base(function, load)),
    pair("fuse-addis-load", ADD_SHIFTED, &["LD", "LBZ", "LHZ", "LWZ"]).through(2).when(is_short_displacement),
    pair("fuse-arith-add", &["ADD4", "ADD", "MULLD"], &["ADD4", "ADD"]),
    pair("fuse-arith-add", &["VADDUDM"], &["VADDUDM"]),
    pair("fuse-arith-add", &["RLDICR"], SUMS).when(|_, shift, _| matches!(rotation(shift), Some((3, 60) | (6, 57)))),
    pair("fuse-add-logical", SUMS, &["AND", "OR", "NAND", "NOR"]),
    pair("fuse-logical-add", LOGIC, SUMS),
    pair("fuse-logical", LOGIC, LOGIC),
    pair("fuse-logical", VECTOR_LOGIC, VECTOR_LOGIC),
    pair("fuse-sha3", &["RLDICL"], &["XOR"]).through(1).when(|_, rotate, _| rotation(rotate) == Some((1, 0))),
    pair("fuse-sha3", &["RLDICR"], &["XOR"]).through(1).when(|_, rotate, _| rotation(rotate) == Some((1, 63))),
    pair("fuse-cmp", NARROW_LOADS, &["CMPDI", "CMPLDI", "CMPLWI"]).through(1).when(compares_with_unit),
    pair("fuse-cmp", &["LD", "LDX"], &["CMPDI", "CMPLDI"]).through(1).when(compares_with_unit),
    pair("fuse-cmp", SIGNED_LOADS, &["CMPLDI", "CMPLWI"]).through(1).when(compares_with_unit),
    pair("fuse-wideimm", &["ORI"], &["ORIS"]).through(1),
    pair("fuse-wideimm", &["LIS", "ORIS"], &["ORI"]).through(1),
    pair("fuse-wideimm", &["XORI"], &["XORIS"]).through(1),
    pair("fuse-wideimm", &["XORIS"], &["XORI"]).through(1),
    pair("fuse-wideimm", ADD_SHIFTED, ADD_IMMEDIATE)
        .through(1)
        .when(|function, high, low| has_base(function, high) && low.imm_at(2).is_none_or(|value| value >= 0)),
    pair("fuse-wideimm", ADD_IMMEDIATE, ADD_SHIFTED)
        .through(1)
        .when(|function, low, _| has_base(function, low) && low.imm_at(2).is_none_or(|value| value >= 2)),
    pair("fuse-zeromove", &["MTCTR", "MTCTRloop"], &["BCCTR", "BCCTRn", "gBCCTR"]),
    pair("fuse-zeromove", &["MTLR"], &["BCLR", "BCLRn", "gBCLR"]),
];

pub fn fuses(pairs: &[&FusedPair], function: &Function, first: &Inst, second: &Inst) -> bool {
    let [first_name, second_name] = [first, second].map(|inst| plain_name(function, inst));
    let reg = |inst: &Inst, index| inst.reg_at(index).map(|operand| operand.reg);
    pairs.iter().any(|pair| {
        pair.first.contains(&first_name)
            && pair.second.contains(&second_name)
            && pair.link.is_none_or(|index| reg(second, index) == reg(first, 0))
            && (pair.allows)(function, first, second)
    })
}

/// Without what tells the forms of one instruction apart: the width of its registers, and thread-local addressing.
fn plain_name<'a>(function: &'a Function, inst: &Inst) -> &'a str {
    let name = function.target.name_of(inst);
    let name = name.split('_').next().unwrap_or(name);
    name.strip_suffix('8').or_else(|| name.strip_suffix("TLS")).unwrap_or(name)
}

fn rotation(inst: &Inst) -> Option<(i64, i64)> {
    inst.imm_at(2).zip(inst.imm_at(3))
}

fn is_physical(function: &Function, reg: Reg, names: &[&str]) -> bool {
    reg.phys().is_some_and(|reg| names.iter().any(|name| function.target.reg_named(name) == reg))
}

fn has_base(function: &Function, inst: &Inst) -> bool {
    inst.reg_at(1).is_some_and(|base| !is_physical(function, base.reg, &["zero", "zero8"]))
}

/// The two halves of the displacement must fit into 21 signed bits, and the load must replace its base.
fn is_short_displacement(function: &Function, high: &Inst, load: &Inst) -> bool {
    let sign_bit = if plain_name(function, load) == "LD" { 13 } else { 15 };
    let fits = match high.imm_at(2).map(|value| value & 0xfff0) {
        None | Some(0) => true,
        Some(0xfff0) => load.imm_at(1).is_none_or(|low| low >> sign_bit & 1 == 0),
        Some(_) => false,
    };
    let result = load.reg(0).reg;
    fits && (result.is_virt() || result == high.reg(0).reg)
}

/// With 0 or 1, or with -1 where a sign counts, and into the first field of the condition register.
fn compares_with_unit(function: &Function, load: &Inst, comparison: &Inst) -> bool {
    let is_signed = plain_name(function, comparison) == "CMPDI" || SIGNED_LOADS.contains(&plain_name(function, load));
    let result = comparison.reg(0).reg;
    (result.is_virt() || is_physical(function, result, &["cr0"]))
        && comparison.imm_at(2).is_some_and(|value| matches!(value, 0 | 1) || (is_signed && value as i16 == -1))
}
