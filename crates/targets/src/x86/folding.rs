//! The reloads and stores that X86 folds into instructions. Matches `X86InstrInfo::foldMemoryOperandImpl`.
//!
//! The pack has each opcode's memory forms, those reached by commuting included. What depends on the function is here.

use lanescope_machine::Named;
use lanescope_machine::hooks::{Fold, MemoryFolding};
use lanescope_mir::{Function, Inst, InstFlags, InstId, Operand, Reg, RegFlags, RegOperand, StackRef, SymbolKind};
use lanescope_target::{FoldForm, FoldedOperand, Opcode, Target};

use super::X86;

/// Base, scale, index, displacement and segment.
type Address = [Operand; 5];
const DISPLACEMENT: usize = 3;

/// The memory that is to be folded.
struct Memory {
    address: Address,
    /// Of a slot. A load is as wide as its register.
    size: Option<u64>,
    alignment: u64,
    /// The width of an element that is broadcast, or 0.
    broadcast_bits: u8,
    /// The width of a scalar that fills only part of its register, or 0.
    scalar_bits: u8,
}

impl MemoryFolding for X86 {
    fn folds_subregisters(&self) -> bool {
        true
    }

    fn fold_slot(&self, function: &mut Function, fold: Fold, slot: StackRef) -> Option<Vec<Inst>> {
        let (inst, target) = (&function[fold.id], &function.target);
        for operand in fold.operands.iter().map(|&position| inst.reg(position)).filter(|operand| operand.sub.is_part())
        {
            let part = &target.sub_reg_names[operand.sub];
            // This is how a 64-bit register is cleared.
            let clears_all = part == "sub_32bit" && target.name_of(inst) == "MOV32r0";
            if !clears_all && (operand.is_def() || part == "sub_8bit_hi") {
                return None;
            }
        }
        let object = &function.frame[slot];
        let mut alignment = object.alignment;
        if alignment > target.variant().stack_alignment && !fold.machine.realigns_stack(function) {
            alignment = target.variant().stack_alignment;
        }
        let address = address(Operand::Stack(slot), Operand::Imm(0));
        fuse(function, fold, &Memory { address, size: Some(object.size), alignment, broadcast_bits: 0, scalar_bits: 0 })
    }

    fn fold_load(&self, function: &mut Function, fold: Fold, load: InstId) -> Option<Vec<Inst>> {
        let target = function.target.clone();
        let (inst, source) = (&function[fold.id], &function[load]);
        if fold.operands.iter().any(|&position| inst.reg(position).sub.is_part()) || source.reg_at(0)?.sub.is_part() {
            return None;
        }
        let name = target.name_of(source);
        let register_bits = target.bits(function.class(source.reg(0).reg.virt()?));
        let scalar_bits = scalar_bits(name).filter(|&bits| u32::from(bits) < register_bits).unwrap_or(0);
        if let Some((_, slot)) = fold.machine.slot_load(source) {
            let takes_scalar = |(_, form): (Opcode, &FoldForm)| form.scalar_bits & scalar_bits != 0;
            if scalar_bits != 0 && !target.folds(inst.opcode()).any(takes_scalar) {
                return None;
            }
            return self.fold_slot(function, fold, slot);
        }
        if stalls_whatever_is_folded(function, inst) {
            return None;
        }
        let (address, alignment) = match (constant(name), &source.memory[..]) {
            (Some((value, bytes)), _) => (constant_address(function, fold, &value, bytes)?, bytes),
            (None, [access]) => {
                let explicit = &source.operands[..target.opcode(source.opcode()).operands.len()];
                (explicit.last_chunk::<5>()?.clone(), access.alignment())
            }
            (None, _) => return None,
        };
        // The linker rewrites the instructions that have these relocations, and knows only some.
        let reader = target.name_of(&function[fold.id]);
        let relocation = target_flags(&address[DISPLACEMENT]);
        if (relocation == "x86-gottpoff" && reader != "ADD64rr")
            || (relocation == "x86-gotpcrel" && reader.ends_with("_ND"))
        {
            return None;
        }
        let broadcast_bits = broadcast_bits(name)?;
        fuse(function, fold, &Memory { address, size: None, alignment, broadcast_bits, scalar_bits })
    }

