//! `phi-node-elimination`: turns each PHI into copies.
//!
//! The copies go through a new register, so that PHIs which read each other's results cannot see a new value early:
//!
//! ```text
//! bb.1: ...                                bb.1: %9 = COPY %1
//! bb.2: ...                                bb.2: %9 = COPY %2
//! bb.3: %3 = PHI %1, %bb.1, %2, %bb.2      bb.3: %3 = COPY %9
//! ```

mod edges;
mod reason;

use cranelift_entity::EntitySet;
use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Position, Reg, RegFlags, RegOperand, VReg};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Role, Snapshot};
use lanescope_target::{Opcode, SubReg};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::live_variables::Marker;
use reason::PhiElimination;

pub static PASS: Pass = Pass {
    name: "phi-node-elimination",
    other_names: &["PHIEliminationPass", "Eliminate PHI nodes for register allocation"],
    summary: "Replaces each PHI by copies in its predecessors, splitting an edge where that keeps a copy off other paths.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::Selected,
    preserves: Preserves::NOTHING,
    run,
};

/// A PHI's value on one edge.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Input {
    vreg: VReg,
    part: SubReg,
    is_undef: bool,
    from: BlockId,
}

fn inputs(phi: &Inst) -> impl DoubleEndedIterator<Item = Input> + '_ {
    phi.operands[1..].chunks(2).filter_map(|pair| {
        let source = pair[0].reg()?;
        Some(Input { vreg: source.reg.virt()?, part: source.sub, is_undef: source.is_undef(), from: pair[1].block()? })
    })
}

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let function = &mut snapshot.function;
    function.properties.is_ssa = false;
    if snapshot.knows_kills && context.machine.options.switch("disable-phi-elim-edge-splitting") != Some(true) {
        edges::split_where_useful(function, &snapshot.control_flow, snapshot.knows_loops, context)?;
    }

    let mut lowering = Lowering {
        machine: context.machine,
        carriers: FxHashMap::default(),
        undefined_sources: Vec::new(),
        prolonged: EntitySet::new(),
    };
    // The registers whose last reads may move. Those of branches are among them, since splitting edges rebuilds branches.
    let branches = function.blocks().iter().flat_map(|&block| function.terminators(block));
    let mut disturbed = EntitySet::new();
    disturbed.extend(branches.flat_map(|id| function[id].regs()).filter_map(|operand| operand.reg.virt()));
    let known_vregs = function.vregs().len();
    let mut lowered_any = false;
    for block in function.blocks().to_vec() {
        // Each copy goes first, so they end up in the reverse order of the PHIs, as in llc.
        let phis: Vec<_> = function.phis(block).collect();
        let Some(&last) = phis.last() else { continue };
        let leads =
            |inst: &Inst| inst.is_position() || context.machine.hooks.is_block_prologue(function, inst, Reg::None);
        let prologue: Vec<_> = function.following(last).take_while(|&id| leads(&function[id])).collect();
        let mut position = function.after(*prologue.last().unwrap_or(&last));
        for phi in phis {
            disturbed.extend(function[phi].regs().filter_map(|operand| operand.reg.virt()));
            let (copy, reason) = lowering.lower(function, phi, &prologue, &mut position);
            lowered_any = true;
            context.decide(copy, || reason)?;
        }
    }
    for vreg in lowering.undefined_sources {
        if let Some(def) = function.only_def(vreg)
            && function.uses_of(vreg).next().is_none()
        {
            function.remove(def);
        }
    }
    function.properties.no_phis = true;

    if lowered_any && snapshot.knows_kills {
        disturbed.extend(function.vregs().skip(known_vregs));
        let mut marker = Marker::new(function);
        disturbed.iter().for_each(|vreg| _ = marker.mark(function, vreg));
    }
    Ok(())
}

struct Lowering<'a> {
    machine: &'a Machine,
    /// The register that carries each set of inputs. PHIs on critical edges share one, saving copies on other paths.
    carriers: FxHashMap<Vec<Input>, VReg>,
    undefined_sources: Vec<VReg>,
    /// The inputs that have lost their kill flags.
    prolonged: EntitySet<VReg>,
}

