//! `unreachable-mbb-elimination`: removes the blocks that cannot run, and the PHIs left with one input.

use lanescope_mir::{BlockId, Function, Inst, InstId, Reg, RegFlags, RegOperand, VReg};
use lanescope_pass::words::label;
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};

pub static PASS: Pass = Pass {
    name: "unreachable-mbb-elimination",
    other_names: &["UnreachableMachineBlockElimPass"],
    summary: "Removes the blocks that no path reaches, and folds PHIs that have a single input.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::Selected,
    preserves: Preserves::INTERVALS,
    run,
};

pub(crate) fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let function = &mut snapshot.function;
    let control_flow = snapshot.control_flow.clone();
    let dominators = control_flow.dominators(function);
    for block in function.blocks().to_vec().into_iter().filter(|&block| !dominators.is_reachable(block)) {
        for to in function[block].successors().collect::<Vec<_>>() {
            function.remove_phi_inputs(block, to);
        }
        function.remove_block(block);
        (snapshot.slots, snapshot.control_flow) = Default::default();
        context.decide(None, || Pruning::BlockUnreachable { block })?;
    }

    let phis = function.blocks().iter().flat_map(|&block| function.phis(block));
    for phi in phis.filter(|&phi| function[phi].operands.len() == 3).collect::<Vec<_>>() {
        snapshot.slots = None;
        if let Some(reason) = fold(function, phi) {
            context.decide(phi, || reason)?;
        }
    }
    Ok(())
}

fn fold(function: &mut Function, phi: InstId) -> Option<Pruning> {
    let (output, input) = (*function[phi].reg(0), *function[phi].reg(1));
    let (result, source) = output.reg.virt().zip(input.reg.virt()).filter(|(result, source)| result != source)?;
    let block = function.block_of(phi);
    function.remove(phi);
    if input.sub.is_whole() && function.constrain(source, function.class(result)) && !input.is_undef() {
        function.edit_operands_of(result, |_, operand| operand.reg = source.into());
        function.edit_operands_of(source, |_, operand| operand.flags.remove(RegFlags::KILL));
    } else {
        let copy = Inst::copy(&function.target, RegOperand::write(result), input).located_at(&function[phi]);
        function.insert(function.after_phis_and_labels(block), copy);
    }
    Some(Pruning::PhiHasOneInput { result, source })
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pruning {
    BlockUnreachable { block: BlockId },
    PhiHasOneInput { result: VReg, source: VReg },
}

impl Reason for Pruning {
    fn kind(&self) -> &'static str {
        match self {
            Self::BlockUnreachable { .. } => "erase",
            Self::PhiHasOneInput { .. } => "join",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::BlockUnreachable { .. } => vec![],
            Self::PhiHasOneInput { source, result } => vec![source.into(), result.into()],
        }
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        let virt = |vreg: VReg| function.reg_text(vreg);
        match *self {
            Self::BlockUnreachable { block } => format!("No path from the entry reaches {}.", label(function, block)),
            Self::PhiHasOneInput { result, source } => {
                format!("The PHI for {} has only the input {}.", virt(result), virt(source))
            }
        }
    }

    fn lineage(&self) -> Option<(VReg, &[VReg])> {
        match self {
            Self::PhiHasOneInput { result, source } => Some((*result, std::slice::from_ref(source))),
            _ => None,
        }
    }
}
