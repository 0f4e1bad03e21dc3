//! Which computations a step made, and which it deleted.
//!
//! The checker knows nothing of what an opcode computes. So where a value now comes from a new instruction, or used to
//! come from one that is gone, the step may well be right, and the difference is no finding.

use lanescope_machine::semantics::Meaning;
use lanescope_mir::{Function, InstId, Reg, VRegName};
use lanescope_target::OpcodeFlags;
use rustc_hash::{FxHashMap, FxHashSet};

use super::forms::{FormKind, other_forms};
use crate::align::common_subsequence;
use crate::model::{Action, Piece, Run, Signature, Source, Step, Version, Versions};
use crate::permissions::Permissions;
use crate::product::Product;

pub struct ChangedCode {
    /// An allocator simplifies nothing and reorders nothing.
    is_allocation: bool,
    pub may_reorder: bool,
    /// Those of the earlier function whose lanes a pass may look through, as it does through an `INSERT_SUBREG`.
    transparent: FxHashSet<InstId>,
    /// Pure instructions that stand between the same events in both functions.
    counterparts: FxHashSet<(InstId, InstId)>,
    /// Those of the later function that have none.
    arrived: FxHashSet<InstId>,
    /// Those of each function that may have moved. Among instructions with one key, it cannot be told which did.
    displaced: [FxHashSet<InstId>; 2],
    gone: FxHashSet<InstId>,
    new: FxHashSet<InstId>,
    /// The PHIs whose `undef` inputs may lie on paths that no thread takes.
    divergent: FxHashSet<InstId>,
}

/// What two instructions must share to be counterparts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Key {
    signature: Signature,
    folded_load: Option<Signature>,
    /// In SSA form, an instruction under a new name may be part of a reassociated sum.
    name: Option<u32>,
}

impl ChangedCode {
    pub fn new(versions: Versions, product: &Product, permissions: Permissions) -> Self {
        let (before, after) = (versions.before.function, versions.after.function);
        let is_ssa = before.properties.is_ssa && after.properties.is_ssa && after.has_vregs();
        let by_name = is_ssa && keeps_names(before, after);
        let [old_keys, new_keys] = [versions.before, versions.after].map(|version| keys(version, by_name));
        let (mut counterparts, mut in_place) = (FxHashSet::default(), [FxHashSet::default(), FxHashSet::default()]);
        let mut changed_gaps = Vec::new();
        for stretch in product.stretches.values() {
            let old_gaps = gaps(versions.before, &stretch.before);
            for (old_gap, new_gap) in old_gaps.into_iter().zip(gaps(versions.after, &stretch.after)) {
                let keyed = |gap: &[InstId], keys: &FxHashMap<InstId, Key>| -> (Vec<InstId>, Vec<Key>) {
                    gap.iter().filter_map(|id| Some((*id, *keys.get(id)?))).unzip()
                };
                let ((old, of_old), (new, of_new)) = (keyed(&old_gap, &old_keys), keyed(&new_gap, &new_keys));
                let common = common_subsequence(&of_old, &of_new);
                for &(a, b) in &common {
                    counterparts.insert((old[a], new[b]));
                    in_place[0].insert(old[a]);
                    in_place[1].insert(new[b]);
                }
                if common.len() < old.len().max(new.len()) {
                    changed_gaps.push((old_gap, new_gap));
                }
            }
        }

        let loose = |keys: &FxHashMap<InstId, Key>, in_place: &FxHashSet<InstId>| -> Vec<(InstId, Key)> {
            keys.iter().filter(|(id, _)| !in_place.contains(*id)).map(|(&id, &key)| (id, key)).collect()
        };
        let (old_loose, new_loose) = (loose(&old_keys, &in_place[0]), loose(&new_keys, &in_place[1]));
        let [left, arrived] =
            [&old_loose, &new_loose].map(|loose| loose.iter().map(|&(_, key)| key).collect::<FxHashSet<_>>());
        let known: FxHashSet<_> = old_keys.values().collect();
        let is_recomputed = |id: InstId, key: &Key| {
            let is_constant = matches!(versions.after.decoded(id).action, Action::Means(Meaning::Constant(_)));
            !is_ssa && known.contains(key) && (is_constant || after[id].has(OpcodeFlags::REMATERIALIZABLE))
        };
        let diverges = versions.after.decoder.machine.hooks.has_divergent_paths(after);
        let lane_moves =
            OpcodeFlags::LIKE_INSERT_SUBREG | OpcodeFlags::LIKE_EXTRACT_SUBREG | OpcodeFlags::LIKE_REG_SEQUENCE;
        let is_transparent = |&id: &InstId| {
            is_ssa && before[id].has(lane_moves) && matches!(versions.before.decoded(id).action, Action::Compute)
        };
        let mut changes = Self {
            is_allocation: versions.after.decoder.is_allocation,
            may_reorder: permissions.contains(Permissions::REORDER) && !versions.after.decoder.is_allocation,
            transparent: before.all_insts().filter(is_transparent).collect(),
            counterparts,
            divergent: after.all_insts().filter(|&id| diverges && after[id].is_phi()).collect(),
            arrived: new_loose.iter().map(|&(id, _)| id).collect(),
            displaced: [&old_keys, &new_keys].map(|keys| {
                let has_moved = |key| left.contains(key) || arrived.contains(key);
                keys.iter().filter(|(_, key)| has_moved(*key)).map(|(&id, _)| id).collect()
            }),
            gone: old_loose.iter().filter(|(_, key)| !arrived.contains(key)).map(|&(id, _)| id).collect(),
            new: new_loose
                .iter()
                .filter(|(id, key)| !left.contains(key) && !is_recomputed(*id, key))
                .map(|&(id, _)| id)
                .collect(),
        };
        if !permissions.contains(Permissions::REWRITE) {
            changes.keep_permitted(versions, permissions, &changed_gaps);
        }
        changes
    }

