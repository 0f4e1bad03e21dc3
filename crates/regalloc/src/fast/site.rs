//! What one instruction asks of the register file.
//!
//! A bundle counts as one instruction, and so do the terminators of a block: nothing can be put between them.

use lanescope_mir::{BlockId, Function, InstId, RegMask, RegOperand, VReg};
use lanescope_target::PhysReg;
use smallvec::SmallVec;

#[derive(Default)]
pub(super) struct Site {
    /// In order, and never empty.
    pub insts: SmallVec<[InstId; 2]>,
    pub demands: SmallVec<[Demand; 4]>,
    /// The physical registers that it reads.
    pub reads: SmallVec<[PhysReg; 4]>,
    pub writes: SmallVec<[PhysReg; 4]>,
    /// Those of `writes` that are written while the sources are still needed.
    pub early_writes: SmallVec<[PhysReg; 2]>,
    pub masks: SmallVec<[RegMask; 1]>,
}

/// What a site does with one virtual register.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub vreg: VReg,
    /// Whether its value has to arrive from above.
    pub reads: bool,
    pub writes: bool,
    /// Whether its register is taken while the sources are read.
    pub on_entry: bool,
    /// Whether its register is taken while the results are written.
    pub on_exit: bool,
}

impl Site {
    /// The sites of `block`, in order, with the demands of the registers that pass `is_due`.
    pub fn all_in(function: &Function, block: BlockId, is_due: impl Fn(VReg) -> bool) -> Vec<Self> {
        let (first_terminator, mut among_terminators) = (function.before_terminators(block).next, false);
        let mut sites: Vec<Self> = Vec::new();
        for id in function.insts(block) {
            match sites.last_mut().filter(|_| among_terminators || function[id].is_bundled_with_previous()) {
                Some(site) => site.insts.push(id),
                None => sites.push(Self { insts: [id].into_iter().collect(), ..Self::default() }),
            }
            among_terminators |= Some(id) == first_terminator;
        }
        sites.iter_mut().for_each(|site| site.gather(function, &is_due));
        sites
    }

    fn gather(&mut self, function: &Function, is_due: impl Fn(VReg) -> bool) {
        let (insts, is_group) = (self.insts.clone(), self.insts.len() > 1);
        for inst in insts.into_iter().map(|id| &function[id]).filter(|inst| !inst.is_debug()) {
            self.masks.extend(inst.masks().cloned());
            for operand in inst.regs() {
                match operand.reg.phys() {
                    Some(reg) if operand.is_def() => {
                        self.writes.push(reg);
                        self.early_writes.extend((operand.is_early_clobber() || is_group).then_some(reg));
                    }
                    Some(reg) if operand.reads() => self.reads.push(reg),
                    _ => {}
                }
                if let Some(vreg) = operand.reg.virt().filter(|&vreg| is_due(vreg)) {
                    self.add(vreg, operand, is_group && !inst.is_call());
                }
            }
        }
    }

    fn add(&mut self, vreg: VReg, operand: &RegOperand, throughout: bool) {
        let at = self.demands.iter().position(|demand| demand.vreg == vreg).unwrap_or_else(|| {
            self.demands.push(Demand { vreg, reads: false, writes: false, on_entry: false, on_exit: false });
            self.demands.len() - 1
        });
        let demand = &mut self.demands[at];
        demand.reads |= operand.reads();
        demand.writes |= operand.is_def();
        demand.on_entry |= throughout || operand.is_use() || operand.reads() || operand.is_early_clobber();
        demand.on_exit |= throughout || operand.is_def();
    }

    pub fn first(&self) -> InstId {
        self.insts[0]
    }

    pub fn last(&self) -> InstId {
        self.insts[self.insts.len() - 1]
    }
}
