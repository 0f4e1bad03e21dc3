//! Checks the steps of one function, several at a time.

use lanescope_driver::Run;
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::texts::Texts;
use crate::verdicts::Report;

/// Enough to keep the threads busy though some steps change nothing. Each holds a copy of the function meanwhile.
const WAITING_STEPS_PER_THREAD: usize = 2;

/// For a run that keeps its versions. Those that have been checked are freed.
pub struct StepChecks<'a> {
    texts: &'a Texts,
    function: String,
    lists_proofs: bool,
    /// The first step that has not been checked.
    next: usize,
    pub report: Report,
}

impl<'a> StepChecks<'a> {
    pub fn new(texts: &'a Texts, run: &Run, lists_proofs: bool) -> Self {
        let function = run.version(0).expect("the function has been opened").function().name().to_owned();
        Self { texts, function, lists_proofs, next: 1, report: Report::default() }
    }

    /// The steps of a log cost nothing while they wait.
    pub fn are_due(&self, run: &Run) -> bool {
        !run.is_log() && run.steps_run() >= self.next + WAITING_STEPS_PER_THREAD * rayon::current_num_threads()
    }

    /// Our passes trust their input, so nothing counts after their first finding.
    pub fn have_ended(&self, run: &Run) -> bool {
        self.report.has_finding() && !run.is_log()
    }

    /// Checks the steps that have been taken since the last call.
    pub fn catch_up(&mut self, run: &mut Run) {
        let steps = std::mem::replace(&mut self.next, run.steps_run())..self.next;
        if !self.have_ended(run) {
            // The threads take the steps in order, so that a dump is still at hand for the second step that needs it.
            let mut reports: Vec<_> =
                steps.par_bridge().filter_map(|step| Some((step, self.check(run, step)?))).collect();
            reports.sort_by_key(|&(step, _)| step);
            for (_, report) in reports {
                if !self.have_ended(run) {
                    self.report.append(report);
                }
            }
        }
        run.forget_before(self.next - 1);
    }

    fn check(&self, run: &Run, step: usize) -> Option<Report> {
        let mut report = Report::default();
        report.lists_proofs = self.lists_proofs;
        report.add(self.texts, &self.function, &run.check(step).ok()??);
        Some(report)
    }
}
