//! Chooses the checks for a step, and makes one verdict of their answers.

use std::sync::OnceLock;

use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, Inst, InstId, Place, RegFlags, RegMask, VReg, Violation, verify};

use crate::constraints::live_ins::{self, Gap};
use crate::constraints::{early_clobber, guessed_masks, objects, returns_twice, subreg_to_reg, ties};
use crate::model::{Geometry, has_frame_layout, written_registers};
use crate::permissions::{PassFacts, Permissions};
use crate::values::Comparison;
use crate::verdict::{Doubt, Finding, FindingKind, Verdict, Warning};
use crate::{frame, poison};

/// One stale list of live-ins is noticed at many reads.
const MOST_WARNINGS: usize = 6;

/// Neither function needs to have been verified.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub before: &'a Function,
    pub after: &'a Function,
    /// That of `after`.
    pub machine: &'a Machine,
    /// `llc`'s names for the passes that made the step. Empty if they are not known.
    pub passes: &'a [&'a str],
    /// What was guessed in reading each function, if they are dumps.
    pub dumps: Option<[Guesses<'a>; 2]>,
    /// Where to keep each function's health on this machine, since the result of one step is the input of the next.
    pub health: Option<[&'a OnceLock<Health>; 2]>,
}

#[derive(Clone, Copy, Default)]
pub struct Guesses<'a> {
    /// The call masks that stand for shortened ones.
    pub masks: &'a [RegMask],
    /// The instructions that were given operands which the text does not have.
    pub repaired: &'a [InstId],
}

pub struct Judgement {
    pub verdict: Verdict,
    pub warnings: Vec<Warning>,
    /// How it was proved, where that is worth saying.
    pub method: Option<String>,
    /// Whether it is proved because the code is the same.
    pub is_unchanged: bool,
    /// Whether it is undecided as this pass's steps usually are, so that nothing suggests a fault.
    pub is_routine: bool,
    /// Whether it is undecided because generic MIR was right on samples of its inputs, which proves nothing.
    pub is_sampled: bool,
    /// For a finding in generic MIR, inputs that show it and the values that they lead to.
    pub counterexample: Option<poison::Counterexample>,
}

impl From<Verdict> for Judgement {
    fn from(verdict: Verdict) -> Self {
        Self {
            verdict,
            warnings: Vec::new(),
            method: None,
            is_unchanged: false,
            is_routine: false,
            is_sampled: false,
            counterexample: None,
        }
    }
}

impl Judgement {
    pub fn findings(&self) -> &[Finding] {
        if let Verdict::Findings(findings) = &self.verdict { findings } else { &[] }
    }
}

/// What is doubtful in a function before any step has touched it.
pub fn input_warnings(function: &Function, machine: &Machine) -> Vec<Warning> {
    if function.malformation().is_some() { Vec::new() } else { subreg_to_reg::false_claims(function, machine) }
}

/// What the verifier and the live-ins say of one function.
pub struct Health {
    violations: Vec<Violation>,
    malformation: Option<Violation>,
    /// None in a malformed function.
    gaps: Vec<Gap>,
}

impl Health {
    fn of(function: &Function, machine: &Machine) -> Self {
        let violations = verify(function, &machine.always_live(function));
        // A malformation is also a violation, so a sound function need not be gone through again.
        let malformation = if violations.is_empty() { None } else { function.malformation() };
        let gaps = if malformation.is_none() { live_ins::gaps(function, machine) } else { Vec::new() };
        Self { violations, malformation, gaps }
    }
}

impl<'a> Step<'a> {
    /// A step between two files, by passes that are not known.
    pub fn new(before: &'a Function, after: &'a Function, machine: &'a Machine) -> Self {
        Self { before, after, machine, passes: &[], dumps: None, health: None }
    }

