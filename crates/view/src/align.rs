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
        if old < before.len() {
            pairings.push(Pairing::Kept(old, new));
        }
        next = (old + 1, new + 1);
    }
    pairings
}

/// The same for keys that occur once in each list, without a search. Gives up if one has moved.
pub fn align_unmoved<Key: Copy + Eq>(
    (before, is_in_before): (&[Key], impl Fn(Key) -> bool),
    (after, is_in_after): (&[Key], impl Fn(Key) -> bool),
) -> Option<Vec<Pairing>> {
    let mut pairings = Vec::with_capacity(after.len());
    let (mut old, mut new) = (0, 0);
    loop {
        let pairing = match (before.get(old), after.get(new)) {
            (None, None) => return Some(pairings),
            (from, to) if from == to => Pairing::Kept(old, new),
            (Some(&from), _) if !is_in_after(from) => Pairing::Removed(old),
            (_, Some(&to)) if !is_in_before(to) => Pairing::Added(new),
            _ => return None,
        };
        old += usize::from(!matches!(pairing, Pairing::Added(_)));
        new += usize::from(!matches!(pairing, Pairing::Removed(_)));
        pairings.push(pairing);
    }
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
    fn the_short_way_agrees_unless_a_key_has_moved() {
        let short = |before: &[u8], after: &[u8]| {
            align_unmoved((before, |key| before.contains(&key)), (after, |key| after.contains(&key)))
        };
        for (before, after) in [("abc", "axyc"), ("abc", "xby"), ("", "a"), ("ab", "")] {
            assert_eq!(short(before.as_bytes(), after.as_bytes()), Some(align(before.bytes(), after.bytes())));
        }
        assert_eq!(short(b"abcd", b"bcda"), None);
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
