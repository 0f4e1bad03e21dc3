//! `register-coalescer`: removes copies by giving both ends one register.
//!
//! The two ends may be live at once, so long as neither overwrites a lane that the other still needs with a different
//! value (`interference`). Where they cannot be joined, the copy may still go: its source can be recomputed
//! (`rematerialize`), or the code around it rearranged (`rearrange`).

mod order;
mod rearrange;
mod reason;
mod rematerialize;
mod reserved;
mod trivial;

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_analysis::{CopyEnds, JoinConflict, JoinPair, JoinPlan, JoinedPart, LiveEditor};
use lanescope_machine::{JoinProposal, JoinSide, Machine};
use lanescope_mir::{BlockId, FunctionFlags, InstId, Reg, VReg};
use lanescope_pass::{Context, Form, Halt, Pass, Preserves, Progress, Removal, Role, Snapshot};
use lanescope_regalloc::{DeadCodeOwner, Rematerializer, remove_dead_code};
use lanescope_target::{Opcode, RegUnit};
use rustc_hash::FxHashMap;

pub use reason::{Coalescing, JoinObstacle};

pub static PASS: Pass = Pass {
    name: "register-coalescer",
    other_names: &[
        "simple-register-coalescing",
        "RegisterCoalescerPass",
        "Register Coalescer",
        "Simple Register Coalescing",
    ],
    summary: "Joins the two ends of a copy into one register where their values and lanes never clash, and recomputes cheap values where they do.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::NoPhis,
    preserves: Preserves::EVERYTHING,
    run,
};

/// A register with this many values is offered only so many joins, since each costs time in proportion to it.
const MANY_VALUES: usize = 100;
const JOINS_FOR_A_LARGE_REGISTER: usize = 256;

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let (machine, control_flow) = (context.machine, snapshot.control_flow.clone());
    let (loops, rematerializer) =
        (control_flow.loops(&snapshot.function), Rematerializer::new(&snapshot.function, machine));
    snapshot.function.properties.is_ssa = false;
    snapshot.edit(machine, |mut code, _| {
        // After a second return from `setjmp`, a joined register might hold the other one's later value.
        if code.function().has(FunctionFlags::EXPOSES_RETURNS_TWICE) {
            return Ok(());
        }
        code.record_changes();
        let mut coalescer = Coalescer {
            code,
            context,
            machine,
            rematerializer: &rematerializer,
            narrowed: EntitySet::new(),
            overlong: Vec::new(),
            offers: SecondaryMap::new(),
            tallies: SecondaryMap::new(),
            refusals: FxHashMap::default(),
            asked_units: Vec::new(),
        };
        coalescer.visit_copies(loops)?;
        coalescer.code.drop_physical_kills(coalescer.asked_units.drain(..));
        coalescer.widen_classes()
    })
}

struct Coalescer<'a, 'c> {
    code: LiveEditor<'a>,
    context: &'a mut Context<'c>,
    machine: &'a Machine,
    rematerializer: &'a Rematerializer<'a>,
    /// Registers that a join has left in a small class, perhaps for the sake of an operand that has since gone.
    narrowed: EntitySet<VReg>,
    /// Registers with so many copies that they are shrunk once at the end, and not after each that goes.
    overlong: Vec<VReg>,
    offers: SecondaryMap<VReg, usize>,
    tallies: SecondaryMap<BlockId, u32>,
    /// Why each copy stayed when last tried, so that a retry with the same outcome is not reported again.
    refusals: FxHashMap<InstId, JoinObstacle>,
    /// The register units whose liveness has been looked up.
    asked_units: Vec<RegUnit>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Removed,
    Stays,
    /// Other joins may change the picture.
    StaysForNow,
}

impl<'a> DeadCodeOwner<'a> for Coalescer<'a, '_> {
    fn code(&mut self) -> &mut LiveEditor<'a> {
        &mut self.code
    }
}

impl Coalescer<'_, '_> {
    fn try_copy(&mut self, id: InstId) -> Result<Verdict, Halt> {
        let Some(ends) = CopyEnds::of(self.code.function(), id) else { return Ok(Verdict::Stays) };
        self.code.respace_if_crowded();
        match (ends.source.reg, ends.destination.reg) {
            (Reg::Virt(_), Reg::Virt(_)) => self.try_virtual(id, ends),
            (Reg::Virt(_), Reg::Phys(_)) | (Reg::Phys(_), Reg::Virt(_)) => self.try_physical(id, ends),
            _ => Ok(Verdict::Stays),
        }
    }

    fn try_physical(&mut self, id: InstId, ends: CopyEnds) -> Result<Verdict, Halt> {
        let Some((vreg, reg)) = ends.whole_physical(self.code.function()) else {
            return self.refuse(id, ends, JoinObstacle::Physical, Verdict::Stays);
        };
        let may_join = self.machine.is_reserved(reg) && self.code[vreg].main.defs.len() == 1;
        if (may_join && self.join_reserved(id, vreg, reg)?) || self.rematerialize_physical(id, ends, reg)? {
            return Ok(Verdict::Removed);
        }
        if may_join {
            return self.refuse(id, ends, JoinObstacle::ReservedChanges, Verdict::StaysForNow);
        }
        // If the source is itself a copy, coalescing that may reveal a def that can be recomputed.
        let comes_from_copy = self.source_def(id, ends).is_some_and(|def| self.code[def].is_copy_like());
        self.refuse(
            id,
            ends,
            JoinObstacle::Physical,
            if comes_from_copy { Verdict::StaysForNow } else { Verdict::Stays },
        )
    }

