//! Lets debug values follow their variable through splits and into its slot, as LLVM's `LiveDebugVariables` does.
//!
//! While the allocator works, a debug instruction goes on naming the register of the input. At the end it is pointed at
//! the piece that has the value there, and is repeated wherever the value moves on later in its block.

use lanescope_analysis::{LiveEditor, LiveRange, Respacing, Slot};
use lanescope_mir::{Inst, InstId, Operand, Position, Reg, RegOperand, StackRef, VReg};
use lanescope_pass::Allocation;
use lanescope_target::{Opcode, SubReg};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct DebugValues {
    /// Each debug instruction that names a virtual register, with the stretch for which it speaks.
    spans: Vec<(InstId, Slot, Slot)>,
    /// By original register, when a piece of it is on the stack.
    on_stack: Vec<(VReg, Stay)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Home {
    Piece(VReg),
    Slot(StackRef),
}

#[derive(Clone, Copy)]
struct Stay {
    start: Slot,
    end: Slot,
    home: Home,
}

impl DebugValues {
    pub fn new(code: &LiveEditor) -> Self {
        let (function, slots) = (code.function(), code.slots());
        let mut spans: Vec<(InstId, Slot, Slot)> = Vec::new();
        for &block in function.blocks() {
            let (mut now, mut open) = (slots.start(block), FxHashMap::<_, usize>::default());
            for id in function.insts(block) {
                if let Some(slot) = slots.find(id) {
                    now = slot.register();
                    continue;
                }
                let variable = function[id].debug_variable();
                if let Some(earlier) = variable.as_ref().and_then(|variable| open.remove(variable)) {
                    spans[earlier].2 = spans[earlier].2.min(now);
                }
                if let Some(vreg) = function[id].regs().find_map(|operand| operand.reg.virt()) {
                    let end = code[vreg].main.segment_at(now).map_or(now, |segment| segment.end.min(slots.end(block)));
                    open.extend(variable.map(|variable| (variable, spans.len())));
                    spans.push((id, now, end));
                }
            }
        }
        Self { spans, on_stack: Vec::new() }
    }

    pub fn note_spill(&mut self, origin: VReg, range: &LiveRange, slot: StackRef) {
        if !self.spans.is_empty() {
            let stays = range.segments.iter().map(|segment| Stay {
                start: segment.start,
                end: segment.end,
                home: Home::Slot(slot),
            });
            self.on_stack.extend(stays.map(|stay| (origin, stay)));
        }
    }

    pub fn move_slots(&mut self, respacing: &Respacing) {
        let spans = self.spans.iter_mut().flat_map(|(_, start, end)| [start, end]);
        let stays = self.on_stack.iter_mut().flat_map(|(_, stay)| [&mut stay.start, &mut stay.end]);
        spans.chain(stays).for_each(|slot| *slot = respacing.moved(*slot));
    }

    pub fn relocate(self, code: &mut LiveEditor, allocation: &Allocation) {
        if self.spans.is_empty() {
            return;
        }
        let stays = self.stays_by_origin(code, allocation);
        for &(id, start, end) in &self.spans {
            // Stores and copies may have come in between the instruction and what it followed.
            let here = start.max(code.slots().before(code.function(), id).register().min(end));
            let original = code[id].clone();
            let named: Vec<_> =
                original.indexed_regs().filter_map(|(index, operand)| Some((index, operand.reg.virt()?))).collect();
            let is_intact = |&&(_, vreg): &&(usize, VReg)| !code.function().is_unused(vreg);
            let may_follow =
                named.len() - named.iter().filter(is_intact).count() == 1 && original.opcode() != Opcode::DBG_PHI;
            for &(index, vreg) in &named {
                let (home, own) = if code.function().is_unused(vreg) {
                    let all = stays.get(&vreg).map_or(&[][..], Vec::as_slice);
                    let own = &all[all.partition_point(|stay| stay.end <= here)..];
                    (own.first().filter(|stay| stay.start <= here).map(|stay| stay.home), own)
                } else {
                    // Once the value is dead, something else may be in its register.
                    (code[vreg].main.is_live_at(here).then_some(Home::Piece(vreg)), &[][..])
                };
                let mut inst = code[id].clone();
                if !point_at(code, &mut inst, index, home) {
                    code.remove(id);
                    break;
                }
                code.edit(id, |old| *old = inst);
                if may_follow {
                    let later = own.iter().filter(|stay| here < stay.start).take_while(|stay| stay.start < end);
                    later.for_each(|stay| repeat_at(code, &original, index, stay));
                }
            }
        }
    }

    /// Sorted and disjoint, with neighbours in one home merged.
    fn stays_by_origin(&self, code: &LiveEditor, allocation: &Allocation) -> FxHashMap<VReg, Vec<Stay>> {
        let mut all = FxHashMap::<VReg, Vec<Stay>>::default();
        self.on_stack.iter().for_each(|&(origin, stay)| all.entry(origin).or_default().push(stay));
        for (piece, origin) in allocation.split_from.iter().filter_map(|(piece, &origin)| Some((piece, origin?))) {
            if !code.function().is_unused(piece) {
                let segments = code[piece].main.segments.iter();
                all.entry(origin).or_default().extend(segments.map(|it| Stay {
                    start: it.start,
                    end: it.end,
                    home: Home::Piece(piece),
                }));
            }
        }
        for stays in all.values_mut() {
            stays.sort_by_key(|stay| (stay.start, std::cmp::Reverse(stay.end)));
            stays.dedup_by(|later, first| {
                if later.home == first.home && later.start <= first.end {
                    first.end = first.end.max(later.end);
                }
                let is_needless = later.end <= first.end;
                if !is_needless {
                    first.end = first.end.min(later.start);
                }
                is_needless
            });
        }
        all
    }
}

/// Says again where the variable is, once it has moved into `stay`.
fn repeat_at(code: &mut LiveEditor, original: &Inst, index: usize, stay: &Stay) {
    let (function, slots) = (code.function(), code.slots());
    let (block, mut inst) = (slots.block_at(stay.start), original.duplicate());
    // The copy that started the stay may have gone, and then the next instruction is the first to count on it.
    let later = std::iter::successors(Some(stay.start), |&slot| Some(slots.next_entry(slot))).skip(1);
    let next = later.take_while(|&slot| slot < slots.end(block)).find_map(|slot| slots.inst_at(slot));
    let fills_home =
        |&id: &InstId| code.machine().slot_store(&function[id]).is_some_and(|(_, slot)| stay.home == Home::Slot(slot));
    let position = next.filter(fills_home).map_or(Position { block, next }, |store| function.after(store));
    let is_past_terminator = position
        .next
        .map_or(function.last_inst(block), |next| function.previous(next))
        .is_some_and(|id| function[id].is_terminator());
    if !is_past_terminator && point_at(code, &mut inst, index, Some(stay.home)) {
        code.insert(position, inst);
    }
}

/// Makes the operand at `index` name `home`. Says whether the instruction is still worth having.
fn point_at(code: &LiveEditor, inst: &mut Inst, index: usize, home: Option<Home>) -> bool {
    let (function, operand) = (code.function(), *inst.reg(index));
    let bits = |sub: SubReg| match operand.reg.virt() {
        Some(vreg) if sub.is_whole() => Some(0..function.target.bits(function.class(vreg))),
        _ => function.target.bit_range(sub),
    };
    match (home, bits(operand.sub)) {
        (Some(Home::Piece(piece)), _) => inst.reg_mut(index).reg = piece.into(),
        (Some(Home::Slot(slot)), Some(bits)) if inst.opcode() == Opcode::DBG_PHI && bits.start == 0 => {
            inst.operands[index] = Operand::Stack(slot);
            inst.operands.push(Operand::number(bits.end.into()));
        }
        _ if inst.opcode() == Opcode::DBG_PHI => return false,
        (Some(Home::Slot(slot)), Some(bits)) => {
            let from_top = function.frame[slot].size as u32 * 8 - bits.end.min(function.frame[slot].size as u32 * 8);
            let offset = if code.machine().hooks.is_big_endian(&function.target) && operand.sub.is_part() {
                from_top
            } else {
                bits.start
            };
            inst.describe_in_part_of_slot(index, slot, offset / 8);
        }
        _ => inst.regs_mut().for_each(|operand| *operand = RegOperand::read(Reg::None)),
    }
    true
}
