//! Reduces what the two tools print to what must be equal.

use std::collections::{BTreeMap, HashMap};

use regex::{Captures, Regex};

fn pattern(source: &str) -> Regex {
    Regex::new(source).unwrap()
}

/// The bodies, without kill flags or probabilities, with live-ins sorted, and with registers numbered as they appear.
pub fn code(mir: &str) -> String {
    let mut out = String::new();
    for body in mir.split("\nbody:").skip(1) {
        let body = body.split("\n...").next().unwrap().replace("killed ", "");
        let body = pattern(r"\(0x[0-9a-f]+\)").replace_all(&body, "");
        let body = pattern(r"(liveins: |successors: )(.*)").replace_all(&body, |list: &Captures| {
            let mut items: Vec<_> = list[2].split(", ").collect();
            items.sort_unstable();
            format!("{}{}", &list[1], items.join(", "))
        });
        let mut numbers = HashMap::new();
        out += &pattern(r"%\d+").replace_all(&body, |name: &Captures| {
            let next = numbers.len();
            format!("%{}", numbers.entry(name[0].to_owned()).or_insert(next))
        });
    }
    out
}

/// Like [`code`], but with kill flags, and without the numbers of metadata, which llc gives out afresh.
pub fn with_flags(mir: &str) -> String {
    let mir = pattern(r"!\d+").replace_all(mir, "!").replace("killed ", "last ");
    // On AMDGPU llc prints a callee before its caller.
    let mut functions: Vec<_> = mir.split("\nname:").skip(1).collect();
    functions.sort_unstable();
    code(&functions.concat())
}

/// One line for each virtual register and each of its subranges, with values named by where they are defined.
pub fn intervals(dump: &str) -> String {
    let (segment, value, mask) =
        (pattern(r"\[(\w+),(\w+):(\d+)\)"), pattern(r"(\d+)@(\S+)"), pattern(r" L([0-9A-F]{16}) "));
    let spell = |range: &str| {
        let defs: HashMap<_, _> =
            value.captures_iter(range).map(|found| (found[1].to_owned(), found[2].to_owned())).collect();
        segment
            .captures_iter(range)
            .map(|found| format!("[{},{}:{})", &found[1], &found[2], defs[&found[3]]))
            .collect::<String>()
    };
    // llc visits the functions in the order of the IR, which need not be that of the MIR.
    let mut functions: Vec<_> = dump.split("Live intervals").skip(1).collect();
    functions.sort_unstable();
    let mut out = String::new();
    for line in functions
        .into_iter()
        .flat_map(str::lines)
        .filter(|line| line.starts_with('%') || line.starts_with(" for machine function"))
    {
        let name = line.split(" [").next().unwrap();
        let lanes = ["main"].into_iter().chain(mask.find_iter(line).map(|found| found.as_str().trim()));
        let ranges: BTreeMap<_, _> = lanes.zip(mask.split(line).map(spell)).collect();
        if !line.contains("EMPTY") {
            out.extend(ranges.iter().map(|(lanes, range)| format!("{name} {lanes} {range}\n")));
        }
    }
    out
}
