//! How many registers of each bank are needed, from the top of a listing to its bottom.

use serde::Serialize;

use super::banks::Banks;
use super::listing::Column;

/// More would not show in a minimap.
const MOST_SAMPLES: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Pressure {
    pub class: String,
    pub available: usize,
    /// The most that are live at once in each of so many equal runs of rows.
    pub samples: Vec<u32>,
}

pub fn pressure(column: &Column, rows: usize) -> Vec<Pressure> {
    // Not the scene's own, which it would keep: every listing needs these once, and they are large.
    let (scene, banks) = (&column.scene, Banks::of(&column.scene));
    let count = rows.min(MOST_SAMPLES);
    let of_bank = |(bank, &class)| {
        let spans = banks.tenancies.iter().filter(|tenancy| tenancy.bank == bank).flat_map(|tenancy| &tenancy.spans);
        // At one slot, ends sort before starts.
        let mut changes: Vec<_> = spans.flat_map(|&(start, end)| [(start, 1), (end, -1)]).collect();
        changes.sort_unstable();
        let sample_of = |slot| column.point(slot).row.min(rows - 1) * count / rows;
        let (mut samples, mut live) = (vec![0; count], 0u32);
        for (&(slot, change), &(next, _)) in changes.iter().zip(changes.iter().skip(1)) {
            live = live.wrapping_add_signed(change);
            if slot < next {
                samples[sample_of(slot)..=sample_of(next)].iter_mut().for_each(|most| *most = live.max(*most));
            }
        }
        let available = scene.machine.allocation_order(class).len();
        Pressure { class: scene.function.target.class_names[class].to_owned(), available, samples }
    };
    banks.classes.iter().enumerate().map(of_bank).collect()
}
