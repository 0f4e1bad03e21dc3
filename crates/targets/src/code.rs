//! The function that a target's pass changes between two rounds, with its intervals if it has them.

use std::collections::BTreeSet;

use lanescope_analysis::LiveEditor;
use lanescope_machine::Machine;
use lanescope_mir::{Function, Inst, InstId, Position, VReg};
use lanescope_pass::{Progress, Snapshot};

enum Backing<'a> {
    Plain(&'a mut Function),
    Live(Box<LiveEditor<'a>>),
}

pub struct Code<'a> {
    backing: Backing<'a>,
    /// The registers whose operands have changed. Until they are refreshed, their intervals are the old ones.
    stale: BTreeSet<VReg>,
}

impl<'a> Code<'a> {
    pub fn edit_in(snapshot: &mut Snapshot, machine: &Machine, work: impl FnOnce(&mut Code) -> Progress) -> Progress {
        let run = |backing: Backing<'_>| {
            let mut code = Code { backing, stale: BTreeSet::new() };
            work(&mut code)?;
            code.refresh();
            Ok(())
        };
        if snapshot.slots.is_some() {
            snapshot.edit(machine, |editor, _| run(Backing::Live(editor.into())))
        } else {
            run(Backing::Plain(&mut snapshot.function))
        }
    }

    pub fn function(&self) -> &Function {
        match &self.backing {
            Backing::Plain(function) => function,
            Backing::Live(editor) => editor.function(),
        }
    }

    pub fn intervals(&self) -> Option<&LiveEditor<'a>> {
        if let Backing::Live(editor) = &self.backing { Some(editor) } else { None }
    }

    pub fn declare<T>(&mut self, change: impl FnOnce(&mut Function) -> T) -> T {
        match &mut self.backing {
            Backing::Plain(function) => change(function),
            Backing::Live(editor) => editor.declare(change),
        }
    }

    fn note_registers_of(&mut self, inst: &Inst) {
        for vreg in inst.regs().filter_map(|operand| operand.reg.virt()) {
            self.stale.insert(vreg);
            self.declare(|function| (function.properties.no_vregs, function.properties.is_ssa) = (false, false));
        }
    }

    pub fn insert(&mut self, position: Position, inst: Inst) -> InstId {
        self.note_registers_of(&inst);
        match &mut self.backing {
            Backing::Plain(function) => function.insert(position, inst),
            Backing::Live(editor) => editor.insert(position, inst),
        }
    }

    /// Puts `inst` in the place and slot of `old`.
    pub fn replace(&mut self, old: InstId, inst: Inst) -> InstId {
        self.note_registers_of(&inst);
        match &mut self.backing {
            Backing::Plain(function) => {
                let id = function.insert_before(old, inst);
                function.remove(old);
                id
            }
            Backing::Live(editor) => editor.replace(old, inst),
        }
    }

    pub fn remove(&mut self, id: InstId) {
        match &mut self.backing {
            Backing::Plain(function) => function.remove(id),
            Backing::Live(editor) => {
                self.stale.extend(editor[id].regs().filter_map(|operand| operand.reg.virt()));
                editor.remove(id);
            }
        }
    }

    /// `changed` has the virtual registers that the edit adds or takes away.
    pub fn edit(&mut self, id: InstId, changed: impl IntoIterator<Item = VReg>, change: impl FnOnce(&mut Inst)) {
        self.stale.extend(changed);
        match &mut self.backing {
            Backing::Plain(function) => function.edit(id, change),
            Backing::Live(editor) => editor.edit(id, change),
        }
    }

    /// Brings the intervals up to date.
    pub fn refresh(&mut self) {
        let stale = std::mem::take(&mut self.stale);
        let Backing::Live(editor) = &mut self.backing else { return };
        for vreg in stale {
            if editor.function().is_unused(vreg) {
                editor.forget(vreg);
            } else {
                editor.recompute(vreg);
                editor.renumber_and_split_components(vreg);
            }
        }
        editor.forget_units();
    }
}
