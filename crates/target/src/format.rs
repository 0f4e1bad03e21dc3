//! The file of a pack: a line that names the format, then [`Part`]s.
//!
//! The first part is the [`Pack`] without its registers and its opcodes' descriptors, and with the outline of each
//! register. The chunks of those two tables follow. Format 1 is one part, without a length, an outline or a supplement.

use crate::parts::{Part, cut_short, decode, encode, inflate, stored};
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
        Self::from_parts(Part::all_of_file(bytes.strip_prefix(MAGIC).ok_or(PackError::NotAPack)?)?)
    }

    pub(crate) fn from_parts(parts: Vec<Part>) -> Result<Self, PackError> {
        let mut chunks = parts.into_iter();
        let (mut pack, mut outlines, chunk_count): (Self, Vec<Outline>, usize) =
            chunks.next().ok_or_else(cut_short)?.read(&mut { MAX_INFLATED_BYTES })?;
        if chunks.len() != chunk_count {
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
        [MAGIC, &stored(&(self, outlines, chunks.len())), &chunks.concat()].concat()
    }
}
