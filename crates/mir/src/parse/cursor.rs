//! A position in the body of a function, and the ways of stepping over its tokens.
//!
//! A newline ends an instruction, so nothing here crosses one unless its name says so.

use std::ops::Range;

use super::Parsed;
use crate::Diagnostic;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    /// The whole text, so that positions need no translation.
    pub text: &'a str,
    pub position: usize,
    /// The text up to where the cursor must stop.
    readable: &'a [u8],
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'$');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, range: Range<usize>) -> Self {
        Self { text, position: range.start, readable: &text.as_bytes()[..range.end] }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.position..self.readable.len()]
    }

    #[inline]
    fn bytes(&self) -> &'a [u8] {
        &self.readable[self.position..]
    }

    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.readable.get(self.position).copied()
    }

    /// The byte after the next.
    #[inline]
    pub fn peek_second(&self) -> Option<u8> {
        self.readable.get(self.position + 1).copied()
    }

    #[inline]
    pub fn is_at(&self, token: &str) -> bool {
        self.bytes().starts_with(token.as_bytes())
    }

    pub fn since(&self, start: usize) -> Range<usize> {
        start..start + self.text.as_bytes()[start..self.position].trim_ascii_end().len()
    }

    #[inline]
    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        let mut position = self.position;
        while self.readable.get(position).is_some_and(|&byte| test(byte)) {
            position += 1;
        }
        self.position = position;
    }

    #[inline]
    pub fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'a str {
        let start = self.position;
        self.skip_while(test);
        &self.text[start..self.position]
    }

    fn skip_to_line_end(&mut self) {
        self.position += memchr::memchr(b'\n', self.bytes()).unwrap_or(self.bytes().len());
    }

    /// Stops at the end of the line if `byte` does not come first.
    pub fn skip_within_line_to(&mut self, byte: u8) {
        self.position += memchr::memchr2(byte, b'\n', self.bytes()).unwrap_or(self.bytes().len());
    }

    /// Steps over spaces and `/* comments */`, and returns the last such comment.
    #[inline]
    pub fn skip_spaces(&mut self) -> Option<&'a str> {
        self.skip_while(is_space);
        if self.peek() == Some(b'/') { self.skip_comments() } else { None }
    }

    #[cold]
    fn skip_comments(&mut self) -> Option<&'a str> {
        let mut comment = None;
        while let Some(rest) = self.rest().strip_prefix("/*") {
            let ends = |&at: &usize| rest[at..].starts_with('\n') || rest[at..].starts_with("*/");
            let end = memchr::memchr2_iter(b'*', b'\n', rest.as_bytes()).find(ends);
            let Some(end) = end.filter(|&end| rest[end..].starts_with('*')) else { break };
            self.position += end + "/**/".len();
            self.skip_while(is_space);
            comment = Some(rest[..end].trim());
        }
        comment
    }

    /// Steps over `token` and the spaces after it, if it is next.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.is_at(token);
        if found {
            self.position += token.len();
            self.skip_spaces();
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected_token(token)) }
    }

    #[cold]
    fn expected_token(&self, token: &str) -> Diagnostic {
        self.expected(&format!("'{token}'"))
    }

    pub fn peek_word(&self) -> &'a str {
        { *self }.take_while(is_word_byte)
    }

    /// The next word if it starts in lower case, as keywords do and few operands or opcodes.
    pub fn peek_keyword(&self) -> Option<&'a str> {
        self.peek()?.is_ascii_lowercase().then(|| self.peek_word())
    }

    /// Steps over `word`, which has been seen to be next, and the spaces after it.
    pub fn pass(&mut self, word: &str) {
        self.position += word.len();
        self.skip_spaces();
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.is_at(word) && self.peek_word() == word && self.eat(word)
    }

    /// Steps over the next word if the table has it.
    pub fn eat_one_of<T: Clone>(&mut self, table: &[(&str, T)]) -> Option<T> {
        let word = self.peek_keyword()?;
        crate::words::meaning(table, word).inspect(|_| self.pass(word))
    }

    /// The string that is next, with its quotes.
    pub fn quoted(&mut self) -> Parsed<&'a str> {
        let start = self.position;
        self.skip_to_closing_quote(start)?;
        self.eat("\"");
        Ok(&self.text[self.since(start)])
    }

    /// `start` is where the complaint about a missing quote is to start.
    fn skip_to_closing_quote(&mut self, start: usize) -> Parsed<()> {
        self.position += 1;
        self.skip_within_line_to(b'"');
        if self.peek() == Some(b'"') {
            Ok(())
        } else {
            Err(Diagnostic::new(self.since(start), "the line ends inside a string"))
        }
    }

    /// Steps over a name that is a number of a few digits, as that of nearly every virtual register is.
    #[inline]
    pub fn short_number(&mut self) -> Option<u32> {
        let (mut number, mut end) = (0, self.position);
        while let Some(digit) = self.readable.get(end).filter(|byte| byte.is_ascii_digit() && end < self.position + 9) {
            (number, end) = (10 * number + u32::from(digit - b'0'), end + 1);
        }
        let goes_on = self.readable.get(end).is_some_and(|&byte| is_word_byte(byte) && byte != b'.');
        if end == self.position || goes_on {
            return None;
        }
        self.position = end;
        Some(number)
    }

    /// A register's name. It stops at a dot, where a subregister index starts.
    pub fn register_name(&mut self) -> &'a str {
        self.take_while(|byte| is_word_byte(byte) && byte != b'.')
    }

    /// The number of a block or a stack object, and the name that may follow it after a dot.
    pub fn numbered_name(&mut self) -> Parsed<(u32, Option<&'a str>)> {
        let before = *self;
        let number = self.take_while(|byte| byte.is_ascii_digit()).parse();
        let number =
            number.ok().filter(|&number| number <= i32::MAX as u32).ok_or_else(|| before.expected("a number"))?;
        let name = self.take_while(is_word_byte).strip_prefix('.');
        self.skip_spaces();
        Ok((number, name))
    }

    /// A decimal or hexadecimal number.
    pub fn unsigned(&mut self) -> Parsed<u64> {
        let word = self.peek_word();
        let number = word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| u64::from_str_radix(digits, 16));
        let number = number.map_err(|_| self.expected("a number"))?;
        self.pass(word);
        Ok(number)
    }

    pub fn small_unsigned(&mut self) -> Parsed<u32> {
        let before = *self;
        self.unsigned()?.try_into().map_err(|_| before.expected("a 32-bit number"))
    }

    /// `+ 8` or `- 8`, or 0 if neither is next.
    pub fn offset(&mut self) -> Parsed<i64> {
        if self.eat("+") {
            Ok(self.unsigned()?.cast_signed())
        } else if self.eat("-") {
            Ok(self.unsigned()?.cast_signed().wrapping_neg())
        } else {
            Ok(0)
        }
    }

    /// Text up to a comma, a closing bracket or the end of the operands, with nested brackets and strings whole.
    pub fn balanced(&mut self) -> Parsed<&'a str> {
        let start = self.position;
        let mut depth = 0usize;
        while let Some(byte) = self.peek().filter(|&byte| byte != b'\n') {
            match byte {
                b'"' => self.skip_to_closing_quote(start)?,
                b'(' | b'<' | b'[' => depth += 1,
                b')' | b'>' | b']' if depth > 0 => depth -= 1,
                b',' | b')' | b';' | b'{' | b'}' if depth == 0 => break,
                b':' if depth == 0 && self.is_at("::") => break,
                _ => {}
            }
            self.position += 1;
            self.skip_while(|byte| is_word_byte(byte) || byte == b' ' || !byte.is_ascii());
        }
        if depth > 0 {
            return Err(Diagnostic::new(self.since(start), "the line ends before this bracket is closed"));
        }
        Ok(&self.text[self.since(start)])
    }

    /// The text inside the parentheses that are next.
    pub fn parenthesized(&mut self) -> Parsed<&'a str> {
        self.expect("(")?;
        let start = self.position;
        self.balanced()?;
        while self.eat(",") {
            self.balanced()?;
        }
        let inside = &self.text[self.since(start)];
        self.expect(")")?;
        Ok(inside)
    }

    /// One or more items with commas between them.
    pub fn comma_separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.peek(), None | Some(b'\n' | b';'))
    }

    /// Steps to the first token of the next line that has one.
    pub fn next_line(&mut self) {
        self.skip_to_line_end();
        self.skip_blank_lines();
    }

    pub fn skip_blank_lines(&mut self) {
        loop {
            self.skip_while(|byte| byte.is_ascii_whitespace());
            self.skip_spaces();
            match self.peek() {
                Some(b';' | b'#' | b'\n') => self.skip_to_line_end(),
                _ => return,
            }
        }
    }

    /// "expected WHAT, found ...", pointing at the next token.
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        if self.at_line_end() {
            return Diagnostic::new(self.position..self.position, format!("expected {what}, but the line ends"));
        }
        let first = self.rest().chars().next().map_or(0, char::len_utf8);
        let length = first + self.rest()[first..].bytes().take(40).take_while(|&byte| is_word_byte(byte)).count();
        let found = self.rest()[..length].escape_debug();
        Diagnostic::new(self.position..self.position + length, format!("expected {what}, found '{found}'"))
    }
}
