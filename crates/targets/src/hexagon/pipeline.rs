//! Hexagon's pipeline.

use lanescope_pass::{Pass, Round};
use lanescope_passes::coalescer;
use lanescope_regalloc::rewriter;

use super::{Hexagon, condsets, copy_hoisting, empty_copies, transfer_cleanup};
use crate::{Backend, Pipeline};

static OWN_PASSES: &[&Pass] = &[&condsets::PASS, &copy_hoisting::PASS, &transfer_cleanup::PASS, &empty_copies::PASS];

impl Backend for Hexagon {
    fn own_passes(&self) -> &'static [&'static Pass] {
        OWN_PASSES
    }

    fn build_pipeline(&self, pipeline: &mut Pipeline) {
        pipeline.prepare();
        pipeline.insert_after(&coalescer::PASS, &condsets::PASS);
        pipeline.insert_after(&coalescer::PASS, &copy_hoisting::PASS);
        pipeline.allocate_and_rewrite(Round::EVERYTHING);
        pipeline.insert_after(&rewriter::PASS, &transfer_cleanup::PASS);
        pipeline.insert_after(&rewriter::PASS, &empty_copies::PASS);
        pipeline.run_only_if(&empty_copies::PASS, pipeline.machine.target.has_feature("hvx"));
        pipeline.clean_up();
    }
}
