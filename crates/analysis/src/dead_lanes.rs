//! Which lanes of each SSA register are ever used, and which are ever defined: LLVM's `DeadLaneDetector`.
//!
//! Real instructions use and define lanes. Instructions that only move lanes about pass them on: definedness flows
//! forwards through them and use flows backwards, until nothing changes.
//!
//! ```text
//! %2 = REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub1
//! STORE %2.sub0                       ; so no lane of %1 is used
//! ```

use cranelift_entity::SecondaryMap;
use lanescope_mir::{Function, Inst, InstId, Reg, VReg};
use lanescope_target::{LaneMask, Opcode, SubReg};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LaneUse {
    pub used: LaneMask,
    pub defined: LaneMask,
}

pub struct LaneFlow {
    lanes: SecondaryMap<VReg, LaneUse>,
}

/// A source of an instruction that only moves lanes, and where its lanes go in the result.
#[derive(Clone, Copy)]
struct Move {
    result: VReg,
    source: Reg,
    source_part: SubReg,
    route: Route,
}

#[derive(Clone, Copy)]
enum Route {
    Whole,
    /// The source becomes this part of the result.
    Into(SubReg),
    /// The result is this part of the source.
    OutOf(SubReg),
    /// The source gives all but this part.
    Around(SubReg),
}

fn only_moves_lanes(inst: &Inst) -> bool {
    matches!(
        inst.opcode(),
        Opcode::COPY | Opcode::PHI | Opcode::INSERT_SUBREG | Opcode::REG_SEQUENCE | Opcode::EXTRACT_SUBREG
    )
}

impl Move {
    fn of(function: &Function, id: InstId, index: usize) -> Option<Self> {
        let inst = Some(&function[id]).filter(|inst| only_moves_lanes(inst))?;
        let source =
            inst.reg_at(index).filter(|source| source.is_use() && source.reads() && source.reg != Reg::None)?;
        let route = match (inst.opcode(), index) {
            _ if source.is_implicit() => Route::Whole,
            (Opcode::REG_SEQUENCE, _) | (Opcode::INSERT_SUBREG, 2) => Route::Into(inst.sub_reg_index(index + 1)),
            (Opcode::INSERT_SUBREG, _) => Route::Around(inst.sub_reg_index(3)),
            (Opcode::EXTRACT_SUBREG, _) => Route::OutOf(inst.sub_reg_index(2)),
            _ => Route::Whole,
        };
        Some(Self { result: inst.reg(0).reg.virt()?, source: source.reg, source_part: source.sub, route })
    }

    /// The source, provided that its lanes mean the same as those of the result. They do not between, say, an
    /// integer pair and a floating-point register.
    fn related_source(self, function: &Function) -> Option<VReg> {
        let (target, source) = (&function.target, self.source.virt()?);
        let (from, to) = (function.class(source), function.class(self.result));
        let (from_part, to_part) = match self.route {
            Route::Into(part) => (self.source_part, part),
            Route::OutOf(part) => (target.compose(part, self.source_part), SubReg::WHOLE),
            Route::Whole | Route::Around(_) => (self.source_part, SubReg::WHOLE),
        };
        (from == to || target.shared_class(from, from_part, to, to_part).is_some()).then_some(source)
    }

    /// The lanes of the result that get a value, given the defined lanes of the source operand.
    fn forwards(self, function: &Function, defined: LaneMask) -> LaneMask {
        let target = &function.target;
        let moved = match self.route {
            Route::Whole => defined,
            Route::Into(part) => target.lanes_outward(part, defined) & target.lanes(part),
            Route::OutOf(part) => target.lanes_inward(part, defined),
            Route::Around(part) => defined.without(target.lanes(part)),
        };
        moved & function.all_lanes(self.result)
    }

    /// The lanes of the source operand that are needed, given the used lanes of the result.
    fn backwards(self, function: &Function, used: LaneMask) -> LaneMask {
        let (target, class) = (&function.target, function.class(self.result));
        match self.route {
            Route::Whole => used,
            Route::Into(part) => target.lanes_inward(part, used),
            Route::OutOf(part) => target.lanes_outward(part, used),
            Route::Around(part) if target.class(class).covered_by_sub_regs => used.without(target.lanes(part)),
            // Some bits belong to no lane, and only the whole register carries them.
            Route::Around(_) => target.class(class).lanes,
        }
    }
}

impl LaneFlow {
    pub fn new(function: &Function) -> Self {
        let mut lanes = SecondaryMap::<VReg, LaneUse>::new();
        lanes.resize(function.vregs().len());
        // The moves between related registers, listed under both ends.
        let (mut all_moves, mut moves) = (Vec::new(), SecondaryMap::<VReg, SmallVec<[u32; 4]>>::new());
        moves.resize(function.vregs().len());
        for vreg in function.vregs() {
            let mut defs = function.defs_of(vreg);
            let (Some((id, _, def)), None) = (defs.next(), defs.next()) else {
                lanes[vreg].defined = LaneMask::ALL;
                continue;
            };
            if !only_moves_lanes(&function[id]) && !function[id].is_implicit_def() && !def.is_dead() {
                lanes[vreg].defined = function.all_lanes(vreg);
            }
        }
        for id in function.all_insts().filter(|&id| !function[id].is_debug() && function[id].opcode() != Opcode::KILL) {
            for (index, operand) in
                function[id].indexed_regs().filter(|(_, operand)| operand.is_use() && operand.reads())
            {
                let moved = Move::of(function, id, index);
                if let Some((source, moved)) = moved.and_then(|moved| Some((moved.related_source(function)?, moved))) {
                    [source, moved.result].into_iter().for_each(|end| moves[end].push(all_moves.len() as u32));
                    all_moves.push((source, moved));
                    continue;
                }
                if let Some(moved) = moved
                    && !function[id].reg(0).is_dead()
                {
                    lanes[moved.result].defined |= moved.forwards(function, LaneMask::ALL);
                }
                if let Reg::Virt(vreg) = operand.reg {
                    lanes[vreg].used |= function.lanes_of(vreg, operand.sub);
                }
            }
        }

        let target = &function.target;
        let mut pending: Vec<_> = function.vregs().collect();
        while let Some(vreg) = pending.pop() {
            for &number in &moves[vreg] {
                let (source, moved) = all_moves[number as usize];
                let available = lanes[source].defined & function.all_lanes(source);
                let defined = moved.forwards(function, target.lanes_inward(moved.source_part, available));
                let used = target.lanes_outward(moved.source_part, moved.backwards(function, lanes[moved.result].used))
                    & function.all_lanes(source);
                if !lanes[moved.result].defined.covers(defined) {
                    lanes[moved.result].defined |= defined;
                    pending.push(moved.result);
                }
                if !lanes[source].used.covers(used) {
                    lanes[source].used |= used;
                    pending.push(source);
                }
            }
        }
        Self { lanes }
    }

    pub fn of(&self, vreg: VReg) -> LaneUse {
        self.lanes[vreg]
    }

    /// If the operand feeds only lanes that nothing uses: whether the analysis took its register for used all the same.
    pub fn feeds_nothing(&self, function: &Function, id: InstId, index: usize) -> Option<bool> {
        let moved = Move::of(function, id, index)?;
        let unused = moved.backwards(function, self.lanes[moved.result].used).is_empty();
        unused.then(|| moved.source.is_virt() && moved.related_source(function).is_none())
    }
}
