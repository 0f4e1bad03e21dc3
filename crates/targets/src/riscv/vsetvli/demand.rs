//! Which parts of the length and type an instruction can tell apart.

use lanescope_machine::Named;
use lanescope_mir::{Function, Inst};

use super::pseudo::{self, Pseudo};

/// From the least demanding to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum WidthDemand {
    #[default]
    None,
    AtLeast,
    AtLeastButBelow64,
    Equal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum GroupDemand {
    #[default]
    None,
    OneRegister,
    Equal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Demand {
    pub length: bool,
    /// Whether the length is zero.
    pub emptiness: bool,
    pub width: WidthDemand,
    pub group: GroupDemand,
    pub ratio: bool,
    pub tail_policy: bool,
    pub mask_policy: bool,
    pub format: bool,
    /// That there is a valid type at all.
    pub validity: bool,
}

impl Demand {
    pub const LENGTH: Self = Self {
        length: true,
        emptiness: true,
        width: WidthDemand::None,
        group: GroupDemand::None,
        ratio: false,
        tail_policy: false,
        mask_policy: false,
        format: false,
        validity: false,
    };
    pub const EVERYTHING: Self = Self {
        width: WidthDemand::Equal,
        group: GroupDemand::Equal,
        ratio: true,
        tail_policy: true,
        mask_policy: true,
        format: true,
        validity: true,
        ..Self::LENGTH
    };
    const TYPE: Self = Self { length: false, emptiness: false, ..Self::EVERYTHING };

    pub fn and(self, other: Self) -> Self {
        Self {
            length: self.length || other.length,
            emptiness: self.emptiness || other.emptiness,
            width: self.width.max(other.width),
            group: self.group.max(other.group),
            ratio: self.ratio || other.ratio,
            tail_policy: self.tail_policy || other.tail_policy,
            mask_policy: self.mask_policy || other.mask_policy,
            format: self.format || other.format,
            validity: self.validity || other.validity,
        }
    }

    pub fn of(function: &Function, inst: &Inst) -> Self {
        let target = &function.target;
        let is_opaque = inst.is_call() || inst.is_inline_asm();
        let reads =
            |name| inst.uses().filter_map(|operand| operand.reg.phys()).any(|reg| &target.register_names[reg] == name);
        let mut demand = if is_opaque || reads("vl") { Self::LENGTH } else { Self::default() };
        match Pseudo::of(target, inst) {
            Some(pseudo) => demand.and(Self::TYPE).of_pseudo(function, inst, pseudo),
            None if pseudo::is_vector_copy(target, inst) => Self { validity: reads("vtype"), ..demand },
            None => {
                if is_opaque || reads("vtype") {
                    demand = demand.and(Self::TYPE);
                }
                Self { format: false, ..demand }
            }
        }
    }

    fn of_pseudo(mut self, function: &Function, inst: &Inst, pseudo: Pseudo) -> Self {
        let target = &function.target;
        let name = target.name_of(inst).trim_start_matches("Pseudo");
        let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        if pseudo.length_operand.is_some_and(|index| inst.reg_at(index).is_none_or(|length| !length.is_undef())) {
            self = self.and(Self::LENGTH);
        }
        let has_result = target.opcode(inst.opcode()).defs > 0;
        self.tail_policy = has_result;
        self.mask_policy = has_result && pseudo.uses_mask_policy();
        self.format = pseudo.depends_on_format();
        if names_its_width(name) || pseudo.works_on_masks(inst) {
            (self.width, self.group) = (WidthDemand::None, GroupDemand::None);
        }

        let keeps_nothing = pseudo::keeps_nothing(inst);
        // A wider element only spills into lanes that hold nothing. A floating-point one must exist, though.
        let wider = if name.starts_with("VFMV") && !target.has_feature("zve64d") {
            WidthDemand::AtLeastButBelow64
        } else {
            WidthDemand::AtLeast
        };
        let makes_one_element = pseudo.length_operand.is_some_and(|index| inst.imm_at(index) == Some(1))
            && keeps_nothing
            && !target.is_tuned_with(function.header.ir.attribute("tune-cpu"), "vl-dependent-latency");
        if is(&["VMV_S_X", "VFMV_S_F"]) {
            (self.group, self.ratio, self.length) = (GroupDemand::None, false, false);
            if keeps_nothing {
                (self.width, self.tail_policy) = (wider, false);
            }
        } else if is(&["VMV_X_S", "VFMV_FPR"]) {
            (self.group, self.ratio, self.tail_policy, self.mask_policy) = (GroupDemand::None, false, false, false);
        } else if is(&["RI_VEXTRACT"]) {
            self.tail_policy = false;
        } else if makes_one_element && is(&["VSLIDEDOWN_V", "VSLIDEUP_V"]) {
            (self.group, self.length, self.tail_policy) = (GroupDemand::OneRegister, false, false);
        } else if makes_one_element && is(&["VMV_V_I", "VMV_V_X", "VFMV_V_F"]) {
            (self.group, self.length, self.tail_policy) = (GroupDemand::OneRegister, false, false);
            (self.width, self.ratio) = (wider, false);
        }
        self
    }
}

/// Whether the opcode is a plain or strided load or store, which needs only the ratio of width to group size.
fn names_its_width(name: &str) -> bool {
    let operation = name.split('_').next().unwrap_or(name);
    matches!(operation.trim_end_matches(|letter: char| letter.is_ascii_digit()), "VLE" | "VLSE" | "VSE" | "VSSE")
}
