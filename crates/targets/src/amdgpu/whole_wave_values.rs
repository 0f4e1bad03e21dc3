//! `si-pre-allocate-wwm-regs`: gives physical registers to the vector values that are computed in whole-wave mode.
//! Matches `SIPreAllocateWWMRegs`.
//!
//! Such an instruction also writes the lanes that do not run, where another value may be waiting for its threads to run
//! again. So it gets a register that nothing else in the function uses.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use lanescope_analysis::{LiveEditor, Segment, Slot};
use lanescope_mir::{Function, InstId, Reg, RegFlags, VReg};
use lanescope_pass::{Context, Form, Halt, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_target::{PhysReg, RegUnit};
use rustc_hash::FxHashMap;

use super::{is_vgpr_class, whole_wave};

pub static PASS: Pass = Pass {
    name: "si-pre-allocate-wwm-regs",
    other_names: &["SIPreAllocateWWMRegsPass", "SI Pre-allocate WWM Registers"],
    summary: "Gives the vector values that are computed in every lane registers that nothing else uses.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::TwoAddress,
    preserves: Preserves::EVERYTHING,
    run,
};

pub fn has_work(function: &Function) -> bool {
    function.all_insts().any(|id| function.opcode_name(id).starts_with("ENTER_STRICT_"))
}

struct Occupancy {
    /// The units that the function named before this pass.
    named: FixedBitSet,
    /// When each unit holds a value: the start of each stay by its end.
    stays: FxHashMap<RegUnit, BTreeMap<Slot, Slot>>,
}

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let mut occupancy = Occupancy { named: whole_wave::named_units(&snapshot.function), stays: FxHashMap::default() };
    snapshot.edit(context.machine, |mut code, _| {
        for (id, vreg) in whole_wave_defs(&code) {
            if code.function().is_unused(vreg) {
                continue;
            }
            let Some(reg) = occupancy.take_first_free(&code, vreg) else {
                let name = code.function().reg_text(vreg);
                return Err(Halt::failed(
                    Some(id),
                    format!("no unused register is left for the whole-wave value {name}"),
                ));
            };
            rewrite(&mut code, vreg, reg);
            context.decide(id, || Preallocated { vreg, reg })?;
        }
        Ok(())
    })
}

/// In an order in which a def comes before those that it dominates.
fn whole_wave_defs(code: &LiveEditor) -> Vec<(InstId, VReg)> {
    let (function, mut defs, mut is_inside) = (code.function(), Vec::new(), false);
    for id in code.dominators().reverse_post_order().iter().flat_map(|&block| function.insts(block)) {
        match function.opcode_name(id) {
            "ENTER_STRICT_WWM" | "ENTER_STRICT_WQM" => is_inside = true,
            "EXIT_STRICT_WWM" | "EXIT_STRICT_WQM" => is_inside = false,
            // The whole-wave round allocates the registers that hold spilled scalars.
            name if is_inside && name != "SI_SPILL_S32_TO_VGPR" => {
                let written = function[id].defs().filter(|def| !def.is_implicit()).filter_map(|def| def.reg.virt());
                let vectors = written.filter(|&vreg| is_vgpr_class(&function.target, function.class(vreg)));
                defs.extend(vectors.map(|vreg| (id, vreg)));
            }
            _ => {}
        }
    }
    defs
}

impl Occupancy {
    fn take_first_free(&mut self, code: &LiveEditor, vreg: VReg) -> Option<PhysReg> {
        let (machine, interval) = (code.machine(), &code[vreg]);
        let target = &machine.target;
        let stays_in = |reg: PhysReg| {
            target.unit_lanes(reg).iter().flat_map(|&(unit, lanes)| {
                let ranges = interval.by_lanes().filter(move |(live, _)| live.overlaps(lanes));
                ranges.flat_map(|(_, range)| &range.segments).map(move |segment| (unit, segment))
            })
        };
        let is_free = |&reg: &PhysReg| {
            target.units(reg).all(|unit| !self.named.contains(unit.index()))
                && code.units().masks_within(&interval.main).all(|(_, mask)| !mask.clobbers(target, reg))
                && stays_in(reg).all(|(unit, segment)| !self.is_taken(unit, segment))
        };
        let reg = machine.allocation_order(code.function().class(vreg)).iter().copied().find(is_free)?;
        for (unit, segment) in stays_in(reg) {
            self.stays.entry(unit).or_default().insert(segment.end, segment.start);
        }
        Some(reg)
    }

    fn is_taken(&self, unit: RegUnit, segment: &Segment) -> bool {
        let next =
            self.stays.get(&unit).and_then(|stays| stays.range(segment.start..).find(|(end, _)| **end > segment.start));
        next.is_some_and(|(_, &start)| start < segment.end)
    }
}

fn rewrite(code: &mut LiveEditor, vreg: VReg, reg: PhysReg) {
    let target = &code.machine().target;
    for id in code.function().mentions(vreg).to_vec() {
        code.edit(id, |inst| {
            for operand in inst.regs_mut().filter(|operand| operand.is(vreg)) {
                let flags = operand.flags - RegFlags::RENAMABLE;
                operand.reg = reg.into();
                operand.make_physical(target);
                // LLVM leaves `undef` on what was a partial def.
                operand.flags = flags;
            }
        });
    }
    code.forget(vreg);
    code.declare(|function| {
        if !function.target_info.registers(whole_wave::RESERVED).contains(&reg) {
            whole_wave::list_in(function, whole_wave::RESERVED, reg);
        }
    });
}

#[derive(Debug)]
struct Preallocated {
    vreg: VReg,
    reg: PhysReg,
}

impl Reason for Preallocated {
    fn kind(&self) -> &'static str {
        "assign"
    }

    fn regs(&self) -> Vec<Reg> {
        vec![self.vreg.into(), self.reg.into()]
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let (vreg, reg) = (function.reg_text(self.vreg), function.reg_text(self.reg));
        format!("{opcode} writes {vreg} in every lane, so that gets {reg}, which is reserved from here on.")
    }
}
