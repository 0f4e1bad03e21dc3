//! Where the parser lets its caller accept text that LLVM 22 would refuse.

use std::fmt;
use std::ops::Range;

use lanescope_target::{Names, OpaqueRole, Opcode, Pack};

use super::{Parsed, Parser};
use crate::{Diagnostic, Operand, SymbolKind};

/// Gives the pack's name for one that it lacks, and is told where that stands.
type Rename<'a> = dyn FnMut(NameKind, &str, Range<usize>) -> Option<String> + 'a;

/// With this, an unknown opcode is read as an opaque one, and an `INLINEASM` flag that is spelt out or has a
/// comment as a [`SymbolKind::AsmFlag`]. The caller must make sense of both.
pub struct Leniency<'a> {
    pub rename: &'a mut Rename<'a>,
    /// Leaves a register that is never given a class generic and without a type.
    pub allows_classless: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Register,
    Class,
    SubRegIndex,
    CallMask,
    /// The scalar type of a memory operand.
    Type,
}

impl fmt::Display for NameKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Register => "register",
            Self::Class => "register class",
            Self::SubRegIndex => "subregister index",
            Self::CallMask => "call mask",
            Self::Type => "type",
        })
    }
}

impl Parser<'_> {
    pub(super) fn look_up<Id: From<usize> + Into<usize> + Copy>(
        &mut self,
        kind: NameKind,
        table: impl Fn(&Pack) -> &Names<Id>,
        name: &str,
        span: Range<usize>,
    ) -> Parsed<Id> {
        let names = table(&self.target);
        // The first register and the first index stand for none.
        let is_real = |&id: &Id| id.into() != 0 || matches!(kind, NameKind::Class | NameKind::CallMask);
        let renamed = || names.find(&(self.leniency.as_mut()?.rename)(kind, name, span.clone())?);
        names.find(name).or_else(renamed).filter(is_real).ok_or_else(|| {
            // Any word among the operands is taken for a mask.
            let what = if kind == NameKind::CallMask { format!("operand or {kind}") } else { kind.to_string() };
            Diagnostic::unknown(span, &what, name, names.nearest(name))
        })
    }

    /// Every target's opcodes have a capital, which tells them from stray words.
    pub(super) fn opaque_opcode(&self, word: &str) -> Option<Opcode> {
        let is_plausible = word.starts_with(char::is_alphabetic)
            && word.contains(char::is_uppercase)
            && word.chars().all(|character| character.is_alphanumeric() || character == '_');
        (self.leniency.is_some() && is_plausible).then(|| Opcode::opaque(word, OpaqueRole::Plain))
    }

    /// A flag word with the words that explain it, if that is next.
    pub(super) fn explained_asm_flag(&mut self, opcode: Opcode) -> Parsed<Option<Operand>> {
        const WORDS: &str = "sideeffect mayload maystore isconvergent alignstack unwind attdialect inteldialect \
                             reguse regdef regdef-ec clobber imm mem func";
        if !matches!(opcode, Opcode::INLINEASM | Opcode::INLINEASM_BR) || self.leniency.is_none() {
            return Ok(None);
        }
        let (mut after, word) = (self.cursor, self.cursor.peek_word());
        if WORDS.split(' ').any(|known| known == word) {
            return Ok(Some(Operand::symbol(SymbolKind::AsmFlag(0), self.opaque("a flag")?)));
        }
        after.position += word.len();
        let Some((number, comment)) = word.parse::<i64>().ok().zip(after.skip_spaces()) else { return Ok(None) };
        self.cursor = after;
        Ok(Some(Operand::symbol(SymbolKind::AsmFlag(number as u32), comment)))
    }
}
