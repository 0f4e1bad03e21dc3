//! A dump shows a call mask by its first registers, as in `<regmask $bh $bl $bp and 30 more...>`.

use std::sync::Arc;

use lanescope_mir::{Function, InstId, Operand, Place, RegMask, SourceMap};
use lanescope_target::{CallMask, PhysReg, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::drift::masks::{older_mask, used_registers};
use crate::note::{NoteKind, Notes};

fn shortened(operand: &Operand) -> Option<&str> {
    let Operand::Symbol(symbol) = operand else { return None };
    symbol.text.strip_prefix("<regmask")?.strip_suffix('>')
}

/// Gives the masks that are guesses. If `is_allocated_later`, this dump must have those that the allocator will go by.
pub(crate) fn name_masks(
    function: &mut Function,
    map: &SourceMap,
    is_allocated_later: bool,
    notes: &mut Notes,
) -> Vec<RegMask> {
    let (target, mut known, mut guessed) = (function.target.clone(), FxHashMap::default(), Vec::new());
    let has_mask = |&id: &InstId| function[id].operands.iter().any(|operand| shortened(operand).is_some());
    let calls: Vec<_> = function.all_insts().filter(has_mask).collect();
    let used = (!is_allocated_later && !calls.is_empty()).then(|| used_registers(function));
    for id in calls {
        function.edit(id, |inst| {
            for operand in &mut inst.operands {
                let Some(text) = shortened(operand) else { continue };
                let mask = known.entry(text.to_owned()).or_insert_with(|| {
                    let (mask, assumption) = identify(&target, text, used.as_ref());
                    if let Some(assumption) = assumption {
                        let message = format!("a shortened <regmask> is none of LLVM 22's, and {assumption}");
                        notes.add(NoteKind::Assumed, map.span(Place::Inst(id)), message);
                        guessed.push(mask.clone());
                    }
                    mask
                });
                *operand = Operand::Mask(mask.clone().into());
            }
        });
    }
    guessed
}

/// The mask, and what to say if the text does not settle it. It need be right only about the registers that are `used`.
fn identify(target: &Target, text: &str, used: Option<&FxHashSet<PhysReg>>) -> (RegMask, Option<String>) {
    let names = || text.split_whitespace().filter_map(|word| word.strip_prefix(['$', '%']));
    let mut shown: Vec<PhysReg> = names().filter_map(|name| target.register_names.find(name)).collect();
    shown.sort_unstable();
    shown.dedup();
    let hidden: u32 = text.split_once(" and ").and_then(|(_, rest)| rest.split(' ').next()?.parse().ok()).unwrap_or(0);
    let listing =
        Listing { shown, count: names().count() + hidden as usize, is_whole: hidden == 0 && names().count() > 0 };

    // Several names may share one set of registers. The shortest is the usual one, unless it names another system.
    let is_foreign =
        |name: &str| ["aix", "darwin"].iter().any(|os| name.contains(os) && !target.spec.triple.contains(os));
    let exact = target.mask_names.iter().filter(|&(mask, _)| listing.count > 0 && listing.is_exactly(target, mask));
    if let Some((mask, _)) = exact.min_by_key(|&(_, name)| (!name.starts_with("csr_"), is_foreign(name), name.len())) {
        return (RegMask::Named(mask), None);
    }
    let (mask, assumption) = match listing.nearest(target) {
        Some((mask, Fit::Same)) => return (RegMask::Named(mask), None),
        Some((mask, Fit::LacksSome)) if let Some(wider) = older_mask(target, mask, &listing.shown, used) => {
            (wider, format!("is taken for {} and a few more", &target.mask_names[mask]))
        }
        Some((mask, _)) => (RegMask::Named(mask), format!("is taken for {}", &target.mask_names[mask])),
        None if listing.is_whole => return (RegMask::Custom(Arc::new(listing.shown)), None),
        // Interprocedural allocation makes a mask for each callee. To assume less would blame passes that are right.
        None => {
            let unseen = target.all_registers().filter(|reg| Some(reg) > listing.shown.last());
            let preserved = listing.shown.iter().copied().chain(unseen).collect();
            (RegMask::Custom(Arc::new(preserved)), "is taken to preserve the registers that it hides".to_owned())
        }
    };
    (mask, Some(assumption))
}

enum Fit {
    /// It differs only in the nameless parts of registers, which releases define differently.
    Same,
    HasAllShown,
    LacksSome,
}

struct Listing {
    /// Sorted, as they are printed.
    shown: Vec<PhysReg>,
    count: usize,
    is_whole: bool,
}

impl Listing {
    /// The registers of `mask` that would have been shown, and are not.
    fn skipped<'a>(&'a self, target: &'a Target, mask: CallMask) -> impl Iterator<Item = PhysReg> + 'a {
        let is_in_view = |reg: &PhysReg| self.is_whole || Some(reg) < self.shown.last();
        target.preserved(mask).iter().filter(move |reg| is_in_view(reg) && self.shown.binary_search(reg).is_err())
    }

    fn is_exactly(&self, target: &Target, mask: CallMask) -> bool {
        let preserved = target.preserved(mask);
        preserved.iter().len() == self.count
            && self.shown.iter().all(|&reg| preserved.contains(reg))
            && self.skipped(target, mask).next().is_none()
    }

    /// The convention's mask that another release would print so, and how well it fits. Releases
    /// differ in the parts and tuples that they define, and in whether they list registers that hold no values.
    fn nearest(&self, target: &Target) -> Option<(CallMask, Fit)> {
        let reserved = target.always_reserved();
        let matters =
            |reg: &PhysReg| !(target.is_artificial(*reg) || target.is_constant(*reg) || reserved.contains(reg.index()));
        let lists_constants = self.shown.iter().any(|&reg| target.is_constant(reg));
        let telling: Vec<_> = self.shown.iter().copied().filter(matters).collect();
        let conventions = target.mask_names.iter().filter(|(_, name)| name.starts_with("csr_"));
        let ranked = conventions.map(|(mask, name)| {
            let preserved = target.preserved(mask);
            let lacking = telling.iter().filter(|&&reg| !preserved.contains(reg)).count();
            let listed = preserved
                .iter()
                .filter(|&reg| !target.is_artificial(reg) && (lists_constants || !target.is_constant(reg)));
            let distance = if self.count == 0 { 0 } else { listed.count().abs_diff(self.count) };
            let is_far = distance > self.count.max(preserved.iter().len()) / 2;
            (is_far, lacking + self.skipped(target, mask).filter(matters).count(), distance, name.len(), lacking, mask)
        });
        let (is_far, misfits, distance, _, lacking, mask) = ranked.min()?;
        let is_near = !is_far
            && if self.is_whole { misfits == 0 } else { !telling.is_empty() && 4 * misfits <= 3 * telling.len() };
        let fit = match (lacking, misfits, distance) {
            (_, 0, 0) if self.count > 0 => Fit::Same,
            (0, ..) => Fit::HasAllShown,
            _ => Fit::LacksSome,
        };
        is_near.then_some((mask, fit))
    }
}
