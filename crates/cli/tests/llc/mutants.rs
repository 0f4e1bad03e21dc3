//! `llc`'s own steps are proved, and no mutant of one is proved if it changes what the program prints.
//!
//! `LANESCOPE_MUTANTS=N` tries N mutants of each step, runs them all, and prints how the checker judged them.

use std::collections::BTreeMap;
use std::sync::Mutex;

use fastrand::Rng;
use regex::Regex;

use crate::machines::MACHINES;
use crate::mir_at;
use crate::support::{LANESCOPE, for_each, run};

/// For each machine, steps by their first and their last pass.
const STEPS: [(&str, &[&str]); 3] = [
    (
        "aarch64",
        &[
            "register-coalescer",
            "machine-scheduler",
            "greedy+virtregrewriter",
            "prologepilog",
            "aarch64-expand-pseudo",
            "aarch64-ldst-opt",
            "block-placement",
        ],
    ),
    (
        "x86",
        &[
            "twoaddressinstruction",
            "greedy+virtregrewriter",
            "prologepilog",
            "branch-folder",
            "postrapseudos",
            "x86-execution-domain-fix",
            "x86-fixup-leas",
        ],
    ),
    ("riscv", &["phi-node-elimination", "machine-scheduler", "machine-cp", "prologepilog"]),
];

/// The positions of the lines that hold instructions.
fn instructions(lines: &[String]) -> Vec<usize> {
    let mut in_body = false;
    let is_instruction = |&index: &usize| {
        let line = &lines[index];
        in_body = line.starts_with("body:") || in_body && line != "...";
        let is_note = ["successors:", "liveins:", "CFI_INSTRUCTION"].iter().any(|word| line.contains(word));
        in_body && line.starts_with("    ") && !is_note
    };
    (0..lines.len()).filter(is_instruction).collect()
}

/// Makes one edit at the line `at`. `others` are the instructions around it.
fn mutate(lines: &mut Vec<String>, at: usize, others: &[usize], rng: &mut Rng) -> Option<()> {
    let line = lines[at].clone();
    let code = line.split(" :: ").next()?;
    let other = *rng.choice(others)?;
    let register = r"[$%][a-z]*\d+[a-z]*\b";
    let matches = |pattern: &str, text: &str| -> Vec<_> {
        Regex::new(pattern).unwrap().find_iter(text).map(|found| found.range()).collect()
    };
    match rng.u8(..10) {
        0 => drop(lines.remove(at)),
        1 => lines.insert(at, line.clone()),
        2 => lines.swap(at, at + 1),
        3 => {
            lines.remove(at);
            lines.insert(other, line.clone());
        }
        4 => {
            let number = rng.choice(matches(r" -?\d+\b", code))?;
            let value: i64 = code[number.clone()].trim().parse().ok()?;
            lines[at].replace_range(number, &format!(" {}", value + rng.choice([-8, -1, 1, 2, 8, 16])?));
        }
        5 => {
            let registers = matches(register, code);
            let second = rng.usize(1..registers.len().max(2));
            let (a, b) = (registers.get(second - 1)?.clone(), registers.get(second)?.clone());
            lines[at].replace_range(b.clone(), &code[a.clone()]);
            lines[at].replace_range(a, &code[b]);
        }
        kind => {
            // An opcode, a stack object or block, or a register becomes one from another instruction.
            let pattern = [r"\b[A-Z]\w+", r"%(stack|bb)\.\d+", register, register][usize::from(kind) - 6];
            let old = rng.choice(matches(pattern, code))?;
            let is_alike =
                |new: &&str| new[..2] == code[old.clone()][..2] || code[old.clone()].starts_with(['%', 'A', 'S']);
            let found = others
                .iter()
                .flat_map(|&other| matches(pattern, &lines[other]).into_iter().map(move |range| (other, range)));
            let candidates: Vec<_> =
                found.map(|(other, range)| &lines[other][range]).filter(is_alike).map(str::to_owned).collect();
            lines[at].replace_range(old, &rng.choice(candidates)?);
        }
    }
    Some(())
}

