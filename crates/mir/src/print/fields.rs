//! Prints the YAML fields of a function, in the order and the layout of `llc`.

use lanescope_target::PhysReg;
use rustc_hash::FxHashMap;

use super::PrintOptions;
use crate::parse::{CALL_NOTES, DEBUG_INFO_KEYS};
use crate::words::word;
use crate::yaml::YamlWriter;
use crate::{Function, FunctionFlags, Reg, SavePoint, Setting, StackId, StackKind, StackRef, VRegName, Yaml};

/// This field is not modelled, and yet has its place among those that are.
const ENTRY_VALUES: &str = "entry_values";

pub(super) fn write(function: &Function, options: PrintOptions, out: &mut String) {
    let yaml = &mut YamlWriter::new(out, options.simplify);
    let properties = function.properties;
    yaml.field("name", &Yaml::string(function.name()));
    yaml.optional("alignment", function.alignment, 1);
    for (key, flag) in FunctionFlags::KEYS {
        if flag == FunctionFlags::HAS_WIN_CFI {
            yaml.optional("tracksRegLiveness", properties.tracks_liveness, false);
        } else if flag == FunctionFlags::HAS_FAKE_USES {
            // A reader would work these out from the code, which may allow what a pass has denied.
            yaml.plain("noPhis", properties.no_phis);
            yaml.plain("isSSA", properties.is_ssa);
            yaml.plain("noVRegs", properties.no_vregs);
        }
        yaml.optional(key, function.has(flag), false);
    }
    write_registers(function, yaml);
    yaml.flow_maps("liveins", &function.live_ins, |yaml, &(reg, copy)| {
        yaml.text("reg", &function.reg_text(reg));
        yaml.text("virtual-reg", &copy.map(|copy| function.reg_text(copy)).unwrap_or_default());
    });
    if let Some(listed) = &function.callee_saved {
        yaml.field("calleeSavedRegisters", &register_list(function, listed, true));
    }
    yaml.block_map("frameInfo", |yaml| write_frame_info(function, yaml));
    for (key, fixed) in [("fixedStack", true), ("stack", false)] {
        yaml.flow_maps(key, function.frame.in_order(fixed), |yaml, object| write_object(function, object, yaml));
    }
    yaml.list(ENTRY_VALUES, function.header.fields.items_at(ENTRY_VALUES).to_vec());
    let [call_sites, called_globals] = CALL_NOTES;
    yaml.list(call_sites, call_notes(function, call_sites, true));
    yaml.flow_maps("debugValueSubstitutions", &function.substitutions, |yaml, moved| {
        let numbers = [moved.from.0, moved.from.1, moved.to.0, moved.to.1, moved.sub.0.into()];
        for (key, number) in ["srcinst", "srcop", "dstinst", "dstop", "subreg"].into_iter().zip(numbers) {
            yaml.plain(key, number);
        }
    });
    yaml.list("constants", constants(function));
    yaml.block_map("machineFunctionInfo", |yaml| {
        function.target_info.0.iter().for_each(|(key, value)| yaml.field(key, &setting(function, value)));
    });
    if !function.jump_tables.is_empty() {
        yaml.block_map("jumpTable", |yaml| {
            yaml.text("kind", function.jump_table_kind.as_deref().unwrap_or("block-address"));
            yaml.list("entries", jump_tables(function));
        });
    }
    let others = function.header.fields.entries().iter().filter(|(key, _)| key != ENTRY_VALUES);
    others.for_each(|(key, value)| yaml.field(key, value));
    let called = call_notes(function, called_globals, false);
    if !called.is_empty() {
        yaml.list(called_globals, called);
    }
}

fn write_registers(function: &Function, yaml: &mut YamlWriter) {
    let is_hidden =
        |vreg| function.properties.no_vregs || (function.hides_unused && function.mentions(vreg).is_empty());
    // The list cannot hold a named register; its class is on its def.
    let listed = function.vregs().filter_map(|vreg| match function[vreg].name {
        VRegName::Number(id) if !is_hidden(vreg) => Some((vreg, id)),
        _ => None,
    });
    let no_flags = Yaml::list([], true);
    yaml.flow_maps("registers", listed, |yaml, (vreg, id)| {
        let info = &function[vreg];
        yaml.verbatim("id", itoa::Buffer::new().format(id));
        yaml.verbatim("class", function.kind_text(vreg));
        let hint = if info.hint == Reg::None { String::new() } else { function.reg_text(info.hint) };
        yaml.text("preferred-register", &hint);
        if !info.flags.is_empty() {
            yaml.field("flags", &Yaml::list(info.flags.iter().map(Yaml::plain), true));
        } else if !yaml.omits_defaults {
            yaml.field("flags", &no_flags);
        }
    });
}

