//! The file of a pack: a line that names the format, then parts of zlib-compressed postcard, each after its length.
//!
//! The first part is the [`Pack`] without its registers and its opcodes' descriptors, and with the outline of each
//! register. The chunks of those two tables follow. Format 1 is one part, without a length, an outline or a supplement.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::registers::{Outline, Recoding, RegisterInfo};
use crate::supplement::Supplement;
use crate::table::{ROWS_IN_CHUNK, Row, Table};
use crate::{Pack, PackError};

const MAGIC: &[u8] = b"lanescope pack 2\n";
const MAGIC_OF_FORMAT_1: &[u8] = b"lanescope pack 1\n";
const MAX_INFLATED_BYTES: usize = 64 << 20;

impl Pack {
    /// Reads all of a pack, and checks that its tables agree with each other.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, PackError> {
        let limit = &mut { MAX_INFLATED_BYTES };
        let mut pack = match bytes.strip_prefix(MAGIC_OF_FORMAT_1) {
            Some(compressed) => Self::from_format_1(inflate(compressed, limit)?)?,
            None => Self::from_trusted_bytes(bytes)?,
        };
        pack.registers.read_all(limit)?;
        pack.signatures.read_all(limit)?;
        // The outlines are worked out again from the registers, so that the two cannot disagree.
        pack.outlines.take();
        pack.validate().map_err(|table| PackError::Damaged(format!("its {table} do not add up")))?;
        Ok(pack)
    }

    /// For a pack that ships with Lanescope. It reads only what every function needs.
    pub fn from_trusted_bytes(bytes: &[u8]) -> Result<Self, PackError> {
        let parts = parts(bytes.strip_prefix(MAGIC).ok_or(PackError::NotAPack)?)?;
        let (first, chunks) = parts.split_first().ok_or_else(cut_short)?;
        Self::from_parts(
            &inflate(first, &mut { MAX_INFLATED_BYTES })?,
            chunks.iter().map(|chunk| chunk.to_vec().into()),
        )
    }

    /// `build.rs` has left out the first line, and has inflated the first part.
    #[cfg(feature = "embedded")]
    pub(crate) fn from_embedded(bytes: &'static [u8]) -> Result<Self, PackError> {
        let parts = parts(bytes)?;
        Self::from_parts(parts[0], parts[1..].iter().map(|&chunk| chunk.into()))
    }

    fn from_parts(first: &[u8], mut chunks: impl Iterator<Item = Cow<'static, [u8]>>) -> Result<Self, PackError> {
        let (mut pack, mut outlines, chunk_count): (Self, Vec<Outline>, usize) = decode(first)?;
        if chunks.size_hint().0 != chunk_count {
            return Err(cut_short());
        }
        pack.recode_lists(Recoding::FromDifferences);
        Outline::recode(&mut outlines, Recoding::FromDifferences);
        pack.registers = Table::from_stored(chunks.by_ref().take(outlines.len().div_ceil(ROWS_IN_CHUNK)));
        pack.signatures = Table::from_stored(chunks);
        pack.outlines = outlines.into();
        Ok(pack)
    }

    fn from_format_1(mut inflated: Vec<u8>) -> Result<Self, PackError> {
        inflated.extend(encode(&Supplement::default()));
        let mut pack: Self = decode(&inflated)?;
        let mut registers = pack.registers.take_rows();
        RegisterInfo::unpack(&mut registers);
        pack.registers = Table::from_rows(registers);
        pack.recode_lists(Recoding::FromDifferences);
        Ok(pack)
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        let mut outlines = self.outlines().to_vec();
        Outline::recode(&mut outlines, Recoding::ToDifferences);
        self.recode_lists(Recoding::ToDifferences);
        let chunks = [self.registers.take_stored(), self.signatures.take_stored()].concat();
        let mut bytes = MAGIC.to_vec();
        for part in [deflate(&encode(&(self, outlines, chunks.len())))].iter().chain(&chunks) {
            bytes.extend((part.len() as u32).to_le_bytes());
            bytes.extend(part);
        }
        bytes
    }
}

fn parts(mut bytes: &[u8]) -> Result<Vec<&[u8]>, PackError> {
    let mut parts = Vec::new();
    while !bytes.is_empty() {
        let (length, rest) = bytes.split_first_chunk().ok_or_else(cut_short)?;
        let (part, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or_else(cut_short)?;
        parts.push(part);
        bytes = rest;
    }
    Ok(parts)
}

fn cut_short() -> PackError {
    PackError::Damaged("it is cut short".to_owned())
}

pub(crate) fn encode(tables: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(tables).expect("a pack holds only lists of known length")
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, PackError> {
    postcard::from_bytes(bytes).map_err(|error| PackError::Damaged(error.to_string()))
}

pub(crate) fn deflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, 9)
}

/// Takes what it inflates off `limit`.
pub(crate) fn inflate(bytes: &[u8], limit: &mut usize) -> Result<Vec<u8>, PackError> {
    let inflated = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(bytes, *limit)
        .map_err(|error| PackError::Damaged(error.to_string()))?;
    *limit -= inflated.len();
    Ok(inflated)
}
