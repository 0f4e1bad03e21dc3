//! A machine function.
//!
//! Instructions change only through [`Function::edit`], [`Function::insert`], [`Function::remove`] and their like, which
//! keep the list of each virtual register's instructions exact. A clone shares the instructions that neither side has
//! edited.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use lanescope_target::{Class, LaneMask, PhysReg, SubReg, Target};
// It has no weak count, so an edit needs no atomic write to learn that nobody shares the instruction.
use triomphe::Arc as Shared;

use crate::layout::Layout;
use crate::mentions::{Mentioned, Mentions, SHORT};
use crate::operands_of::OperandsOf;
use crate::{
    Block, BlockId, Constant, Frame, FunctionFlags, Header, Inst, InstId, JumpTable, Position, Properties, Reg,
    RegFlags, RegOperand, Substitution, TargetInfo, VReg, VRegInfo, VRegKind, VRegName, Yaml,
};

#[derive(Clone, Debug)]
pub struct Function {
    pub target: Arc<Target>,
    pub header: Arc<Header>,
    pub properties: Properties,
    pub flags: FunctionFlags,
    /// Of the function's code, in bytes.
    pub alignment: u64,
    pub frame: Frame,
    pub target_info: TargetInfo,
    /// The registers to be saved, where the function lists them in place of its calling convention's.
    pub callee_saved: Option<Vec<PhysReg>>,
    pub constants: Vec<Constant>,
    pub substitutions: Vec<Substitution>,
    /// The last `debug-instr-number` that a pass has given out.
    pub(crate) last_debug_number: Option<u32>,
    /// The registers in which arguments arrive, and the virtual registers that they are copied to.
    pub live_ins: Vec<(PhysReg, Option<VReg>)>,
    pub jump_tables: Vec<JumpTable>,
    pub(crate) jump_table_kind: Option<Arc<str>>,
    /// Entries of `callSites` and `calledGlobals`, which name their instruction by its position.
    pub(crate) call_notes: Vec<CallNote>,
    pub(crate) blocks: PrimaryMap<BlockId, Block>,
    pub(crate) layout: Layout,
    insts: PrimaryMap<InstId, Shared<Inst>>,
    vregs: PrimaryMap<VReg, VRegInfo>,
    pub(crate) mentions: Mentions,
    pub(crate) next_vreg_number: u32,
    next_block_number: u32,
    /// Whether the printed list of registers leaves out those that nothing mentions.
    pub(crate) hides_unused: bool,
}

