//! `processimpdefs`: replaces each `IMPLICIT_DEF` by `undef` flags on its readers, so that it takes no register.

use lanescope_machine::{Bug, Machine};
use lanescope_mir::{Function, Inst, InstId, Reg, RegFlags, RegOperand, VReg};
use lanescope_pass::words::counted;
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_target::{Opcode, PhysReg};

pub static PASS: Pass = Pass {
    name: "processimpdefs",
    other_names: &["process-imp-defs", "ProcessImplicitDefsPass", "Process Implicit Definitions"],
    summary: "Removes each IMPLICIT_DEF and marks its readers undef, following copies of undefined values.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::Ssa,
    preserves: Preserves::CONTROL_FLOW,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let function = &mut snapshot.function;
    for block in function.blocks().to_vec() {
        let is_plain = |inst: &Inst| inst.is_implicit_def() && inst.reg(0).reg != Reg::None;
        let mut pending: Vec<_> = function.insts(block).filter(|&id| is_plain(&function[id])).collect();
        while let Some(id) = pending.pop() {
            let reg = function[id].reg(0).reg;
            let readers = match reg {
                Reg::Virt(vreg) => Some(mark_virtual_reads(function, vreg)),
                _ => reg.phys().and_then(|reg| mark_physical_reads(function, context.machine, id, reg)),
            };
            let Some(readers) = readers else { continue };
            function.remove(id);
            context.decide(id, || Undefined::ImplicitDefDissolved { reg, readers: readers.len() })?;

            for reader in readers {
                if reg.is_virt() && moves_nothing(&function[reader]) {
                    let undefined = Inst::implicit_def(&function.target, Reg::None).located_at(&function[reader]);
                    function.edit(reader, |inst| *inst = with_result(undefined, *inst.reg(0)));
                    pending.push(reader);
                    context.decide(reader, || Undefined::BecameImplicitDef { reg: function[reader].reg(0).reg })?;
                }
            }
        }
    }
    Ok(())
}

fn with_result(mut inst: Inst, result: RegOperand) -> Inst {
    *inst.reg_mut(0) = RegOperand { tied: None, ..result };
    inst
}

fn moves_nothing(inst: &Inst) -> bool {
    let only_moves =
        inst.is_copy_like() || matches!(inst.opcode(), Opcode::INSERT_SUBREG | Opcode::REG_SEQUENCE | Opcode::PHI);
    only_moves && !inst.uses().any(RegOperand::reads)
}

fn mark_virtual_reads(function: &mut Function, vreg: VReg) -> Vec<InstId> {
    let readers: Vec<_> =
        function.users(vreg).filter(|&id| function[id].uses().any(|operand| operand.is(vreg))).collect();
    mark_undef(function, readers, |operand| operand.is(vreg))
}

/// Marks the reads that follow in the block. Returns them if the def may go: it stays for a reader in another block,
/// and for one that reads more than `reg`.
fn mark_physical_reads(function: &mut Function, machine: &Machine, def: InstId, reg: PhysReg) -> Option<Vec<InstId>> {
    let target = function.target.clone();
    function.edit(def, |inst| inst.operands.truncate(1));
    let named = |operand: &RegOperand| operand.reg.phys().filter(|&other| target.overlap(reg, other));
    if machine.replays(Bug::MarkFirstReaderOnly) {
        let first = function.following(def).find(|&id| function[id].regs().any(|operand| named(operand).is_some()))?;
        return Some(mark_undef(function, vec![first], |operand| named(operand).is_some()));
    }
    let holds_more = |wider: PhysReg| {
        let mut others = target.units(wider).filter(|&unit| !target.units(reg).any(|own| own == unit));
        others.any(|unit| !target.is_artificial(target.unit_roots(unit)[0]))
    };
    let (mut readers, mut overwritten) = (Vec::new(), None);
    for id in function.following(def).filter(|&id| !function[id].is_debug()) {
        if function[id].uses().filter_map(named).any(holds_more) {
            return None;
        }
        readers.extend(function[id].uses().find_map(named).map(|_| id));
        if function[id].defs().any(|written| named(written).is_some()) {
            overwritten = Some(function[id].defs().filter_map(named).any(|written| target.includes(written, reg)));
            break;
        }
    }
    let is_live_out = || {
        let mut live_out = function[function.block_of(def)].successors().flat_map(|to| &function[to].live_ins);
        live_out.any(|&(live, _)| target.overlap(live, reg))
    };
    let may_go = overwritten.unwrap_or_else(|| !readers.is_empty() && !is_live_out());
    may_go.then(|| mark_undef(function, readers, |operand| named(operand).is_some()))
}

fn mark_undef(function: &mut Function, readers: Vec<InstId>, is_named: impl Fn(&RegOperand) -> bool) -> Vec<InstId> {
    for &id in &readers {
        function
            .edit(id, |inst| inst.set_flags(RegFlags::UNDEF, true, |operand| operand.is_use() && is_named(operand)));
    }
    readers
}

#[derive(Clone, Debug, PartialEq)]
pub enum Undefined {
    ImplicitDefDissolved { reg: Reg, readers: usize },
    BecameImplicitDef { reg: Reg },
}

impl Reason for Undefined {
    fn kind(&self) -> &'static str {
        "undef"
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::ImplicitDefDissolved { reg, .. } => vec![reg],
            Self::BecameImplicitDef { reg } => vec![reg],
        }
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        let reg = |reg: Reg| function.reg_text(reg);
        match *self {
            Self::ImplicitDefDissolved { reg: defined, readers } => {
                format!(
                    "The IMPLICIT_DEF of {} goes, and {} marked undef.",
                    reg(defined),
                    counted(readers, "read is", "reads are")
                )
            }
            Self::BecameImplicitDef { reg: defined } => {
                format!("Every input of {} is undefined, so it is undefined too.", reg(defined))
            }
        }
    }
}
