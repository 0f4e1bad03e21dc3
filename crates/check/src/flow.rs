//! Follows control through one function, from event to event.

use cranelift_entity::SecondaryMap;
use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Position, Reg, RegOperand};
use lanescope_target::{Opcode, OpcodeFlags};
use rustc_hash::FxHashSet;

use crate::model::{Step, Version};

/// How many instructions are compared before the two sides of a branch are taken to differ.
const LOOKAHEAD: usize = 1000;

/// Where control goes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Continuation {
    Into { from: Option<BlockId>, block: BlockId },
    On(Position),
}

/// Where a walk pauses, so that the other function's can catch up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stop {
    Start,
    /// Before a bundle that holds an event.
    Event(InstId),
    /// At the end of a block that has several successors and no branch to choose between them.
    Fork(BlockId),
    /// At the start of a block that has several predecessors.
    Join(BlockId),
    /// At the end of a block that has no successor, which control must never reach.
    Unreachable,
    /// In a loop without events, which is never left.
    EndlessLoop,
}

/// What an indirect branch knows one of its destinations by.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Destination<'a> {
    /// A jump table, and a position in it.
    Entry(u32, usize),
    /// The IR block whose address is taken.
    Label(&'a str),
    /// The number of a block that has nothing else to go by.
    Number(u32),
}

pub struct Flow<'a> {
    pub version: &'a Version<'a>,
    /// Conditional branches that are passed over, since the same instructions run whichever way they go.
    pub redundant_branches: FxHashSet<InstId>,
    pub stops_at_joins: bool,
    following: SecondaryMap<BlockId, Option<BlockId>>,
}

impl<'a> Flow<'a> {
    pub fn new(version: &'a Version<'a>) -> Self {
        let mut following = SecondaryMap::new();
        version.function.blocks().windows(2).for_each(|pair| following[pair[0]] = Some(pair[1]));
        Self { version, redundant_branches: FxHashSet::default(), stops_at_joins: false, following }
    }

