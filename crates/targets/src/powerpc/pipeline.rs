//! PowerPC's pipeline.

use super::PowerPc;
use crate::tables_only::TablesOnly;
use crate::{Backend, Pipeline};

impl Backend for PowerPc {
    fn build_pipeline(&self, pipeline: &mut Pipeline) {
        TablesOnly.build_pipeline(pipeline);
    }
}
