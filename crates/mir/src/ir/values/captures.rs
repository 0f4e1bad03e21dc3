//! Whether the address of a local object may be kept anywhere. Matches `PointerMayBeCaptured`.

use smallvec::SmallVec;

use super::by_name::ByName;
use super::instructions::{bracket_depth, is_call, list};
use super::{Value, ValueId, Values, first_line};
use crate::ir::tokens::{Kind, Token, Tokens};

/// An object whose address has more uses is taken to escape.
const MAX_USES: usize = 100;

/// Where each local name stands in the body. Few names are ever asked for, so only their lines are looked at.
pub(super) struct Mentions<'a> {
    body: &'a str,
    /// Positions in `all`.
    last: ByName<'a, u32>,
    /// Each offset in the body, with the previous mention of the same name.
    all: Vec<(u32, Option<u32>)>,
}

enum Use {
    Harmless,
    /// The instruction computes this pointer from it.
    Derives(ValueId),
    Captures,
}

impl<'a> Mentions<'a> {
    fn of(body: &'a str) -> Self {
        let (mut last, mut all) = (ByName::new(body), Vec::with_capacity(body.len() / 24));
        for at in memchr::memchr_iter(b'%', body.as_bytes()) {
            let name = Tokens::new(&body[at + 1..]).word_or_string();
            all.push((at as u32, last.entry(name).replace(all.len() as u32)));
        }
        Self { body, last, all }
    }

    /// Where the lines start that have `name` as an operand, once for each time that they do.
    fn uses_of(&mut self, name: &str) -> impl Iterator<Item = usize> {
        let (last, all, body) = (self.last.get_mut(name).copied(), &self.all, self.body);
        std::iter::successors(last, |&mention| all[mention as usize].1).filter_map(move |mention| {
            let before = &body[..all[mention as usize].0 as usize];
            let start = memchr::memrchr(b'\n', before.as_bytes()).map_or(0, |end| end + 1);
            // A result is no use, nor is an operand of a debug record.
            before[start..].trim_ascii_start().starts_with(|first| first != '#').then_some(start)
        })
    }
}

impl<'a> Values<'a> {
    /// `object` is a parameter or the result of an instruction.
    pub fn escapes(&mut self, object: ValueId) -> bool {
        let (mut pointers, mut next, mut uses) = (vec![object], 0, 0);
        while let Some(&pointer) = pointers.get(next) {
            let mentions = self.mentions.get_or_insert_with(|| Mentions::of(self.body));
            let lines: SmallVec<[_; 8]> = mentions.uses_of(self.names[pointer]).take(MAX_USES + 1).collect();
            uses += lines.len();
            if uses > MAX_USES {
                return true;
            }
            for start in lines {
                match self.use_in(first_line(&self.body[start..]), self.names[pointer]) {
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
