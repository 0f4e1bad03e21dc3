//! Machine instructions.

use std::sync::Arc;

use lanescope_target::{Opcode, OpcodeFlags, Pack, SubReg};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use crate::{Frame, MemoryOperand, Operand, Reg, RegFlags, RegMask, RegOperand};

/// An instruction's identity. It survives edits and passes, and is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstId(u32);
cranelift_entity::entity_impl!(InstId);

// With its reference count it fills two cache lines, and in this order the first has what every pass looks at.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Inst {
    opcode: Opcode,
    pub flags: InstFlags,
    /// A copy of the descriptor's flags, so that asking about an instruction needs no pack.
    properties: OpcodeFlags,
    /// Explicit defs, other explicit operands, then implicit registers.
    pub operands: Operands,
    pub annotations: ThinVec<Annotation>,
    pub memory: ThinVec<MemoryOperand>,
}

/// Most instructions have few enough operands to hold them in place.
pub type Operands = SmallVec<[Operand; 5]>;

/// Something said after the operands, such as `debug-location !7`.
#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    pub keyword: &'static str,
    pub value: Arc<str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InstFlags(u32);

impl InstFlags {
    /// The word for each bit, in the order in which they are printed.
    pub(crate) const WORDS: [&str; 22] = [
        "frame-setup",
        "frame-destroy",
        "nnan",
        "ninf",
        "nsz",
        "arcp",
        "contract",
        "afn",
        "reassoc",
        "nuw",
        "nsw",
        "exact",
        "nofpexcept",
        "nomerge",
        "unpredictable",
        "noconvergent",
        "nneg",
        "disjoint",
        "nusw",
        "samesign",
        "inbounds",
        "lr-split",
    ];
}

bitflags::bitflags! {
    impl InstFlags: u32 {
        /// `frame-setup` and `frame-destroy`.
        const FRAME_CODE = 0b11;
        const NO_FP_EXCEPT = 1 << 12;
        const NO_MERGE = 1 << 13;
        /// `lr-split`, which only releases after LLVM 22 know.
        const LIVE_RANGE_SPLIT = 1 << 21;
        /// In one bundle with the instruction before it.
        const BUNDLED = 1 << 31;
        const _ = !0;
    }
}

/// What an instruction does to one virtual register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub reads: bool,
    pub writes: bool,
}

impl Inst {
    /// An instruction with exactly these operands, tied and marked early-clobber as its descriptor says.
    pub fn new(pack: &Pack, opcode: Opcode, operands: impl IntoIterator<Item = Operand>) -> Self {
        Self::with_operands(pack, opcode, operands.into_iter().collect())
    }

    pub(crate) fn with_operands(pack: &Pack, opcode: Opcode, operands: Operands) -> Self {
        let info = pack.opcode(opcode);
        let mut inst = Self {
            opcode,
            properties: info.flags,
            flags: InstFlags::empty(),
            operands,
            annotations: ThinVec::new(),
            memory: ThinVec::new(),
        };
        for (index, expected) in info.operands.iter().enumerate() {
            let Some(Operand::Reg(operand)) = inst.operands.get_mut(index) else { continue };
            if operand.is_implicit() {
                break;
            }
            if expected.early_clobber && operand.is_def() {
                operand.flags |= RegFlags::EARLY_CLOBBER;
            }
            if let (true, Some(def)) = (operand.is_use(), expected.tied_to)
                && inst.reg_at(def).is_some_and(RegOperand::is_def)
            {
                inst.tie(def, index);
            }
        }
        inst
    }

    /// Like [`Inst::new`], with the descriptor's implicit operands added.
    pub fn complete(pack: &Pack, opcode: Opcode, operands: impl IntoIterator<Item = Operand>) -> Self {
        let info = pack.opcode(opcode);
        let implicit = (info.implicit_defs.iter().map(|&reg| RegOperand::write(reg)))
            .chain(info.implicit_uses.iter().map(|&reg| RegOperand::read(reg)));
        Self::new(pack, opcode, operands.into_iter().chain(implicit.map(|reg| reg.with(RegFlags::IMPLICIT).into())))
    }

    pub fn copy(pack: &Pack, to: RegOperand, from: RegOperand) -> Self {
        Self::new(pack, Opcode::COPY, [to.into(), from.into()])
    }

    pub fn implicit_def(pack: &Pack, reg: impl Into<Reg>) -> Self {
        Self::new(pack, Opcode::IMPLICIT_DEF, [RegOperand::write(reg).into()])
    }

