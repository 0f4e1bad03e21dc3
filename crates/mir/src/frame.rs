//! Stack objects. Each keeps its YAML fields; only those that allocation cares about have accessors.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Index;
use std::sync::Arc;

use lanescope_target::SpillRecipe;

use crate::Yaml;

/// `%stack.N` or `%fixed-stack.N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StackRef {
    pub fixed: bool,
    pub id: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StackObject {
    pub fields: Arc<Yaml>,
    /// Its place in the text. `llc` lays the frame out in this order, whatever the ids.
    pub(crate) rank: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    objects: BTreeMap<StackRef, StackObject>,
    added: usize,
}

impl StackObject {
    fn text(&self, key: &str) -> Option<&str> {
        self.fields.get(key)?.text()
    }

    pub fn name(&self) -> &str {
        self.text("name").unwrap_or_default()
    }

    pub fn is_spill_slot(&self) -> bool {
        self.text("type") == Some("spill-slot")
    }

    /// A spill slot that has no address yet, and no job but to hold what the code stores there.
    pub fn is_unplaced_spill_slot(&self) -> bool {
        let is_unset = |key| matches!(self.text(key), None | Some(""));
        self.is_spill_slot()
            && matches!(self.text("offset"), None | Some("0"))
            && ["local-offset", "callee-saved-register", "debug-info-variable"].into_iter().all(is_unset)
    }

    pub fn is_variable_sized(&self) -> bool {
        self.text("type") == Some("variable-sized")
    }

    pub fn size(&self) -> u64 {
        self.fields.number_at("size").unwrap_or(0)
    }

    pub fn alignment(&self) -> u64 {
        self.fields.number_at("alignment").unwrap_or(1)
    }

    /// Which stack it lives on: `default`, `scalable-vector`, `sgpr-spill` and so on.
    pub fn stack_id(&self) -> &str {
        self.text("stack-id").unwrap_or("default")
    }
}

impl Frame {
    pub fn get(&self, object: StackRef) -> Option<&StackObject> {
        self.objects.get(&object)
    }

    pub fn iter(&self) -> impl Iterator<Item = (StackRef, &StackObject)> {
        self.objects.iter().map(|(&reference, object)| (reference, object))
    }

    /// Whether the object is an incoming argument that nothing overwrites.
    pub fn is_immutable(&self, object: StackRef) -> bool {
        self.get(object).is_some_and(|object| object.fields.is_true("isImmutable"))
    }

    pub(crate) fn insert(&mut self, reference: StackRef, fields: Yaml) {
        self.objects.insert(reference, StackObject { fields: Arc::new(fields), rank: self.added });
        self.added += 1;
    }

    pub fn fields_mut(&mut self, object: StackRef) -> &mut Yaml {
        Arc::make_mut(&mut self.objects.get_mut(&object).expect("only objects of this frame are changed").fields)
    }

    pub fn add_spill_slot(&mut self, recipe: &SpillRecipe) -> StackRef {
        let last = self.objects.range(..StackRef { fixed: true, id: 0 }).next_back();
        let slot = StackRef { fixed: false, id: last.map_or(0, |(last, _)| last.id + 1) };
        let fields = [
            ("id", Yaml::plain(slot.id)),
            ("name", Yaml::quoted("")),
            ("type", Yaml::plain("spill-slot")),
            ("offset", Yaml::plain(0)),
            ("size", Yaml::plain(recipe.size)),
            ("alignment", Yaml::plain(recipe.alignment)),
            ("stack-id", Yaml::plain(&recipe.stack_id)),
        ];
        self.insert(slot, Yaml::inline_map(fields));
        slot
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(StackRef, &StackObject) -> bool) {
        self.objects.retain(|&reference, object| keep(reference, object));
    }

    /// Removes `gone`, and makes `kept` large and aligned enough to serve for both.
    pub fn merge(&mut self, gone: StackRef, kept: StackRef) {
        let gone = self.objects.remove(&gone).expect("only objects of this frame are merged");
        let kept = self.objects.get_mut(&kept).expect("only objects of this frame are merged");
        let (size, alignment) = (kept.size().max(gone.size()), kept.alignment().max(gone.alignment()));
        let fields = Arc::make_mut(&mut kept.fields);
        fields.set("size", Yaml::plain(size));
        fields.set("alignment", Yaml::plain(alignment));
    }
}

impl Index<StackRef> for Frame {
    type Output = StackObject;
    fn index(&self, object: StackRef) -> &StackObject {
        &self.objects[&object]
    }
}

impl fmt::Display for StackRef {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "%{}stack.{}", if self.fixed { "fixed-" } else { "" }, self.id)
    }
}
