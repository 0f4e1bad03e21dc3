//! YAML keys that LLVM 22 has renamed, reshaped or never had. `llc` refuses a key that it does not know.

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
const REGISTER_KEYS: &str = "id class preferred-register flags";
const RENAMED: [(&str, &str); 4] = [
    ("hasEHCatchret", "hasEHContTarget"),
    ("di-variable", "debug-info-variable"),
    ("di-expression", "debug-info-expression"),
    ("di-location", "debug-info-location"),
];

fn is_among(keys: &str, key: &str) -> bool {
    keys.split_ascii_whitespace().any(|known| known == key)
}

/// Whether a function's document has this key at its top, in any release.
pub(crate) fn is_function_key(key: &str) -> bool {
    is_among(FUNCTION_KEYS, key) || is_among(FORMER_FUNCTION_KEYS, key)
}

/// Comes before the function is parsed.
pub(crate) fn repair_keys(fields: &mut Yaml, notes: &mut Notes) {
    keep_known(fields, FUNCTION_KEYS, notes);
    if let Some(frame) = fields.get_mut("frameInfo") {
        keep_known(frame, FRAME_KEYS, notes);
        for key in ["savePoint", "restorePoint"] {
            let Some(block) = frame.get(key).filter(|value| value.text().is_some()) else { continue };
            let point = (block.text() != Some("")).then(|| Yaml::map([("point", block.clone())], false));
            frame.set(key, Yaml::list(point, false));
            notes.repaired("'savePoint' and 'restorePoint' are lists in LLVM 22");
        }
    }
    for (list, keys) in [("registers", REGISTER_KEYS), ("fixedStack", OBJECT_KEYS), ("stack", OBJECT_KEYS)] {
        let Some(Yaml::List { items, .. }) = fields.get_mut(list) else { continue };
        for item in items {
            keep_known(item, keys, notes);
            if let Some(number) = item.get("stack-id").and_then(Yaml::text).and_then(|id| id.parse::<u8>().ok()) {
                item.set("stack-id", Yaml::plain(if number == 1 { "sgpr-spill" } else { "default" }));
                notes.repaired("a 'stack-id' is a name in LLVM 22");
            }
        }
    }
}

/// LLVM 14 sets `adjustsStack` only when it lays out the frame. LLVM 22's verifier wants it from the start.
pub(crate) fn repair_adjusts_stack(function: &mut Function, notes: &mut Notes) {
    if !function.frame.info.adjusts_stack
        && function.all_insts().any(|id| function.opcode_name(id).contains("CALLSTACK"))
    {
        function.frame.info.adjusts_stack = true;
        notes.repaired("'adjustsStack' is set, as LLVM 22 requires of a function with call frames");
    }
}

fn keep_known(map: &mut Yaml, known: &str, notes: &mut Notes) {
    let Yaml::Map { entries, .. } = map else { return };
    let known: Vec<_> = known.split_ascii_whitespace().collect();
    entries.retain_mut(|(key, _)| {
        if let Some((old, new)) = RENAMED.iter().find(|(old, _)| old == key) {
            notes.repaired(format!("the key '{old}' is '{new}' in LLVM 22"));
            (*new).clone_into(key);
        }
        let is_known = known.contains(&key.as_str());
        if !is_known {
            notes.repaired(format!("LLVM 22 has no key '{key}', so it is dropped"));
        }
        is_known
    });
}
