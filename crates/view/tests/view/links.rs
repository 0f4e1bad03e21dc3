//! Links that have been given out. Each `NAME.link` must open for good, to the fields in `NAME.json`.

use lanescope_driver::flags::canonical;
use lanescope_reports::Link;
use lanescope_target::catalog;

use crate::sources::{example, start};

#[test]
fn every_released_link_still_opens_on_its_step() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../reports/tests/links")).unwrap();
    let paths: Vec<_> =
        folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "link").collect();
    assert!(paths.len() >= 3);
    for path in paths {
        let read = |extension| std::fs::read_to_string(path.with_extension(extension)).unwrap();
        let link = Link::from_fragment(&read("link")).unwrap();
        let mut fields: serde_json::Value = serde_json::from_str(&read("json")).unwrap();
        if let Some(flags) = fields.get_mut("flags") {
            *flags = canonical(flags.as_array().unwrap().iter().map(|word| word.as_str().unwrap())).into();
        }
        assert_eq!(serde_json::to_value(&link).unwrap(), fields, "{path:?}");

        let steps = start(&link.source, link.request()).0.plan.unwrap().steps;
        assert!(link.pass.is_none_or(|pass| steps.iter().any(|step| step.name == pass)), "{path:?}");
    }
}

#[test]
fn the_digest_tells_steps_decisions_and_flags_apart() {
    let pack = catalog::for_triple("aarch64").unwrap().load();
    let digest = |pass: &str, decision, flag: &str| {
        let (source, flags) = (example("neon"), vec![flag.to_owned()]);
        let mut link = Link { source, flags, pass: Some(pass.to_owned()), decision, ..Link::default() };
        link.seal(&pack).map(|()| link.digest.unwrap())
    };
    let plain = digest("greedy", None, "-verify-lanes");
    assert_eq!(plain, digest("greedy", None, "-regalloc=greedy"));
    assert_ne!(plain, digest("greedy", Some(1), "-verify-lanes"));
    assert_ne!(plain, digest("greedy", None, "-enable-subreg-liveness=false"));
    assert_eq!(digest("greedy", None, "-regalloc=fast"), Err("the function has no step 'greedy'".to_owned()));
}
