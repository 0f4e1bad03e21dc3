//! `hexagon-move-phicopy`: a copy that every way out of a branch makes is made once, before the branch. Matches
//! `HexagonCopyHoisting`.

use lanescope_analysis::SlotIndexes;
use lanescope_machine::Named;
use lanescope_mir::{BlockId, Function, InstId, Reg, VReg};
use lanescope_pass::words::label;
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};
use rustc_hash::{FxHashMap, FxHashSet};

pub static PASS: Pass = Pass {
    name: "hexagon-move-phicopy",
    other_names: &["Hexagon move phi copy", "Hexagon Copy Hoisting"],
    summary: "Makes a copy once, before a branch, if every block that the branch leads to makes it.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::NoPhis,
    preserves: Preserves::EVERYTHING,
    run,
};

/// A copy's result and source.
type Ends = (VReg, VReg);

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let order = snapshot.control_flow.dominators(&snapshot.function).reverse_post_order().to_vec();
    let progress = order.into_iter().rev().try_for_each(|block| hoist_into(&mut snapshot.function, block, context));
    if context.decision_count() == 0 {
        snapshot.keep_intervals();
    } else {
        // LLVM numbers the function afresh, which closes the gaps that erased instructions have left.
        snapshot.slots = Some(SlotIndexes::new(&snapshot.function));
    }
    progress
}

fn hoist_into(function: &mut Function, block: BlockId, context: &mut Context) -> Progress {
    // Hoisting one copy can clear the way for another.
    loop {
        let shared = shared_copies(function, block);
        if shared.is_empty() {
            return Ok(());
        }
        for ((result, source), copies) in shared {
            function.move_to(copies[0], function.before_terminators(block));
            copies[1..].iter().for_each(|&twin| function.remove(twin));
            context.decide(copies[0], || Hoisted { result, source, block })?;
        }
    }
}

/// The copies that could stand first in each successor of `block`, with their instances.
fn shared_copies(function: &Function, block: BlockId) -> Vec<(Ends, Vec<InstId>)> {
    let is_reached_only_from_here = |next: BlockId| {
        let is_address_taken = function[next].attributes.iter().any(|attribute| attribute.contains("address-taken"));
        function[next].predecessors().len() == 1 && !function[next].is_landing_pad() && !is_address_taken
    };
    let successors = function[block].successors();
    if successors.len() < 2 || !successors.clone().all(is_reached_only_from_here) {
        return Vec::new();
    }
    let mut lists = successors.map(|next| leading_copies(function, block, next));
    let first = lists.next().expect("there are successors");
    let others: Vec<FxHashMap<_, _>> = lists.map(FxHashMap::from_iter).collect();
    let with_twins = |(ends, id): (Ends, InstId)| {
        let twins = others.iter().map(|other| other.get(&ends).copied());
        Some((ends, std::iter::once(Some(id)).chain(twins).collect::<Option<_>>()?))
    };
    first.into_iter().filter_map(with_twins).collect()
}

/// The copies between words in `block` that could move up past the terminators of `from`.
fn leading_copies(function: &Function, from: BlockId, block: BlockId) -> Vec<(Ends, InstId)> {
    let words = function.target.class_named("intregs");
    let (mut named, mut written, mut copies) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
    for id in function.terminators(from).chain(function.insts(block)) {
        let inst = &function[id];
        if inst.is_copy()
            && let (Reg::Virt(result), Reg::Virt(source)) = (inst.reg(0).reg, inst.reg(1).reg)
            && [result, source].iter().all(|&vreg| function.class(vreg) == words)
            && !named.contains(&Reg::Virt(result))
            && !written.contains(&Reg::Virt(source))
        {
            copies.push(((result, source), id));
        }
        named.extend(inst.regs().map(|operand| operand.reg));
        written.extend(inst.defs().map(|def| def.reg));
    }
    copies
}

#[derive(Debug)]
struct Hoisted {
    result: VReg,
    source: VReg,
    block: BlockId,
}

impl Reason for Hoisted {
    fn kind(&self) -> &'static str {
        "hoist"
    }

    fn regs(&self) -> Vec<Reg> {
        vec![self.result.into(), self.source.into()]
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        let (result, source) = (function.reg_text(self.result), function.reg_text(self.source));
        format!("Every successor of {} copies {source} to {result}, so it does so itself.", label(function, self.block))
    }
}
