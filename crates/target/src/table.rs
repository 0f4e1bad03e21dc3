//! A long table that is stored in compressed chunks, each of which is read when one of its rows is first asked for.
//!
//! A function names few of a target's opcodes and tuples, and reading them all would take longer than allocating it.

use std::ops::Index;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::PackError;
use crate::parts::{Part, stored};

pub(crate) const ROWS_IN_CHUNK: usize = 128;

pub(crate) trait Row: Serialize + DeserializeOwned {
    /// Turns neighbouring rows into the form in which they compress best.
    fn pack(_rows: &mut [Self]) {}
    fn unpack(_rows: &mut [Self]) {}
}

#[derive(Debug)]
pub(crate) struct Table<T> {
    chunks: Vec<Chunk<T>>,
}

#[derive(Debug)]
struct Chunk<T> {
    stored: Part,
    rows: OnceLock<Vec<T>>,
}

impl<T: Row> Chunk<T> {
    fn read(&self, limit: &mut usize) -> Result<Vec<T>, PackError> {
        let mut rows: Vec<T> = self.stored.read(limit)?;
        T::unpack(&mut rows);
        Ok(rows)
    }

    #[inline]
    fn rows(&self) -> &[T] {
        self.rows.get_or_init(|| self.read(&mut { usize::MAX }).expect("a pack is our own, or has been read in full"))
    }
}

impl<T: Row> Table<T> {
    pub fn from_rows(rows: Vec<T>) -> Self {
        let mut rows = rows.into_iter().peekable();
        let mut chunks = Vec::new();
        while rows.peek().is_some() {
            let rows: Vec<_> = rows.by_ref().take(ROWS_IN_CHUNK).collect();
            chunks.push(Chunk { stored: Part::Inflated(&[]), rows: rows.into() });
        }
        Self { chunks }
    }

    pub fn from_stored(chunks: impl Iterator<Item = Part>) -> Self {
        Self { chunks: chunks.map(|stored| Chunk { stored, rows: OnceLock::new() }).collect() }
    }

    /// Reads every chunk, so that no later question can fail. `limit` is how many more bytes may be inflated.
    pub fn read_all(&mut self, limit: &mut usize) -> Result<(), PackError> {
        let count = self.chunks.len();
        for (position, chunk) in self.chunks.iter_mut().enumerate().filter(|(_, chunk)| chunk.rows.get().is_none()) {
            let rows = chunk.read(limit)?;
            if rows.len() > ROWS_IN_CHUNK || (rows.len() < ROWS_IN_CHUNK && position + 1 < count) {
                return Err(PackError::Damaged("a chunk of a table has the wrong length".to_owned()));
            }
            chunk.rows = rows.into();
        }
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.chunks.iter().flat_map(Chunk::rows)
    }

    pub fn len(&self) -> usize {
        self.chunks.last().map_or(0, |last| (self.chunks.len() - 1) * ROWS_IN_CHUNK + last.rows().len())
    }

    /// Leaves the table empty.
    pub fn take_rows(&mut self) -> Vec<T> {
        self.chunks.iter().for_each(|chunk| _ = chunk.rows());
        self.chunks.drain(..).filter_map(|chunk| chunk.rows.into_inner()).flatten().collect()
    }

    /// The chunks as they are stored. Leaves the table empty.
    pub fn take_stored(&mut self) -> Vec<Vec<u8>> {
        let store = |rows: &mut [T]| {
            T::pack(rows);
            stored(&&*rows)
        };
        self.take_rows().chunks_mut(ROWS_IN_CHUNK).map(store).collect()
    }
}

impl<T: Row> Index<usize> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.chunks[index / ROWS_IN_CHUNK].rows()[index % ROWS_IN_CHUNK]
    }
}

/// The extractor's JSON and a pack of format 1 have the rows as a plain list.
impl<'de, T: Row> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_rows)
    }
}

impl<T: Row> Serialize for Table<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.chunks.iter().flat_map(Chunk::rows).collect::<Vec<_>>())
    }
}
