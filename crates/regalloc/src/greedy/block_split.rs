//! Gives each block with uses a piece of its own, as LLVM's `tryBlockSplit` does. The rest goes to the stack.

use lanescope_mir::VReg;
use lanescope_pass::Progress;

use crate::SplitKind;
use crate::allocator::Allocator;
use crate::queue::Stage;
use crate::split::{BackCopies, REMAINDER, Splitter, Usage};

pub(super) fn split(allocator: &mut Allocator, usage: &Usage, new: &mut Vec<VReg>) -> Progress {
    let isolates_single_uses = allocator.machine.is_constrained(allocator.code.function().class(usage.vreg));
    let mut splitter = Splitter::new(allocator, usage, BackCopies::HoistedWhereColder);
    usage.blocks.iter().for_each(|found| splitter.isolate_block_if_useful(found, isolates_single_uses));
    if !splitter.has_pieces() {
        return Ok(());
    }
    let outcome = splitter.finish();
    for &(vreg, piece) in &outcome.pieces {
        allocator.queue.start_at(vreg, if piece == Some(REMAINDER) { Stage::Spill } else { Stage::New });
    }
    outcome.report(allocator, SplitKind::ByBlock, new)
}
