//! What holds at one point on every path. Registers stand for their values in the earlier function.

use std::collections::{BTreeMap, BTreeSet};

/// A length that is asked for. What is granted also depends on the ratio of the type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Length {
    Constant(i64),
    Maximum,
    Register(String),
}

/// Widths and group sizes are logarithms.
#[derive(Clone, Copy)]
pub struct Type {
    pub width: i64,
    pub group: i64,
    /// Whether the tail, and whether the elements that are masked off, stay as they are.
    pub keeps: [bool; 2],
    pub is_alternative: bool,
}

impl Type {
    pub fn decode(bits: i64) -> Self {
        Self {
            width: 3 + (bits >> 3 & 7),
            group: if bits & 4 == 0 { bits & 3 } else { (bits & 3) - 4 },
            keeps: [bits & 0x40 == 0, bits & 0x80 == 0],
            is_alternative: bits & 0x100 != 0,
        }
    }

    pub fn ratio(self) -> i64 {
        self.width - self.group
    }
}

/// A length as granted for a ratio.
type Grant = (Length, i64);

#[derive(Clone, Default, PartialEq)]
pub struct Facts {
    pub width: Option<i64>,
    pub group: Option<i64>,
    pub ratio: Option<i64>,
    pub keeps: [bool; 2],
    pub is_alternative: Option<bool>,
    /// `$vl` is what each of these would be granted.
    pub lengths: BTreeSet<Length>,
    /// The registers that hold a grant.
    grants: BTreeSet<(String, Grant)>,
    /// The registers on which the functions may differ, each with the grants that it equals in the later one.
    disputed: BTreeMap<String, BTreeSet<Grant>>,
}

impl Facts {
    pub fn meet(&self, other: &Self) -> Self {
        fn common<T: PartialEq>(a: Option<T>, b: Option<T>) -> Option<T> {
            if a == b { a } else { None }
        }
        let shared = |name: &String| self.disputed.get(name).zip(other.disputed.get(name)).map(|(a, b)| a & b);
        let names = self.disputed.keys().chain(other.disputed.keys());
        Self {
            width: common(self.width, other.width),
            group: common(self.group, other.group),
            ratio: common(self.ratio, other.ratio),
            keeps: [0, 1].map(|at| self.keeps[at] && other.keeps[at]),
            is_alternative: common(self.is_alternative, other.is_alternative),
            lengths: if self.ratio == other.ratio { &self.lengths & &other.lengths } else { BTreeSet::new() },
            grants: &self.grants & &other.grants,
            disputed: names.map(|name| (name.clone(), shared(name).unwrap_or_default())).collect(),
        }
    }

    pub fn agree_on(&self, name: &str) -> bool {
        !self.disputed.contains_key(name)
    }

    pub fn set_type(&mut self, ty: Type) {
        (self.width, self.group, self.ratio) = (Some(ty.width), Some(ty.group), Some(ty.ratio()));
        (self.keeps, self.is_alternative) = (ty.keeps, Some(ty.is_alternative));
    }

    pub fn configure(&mut self, length: Option<Length>, ty: Type) {
        self.set_type(ty);
        self.lengths = length.into_iter().collect();
        self.add_equal_lengths();
    }

    pub fn forget_configuration(&mut self) {
        *self = Self {
            grants: std::mem::take(&mut self.grants),
            disputed: std::mem::take(&mut self.disputed),
            ..Self::default()
        };
    }

    /// A load has cut the length down, and in the earlier function has also written it to `result`.
    pub fn shortened_to(&mut self, result: Option<String>) {
        self.lengths.clear();
        if let Some((result, ratio)) = result.zip(self.ratio) {
            let length = Length::Register(result.clone());
            self.grants.insert((result.clone(), (length.clone(), ratio)));
            self.disputed.insert(result, BTreeSet::new());
            self.lengths.insert(length);
        }
    }

    pub fn written_by_both(&mut self, name: &str) {
        self.forget(name);
        self.disputed.remove(name);
    }

    /// The later function has written `$vl` to `name`.
    pub fn written_by_later(&mut self, name: String) {
        let grants =
            self.ratio.into_iter().flat_map(|ratio| self.lengths.iter().map(move |length| (length.clone(), ratio)));
        self.disputed.insert(name.clone(), grants.collect());
        self.settle(&name);
    }

    pub fn written_by_earlier(&mut self, name: String, grant: Option<Grant>) {
        // The grant may be of the old value of this very register, so it is used before that is forgotten.
        let agree =
            grant.as_ref().is_some_and(|grant| self.disputed.get(&name).is_some_and(|later| later.contains(grant)));
        let is_in_force =
            grant.as_ref().is_some_and(|(length, ratio)| self.ratio == Some(*ratio) && self.lengths.contains(length));
        self.forget(&name);
        if agree {
            self.disputed.remove(&name);
        } else {
            self.disputed.entry(name.clone()).or_default();
        }
        if is_in_force {
            self.lengths.insert(Length::Register(name.clone()));
        }
        if let Some(grant) = grant.filter(|(length, _)| *length != Length::Register(name.clone())) {
            self.grants.insert((name, grant));
        }
        self.add_equal_lengths();
    }

    /// Ends the dispute over `name` if both functions have one grant in it.
    fn settle(&mut self, name: &str) {
        if self.disputed[name].iter().any(|grant| self.grants.contains(&(name.to_owned(), grant.clone()))) {
            self.disputed.remove(name);
        }
    }

    fn forget(&mut self, name: &str) {
        let is_other = |length: &Length| !matches!(length, Length::Register(own) if own == name);
        self.lengths.retain(is_other);
        self.grants.retain(|(holder, (length, _))| holder != name && is_other(length));
        self.disputed.values_mut().for_each(|grants| grants.retain(|(length, _)| is_other(length)));
    }

    /// Asking for a grant again, with the same ratio, gives the same grant.
    fn add_equal_lengths(&mut self) {
        loop {
            let count = self.lengths.len();
            for (holder, (length, _)) in self.grants.iter().filter(|(_, (_, ratio))| self.ratio == Some(*ratio)) {
                let pair = [Length::Register(holder.clone()), length.clone()];
                if pair.iter().any(|length| self.lengths.contains(length)) {
                    self.lengths.extend(pair);
                }
            }
            if self.lengths.len() == count {
                return;
            }
        }
    }
}
