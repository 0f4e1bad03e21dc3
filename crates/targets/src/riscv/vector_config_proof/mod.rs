//! Proves a step that makes the vector length and type explicit. It shares no rule with `riscv-insert-vsetvli`.
//!
//! The two functions must be the same but for the instructions that set the configuration, and for the length operands.
//! A data flow then follows what the later function leaves in `$vl` and `$vtype`, in terms of the registers of the
//! earlier one, and each vector instruction must find there what its operands used to say.

mod facts;
mod needs;

use lanescope_machine::Named;
use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Reg, RegOperand};
use rustc_hash::FxHashMap;

use facts::{Facts, Length, Type};
use needs::VectorOperands;

/// The instruction of the later function at which the proof stops, and why.
type Obstacle = (Option<InstId>, String);

/// Nothing if the step is of another kind.
pub fn check(before: &Function, after: &Function) -> Option<Result<(), Obstacle>> {
    let is_explicit = |function: &Function| {
        let reads_type = |inst: &Inst| inst.uses().any(|operand| is_configuration(function, operand));
        function.all_insts().any(|id| reads_type(&function[id]))
    };
    let applies = before.blocks().len() == after.blocks().len() && is_explicit(after) && !is_explicit(before);
    applies.then(|| Proof { before, after }.run())
}

fn is_configuration(function: &Function, operand: &RegOperand) -> bool {
    operand.reg.phys().is_some_and(|reg| matches!(&function.target.register_names[reg], "vl" | "vtype"))
}

fn is_vsetvli(function: &Function, id: InstId) -> bool {
    matches!(function.opcode_name(id), "PseudoVSETVLI" | "PseudoVSETVLIX0" | "PseudoVSETVLIX0X0" | "PseudoVSETIVLI")
}

/// The two functions have their own ids for registers, so registers go by name.
fn name_at(function: &Function, id: InstId, index: usize) -> Option<String> {
    function[id].reg_at(index).filter(|operand| operand.reg.is_virt()).map(|operand| function.reg_text(operand.reg))
}

fn length_at(function: &Function, id: InstId, index: usize) -> Option<Length> {
    match function[id].imm_at(index) {
        Some(-1) => Some(Length::Maximum),
        Some(length) => Some(Length::Constant(length)),
        None if function.opcode_name(id) == "PseudoVSETVLIX0" => Some(Length::Maximum),
        None => name_at(function, id, index).map(Length::Register),
    }
}

/// The length and type that a `vsetvli` asks for.
fn request(function: &Function, id: InstId) -> (Option<Length>, Option<Type>) {
    let length = match function[id].reg_at(1) {
        Some(operand) if operand.is_undef() => None,
        _ => length_at(function, id, 1),
    };
    (length, function[id].imm_at(2).map(Type::decode))
}

struct Proof<'a> {
    before: &'a Function,
    after: &'a Function,
}

