//! `twoaddressinstruction`: makes each tied source the register of its result, and spells tuples out as copies.
//!
//! ```text
//! %2 = ADD %0(tied-def 0), %1         %2 = COPY %0
//!                                     %2 = ADD %2(tied-def 0), %1
//! ```
//!
//! The copy costs nothing if `%0` dies there, for the coalescer removes it. Otherwise the pass tries to arrange that
//! it does, by commuting or reordering, or to do without the tie.

mod chains;
mod commute;
mod reason;
mod reorder;
mod ties;
mod tracker;
mod tuples;

use lanescope_mir::{Function, InstId, Reg};
use lanescope_pass::{Context, Form, Halt, Pass, Preserves, Progress, Role, Snapshot};
use lanescope_target::{Opcode, OpcodeFlags};

use reason::TwoAddress;
use ties::{SourceOrder, Tie};
use tracker::Tracker;

pub static PASS: Pass = Pass {
    name: "twoaddressinstruction",
    other_names: &["two-address-instruction", "TwoAddressInstructionPass", "Two-Address instruction pass"],
    summary: "Copies each tied source into its result's register, unless commuting or another opcode avoids that, and turns REG_SEQUENCE and INSERT_SUBREG into copies.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::NoPhis,
    preserves: Preserves::CONTROL_FLOW,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let function = &mut snapshot.function;
    function.properties.is_ssa = false;
    let mut order = SourceOrder::default();
    for block in function.blocks().to_vec() {
        let mut cursor = function.first_inst(block);
        let mut walk = Walk {
            function,
            context,
            tracker: Tracker::new(block),
            order: &mut order,
            knows_kills: snapshot.knows_kills,
        };
        while let Some(id) = cursor {
            cursor = walk.visit(id)?;
        }
    }
    Ok(())
}

struct Walk<'a, 'b> {
    function: &'a mut Function,
    context: &'a mut Context<'b>,
    tracker: Tracker,
    order: &'a mut SourceOrder,
    knows_kills: bool,
}

/// What became of an attempt to avoid a tie's copy.
enum Attempt {
    /// The tie is still there, though perhaps with another source.
    StillTied,
    ResumeAt(Option<InstId>),
}

impl Walk<'_, '_> {
    /// Returns the instruction to visit next.
    fn visit(&mut self, mut id: InstId) -> Result<Option<InstId>, Halt> {
        let next = self.function.after(id).next;
        if self.function[id].is_debug() {
            return Ok(next);
        }
        if self.function[id].opcode() == Opcode::REG_SEQUENCE {
            let reason;
            (id, reason) = tuples::expand_sequence(self.function, id);
            if self.function[id].is_copy() {
                self.tracker.note_new(id);
            }
            self.context.decide(id, || reason)?;
        }
        self.tracker.enter(self.function, self.context.machine, id);

        let ties = ties::unmet(self.function, id);
        if let &[tie] = &*ties
            && let Attempt::ResumeAt(resume) = self.avoid_copy(id, tie)?
        {
            return Ok(resume);
        }
        if !ties.is_empty() {
            for reason in ties::copy_sources(self.function, &mut self.tracker, self.order, id, self.knows_kills) {
                self.context.decide(id, || reason)?;
            }
        }
        if self.function[id].opcode() == Opcode::INSERT_SUBREG {
            let reason = tuples::insertion_to_copy(self.function, id);
            self.context.decide(id, || reason)?;
        }
        self.tracker.leave(self.function, id);
        Ok(next)
    }

    fn avoid_copy(&mut self, id: InstId, tie: Tie) -> Result<Attempt, Halt> {
        if self.function.is_bundled(id) || self.context.machine.is_unoptimized || self.context.machine.is_optnone {
            return Ok(Attempt::StillTied);
        }
        let result = self.function[id].reg(tie.result).reg;
        self.tracker.look_ahead(self.function, self.context.machine, result);
        let swaps = commute::choose_source(self.function, self.context.machine, &mut self.tracker, id, tie);
        let commuted = !swaps.is_empty();
        swaps.into_iter().try_for_each(|swap| self.context.decide(id, || swap))?;
        let source = self.function[id].reg(tie.source).reg;
        let machine = self.context.machine;
        let may_reorder = self.knows_kills && !commuted && machine.options.switch("twoaddr-reschedule") != Some(false);

        if may_reorder
            && let Some((last_reader, resume)) = reorder::sink_below_last_read(self.function, machine, id, source)
        {
            return self.reordered(id, source, last_reader, resume);
        }
        let wants_own_register = || {
            !tracker::dies_at(self.function, id, source, true)
                || self.tracker.changes_register(source, result, self.function)
        };
        if self.function[id].has(OpcodeFlags::CONVERTIBLE_TO_THREE_ADDRESS)
            && wants_own_register()
            && let Some(code) = machine.hooks.three_address_form(self.function, id)
        {
            let code: Vec<_> = code.into_iter().map(|inst| self.function.insert_before(id, inst)).collect();
            let last = code[code.len() - 1];
            let replacement = code.iter().copied().rfind(|&new| !self.function[new].is_copy()).unwrap_or(last);
            self.tracker.count_converted(id, &code);
            self.function.substitute_debug_values(id, last);
            self.function.remove(id);
            self.tracker.separate(source, result);
            self.context.decide(id, || TwoAddress::MadeThreeAddress { source, replacement })?;
            return Ok(Attempt::ResumeAt(self.function.next(last)));
        }
        if may_reorder
            && let Some(last_reader) = reorder::hoist_last_read(self.function, machine, &self.tracker, id, source)
        {
            return self.reordered(id, source, last_reader, last_reader);
        }
        if !commuted && self.function[id].may_load() && !tracker::dies_at(self.function, id, source, true) {
            self.unfold_load(id, tie)?;
        }
        Ok(Attempt::StillTied)
    }

    /// Takes the load out of `id` if its result can then be the source that is overwritten.
    fn unfold_load(&mut self, id: InstId, tie: Tie) -> Progress {
        let (machine, source) = (self.context.machine, self.function[id].reg(tie.source).reg);
        let Some([load, operation]) = machine.hooks.unfold_load(self.function, id) else { return Ok(()) };
        let load = self.function.insert_before(id, load);
        self.tracker.count_before(load, id);
        let folded = self.function.edit(id, |inst| std::mem::replace(inst, operation));
        let swaps = commute::choose_source(self.function, machine, &mut self.tracker, id, tie);
        if !self.function[id].reg(tie.source).is_kill() {
            self.function.remove(load);
            self.function.edit(id, |inst| *inst = folded);
            self.tracker.uncount_before(load, id);
            return Ok(());
        }
        self.context.decide(id, || TwoAddress::LoadUnfolded { source, load })?;
        swaps.into_iter().try_for_each(|swap| self.context.decide(id, || swap))
    }

    fn reordered(&mut self, id: InstId, source: Reg, last_reader: InstId, resume: InstId) -> Result<Attempt, Halt> {
        self.tracker.unvisit(id);
        self.tracker.leave(self.function, id);
        self.context.decide(id, || TwoAddress::Rescheduled { source, last_reader })?;
        Ok(Attempt::ResumeAt(Some(resume)))
    }
}
