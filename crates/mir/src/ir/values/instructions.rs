//! Reads a function's parameters and instructions, one on each line.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use super::operands::{flags, rounded_to_alignment};
use super::{Arithmetic, Local, Operator, Value, ValueInfo, Values};
use crate::ir::tokens::{Kind, Token, Tokens};

/// The tokens between two commas of a list in parentheses.
type Item<'a> = SmallVec<[Token<'a>; 4]>;

impl<'a> Values<'a> {
    /// Reads the parameters, and notes where each other local is defined.
    pub(super) fn find_locals(&mut self, definition: &'a str) {
        let mut tokens = Tokens::new(definition);
        tokens.find(|token| token.kind == Kind::Name(b'@'));
        let parameters = list(&mut tokens);
        tokens.skip_line();
        self.body = tokens.remaining();
        parameters.iter().for_each(|parameter| self.read_parameter(parameter));

        let (body, mut start, mut block, mut has_started) = (self.body, 0, 0, false);
        for end in memchr::memchr_iter(b'\n', body.as_bytes()) {
            let (line_start, mut tokens) = (start, Tokens::new(&body[start..end]));
            start = end + 1;
            if tokens.eat(b'%') {
                let (start, block) = (line_start as u32, NonZeroU32::new(block));
                *self.locals.entry(tokens.word_or_string()) = Some(Local { id: None.into(), start, block });
            } else if tokens.next().is_none() {
                continue;
            } else if has_started && tokens.remaining().starts_with(':') {
                block += 1;
            }
            has_started = true;
        }
    }