    fn slot_address(&self, slot: StackRef) -> Option<Vec<Operand>> {
        Some(address(Operand::Stack(slot), Operand::Imm(0)).into())
    }
}

fn address(base: Operand, displacement: Operand) -> Address {
    let none = || RegOperand::read(Reg::None).into();
    [base, Operand::Imm(1), none(), displacement, none()]
}

fn target_flags(operand: &Operand) -> &str {
    if let Operand::Flagged(flagged) = operand { &flagged.0 } else { "" }
}

/// How much a scalar load reads.
fn scalar_bits(load: &str) -> Option<u8> {
    match load.trim_start_matches('V').trim_end_matches("_alt") {
        "MOVSHZrm" => Some(16),
        "MOVSSrm" | "MOVSSZrm" => Some(32),
        "MOVSDrm" | "MOVSDZrm" => Some(64),
        _ => None,
    }
}

/// The width of the element that an AVX-512 load broadcasts, or 0 for other loads. Nothing where no instruction can do so.
fn broadcast_bits(load: &str) -> Option<u8> {
    let element = ["Zrm", "Z128rm", "Z256rm"].iter().find_map(|suffix| load.strip_suffix(suffix));
    match element.unwrap_or_default() {
        "VPBROADCASTB" | "VBROADCASTF32X2" | "VBROADCASTI32X2" => None,
        "VPBROADCASTW" => Some(16),
        "VPBROADCASTD" | "VBROADCASTSS" => Some(32),
        "VPBROADCASTQ" | "VBROADCASTSD" => Some(64),
        _ => Some(0),
    }
}

/// The value that an idiom for all zeroes or all ones makes, as the IR spells it, and its size.
fn constant(idiom: &str) -> Option<(String, u64)> {
    let vector = |bytes: u64| {
        let elements = if idiom.ends_with("ONES") { "splat (i32 -1)" } else { "zeroinitializer" };
        Some((format!("<{} x i32> {elements}", bytes / 4), bytes))
    };
    match idiom.trim_start_matches("AVX512_") {
        "FsFLD0SH" => Some(("half 0xH0000".to_owned(), 2)),
        "FsFLD0SS" => Some(("float 0.000000e+00".to_owned(), 4)),
        "FsFLD0SD" => Some(("double 0.000000e+00".to_owned(), 8)),
        "FsFLD0F128" => Some((format!("fp128 0xL{:032}", 0), 16)),
        "MMX_SET0" => vector(8),
        "V_SET0" | "V_SETALLONES" | "128_SET0" | "128_SETALLONES" => vector(16),
        "AVX_SET0" | "AVX1_SETALLONES" | "AVX2_SETALLONES" | "256_SET0" | "256_SETALLONES" => vector(32),
        "512_SET0" | "512_SETALLONES" => vector(64),
        _ => None,
    }
}

/// Adds the constant to the pool, unless the code could not address it without another register.
fn constant_address(function: &mut Function, fold: Fold, value: &str, bytes: u64) -> Option<Address> {
    let (target, options) = (&fold.machine.target, &fold.machine.options);
    let is_64_bit = target.has_feature("64bit-mode");
    let is_position_independent = options.flag("relocation-model") == Some("pic");
    if options.flag("code-model") == Some("large") || (!is_64_bit && is_position_independent) {
        return None;
    }
    let base = if is_64_bit { target.reg_named("rip").into() } else { Reg::None };
    let entry = format!("%const.{}", function.add_constant(value, Some(bytes)));
    Some(address(RegOperand::read(base).into(), Operand::symbol(SymbolKind::ConstantPool, &entry)))
}

/// Whether the opcode has memory forms, and all of them are kept for code that is optimized for size.
fn stalls_whatever_is_folded(function: &Function, inst: &Inst) -> bool {
    let mut forms = function.target.folds(inst.opcode()).peekable();
    forms.peek().is_some() && forms.all(|(_, form)| !suits_function(function, inst, form))
}

