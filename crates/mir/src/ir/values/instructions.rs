//! Reads a function's parameters and instructions, one on each line, and notes which pointers they capture.

use smallvec::SmallVec;

use super::operands::{flags, rounded_to_alignment};
use super::{Arithmetic, Operator, Value, ValueId, Values};
use crate::ir::tokens::{Kind, Token, Tokens};

/// The tokens between two commas of a list in parentheses.
type Item<'a> = SmallVec<[Token<'a>; 4]>;

impl<'a> Values<'a> {
    pub(super) fn read_definition(&mut self, text: &'a str) {
        let mut tokens = Tokens::new(text);
        tokens.find(|token| token.kind == Kind::Name(b'@'));
        for parameter in list(&mut tokens) {
            self.read_parameter(&parameter);
        }
        tokens.skip_line();

        let (mut block, mut has_started) = (None, false);
        for line in tokens.remaining().lines() {
            let mut tokens = Tokens::new(line);
            let Some(first) = tokens.next() else { continue };
            match first.kind {
                // A debug record is no use of its operands.
                Kind::Name(b'#') => {}
                Kind::Name(b'%') if tokens.eat(b'=') => {
                    let id = self.local(first.text);
                    self.values[id].block = block;
                    self.values[id].value = self.read_instruction(Some(id), tokens);
                }
                _ if tokens.eat(b':') => block = has_started.then(|| self.local(first.text)),
                _ => _ = self.read_instruction(None, Tokens::new(line)),
            }
            has_started = true;
        }
    }

    fn read_parameter(&mut self, parameter: &[Token<'a>]) {
        let [_, .., name @ Token { kind: Kind::Name(b'%'), .. }] = parameter else { return };
        let bytes = parameter.windows(3).find(|words| words[0].is_word("dereferenceable"));
        let id = self.local(name.text);
        self.values[id].value = Value::Argument {
            is_distinct: parameter.iter().any(|token| token.is_word("noalias") || token.is_word("byval")),
            dereferenceable_bytes: bytes.and_then(|words| words[2].text.parse().ok()).unwrap_or(0),
        };
    }

    /// An instruction that is not understood captures every operand.
    fn read_instruction(&mut self, result: Option<ValueId>, tokens: Tokens<'a>) -> Value {
        let Some(value) = self.understand(&mut tokens.clone()) else {
            tokens.for_each(|token| self.note_use(&token, true));
            return Value::Unknown;
        };
        let sources: SmallVec<[ValueId; 4]> = match &value {
            Value::ElementPointer(pointer) => [pointer.base].into_iter().collect(),
            Value::Phi { inputs } => inputs.iter().map(|&(input, _)| input).collect(),
            Value::Select { choices, .. } => choices.iter().copied().collect(),
            _ => SmallVec::new(),
        };
        for source in sources {
            self.values[source].use_count += 1;
            self.values[source].derived.extend(result);
        }
        value
    }

    fn note_use(&mut self, token: &Token<'a>, captures: bool) {
        if token.kind == Kind::Name(b'%') {
            let id = self.local(token.text);
            self.values[id].use_count += 1;
            self.values[id].is_captured |= captures;
        }
    }

    fn understand(&mut self, tokens: &mut Tokens<'a>) -> Option<Value> {
        let opcode = tokens.next()?.text;
        Some(match opcode {
            "getelementptr" => Value::ElementPointer(self.element_pointer(tokens, 0)?),
            "load" | "store" | "icmp" | "ret" => {
                let is_volatile = tokens.peek()?.is_word("volatile");
                // A store captures its value, which comes before the first comma outside brackets.
                let (mut is_stored, mut depth) = (opcode == "store", 0);
                for token in tokens.take_while(|token| !token.is_word("align")) {
                    depth += bracket_depth(&token);
                    is_stored &= depth > 0 || token.kind != Kind::Mark(b',');
                    self.note_use(&token, is_stored || is_volatile);
                }
                if opcode == "load" { Value::Fetched } else { Value::Unknown }
            }
            "call" | "invoke" | "tail" | "musttail" | "notail" => {
                self.read_direct_call(&mut tokens.clone()).unwrap_or_else(|| {
                    let is_returned = tokens.remaining().contains(" returned ");
                    tokens.for_each(|token| self.note_use(&token, true));
                    if is_returned { Value::Unknown } else { Value::Fetched }
                })
            }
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
                    inputs.push((input, self.local(tokens.nth(1)?.text)));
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
            "ptrtoint" => {
                let (_, pointer) = self.typed_operand(tokens, 0)?;
                self.values[pointer].is_captured = true;
                Value::PtrToInt(pointer)
            }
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

    fn read_direct_call(&mut self, tokens: &mut Tokens<'a>) -> Option<Value> {
        let (callee, is_marked) = through_function_name(tokens)?;
        if tokens.peek()?.kind != Kind::Mark(b'(') {
            return None;
        }
        let mut declaration = Tokens::new(self.module.global_line(callee)?);
        let (_, is_declared) = through_function_name(&mut declaration)?;
        let (arguments, parameters) = (list(tokens), list(&mut declaration));
        // Such a result is one of the arguments.
        let is_returned = arguments.iter().chain(&parameters).flatten().any(|token| token.is_word("returned"));
        let is_derived = is_returned || callee.starts_with("llvm.");
        for (index, argument) in arguments.iter().enumerate() {
            let is_safe = does_not_capture(argument) || parameters.get(index).is_some_and(|own| does_not_capture(own));
            argument.iter().for_each(|token| self.note_use(token, !is_safe));
        }
        tokens.for_each(|token| self.note_use(&token, true));
        Some(if is_marked || is_declared {
            Value::Allocation
        } else if is_derived {
            Value::Unknown
        } else {
            Value::Fetched
        })
    }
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

fn does_not_capture(item: &[Token]) -> bool {
    let mut words = item.iter().skip_while(|token| !token.is_word("captures"));
    let is_stated = words.next().is_some();
    let mut components = words.take_while(|token| token.kind != Kind::Mark(b')'));
    item.iter().any(|token| token.is_word("nocapture"))
        || (is_stated && !components.any(|token| token.text.ends_with("provenance")))
}

fn bracket_depth(token: &Token) -> i32 {
    match token.kind {
        Kind::Mark(b'(' | b'[' | b'{' | b'<') => 1,
        Kind::Mark(b')' | b']' | b'}' | b'>') => -1,
        _ => 0,
    }
}

/// The items of the list whose opening parenthesis is next.
fn list<'a>(tokens: &mut Tokens<'a>) -> Vec<Item<'a>> {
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