/// A mutant of `after`, and the name of the function that differs.
fn mutant(before: &str, after: &str, rng: &mut Rng) -> (String, String) {
    let lines: Vec<_> = after.lines().map(str::to_owned).collect();
    let all = instructions(&lines);
    let changed: Vec<_> = (0..all.len()).filter(|&index| !before.contains(lines[all[index]].trim())).collect();
    loop {
        // Half of the edits are in what the step itself has written.
        let index = if rng.bool() && !changed.is_empty() {
            changed[rng.usize(..changed.len())]
        } else {
            rng.usize(..all.len())
        };
        let mut edited = lines.clone();
        if mutate(&mut edited, all[index], &all[index.saturating_sub(6)..all.len().min(index + 7)], rng).is_some()
            && edited != lines
        {
            let name = lines[..all[index]].iter().rev().find_map(|line| line.strip_prefix("name:")).unwrap();
            return (edited.join("\n") + "\n", name.trim().to_owned());
        }
    }
}

#[test]
fn no_mutant_that_misbehaves_is_proved() {
    let wanted: Option<u64> = std::env::var("LANESCOPE_MUTANTS").ok().map(|count| count.parse().unwrap());
    let tally = Mutex::new(BTreeMap::<_, usize>::new());
    let machine_named = |name| MACHINES.iter().find(|machine| machine.name == name).unwrap();
    let programs = STEPS.map(|(name, _)| machine_named(name).ir("scalars.c"));
    let steps: Vec<_> = STEPS
        .iter()
        .zip(&programs)
        .flat_map(|(&(name, steps), ir)| steps.iter().map(move |&step| (name, step, ir)))
        .collect();
    for_each(
        &steps,
        |(name, step, _)| format!("{step} on {name}"),
        |&(name, step, ir)| {
            let (machine, (first, last)) = (machine_named(name), step.split_once('+').unwrap_or((step, step)));
            let before = mir_at(&machine.flags(), &format!("before={first}"), ir);
            // With kill flags, most mutants would only fail verification.
            let after = mir_at(&machine.flags(), &format!("after={last}"), ir).replace("killed ", "");
            let mut file = tempfile::NamedTempFile::new().unwrap();
            std::io::Write::write_all(&mut file, before.as_bytes()).unwrap();
            let check = |text: &str, function: &str| {
                let flags = format!(
                    "check {} -run-pass={} {function} {} -",
                    machine.flags(),
                    step.replace('+', ","),
                    file.path().display()
                );
                run(LANESCOPE, flags.split_whitespace(), text)
            };
            let own = check(&after, "");
            // The one may rely on alias analysis, and the other may merge two stores of zero into a wider one.
            let may_be_undecided = matches!(step, "machine-scheduler" | "aarch64-ldst-opt");
            assert!(own.status == Some(0) || own.status == Some(3) && may_be_undecided, "{}{}", own.stdout, own.stderr);

            let resume = format!("-x mir -start-after={last}");
            let expected = std::cell::LazyCell::new(|| machine.execute(&resume, &after));
            for seed in 0..wanted.unwrap_or(6) {
                let (text, function) = mutant(&before, &after, &mut Rng::with_seed(seed));
                let status = check(&text, &format!("-function={function}")).status;
                assert!(matches!(status, Some(0..=3)), "the checker crashed on mutant {seed}");
                if status == Some(2) || status != Some(0) && wanted.is_none() {
                    continue;
                }
                let Ok(program) = machine.try_to_execute(&resume, &text, if status == Some(0) { 20 } else { 2 }) else {
                    continue;
                };
                let misbehaves = program.status != Some(0) || program.stdout != *expected;
                let edit = text.lines().zip(after.lines()).find(|(new, old)| new != old);
                assert!(!(misbehaves && status == Some(0)), "mutant {seed} in {function} is proved: {edit:?}");
                *tally.lock().unwrap().entry((misbehaves, step == "prologepilog", status)).or_default() += 1;
            }
        },
    );
    for ((misbehaves, is_prologue, status), count) in tally.into_inner().unwrap() {
        let verdict = ["proved", "found", "", "undecided"][status.unwrap() as usize];
        let kind = if is_prologue { "prologue insertion" } else { "other steps" };
        println!("{kind}, {}: {count} {verdict}", if misbehaves { "misbehaving" } else { "with the same output" });
    }
}
