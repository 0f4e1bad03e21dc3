//! What `lanescope hunt` gives to `llc`, on every target, given to our own passes.

use lanescope_driver::{Document, Needs, Request};
use lanescope_target::catalog;

use crate::seeds;

#[test]
fn our_passes_have_no_finding_on_any_target() {
    let packs: Vec<_> = lanescope_generate::DIALECTS
        .iter()
        .map(|dialect| catalog::ENTRIES.iter().find(|entry| entry.name == dialect.name).unwrap().load())
        .collect();
    let mut faults = Vec::new();
    for seed in seeds() {
        let trial = lanescope_generate::trial(seed);
        let pack = packs.iter().find(|pack| pack.name == trial.target).unwrap();
        let flags = [&trial.flags[..], &[format!("-start-before={}", trial.start)]].concat();
        let document = Document::read(trial.text, Request { flags, ..Request::default() }, &mut |_| {});
        let (remarks, run) = document.open(0, pack, Needs::VERDICTS);
        assert!(!remarks.iter().any(|remark| remark.is_error()), "seed {seed}: {remarks:?}");
        let mut run = run.unwrap();
        while let Some(checked) = run.next_verdict() {
            let described = |message: &str| format!("seed {seed} on {}, {:?}: {message}", trial.target, checked.passes);
            faults.extend(checked.judgement.findings().first().map(|finding| described(&finding.message)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
