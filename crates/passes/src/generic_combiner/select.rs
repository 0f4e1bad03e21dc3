//! Selects that give all zeros or all ones on one side, and so are an AND or an OR of the other.
//!
//! A select is poison only if its condition or the arm that it chooses is. An AND is poison if either operand is, so the
//! arm has to be frozen first.

use std::sync::Arc;

use lanescope_machine::Bug;
use lanescope_mir::{GenericType, InstId, IntPredicate, Operand, RegOperand, Shape, Symbol, SymbolKind, VReg};
use lanescope_pass::Progress;

use super::reason::{Combine, Logic};
use super::{Combiner, vreg_at};

/// The select is `logic` of `arm` and a mask: the condition, or the sign of `sign_of` in every bit.
struct Fold {
    result: VReg,
    ty: GenericType,
    condition: VReg,
    sign_of: Option<VReg>,
    /// Whether the mask is to be inverted.
    inverts: bool,
    logic: Logic,
    arm: VReg,
}

impl Combiner<'_, '_> {
    pub(super) fn combine_select(&mut self, id: InstId) -> Progress {
        let Some(Fold { result, ty, condition, sign_of, inverts, logic, arm }) = self.fold(id) else { return Ok(()) };
        let old_sources = self.function[id].uses().filter_map(|source| source.reg.virt()).collect();

        let mut mask = condition;
        if let Some(tested) = sign_of {
            let amount = self.constant(id, result, ty, i64::from(ty.bits) - 1);
            (_, mask) = self.emit(id, "G_ASHR", result, &[tested, amount]);
        }
        if inverts {
            let ones = self.constant(id, result, ty, -1);
            (_, mask) = self.emit(id, "G_XOR", result, &[mask, ones]);
        }
        let needs_freeze = !self.facts.is_guaranteed(arm);
        let omits_freeze = needs_freeze && self.context.machine.replays(Bug::SelectWithoutFreeze);
        let freeze = (needs_freeze && !omits_freeze).then(|| self.emit(id, "G_FREEZE", arm, &[arm]));
        let frozen = freeze.map(|(_, frozen)| frozen);
        let sources = [mask, frozen.unwrap_or(arm)].map(|source| RegOperand::read(source).into());
        let inst = self.build(logic.opcode_name(), result, sources);
        self.function.edit(id, |select| *select = inst.located_at(select));
        self.facts.learn(self.function, id);

        self.context.decide(id, || Combine::SelectBecameLogic { result, condition, sign_of, logic, inverts, arm })?;
        match omits_freeze {
            true => self.context.decide(id, || Combine::FreezeLeftOut { arm })?,
            false => self.context.decide(id, || Combine::ArmFrozen { arm, frozen })?,
        }
        self.sweep(old_sources)?;
        freeze.map_or(Ok(()), |(freeze, _)| self.combine_freeze(freeze))
    }

    fn fold(&self, id: InstId) -> Option<Fold> {
        let (function, facts) = (&*self.function, &self.facts);
        let known = |index| vreg_at(&function[id], index).filter(|&vreg| !facts.of(vreg).is_empty());
        let (result, condition, if_true, if_false) = (known(0)?, known(1)?, known(2)?, known(3)?);
        let ty = function.generic_type(result)?;
        let fits = |vreg: VReg| function[vreg].ty == function[result].ty;
        // From here on, `if_set` is the arm that is chosen where the mask is all ones.
        let (sign_of, if_set, if_clear) = match self.sign_test(condition) {
            _ if !fits(if_true) || !fits(if_false) => return None,
            _ if ty.bits == 1 && fits(condition) => (None, if_true, if_false),
            Some((tested, true)) if ty.shape != Shape::Scalar && fits(tested) => (Some(tested), if_true, if_false),
            Some((tested, false)) if ty.shape != Shape::Scalar && fits(tested) => (Some(tested), if_false, if_true),
            _ => return None,
        };
        let is_mask = |arm: VReg| sign_of.is_none() && arm == condition;
        let (logic, inverts, arm) = if is_mask(if_set) || facts.is_splat(if_set, ty.ones()) {
            (Logic::Or, false, if_clear)
        } else if is_mask(if_clear) || facts.is_splat(if_clear, 0) {
            (Logic::And, false, if_set)
        } else if facts.is_splat(if_clear, ty.ones()) {
            (Logic::Or, true, if_set)
        } else if facts.is_splat(if_set, 0) {
            (Logic::And, true, if_clear)
        } else {
            return None;
        };
        Some(Fold { result, ty, condition, sign_of, inverts, logic, arm })
    }

    /// The register whose sign `condition` tests, and whether it holds where that is negative.
    fn sign_test(&self, condition: VReg) -> Option<(VReg, bool)> {
        let compare = &self.function[self.def(condition, "G_ICMP")?];
        let IntPredicate { holds: [less, equal, greater], .. } =
            compare.operands.get(1)?.int_predicate().filter(|predicate| predicate.is_signed)?;
        let (left, right) = (vreg_at(compare, 2)?, vreg_at(compare, 3)?);
        [(left, right, less, greater), (right, left, greater, less)].into_iter().find_map(
            |(tested, limit, below, above)| {
                // The negative numbers are those below 0, or those up to -1.
                let boundary = if equal == below { self.function.generic_type(limit)?.ones() } else { 0 };
                let is_boundary = self.facts.is_guaranteed(limit) && self.facts.is_splat(limit, boundary);
                (below != above && is_boundary).then_some((tested, below))
            },
        )
    }

    /// A register like `model`, of type `ty`, with `value` in every element.
    fn constant(&mut self, before: InstId, model: VReg, ty: GenericType, value: i64) -> VReg {
        let text = match (ty.bits, value) {
            (1, 0) => "i1 false".to_owned(),
            (1, _) => "i1 true".to_owned(),
            (bits, _) => format!("i{bits} {value}"),
        };
        let scalar = self.new_vreg(model);
        self.function[scalar].ty = Some(format!("s{}", ty.bits).into());
        let operand = Operand::Symbol(Arc::new(Symbol { kind: SymbolKind::Constant, text }));
        self.insert(before, self.build("G_CONSTANT", scalar, [operand]));
        match ty.shape {
            Shape::Scalar => scalar,
            Shape::Vector => self.emit(before, "G_BUILD_VECTOR", model, &vec![scalar; ty.elements]).1,
            Shape::Scalable => self.emit(before, "G_SPLAT_VECTOR", model, &[scalar]).1,
        }
    }
}
