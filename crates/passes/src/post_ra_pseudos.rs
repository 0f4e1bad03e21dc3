//! `postrapseudos`: turns each `COPY` and `SUBREG_TO_REG` into the target's moves, or into nothing.
//!
//! ```text
//! $q1_q2 = COPY $q0_q1     becomes  $q2 = ORRv16i8 $q1, $q1
//!                                   $q1 = ORRv16i8 $q0, $q0
//! ```
//!
//! `llc`'s pass also expands the target's own pseudo-instructions, which we leave to it.

use fixedbitset::FixedBitSet;
use lanescope_machine::PhysicalCopy;
use lanescope_mir::{Function, Inst, InstFlags, InstId, Position, Reg, RegFlags, RegOperand};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Removal, Role, Snapshot};
use lanescope_target::{LaneMask, Opcode, Pack, PhysReg};

pub static PASS: Pass = Pass {
    name: "postrapseudos",
    other_names: &["post-ra-pseudos", "ExpandPostRAPseudosPass", "Post-RA pseudo instruction expansion pass"],
    summary: "Turns each copy into the target's move instructions, part by part for a tuple.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::Any,
    preserves: Preserves::CONTROL_FLOW,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let (function, machine) = (&mut snapshot.function, context.machine);
    let always_live = machine.always_live(function);
    for block in function.blocks().to_vec() {
        let mut defined = Defined::new(&machine.target, &always_live, &function[block].live_ins);
        for id in function.insts(block).collect::<Vec<_>>() {
            let Some(copy) = physical_copy(&machine.target, &function[id]) else {
                defined.step(function, id);
                continue;
            };
            let PhysicalCopy { to, from, .. } = copy;
            let reason = if let Some(because) = needless(&function[id], copy) {
                defined.step(function, id);
                // A `KILL` stays wherever the copy says something about liveness.
                if because == NeedlessCopy::AlreadyInPlace && function[id].operands.len() == 2 {
                    function.remove(id);
                    context.decide(id, || Removal::IdentityCopy { reg: to.into(), kept_as_kill: false })?;
                    continue;
                }
                turn_into_kill(function, id);
                Expansion::CopyBecameKill { to, because }
            } else if let Some(code) = machine.hooks.expand_copy(function, copy) {
                let moves = code.len();
                replace(function, id, copy, code, &mut defined);
                Expansion::CopyExpanded { to, from, moves }
            } else {
                defined.step(function, id);
                let left = Expansion::CopyLeft { to, from };
                context.warn(left.sentence(function, function.opcode_name(id)));
                left
            };
            context.decide(id, || reason)?;
        }
    }
    Ok(())
}

fn source(inst: &Inst) -> &RegOperand {
    inst.reg(if inst.is_copy() { 1 } else { 2 })
}

fn physical_copy(pack: &Pack, inst: &Inst) -> Option<PhysicalCopy> {
    if !inst.is_copy_like() {
        return None;
    }
    let result = inst.reg_at(0)?.reg.phys()?;
    let to = if inst.is_copy() { result } else { pack.sub_reg(result, inst.sub_reg_index(3))? };
    Some(PhysicalCopy { to, from: source(inst).reg.phys()?, kills: source(inst).is_kill() })
}

fn needless(inst: &Inst, copy: PhysicalCopy) -> Option<NeedlessCopy> {
    if inst.all_defs_are_dead() {
        Some(NeedlessCopy::ResultIsDead)
    } else if source(inst).is_undef() {
        Some(NeedlessCopy::SourceIsUndefined)
    } else {
        (copy.to == copy.from).then_some(NeedlessCopy::AlreadyInPlace)
    }
}

fn turn_into_kill(function: &mut Function, id: InstId) {
    let target = function.target.clone();
    function.edit(id, |inst| {
        inst.set_opcode(&target, Opcode::KILL);
        inst.operands.retain(|operand| operand.reg().is_some());
    });
}

/// The last move takes over the copy's identity, and what it said about other registers.
fn replace(function: &mut Function, id: InstId, copy: PhysicalCopy, code: Vec<Inst>, defined: &mut Defined) {
    let (old, target, is_bundled) = (function[id].clone(), function.target.clone(), function.is_bundled(id));
    let wider_result = (!old.is_copy()).then(|| RegOperand::write(old.reg(0).reg).with(RegFlags::IMPLICIT));
    let inherited = wider_result.into_iter().chain(old.regs().copied().filter(RegOperand::is_implicit));
    let last = code.len() - 1;
    for (at, inst) in code.into_iter().enumerate() {
        let mut inst = inst.located_at(&old);
        inst.flags = old.flags;
        inst.flags.set(InstFlags::BUNDLED, if at == 0 { old.is_bundled_with_previous() } else { is_bundled });
        if source(&old).flags.contains(RegFlags::INTERNAL) {
            inst.set_flags(RegFlags::INTERNAL, true, |operand| {
                operand.is_use() && overlaps(&target, operand, copy.from)
            });
        } else if function.properties.tracks_liveness {
            defined.mark_undefined_reads(&mut inst);
        }
        let placed = if at == last {
            for mut operand in inherited.clone() {
                // Earlier moves have already written parts of the destination, and those must stay live.
                if overlaps(&target, &operand, copy.to) {
                    operand.flags -= RegFlags::KILL;
                }
                inst.operands.push(operand.into());
            }
            inst.annotations.clone_from(&old.annotations);
            function.edit(id, |old| *old = inst);
            id
        } else {
            function.insert(Position { block: function.block_of(id), next: Some(id) }, inst)
        };
        defined.step(function, placed);
    }
}

