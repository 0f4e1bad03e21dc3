//! X86's pipeline, which allocates AMX's tiles first, with no rewriter before the next round.

use lanescope_pass::{Pass, Role, Round};
use lanescope_regalloc::greedy;

use super::{X86, tiles};
use crate::{Backend, Pipeline};

const TILES: Round = Round { name: "tiles", includes: tiles::is_tile, ..Round::EVERYTHING };

static OWN_PASSES: &[&Pass] = &[&tiles::config::PASS];
static FAST_TILE_CONFIG: Pass = Pass::missing("x86-fast-tile-config");

impl Backend for X86 {
    fn own_passes(&self) -> &'static [&'static Pass] {
        OWN_PASSES
    }

    fn build_pipeline(&self, pipeline: &mut Pipeline) {
        let has_tiles = tiles::used_tiles(pipeline.function).next().is_some();
        let allocator = pipeline.allocator(TILES);
        pipeline.prepare();
        if *allocator == greedy::PASS || (has_tiles && allocator.role == Role::Allocator) {
            pipeline.allocate(TILES);
            pipeline.add(&tiles::config::PASS);
            pipeline.run_only_if(allocator, has_tiles);
            pipeline.run_only_if(&tiles::config::PASS, has_tiles);
        }
        pipeline.allocate_and_rewrite(Round::EVERYTHING);
        if has_tiles && allocator.role == Role::DirectAllocator {
            pipeline.add(&FAST_TILE_CONFIG);
        }
        pipeline.clean_up();
    }
}
