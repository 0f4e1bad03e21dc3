//! `rename-independent-subregs`: splits a register whose lanes lead separate lives.
//!
//! ```text
//! undef %0.sub0 = A        undef %0.sub0 = A
//! %0.sub1 = B              undef %9.sub1 = B
//! USE %0.sub1              USE %9.sub1
//! %0.sub1 = C              %0.sub1 = C
//! USE %0                   USE %0
//! ```

use lanescope_analysis::{LiveEditor, LiveInterval, LiveRange, Slot, SlotIndexes, UnionFind, ValueId};
use lanescope_machine::Bug;
use lanescope_mir::{BlockId, Function, Inst, InstId, Reg, RegFlags, RegOperand, VReg};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_target::LaneMask;
use rustc_hash::FxHashSet;

use crate::phi_elimination::end_of_edge;

pub static PASS: Pass = Pass {
    name: "rename-independent-subregs",
    other_names: &["RenameIndependentSubregsPass", "Rename Disconnected Subregister Components"],
    summary: "Gives lanes that no instruction connects registers of their own, so that they can be allocated apart.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::TwoAddress,
    preserves: Preserves::EVERYTHING,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    snapshot.edit(context.machine, |mut code, _| rename_all(&mut code, context))
}

fn rename_all(code: &mut LiveEditor, context: &mut Context) -> Progress {
    for vreg in code.function().vregs() {
        if let Some(groups) = Groups::find(code, vreg) {
            let parts = groups.rename(code, vreg);
            context.decide(code.function().users(parts[0]).min(), || Renaming::Renamed { vreg, parts })?;
        }
    }
    Ok(())
}

/// The values of all subranges, sorted into groups that must share a register.
struct Groups {
    interval: LiveInterval,
    /// Where each subrange's values start in `group_of`.
    offsets: Vec<usize>,
    group_of: Vec<usize>,
    count: usize,
}

/// The values of all subranges that are live at `slot` in these lanes.
fn values_at<'a>(
    interval: &'a LiveInterval,
    offsets: &'a [usize],
    lanes: LaneMask,
    slot: Slot,
) -> impl Iterator<Item = usize> + 'a {
    let subranges = interval.subranges.iter().zip(offsets).filter(move |(subrange, _)| subrange.lanes.overlaps(lanes));
    subranges.filter_map(move |(subrange, offset)| Some(offset + subrange.range.value_at(slot)?))
}

/// The lanes that an operand names, and the slot at which it sees their values.
fn view(code: &LiveEditor, id: InstId, operand: &RegOperand) -> Option<(LaneMask, Slot)> {
    let slot = code.slots().find(id)?;
    let slot =
        if operand.is_def() { Some(slot.def(operand.is_early_clobber())) } else { operand.reads().then_some(slot) };
    Some((code.function().target.lanes(operand.sub), slot?))
}

impl Groups {
    fn find(code: &LiveEditor, vreg: VReg) -> Option<Self> {
        let interval =
            Some(&code[vreg]).filter(|interval| interval.subranges.len() > 1 && interval.main.defs.len() > 1)?;
        let mut total = 0;
        let offsets: Vec<_> = interval
            .subranges
            .iter()
            .map(|subrange| {
                total += subrange.range.defs.len();
                total - subrange.range.defs.len()
            })
            .collect();
        let mut groups = UnionFind::new(total);
        for (subrange, &offset) in interval.subranges.iter().zip(&offsets) {
            code.connect_values(&subrange.range, &mut groups, offset);
        }
        for (lanes, slot) in code.function().operands_of(vreg).filter_map(|(id, _, operand)| view(code, id, operand)) {
            values_at(interval, &offsets, lanes, slot).reduce(|a, b| {
                groups.join(a, b);
                b
            });
        }
        let (group_of, count) = groups.into_groups();
        (count > 1).then(|| Self { interval: interval.clone(), offsets, group_of, count })
    }

    fn groups_at(&self, lanes: LaneMask, slot: Slot) -> impl Iterator<Item = usize> {
        values_at(&self.interval, &self.offsets, lanes, slot).map(|value| self.group_of[value])
    }

    fn is_live(&self, group: usize, slot: Slot) -> bool {
        self.groups_at(LaneMask::ALL, slot).any(|live| live == group)
    }

    fn lanes(&self, group: usize) -> LaneMask {
        let subranges = self.interval.subranges.iter().zip(&self.offsets);
        let own = subranges.filter(|(subrange, offset)| {
            subrange.range.values().any(|(value, _)| self.group_of[*offset + value] == group)
        });
        own.fold(LaneMask::NONE, |lanes, (subrange, _)| lanes | subrange.lanes)
    }