    pub fn judge(&self) -> Judgement {
        if self.has_same_code(Inst::eq) {
            return Judgement { is_unchanged: true, ..Verdict::Proved.into() };
        }
        if poison::applies(self.before) || poison::applies(self.after) {
            return self.judge_generic();
        }
        let unshared = [OnceLock::new(), OnceLock::new()];
        let [old, new] = self.health.unwrap_or(unshared.each_ref());
        let old = match old.get_or_init(|| Health::of(self.before, self.machine)) {
            Health { malformation: Some(fault), .. } => return self.judge_malformed("before", fault),
            health => health,
        };
        let new = match new.get_or_init(|| Health::of(self.after, self.machine)) {
            Health { malformation: Some(fault), .. } => return self.judge_malformed("after", fault),
            health => health,
        };

        let pass = PassFacts::new(self.passes, [self.before, self.after], self.machine);
        let mut verdict =
            if self.has_same_code(differs_only_in_ends) { Verdict::Proved } else { self.compare(pass, old) };
        let mut warnings = Vec::new();
        verdict = self.with_constraints(verdict, old, new, &mut warnings);
        if verdict == Verdict::Proved
            && let Some(doubt) =
                objects::check(self.before, self.after).or_else(|| returns_twice::check(self.before, self.after))
        {
            verdict = Verdict::Undecided(doubt);
        }
        let claims = subreg_to_reg::false_claims(self.after, self.machine);
        if !claims.is_empty() && subreg_to_reg::false_claims(self.before, self.machine).is_empty() {
            warnings.extend(claims);
        }
        warnings.truncate(MOST_WARNINGS);

        let is_routine = matches!(verdict, Verdict::Undecided(_)) && !pass.is_followed;
        let verdict = self.reason_to_distrust(&verdict, pass).map_or(verdict, Verdict::Undecided);
        Judgement { warnings, is_routine, ..verdict.into() }
    }

    fn has_same_code(&self, are_alike: impl Fn(&Inst, &Inst) -> bool) -> bool {
        let Self { before, after, .. } = self;
        // Snapshots share the instructions that a pass has not touched.
        let is_same = |old: &Inst, new: &Inst| std::ptr::eq(old, new) || are_alike(old, new);
        let is_same_block = |&block: &BlockId| {
            let (mut old, mut new) = (before.insts(block), after.insts(block));
            before[block] == after[block]
                && old.all(|id| new.next().is_some_and(|twin| is_same(&before[id], &after[twin])))
                && new.next().is_none()
        };
        let has_same_kind = |vreg: VReg| (&before[vreg].kind, &before[vreg].ty) == (&after[vreg].kind, &after[vreg].ty);
        (before.blocks(), &before.jump_tables, &before.constants)
            == (after.blocks(), &after.jump_tables, &after.constants)
            && before.frame.iter().eq(after.frame.iter())
            && !self.lays_out_frame()
            && before.vregs().len() == after.vregs().len()
            && before.blocks().iter().all(is_same_block)
            && before.vregs().all(has_same_kind)
    }

    fn lays_out_frame(&self) -> bool {
        match self.passes {
            [] => has_frame_layout(self.after) && !has_frame_layout(self.before),
            passes => passes.contains(&"prologepilog"),
        }
    }

    fn judge_malformed(&self, when: &str, Violation { message, .. }: &Violation) -> Judgement {
        let [old, new] =
            [self.before, self.after].map(|function| verify(function, &self.machine.always_live(function)));
        if old.is_empty() && self.dumps.is_none() {
            return Verdict::Findings(new.into_iter().map(invalid).collect()).into();
        }
        Verdict::Undecided(Doubt::new(format!("the function is malformed {when} the step: {message}"))).into()
    }

