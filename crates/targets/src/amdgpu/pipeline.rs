//! AMDGPU's pipeline, which allocates in three rounds.

use lanescope_mir::Function;
use lanescope_pass::{Pass, Round};
use lanescope_passes::{dead_instructions, detect_dead_lanes, phi_elimination, stack_slot_coloring};

use super::{Amdgpu, control_flow, is_scalar, is_whole_wave, kills_lanes, scalar_spills, whole_wave};
use crate::{Backend, Pipeline};

const SCALARS: Round =
    Round { name: "scalar registers", flag: Some("sgpr-regalloc"), includes: is_scalar, ..Round::EVERYTHING };
const WHOLE_WAVE: Round = Round {
    name: "whole-wave registers",
    flag: Some("wwm-regalloc"),
    includes: is_whole_wave,
    withheld: whole_wave::withheld_from_their_round,
};
const VECTORS: Round = Round {
    name: "vector registers",
    flag: Some("vgpr-regalloc"),
    withheld: |function, _| function.target_info.registers(whole_wave::RESERVED).to_vec(),
    ..Round::EVERYTHING
};

static OWN_PASSES: &[&Pass] = &[&control_flow::PASS, &scalar_spills::PASS, &whole_wave::PASS];
static WHOLE_QUAD_MODE: Pass = Pass::missing("si-wqm");

impl Backend for Amdgpu {
    fn own_passes(&self) -> &'static [&'static Pass] {
        OWN_PASSES
    }

    fn build_pipeline(&self, pipeline: &mut Pipeline) {
        let function = pipeline.function;
        pipeline.prepare();
        pipeline.insert_after(&detect_dead_lanes::PASS, &dead_instructions::PASS);
        pipeline.insert_after(&phi_elimination::PASS, &control_flow::PASS);
        if control_flow::has_work(function) {
            pipeline.start_no_later_than(&control_flow::PASS);
        }
        if needs_whole_quad_mode(function) {
            pipeline.add(&WHOLE_QUAD_MODE);
        }
        pipeline.allocate_and_rewrite(SCALARS);
        if !pipeline.machine.is_unoptimized {
            pipeline.add(&stack_slot_coloring::PASS);
        }
        pipeline.add(&scalar_spills::PASS);
        pipeline.allocate_and_rewrite(WHOLE_WAVE);
        pipeline.add(&whole_wave::PASS);
        pipeline.allocate_and_rewrite(VECTORS);
        pipeline.clean_up();
    }
}

/// Whether the function has a pseudo-instruction that only `si-wqm` lowers, or samples an image in a pixel shader.
fn needs_whole_quad_mode(function: &Function) -> bool {
    const PSEUDOS: [&str; 10] = [
        "WQM",
        "SOFT_WQM",
        "STRICT_WQM",
        "STRICT_WWM",
        "V_SET_INACTIVE_B32",
        "SI_PS_LIVE",
        "SI_LIVE_MASK",
        "SI_INIT_EXEC",
        "SI_INIT_EXEC_FROM_INPUT",
        "SI_INIT_WHOLE_WAVE",
    ];
    let names = || function.all_insts().map(|id| function.opcode_name(id));
    let takes_derivatives = |name: &str| {
        ["IMAGE_SAMPLE", "IMAGE_GATHER", "IMAGE_GET_LOD"].iter().any(|prefix| name.starts_with(prefix))
            || name.ends_with("_PARAM_LOAD")
    };
    let is_lowered = || names().any(|name| name.starts_with("S_WQM_") || name.starts_with("ENTER_STRICT_"));
    (names().any(|name| PSEUDOS.contains(&name) || kills_lanes(name))
        || (function.header.ir.has_keyword("amdgpu_ps") && names().any(takes_derivatives)))
        && !is_lowered()
}
