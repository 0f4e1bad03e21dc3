//! Pairs what two runs read, in each way in which their instructions can be made alike.

use std::rc::Rc;

use lanescope_machine::semantics::with_swapped;
use lanescope_mir::{Inst, InstId, Reg};
use lanescope_target::OpcodeFlags;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::model::{Role, Run, Severity, Signature, Version, Versions};

/// Positions among the reads of the earlier run and of the later.
pub type ReadPairs = SmallVec<[(u16, u16); 4]>;

/// Another way to write an instruction.
pub struct Form {
    inst: Inst,
    pub signature: Signature,
    pub kind: FormKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FormKind {
    /// Only its first operand is sure to be the same, unless it has no result but the flags.
    Restatement,
    Swap,
    /// The opcode is commutable, but the checker does not know in which operands, or the swap is right only together
    /// with a change elsewhere. It can turn a finding into a doubt, and never prove.
    PossibleSwap,
}

/// Each read under the role that it has in some form. An `undef` that only the form has is no read.
type ReadsByRole = SmallVec<[(Role, Option<u16>); 4]>;

pub struct Forms<'a> {
    versions: Versions<'a>,
    known: [FxHashMap<InstId, Rc<Vec<Form>>>; 2],
    pub allows_possible_swaps: bool,
}

pub fn other_forms(version: &Version, id: InstId) -> Vec<Form> {
    let (machine, inst) = (version.decoder.machine, version.inst(id));
    let (hooks, target) = (machine.hooks, &machine.target);
    let sources: SmallVec<[_; 4]> = inst
        .indexed_regs()
        .filter(|(_, source)| source.is_use() && !source.is_implicit() && source.reg != Reg::None)
        .collect();
    let tied = sources.iter().filter(|(_, source)| source.tied.is_some());
    let pairs = tied.flat_map(|&(tied, _)| sources.iter().map(move |&(other, _)| (tied, other)));
    let mut swapped: Vec<_> =
        pairs.filter(|(a, b)| a != b).filter_map(|(tied, other)| machine.commuted(inst, tied, other)).collect();
    // An immediate, such as a blend's mask, might have to change too.
    let described = &target.opcode(inst.opcode()).operands;
    let has_immediates =
        inst.operands.iter().zip(described).any(|(operand, info)| operand.reg().is_none() && !info.predicate);
    if let [(a, first), (b, second)] = *sources
        && inst.has(OpcodeFlags::COMMUTABLE)
        && (first.tied, second.tied, has_immediates) == (None, None, false)
        && hooks.commutes_plainly(target, inst)
    {
        swapped.push(with_swapped(inst, a, b));
    }
    let is_unknown = inst.has(OpcodeFlags::COMMUTABLE)
        && swapped.is_empty()
        && sources.iter().all(|(_, source)| source.tied.is_none() || source.is_undef());
    let swappable = if is_unknown { &sources[..] } else { &[] };
    let pairs = swappable.iter().flat_map(|&(a, _)| swappable.iter().map(move |&(b, _)| (a, b)));
    let mirrored = if version.decoder.is_allocation { hooks.mirrored(target, inst) } else { None };
    let possible = pairs.filter(|(a, b)| a < b).map(|(a, b)| with_swapped(inst, a, b)).chain(mirrored);
    let possible = possible.map(|inst| (inst, FormKind::PossibleSwap));
    let restated = hooks.restatements(target, inst).into_iter().map(|inst| (inst, FormKind::Restatement));
    let form = |(inst, kind)| Form { signature: version.decoder.signature(&inst, &version.objects), inst, kind };
    restated.chain(swapped.into_iter().map(|inst| (inst, FormKind::Swap))).chain(possible).map(form).collect()
}

impl<'a> Forms<'a> {
    pub fn new(versions: Versions<'a>) -> Self {
        Self { versions, known: Default::default(), allows_possible_swaps: false }
    }

