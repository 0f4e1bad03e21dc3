//! The YAML fields for what a dump lists above its blocks, and for what the blocks refer to that it does not list.

use std::collections::BTreeMap;

use super::body::Draft;
use super::old_syntax;
use crate::note::Notes;
use crate::text::{Writer, regex};

/// For an object that is not listed, and that no memory operand measures.
const ASSUMED_SIZE: u64 = 8;

pub(super) fn write(lines: &[&str], draft: &Draft, writer: &mut Writer, notes: &mut Notes) {
    let listed = |start: &'static str| lines.iter().filter_map(move |line| line.trim().strip_prefix(start));
    let mut list = |key: &str, indentation: usize, entries: Vec<String>| {
        if !entries.is_empty() {
            writer.line(0, key);
            entries.iter().for_each(|entry| writer.line(indentation, &format!("- {{ {entry} }}")));
        }
    };
    list("liveins:", 2, listed("Function Live Ins:").flat_map(|line| live_ins(line, draft)).collect());

    let objects: Vec<_> = listed("fi#").filter_map(|line| line.split_once(':')).collect();
    let fixed_count = objects.iter().filter(|(index, _)| index.starts_with('-')).count() as i64;
    for (key, fixed, referred) in
        [("fixedStack:", true, &draft.references.fixed_stack), ("stack:", false, &draft.references.stack)]
    {
        let mut entries = BTreeMap::new();
        for (index, description) in objects.iter().filter(|(_, description)| description.trim() != "dead") {
            let id = index.parse::<i32>().ok().filter(|&index| (index < 0) == fixed);
            let id = id.map(|index| i64::from(index) + if fixed { fixed_count } else { 0 });
            entries.extend(id.map(|id| (id, stack_object(description))));
        }
        for (&id, size) in referred {
            entries.entry(id.into()).or_insert_with(|| {
                notes.assumed("stack objects that are not listed get the size of their accesses, or else 8 bytes");
                let size = size.unwrap_or(ASSUMED_SIZE).clamp(1, u32::MAX.into());
                format!("size: {size}, alignment: {}", size.next_power_of_two().min(ASSUMED_SIZE))
            });
        }
        let mut entries = with_ids(entries);
        if fixed {
            // llc numbers fixed objects from the last that it reads, so only this order gives them their numbers back.
            entries.reverse();
        }
        list(key, 2, entries);
    }

    let mut constants: BTreeMap<_, _> = listed("cp#")
        .filter_map(|line| line.split_once(':'))
        .filter_map(|(id, rest)| Some((id.parse().ok()?, constant(rest)?)))
        .collect();
    if !constants.is_empty() {
        notes.assumed("a dump gives its constants no types, so they are taken from the alignments");
    }
    for &id in &draft.references.constants {
        constants.entry(id.into()).or_insert_with(|| {
            notes.warning("constants whose values are not shown are written as zeros");
            // Each has a type of its own, or llc would merge them.
            format!("value: '[{} x i64] zeroinitializer', alignment: 8", u64::from(id) + 1)
        });
    }
    list("constants:", 2, with_ids(constants));

    let mut tables: BTreeMap<_, _> =
        draft.references.jump_tables.iter().map(|&id| (id.into(), "blocks: []".to_owned())).collect();
    let text: String =
        lines.iter().filter(|line| line.contains("%jump-table.") || line.contains("jt#")).copied().collect();
    for table in regex!(r"(?:%jump-table\.|jt#)(\d+):((?:\s+(?:%bb\.|BB#)\d+)*)").captures_iter(&text) {
        let blocks: Vec<_> =
            table[2].split_whitespace().map(|block| format!("'{}'", block.replace("BB#", "%bb."))).collect();
        tables.extend(table[1].parse().ok().map(|id| (id, format!("blocks: [ {} ]", blocks.join(", ")))));
    }
    list("jumpTable:\n  kind: block-address\n  entries:", 4, with_ids(tables));
    writer.line(0, "frameInfo:\n  adjustsStack: true");
}

fn with_ids(entries: BTreeMap<i64, String>) -> Vec<String> {
    entries.into_iter().map(|(id, fields)| format!("id: {id}, {fields}")).collect()
}

/// `$x0 in %1, $x1`. The list goes on naming a copy that has long been coalesced away.
fn live_ins(line: &str, draft: &Draft) -> Vec<String> {
    let entry = |item: &str| {
        let (reg, copy) = item.split_once(" in ").unwrap_or((item, ""));
        let copy = copy.trim().trim_start_matches("%vreg").trim_start_matches('%').parse().ok();
        let copy = copy.filter(|number| draft.references.vregs.contains(number)).map(|number| format!("%{number}"));
        format!("reg: '{}', virtual-reg: '{}'", old_syntax::register(reg.trim()), copy.unwrap_or_default())
    };
    line.split(',').filter(|item| !item.trim().is_empty()).map(entry).collect()
}

/// `id=2 size=32, align=8, fixed, at location [SP-8]`
fn stack_object(description: &str) -> String {
    let number = |key: &str| {
        let rest = description.split_once(key)?.1;
        rest[..rest.find([' ', ',', ']']).unwrap_or(rest.len())].parse::<i64>().ok()
    };
    let offset = number("[SP").unwrap_or(0);
    let stack = match number("id=") {
        Some(1) => "sgpr-spill",
        Some(2) => "scalable-vector",
        Some(4) => "scalable-predicate-vector",
        Some(255) => "noalloc",
        _ => "default",
    };
    let size = number("size=").map_or("type: variable-sized".to_owned(), |size| format!("size: {size}"));
    format!("{size}, offset: {offset}, alignment: {}, stack-id: {stack}", number("align=").unwrap_or(1))
}

/// `<i32 1, i32 2>, align=8`. Nothing for an entry of the target's own, or one whose type cannot be told.
fn constant(description: &str) -> Option<String> {
    let (value, alignment) = description.trim().rsplit_once(", align=")?;
    let bytes: u32 = alignment.parse().ok()?;
    let is_float = value.starts_with("0x") || value.contains(['e', '.']) && value.parse::<f64>().is_ok();
    let ty = match value.strip_prefix('<').and_then(|elements| elements.split(' ').next()) {
        Some(element) if !value.contains('@') => format!("<{} x {element}>", value.split(", ").count()),
        None if value.starts_with("0xH") => "half".to_owned(),
        None if value.starts_with("0xK") => "x86_fp80".to_owned(),
        None if value.starts_with("0xL") => "fp128".to_owned(),
        None if is_float => (if bytes == 4 { "float" } else { "double" }).to_owned(),
        None if value.parse::<i128>().is_ok() => format!("i{}", bytes.checked_mul(8)?),
        _ => {
            let element = regex!(r"^splat \(([if]\w+|double|half) [^@]*\)$").captures(value)?.get(1)?.as_str();
            let bits = [("half", 16), ("float", 32), ("double", 64)].iter().find(|(name, _)| *name == element);
            let bits = bits.map(|&(_, bits)| bits).or(element[1..].parse().ok())?;
            format!("<{} x {element}>", bytes.checked_mul(8)?.checked_div(bits)?)
        }
    };
    Some(format!("value: '{ty} {}', alignment: {bytes}", value.replace('\'', "''")))
}
