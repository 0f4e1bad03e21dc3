//! Inflates the packs that are built into the program, which would otherwise take it longer than a small function does.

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
        if let Some(compressed) = bytes.strip_prefix(b"lanescope pack 2\n") {
            let inflated = miniz_oxide::inflate::decompress_to_vec_zlib(compressed)
                .map_err(|error| format!("{}: {error}", entry.path().display()))?;
            fs::write(Path::new(&env::var("OUT_DIR")?).join(entry.file_name()), inflated)?;
        }
    }
    Ok(())
}
