//! The syntax from before 2018: `%` on physical registers, and in dumps a notation of their own.
//!
//! ```text
//! %vreg2<def,tied1> = ADD32rr %vreg2<tied0>, %vreg0:sub_32bit, %EFLAGS<imp-def,dead>; GR32:%vreg2 GR64:%vreg0
//! ```

use std::borrow::Cow;

use regex_lite::Captures;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::note::Notes;
use crate::shape;
use crate::text::{Rewritten, Writer, regex};

/// The offset and the name of each `%name`, but for virtual registers with numbers and for references like `%bb.1`.
fn named_registers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices('%').filter_map(|(offset, _)| {
        let rest = &text[offset + 1..];
        let name = &rest[..rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()];
        let is_reference = rest[name.len()..].starts_with(['.', '-']);
        (name.starts_with(char::is_alphabetic) && !is_reference).then_some((offset, name))
    })
}

/// A stage for a well-formed file. Its `%name`s are physical if it has no `$name`, and never gives them a class.
pub(crate) fn dollar_registers(text: &str, notes: &mut Notes) -> Option<Rewritten> {
    let mut in_ir = false;
    let mut code = Vec::new();
    for line in text.lines() {
        in_ir = if line.starts_with("---") { line.contains('|') } else { in_ir };
        let uncommented = line.split(';').next().filter(|code| !in_ir && !code.trim_start().starts_with('#'));
        // Every other piece is within a string.
        for piece in uncommented.into_iter().flat_map(|code| code.split('"').step_by(2)) {
            if piece.split('$').skip(1).any(|name| name.starts_with(char::is_lowercase)) {
                return None;
            }
            code.push(piece);
        }
    }
    let names = || code.iter().flat_map(|&code| named_registers(code).map(move |(at, name)| (&code[at..], name)));
    let has_class = |(rest, name): &(&str, &str)| {
        rest[name.len() + 1..]
            .strip_prefix(':')
            .is_some_and(|class| class.starts_with(|first: char| !first.is_ascii_digit() && first != ':'))
    };
    let virtual_names: FxHashSet<_> = names().filter(has_class).map(|(_, name)| name).collect();
    let is_physical = |name: &str| {
        !virtual_names.contains(name)
            && (name == "noreg" || lanescope_target::vocabulary::Word::Register(name).owners().next().is_some())
    };
    let (mut writer, mut written) = (Writer::new(text), 0);
    for (rest, _) in names().filter(|(_, name)| is_physical(name)) {
        let offset = crate::text::range_in(text, rest)?.start;
        writer.write(&text[written..offset]);
        writer.replace(&rest[..1], "$");
        written = offset + 1;
    }
    (written > 0).then(|| {
        notes.repaired("physical registers are spelt with '%', as before 2018");
        writer.write(&text[written..]);
        writer.finish()
    })
}

pub(super) fn is_old(line: &str) -> bool {
    let line = shape::split_margin(line).1;
    ["BB#", "%vreg", "<def", "<imp-", "<kill>", "according to CFG"].iter().any(|mark| line.contains(mark))
        || line.starts_with("%bb.")
        || line.starts_with("Live Ins:")
}

/// `%EDI` or `$edi`.
pub(super) fn register(name: &str) -> String {
    format!("${}", name.trim_start_matches(['%', '$']).to_lowercase())
}

/// Nothing for a line that MIR has no use for.
pub(super) fn modernize(line: &str, fixed_objects: usize, notes: &mut Notes) -> Option<Cow<'static, str>> {
    let text = if let Some(found) = regex!(r"^(?:BB#|%bb\.)(\d+):(.*)").captures(line) {
        let attributes = [("EH LANDING PAD", "landing-pad"), ("ADDRESS TAKEN", "machine-block-address-taken")];
        let present: Vec<_> =
            attributes.iter().filter(|(old, _)| found[2].contains(old)).map(|(_, new)| *new).collect();
        let attributes = if present.is_empty() { String::new() } else { format!(" ({})", present.join(", ")) };
        format!("bb.{}{attributes}:", &found[1])
    } else if let Some(registers) = line.strip_prefix("Live Ins:") {
        let registers =
            registers.split_whitespace().map(|item| register(item).replace(":", ":0x").replace("0x0x", "0x"));
        format!("liveins: {}", registers.collect::<Vec<_>>().join(", "))
    } else if let Some(blocks) = line.strip_prefix("Successors according to CFG:") {
        let edges = regex!(r"(?:BB#|%bb\.)(\d+)(?:\((0x[0-9a-f]+))?").captures_iter(blocks).map(|edge| {
            format!(
                "%bb.{}{}",
                &edge[1],
                edge.get(2).map(|weight| format!("({})", weight.as_str())).unwrap_or_default()
            )
        });
        format!("successors: {}", edges.collect::<Vec<_>>().join(", "))
    } else if line.starts_with("Predecessors according") {
        return None;
    } else if line.starts_with("successors:") || shape::is_label(line) {
        line.to_owned()
    } else {
        instruction(line, fixed_objects, notes)
    };
    Some(text.into())
}

