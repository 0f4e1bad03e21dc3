//! `register-coalescer`: removes copies by giving both ends one register.
//!
//! The two ends may be live at once, so long as neither overwrites a lane that the other still needs with a different
//! value (`interference`). Where they cannot be joined, the copy may still go: its source can be recomputed
//! (`rematerialize`), or the code around it rearranged (`rearrange`).

mod interference;
mod join;
mod order;
mod pair;
mod rearrange;
mod reason;
mod rematerialize;
mod reserved;
mod trivial;

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_analysis::{Liveness, UnitLiveness};
use lanescope_machine::{JoinProposal, JoinSide, Machine};
use lanescope_mir::{BlockId, Function, InstId, Reg, VReg};
use lanescope_pass::{Context, Form, Halt, Pass, Preserves, Progress, Removal, Role, Snapshot};
use lanescope_regalloc::{Rematerializer, remove_dead_code};
use lanescope_target::Opcode;

use pair::{Move, Pair, Side};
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
    needs: Form::TwoAddress,
    preserves: Preserves::EVERYTHING,
    run,
};

/// A register with this many values is offered only so many joins, since each costs time in proportion to it.
const MANY_VALUES: usize = 100;
const JOINS_FOR_A_LARGE_REGISTER: usize = 256;

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let machine = context.machine;
    snapshot.function.properties.is_ssa = false;
    context.with_liveness(snapshot, |function, liveness, _, context| {
        let mut coalescer = Coalescer {
            fixed: UnitLiveness::new(function, machine, liveness),
            rematerializer: Rematerializer::new(function, machine),
            function,
            liveness,
            context,
            machine,
            narrowed: EntitySet::new(),
            offers: SecondaryMap::new(),
            tallies: SecondaryMap::new(),
            refusals: SecondaryMap::new(),
        };
        coalescer.visit_copies()?;
        coalescer.widen_classes()
    })
}

struct Coalescer<'a, 'c> {
    function: &'a mut Function,
    liveness: &'a mut Liveness,
    context: &'a mut Context<'c>,
    machine: &'c Machine,
    fixed: UnitLiveness,
    rematerializer: Rematerializer<'c>,
    /// Registers that a join has left in a small class, perhaps for the sake of an operand that has since gone.
    narrowed: EntitySet<VReg>,
    offers: SecondaryMap<VReg, usize>,
    tallies: SecondaryMap<BlockId, u32>,
    /// Why each copy stayed when last tried, so that a retry with the same outcome is not reported again.
    refusals: SecondaryMap<InstId, Option<JoinObstacle>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Removed,
    Stays,
    /// Other joins may change the picture.
    StaysForNow,
}

impl Coalescer<'_, '_> {
    fn try_copy(&mut self, id: InstId) -> Result<Verdict, Halt> {
        let Some(moved) = Move::of(self.function, id) else { return Ok(Verdict::Stays) };
        match (moved.source.reg, moved.destination.reg) {
            (Reg::Virt(_), Reg::Virt(_)) => self.try_virtual(id, moved),
            (Reg::Virt(_), Reg::Phys(_)) | (Reg::Phys(_), Reg::Virt(_)) => self.try_physical(id, moved),
            _ => Ok(Verdict::Stays),
        }
    }

    fn try_physical(&mut self, id: InstId, moved: Move) -> Result<Verdict, Halt> {
        let Some((vreg, reg)) = moved.whole_physical(self.function) else {
            return self.refuse(id, moved, JoinObstacle::Physical, Verdict::Stays);
        };
        let may_join = self.machine.is_reserved(reg) && self.liveness[vreg].main.defs.len() == 1;
        if (may_join && self.join_reserved(id, vreg, reg)?) || self.rematerialize_physical(id, moved, reg)? {
            return Ok(Verdict::Removed);
        }
        // If the source is itself a copy, coalescing that may reveal a def that can be recomputed.
        let comes_from_copy = self.source_def(id, moved).is_some_and(|def| self.function[def].is_copy_like());
        let obstacle = if may_join { JoinObstacle::ReservedChanges } else { JoinObstacle::Physical };
        self.refuse(
            id,
            moved,
            obstacle,
            if may_join || comes_from_copy { Verdict::StaysForNow } else { Verdict::Stays },
        )
    }

