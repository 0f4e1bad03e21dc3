//! What `llc`'s pass started from, as far as the log before it tells.
//!
//! A dump has the code. It lacks the slot indexes of erased instructions, the intervals as earlier passes patched them,
//! and the order in which each register's operands were made. Our own passes leave all three, so where they have made
//! the log's code, their result is the best input for the next. Otherwise the dump is taken, with what can be recovered.

use std::ops::RangeInclusive;
use std::sync::Arc;

use lanescope_driver::{Run, Version};
use lanescope_mir::Function;
use lanescope_pass::Snapshot;

use super::catch_up::catch_up;
use super::index_list::IndexList;
use super::slots::Numbering;

#[derive(Default)]
pub struct History {
    /// Our latest result that was the log's. Passes that we lack may have run since.
    ours: Option<Arc<Version>>,
    /// The slot indexes of the code after some step, with the erased ones that are known.
    indexes: Option<(usize, IndexList)>,
}

impl History {
    /// `result` is what our passes made of the group that ends with `step`, if that was the log's code.
    pub fn go_on_from(&mut self, run: &Run, step: usize, result: Option<Arc<Version>>) {
        if let (Some(ours), Ok(dump)) = (result.as_deref().and_then(Numbering::of), run.version(step))
            && Numbering::of(&dump).is_some_and(|shown| shown.points == ours.points)
        {
            self.indexes = Some((step, IndexList::new(dump.function(), &ours)));
        }
        // After a step that was not the same, an earlier result may still do, once it has caught up.
        self.ours = result.or(self.ours.take());
    }

    /// The likeliest first. Fails if no pass can run on the dump before the group.
    pub fn inputs(&mut self, run: &Run, group: RangeInclusive<usize>) -> Result<Vec<Version>, String> {
        let first = *group.start();
        let dump = run.version(first - 1).map_err(|_| "the dump before it cannot be read")?;
        if let Some(violation) = dump.violations.first() {
            return Err(format!("the dump before it fails verification: {}", violation.message));
        }
        let ours = self.ours.as_ref().and_then(|ours| catch_up(ours, dump.function()));
        let shown = self.numbering_after(run, first - 1);
        let mut numberings = Vec::from_iter(shown.clone());
        // Greedy begins by spacing all entries evenly, so the margin of its dump is a second witness of the erased ones.
        if let Some(shown) = &shown
            && let Some(greedy) = group.rev().find(|&step| run.stages[step].pass == "greedy")
            && let Ok(after) = run.version(greedy)
            && Numbering::of(&after)
                .is_some_and(|later| later.points != shown.points || shown.packed().points == shown.points)
        {
            numberings = vec![shown.packed()];
            numberings.extend(shown.packed_as_in(dump.function(), &after));
            numberings.dedup();
            self.indexes = numberings.last().map(|packed| (first - 1, IndexList::new(dump.function(), packed)));
        }

        let read = run.as_llc_had_it(&dump);
        let knows_kills = knows_kills(run, first);
        let fresh = |function: &Function, numbering: Option<&Numbering>, lineage| {
            let mut snapshot = Snapshot::new(function.clone());
            (snapshot.knows_loops, snapshot.knows_kills) = (true, knows_kills);
            snapshot.slots = numbering.map(|numbering| numbering.slots(function));
            Version::made(snapshot, dump.machine.clone(), lineage)
        };
        let mut inputs = Vec::new();
        if let Some(ours) = &ours {
            let own = Numbering::of(ours);
            for numbering in &numberings {
                let mut snapshot = Snapshot::clone(&ours.snapshot);
                if own.as_ref() != Some(numbering) {
                    snapshot.renumber(numbering.slots(ours.function()));
                }
                inputs.push(Version::made(snapshot, dump.machine.clone(), ours.lineage));
            }
            inputs.push(fresh(ours.function(), numberings.first(), ours.lineage));
        }
        inputs.push(fresh(&read, numberings.first(), dump.lineage));
        inputs.extend(numberings.iter().skip(1).map(|numbering| fresh(&read, Some(numbering), dump.lineage)));
        Ok(inputs)
    }

    /// Follows the slot indexes through the dumps up to `last`. Nothing if its dump has none.
    fn numbering_after(&mut self, run: &Run, last: usize) -> Option<Numbering> {
        let (first, mut list) = self.indexes.take().map_or((None, None), |(step, list)| (Some(step + 1), Some(list)));
        let is_numbered = |step: usize| run.version(step).is_ok_and(|version| version.snapshot.slots.is_some());
        let first = first.or_else(|| (0..=last).rev().take_while(|&step| is_numbered(step)).last())?;
        for step in first..=last {
            let dump = run.version(step).ok()?;
            let shown = Numbering::of(&dump)?;
            list = Some(match list {
                Some(list)
                    if list.numbering().points == shown.points
                        && run.version(step - 1).is_ok_and(|before| Arc::ptr_eq(&before, &dump)) =>
                {
                    list
                }
                Some(list) => list.followed_by(dump.function(), &shown),
                None => IndexList::new(dump.function(), &shown),
            });
        }
        Some(self.indexes.insert((last, list?)).1.numbering())
    }
}

/// Whether `livevars` has run before `step`, and intervals have not yet taken over.
fn knows_kills(run: &Run, step: usize) -> bool {
    let mut earlier = run.stages[..step].iter().rev().map(|stage| &*stage.pass);
    earlier.find(|&pass| matches!(pass, "livevars" | "liveintervals" | "twoaddressinstruction")) == Some("livevars")
}
