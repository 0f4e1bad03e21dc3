//! The file tests in `tests/mir`: MIR in, and decisions and code out.
//!
//! `NAME.out` holds what the `RUN` line of `NAME.mir` prints, less the YAML fields that say nothing. To regenerate
//! them for review, set `UPDATE_EXPECT=1`.

mod bugs;
mod support;

use support::{file_tests, for_each, lanescope};

const NO_SAVED_REGISTER: &str = ", callee-saved-register: '', callee-saved-restored: true";
const NO_VARIABLE: &str = ", debug-info-variable: '', debug-info-expression: '', debug-info-location: ''";

/// The names, stack objects and bodies.
fn essentials(mir: &str) -> String {
    let mut keeping = false;
    let kept = mir.lines().filter(|line| {
        if !line.is_empty() && !line.starts_with(' ') {
            keeping = line.starts_with("name:") || line.starts_with("body:") || *line == "stack:";
        }
        keeping
    });
    let lines: String = kept.flat_map(|line| [line.trim_end(), "\n"]).collect();
    lines.replace(",\n      ", ", ").replace(NO_SAVED_REGISTER, "").replace(NO_VARIABLE, "")
}

#[test]
fn each_file_prints_what_is_expected() {
    for_each(
        &file_tests(),
        |test| test.path.display().to_string(),
        |test| {
            let finished = lanescope(&format!("{} -print-decisions -verify-machineinstrs", test.flags), &test.text);
            let status = if finished.status == Some(0) {
                String::new()
            } else {
                format!("exit status {}\n", finished.status.unwrap())
            };
            let printed = [finished.stderr, status, essentials(&finished.stdout)].concat();
            expect_test::expect_file![test.path.with_extension("out")].assert_eq(&printed);
        },
    );
}
