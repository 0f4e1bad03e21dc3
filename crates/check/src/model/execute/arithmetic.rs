//! Sums in a normal form, so that `(x + 8) + y` equals `y + x + 8` however the instructions divide the work.

use lanescope_machine::semantics::{Arithmetic, Meaning, Sum};
use lanescope_mir::{Inst, InstId, Operand, VReg};
use smallvec::SmallVec;

use super::Execution;
use crate::model::value::wrapped;
use crate::model::{Action, Location, Piece, Read, Role, RunId, Severity, Signature, Source, State, Value};

/// A longer sum keeps its operands as they are, so that a chain of additions takes linear time.
const MAX_TERMS: usize = 6;

/// How many defs from before a stretch are looked through.
const MAX_DEPTH: u32 = 4;

#[derive(Clone, Default)]
pub struct Linear {
    pub terms: SmallVec<[(i64, Read); 2]>,
    /// Stack objects and addresses that the linker fills in.
    symbols: Vec<(i64, Operand)>,
    pub constant: i64,
}

impl Linear {
    /// `read` gives the value of the register operand at a position.
    pub fn new(inst: &Inst, sum: &Sum, mut read: impl FnMut(usize) -> Option<Read>) -> Option<Self> {
        let mut linear = Self { constant: sum.constant, ..Self::default() };
        for &(index, factor) in &sum.terms {
            match &inst.operands[index] {
                Operand::Reg(_) => linear.terms.push((factor, read(index)?)),
                symbol => linear.symbols.push((factor, symbol.clone())),
            }
        }
        Some(linear)
    }

    /// One for each term, in the roles that its place in the sum gives it.
    pub fn reads(&self) -> Vec<Read> {
        let numbered = |(position, (_, read)): (usize, &(i64, Read))| Read {
            role: Role::Operand(position as u16),
            severity: Severity::Fault,
            ..read.clone()
        };
        self.terms.iter().enumerate().map(numbered).collect()
    }
}

impl Execution<'_, '_> {
    /// The first result of `run`, unless it is best left an uninterpreted function of its operands.
    pub(super) fn calculate(&mut self, run: RunId, arithmetic: &Arithmetic, width: u32) -> Option<Value> {
        let id = self.terms.runs[run].inst;
        let read = |index: usize| {
            let reads = &self.terms.runs[run].reads;
            reads.iter().find(|read| read.role.position() == Some(index) && read.value.width() >= width).cloned()
        };
        let number = |number| Some(Value::of(Source::Number(number), width, id));
        let sum = match arithmetic {
            Arithmetic::Masked { source, keep, flip } => return number(read(*source)?.value.number()? & keep ^ flip),
            Arithmetic::Sum(sum) if sum.scalable == 0 && width <= 64 => sum,
            _ => return None,
        };
        let linear = self.simplified(Linear::new(self.version.inst(id), sum, read)?, width);
        match (&*linear.terms, &*linear.symbols, linear.constant) {
            ([], [], constant) => number(constant),
            ([(1, only)], [], 0) => Some(only.value.clone()),
            _ => Some(self.record_sum(id, linear, width)),
        }
    }

    fn record_sum(&mut self, id: InstId, linear: Linear, width: u32) -> Value {
        // The low bits of a sum depend only on the low bits of its terms, so its width is no part of its signature.
        let signature = self.signature_of("sum", &linear, &[linear.constant]);
        let reads = linear.reads().into_iter().map(|read| Read { may_be_wider: true, ..read }).collect();
        let run = self.record(id, signature, reads);
        self.sums.insert(run, linear);
        Value::of(Source::Result(run, Role::Operand(0)), width, id)
    }

    /// Of the operation `name` on the factors and symbols of `linear`, and on `numbers`.
    pub(super) fn signature_of(&self, name: &'static str, linear: &Linear, numbers: &[i64]) -> Signature {
        let factors = linear.terms.iter().map(|&(factor, _)| factor);
        let mut operands: SmallVec<[_; 6]> = numbers.iter().copied().chain(factors).map(Operand::number).collect();
        operands.extend(linear.symbols.iter().flat_map(|(factor, symbol)| [symbol.clone(), Operand::number(*factor)]));
        self.version.decoder.operation(name, &operands, &self.version.objects)
    }

