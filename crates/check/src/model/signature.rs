//! What an instruction is apart from its registers: its opcode, immediates and symbols.

use std::sync::Arc;

use lanescope_mir::{Function, Inst, MemoryOperand, Operand, Reg, RegMask, RegOperand, StackRef, SymbolKind};
use lanescope_target::{Opcode, OpcodeFlags};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::operands::is_asm_clobber;

/// Two instructions with the same signature compute the same from the same inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signature(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Token {
    Opcode(Opcode),
    /// For what has no one opcode.
    Operation(&'static str),
    Def,
    EarlyDef,
    /// A register that matters for what it is, and not for the value that it holds.
    Register(Reg),
    Use,
    NoRegister,
    Number(i64),
    /// Blocks are paired by following the edges, so it does not matter which.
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

/// How the signatures of one function name its stack objects and constants.
pub struct ObjectNames {
    stack: FxHashMap<StackRef, Token>,
    /// The value of each constant, by the text of an operand that names it.
    constants: FxHashMap<String, Arc<str>>,
}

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
        let constants =
            function.constants.iter().map(|constant| (format!("%const.{}", constant.id), constant.value.clone()));
        Self { stack: names.collect(), constants: constants.collect() }
    }

    /// Whether `inst` may access memory other than its spill slots, in the way that `accesses` tests for.
    pub fn reaches_beyond_slots(&self, inst: &Inst, accesses: fn(&MemoryOperand) -> bool) -> bool {
        let is_slot = |object: Option<StackRef>| object.is_some_and(|object| self.is_slot(object));
        // An instruction that both loads and stores may have two addresses.
        let is_unexplained = inst.memory.is_empty() && inst.may_load() && inst.may_store();
        !inst.operands.iter().any(|operand| is_slot(operand.stack()))
            || is_unexplained
            || inst.memory.iter().any(|access| accesses(access) && !is_slot(access.stack_object()))
    }

    pub fn is_slot(&self, object: StackRef) -> bool {
        self.stack.get(&object) == Some(&Token::Slot)
    }
}

impl Signatures {
    pub fn of(&mut self, inst: &Inst, objects: &ObjectNames) -> Signature {
        let mut tokens = Tokens::new();
        tokens.push(Token::Opcode(inst.opcode()));
        // A return may call its link register `undef`, and still goes where that points.
        let is_link =
            |operand: &RegOperand| inst.has(OpcodeFlags::RETURN) && operand.is_undef() && !operand.is_implicit();
        let named =
            inst.regs().filter(|operand| operand.reg.is_phys() && (is_asm_clobber(inst, operand) || is_link(operand)));
        tokens.extend(named.map(|operand| Token::Register(operand.reg)));
        self.with_operands(tokens, &inst.operands, objects)
    }

    pub fn of_operation(&mut self, name: &'static str, operands: &[Operand], objects: &ObjectNames) -> Signature {
        self.with_operands([Token::Operation(name)].into_iter().collect(), operands, objects)
    }

    fn with_operands(&mut self, mut tokens: Tokens, operands: &[Operand], objects: &ObjectNames) -> Signature {
        for operand in operands {
            if let Operand::Flagged(flagged) = operand {
                tokens.push(Token::Text(flagged.0.as_str().into()));
            }
            if let Operand::Symbol(symbol) = operand.plain()
                && symbol.kind == SymbolKind::ConstantPool
                && let Some(value) = symbol.text.split(' ').next().and_then(|name| objects.constants.get(name))
            {
                tokens.push(Token::Text(value.as_ref().into()));
            }
            tokens.push(match operand.plain() {
                Operand::Reg(operand) if operand.is_implicit() => continue,
                // A tied `$noreg` is RISC-V's way to say that the old value does not matter.
                Operand::Reg(operand) if operand.reg == Reg::None && operand.tied.is_none() => Token::NoRegister,
                Operand::Reg(operand) if operand.is_early_clobber() => Token::EarlyDef,
                Operand::Reg(operand) if operand.is_def() => Token::Def,
                Operand::Reg(_) => Token::Use,
                Operand::Imm(number) => Token::Number(*number),
                Operand::Block(_) => Token::Block,
                Operand::Stack(object) => objects.stack.get(object).cloned().unwrap_or(Token::Slot),
                Operand::JumpTable(table) => Token::JumpTable(*table),
                Operand::Mask(mask) => Token::Mask((**mask).clone()),
                Operand::Symbol(symbol) if symbol.kind == SymbolKind::Metadata => continue,
                Operand::Symbol(symbol) => Token::Text(symbol.text.as_str().into()),
                Operand::Flagged(_) => continue,
            });
        }
        let next = Signature(self.0.len() as u32);
        *self.0.entry(tokens).or_insert(next)
    }
}
