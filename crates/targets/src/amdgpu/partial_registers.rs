//! `rewrite-partial-reg-uses`: a tuple of which only parts are ever named becomes the smallest register that has room
//! for those. Matches `GCNRewritePartialRegUses`.
//!
//! ```text
//! undef %0.sub4:vreg_256 = A        undef %1.sub0:vreg_64 = A
//! %0.sub5 = B                       %1.sub1 = B
//! USE %0.sub4_sub5                  USE %1
//! ```

use std::ops::Range;

use lanescope_mir::{Function, Reg, RegFlags, VReg};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_target::{Class, SubReg, Target};
use rustc_hash::FxHashMap;

use super::is_scalar_class;
use crate::code::Code;

pub static PASS: Pass = Pass {
    name: "rewrite-partial-reg-uses",
    other_names: &["amdgpu-rewrite-partial-reg-uses", "GCNRewritePartialRegUsesPass", "Rewrite Partial Register Uses"],
    summary: "Gives a tuple of which only some parts are named the smallest class that has room for them.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::Selected,
    preserves: Preserves::EVERYTHING,
    run,
};

/// The bits of a class's target flags that give the alignment of its tuples, in words.
const ALIGNMENT: u8 = 0b11;

/// A smaller class, and where each of the named parts lies in it.
struct Fit {
    class: Class,
    parts: Vec<(SubReg, SubReg)>,
}

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let target = &context.machine.target;
    let mut fits = FxHashMap::default();
    Code::edit_in(snapshot, context.machine, |code| {
        for old in code.function().vregs() {
            let Some(parts) = named_parts(code.function(), old) else { continue };
            let entry = fits.entry((code.function().class(old), parts));
            if let Some(fit) = entry.or_insert_with_key(|(class, parts)| smallest_fit(target, *class, parts)) {
                let new = rewrite(code, old, fit);
                context.decide(code.function().users(new).min(), || Narrowed { old, new })?;
            }
        }
        Ok(())
    })
}

/// Nothing if an operand names the whole register, or if there is no operand.
fn named_parts(function: &Function, vreg: VReg) -> Option<Vec<SubReg>> {
    let parts = function.operands_of(vreg).map(|(.., operand)| operand.sub.is_part().then_some(operand.sub));
    let mut parts: Vec<_> = parts.collect::<Option<_>>()?;
    parts.sort_unstable();
    parts.dedup();
    (!parts.is_empty()).then_some(parts)
}

fn smallest_fit(target: &Target, class: Class, parts: &[SubReg]) -> Option<Fit> {
    let ranges: Vec<_> = parts.iter().map(|&part| target.bit_range(part)).collect::<Option<_>>()?;
    let span = ranges.iter().map(|bits| bits.start).min()?..ranges.iter().map(|bits| bits.end).max()?;
    let shift = if ranges.contains(&span) { span.start } else { aligned_shift(target, class, &ranges, span.start)? };
    let shifted = |bits: &Range<u32>| {
        if *bits == span {
            return Some(SubReg::WHOLE);
        }
        let wanted = Some(bits.start - shift..bits.end - shift);
        target.sub_reg_indices(class).find(|&index| target.bit_range(index) == wanted)
    };
    let moved = parts.iter().zip(&ranges).map(|(&part, bits)| Some((part, shifted(bits)?)));
    let parts: Vec<_> = moved.collect::<Option<_>>()?;

    let alignment = |class: Class| target.class(class).target_flags & ALIGNMENT;
    let has_part = |candidate: Class, (old, new): (SubReg, SubReg)| match target.class_of_part(class, old) {
        Some(wanted) if new.is_whole() => target.is_sub_class(candidate, wanted),
        Some(wanted) => target.matching_super_class(candidate, new, wanted) == Some(candidate),
        None => false,
    };
    let mut candidates: Vec<_> = target
        .all_classes()
        .filter(|&candidate| target.class(candidate).allocatable && target.bits(candidate) >= span.end - shift)
        .filter(|&candidate| alignment(candidate) > 0 && alignment(candidate).is_multiple_of(alignment(class)))
        .collect();
    candidates.sort_by_key(|&candidate| target.bits(candidate));
    let smallest = candidates.into_iter().find(|&candidate| parts.iter().all(|&part| has_part(candidate, part)))?;
    (smallest != class || shift > 0).then_some(Fit { class: smallest, parts })
}

/// How far the parts can move down, such that the first of those with the strictest alignment keeps it.
fn aligned_shift(target: &Target, class: Class, ranges: &[Range<u32>], lowest: u32) -> Option<u32> {
    let strictest = if is_scalar_class(target, class) { 128 } else { 32 };
    let alignment_of = |bits: &Range<u32>| (bits.end - bits.start).min(strictest);
    let alignment = ranges.iter().map(alignment_of).max()?;
    let anchor = ranges.iter().filter(|bits| alignment_of(bits) == alignment).map(|bits| bits.start).min()?;
    anchor.checked_sub((anchor - lowest).next_multiple_of(alignment))
}

fn rewrite(code: &mut Code, old: VReg, fit: &Fit) -> VReg {
    let new = code.declare(|function| function.new_vreg(fit.class));
    let function = code.function();
    let debug_values = function.mentions(old).iter().copied().filter(|&id| function[id].is_debug());
    for id in function.users_in_order(old).into_iter().chain(debug_values).collect::<Vec<_>>() {
        code.edit(id, [old, new], |inst| {
            for operand in inst.regs_mut().filter(|operand| operand.is(old)) {
                // A debug value may name bits that the new register lacks.
                (operand.reg, operand.sub) = match fit.parts.iter().find(|&&(part, _)| part == operand.sub) {
                    Some(&(_, part)) => (new.into(), part),
                    None => (Reg::None, SubReg::WHOLE),
                };
                if operand.is_def() && operand.sub.is_whole() {
                    operand.flags -= RegFlags::UNDEF;
                }
            }
        });
    }
    new
}

#[derive(Debug)]
struct Narrowed {
    old: VReg,
    new: VReg,
}

impl Reason for Narrowed {
    fn kind(&self) -> &'static str {
        "rename"
    }

    fn regs(&self) -> Vec<Reg> {
        vec![self.old.into(), self.new.into()]
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        let [old, new] =
            [self.old, self.new].map(|vreg| format!("{}:{}", function.reg_text(vreg), function.kind_text(vreg)));
        format!("Only parts of {old} are named, and they fit in {new}.")
    }

    fn lineage(&self) -> Option<(VReg, &[VReg])> {
        Some((self.old, std::slice::from_ref(&self.new)))
    }
}
