//! What is known of each element of a generic register, from the two analyses that the folds rest on.
//!
//! An instruction *can create* undef or poison in an element if it might give that from operands that are neither.
//! An element is *guaranteed* to be neither if its instruction cannot, and the elements that it reads are guaranteed.

use cranelift_entity::SecondaryMap;
use lanescope_mir::{Function, GenericType, Inst, InstFlags, InstId, Shape, VReg};

use super::vreg_at;

/// Each makes the result poison where its promise is broken.
const PROMISES: InstFlags = InstFlags::NO_SIGNED_WRAP
    .union(InstFlags::NO_UNSIGNED_WRAP)
    .union(InstFlags::EXACT)
    .union(InstFlags::DISJOINT)
    .union(InstFlags::NOT_NEGATIVE)
    .union(InstFlags::SAME_SIGN)
    .union(InstFlags::FINITE);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub is_guaranteed: bool,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Constant(u128),
    Undefined,
    /// Without sign, and unless it is poison.
    AtMost(u128),
}

impl Value {
    fn bound(self) -> u128 {
        match self {
            Self::Constant(bound) | Self::AtMost(bound) => bound,
            Self::Undefined => u128::MAX,
        }
    }
}

const UNDEFINED: Element = Element { is_guaranteed: false, value: Value::Undefined };

#[derive(Default)]
pub struct Facts {
    /// Empty for a register that has not been reached, has several defs, or has no type that we follow.
    elements: SecondaryMap<VReg, Vec<Element>>,
    defs: SecondaryMap<VReg, Option<InstId>>,
}

impl Facts {
    pub fn of(&self, vreg: VReg) -> &[Element] {
        &self.elements[vreg]
    }

    pub fn def(&self, vreg: VReg) -> Option<InstId> {
        self.defs[vreg]
    }

    pub fn is_guaranteed(&self, vreg: VReg) -> bool {
        !self.of(vreg).is_empty() && self.of(vreg).iter().all(|element| element.is_guaranteed)
    }

    /// Whether every element is `value`, or undefined and so free to be taken for it.
    pub fn is_splat(&self, vreg: VReg, value: u128) -> bool {
        let mut defined = self.of(vreg).iter().filter(|element| element.value != Value::Undefined).peekable();
        defined.peek().is_some() && defined.all(|element| element.value == Value::Constant(value))
    }

    /// Works out the results of `id` from what is known of its operands.
    pub fn learn(&mut self, function: &Function, id: InstId) {
        for vreg in function[id].defs().filter_map(|def| def.reg.virt()) {
            let Some(ty) = function.generic_type(vreg) else { continue };
            if function.only_def(vreg) != Some(id) {
                continue;
            }
            let operation = Operation::new(self, function, id);
            let unknown = Element { is_guaranteed: false, value: Value::AtMost(ty.ones()) };
            let element = |index| operation.as_ref().and_then(|operation| operation.element(index)).unwrap_or(unknown);
            self.elements[vreg] = (0..ty.elements).map(element).collect();
            self.defs[vreg] = Some(id);
        }
    }

    /// Whether `id` can create undef or poison in any element. So can every instruction that we do not know.
    pub fn can_create_undef_or_poison(&self, function: &Function, id: InstId) -> bool {
        Operation::new(self, function, id)
            .is_none_or(|operation| (0..operation.ty.elements).any(|index| operation.can_create(index) != Some(false)))
    }
}

/// An instruction with one generic result. Its questions have no answer where its operands have the wrong types.
struct Operation<'a> {
    facts: &'a Facts,
    function: &'a Function,
    inst: &'a Inst,
    opcode: &'a str,
    ty: GenericType,
    mask: Vec<Option<usize>>,
}

impl<'a> Operation<'a> {
    fn new(facts: &'a Facts, function: &'a Function, id: InstId) -> Option<Self> {
        let inst = Some(&function[id]).filter(|inst| inst.defs().count() == 1)?;
        let mask = inst.operands.last()?.shuffle_mask().unwrap_or_default();
        let ty = function.generic_type(vreg_at(inst, 0)?)?;
        Some(Self { facts, function, inst, opcode: function.opcode_name(id), ty, mask })
    }

