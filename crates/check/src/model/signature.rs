//! What an instruction is apart from its registers: its opcode, immediates and symbols.

use lanescope_mir::{Function, Inst, Operand, Reg, RegMask, StackRef, SymbolKind};
use lanescope_target::Opcode;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Two instructions with the same signature compute the same from the same inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signature(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Token {
    Opcode(Opcode),
    /// For what has no one opcode.
    Operation(&'static str),
    Def,
    Use,
    NoRegister,
    Number(i64),
    /// Which block is the business of whoever follows the edges.
    Block,
    /// Spill slots are storage, like registers.
    Slot,
    /// By its place among the objects that are no spill slots, since ids shift when a slot before it goes.
    Local(usize),
    /// By offset and size, since `llc` numbers these afresh whenever it prints.
    Incoming(i64, u64),
    JumpTable(u32),
    Mask(RegMask),
    Text(Box<str>),
}

type Tokens = SmallVec<[Token; 6]>;

#[derive(Default)]
pub struct Signatures(FxHashMap<Tokens, Signature>);

/// How the signatures of one function name its stack objects.
pub struct ObjectNames(FxHashMap<StackRef, Token>);

impl ObjectNames {
    pub fn new(function: &Function, is_slot: impl Fn(StackRef) -> bool) -> Self {
        let mut locals = 0..;
        let names = function.frame.iter().map(|(reference, object)| {
            let name = match reference.fixed {
                _ if is_slot(reference) => Token::Slot,
                true => Token::Incoming(object.offset, object.size),
                false => Token::Local(locals.next().unwrap_or_default()),
            };
            (reference, name)
        });
        Self(names.collect())
    }

    pub fn is_slot(&self, object: StackRef) -> bool {
        self.0.get(&object) == Some(&Token::Slot)
    }
}

impl Signatures {
    pub fn of(&mut self, inst: &Inst, objects: &ObjectNames) -> Signature {
        self.with_operands(Token::Opcode(inst.opcode()), &inst.operands, objects)
    }

    pub fn of_operation(&mut self, name: &'static str, operands: &[Operand], objects: &ObjectNames) -> Signature {
        self.with_operands(Token::Operation(name), operands, objects)
    }

    fn with_operands(&mut self, head: Token, operands: &[Operand], objects: &ObjectNames) -> Signature {
        let mut tokens = Tokens::new();
        tokens.push(head);
        for operand in operands {
            if let Operand::Flagged(flagged) = operand {
                tokens.push(Token::Text(flagged.0.as_str().into()));
            }
            tokens.push(match operand.plain() {
                Operand::Reg(operand) if operand.is_implicit() => continue,
                // A tied `$noreg` is RISC-V's way to say that the old value does not matter.
                Operand::Reg(operand) if operand.reg == Reg::None && operand.tied.is_none() => Token::NoRegister,
                Operand::Reg(operand) if operand.is_def() => Token::Def,
                Operand::Reg(_) => Token::Use,
                Operand::Imm(number) => Token::Number(*number),
                Operand::Block(_) => Token::Block,
                Operand::Stack(object) => objects.0.get(object).cloned().unwrap_or(Token::Slot),
                Operand::JumpTable(table) => Token::JumpTable(*table),
                Operand::Mask(mask) => Token::Mask(mask.clone()),
                Operand::Symbol(symbol) if symbol.kind == SymbolKind::Metadata => continue,
                Operand::Symbol(symbol) => Token::Text(symbol.text.as_str().into()),
                Operand::Flagged(_) => continue,
            });
        }
        let next = Signature(self.0.len() as u32);
        *self.0.entry(tokens).or_insert(next)
    }
}
