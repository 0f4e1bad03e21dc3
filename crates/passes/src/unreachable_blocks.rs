//! `unreachable-mbb-elimination`: removes the blocks that cannot run, and the PHIs left with one input.

use lanescope_analysis::Dominators;
use lanescope_mir::{Function, Inst, InstId, RegFlags, RegOperand};
use lanescope_step::{Context, Form, Pass, Progress, Reason, Snapshot};

pub static PASS: Pass = Pass {
    name: "unreachable-mbb-elimination",
    summary: "Removes the blocks that no path reaches, and folds PHIs that have a single input.",
    needs: Form::Selected,
    run,
};

pub(crate) fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let function = &mut snapshot.function;
    let dominators = Dominators::new(function);
    for block in function.blocks().to_vec().into_iter().filter(|&block| !dominators.is_reachable(block)) {
        for to in function[block].successors().collect::<Vec<_>>() {
            function.remove_phi_inputs(block, to);
        }
        function.remove_block(block);
        snapshot.slots = None;
        context.decide(None, Reason::BlockUnreachable { block })?;
    }

    let phis = function.blocks().iter().flat_map(|&block| function.phis(block));
    for phi in phis.filter(|&phi| function[phi].operands.len() == 3).collect::<Vec<_>>() {
        snapshot.slots = None;
        if let Some(reason) = fold(function, phi) {
            context.decide(phi, reason)?;
        }
    }
    Ok(())
}

fn fold(function: &mut Function, phi: InstId) -> Option<Reason> {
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
    Some(Reason::PhiHasOneInput { result, source })
}
