//! X86's pipeline, which allocates AMX's tiles first, with no rewriter before the next round.

use lanescope_mir::{Function, VReg};
use lanescope_pass::{Pass, Round};

use super::X86;
use crate::{Backend, Pipeline};

const TILES: Round = Round { name: "tiles", includes: is_tile, ..Round::EVERYTHING };

static TILE_CONFIG: Pass = Pass::missing("x86-tile-config");

fn is_tile(function: &Function, vreg: VReg) -> bool {
    function[vreg].class().is_some_and(|class| function.target.class_names[class].starts_with("tile"))
}

impl Backend for X86 {
    fn build_pipeline(&self, pipeline: &mut Pipeline) {
        let function = pipeline.function;
        let has_tiles = function.vregs().any(|vreg| is_tile(function, vreg) && !function.is_unused(vreg));
        pipeline.prepare();
        let allocator = pipeline.allocator(TILES);
        if has_tiles || *allocator == lanescope_regalloc::greedy::PASS {
            pipeline.allocate(TILES);
            pipeline.run_only_if(allocator, has_tiles);
        }
        if has_tiles {
            pipeline.add(&TILE_CONFIG);
        }
        pipeline.allocate_and_rewrite(Round::EVERYTHING);
        pipeline.clean_up();
    }
}
