//! AMDGPU's pipeline, which allocates in three rounds.

use lanescope_pass::{Pass, Round};
use lanescope_passes::{
    dead_instructions, detect_dead_lanes, live_variables, phi_elimination, rename_independent_subregs,
    stack_slot_coloring, two_address,
};

use super::{
    Amdgpu, control_flow, divergent_ranges, is_scalar, is_whole_wave, partial_registers, scalar_spills, whole_wave,
    whole_wave_mode, whole_wave_values,
};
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

static OWN_PASSES: &[&Pass] = &[
    &divergent_ranges::PASS,
    &control_flow::PASS,
    &partial_registers::PASS,
    &whole_wave_mode::PASS,
    &scalar_spills::PASS,
    &whole_wave_values::PASS,
    &whole_wave::PASS,
];

impl Backend for Amdgpu {
    fn own_passes(&self) -> &'static [&'static Pass] {
        OWN_PASSES
    }

    fn build_pipeline(&self, pipeline: &mut Pipeline) {
        let function = pipeline.function;
        pipeline.prepare();
        pipeline.insert_after(&detect_dead_lanes::PASS, &dead_instructions::PASS);
        pipeline.insert_after(&live_variables::PASS, &divergent_ranges::PASS);
        pipeline.insert_after(&phi_elimination::PASS, &control_flow::PASS);
        if control_flow::has_work(function) {
            pipeline.start_no_later_than(&control_flow::PASS);
        }
        pipeline.insert_after(&rename_independent_subregs::PASS, &partial_registers::PASS);
        let changes_mode = whole_wave_mode::has_work(function);
        let before_modes =
            if pipeline.machine.is_unoptimized { &two_address::PASS } else { &lanescope_scheduler::PASS };
        pipeline.insert_after(before_modes, &whole_wave_mode::PASS);
        pipeline.run_only_if(&whole_wave_mode::PASS, changes_mode);
        pipeline.allocate_and_rewrite(SCALARS);
        if !pipeline.machine.is_unoptimized {
            pipeline.add(&stack_slot_coloring::PASS);
        }
        pipeline.add(&scalar_spills::PASS);
        pipeline.add(&whole_wave_values::PASS);
        pipeline.run_only_if(&whole_wave_values::PASS, changes_mode || whole_wave_values::has_work(function));
        pipeline.allocate_and_rewrite(WHOLE_WAVE);
        pipeline.add(&whole_wave::PASS);
        pipeline.allocate_and_rewrite(VECTORS);
        pipeline.clean_up();
    }
}