fn overlaps(pack: &Pack, operand: &RegOperand, reg: PhysReg) -> bool {
    operand.reg.phys().is_some_and(|named| pack.overlap(named, reg))
}

/// The register units that hold a value. A tuple may be copied with only some members defined, and the moves of
/// the others must say so.
struct Defined<'a> {
    pack: &'a Pack,
    always_live: &'a FixedBitSet,
    units: FixedBitSet,
}

impl<'a> Defined<'a> {
    fn new(pack: &'a Pack, always_live: &'a FixedBitSet, live_ins: &[(PhysReg, LaneMask)]) -> Self {
        let mut units = FixedBitSet::with_capacity(pack.unit_count());
        for &(reg, lanes) in live_ins {
            // A register without parts is live whatever its mask says.
            let is_live = |held: LaneMask| held.overlaps(lanes) || pack.sub_regs(reg).is_empty();
            units
                .extend(pack.unit_lanes(reg).iter().filter(|&&(_, held)| is_live(held)).map(|&(unit, _)| unit.index()));
        }
        Self { pack, always_live, units }
    }

    fn step(&mut self, function: &Function, id: InstId) {
        let pack = self.pack;
        let units =
            |operand: &RegOperand| operand.reg.phys().into_iter().flat_map(|reg| pack.units(reg)).map(usize::from);
        let written = |id: InstId| function[id].defs().filter(|def| !def.is_dead()).flat_map(units);
        // The other members of a bundle still see what this one ends.
        if function.next(id).is_some_and(|next| function[next].is_bundled_with_previous()) {
            return self.units.extend(written(id));
        }
        let members = || function.bundle(function.bundle_head(id));
        for inst in members().map(|id| &function[id]) {
            let ended = inst.regs().filter(|operand| operand.is_kill() || operand.is_dead());
            ended.flat_map(units).for_each(|unit| self.units.remove(unit));
            for mask in inst.masks() {
                let survives =
                    |&unit: &usize| !pack.unit_roots(unit.into()).iter().all(|&root| mask.clobbers(pack, root));
                let survivors: Vec<_> = self.units.ones().filter(survives).collect();
                self.units.clear();
                self.units.extend(survivors);
            }
        }
        self.units.extend(members().flat_map(written));
    }

    fn holds_value(&self, reg: PhysReg) -> bool {
        let mut defined = self.pack.units(reg).filter(|unit| self.units.contains(unit.index()));
        self.always_live.contains(reg.index())
            || defined.any(|unit| !self.pack.is_artificial(self.pack.unit_roots(unit)[0]))
    }

    /// A read of a member is in order as it is if the instruction also reads a live tuple around it.
    fn mark_undefined_reads(&self, inst: &mut Inst) {
        let read = inst.uses().filter_map(|operand| operand.reg.phys());
        let live: Vec<_> = read.filter(|&reg| self.holds_value(reg)).collect();
        inst.set_flags(RegFlags::UNDEF, true, |operand| match operand.reg {
            Reg::Phys(reg) => operand.is_use() && !live.iter().any(|&whole| self.pack.includes(whole, reg)),
            _ => false,
        });
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expansion {
    CopyExpanded { to: PhysReg, from: PhysReg, moves: usize },
    CopyBecameKill { to: PhysReg, because: NeedlessCopy },
    CopyLeft { to: PhysReg, from: PhysReg },
}

/// Why a copy takes no instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NeedlessCopy {
    ResultIsDead,
    SourceIsUndefined,
    AlreadyInPlace,
}

impl Reason for Expansion {
    fn kind(&self) -> &'static str {
        match self {
            Self::CopyExpanded { .. } => "convert",
            Self::CopyBecameKill { .. } => "erase",
            Self::CopyLeft { .. } => "refuse",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::CopyExpanded { to, from, .. } => vec![to.into(), from.into()],
            Self::CopyBecameKill { to, .. } => vec![to.into()],
            Self::CopyLeft { to, from } => vec![to.into(), from.into()],
        }
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let phys = |reg: PhysReg| function.reg_text(reg);
        match *self {
            Self::CopyExpanded { to, from, moves: 1 } => {
                format!("The copy from {} to {} is done by {opcode}.", phys(from), phys(to))
            }
            Self::CopyExpanded { to, from, moves } => format!(
                "The copy from {} to {} takes {moves} instructions{}.",
                phys(from),
                phys(to),
                if function.target.overlap(to, from) {
                    ", ordered so that each part is read before it is overwritten"
                } else {
                    ""
                }
            ),
            Self::CopyBecameKill { to, because } => format!(
                "The copy to {} becomes a KILL, which takes no instruction: {}.",
                phys(to),
                match because {
                    NeedlessCopy::ResultIsDead => "nothing reads its result",
                    NeedlessCopy::SourceIsUndefined => "its source is undefined",
                    NeedlessCopy::AlreadyInPlace => "the value is already there",
                }
            ),
            Self::CopyLeft { to, from } => {
                format!("Lanescope knows no instruction that copies {} to {}, so {opcode} stays.", phys(from), phys(to))
            }
        }
    }
}
