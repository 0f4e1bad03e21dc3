//! What is known of `$vl` and `$vtype` at one point.

use lanescope_machine::Named;
use lanescope_mir::{Function, Inst, InstId, Reg, VReg};

use super::demand::{Demand, GroupDemand, WidthDemand};
use super::lengths::Origin;
use super::pseudo::{self, Pseudo};
use crate::code::Code;

/// The length that is asked for, which the machine cuts down to what a register group holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Constant(i64),
    Maximum,
    /// The origin is unknown without intervals.
    Register(VReg, Option<Origin>),
}

/// The fields of `$vtype`. Widths and group sizes are logarithms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorType {
    pub width: i8,
    pub group: i8,
    pub tail_agnostic: bool,
    pub mask_agnostic: bool,
    pub alternative_format: bool,
}

impl VectorType {
    pub fn decode(bits: i64) -> Self {
        Self {
            width: (bits >> 3 & 7) as i8 + 3,
            group: (bits as i8) << 5 >> 5,
            tail_agnostic: bits & 0x40 != 0,
            mask_agnostic: bits & 0x80 != 0,
            alternative_format: bits & 0x100 != 0,
        }
    }

    pub fn encode(self) -> i64 {
        let flags = [self.tail_agnostic, self.mask_agnostic, self.alternative_format].map(i64::from);
        i64::from(self.group & 7) | i64::from(self.width - 3) << 3 | flags[0] << 6 | flags[1] << 7 | flags[2] << 8
    }

    /// Types with one ratio of width to group size hold equally many elements.
    pub fn ratio(self) -> i8 {
        self.width - self.group
    }

