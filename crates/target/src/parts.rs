//! What the files of packs and of scheduling models consist of after their first line: parts of zlib-compressed
//! postcard, each after its length. A part is decoded when it is first needed.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::PackError;

#[derive(Debug)]
pub(crate) enum Part {
    Compressed(Vec<u8>),
    /// Built into the program, for which `build.rs` has inflated it.
    Inflated(&'static [u8]),
}

impl Part {
    pub fn all_of_file(bytes: &[u8]) -> Result<Vec<Self>, PackError> {
        Ok(split(bytes)?.into_iter().map(|part| Self::Compressed(part.to_vec())).collect())
    }

    #[cfg(feature = "embedded")]
    pub fn all_embedded(bytes: &'static [u8]) -> Vec<Self> {
        split(bytes).expect("the files built into the program are whole").into_iter().map(Self::Inflated).collect()
    }

    /// Takes what it inflates off `limit`.
    pub fn read<T: DeserializeOwned>(&self, limit: &mut usize) -> Result<T, PackError> {
        match self {
            Self::Compressed(bytes) => decode(&inflate(bytes, limit)?),
            Self::Inflated(bytes) => decode(bytes),
        }
    }
}

fn split(mut bytes: &[u8]) -> Result<Vec<&[u8]>, PackError> {
    let mut parts = Vec::new();
    while !bytes.is_empty() {
        let (length, rest) = bytes.split_first_chunk().ok_or_else(cut_short)?;
        let (part, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or_else(cut_short)?;
        parts.push(part);
        bytes = rest;
    }
    Ok(parts)
}

/// A part as it stands in a file, with its length.
pub(crate) fn stored(tables: &impl Serialize) -> Vec<u8> {
    let compressed = miniz_oxide::deflate::compress_to_vec_zlib(&encode(tables), 9);
    [&(compressed.len() as u32).to_le_bytes(), &compressed[..]].concat()
}

pub(crate) fn cut_short() -> PackError {
    PackError::Damaged("it is cut short".to_owned())
}

pub(crate) fn encode(tables: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(tables).expect("a pack holds only lists of known length")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, PackError> {
    postcard::from_bytes(bytes).map_err(|error| PackError::Damaged(error.to_string()))
}

/// Takes what it inflates off `limit`.
pub(crate) fn inflate(bytes: &[u8], limit: &mut usize) -> Result<Vec<u8>, PackError> {
    let inflated = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(bytes, *limit)
        .map_err(|error| PackError::Damaged(error.to_string()))?;
    *limit -= inflated.len();
    Ok(inflated)
}
