//! Which operands may be renamed, and to what.

use fixedbitset::FixedBitSet;
use lanescope_machine::{Bug, Machine, Move, Named};
use lanescope_mir::{Function, Inst, InstId, RegFlags, RegOperand};
use lanescope_target::{Class, Opcode, OpcodeFlags, PhysReg};

pub struct Rules<'a> {
    pub machine: &'a Machine,
    /// The units that some instruction of the function writes.
    written: FixedBitSet,
}

impl<'a> Rules<'a> {
    pub fn new(function: &Function, machine: &'a Machine) -> Self {
        let defs = function.all_insts().flat_map(|id| function[id].defs()).filter_map(|def| def.reg.phys());
        Self { machine, written: defs.flat_map(|reg| machine.target.units(reg)).map(usize::from).collect() }
    }

    /// What `id` copies, if it stands alone and its two registers are apart.
    pub fn copy(&self, function: &Function, id: InstId) -> Option<Move> {
        let copy = self.machine.as_move(&function[id])?;
        (!function.is_bundled(id) && !self.machine.target.overlap(copy.to, copy.from)).then_some(copy)
    }

    /// What `id` copies, if it is a move of the target's from a register to itself that says nothing else. Such a
    /// move goes only in the releases after LLVM 22, which also coalesce `SUBREG_TO_REG`.
    pub fn self_move(&self, function: &Function, id: InstId) -> Option<Move> {
        let (inst, copy) = (&function[id], self.machine.as_move(&function[id])?);
        let is_plain = self.machine.coalesces_subreg_to_reg
            && !inst.is_copy()
            && !function.is_bundled(id)
            && !inst.regs().any(RegOperand::is_implicit);
        (is_plain && copy.to == copy.from && inst.reg(copy.form.source).reads() && !self.involves_reserved(copy))
            .then_some(copy)
    }

    /// Whether `reg` reads the same throughout the function.
    pub fn is_constant(&self, reg: PhysReg) -> bool {
        let target = &self.machine.target;
        target.is_constant(reg)
            || target.units(reg).all(|unit| self.machine.is_reserved_unit(unit) && !self.written.contains(unit.index()))
    }

    /// A reserved register may not keep what is written to it, or may change by itself.
    pub fn involves_reserved(&self, copy: Move) -> bool {
        self.machine.is_reserved(copy.to) || self.machine.is_reserved(copy.from)
    }

    /// Whether the copy `id` is also the def that some read of another register relies on. The rewriter has a copy to
    /// one member of a tuple define the whole tuple, or else the undefined members that are live out.
    pub fn defines_other_register(&self, function: &Function, id: InstId, copy: Move) -> bool {
        let (machine, target, inst) = (self.machine, &self.machine.target, &function[id]);
        let is_needed = |reg: PhysReg| {
            if target.overlap(reg, copy.to) {
                !inst.access(reg).reads && self.is_rest_read_alone(function, id, reg, copy.to)
            } else {
                !target.is_artificial(reg) && !machine.is_reserved(reg)
            }
        };
        let mut live_defs = inst.defs().filter(|def| def.is_implicit() && !def.is_dead());
        live_defs.any(|def| def.reg.phys().is_some_and(is_needed)) && !machine.replays(Bug::DropCopyWithImplicitDef)
    }

    /// Whether something later in the block reads what `id` leaves in `whole`, and none of its `part` with it.
    fn is_rest_read_alone(&self, function: &Function, id: InstId, whole: PhysReg, part: PhysReg) -> bool {
        let target = &self.machine.target;
        let mut rest: Vec<_> = target.sub_regs(whole).iter().map(|&(_, other)| other).collect();
        rest.retain(|&other| !target.overlap(other, part) && !target.is_artificial(other));
        for inst in function.following(id).map(|id| &function[id]).filter(|inst| !inst.is_debug()) {
            if rest.is_empty() {
                break;
            }
            let reads = |reg| inst.uses().any(|source| source.reads() && source.is(reg));
            let reads_tuple = inst.uses().any(|source| source.is_implicit() && self.touches(source, part));
            if !reads_tuple && rest.iter().any(|&other| reads(other)) {
                return true;
            }
            rest.retain(|&other| !inst.defs().any(|def| self.touches(def, other)));
        }
        false
    }

