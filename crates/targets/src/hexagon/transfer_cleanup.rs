//! `tfr-cleanup`: after allocation, drops the transfers from a register to itself, and loads a constant afresh in place
//! of copying it. Matches `HexagonTfrCleanup`.

use lanescope_machine::Named;
use lanescope_mir::{Function, Inst, InstId, Operand, Reg, RegOperand};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_target::{PhysReg, Target};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub static PASS: Pass = Pass {
    name: "tfr-cleanup",
    other_names: &["Hexagon TFR Cleanup"],
    summary: "Drops transfers from a register to itself, and loads a constant afresh in place of copying it.",
    role: Role::Optimization,
    in_llc: true,
    needs: Form::Selected,
    preserves: Preserves::CONTROL_FLOW,
    run,
};

/// The words that are known to hold a constant.
#[derive(Default)]
struct Constants(FxHashMap<PhysReg, i32>);

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let (function, target) = (&mut snapshot.function, &context.machine.target);
    for block in function.blocks().to_vec() {
        let mut constants = Constants::default();
        for id in function.insts(block).collect::<Vec<_>>() {
            if let Some(source) = identity_source(function, id) {
                if source.is_undef() {
                    function.edit(id, |inst| *inst = Inst::implicit_def(target, source.reg).located_at(inst));
                } else {
                    function.remove(id);
                }
                context.decide(id, || Cleanup::Identity(source.reg))?;
                continue;
            }
            if let Some((value, load)) = constants.in_place_of_copy(function, id) {
                let source = function[id].reg(1).reg;
                function.edit(id, |inst| *inst = load.located_at(inst));
                context.decide(id, || Cleanup::Constant { source, value })?;
            }
            constants.pass(target, &function[id]);
        }
    }
    Ok(())
}

fn identity_source(function: &Function, id: InstId) -> Option<RegOperand> {
    let source = match function.opcode_name(id) {
        "A2_tfr" => *function[id].reg(1),
        "A2_tfrt" | "A2_tfrf" => *function[id].reg(2),
        _ => return None,
    };
    (source.reg.is_phys() && source.is(function[id].reg(0).reg) && !function.is_bundled(id)).then_some(source)
}

/// A general register, or the halves of a pair from the lower. Nothing for any other register.
fn words(target: &Target, reg: Reg) -> Option<SmallVec<[PhysReg; 2]>> {
    let reg = reg.phys()?;
    let is_in = |class| target.members(target.class_named(class)).contains(reg);
    if is_in("doubleregs") {
        ["isub_lo", "isub_hi"].iter().map(|half| target.sub_reg(reg, target.sub_reg_named(half))).collect()
    } else {
        is_in("intregs").then(|| smallvec::smallvec![reg])
    }
}

impl Constants {
    fn pass(&mut self, target: &Target, inst: &Inst) {
        let is_written =
            |word: PhysReg| inst.defs().filter_map(|def| def.reg.phys()).any(|reg| target.overlap(reg, word));
        self.0.retain(|&word, _| !inst.is_call() && !is_written(word));
        if matches!(target.name_of(inst), "A2_tfrsi" | "A2_tfrpi")
            && let (Some(words), Some(value)) = (words(target, inst.reg(0).reg), inst.imm_at(1))
        {
            self.0.extend(words.into_iter().zip([value as i32, (value >> 32) as i32]));
        }
    }

    /// If `id` copies a constant, its value and the instruction that loads it.
    fn in_place_of_copy(&self, function: &Function, id: InstId) -> Option<(i64, Inst)> {
        let (target, copy) = (&function.target, &function[id]);
        if self.0.is_empty()
            || !matches!(target.name_of(copy), "COPY" | "A2_tfr" | "A2_tfrp")
            || function.is_bundled(id)
        {
            return None;
        }
        words(target, copy.reg(0).reg)?;
        let halves = words(target, copy.reg(1).reg)?.into_iter().map(|word| Some(i64::from(*self.0.get(&word)?)));
        let build = |name, numbers: &[i64]| {
            let result = Operand::from(RegOperand::write(copy.reg(0).reg));
            target.build(name, [result].into_iter().chain(numbers.iter().copied().map(Operand::number)))
        };
        let halves: SmallVec<[i64; 2]> = halves.collect::<Option<_>>()?;
        let &[low, high] = &halves[..] else { return Some((halves[0], build("A2_tfrsi", &halves))) };
        let (value, is_byte) = (high << 32 | low & 0xffff_ffff, |number| i8::try_from(number).is_ok());
        let load = if is_byte(value) {
            build("A2_tfrpi", &[value])
        } else if is_byte(high) && is_byte(low) {
            build("A2_combineii", &[high, low])
        } else if target.has_feature("tinycore") {
            // CONST64 is a load, and such a core has few slots for those.
            return None;
        } else {
            build("CONST64", &[value])
        };
        Some((value, load))
    }
}

#[derive(Debug)]
enum Cleanup {
    Identity(Reg),
    Constant { source: Reg, value: i64 },
}

impl Reason for Cleanup {
    fn kind(&self) -> &'static str {
        if matches!(self, Self::Identity(_)) { "erase" } else { "remat" }
    }

    fn regs(&self) -> Vec<Reg> {
        let (Self::Identity(reg) | Self::Constant { source: reg, .. }) = *self;
        vec![reg]
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let reg = function.reg_text(self.regs()[0]);
        match self {
            Self::Identity(_) => format!("The transfer from {reg} to itself goes."),
            Self::Constant { value, .. } => format!("{reg} holds {value}, so the copy of it becomes {opcode}."),
        }
    }
}
