//! Pairs the lines of two versions of a function, or the words of two versions of a line.

use std::hash::Hash;

use lanescope_check::common_subsequence;

/// A key's positions in the two versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    Removed(usize),
    Added(usize),
    Kept(usize, usize),
}

/// Merges two lists, keeping the order of each. A key that moved is removed and added.
pub fn align<Key: Hash + Eq>(before: impl Iterator<Item = Key>, after: impl Iterator<Item = Key>) -> Vec<Pairing> {
    let (before, after): (Vec<_>, Vec<_>) = (before.collect(), after.collect());
    let mut pairings = Vec::with_capacity(after.len());
    let mut next = (0, 0);
    for (old, new) in common_subsequence(&before, &after).into_iter().chain([(before.len(), after.len())]) {
        pairings.extend((next.0..old).map(Pairing::Removed).chain((next.1..new).map(Pairing::Added)));
        pairings.extend((old < before.len()).then_some(Pairing::Kept(old, new)));
        next = (old + 1, new + 1);
    }
    pairings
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
        assert_eq!(
            align(before.iter(), after.iter()).into_iter().map(describe).collect::<Vec<_>>().join(" "),
            expected
        );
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
