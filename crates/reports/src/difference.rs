//! Where two functions first differ, whatever the numbers of their registers, blocks and stack objects.
//!
//! Opcodes, operands, register classes and successors count. Kill flags, debug instructions, live-in lists and what an
//! instruction says about its source or its memory do not.

use std::hash::{Hash, Hasher};

use lanescope_mir::{BlockId, Function, InstId, Operand, Reg, RegFlags, StackRef, SymbolKind, VReg};
use rustc_hash::{FxHashMap, FxHasher};
use serde::Serialize;

/// The two lines that differ, in the order in which the functions were given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Difference {
    /// As the first function calls it.
    pub block: String,
    pub first: String,
    pub second: String,
    /// How many instructions are alike before it.
    #[serde(skip)]
    pub depth: usize,
}

/// The instructions that count, in the order of the code.
pub fn real_insts(function: &Function, block: BlockId) -> impl Iterator<Item = InstId> + '_ {
    function.insts(block).filter(|&id| !function[id].is_debug())
}

pub fn all_real_insts(function: &Function) -> Vec<InstId> {
    function.all_insts().filter(|&id| !function[id].is_debug()).collect()
}

/// What tells an instruction from the others, and stays the same when a scheduler moves it.
pub fn key(function: &Function, id: InstId) -> u64 {
    let mut hasher = FxHasher::default();
    function[id].opcode().hash(&mut hasher);
    for operand in &function[id].operands {
        match operand.plain() {
            Operand::Reg(operand) => match operand.reg {
                Reg::Virt(vreg) => (&function[vreg].name, operand.sub).hash(&mut hasher),
                other => other.hash(&mut hasher),
            },
            Operand::Imm(value) => value.hash(&mut hasher),
            Operand::Symbol(symbol) => symbol.text.hash(&mut hasher),
            Operand::Stack(object) => object.hash(&mut hasher),
            _ => {}
        }
    }
    hasher.finish()
}

/// For two functions that are alike, the register of the second that stands for each of the first.
pub fn correspondence(first: &Function, second: &Function) -> Result<FxHashMap<VReg, VReg>, Difference> {
    let mut matcher = Matcher { first, second, vregs: Bijection::default(), objects: Bijection::default() };
    let mut depth = 0;
    for position in 0..first.blocks().len().max(second.blocks().len()) {
        let (own, other) = (first.blocks().get(position).copied(), second.blocks().get(position).copied());
        let name =
            |function: &Function, block: Option<BlockId>| block.map(|block| format!("bb.{}", function[block].number));
        let difference = |depth, [first_line, second_line]: [Option<String>; 2]| Difference {
            block: name(first, own).or(name(second, other)).unwrap_or_default(),
            first: first_line.unwrap_or("nothing".to_owned()),
            second: second_line.unwrap_or("nothing".to_owned()),
            depth,
        };
        let (Some(own), Some(other)) = (own, other) else {
            return Err(difference(depth, [name(first, own), name(second, other)]));
        };
        let (mut own_insts, mut other_insts) = (real_insts(first, own), real_insts(second, other));
        loop {
            match (own_insts.next(), other_insts.next()) {
                (None, None) => break,
                (Some(own), Some(other)) if matcher.insts_match(own, other) => depth += 1,
                (own, other) => {
                    let line = |function: &Function, id: Option<InstId>| {
                        Some(id.map_or("the end of the block".to_owned(), |id| function.inst_text(id)))
                    };
                    return Err(difference(depth, [line(first, own), line(second, other)]));
                }
            }
        }
        if successors(first, own) != successors(second, other) {
            return Err(difference(depth, [Some(first.successors_text(own)), Some(second.successors_text(other))]));
        }
    }
    Ok(matcher.vregs.forward)
}

fn successors(function: &Function, block: BlockId) -> Vec<usize> {
    let mut positions: Vec<_> =
        function[block].successors().map(|successor| function.block_position(successor)).collect();
    positions.sort_unstable();
    positions
}

struct Matcher<'a> {
    first: &'a Function,
    second: &'a Function,
    vregs: Bijection<VReg>,
    objects: Bijection<StackRef>,
}

impl Matcher<'_> {
    fn insts_match(&mut self, own: InstId, other: InstId) -> bool {
        let (first, second) = (self.first, self.second);
        first.opcode_name(own) == second.opcode_name(other)
            && first[own].is_bundled_with_previous() == second[other].is_bundled_with_previous()
            && first[own].operands.len() == second[other].operands.len()
            && first[own]
                .operands
                .iter()
                .zip(&second[other].operands)
                .all(|(own, other)| self.operands_match(own, other))
    }

    fn operands_match(&mut self, own: &Operand, other: &Operand) -> bool {
        match (own, other) {
            (Operand::Reg(own), Operand::Reg(other)) => {
                let is_same_register = match (own.reg, other.reg) {
                    (Reg::Virt(own), Reg::Virt(other)) => {
                        self.first[own].kind == self.second[other].kind && self.vregs.pair(own, other)
                    }
                    (own, other) => own == other,
                };
                is_same_register && own.sub == other.sub && own.flags - RegFlags::KILL == other.flags - RegFlags::KILL
            }
            (&Operand::Block(own), &Operand::Block(other)) => {
                self.first.block_position(own) == self.second.block_position(other)
            }
            (&Operand::Stack(own), &Operand::Stack(other)) => self.objects.pair(own, other),
            (Operand::Symbol(own), Operand::Symbol(other)) if own.kind == SymbolKind::Metadata => {
                own.kind == other.kind
            }
            _ => own == other,
        }
    }
}

struct Bijection<T> {
    forward: FxHashMap<T, T>,
    backward: FxHashMap<T, T>,
}

impl<T> Default for Bijection<T> {
    fn default() -> Self {
        Self { forward: FxHashMap::default(), backward: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Bijection<T> {
    /// Pairs the two, unless either has another partner.
    fn pair(&mut self, own: T, other: T) -> bool {
        *self.forward.entry(own).or_insert(other) == other && *self.backward.entry(other).or_insert(own) == own
    }
}
