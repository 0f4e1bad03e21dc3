//! What `llc`'s pass started from, as far as the log before it tells.
//!
//! A dump has the code. It lacks the slot indexes of erased instructions, the intervals as earlier passes patched them,
//! and the order in which each register's operands were made. Our own passes leave all three, so where they have made
//! the log's code, their result is the best input for the next. Otherwise the dump is taken, with what can be recovered.

use std::collections::{BTreeSet, VecDeque};
use std::ops::RangeInclusive;
use std::rc::Rc;

use lanescope_driver::{Run, Version};
use lanescope_mir::{Function, InstId, Operand, Position, Reg, VRegName};
use lanescope_pass::{Role, Snapshot};
use lanescope_target::{Opcode, SubReg};
use rustc_hash::FxHashMap;

use super::slots::Numbering;
use crate::difference::{all_real_insts, correspondence, real_insts};

#[derive(Default)]
pub struct History {
    /// Our latest result that was the log's. Passes that we lack may have run since.
    pub ours: Option<Rc<Version>>,
    /// The first step whose slot indexes are not yet in `numbers`.
    next_step: usize,
    /// Every slot index that a dump has shown since the code was numbered.
    numbers: BTreeSet<u32>,
}

impl History {
    /// The likeliest first. Fails if no pass can run on the dump before the group.
    pub fn inputs(&mut self, run: &Run, group: RangeInclusive<usize>) -> Result<Vec<Version>, String> {
        let first = *group.start();
        let dump = run.version(first - 1).map_err(|_| "the dump before it cannot be read")?;
        if let Some(violation) = dump.violations.first() {
            return Err(format!("the dump before it fails verification: {}", violation.message));
        }
        let ours = self.ours.as_ref().and_then(|ours| brought_up_to_date(ours, dump.function()));
        let shown = Numbering::of(&dump).map(|numbering| self.with_erased(run, first, numbering));
        let mut numberings = Vec::from_iter(shown.clone());
        // Greedy begins by spacing all entries evenly, so the margin of its dump shows how many had been erased.
        if let Some(shown) = &shown
            && let Some(greedy) = group.rev().find(|&step| run.stages[step].pass == "greedy")
            && let Some(packed) = run.version(greedy).ok().and_then(|after| shown.packed_as_in(dump.function(), &after))
        {
            numberings.retain(|numbering| !numbering.has_gaps_of(&packed));
            numberings.insert(0, packed);
        }

        let mut read = dump.function().clone();
        read.order_vregs_by_number();
        let knows_kills = knows_kills(run, first);
        let fresh = |function: &Function, numbering: Option<&Numbering>, lineage| {
            let mut snapshot = Snapshot::new(function.clone());
            (snapshot.knows_loops, snapshot.knows_kills) = (true, knows_kills);
            snapshot.slots = numbering.map(|numbering| numbering.slots(function));
            Version::made(snapshot, dump.machine.clone(), lineage)
        };
        let mut inputs = Vec::new();
        if let Some((ours, is_untouched)) = &ours {
            if *is_untouched
                && shown.is_some()
                && Numbering::of(ours).is_some_and(|own| Some(&own.points) == shown.as_ref().map(|shown| &shown.points))
            {
                inputs.push(Version::made(Snapshot::clone(&ours.snapshot), dump.machine.clone(), ours.lineage));
            }
            inputs.push(fresh(ours.function(), numberings.first(), ours.lineage));
        }
        inputs.push(fresh(&read, numberings.first(), dump.lineage));
        inputs.extend(numberings.iter().skip(1).map(|numbering| fresh(&read, Some(numbering), dump.lineage)));
        Ok(inputs)
    }

    /// `numbering` is that of the dump before `step`. The indexes that only earlier dumps show have been erased.
    fn with_erased(&mut self, run: &Run, step: usize, numbering: Numbering) -> Numbering {
        for earlier in std::mem::replace(&mut self.next_step, step)..step {
            let known = run.version(earlier).ok().and_then(|version| Numbering::of(&version));
            if known.is_none() || run.stages[earlier].role() == Some(Role::Allocator) {
                self.numbers.clear();
            }
            self.numbers.extend(known.into_iter().flat_map(|numbering| numbering.points));
        }
        numbering.with_erased(&self.numbers)
    }
}

/// Whether `livevars` has run before `step`, and intervals have not yet taken over.
fn knows_kills(run: &Run, step: usize) -> bool {
    let mut earlier = run.stages[..step].iter().rev().map(|stage| &*stage.pass);
    earlier.find(|&pass| matches!(pass, "livevars" | "liveintervals" | "twoaddressinstruction")) == Some("livevars")
}

/// Our result with the dump's names, flags and order of instructions, and whether that order was its own. Nothing if
/// the passes since have done more than move instructions within their blocks.
fn brought_up_to_date(ours: &Version, dump: &Function) -> Option<(Version, bool)> {
    let mut snapshot = Snapshot::clone(&ours.snapshot);
    let function = &mut snapshot.function;
    let is_untouched = correspondence(function, dump).is_ok();
    if !is_untouched {
        reorder(function, dump)?;
    }
    let names = correspondence(function, dump).ok()?;
    function.rename_vregs(names.into_iter().map(|(own, other)| (own, dump[other].name.clone())));
    for (own, other) in all_real_insts(function).into_iter().zip(all_real_insts(dump)) {
        for (index, operand) in dump[other].indexed_regs() {
            if function[own].reg(index).flags != operand.flags {
                function.set_operand_flags(own, index, operand.flags);
            }
        }
    }
    Some((Version::made(snapshot, ours.machine.clone(), ours.lineage), is_untouched))
}

/// Gives `function` the dump's order of instructions, and its `undef` and `dead` flags, as a scheduler would have.
fn reorder(function: &mut Function, dump: &Function) -> Option<()> {
    if function.blocks().len() != dump.blocks().len() {
        return None;
    }
    for (block, &model) in function.blocks().to_vec().into_iter().zip(dump.blocks()) {
        let mut alike: FxHashMap<_, VecDeque<InstId>> = FxHashMap::default();
        real_insts(function, block).for_each(|id| alike.entry(key(function, id)).or_default().push_back(id));
        for wanted in real_insts(dump, model) {
            let id = alike.get_mut(&key(dump, wanted))?.pop_front()?;
            function.move_to(id, Position::end_of(block));
            for (index, operand) in dump[wanted].indexed_regs() {
                function.set_operand_flags(id, index, operand.flags);
            }
        }
    }
    Some(())
}

#[derive(PartialEq, Eq, Hash)]
enum Part {
    Opcode(Opcode),
    Virtual(VRegName, SubReg),
    Physical(Reg),
    Number(i64),
    Other(String),
}

/// What tells the instruction from the others in its block.
fn key(function: &Function, id: InstId) -> Vec<Part> {
    let part = |operand: &Operand| match operand.plain() {
        Operand::Reg(operand) => match operand.reg {
            Reg::Virt(vreg) => Part::Virtual(function[vreg].name.clone(), operand.sub),
            other => Part::Physical(other),
        },
        &Operand::Imm(value) => Part::Number(value),
        Operand::Symbol(symbol) => Part::Other(symbol.text.clone()),
        Operand::Stack(object) => Part::Other(object.to_string()),
        _ => Part::Other(String::new()),
    };
    [Part::Opcode(function[id].opcode())].into_iter().chain(function[id].operands.iter().map(part)).collect()
}