    fn try_virtual(&mut self, id: InstId, moved: Move) -> Result<Verdict, Halt> {
        let Some(pair) =
            Pair::new(self.function, moved).filter(|pair| !self.machine.allocation_order(pair.class).is_empty())
        else {
            return self.refuse(id, moved, JoinObstacle::NoCommonClass, Verdict::Stays);
        };
        if let Some(veto) = self.veto(id, &pair) {
            return self.refuse(id, moved, JoinObstacle::TargetVeto(veto), Verdict::Stays);
        }
        if let Some(verdict) = self.remove_trivial(id, &pair)? {
            return Ok(verdict);
        }
        let plan = match self.is_too_costly(pair.source.vreg) || self.is_too_costly(pair.destination.vreg) {
            true => Err(JoinObstacle::TooCostly),
            false => interference::check(self.function, self.liveness, &pair, self.machine.tracks_lanes_of(pair.class)),
        };
        match plan {
            Ok(plan) => self.join(id, &pair, plan)?,
            Err(obstacle) => {
                if !self.rematerialize_virtual(id, &pair)? && !self.rearrange(id, &pair)? {
                    return self.refuse(id, moved, obstacle, Verdict::StaysForNow);
                }
            }
        }
        Ok(Verdict::Removed)
    }

    fn refuse(&mut self, id: InstId, moved: Move, obstacle: JoinObstacle, verdict: Verdict) -> Result<Verdict, Halt> {
        if self.refusals[id].replace(obstacle.clone()).as_ref() != Some(&obstacle) {
            self.context.decide(id, || Coalescing::JoinRefused {
                source: moved.source.reg,
                destination: moved.destination.reg,
                obstacle,
            })?;
        }
        Ok(verdict)
    }

    fn veto(&mut self, id: InstId, pair: &Pair) -> Option<&'static str> {
        if self.machine.coalesces_subreg_to_reg && self.function[id].opcode() == Opcode::SUBREG_TO_REG {
            return None;
        }
        let (function, liveness, fixed) = (&*self.function, &*self.liveness, &self.fixed);
        let side = |side: Side| JoinSide { vreg: side.vreg, class: function.class(side.vreg), becomes: side.becomes };
        let mut proposal = JoinProposal {
            copy: id,
            source: side(pair.source),
            destination: side(pair.destination),
            joined_class: pair.class,
            tracks_lanes: self.machine.sub_reg_liveness,
            crosses_call: &|vreg| fixed.masks_within(&liveness[vreg].main).next().is_some(),
            block_tally: &mut self.tallies[function.block_of(id)],
        };
        self.machine.hooks.coalescing_veto(function, &mut proposal)
    }

    fn is_too_costly(&mut self, vreg: VReg) -> bool {
        self.offers[vreg] += usize::from(self.liveness[vreg].main.defs.len() >= MANY_VALUES);
        self.offers[vreg] > JOINS_FOR_A_LARGE_REGISTER && self.liveness[vreg].main.defs.len() >= MANY_VALUES
    }

    /// The instruction that defined the value which the copy reads.
    fn source_def(&self, id: InstId, moved: Move) -> Option<InstId> {
        let range = &self.liveness[moved.source.reg.virt()?].main;
        self.liveness.defining_inst(range, range.value_at(self.liveness.slots.of(id))?)
    }

    /// Brings `vreg` up to date after an edit.
    fn settle(&mut self, vreg: VReg) {
        self.liveness.refresh(self.function, vreg);
        self.liveness.mark_undefined_reads(self.function, vreg);
        self.liveness.split_components(self.function, vreg);
    }

    /// Brings up to date a register that has lost a reader, and removes what only served that reader.
    fn prune(&mut self, vreg: VReg) -> Progress {
        let cleanup = remove_dead_code(self.function, self.liveness, self.machine, vec![vreg]);
        cleanup.removed.into_iter().try_for_each(|(id, reg)| self.context.decide(id, || Removal::DeadCode { reg }))
    }

    fn widen_classes(&mut self) -> Progress {
        for vreg in self.function.vregs().filter(|&vreg| self.narrowed.contains(vreg)) {
            if !self.function.is_unused(vreg) && self.function.widen_class(vreg) {
                self.liveness.recompute(self.function, vreg);
                self.context.decide(self.function.users(vreg).min(), || Coalescing::ClassWidened {
                    vreg,
                    class: self.function.class(vreg),
                })?;
            }
        }
        Ok(())
    }
}
