//! How many registers of each bank are needed, from the top of a listing to its bottom.

use serde::Serialize;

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
    let (scene, banks) = (&column.scene, column.scene.find_banks());
    let count = rows.min(MOST_SAMPLES);
    let of_bank = |(bank, &class)| {
        let sample_of = |slot| column.point(slot).row.min(rows - 1) * count / rows;
        let mut samples = vec![0; count];
        for pair in banks.levels(bank).windows(2) {
            let ((slot, live), (next, _)) = (pair[0], pair[1]);
            samples[sample_of(slot)..=sample_of(next)].iter_mut().for_each(|most| *most = (live as u32).max(*most));
        }
        let available = scene.machine.allocation_order(class).len();
        Pressure { class: scene.function.target.class_names[class].to_owned(), available, samples }
    };
    banks.classes.iter().enumerate().map(of_bank).collect()
}
