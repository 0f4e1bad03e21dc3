//! Moving a variable's location from a register to a stack slot.

use std::sync::Arc;

use lanescope_target::Opcode;

use crate::{Inst, Operand, StackRef, Symbol, SymbolKind};

impl Inst {
    /// Has a `DBG_VALUE` or `DBG_VALUE_LIST` find in `slot` what its operands at `positions` held.
    /// Matches `updateDbgValueForSpill`.
    pub fn describe_in_slot(&mut self, positions: &[usize], slot: StackRef) {
        positions.iter().for_each(|&position| self.operands[position] = Operand::Stack(slot));
        if self.opcode() == Opcode::DBG_VALUE_LIST {
            self.edit_expression(1, |words| {
                for at in (1..words.len()).rev() {
                    let is_moved = words[at].parse().is_ok_and(|argument: usize| positions.contains(&(argument + 2)));
                    if words[at - 1] == "DW_OP_LLVM_arg" && is_moved {
                        words.insert(at + 1, "DW_OP_deref");
                    }
                }
            });
        } else if self.imm_at(1).is_some() {
            // The register held the variable's address already.
            self.edit_expression(3, |words| words.insert(0, "DW_OP_deref"));
        } else if let Some(offset) = self.operands.get_mut(1) {
            *offset = Operand::number(0);
        }
    }

    fn edit_expression(&mut self, index: usize, change: impl FnOnce(&mut Vec<&str>)) {
        let Some(Operand::Symbol(symbol)) = self.operands.get(index) else { return };
        let Some(list) = symbol.text.strip_prefix("!DIExpression(").and_then(|rest| rest.strip_suffix(')')) else {
            return;
        };
        let mut words: Vec<_> = list.split(',').map(str::trim).filter(|word| !word.is_empty()).collect();
        change(&mut words);
        let text = format!("!DIExpression({})", words.join(", "));
        self.operands[index] = Operand::Symbol(Arc::new(Symbol { kind: SymbolKind::Metadata, text }));
    }
}
