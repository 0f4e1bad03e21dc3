//! Reads the stack objects and `frameInfo`.

use std::sync::Arc;

use super::entry::Entry;
use super::{Parsed, Parser};
use crate::{Diagnostic, FrameInfo, SavePoint, StackId, StackKind, StackObject, StackRef};

pub(crate) const DEBUG_INFO_KEYS: [&str; 3] = ["debug-info-variable", "debug-info-expression", "debug-info-location"];

impl Parser<'_> {
    pub(super) fn stack_entry(&mut self, mut entry: Entry, fixed: bool) -> Parsed<()> {
        let (id, span) = entry.id("id")?;
        let reference = StackRef { fixed, id };
        if self.function.frame.get(reference).is_some() {
            return Err(Diagnostic::new(span, format!("{reference} is listed twice")));
        }
        let object = self.stack_object_fields(entry);
        // An object with a mistake is listed all the same, or each mention of it would be reported too.
        self.function.frame.insert(reference, object.clone().unwrap_or_default());
        object.map(drop)
    }

    fn stack_object_fields(&mut self, mut entry: Entry) -> Parsed<StackObject> {
        let debug_info = DEBUG_INFO_KEYS.map(|key| entry.scalar(key).map(|scalar| scalar.text).unwrap_or_default());
        Ok(StackObject {
            name: entry.scalar("name").map(|name| name.text.into()),
            kind: entry.word("type", &StackKind::WORDS)?,
            offset: entry.number("offset")?,
            size: entry.number("size")?,
            alignment: entry.alignment("alignment")?.unwrap_or(1),
            stack_id: entry.word("stack-id", &StackId::WORDS)?,
            is_immutable: entry.flag("isImmutable")?,
            is_aliased: entry.flag("isAliased")?,
            callee_saved_register: self.field(&mut entry, "callee-saved-register", Self::physical_register)?,
            is_not_restored: entry.stated_flag("callee-saved-restored")? == Some(false),
            local_offset: entry.stated_number("local-offset")?,
            debug_info: debug_info.iter().any(|text| !text.is_empty()).then(|| Arc::new(debug_info)),
            unknown: entry.fields,
            rank: 0,
        })
    }

    /// The stack objects have been read.
    pub(super) fn frame_info(&mut self, mut entry: Entry) -> Parsed<()> {
        let saves_registers = self.function.frame.iter().any(|(_, object)| object.callee_saved_register.is_some());
        self.function.frame.info = FrameInfo {
            is_frame_address_taken: entry.flag("isFrameAddressTaken")?,
            is_return_address_taken: entry.flag("isReturnAddressTaken")?,
            has_stack_map: entry.flag("hasStackMap")?,
            has_patch_point: entry.flag("hasPatchPoint")?,
            stack_size: entry.number("stackSize")?,
            offset_adjustment: entry.number("offsetAdjustment")?,
            max_alignment: entry.number("maxAlignment")?,
            adjusts_stack: entry.flag("adjustsStack")?,
            has_calls: entry.flag("hasCalls")?,
            stack_protector: self.field(&mut entry, "stackProtector", Self::stack_object)?,
            function_context: self.field(&mut entry, "functionContext", Self::stack_object)?,
            max_call_frame_size: entry.stated_number("maxCallFrameSize")?.filter(|&size| size != u32::MAX),
            cv_bytes_of_callee_saved_registers: entry.number("cvBytesOfCalleeSavedRegisters")?,
            has_opaque_sp_adjustment: entry.flag("hasOpaqueSPAdjustment")?,
            has_va_start: entry.flag("hasVAStart")?,
            has_must_tail_in_var_arg_func: entry.flag("hasMustTailInVarArgFunc")?,
            has_tail_call: entry.flag("hasTailCall")?,
            is_callee_saved_info_valid: entry.flag("isCalleeSavedInfoValid")? || saves_registers,
            local_frame_size: entry.number("localFrameSize")?,
            save_points: self.save_points(entry.maps("savePoint"))?,
            restore_points: self.save_points(entry.maps("restorePoint"))?,
            unknown: entry.fields,
        };
        Ok(())
    }

    fn save_points(&mut self, entries: Vec<Entry>) -> Parsed<Vec<SavePoint>> {
        let read = |mut entry: Entry| {
            let block = self.within(&entry.required("point")?.span, Self::block_reference)?;
            Ok(SavePoint { block, registers: self.each(entry.scalars("registers"), Self::physical_register)? })
        };
        entries.into_iter().map(read).collect()
    }
}
