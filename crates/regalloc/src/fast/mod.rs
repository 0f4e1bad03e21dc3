//! `regallocfast`: allocates one block at a time, from the bottom up, with no live intervals. Matches `RegAllocFast`.
//!
//! A value gets a register at its last read and gives it back at its def. If it loses the register on the way up (to a
//! call, to another value, or to the top of the block), it is loaded there and its def stores it. So whatever lives
//! across blocks goes through the stack. The physical registers are written at once, and no rewriter follows.

mod choice;
mod debug;
mod defs;
mod instruction;
mod reason;
mod register_file;
mod stack;
mod survey;

use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, InstId, Reg, RegOperand, VReg};
use lanescope_pass::{Allocation, Context, Form, Pass, Preserves, Progress, Removal, Role, Snapshot};

use debug::DebugReaders;
use reason::FastChoice;
use register_file::RegisterFile;
use stack::LateStore;
use survey::Survey;

pub static PASS: Pass = Pass {
    name: "regallocfast",
    other_names: &["RegAllocFastPass", "Fast Register Allocator"],
    summary: "Allocates each block by itself, from the bottom up. Whatever lives across blocks goes through the stack.",
    role: Role::DirectAllocator,
    in_llc: true,
    needs: Form::TwoAddress,
    preserves: Preserves::NOTHING,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    snapshot.knows_kills = false;
    let (function, machine, round) = (&mut snapshot.function, context.machine, context.round);
    function.properties.is_ssa = false;
    let mut fast = Fast {
        survey: Survey::new(function),
        file: RegisterFile::new(&machine.target),
        debug: DebugReaders::default(),
        late_stores: Vec::new(),
        unreported: Vec::new(),
        allocation: &mut snapshot.allocation,
        machine,
        function,
        context,
    };
    fast.function.blocks().to_vec().into_iter().try_for_each(|block| fast.allocate_block(block))?;
    std::mem::take(&mut fast.late_stores).into_iter().try_for_each(|store| fast.store_on_edges(store))?;

    // Only debug instructions still name these, at points where the value is in no register.
    let is_last_round = !function.has_vregs();
    for vreg in function.vregs() {
        if !function.mentions(vreg).is_empty() && (is_last_round || (round.includes)(function, vreg)) {
            function.edit_operands_of(vreg, |_, operand| *operand = RegOperand::read(Reg::None));
        }
    }
    if is_last_round {
        function.retire_vregs();
    }
    Ok(())
}

struct Fast<'a, 'c> {
    function: &'a mut Function,
    allocation: &'a mut Allocation,
    context: &'a mut Context<'c>,
    machine: &'c Machine,
    survey: Survey,
    file: RegisterFile<'c>,
    debug: DebugReaders,
    late_stores: Vec<LateStore>,
    /// The choices for the current instruction, which is not fit to show until it has all its registers.
    unreported: Vec<(InstId, FastChoice)>,
}

impl Fast<'_, '_> {
    fn allocate_block(&mut self, block: BlockId) -> Progress {
        let function = &*self.function;
        self.file.clear();
        // The unwinder writes a landing pad's live-ins.
        let successors = function[block].successors().map(|to| &function[to]).filter(|to| !to.is_landing_pad());
        successors.flat_map(|to| &to.live_ins).for_each(|&(reg, _)| self.file.fix(reg));

        let heads: Vec<_> = function.insts(block).filter(|&id| !function[id].is_bundled_with_previous()).collect();
        for &id in heads.iter().rev() {
            if self.function[id].is_debug() && !self.function.is_bundled(id) {
                self.visit_debug(id);
                continue;
            }
            self.allocate_instruction(id)?;
            self.report()?;
        }
        self.reload_at_start(block)?;
        self.drop_dangling_debug_values();
        for id in heads {
            let inst = &self.function[id];
            let is_plain_copy = inst.is_copy() && inst.operands.len() == 2 && !self.function.is_bundled(id);
            if is_plain_copy && inst.reg(0).reg.is_phys() && inst.reg(0).is(inst.reg(1).reg) {
                let reg = inst.reg(0).reg;
                self.function.remove(id);
                self.context.decide(id, || Removal::IdentityCopy { reg, kept_as_kill: false })?;
            }
        }
        Ok(())
    }

    /// The virtual register of `operand`, if this round allocates it.
    fn due(&self, operand: &RegOperand) -> Option<VReg> {
        operand.reg.virt().filter(|&vreg| (self.context.round.includes)(self.function, vreg))
    }

    fn note(&mut self, at: InstId, choice: FastChoice) {
        self.unreported.push((at, choice));
    }

    fn report(&mut self) -> Progress {
        self.unreported.drain(..).try_for_each(|(at, choice)| self.context.decide(at, || choice))
    }
}