    /// This instruction at the source location of `other`.
    pub fn located_at(mut self, other: &Inst) -> Self {
        self.annotations.retain(|note| note.keyword != "debug-location");
        self.annotations.extend(other.annotations.iter().filter(|note| note.keyword == "debug-location").cloned());
        self
    }

    /// A second instance, without the number by which debug instructions refer to the first.
    pub fn duplicate(&self) -> Self {
        let mut twin = self.clone();
        twin.annotations.retain(|note| note.keyword != "debug-instr-number");
        twin.flags.remove(InstFlags::BUNDLED);
        twin
    }

    pub fn opcode(&self) -> Opcode {
        self.opcode
    }

    pub fn set_opcode(&mut self, pack: &Pack, opcode: Opcode) {
        self.opcode = opcode;
        self.properties = pack.opcode(opcode).flags;
    }

    /// Whether the opcode has any of these properties.
    pub fn has(&self, properties: OpcodeFlags) -> bool {
        self.properties.intersects(properties)
    }

    pub fn regs(&self) -> impl DoubleEndedIterator<Item = &RegOperand> + Clone {
        self.operands.iter().filter_map(Operand::reg)
    }

    pub fn regs_mut(&mut self) -> impl Iterator<Item = &mut RegOperand> {
        self.operands.iter_mut().filter_map(Operand::reg_mut)
    }

    pub fn indexed_regs(&self) -> impl DoubleEndedIterator<Item = (usize, &RegOperand)> + Clone {
        self.operands.iter().enumerate().filter_map(|(index, operand)| Some((index, operand.reg()?)))
    }

    pub fn defs(&self) -> impl Iterator<Item = &RegOperand> + Clone {
        self.regs().filter(|operand| operand.is_def())
    }

    pub fn uses(&self) -> impl Iterator<Item = &RegOperand> + Clone {
        self.regs().filter(|operand| operand.is_use())
    }

    pub fn masks(&self) -> impl Iterator<Item = &RegMask> {
        self.operands.iter().filter_map(Operand::mask)
    }

    pub fn reg_at(&self, index: usize) -> Option<&RegOperand> {
        self.operands.get(index)?.reg()
    }

    pub fn imm_at(&self, index: usize) -> Option<i64> {
        self.operands.get(index)?.imm()
    }

    /// The operand at a position where the verifier has seen a register.
    pub fn reg(&self, index: usize) -> &RegOperand {
        self.reg_at(index).expect("a verified instruction has a register here")
    }

    pub fn reg_mut(&mut self, index: usize) -> &mut RegOperand {
        self.operands[index].reg_mut().expect("a verified instruction has a register here")
    }

    /// The operand at a position where the verifier has seen a subregister index.
    pub fn sub_reg_index(&self, index: usize) -> SubReg {
        SubReg(self.imm_at(index).expect("a verified instruction has a subregister index here") as u16)
    }

    /// Whether the immediate at `index` is a subregister index, spelt `%subreg.NAME`.
    pub fn is_sub_reg_index(&self, index: usize) -> bool {
        match self.opcode {
            Opcode::EXTRACT_SUBREG => index == 2,
            Opcode::INSERT_SUBREG | Opcode::SUBREG_TO_REG => index == 3,
            Opcode::REG_SEQUENCE => index > 1 && index.is_multiple_of(2),
            _ => false,
        }
    }

    pub fn explicit_operand_count(&self) -> usize {
        self.operands.iter().take_while(|operand| !operand.reg().is_some_and(RegOperand::is_implicit)).count()
    }

    pub fn tie(&mut self, def: usize, source: usize) {
        self.reg_mut(def).tied = Some(source as u16);
        self.reg_mut(source).tied = Some(def as u16);
    }

    pub fn untie(&mut self, index: usize) {
        if let Some(partner) = self.operands[index].reg_mut().and_then(|operand| operand.tied.take()) {
            self.reg_mut(partner.into()).tied = None;
        }
    }

    /// The operand at the other end of the tie.
    pub fn tied_to(&self, operand: &RegOperand) -> Option<&RegOperand> {
        self.reg_at(operand.tied?.into())
    }

    /// Inserts an operand, keeping the ties between the others.
    pub fn insert_operand(&mut self, index: usize, operand: Operand) {
        for partner in self.regs_mut().filter_map(|operand| operand.tied.as_mut()) {
            *partner = partner.saturating_add(u16::from(usize::from(*partner) >= index));
        }
        self.operands.insert(index, operand);
    }

    /// Removes an operand, keeping the other ties.
    pub fn remove_operand(&mut self, index: usize) -> Operand {
        self.untie(index);
        for partner in self.regs_mut().filter_map(|operand| operand.tied.as_mut()) {
            *partner -= u16::from(usize::from(*partner) > index);
        }
        self.operands.remove(index)
    }

