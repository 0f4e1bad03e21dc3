//! What a target's tables cannot hold, in a folder for each target: its hooks, its semantics, its own passes and its
//! pipeline. A target without a folder gets the cautious defaults of the traits.

mod aarch64;
mod amdgpu;
mod arm;
mod code;
mod hexagon;
mod pipeline;
mod plan;
mod powerpc;
mod riscv;
mod systemz;
mod tables_only;
mod x86;

use lanescope_machine::{Hooks, Machine, MachineOptions};
use lanescope_mir::Function;
use lanescope_pass::{Pass, Round};
use lanescope_target::Target;

use pipeline::Pipeline;
pub use plan::{PassPoint, PipelineOptions, Plan};

/// By the names of their packs.
static BACKENDS: &[(&str, &dyn Backend)] = &[
    ("aarch64", &aarch64::AArch64),
    ("amdgpu", &amdgpu::Amdgpu),
    ("arm", &arm::Arm),
    ("hexagon", &hexagon::Hexagon),
    ("powerpc", &powerpc::PowerPc),
    ("riscv", &riscv::RiscV),
    ("systemz", &systemz::SystemZ),
    ("x86", &x86::X86),
];

/// A target's hooks, and its counterpart of LLVM's `TargetPassConfig`.
trait Backend: Hooks {
    /// The passes that only this target runs.
    fn own_passes(&self) -> &'static [&'static Pass] {
        &[]
    }

    /// The flag of `llc` that turns subregister liveness on or off for this target alone.
    fn sub_reg_liveness_switch(&self) -> Option<&'static str> {
        None
    }

    fn build_pipeline(&self, pipeline: &mut Pipeline) {
        pipeline.prepare();
        pipeline.allocate_and_rewrite(Round::EVERYTHING);
        pipeline.clean_up();
    }
}

fn backend_for(target: &Target) -> &'static dyn Backend {
    backend_named(&target.name)
}

fn backend_named(pack: &str) -> &'static dyn Backend {
    let known = BACKENDS.iter().find(|(name, _)| *name == pack);
    known.map_or(&tables_only::TablesOnly, |&(_, backend)| backend)
}

pub fn hooks_for(target: &Target) -> &'static dyn Hooks {
    backend_for(target)
}

/// For the pack with this name, which need not have been loaded.
pub fn hooks_named(pack: &str) -> &'static dyn Hooks {
    backend_named(pack)
}

/// The machine that `function` is compiled for.
pub fn machine(function: &Function, mut options: MachineOptions) -> Machine {
    let backend = backend_for(&function.target);
    let own_switch = backend.sub_reg_liveness_switch().and_then(|name| options.switch(name));
    options.sub_reg_liveness = options.sub_reg_liveness.or(own_switch);
    Machine::new(function, backend, options)
}

/// The names of the targets' own flags, which go in [`MachineOptions::flags`].
pub fn switches() -> impl Iterator<Item = &'static str> {
    BACKENDS.iter().filter_map(|(_, backend)| backend.sub_reg_liveness_switch())
}

pub fn all_passes() -> impl Iterator<Item = &'static Pass> + Clone {
    let own = BACKENDS.iter().flat_map(|(_, backend)| backend.own_passes()).copied();
    pipeline::shared_passes().chain(own)
}

/// Takes any name that `llc`, its new pass manager or a log has for the pass.
pub fn pass_named(name: &str) -> Result<&'static Pass, String> {
    all_passes().find(|pass| pass.is_called(name)).ok_or_else(|| {
        let names = all_passes().map(|pass| pass.name);
        match lanescope_target::nearest(name, names.clone()) {
            Some(nearest) => format!("Lanescope has no pass '{name}'; did you mean '{nearest}'?"),
            None => format!("Lanescope has no pass '{name}'; it has {}", names.collect::<Vec<_>>().join(", ")),
        }
    })
}
