//! `init-undef`: keeps an early-clobber result off the registers of its undefined inputs.
//!
//! An undefined input is not live, so the allocator may give its register to the result, and the hardware may reject
//! the overlap. `INIT_UNDEF` is a def that costs nothing and makes the input live.
//!
//! ```text
//! %5:vr = INIT_UNDEF
//! %6:vrm2 = INSERT_SUBREG %1, %5, %subreg.sub_vrm1_1    ; only sub_vrm1_0 of %1 was defined
//! early-clobber %2:vrm2 = VRGATHER %6
//! ```

use lanescope_analysis::{LaneFlow, LaneUse};
use lanescope_machine::Bug;
use lanescope_mir::{Function, Inst, InstId, Operand, Reg, RegFlags, RegOperand, VReg};
use lanescope_pass::words::under;
use lanescope_pass::{Context, Form, LaneReport, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_target::{Class, LaneMask, Opcode, SubReg};

pub static PASS: Pass = Pass {
    name: "init-undef",
    other_names: &["InitUndefPass", "riscv-init-undef"],
    summary: "Gives the undefined inputs and lanes of early-clobber instructions a def, so that the result cannot overlap them.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::Ssa,
    preserves: Preserves::CONTROL_FLOW,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let function = &mut snapshot.function;
    if !function.target.variant().early_clobber_avoids_undef {
        return Ok(());
    }
    let clobbers_early = |inst: &Inst| inst.defs().any(RegOperand::is_early_clobber);
    let tracks_lanes = context.machine.sub_reg_liveness;
    let follows_copies = tracks_lanes || !context.machine.replays(Bug::InitUndefMissesCopies);
    let needs_flow = follows_copies && function.all_insts().any(|id| clobbers_early(&function[id]));
    let flow = needs_flow.then(|| LaneFlow::new(function));
    // Where lanes are tracked each is filled in. Elsewhere a register is live as a whole if any lane has a value.
    let (lane_flow, whole_flow) = if tracks_lanes { (flow.as_ref(), None) } else { (None, flow.as_ref()) };

    for id in function.all_insts().collect::<Vec<_>>() {
        if let Some(reason) = name_passthru(function, id) {
            context.decide(id, || reason)?;
        }
        if !clobbers_early(&function[id]) {
            continue;
        }
        let untied = function[id]
            .indexed_regs()
            .filter(|(_, operand)| operand.tied.is_none() && operand.is_use() && operand.reg.is_virt());
        let sources: Vec<_> = untied.map(|(index, _)| index).collect();
        if context.machine.replays(Bug::NoInitUndef) {
            for &index in &sources {
                if let Some(omission) = left_undefined(function, lane_flow, function[id].reg(index)) {
                    context.decide(id, || omission)?;
                }
            }
            continue;
        }
        for (&index, flow) in sources.iter().zip(lane_flow.into_iter().cycle()) {
            if let Some(reason) = fill_missing_lanes(function, flow, id, index) {
                context.decide(id, || reason)?;
            }
        }
        for &index in &sources {
            if let Some(reason) = replace_undefined(function, whole_flow, id, index) {
                context.decide(id, || reason)?;
            }
        }
    }
    Ok(())
}

/// Puts `%new = OPCODE SOURCES` before `user`.
fn define_before(function: &mut Function, user: InstId, opcode: Opcode, class: Class, sources: &[Operand]) -> VReg {
    let vreg = function.new_vreg(class);
    let operands = [RegOperand::write(vreg).into()].into_iter().chain(sources.iter().cloned());
    function.insert_before(user, Inst::new(&function.target, opcode, operands).located_at(&function[user]));
    vreg
}

/// Instruction selection writes "no passthru" as `$noreg`, so that equal instructions look equal.
fn name_passthru(function: &mut Function, id: InstId) -> Option<Initialization> {
    let inst = &function[id];
    let index = usize::from(inst.reg_at(0).filter(|result| result.is_def())?.tied?);
    if inst.reg(index).reg != Reg::None {
        return None;
    }
    let class = inst.operand_class(&function.target, index)?;
    let vreg = define_before(function, id, Opcode::IMPLICIT_DEF, class, &[]);
    function.edit(id, |inst| inst.reg_mut(index).reg = vreg.into());
    Some(Initialization::PassthruMadeExplicit { vreg })
}

fn fill_missing_lanes(function: &mut Function, flow: &LaneFlow, id: InstId, index: usize) -> Option<Initialization> {
    let source = function[id].reg(index).reg.virt()?;
    let (class, lanes) = (function.class(source), flow.of(source));
    let parts =
        function.target.covering_indices(class, lanes.used.without(lanes.defined)).filter(|parts| !parts.is_empty())?;
    // An artificial part has no class, and nothing can be allocated to it anyway.
    let classes: Vec<_> =
        parts.iter().map(|&part| function.target.class_of_part(class, part)).collect::<Option<_>>()?;

    let mut replacement = source;
    for (part, part_class) in parts.iter().zip(classes) {
        let filler = define_before(function, id, Opcode::INIT_UNDEF, part_class, &[]);
        let sources =
            [RegOperand::read(replacement).into(), RegOperand::read(filler).into(), Operand::number(part.0.into())];
        replacement = define_before(function, id, Opcode::INSERT_SUBREG, class, &sources);
    }
    function.edit(id, |inst| inst.reg_mut(index).reg = replacement.into());
    Some(Initialization::MissingLanesInitialized { source, lanes, parts, replacement })
}

/// The register of `operand`, if none of it has a value.
fn undefined_source(function: &Function, flow: Option<&LaneFlow>, operand: &RegOperand) -> Option<VReg> {
    let is_undefined = |&vreg: &VReg| {
        operand.is_undef()
            || function.defs_of(vreg).any(|(def, ..)| function[def].is_implicit_def())
            || flow.is_some_and(|flow| flow.of(vreg).defined.is_empty())
    };
    operand.reg.virt().filter(is_undefined)
}

fn left_undefined(function: &Function, flow: Option<&LaneFlow>, operand: &RegOperand) -> Option<Initialization> {
    let source = operand.reg.virt()?;
    let lanes = match undefined_source(function, None, operand) {
        Some(_) => LaneUse { used: function.all_lanes(source), defined: LaneMask::NONE },
        None => flow?.of(source),
    };
    lanes.used.without(lanes.defined).any().then_some(Initialization::LeftUndefined { source, lanes })
}

fn replace_undefined(
    function: &mut Function,
    flow: Option<&LaneFlow>,
    id: InstId,
    index: usize,
) -> Option<Initialization> {
    let source = undefined_source(function, flow, function[id].reg(index))?;
    let replacement = define_before(function, id, Opcode::INIT_UNDEF, function.class(source), &[]);
    function.edit(id, |inst| {
        inst.reg_mut(index).reg = replacement.into();
        inst.reg_mut(index).flags.remove(RegFlags::UNDEF);
    });
    Some(Initialization::UndefinedSourceInitialized { source, replacement })
}

#[derive(Clone, Debug, PartialEq)]
pub enum Initialization {
    PassthruMadeExplicit {
        vreg: VReg,
    },
    UndefinedSourceInitialized {
        source: VReg,
        replacement: VReg,
    },
    MissingLanesInitialized {
        source: VReg,
        lanes: LaneUse,
        parts: Vec<SubReg>,
        replacement: VReg,
    },
    /// What `-replay-bug` has left undone.
    LeftUndefined {
        source: VReg,
        lanes: LaneUse,
    },
}

impl Reason for Initialization {
    fn kind(&self) -> &'static str {
        match self {
            Self::PassthruMadeExplicit { .. }
            | Self::UndefinedSourceInitialized { .. }
            | Self::MissingLanesInitialized { .. } => "initialize",
            Self::LeftUndefined { .. } => "bug",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::PassthruMadeExplicit { vreg } => vec![vreg.into()],
            Self::UndefinedSourceInitialized { replacement, source } => vec![replacement.into(), source.into()],
            Self::MissingLanesInitialized { replacement, source, .. } => vec![replacement.into(), source.into()],
            Self::LeftUndefined { source, .. } => vec![source.into()],
        }
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let virt = |vreg: VReg| function.reg_text(vreg);
        let lanes_of = |vreg: VReg, lanes: LaneMask| function.target.describe_lanes(function.class(vreg), lanes);
        match *self {
            Self::PassthruMadeExplicit { vreg } => {
                format!(
                    "The tied source of {opcode} was $noreg. A tie needs a register, so it is now the IMPLICIT_DEF {}.",
                    virt(vreg)
                )
            }
            Self::UndefinedSourceInitialized { source, replacement } => format!(
                "{} is undefined, so it could share a register with the early-clobber result of {opcode}. The INIT_UNDEF {} takes its place.",
                virt(source),
                virt(replacement)
            ),
            Self::MissingLanesInitialized { source, lanes, ref parts, replacement } => format!(
                "{opcode} is early-clobber, and {} has {} used but {} defined. {} fills in {} with INIT_UNDEF.",
                virt(source),
                lanes_of(source, lanes.used),
                lanes_of(source, lanes.defined),
                virt(replacement),
                parts.iter().map(|&part| &function.target.sub_reg_names[part]).collect::<Vec<_>>().join(" and ")
            ),
            Self::LeftUndefined { source, lanes } => under(
                Bug::NoInitUndef,
                format!(
                    "{} keeps {} undefined, and the early-clobber result of {opcode} may be put there",
                    virt(source),
                    lanes_of(source, lanes.used.without(lanes.defined))
                ),
            ),
        }
    }

    fn lineage(&self) -> Option<(VReg, &[VReg])> {
        match self {
            Self::UndefinedSourceInitialized { source, replacement }
            | Self::MissingLanesInitialized { source, replacement, .. } => {
                Some((*source, std::slice::from_ref(replacement)))
            }
            _ => None,
        }
    }

    fn lane_report(&self) -> Option<LaneReport> {
        match *self {
            Self::PassthruMadeExplicit { .. } => None,
            Self::UndefinedSourceInitialized { source, .. } => {
                Some(LaneReport::new(source, LaneUse { used: LaneMask::ALL, defined: LaneMask::NONE }))
            }
            Self::MissingLanesInitialized { source, lanes, .. } | Self::LeftUndefined { source, lanes } => {
                Some(LaneReport::new(source, lanes))
            }
        }
    }
}
