//! Tells `DBG_INSTR_REF`s where the results of an instruction are once it has a memory operand.

use lanescope_analysis::LiveEditor;
use lanescope_mir::{Annotation, Function, Inst, InstId, Substitution};
use lanescope_target::SubReg;

const KEYWORD: &str = "debug-instr-number";
/// Stands for the memory operand in place of an operand's position.
const IN_MEMORY: u32 = 1_000_000;

#[derive(Default)]
pub(crate) struct DebugNumbers {
    highest: Option<u32>,
}

fn number_of(inst: &Inst) -> Option<u32> {
    inst.annotations.iter().find(|note| note.keyword == KEYWORD)?.value.parse().ok()
}

fn highest_in(function: &Function) -> u32 {
    let on_instructions = function.blocks().iter().flat_map(|&block| function.insts(block)).filter_map(|id| {
        let inst = &function[id];
        if inst.opcode() == lanescope_target::Opcode::DBG_PHI {
            inst.imm_at(1).map(|number| number as u32)
        } else {
            number_of(inst)
        }
    });
    on_instructions.chain(function.substitutions.iter().flat_map(|moved| [moved.from.0, moved.to.0])).max().unwrap_or(0)
}

impl DebugNumbers {
    /// `folded` has taken the place of `original`, whose operands at `positions` are now in memory.
    pub fn substitute(&mut self, code: &mut LiveEditor, original: &Inst, positions: &[usize], folded: InstId) {
        let Some(old) = number_of(original) else { return };
        let is_def = |&index: &usize| original.reg_at(index).is_some_and(|operand| operand.is_def());
        let moves: Vec<_> = match *positions {
            [0] if is_def(&0) => vec![(0, IN_MEMORY)],
            [0, 1] if is_def(&0) && original.reg(1).tied.is_some() => vec![(0, IN_MEMORY)],
            _ => (0..positions[0]).filter(is_def).map(|index| (index as u32, index as u32)).collect(),
        };
        if moves.is_empty() {
            return;
        }
        let new = self.highest.unwrap_or_else(|| highest_in(code.function()).max(old)) + 1;
        self.highest = Some(new);
        let moves =
            moves.into_iter().map(|(from, to)| Substitution { from: (old, from), to: (new, to), sub: SubReg::WHOLE });
        code.declare(|function| {
            function.substitutions.extend(moves);
            function.edit(folded, |inst| {
                inst.annotations.retain(|note| note.keyword != KEYWORD);
                // It is printed before the location.
                let position = inst.annotations.iter().take_while(|note| note.keyword != "debug-location").count();
                inst.annotations.insert(position, Annotation { keyword: KEYWORD, value: new.to_string().into() });
            });
        });
    }
}