    /// Forgets the changes that the pass may not make, so that they explain no difference. Each gap has the
    /// instructions between two events, in the earlier function and in the later.
    fn keep_permitted(&mut self, versions: Versions, permissions: Permissions, gaps: &[(Vec<InstId>, Vec<InstId>)]) {
        let (mut gone, mut new) = (FxHashSet::default(), FxHashSet::default());
        for (old_gap, new_gap) in gaps {
            let made: Vec<_> = new_gap.iter().copied().filter(|id| self.new.contains(id)).collect();
            // All that is left of a simplified computation, such as an `OR` with zero, may be a move to its result.
            let is_move = |&&id: &&InstId| matches!(versions.after.decoded(id).action, Action::Means(Meaning::Move(_)));
            let moved_to: FxHashSet<_> =
                new_gap.iter().filter(is_move).filter_map(|&id| result(versions.after, id)).collect();
            let may_be_a_move_now = |old: InstId| {
                permissions.contains(Permissions::SIMPLIFY)
                    && !matches!(versions.before.decoded(old).action, Action::Means(Meaning::Constant(_)))
                    && result(versions.before, old).is_some_and(|reg| moved_to.contains(&reg))
            };
            let mut has_folded = false;
            for &id in &made {
                if permissions.may_make(versions.after, id) {
                    has_folded = true;
                    new.insert(id);
                }
            }
            for &old in old_gap.iter().filter(|id| self.gone.contains(id)) {
                let mut has_successor = false;
                for &id in made.iter().filter(|&&id| permissions.may_turn(versions, old, id)) {
                    has_successor = true;
                    new.insert(id);
                }
                if has_successor || has_folded || may_be_a_move_now(old) {
                    gone.insert(old);
                }
            }
        }
        (self.gone, self.new) = (gone, new);
    }

    pub fn are_counterparts(&self, before: InstId, after: InstId) -> bool {
        self.counterparts.contains(&(before, after))
    }

    /// Whether a pure instruction of the later function stands where none like it stood.
    pub fn has_arrived(&self, after: InstId) -> bool {
        self.arrived.contains(&after)
    }

    /// Whether two loads are where they were, so that if they see different memory, they are not the same load. Two
    /// like loads that have traded places seem to have stayed, but a scheduler then moves other code too.
    pub fn loads_stayed(&self, before: InstId, after: InstId) -> bool {
        let is_orderly = self.is_allocation || self.arrived.is_empty() || self.are_counterparts(before, after);
        is_orderly && !self.displaced[0].contains(&before) && !self.displaced[1].contains(&after)
    }

    pub fn is_new(&self, after: Piece) -> bool {
        !matches!(after.source, Source::Undefined(_)) && after.by().is_some_and(|by| self.new.contains(&by))
    }

