//! A pack seen through one triple, CPU and set of features.

use std::ops::Deref;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use crate::pack::{Condition, Feature, Variant};
use crate::{Pack, PhysReg};

/// A subtarget as `llc`'s flags spell it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TargetSpec {
    pub triple: String,
    pub cpu: String,
    /// Such as `+sve2,-neon`. Later entries win.
    pub features: String,
}

#[derive(Debug)]
pub struct Target {
    pub pack: Arc<Pack>,
    pub spec: TargetSpec,
    variant: usize,
    features: FixedBitSet,
    /// For each feature, what the list of features last says of it by name.
    stated: Vec<Option<bool>>,
    /// Whether it has the feature of the pack's [`Narrowing`](crate::supplement::Narrowing).
    pub(crate) narrows_operands: bool,
}

impl Deref for Target {
    type Target = Pack;
    fn deref(&self) -> &Pack {
        &self.pack
    }
}

impl Target {
    /// Like LLVM, this passes over a CPU or feature that it does not know; see [`Pack::unknown_names`].
    pub fn new(pack: Arc<Pack>, spec: TargetSpec) -> Self {
        let of_triple = pack.architecture_features(&spec);
        let asked_for = pack.features_of(of_triple.unwrap_or_default(), &spec);
        let fitting = pack.variants.iter().position(|variant| pack.fits(&variant.condition, &spec, &asked_for));
        let variant = fitting.unwrap_or(pack.variants.len() - 1);
        let features = pack.features_of(of_triple.unwrap_or(&pack.variants[variant].features), &spec);
        let mut stated = vec![None; pack.implied_features.len()];
        for (name, is_on) in switches(&spec.features) {
            if let Some(feature) = pack.feature_names.find(name) {
                stated[feature] = Some(is_on);
            }
        }
        let mut target = Self { pack, spec, variant, features, stated, narrows_operands: false };
        target.narrows_operands =
            target.supplement.narrowing.as_ref().is_some_and(|own| target.has_feature(&own.feature));
        target
    }

    pub fn variant(&self) -> &Variant {
        &self.variants[self.variant]
    }

    pub fn has_feature(&self, name: &str) -> bool {
        self.feature_names.find(name).is_some_and(|feature| self.features.contains(feature))
    }

    /// Whether the list of features switches this one on or off by name.
    pub fn stated_feature(&self, name: &str) -> Option<bool> {
        self.stated[self.feature_names.find(name)?]
    }

    /// The registers reserved in a function that needs no frame pointer, by register number.
    pub fn always_reserved(&self) -> FixedBitSet {
        let variant = self.variant();
        let numbers = |list: usize| self.register_lists[list].iter().map(PhysReg::index);
        let mut reserved = FixedBitSet::with_capacity(self.register_count());
        reserved.extend(numbers(variant.reserved));
        let switched = variant
            .feature_effects
            .iter()
            .filter(|effect| self.features.contains(effect.feature) != variant.features.contains(&effect.feature));
        // Freeing comes first, so that a register which any feature reserves stays reserved.
        switched.clone().flat_map(|effect| numbers(effect.frees)).for_each(|reg| reserved.remove(reg));
        reserved.extend(switched.flat_map(|effect| numbers(effect.reserves)));
        reserved
    }

    /// The further registers reserved in a function that keeps a frame pointer.
    pub fn frame_pointer_registers(&self) -> &[PhysReg] {
        self.register_lists[self.variant().frame_pointer].as_slice()
    }

    /// The further registers reserved in a function that realigns a stack of varying size.
    pub fn base_pointer_registers(&self) -> &[PhysReg] {
        self.register_lists[self.variant().base_pointer].as_slice()
    }

    /// The registers that a function must restore, for the first of the pack's conventions that it `follows`.
    pub fn callee_saved(&self, follows: impl Fn(&str) -> bool) -> &[PhysReg] {
        let lists = &self.variant().callee_saved;
        let found = lists.iter().find(|(convention, _)| follows(convention)).or(lists.first());
        found.map_or(&[], |&(_, list)| self.register_lists[list].as_slice())
    }

    /// What naming `reg` in an instruction costs, for instance in a longer encoding.
    pub fn cost_per_use(&self, reg: PhysReg) -> u8 {
        self.cost_tables[self.variant().cost_table][reg.index()]
    }
}

/// The features that a string like `+a,-b` names, and whether each is on.
fn switches(features: &str) -> impl Iterator<Item = (&str, bool)> {
    let words = features.split(',').map(str::trim).filter(|word| !word.is_empty());
    words.map(|word| (word.trim_start_matches(['+', '-']), !word.starts_with('-')))
}

impl Pack {
    /// The CPU and features of `spec` that this target does not have.
    pub fn unknown_names<'a>(&self, spec: &'a TargetSpec) -> Vec<&'a str> {
        let cpu = Some(&*spec.cpu).filter(|cpu| !cpu.is_empty() && self.processor_names.find(cpu).is_none());
        let features = switches(&spec.features).map(|(name, _)| name);
        cpu.into_iter().chain(features.filter(|name| self.feature_names.find(name).is_none())).collect()
    }

    fn fits(&self, condition: &Condition, spec: &TargetSpec, features: &FixedBitSet) -> bool {
        // The dash lets a prefix such as `thumb-` stand for the whole architecture name.
        let triple = format!("{}-", spec.triple);
        (condition.arch.is_empty() || condition.arch.iter().any(|arch| triple.starts_with(arch)))
            && (condition.os.is_empty() || condition.os.iter().any(|os| triple.contains(os)))
            && (condition.cpu.is_empty() || condition.cpu == spec.cpu)
            && switches(&condition.features)
                .all(|(name, _)| self.feature_names.find(name).is_some_and(|feature| features.contains(feature)))
    }

    fn features_of(&self, base: &[Feature], spec: &TargetSpec) -> FixedBitSet {
        let mut features = FixedBitSet::with_capacity(self.implied_features.len());
        features.extend(base.iter().copied());
        if let Some(cpu) = self.processor_names.find(&spec.cpu) {
            self.processor_features[cpu].iter().for_each(|&feature| self.switch_on(feature, &mut features));
        }
        for (name, on) in switches(&spec.features) {
            match self.feature_names.find(name) {
                Some(feature) if on => self.switch_on(feature, &mut features),
                Some(feature) => self.switch_off(feature, &mut features),
                None => {}
            }
        }
        features
    }

    /// Whether `wanted` is one of `features`, or follows from them.
    pub(crate) fn implies(&self, features: &[Feature], wanted: Feature) -> bool {
        let mut closure = FixedBitSet::with_capacity(self.implied_features.len());
        features.iter().for_each(|&feature| self.switch_on(feature, &mut closure));
        closure.contains(wanted)
    }

    fn switch_on(&self, feature: Feature, features: &mut FixedBitSet) {
        if !features.put(feature) {
            self.implied_features[feature].iter().for_each(|&implied| self.switch_on(implied, features));
        }
    }

    fn switch_off(&self, feature: Feature, features: &mut FixedBitSet) {
        if features.contains(feature) {
            features.remove(feature);
            let dependents = self.implied_features.iter().enumerate().filter(|(_, implied)| implied.contains(&feature));
            dependents.for_each(|(dependent, _)| self.switch_off(dependent, features));
        }
    }
}
