//! Whether the address of a local object may be kept anywhere. Matches `PointerMayBeCaptured`.

use smallvec::SmallVec;

use super::by_name::ByName;
use super::instructions::{bracket_depth, is_call, list};
use super::{Value, ValueId, Values, first_line};
use crate::ir::tokens::{Kind, Token, Tokens};

/// An object whose address has more uses is taken to escape.
const MAX_USES: usize = 100;

/// For each local name, where the lines start that have it as an operand, once for each time that they do.
pub(super) struct Mentions<'a>(ByName<'a, SmallVec<[u32; 4]>>);

enum Use {
    Harmless,
    /// The instruction computes this pointer from it.
    Derives(ValueId),
    Captures,
}

impl<'a> Mentions<'a> {
    fn of(body: &'a str) -> Self {
        let mut lines = ByName::<SmallVec<_>>::new(body);
        let (mut start, mut skips_line) = (0, false);
        for at in memchr::memchr3_iter(b'%', b'\n', b'#', body.as_bytes()) {
            let is_first = || body[start..at].trim_ascii_start().is_empty();
            match body.as_bytes()[at] {
                b'\n' => (start, skips_line) = (at + 1, false),
                // A debug record is no use of its operands.
                b'#' => skips_line |= is_first(),
                _ if skips_line || is_first() => {}
                _ => {
                    let name = Tokens::new(&body[at..]).next().expect("it starts with a sigil").text;
                    lines.entry(name).get_or_insert_default().push(start as u32);
                }
            }
        }
        Self(lines)
    }
}

impl<'a> Values<'a> {
    /// `object` is a parameter or the result of an instruction.
    pub fn escapes(&mut self, object: ValueId) -> bool {
        let (mut pointers, mut next, mut uses) = (vec![object], 0, 0);
        while let Some(&pointer) = pointers.get(next) {
            let mentions = self.mentions.get_or_insert_with(|| Mentions::of(self.body));
            let lines = mentions.0.get_mut(self.names[pointer]).map_or(&[][..], |lines| lines);
            uses += lines.len();
            if uses > MAX_USES {
                return true;
            }
            for start in SmallVec::<[u32; 8]>::from_slice(lines) {
                match self.use_in(first_line(&self.body[start as usize..]), self.names[pointer]) {
                    Use::Captures => return true,
                    Use::Derives(derived) if !pointers.contains(&derived) => pointers.push(derived),
                    _ => {}
                }
            }
            next += 1;
        }
        false
    }

    /// An instruction that is not understood captures every operand.
    fn use_in(&mut self, line: &'a str, pointer: &str) -> Use {
        let is_it = |token: &Token| token.kind == Kind::Name(b'%') && token.text == pointer;
        let mut tokens = Tokens::new(line);
        let result = tokens.peek().filter(|first| first.kind == Kind::Name(b'%'));
        let Some(opcode) = tokens.nth(if result.is_some() { 2 } else { 0 }) else { return Use::Captures };
        let captures = match opcode.text {
            "getelementptr" | "phi" | "select" => {
                let derived = result.and_then(|result| self.local(result.text));
                self.read_unread();
                let understood = derived.filter(|&derived| !matches!(self[derived].value, Value::Unknown));
                return understood.map_or(Use::Captures, Use::Derives);
            }
            "load" | "store" if tokens.peek().is_some_and(|token| token.is_word("volatile")) => true,
            "load" | "icmp" | "ret" => false,
            "store" => {
                // Its value comes before the first comma outside brackets.
                let mut depth = 0;
                let is_in_value = |token: &Token| {
                    depth += bracket_depth(token);
                    depth > 0 || token.kind != Kind::Mark(b',')
                };
                tokens.take_while(is_in_value).any(|token| is_it(&token))
            }
            opcode if is_call(opcode) => self.direct_call(&mut tokens).is_none_or(|mut callee| {
                let (arguments, parameters) = (list(&mut tokens), list(&mut callee.parameters));
                let is_safe = |index: usize| {
                    does_not_capture(&arguments[index])
                        || parameters.get(index).is_some_and(|own| does_not_capture(own))
                };
                (0..arguments.len()).any(|index| arguments[index].iter().any(is_it) && !is_safe(index))
                    || tokens.any(|token| is_it(&token))
            }),
            _ => true,
        };
        if captures { Use::Captures } else { Use::Harmless }
    }
}

fn does_not_capture(item: &[Token]) -> bool {
    let mut words = item.iter().skip_while(|token| !token.is_word("captures"));
    let is_stated = words.next().is_some();
    let mut components = words.take_while(|token| token.kind != Kind::Mark(b')'));
    item.iter().any(|token| token.is_word("nocapture"))
        || (is_stated && !components.any(|token| token.text.ends_with("provenance")))
}
