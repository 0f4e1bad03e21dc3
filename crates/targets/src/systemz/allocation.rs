//! What SystemZ tells the coalescer and the allocators, as LLVM's `SystemZRegisterInfo` does.

use lanescope_machine::hooks::Allocation;
use lanescope_machine::{Hints, JoinProposal, Named};
use lanescope_mir::{Function, RegOperand, VReg};
use lanescope_target::{Class, OpcodeFlags};

use super::SystemZ;

/// A join into a pair must leave so many pairs that the code does not name.
const SPARE_PAIRS: usize = 3;

impl Allocation for SystemZ {
    fn adjust_hints(&self, function: &Function, vreg: VReg, hints: &mut Hints) {
        add_two_operand_hints(function, vreg, hints);
        let target = &function.target;
        if function.class(vreg) != target.class_named("grx32bit") {
            return;
        }
        if let Some((half, is_forced)) = wanted_half(function, vreg, hints) {
            let (earlier, members) = (std::mem::take(&mut hints.regs), target.members(half));
            hints.add_in_order(|reg| members.contains(reg) && earlier.contains(&reg));
            hints.add_in_order(|reg| members.contains(reg));
            hints.are_forced = is_forced;
        }
    }

    /// There are few pairs, so a narrow value joins one only for a short way.
    fn coalescing_veto(&self, function: &Function, join: &mut JoinProposal) -> Option<&'static str> {
        let target = &function.target;
        let narrow = [join.destination, join.source].into_iter().find(|side| target.bits(side.class) <= 64)?;
        if !target.is_sub_class(join.joined_class, target.class_named("gr128bit"))
            || function[join.copy].reg(1).is_undef()
        {
            return None;
        }
        let Some((first, last)) = (join.local_extent)(narrow.vreg) else {
            return Some("a register pair would then be taken across blocks");
        };
        let between = std::iter::successors(Some(first), |&id| if id == last { None } else { function.next(id) });
        let named: Vec<_> =
            between.flat_map(|id| function[id].regs()).filter_map(|operand| operand.reg.phys()).collect();
        let spare = target
            .members(join.joined_class)
            .iter()
            .filter(|&pair| !named.iter().any(|&reg| target.includes(pair, reg)));
        (spare.count() < SPARE_PAIRS).then_some("too few register pairs would be left")
    }
}

/// Whether the instruction has a shorter form in which the result is the first source.
fn has_two_operand_form(name: &str) -> bool {
    matches!(
        name,
        "ARK"
            | "AGRK"
            | "AHIK"
            | "AGHIK"
            | "AHIMuxK"
            | "ALRK"
            | "ALGRK"
            | "SRK"
            | "SGRK"
            | "SLRK"
            | "SLGRK"
            | "NRK"
            | "NGRK"
            | "ORK"
            | "OGRK"
            | "XRK"
            | "XGRK"
            | "SLLK"
            | "SLAK"
            | "SRLK"
            | "SRAK"
            | "SELR"
            | "SELGR"
            | "SELFHR"
            | "SELRMux"
    )
}

fn add_two_operand_hints(function: &Function, vreg: VReg, hints: &mut Hints) {
    let (target, mut wanted) = (&function.target, Vec::new());
    for inst in function.users(vreg).map(|id| &function[id]).filter(|inst| has_two_operand_form(target.name_of(inst))) {
        let shared = if inst.has(OpcodeFlags::COMMUTABLE) { 1..3 } else { 1..2 };
        let Some(own) = (0..shared.end).find(|&index| inst.reg_at(index).is_some_and(|operand| operand.is(vreg)))
        else {
            continue;
        };
        for other in (if own == 0 { shared } else { 0..1 }).filter_map(|index| inst.reg_at(index)) {
            let part = (hints.register_of)(other.reg).and_then(|reg| target.sub_reg(reg, other.sub));
            wanted
                .extend(part.and_then(|part| target.matching_super_reg(part, inst.reg(own).sub, function.class(vreg))));
        }
    }
    hints.add_in_order(|reg| wanted.contains(&reg));
}

/// The half of the registers, low or high, that `vreg` should be in, and whether it must. A conditional move between
/// the halves takes a branch, and a load and test exists only for the low half.
fn wanted_half(function: &Function, vreg: VReg, hints: &Hints) -> Option<(Class, bool)> {
    let target = &function.target;
    let [low, high, either] = ["gr32bit", "grh32bit", "grx32bit"].map(|name| target.class_named(name));
    let half_of = |operand: &RegOperand| {
        let class = operand.reg.virt().map_or(either, |vreg| function.class(vreg));
        let part = &target.sub_reg_names[operand.sub];
        let holds = |half| (hints.register_of)(operand.reg).is_some_and(|reg| target.members(half).contains(reg));
        [(low, "l32"), (high, "h32")]
            .into_iter()
            .find(|&(half, suffix)| target.is_sub_class(class, half) || part.ends_with(suffix) || holds(half))
    };
    let (mut pending, mut seen) = (vec![vreg], Vec::new());
    while let Some(current) = pending.pop() {
        if seen.contains(&current) {
            continue;
        }
        seen.push(current);
        for inst in function.users_in_order(current).into_iter().map(|id| &function[id]) {
            let name = target.name_of(inst);
            if let "LOCRMux" | "SELRMux" = name {
                let mut halves = (usize::from(name == "LOCRMux")..3)
                    .filter_map(|index| half_of(inst.reg(index)))
                    .map(|(half, _)| half);
                if let Some(half) = halves.next().filter(|&first| halves.all(|other| other == first)) {
                    return Some((half, true));
                }
                let other = inst.reg(if inst.reg(1).is(current) { 2 } else { 1 }).reg.virt();
                pending.extend(other.filter(|&other| function.class(other) == either));
            } else if matches!(name, "CHIMux" | "CFIMux")
                && inst.imm_at(1) == Some(0)
                && function.defs_of(vreg).all(|(id, ..)| function.opcode_name(id) == "LMux")
            {
                return Some((low, false));
            }
        }
    }
    None
}
