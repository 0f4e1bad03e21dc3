//! `regallocfast`: allocates one block at a time, from the bottom up, with no live intervals.
//!
//! A value gets a register at its last read and gives it back at its def. If it loses the register on the way up (to a
//! call, to another value, or to the top of the block), it is loaded there and its def stores it. So whatever lives
//! across blocks goes through the stack. The physical registers are written at once, and no rewriter follows.

mod choice;
mod reason;
mod register_file;
mod site;
mod stack;
mod survey;

use std::collections::BTreeSet;

use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, Inst, InstId, Reg, RegFlags, RegOperand, VReg};
use lanescope_pass::{Allocation, Context, Form, Halt, Pass, Preserves, Progress, Removal, Role, Snapshot};
use lanescope_target::{Opcode, OpcodeFlags, Pack, PhysReg};

use choice::Choice;
use reason::{FastChoice, ReloadCause};
use register_file::RegisterFile;
use site::Site;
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
    (snapshot.slots, snapshot.knows_kills) = (None, false);
    let (function, machine, round) = (&mut snapshot.function, context.machine, context.round);
    function.properties.is_ssa = false;
    let mut fast = Fast {
        survey: Survey::new(function),
        file: RegisterFile::new(&machine.target),
        awaits_store: BTreeSet::new(),
        written_below: BTreeSet::new(),
        late_stores: Vec::new(),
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
    /// The registers that are loaded further down the block.
    awaits_store: BTreeSet<VReg>,
    /// The registers that are written again before control can leave the block.
    written_below: BTreeSet<VReg>,
    late_stores: Vec<LateStore>,
}

impl Fast<'_, '_> {
    fn allocate_block(&mut self, block: BlockId) -> Progress {
        let function = &*self.function;
        self.file = RegisterFile::new(&self.machine.target);
        self.awaits_store.clear();
        self.written_below.clear();
        let successors = || function[block].successors().map(|successor| &function[successor]);
        successors().flat_map(|successor| &successor.live_ins).for_each(|&(reg, _)| self.file.set_fixed(reg, true));
        let may_throw = successors().any(|successor| successor.is_landing_pad());

        for site in Site::all_in(function, block, |vreg| (self.context.round.includes)(function, vreg)).iter().rev() {
            let inst = &self.function[site.first()];
            if inst.is_debug() && site.insts.len() == 1 {
                self.describe_residents(site.first());
                continue;
            }
            let may_leave = inst.opcode() == Opcode::INLINEASM_BR || (may_throw && inst.is_call());
            if may_leave {
                self.written_below.clear();
            }
            self.allocate_site(site)?;
            if may_leave {
                self.written_below.clear();
            }
        }
        self.reload_at_start(block)
    }

    /// Whether a def at this point has to store the value.
    fn needs_store(&self, vreg: VReg) -> bool {
        self.awaits_store.contains(&vreg)
            || (self.survey.crosses_blocks.contains(vreg) && !self.written_below.contains(&vreg))
    }

    fn allocate_site(&mut self, site: &Site) -> Progress {
        let choices = self.choose(site).map_err(|vreg| self.out_of_registers(site, vreg))?;
        let is_new = |choice: &&Choice| self.file.home_of(choice.demand.vreg) != Some(choice.reg);
        let placed =
            |choice: &Choice| FastChoice::Placed { vreg: choice.demand.vreg, reg: choice.reg, hinted: choice.hinted };
        let mut decisions: Vec<_> =
            choices.iter().filter(is_new).map(|choice| (site.first(), placed(choice))).collect();

        for (vreg, reg, because) in self.displaced(site, &choices) {
            self.file.leave(vreg);
            decisions.push(self.reload(self.function.after(site.last()), vreg, reg, because)?);
        }
        // The stores land above the loads, which may want the same registers, or these very values.
        for &choice in &choices {
            decisions.extend(self.write_choice(site, choice)?);
        }
        site.masks.iter().for_each(|mask| self.file.release_clobbered(mask));
        site.writes.iter().for_each(|&reg| self.file.set_fixed(reg, false));
        site.reads.iter().for_each(|&reg| self.file.set_fixed(reg, true));
        choices
            .iter()
            .filter(|choice| choice.demand.reads)
            .for_each(|choice| self.file.enter(choice.demand.vreg, choice.reg));

        let dropped = if choices.is_empty() { None } else { drop_if_identity(self.function, site.first()) };
        decisions.into_iter().try_for_each(|(id, choice)| self.context.decide(id, || choice))?;
        dropped.map_or(Ok(()), |reason| self.context.decide(site.first(), || reason))
    }

    /// The values that the code below expects in registers which they cannot keep through this site.
    fn displaced(&self, site: &Site, choices: &[Choice]) -> Vec<(VReg, PhysReg, ReloadCause)> {
        let (target, file) = (&self.machine.target, &self.file);
        let clobbered =
            site.masks.iter().flat_map(|mask| file.residents().filter(|&(_, reg)| mask.clobbers(target, reg)));
        let named = site.writes.iter().chain(&site.reads).map(|&reg| (reg, Reg::from(reg)));
        let wanted = named.chain(choices.iter().map(|choice| (choice.reg, choice.demand.vreg.into())));
        let crowded_out = wanted.flat_map(|(reg, by)| {
            file.occupants(reg)
                .filter(move |&vreg| by != vreg.into())
                .map(move |vreg| (vreg, ReloadCause::NeededFor(by)))
        });
        let moved = choices.iter().filter(|choice| file.home_of(choice.demand.vreg) != Some(choice.reg));

        let is_written_in_place = |vreg, reg| {
            choices.iter().any(|choice| choice.demand.vreg == vreg && choice.demand.writes && choice.reg == reg)
        };
        let mut displaced: Vec<_> = (clobbered.map(|(vreg, _)| (vreg, ReloadCause::CallClobbers)))
            .chain(crowded_out)
            .chain(moved.map(|choice| (choice.demand.vreg, ReloadCause::Elsewhere)))
            .filter_map(|(vreg, because)| Some((vreg, file.home_of(vreg)?, because)))
            .filter(|&(vreg, reg, _)| !is_written_in_place(vreg, reg))
            .collect();
        displaced.sort_by_key(|&(vreg, ..)| vreg);
        displaced.dedup_by_key(|&mut (vreg, ..)| vreg);
        displaced
    }

