//! The C programs in `tests/programs`, on the targets that have hooks.

use std::sync::LazyLock;

use crate::machines::{MACHINES, Machine};
use crate::support::{for_each, lanescope};
use crate::{assert_same_lines, llc, mir_at, reread, text};

pub struct Program {
    pub machine: &'static Machine,
    source: &'static str,
    pub ir: String,
}

static PROGRAMS: LazyLock<Vec<Program>> = LazyLock::new(|| {
    let sources = |machine: &'static Machine| {
        ["scalars.c", "tuples.c"].map(|source| Program { machine, source, ir: machine.ir(source) })
    };
    MACHINES.iter().flat_map(sources).collect()
});

pub fn each_program(check: impl Fn(&Program, &str) + Sync) {
    for_each(
        &PROGRAMS,
        |program| format!("{} on {}", program.source, program.machine.name),
        |program| check(program, &program.machine.flags()),
    );
}

#[test]
fn llc_sees_the_same_functions_in_what_we_print() {
    each_program(|program, flags| {
        for point in ["after=finalize-isel", "before=greedy"] {
            let mir = mir_at(flags, point, &program.ir);
            for style in ["", "-simplify-mir"] {
                let printed = lanescope(&format!("{flags} -run-pass=none {style}"), &mir).success().stdout;
                assert_same_lines(&reread(flags, &printed), &reread(flags, &mir));
            }
        }
    });
}

#[test]
fn intervals_are_llcs() {
    each_program(|program, flags| {
        for point in ["before=register-coalescer", "before=greedy"] {
            let (mir, flags) = (mir_at(flags, point, &program.ir), format!("{flags} -passes=print<live-intervals>"));
            let theirs = text::intervals(&llc(&flags, &mir).success().stderr);
            assert!(theirs.lines().count() > 100);
            assert_same_lines(&text::intervals(&lanescope(&flags, &mir).success().stderr), &theirs);
        }
    });
}

#[test]
fn the_lane_passes_change_what_llcs_change() {
    each_program(|program, flags| {
        for pass in ["detect-dead-lanes", "init-undef", "processimpdefs", "rename-independent-subregs"] {
            let (mir, run) =
                (mir_at(flags, &format!("before={pass}"), &program.ir), format!("{flags} -run-pass={pass}"));
            let [ours, theirs] =
                [lanescope(&run, &mir), llc(&run, &mir)].map(|tool| text::code(&reread(flags, &tool.success().stdout)));
            assert_same_lines(&ours, &theirs);
        }
    });
}

#[test]
fn the_whole_pipeline_gives_code_that_verifies_at_every_step() {
    each_program(|program, flags| {
        let mir = mir_at(flags, "before=detect-dead-lanes", &program.ir);
        let allocated = lanescope(&format!("{flags} -verify-machineinstrs"), &mir).success().stdout;
        assert!(allocated.contains("noVRegs:         true") && !allocated.contains("noVRegs:         false"));
    });
}

#[test]
fn programs_allocated_by_us_print_what_llcs_print() {
    each_program(|program, flags| {
        let mir = mir_at(flags, "before=detect-dead-lanes", &program.ir);
        let expected = program.machine.can_run().then(|| program.machine.execute("", &program.ir));
        assert!(expected.as_ref().is_none_or(|expected| expected.lines().count() > 2));
        // AMDGPU's lane masks are written by branches and cannot be spilled, so they need more registers.
        let stress = if program.machine.can_run() { "-stress-regalloc=12" } else { "" };
        for allocation in [
            "-regalloc=greedy",
            &format!("-regalloc=greedy {stress}"),
            &format!("-regalloc=basic {stress}"),
            "-regalloc=fast",
        ] {
            let last = if allocation.contains("fast") { "regallocfast" } else { "virtregrewriter" };
            let allocated = lanescope(&format!("{flags} {allocation} -stop-after={last}"), &mir).success().stdout;
            reread(flags, &allocated);
            if let Some(expected) = &expected {
                assert_eq!(
                    &program.machine.execute("-x mir -start-after=virtregrewriter", &allocated),
                    expected,
                    "{allocation}"
                );
            }
        }
    });
}

#[test]
fn llc_finishes_what_we_have_taken_through_every_round() {
    each_program(|program, flags| {
        let (last, stress) = match program.machine.name {
            "riscv" => ("virtregrewriter,1", ""),
            // So few registers that scalars are spilled to the lanes of vector registers.
            "amdgpu" => ("virtregrewriter,2", "-stress-regalloc=40"),
            _ => return,
        };
        let mir = mir_at(flags, "before=detect-dead-lanes", &program.ir);
        let allocated = lanescope(&format!("{flags} {stress} -stop-after={last}"), &mir).success().stdout;
        let finish = format!("-start-after={last} -verify-machineinstrs");
        if program.machine.can_run() {
            let printed = program.machine.execute(&format!("-x mir {finish}"), &allocated);
            assert_eq!(printed, program.machine.execute("", &program.ir));
        } else {
            assert!(llc(&format!("{flags} {finish}"), &allocated).success().stdout.contains("s_setpc_b64"));
        }
    });
}

#[test]
fn leaving_ssa_and_allocating_fast_give_llcs_code_and_flags() {
    each_program(|program, flags| {
        for (level, passes) in [
            ("-O2", "livevars,machine-loops,phi-node-elimination"),
            ("-O2", "twoaddressinstruction"),
            ("-O0 -global-isel=false", "regallocfast"),
        ] {
            let first = passes.split(',').next().unwrap();
            let mir = mir_at(&format!("{flags} {level}"), &format!("before={first}"), &program.ir);
            let run = format!("{flags} -run-pass={passes} -number-as-llc");
            let outputs = [lanescope(&run, &mir), llc(run.trim_end_matches("-number-as-llc"), &mir)];
            let [ours, theirs] = outputs.map(|tool| text::with_flags(&tool.success().stdout));
            assert_same_lines(&ours, &theirs);
        }
    });
}