impl Proof<'_> {
    fn run(&self) -> Result<(), Obstacle> {
        let mut at_start = FxHashMap::from_iter([(0, Facts::default())]);
        let mut pending = std::collections::BTreeSet::from([0]);
        while let Some(position) = pending.pop_first() {
            let (old, new) = (self.before.blocks()[position], self.after.blocks()[position]);
            let successors = |function: &Function, block: BlockId| {
                function[block].successors().map(|to| function.block_position(to)).collect::<Vec<_>>()
            };
            if successors(self.before, old) != successors(self.after, new) {
                return Err((None, "the step changed the edges between blocks".to_owned()));
            }
            // What fails with more facts fails with fewer too, so each visit may check.
            let mut facts = at_start[&position].clone();
            self.walk(old, new, &mut facts)?;
            for to in successors(self.after, new) {
                let mut met = at_start.get(&to).map_or_else(|| facts.clone(), |known| known.meet(&facts));
                if self.after[self.after.blocks()[to]].is_landing_pad() {
                    met.forget_configuration();
                }
                if at_start.get(&to) != Some(&met) {
                    at_start.insert(to, met);
                    pending.insert(to);
                }
            }
        }
        Ok(())
    }

    fn walk(&self, old_block: BlockId, new_block: BlockId, facts: &mut Facts) -> Result<(), Obstacle> {
        let (before, after) = (self.before, self.after);
        let mut olds = before.insts(old_block).filter(|&id| !before[id].is_debug()).peekable();
        let mut news = after.insts(new_block).filter(|&id| !after[id].is_debug()).peekable();
        loop {
            match (olds.peek().copied(), news.peek().copied()) {
                (None, None) => return Ok(()),
                (Some(old), Some(new)) if self.are_twins(old, new) => {
                    self.run_twins(old, new, facts).map_err(|need| self.obstacle(new, need))?;
                    _ = (olds.next(), news.next());
                }
                (_, Some(new)) if is_vsetvli(after, new) || after.opcode_name(new) == "PseudoReadVL" => {
                    self.run_new(new, facts).map_err(|need| self.obstacle(new, need))?;
                    news.next();
                }
                (Some(old), _) if self.may_be_dropped(old) => {
                    self.run_old(old, facts);
                    olds.next();
                }
                (_, new) => return Err((new, "the step changed more than the vector configuration".to_owned())),
            }
        }
    }

    /// Whether all that `old` does is known: it sets the configuration or makes a length, in a virtual register.
    fn may_be_dropped(&self, old: InstId) -> bool {
        let before = self.before;
        let is_followed = || name_at(before, old, 0).is_some() || before[old].reg(0).is(before.target.reg_named("x0"));
        (is_vsetvli(before, old) || before.opcode_name(old) == "ADDI") && is_followed()
    }

    fn obstacle(&self, id: InstId, need: &str) -> Obstacle {
        let (opcode, block) = (self.after.opcode_name(id), self.after[self.after.block_of(id)].number);
        (Some(id), format!("the checker cannot show that the {opcode} in bb.{block} has {need}"))
    }

    /// Whether the two differ only in what the step is about. A `vsetvli` may have another type of the same ratio.
    fn are_twins(&self, old: InstId, new: InstId) -> bool {
        let (before, after) = (self.before, self.after);
        if before[old].opcode() != after[new].opcode()
            || (before[old].flags, &before[old].memory) != (after[new].flags, &after[new].memory)
        {
            return false;
        }
        let vector = VectorOperands::of(after, new);
        let is_same = |(index, (a, b)): (usize, (&Operand, &Operand))| match (a, b) {
            (Operand::Reg(_), Operand::Reg(b))
                if b.reg == Reg::None && vector.is_some_and(|it| it.length == Some(index)) =>
            {
                true
            }
            (Operand::Reg(a), Operand::Reg(b)) if index == 1 && a.reg.is_virt() && needs::stops_early(after, new) => {
                b.is(after.target.reg_named("x0"))
            }
            (Operand::Reg(a), Operand::Reg(b)) => {
                (before.reg_text(a.reg), a.sub, a.is_def(), a.is_undef())
                    == (after.reg_text(b.reg), b.sub, b.is_def(), b.is_undef())
            }
            (Operand::Block(a), Operand::Block(b)) => before.block_position(*a) == after.block_position(*b),
            (Operand::Imm(a), Operand::Imm(b)) if index == 2 && is_vsetvli(after, new) => {
                Type::decode(*a).ratio() == Type::decode(*b).ratio()
            }
            _ => a == b,
        };
        let others = |function: &'_ Function, id: InstId| {
            let operands = function[id].operands.iter();
            operands
                .filter(|operand| !operand.reg().is_some_and(|it| it.is_implicit() && is_configuration(function, it)))
                .cloned()
                .collect::<Vec<_>>()
        };
        let (olds, news) = (others(before, old), others(after, new));
        olds.len() == news.len() && olds.iter().zip(&news).enumerate().all(is_same)
    }

    fn run_twins(&self, old: InstId, new: InstId, facts: &mut Facts) -> Result<(), &'static str> {
        let (before, after) = (self.before, self.after);
        if is_vsetvli(after, new) {
            self.run_new(new, facts)?;
            self.run_old(old, facts);
            return Ok(());
        }
        self.check_reads(new, facts)?;
        needs::check([before, after], [old, new], facts)?;
        for index in
            (0..before[old].operands.len()).filter(|&index| before[old].reg_at(index).is_some_and(RegOperand::is_def))
        {
            name_at(before, old, index).inspect(|name| facts.written_by_both(name));
        }
        let inst = &after[new];
        if needs::stops_early(after, new) {
            facts.shortened_to(name_at(before, old, 1));
        } else if inst.is_call() || inst.is_inline_asm() || inst.defs().any(|def| is_configuration(after, def)) {
            facts.forget_configuration();
        }
        Ok(())
    }

    fn check_reads(&self, new: InstId, facts: &Facts) -> Result<(), &'static str> {
        let mut read = self.after[new].uses().filter(|operand| operand.reg.is_virt() && operand.reads());
        if read.all(|operand| facts.agree_on(&self.after.reg_text(operand.reg))) {
            Ok(())
        } else {
            Err("its old sources")
        }
    }

    /// An instruction of the later function alone.
    fn run_new(&self, new: InstId, facts: &mut Facts) -> Result<(), &'static str> {
        let after = self.after;
        self.check_reads(new, facts)?;
        let (length, ty) = request(after, new);
        match (after.opcode_name(new), ty) {
            ("PseudoReadVL", _) => {}
            ("PseudoVSETVLIX0X0", Some(ty)) if facts.ratio == Some(ty.ratio()) => facts.set_type(ty),
            ("PseudoVSETVLIX0X0", _) | (_, None) => return Err("a length in force that it may keep"),
            (_, Some(ty)) => facts.configure(length, ty),
        }
        match name_at(after, new, 0) {
            Some(result) => facts.written_by_later(result),
            None if after[new].reg(0).is(after.target.reg_named("x0")) => {}
            None => return Err("a result that the checker follows"),
        }
        Ok(())
    }

    /// An instruction of the earlier function alone.
    fn run_old(&self, old: InstId, facts: &mut Facts) {
        let Some(result) = name_at(self.before, old, 0) else { return };
        let (length, ty) = if is_vsetvli(self.before, old) { request(self.before, old) } else { (None, None) };
        facts.written_by_earlier(result, length.zip(ty.map(Type::ratio)));
    }
}