    fn try_virtual(&mut self, id: InstId, ends: CopyEnds) -> Result<Verdict, Halt> {
        let pair = JoinPair::new(self.code.function(), ends);
        let Some(pair) = pair.filter(|pair| !self.machine.allocation_order(pair.class).is_empty()) else {
            return self.refuse(id, ends, JoinObstacle::NoCommonClass, Verdict::Stays);
        };
        if let Some(veto) = self.veto(id, &pair) {
            return self.refuse(id, ends, JoinObstacle::TargetVeto(veto), Verdict::Stays);
        }
        if let Some(verdict) = self.remove_trivial(id, ends, &pair)? {
            return Ok(verdict);
        }
        match self.plan_join(id, pair) {
            Ok(plan) => self.join(id, &pair, plan)?,
            Err(obstacle) => {
                if !self.rematerialize_virtual(id, ends, &pair)? && !self.rearrange(id, &pair)? {
                    return self.refuse(id, ends, obstacle, Verdict::StaysForNow);
                }
            }
        }
        Ok(Verdict::Removed)
    }

    fn plan_join(&mut self, id: InstId, pair: JoinPair) -> Result<JoinPlan, JoinObstacle> {
        if self.code.join_order(&pair).into_iter().any(|part| self.is_too_costly(part.vreg)) {
            return Err(JoinObstacle::TooCostly);
        }
        self.code.plan_join(pair).map_err(|JoinConflict { writer, block, lanes }| JoinObstacle::Conflict {
            writer: writer.unwrap_or(id),
            block,
            class: pair.class,
            lanes,
        })
    }

    fn join(&mut self, id: InstId, pair: &JoinPair, plan: JoinPlan) -> Progress {
        let [kept, gone] = plan.parts;
        self.code.join(plan);
        if self.overlong.contains(&gone.vreg) {
            self.code.shrink_and_separate(kept.vreg);
        }
        if self.machine.is_constrained(pair.class) {
            self.narrowed.insert(kept.vreg);
        }
        self.context.decide(id, || Coalescing::Joined {
            source: gone.vreg,
            into: kept.vreg,
            part: gone.becomes,
            class: pair.class,
        })
    }

    fn refuse(
        &mut self,
        id: InstId,
        ends: CopyEnds,
        obstacle: JoinObstacle,
        verdict: Verdict,
    ) -> Result<Verdict, Halt> {
        if self.refusals.insert(id, obstacle.clone()).as_ref() != Some(&obstacle) {
            let (source, destination) = (ends.source.reg, ends.destination.reg);
            self.context.decide(id, || Coalescing::JoinRefused { source, destination, obstacle })?;
        }
        Ok(verdict)
    }

    fn veto(&mut self, id: InstId, pair: &JoinPair) -> Option<&'static str> {
        if self.machine.coalesces_subreg_to_reg && self.code[id].opcode() == Opcode::SUBREG_TO_REG {
            return None;
        }
        let (code, function) = (&self.code, self.code.function());
        let side =
            |part: JoinedPart| JoinSide { vreg: part.vreg, class: function.class(part.vreg), becomes: part.becomes };
        let in_block = |slot| code.slots().inst_at(slot).filter(|&end| function.block_of(end) == function.block_of(id));
        let mut proposal = JoinProposal {
            copy: id,
            source: side(pair.source),
            destination: side(pair.destination),
            joined_class: pair.class,
            tracks_lanes: self.machine.sub_reg_liveness,
            crosses_call: &|vreg| code.units().masks_within(&code[vreg].main).next().is_some(),
            local_extent: &|vreg| code[vreg].main.extent().and_then(|(start, end)| in_block(start).zip(in_block(end))),
            block_tally: &mut self.tallies[function.block_of(id)],
        };
        self.machine.hooks.coalescing_veto(function, &mut proposal)
    }

    fn is_too_costly(&mut self, vreg: VReg) -> bool {
        if self.code[vreg].main.defs.len() < MANY_VALUES {
            return false;
        }
        self.offers[vreg] += 1;
        self.offers[vreg] > JOINS_FOR_A_LARGE_REGISTER
    }

    /// The instruction that defined the value which the copy reads.
    fn source_def(&self, id: InstId, ends: CopyEnds) -> Option<InstId> {
        self.code.def_reaching(ends.source.reg.virt()?, self.code.slots().of(id))
    }

    /// Brings `vreg` up to date after one of the rarer edits, which have no patch of their own.
    fn recompute(&mut self, vreg: VReg) {
        self.code.recompute_keeping_values(vreg);
        if self.code.mark_undefined_lanes(vreg) {
            self.code.shrink(vreg);
        }
    }

    /// Brings up to date a register that has lost a reader, and removes what only served that reader.
    fn shrink(&mut self, vreg: VReg) -> Progress {
        let shrunk = self.code.shrink_and_separate(vreg);
        self.remove_dead(shrunk.dead.into_vec())
    }

    fn remove_dead(&mut self, dead: Vec<InstId>) -> Progress {
        let removed = remove_dead_code(self, self.rematerializer, dead, &[]);
        removed.into_iter().try_for_each(|(id, reg)| self.context.decide(id, || Removal::DeadCode { reg }))
    }

    fn shrink_overlong(&mut self) -> Progress {
        std::mem::take(&mut self.overlong).into_iter().try_for_each(|vreg| self.shrink(vreg))
    }

    fn widen_classes(&mut self) -> Progress {
        for vreg in self.code.function().vregs().filter(|&vreg| self.narrowed.contains(vreg)) {
            if !self.code.function().is_unused(vreg) && self.code.widen_class(vreg) {
                let function = self.code.function();
                self.context.decide(function.users(vreg).min(), || Coalescing::ClassWidened {
                    vreg,
                    class: function.class(vreg),
                })?;
            }
        }
        Ok(())
    }
}
