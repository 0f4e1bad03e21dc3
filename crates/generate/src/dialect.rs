//! How each target spells the few instructions that a generated function is made of.
//!
//! A value has a width: 0 for an integer, 1 for a vector, and more for a tuple. A template is a line or several, with
//! holes:
//!
//! | Hole | Is filled with |
//! |---|---|
//! | `{new}` | The result, with its class |
//! | `{old}` | The value that is updated, stored or tested |
//! | `{int}`, `{vec}`, `{pair}` | Some value of that width, chosen anew for each hole |
//! | `{any}` | Some vector, or an `IMPLICIT_DEF` |
//! | `{at}` | An address in the memory that the function's argument points to |
//! | `{k}`, `{offset}` | A constant below 256; a multiple of 16 below 256 |
//! | `{t0}` to `{t2}` | Registers of the template's own |
//! | `{block}` | Where it branches to |

type Templates = &'static [&'static str];

pub struct Dialect {
    pub name: &'static str,
    /// For `llc`.
    pub flags: &'static str,
    /// Each seed takes one entry of each list.
    pub(crate) choices: &'static [&'static [&'static str]],
    /// By width. Empty where the target has no such value.
    pub(crate) classes: [&'static str; 5],
    pub(crate) parts: &'static [&'static str],
    pub(crate) loads: [&'static str; 5],
    pub(crate) stores: [&'static str; 5],
    /// By width, where there is one: the tuple `{old}` with one element loaded.
    pub(crate) lane_loads: [&'static str; 5],
    /// These four are for an integer and for a vector.
    pub(crate) constants: [&'static str; 2],
    pub(crate) sums: [&'static str; 2],
    /// One line. For a vector, the result is tied to `{old}`.
    pub(crate) updates: [&'static str; 2],
    /// These read or write less than a whole integer or vector.
    pub(crate) narrow: [Templates; 2],
    /// These make a vector.
    pub(crate) early_clobbers: Templates,
    /// The widest value that may be stored in a bundle. Passes do not look there for the pseudos that they must expand.
    pub(crate) widest_in_bundle: usize,
    /// Whether the target's hooks expect a tie on a bundle.
    pub(crate) ties_bundles: bool,
    /// The integer `{old}` and `{offset}` more.
    pub(crate) advance: &'static str,
    pub(crate) argument: &'static str,
    /// Or else something that clobbers as a call does.
    pub(crate) call: &'static str,
    pub(crate) branch: &'static str,
    pub(crate) jump: &'static str,
    pub(crate) end: &'static str,
    /// More fields of the function.
    pub(crate) fields: &'static str,
}

pub static DIALECTS: [&Dialect; 8] = [&AARCH64, &RISCV, &ARM, &HEXAGON, &AMDGPU, &X86, &POWERPC, &SYSTEMZ];

const ALLOCATORS: &[&str] = &["", "", "", "-regalloc=basic", "-regalloc=fast"];
/// For a target that tracks lanes only if it is asked to.
const LANES_ON: &[&str] = &["", "-enable-subreg-liveness", "-enable-subreg-liveness", "-enable-subreg-liveness"];
const LANES_OFF: &[&str] = &["", "", "", "-enable-subreg-liveness=false"];
/// For a target whose own pipeline has `machine-cp` look at moves.
const MOVES: &[&str] = &["", "-mcp-use-is-copy-instr"];

pub static AARCH64: Dialect = Dialect {
    name: "aarch64",
    flags: "-mtriple=aarch64",
    choices: &[ALLOCATORS, LANES_ON, MOVES],
    classes: ["gpr64common", "fpr128", "qq", "qqq", "qqqq"],
    parts: &["qsub0", "qsub1", "qsub2", "qsub3"],
    loads: [
        "{new} = LDRXui {at}, {k}",
        "{new} = LD1Onev4s {at}",
        "{new} = LD1Twov4s {at}",
        "{new} = LD1Threev4s {at}",
        "{new} = LD1Fourv4s {at}",
    ],
    stores: [
        "STRXui {old}, {at}, 0",
        "ST1Onev4s {old}, {at}",
        "ST1Twov4s {old}, {at}",
        "ST1Threev4s {old}, {at}",
        "ST1Fourv4s {old}, {at}",
    ],
    lane_loads: [
        "",
        "",
        "{new} = LD2i32 {old}, 1, {at}",
        "{new} = LD3i32 {old}, 1, {at}",
        "{new} = LD4i32 {old}, 1, {at}",
    ],
    constants: ["{new} = MOVi64imm {k}", "{new} = MOVIv2d_ns {k}"],
    sums: ["{new} = ADDXrr {old}, {int}", "{new} = ADDv4i32 {vec}, {vec}"],
    updates: ["{new} = MOVKXi {old}, {k}, 16", "{new} = MLAv4i32 {old}, {vec}, {vec}"],
    narrow: [
        &[
            "{t0}:gpr32 = COPY {int}.sub_32\n{t1}:gpr32 = ORRWrs $wzr, {t0}, 0\n{new} = SUBREG_TO_REG 0, {t1}, %subreg.sub_32",
        ],
        &[
            "{t0}:fpr64 = COPY {vec}.dsub\n{new} = UADDWv2i32_v2i64 {vec}, {t0}",
            "{t0}:fpr64 = COPY {vec}.dsub\n{t1}:fpr64 = COPY {vec}.dsub\n{new} = UADDLv2i32_v2i64 {t0}, {t1}",
            "{t0}:fpr64 = LD1Onev2s {at}\n{new} = SUBREG_TO_REG 0, {t0}, %subreg.dsub",
        ],
    ],
    early_clobbers: &[
        "early-clobber {new} = SUBv4i32 {vec}, {any}",
        "{t0}:qq = REG_SEQUENCE {vec}, %subreg.qsub0, {any}, %subreg.qsub1\nearly-clobber {new} = TBLv16i8Two {t0}, {vec}",
    ],
    widest_in_bundle: 4,
    ties_bundles: false,
    advance: "{new} = ADDXri {old}, {offset}, 0",
    argument: "$x0",
    call: "$x0 = COPY {int}\nBL &g, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp, implicit $x0",
    branch: "TBZX {old}, 40, {block}",
    jump: "B {block}",
    end: "RET_ReallyLR",
    fields: "",
};

static RISCV: Dialect = Dialect {
    name: "riscv",
    flags: "-mtriple=riscv64 -mattr=+v",
    choices: &[ALLOCATORS, LANES_OFF, MOVES],
    classes: ["gpr", "vr", "vrn2m1", "vrn3m1", "vrn4m1"],
    parts: &["sub_vrm1_0", "sub_vrm1_1", "sub_vrm1_2", "sub_vrm1_3"],
    loads: [
        "{new} = LD {at}, {offset}",
        "{new} = PseudoVLE32_V_M1 undef {t2}:vr, {at}, 4, 5, 3",
        "{new} = PseudoVLSEG2E32_V_M1 undef {t2}:vrn2m1, {at}, 4, 5, 3",
        "{new} = PseudoVLSEG3E32_V_M1 undef {t2}:vrn3m1, {at}, 4, 5, 3",
        "{new} = PseudoVLSEG4E32_V_M1 undef {t2}:vrn4m1, {at}, 4, 5, 3",
    ],
    stores: [
        "SD {old}, {at}, 0",
        "PseudoVSE32_V_M1 {old}, {at}, 4, 5",
        "PseudoVSSEG2E32_V_M1 {old}, {at}, 4, 5",
        "PseudoVSSEG3E32_V_M1 {old}, {at}, 4, 5",
        "PseudoVSSEG4E32_V_M1 {old}, {at}, 4, 5",
    ],
    lane_loads: [
        "",
        "",
        "{new} = PseudoVLSEG2E32_V_M1 {old}, {at}, 1, 5, 0",
        "{new} = PseudoVLSEG3E32_V_M1 {old}, {at}, 1, 5, 0",
        "{new} = PseudoVLSEG4E32_V_M1 {old}, {at}, 1, 5, 0",
    ],
    constants: ["{new} = ADDI $x0, {k}", "{new} = PseudoVMV_V_I_M1 undef {t2}:vr, 7, 4, 5, 0"],
    sums: ["{new} = ADD {old}, {int}", "{new} = PseudoVADD_VV_M1 undef {t2}:vr, {vec}, {vec}, 4, 5, 0"],
    updates: ["{new} = XORI {old}, {k}", "{new} = PseudoVADD_VV_M1 {old}, {vec}, {vec}, 2, 5, 0"],
    narrow: [&[], &[]],
    early_clobbers: &[
        "early-clobber {new} = PseudoVRGATHER_VV_M1_E32 undef {t2}:vr, {vec}, {any}, 4, 5, 0",
        "{t0}:vrm2 = REG_SEQUENCE {vec}, %subreg.sub_vrm1_0, {any}, %subreg.sub_vrm1_1\n\
         early-clobber {new} = PseudoVNSRL_WI_M1 undef {t2}:vr, {t0}, 1, 4, 5, 0",
    ],
    widest_in_bundle: 0,
    ties_bundles: false,
    advance: "{new} = ADDI {old}, {offset}",
    argument: "$x10",
    call: "$x10 = COPY {int}\nPseudoCALL target-flags(riscv-call) &g, csr_ilp32d_lp64d, implicit-def dead $x1, implicit $x10",
    branch: "BLT {old}, $x0, {block}",
    jump: "PseudoBR {block}",
    end: "PseudoRET",
    fields: "",
};

static ARM: Dialect = Dialect {
    name: "arm",
    flags: "-mtriple=thumbv7-linux-gnueabihf -mattr=+neon",
    // With NEON it never tracks lanes, and its spill code is not made for that.
    choices: &[ALLOCATORS],
    classes: ["rgpr", "dpr", "qpr", "", "qqpr"],
    parts: &["dsub_0", "dsub_1", "dsub_2", "dsub_3"],
    loads: [
        "{new} = t2LDRi12 {at}, {offset}, 14, $noreg",
        "{new} = VLD1d32 {at}, 0, 14, $noreg",
        "{new} = VLD1q32 {at}, 0, 14, $noreg",
        "",
        "{new} = VLD1d64QPseudo {at}, 0, 14, $noreg",
    ],
    stores: [
        "t2STRi12 {old}, {at}, 0, 14, $noreg",
        "VST1d32 {at}, 0, {old}, 14, $noreg",
        "VST1q32 {at}, 0, {old}, 14, $noreg",
        "",
        "VST2q32Pseudo {at}, 0, {old}, 14, $noreg",
    ],
    lane_loads: ["", "", "{new} = VLD1LNq32Pseudo {at}, 0, {old}, 1, 14, $noreg", "", ""],
    constants: ["{new} = t2MOVi {k}, 14, $noreg, $noreg", "{new} = VMOVv2i32 {k}, 14, $noreg"],
    sums: ["{new} = t2ADDrr {old}, {int}, 14, $noreg, $noreg", "{new} = VADDv2i32 {vec}, {vec}, 14, $noreg"],
    updates: ["{new} = t2MOVTi16 {old}, {k}, 14, $noreg", "{new} = VMLAv2i32 {old}, {vec}, {vec}, 14, $noreg"],
    narrow: [
        &[],
        &["{t0}:dpr_vfp2 = COPY {vec}\n{t1}:dpr_vfp2 = COPY {old}\n\
           {t2}:dpr_vfp2 = REG_SEQUENCE {t0}.ssub_1, %subreg.ssub_0, {t1}.ssub_0, %subreg.ssub_1\n{new} = COPY {t2}"],
    ],
    early_clobbers: &[
        "early-clobber {new} = VSUBv2i32 {vec}, {any}, 14, $noreg",
        "{t0}:qpr = REG_SEQUENCE {vec}, %subreg.dsub_0, {any}, %subreg.dsub_1\n\
         early-clobber {new} = VTBL2 {t0}, {vec}, 14, $noreg",
    ],
    widest_in_bundle: 2,
    ties_bundles: false,
    advance: "{new} = t2ADDri {old}, {offset}, 14, $noreg, $noreg",
    argument: "$r0",
    call: "$r0 = COPY {int}\ntBL 14, $noreg, &g, csr_aapcs, implicit-def dead $lr, implicit $sp, implicit $r0",
    branch: "t2CMPri {old}, 0, 14, $noreg, implicit-def $cpsr\nt2Bcc {block}, 4, $cpsr",
    jump: "t2B {block}, 14, $noreg",
    end: "tBX_RET 14, $noreg",
    fields: "",
};

static HEXAGON: Dialect = Dialect {
    name: "hexagon",
    flags: "-mtriple=hexagon -mcpu=hexagonv67 -mattr=+hvxv67,+hvx-length128b",
    choices: &[ALLOCATORS, LANES_OFF],
    classes: ["intregs", "hvxvr", "hvxwr", "", ""],
    parts: &["vsub_lo", "vsub_hi"],
    loads: ["{new} = L2_loadri_io {at}, 0", "{new} = V6_vL32b_ai {at}, 0", "{new} = PS_vloadrw_ai {at}, 0", "", ""],
    stores: ["S2_storeri_io {at}, 0, {old}", "V6_vS32b_ai {at}, 0, {old}", "PS_vstorerw_ai {at}, 0, {old}", "", ""],
    lane_loads: [""; 5],
    constants: ["{new} = A2_tfrsi {k}", "{new} = V6_vd0"],
    sums: ["{new} = A2_add {old}, {int}", "{new} = V6_vaddw {vec}, {vec}"],
    updates: ["{new} = A2_tfrih {old}, {k}", "{new} = V6_vmpyih_acc {old}, {vec}, {vec}"],
    narrow: [
        &["{t0}:doubleregs = REG_SEQUENCE {old}, %subreg.isub_lo, {int}, %subreg.isub_hi\n\
           {t1}:doubleregs = A2_notp {t0}\n{new} = COPY {t1}.isub_hi"],
        &[],
    ],
    early_clobbers: &["early-clobber {new} = V6_vsubw {vec}, {any}"],
    widest_in_bundle: 1,
    ties_bundles: false,
    advance: "{new} = A2_addi {old}, {offset}",
    argument: "$r0",
    call: "$r0 = COPY {int}\nJ2_call &g, hexagoncsr, implicit-def dead $pc, implicit-def dead $r31, implicit $r29, implicit $r0",
    branch: "{t0}:predregs = C2_cmpeqi {old}, 0\nJ2_jumpt {t0}, {block}, implicit-def dead $pc",
    jump: "J2_jump {block}, implicit-def dead $pc",
    end: "PS_jmpret $r31, implicit-def dead $pc",
    fields: "",
};

static AMDGPU: Dialect = Dialect {
    name: "amdgpu",
    flags: "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900",
    // It cannot do without its lanes, and has an allocator for each round.
    choices: &[],
    classes: ["sreg_64_xexec_xnull", "vgpr_32", "vreg_64", "vreg_96", "vreg_128"],
    parts: &["sub0", "sub1", "sub2", "sub3"],
    loads: [
        "{new} = S_LOAD_DWORDX2_IMM {at}, 0, 0",
        "{t0}:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n{new} = GLOBAL_LOAD_DWORD_SADDR {at}, {t0}, 0, 0, implicit $exec",
        "{t0}:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n{new} = GLOBAL_LOAD_DWORDX2_SADDR {at}, {t0}, 0, 0, implicit $exec",
        "{t0}:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n{new} = GLOBAL_LOAD_DWORDX3_SADDR {at}, {t0}, 0, 0, implicit $exec",
        "{t0}:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n{new} = GLOBAL_LOAD_DWORDX4_SADDR {at}, {t0}, 0, 0, implicit $exec",
    ],
    stores: [
        "S_STORE_DWORDX2_IMM {old}, {at}, 0, 0",
        "SCRATCH_STORE_DWORD_SADDR {old}, $sgpr32, {offset}, 0, implicit $exec, implicit $flat_scr",
        "SCRATCH_STORE_DWORDX2_SADDR {old}, $sgpr32, {offset}, 0, implicit $exec, implicit $flat_scr",
        "SCRATCH_STORE_DWORDX3_SADDR {old}, $sgpr32, {offset}, 0, implicit $exec, implicit $flat_scr",
        "SCRATCH_STORE_DWORDX4_SADDR {old}, $sgpr32, {offset}, 0, implicit $exec, implicit $flat_scr",
    ],
    lane_loads: [""; 5],
    constants: ["{new} = S_MOV_B64 {k}", "{new} = V_MOV_B32_e32 {k}, implicit $exec"],
    sums: [
        "{new} = S_XOR_B64 {old}, {int}, implicit-def dead $scc",
        "{new} = V_ADD_U32_e32 {vec}, {vec}, implicit $exec",
    ],
    updates: [
        "{new} = S_BITSET1_B64 3, {old}",
        "{new} = V_MAC_F32_e32 {vec}, {vec}, {old}, implicit $mode, implicit $exec",
    ],
    narrow: [
        &[
            "{t0}:sreg_32 = S_NOT_B32 {int}.sub1, implicit-def dead $scc\n{new} = INSERT_SUBREG {old}, {t0}, %subreg.sub0",
        ],
        &[],
    ],
    early_clobbers: &[
        "early-clobber {new} = V_SUB_U32_e32 {vec}, {old}, implicit $exec",
        "early-clobber {t0}:vreg_64 = V_QSAD_PK_U16_U8_e64 {pair}, {vec}, {pair}, 0, implicit $exec\n{new} = COPY {t0}.sub1",
    ],
    widest_in_bundle: 4,
    ties_bundles: true,
    advance: "{new} = S_OR_B64 {old}, {offset}, implicit-def dead $scc",
    argument: "$sgpr4_sgpr5",
    call: "S_NOP 0, implicit-def dead $vgpr0_vgpr1_vgpr2_vgpr3_vgpr4_vgpr5_vgpr6_vgpr7",
    branch: "S_CMP_LG_U64 {old}, 0, implicit-def $scc\nS_CBRANCH_SCC1 {block}, implicit $scc",
    jump: "S_BRANCH {block}",
    end: "SI_RETURN",
    fields: "machineFunctionInfo:\n  scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3'\n  frameOffsetReg: '$sgpr33'\n  \
             stackPtrOffsetReg: '$sgpr32'\n  sgprForEXECCopy: '$sgpr100_sgpr101'\n",
};

/// It has no tuples, so 16 bits stand for a vector, and 32 for a tuple of which only the low half has a name.
static X86: Dialect = Dialect {
    name: "x86",
    flags: "-mtriple=x86_64",
    choices: &[ALLOCATORS],
    classes: ["gr64", "gr16", "gr32", "", ""],
    parts: &["sub_16bit"],
    loads: [
        "{new} = MOV64rm {at}, 1, $noreg, {k}, $noreg",
        "{new} = MOV16rm {at}, 1, $noreg, 0, $noreg",
        "{new} = MOV32rm {at}, 1, $noreg, 0, $noreg",
        "",
        "",
    ],
    stores: [
        "MOV64mr {at}, 1, $noreg, 0, $noreg, {old}",
        "MOV16mr {at}, 1, $noreg, 0, $noreg, {old}",
        "MOV32mr {at}, 1, $noreg, 0, $noreg, {old}",
        "",
        "",
    ],
    lane_loads: [""; 5],
    constants: ["{new} = MOV64ri32 {k}", "{new} = MOV16ri {k}"],
    sums: [
        "{new} = ADD64rr {old}, {int}, implicit-def dead $eflags",
        "{new} = OR16rr {vec}, {vec}, implicit-def dead $eflags",
    ],
    updates: ["{new} = NOT64r {old}", "{new} = XOR16rr {old}, {vec}, implicit-def dead $eflags"],
    narrow: [
        &["{t0}:gr32 = MOV32rr {pair}\n{new} = SUBREG_TO_REG 0, {t0}, %subreg.sub_32bit"],
        &[
            "{t0}:gr8 = COPY {vec}.sub_8bit\n{new} = INSERT_SUBREG {old}, {t0}, %subreg.sub_8bit",
            "{t0}:gr32_abcd = COPY {pair}\n{t1}:gr8_norex = COPY {t0}.sub_8bit_hi\n\
             {t2}:gr32_norex = MOVZX32rr8_NOREX {t1}\n{new} = COPY {t2}.sub_16bit",
        ],
    ],
    early_clobbers: &["early-clobber {new} = IMUL16rri {any}, {k}, implicit-def dead $eflags"],
    widest_in_bundle: 2,
    ties_bundles: false,
    advance: "{t0}:gr64 = COPY {old}\n{new} = LEA64r {t0}, 1, $noreg, {offset}, $noreg",
    argument: "$rdi",
    call: "$rdi = COPY {int}\nCALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp, implicit $rdi",
    branch: "TEST64rr {old}, {old}, implicit-def $eflags\nJCC_1 {block}, 8, implicit $eflags",
    jump: "JMP_1 {block}",
    end: "RET 0",
    fields: "",
};

static POWERPC: Dialect = Dialect {
    name: "powerpc",
    flags: "-mtriple=powerpc64le-linux-gnu -mcpu=pwr10",
    choices: &[ALLOCATORS, LANES_OFF],
    classes: ["g8rc_and_g8rc_nox0", "vsrc", "vsrprc", "", ""],
    parts: &["sub_vsx0", "sub_vsx1"],
    loads: ["{new} = LD {offset}, {at}", "{new} = LXV 0, {at}", "{new} = LXVP 0, {at}", "", ""],
    stores: ["STD {old}, 0, {at}", "STXV {old}, 0, {at}", "STXVP {old}, 0, {at}", "", ""],
    lane_loads: [""; 5],
    constants: ["{new} = LI8 {k}", "{new} = XXLXORz"],
    sums: ["{new} = ADD8 {old}, {int}", "{new} = XXLXOR {vec}, {vec}"],
    updates: ["{new} = RLDIMI {old}, {int}, 8, 0", "{new} = XXPERM {vec}, {old}, {vec}"],
    narrow: [&[], &["{t0}:vsfrc = COPY {vec}.sub_64\n{new} = XXPERMDIs {t0}, 0"]],
    early_clobbers: &["early-clobber {new} = XXLANDC {vec}, {any}"],
    widest_in_bundle: 2,
    ties_bundles: false,
    advance: "{new} = ADDI8 {old}, {offset}",
    argument: "$x3",
    call: "$x3 = COPY {int}\nBL8_NOTOC &g, csr_ppc64_r2_altivec, implicit-def dead $lr8, implicit $rm, implicit $x3",
    branch: "{t0}:crrc = CMPLDI {old}, 0\nBCC 76, {t0}, {block}",
    jump: "B {block}",
    end: "BLR8 implicit $lr8, implicit $rm",
    fields: "",
};

static SYSTEMZ: Dialect = Dialect {
    name: "systemz",
    flags: "-mtriple=s390x-linux-gnu -mcpu=z13",
    choices: &[ALLOCATORS, LANES_OFF],
    classes: ["addr64bit", "gr64bit", "gr128bit", "", ""],
    parts: &["subreg_l64", "subreg_h64"],
    loads: ["{new} = LG {at}, {k}, $noreg", "{new} = LG {at}, 0, $noreg", "{new} = L128 {at}, 0, $noreg", "", ""],
    stores: ["STG {old}, {at}, 0, $noreg", "STG {old}, {at}, 0, $noreg", "ST128 {old}, {at}, 0, $noreg", "", ""],
    lane_loads: [""; 5],
    constants: ["{new} = LGHI {k}", "{new} = LGHI {k}"],
    sums: ["{new} = AGRK {old}, {int}, implicit-def dead $cc", "{new} = XGRK {vec}, {vec}, implicit-def dead $cc"],
    updates: ["{new} = MGHI {old}, {k}", "{new} = MSGR {old}, {vec}"],
    narrow: [
        &[],
        &[
            "{t0}:gr32bit = COPY {vec}.subreg_l32\n{new} = INSERT_SUBREG {old}, {t0}, %subreg.subreg_l32",
            "{t0}:gr32bit = COPY {vec}.subreg_l32\n{new} = LLGFR {t0}",
        ],
    ],
    early_clobbers: &["early-clobber {new} = SGRK {vec}, {any}, implicit-def dead $cc"],
    widest_in_bundle: 1,
    ties_bundles: false,
    advance: "{new} = LA {old}, {offset}, $noreg",
    argument: "$r2d",
    call: "$r2d = COPY {int}\nCallBRASL &g, $r2d, csr_systemz_elf, implicit-def dead $r14d, implicit-def dead $cc, implicit $fpc",
    branch: "CGHI {old}, 0, implicit-def $cc\nBRC 14, 4, {block}, implicit $cc",
    jump: "J {block}",
    end: "Return",
    fields: "",
};
