//! Opcodes, classes and masks that other releases call otherwise.
//!
//! A rule only proposes a name. It counts if the pack has that name, and lacks the one in the text.

use lanescope_machine::hooks::Renaming;
use lanescope_machine::repair::{Repair, pattern};
use lanescope_mir::{NameKind, Operand};
use lanescope_target::{LaneMask, Pack, SubReg};
use lanescope_targets::{hooks_for, hooks_named};

/// Those of every target. Each target has more of its own.
const OPCODES: &[Renaming] = &[("^CompilerBarrier$", "MEMBARRIER"), (r"^Pseudo(RVV|ARM)InitUndef\w+", "INIT_UNDEF")];
/// A class that TableGen derives is a part of the one whose name it starts with.
const CLASSES: &[Renaming] = &[(r"^(\w+)_(with|and)_\w+$", "$1")];

/// What one rule, or up to three in turn, make of `name`: the fewest first.
fn proposals(name: &str, shared: &[Renaming], own: &[Renaming]) -> Vec<String> {
    let rules: Vec<_> = shared.iter().chain(own).map(|&(old, new)| (pattern(old), new)).collect();
    let (mut names, mut done) = (vec![name.to_owned()], 0);
    for _ in 0..3 {
        let (round, end) = (names[done..].to_vec(), names.len());
        for new in round.iter().flat_map(|name| rules.iter().map(move |(old, new)| old.replace(name, *new))) {
            if !names.iter().any(|known| *known == new) {
                names.push(new.into_owned());
            }
        }
        done = end;
    }
    names
}

/// LLVM 22's name for one that the pack lacks.
pub(crate) fn current(pack: &Pack, kind: NameKind, name: &str) -> Option<String> {
    let hooks = hooks_named(&pack.name);
    match kind {
        NameKind::Class => proposals(name, CLASSES, hooks.class_renamings())
            .into_iter()
            .find(|new| pack.class_names.find(new).is_some()),
        NameKind::CallMask => {
            proposals(name, &[], hooks.mask_renamings()).into_iter().find(|new| pack.mask_names.find(new).is_some())
        }
        NameKind::SubRegIndex => derived_index(pack, name).map(|index| pack.sub_reg_names[index].to_owned()),
        NameKind::Type => Some(super::literals::scalars(name).into_owned()),
        NameKind::Register => None,
    }
}

/// TableGen names an index that the target does not: `qsub1_then_dsub` for a part of a part, and `A_B` for two parts
/// side by side. A later release may have given it a name of its own, such as `dsub1`.
fn derived_index(pack: &Pack, name: &str) -> Option<SubReg> {
    /// No index has more, and each takes a search.
    const MAX_WORDS: usize = 64;
    let words: Vec<_> = name.split('_').collect();
    let (mut rest, mut parts) = (Some(&words[..]).filter(|words| words.len() <= MAX_WORDS)?, Vec::new());
    while !rest.is_empty() {
        let outer = if rest[0] == "then" { parts.pop() } else { None };
        rest = &rest[usize::from(outer.is_some())..];
        let known = |length| Some((pack.sub_reg_names.find(&rest[..length].join("_"))?, length));
        let (inner, length) = (1..=rest.len()).rev().find_map(known)?;
        parts.push(Some(outer.map_or(inner, |outer| pack.compose(outer, inner))).filter(|index| index.is_part())?);
        rest = &rest[length..];
    }
    if let [index] = *parts {
        return Some(index);
    }
    let lanes: LaneMask = parts.iter().map(|&index| pack.lanes(index)).collect();
    pack.sub_reg_names.iter().map(|(index, _)| index).find(|&index| pack.lanes(index) == lanes)
}

/// Gives an opaque instruction the opcode that its name has become, and says whether there is one.
pub(super) fn rename_opcode(repair: &mut Repair) -> bool {
    let (old, target) = (repair.name(), repair.function.target.clone());
    let hooks = hooks_for(&target);
    let mut names = proposals(&old, OPCODES, hooks.opcode_renamings());
    names.extend(names.clone().iter().flat_map(|name| hooks.opcodes_for_operands(name, repair.inst())));
    if let Some(opcode) = names.iter().find_map(|name| target.opcode_names.find(name)) {
        repair.set_opcode(opcode);
    } else if let Some((name, last)) = hooks.split_opcode(&old)
        && let Some(opcode) = target.opcode_names.find(&name)
    {
        repair.edit(|inst| inst.insert_operand(inst.explicit_operand_count(), Operand::number(last)));
        repair.set_opcode(opcode);
    } else {
        return false;
    }
    let message = format!("the opcode '{old}' is '{}' in LLVM 22", repair.name());
    (repair.note)(message);
    true
}
