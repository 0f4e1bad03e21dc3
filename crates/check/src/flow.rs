//! Follows control through one function, from event to event.

use cranelift_entity::SecondaryMap;
use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Position, Reg, RegOperand};
use lanescope_target::{Opcode, OpcodeFlags};
use rustc_hash::FxHashSet;

use crate::model::{Side, Step, Version};
use crate::product::Versions;

/// Where control goes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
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
    /// At the end of a block that is never left, or in a loop without events.
    Nowhere,
}

pub struct Flow<'a> {
    pub version: &'a Version<'a>,
    following: SecondaryMap<BlockId, Option<BlockId>>,
}

/// Conditional branches after which the same instructions run whichever way they go.
#[derive(Default)]
pub struct IdleBranches([FxHashSet<InstId>; 2]);

impl<'a> Flow<'a> {
    pub fn new(version: &'a Version<'a>) -> Self {
        let mut following = SecondaryMap::new();
        version.function.blocks().windows(2).for_each(|pair| following[pair[0]] = Some(pair[1]));
        Self { version, following }
    }

    pub fn events(&self, head: InstId) -> impl Iterator<Item = InstId> + '_ {
        self.version.function.bundle(head).filter(|&id| self.version.decoded(id).is_event)
    }

    /// Adds the steps up to the next stop.
    pub fn advance(&self, mut way: Way, idle: &IdleBranches, steps: &mut Vec<Step>) -> Stop {
        let (function, mut entered) = (self.version.function, 0);
        loop {
            let position = match way {
                Way::On(position) => position,
                Way::Into { .. } if entered > function.blocks().len() => return Stop::Nowhere,
                Way::Into { from, block } => {
                    entered += 1;
                    steps.push(Step::Enter { from, block });
                    Position { block, next: function.first_inst(block) }
                }
            };
            way = match position.next {
                None => match *self.ways_off_end(position.block) {
                    [] => return Stop::Nowhere,
                    [only] => only,
                    _ => return Stop::Fork(position.block),
                },
                Some(head) if self.events(head).next().is_none() => {
                    steps.push(Step::Run(head));
                    Way::On(function.after(head))
                }
                Some(head) if self.is_jump(head) || idle.0[self.version.side as usize].contains(&head) => {
                    self.ways(Stop::Event(head))[0]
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

    /// The ways on from a stop: the branch targets in their order, then the next instruction.
    pub fn ways(&self, stop: Stop) -> Vec<Way> {
        let function = self.version.function;
        let head = match stop {
            Stop::Start => {
                return function.blocks().first().map(|&block| Way::Into { from: None, block }).into_iter().collect();
            }
            Stop::Fork(block) => return self.ways_off_end(block),
            Stop::Nowhere => return Vec::new(),
            Stop::Event(head) => head,
        };
        let (own, mut targets, mut continues) = (function.block_of(head), Vec::new(), true);
        for (id, inst) in self.events(head).map(|id| (id, &function[id])) {
            targets.extend(named_blocks(inst));
            if is_indirect(inst) {
                targets.extend(indirect_targets(function, own));
            }
            // Only the last call of a block can be the one that unwinds to its landing pad.
            let mut pads =
                function[own].successors().filter(|&pad| inst.is_call() && function[pad].is_landing_pad()).peekable();
            if pads.peek().is_some() && !function.following(id).any(|later| function[later].is_call()) {
                targets.extend(pads);
            }
            continues &= !self.never_falls_through(inst);
        }
        let taken = targets.into_iter().map(|block| Way::Into { from: Some(own), block });
        taken.chain(continues.then(|| Way::On(function.after(head)))).collect()
    }

    fn ways_off_end(&self, own: BlockId) -> Vec<Way> {
        let function = self.version.function;
        let is_named =
            |block| function.insts(own).rev().any(|id| named_blocks(&function[id]).any(|named| named == block));
        let is_reached = |&block: &BlockId| {
            !function[block].is_landing_pad() && (self.following[own] == Some(block) || !is_named(block))
        };
        function[own].successors().filter(is_reached).map(|block| Way::Into { from: Some(own), block }).collect()
    }

    /// The next instruction that is neither a jump nor for debugging, unless the way there is not plain.
    fn next_real(&self, mut way: Way) -> Option<InstId> {
        let function = self.version.function;
        for _ in 0..LOOKAHEAD {
            let position = match way {
                Way::On(position) => position,
                Way::Into { block, .. } => Position { block, next: function.first_inst(block) },
            };
            way = match position.next {
                None => Some(self.ways_off_end(position.block)).filter(|ways| ways.len() == 1)?[0],
                Some(id) if self.is_jump(id) => self.ways(Stop::Event(id))[0],
                Some(id) if function[id].is_debug() => Way::On(function.after(id)),
                Some(id) => return Some(id).filter(|&id| !function[id].is_phi() && !function.is_bundled(id)),
            };
        }
        None
    }

    fn is_idle(&self, branch: InstId) -> Option<()> {
        let (function, inst) = (self.version.function, &self.version.function[branch]);
        let is_plain = inst.has(OpcodeFlags::BRANCH)
            && !inst.is_call()
            && inst.defs().all(|def| self.version.decoder.is_reserved(def.reg));
        let [taken, not_taken] = *self.ways(Stop::Event(branch)) else { return None };
        let (mut pending, mut seen) = (vec![(taken, not_taken)], FxHashSet::default());
        while let Some((a, b)) = pending.pop() {
            let (a, b) = (self.next_real(a)?, self.next_real(b)?);
            if a != b && seen.insert((a, b)) {
                let (ways_a, ways_b) = (self.ways(Stop::Event(a)), self.ways(Stop::Event(b)));
                (is_plain && self.are_alike(a, b) && ways_a.len() == ways_b.len() && seen.len() < LOOKAHEAD)
                    .then_some(())?;
                pending.extend(ways_a.into_iter().zip(ways_b));
            }
        }
        (is_plain && !function.is_bundled(branch)).then_some(())
    }

    fn are_alike(&self, a: InstId, b: InstId) -> bool {
        let Version { function, decoder, objects, .. } = self.version;
        let essence = |operand: &RegOperand| (operand.reg, operand.sub, operand.is_def(), operand.is_undef());
        let slots = |id: InstId| function[id].operands.iter().filter_map(Operand::stack);
        decoder.signature(&function[a], objects) == decoder.signature(&function[b], objects)
            && function[a].regs().map(essence).eq(function[b].regs().map(essence))
            && slots(a).eq(slots(b))
    }
}

/// How many instructions are compared before two ways are taken to differ.
const LOOKAHEAD: usize = 1000;

impl IdleBranches {
    pub fn find(versions: Versions) -> Self {
        let find = |version: &Version| {
            let (flow, function) = (Flow::new(version), version.function);
            let branches = function.blocks().iter().flat_map(|&block| function.terminators(block));
            branches.filter(|&id| flow.is_idle(id).is_some()).collect()
        };
        Self([find(versions.before), find(versions.after)])
    }

    pub fn is_empty(&self) -> bool {
        self.0[Side::Before as usize].is_empty()
    }
}

fn named_blocks(inst: &Inst) -> impl Iterator<Item = BlockId> + '_ {
    let branches = inst.is_terminator() || inst.opcode() == Opcode::INLINEASM_BR;
    inst.operands.iter().filter(move |_| branches).filter_map(Operand::block)
}

fn is_indirect(inst: &Inst) -> bool {
    let is_aimless = inst.has(OpcodeFlags::BRANCH) && named_blocks(inst).next().is_none();
    (inst.has(OpcodeFlags::INDIRECT_BRANCH) || is_aimless) && !inst.has(OpcodeFlags::RETURN) && !inst.is_inline_asm()
}

/// The entries of the jump table that `block` ends by, or else its successors.
fn indirect_targets(function: &Function, block: BlockId) -> Vec<BlockId> {
    let operands = function.insts(block).rev().flat_map(|id| &function[id].operands);
    let named = operands
        .filter_map(|operand| if let Operand::JumpTable(id) = operand.plain() { Some(*id) } else { None })
        .next();
    let fitting = function
        .jump_tables
        .iter()
        .filter(|table| table.blocks.iter().all(|&entry| function[block].has_successor(entry)));
    // The table's address may have been hoisted out of the block.
    let table = fitting
        .max_by_key(|table| (Some(table.id) == named, table.blocks.len()))
        .filter(|table| !table.blocks.is_empty());
    table.map_or_else(|| function[block].successors().collect(), |table| table.blocks.clone())
}
