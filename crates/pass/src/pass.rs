//! A pass as a value.

use crate::{Context, Form, Progress, Snapshot};

/// Each pass is one `static`, and two are equal if they are the same one.
pub struct Pass {
    /// As `llc-22`'s flags spell it.
    pub name: &'static str,
    /// What the new pass manager, the banners of logs and other releases call it.
    pub other_names: &'static [&'static str],
    /// What it does, in a sentence.
    pub summary: &'static str,
    pub role: Role,
    /// Whether `llc-22` has it.
    pub in_llc: bool,
    pub needs: Form,
    pub preserves: Preserves,
    pub run: fn(&mut Snapshot, &mut Context) -> Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Computes something for later passes.
    Analysis,
    Transform,
    /// A transform that `optnone` turns off.
    Optimization,
    /// Leaves its assignments beside the code, so it can be judged only together with the next rewriter.
    Allocator,
    /// Writes its assignments into the code itself, and uses no intervals.
    DirectAllocator,
    Rewriter,
    /// A pass of `llc` that the function cannot do without and that Lanescope lacks. Its step fails.
    Missing,
}

/// What a pass keeps up to date. The rest is dropped, and computed again when next asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preserves {
    /// It changes no block and no edge, so dominators, loops and frequencies hold.
    pub control_flow: bool,
    /// Slot indexes, and the intervals that rest on them.
    pub intervals: bool,
}

impl Preserves {
    pub const EVERYTHING: Self = Self { control_flow: true, intervals: true };
    pub const CONTROL_FLOW: Self = Self { control_flow: true, intervals: false };
    pub const INTERVALS: Self = Self { control_flow: false, intervals: true };
    pub const NOTHING: Self = Self { control_flow: false, intervals: false };
}

impl Pass {
    pub const fn missing(name: &'static str) -> Self {
        Self {
            name,
            other_names: &[],
            summary: "llc cannot finish this function without this pass, and Lanescope does not have it.",
            role: Role::Missing,
            in_llc: true,
            needs: Form::Any,
            preserves: Preserves::EVERYTHING,
            run: |_, _| Ok(()),
        }
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.other_names.contains(&name)
    }
}

impl PartialEq for Pass {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Pass {}
