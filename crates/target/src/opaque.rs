//! Opcodes that no pack lists, such as those of another release.
//!
//! Their names are interned for the whole process, so that one name has one number in every function, whichever copy
//! of a pack it was read with. The number also holds the role, so asking for a descriptor takes no lock.

use std::sync::{LazyLock, Mutex};

use rustc_hash::FxHashMap;

use crate::{Opcode, OpcodeFlags, OpcodeInfo};

const FIRST: usize = 1 << 31;

/// The little that an instruction's operands and place tell about its opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpaqueRole {
    Plain,
    Call,
    Branch,
    /// It ends a block, and names no other.
    Terminator,
}

#[derive(Default)]
struct Interned {
    names: Vec<&'static str>,
    numbers: FxHashMap<&'static str, usize>,
}

static INTERNED: LazyLock<Mutex<Interned>> = LazyLock::new(Mutex::default);

/// By role.
static DESCRIPTORS: [OpcodeInfo; 4] = [
    assuming_the_worst(OpcodeFlags::empty()),
    assuming_the_worst(OpcodeFlags::CALL),
    assuming_the_worst(OpcodeFlags::TERMINATOR.union(OpcodeFlags::BRANCH)),
    assuming_the_worst(OpcodeFlags::TERMINATOR),
];

const fn assuming_the_worst(role: OpcodeFlags) -> OpcodeInfo {
    let memory = OpcodeFlags::MAY_LOAD.union(OpcodeFlags::MAY_STORE);
    OpcodeInfo {
        flags: role.union(memory).union(OpcodeFlags::SIDE_EFFECTS).union(OpcodeFlags::VARIADIC),
        target_flags: 0,
        defs: 0,
        operands: Vec::new(),
        implicit_defs: Vec::new(),
        implicit_uses: Vec::new(),
        swaps: Vec::new(),
    }
}

impl Opcode {
    /// An opcode that takes any operands, may load and store, and has side effects.
    pub fn opaque(name: &str, role: OpaqueRole) -> Self {
        let mut interned = INTERNED.lock().expect("nothing panics while it holds the lock");
        let number = interned.numbers.get(name).copied().unwrap_or_else(|| {
            let (name, number) = (&*name.to_owned().leak(), interned.names.len());
            interned.names.push(name);
            interned.numbers.insert(name, number);
            number
        });
        Self::from(FIRST + number * DESCRIPTORS.len() + role as usize)
    }

    pub fn is_opaque(self) -> bool {
        self.index() >= FIRST
    }
}

pub(crate) fn descriptor(opcode: Opcode) -> &'static OpcodeInfo {
    &DESCRIPTORS[opcode.index() % DESCRIPTORS.len()]
}

pub(crate) fn name(index: usize) -> &'static str {
    let number = index.checked_sub(FIRST).expect("an index is in its table, or is an opaque opcode");
    INTERNED.lock().expect("nothing panics while it holds the lock").names[number / DESCRIPTORS.len()]
}
