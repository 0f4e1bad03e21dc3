//! `si-lower-control-flow`: turns the pseudo-instructions of divergent control flow into arithmetic on `$exec`, the
//! mask of the lanes that run. Matches `SILowerControlFlow`.
//!
//! ```text
//! %1 = SI_IF %0, %bb.2         %1 = COPY $exec
//!                              %2 = S_AND_B64 %1, %0
//!                              $exec = S_MOV_B64_term %2
//!                              S_CBRANCH_EXECZ %bb.2
//! ...                          ...
//! SI_END_CF %1                 $exec = S_OR_B64 $exec, %1
//! ```

mod reason;
mod rejoins;

use cranelift_entity::EntitySet;
use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Position, Reg, RegFlags, RegOperand, VReg};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Role, Snapshot};
use lanescope_target::OpcodeFlags;

use super::wave::Wave;
use reason::Lowering;

pub static PASS: Pass = Pass {
    name: "si-lower-control-flow",
    other_names: &["SILowerControlFlowPass", "SI Lower control flow pseudo instructions"],
    summary: "Turns SI_IF, SI_ELSE, SI_LOOP and SI_END_CF into arithmetic on the mask of the lanes that run.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::NoPhis,
    preserves: Preserves::NOTHING,
    run,
};

const PSEUDOS: [&str; 6] = ["SI_IF", "SI_ELSE", "SI_IF_BREAK", "SI_LOOP", "SI_WATERFALL_LOOP", "SI_END_CF"];

pub fn has_work(function: &Function) -> bool {
    function.all_insts().any(|id| PSEUDOS.contains(&function.opcode_name(id)))
}

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let function = &mut snapshot.function;
    let pseudos: Vec<_> = function.all_insts().filter(|&id| PSEUDOS.contains(&function.opcode_name(id))).collect();
    let mut lowerer = Lowerer {
        wave: Wave::of(&function.target),
        machine: context.machine,
        rejoins: Vec::new(),
        whole_masks: EntitySet::new(),
        function,
    };
    for id in pseudos {
        let (old, previous) = (lowerer.function[id].clone(), lowerer.function.previous(id));
        let block = lowerer.function.block_of(id);
        let decision = match lowerer.function.opcode_name(id) {
            "SI_IF" => lowerer.lower_if(id, &old),
            "SI_ELSE" => lowerer.lower_else(id, &old),
            "SI_IF_BREAK" => lowerer.lower_break(id, &old),
            "SI_END_CF" => lowerer.lower_rejoin(id, &old),
            _ => lowerer.lower_loop(id, &old),
        };
        lowerer.combine_masks_from(previous.or(lowerer.function.first_inst(block)));
        context.decide(id, || decision)?;
    }
    if context.machine.is_unoptimized { Ok(()) } else { lowerer.drop_inner_rejoins(context) }
}

struct Lowerer<'a> {
    function: &'a mut Function,
    machine: &'a Machine,
    wave: Wave,
    /// What each `SI_END_CF` has become.
    rejoins: Vec<InstId>,
    /// The registers that have a copy of all of `$exec` from before an `SI_IF`.
    whole_masks: EntitySet<VReg>,
}

fn read(reg: impl Into<Reg>) -> Operand {
    RegOperand::read(reg).into()
}

fn write(reg: impl Into<Reg>) -> Operand {
    RegOperand::write(reg).into()
}

fn with_dead_flags(mut inst: Inst, are_dead: bool) -> Inst {
    inst.set_flags(RegFlags::DEAD, are_dead, |operand| operand.is_def() && operand.is_implicit());
    inst
}

