//! `branch-folder`: merges identical tails, simplifies branches and hoists identical heads, until nothing changes.
//!
//! The function is valid after every decision. `llc` runs this after prologue insertion; here it may run before, so it
//! never moves a part of a call sequence without the rest.

mod flow;
mod hoist;
mod likeness;
mod merge;
mod placement;
mod reason;
mod simplify;
mod tails;

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_analysis::{Dominators, Frequencies, Loops};
use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, FunctionFlags, InstId, Operand};
use lanescope_pass::{Context, Form, Halt, Pass, Preserves, Progress, Role, Snapshot};

use reason::{BranchFolding, FixedBlocks};

pub static PASS: Pass = Pass {
    name: "branch-folder",
    other_names: &["BranchFolderPass", "Control Flow Optimizer"],
    summary: "Removes needless branches and blocks, and keeps one instance of code that several blocks share.",
    role: Role::Optimization,
    in_llc: true,
    needs: Form::NoPhis,
    preserves: Preserves::NOTHING,
    run,
};

/// Whether something was changed that may make way for more.
type Changed = Result<bool, Halt>;

struct Folder<'a, 'machine> {
    function: &'a mut Function,
    machine: &'machine Machine,
    context: &'a mut Context<'machine>,
    /// Blocks that are referred to other than by a branch or a jump table, and so must keep their identity.
    pinned: EntitySet<BlockId>,
    /// The numbers that `llc` would have for the blocks, by which it breaks ties: their order at the last sweep over
    /// the branches, then the blocks made since.
    rank: SecondaryMap<BlockId, usize>,
    frequency: SecondaryMap<BlockId, f64>,
    /// Blocks that have had their one chance to merge, among too many others.
    crowded: EntitySet<BlockId>,
    times_moved: SecondaryMap<BlockId, u8>,
}

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let function = &mut snapshot.function;
    if let Some(obstacle) = fixed_blocks(function) {
        return context.decide(None, || BranchFolding::LeftAlone(obstacle));
    }
    let mut folder = Folder::new(function, context);
    while folder.merge_tails()? | folder.simplify_branches()? | folder.hoist_heads()? {}
    clear_unused_jump_tables(function);
    Ok(())
}

fn fixed_blocks(function: &Function) -> Option<FixedBlocks> {
    let has_funclets = function.has(FunctionFlags::HAS_EH_SCOPES | FunctionFlags::HAS_EH_FUNCLETS);
    let has_save_points = !function.frame.info.save_points.is_empty();
    has_funclets.then_some(FixedBlocks::Funclets).or(has_save_points.then_some(FixedBlocks::SavePoints))
}

fn pinned_blocks(function: &Function) -> EntitySet<BlockId> {
    let is_marked = |&block: &BlockId| {
        let block = &function[block];
        block.is_landing_pad()
            || block.is_asm_goto_target()
            || ["machine-block-address-taken", "ir-block-address-taken"].iter().any(|key| block.has_attribute(key))
    };
    let ordinary = function.all_insts().map(|id| &function[id]).filter(|inst| !inst.is_terminator());
    let named = ordinary.flat_map(|inst| &inst.operands).filter_map(Operand::block);
    let mut pinned = EntitySet::new();
    pinned.extend(function.blocks().iter().copied().filter(is_marked).chain(named));
    pinned
}

fn clear_unused_jump_tables(function: &mut Function) {
    let operands = function.all_insts().flat_map(|id| &function[id].operands);
    let used: Vec<_> = operands
        .filter_map(|operand| if let Operand::JumpTable(id) = operand.plain() { Some(*id) } else { None })
        .collect();
    function.jump_tables.iter_mut().filter(|table| !used.contains(&table.id)).for_each(|table| table.blocks.clear());
}

impl<'a, 'machine> Folder<'a, 'machine> {
    fn new(function: &'a mut Function, context: &'a mut Context<'machine>) -> Self {
        let dominators = Dominators::new(function);
        let frequencies = Frequencies::new(function, &dominators, &Loops::new(function, &dominators));
        let mut folder = Self {
            machine: context.machine,
            context,
            pinned: pinned_blocks(function),
            rank: SecondaryMap::new(),
            frequency: function.blocks().iter().map(|&block| (block, frequencies.of(block))).collect(),
            crowded: EntitySet::new(),
            times_moved: SecondaryMap::new(),
            function,
        };
        folder.rank_by_layout();
        folder
    }

    fn rank_by_layout(&mut self) {
        self.function.blocks().iter().enumerate().for_each(|(position, &block)| self.rank[block] = position);
    }

    /// Records a change.
    fn decide(&mut self, at: impl Into<Option<InstId>>, decision: BranchFolding) -> Changed {
        self.context.decide(at, || decision).map(|()| true)
    }
}
