//! Follows a value upwards to the nearest source that suits a copy's destination.
//!
//! Each value on the way remembers where the walk ended, so a chain is walked once however many copies read it.

use cranelift_entity::SecondaryMap;
use lanescope_machine::{Bug, Machine};
use lanescope_mir::{Function, InstId, VReg};
use lanescope_target::{Class, SubReg};
use rustc_hash::FxHashMap;

use super::origin::{Origin, Value, origin, value_read};

/// Each PHI on the way has to be duplicated. `llc` gives up at the tenth.
const MAX_PHIS: usize = 9;

/// Where a value is to be copied.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Destination {
    pub class: Class,
    pub part: SubReg,
    /// A new PHI takes its class from its inputs, so they have to be whole registers.
    pub through_phi: bool,
}

/// A source that may differ from path to path.
pub enum Source {
    Value(Value),
    /// One source for each input of this PHI.
    Merged(InstId, Vec<Source>),
}

pub struct Search<'a> {
    machine: &'a Machine,
    /// Only for registers that one operand defines, whole.
    pub defs: SecondaryMap<VReg, Option<InstId>>,
    /// For a register that the pass has removed, the one that took its place.
    pub replaced_by: SecondaryMap<VReg, Option<VReg>>,
    ends: FxHashMap<(Value, Destination), Option<Origin>>,
    fits: FxHashMap<(Class, SubReg, Destination), bool>,
}

impl<'a> Search<'a> {
    pub fn new(function: &Function, machine: &'a Machine) -> Self {
        let mut defs = SecondaryMap::new();
        for vreg in function.vregs() {
            let mut all = function.defs_of(vreg);
            let only = all.next().filter(|(.., def)| def.sub.is_whole() && all.next().is_none());
            defs[vreg] = only.map(|(id, ..)| id);
        }
        Self { machine, defs, replaced_by: SecondaryMap::new(), ends: FxHashMap::default(), fits: FxHashMap::default() }
    }

    /// The first value above `start` that suits `destination`, or the PHI that comes before one.
    pub fn above(&mut self, function: &Function, start: Value, destination: Destination) -> Option<Origin> {
        let (mut value, mut visited) = (start, Vec::new());
        let end = loop {
            if let Some(&known) = self.ends.get(&(value, destination)) {
                break known;
            }
            // Unreachable code may copy in a circle, and the walk then ends on this entry.
            self.ends.insert((value, destination), None);
            visited.push(value);
            let origin = if self.stops_at(value) { None } else { self.step(function, value) };
            match origin {
                Some(Origin::Value(source)) if !self.suits(function, source, destination) => value = source,
                end => break end,
            }
        };
        self.ends.extend(visited.into_iter().map(|value| ((value, destination), end)));
        end.map(|end| match end {
            Origin::Value((vreg, part)) => Origin::Value((self.replaced_by[vreg].unwrap_or(vreg), part)),
            Origin::Phi(_) => end,
        })
    }

    pub fn step(&self, function: &Function, value: Value) -> Option<Origin> {
        origin(function, self.machine, self.defs[value.0]?, value)
    }

    /// Before the fix, the walk went no further than a part of a register.
    pub fn stops_at(&self, (_, part): Value) -> bool {
        part.is_part() && self.machine.replays(Bug::StopAtSubregExtract)
    }

    /// Like [`Search::above`], but goes on through PHIs. `phis` gathers those that it has entered.
    pub fn on_every_path(
        &mut self,
        function: &Function,
        start: Value,
        destination: Destination,
        phis: &mut Vec<InstId>,
    ) -> Option<Source> {
        match self.above(function, start, destination)? {
            Origin::Value(value) => Some(Source::Value(value)),
            Origin::Phi(phi) if phis.len() == MAX_PHIS || phis.contains(&phi) => None,
            Origin::Phi(phi) => {
                phis.push(phi);
                let destination = Destination { through_phi: true, ..destination };
                let inputs = function[phi]
                    .uses()
                    .map(|input| self.on_every_path(function, value_read(input)?, destination, phis));
                Some(Source::Merged(phi, inputs.collect::<Option<_>>()?))
            }
        }
    }

    /// Whether the two ends could share a register, so that the coalescer has a chance to remove the copy.
    fn suits(&mut self, function: &Function, (vreg, part): Value, destination: Destination) -> bool {
        let (target, class) = (&function.target, function.class(vreg));
        self.defs[vreg].is_some()
            && *self.fits.entry((class, part, destination)).or_insert_with(|| {
                (part.is_whole() || !destination.through_phi)
                    && target.sub_class_with(class, part) == Some(class)
                    && target.shared_class(destination.class, destination.part, class, part).is_some()
            })
    }
}