    /// Whether nothing but its class decides which register `operand` of `inst` may name.
    pub fn is_free(&self, inst: &Inst, operand: &RegOperand) -> bool {
        // An implicit read may be an unspoken tie, as between AMDGPU's indexed moves and their tuple.
        let shadows =
            |other: &RegOperand| other.is_implicit() && operand.reg.phys().is_some_and(|reg| self.touches(other, reg));
        is_renamable(inst, operand) && !operand.is_implicit() && operand.tied.is_none() && !inst.uses().any(shadows)
    }

    pub fn touches(&self, operand: &RegOperand, reg: PhysReg) -> bool {
        operand.reg.phys().is_some_and(|own| self.machine.target.overlap(own, reg))
    }

    /// Whether the class of the operand at `index` has `reg`; nothing if the operand has no class.
    pub fn class_admits(&self, inst: &Inst, index: usize, reg: PhysReg) -> Option<bool> {
        let target = &self.machine.target;
        let of_address = || {
            inst.asm_group_of(index).filter(|group| group.is_memory())?;
            Some(target.class_named(self.machine.hooks.pointer_class(target)?))
        };
        inst.operand_class(target, index).or_else(of_address).map(|class| target.members(class).contains(reg))
    }

    /// Whether `inst` can still be encoded with `reg` in place of the register at `index`.
    pub fn can_encode_with(&self, inst: &Inst, index: usize, reg: PhysReg) -> bool {
        let mut changed = inst.clone();
        changed.reg_mut(index).reg = reg.into();
        self.machine.hooks.can_encode(&self.machine.target, &changed) || self.machine.replays(Bug::ForwardHighBytes)
    }

    /// Whether a copy to `to` may read the source of `earlier`, without becoming a dearer kind of copy.
    pub fn may_copy_directly(&self, to: PhysReg, earlier: Move) -> bool {
        let is_dear = |class| self.machine.target.class(class).expensive_to_copy;
        let mut shared = self.classes_with(to, earlier.from).peekable();
        shared.peek().is_some() && (!shared.any(is_dear) || self.classes_with(earlier.to, earlier.from).any(is_dear))
    }

    fn classes_with(&self, a: PhysReg, b: PhysReg) -> impl Iterator<Item = Class> {
        let target = &self.machine.target;
        target
            .all_classes()
            .filter(move |&class| target.members(class).contains(a) && target.members(class).contains(b))
    }

    /// If the move `id` clears the bits above its destination, a register through which they are read.
    pub fn reader_of_zeroes(&self, function: &Function, id: InstId, copy: Move) -> Option<PhysReg> {
        if !copy.form.zero_extends || self.machine.replays(Bug::DropZeroingMoves) {
            return None;
        }
        let target = &self.machine.target;
        // Looking for the reader does the job of the super-register defs, so it goes when they do.
        let is_blind =
            self.machine.replays(Bug::NoSuperregDefs) && self.machine.hooks.widest_written(function, copy.to).is_some();
        let is_wider = |&reg: &PhysReg| reg != copy.to && target.includes(reg, copy.to) && !is_blind;
        for inst in function.following(id).map(|id| &function[id]).filter(|inst| !inst.is_debug()) {
            if inst.opcode() == Opcode::SUBREG_TO_REG && inst.reg_at(2).is_some_and(|low| low.is(copy.to)) {
                return inst.reg(0).reg.phys();
            }
            let read =
                inst.uses().filter(|operand| operand.reads()).filter_map(|operand| operand.reg.phys()).find(is_wider);
            let mut written = inst.defs().filter_map(|def| def.reg.phys());
            if read.is_some() || written.any(|reg| target.includes(reg, copy.to)) {
                return read;
            }
        }
        let successors = function[function.block_of(id)].successors();
        successors.flat_map(|to| &function[to].live_ins).map(|&(reg, _)| reg).find(is_wider)
    }
}

/// The flag counts for nothing on an opcode whose registers have constraints that their classes do not express.
pub fn is_renamable(inst: &Inst, operand: &RegOperand) -> bool {
    let constraints =
        if operand.is_def() { OpcodeFlags::EXTRA_DEF_CONSTRAINTS } else { OpcodeFlags::EXTRA_SOURCE_CONSTRAINTS };
    operand.flags.contains(RegFlags::RENAMABLE) && !inst.has(constraints)
}
