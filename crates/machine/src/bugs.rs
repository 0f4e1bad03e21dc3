//! The LLVM bugs that `-replay-bug` brings back. Each is the absence of one fix, which a pass asks the machine about.

/// What people are told of a bug.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BugInfo {
    /// The value of `-replay-bug`.
    pub name: &'static str,
    pub title: &'static str,
    /// What goes wrong, in a sentence.
    pub summary: &'static str,
}

macro_rules! bugs {
    ($($bug:ident: $name:literal, $title:literal, $summary:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Bug {
            $($bug),*
        }

        impl Bug {
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$bug),*];

            pub fn info(self) -> BugInfo {
                match self {
                    $(Self::$bug => BugInfo { name: $name, title: $title, summary: $summary }),*
                }
            }
        }
    };
}

bugs! {
    NoSuperregDefs: "no-superreg-defs", "No super-register definitions",
        "Nothing says that an AArch64 write zeroes the rest of its register, so machine-cp deletes a move that was there for the zeroing.";
    NoInitUndef: "no-init-undef", "Undefined inputs stay undefined",
        "An undefined input is not live, so an early-clobber result may be given its register, which RISC-V rejects.";
    RematAcrossModeChange: "remat-across-mode-change", "Rematerialization across a streaming-mode change",
        "A value that depends on the vector length is recomputed where SME has changed that length.";
    NoTailMergeImplicitDefs: "no-tail-merge-implicit-defs", "Tail merging without IMPLICIT_DEFs",
        "Merging turns an undef read into a real one, and on one path nothing defines the register.";
    StopAtSubregExtract: "stop-at-subreg-extract", "The peephole walk stops at an extract",
        "The search for a copy's source gives up at a subregister extract, which costs copies and registers.";
    SelectWithoutFreeze: "select-without-freeze", "A select becomes AND or OR without a freeze",
        "The select hid poison in the arm that it did not choose, and the AND or OR lets it through.";
    KeepErasedSlots: "keep-erased-slots", "Erased instructions keep their slots",
        "Their gaps make live ranges look longer, so the same code is allocated differently depending on how it arose.";
    DropZeroingMoves: "drop-zeroing-moves", "A move that zeroes is taken for a copy",
        "machine-cp deletes a redundant move although the bits that it clears above its destination are read.";
    PartialMovesAsCopies: "partial-moves-as-copies", "A conditional or narrow move is taken for a copy",
        "machine-cp treats a move that may not run, sets flags or moves only some bits as if it made two registers equal.";
    ForwardHighBytes: "forward-high-bytes", "A high byte meets a REX prefix",
        "machine-cp puts $ah, $bh, $ch or $dh into an X86 instruction with a REX prefix, where it encodes as another register.";
    DropCopyToUndefSource: "drop-copy-to-undef-source", "A copy back to an undef source is dropped",
        "machine-cp deletes the copy that first defines a register, because an earlier copy read that register as undef.";
    MarkFirstReaderOnly: "mark-first-reader-only", "Only the first reader becomes undef",
        "processimpdefs deletes the IMPLICIT_DEF of a physical register after marking one reader, whatever that reads.";
    ImplicitDefBeforeTest: "implicit-def-before-test", "An IMPLICIT_DEF lands before a test",
        "Tail merging gives a register an IMPLICIT_DEF just before the branch that reads its value.";
    FastLosesLanes: "fast-loses-lanes", "The fast allocator loses lanes",
        "regallocfast forgets the other lanes of a tuple after an IMPLICIT_DEF, an early-clobber def or a tied def of one part.";
    ImplicitDefForgetsLanes: "implicit-def-forgets-lanes", "A partial IMPLICIT_DEF hides the other lanes",
        "After an IMPLICIT_DEF of one part, the coalescer takes the other lanes for undefined, and lets a join overwrite them.";
    CopyArtificialLanes: "copy-artificial-lanes", "A split copies an artificial subregister",
        "The splitter copies the upper bits of a register by a name that no instruction can move, so they are lost.";
    StoreAfterTerminator: "store-after-terminator", "A store follows a terminator",
        "regallocfast stores what a terminator writes straight after it, where a taken branch skips the store.";
    IdentityCopyDropsLanes: "identity-copy-drops-lanes", "A copy of a lane to itself loses the lane",
        "When the coalescer removes a copy of one part of a register to itself, it takes that part for undefined, also before the copy.";
    InitUndefMissesCopies: "init-undef-misses-copies", "A copy hides an undefined input",
        "Where lanes are not tracked, init-undef overlooks an undefined input that comes through a copy, so an early-clobber result may get its register.";
    DropCopyWithImplicitDef: "drop-copy-with-implicit-def", "A redundant copy takes another register's def along",
        "machine-cp deletes a repeated copy although it is also the only def of another member of the tuple, which is read later.";
    UndefDefInBundle: "undef-def-in-bundle", "A def inside a bundle stays undef",
        "When a join makes a bundle's def keep the other lanes, the coalescer says so on the header alone, and the member still ends them.";
    EraseReadImplicitDef: "erase-read-implicit-def", "An IMPLICIT_DEF goes although it is read",
        "The coalescer erases an IMPLICIT_DEF without marking its readers undef, so they read a register that nothing defines.";
    JoinOverUndefSource: "join-over-undef-source", "An early clobber joins its own source",
        "Where lanes are not tracked, the coalescer puts an early-clobber result into an undefined part of a tuple that the instruction reads.";
    RenameLeavesNoDef: "rename-leaves-no-def", "A renamed register lacks a def on one path",
        "rename-independent-subregs adds IMPLICIT_DEFs only where a lane is merged, and overlooks one that enters a block without a merge.";
    TwinCopyLosesLanes: "twin-copy-loses-lanes", "Of two copies, the one that lacks a lane stays",
        "The coalescer takes two chains of copies from one value for equal, although a lane has become undefined along the one that it keeps.";
}

impl Bug {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|bug| bug.info().name == name)
    }
}

/// A set of bugs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bugs(u32);

impl Bugs {
    pub fn contains(self, bug: Bug) -> bool {
        self.0 & (1 << bug as u32) != 0
    }

    pub fn insert(&mut self, bug: Bug) {
        self.0 |= 1 << bug as u32;
    }
}
