//! Pairs the lines of two versions of a function, or the words of two versions of a line.

use std::hash::Hash;

use imara_diff::{Algorithm, Diff, InternedInput, Interner};

/// A key's positions in the two versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    Removed(usize),
    Added(usize),
    Kept(usize, usize),
}

/// Merges two lists, keeping the order of each. A key that moved is removed and added.
pub fn align<Key: Hash + Eq>(before: impl Iterator<Item = Key>, after: impl Iterator<Item = Key>) -> Vec<Pairing> {
    let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(0) };
    input.update_before(before);
    input.update_after(after);
    let diff = Diff::compute(Algorithm::Myers, &input);

    let mut pairings = Vec::with_capacity(input.after.len());
    let (mut old, mut new) = (0, 0);
    while old < input.before.len() || new < input.after.len() {
        if old < input.before.len() && diff.is_removed(old as u32) {
            pairings.push(Pairing::Removed(old));
            old += 1;
        } else if diff.is_added(new as u32) {
            pairings.push(Pairing::Added(new));
            new += 1;
        } else {
            pairings.push(Pairing::Kept(old, new));
            (old, new) = (old + 1, new + 1);
        }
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
