//! Inflates the packs and the scheduling models that are built into the program, which would otherwise take it longer
//! than a small function does. `src/parts.rs` describes the files.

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
        if entry.path().extension().is_some_and(|extension| extension == "pack" || extension == "models") {
            let parts = inflated_parts(&fs::read(entry.path())?)
                .ok_or_else(|| format!("{} is damaged", entry.path().display()))?;
            fs::write(Path::new(&env::var("OUT_DIR")?).join(entry.file_name()), parts)?;
        }
    }
    Ok(())
}

/// Leaves out the first line.
fn inflated_parts(file: &[u8]) -> Option<Vec<u8>> {
    let (mut rest, mut parts) = (file.splitn(2, |&byte| byte == b'\n').nth(1)?, Vec::new());
    while let Some((length, after)) = rest.split_first_chunk() {
        let (part, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        let inflated = miniz_oxide::inflate::decompress_to_vec_zlib(part).ok()?;
        parts.extend((inflated.len() as u32).to_le_bytes());
        parts.extend(inflated);
        rest = after;
    }
    Some(parts)
}
