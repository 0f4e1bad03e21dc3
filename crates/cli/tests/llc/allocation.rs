//! The coalescer and the allocators choose as llc does, on clang's code for each target.

use crate::machines::MACHINES;
use crate::programs::each_program;
use crate::support::{lanescope, run};
use crate::{assert_same_lines, llc, mir_at, text};

pub fn assert_same_result(flags: &str, mir: &str) {
    let outputs = [lanescope(&format!("{flags} -number-as-llc"), mir), llc(flags, mir)];
    let [ours, theirs] = outputs.map(|tool| text::with_flags(&tool.success().stdout));
    assert_same_lines(&ours, &theirs);
}

#[test]
fn the_coalescer_gives_llcs_code() {
    each_program(|program, flags| {
        let mir = mir_at(flags, "before=register-coalescer", &program.ir);
        assert_same_result(&format!("{flags} -run-pass=register-coalescer"), &mir);
    });
}

#[test]
fn greedy_and_basic_give_llcs_registers_and_spills() {
    each_program(|program, flags| {
        let round = match program.machine.name {
            "riscv" => ",1",
            "amdgpu" => ",2",
            _ => "",
        };
        let mir = mir_at(flags, &format!("before=greedy{round}"), &program.ir);
        let stress = if program.machine.can_run() { "-stress-regalloc=12" } else { "" };
        for (pass, stress) in [("greedy", ""), ("greedy", stress), ("regallocbasic", stress)] {
            assert_same_result(&format!("{flags} -run-pass={pass},virtregrewriter {stress}"), &mir);
        }
    });
}

#[test]
fn three_registers_are_enough_on_arm() {
    let machine = MACHINES.iter().find(|machine| machine.name == "thumb").unwrap();
    let mir = mir_at(&machine.flags(), "before=greedy", &machine.ir("scalars.c"));
    assert_same_result(&format!("{} -run-pass=greedy,virtregrewriter -stress-regalloc=3", machine.flags()), &mir);
}

/// The bytes of code, summed over all variables, for which the debugger knows where the variable is.
fn bytes_with_a_location(mir: &str) -> u64 {
    let object = tempfile::NamedTempFile::new().unwrap();
    let path = object.path().to_str().unwrap();
    run("llc-22", ["-x", "mir", "-start-after=virtregrewriter", "-filetype=obj", "-o", path], mir).success();
    let statistics = run("llvm-dwarfdump-22", ["--statistics", path], "").success().stdout;
    let key = "sum_all_variables(#bytes in parent scope covered by DW_AT_location)\": ";
    statistics.split_once(key).unwrap().1.split(',').next().unwrap().parse().unwrap()
}

#[test]
fn variables_are_followed_through_splits_and_spills() {
    let steps: String = (0..20).map(|k| format!("v{k} += g(v{});", (k + 7) % 20)).collect();
    let loads: String = (0..20).map(|k| format!("int v{k} = p[{k}];\n")).collect();
    let sum: String = (0..20).map(|k| format!(" ^ v{k}")).collect();
    let source = format!("int g(int); int f(int *p, int n) {{\n{loads}while (n--) {{ {steps} }}\nreturn 0{sum}; }}");
    for triple in ["aarch64-linux-gnu", "x86_64-linux-gnu"] {
        let words = ["-target", triple, "-O2", "-g", "-S", "-emit-llvm", "-x", "c", "-", "-o", "-"];
        let mir = mir_at("", "before=greedy", &run("clang-22", words, &source).success().stdout);
        let flags = "-run-pass=greedy,virtregrewriter";
        let [ours, theirs] = [lanescope(flags, &mir), llc(flags, &mir)].map(|tool| tool.success().stdout);
        assert!(ours.contains("type: spill-slot"));
        let (ours, theirs) = (bytes_with_a_location(&ours), bytes_with_a_location(&theirs));
        assert!(100 * ours >= 95 * theirs, "{triple}: {ours} bytes against {theirs}");
    }
}