    /// Returns the new registers. The first group keeps `vreg`.
    fn rename(&self, code: &mut LiveEditor, vreg: VReg) -> Vec<VReg> {
        let names: Vec<_> = [vreg].into_iter().chain((1..self.count).map(|_| code.new_vreg_like(vreg))).collect();
        let operands = code.function().operands_in_order(vreg).into_iter().filter_map(|(id, index)| {
            let (lanes, slot) = view(code, id, code[id].reg(index))?;
            Some((id, index, self.groups_at(lanes, slot).next()?))
        });
        for (id, index, group) in operands.collect::<Vec<_>>() {
            let slot = code.slots().of(id);
            code.edit(id, |inst| {
                let operand = inst.reg_mut(index);
                operand.reg = names[group].into();
                // A partial def may now be the first, or the last, that its register sees.
                if operand.is_def() && operand.sub.is_part() {
                    *operand = operand.with_if(!self.is_live(group, slot), RegFlags::UNDEF);
                }
                // An undefined tied source has no value of its own to go by.
                operand.tied.inspect(|&partner| inst.reg_mut(partner.into()).reg = names[group].into());
            });
        }
        let mut implicit_defs = Vec::new();
        for (group, from, to) in self.edges_without_a_value(code, Entry::Merged) {
            implicit_defs.push(define_on_edge(code, names[group], self.lanes(group), from, to));
        }
        let mut patched = Vec::new();
        if !code.machine().replays(Bug::RenameLeavesNoDef) {
            for (group, from, to) in self.edges_without_a_value(code, Entry::Unmerged) {
                if has_path_without_def(code.function(), names[group], from) {
                    implicit_defs.push(define_on_edge(code, names[group], self.lanes(group), from, to));
                    patched.push(names[group]);
                }
            }
        }
        let group_of = |subrange: usize, value: usize| self.group_of[self.offsets[subrange] + value];
        code.distribute_lanes(&self.interval, &names, group_of, &implicit_defs);
        // Their lanes now need merges.
        patched.into_iter().for_each(|name| code.recompute(name));
        names[1..].to_vec()
    }

    /// A lane that enters a block may be undefined on some edge, but a register needs a def on every path.
    /// Before the renaming, other lanes provide it.
    fn edges_without_a_value(&self, code: &LiveEditor, entry: Entry) -> Vec<(usize, BlockId, BlockId)> {
        let slots = code.slots();
        let subranges = || self.interval.subranges.iter().zip(&self.offsets);
        let mut edges: Vec<(usize, BlockId, BlockId)> = Vec::new();
        for (subrange, offset) in subranges() {
            for (value, to) in entry.blocks(&subrange.range, slots) {
                let group = self.group_of[offset + value];
                for &from in code.function()[to].predecessors() {
                    let mut leaving = subranges()
                        .filter_map(|(other, offset)| Some(offset + other.range.value_before(slots.end(from))?));
                    let is_known = edges.iter().any(|&(other, known, _)| (other, known) == (group, from));
                    if !is_known && !leaving.any(|value| self.group_of[value] == group) {
                        edges.push((group, from, to));
                    }
                }
            }
        }
        // LLVM takes one new register after another.
        edges.sort_by_key(|&(group, ..)| group);
        edges
    }
}

/// How a value enters a block. A lane that has one value on some edges and none on the others may have no merge.
#[derive(Clone, Copy)]
enum Entry {
    Merged,
    Unmerged,
}

impl Entry {
    fn blocks(self, range: &LiveRange, slots: &SlotIndexes) -> Vec<(ValueId, BlockId)> {
        if let Self::Merged = self {
            let merges = range.values().filter(|(_, def)| def.is_block());
            return merges.map(|(value, def)| (value, slots.block_at(def))).collect();
        }
        let mut entered = Vec::new();
        for segment in &range.segments {
            let mut top = slots.start(slots.block_at(segment.start));
            while top < segment.end {
                let block = slots.block_at(top);
                if top >= segment.start && top != range.defs[segment.value] {
                    entered.push((segment.value, block));
                }
                top = slots.end(block);
            }
        }
        entered
    }
}

/// Defines just `lanes` if one index names them, and else the whole register.
fn define_on_edge(code: &mut LiveEditor, vreg: VReg, lanes: LaneMask, from: BlockId, to: BlockId) -> InstId {
    let (function, target) = (code.function(), &code.machine().target);
    let mut inst = Inst::implicit_def(target, vreg);
    if let Some(&[sub]) = target.covering_indices(function.class(vreg), lanes).as_deref() {
        let def = inst.reg_mut(0);
        *def = RegOperand { sub, ..def.with(RegFlags::UNDEF) };
    }
    code.insert(end_of_edge(function, from, to, vreg), inst)
}

/// Whether control can get from the entry to the end of `last` without meeting a def of `vreg`.
fn has_path_without_def(function: &Function, vreg: VReg, last: BlockId) -> bool {
    let mut closed: FxHashSet<_> = function.defs_of(vreg).map(|(id, ..)| function.block_of(id)).collect();
    let mut pending = vec![last];
    while let Some(block) = pending.pop() {
        if closed.insert(block) {
            if block == function.blocks()[0] {
                return true;
            }
            pending.extend(function[block].predecessors());
        }
    }
    false
}

#[derive(Clone, Debug, PartialEq)]
pub enum Renaming {
    Renamed { vreg: VReg, parts: Vec<VReg> },
}

impl Reason for Renaming {
    fn kind(&self) -> &'static str {
        "rename"
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::Renamed { vreg, ref parts } => [&vreg].into_iter().chain(parts).map(|&part| part.into()).collect(),
        }
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        let virt = |vreg: VReg| function.reg_text(vreg);
        match *self {
            Self::Renamed { vreg, ref parts } => format!(
                "No instruction connects all the values of {}, so some move to {}.",
                virt(vreg),
                parts.iter().map(|&part| virt(part)).collect::<Vec<_>>().join(", ")
            ),
        }
    }

    fn lineage(&self) -> Option<(VReg, &[VReg])> {
        let Self::Renamed { vreg, parts } = self;
        Some((*vreg, parts))
    }
}
