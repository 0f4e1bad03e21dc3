//! Tests that `lanescope export` writes from clang's output, run as lit would run them.

use crate::machines::MACHINES;
use crate::mir_at;
use crate::support::{Finished, for_each, lanescope, run};

const FUNCTION: &str = "tangled";

pub fn lit(test: &str) -> Finished {
    let file = tempfile::Builder::new().suffix(".mir").tempfile().unwrap();
    std::fs::write(&file, test).unwrap();
    let line = test.lines().next().unwrap().strip_prefix("# RUN: llc ").expect("the test runs llc");
    let script =
        format!("llc-22 {}", line.replace("FileCheck", "FileCheck-22").replace("%s", file.path().to_str().unwrap()));
    run("bash", ["-o", "pipefail", "-c", &script], "")
}

#[test]
fn a_test_from_a_log_passes_and_fails_once_its_pass_is_gone() {
    for_each(
        &MACHINES,
        |machine| machine.name.to_owned(),
        |machine| {
            let flags = format!("{} -print-after-all -filter-print-funcs={FUNCTION} -filetype=null", machine.flags());
            let log = run("llc-22", flags.split_whitespace(), machine.ir("scalars.c")).success().stderr;
            let passes = regex::Regex::new(r"-run-pass=\S+").unwrap();
            for pass in ["twoaddressinstruction", "register-coalescer", "greedy", "postrapseudos"] {
                let test = lanescope(&format!("export {} --pass {pass}", machine.flags()), &log).success().stdout;
                lit(&test).success();
                if pass == "register-coalescer" {
                    let idle = passes.replace(&test, "-run-pass=none");
                    assert_eq!(lit(&idle).status, Some(1));
                }
            }
        },
    );
}

#[test]
fn a_test_from_a_file_of_several_functions_passes() {
    for_each(
        &MACHINES,
        |machine| machine.name.to_owned(),
        |machine| {
            let mir = mir_at(&machine.flags(), "before=detect-dead-lanes", &machine.ir("scalars.c"));
            let words = format!("export {} --function {FUNCTION} --pass processimpdefs", machine.flags());
            let test = lanescope(&words, &mir).success().stdout;
            assert!(test.contains(&format!("; CHECK-LABEL: name: {FUNCTION}\n")) && test.contains("[[COPY1:%[0-9]+]]"));
            lit(&test).success();
        },
    );
}

#[test]
fn a_function_that_needs_no_virtual_register_still_has_every_pass() {
    let ir = "define void @f() {\n  ret void\n}\n";
    let mir = mir_at("-mtriple=riscv64", "before=detect-dead-lanes", ir);
    lit(&lanescope("export -mtriple=riscv64 --pass register-coalescer", &mir).success().stdout).success();
}

#[test]
fn a_test_starts_in_ssa_form_where_the_order_of_uses_matters() {
    let machine = MACHINES.iter().find(|machine| machine.name == "thumb").unwrap();
    let flags = format!("{} -print-after-all -filetype=null", machine.flags());
    let log = run("llc-22", flags.split_whitespace(), machine.ir("tuples.c")).success().stderr;
    let words = format!("export {} --function mostly_dead --pass register-coalescer", machine.flags());
    let test = lanescope(&words, &log).success().stdout;
    assert!(test.contains("-run-pass=livevars,"), "{test}");
    lit(&test).success();
}
