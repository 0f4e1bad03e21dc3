//! AMDGPU's pipeline, which allocates in three rounds.

use lanescope_pass::Round;

use super::{Amdgpu, is_scalar, is_whole_wave};
use crate::{Backend, Pipeline};

const SCALARS: Round = Round { name: "scalar registers", flag: Some("sgpr-regalloc"), includes: is_scalar };
const WHOLE_WAVE: Round = Round { name: "whole-wave registers", flag: Some("wwm-regalloc"), includes: is_whole_wave };
const VECTORS: Round = Round { name: "vector registers", flag: Some("vgpr-regalloc"), ..Round::EVERYTHING };

impl Backend for Amdgpu {
    fn build_pipeline(&self, pipeline: &mut Pipeline) {
        pipeline.prepare();
        pipeline.allocate_and_rewrite(SCALARS);
        pipeline.allocate_and_rewrite(WHOLE_WAVE);
        pipeline.allocate_and_rewrite(VECTORS);
        pipeline.clean_up();

        let function = pipeline.function;
        let caveat = if function
            .all_insts()
            .any(|id| matches!(function.opcode_name(id), "SI_IF" | "SI_ELSE" | "SI_LOOP"))
        {
            "llc lowers SI_IF, SI_ELSE and SI_LOOP before allocating and Lanescope does not, so llc cannot resume from here."
        } else {
            "llc moves scalar spills into vector lanes after the first round and Lanescope does not, so llc can resume only there."
        };
        pipeline.warn_of(pipeline.allocator(VECTORS), caveat);
    }
}
