//! The opcodes, registers and classes that a text names, and the targets that have them.

use std::collections::BTreeSet;

use lanescope_target::TargetSpec;
use lanescope_target::catalog::{ENTRIES, Entry};
use lanescope_target::vocabulary::Word;
use regex_lite::Regex;

use crate::shape::{self, Shape};

/// Enough to meet every kind of name, and few enough to take no time.
const MAX_LINES: usize = 20_000;

#[derive(Debug, Default)]
pub struct Vocabulary {
    opcodes: BTreeSet<String>,
    registers: BTreeSet<String>,
    /// The registers in call masks. They tell the target, but the function may have nothing to do with them.
    preserved: BTreeSet<String>,
    classes: BTreeSet<String>,
    /// The sizes in memory operands, in bits.
    sizes: BTreeSet<String>,
}

fn name_at(text: &str) -> &str {
    &text[..text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()]
}

fn note(names: &mut BTreeSet<String>, name: &str) {
    if !name.is_empty() && !names.contains(name) {
        names.insert(name.to_owned());
    }
}

impl Vocabulary {
    /// Each text is a MIR file or a dump.
    pub(crate) fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut found, mut in_ir) = (Self::default(), false);
        let is_outside_ir = |line: &&str| {
            in_ir = if line.starts_with("---") { line.contains('|') } else { in_ir };
            !in_ir
        };
        for line in texts.into_iter().flat_map(str::lines).filter(is_outside_ir).take(MAX_LINES) {
            let line = shape::split_margin(line.trim_start_matches('+')).1;
            if line.starts_with('-')
                && let Some((_, rest)) = line.split_once("class: ")
            {
                note(&mut found.classes, name_at(rest.trim_start()));
            } else if matches!(Shape::of(line), Shape::Instruction | Shape::List) {
                found.note_line(line.split(" :: ").next().unwrap_or(line));
                line.split("(s").skip(1).for_each(|rest| note(&mut found.sizes, name_at(rest)));
            }
        }
        found
    }

    fn note_line(&mut self, line: &str) {
        let line = line.split(';').next().unwrap_or(line);
        shape::opcode(line).into_iter().for_each(|(opcode, _)| note(&mut self.opcodes, opcode));
        let (before, rest) = line.split_once("<regmask").unwrap_or((line, ""));
        let (mask, after) = rest.split_once('>').unwrap_or((rest, ""));
        mask.split('$').skip(1).for_each(|name| note(&mut self.preserved, name_at(name)));
        for word in [before, after].into_iter().flat_map(|part| part.split([' ', '\t', ','])) {
            let name = word.get(1..).map_or("", name_at);
            let is_named = name.starts_with(char::is_alphabetic) && name != "noreg" && !name.starts_with("vreg");
            match word.split_once(':') {
                Some((_, class)) if word.starts_with('%') && !word.starts_with("%vreg") => {
                    note(&mut self.classes, name_at(class))
                }
                _ if is_named
                    && (word.starts_with('$') || (word.starts_with('%') && name.starts_with(char::is_uppercase))) =>
                {
                    note(&mut self.registers, &name.to_lowercase());
                }
                _ => {}
            }
        }
    }

    /// The targets that have the most of these names, provided that they have more than half.
    pub fn targets(&self) -> Vec<&'static Entry> {
        let words = (self.opcodes.iter().map(|name| Word::Opcode(name)))
            .chain(self.registers.union(&self.preserved).map(|name| Word::Register(name)))
            .chain(self.classes.iter().map(|name| Word::Class(name)));
        let owners: Vec<_> = words.clone().flat_map(Word::owners).map(|entry| entry.name).collect();
        let score = |entry: &Entry| owners.iter().filter(|&&owner| owner == entry.name).count();
        let best = ENTRIES.iter().map(score).max().filter(|best| 2 * best > words.count());
        ENTRIES.iter().filter(|entry| Some(score(entry)) == best).collect()
    }

    /// The plainest subtarget of `target` that has all of these names.
    pub fn subtarget(&self, target: &Entry) -> TargetSpec {
        // One text to search, in which each kind of name has its mark.
        let kinds = [("", &self.opcodes), ("$", &self.registers), (":", &self.classes), ("(", &self.sizes)];
        let text: String =
            kinds.iter().flat_map(|&(mark, names)| names.iter().flat_map(move |name| [mark, name, "\n"])).collect();
        let has = |start: &str| Regex::new(&format!("(?m)^({start})")).expect("our patterns are valid").is_match(&text);
        let guess = lanescope_targets::hooks_named(target.name).subtarget(target.name, &has);
        let triple = guess.triple.unwrap_or(target.triple).to_owned();
        TargetSpec { triple, cpu: guess.cpu.to_owned(), features: guess.features.to_owned() }
    }
}
