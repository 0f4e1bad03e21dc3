//! Pairs the instructions of two versions of a function that share no ids.

use std::hash::{BuildHasher, Hash};

use imara_diff::{Algorithm, Diff, InternedInput, Interner};
use lanescope_mir::{BlockId, Function, InstId, Operand, Reg};
use rustc_hash::FxBuildHasher;

/// Each pair has the earlier function's first. They are in the order of the code in both.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pairing {
    pub blocks: Vec<(BlockId, BlockId)>,
    pub insts: Vec<(InstId, InstId)>,
}

/// The positions of the keys in a long common subsequence.
pub fn common_subsequence<Key: Hash + Eq>(before: &[Key], after: &[Key]) -> Vec<(usize, usize)> {
    let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(before.len()) };
    input.update_before(before.iter());
    input.update_after(after.iter());
    let diff = Diff::compute(Algorithm::Myers, &input);
    let kept = (0..before.len()).filter(|&position| !diff.is_removed(position as u32));
    kept.zip((0..after.len()).filter(|&position| !diff.is_added(position as u32))).collect()
}

#[derive(Clone, Copy)]
enum Line {
    Label(BlockId),
    Inst(InstId),
}

/// What two lines must have in common, from the most to the least.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Likeness {
    Registers,
    Immediates,
    Opcode,
}

/// Instructions that differ only in their registers are paired, and failing that those that share an opcode.
pub fn pair_instructions(before: &Function, after: &Function) -> Pairing {
    let lines = |function: &Function| -> Vec<Line> {
        let block = |&block| [Line::Label(block)].into_iter().chain(function.insts(block).map(Line::Inst));
        function.blocks().iter().flat_map(block).collect()
    };
    let (old, new) = (lines(before), lines(after));
    // Where most registers were renamed, the few that were not would pair the wrong lines.
    let keeps_names = |pairs: &[(usize, usize)]| 2 * pairs.len() > old.len().min(new.len());
    let mut pairs = Vec::new();
    for likeness in [Likeness::Registers, Likeness::Immediates, Likeness::Opcode] {
        let keys =
            |function, lines: &[Line]| lines.iter().map(|&line| key(function, line, likeness)).collect::<Vec<_>>();
        let (mut refined, mut start) = (Vec::new(), (0, 0));
        for end in pairs.into_iter().chain([(old.len(), new.len())]) {
            if start.0 < end.0 && start.1 < end.1 {
                let found = common_subsequence(&keys(before, &old[start.0..end.0]), &keys(after, &new[start.1..end.1]));
                refined.extend(found.into_iter().map(|(a, b)| (start.0 + a, start.1 + b)));
            }
            refined.push(end);
            start = (end.0 + 1, end.1 + 1);
        }
        refined.pop();
        pairs = if likeness == Likeness::Registers && !keeps_names(&refined) { Vec::new() } else { refined };
    }
    let mut pairing = Pairing::default();
    for (a, b) in pairs {
        match (old[a], new[b]) {
            (Line::Label(a), Line::Label(b)) => pairing.blocks.push((a, b)),
            (Line::Inst(a), Line::Inst(b)) => pairing.insts.push((a, b)),
            _ => {}
        }
    }
    pairing
}

fn key(function: &Function, line: Line, likeness: Likeness) -> u64 {
    let hash = FxBuildHasher;
    let id = match line {
        Line::Label(block) => {
            return hash.hash_one(("label", (likeness < Likeness::Opcode).then_some(function[block].number)));
        }
        Line::Inst(id) => id,
    };
    let inst = &function[id];
    let count = if likeness < Likeness::Opcode { inst.explicit_operand_count() } else { 0 };
    inst.operands[..count].iter().fold(hash.hash_one(inst.opcode()), |key, operand| match operand.plain() {
        Operand::Reg(operand) if likeness == Likeness::Registers => match operand.reg {
            Reg::Virt(vreg) => hash.hash_one((key, &function[vreg].name, operand.sub)),
            other => hash.hash_one((key, other)),
        },
        Operand::Imm(number) => hash.hash_one((key, number)),
        Operand::Symbol(symbol) => hash.hash_one((key, &symbol.text)),
        _ => key,
    })
}
