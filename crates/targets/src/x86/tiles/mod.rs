//! AMX's tiles. A physical tile has one shape, so many rows of so many bytes, for as long as a configuration is loaded.
//! So only values of one shape can share it, and the configuration can be written only once the tiles are allocated.

pub mod config;
pub mod spilling;

use lanescope_machine::Hints;
use lanescope_mir::{Function, Inst, Operand, StackRef, VReg};
use lanescope_target::{OpcodeFlags, PhysReg};
use rustc_hash::FxHashSet;

/// The registers that hold the number of rows, and the bytes in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Shape([VReg; 2]);

pub fn is_tile(function: &Function, vreg: VReg) -> bool {
    function[vreg].class().is_some_and(|class| function.target.class_names[class].starts_with("tile"))
}

pub fn used_tiles(function: &Function) -> impl Iterator<Item = VReg> {
    function.vregs().filter(|&vreg| is_tile(function, vreg) && !function.is_unused(vreg))
}

/// Allows `vreg` only the tiles that are unused or have its shape. Matches `X86RegisterInfo::getRegAllocationHints`.
pub fn restrict_to_shape(function: &Function, vreg: VReg, hints: &mut Hints) {
    let Some(shape) = Shape::of(function, vreg) else { return };
    let register_of = hints.register_of;
    let suits = |reg: PhysReg| {
        let tenant = used_tiles(function).find(|&other| other != vreg && register_of(other.into()) == Some(reg));
        tenant.is_none_or(|other| Shape::of(function, other).is_some_and(|other| shape.equals(function, other)))
    };
    hints.regs.retain(|reg| suits(*reg));
    hints.add_in_order(suits);
    hints.are_forced = true;
}

impl Shape {
    /// That of the instruction which computes the value, however it has been copied or spilled since.
    fn of(function: &Function, tile: VReg) -> Option<Self> {
        let (mut pending, mut seen) = (vec![tile], FxHashSet::default());
        while let Some(vreg) = pending.pop() {
            if !seen.insert(vreg) {
                continue;
            }
            for (id, _) in
                function.operands_in_order(vreg).into_iter().filter(|&(id, at)| function[id].reg(at).is_def())
            {
                let (inst, name) = (&function[id], function.opcode_name(id));
                if name.starts_with("PT") && name.ends_with('V') {
                    return Some(Self([inst.reg_at(1)?.reg.virt()?, inst.reg_at(2)?.reg.virt()?]));
                } else if inst.is_copy() {
                    pending.extend(inst.reg(1).reg.virt());
                } else if let Some(slot) = slot_of(inst) {
                    let stores =
                        function.all_insts().map(|id| &function[id]).filter(|store| slot_of(store) == Some(slot));
                    let stored = stores.flat_map(Inst::uses).filter_map(|source| source.reg.virt());
                    pending.extend(stored.filter(|&source| is_tile(function, source)));
                }
            }
        }
        None
    }

    fn equals(self, function: &Function, other: Self) -> bool {
        let constants = |shape: Self| constant_in(function, shape.0[0]).zip(constant_in(function, shape.0[1]));
        self == other || constants(self).is_some_and(|own| Some(own) == constants(other))
    }
}

fn slot_of(inst: &Inst) -> Option<StackRef> {
    inst.operands.iter().find_map(Operand::stack)
}

/// The value that every def of `vreg` gives it.
fn constant_in(function: &Function, vreg: VReg) -> Option<i64> {
    let mut values = function.defs_of(vreg).map(|(id, ..)| match function.opcode_name(id) {
        "MOV32r0" => Some(0),
        _ if function[id].has(OpcodeFlags::MOVE_IMMEDIATE) => function[id].imm_at(1),
        _ => None,
    });
    let first = values.next()??;
    values.all(|value| value == Some(first)).then_some(first)
}
