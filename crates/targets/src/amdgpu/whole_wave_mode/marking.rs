//! Finds the instructions that must run in every lane: those from which a value flows into a `STRICT_WWM`.

use cranelift_entity::EntitySet;
use lanescope_analysis::{LiveEditor, LiveRange};
use lanescope_mir::{Function, InstId, Reg, RegOperand, VReg};
use lanescope_target::LaneMask;
use rustc_hash::FxHashSet;

use super::{INACTIVE_VALUE, SET_INACTIVE, STRICT_WWM};
use crate::amdgpu::is_exec;

/// The bit of an opcode's target flags for stores and atomics, whose effects would show in lanes that do not run.
const ONLY_ACTIVE_LANES: u64 = 1 << 36;

#[derive(Default)]
pub struct Marks {
    whole_wave: EntitySet<InstId>,
    /// The `V_SET_INACTIVE_B32`s among those. The others are mere copies.
    setters: EntitySet<InstId>,
}

pub fn is_for_active_lanes(function: &Function, id: InstId) -> bool {
    function.target.opcode(function[id].opcode()).target_flags & ONLY_ACTIVE_LANES != 0
}

impl Marks {
    pub fn find(code: &LiveEditor, pseudos: &[InstId]) -> Self {
        let (function, mut marks, mut pending) = (code.function(), Self::default(), Vec::new());
        let sources_of = |id: InstId| function[id].uses().map(move |source| (id, source));
        for &id in pseudos {
            match function.opcode_name(id) {
                STRICT_WWM => pending.extend(sources_of(id)),
                SET_INACTIVE => pending.extend(function[id].reg_at(INACTIVE_VALUE).map(|source| (id, source))),
                _ => {}
            }
        }
        while let Some((reader, source)) = pending.pop() {
            for def in defs_reaching(code, reader, source) {
                if function.opcode_name(def) == SET_INACTIVE {
                    // It takes the active lanes from its first source, so the search ends here.
                    if !function[def].reg_at(INACTIVE_VALUE).is_some_and(RegOperand::is_undef) {
                        marks.setters.insert(def);
                        marks.whole_wave.insert(def);
                    }
                } else if !is_for_active_lanes(function, def) && marks.whole_wave.insert(def) {
                    pending.extend(sources_of(def));
                }
            }
        }
        marks
    }

    pub fn needs_whole_wave(&self, id: InstId) -> bool {
        self.whole_wave.contains(id)
    }

    pub fn sets_inactive_lanes(&self, id: InstId) -> bool {
        self.setters.contains(id)
    }
}

fn defs_reaching(code: &LiveEditor, reader: InstId, source: &RegOperand) -> Vec<InstId> {
    let (function, target) = (code.function(), &code.machine().target);
    match source.reg {
        Reg::Virt(vreg) => trace(code, &code[vreg].main, reader, Some(vreg), function.lanes_of(vreg, source.sub)),
        Reg::Phys(reg) if !is_exec(target, source) => target
            .units(reg)
            .flat_map(|unit| trace(code, code.units().range(unit), reader, None, LaneMask::ALL))
            .collect(),
        _ => Vec::new(),
    }
}

/// Follows `range` back from `reader`, through merges and partial defs of `vreg`, until all of `lanes` are written.
fn trace(code: &LiveEditor, range: &LiveRange, reader: InstId, vreg: Option<VReg>, lanes: LaneMask) -> Vec<InstId> {
    let (function, slots) = (code.function(), code.slots());
    let mut pending = vec![(range.at(slots.of(reader)).incoming, lanes)];
    let (mut seen, mut defs) = (FxHashSet::default(), Vec::new());
    while let Some((value, missing)) = pending.pop() {
        let Some(value) = value.filter(|&value| missing.any() && seen.insert((value, missing))) else { continue };
        let def = range.defs[value];
        let Some(id) = slots.inst_at(def) else {
            let predecessors = function[slots.block_at(def)].predecessors();
            pending.extend(predecessors.iter().map(|&from| (range.value_before(slots.end(from)), missing)));
            continue;
        };
        let lanes_of = |def: &RegOperand| if def.is_undef() { LaneMask::ALL } else { function.target.lanes(def.sub) };
        let written =
            vreg.map_or(LaneMask::ALL, |vreg| function[id].defs().filter(|def| def.is(vreg)).map(lanes_of).collect());
        if written.overlaps(lanes) {
            defs.push(id);
        }
        pending.push((range.at(def).incoming, missing.without(written)));
    }
    defs
}
