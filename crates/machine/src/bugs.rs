//! The LLVM bugs that `-replay-bug` brings back. Each is the absence of one fix, which a pass asks the machine about.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bug {
    NoSuperregDefs,
    NoInitUndef,
    RematAcrossModeChange,
    NoTailMergeImplicitDefs,
    StopAtSubregExtract,
    SelectWithoutFreeze,
    KeepErasedSlots,
}

/// What people are told of a bug.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BugInfo {
    /// The value of `-replay-bug`.
    pub name: &'static str,
    pub title: &'static str,
    /// What goes wrong, in a sentence.
    pub summary: &'static str,
}

impl Bug {
    pub const ALL: [Self; 7] = [
        Self::NoSuperregDefs,
        Self::NoInitUndef,
        Self::RematAcrossModeChange,
        Self::NoTailMergeImplicitDefs,
        Self::StopAtSubregExtract,
        Self::SelectWithoutFreeze,
        Self::KeepErasedSlots,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|bug| bug.info().name == name)
    }

    pub fn info(self) -> BugInfo {
        let (name, title, summary) = match self {
            Self::NoSuperregDefs => (
                "no-superreg-defs",
                "No super-register definitions",
                "Nothing says that an AArch64 write zeroes the rest of its register, so machine-cp deletes a move that was there for the zeroing.",
            ),
            Self::NoInitUndef => (
                "no-init-undef",
                "Undefined inputs stay undefined",
                "An undefined input is not live, so an early-clobber result may be given its register, which RISC-V rejects.",
            ),
            Self::RematAcrossModeChange => (
                "remat-across-mode-change",
                "Rematerialization across a streaming-mode change",
                "A value that depends on the vector length is recomputed where SME has changed that length.",
            ),
            Self::NoTailMergeImplicitDefs => (
                "no-tail-merge-implicit-defs",
                "Tail merging without IMPLICIT_DEFs",
                "Merging turns an undef read into a real one, and on one path nothing defines the register.",
            ),
            Self::StopAtSubregExtract => (
                "stop-at-subreg-extract",
                "The peephole walk stops at an extract",
                "The search for a copy's source gives up at a subregister extract, which costs copies and registers.",
            ),
            Self::SelectWithoutFreeze => (
                "select-without-freeze",
                "A select becomes AND or OR without a freeze",
                "The select hid poison in the arm that it did not choose, and the AND or OR lets it through.",
            ),
            Self::KeepErasedSlots => (
                "keep-erased-slots",
                "Erased instructions keep their slots",
                "Their gaps make live ranges look longer, so the same code is allocated differently depending on how it arose.",
            ),
        };
        BugInfo { name, title, summary }
    }
}

/// A set of bugs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bugs(u8);

impl Bugs {
    pub fn contains(self, bug: Bug) -> bool {
        self.0 & (1 << bug as u8) != 0
    }

    pub fn insert(&mut self, bug: Bug) {
        self.0 |= 1 << bug as u8;
    }
}
