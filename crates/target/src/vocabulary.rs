//! Which targets know a name, answered without loading a pack.
//!
//! `packs/vocabulary.txt` has a line for each pack, with the stems of its opcodes, registers and classes. Stems keep
//! the file small, and mostly survive the renamings between releases.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::Pack;
use crate::catalog::{ENTRIES, Entry};

static LINES: &str = include_str!("../packs/vocabulary.txt");
const OPCODE_STEM: usize = 6;
const CLASS_STEM: usize = 10;

/// A name in MIR, without its sigil.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Word<'a> {
    Opcode(&'a str),
    Register(&'a str),
    Class(&'a str),
}

/// For each stem, a bit for each entry of the catalog that has it.
static OWNERS: LazyLock<FxHashMap<&str, u32>> = LazyLock::new(|| {
    let mut owners = FxHashMap::default();
    for (position, line) in LINES.lines().enumerate() {
        line.split(' ').skip(1).for_each(|stem| *owners.entry(stem).or_default() |= 1 << position);
    }
    owners
});

impl Word<'_> {
    fn stem(self) -> String {
        let start = |name: &str, length| name.chars().take(length).collect::<String>();
        match self {
            Self::Opcode(name) => start(name, OPCODE_STEM),
            Self::Register(name) => format!("${}", name.split('_').next().unwrap_or_default()).to_ascii_lowercase(),
            Self::Class(name) => format!(":{}", start(name, CLASS_STEM)).to_ascii_lowercase(),
        }
    }

    /// The targets that have this name, or one that starts like it.
    pub fn owners(self) -> impl Iterator<Item = &'static Entry> {
        let bits = OWNERS.get(&*self.stem()).copied().unwrap_or(0);
        ENTRIES.iter().enumerate().filter(move |(position, _)| bits >> position & 1 == 1).map(|(_, entry)| entry)
    }
}

impl Pack {
    /// This pack's line of the vocabulary file.
    pub fn vocabulary(&self) -> String {
        self.stems().iter().fold(self.name.clone(), |line, stem| line + " " + stem) + "\n"
    }

    /// A stem that the built-in pack of the same name has, and this one lacks.
    pub fn lacking_from_namesake(&self) -> Option<&'static str> {
        let mut words =
            LINES.lines().map(|line| line.split(' ')).find(|words| words.clone().next() == Some(&self.name))?.skip(1);
        let own = self.stems();
        words.find(|&stem| !own.contains(stem))
    }

    fn stems(&self) -> BTreeSet<String> {
        let opcodes = self.opcode_names.iter().map(|(_, name)| Word::Opcode(name));
        let registers = self.register_names.iter().skip(1).map(|(_, name)| Word::Register(name));
        let classes = self.class_names.iter().map(|(_, name)| Word::Class(name));
        opcodes.chain(registers).chain(classes).map(Word::stem).collect()
    }
}