    /// Whether an instruction that wants `wanted` cannot tell it from this type.
    pub fn serves(self, wanted: Self, demand: Demand) -> bool {
        let width = match demand.width {
            WidthDemand::None => true,
            WidthDemand::AtLeast => self.width >= wanted.width,
            WidthDemand::AtLeastButBelow64 => (wanted.width..6).contains(&self.width),
            WidthDemand::Equal => self.width == wanted.width,
        };
        let group = match demand.group {
            GroupDemand::None => true,
            GroupDemand::OneRegister => self.group <= 0,
            GroupDemand::Equal => self.group == wanted.group,
        };
        width
            && group
            && (!demand.ratio || self.ratio() == wanted.ratio())
            && (!demand.tail_policy || self.tail_agnostic == wanted.tail_agnostic)
            && (!demand.mask_policy || self.mask_agnostic == wanted.mask_agnostic)
            && (!demand.format || self.alternative_format == wanted.alternative_format)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Config {
    pub length: Length,
    pub ty: VectorType,
    /// Paths with different types meet here, and only their ratio is known.
    pub is_ratio_only: bool,
}

impl PartialEq for Config {
    fn eq(&self, other: &Self) -> bool {
        let same_type = if self.is_ratio_only { self.ty.ratio() == other.ty.ratio() } else { self.ty == other.ty };
        self.length == other.length && self.is_ratio_only == other.is_ratio_only && same_type
    }
}

impl Config {
    /// What a `vsetvli` sets. Nothing for one that keeps the length.
    pub fn set_by(code: &Code, id: InstId) -> Option<Self> {
        let function = code.function();
        let inst = &function[id];
        let length = match function.opcode_name(id) {
            "PseudoVSETVLIX0" => Length::Maximum,
            "PseudoVSETVLI" | "PseudoVSETIVLI" => Length::at(code, id, 1)?,
            _ => return None,
        };
        Some(Self::forwarded(code, length, VectorType::decode(inst.imm_at(2)?)))
    }

    /// What a vector instruction asks for.
    pub fn wanted_by(code: &Code, id: InstId, pseudo: Pseudo) -> Self {
        let function = code.function();
        let ty = pseudo.vector_type(&function[id]);
        let length = match pseudo.length_operand.and_then(|index| Length::at(code, id, index)) {
            Some(Length::Constant(pseudo::MAXIMUM_LENGTH)) => {
                match exact_register_bits(function).map(|bits| bits >> ty.ratio()) {
                    Some(elements @ ..32) => Length::Constant(elements),
                    _ => Length::Maximum,
                }
            }
            Some(length) => length,
            None => Length::Constant(1),
        };
        Self::forwarded(code, length, ty)
    }

    /// A length that a `vsetvli` has granted is as good as the one that it was asked for, if the ratio is the same.
    fn forwarded(code: &Code, length: Length, ty: VectorType) -> Self {
        let granted = length.granted_by(code).filter(|earlier| earlier.ty.ratio() == ty.ratio());
        Self { length: granted.map_or(length, |earlier| earlier.length), ty, is_ratio_only: false }
    }

    pub fn has_same_length(&self, other: &Self) -> bool {
        self.length == other.length
            && !matches!(self.length, Length::Register(_, None))
            && self.ty.ratio() == other.ty.ratio()
    }

    /// Whether both lengths are zero or neither is.
    pub fn is_equally_empty(&self, other: &Self, function: &Function) -> bool {
        let is_same = self.length == other.length && !matches!(self.length, Length::Register(_, None));
        is_same || (self.length.is_positive(function) && other.length.is_positive(function))
    }

    pub fn serves(&self, wanted: &Self, demand: Demand, function: &Function) -> bool {
        !self.is_ratio_only
            && !wanted.is_ratio_only
            && (!demand.length || self.has_same_length(wanted))
            && (!demand.emptiness || self.is_equally_empty(wanted, function))
            && self.ty.serves(wanted.ty, demand)
    }
}

impl Length {
    fn at(code: &Code, id: InstId, index: usize) -> Option<Self> {
        let inst = &code.function()[id];
        match inst.reg_at(index) {
            None => inst.imm_at(index).map(Self::Constant),
            Some(operand) if operand.is_undef() => Some(Self::Constant(1)),
            Some(operand) => operand.reg.virt().map(|vreg| Self::Register(vreg, code.origin_at(vreg, id))),
        }
    }

    /// The configuration of the `vsetvli` whose result this is.
    pub fn granted_by(self, code: &Code) -> Option<Config> {
        let Self::Register(_, Some(Origin::Inst(def))) = self else { return None };
        Config::set_by(code, def)
    }

    fn is_positive(self, function: &Function) -> bool {
        let is_nonzero_constant = |inst: &Inst| {
            let zero = Reg::Phys(function.target.reg_named("x0"));
            function.target.name_of(inst) == "ADDI"
                && inst.reg_at(1).is_some_and(|base| base.reg == zero)
                && inst.imm_at(2).is_some_and(|value| value != 0)
        };
        match self {
            Self::Constant(length) => length > 0,
            Self::Maximum => true,
            Self::Register(_, Some(Origin::Inst(def))) => is_nonzero_constant(&function[def]),
            Self::Register(..) => false,
        }
    }
}

/// The size of a vector register, if `vscale_range` fixes it.
fn exact_register_bits(function: &Function) -> Option<i64> {
    let scale = function.header.ir.fixed_vscale()?;
    Some(i64::try_from(scale).ok()?.min(1024) * 64)
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    /// No path has been followed to here yet.
    #[default]
    Unreached,
    Known(Config),
    Unknown,
}

impl State {
    pub fn known(self) -> Option<Config> {
        if let Self::Known(config) = self { Some(config) } else { None }
    }

    /// What holds after either.
    pub fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unreached, only) | (only, Self::Unreached) => only,
            (Self::Known(a), Self::Known(b)) if a == b => self,
            (Self::Known(a), Self::Known(b)) if a.has_same_length(&b) => {
                Self::Known(Config { is_ratio_only: true, ..a })
            }
            _ => Self::Unknown,
        }
    }
}