/// The list that it is in, its call, and its other fields.
type CallNote = (&'static str, InstId, Vec<(String, Yaml)>);

impl Function {
    pub(crate) fn new(target: Arc<Target>, header: Header) -> Self {
        Self {
            target,
            header: Arc::new(header),
            properties: Properties::default(),
            flags: FunctionFlags::empty(),
            alignment: 1,
            frame: Frame::default(),
            target_info: TargetInfo::default(),
            callee_saved: None,
            constants: Vec::new(),
            substitutions: Vec::new(),
            last_debug_number: None,
            jump_table_kind: None,
            live_ins: Vec::new(),
            jump_tables: Vec::new(),
            call_notes: Vec::new(),
            blocks: PrimaryMap::new(),
            layout: Layout::default(),
            insts: PrimaryMap::new(),
            vregs: PrimaryMap::new(),
            mentions: Mentions::default(),
            next_vreg_number: 0,
            next_block_number: 0,
            hides_unused: false,
        }
    }

    pub fn name(&self) -> &str {
        &self.header.name
    }

    /// Whether the function has any of these flags.
    pub fn has(&self, flags: FunctionFlags) -> bool {
        self.flags.intersects(flags)
    }

    /// The id of the entry of the constant pool that has this value, which is added if there is none.
    pub fn add_constant(&mut self, value: &str, alignment: Option<u64>) -> u32 {
        if let Some(known) = self.constants.iter_mut().find(|known| *known.value == *value) {
            known.alignment = known.alignment.max(alignment);
            return known.id;
        }
        let id = self.constants.iter().map(|known| known.id + 1).max().unwrap_or(0);
        self.constants.push(Constant { id, value: value.into(), alignment, is_target_specific: false });
        id
    }

    /// Makes what `callSites` and `calledGlobals` say of the call `old` apply to `new`, which takes its place.
    pub fn move_call_notes(&mut self, old: InstId, new: InstId) {
        self.call_notes.iter_mut().filter(|(_, call, _)| *call == old).for_each(|(_, call, _)| *call = new);
    }

    /// One more than the highest block id, for sizing side tables.
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// One more than the highest instruction id, for sizing side tables.
    pub fn inst_capacity(&self) -> usize {
        self.insts.len()
    }

    pub(crate) fn push_block(&mut self, block: Block) -> BlockId {
        self.next_block_number = self.next_block_number.max(block.number + 1);
        let id = self.blocks.push(block);
        self.layout.order.insert(self.blocks().len(), id);
        id
    }

    pub fn add_block_after(&mut self, previous: BlockId) -> BlockId {
        let id = self.push_block(Block { number: self.next_block_number, ..Block::default() });
        self.move_block_after(id, previous);
        id
    }

    /// Removes a block with its instructions, its edges and its entries in jump tables.
    pub fn remove_block(&mut self, block: BlockId) {
        while let Some(id) = self.last_inst(block) {
            self.remove(id);
        }
        self[block].successors().collect::<Vec<_>>().into_iter().for_each(|to| self.remove_edge(block, to));
        self[block].predecessors.clone().into_iter().for_each(|from| self.remove_edge(from, block));
        self.jump_tables.iter_mut().for_each(|table| table.blocks.retain(|&entry| entry != block));
        self.layout.order.remove(block);
    }

    pub fn insert(&mut self, position: Position, inst: Inst) -> InstId {
        let id = self.insts.push(Shared::new(inst));
        self.mentions.add_inst(id, &self.insts[id]);
        self.layout.add(id, position);
        id
    }

    pub fn insert_before(&mut self, anchor: InstId, inst: Inst) -> InstId {
        self.insert(self.before(anchor), inst)
    }

    pub fn insert_after(&mut self, anchor: InstId, inst: Inst) -> InstId {
        self.insert(self.after(anchor), inst)
    }

    /// Takes an instruction out of the function. Indexing still gives it as it last was.
    pub fn remove(&mut self, id: InstId) {
        // When a bundle loses its first instruction, the second leads it.
        if let Some(next) = self.next(id).filter(|&next| self[next].is_bundled_with_previous())
            && !self[id].is_bundled_with_previous()
        {
            self.edit(next, |inst| inst.flags.remove(crate::InstFlags::BUNDLED));
        }
        self.mentions.remove_inst(id, &self.insts[id]);
        self.layout.unlink(id);
    }

    pub fn edit<T>(&mut self, id: InstId, change: impl FnOnce(&mut Inst) -> T) -> T {
        let (before, inst) = self.begin_edit(id);
        let result = change(inst);
        self.end_edit(id, before);
        result
    }

    /// For where LLVM builds a new instruction and erases the old one. `id` lives on, but in the order of each register's
    /// operands those of `inst` are new.
    pub fn rebuild(&mut self, id: InstId, inst: Inst) {
        self.mentions.remove_inst(id, &self.insts[id]);
        self.insts[id] = Shared::new(inst);
        self.mentions.add_inst(id, &self.insts[id]);
    }

    // Kept out of line, or each of the hundred callers of `edit` has its own copy in the download.
    #[inline(never)]
    fn begin_edit(&mut self, id: InstId) -> (Mentioned, &mut Inst) {
        (Mentioned::by(&self[id]), Shared::make_mut(&mut self.insts[id]))
    }

    #[inline(never)]
    fn end_edit(&mut self, id: InstId, before: Mentioned) {
        self.mentions.update(id, &before, &self.insts[id]);
    }

    /// The most frequent edit, which needs no look at the mentions.
    pub fn set_operand_flags(&mut self, id: InstId, index: usize, flags: RegFlags) {
        if self[id].reg(index).flags != flags {
            Shared::make_mut(&mut self.insts[id]).reg_mut(index).flags = flags;
        }
    }

    /// Replaces one register operand by another that is likewise a def or a use.
    pub fn set_operand(&mut self, id: InstId, index: usize, new: RegOperand) {
        let old = *self[id].reg(index);
        debug_assert_eq!(old.is_def(), new.is_def());
        if old.reg != new.reg {
            if self[id].operands.len() > SHORT {
                return self.edit(id, |inst| *inst.reg_mut(index) = new);
            }
            self.mentions.rename(id, &self.insts[id], index, new.reg);
        }
        *Shared::make_mut(&mut self.insts[id]).reg_mut(index) = new;
    }

    /// Puts a physical register in place of a virtual one, whose mentions are then out of date. Once all its operands
    /// have been replaced, [`Function::drop_mentions`] sets that right.
    pub fn set_physical_operand(&mut self, id: InstId, index: usize, new: RegOperand) {
        debug_assert!(!new.reg.is_virt());
        *Shared::make_mut(&mut self.insts[id]).reg_mut(index) = new;
    }

    /// Applies `change` to every operand that names `vreg`.
    pub fn edit_operands_of(&mut self, vreg: VReg, mut change: impl FnMut(InstId, &mut RegOperand)) {
        // Backwards, so that dropping a mention finds it at once.
        for id in self.mentions(vreg).to_vec().into_iter().rev() {
            self.edit(id, |inst| {
                inst.regs_mut().filter(|operand| operand.is(vreg)).for_each(|operand| change(id, operand))
            });
        }
    }

    /// Every virtual register that the function has had, including those no longer used.
    pub fn vregs(&self) -> impl DoubleEndedIterator<Item = VReg> + ExactSizeIterator + use<> {
        self.vregs.keys()
    }

    pub(crate) fn reserve(&mut self, vregs: usize, insts: usize) {
        self.vregs.reserve(vregs);
        self.mentions.reserve(vregs);
        self.insts.reserve(insts);
        self.layout.reserve(insts);
    }

    pub(crate) fn push_vreg(&mut self, name: VRegName, kind: VRegKind) -> VReg {
        if let VRegName::Number(number) = name {
            self.next_vreg_number = self.next_vreg_number.max(number + 1);
        }
        self.mentions.add_vreg();
        self.vregs.push(VRegInfo { name, kind, ty: None, hint: Reg::None, flags: Vec::new() })
    }

    pub fn new_vreg(&mut self, class: Class) -> VReg {
        self.push_vreg(VRegName::Number(self.next_vreg_number), VRegKind::Class(class))
    }

    /// A new register with the class, type and flags of `model`.
    pub fn new_vreg_like(&mut self, model: VReg) -> VReg {
        let VRegInfo { kind, ty, flags, .. } = self[model].clone();
        let vreg = self.push_vreg(VRegName::Number(self.next_vreg_number), kind);
        (self[vreg].ty, self[vreg].flags) = (ty, flags);
        vreg
    }

    /// Numbers the registers 0, 1, 2, … in their order of first appearance, as `llc` does when it reads a file.
    pub fn renumber_vregs(&mut self) {
        for (vreg, info) in self.vregs.iter_mut() {
            if let VRegName::Number(number) = &mut info.name {
                *number = vreg.as_u32();
            }
        }
        self.next_vreg_number = self.vregs.len() as u32;
    }

    /// Gives each numbered register the id that its number says, with unused registers in the gaps. Then a function
    /// from a dump has the order of registers that it had in `llc`. Ids from before are void.
    pub fn order_vregs_by_number(&mut self) {
        let number = |info: &VRegInfo| if let VRegName::Number(number) = info.name { number } else { u32::MAX };
        let mut order: Vec<_> = self.vregs().collect();
        order.sort_by_key(|&vreg| number(&self.vregs[vreg]));
        let (mut ordered, mut new_ids) = (PrimaryMap::<VReg, VRegInfo>::new(), vec![None; order.len()]);
        for vreg in order {
            let info = self.vregs[vreg].clone();
            // No compiler gets this far, so a higher number is not worth the memory.
            while number(&info) <= 1 << 21 && (ordered.len() as u32) < number(&info) {
                let name = VRegName::Number(ordered.len() as u32);
                ordered.push(VRegInfo { name, hint: Reg::None, flags: Vec::new(), ..info.clone() });
            }
            new_ids[vreg.as_u32() as usize] = Some(ordered.push(info));
        }
        let new_id = |vreg: VReg| new_ids[vreg.as_u32() as usize].expect("every register has been placed");
        let renumber = |reg: &mut Reg| *reg = reg.virt().map_or(*reg, |vreg| new_id(vreg).into());
        ordered.values_mut().for_each(|info| renumber(&mut info.hint));
        self.live_ins.iter_mut().for_each(|(_, copy)| *copy = copy.map(new_id));
        self.vregs = ordered;
        self.mentions = Mentions::of_vregs(self.vregs.len());
        for id in self.all_insts().collect::<Vec<_>>() {
            let inst = Shared::make_mut(&mut self.insts[id]);
            inst.regs_mut().for_each(|operand| renumber(&mut operand.reg));
            self.mentions.add_inst(id, inst);
        }
    }

    /// Changes only what the registers are called. Later ones get higher numbers than any of these.
    pub fn rename_vregs(&mut self, names: impl IntoIterator<Item = (VReg, VRegName)>) {
        for (vreg, name) in names {
            if let VRegName::Number(number) = name {
                self.next_vreg_number = self.next_vreg_number.max(number + 1);
            }
            self.vregs[vreg].name = name;
        }
    }

    /// Numbers the blocks 0, 1, 2, … in the order of the code, as `MachineFunction::RenumberBlocks` does.
    pub fn renumber_blocks(&mut self) {
        for (&block, number) in self.layout.order.blocks().iter().zip(0..) {
            self.blocks[block].number = number;
        }
        self.next_block_number = self.blocks().len() as u32;
    }

    /// Declares that no virtual register is left. Their names are kept, for explanations that speak of them.
    pub fn retire_vregs(&mut self) {
        assert!(self.mentions.is_empty(), "a virtual register is still in use");
        self.live_ins.iter_mut().for_each(|(_, copy)| *copy = None);
        self.properties.no_vregs = true;
    }

    /// The class of a register that has been through instruction selection.
    pub fn class(&self, vreg: VReg) -> Class {
        self[vreg].class().expect("passes run only once every register has a class")
    }

    pub fn set_class(&mut self, vreg: VReg, class: Class) {
        self[vreg].kind = VRegKind::Class(class);
    }

    pub fn all_lanes(&self, vreg: VReg) -> LaneMask {
        self[vreg].class().map_or(LaneMask::ALL, |class| self.target.class(class).lanes)
    }

    /// The lanes of `vreg` that the index `sub` selects.
    pub fn lanes_of(&self, vreg: VReg, sub: SubReg) -> LaneMask {
        if sub.is_whole() { self.all_lanes(vreg) } else { self.target.lanes(sub) }
    }

    /// The instructions that name `vreg`, debug instructions included, in no particular order.
    pub fn mentions(&self, vreg: VReg) -> &[InstId] {
        self.mentions.of(vreg)
    }

    /// The instructions that read or write `vreg`, in no particular order.
    pub fn users(&self, vreg: VReg) -> impl Iterator<Item = InstId> + Clone + '_ {
        self.mentions(vreg).iter().copied().filter(|&id| !self[id].is_debug())
    }

    pub fn is_unused(&self, vreg: VReg) -> bool {
        self.users(vreg).next().is_none()
    }

    /// Whether any instruction still reads or writes a virtual register.
    pub fn has_vregs(&self) -> bool {
        self.vregs().any(|vreg| !self.is_unused(vreg))
    }

    /// The operands that read or write `vreg`, each with its instruction and position.
    pub fn operands_of(&self, vreg: VReg) -> OperandsOf<'_> {
        OperandsOf::new(self, vreg)
    }

    pub fn defs_of(&self, vreg: VReg) -> impl Iterator<Item = (InstId, usize, &RegOperand)> + Clone {
        self.operands_of(vreg).filter(|(_, _, operand)| operand.is_def())
    }

    pub fn uses_of(&self, vreg: VReg) -> impl Iterator<Item = (InstId, usize, &RegOperand)> + Clone {
        self.operands_of(vreg).filter(|(_, _, operand)| operand.is_use())
    }

    /// The instruction that writes `vreg`, if just one does.
    pub fn only_def(&self, vreg: VReg) -> Option<InstId> {
        let mut defs = self.defs_of(vreg).map(|(id, ..)| id);
        let first = defs.next()?;
        defs.all(|id| id == first).then_some(first)
    }
}

impl Index<InstId> for Function {
    type Output = Inst;
    fn index(&self, id: InstId) -> &Inst {
        &self.insts[id]
    }
}

impl Index<BlockId> for Function {
    type Output = Block;
    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id]
    }
}

impl IndexMut<BlockId> for Function {
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id]
    }
}

impl Index<VReg> for Function {
    type Output = VRegInfo;
    fn index(&self, vreg: VReg) -> &VRegInfo {
        &self.vregs[vreg]
    }
}

impl IndexMut<VReg> for Function {
    fn index_mut(&mut self, vreg: VReg) -> &mut VRegInfo {
        &mut self.vregs[vreg]
    }
}