    /// Writes the register into the site's operands, and stores the result if it is to be found on the stack.
    fn write_choice(
        &mut self,
        site: &Site,
        Choice { demand, reg, .. }: Choice,
    ) -> Result<Option<(InstId, FastChoice)>, Halt> {
        let (vreg, first) = (demand.vreg, &self.function[site.first()]);
        let stays_in_register = self.file.home_of(vreg).is_some();
        let is_undefined = first.is_implicit_def() && site.insts.len() == 1 && !demand.reads;
        let is_stored = demand.writes && self.needs_store(vreg) && !is_undefined;
        let is_branch = |id: &InstId| self.function[*id].is_terminator();
        let ends_block = site.insts.iter().any(is_branch);
        if is_stored && (ends_block || first.opcode() == Opcode::INLINEASM_BR) {
            let writers = site.insts.iter().filter(|&&id| self.function[id].access(vreg).writes);
            self.late_stores.extend(writers.take(1).map(|&branch| LateStore { branch, vreg, reg }));
        }

        let is_alone = site.insts.len() == 1;
        for &id in &site.insts {
            self.function.edit(id, |inst| {
                let is_last_read = is_alone && (demand.writes || !stays_in_register);
                inst.set_flags(RegFlags::KILL, false, |operand| operand.is(vreg));
                inst.set_flags(RegFlags::KILL, is_last_read, |operand| {
                    operand.is(vreg) && operand.is_use() && operand.reads() && !(demand.writes && operand.sub.is_part())
                });
                inst.set_flags(RegFlags::DEAD, is_alone && !stays_in_register && !is_stored, |operand| {
                    operand.is(vreg) && operand.is_def()
                });
                substitute(&self.machine.target, inst, vreg, reg);
            });
        }
        if demand.writes {
            self.file.leave(vreg);
            self.awaits_store.remove(&vreg);
            self.written_below.insert(vreg);
        }
        let position = self.function.after(site.last());
        (is_stored && !ends_block).then(|| self.store(position, vreg, reg, !stays_in_register)).transpose()
    }

    /// Points a debug instruction at the registers that hold its values there.
    fn describe_residents(&mut self, id: InstId) {
        let homes = self.function[id]
            .regs()
            .filter_map(|operand| Some((operand.reg.virt()?, self.file.home_of(operand.reg.virt()?)?)));
        for (vreg, reg) in homes.collect::<Vec<_>>() {
            self.function.edit(id, |inst| substitute(&self.machine.target, inst, vreg, reg));
        }
    }

    fn out_of_registers(&self, site: &Site, vreg: VReg) -> Halt {
        let function = &*self.function;
        let culprit = site.insts.iter().copied().find(|&id| function[id].regs().any(|operand| operand.is(vreg)));
        let (name, class, count) = (function.reg_text(vreg), function.kind_text(vreg), self.order(vreg).len());
        let text = function.inst_text(culprit.unwrap_or(site.first()));
        Halt::failed(
            culprit,
            format!(
                "ran out of registers for {name} in '{text}': class {class} has {count}, and none can be freed there"
            ),
        )
    }
}

/// Puts `reg` in place of `vreg`. A def that starts a tuple also defines the whole, which may be stored or copied.
fn substitute(pack: &Pack, inst: &mut Inst, vreg: VReg, reg: PhysReg) {
    let start = inst.defs().find(|def| def.is(vreg) && def.sub.is_part() && def.is_undef());
    let whole = start.map(|def| RegOperand::write(reg).with(RegFlags::IMPLICIT | (def.flags & RegFlags::DEAD)));
    let is_pinned =
        inst.has(OpcodeFlags::EXTRA_DEF_CONSTRAINTS | OpcodeFlags::EXTRA_SOURCE_CONSTRAINTS) || inst.is_debug();
    for operand in inst.regs_mut().filter(|operand| operand.is(vreg)) {
        *operand = RegOperand { reg: reg.into(), ..*operand }.with_if(!is_pinned, RegFlags::RENAMABLE);
        operand.make_physical(pack);
    }
    inst.operands.extend(whole.map(Into::into));
}

fn drop_if_identity(function: &mut Function, id: InstId) -> Option<Removal> {
    let copy = Some(&function[id]).filter(|inst| inst.is_copy() && inst.reg(0).reg == inst.reg(1).reg)?;
    let (reg, kept_as_kill) = (copy.reg(0).reg, copy.reg(1).is_undef() || copy.operands.len() > 2);
    if kept_as_kill {
        let target = function.target.clone();
        function.edit(id, |inst| inst.set_opcode(&target, Opcode::KILL));
    } else {
        function.remove(id);
    }
    Some(Removal::IdentityCopy { reg, kept_as_kill })
}
