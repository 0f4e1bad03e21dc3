//! The page's gallery says the truth about llc-22: each case is reproduced, and misbehaves under QEMU as it says.

use serde::Deserialize;

use crate::hunt::assert_reproduced;
use crate::machines::MACHINES;
use crate::support::{for_each, lanescope, repository};

#[derive(Deserialize)]
struct Case {
    name: String,
    run: Option<Execution>,
}

/// One word of the memory, after `tests/programs/numbered.c` has called the function.
#[derive(Deserialize)]
struct Execution {
    machine: String,
    word: usize,
    right: u32,
    wrong: u32,
}

#[test]
fn each_case_is_reproduced_and_gives_its_wrong_word() {
    let gallery = repository().join("web/gallery");
    let cases: Vec<Case> = serde_json::from_slice(&std::fs::read(gallery.join("catalogue.json")).unwrap()).unwrap();
    assert_eq!(cases.len() + 1, gallery.read_dir().unwrap().count());
    for_each(
        &cases,
        |case| case.name.clone(),
        |Case { name, run }| {
            assert_reproduced(&gallery.join(name));
            let Some(Execution { machine, word, right, wrong }) = run else { return };
            let read = |file| std::fs::read_to_string(gallery.join(name).join(file)).unwrap();
            let [flags, passes] = ["flags", "passes"].map(|file| read(file).trim_end().to_owned());
            let ours = lanescope(&format!("{flags} -run-pass={passes}"), &read("before.mir")).success().stdout;
            let machine = MACHINES.iter().find(|known| known.name == machine).unwrap();
            let last = if passes == "register-coalescer" { &passes } else { "virtregrewriter" };
            let finish = format!("{flags} -x mir -start-after={last} -disable-verify");
            let words = [ours, read("after.mir")].map(|mir| {
                let printed = machine.execute_called_by("numbered.c", &finish, &mir);
                u32::from_str_radix(printed.lines().nth(*word).unwrap(), 16).unwrap()
            });
            assert_eq!(words, [*right, *wrong]);
        },
    );
}
