//! Recognises the spills and reloads that the pack records for each class.

use std::sync::Arc;

use lanescope_mir::{Inst, Operand, StackRef, Template, VReg};
use lanescope_target::{Opcode, Target};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub struct SpillCode {
    target: Arc<Target>,
    /// Filled in for each opcode when it is first seen with a spill slot.
    patterns: FxHashMap<Opcode, Vec<Pattern>>,
}

struct Pattern {
    inst: Inst,
    /// The most that it moves, where the class is narrower than its registers.
    bits: Option<u32>,
    slot: SlotSize,
}

/// The least that a slot must have.
#[derive(Clone, Copy, Debug)]
pub struct SlotSize {
    pub bytes: u64,
    /// Whether those are bytes for each `vscale`.
    pub is_scalable: bool,
}

/// An access to the start of a slot.
#[derive(Clone, Debug)]
pub struct WholeAccess {
    /// The operands that are loaded or stored, from the lowest address up.
    pub registers: SmallVec<[usize; 2]>,
    pub bits: Option<u32>,
    pub slot: SlotSize,
}

impl SpillCode {
    pub fn new(target: Arc<Target>) -> Self {
        Self { target, patterns: FxHashMap::default() }
    }

    pub fn recognise(&mut self, inst: &Inst) -> Option<WholeAccess> {
        let patterns = self.patterns.entry(inst.opcode()).or_insert_with(|| patterns_with(&self.target, inst.opcode()));
        let count = inst.explicit_operand_count();
        let fits = |pattern: &&Pattern| {
            let agrees = |(model, operand): (&Operand, &Operand)| match model {
                Operand::Reg(model) => operand.reg().is_some_and(|operand| operand.is_def() == model.is_def()),
                Operand::Stack(_) => operand.stack().is_some(),
                _ => model.imm() == operand.imm(),
            };
            pattern.inst.explicit_operand_count() == count
                && pattern.inst.operands.iter().zip(&inst.operands[..count]).all(agrees)
        };
        let pattern = patterns.iter().find(fits)?;
        let slot = patterns.iter().filter(fits).map(|pattern| pattern.slot).min_by_key(|slot| slot.bytes)?;
        let moved = pattern.inst.indexed_regs().filter(|(index, operand)| *index < count && operand.reg.is_virt());
        Some(WholeAccess { registers: moved.map(|(index, _)| index).collect(), bits: pattern.bits, slot })
    }
}

fn patterns_with(target: &Arc<Target>, opcode: Opcode) -> Vec<Pattern> {
    let (name, mut seen, mut patterns) = (&target.opcode_names[opcode], Vec::new(), Vec::new());
    for (class, realigns) in target.all_classes().flat_map(|class| [(class, false), (class, true)]) {
        let Some(recipe) = target.spill_recipe(class, realigns) else { continue };
        for text in [&recipe.load, &recipe.store] {
            if !text.split(' ').any(|word| word == name) || seen.contains(&(text, recipe.size)) {
                continue;
            }
            seen.push((text, recipe.size));
            let code = Template::parse(text, target.clone())
                .map(|code| code.instantiate(VReg::from_u32(0), StackRef { fixed: false, id: 0 }));
            // A scalable register and its slot grow together.
            let is_scalable = recipe.stack_id.starts_with("scalable");
            let is_fixed = !is_scalable && u64::from(target.bits(class)) <= recipe.size * 8;
            let is_plain = target.members(class).iter().next().is_some_and(|member| target.sub_regs(member).is_empty());
            if let Ok([inst]) = code.as_deref() {
                patterns.push(Pattern {
                    inst: inst.clone(),
                    bits: (is_fixed && is_plain).then_some(recipe.size as u32 * 8),
                    slot: SlotSize { bytes: recipe.size, is_scalable },
                });
            }
        }
    }
    // Several classes may share an opcode, and it moves as much as the widest needs.
    patterns.sort_by_key(|pattern| std::cmp::Reverse(pattern.bits.unwrap_or(u32::MAX)));
    patterns
}
