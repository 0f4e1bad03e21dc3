//! What the two functions of a step have in common.

use std::cell::RefCell;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use lanescope_machine::Machine;
use lanescope_machine::semantics::VectorLength;
use lanescope_mir::{BlockId, Function, Inst, InstFlags, Operand, Reg, StackRef};
use lanescope_target::{Opcode, PhysReg, SubReg};
use rustc_hash::FxHashSet;

use super::signature::ObjectNames;
use super::spill_code::SpillCode;
use super::{Geometry, Location, Signature, Signatures, Span};

pub struct Decoder<'a> {
    pub machine: &'a Machine,
    pub geometry: &'a Geometry,
    /// Whether sums are put in a normal form, and plain stores may change places.
    pub normalizes: bool,
    /// The register that holds the vector length if that changes, and the length at the entry if known.
    pub vector_length: Option<(PhysReg, Option<VectorLength>)>,
    /// The cells of the reserved registers, which no call or flag takes away.
    pub reserved: FixedBitSet,
    /// The reserved registers that either function writes. Each call and return depends on them.
    pub written_reserved: Vec<PhysReg>,
    /// Once the function has its prologue, the callee-saved registers that either function writes.
    pub restored: Vec<PhysReg>,
    pub stack_pointer: Option<PhysReg>,
    /// The early-clobber results that overlap a source already before the step, which is then not to blame.
    pub overlapping_results: FxHashSet<(Opcode, Reg)>,
    /// Whether the step gave registers to all the virtual ones.
    pub is_allocation: bool,
    pub is_big_endian: bool,
    pub(super) spill_code: RefCell<SpillCode>,
    /// The cells that hold a value in every block of the earlier function, whatever its live-ins say.
    always_live: FixedBitSet,
    signatures: RefCell<Signatures>,
}

/// Whether prologue insertion has been, though it may have found nothing to insert.
pub fn has_frame_layout(function: &Function) -> bool {
    function.frame.info.is_callee_saved_info_valid
        || function.frame.iter().any(|(_, object)| object.callee_saved_register.is_some())
        || function.all_insts().any(|id| function[id].flags.intersects(InstFlags::FRAME_CODE))
}

/// The physical registers that some instruction names as a result. With `explicit_only`, implicit ones do not count.
pub fn written_registers(function: &Function, explicit_only: bool) -> impl Iterator<Item = PhysReg> + use<> {
    let defs = function.all_insts().flat_map(|id| function[id].defs());
    let written = defs.filter(|def| !(explicit_only && def.is_implicit())).filter_map(|def| def.reg.phys());
    written.map(PhysReg::index).collect::<FixedBitSet>().into_ones().map(PhysReg::from)
}

impl<'a> Decoder<'a> {
    pub fn new(
        machine: &'a Machine,
        geometry: &'a Geometry,
        [before, after]: [&Function; 2],
        normalizes: bool,
    ) -> Self {
        let target = &machine.target;
        // A target may reserve the nameless upper parts of all its registers, only so that they are never allocated.
        let is_reserved = |&reg: &PhysReg| {
            machine.is_reserved(reg)
                && (!target.is_artificial(reg) || target.units(reg).all(|unit| machine.is_reserved_unit(unit)))
        };
        let reserved: FixedBitSet = target.all_registers().filter(is_reserved).map(PhysReg::index).collect();
        // A status register that an instruction writes in passing holds nothing that a caller relies on.
        let mut written_reserved: Vec<_> =
            written_registers(before, true).chain(written_registers(after, true)).collect();
        written_reserved.retain(|&reg| machine.is_reserved(reg) && !target.is_constant(reg));
        written_reserved.sort_unstable();
        written_reserved.dedup();

        let (mut always_live, mut restored) = (reserved.clone(), Vec::new());
        // AMDGPU places the saves of its scalars before it allocates the vectors, whose saves are still to come.
        if has_frame_layout(before) && !before.has_vregs() {
            let [old, new] = [before, after].map(|function| written_registers(function, false).collect::<Vec<_>>());
            for &reg in machine.callee_saved() {
                let is_among = |written: &[PhysReg]| written.iter().any(|&other| target.overlap(reg, other));
                if !is_among(&old) {
                    always_live.extend(geometry.physical(reg).spans.iter().filter_map(cell).map(PhysReg::index));
                }
                if is_among(&old) || is_among(&new) {
                    restored.push(reg);
                }
            }
        }
        Self {
            machine,
            geometry,
            normalizes,
            vector_length: machine.hooks.changing_vector_length(before),
            reserved,
            written_reserved,
            restored,
            stack_pointer: machine.hooks.stack_rules(target).map(|rules| rules.pointer),
            overlapping_results: overlapping_results(before),
            is_allocation: before.has_vregs() && !after.has_vregs(),
            is_big_endian: machine.hooks.is_big_endian(target),
            spill_code: RefCell::new(SpillCode::new(target.clone())),
            always_live,
            signatures: RefCell::default(),
        }
    }

