//! The registers that one function may be given, and in which order. Matches `RegisterClassInfo`.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use lanescope_mir::{Function, IrFunction};
use lanescope_target::{Class, PhysReg, RegUnit};

use crate::{FrameNeeds, Hooks, Machine};

pub(crate) struct Registers {
    pub reserved: FixedBitSet,
    callee_saved: Vec<PhysReg>,
    callee_saved_units: FixedBitSet,
    alternative_orders: Vec<&'static str>,
    ordered_as_unsaved: Option<Class>,
    orders: Vec<OnceLock<Vec<PhysReg>>>,
    /// By unit, once it has been asked.
    reserved_units: Vec<OnceLock<bool>>,
}

impl Registers {
    pub fn new(frame: FrameNeeds, hooks: &dyn Hooks) -> Self {
        let target = frame.target();
        let mut reserved = target.always_reserved();
        if hooks.reserves_frame_pointer(frame) {
            reserved.extend(target.frame_pointer_registers().iter().map(|reg| reg.index()));
        }
        if hooks.reserves_base_pointer(frame) {
            reserved.extend(target.base_pointer_registers().iter().map(|reg| reg.index()));
        }
        hooks.adjust_reserved(frame, &mut reserved);

        let callee_saved = frame.function.callee_saved.clone().unwrap_or_else(|| {
            let mut saved = target.callee_saved(|convention| follows(frame.ir(), convention)).to_vec();
            hooks.adjust_callee_saved(frame, &mut saved);
            saved
        });
        Self {
            reserved,
            callee_saved_units: callee_saved.iter().flat_map(|&reg| target.units(reg)).map(usize::from).collect(),
            callee_saved,
            alternative_orders: hooks.alternative_orders(frame),
            ordered_as_unsaved: hooks.class_ordered_as_unsaved(frame),
            orders: target.all_classes().map(|_| OnceLock::new()).collect(),
            reserved_units: vec![OnceLock::new(); target.unit_count()],
        }
    }
}

/// A pack names a convention by a keyword, by a string attribute in its quotes, or by the attribute of a parameter.
fn follows(ir: &IrFunction, convention: &str) -> bool {
    let Some(quoted) = convention.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return ir.has_keyword(convention) || ir.has_parameter_with(convention);
    };
    match quoted.split_once("\"=\"") {
        Some((name, value)) => ir.attribute(name) == Some(value),
        None => ir.attribute(quoted).is_some(),
    }
}

impl Machine {
    pub fn is_reserved(&self, reg: PhysReg) -> bool {
        self.registers.reserved.contains(reg.index())
    }

    /// Whether no register that holds `unit` can be allocated.
    pub fn is_reserved_unit(&self, unit: RegUnit) -> bool {
        *self.registers.reserved_units[unit.index()].get_or_init(|| {
            // The root of an artificial unit is always reserved, and there are too many to list the holders of each.
            self.target.unit_roots(unit).iter().any(|&root| self.is_reserved(root))
                && self.target.smallest_real_holder(unit).is_none_or(|reg| self.is_reserved(reg))
                && self.target.holders_of(unit).iter().all(|&reg| self.is_reserved(reg))
        })
    }

    /// The registers that may be read without having been written, by number.
    pub fn always_live(&self, function: &Function) -> FixedBitSet {
        let mut live = self.registers.reserved.clone();
        crate::reserve_with_aliases(&self.target, self.hooks.reserved_by_passes(function).iter().copied(), &mut live);
        // Once the saves are placed, a callee-saved register that the function leaves alone holds the caller's value.
        if function.frame.info.is_callee_saved_info_valid {
            let parts = |&reg: &PhysReg| self.target.sub_regs(reg).iter().map(|&(_, part)| part).chain([reg]);
            live.extend(self.callee_saved().iter().flat_map(parts).map(PhysReg::index));
        }
        live
    }

    /// The registers that the function must restore.
    pub fn callee_saved(&self) -> &[PhysReg] {
        &self.registers.callee_saved
    }

    /// Whether using `reg` costs a save and a restore.
    pub fn is_callee_saved(&self, reg: PhysReg) -> bool {
        self.target.units(reg).any(|unit| self.registers.callee_saved_units.contains(unit.index()))
    }

    /// Whether `reg` is on the list of registers that the function saves, or is part of one that is.
    pub fn survives_own_calls(&self, reg: PhysReg) -> bool {
        self.target.units(reg).all(|unit| self.registers.callee_saved_units.contains(unit.index()))
    }

    /// The target's own order for this function, reserved registers included.
    pub fn raw_allocation_order(&self, class: Class) -> &[PhysReg] {
        let mut alternatives = self.registers.alternative_orders.iter();
        let alternative = alternatives.find_map(|name| self.target.alternative_order(name, class));
        alternative.unwrap_or_else(|| self.target.raw_allocation_order(class))
    }

    /// The registers that a value of `class` may be given, those that are free to use first.
    pub fn allocation_order(&self, class: Class) -> &[PhysReg] {
        self.registers.orders[class.index()].get_or_init(|| {
            let raw = self.raw_allocation_order(class).iter().copied();
            let mut order: Vec<_> = raw.filter(|&reg| !self.is_reserved(reg)).collect();
            let keeps_place =
                |reg| self.registers.ordered_as_unsaved.is_some_and(|class| self.target.members(class).contains(reg));
            order.sort_by_key(|&reg| self.is_callee_saved(reg) && !keeps_place(reg));
            order.truncate(self.options.stress.filter(|&limit| limit > 0).unwrap_or(usize::MAX));
            order
        })
    }

    /// Whether `class` has fewer registers than a value of it could use if its instructions allowed.
    pub fn is_constrained(&self, class: Class) -> bool {
        self.allocation_order(self.target.largest_legal_super_class(class)).len() > self.allocation_order(class).len()
    }
}