/// A memory form that updates only part of its result has to wait for the register's old value.
fn suits_function(function: &Function, inst: &Inst, form: &FoldForm) -> bool {
    let (ir, target) = (&function.header.ir, &function.target);
    let feature = form.stalls_with.map(|feature| &target.feature_names[feature]);
    let is_slow = feature.is_some_and(|feature| target.is_tuned_with(ir.attribute("tune-cpu"), feature));
    if ir.optimizes_for_size() {
        return form.for_size && !(is_slow && feature == Some("slow-two-mem-ops") && !ir.has_keyword("minsize"));
    }
    let is_undefined = |source: &RegOperand| {
        let definition = source.reg.virt().and_then(|vreg| function.only_def(vreg));
        source.is_undef() || definition.is_some_and(|id| function[id].is_implicit_def())
    };
    form.for_speed && !is_slow && !(form.stalls_on_undef && inst.reg_at(1).is_some_and(is_undefined))
}

fn fits(form: &FoldForm, operands: &[usize], memory: &Memory) -> bool {
    let among = |sum: u8, bytes: u64| sum & 1 << bytes.clamp(1, 64).ilog2() != 0;
    let is_asked = if form.is_pair { operands == [0, 1] } else { operands == [form.operand] };
    is_asked
        && form.broadcast_bits == memory.broadcast_bits
        && form.scalar_bits & memory.scalar_bits == memory.scalar_bits
        && among(form.alignments, memory.alignment)
        && memory.size.is_none_or(|size| among(form.sizes, size))
}

fn fuse(function: &mut Function, fold: Fold, memory: &Memory) -> Option<Vec<Inst>> {
    let (inst, target) = (&function[fold.id], &fold.machine.target);
    let is_checked_call = inst.is_call() && inst.annotations.iter().any(|note| note.keyword == "cfi-type");
    if is_checked_call || inst.operands.iter().any(|operand| target_flags(operand) == "x86-got-absolute-address") {
        return None;
    }
    let mut forms = target.folds(inst.opcode());
    let mut folded = forms.find_map(|(opcode, form)| {
        let applies = fits(form, fold.operands, memory) && suits_function(function, inst, form);
        if applies { arrange(target, inst, opcode, form, &memory.address) } else { None }
    })?;
    folded.flags = inst.flags & InstFlags::NO_FP_EXCEPT;
    let folded = folded.located_at(inst);
    for (position, operand) in folded.indexed_regs() {
        if let Some((vreg, class)) = operand.reg.virt().zip(target.operand_class(folded.opcode(), position)) {
            function.constrain(vreg, class);
        }
    }
    Some(vec![folded])
}

/// Nothing if the form is not for this instruction's immediate.
fn arrange(target: &Target, inst: &Inst, opcode: Opcode, form: &FoldForm, address: &Address) -> Option<Inst> {
    let described = target.opcode(inst.opcode()).operands.len();
    let mut old = inst.operands.clone();
    if let Some(table) = target.folded_immediates(form) {
        let immediate = old.get_mut(described.checked_sub(1)?)?;
        *immediate = Operand::Imm((*table.get(usize::from(immediate.imm()? as u8))?)?.into());
    }
    let mut operands = Vec::new();
    for &source in &form.operands {
        match source {
            FoldedOperand::Kept(position) => operands.push(old.get(position)?.clone()),
            FoldedOperand::Zero => operands.push(Operand::Imm(0)),
            FoldedOperand::Rest => operands.extend(old.iter().skip(described).cloned()),
            FoldedOperand::Address(further) => {
                let mut address = address.clone();
                address[DISPLACEMENT].add_offset(further);
                operands.extend(address);
            }
        }
    }
    for operand in operands.iter_mut().filter_map(Operand::reg_mut) {
        operand.tied = None;
        operand.flags -= RegFlags::EARLY_CLOBBER;
    }
    Some(Inst::new(target, opcode, operands))
}
