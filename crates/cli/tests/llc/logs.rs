//! What llc-22 prints while it compiles `tests/programs/scalars.c`, on the six main targets.

use std::sync::LazyLock;

use crate::machines::{MACHINES, Machine};
use crate::support::{for_each, lanescope, run};
use crate::{llc, mir_at, reread, text};

/// It has a call, an `asm` and a stack object.
const FUNCTION: &str = "tangled";

static MODULES: LazyLock<Vec<(&Machine, String)>> = LazyLock::new(|| {
    let extract = |machine: &Machine| run("llvm-extract-22", ["-S", "-func", FUNCTION], machine.ir("scalars.c"));
    MACHINES.iter().map(|machine| (machine, extract(machine).success().stdout)).collect()
});

fn each_machine(check: impl Fn(&Machine, &str) + Sync) {
    for_each(&MODULES, |(machine, _)| machine.name.to_owned(), |(machine, ir)| check(machine, ir));
}

fn log(machine: &Machine, printing: &str, ir: &str) -> String {
    run("llc-22", format!("{} {printing} -filetype=null", machine.flags()).split_whitespace(), ir).success().stderr
}

#[test]
fn every_dump_of_a_log_is_read_and_no_pass_is_blamed() {
    each_machine(|machine, ir| {
        let finished = lanescope("check", &log(machine, "-print-after-all", ir));
        let said = finished.stdout + &finished.stderr;
        assert!(matches!(finished.status, Some(0 | 3)) && said.contains(" 0 with findings"), "{said}");
        let is_core =
            |line: &&str| ["register-coalescer", "greedy", "twoaddress"].iter().any(|pass| line.contains(pass));
        assert!(!said.contains("cannot be read") && !said.lines().any(|line| is_core(&line)), "{said}");
    });
}

#[test]
fn a_dump_gives_llc_the_code_that_it_would_have_written_to_a_file() {
    // What a dump lacks of the IR: the names of blocks, objects and addresses, and the `asm`'s source location.
    let unnamed = regex::Regex::new(r"(?m)(^ *bb\.\d+).*| :: .*|, !\d+").unwrap();
    let code = |flags: &str, mir: &str| unnamed.replace_all(&text::code(&reread(flags, mir)), "$1").into_owned();
    each_machine(|machine, ir| {
        for pass in ["finalize-isel", "machine-cp"] {
            let printed = lanescope("-run-pass=none", &log(machine, &format!("-print-after={pass}"), ir)).success();
            let flags = machine.flags();
            let theirs = code(&flags, &mir_at(&flags, &format!("after={pass}"), ir));
            crate::assert_same_lines(&code(&flags, &printed.stdout), &theirs);
        }
    });
}

#[test]
fn fresh_intervals_of_llc_are_not_marked_as_stale_and_damaged_ones_are() {
    each_machine(|machine, ir| {
        let mir = mir_at(&machine.flags(), "before=register-coalescer", ir);
        let printed = llc(&format!("{} -passes=print<live-intervals>", machine.flags()), &mir).success().stderr;
        let notes = |text: &str| lanescope("-run-pass=none", text).success().stderr;
        assert!(!notes(&printed).contains("warning") && !notes(&printed).contains("another release"));
        let stale = regex::Regex::new(r"(\n%\d+ )\[[^)]*\)").unwrap().replace(&printed, "$1");
        assert!(notes(&stale).contains("LLVM's intervals differ"));
    });
}

#[test]
fn an_error_of_llc_in_its_log_is_passed_on() {
    let ir = r#"define void @f(i32 %a) {
      call void asm sideeffect "", "r,r,r,r,r,r,r,r,r"(i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 %a)
      ret void
    }"#;
    let log = run("llc-22", ["-mtriple=i686-linux-gnu", "-print-after-all", "-filetype=null"], ir).stderr;
    let said = lanescope("check", &log).stdout;
    assert!(said.contains("llc reported an error: ") && said.contains("more registers than available"), "{said}");
}

/// The coalescer's text has the load's upper half reach the store. Only its intervals say that the half is undefined.
#[test]
fn the_allocator_is_not_blamed_for_a_lane_that_was_undefined_before_the_coalescer() {
    let mir = "---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    %0:qpr = VLD1q32 undef %1:rgpr, 0, 14, $noreg
    %2:dpr = VADDv2i32 undef %3:dpr, undef %4:dpr, 14, $noreg
    %5:qpr = INSERT_SUBREG %0, undef %6:dpr, %subreg.dsub_1
    %7:qpr = INSERT_SUBREG %5, undef %8:dpr, %subreg.dsub_1
    VST1q32 undef %9:rgpr, 0, %7, 14, $noreg
...
";
    let machine = "-mtriple=thumbv7-linux-gnueabihf -mattr=+neon -enable-subreg-liveness=true";
    let passes = "-start-before=detect-dead-lanes -stop-after=virtregrewriter -print-after-all";
    let log = llc(&format!("{machine} {passes}"), mir).success().stderr;
    let said = lanescope(&format!("check {machine}"), &log).stdout;
    assert!(said.contains(" 0 with findings") && said.contains("warning: "), "{said}");
}