    pub fn access(&self, reg: impl Into<Reg>) -> Access {
        let reg = reg.into();
        let (mut used, mut updated, mut replaced) = (false, false, false);
        for operand in self.regs().filter(|operand| operand.reg == reg) {
            match (operand.is_def(), operand.sub.is_part() && !operand.is_undef()) {
                (false, _) => used |= !operand.is_undef(),
                (true, true) => updated = true,
                (true, false) => replaced = true,
            }
        }
        Access { reads: used || (updated && !replaced), writes: updated || replaced }
    }

    /// Sets or clears `flags` on the operands that pass `test`.
    pub fn set_flags(&mut self, flags: RegFlags, on: bool, test: impl Fn(&RegOperand) -> bool) {
        self.regs_mut().filter(|operand| test(operand)).for_each(|operand| operand.flags.set(flags, on));
    }

    pub fn is_copy(&self) -> bool {
        self.opcode == Opcode::COPY
    }

    pub fn is_full_copy(&self) -> bool {
        self.is_copy() && self.reg(0).sub.is_whole() && self.reg(1).sub.is_whole()
    }

    /// A `COPY` or a `SUBREG_TO_REG`.
    pub fn is_copy_like(&self) -> bool {
        // LLVM's verifier lets a SUBREG_TO_REG through that has no register to take.
        self.is_copy() || (self.opcode == Opcode::SUBREG_TO_REG && self.reg_at(2).is_some())
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.opcode, Opcode::PHI | Opcode::G_PHI)
    }

    pub fn is_implicit_def(&self) -> bool {
        self.opcode == Opcode::IMPLICIT_DEF
    }

    pub fn is_inline_asm(&self) -> bool {
        matches!(self.opcode, Opcode::INLINEASM | Opcode::INLINEASM_BR)
    }

    pub fn is_label(&self) -> bool {
        matches!(self.opcode, Opcode::EH_LABEL | Opcode::GC_LABEL | Opcode::ANNOTATION_LABEL)
    }

    /// A label or a CFI directive: it marks an address.
    pub fn is_position(&self) -> bool {
        self.is_label() || self.opcode == Opcode::CFI_INSTRUCTION
    }

    /// An instruction that must have no effect on the code: it has no slot index, and its operands are not uses.
    pub fn is_debug(&self) -> bool {
        (Opcode::DBG_VALUE..=Opcode::DBG_LABEL).contains(&self.opcode) || self.opcode == Opcode::PSEUDO_PROBE
    }

    pub fn is_bundled_with_previous(&self) -> bool {
        self.flags.contains(InstFlags::BUNDLED)
    }

    pub fn is_terminator(&self) -> bool {
        self.has(OpcodeFlags::TERMINATOR)
    }

    pub fn is_call(&self) -> bool {
        self.has(OpcodeFlags::CALL)
    }

    pub fn may_load(&self) -> bool {
        self.has(OpcodeFlags::MAY_LOAD) || self.asm_may_load()
    }

    pub fn may_store(&self) -> bool {
        self.has(OpcodeFlags::MAY_STORE) || self.asm_may_store()
    }

    pub fn has_side_effects(&self) -> bool {
        self.has(OpcodeFlags::SIDE_EFFECTS) || self.asm_has_side_effects()
    }

    pub fn may_raise_fp_exception(&self) -> bool {
        self.has(OpcodeFlags::MAY_RAISE_FP_EXCEPTION) && !self.flags.contains(InstFlags::NO_FP_EXCEPT)
    }

    /// Whether this loads the same value wherever in the function it stands.
    pub fn is_constant_load(&self, frame: &Frame) -> bool {
        self.may_load() && !self.memory.is_empty() && self.memory.iter().all(|access| access.is_constant_load(frame))
    }

    /// Whether only its register results matter, so that it may go when they are unused.
    pub fn is_removable(&self) -> bool {
        let ordered_load = self.may_load() && (self.memory.is_empty() || self.memory.iter().any(|m| m.is_ordered()));
        let fixed = self.is_call() || self.is_phi() || self.is_position() || self.is_debug() || self.is_terminator();
        !(fixed || ordered_load || self.may_store() || self.may_raise_fp_exception() || self.has_side_effects())
    }

    /// Whether it can also cross stores.
    pub fn is_movable(&self, frame: &Frame) -> bool {
        self.is_removable() && (!self.may_load() || self.is_constant_load(frame))
    }

    pub fn all_defs_are_dead(&self) -> bool {
        self.defs().all(RegOperand::is_dead)
    }
}