    /// The pairing with this number, if there are so many.
    pub fn pair_reads(&mut self, old: &Run, new: &Run, first_only: bool, alternative: usize) -> Option<ReadPairs> {
        // A branch has been paired with the same branch, or with its reverse.
        let is_direct = old.signature == new.signature
            || self.versions.before.function[old.inst].has(OpcodeFlags::BRANCH) && old.event.is_some();
        let direct = is_direct.then(|| pair(old, &own_roles(old), new, &own_roles(new))).flatten();
        if alternative == 0 && direct.is_some() {
            return direct;
        }
        let [old_forms, new_forms] = [(self.versions.before, old), (self.versions.after, new)]
            .map(|(version, run)| self.roles_by_form(version, run, first_only));
        let mut pairings = Vec::from_iter(direct);
        for (signature, old_roles) in &old_forms {
            for (_, new_roles) in new_forms.iter().filter(|(same, _)| same == signature) {
                pairings.extend(pair(old, old_roles, new, new_roles).filter(|pairs| !pairings.contains(pairs)));
            }
        }
        pairings.into_iter().nth(alternative)
    }

    fn roles_by_form(&mut self, version: &Version, run: &Run, first_only: bool) -> Vec<(Signature, ReadsByRole)> {
        let mut roles_by_form = vec![(run.signature, own_roles(run))];
        // The load inside an instruction is a run too, but has no other form.
        if run.signature == version.decoded(run.inst).signature {
            let forms = self.known[version.side as usize]
                .entry(run.inst)
                .or_insert_with(|| other_forms(version, run.inst).into());
            roles_by_form.extend(
                forms
                    .iter()
                    .filter(|form| match form.kind {
                        FormKind::Restatement => first_only || !form.inst.reg_at(0).is_some_and(|first| first.is_def()),
                        FormKind::Swap => true,
                        FormKind::PossibleSwap => self.allows_possible_swaps,
                    })
                    .map(|form| (form.signature, roles_in(run, &form.inst))),
            );
        }
        roles_by_form
    }
}

fn own_roles(run: &Run) -> ReadsByRole {
    run.reads.iter().enumerate().map(|(index, read)| (read.role, Some(index as u16))).collect()
}

fn roles_in(run: &Run, form: &Inst) -> ReadsByRole {
    let is_explicit = |operand: &lanescope_mir::RegOperand| !operand.is_implicit() && operand.reg != Reg::None;
    let explicit =
        form.indexed_regs().filter(|(_, source)| source.is_use() && is_explicit(source)).map(|(position, source)| {
            let is_same = |read: &crate::model::Read| {
                (read.operand.reg, read.operand.sub, read.operand.is_undef())
                    == (source.reg, source.sub, source.is_undef())
            };
            (Role::Operand(position as u16), run.reads.iter().position(is_same).map(|index| index as u16))
        });
    let others = own_roles(run).into_iter().zip(&run.reads).filter(|(_, read)| !is_explicit(&read.operand));
    explicit.chain(others.map(|(entry, _)| entry)).collect()
}

/// Fails unless each read that matters has a partner that it can be compared with.
fn pair(old: &Run, old_roles: &ReadsByRole, new: &Run, new_roles: &ReadsByRole) -> Option<ReadPairs> {
    let matters =
        |run: &Run, read: Option<u16>| read.filter(|&read| run.reads[usize::from(read)].severity != Severity::None);
    let mut pairs = ReadPairs::new();
    for (role, before) in old_roles.iter().filter_map(|&(role, read)| Some((role, matters(old, read)?))) {
        let read = &old.reads[usize::from(before)];
        let Some(after) = new_roles.iter().find(|(same, _)| role.continues_as(*same)).and_then(|&(_, after)| after)
        else {
            if read.operand.is_undef() {
                continue;
            }
            return None;
        };
        let partner = &new.reads[usize::from(after)];
        if !read.may_be_wider && read.value.width() > partner.value.width() {
            return None;
        }
        pairs.push((before, after));
    }
    let is_extra = |&(role, read): &(Role, Option<u16>)| {
        let is_needed = matters(new, read).is_some_and(|read| !new.reads[usize::from(read)].operand.is_undef());
        is_needed && old_roles.iter().all(|(own, _)| !own.continues_as(role))
    };
    pairs.sort_unstable();
    (!new_roles.iter().any(is_extra)).then_some(pairs)
}
