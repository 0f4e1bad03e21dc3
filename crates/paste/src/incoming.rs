//! A fragment starts in the middle of things: it reads values that it never defines, and may not say their classes.

use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Diagnostic, Function, Inst, Place, Position, Reg, RegOperand, SourceMap, VReg, VRegKind};
use lanescope_target::{Class, LaneMask, PhysReg};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::note::Notes;

fn listed(function: &Function, regs: impl IntoIterator<Item = impl Into<Reg>>) -> String {
    const SHOWN: usize = 12;
    let names: Vec<_> = regs.into_iter().map(|reg| function.reg_text(reg)).collect();
    let more = names.len().checked_sub(SHOWN + 1).map(|more| format!(" and {} more", more + 1));
    names[..names.len().min(SHOWN)].join(", ") + &more.unwrap_or_default()
}

pub(crate) fn infer_classes(
    function: &mut Function,
    map: &SourceMap,
    notes: &mut Notes,
) -> Result<(), Vec<Diagnostic>> {
    let is_classless =
        |function: &Function, vreg: VReg| function[vreg].kind == VRegKind::Generic && function[vreg].ty.is_none();
    let classless: Vec<_> = function.vregs().filter(|&vreg| is_classless(function, vreg)).collect();
    // What the opcodes demand goes first, and then spreads through copies: forwards and backwards.
    let rounds = [(false, false), (true, false), (true, true)];
    for (through_copies, backwards) in rounds {
        for position in 0..classless.len() {
            let vreg = classless[if backwards { classless.len() - 1 - position } else { position }];
            let class = is_classless(function, vreg).then(|| likely_class(function, vreg, through_copies)).flatten();
            class.into_iter().for_each(|class| function.set_class(vreg, class));
        }
    }
    if let Some(&vreg) = classless.iter().find(|&&vreg| is_classless(function, vreg)) {
        let (name, place) =
            (&function[vreg].name, function.mentions(vreg).first().map_or(Place::Function, |&id| Place::Inst(id)));
        let message = format!("{name} has no register class, and its instructions imply none: write {name}:CLASS");
        return Err(vec![Diagnostic::new(map.span(place), message)]);
    }
    if !classless.is_empty() {
        notes
            .assumed(format!("the classes of {} are those that their instructions imply", listed(function, classless)));
    }
    Ok(())
}

/// The narrowest in bits, and then the largest, of the classes that suit every operand.
fn likely_class(function: &Function, vreg: VReg, through_copies: bool) -> Option<Class> {
    let target = &function.target;
    let is_demanded = function
        .operands_of(vreg)
        .any(|(id, index, operand)| operand.sub.is_part() || function[id].operand_class(target, index).is_some());
    let suits = |&class: &Class| function.users(vreg).all(|id| function[id].narrow(target, vreg, class) == Some(class));
    let usable = || target.all_classes().filter(|&class| target.class(class).allocatable);
    let best = |classes: &mut dyn Iterator<Item = Class>| {
        classes.min_by_key(|&class| {
            (
                target.bits(class),
                target.spill_recipe(class, false).is_none(),
                std::cmp::Reverse(target.members(class).iter().len()),
            )
        })
    };
    if is_demanded {
        return best(&mut usable().filter(suits));
    }
    let copies =
        function.users(vreg).map(|id| &function[id]).filter(|inst| through_copies && (inst.is_copy() || inst.is_phi()));
    copies.flat_map(Inst::regs).find_map(|other| match other.reg {
        Reg::Virt(partner) => target.class_of_part(function[partner].class()?, other.sub),
        Reg::Phys(reg) => {
            let smallest = target.minimal_class(reg)?;
            best(
                &mut usable().filter(|&class| {
                    target.members(class).contains(reg) && target.bits(class) == target.bits(smallest)
                }),
            )
        }
        Reg::None => None,
    })
}

/// Lists the physical registers that are read first as live-ins, and copies each such virtual one from a new live-in.
pub(crate) fn supply(function: &mut Function, machine: &Machine, notes: &mut Notes) {
    let Some(&entry) = function.blocks().first() else { return };
    let (mut physical, mut virtual_regs) = (Vec::new(), Vec::new());
    for (reg, mut pending) in exposed_reads(function, machine) {
        let mut live_in = FxHashSet::default();
        while let Some(block) = pending.pop() {
            if live_in.insert(block) {
                pending.extend(function[block].predecessors().iter().filter(|&&from| !provides(function, from, reg)));
            }
        }
        match reg {
            Reg::Phys(reg) => {
                live_in.iter().for_each(|&block| function[block].live_ins.push((reg, LaneMask::ALL)));
                physical.push(reg);
            }
            Reg::Virt(vreg) if live_in.contains(&entry) || function.defs_of(vreg).next().is_none() => {
                virtual_regs.push(vreg)
            }
            _ => {}
        }
    }
    if !physical.is_empty() {
        notes.assumed(format!(
            "{} arrive from outside the fragment, and are listed as live-ins",
            listed(function, physical)
        ));
    }
    if !virtual_regs.is_empty() {
        notes.assumed(format!(
            "{} are read before any def, and are taken for incoming values",
            listed(function, virtual_regs.clone())
        ));
        define(function, machine, entry, &virtual_regs, notes);
    }
}

