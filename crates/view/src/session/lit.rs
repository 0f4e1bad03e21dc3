//! Lit tests of a step. Only `llc` can say what `llc` makes, so each test's header says whose result it checks.

use std::ops::RangeInclusive;

use super::Session;
use super::filecheck::check_lines;
use super::stages::Source;
use crate::Request;

const OURS: &str = "The CHECK lines are what that command makes.";
const OURS_FOR_LLC: &str = "The CHECK lines are Lanescope's result. llc passes where it makes the same code, which its
# allocators often do not. To check llc's own result, delete them and run update_mir_test_checks.py.";
const DUMP: &str = "The CHECK lines are llc's dump. It passes unless the pass depends on what earlier ones left beside
# the code, such as the gaps between slot indexes.";

impl Session {
    /// The test of these steps, and one for `lanescope` if the first has `llc` run passes of ours.
    pub(super) fn lit_tests(&self, steps: RangeInclusive<usize>) -> Option<(String, Option<String>)> {
        let (input, passes) = (self.mir(steps.start() - 1).ok()?, self.run_pass(steps.clone()));
        let is_dump = matches!(self.stages.list[*steps.end()].source, Source::Dump(..));
        let result = if is_dump {
            self.stages.version(*steps.end()).ok()?
        } else {
            // MIR text forgets the gaps between slots, so the command may give other code than the step did.
            let request =
                Request { flags: self.flags.iter().chain([&passes]).cloned().collect(), ..Request::default() };
            let mut rerun = Self::start(&input, &request, &self.pack).1?;
            while rerun.run_step().is_ok() {}
            rerun.stages.version(rerun.steps_run - 1).ok()?
        };
        let (flags, checks) = ([passes, "-verify-machineinstrs".to_owned()], check_lines(&result.snapshot.function));
        let test = |runs_us: bool, remark: &str| {
            let command = self.command(runs_us, &flags).replace('%', "%%");
            // After `END.`, lit takes nothing in the user's text for a command.
            format!("# RUN: {command} %s -o - | FileCheck %s\n# END.\n# {remark}\n\n{checks}\n{input}")
        };
        Some(match self.needs_us(steps) {
            needs_us if is_dump => (test(needs_us, DUMP), None),
            true => (test(true, OURS), None),
            false => (test(false, OURS_FOR_LLC), Some(test(true, OURS))),
        })
    }
}
