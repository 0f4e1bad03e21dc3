//! Two-way tables between the things in a pack and their spellings in MIR.

use std::fmt;
use std::hash::BuildHasher;
use std::marker::PhantomData;
use std::ops::Index;
use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxBuildHasher;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Debug, Serialize, Deserialize)]
pub struct Names<Id> {
    names: Words,
    /// Sorted ahead of time, so that loading a pack builds no hash table.
    alphabetical: Vec<u32>,
    #[serde(skip)]
    recent: Guesses,
    #[serde(skip)]
    id: PhantomData<Id>,
}

/// A list of words in one string, since a pack has tens of thousands.
#[derive(Debug)]
struct Words {
    text: String,
    /// Where each word starts, and where the last ends.
    bounds: Vec<u32>,
}

impl Words {
    fn get(&self, index: usize) -> Option<&str> {
        let &[start, end] = self.bounds.get(index..)?.first_chunk()?;
        self.text.get(start as usize..end as usize)
    }

    fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.bounds.windows(2).map(|bounds| &self.text[bounds[0] as usize..bounds[1] as usize])
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(WordsVisitor)
    }
}

/// Takes the words as bytes, so that they are checked all at once.
struct WordsVisitor;

impl<'de> Visitor<'de> for WordsVisitor {
    type Value = Words;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list of names")
    }

    fn visit_seq<List: SeqAccess<'de>>(self, mut list: List) -> Result<Words, List::Error> {
        let count = list.size_hint().unwrap_or(0);
        let (mut bytes, mut bounds) = (Vec::with_capacity(16 * count), Vec::with_capacity(count + 1));
        bounds.push(0);
        while let Some(word) = list.next_element::<&[u8]>()? {
            bytes.extend_from_slice(word);
            bounds.push(bytes.len() as u32);
        }
        let text = String::from_utf8(bytes).ok().filter(|text| text.is_ascii());
        Ok(Words { text: text.ok_or_else(|| de::Error::custom("a name is not ASCII"))?, bounds })
    }
}

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// By the hash of a name, the id that was last found for one. A text uses few names, over and over.
#[derive(Debug)]
struct Guesses(Box<[AtomicU32; 1024]>);

impl Default for Guesses {
    fn default() -> Self {
        Self(Box::new([const { AtomicU32::new(0) }; _]))
    }
}

impl<Id: From<usize>> Names<Id> {
    pub fn find(&self, name: &str) -> Option<Id> {
        let guess = &self.recent.0[FxBuildHasher.hash_one(name) as usize % self.recent.0.len()];
        let guessed = guess.load(Ordering::Relaxed) as usize;
        if self.names.get(guessed) == Some(name) {
            return Some(Id::from(guessed));
        }
        let position = self.alphabetical.binary_search_by(|&id| self.names.get(id as usize).cmp(&Some(name))).ok()?;
        guess.store(self.alphabetical[position], Ordering::Relaxed);
        Some(Id::from(self.alphabetical[position] as usize))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Id, &str)> {
        self.names.iter().enumerate().map(|(index, name)| (Id::from(index), name))
    }

    /// Whether there are `count` names, and the alphabetical list is right.
    pub(crate) fn is_sound(&self, count: usize) -> bool {
        let sorted = || self.alphabetical.iter().map(|&id| self.names.get(id as usize));
        self.names.iter().len() == count
            && self.alphabetical.len() == count
            && sorted().all(|name| name.is_some())
            && sorted().is_sorted()
    }

    /// The name that `misspelt` was most likely meant to be.
    pub fn nearest(&self, misspelt: &str) -> Option<&str> {
        nearest(misspelt, self.names.iter())
    }
}

impl<Id: Into<usize>> Index<Id> for Names<Id> {
    type Output = str;
    fn index(&self, id: Id) -> &str {
        let index = id.into();
        self.names.get(index).unwrap_or_else(|| crate::opaque::name(index))
    }
}

/// The candidate fewest edits away from `misspelt`, ignoring case, unless even that one is mostly different.
pub fn nearest<'a>(misspelt: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let misspelt = misspelt.to_lowercase();
    let limit = misspelt.len().div_ceil(2);
    candidates
        .into_iter()
        .filter(|name| !name.is_empty() && name.len().abs_diff(misspelt.len()) <= limit)
        .map(|name| (strsim::osa_distance(&misspelt, &name.to_lowercase()), name))
        .filter(|&(edits, _)| edits <= limit)
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, name)| name)
}