fn define(function: &mut Function, machine: &Machine, entry: BlockId, vregs: &[VReg], notes: &mut Notes) {
    let target = function.target.clone();
    let operands = function.all_insts().flat_map(|id| function[id].regs()).filter_map(|operand| operand.reg.phys());
    let named = operands.chain(function[entry].live_ins.iter().map(|&(reg, _)| reg));
    let mut taken: FxHashSet<_> = named.flat_map(|reg| target.units(reg)).collect();
    let position = Position { block: entry, next: function.after_phis_and_labels(entry).next };
    for &vreg in vregs {
        let choices = function[vreg].class().map_or(&[][..], |class| machine.allocation_order(class));
        let is_free = |reg: &&PhysReg| target.units(**reg).all(|unit| !taken.contains(&unit));
        let is_redefined = function.defs_of(vreg).next().is_some();
        function.properties.is_ssa &= !is_redefined;
        let def = match choices.iter().find(is_free) {
            Some(&reg) => {
                taken.extend(target.units(reg));
                function[entry].live_ins.push((reg, LaneMask::ALL));
                Inst::copy(&target, RegOperand::write(vreg), RegOperand::read(reg))
            }
            None => {
                notes.warning("an incoming value that no free register can bring is an IMPLICIT_DEF");
                Inst::implicit_def(&target, vreg)
            }
        };
        function.insert(position, def);
    }
}

fn overlaps(function: &Function, a: Reg, b: Reg) -> bool {
    a == b || a.phys().zip(b.phys()).is_some_and(|(a, b)| function.target.overlap(a, b))
}

/// Whether the block writes `reg`, or already lists it.
fn provides(function: &Function, block: BlockId, reg: Reg) -> bool {
    match reg {
        Reg::Virt(vreg) => function.defs_of(vreg).any(|(id, ..)| function.block_of(id) == block),
        _ => {
            let defs = function.insts(block).flat_map(|id| function[id].defs()).map(|def| def.reg);
            defs.chain(function[block].live_ins.iter().map(|&(listed, _)| listed.into()))
                .any(|own| overlaps(function, own, reg))
        }
    }
}

/// For each register, the blocks that read it before they provide it. A PHI reads at the end of its predecessor.
fn exposed_reads(function: &Function, machine: &Machine) -> Vec<(Reg, Vec<BlockId>)> {
    let (mut exposed, target) = (FxHashMap::<Reg, Vec<BlockId>>::default(), &function.target);
    for &block in function.blocks() {
        let mut units: FxHashSet<_> = function[block].live_ins.iter().flat_map(|&(reg, _)| target.units(reg)).collect();
        let mut vregs = FxHashSet::default();
        for inst in function.insts(block).map(|id| &function[id]).filter(|inst| !inst.is_debug()) {
            for (index, operand) in inst.indexed_regs().filter(|(_, operand)| operand.reads()) {
                let from =
                    if inst.is_phi() { inst.operands.get(index + 1).and_then(|next| next.block()) } else { None };
                let is_exposed = match (operand.reg, from) {
                    (Reg::None, _) => false,
                    (reg, Some(from)) => !provides(function, from, reg),
                    (Reg::Virt(vreg), _) => !vregs.contains(&vreg),
                    (Reg::Phys(reg), _) => {
                        !machine.is_reserved(reg) && !target.units(reg).any(|unit| units.contains(&unit))
                    }
                };
                if is_exposed {
                    exposed.entry(operand.reg).or_default().push(from.unwrap_or(block));
                }
            }
            vregs.extend(inst.defs().filter_map(|def| def.reg.virt()));
            units.extend(inst.defs().filter_map(|def| def.reg.phys()).flat_map(|reg| target.units(reg)));
        }
    }
    let mut exposed: Vec<_> = exposed.into_iter().collect();
    exposed.sort_unstable_by_key(|&(reg, _)| reg);
    exposed
}
