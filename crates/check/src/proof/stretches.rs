//! Runs each stretch in both functions, and pairs its events.
//!
//! In normalized code, the plain stores between two other events may come in another order. They are paired by what
//! they seem to store, which the proof then checks. Two that have traded places must not alias.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use cranelift_entity::PrimaryMap;
use lanescope_mir::InstId;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::alias::{is_in_spill_slot, may_alias};
use crate::model::{Execution, RunId, State, Terms, Version, Versions};
use crate::product::{Product, StretchId};

/// A step writes about one location, but a long stretch of allocated code writes the same few again and again.
const MOST_RESERVED: usize = 400;

pub struct Stretches {
    pub outcomes: PrimaryMap<StretchId, Outcome>,
    /// By the number of an event of the later function: its partner's.
    partners: Vec<u32>,
    /// By the number of an event: the first of the run of events around it that were reordered among themselves.
    group_starts: Vec<u32>,
    /// For each load of normalized code.
    homes: FxHashMap<RunId, StretchId>,
}

pub struct Outcome {
    pub before: State,
    pub after: State,
    /// In the order of the earlier function.
    pub events: Vec<(RunId, RunId)>,
    /// Those of the earlier function, and of the later.
    pub loads: [Vec<RunId>; 2],
    first_event: u32,
}

pub enum StoreMismatch {
    /// A store of the earlier function, of the later, or one of each, that has no partner.
    Unpaired(Option<InstId>, Option<InstId>),
    /// Two stores of the earlier function, and the one that the second has become.
    Reordered { first: InstId, second: InstId, moved: InstId },
}

impl Stretches {
    pub fn run(versions: Versions, product: &Product, terms: &mut Terms) -> Result<Self, StoreMismatch> {
        let (outcomes, partners, group_starts, homes) = Default::default();
        let mut all = Self { outcomes, partners, group_starts, homes };
        terms.runs.reserve(product.stretches.values().map(|stretch| stretch.before.len() + stretch.after.len()).sum());
        for (id, stretch) in &product.stretches {
            let first_event = all.partners.len() as u32;
            let [(before, old, old_loads), (after, new, new_loads)] =
                [(versions.before, &stretch.before), (versions.after, &stretch.after)].map(|(version, steps)| {
                    let mut execution = Execution::new(version, terms, first_event);
                    execution.state.reserve(steps.len().min(MOST_RESERVED));
                    steps.iter().for_each(|&step| execution.step(step));
                    (execution.state, execution.events, execution.loads)
                });
            let partners = pair_events(versions, terms, &old, &new)?;
            let (mut events, mut start, mut highest) = (Vec::from_iter(old.iter().map(|&run| (run, run))), 0, 0);
            for (position, (&run, &partner)) in new.iter().zip(&partners).enumerate() {
                events[partner].1 = run;
                terms.runs[run].event = Some(first_event + partner as u32);
                all.partners.push(first_event + partner as u32);
                all.group_starts.push(first_event + start as u32);
                highest = highest.max(partner);
                if highest == position {
                    start = position + 1;
                }
            }
            if versions.before.decoder.normalizes {
                all.homes.extend(old_loads.iter().chain(&new_loads).map(|&load| (load, id)));
            }
            all.outcomes.push(Outcome { before, after, events, loads: [old_loads, new_loads], first_event });
        }
        Ok(all)
    }

    /// Whether both functions have run the same events once each has run the one with this number.
    pub fn agree_after(&self, event: u32) -> bool {
        self.group_starts.get(event as usize + 1).is_none_or(|&start| start == event + 1)
    }