fn write_frame_info(function: &Function, yaml: &mut YamlWriter) {
    let info = &function.frame.info;
    let object_text = |object: Option<StackRef>| object.map(|object| function.stack_text(object)).unwrap_or_default();
    yaml.optional("isFrameAddressTaken", info.is_frame_address_taken, false);
    yaml.optional("isReturnAddressTaken", info.is_return_address_taken, false);
    yaml.optional("hasStackMap", info.has_stack_map, false);
    yaml.optional("hasPatchPoint", info.has_patch_point, false);
    yaml.optional("stackSize", info.stack_size, 0);
    yaml.optional("offsetAdjustment", info.offset_adjustment, 0);
    yaml.optional("maxAlignment", function.frame.max_alignment(), 1);
    yaml.optional("adjustsStack", info.adjusts_stack, false);
    yaml.optional("hasCalls", info.has_calls, false);
    yaml.text("stackProtector", &object_text(info.stack_protector));
    yaml.text("functionContext", &object_text(info.function_context));
    yaml.optional("maxCallFrameSize", info.max_call_frame_size.unwrap_or(u32::MAX), u32::MAX);
    yaml.optional("cvBytesOfCalleeSavedRegisters", info.cv_bytes_of_callee_saved_registers, 0);
    yaml.optional("hasOpaqueSPAdjustment", info.has_opaque_sp_adjustment, false);
    yaml.optional("hasVAStart", info.has_va_start, false);
    yaml.optional("hasMustTailInVarArgFunc", info.has_must_tail_in_var_arg_func, false);
    yaml.optional("hasTailCall", info.has_tail_call, false);
    yaml.optional("isCalleeSavedInfoValid", info.is_callee_saved_info_valid, false);
    yaml.optional("localFrameSize", info.local_frame_size, 0);
    for (key, points) in [("savePoint", &info.save_points), ("restorePoint", &info.restore_points)] {
        if !points.is_empty() {
            yaml.list(key, points.iter().map(|point| save_point(function, point)).collect());
        }
    }
    info.unknown.iter().for_each(|(key, value)| yaml.field(key, value));
}

fn save_point(function: &Function, point: &SavePoint) -> Yaml {
    let block = Yaml::quoted(format!("%bb.{}", function[point.block].number));
    Yaml::map([("point", block), ("registers", register_list(function, &point.registers, false))], false)
}

fn write_object(function: &Function, reference: StackRef, yaml: &mut YamlWriter) {
    let object = &function.frame[reference];
    yaml.plain("id", reference.id);
    if !reference.fixed {
        yaml.text("name", object.name.as_deref().unwrap_or_default());
    }
    yaml.optional("type", word(&StackKind::WORDS, &object.kind), "default");
    yaml.optional("offset", object.offset, 0);
    if !object.is_variable_sized() {
        yaml.plain("size", object.size);
    }
    yaml.plain("alignment", object.alignment);
    yaml.optional("stack-id", word(&StackId::WORDS, &object.stack_id), "default");
    if reference.fixed && !object.is_spill_slot() {
        yaml.optional("isImmutable", object.is_immutable, false);
        yaml.optional("isAliased", object.is_aliased, false);
    }
    let saved = object.callee_saved_register.map(|reg| function.reg_text(reg));
    yaml.text("callee-saved-register", &saved.unwrap_or_default());
    yaml.optional("callee-saved-restored", !object.is_not_restored, true);
    if let Some(offset) = object.local_offset {
        yaml.plain("local-offset", offset);
    }
    for (position, key) in DEBUG_INFO_KEYS.into_iter().enumerate() {
        yaml.text(key, object.debug_info.as_ref().map_or("", |texts| &texts[position]));
    }
    object.unknown.iter().for_each(|(key, value)| yaml.field(key, value));
}

fn register_list(function: &Function, registers: &[PhysReg], inline: bool) -> Yaml {
    Yaml::list(registers.iter().map(|&reg| Yaml::quoted(function.reg_text(reg))), inline)
}

fn setting(function: &Function, value: &Setting) -> Yaml {
    match value {
        Setting::Flag(flag) => Yaml::plain(flag),
        Setting::Number(number) => Yaml::plain(number),
        Setting::Register(reg) => Yaml::quoted(function.reg_text(*reg)),
        Setting::Registers(registers) => register_list(function, registers, false),
        Setting::Stack(object) => Yaml::quoted(object),
        Setting::Other(value) => value.clone(),
    }
}

fn constants(function: &Function) -> Vec<Yaml> {
    let entries = function.constants.iter().map(|constant| {
        let mut fields = vec![("id", Yaml::plain(constant.id)), ("value", Yaml::string(&constant.value))];
        fields.extend(constant.alignment.map(|bytes| ("alignment", Yaml::plain(bytes))));
        fields.push(("isTargetSpecific", Yaml::plain(constant.is_target_specific)));
        Yaml::map(fields, false)
    });
    entries.collect()
}

fn call_notes(function: &Function, key: &str, inline: bool) -> Vec<Yaml> {
    let notes = function.call_notes.iter().filter(|(field, ..)| *field == key);
    let by_call: FxHashMap<_, _> = notes.map(|(_, call, rest)| (*call, rest)).collect();
    if by_call.is_empty() {
        return Vec::new();
    }
    let mut entries = Vec::new();
    for (position, &block) in function.blocks().iter().enumerate() {
        for (offset, id) in function.insts(block).enumerate() {
            let Some(rest) = by_call.get(&id) else { continue };
            let place = [("bb", Yaml::plain(position)), ("offset", Yaml::plain(offset))];
            let others = rest.iter().map(|(key, value)| (&**key, value.clone()));
            entries.push(Yaml::map(place.into_iter().chain(others), inline));
        }
    }
    entries
}

fn jump_tables(function: &Function) -> Vec<Yaml> {
    let entries = function.jump_tables.iter().map(|table| {
        let blocks = table.blocks.iter().map(|&block| Yaml::quoted(format!("%bb.{}", function[block].number)));
        Yaml::map([("id", Yaml::plain(table.id)), ("blocks", Yaml::list(blocks, true))], false)
    });
    entries.collect()
}
