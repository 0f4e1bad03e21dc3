//! Our list of llc's flags is llc's own. `UPDATE_EXPECT=1` writes it afresh.

use std::collections::BTreeMap;

use crate::support::{repository, run};

#[test]
fn the_list_of_flags_is_that_of_llcs_help() {
    let help = run("llc-22", ["--help-list-hidden"], "").success().stdout;
    let entry = regex::Regex::new(r"(?m)^ +--?([A-Za-z0-9][\w.-]*)([= ]<)?").unwrap();
    // A flag whose value may be left out is listed twice, and then the value needs its `=`.
    let mut needs_value = BTreeMap::new();
    for found in entry.captures_iter(&help) {
        *needs_value.entry(found[1].to_owned()).or_insert(true) &= found.get(2).is_some();
    }
    let list: String =
        needs_value.iter().map(|(name, &needs)| format!("{name}{}\n", if needs { "=" } else { "" })).collect();
    expect_test::expect_file![repository().join("crates/driver/src/flags/llc.txt")].assert_eq(&list);
}