    /// With constants added up, sums among its terms opened, equal terms joined, and the rest in a fixed order.
    pub(super) fn simplified(&self, linear: Linear, width: u32) -> Linear {
        let opened = self.collected(&linear, width, true);
        let is_short = opened.terms.len() + opened.symbols.len() <= MAX_TERMS;
        let mut simple = if is_short { opened } else { self.collected(&linear, width, false) };
        simple.terms.sort_by_cached_key(|(factor, read)| (*factor, self.fingerprint(&read.value)));
        simple
    }

    fn collected(&self, linear: &Linear, width: u32, opens_sums: bool) -> Linear {
        let mut total = Linear::default();
        self.add_scaled(&mut total, linear, 1, width, if opens_sums { MAX_DEPTH } else { 0 });
        total.constant = wrapped(total.constant, width);
        total.terms.retain(|(factor, _)| *factor != 0);
        total
    }

    /// Opens sums among the terms down to `depth` levels.
    fn add_scaled(&self, total: &mut Linear, linear: &Linear, scale: i64, width: u32, depth: u32) {
        total.constant = total.constant.wrapping_add(linear.constant.wrapping_mul(scale));
        total
            .symbols
            .extend(linear.symbols.iter().map(|(factor, symbol)| (factor.wrapping_mul(scale), symbol.clone())));
        for (factor, read) in &linear.terms {
            let factor = factor.wrapping_mul(scale);
            match *read.value.slice(0, width).0 {
                [Piece { source: Source::Result(run, _), offset: 0, .. }]
                    if depth > 0
                        && let Some(inner) = self.sums.get(&run) =>
                {
                    self.add_scaled(total, inner, factor, width, 0);
                }
                [Piece { source: Source::Entry(Location::Virtual(vreg)), offset: 0, .. }]
                    if depth > 0
                        && let Some(inner) = self.earlier_sum(vreg, width, depth) =>
                {
                    self.add_scaled(total, &inner, factor, width, depth - 1);
                }
                _ => total.add(factor, read, width),
            }
        }
    }

    /// What the only def of `vreg` has made of registers that still hold the same at the start of the stretch.
    fn earlier_sum(&self, vreg: VReg, width: u32, depth: u32) -> Option<Linear> {
        let (version, id) = (self.version, self.version.function.only_def(vreg)?);
        let (decoded, inst) = (version.decoded(id), version.inst(id));
        let result = inst.reg_at(0).filter(|result| result.is(vreg) && result.sub.is_whole())?;
        if decoded.memory.is_some() || version.shape(result.reg, result.sub).width < width {
            return None;
        }
        let read = |index: usize| {
            let source = inst.reg(index);
            let is_steady = version.function.properties.is_ssa || self.is_invariant(source.reg.virt()?, depth);
            let shape = version.shape(source.reg, source.sub);
            if !source.reg.is_virt() || source.is_undef() || !is_steady || shape.width < width {
                return None;
            }
            let mut value = Value::default();
            shape.spans.iter().for_each(|&span| value.extend(&State::default().read(span)));
            Some(Read::new(Role::Operand(index as u16), *source, value, Severity::Fault))
        };
        match (&decoded.action, decoded.arithmetic.as_deref()) {
            (&Action::Means(Meaning::Constant(constant)), _) => Some(Linear { constant, ..Linear::default() }),
            (Action::Compute, Some(Arithmetic::Sum(sum))) if sum.scalable == 0 => Linear::new(inst, sum, read),
            _ => None,
        }
    }

    /// Whether `vreg` has one value throughout a call of the function, although that is not in SSA form.
    fn is_invariant(&self, vreg: VReg, depth: u32) -> bool {
        let function = self.version.function;
        function.only_def(vreg).is_some_and(|id| {
            let block = function.block_of(id);
            block == function.blocks()[0] && function[block].predecessors().is_empty()
                || depth > 0 && self.earlier_sum(vreg, 1, depth - 1).is_some()
        })
    }
}

impl Linear {
    fn add(&mut self, factor: i64, read: &Read, width: u32) {
        let value = read.value.slice(0, width);
        // Two undefined values need not be equal, and must not cancel.
        let is_defined = !value.0.iter().any(|piece| matches!(piece.source, Source::Undefined(_)));
        if let Some(number) = value.number() {
            self.constant = self.constant.wrapping_add(number.wrapping_mul(factor));
        } else if let Some((own, _)) = self.terms.iter_mut().find(|(_, own)| is_defined && own.value == value) {
            *own = wrapped(own.wrapping_add(factor), width);
        } else {
            self.terms.push((wrapped(factor, width), Read { value, ..read.clone() }));
        }
    }
}
