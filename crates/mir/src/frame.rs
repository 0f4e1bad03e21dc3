//! The stack frame: its objects, and what `frameInfo` says about it.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use lanescope_target::{PhysReg, SpillRecipe};

use crate::{BlockId, Yaml};

/// `%stack.N` or `%fixed-stack.N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StackRef {
    pub fixed: bool,
    pub id: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    pub info: FrameInfo,
    objects: BTreeMap<StackRef, StackObject>,
    added: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StackObject {
    /// The name of its `alloca` in the IR.
    pub name: Option<Arc<str>>,
    pub kind: StackKind,
    pub offset: i64,
    pub size: u64,
    pub alignment: u64,
    pub stack_id: StackId,
    /// Whether it is an incoming argument that nothing overwrites.
    pub is_immutable: bool,
    pub is_aliased: bool,
    pub callee_saved_register: Option<PhysReg>,
    /// True where the saved value comes back in another register, like ARM's `$lr` in `$pc`.
    pub is_not_restored: bool,
    /// Its place in the block of local objects, if that has been laid out.
    pub local_offset: Option<i64>,
    /// The metadata of the variable that lives here: the variable, its expression and its location.
    pub debug_info: Option<Arc<[String; 3]>>,
    /// The fields that LLVM 22 does not have.
    pub(crate) unknown: Vec<(String, Yaml)>,
    /// Its place in the text. `llc` lays the frame out in this order, whatever the ids.
    pub(crate) rank: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StackKind {
    #[default]
    Ordinary,
    SpillSlot,
    VariableSized,
}

/// Which stack an object lives on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StackId {
    #[default]
    Default,
    SgprSpill,
    ScalableVector,
    ScalablePredicateVector,
    WasmLocal,
    NoAlloc,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrameInfo {
    pub is_frame_address_taken: bool,
    pub is_return_address_taken: bool,
    pub has_stack_map: bool,
    pub has_patch_point: bool,
    pub stack_size: u64,
    pub offset_adjustment: i32,
    /// As stated. [`Frame::max_alignment`] also counts the objects.
    pub max_alignment: u64,
    pub adjusts_stack: bool,
    pub has_calls: bool,
    pub stack_protector: Option<StackRef>,
    pub function_context: Option<StackRef>,
    /// The most stack that any call's arguments take, if that has been worked out.
    pub max_call_frame_size: Option<u32>,
    pub cv_bytes_of_callee_saved_registers: u32,
    pub has_opaque_sp_adjustment: bool,
    pub has_va_start: bool,
    pub has_must_tail_in_var_arg_func: bool,
    pub has_tail_call: bool,
    pub is_callee_saved_info_valid: bool,
    pub local_frame_size: u32,
    pub save_points: Vec<SavePoint>,
    pub restore_points: Vec<SavePoint>,
    /// The fields that LLVM 22 does not have.
    pub(crate) unknown: Vec<(String, Yaml)>,
}

/// Where shrink-wrapping has put the prologue or the epilogue.
#[derive(Clone, Debug, PartialEq)]
pub struct SavePoint {
    pub block: BlockId,
    pub registers: Vec<PhysReg>,
}

impl StackKind {
    pub(crate) const WORDS: [(&str, Self); 3] =
        [("default", Self::Ordinary), ("spill-slot", Self::SpillSlot), ("variable-sized", Self::VariableSized)];
}

impl StackId {
    pub(crate) const WORDS: [(&str, Self); 6] = [
        ("default", Self::Default),
        ("sgpr-spill", Self::SgprSpill),
        ("scalable-vector", Self::ScalableVector),
        ("scalable-predicate-vector", Self::ScalablePredicateVector),
        ("wasm-local", Self::WasmLocal),
        ("noalloc", Self::NoAlloc),
    ];

    /// The stack to which this spill code moves its slot.
    pub fn of_recipe(recipe: &SpillRecipe) -> Self {
        crate::words::meaning(&Self::WORDS, &recipe.stack_id).unwrap_or_default()
    }
}

impl StackObject {
    pub fn is_spill_slot(&self) -> bool {
        self.kind == StackKind::SpillSlot
    }

    /// A spill slot that has no address yet, and no job but to hold what the code stores there.
    pub fn is_unplaced_spill_slot(&self) -> bool {
        self.is_spill_slot()
            && self.offset == 0
            && self.local_offset.is_none()
            && self.callee_saved_register.is_none()
            && self.debug_info.is_none()
    }

    pub fn is_variable_sized(&self) -> bool {
        self.kind == StackKind::VariableSized
    }
}

impl Frame {
    pub fn get(&self, object: StackRef) -> Option<&StackObject> {
        self.objects.get(&object)
    }

    /// By id, the fixed objects last.
    pub fn iter(&self) -> impl Iterator<Item = (StackRef, &StackObject)> {
        self.objects.iter().map(|(&reference, object)| (reference, object))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (StackRef, &mut StackObject)> {
        self.objects.iter_mut().map(|(&reference, object)| (reference, object))
    }

    /// The fixed objects or the others, in the order in which they were listed or added.
    pub fn in_order(&self, fixed: bool) -> Vec<StackRef> {
        let mut objects: Vec<_> = self.iter().filter(|(at, _)| at.fixed == fixed).collect();
        objects.sort_by_key(|(_, object)| object.rank);
        objects.into_iter().map(|(at, _)| at).collect()
    }

    /// Whether the object is an incoming argument that nothing overwrites. A tail call may overwrite any.
    pub fn is_immutable(&self, object: StackRef) -> bool {
        !self.info.has_tail_call && self.get(object).is_some_and(|object| object.is_immutable)
    }

    pub fn has_variable_sized_objects(&self) -> bool {
        self.objects.values().any(StackObject::is_variable_sized)
    }

    /// `MachineFrameInfo::getMaxAlign`. Spilled scalars live in lanes, and take no part in it.
    pub fn max_alignment(&self) -> u64 {
        let counted = self.iter().filter(|(at, object)| !at.fixed && object.stack_id != StackId::SgprSpill);
        counted.map(|(_, object)| object.alignment).fold(self.info.max_alignment.max(1), u64::max)
    }

    pub(crate) fn insert(&mut self, reference: StackRef, object: StackObject) {
        self.objects.insert(reference, StackObject { rank: self.added, ..object });
        self.added += 1;
    }

    pub fn add_spill_slot(&mut self, recipe: &SpillRecipe) -> StackRef {
        let last = self.objects.range(..StackRef { fixed: true, id: 0 }).next_back();
        let slot = StackRef { fixed: false, id: last.map_or(0, |(last, _)| last.id + 1) };
        let object = StackObject {
            kind: StackKind::SpillSlot,
            size: recipe.size,
            alignment: recipe.alignment,
            stack_id: StackId::of_recipe(recipe),
            ..StackObject::default()
        };
        self.insert(slot, object);
        slot
    }

    pub fn remove(&mut self, object: StackRef) -> StackObject {
        self.objects.remove(&object).expect("only objects of this frame are removed")
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(StackRef, &StackObject) -> bool) {
        self.objects.retain(|&reference, object| keep(reference, object));
    }

    /// Gives objects new numbers, all at once. Each new number is free, or that of another object that moves.
    pub fn renumber(&mut self, moves: &BTreeMap<StackRef, StackRef>) {
        let moved: Vec<_> = moves.iter().map(|(&old, &new)| (new, self.remove(old))).collect();
        self.objects.extend(moved);
    }

    /// Removes `gone`, and makes `kept` large and aligned enough to serve for both.
    pub fn merge(&mut self, gone: StackRef, kept: StackRef) {
        let gone = self.remove(gone);
        let kept = &mut self[kept];
        kept.size = kept.size.max(gone.size);
        kept.alignment = kept.alignment.max(gone.alignment);
    }
}

impl Index<StackRef> for Frame {
    type Output = StackObject;
    fn index(&self, object: StackRef) -> &StackObject {
        &self.objects[&object]
    }
}

impl IndexMut<StackRef> for Frame {
    fn index_mut(&mut self, object: StackRef) -> &mut StackObject {
        self.objects.get_mut(&object).expect("only objects of this frame are changed")
    }
}

impl fmt::Display for StackRef {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "%{}stack.{}", if self.fixed { "fixed-" } else { "" }, self.id)
    }
}
