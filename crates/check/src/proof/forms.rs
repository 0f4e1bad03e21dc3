//! Pairs what two runs read, in each way in which their instructions can be made alike.

use std::rc::Rc;

use lanescope_machine::semantics::with_swapped;
use lanescope_mir::{Inst, InstId, Reg};
use lanescope_target::OpcodeFlags;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::model::{Role, Run, Signature, Version, Weight};
use crate::product::Versions;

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
    /// Vouches for its first operand only, unless it has no result but the flags.
    Restatement,
    Swap,
    /// The opcode is commutable, but the checker does not know in which operands. It can excuse, and never prove.
    PossibleSwap,
}

/// Each read under the role that it has in some form. An `undef` that only the form has is no read.
type Cast = SmallVec<[(Role, Option<u16>); 4]>;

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
    let pairs = sources.iter().filter(|_| is_unknown).flat_map(|&(a, _)| sources.iter().map(move |&(b, _)| (a, b)));
    let possible = pairs.filter(|(a, b)| a < b).map(|(a, b)| (with_swapped(inst, a, b), FormKind::PossibleSwap));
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
        // Events were paired by their signatures, unless one is the other's reversed branch.
        let is_direct = old.signature == new.signature || old.event.is_some();
        let direct = is_direct.then(|| pair(old, &own_cast(old), new, &own_cast(new))).flatten();
        if alternative == 0 && direct.is_some() {
            return direct;
        }
        let [old_casts, new_casts] = [(self.versions.before, old), (self.versions.after, new)]
            .map(|(version, run)| self.casts(version, run, first_only));
        let mut pairings = Vec::from_iter(direct);
        for (signature, old_cast) in &old_casts {
            for (_, new_cast) in new_casts.iter().filter(|(same, _)| same == signature) {
                pairings.extend(pair(old, old_cast, new, new_cast).filter(|pairs| !pairings.contains(pairs)));
            }
        }
        pairings.into_iter().nth(alternative)
    }

    fn casts(&mut self, version: &Version, run: &Run, first_only: bool) -> Vec<(Signature, Cast)> {
        let mut casts = vec![(run.signature, own_cast(run))];
        // The load inside an instruction is a run too, but has no other form.
        if run.signature == version.decoded(run.inst).signature {
            let forms = self.known[version.side as usize]
                .entry(run.inst)
                .or_insert_with(|| other_forms(version, run.inst).into());
            casts.extend(
                forms
                    .iter()
                    .filter(|form| match form.kind {
                        FormKind::Restatement => first_only || !form.inst.reg_at(0).is_some_and(|first| first.is_def()),
                        FormKind::Swap => true,
                        FormKind::PossibleSwap => self.allows_possible_swaps,
                    })
                    .map(|form| (form.signature, cast(run, &form.inst))),
            );
        }
        casts
    }
}

fn own_cast(run: &Run) -> Cast {
    run.reads.iter().enumerate().map(|(index, read)| (read.role, Some(index as u16))).collect()
}

fn cast(run: &Run, form: &Inst) -> Cast {
    let is_explicit = |operand: &lanescope_mir::RegOperand| !operand.is_implicit() && operand.reg != Reg::None;
    let explicit =
        form.indexed_regs().filter(|(_, source)| source.is_use() && is_explicit(source)).map(|(position, source)| {
            let is_same = |read: &crate::model::Read| {
                (read.operand.reg, read.operand.sub, read.operand.is_undef())
                    == (source.reg, source.sub, source.is_undef())
            };
            (Role::Operand(position as u16), run.reads.iter().position(is_same).map(|index| index as u16))
        });
    let others = own_cast(run).into_iter().zip(&run.reads).filter(|(_, read)| !is_explicit(&read.operand));
    explicit.chain(others.map(|(entry, _)| entry)).collect()
}

/// Fails unless each read that matters has a partner that it can be compared with.
fn pair(old: &Run, old_cast: &Cast, new: &Run, new_cast: &Cast) -> Option<ReadPairs> {
    let matters =
        |run: &Run, read: Option<u16>| read.filter(|&read| run.reads[usize::from(read)].weight != Weight::None);
    let mut pairs = ReadPairs::new();
    for (role, before) in old_cast.iter().filter_map(|&(role, read)| Some((role, matters(old, read)?))) {
        let read = &old.reads[usize::from(before)];
        let Some(after) = new_cast.iter().find(|(same, _)| role.continues_as(*same)).and_then(|&(_, after)| after)
        else {
            read.operand.is_undef().then_some(())?;
            continue;
        };
        let partner = &new.reads[usize::from(after)];
        (read.may_be_wider || read.value.width() <= partner.value.width()).then_some(())?;
        pairs.push((before, after));
    }
    let is_extra = |&(role, read): &(Role, Option<u16>)| {
        let is_needed = matters(new, read).is_some_and(|read| !new.reads[usize::from(read)].operand.is_undef());
        is_needed && old_cast.iter().all(|(own, _)| !own.continues_as(role))
    };
    pairs.sort_unstable();
    (!new_cast.iter().any(is_extra)).then_some(pairs)
}
