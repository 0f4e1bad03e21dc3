//! `wasm-bindgen --target web`, as a member of the workspace.
//!
//! The generator must be the same release as the `wasm-bindgen` crate. Sharing one lock file guarantees that, and
//! leaves nothing to install.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, directory] = arguments.as_slice() else {
        return Err("usage: lanescope-bindgen MODULE.wasm DIRECTORY".into());
    };
    Bindgen::new()
        .input_path(module)
        .out_name("lanescope")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .remove_name_section(true)
        .generate(directory)?;
    Ok(())
}
