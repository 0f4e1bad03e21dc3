//! What X86 tells the coalescer and the allocators.

use lanescope_machine::hooks::Allocation;
use lanescope_machine::{Hints, Named};
use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Position, Reg, VReg};
use lanescope_target::OpcodeFlags;

use super::{X86, tiles};

/// The value of an instruction that makes a constant by arithmetic, and so overwrites the flags.
fn arithmetic_constant(name: &str) -> Option<i64> {
    match name {
        "MOV32r0" => Some(0),
        "MOV32r1" => Some(1),
        "MOV32r_1" => Some(-1),
        _ => None,
    }
}

/// Looks a few instructions each way, as LLVM does, and takes the flags for live if that does not settle it.
fn flags_are_dead(function: &Function, position: Position) -> bool {
    const HORIZON: usize = 10;
    let flags = function.target.reg_named("eflags");
    let clobbers = |inst: &Inst| inst.masks().any(|mask| mask.clobbers(&function.target, flags));
    let live_into = |block: BlockId| function[block].live_ins.iter().any(|&(reg, _)| reg == flags);
    let real = |id: InstId| Some(&function[id]).filter(|inst| !inst.is_debug());

    let ahead: Vec<_> =
        std::iter::successors(position.next, |&id| function.next(id)).filter_map(real).take(HORIZON + 1).collect();
    for inst in ahead.iter().take(HORIZON) {
        let access = inst.access(flags);
        if access.reads || access.writes || clobbers(inst) {
            return !access.reads;
        }
    }
    if ahead.len() <= HORIZON {
        return !function[position.block].successors().any(live_into);
    }
    let behind: Vec<_> =
        position.next.into_iter().flat_map(|id| function.preceding(id)).filter_map(real).take(HORIZON + 1).collect();
    for inst in behind.iter().take(HORIZON) {
        let operand = inst.defs().chain(inst.uses()).find(|operand| operand.is(flags));
        if operand.is_some() || clobbers(inst) {
            return operand.is_none_or(|operand| operand.is_dead() || operand.is_kill());
        }
    }
    behind.len() <= HORIZON && !live_into(position.block)
}

impl Allocation for X86 {
    /// One of APX's three-address instructions has a shorter form if its result is also a source.
    fn adjust_hints(&self, function: &Function, vreg: VReg, hints: &mut Hints) {
        let target = &function.target;
        if tiles::is_tile(function, vreg) {
            return tiles::restrict_to_shape(function, vreg, hints);
        }
        if !target.has_feature("ndd") {
            return;
        }
        let mut wanted = Vec::new();
        for (id, own, _) in function.operands_of(vreg) {
            let inst = &function[id];
            if target
                .name_of(inst)
                .strip_suffix("_ND")
                .is_none_or(|shorter| target.opcode_names.find(shorter).is_none())
            {
                continue;
            }
            let partners = match (own, inst.has(OpcodeFlags::COMMUTABLE)) {
                (0, false) => &[1][..],
                (0, true) => &[1, 2],
                (1, _) | (2, true) => &[0],
                _ => &[],
            };
            wanted.extend(partners.iter().filter_map(|&index| (hints.register_of)(inst.reg_at(index)?.reg)));
        }
        hints.add_in_order(|reg| wanted.contains(&reg));
    }

    fn can_recompute(&self, function: &Function, inst: &Inst) -> bool {
        let target = &function.target;
        let only_reads_rip =
            inst.regs().skip(1).all(|operand| operand.reg == Reg::None || operand.is(target.reg_named("rip")));
        let is_x87_constant = ["LD_Fp0", "LD_Fp1"].iter().any(|prefix| target.name_of(inst).starts_with(prefix));
        is_x87_constant
            || arithmetic_constant(target.name_of(inst)).is_some()
            || (only_reads_rip && inst.is_movable(&function.frame))
    }

    fn recomputed_at(&self, function: &Function, inst: Inst, position: Position) -> Inst {
        match arithmetic_constant(function.target.name_of(&inst)) {
            Some(value) if !flags_are_dead(function, position) => {
                function.target.build("MOV32ri", [inst.operands[0].clone(), Operand::number(value)]).located_at(&inst)
            }
            _ => inst,
        }
    }
}
