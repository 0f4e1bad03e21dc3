//! The flag words of `INLINEASM`.
//!
//! They hold the numbers of register classes and memory constraints, which shift between releases. The words that
//! explain them do not: a comment up to LLVM 22, and the whole operand in a dump or in later releases. So the words
//! win.

use lanescope_mir::{Diagnostic, Operand, SymbolKind};
use lanescope_target::Pack;

use super::{Site, names};
use crate::note::NoteKind;

/// By bit.
const PROPERTIES: [&str; 7] =
    ["sideeffect", "alignstack", "inteldialect", "mayload", "maystore", "isconvergent", "unwind"];
/// Numbered from 1.
const KINDS: [&str; 7] = ["reguse", "regdef", "regdef-ec", "clobber", "imm", "mem", "func"];
/// Numbered from 1.
const CONSTRAINTS: &str = "es i k m o v A Q R S T Um Un Uq Us Ut Uv Uy X Z ZB ZC Zy p ZQ ZR ZS ZT";

const COUNT_SHIFT: u32 = 3;
const DATA_SHIFT: u32 = 16;
const FOLDABLE: u32 = 1 << 30;
const TIED: u32 = 1 << 31;

/// The number, which is 0 where there are only words, and the words.
fn flag(operand: Option<&Operand>) -> Option<(u32, &str)> {
    let Operand::Imm(number, words) = operand? else { return None };
    Some((*number as u32, words.as_ref().map_or("", |words| words.as_str())))
}

pub(super) fn repair(site: &mut Site) -> Result<(), Diagnostic> {
    let pack = site.function.target.pack.clone();
    let mut operands = site.inst().operands.clone();
    if let Some((0, words)) = flag(operands.get(1)) {
        let bits =
            PROPERTIES.iter().enumerate().filter(|(_, property)| words.split(' ').any(|word| word == **property));
        let word = bits.map(|(bit, _)| 1 << bit).sum();
        set(&mut operands[1], word);
    }
    let mut index = 2;
    while let Some((number, words)) = flag(operands.get(index)) {
        let count =
            if number == 0 { group_length(&operands[index + 1..]) } else { (number as u16 >> COUNT_SHIFT).into() };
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
    site.edit(|inst| inst.operands = operands);
    Ok(())
}

fn set(operand: &mut Operand, word: u32) {
    if let Operand::Imm(number, _) = operand {
        *number = word.into();
    }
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
        ("mem" | "func", _) => CONSTRAINTS.split(' ').position(|constraint| constraint == detail)? as u32 + 1,
        _ => {
            let class = detail.to_lowercase();
            let renamed = || pack.class_names.find(&names::current(pack, lanescope_mir::NameKind::Class, &class)?);
            u32::from(pack.class_names.find(&class).or_else(renamed)?.0) + 1
        }
    } << DATA_SHIFT;
    for word in words {
        match word.strip_prefix("tiedto:$") {
            Some(group) => data = TIED | u32::from(group.parse::<u16>().ok()?) << DATA_SHIFT,
            None if word == "foldable" => data |= FOLDABLE,
            None => return None,
        }
    }
    let count = u16::try_from(count << COUNT_SHIFT).ok()?;
    Some(data | u32::from(count) | (KINDS.iter().position(|&known| known == kind)? as u32 + 1))
}
