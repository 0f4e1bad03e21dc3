//! Keeping track of where variables are while code changes.

use std::sync::Arc;

use lanescope_target::{Opcode, SubReg};

use crate::{Annotation, Function, Inst, InstId, Operand, StackRef, Substitution, Symbol, SymbolKind};

const NUMBER: &str = "debug-instr-number";
/// Stands for the memory operand, in place of an operand's position.
const IN_MEMORY: u32 = 1_000_000;

impl Function {
    /// Has the debug instructions that refer to the result of `old` refer to that of `new`.
    /// Matches `MachineFunction::substituteDebugValuesForInst`.
    pub fn substitute_debug_values(&mut self, old: InstId, new: InstId) {
        if let Some(from) = self[old].debug_number() {
            self.substitute_operands(from, new, [(0, 0)]);
        }
    }

    /// The same for `folded`, which has taken the place of `original` and has its operands at `positions` in memory.
    pub fn substitute_folded_debug_values(&mut self, original: &Inst, positions: &[usize], folded: InstId) {
        let Some(from) = original.debug_number() else { return };
        let is_def = |&index: &usize| original.reg_at(index).is_some_and(|operand| operand.is_def());
        match *positions {
            [0] | [0, 1] if is_def(&0) => self.substitute_operands(from, folded, [(0, IN_MEMORY)]),
            [first, ..] if is_def(&0) && first > 0 => {
                self.substitute_operands(from, folded, (0..first).filter(is_def).map(|at| (at as u32, at as u32)));
            }
            _ => {}
        }
    }

    fn substitute_operands(&mut self, from: u32, new: InstId, positions: impl IntoIterator<Item = (u32, u32)>) {
        let to = self.last_debug_number.unwrap_or_else(|| self.highest_debug_number().max(from)) + 1;
        self.last_debug_number = Some(to);
        self.edit(new, |inst| {
            inst.annotations.retain(|annotation| annotation.keyword != NUMBER);
            inst.annotations.insert(0, Annotation { keyword: NUMBER, value: to.to_string().into() });
        });
        let substitution = |(old, new)| Substitution { from: (from, old), to: (to, new), sub: SubReg::WHOLE };
        self.substitutions.extend(positions.into_iter().map(substitution));
    }

    fn highest_debug_number(&self) -> u32 {
        let own = |inst: &Inst| match inst.opcode() {
            Opcode::DBG_PHI => u32::try_from(inst.imm_at(1)?).ok(),
            _ => inst.debug_number(),
        };
        let substituted = self.substitutions.iter().flat_map(|moved| [moved.from.0, moved.to.0]);
        self.all_insts().filter_map(|id| own(&self[id])).chain(substituted).max().unwrap_or(0)
    }
}

impl Inst {
    /// The number by which `DBG_INSTR_REF` refers to this instruction.
    pub fn debug_number(&self) -> Option<u32> {
        self.annotations.iter().find(|annotation| annotation.keyword == NUMBER)?.value.parse().ok()
    }

    /// Has a `DBG_VALUE` or `DBG_VALUE_LIST` find in `slot` what its operands at `positions` held.
    /// Matches `updateDbgValueForSpill`.
    pub fn describe_in_slot(&mut self, positions: &[usize], slot: StackRef) {
        positions.iter().for_each(|&position| self.operands[position] = Operand::Stack(slot));
        if self.opcode() == Opcode::DBG_VALUE_LIST {
            self.edit_expression(1, |words| {
                for at in (1..words.len()).rev() {
                    let is_moved = positions.iter().any(|position| words[at].parse() == Ok(position - 2));
                    if words[at - 1] == "DW_OP_LLVM_arg" && is_moved {
                        words.insert(at + 1, "DW_OP_deref".to_owned());
                    }
                }
            });
        } else if self.imm_at(1).is_some() {
            // The register held the variable's address already.
            self.edit_expression(3, |words| words.insert(0, "DW_OP_deref".to_owned()));
        } else if let Some(offset) = self.operands.get_mut(1) {
            *offset = Operand::number(0);
        }
    }

    /// Has a `DBG_VALUE` or `DBG_VALUE_LIST` find its operand at `position` so many bytes into `slot`.
    pub fn describe_in_part_of_slot(&mut self, position: usize, slot: StackRef, offset: u32) {
        self.describe_in_slot(&[position], slot);
        if offset == 0 {
            return;
        }
        let (is_list, offset) = (self.opcode() == Opcode::DBG_VALUE_LIST, offset.to_string());
        self.edit_expression(if is_list { 1 } else { 3 }, |words| {
            let names_it = |&at: &usize| words[at - 2] == "DW_OP_LLVM_arg" && words[at - 1].parse() == Ok(position - 2);
            let places: Vec<_> = if is_list { (2..=words.len()).filter(names_it).collect() } else { vec![0] };
            places
                .into_iter()
                .rev()
                .for_each(|at| _ = words.splice(at..at, ["DW_OP_plus_uconst".to_owned(), offset.clone()]));
        });
    }

    /// The variable that a `DBG_VALUE` or `DBG_VALUE_LIST` is about, and which fragment of it.
    pub fn debug_variable(&self) -> Option<(&str, &str)> {
        let first = [(Opcode::DBG_VALUE, 2), (Opcode::DBG_VALUE_LIST, 0)]
            .into_iter()
            .find(|&(opcode, _)| opcode == self.opcode())?
            .1;
        let text = |index: usize| match self.operands.get(index) {
            Some(Operand::Symbol(symbol)) => Some(&*symbol.text),
            _ => None,
        };
        Some((text(first)?, text(first + 1)?.split_once("DW_OP_LLVM_fragment").map_or("", |(_, fragment)| fragment)))
    }

    fn edit_expression(&mut self, index: usize, change: impl FnOnce(&mut Vec<String>)) {
        let Some(Operand::Symbol(symbol)) = self.operands.get(index) else { return };
        let Some(list) = symbol.text.strip_prefix("!DIExpression(").and_then(|rest| rest.strip_suffix(')')) else {
            return;
        };
        let mut words: Vec<_> =
            list.split(',').map(str::trim).filter(|word| !word.is_empty()).map(str::to_owned).collect();
        change(&mut words);
        let text = format!("!DIExpression({})", words.join(", "));
        self.operands[index] = Operand::Symbol(Arc::new(Symbol { kind: SymbolKind::Metadata, text }));
    }
}