    /// Those of a bundle that must keep their place.
    pub fn events(&self, head: InstId) -> impl Iterator<Item = InstId> + '_ {
        self.version.function.bundle(head).filter(|&id| {
            let decoded = self.version.decoded(id);
            decoded.is_event() && !decoded.is_movable
        })
    }

    /// Adds the steps up to the next stop.
    pub fn advance(&self, mut next: Continuation, steps: &mut Vec<Step>) -> Stop {
        let (function, mut entered, mut has_stored) = (self.version.function, 0, false);
        loop {
            let position = match next {
                Continuation::On(position) => position,
                // A loop that stores is cut at one of its joins, so that the stores of every round are compared.
                Continuation::Into { .. } if entered > function.blocks().len() && !has_stored => {
                    return Stop::EndlessLoop;
                }
                Continuation::Into { from, block } => {
                    entered += 1;
                    steps.push(Step::Enter { from, block });
                    let is_join = function[block].predecessors().len() > 1;
                    if is_join && self.stops_at_joins || entered > function.blocks().len() && has_stored {
                        return Stop::Join(block);
                    }
                    Position { block, next: function.first_inst(block) }
                }
            };
            next = match position.next {
                None => match *self.continuations_at_end(position.block) {
                    [] => return Stop::Unreachable,
                    [only] => only,
                    _ => return Stop::Fork(position.block),
                },
                Some(head) if self.events(head).next().is_none() => {
                    has_stored |= self.version.decoded(head).is_movable;
                    steps.push(Step::Run(head));
                    Continuation::On(function.after(head))
                }
                Some(head) if self.is_jump(head) || self.redundant_branches.contains(&head) => {
                    self.continuations(Stop::Event(head))[0]
                }
                Some(head) => return Stop::Event(head),
            };
        }
    }

    fn is_jump(&self, id: InstId) -> bool {
        let (inst, decoder) = (&self.version.function[id], self.version.decoder);
        inst.has(OpcodeFlags::BRANCH)
            && self.never_falls_through(inst)
            && !inst.has(OpcodeFlags::INDIRECT_BRANCH)
            && !self.version.function.is_bundled(id)
            && named_blocks(inst).count() == 1
            && inst.regs().all(|operand| operand.reg == Reg::None || decoder.is_reserved(operand.reg))
    }

    fn never_falls_through(&self, inst: &Inst) -> bool {
        let machine = self.version.decoder.machine;
        inst.has(OpcodeFlags::BARRIER) && !machine.hooks.is_predicated(&machine.target, inst)
    }

    /// The branch targets in their order, then the next instruction.
    pub fn continuations(&self, stop: Stop) -> Vec<Continuation> {
        let function = self.version.function;
        let head = match stop {
            Stop::Start => {
                let entry = function.blocks().first();
                return entry.map(|&block| Continuation::Into { from: None, block }).into_iter().collect();
            }
            Stop::Fork(block) => return self.continuations_at_end(block),
            Stop::Join(block) => return vec![Continuation::On(Position { block, next: function.first_inst(block) })],
            Stop::Unreachable | Stop::EndlessLoop => return Vec::new(),
            Stop::Event(head) => head,
        };
        let (own, mut targets, mut continues) = (function.block_of(head), Vec::new(), true);
        for (id, inst) in self.events(head).map(|id| (id, &function[id])) {
            targets.extend(named_blocks(inst));
            // Only the last call of a block can be the one that unwinds to its landing pad.
            let mut pads =
                function[own].successors().filter(|&pad| inst.is_call() && function[pad].is_landing_pad()).peekable();
            if pads.peek().is_some() && !function.following(id).any(|later| function[later].is_call()) {
                targets.extend(pads);
            }
            continues &= !self.never_falls_through(inst);
        }
        targets.extend(self.indirect_destinations(head).into_iter().map(|(_, block)| block));
        let taken = targets.into_iter().map(|block| Continuation::Into { from: Some(own), block });
        taken.chain(continues.then(|| Continuation::On(function.after(head)))).collect()
    }

    /// In an order that does not depend on the order of the successors. Empty unless the bundle branches indirectly.
    pub fn indirect_destinations(&self, head: InstId) -> Vec<(Destination<'a>, BlockId)> {
        let function = self.version.function;
        if self.events(head).any(|id| is_indirect(&function[id])) {
            indirect_destinations(function, function.block_of(head))
        } else {
            Vec::new()
        }
    }

    fn continuations_at_end(&self, own: BlockId) -> Vec<Continuation> {
        let function = self.version.function;
        let is_named =
            |block| function.insts(own).rev().any(|id| named_blocks(&function[id]).any(|named| named == block));
        let is_reached = |&block: &BlockId| {
            !function[block].is_landing_pad() && (self.following[own] == Some(block) || !is_named(block))
        };
        let reached = function[own].successors().filter(is_reached);
        reached.map(|block| Continuation::Into { from: Some(own), block }).collect()
    }

    pub fn find_redundant_branches(&mut self) {
        let function = self.version.function;
        let branches = function.blocks().iter().flat_map(|&block| function.terminators(block));
        self.redundant_branches = branches.filter(|&id| self.is_redundant(id)).collect();
    }

    /// The next instruction that is neither a jump nor for debugging, unless a choice, a PHI or a bundle comes first.
    fn next_real(&self, mut next: Continuation) -> Option<InstId> {
        let function = self.version.function;
        for _ in 0..LOOKAHEAD {
            let position = match next {
                Continuation::On(position) => position,
                Continuation::Into { block, .. } => Position { block, next: function.first_inst(block) },
            };
            next = match position.next {
                None => match *self.continuations_at_end(position.block) {
                    [only] => only,
                    _ => return None,
                },
                Some(id) if self.is_jump(id) => self.continuations(Stop::Event(id))[0],
                Some(id) if function[id].is_debug() => Continuation::On(function.after(id)),
                Some(id) if function[id].is_phi() || function.is_bundled(id) => return None,
                Some(id) => return Some(id),
            };
        }
        None
    }

    fn is_redundant(&self, branch: InstId) -> bool {
        let (function, inst) = (self.version.function, &self.version.function[branch]);
        let is_plain = inst.has(OpcodeFlags::BRANCH)
            && !inst.is_call()
            && !function.is_bundled(branch)
            && inst.defs().all(|def| self.version.decoder.is_reserved(def.reg));
        let (true, &[taken, not_taken]) = (is_plain, &*self.continuations(Stop::Event(branch))) else { return false };
        let (mut pending, mut seen) = (vec![(taken, not_taken)], FxHashSet::default());
        while let Some((a, b)) = pending.pop() {
            let (Some(a), Some(b)) = (self.next_real(a), self.next_real(b)) else { return false };
            if a == b || !seen.insert((a, b)) {
                continue;
            }
            let [after_a, after_b] = [a, b].map(|id| self.continuations(Stop::Event(id)));
            if !self.are_alike(a, b) || after_a.len() != after_b.len() || seen.len() == LOOKAHEAD {
                return false;
            }
            pending.extend(after_a.into_iter().zip(after_b));
        }
        true
    }

    fn are_alike(&self, a: InstId, b: InstId) -> bool {
        let Version { function, decoder, objects, .. } = self.version;
        let outline = |operand: &RegOperand| (operand.reg, operand.sub, operand.is_def(), operand.is_undef());
        let slots = |id: InstId| function[id].operands.iter().filter_map(Operand::stack);
        decoder.signature(&function[a], objects) == decoder.signature(&function[b], objects)
            && function[a].regs().map(outline).eq(function[b].regs().map(outline))
            && slots(a).eq(slots(b))
    }
}

