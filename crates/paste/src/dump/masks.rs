//! A dump shows a call mask by its first registers, as in `<regmask $bh $bl $bp and 30 more...>`.

use std::sync::Arc;

use lanescope_mir::{Function, InstId, Operand, Place, RegMask, SourceMap};
use lanescope_target::{Pack, PhysReg};
use rustc_hash::FxHashMap;

use crate::note::{NoteKind, Notes};

fn shortened(operand: &Operand) -> Option<&str> {
    let Operand::Symbol(symbol) = operand else { return None };
    symbol.text.strip_prefix("<regmask")?.strip_suffix('>')
}

pub(crate) fn name_masks(function: &mut Function, map: &SourceMap, notes: &mut Notes) {
    let (pack, mut known) = (function.target.pack.clone(), FxHashMap::default());
    let has_mask = |&id: &InstId| function[id].operands.iter().any(|operand| shortened(operand).is_some());
    let calls: Vec<_> = function.all_insts().filter(has_mask).collect();
    for id in calls {
        function.edit(id, |inst| {
            for operand in &mut inst.operands {
                let Some(text) = shortened(operand) else { continue };
                let mask = known.entry(text.to_owned()).or_insert_with(|| {
                    let (mask, doubt) = identify(&pack, text);
                    doubt.into_iter().for_each(|doubt| notes.add(NoteKind::Assumed, map.span(Place::Inst(id)), doubt));
                    mask
                });
                *operand = Operand::Mask(mask.clone());
            }
        });
    }
}

/// The mask, and what to say if the text does not settle it.
fn identify(pack: &Pack, text: &str) -> (RegMask, Option<String>) {
    let names = text.split_whitespace().filter_map(|word| word.strip_prefix(['$', '%']));
    let mut shown: Vec<PhysReg> = names.filter_map(|name| pack.register_names.find(name)).collect();
    shown.sort_unstable();
    let hidden: usize =
        text.split_once(" and ").and_then(|(_, rest)| rest.split(' ').next()?.parse().ok()).unwrap_or(0);
    let count = shown.len().saturating_add(hidden);

    // Releases differ in the parts and tuples that they define, so the best fit need not be exact.
    let fits = pack.mask_names.iter().filter(|&(mask, _)| shown.iter().all(|&reg| pack.preserved(mask).contains(reg)));
    let ranked = fits.map(|(mask, name)| {
        let preserved = pack.preserved(mask);
        let is_skipped = |reg: &PhysReg| (hidden == 0 || Some(reg) < shown.last()) && !shown.contains(reg);
        let skipped = preserved.iter().filter(is_skipped).count();
        let is_exact = skipped == 0 && preserved.iter().len() == count;
        let real = || preserved.iter().filter(|&reg| !pack.is_artificial(reg));
        (!is_exact, real().filter(is_skipped).count(), real().count().abs_diff(count), name.len(), name, mask)
    });
    match ranked.min() {
        Some((false, .., mask)) => (RegMask::Named(mask), None),
        Some((_, skipped, _, _, name, mask)) if !shown.is_empty() && (hidden > 0 || skipped == 0) => {
            (RegMask::Named(mask), Some(format!("a shortened <regmask> fits no mask exactly, and is taken for {name}")))
        }
        _ => {
            let is_partial = hidden > 0 || text.trim_matches([' ', '.']).is_empty();
            let doubt = "a <regmask> fits no mask of the target, and is taken to preserve only what it shows";
            (RegMask::Custom(Arc::new(shown)), is_partial.then(|| doubt.to_owned()))
        }
    }
}
