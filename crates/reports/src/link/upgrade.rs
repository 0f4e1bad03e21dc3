//! A link without `strict` was written when unknown flags, and most of a `RUN` line, were ignored. It gets the flags
//! that make it open at the step that it names.

use lanescope_driver::flags::{Flag, canonical, flags_in_text, selects_passes, split};
use lanescope_driver::{Options, unsupported_in};
use lanescope_paste::Command;

use super::Link;

/// Passes that once ran unasked, each with the flag that asks for it.
const ON_REQUEST: [(&str, &str); 3] = [
    ("renumber-slot-indexes", "-renumber-slot-indexes"),
    ("peephole-opt", "-rerun-peephole"),
    ("dead-mi-elimination", "-rerun-peephole"),
];

pub fn upgrade(link: &mut Link) {
    let in_text = Command::find(&link.source).filter(|command| command.is_run_line);
    let in_text = in_text.as_ref().map(flags_in_text).unwrap_or_default();
    link.compare = link.compare.as_ref().map(|words| upgraded(words, &in_text, link));
    link.flags = upgraded(&link.flags, &in_text, link);
}

fn upgraded(words: &[String], in_text: &[Flag], link: &Link) -> Vec<String> {
    let (given, mut ignored) = split(words);
    let names_step = link.pass.as_ref().is_some_and(|pass| pass != "input");
    let names_greedy =
        link.pass.as_ref().is_some_and(|pass| pass.starts_with("greedy") || pass.starts_with("virtregrewriter"));
    for flag in &given {
        let is_refused = flag.effect().is_err() || !unsupported_in(flag).is_empty();
        let renames_pair = link.pass.as_deref() == Some("after") && selects_passes(flag);
        if is_refused || renames_pair || (names_step && flag.name == "passes") {
            ignored.push(flag.name.clone());
        }
    }
    for flag in in_text.iter().filter(|flag| !given.iter().any(|own| own.name == flag.name)) {
        let replaces_greedy = flag.name == "regalloc" && flag.value.as_deref() != Some("greedy");
        if !unsupported_in(flag).is_empty() || (names_step && selects_passes(flag)) || (names_greedy && replaces_greedy)
        {
            ignored.push(flag.name.clone());
        }
    }

    let mut added: Vec<_> = ignored.iter().map(|name| Flag::new("ignore", name).to_string()).collect();
    let lists_passes = Options::from_words(words).is_ok_and(|options| options.flag("run-pass").is_some());
    for (pass, flag) in ON_REQUEST {
        if !lists_passes && link.pass.iter().chain(&link.base).any(|named| named == pass) {
            added.push(flag.to_owned());
        }
    }
    let mut words = canonical(words);
    for word in added {
        if !words.contains(&word) {
            words.push(word);
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags_after_upgrade(run_line: &str, flags: &[&str], pass: Option<&str>) -> String {
        let (source, flags) =
            (format!("# RUN: llc {run_line} %s\n"), flags.iter().map(|&word| word.to_owned()).collect());
        let mut link = Link { source, flags, pass: pass.map(str::to_owned), ..Link::default() };
        upgrade(&mut link);
        assert!(Options::from_words(&link.flags).is_ok());
        link.flags.join(" ")
    }

    #[test]
    fn what_was_ignored_stays_ignored() {
        assert_eq!(
            flags_after_upgrade("", &["--mcpu", "k8", "-typo", "word"], None),
            "-mcpu=k8 -typo word -ignore=word -ignore=typo"
        );
        assert_eq!(flags_after_upgrade("-run-pass=machine-cp", &[], Some("greedy")), "-ignore=run-pass");
        assert_eq!(flags_after_upgrade("-run-pass=machine-cp -lcr-max-depth=1", &[], None), "-ignore=lcr-max-depth");
        assert_eq!(flags_after_upgrade("", &[], Some("renumber-slot-indexes")), "-renumber-slot-indexes");
    }
}
