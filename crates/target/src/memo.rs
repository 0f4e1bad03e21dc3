//! Answers about a pack that are worked out when they are first needed, and then shared by all functions and threads.

use std::hash::Hash;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

#[derive(Debug)]
pub(crate) struct Memo<Question, Answer>(Mutex<FxHashMap<Question, Answer>>);

impl<Question, Answer> Default for Memo<Question, Answer> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Question: Eq + Hash, Answer: Clone> Memo<Question, Answer> {
    /// Other threads do not wait for `work_out`, so two may come to the same answer.
    pub fn get(&self, question: Question, work_out: impl FnOnce() -> Answer) -> Answer {
        let answers = || self.0.lock().expect("nothing panics while it holds the lock");
        if let Some(known) = answers().get(&question) {
            return known.clone();
        }
        let answer = work_out();
        answers().insert(question, answer.clone());
        answer
    }
}
