//! Inflates the first part of each pack that is built into the program, which would otherwise take it longer than a small
//! function does. `src/format.rs` describes the parts.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=packs");
    if env::var_os("CARGO_FEATURE_EMBEDDED").is_none() {
        return Ok(());
    }
    for entry in fs::read_dir("packs")? {
        let entry = entry?;
        let bytes = fs::read(entry.path())?;
        if let Some((length, rest)) = bytes.strip_prefix(b"lanescope pack 2\n").and_then(<[u8]>::split_first_chunk) {
            let (first, others) = rest.split_at(u32::from_le_bytes(*length) as usize);
            let inflated = miniz_oxide::inflate::decompress_to_vec_zlib(first)
                .map_err(|error| format!("{}: {error}", entry.path().display()))?;
            let embedded = [&(inflated.len() as u32).to_le_bytes(), &inflated[..], others].concat();
            fs::write(Path::new(&env::var("OUT_DIR")?).join(entry.file_name()), embedded)?;
        }
    }
    Ok(())
}