    fn judge_generic(&self) -> Judgement {
        let undecided = |reason: String| Judgement {
            is_routine: !self.passes.is_empty(),
            ..Verdict::Undecided(Doubt::new(reason)).into()
        };
        if !poison::applies(self.before) || !self.before.is_well_formed() || !self.after.is_well_formed() {
            return undecided("the step went between generic and selected MIR, or left it malformed".to_owned());
        }
        match poison::check(self.before, self.after) {
            poison::Verdict::Refines(method @ poison::Method::Sampled { .. }) => {
                Judgement { is_sampled: true, is_routine: false, ..undecided(method.to_string()) }
            }
            poison::Verdict::Refines(method) => {
                Judgement { method: Some(method.to_string()), ..Verdict::Proved.into() }
            }
            poison::Verdict::Counterexample(example) => {
                let finding = Finding::new(FindingKind::Poison, example.to_string(), Some(example.observer));
                Judgement { counterexample: Some(example), ..Verdict::Findings(vec![finding]).into() }
            }
            poison::Verdict::Undecided(reason) => undecided(reason),
        }
    }

    fn compare(&self, pass: PassFacts, old: &Health) -> Verdict {
        let (functions, machine) = ([self.before, self.after], self.machine);
        match machine.hooks.own_proof(self.before, self.after) {
            Some(Ok(())) => return Verdict::Proved,
            // Between two files, other passes may have run too, in which the general comparison can still find a fault.
            Some(Err((after, reason))) if pass.is_named => {
                return Verdict::Undecided(Doubt { after, ..Doubt::new(reason) });
            }
            _ => {}
        }
        let geometry = Geometry::of(machine);
        let values =
            |trusts_flags| Comparison { functions, machine, geometry: &geometry, pass, trusts_flags }.verdict();
        if self.lays_out_frame() {
            let verdict = self.compare_frames(|| values(false));
            // Two files may be further apart than this one pass.
            return match verdict {
                Verdict::Undecided(_)
                    if !pass.is_named
                        && let found @ Verdict::Findings(_) = values(true) =>
                {
                    found
                }
                verdict => verdict,
            };
        }
        if old.violations.is_empty() && old.gaps.iter().all(|gap| !gap.is_written) {
            return values(true);
        }
        // Wrong flags may call a value dead that is not, and anything would then pass for it. Without flags, a value
        // that really is dead may seem wrong.
        match values(false) {
            Verdict::Findings(findings) => match values(true) {
                sure @ Verdict::Findings(_) => sure,
                _ => {
                    let reason = "the function's liveness is wrong already before the step, so this may not matter";
                    Verdict::Undecided(doubt_about(&findings[0], reason))
                }
            },
            verdict => verdict,
        }
    }

    fn compare_frames(&self, values: impl Fn() -> Verdict) -> Verdict {
        let machine = self.machine;
        if let Some(rules) = machine.hooks.stack_rules(&machine.target) {
            return frame::check([self.before, self.after], machine, &rules);
        }
        // A function that needs no frame is the same on any target.
        let saves_registers = written_registers(self.after, false).any(|reg| machine.is_callee_saved(reg));
        if !saves_registers && self.after.frame.iter().all(|(at, _)| at.fixed) && values() == Verdict::Proved {
            return Verdict::Proved;
        }
        Verdict::Undecided(Doubt::new("the checker does not follow this target's prologues"))
    }

