//! The tokens of LLVM IR, as far as telling its top-level entities and their attributes apart needs them.

use std::ops::Range;

use crate::parse::is_word_byte;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a type or a number.
    Word,
    String,
    /// A name after `@`, `%`, `#`, `!` or `$`, which is the byte here.
    Name(u8),
    Mark(u8),
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// Without its sigil and its quotes.
    pub text: &'a str,
    pub span: Range<usize>,
}

impl Token<'_> {
    pub fn is_word(&self, word: &str) -> bool {
        self.kind == Kind::Word && self.text == word
    }

    /// The text with its `\XX` escapes decoded.
    pub fn unescaped(&self) -> String {
        let (mut rest, mut bytes) = (self.text, Vec::with_capacity(self.text.len()));
        while let Some((before, after)) = rest.split_once('\\') {
            bytes.extend(before.bytes());
            let code =
                after.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
            let (byte, next) = code.unwrap_or((b'\\', after.strip_prefix('\\').unwrap_or(after)));
            bytes.push(byte);
            rest = next;
        }
        bytes.extend(rest.bytes());
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[derive(Clone)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    pub position: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0 }
    }

    pub fn peek(&self) -> Option<Token<'a>> {
        self.clone().next()
    }

    /// Steps over the mark if it is next.
    pub fn eat(&mut self, mark: u8) -> bool {
        self.skip_blanks();
        let found = self.next_byte() == Some(mark);
        self.position += usize::from(found);
        found
    }

    /// Comments too.
    #[inline]
    fn skip_blanks(&mut self) {
        while let Some(byte) = self.next_byte() {
            match byte {
                b';' => self.skip_line(),
                ..=b' ' | 0x80.. => self.position += 1,
                _ => break,
            }
        }
    }

    pub fn remaining(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    #[inline(never)]
    fn skip_past(&mut self, byte: u8) {
        self.position += memchr::memchr(byte, self.rest()).map_or(self.rest().len(), |at| at + 1);
    }

    pub fn skip_line(&mut self) {
        self.skip_past(b'\n');
    }

    /// The text of the next token or, if that opens a bracket, of all up to the one that closes it.
    pub fn next_group(&mut self) -> Option<&'a str> {
        let first = self.next()?;
        let mut depth = usize::from(matches!(first.kind, Kind::Mark(b'{' | b'[' | b'<')));
        while depth > 0 {
            let byte = self.next_byte()?;
            self.position += 1;
            match byte {
                b'{' | b'[' | b'<' => depth += 1,
                b'}' | b']' | b'>' => depth -= 1,
                b'"' => self.skip_past(b'"'),
                _ => {}
            }
        }
        Some(&self.text[first.span.start..self.position])
    }

    /// Steps past the `}` that closes a brace just read. Bodies are most of a module, so this makes no tokens.
    pub fn skip_braces(&mut self) {
        let (mut depth, bytes) = (1, self.text.as_bytes());
        let next_brace = |from| memchr::memchr2(b'{', b'}', &bytes[from..]).map_or(bytes.len() - 1, |at| from + at);
        let mut brace = next_brace(self.position);
        while depth > 0 && !self.rest().is_empty() {
            if brace < self.position {
                brace = next_brace(self.position);
            }
            let found = memchr::memchr2(b'"', b';', &bytes[self.position..brace]).unwrap_or(brace - self.position);
            let byte = self.rest()[found];
            self.position += found + 1;
            match byte {
                b'{' => depth += 1,
                b'}' => depth -= 1,
                b'"' => self.skip_past(b'"'),
                b';' => self.skip_line(),
                _ => {}
            }
        }
    }

    /// A word, or what stands between the quotes that are next.
    #[inline]
    pub fn word_or_string(&mut self) -> &'a str {
        if self.next_byte() == Some(b'"') {
            return self.string();
        }
        let (start, mut end) = (self.position, self.position);
        while self.text.as_bytes().get(end).is_some_and(|&byte| is_word_byte(byte)) {
            end += 1;
        }
        self.position = end;
        &self.text[start..end]
    }

    #[cold]
    fn string(&mut self) -> &'a str {
        self.position += 1;
        let start = self.position;
        self.skip_past(b'"');
        self.text[start..self.position].trim_end_matches('"')
    }

    fn next_byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_blanks();
        let start = self.position;
        let (kind, text) = match self.next_byte()? {
            sigil @ (b'@' | b'%' | b'#' | b'!' | b'$') => {
                self.position += 1;
                (Kind::Name(sigil), self.word_or_string())
            }
            b'"' => (Kind::String, self.word_or_string()),
            byte if is_word_byte(byte) => (Kind::Word, self.word_or_string()),
            mark => {
                self.position += 1;
                (Kind::Mark(mark), "")
            }
        };
        Some(Token { kind, text, span: start..self.position })
    }
}
