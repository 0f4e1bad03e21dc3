//! The file tests again, with llc as the judge of their expected output.

use crate::support::{FileTest, file_tests, for_each, lanescope};
use crate::{assert_same_lines, llc, reread, text};

fn machine_flags(test: &FileTest) -> String {
    let describes_machine = |flag: &&str| {
        ["-mtriple", "-mcpu", "-mattr"].iter().any(|name| flag.starts_with(name)) || flag.contains("subreg-liveness")
    };
    test.flags.split(' ').filter(describes_machine).collect::<Vec<_>>().join(" ")
}

#[test]
fn llc_verifies_every_output_and_agrees_where_the_test_says_so() {
    for_each(
        &file_tests(),
        |test| test.path.display().to_string(),
        |test| {
            let (ours, must_agree) = (lanescope(&test.flags, &test.text), test.text.contains("\n# SAME-AS-LLC"));
            // What llc cannot read as input, it cannot judge as output.
            let is_unreadable =
                || llc(&format!("{} -run-pass=none", machine_flags(test)), &test.text).status != Some(0);
            if !must_agree && (ours.status != Some(0) || is_unreadable()) {
                return;
            }
            let (ours, flags) = (ours.success(), machine_flags(test));
            let our_code = text::code(&reread(&flags, &ours.stdout));
            if must_agree {
                let theirs = llc(&test.flags, &test.text).success();
                if test.flags.contains("print<live-intervals>") {
                    assert_same_lines(&text::intervals(&ours.stderr), &text::intervals(&theirs.stderr));
                } else {
                    assert_same_lines(&our_code, &text::code(&reread(&flags, &theirs.stdout)));
                }
            }
        },
    );
}

/// `# LLC-HAS-BUG: NAME` says that llc's result is ours under `-replay-bug=NAME`, and only then.
#[test]
fn replaying_a_bug_of_llcs_gives_its_result() {
    for test in &file_tests() {
        let Some(bug) = test.text.lines().find_map(|line| line.strip_prefix("# LLC-HAS-BUG: ")) else { continue };
        let instructions = |mir: String| {
            let code = text::code(&mir);
            let lines = code.lines().filter(|line| !line.contains("successors:") && !line.contains("liveins:"));
            let lines = lines.map(|line| line.trim().to_owned());
            lines.filter(|line| !line.is_empty()).collect::<Vec<_>>()
        };
        // llc has no such flag, and a replayed bug may well fail the check.
        let flags = test.flags.replace(" -verify-lanes", "");
        let theirs = instructions(llc(&format!("{flags} -disable-verify"), &test.text).success().stdout);
        let [fixed, replayed] = [String::new(), format!("-replay-bug={bug}")]
            .map(|switch| instructions(lanescope(&format!("{flags} {switch}"), &test.text).success().stdout));
        assert_eq!(replayed, theirs, "{bug}");
        assert_ne!(fixed, theirs, "{bug}");
    }
}
