//! Prints the YAML fields of a function: as they came, but for those that passes may have changed.

use super::{PrintOptions, append};
use crate::parse::CALL_NOTES;
use crate::{Function, Reg, VRegName, Yaml};

const PROPERTIES: [&str; 3] = ["noPhis", "isSSA", "noVRegs"];

pub(super) fn write(function: &Function, options: PrintOptions, out: &mut String) {
    let mut fields = function.header.fields.clone();
    let properties = function.properties;
    for (key, value) in PROPERTIES.into_iter().zip([properties.no_phis, properties.is_ssa, properties.no_vregs]) {
        fields.set(key, Yaml::plain(value));
    }
    fields.set("tracksRegLiveness", Yaml::plain(properties.tracks_liveness));
    fields.set("registers", Yaml::list([], false));
    let mut lists =
        vec![("liveins", live_ins(function)), ("fixedStack", stack(function, true)), ("stack", stack(function, false))];
    lists.extend(CALL_NOTES.map(|key| (key, call_notes(function, key))));
    for (key, entries) in lists {
        if !entries.is_empty() {
            fields.set(key, Yaml::list(entries, false));
        }
    }
    if let Some(mut tables) = fields.get("jumpTable").cloned() {
        tables.set("entries", Yaml::list(jump_tables(function), false));
        fields.set("jumpTable", tables);
    }
    if options.simplify {
        fields = without_defaults(&fields);
    }
    for (key, value) in fields.entries() {
        match &**key {
            "registers" => write_registers(function, options, out),
            _ => value.write_entry(key, 0, out),
        }
    }
}

/// Written straight out, since this list is as long as the body.
fn write_registers(function: &Function, options: PrintOptions, out: &mut String) {
    out.push_str("registers:");
    let start = out.len();
    let is_hidden = |vreg| function.hides_unused && function.mentions(vreg).is_empty();
    for vreg in function.vregs().filter(|&vreg| !function.properties.no_vregs && !is_hidden(vreg)) {
        let info = &function[vreg];
        // The list cannot hold a named register; its class is on its def.
        let VRegName::Number(id) = info.name else { continue };
        append!(out, "\n  - {{ id: {id}, class: {}", function.kind_text(vreg));
        if info.hint != Reg::None || !options.simplify {
            let hint = if info.hint == Reg::None { String::new() } else { function.reg_text(info.hint) };
            append!(out, ", preferred-register: '{hint}'");
        }
        if !info.flags.is_empty() {
            append!(out, ", flags: [ {} ]", info.flags.join(", "));
        }
        out.push_str(" }");
    }
    out.push_str(if out.len() == start { "       []\n" } else { "\n" });
}

fn live_ins(function: &Function) -> Vec<Yaml> {
    let entries = function.live_ins.iter().map(|&(reg, copy)| {
        let copy = copy.map(|copy| function.reg_text(copy)).unwrap_or_default();
        Yaml::inline_map([("reg", Yaml::quoted(function.reg_text(reg))), ("virtual-reg", Yaml::quoted(copy))])
    });
    entries.collect()
}

fn stack(function: &Function, fixed: bool) -> Vec<Yaml> {
    let mut objects: Vec<_> = function.frame.iter().filter(|(object, _)| object.fixed == fixed).collect();
    objects.sort_by_key(|(_, object)| object.rank);
    objects.into_iter().map(|(_, object)| (*object.fields).clone()).collect()
}

fn call_notes(function: &Function, key: &str) -> Vec<Yaml> {
    let current = function.call_notes.iter().filter(|(field, call, _)| *field == key && function.contains(*call));
    let entries = current.map(|(_, call, entry)| {
        let mut entry = entry.clone();
        entry.set("bb", Yaml::plain(function.block_position(function.block_of(*call))));
        entry.set("offset", Yaml::plain(function.preceding(*call).count()));
        entry
    });
    entries.collect()
}

fn jump_tables(function: &Function) -> impl Iterator<Item = Yaml> {
    function.jump_tables.iter().map(|table| {
        let blocks = table.blocks.iter().map(|&block| Yaml::quoted(format!("%bb.{}", function[block].number)));
        Yaml::map([("id", Yaml::plain(table.id)), ("blocks", Yaml::list(blocks, true))], false)
    })
}

/// Drops the fields that are known to say what a reader assumes. A target's own fields have defaults that we do
/// not know, and stay.
fn without_defaults(fields: &Yaml) -> Yaml {
    let is_default = |key: &str, value: &Yaml| match value.text() {
        Some(text) if key == "maxCallFrameSize" => text == u32::MAX.to_string(),
        Some(text) => matches!(text, "" | "0" | "false") && !PROPERTIES.contains(&key) && key != "name",
        None => value.items().is_empty() && value.entries().is_empty() && key != "registers",
    };
    let entries = fields.entries().iter().map(|(key, value)| match &**key {
        "frameInfo" => (&**key, without_defaults(value)),
        _ => (&**key, value.clone()),
    });
    Yaml::map(entries.filter(|(key, value)| !is_default(key, value)), false)
}