impl Lowerer<'_> {
    fn build(&self, old: &Inst, pattern: &str, operands: impl IntoIterator<Item = Operand>) -> Inst {
        self.wave.build(&self.machine.target, pattern, operands).located_at(old)
    }

    /// Puts `code` in the place of `id`, which its last instruction takes over.
    fn replace(&mut self, id: InstId, code: impl IntoIterator<Item = Inst>) {
        let mut code: Vec<_> = code.into_iter().collect();
        let last = code.pop().expect("every pseudo-instruction becomes something");
        code.into_iter().for_each(|inst| _ = self.function.insert_before(id, inst));
        self.function.rebuild(id, last);
    }

    /// Adds a conditional branch after the terminators from `id` on, but before a jump.
    fn add_branch(&mut self, id: InstId, old: &Inst, opcode: &str, destination: usize) {
        let is_jump = |&id: &InstId| self.function[id].has(OpcodeFlags::BARRIER);
        let position = Position { block: self.function.block_of(id), next: self.function.following(id).find(is_jump) };
        self.function.insert(position, self.build(old, opcode, [old.operands[destination].clone()]));
    }

    fn lower_if(&mut self, id: InstId, old: &Inst) -> Lowering {
        let (saved, exec) = (old.reg(0).reg, self.wave.exec);
        let saves_all = self.only_rejoins(id, saved);
        let whole = if saves_all { saved } else { self.wave.new_mask(self.function).into() };
        self.whole_masks.extend(whole.virt());
        let taken = self.wave.new_mask(self.function);

        // The implicit def keeps vector code from being scheduled into the sequence.
        let mut copy =
            Inst::copy(&self.machine.target, RegOperand::write(whole), RegOperand::read(exec)).located_at(old);
        copy.operands.push(RegOperand::write(exec).with(RegFlags::IMPLICIT).into());
        let mut code = vec![copy];
        code.push(with_dead_flags(
            self.build(old, "S_AND_B#", [write(taken), read(whole), old.operands[1].clone()]),
            true,
        ));
        if !saves_all {
            let rest = self.build(old, "S_XOR_B#", [write(saved), read(taken), read(whole)]);
            code.push(with_dead_flags(rest, old.reg_at(4).is_some_and(RegOperand::is_dead)));
        }
        code.push(self.build(old, "S_MOV_B#_term", [write(exec), RegOperand::read(taken).with(RegFlags::KILL).into()]));
        self.replace(id, code);
        self.add_branch(id, old, "S_CBRANCH_EXECZ", 2);
        Lowering::If { saved, saves_all }
    }

    /// Whether nothing but one `SI_END_CF` reads `saved`, and no lane is killed on the way there.
    fn only_rejoins(&self, id: InstId, saved: Reg) -> bool {
        let function = &*self.function;
        let readers: Vec<_> =
            saved.virt().into_iter().flat_map(|vreg| function.uses_of(vreg)).map(|(id, ..)| id).collect();
        let &[reader] = &readers[..] else { return false };
        if function.opcode_name(reader) != "SI_END_CF" {
            return false;
        }
        let mut seen = EntitySet::new();
        seen.insert(function.block_of(reader));
        let mut pending: Vec<BlockId> = function[function.block_of(id)].successors().collect();
        while let Some(block) = pending.pop() {
            if seen.insert(block) {
                if function.insts(block).any(|id| super::kills_lanes(function.opcode_name(id))) {
                    return false;
                }
                pending.extend(function[block].successors());
            }
        }
        true
    }

    fn lower_else(&mut self, id: InstId, old: &Inst) -> Lowering {
        let (saved, exec, block) = (old.reg(0).reg, self.wave.exec, self.function.block_of(id));
        let first_way = self.wave.new_mask(self.function);
        let all_on = self.build(old, "S_OR_SAVEEXEC_B#", [write(first_way), old.operands[1].clone()]);
        self.function.insert(Position { block, next: self.function.first_inst(block) }, all_on);
        let still_running = self.build(old, "S_AND_B#", [write(saved), read(exec), read(first_way)]);
        let switch = self.build(old, "S_XOR_B#_term", [write(exec), read(exec), read(saved)]);
        self.replace(id, [still_running, switch]);
        self.add_branch(id, old, "S_CBRANCH_EXECZ", 2);
        Lowering::Else { saved }
    }

    fn lower_break(&mut self, id: InstId, old: &Inst) -> Lowering {
        let function = &*self.function;
        // A vector comparison gives zero in the lanes that do not run.
        let def = old.reg_at(1).and_then(|condition| function.only_def(condition.reg.virt()?));
        let is_masked = def.is_some_and(|def| {
            function.block_of(def) == function.block_of(id) && super::is_vector_alu(&function.target, &function[def])
        });
        let (mut code, mut leaving) = (Vec::new(), old.operands[1].clone());
        if !is_masked {
            let masked = self.wave.new_mask(self.function);
            code.push(self.build(old, "S_AND_B#", [write(masked), read(self.wave.exec), leaving]));
            leaving = read(masked);
        }
        code.push(self.build(old, "S_OR_B#", [write(old.reg(0).reg), leaving, old.operands[2].clone()]));
        self.replace(id, code);
        Lowering::Break { left: old.reg(0).reg }
    }

    fn lower_loop(&mut self, id: InstId, old: &Inst) -> Lowering {
        let exec = self.wave.exec;
        if old.reg_at(0).is_some() {
            self.replace(id, [self.build(old, "S_ANDN2_B#_term", [write(exec), read(exec), old.operands[0].clone()])]);
            self.add_branch(id, old, "S_CBRANCH_EXECNZ", 1);
        } else {
            self.replace(id, [self.build(old, "S_CBRANCH_EXECNZ", [old.operands[0].clone()])]);
        }
        Lowering::Loop
    }

    /// Turns `AND x, (AND x, y)` into `AND x, y`, and likewise `OR`, in the run of such instructions from `first` on.
    fn combine_masks_from(&mut self, first: Option<InstId>) {
        let function = &*self.function;
        let is_logic =
            |&id: &InstId| matches!(function.opcode_name(id), "S_AND_B32" | "S_AND_B64" | "S_OR_B32" | "S_OR_B64");
        for id in std::iter::successors(first, |&id| function.next(id)).take_while(is_logic).collect::<Vec<_>>() {
            let [left, right] = [1, 2].map(|index| self.sources_behind(id, index));
            let (nested, replacement) = match (&left[..], &right[..]) {
                (&[outer], &[a, b]) => (2, other_than(outer, a, b)),
                (&[a, b], &[outer]) => (1, other_than(outer, a, b)),
                _ => continue,
            };
            let (Some(replacement), Some(inner)) = (replacement, self.function[id].reg(nested).reg.virt()) else {
                continue;
            };
            self.function.edit(id, |inst| {
                inst.operands.swap(nested, 2);
                inst.operands[2] = replacement.into();
            });
            if self.function.mentions(inner).len() == 1 {
                self.function.remove(self.function.mentions(inner)[0]);
            } else if let Some(vreg) = replacement.reg.virt() {
                self.function.edit_operands_of(vreg, |_, operand| operand.flags -= RegFlags::KILL);
            }
        }
    }

    /// The operand at `index` if it is physical, or else the sources of the copy or the like operation that makes it.
    fn sources_behind(&self, id: InstId, index: usize) -> Vec<RegOperand> {
        let function = &*self.function;
        let Some(&operand) = function[id].reg_at(index) else { return Vec::new() };
        let Some(vreg) = operand.reg.virt() else { return vec![operand] };
        let is_alike = |&def: &InstId| function[def].is_full_copy() || function[def].opcode() == function[id].opcode();
        let Some(def) = function.only_def(vreg).filter(is_alike) else { return Vec::new() };
        let sets_exec = |id: InstId| {
            function[id]
                .defs()
                .any(|def| super::is_exec(&function.target, def) && !(function[id].is_copy() && def.is_implicit()))
        };
        if function.preceding(id).find(|&other| other == def || sets_exec(other)) != Some(def) {
            return Vec::new();
        }
        let sources = function[def].uses().filter(|source| !source.is_implicit());
        sources.filter(|source| source.reg.is_virt() || source.is(self.wave.exec)).copied().collect()
    }
}

/// Of the sources `a` and `b` of an inner operation, the one that adds something to `outer`, if the other does not.
fn other_than(outer: RegOperand, a: RegOperand, b: RegOperand) -> Option<RegOperand> {
    let is_same = |x: RegOperand, y: RegOperand| (x.reg, x.sub) == (y.reg, y.sub);
    if is_same(outer, a) { Some(b) } else { (is_same(outer, b) || is_same(a, b)).then_some(a) }
}