    fn with_constraints(&self, verdict: Verdict, old: &Health, new: &Health, warnings: &mut Vec<Warning>) -> Verdict {
        let Self { before, after, machine, .. } = *self;
        let repaired = self.dumps.unwrap_or_default().map(|guesses| guesses.repaired);
        let mut broken = ties::check(before, after, repaired);
        broken.extend(early_clobber::check(before, after, machine));
        if new.gaps.len() > old.gaps.len() {
            for gap in &new.gaps {
                // With lanes, a part of a virtual register may be unwritten on a path, and so may the one that it gets.
                let is_lost = old.gaps.is_empty() && !before.has_vregs() && gap.has_lost_its_value(before, after);
                // If the values are proved, a def that has gone gave the read none, and only leaves a stale live-in.
                if is_lost && (verdict != Verdict::Proved || gap.was_undef(before, after)) {
                    broken.push(gap.finding(after));
                } else if old.gaps.is_empty() || gap.is_written {
                    warnings.push(gap.warning(after));
                }
            }
        }
        let verdict = with_findings(verdict, broken);
        if !old.violations.is_empty() {
            return verdict;
        }

        let only_lacks_live_ins =
            new.gaps.iter().any(|gap| gap.is_written) && verdict == Verdict::Proved && after.is_well_formed();
        let mut violations = if only_lacks_live_ins { Vec::new() } else { new.violations.clone() };
        if self.dumps.is_none() {
            return with_findings(verdict, violations.into_iter().map(invalid));
        }
        // A dump may be from a release with other classes, and does not say which registers a pass has reserved. So the
        // verifier makes a finding only about liveness, at a familiar opcode, in a step that is otherwise decided.
        let is_familiar = |id: InstId| before.all_insts().any(|old| before[old].opcode() == after[id].opcode());
        violations.retain(|violation| !matches!(violation.place, Place::Inst(id) if !is_familiar(id)));
        match (&verdict, violations.first()) {
            (Verdict::Undecided(_), _) | (_, None) => verdict,
            _ if after.fits_its_classes() => with_findings(verdict, violations.into_iter().map(invalid)),
            (Verdict::Findings(_), _) => verdict,
            (Verdict::Proved, Some(Violation { message, .. })) => {
                Verdict::Undecided(Doubt::new(format!("every value is right, but by LLVM 22's tables {message}")))
            }
        }
    }

    /// Why a proof or a finding may rest on something that the checker does not really know.
    fn reason_to_distrust(&self, verdict: &Verdict, pass: PassFacts) -> Option<Doubt> {
        let [old, new] = self.dumps.unwrap_or_default();
        let masks = [old.masks, new.masks].concat();
        if let Some(doubt) = guessed_masks::check([self.before, self.after], &masks, verdict) {
            return Some(doubt);
        }
        let Verdict::Findings(findings) = verdict else { return None };
        let is_at_repair = |finding: &Finding| finding.inst.is_some_and(|id| new.repaired.contains(&id));
        let is_unknown_target = !self.machine.hooks.has_semantics();
        let why = if pass.permissions.contains(Permissions::REASON) {
            "this pass may know more about values than the checker does"
        } else if findings.iter().all(is_at_repair) {
            "the instruction is from another release, and the checker has guessed its operands"
        } else if is_unknown_target && self.dumps.is_some() {
            "the checker knows this target only by its tables"
        } else {
            return None;
        };
        Some(doubt_about(&findings[0], why))
    }
}

/// Kill flags, and dead flags on virtual registers, do not change what is computed. Whether they are right is for the
/// verifier to say. A dead flag on a physical register may change what the instruction is taken to mean.
fn differs_only_in_ends(old: &Inst, new: &Inst) -> bool {
    let without_ends = |inst: &Inst| {
        let mut inst = inst.clone();
        for operand in inst.regs_mut() {
            operand.flags.remove(if operand.reg.is_virt() { RegFlags::KILL | RegFlags::DEAD } else { RegFlags::KILL });
        }
        inst
    };
    old == new || without_ends(old) == without_ends(new)
}

fn doubt_about(finding: &Finding, why: &str) -> Doubt {
    Doubt { reason: format!("{why}: {}", finding.message.trim_end_matches('.')), before: None, after: finding.inst }
}

fn invalid(violation: Violation) -> Finding {
    let inst = if let Place::Inst(id) = violation.place { Some(id) } else { None };
    Finding::new(FindingKind::Invalid, format!("The result fails verification: {}.", violation.message), inst)
}

/// One fault may break several rules, and the first finding at an instruction says the most.
fn with_findings(verdict: Verdict, more: impl IntoIterator<Item = Finding>) -> Verdict {
    let mut findings = if let Verdict::Findings(findings) = &verdict { findings.clone() } else { Vec::new() };
    for finding in more {
        if finding.inst.is_none() || findings.iter().all(|known| known.inst != finding.inst) {
            findings.push(finding);
        }
    }
    if findings.is_empty() { verdict } else { Verdict::Findings(findings) }
}
