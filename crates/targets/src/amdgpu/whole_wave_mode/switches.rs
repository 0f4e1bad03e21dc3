//! Enters and leaves whole-wave mode. Every block starts and ends outside it, and each switch comes as early as it can.

use lanescope_analysis::LiveEditor;
use lanescope_machine::Named;
use lanescope_mir::{BlockId, Inst, InstId, Operand, Position, RegOperand, VReg};
use lanescope_pass::{Context, Progress};

use super::ACTIVE_LANES;
use super::marking::{Marks, is_for_active_lanes};
use super::reason::ModeChange;
use crate::amdgpu::wave::Wave;
use crate::amdgpu::{is_exec, may_read_exec};

struct Switch {
    position: Position,
    /// `$scc` is live there, and is kept in a register meanwhile.
    saves_condition: bool,
    /// The instruction that calls for the other mode, unless that is the end of the block.
    cause: Option<InstId>,
}

pub fn insert_all(code: &mut LiveEditor, marks: &Marks, context: &mut Context) -> Progress {
    let switches: Vec<_> = code.function().blocks().iter().flat_map(|&block| plan(code, marks, block)).collect();
    let (target, wave) = (&context.machine.target, Wave::of(&context.machine.target));
    for pair in switches.chunks(2) {
        let saved = code.declare(|function| wave.new_mask(function));
        let enter = target.build("ENTER_STRICT_WWM", [RegOperand::write(saved).into(), Operand::number(-1)]);
        let enter = insert(code, &pair[0], enter);
        let exit =
            target.build("EXIT_STRICT_WWM", [RegOperand::write(wave.exec).into(), RegOperand::read(saved).into()]);
        let exit = insert(code, &pair[1], exit);
        let inside = code.function().following(enter).take_while(|&id| id != exit);
        for setter in inside.filter(|&id| marks.sets_inactive_lanes(id)).collect::<Vec<_>>() {
            name_active_lanes(code, setter, saved, wave);
        }
        code.recompute(saved);
        context.decide(enter, || ModeChange::Entered { saved, cause: pair[0].cause })?;
        context.decide(exit, || ModeChange::Left { saved, cause: pair[1].cause })?;
    }
    code.forget_units();
    Ok(())
}

/// The switches of `block`, which enter and leave in turn.
fn plan(code: &LiveEditor, marks: &Marks, block: BlockId) -> Vec<Switch> {
    let function = code.function();
    let (mut switches, mut is_inside) = (Vec::new(), false);
    let mut earliest = Position { block, next: function.first_inst(block) };
    let depends_on_mode = |&id: &InstId| function[id].is_terminator() || may_read_exec(function, &function[id]);
    for cause in function.insts(block).filter(depends_on_mode).map(Some).chain([None]) {
        let needs_all = cause.is_some_and(|id| marks.needs_whole_wave(id) && !function[id].is_terminator());
        if needs_all != is_inside {
            // Entering overwrites `$scc`. LLVM is as careful about leaving where a shader would switch to quads.
            let may_use_quads =
                block == function.blocks()[0] && !cause.is_some_and(|id| is_for_active_lanes(function, id));
            switches.push(if needs_all || may_use_quads {
                avoiding_condition(code, earliest, cause)
            } else {
                Switch { position: earliest, saves_condition: false, cause }
            });
            is_inside = needs_all;
        }
        earliest = cause.map_or(earliest, |id| function.after(id));
    }
    switches
}

/// The first place from `earliest` up to `cause` at which `$scc` is dead, and otherwise the last one tried.
fn avoiding_condition(code: &LiveEditor, earliest: Position, cause: Option<InstId>) -> Switch {
    let (function, slots, target) = (code.function(), code.slots(), &code.machine().target);
    let condition = code.units().range(target.last_unit(target.reg_named("scc")));
    let last = slots.last_in(earliest.block);
    let slot_of = |next: Option<InstId>| next.map_or(last, |id| slots.at_or_after(function, id).min(last));
    let mut next = earliest.next;
    while let Some(reader) = condition.segment_at(slot_of(next)).and_then(|live| slots.inst_at(live.end))
        && slots.of(reader) < slot_of(cause)
    {
        next = function.next(reader);
    }
    while let Some(id) = next.filter(|&id| Some(id) != cause && function[id].defs().any(|def| is_exec(target, def))) {
        next = function.next(id);
    }
    Switch { position: Position { next, ..earliest }, saves_condition: condition.is_live_at(slot_of(next)), cause }
}

fn insert(code: &mut LiveEditor, switch: &Switch, mut inst: Inst) -> InstId {
    let (target, mut position) = (&code.machine().target, switch.position);
    if let Some(next) = position.next {
        inst = inst.located_at(&code[next]);
    }
    if switch.saves_condition {
        let (scc, class) = (target.reg_named("scc"), target.class_named("sreg_32_xm0"));
        let kept = code.declare(|function| function.new_vreg(class));
        code.insert(position, Inst::copy(target, RegOperand::write(kept), RegOperand::read(scc)));
        position.next = Some(code.insert(position, Inst::copy(target, RegOperand::write(scc), RegOperand::read(kept))));
        code.recompute(kept);
    }
    code.insert(position, inst)
}

fn name_active_lanes(code: &mut LiveEditor, setter: InstId, saved: VReg, wave: Wave) {
    let class = code.machine().target.class_named(if wave.lanes == 32 { "sreg_32_xm0_xexec" } else { "sreg_64_xexec" });
    code.set_class(saved, class);
    let placeholder = code[setter].reg(ACTIVE_LANES).reg.virt();
    code.rename_operand(setter, ACTIVE_LANES, saved);
    placeholder.into_iter().for_each(|vreg| code.recompute(vreg));
}