    pub fn signature(&self, inst: &Inst, objects: &ObjectNames) -> Signature {
        self.signatures.borrow_mut().of(inst, objects)
    }

    pub fn operation(&self, name: &'static str, operands: &[Operand], objects: &ObjectNames) -> Signature {
        self.signatures.borrow_mut().of_operation(name, operands, objects)
    }

    /// Bit 0 of a slot is the least significant bit of a register that fills it.
    pub fn slot_span(&self, function: &Function, slot: StackRef, offset: i64, width: u32) -> Option<Span> {
        let in_bits = |bytes: u64| u32::try_from(bytes.checked_mul(8)?).ok().filter(|&bits| bits < 1 << 24);
        let mut start = in_bits(offset.try_into().ok()?)?;
        if self.is_big_endian {
            start = in_bits(function.frame.get(slot)?.size)?.checked_sub(start.checked_add(width)?)?;
        }
        Some(Span { location: Location::Slot(slot), start, width })
    }

    /// The cells that are live into `block`, and those above them.
    pub fn live_cells(&self, function: &Function, block: BlockId) -> [Rc<FixedBitSet>; 2] {
        let target = &self.machine.target;
        let (mut live, mut above) = (self.always_live.clone(), FixedBitSet::new());
        for &(reg, lanes) in &function[block].live_ins {
            let is_listed = |index: SubReg| index.is_whole() || target.lanes(index).overlaps(lanes);
            for part in self.geometry.physical(reg).spans.iter().filter_map(cell) {
                if target.index_of_part(reg, part).is_none_or(is_listed) {
                    live.grow_and_insert(part.index());
                }
            }
            // A member of a tuple that is not live at all takes its zeroes with it.
            for (index, part) in target.sub_regs(reg).iter().copied().chain([(SubReg::WHOLE, reg)]) {
                if is_listed(index) && self.machine.hooks.zeroing(target, part).is_some() {
                    above.extend(self.geometry.physical(part).above.iter().filter_map(cell).map(PhysReg::index));
                }
            }
        }
        [live, above].map(Rc::new)
    }

    pub fn is_reserved(&self, reg: Reg) -> bool {
        reg.phys().is_some_and(|reg| self.machine.is_reserved(reg))
    }
}

fn cell(span: &Span) -> Option<PhysReg> {
    if let Location::Cell(reg) = span.location { Some(reg) } else { None }
}

fn overlapping_results(function: &Function) -> FxHashSet<(Opcode, Reg)> {
    let mut found = FxHashSet::default();
    for inst in function.all_insts().map(|id| &function[id]) {
        for result in inst.defs().filter(|def| def.is_early_clobber()).filter_map(|def| def.reg.phys()) {
            let mut sources = inst.uses().filter(|source| source.reads() && source.tied.is_none());
            if sources.any(|source| source.reg.phys().is_some_and(|source| function.target.overlap(source, result))) {
                found.insert((inst.opcode(), result.into()));
            }
        }
    }
    found
}
