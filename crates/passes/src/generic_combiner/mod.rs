//! `generic-combiner`: SelectionDAG's folds of selects and freezes, on generic MIR. Not in `llc-22`.
//!
//! ```text
//! %3:_(s1) = G_SELECT %0, %1, %false      becomes  %4:_(s1) = G_FREEZE %1
//!                                                  %3:_(s1) = G_AND %0, %4
//! ```
//!
//! One walk in reverse post-order meets every def before its uses. So the `facts` about an operand are final when a
//! fold asks for them, and nothing is analysed twice.

mod facts;
mod freeze;
mod graph;
mod reason;
mod select;

use lanescope_analysis::Dominators;
use lanescope_mir::{Function, Inst, InstId, Operand, Reg, RegOperand, VReg, VRegKind};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Removal, Role, Snapshot};
use lanescope_target::Opcode;

use facts::Facts;
pub use graph::{Node, graph};

pub static PASS: Pass = Pass {
    name: "generic-combiner",
    other_names: &[],
    summary: "Turns selects into AND and OR, freezing the arm that may be poison, and moves or drops freezes.",
    role: Role::Transform,
    in_llc: false,
    needs: Form::Any,
    preserves: Preserves::CONTROL_FLOW,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let order = defs_before_uses(&snapshot.function);
    let mut combiner = Combiner { function: &mut snapshot.function, context, facts: Facts::default() };
    for id in order {
        combiner.facts.learn(combiner.function, id);
        match combiner.function.opcode_name(id) {
            _ if combiner.function.is_bundled(id) => {}
            "G_SELECT" => combiner.combine_select(id)?,
            "G_FREEZE" => combiner.combine_freeze(id)?,
            _ => {}
        }
    }
    Ok(())
}

fn defs_before_uses(function: &Function) -> Vec<InstId> {
    Dominators::new(function).reverse_post_order().iter().flat_map(|&block| function.insts(block)).collect()
}

/// The virtual register at a position among the operands of `inst`.
fn vreg_at(inst: &Inst, index: usize) -> Option<VReg> {
    inst.reg_at(index).filter(|operand| operand.sub.is_whole())?.reg.virt()
}

struct Combiner<'a, 'c> {
    function: &'a mut Function,
    context: &'a mut Context<'c>,
    facts: Facts,
}

impl Combiner<'_, '_> {
    fn opcode(&self, name: &str) -> Opcode {
        self.function.target.opcode_names.find(name).expect("every target has the generic opcodes")
    }

    /// The instruction with this opcode that has been seen to define `vreg`.
    fn def(&self, vreg: VReg, opcode: &str) -> Option<InstId> {
        self.facts.def(vreg).filter(|&id| self.function.opcode_name(id) == opcode && !self.function.is_bundled(id))
    }

    /// A new register with the type and bank of `model`. A class was asked for by the users of `model` alone.
    fn new_vreg(&mut self, model: VReg) -> VReg {
        let vreg = self.function.new_vreg_like(model);
        if self.function[vreg].class().is_some() {
            self.function[vreg].kind = VRegKind::Generic;
        }
        vreg
    }

    fn build(&self, opcode: &str, result: VReg, sources: impl IntoIterator<Item = Operand>) -> Inst {
        let operands = [RegOperand::write(result).into()].into_iter().chain(sources);
        Inst::new(&self.function.target, self.opcode(opcode), operands)
    }

    fn insert(&mut self, before: InstId, inst: Inst) -> InstId {
        let id = self.function.insert_before(before, inst.located_at(&self.function[before]));
        self.facts.learn(self.function, id);
        id
    }

    /// Puts an instruction before `before`, and returns it and its result, which is like `model`.
    fn emit(&mut self, before: InstId, opcode: &str, model: VReg, sources: &[VReg]) -> (InstId, VReg) {
        let result = self.new_vreg(model);
        let inst = self.build(opcode, result, sources.iter().map(|&source| RegOperand::read(source).into()));
        (self.insert(before, inst), result)
    }

    /// Removes the constants and compares among `lost_a_reader` that now have none, and so on upwards.
    fn sweep(&mut self, mut lost_a_reader: Vec<VReg>) -> Progress {
        while let Some(vreg) = lost_a_reader.pop() {
            let opcodes = ["G_CONSTANT", "G_BUILD_VECTOR", "G_SPLAT_VECTOR", "G_ICMP"];
            let def = opcodes.into_iter().find_map(|opcode| self.def(vreg, opcode));
            if let Some(def) = def.filter(|&def| self.function.users(vreg).eq([def])) {
                lost_a_reader.extend(self.function[def].uses().filter_map(|source| source.reg.virt()));
                self.function.remove(def);
                self.function.edit_operands_of(vreg, |_, debug| *debug = RegOperand::read(Reg::None));
                self.context.decide(def, || Removal::DeadCode { reg: vreg.into() })?;
            }
        }
        Ok(())
    }
}
