//! Makes a function smaller while it stays valid and the same finding remains.
//!
//! Each kind of cut is tried on ever shorter runs of the function's blocks or instructions, and the whole is repeated
//! until none is accepted. The work comes one attempt at a time, so that a caller can show progress and stop.

mod cuts;
mod subject;

use cuts::Cut;
pub use subject::Subject;
use subject::Symptom;

pub const NOTHING_TO_REDUCE: &str = "the checker has no finding, so there is nothing to reduce";

pub struct Reducer {
    subject: Subject,
    symptom: Symptom,
    /// The kind of cut being tried, on how many places at once, and the first of them.
    cut: usize,
    run: usize,
    next: usize,
    has_shrunk: bool,
    progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub attempts: usize,
    pub instructions: usize,
    pub started_with: usize,
}

impl Reducer {
    /// Fails, saying why, if the subject has no finding.
    pub fn new(subject: Subject) -> Result<Self, String> {
        Self::find(subject)?.ok_or_else(|| NOTHING_TO_REDUCE.to_owned())
    }

    /// Nothing if the subject has no finding. Fails if its options do not make a pipeline.
    pub fn find(subject: Subject) -> Result<Option<Self>, String> {
        Ok(subject.symptom(false)?.map(|symptom| Self::start(subject, symptom)))
    }

    /// Like [`Self::find`], but a pair is judged as two dumps of a log, of which less is known.
    pub fn find_in_dumps(subject: Subject) -> Result<Option<Self>, String> {
        Ok(subject.symptom(true)?.map(|symptom| Self::start(subject, symptom)))
    }

    fn start(subject: Subject, symptom: Symptom) -> Self {
        let size = subject.size();
        let progress = Progress { attempts: 0, instructions: size, started_with: size };
        Self { subject, symptom, cut: 0, run: usize::MAX, next: 0, has_shrunk: false, progress }
    }

    /// The smallest so far.
    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// The pass to blame, for a run of the pipeline.
    pub fn pass(&self) -> Option<&str> {
        self.symptom.pass.as_deref()
    }

    /// Makes one attempt, and says whether there are more to make.
    pub fn advance(&mut self) -> bool {
        loop {
            let Some(&cut) = Cut::ALL.get(self.cut) else {
                if !std::mem::take(&mut self.has_shrunk) {
                    return false;
                }
                self.cut = 0;
                continue;
            };
            let places = self.subject.places(cut);
            self.run = self.run.min(places.len().div_ceil(2)).max(1);
            if self.next >= places.len() {
                (self.cut, self.run, self.next) =
                    if self.run == 1 { (self.cut + 1, usize::MAX, 0) } else { (self.cut, self.run / 2, 0) };
                continue;
            }
            let chosen = &places[self.next..places.len().min(self.next + self.run)];
            self.progress.attempts += 1;
            match self.subject.after_cut(cut, chosen).filter(|smaller| smaller.shows(&self.symptom)) {
                Some(smaller) => {
                    (self.progress.instructions, self.subject, self.has_shrunk) = (smaller.size(), smaller, true)
                }
                None => self.next += self.run,
            }
            return true;
        }
    }
}
