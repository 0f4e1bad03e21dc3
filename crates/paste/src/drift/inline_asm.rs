//! The flag words of `INLINEASM`.
//!
//! They hold the numbers of register classes and memory constraints, which shift between releases. The words that
//! explain them do not: a comment up to LLVM 22, and the whole operand in a dump or in later releases. So the words
//! win.

use lanescope_mir::{AsmFlag, AsmKind, Diagnostic, Operand, SymbolKind};
use lanescope_target::Pack;

use super::{Site, names};
use crate::note::NoteKind;

/// The number, which is 0 where there are only words, and the words.
fn flag(operand: Option<&Operand>) -> Option<(u32, &str)> {
    match operand? {
        Operand::Imm(number) => Some((*number as u32, "")),
        Operand::Symbol(symbol) if let SymbolKind::AsmFlag(number) = symbol.kind => Some((number, &symbol.text)),
        _ => None,
    }
}

pub(super) fn repair(site: &mut Site) -> Result<(), Diagnostic> {
    let pack = site.function.target.pack.clone();
    let mut operands = site.inst().operands.clone();
    if let Some((0, words)) = flag(operands.get(1)) {
        let bits = AsmFlag::PROPERTIES
            .iter()
            .enumerate()
            .filter(|(_, property)| words.split(' ').any(|word| word == **property));
        let word = bits.map(|(bit, _)| 1 << bit).sum();
        set(&mut operands[1], word);
    }
    let mut index = 2;
    while let Some((number, words)) = flag(operands.get(index)) {
        let count = if number == 0 { group_length(&operands[index + 1..]) } else { AsmFlag(number).operand_count() };
        match (encode(&pack, words, count), number) {
            (Some(word), 0) => set(&mut operands[index], word),
            (None, 0) => {
                let message = format!("'{words}' is no kind of INLINEASM operand, or names an unknown register class");
                return Err(Diagnostic::new(site.span.clone(), message));
            }
            // A comment that gives no class or constraint does not speak against the number.
            (Some(word), _) if word != number && word as u16 == number as u16 && words.contains(':') => {
                let message = format!(
                    "the INLINEASM flag for '{words}' is {word} in LLVM 22, not {number}; the comment is trusted"
                );
                site.note(NoteKind::Repaired, message);
                set(&mut operands[index], word);
            }
            _ => {}
        }
        index += count + 1;
    }
    for operand in &mut operands {
        if let Some(SymbolKind::AsmFlag(number)) = operand.symbol_kind() {
            set(operand, number);
        }
    }
    site.edit(|inst| inst.operands = operands);
    Ok(())
}

fn set(operand: &mut Operand, word: u32) {
    *operand = Operand::Imm(word.into());
}

/// A group runs to the next flag. After the last come implicit registers and metadata, which belong to none.
fn group_length(rest: &[Operand]) -> usize {
    let is_flag =
        |operand: &Operand| flag(Some(operand)).is_some_and(|(number, words)| number == 0 && !words.is_empty());
    let is_member = |operand: &&Operand| {
        operand.symbol_kind() != Some(SymbolKind::Metadata) && !operand.reg().is_some_and(|reg| reg.is_implicit())
    };
    rest.iter().position(is_flag).unwrap_or_else(|| rest.iter().take_while(is_member).count().max(1))
}

/// From words such as `regdef:GR32`, `reguse tiedto:$0` or `mem:m`.
fn encode(pack: &Pack, words: &str, count: usize) -> Option<u32> {
    let mut words = words.split_whitespace();
    let first = words.next()?;
    let (kind, detail) = first.split_once(':').unwrap_or((first, ""));
    let mut data = match (kind, detail) {
        (_, "" | "?") => 0,
        ("mem" | "func", _) => AsmFlag::CONSTRAINTS.split(' ').position(|constraint| constraint == detail)? as u16 + 1,
        _ => {
            let class = detail.to_lowercase();
            let renamed = || pack.class_names.find(&names::current(pack, lanescope_mir::NameKind::Class, &class)?);
            pack.class_names.find(&class).or_else(renamed)?.0 + 1
        }
    };
    let mut marks = 0;
    for word in words {
        match word.strip_prefix("tiedto:$") {
            Some(group) => (data, marks) = (group.parse().ok()?, AsmFlag::TIED),
            None if word == "foldable" => marks |= AsmFlag::FOLDABLE,
            None => return None,
        }
    }
    let (_, kind) = AsmKind::WORDS.into_iter().find(|&(known, _)| known == kind)?;
    let flag = AsmFlag::new(kind, count.try_into().ok()?, data);
    (flag.operand_count() == count).then_some(flag.0 | marks)
}
