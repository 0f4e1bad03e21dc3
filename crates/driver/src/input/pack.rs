//! A pack from a file of the user's, which may have been made from any build of LLVM 22, or damaged.

use std::sync::Arc;

use lanescope_mir::Template;
use lanescope_target::{Pack, PackError, Target, TargetSpec};

use super::Input;

impl Input<'_> {
    /// The result takes the place of the pack that [`Input::pack_needed`] names.
    pub fn read_pack(bytes: &[u8]) -> Result<Arc<Pack>, PackError> {
        let pack = Arc::new(Pack::from_bytes(bytes)?);
        // The hooks of a target that we know ask for its opcodes and registers by name.
        if let Some(stem) = pack.lacking_from_namesake() {
            return Err(PackError::Damaged(format!("it is called '{}', but has no name like '{stem}'", pack.name)));
        }
        let target = Arc::new(Target::new(pack.clone(), TargetSpec::default()));
        for code in pack.spill_recipes().iter().flat_map(|recipe| [&recipe.store, &recipe.load]) {
            Template::parse(code, target.clone())
                .map_err(|error| PackError::Damaged(format!("its spill code is not MIR: {}", error.message)))?;
        }
        Ok(pack)
    }
}
