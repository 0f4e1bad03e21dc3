//! Compares what the two functions of a step compute: as they are written, and in normalized code.
//!
//! Either comparison can prove the step. Only the first can find a wrong value, since it speaks of the instructions
//! that the reader sees. But it knows less, so it does not blame an event that the second proves.

use lanescope_machine::Machine;
use lanescope_mir::{Function, InstId, Operand};
use lanescope_target::OpcodeFlags;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::constraints::slots;
use crate::explain;
use crate::flow::Flow;
use crate::model::{Decoder, Geometry, Side, Terms, Version, Versions};
use crate::permissions::{PassFacts, Permissions};
use crate::product::{Mismatch, Product};
use crate::proof::{self, ChangedCode, Exhausted, Goal, Rules, Stretches};
use crate::rewritten::Rewritten;
use crate::verdict::{Doubt, Finding, FindingKind, Verdict};

pub struct Comparison<'a> {
    pub functions: [&'a Function; 2],
    pub machine: &'a Machine,
    pub geometry: &'a Geometry,
    pub pass: PassFacts,
    /// False if the earlier function's live-ins or kill flags are known to be wrong.
    pub trusts_flags: bool,
}

impl Comparison<'_> {
    pub fn verdict(&self) -> Verdict {
        let may_need_normalizing = self.pass.permissions.intersects(Permissions::REORDER | Permissions::REWRITE);
        let normalizes_first = self.pass.is_named && self.pass.is_followed && may_need_normalizing;
        let first = self.attempt(normalizes_first);
        if first == Verdict::Proved {
            return first;
        }
        match self.attempt(!normalizes_first) {
            Verdict::Undecided(_) => first,
            decided => decided,
        }
    }

    fn attempt(&self, normalizes: bool) -> Verdict {
        self.decode(normalizes, |versions, [old, new]| {
            let mut verdict = match slots::check(versions) {
                findings @ Verdict::Findings(_) => findings,
                slots => match self.compare(versions) {
                    Verdict::Proved => slots,
                    unproved => unproved,
                },
            };
            restore_ids(&mut verdict, old, new);
            verdict
        })
    }

    fn decode<T>(&self, normalizes: bool, work: impl FnOnce(Versions, &[Rewritten; 2]) -> T) -> T {
        let rewritten = self.functions.map(|function| Rewritten::new(function, self.machine, normalizes));
        let [old, new] = &rewritten;
        let decoder = Decoder::new(self.machine, self.geometry, self.functions, normalizes);
        let mut before = Version::new(&decoder, Side::Before, old, old.given);
        before.trusts_flags &= self.trusts_flags;
        work(Versions { before: &before, after: &Version::new(&decoder, Side::After, new, old.given) }, &rewritten)
    }

    /// The events of the later function that read the right values in normalized code, though others may not.
    fn proved_events(&self) -> Option<FxHashSet<InstId>> {
        self.decode(true, |versions, [_, new]| {
            let product = Product::new(&mut Flow::new(versions.before), &mut Flow::new(versions.after)).ok()?;
            let mut terms = Terms::default();
            let stretches = Stretches::run(versions, &product, &mut terms).ok()?;
            let events = proof::event_results(&mut Rules::new(versions, &product, &stretches, terms)).ok()?;
            // An instruction whose last part is no event reads more than its events do, and is not among these.
            let mut proved: FxHashSet<_> = events.iter().map(|&(id, _)| id).filter(|&id| new.whole(id) == id).collect();
            for &(id, _) in events.iter().filter(|(_, holds)| !holds) {
                proved.remove(&new.whole(id));
            }
            Some(proved)
        })
    }

    fn compare(&self, versions: Versions) -> Verdict {
        let (mut before, mut after) = (Flow::new(versions.before), Flow::new(versions.after));
        let first = Product::new(&mut before, &mut after).map(|product| self.decide(versions, &product));
        if let Ok(Verdict::Proved) = first {
            return Verdict::Proved;
        }
        // A branch with the same code on both sides may have gone, and the next branch been paired with it in error.
        before.find_redundant_branches();
        if !before.redundant_branches.is_empty() {
            after.find_redundant_branches();
            if let Ok(product) = Product::new(&mut before, &mut after) {
                return self.decide(versions, &product);
            }
        }
        first.unwrap_or_else(|mismatch| match mismatch {
            Mismatch::TooManyPaths => {
                Verdict::Undecided(Doubt::new("the paths through the two functions are too many to pair"))
            }
            Mismatch::Stops(old, new) => {
                let doubt = explain::unpaired_events([&before, &after], old, new);
                match doubt.before.zip(doubt.after) {
                    Some((old, new)) if self.may_not_replace(versions, old, new) => forbidden_change(doubt),
                    _ => Verdict::Undecided(doubt),
                }
            }
        })
    }

    fn decide(&self, versions: Versions, product: &Product) -> Verdict {
        let too_much = |Exhausted| Verdict::Undecided(Doubt::new("the proof grew past the checker's limit"));
        let mut terms = Terms::default();
        let stretches = match Stretches::run(versions, product, &mut terms) {
            Ok(stretches) => stretches,
            Err(mismatch) => return Verdict::Undecided(explain::unpaired_stores(versions, mismatch)),
        };
        let mut rules = Rules::new(versions, product, &stretches, terms);
        let failure = match proof::first_failure(&mut rules) {
            Ok(None) => return Verdict::Proved,
            Ok(Some(failure)) => failure,
            Err(exhausted) => return too_much(exhausted),
        };

        let changes = ChangedCode::new(versions, product, self.pass.permissions);
        let event = match failure.goal {
            Goal::Event { stretch, event, .. } => Some(stretches.outcomes[stretch].events[event]),
            _ => None,
        };
        let doubt = explain::failed_goal(versions, rules.terms(), &changes, &failure, event);
        if versions.before.decoder.normalizes || event.is_none() {
            return Verdict::Undecided(doubt);
        }
        let failures = match proof::wrong_values(&mut rules, &changes, &FxHashSet::default()) {
            Ok(failures) if failures.is_empty() => return Verdict::Undecided(doubt),
            Ok(_) => proof::wrong_values(&mut rules, &changes, &self.proved_events().unwrap_or_default()),
            exhausted => exhausted,
        };
        let failures = match failures {
            // `doubt` may well be about a proved event.
            Ok(failures) if failures.is_empty() => return self.attempt(true),
            Ok(failures) => failures,
            Err(exhausted) => return too_much(exhausted),
        };
        let mut places = FxHashSet::default();
        let findings = failures.iter().map(|failure| explain::finding(versions, product, &changes, failure));
        Verdict::Findings(findings.filter(|finding| places.insert((finding.inst, finding.operand))).collect())
    }

    /// Whether the pass has no business putting the event `new` where `old` was.
    fn may_not_replace(&self, versions: Versions, old: InstId, new: InstId) -> bool {
        let permissions = self.pass.permissions;
        let (was, is) = (&versions.before.function[old], &versions.after.function[new]);
        let names_slot = |version: &Version, id: InstId| {
            version.function[id]
                .operands
                .iter()
                .filter_map(Operand::stack)
                .any(|object| version.objects.is_slot(object))
        };
        let may_edit_branches = permissions.intersects(Permissions::EDIT_BRANCHES | Permissions::SIMPLIFY);
        if permissions.contains(Permissions::REWRITE)
            || versions.before.decoder.normalizes
            || names_slot(versions.before, old)
            || names_slot(versions.after, new)
            || may_edit_branches && (was.has(OpcodeFlags::BRANCH) || is.has(OpcodeFlags::BRANCH))
            || permissions.may_turn(versions, old, new)
        {
            return false;
        }
        // Events that have only changed places are still all there.
        let mut surplus = FxHashMap::<_, isize>::default();
        for (version, change) in [(versions.before, -1), (versions.after, 1)] {
            for decoded in
                version.function.all_insts().map(|id| version.decoded(id)).filter(|decoded| decoded.is_event())
            {
                *surplus.entry(decoded.signature).or_default() += change;
            }
        }
        let is_lost = surplus[&versions.before.decoded(old).signature] < 0;
        let is_added = surplus[&versions.after.decoded(new).signature] > 0;
        // A log has no banner for some passes that add instructions, so those alone prove nothing against this one.
        is_lost && (self.pass.is_named || is_added && was.opcode() == is.opcode())
    }
}

fn forbidden_change(doubt: Doubt) -> Verdict {
    let message = format!("This pass only moves values, yet {}.", doubt.reason.replacen("the step", "it", 1));
    Verdict::Findings(vec![Finding::new(FindingKind::ForbiddenChange, message, doubt.after)])
}

/// Makes `verdict` speak of the functions as they were given.
fn restore_ids(verdict: &mut Verdict, before: &Rewritten, after: &Rewritten) {
    match verdict {
        Verdict::Proved => {}
        Verdict::Undecided(doubt) => {
            doubt.before = doubt.before.map(|id| before.whole(id));
            doubt.after = doubt.after.map(|id| after.whole(id));
        }
        Verdict::Findings(findings) => {
            for finding in findings {
                let legs = finding.lanes.iter_mut().flat_map(|lanes| &mut lanes.trail).map(|leg| &mut leg.to);
                legs.chain(&mut finding.inst).for_each(|id| *id = after.whole(*id));
                finding.path.retain(|&block| after.is_given(block));
            }
        }
    }
}