    /// The zeroes above a result are not what the instruction is for, so nothing makes up for their loss.
    pub fn is_gone(&self, before: Piece) -> bool {
        let is_own_work = !matches!(before.source, Source::Undefined(_) | Source::Cleared);
        let is_listed = |by| !self.is_allocation && self.gone.contains(&by) || self.transparent.contains(&by);
        is_own_work && before.by().is_some_and(is_listed)
    }

    pub fn may_explain(&self, before: Piece, after: Piece) -> bool {
        let is_lost = |piece: Piece, side: usize| {
            piece.source == Source::Later && piece.by().is_some_and(|by| self.displaced[side].contains(&by))
        };
        // Nothing explains reading no value at all, so it matters what an `Entry` turns out to be.
        let is_something =
            !matches!(after.source, Source::Undefined(_) | Source::Entry(crate::model::Location::Virtual(_)));
        self.is_new(after)
            || self.is_gone(before) && is_something
            || is_lost(before, 0)
            || is_lost(after, 1)
            || self.is_undef_input_of_divergent_phi(after)
    }

    pub fn is_undef_input_of_divergent_phi(&self, after: Piece) -> bool {
        matches!(after.source, Source::Undefined(_)) && after.by().is_some_and(|by| self.divergent.contains(&by))
    }

    /// If one operand has been rewritten, the others may have been changed to suit.
    pub fn reads_rewritten_code(&self, before: &Run, after: &Run) -> bool {
        let pieces = |run: &'_ Run| run.reads.iter().flat_map(|read| read.value.0.clone()).collect::<Vec<_>>();
        !self.is_allocation && pieces(after).into_iter().any(|piece| self.is_new(piece))
            || pieces(before).into_iter().any(|piece| self.is_gone(piece)) && !after.reads.iter().any(lacks_value)
    }
}

fn result(version: &Version, id: InstId) -> Option<Reg> {
    version.function[id].reg_at(0).map(|result| result.reg)
}

fn lacks_value(read: &crate::model::Read) -> bool {
    read.value.0.iter().any(|piece| matches!(piece.source, Source::Undefined(_)))
}

/// False where the registers have been numbered afresh.
fn keeps_names(before: &Function, after: &Function) -> bool {
    let named = |function: &Function| -> FxHashSet<_> {
        let defs =
            function.all_insts().flat_map(|id| function[id].defs().filter_map(move |def| Some((id, def.reg.virt()?))));
        defs.map(|(id, vreg)| (function[id].opcode(), function[vreg].name.clone())).collect()
    };
    let (old, new) = (named(before), named(after));
    2 * old.intersection(&new).count() >= old.len().min(new.len())
}

/// For each instruction that computes something and is no event. Those that amount to the same have the same key.
fn keys(version: &Version, by_name: bool) -> FxHashMap<InstId, Key> {
    let function = version.function;
    let key = |id: InstId| {
        let decoded = version.decoded(id);
        let forms = match decoded.action {
            Action::Compute if !decoded.is_event() => other_forms(version, id),
            Action::Means(Meaning::Constant(_) | Meaning::Extension { .. }) if decoded.memory.is_none() => Vec::new(),
            Action::Means(_) if decoded.access().is_some() => Vec::new(),
            _ => return None,
        };
        let restated = forms.first().filter(|form| form.kind == FormKind::Restatement).map(|form| form.signature);
        let least = forms.iter().map(|form| form.signature).fold(decoded.signature, Ord::min);
        let mut name = None;
        if by_name
            && function[id].uses().count() > 1
            && let Some(result) = function[id].reg_at(0).and_then(|result| result.reg.virt())
            && let VRegName::Number(number) = function[result].name
        {
            name = Some(number);
        }
        Some((
            id,
            Key {
                signature: restated.unwrap_or(least),
                folded_load: decoded.access().map(|access| access.signature),
                name,
            },
        ))
    };
    function.all_insts().filter_map(key).collect()
}

/// The instructions between each event and the next.
fn gaps(version: &Version, steps: &[Step]) -> Vec<Vec<InstId>> {
    let heads = steps.iter().filter_map(|step| if let Step::Run(head) = step { Some(*head) } else { None });
    let insts: Vec<_> = heads.flat_map(|head| version.function.bundle(head)).collect();
    insts.split(|&id| version.decoded(id).is_event()).map(<[_]>::to_vec).collect()
}