fn named_blocks(inst: &Inst) -> impl Iterator<Item = BlockId> + '_ {
    let branches = inst.is_terminator() || inst.opcode() == Opcode::INLINEASM_BR;
    let operands = if branches { &inst.operands[..] } else { &[] };
    operands.iter().filter_map(Operand::block)
}

fn is_indirect(inst: &Inst) -> bool {
    // A branch amid a block, such as PowerPC's `CTRL_DEP`, goes to the next instruction.
    let names_no_block = inst.has(OpcodeFlags::BRANCH) && inst.is_terminator() && named_blocks(inst).next().is_none();
    (inst.has(OpcodeFlags::INDIRECT_BRANCH) || names_no_block)
        && !inst.has(OpcodeFlags::RETURN)
        && !inst.is_inline_asm()
}

/// Every successor of `block`, under each name by which its indirect branch may reach it.
fn indirect_destinations(function: &Function, block: BlockId) -> Vec<(Destination<'_>, BlockId)> {
    let successors: FxHashSet<_> = function[block].successors().collect();
    let mut operands = function.insts(block).rev().flat_map(|id| &function[id].operands);
    let named =
        operands.find_map(|operand| if let Operand::JumpTable(id) = operand.plain() { Some(*id) } else { None });
    let mut tables: Vec<_> = function.jump_tables.iter().collect();
    // The table's address may have been hoisted out of the block, and another's into it.
    tables.retain(|table| table.blocks.iter().all(|entry| successors.contains(entry)));
    if tables.iter().any(|table| Some(table.id) == named) {
        tables.retain(|table| Some(table.id) == named);
    }
    let mut found = Vec::new();
    for table in tables {
        found.extend(
            table.blocks.iter().enumerate().map(|(index, &entry)| (Destination::Entry(table.id, index), entry)),
        );
    }
    let in_tables: FxHashSet<_> = found.iter().map(|&(_, entry)| entry).collect();
    let is_direct = |to| function.terminators(block).any(|id| named_blocks(&function[id]).any(|named| named == to));
    for to in function[block].successors().filter(|&to| !function[to].is_landing_pad()) {
        match function[to].attributes.iter().find_map(|attribute| attribute.strip_prefix("ir-block-address-taken")) {
            Some(label) => found.push((Destination::Label(label), to)),
            None if in_tables.contains(&to) || is_direct(to) => {}
            None => found.push((Destination::Number(function[to].number), to)),
        }
    }
    found.sort_unstable();
    found
}
