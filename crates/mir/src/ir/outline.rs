//! Finds the top-level entities of a module: its functions, attribute groups and aliases.

use std::ops::Range;

use super::tokens::{Kind, Token, Tokens};

#[derive(Default)]
pub(super) struct Outline<'a> {
    pub functions: Vec<FunctionText<'a>>,
    /// Each group's number, and what stands in its braces.
    pub groups: Vec<(&'a str, Vec<Token<'a>>)>,
    /// The key and the value of each module flag.
    pub flags: Vec<(String, String)>,
    /// The name of each alias or ifunc, and its whole definition.
    pub aliases: Vec<(Token<'a>, Range<usize>)>,
}

pub(super) struct FunctionText<'a> {
    pub name: Token<'a>,
    /// Linkage, calling convention and result.
    pub before_name: Vec<Token<'a>>,
    /// With their parentheses.
    pub parameters: Vec<Token<'a>>,
    pub attributes: Vec<Token<'a>>,
    /// From `define` to the end of the body. Nothing for a declaration.
    pub definition: Option<Range<usize>>,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Self {
        let (mut outline, mut tokens) = (Self::default(), Tokens::new(text));
        while let Some(first) = tokens.next() {
            match (first.kind, first.text) {
                (Kind::Word, "define" | "declare") => outline.functions.extend(function(&first, &mut tokens)),
                (Kind::Word, "attributes") => outline.groups.extend(group(&mut tokens)),
                (Kind::Name(b'@'), _) => {
                    let is_alias = (tokens.clone().skip(1).take_while(|token| token.kind == Kind::Word))
                        .any(|token| matches!(token.text, "alias" | "ifunc"));
                    tokens.skip_line();
                    if is_alias {
                        outline.aliases.push((first.clone(), first.span.start..tokens.position));
                    }
                }
                (Kind::Name(b'!'), _) => {
                    outline.flags.extend(module_flag(tokens.clone()));
                    tokens.skip_line();
                }
                _ => tokens.skip_line(),
            }
        }
        outline
    }
}

/// From `= !{i32 1, !"target-abi", !"lp64d"}`. Other metadata of that shape does no harm.
fn module_flag(mut tokens: Tokens) -> Option<(String, String)> {
    if !tokens.nth(3)?.is_word("i32") {
        return None;
    }
    let (key, mut value) = (tokens.nth(2)?, tokens.nth(1)?);
    if value.is_word("i32") {
        value = tokens.next()?;
    }
    (key.kind == Kind::Name(b'!')).then(|| (key.unescaped(), value.unescaped()))
}

fn group<'a>(tokens: &mut Tokens<'a>) -> Option<(&'a str, Vec<Token<'a>>)> {
    let number = tokens.next()?.text;
    let is_open = tokens.eat(b'=') && tokens.eat(b'{');
    is_open.then(|| (number, tokens.take_while(|token| token.kind != Kind::Mark(b'}')).collect()))
}

fn function<'a>(keyword: &Token<'a>, tokens: &mut Tokens<'a>) -> Option<FunctionText<'a>> {
    let mut before_name = Vec::new();
    let name = loop {
        match tokens.next()? {
            name @ Token { kind: Kind::Name(b'@'), .. } => break name,
            other => before_name.push(other),
        }
    };
    let parameters = bracketed(tokens);
    let is_definition = keyword.text == "define";
    let mut attributes: Vec<Token> = Vec::new();
    while let Some(token) = tokens.peek() {
        // `prefix` and `prologue` are followed by a type and a constant, either of which may have braces.
        let recent = || attributes.iter().rev().take(2);
        let is_data = recent().any(|token| token.is_word("prefix") || token.is_word("prologue"));
        match token.kind {
            Kind::Mark(b'{') if is_data => attributes.extend(bracketed(tokens).pop()),
            Kind::Mark(b'{') => break,
            _ if !is_definition && starts_entity(&token) => break,
            _ => attributes.extend(tokens.next()),
        }
    }
    if is_definition && tokens.eat(b'{') {
        tokens.skip_braces();
    }
    let definition = is_definition.then_some(keyword.span.start..tokens.position);
    Some(FunctionText { name, before_name, parameters, attributes, definition })
}

fn starts_entity(token: &Token) -> bool {
    match token.kind {
        Kind::Word => {
            matches!(token.text, "define" | "declare" | "attributes" | "target" | "module" | "source_filename")
        }
        Kind::Name(sigil) => sigil != b'#',
        _ => false,
    }
}

/// From the opening bracket that is next to the one that closes it.
fn bracketed<'a>(tokens: &mut Tokens<'a>) -> Vec<Token<'a>> {
    let (mut inside, mut depth) = (Vec::new(), 0);
    for token in tokens {
        match token.kind {
            Kind::Mark(b'(' | b'{') => depth += 1,
            Kind::Mark(b')' | b'}') => depth -= 1,
            _ => {}
        }
        inside.push(token);
        if depth <= 0 {
            break;
        }
    }
    inside
}
