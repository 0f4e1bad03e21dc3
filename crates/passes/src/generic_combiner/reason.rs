//! The decisions of `generic-combiner`, and their sentences.

use lanescope_machine::Bug;
use lanescope_mir::{Function, Reg, VReg};
use lanescope_pass::Reason;
use lanescope_pass::words::under;

#[derive(Clone, Debug, PartialEq)]
pub enum Combine {
    /// A select on `condition` became logic on that, or on the sign bits of `sign_of`.
    SelectBecameLogic {
        result: VReg,
        condition: VReg,
        sign_of: Option<VReg>,
        logic: Logic,
        inverts: bool,
        arm: VReg,
    },
    /// The arm of such a select is read through the freeze `frozen`, or needs none.
    ArmFrozen {
        arm: VReg,
        frozen: Option<VReg>,
    },
    /// What `-replay-bug` has left undone.
    FreezeLeftOut {
        arm: VReg,
    },
    FreezeDropped {
        result: VReg,
        source: VReg,
    },
    /// The freeze of the shuffle that now defines `result` went to these of its sources.
    FreezeMoved {
        result: VReg,
        sources: Vec<VReg>,
    },
    /// The mask of the shuffle that defines `source` leaves this element undefined.
    FreezeHeldByMask {
        source: VReg,
        element: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
}

impl Logic {
    pub fn opcode_name(self) -> &'static str {
        match self {
            Self::And => "G_AND",
            Self::Or => "G_OR",
        }
    }
}

impl Reason for Combine {
    fn kind(&self) -> &'static str {
        match self {
            Self::SelectBecameLogic { .. } => "convert",
            Self::ArmFrozen { .. } => "freeze",
            Self::FreezeLeftOut { .. } => "bug",
            Self::FreezeDropped { .. } => "erase",
            Self::FreezeMoved { .. } => "move",
            Self::FreezeHeldByMask { .. } => "refuse",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        let vregs = match *self {
            Self::SelectBecameLogic { result, condition, arm, .. } => vec![result, condition, arm],
            Self::ArmFrozen { arm, frozen } => [arm].into_iter().chain(frozen).collect(),
            Self::FreezeDropped { result, source } => vec![source, result],
            Self::FreezeMoved { result, ref sources } => [&[result], &sources[..]].concat(),
            Self::FreezeHeldByMask { source, .. } | Self::FreezeLeftOut { arm: source } => vec![source],
        };
        vregs.into_iter().map(Reg::from).collect()
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        let name = |vreg: VReg| function.reg_text(vreg);
        match *self {
            Self::SelectBecameLogic { result, condition, sign_of, logic, inverts, arm } => format!(
                "Where the select for {} does not choose {} it gives {}, so it is {} of that and {}{}.",
                name(result),
                name(arm),
                if logic == Logic::And { "all zeros" } else { "all ones" },
                logic.opcode_name(),
                if inverts { "the inverse of " } else { "" },
                sign_of.map_or(name(condition), |tested| format!("the sign of {}, spread by G_ASHR", name(tested)))
            ),
            Self::ArmFrozen { arm, frozen: Some(frozen) } => format!(
                "{} may be undef or poison, which the select hid when it chose the other arm, so it is frozen as {}.",
                name(arm),
                name(frozen)
            ),
            Self::ArmFrozen { arm, frozen: None } => {
                format!("{} cannot be undef or poison, so it needs no freeze.", name(arm))
            }
            Self::FreezeLeftOut { arm } => {
                under(Bug::SelectWithoutFreeze, format!("{} is not frozen, although it may be poison", name(arm)))
            }
            Self::FreezeDropped { result, source } => {
                format!("No element of {} can be undef or poison, so its freeze {} goes.", name(source), name(result))
            }
            Self::FreezeMoved { result, ref sources } => format!(
                "The shuffle for {} takes every element from a source, so its freeze moves up to {}.",
                name(result),
                sources.iter().map(|&source| name(source)).collect::<Vec<_>>().join(" and ")
            ),
            Self::FreezeHeldByMask { source, element } => format!(
                "The freeze of {} stays below its shuffle, whose mask leaves element {element} undefined.",
                name(source)
            ),
        }
    }
}