fn instruction(line: &str, fixed_objects: usize, notes: &mut Notes) -> String {
    let end = line.rfind(';').filter(|&end| !line[end..].contains(">,")).unwrap_or(line.len());
    let (code, remarks) = line.split_at(end);
    let mut classes = FxHashMap::default();
    for found in regex!(r"(\w+):(%(?:vreg)?\d+(?:,%(?:vreg)?\d+)*)").captures_iter(remarks) {
        classes.extend(found[2].split(',').map(|name| (name.replace("vreg", ""), found[1].to_lowercase())));
    }

    // Groups 1 to 3: a reference's kind, name and target flags. Groups 4 to 6: a register's name, index and flags.
    let operand = regex!(concat!(
        r"<regmask[^>]*>|<(BB#|fi#|cp#|jt#|ga:|es:|MCSym=)([^>]*)>(\[TF=\d+\])?",
        r"|(?:pred:|opt:)?%(\w+)([.:]\w+)?(<[\w,-]+>)?|pred:|opt:",
    ));
    let results = code.find(" = ").unwrap_or(0);
    let code = operand.replace_all(code, |found: &Captures| {
        if found.get(3).is_some() {
            notes.warning("target flags are given by number, which cannot be looked up, and are left out");
        }
        match (found.get(1), found.get(4)) {
            (Some(kind), _) => reference(kind.as_str(), &found[2], fixed_objects),
            (_, Some(_)) => register_operand(found, found.get(0).is_some_and(|all| all.start() < results), &classes),
            _ if found[0].starts_with('<') => found[0].to_lowercase().replace('%', "$"),
            _ => String::new(),
        }
    });

    let mut code = code.into_owned();
    if shape::opcode(&code).is_some_and(|(opcode, _)| opcode.contains("SUBREG") || opcode == "REG_SEQUENCE") {
        code = regex!(r", ([a-z]\w*)(,|$)").replace_all(&code, ", %subreg.$1$2").into_owned();
    }
    for (old, flag) in [("FrameSetup", "frame-setup "), ("FrameDestroy", "frame-destroy ")] {
        if remarks.contains(old) {
            code.insert_str(code.find(" = ").map_or(0, |at| at + " = ".len()), flag);
        }
    }
    let accesses: Vec<_> = regex!(r"(Volatile )?(LDST|LD|ST)(\d{1,6})\[(?:FixedStack(\d+)\])?")
        .captures_iter(remarks)
        .map(access)
        .collect();
    if accesses.is_empty() { code } else { format!("{code} :: {}", accesses.join(", ")) }
}

fn reference(kind: &str, name: &str, fixed_objects: usize) -> String {
    let with_offset = || name.replace('+', " + ");
    match kind {
        "BB#" => format!("%bb.{name}"),
        // Fixed objects were counted down from -1, and are now counted up from the last of those.
        "fi#" if name.starts_with('-') => {
            format!("%fixed-stack.{}", name[1..].parse().map_or(0, |back: usize| back.abs_diff(fixed_objects)))
        }
        "fi#" => format!("%stack.{name}"),
        "cp#" => format!("%const.{}", with_offset()),
        "jt#" => format!("%jump-table.{name}"),
        "ga:" => with_offset(),
        "es:" => format!("&\"{}\"", name.replace('"', "\\22")),
        _ => format!("<mcsymbol {name}>"),
    }
}

fn register_operand(found: &Captures, is_result: bool, classes: &FxHashMap<String, String>) -> String {
    let (name, part) = (&found[4], found.get(5).map_or("", |part| part.as_str()));
    if matches!(name, "bb" | "stack" | "const" | "subreg") {
        return found[0].to_owned();
    }
    let old_flags: Vec<_> = found.get(6).map_or("", |flags| flags.as_str()).split(['<', ',', '>']).collect();
    let flags = [
        ("def", if is_result { "" } else { "def " }),
        ("imp-def", "implicit-def "),
        ("imp-use", "implicit "),
        ("internal", "internal "),
        ("dead", "dead "),
        ("kill", "killed "),
        ("undef", "undef "),
        ("read-undef", "undef "),
        ("earlyclobber", "early-clobber "),
    ];
    let mut text: String = flags.iter().filter(|(old, _)| old_flags.contains(old)).map(|(_, new)| *new).collect();
    let number = name.trim_start_matches("vreg");
    if number.starts_with(|first: char| first.is_ascii_digit()) {
        let name = format!("%{number}");
        match classes.get(&name) {
            // For a month, the class followed the colon that used to introduce the index.
            Some(class) if part.get(1..) == Some(class) => text.extend([&name, part]),
            Some(class) => text.extend([&name, &part.replace(':', "."), ":", class]),
            None if found[0].contains("vreg") => text.extend([name, part.replace(':', ".")]),
            None => text.extend([&name, part]),
        }
    } else {
        text.push_str(&register(name));
    }
    let is_def = old_flags.iter().any(|flag| flag.ends_with("def") && *flag != "undef");
    if let Some(def) =
        old_flags.iter().find_map(|flag| flag.strip_prefix("tied")).filter(|def| !is_def && !def.is_empty())
    {
        text.extend(["(tied-def ", def, ")"]);
    }
    text
}

/// `Volatile LD4[FixedStack0]`
fn access(found: Captures) -> String {
    let (verb, preposition) = match &found[2] {
        "LD" => ("load", "from"),
        "ST" => ("store", "into"),
        _ => ("load store", "on"),
    };
    let volatile = if found.get(1).is_some() { "volatile " } else { "" };
    let bits = found[3].parse::<u32>().unwrap_or_default() * 8;
    let address = found.get(4).map(|id| format!(" {preposition} %stack.{}", id.as_str())).unwrap_or_default();
    format!("({volatile}{verb} (s{bits}){address})")
}