    fn source(&self, position: usize) -> Option<&'a [Element]> {
        let vreg = vreg_at(self.inst, position)?;
        if self.inst.reg(position).is_undef() {
            return None;
        }
        Some(self.facts.of(vreg)).filter(|elements| !elements.is_empty())
    }

    fn source_type(&self, position: usize) -> Option<GenericType> {
        self.function.generic_type(vreg_at(self.inst, position)?)
    }

    /// The element of a source that lines up with element `index` of the result. A scalar lines up with all.
    fn lined_up(&self, position: usize, index: usize) -> Option<Element> {
        let elements = self.source(position)?;
        elements.get(if elements.len() == 1 { 0 } else { index }).copied()
    }

    fn can_create(&self, index: usize) -> Option<bool> {
        let may_exceed = |position, limit: usize| Some(self.lined_up(position, index)?.value.bound() >= limit as u128);
        let size = |ty: GenericType| ty.bits as usize * ty.elements;
        let by_itself = match self.opcode {
            "G_CONSTANT" | "G_FCONSTANT" | "G_FRAME_INDEX" | "G_GLOBAL_VALUE" | "G_FREEZE" => false,
            "COPY" => vreg_at(self.inst, 1).is_none(),
            "G_BUILD_VECTOR" | "G_SPLAT_VECTOR" | "G_CONCAT_VECTORS" => false,
            "G_BITCAST" => size(self.source_type(1)?) != size(self.ty),
            // On some targets a wide boolean has undefined bits.
            "G_ICMP" => self.ty.bits > 1,
            "G_SELECT" => self.source_type(1)?.bits > 1,
            "G_ADD" | "G_SUB" | "G_MUL" | "G_AND" | "G_OR" | "G_XOR" | "G_ABS" | "G_CTPOP" => false,
            "G_SMIN" | "G_SMAX" | "G_UMIN" | "G_UMAX" | "G_TRUNC" | "G_ZEXT" | "G_SEXT" | "G_SEXT_INREG" => false,
            // Dividing by zero is undefined behaviour, which is worse than poison and no concern of a freeze.
            "G_UDIV" | "G_SDIV" | "G_UREM" | "G_SREM" => false,
            "G_SHL" | "G_LSHR" | "G_ASHR" => may_exceed(2, self.ty.bits as usize)?,
            "G_EXTRACT_VECTOR_ELT" => may_exceed(2, self.fixed_length(1)?)?,
            "G_INSERT_VECTOR_ELT" => may_exceed(3, self.fixed_length(1)?)?,
            "G_SHUFFLE_VECTOR" => self.mask.get(index)?.is_none(),
            _ => true,
        };
        Some(by_itself || self.inst.flags.intersects(PROMISES))
    }

    /// The elements of a scalable vector stand for an unknown number, so they cannot be told apart.
    fn fixed_length(&self, position: usize) -> Option<usize> {
        self.source_type(position).filter(|ty| ty.shape != Shape::Scalable).map(|ty| ty.elements)
    }

    fn element(&self, index: usize) -> Option<Element> {
        let unknown = Value::AtMost(self.ty.ones());
        match self.opcode {
            "G_CONSTANT" => {
                let value = Value::Constant(self.inst.operands.get(1)?.integer()? & self.ty.ones());
                return Some(Element { is_guaranteed: true, value });
            }
            "G_IMPLICIT_DEF" => return Some(UNDEFINED),
            // What was poison may become anything, whatever bound it had.
            "G_FREEZE" => {
                let kept = self.lined_up(1, index).filter(|source| source.is_guaranteed);
                return Some(kept.unwrap_or(Element { is_guaranteed: true, value: unknown }));
            }
            _ => {}
        }
        if let Some(moved) = self.moved(index) {
            return Some(moved);
        }
        let reads_all = matches!(self.opcode, "G_BITCAST" | "G_EXTRACT_VECTOR_ELT");
        let is_sound = |position| match reads_all {
            true => self.source(position).is_some_and(|source| source.iter().all(|element| element.is_guaranteed)),
            false => self.lined_up(position, index).is_some_and(|element| element.is_guaranteed),
        };
        let mut sources = self.inst.indexed_regs().skip(1).map(|(position, _)| position);
        let is_guaranteed = !self.only_moves() && !self.can_create(index)? && sources.all(is_sound);
        Some(Element { is_guaranteed, value: self.computed(index).unwrap_or(unknown) })
    }

    fn only_moves(&self) -> bool {
        matches!(self.opcode, "COPY" | "G_BUILD_VECTOR" | "G_SPLAT_VECTOR" | "G_CONCAT_VECTORS" | "G_SHUFFLE_VECTOR")
    }

    /// The element of a source that becomes element `index` of the result, if it is known which.
    fn moved(&self, index: usize) -> Option<Element> {
        let constant = |position| match self.source(position)?[0].value {
            Value::Constant(value) => usize::try_from(value).ok().filter(|&at| Some(at) < self.fixed_length(1)),
            _ => None,
        };
        let in_a_row = |at: usize| self.fixed_length(1).map(|length| (1 + at / length, at % length));
        let (position, at) = match self.opcode {
            "COPY" if self.source_type(1)? == self.ty => (1, index),
            "G_BUILD_VECTOR" | "G_CONCAT_VECTORS" => in_a_row(index)?,
            "G_SPLAT_VECTOR" => (1, 0),
            "G_SHUFFLE_VECTOR" => match *self.mask.get(index)? {
                Some(at) => in_a_row(at)?,
                None => return Some(UNDEFINED),
            },
            "G_EXTRACT_VECTOR_ELT" => (1, constant(2)?),
            "G_INSERT_VECTOR_ELT" if constant(3)? == index => (2, 0),
            "G_INSERT_VECTOR_ELT" => (1, index),
            _ => return None,
        };
        if self.source_type(position)?.bits != self.ty.bits {
            return None;
        }
        self.source(position)?.get(at).copied()
    }

    /// Just enough arithmetic to know that a shift amount or an index is in range.
    fn computed(&self, index: usize) -> Option<Value> {
        let source = |position| Some(self.lined_up(position, index)?.value);
        let bound = |position| Some(source(position)?.bound().min(self.source_type(position)?.ones()));
        Some(match (self.opcode, source(1)?) {
            ("G_ZEXT" | "G_TRUNC", Value::Constant(value)) if !self.inst.flags.intersects(PROMISES) => {
                Value::Constant(value & self.ty.ones())
            }
            ("G_ZEXT" | "G_TRUNC" | "G_LSHR", _) => Value::AtMost(bound(1)?.min(self.ty.ones())),
            ("G_AND" | "G_UMIN", _) => Value::AtMost(bound(1)?.min(bound(2)?)),
            ("G_UREM", _) => Value::AtMost(bound(2)?.checked_sub(1)?),
            _ => return None,
        })
    }
}