    fn read_parameter(&mut self, parameter: &[Token<'a>]) {
        let [_, .., name @ Token { kind: Kind::Name(b'%'), .. }] = parameter else { return };
        let bytes = parameter.windows(3).find(|words| words[0].is_word("dereferenceable"));
        let value = Value::Argument {
            is_distinct: parameter.iter().any(|token| token.is_word("noalias") || token.is_word("byval")),
            dereferenceable_bytes: bytes.and_then(|words| words[2].text.parse().ok()).unwrap_or(0),
        };
        let id = self.values.push(ValueInfo { value, block: None });
        *self.locals.entry(name.text) = Some(Local { id: id.into(), start: 0, block: None });
        self.names[id] = name.text;
    }

    /// From its opcode on. Nothing if it is not understood.
    pub(super) fn read_instruction(&mut self, tokens: &mut Tokens<'a>) -> Option<Value> {
        let opcode = tokens.next()?.text;
        Some(match opcode {
            "getelementptr" if self.reads_offsets => Value::ElementPointer(self.element_pointer(tokens, 0)?),
            "getelementptr" => Value::ElementPointer(self.base_of_element_pointer(tokens)?),
            "load" => Value::Fetched,
            _ if is_call(opcode) => self.result_of_call(tokens),
            "alloca" => {
                let line = tokens.remaining();
                let own = self.types.read(tokens);
                let is_single = !tokens.eat(b',') || tokens.next()?.is_word("align");
                match own {
                    Some(own) if is_single && !own.is_scalable => {
                        Value::Alloca { size: rounded_to_alignment(own.size, line) }
                    }
                    _ => Value::Alloca { size: None },
                }
            }
            "phi" => {
                self.types.read(tokens)?;
                let mut inputs = Vec::new();
                while tokens.eat(b'[') {
                    let input = self.operand(tokens, 0)?;
                    let label = tokens.nth(1)?;
                    inputs.push((input, self.constant(&smol_str::format_smolstr!("%{}", label.text), Value::Unknown)));
                    tokens.eat(b']');
                    tokens.eat(b',');
                }
                Value::Phi { inputs }
            }
            "select" => {
                let mut next = || {
                    tokens.eat(b',');
                    Some(self.typed_operand(tokens, 0)?.1)
                };
                Value::Select { condition: next()?, choices: [next()?, next()?] }
            }
            "zext" | "sext" => {
                let is_non_negative = flags(tokens).contains(&"nneg");
                let (source_bits, source) = self.typed_operand(tokens, 0)?;
                Value::Extension { source, source_bits, is_signed: opcode == "sext", is_non_negative }
            }
            "inttoptr" => Value::IntToPtr(self.typed_operand(tokens, 0)?.1),
            "ptrtoint" => Value::PtrToInt(self.typed_operand(tokens, 0)?.1),
            _ => Value::Arithmetic(self.read_arithmetic(opcode, tokens)?),
        })
    }

    fn read_arithmetic(&mut self, opcode: &str, tokens: &mut Tokens<'a>) -> Option<Arithmetic> {
        let flags = flags(tokens);
        let is_disjoint = flags.contains(&"disjoint");
        let operator = match opcode {
            "add" => Operator::Add,
            "or" if is_disjoint => Operator::Add,
            "or" => Operator::Or,
            "sub" => Operator::Sub,
            "mul" => Operator::Mul,
            "shl" => Operator::Shl,
            "lshr" => Operator::Lshr,
            "and" => Operator::And,
            "urem" => Operator::Urem,
            _ => return None,
        };
        let (bits, left) = self.typed_operand(tokens, 0)?;
        tokens.eat(b',');
        Some(Arithmetic {
            operator,
            operands: [left, self.operand(tokens, 0)?],
            bits,
            no_unsigned_wrap: is_disjoint || flags.contains(&"nuw"),
            no_signed_wrap: is_disjoint || flags.contains(&"nsw"),
        })
    }

    fn result_of_call(&self, tokens: &mut Tokens<'a>) -> Value {
        // Such a result is one of the arguments.
        let returns_argument = |tokens: &Tokens| tokens.clone().any(|token| token.is_word("returned"));
        match self.direct_call(&mut tokens.clone()) {
            Some(callee) if callee.returns_distinct => Value::Allocation,
            Some(callee) if callee.name.starts_with("llvm.") || returns_argument(&callee.parameters) => Value::Unknown,
            _ if returns_argument(tokens) => Value::Unknown,
            _ => Value::Fetched,
        }
    }

    /// Steps up to the arguments of a call by name.
    pub(super) fn direct_call(&self, tokens: &mut Tokens<'a>) -> Option<Callee<'a>> {
        let (name, is_marked) = through_function_name(tokens)?;
        if tokens.peek()?.kind != Kind::Mark(b'(') {
            return None;
        }
        let mut parameters = Tokens::new(self.module.global_line(name)?);
        let (_, is_declared) = through_function_name(&mut parameters)?;
        Some(Callee { name, returns_distinct: is_marked || is_declared, parameters })
    }
}

pub(super) struct Callee<'a> {
    name: &'a str,
    /// Its result is marked `noalias`, at the call or in its declaration.
    returns_distinct: bool,
    /// Its declaration, from the opening parenthesis on.
    pub parameters: Tokens<'a>,
}

pub(super) fn is_call(opcode: &str) -> bool {
    matches!(opcode, "call" | "invoke" | "tail" | "musttail" | "notail")
}

/// Gives the name, and whether the result is marked `noalias`. A call through a pointer has its arguments first.
fn through_function_name<'a>(tokens: &mut Tokens<'a>) -> Option<(&'a str, bool)> {
    let (mut is_distinct, mut depth) = (false, 0);
    for token in tokens {
        depth += bracket_depth(&token);
        is_distinct |= depth == 0 && token.is_word("noalias");
        if token.kind == Kind::Name(b'@') {
            return (depth == 0).then_some((token.text, is_distinct));
        }
    }
    None
}

pub(super) fn bracket_depth(token: &Token) -> i32 {
    match token.kind {
        Kind::Mark(b'(' | b'[' | b'{' | b'<') => 1,
        Kind::Mark(b')' | b']' | b'}' | b'>') => -1,
        _ => 0,
    }
}

/// The items of the list whose opening parenthesis is next.
pub(super) fn list<'a>(tokens: &mut Tokens<'a>) -> Vec<Item<'a>> {
    let (mut items, mut depth) = (Vec::<Item>::new(), 0);
    for token in tokens {
        depth += bracket_depth(&token);
        match items.last_mut() {
            _ if depth <= 0 => break,
            Some(item) if depth > 1 || token.kind != Kind::Mark(b',') => item.push(token),
            _ => items.push(Item::new()),
        }
    }
    items
}
