//! Pairs the lines of two versions of a function by identity, whatever their text.

use std::hash::Hash;

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// A line's positions in the two versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    Removed(usize),
    Added(usize),
    Kept(usize, usize),
}

/// Merges two lists of distinct keys, keeping the order of each. A key that moved is removed and added.
pub fn align<Key: Copy + Hash + Ord>(before: &[Key], after: &[Key]) -> Vec<Pairing> {
    // A diff takes time in proportion to the differences. Few keys move, so leave out those that came or went.
    let (old_positions, old_keys) = shared(before, after);
    let (new_positions, new_keys) = shared(after, before);
    let kept = capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys)
        .into_iter()
        .filter(|operation| operation.tag() == DiffTag::Equal)
        .flat_map(|operation| operation.old_range().zip(operation.new_range()))
        .map(|(old, new)| (old_positions[old], new_positions[new]));

    let mut pairings = Vec::with_capacity(after.len());
    let (mut next_old, mut next_new) = (0, 0);
    for (old, new) in kept {
        pairings.extend((next_old..old).map(Pairing::Removed));
        pairings.extend((next_new..new).map(Pairing::Added));
        pairings.push(Pairing::Kept(old, new));
        (next_old, next_new) = (old + 1, new + 1);
    }
    pairings.extend((next_old..before.len()).map(Pairing::Removed));
    pairings.extend((next_new..after.len()).map(Pairing::Added));
    pairings
}

/// The positions and values of the `keys` that are among `others` too.
fn shared<Key: Copy + Hash + Eq>(keys: &[Key], others: &[Key]) -> (Vec<usize>, Vec<Key>) {
    let others: FxHashSet<Key> = others.iter().copied().collect();
    keys.iter().copied().enumerate().filter(|(_, key)| others.contains(key)).unzip()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(before: &str, after: &str, expected: &str) {
        let (before, after): (Vec<char>, Vec<char>) = (before.chars().collect(), after.chars().collect());
        let describe = |pairing| match pairing {
            Pairing::Removed(old) => format!("-{}", before[old]),
            Pairing::Added(new) => format!("+{}", after[new]),
            Pairing::Kept(old, new) => format!("{}{}", before[old], after[new]),
        };
        assert_eq!(align(&before, &after).into_iter().map(describe).collect::<Vec<_>>().join(" "), expected);
    }

    #[test]
    fn a_replacement_follows_what_it_replaces() {
        check("abc", "axyc", "aa -b +x +y cc");
    }

    #[test]
    fn both_ends_can_change() {
        check("abc", "xby", "-a +x bb -c +y");
    }

    #[test]
    fn only_the_line_that_moved_is_shown_as_moved() {
        check("abcd", "bcda", "-a bb cc dd +a");
    }
}
