//! YAML keys that LLVM 22 has renamed, reshaped or never had. `llc` refuses a key that it does not know.

use std::sync::Arc;

use lanescope_mir::{Function, Yaml};

use crate::note::Notes;

const FUNCTION_KEYS: &str = "name alignment exposesReturnsTwice legalized regBankSelected selected failedISel \
    tracksRegLiveness hasWinCFI noPhis isSSA noVRegs hasFakeUses callsEHReturn callsUnwindInit hasEHContTarget \
    hasEHScopes hasEHFunclets isOutlined debugInstrRef failsVerification tracksDebugUserValues registers liveins \
    calleeSavedRegisters frameInfo fixedStack stack entry_values callSites debugValueSubstitutions constants \
    machineFunctionInfo jumpTable machineMetadataNodes calledGlobals body";
const FORMER_FUNCTION_KEYS: &str = "hasEHCatchret hasInlineAsm allVRegsAllocated tracksSubRegLiveness";
const FRAME_KEYS: &str = "isFrameAddressTaken isReturnAddressTaken hasStackMap hasPatchPoint stackSize \
    offsetAdjustment maxAlignment adjustsStack hasCalls stackProtector functionContext maxCallFrameSize \
    cvBytesOfCalleeSavedRegisters hasOpaqueSPAdjustment hasVAStart hasMustTailInVarArgFunc hasTailCall \
    isCalleeSavedInfoValid localFrameSize savePoint restorePoint";
const OBJECT_KEYS: &str = "id name type offset size alignment stack-id isImmutable isAliased callee-saved-register \
    callee-saved-restored local-offset debug-info-variable debug-info-expression debug-info-location";
const RENAMED: [(&str, &str); 4] = [
    ("hasEHCatchret", "hasEHContTarget"),
    ("di-variable", "debug-info-variable"),
    ("di-expression", "debug-info-expression"),
    ("di-location", "debug-info-location"),
];

fn is_among(keys: &str, key: &str) -> bool {
    keys.split(' ').any(|known| known == key)
}

/// Whether a function's document has this key at its top, in any release.
pub(crate) fn is_function_key(key: &str) -> bool {
    is_among(FUNCTION_KEYS, key) || is_among(FORMER_FUNCTION_KEYS, key)
}

pub(super) fn repair(function: &mut Function, notes: &mut Notes) {
    let fields = &mut Arc::make_mut(&mut function.header).fields;
    keep_known(fields, FUNCTION_KEYS, notes);
    if let Some(frame) = fields.get_mut("frameInfo") {
        keep_known(frame, FRAME_KEYS, notes);
        for key in ["savePoint", "restorePoint"] {
            let Some(block) = frame.get(key).and_then(Yaml::text) else { continue };
            let point = (!block.is_empty()).then(|| Yaml::map([("point", Yaml::quoted(block))], false));
            frame.set(key, Yaml::list(point, false));
            notes.repaired("'savePoint' and 'restorePoint' are lists in LLVM 22");
        }
    }

    // LLVM 14 sets this only when it lays out the frame. LLVM 22's verifier wants it from the start.
    let lacks_it = function.header.fields.get("frameInfo").is_some_and(|frame| !frame.is_true("adjustsStack"));
    if lacks_it && function.all_insts().any(|id| function.opcode_name(id).contains("CALLSTACK")) {
        function.set_setting("frameInfo", "adjustsStack", Yaml::plain(true));
        notes.repaired("'adjustsStack' is set, as LLVM 22 requires of a function with call frames");
    }

    let is_current = |object: &Yaml| {
        object.entries().iter().all(|(key, _)| is_among(OBJECT_KEYS, key))
            && object.number_at::<u8>("stack-id").is_none()
    };
    let outdated: Vec<_> =
        function.frame.iter().map(|(at, _)| at).filter(|&at| !is_current(&function.frame[at].fields)).collect();
    for object in outdated {
        let fields = function.frame.fields_mut(object);
        keep_known(fields, OBJECT_KEYS, notes);
        if let Some(number) = fields.number_at::<u8>("stack-id") {
            fields.set("stack-id", Yaml::plain(if number == 1 { "sgpr-spill" } else { "default" }));
            notes.repaired("a 'stack-id' is a name in LLVM 22");
        }
    }
}

/// The parser reads only the keys of a register that it models, so the others are gone by the time of [`repair`].
pub(crate) fn note_register_keys(fields: &Yaml, notes: &mut Notes) {
    for (key, _) in fields.items_at("registers").iter().flat_map(Yaml::entries) {
        if !matches!(&**key, "id" | "class" | "preferred-register" | "flags") {
            notes.repaired(format!("LLVM 22 has no key '{key}', so it is dropped"));
        }
    }
}

fn keep_known(map: &mut Yaml, known: &str, notes: &mut Notes) {
    let Yaml::Map { entries, .. } = map else { return };
    entries.retain_mut(|(key, _)| {
        if let Some((old, new)) = RENAMED.iter().find(|(old, _)| old == key) {
            notes.repaired(format!("the key '{old}' is '{new}' in LLVM 22"));
            (*new).clone_into(key);
        }
        let is_known = is_among(known, key);
        if !is_known {
            notes.repaired(format!("LLVM 22 has no key '{key}', so it is dropped"));
        }
        is_known
    });
}