impl Lowering<'_> {
    /// Returns the instruction that now defines the PHI's result. It keeps the PHI's identity.
    fn lower(
        &mut self,
        function: &mut Function,
        phi: InstId,
        prologue: &[InstId],
        position: &mut Position,
    ) -> (InstId, PhiElimination) {
        let target = &self.machine.target;
        let (original, block) = (function[phi].clone(), position.block);
        let output = *original.reg(0);
        let result = output.reg.virt().expect("a verified PHI defines a virtual register");
        let is_undefined = |function: &Function, input: Input| {
            input.is_undef || function.defs_of(input.vreg).all(|(def, ..)| function[def].is_implicit_def())
        };

        let (mut carrier, mut shared) = (None, false);
        // Round a loop, the PHI's own result brings nothing new.
        if !inputs(&original).all(|input| input.vreg == result || is_undefined(function, input)) {
            let may_share = function[block].predecessors().iter().all(|&from| function[from].edges().len() > 1);
            let key: Vec<_> = inputs(&original).collect();
            let known = if may_share { self.carriers.get(&key).copied() } else { None };
            let chosen = known.unwrap_or_else(|| function.new_vreg(function.class(result)));
            self.carriers.insert(key, chosen);
            (carrier, shared) = (Some(chosen), known.is_some());
        }

        let mut replacement = match carrier {
            Some(carrier) => Inst::copy(target, output, RegOperand::read(carrier)),
            None => Inst::new(target, Opcode::IMPLICIT_DEF, [output.into()]),
        };
        replacement = replacement.located_at(&original);
        let early_reader = self.reader_to_precede(function, phi, carrier, prologue);
        function.rebuild(phi, replacement);
        function.move_to(phi, early_reader.map_or(*position, |reader| function.before(reader)));
        position.next = if early_reader.is_some() { position.next } else { Some(phi) };

        // Like llc's table of PHI positions, this is not printed while its register is virtual.
        if let Some((carrier, number)) = carrier.zip(original.debug_number()) {
            let operands = [RegOperand::read(carrier).into(), Operand::number(number.into())];
            function.insert_before(phi, Inst::new(target, Opcode::DBG_PHI, operands));
            position.next = if early_reader.is_some() { position.next } else { function.previous(phi) };
        }

        if !shared && let Some(carrier) = carrier {
            let mut served = FxHashSet::default();
            for input in inputs(&original).rev().filter(|input| served.insert(input.from)) {
                self.copy_input(function, input, is_undefined(function, input), carrier, block);
            }
        }
        (phi, PhiElimination::PhiLowered { result, carrier, shared })
    }

    /// The reader of the PHI's result just before which its copy goes, if any. A block's prologue stays ahead
    /// of the copies, but for those that it reads.
    fn reader_to_precede(
        &self,
        function: &Function,
        phi: InstId,
        carrier: Option<VReg>,
        prologue: &[InstId],
    ) -> Option<InstId> {
        let result = function[phi].reg(0).reg;
        let reads = |&id: &InstId| function[id].uses().any(|operand| operand.reg == result);
        let is_last = function.next(phi).is_none_or(|next| !function[next].is_phi());
        if !prologue.is_empty() || !is_last || !self.machine.hooks.sinks_last_phi_copy() {
            return prologue.iter().copied().find(reads);
        }
        let carrier = carrier?;
        let ends_search = |id: InstId| function[id].is_terminator() || function[id].access(carrier).writes;
        function
            .following(phi)
            .find(|id| reads(id) || ends_search(*id))
            .filter(reads)
            .map(|id| function.bundle_head(id))
    }

    fn copy_input(&mut self, function: &mut Function, input: Input, is_undefined: bool, carrier: VReg, block: BlockId) {
        let target = &self.machine.target;
        let (to, from) = (RegOperand::write(carrier), RegOperand::read(input.vreg).part(input.part));
        let position = end_of_edge(function, input.from, block, input.vreg);
        if is_undefined {
            self.undefined_sources.extend(
                Some(input.vreg)
                    .filter(|&vreg| function.only_def(vreg).is_some_and(|def| function[def].is_implicit_def())),
            );
            function.insert(position, Inst::implicit_def(target, carrier));
            return;
        }
        if self.prolonged.insert(input.vreg) {
            let kills = function.operands_of(input.vreg).filter(|(.., operand)| operand.is_kill());
            for (id, index, flags) in kills.map(|(id, index, operand)| (id, index, operand.flags)).collect::<Vec<_>>() {
                function.set_operand_flags(id, index, flags - RegFlags::KILL);
            }
        }
        let writes_input = |&id: &InstId| function[id].is_terminator() && function[id].access(input.vreg).writes;
        let terminator =
            function.terminators(input.from).find(writes_input).and_then(|_| function.only_def(input.vreg));
        match terminator.map(|def| (def, self.machine.hooks.copy_among_terminators(function, to, from))) {
            None => _ = function.insert(position, Inst::copy(target, to, from)),
            Some((def, Some(copy))) => _ = function.insert_after(def, copy),
            // Nothing can follow it in the block, so it has to write the carrier itself.
            Some((_, None)) => function.edit_operands_of(input.vreg, |_, operand| operand.reg = carrier.into()),
        }
    }
}

/// The last gap of `from` where code that reads `vreg` still runs on the way to `to`. An exception or an `asm goto`
/// leaves from the middle of the block.
pub(crate) fn end_of_edge(function: &Function, from: BlockId, to: BlockId, vreg: VReg) -> Position {
    let throws = function[to].is_landing_pad();
    if !throws && !function[to].is_asm_goto_target() {
        return function.before_terminators(from);
    }
    let found = function.insts(from).rev().filter(|&id| !function[id].is_phi()).find_map(|id| match &function[id] {
        inst if inst.access(vreg).writes => Some(function.after(id)),
        inst if inst.opcode() == Opcode::INLINEASM_BR || (throws && inst.is_call()) => Some(function.before(id)),
        _ => None,
    });
    found.unwrap_or(function.after_phis_and_labels(from))
}
