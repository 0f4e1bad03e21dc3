//! A load may trap, even if nothing reads its result. So each load of the later function needs a *witness*: a load of
//! the earlier function from the same address, at least as wide and as strictly aligned.

use lanescope_mir::Pointer;
use rustc_hash::{FxHashMap, FxHashSet};

use super::stretches::Stretches;
use crate::model::{RunId, Severity, Signature, Terms, Version, Versions};
use crate::product::StretchId;

/// How many loads on either side of the likeliest witness are tried too.
const REACH: usize = 24;

pub struct Witnesses {
    by_signature: FxHashMap<(StretchId, Signature), Vec<RunId>>,
    by_fingerprint: FxHashMap<(StretchId, u64), Vec<RunId>>,
    /// The loads that the earlier function says may be done anywhere.
    constants: FxHashMap<Signature, FxHashSet<Demand>>,
}

/// What must be true of an address for a load not to trap. Both are 0 where the opcode is all that is known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Demand {
    bits: u32,
    alignment: u64,
}

impl Demand {
    fn of(version: &Version, terms: &Terms, load: RunId) -> Self {
        let access = version.decoded(terms.runs[load].inst).access();
        access.map_or(Self { bits: 0, alignment: 0 }, |access| Self { bits: access.bits, alignment: access.alignment })
    }

    /// What is true of the address if the earlier function runs `load`.
    fn met_by(before: &Version, terms: &Terms, load: RunId) -> Self {
        let stated = before.function[terms.runs[load].inst].memory.iter().map(|access| access.alignment()).min();
        let own = Self::of(before, terms, load);
        Self { alignment: own.alignment.max(stated.unwrap_or(0)), ..own }
    }

    fn covers(self, other: Self) -> bool {
        self.bits >= other.bits && self.alignment >= other.alignment
    }
}

/// An entry of a jump table is constant too, but is there only for an index that has been checked.
fn is_safe_anywhere(version: &Version, terms: &Terms, load: RunId) -> bool {
    let inst = &version.function[terms.runs[load].inst];
    version.is_constant_load(inst) && inst.memory.iter().all(|access| access.pointer != Pointer::JumpTable)
}

impl Witnesses {
    pub fn new(Versions { before, .. }: Versions, stretches: &Stretches, terms: &Terms) -> Self {
        let (by_signature, by_fingerprint, constants) = Default::default();
        let mut witnesses = Self { by_signature, by_fingerprint, constants };
        for (stretch, outcome) in &stretches.outcomes {
            for &load in &outcome.loads[0] {
                let run = &terms.runs[load];
                if is_safe_anywhere(before, terms, load) {
                    witnesses.constants.entry(run.signature).or_default().insert(Demand::met_by(before, terms, load));
                }
                witnesses.by_signature.entry((stretch, run.signature)).or_default().push(load);
                if before.decoder.normalizes {
                    witnesses.by_fingerprint.entry((stretch, run.fingerprint)).or_default().push(load);
                }
            }
        }
        witnesses
    }

    /// The loads of the later function that need a witness, each with its stretch and its rank among those like it.
    pub fn doubtful_loads(
        &self,
        Versions { after, .. }: Versions,
        stretches: &Stretches,
        terms: &Terms,
    ) -> Vec<(StretchId, RunId, u32)> {
        let mut doubtful = Vec::new();
        for (stretch, outcome) in &stretches.outcomes {
            let mut counts = FxHashMap::<Signature, u32>::default();
            for &load in &outcome.loads[1] {
                let (signature, demand) = (terms.runs[load].signature, Demand::of(after, terms, load));
                let count = counts.entry(signature).or_default();
                let is_known =
                    self.constants.get(&signature).is_some_and(|all| all.iter().any(|met| met.covers(demand)));
                if !(is_known && is_safe_anywhere(after, terms, load)) {
                    doubtful.push((stretch, load, *count));
                }
                *count += 1;
            }
        }
        doubtful
    }

    /// The loads of `stretch` that would be witnesses if they had the address of `load`, the likeliest first.
    pub fn candidates(
        &self,
        versions: Versions,
        terms: &Terms,
        stretch: StretchId,
        load: RunId,
        rank: u32,
    ) -> Vec<RunId> {
        let run = &terms.runs[load];
        let Some(alike) = self.by_signature.get(&(stretch, run.signature)) else { return Vec::new() };
        let likeliest = (rank as usize).min(alike.len() - 1);
        let around = (1..=REACH).flat_map(|distance| [likeliest.checked_sub(distance), Some(likeliest + distance)]);
        let nearest = [likeliest].into_iter().chain(around.flatten()).filter_map(|index| alike.get(index));
        let twins = self.by_fingerprint.get(&(stretch, run.fingerprint)).into_iter().flatten().take(REACH);

        let inputs =
            |load: RunId| terms.runs[load].reads.iter().filter(|read| read.severity == Severity::Fault).count();
        let demand = Demand::of(versions.after, terms, load);
        let fits = |&witness: &RunId| {
            terms.runs[witness].signature == run.signature
                && inputs(witness) == inputs(load)
                && Demand::met_by(versions.before, terms, witness).covers(demand)
        };
        twins.chain(nearest).copied().filter(fits).collect()
    }
}