    /// Whether two loads of one stretch have only such stores between them as cannot change what they read.
    pub fn see_same_memory(&self, before: &Version, terms: &Terms, old: RunId, new: RunId) -> bool {
        let Some(&stretch) = self.homes.get(&old).filter(|&home| self.homes.get(&new) == Some(home)) else {
            return false;
        };
        let Outcome { events, first_event, .. } = &self.outcomes[stretch];
        let [old_end, new_end] = [old, new].map(|load| first_event + terms.runs[load].events_before);
        let earlier = old_end.min(new_end);
        let start = self.group_starts.get(earlier as usize).map_or(earlier, |&start| start);
        let seen_by_new: BTreeSet<_> = self.partners[start as usize..new_end as usize].iter().copied().collect();
        let is_harmless = |number: &u32| {
            let (store, _) = events[(number - first_event) as usize];
            let id = terms.runs[store].inst;
            if before.function[id].is_inline_asm() {
                !before.function[id].may_store() && is_in_spill_slot(before.function, terms.runs[old].inst)
            } else {
                before.decoded(id).is_movable && !may_alias(before, terms, old, store)
            }
        };
        (start..old_end).collect::<BTreeSet<_>>().symmetric_difference(&seen_by_new).all(is_harmless)
    }
}

/// For each event of the later function, the position of its partner.
fn pair_events(versions: Versions, terms: &Terms, old: &[RunId], new: &[RunId]) -> Result<Vec<usize>, StoreMismatch> {
    let is_fixed = |version: &Version, run: RunId| !version.decoded(terms.runs[run].inst).is_movable;
    let old_gaps = old.split(|&run| is_fixed(versions.before, run));
    let mut partners = Vec::new();
    for (old_stores, new_stores) in old_gaps.zip(new.split(|&run| is_fixed(versions.after, run))) {
        let start = partners.len();
        partners.extend(pair_stores(versions, terms, old_stores, new_stores)?.into_iter().map(|index| start + index));
        partners.push(partners.len());
    }
    partners.pop();
    Ok(partners)
}

/// What two stores must share to be paired, from the most telling to the least.
#[derive(Clone, Copy)]
enum Likeness {
    Fingerprint,
    MemoryOperand,
    Signature,
}

fn pair_stores(versions: Versions, terms: &Terms, old: &[RunId], new: &[RunId]) -> Result<Vec<usize>, StoreMismatch> {
    if old.is_empty() && new.is_empty() {
        return Ok(Vec::new());
    }
    let inst = |run: RunId| terms.runs[run].inst;
    let attempt = |likeness| {
        let key = |version: &Version, run: RunId| match likeness {
            Likeness::Fingerprint => terms.runs[run].fingerprint,
            Likeness::MemoryOperand => {
                let place = version.function[inst(run)].memory.first().map(|access| (&access.pointer, access.offset));
                FxBuildHasher.hash_one((terms.runs[run].signature, format!("{place:?}")))
            }
            Likeness::Signature => FxBuildHasher.hash_one(terms.runs[run].signature),
        };
        let mut waiting = FxHashMap::<u64, Vec<usize>>::default();
        for (index, &run) in old.iter().enumerate().rev() {
            waiting.entry(key(versions.before, run)).or_default().push(index);
        }
        let partners: Vec<_> = new.iter().map(|&run| waiting.get_mut(&key(versions.after, run))?.pop()).collect();
        let lost = waiting.into_values().flatten().min().map(|index| inst(old[index]));
        match (lost, partners.iter().position(Option::is_none)) {
            (None, None) => Ok(partners.into_iter().flatten().collect::<Vec<_>>()),
            (lost, extra) => Err(StoreMismatch::Unpaired(lost, extra.map(|index| inst(new[index])))),
        }
    };
    let partners = attempt(Likeness::Fingerprint)
        .or_else(|_| attempt(Likeness::MemoryOperand))
        .or_else(|_| attempt(Likeness::Signature))?;

    let mut done = BTreeSet::new();
    for &index in &partners {
        if let Some(&later) =
            done.range(index..).find(|&&later| may_alias(versions.before, terms, old[index], old[later]))
        {
            let moved = partners.iter().position(|&partner| partner == later).expect("it has been paired");
            return Err(StoreMismatch::Reordered {
                first: inst(old[index]),
                second: inst(old[later]),
                moved: inst(new[moved]),
            });
        }
        done.insert(index);
    }
    Ok(partners)
}
