//! What PowerPC tells the coalescer and the allocators.

use lanescope_machine::hooks::Allocation;
use lanescope_machine::{Hints, Named};
use lanescope_mir::{Function, Inst, VReg};

use super::PowerPc;

impl Allocation for PowerPc {
    /// An accumulator overlays four vector registers, so what is moved into one is best built there.
    fn adjust_hints(&self, function: &Function, vreg: VReg, hints: &mut Hints) {
        let target = &function.target;
        if !target.has_feature("mma") || target.has_feature("isa-future-instructions") {
            return;
        }
        for inst in function.users_in_order(vreg).into_iter().map(|id| &function[id]) {
            if !inst.is_copy() && target.name_of(inst) != "BUILD_UACC" {
                continue;
            }
            let Some(result) = inst.reg_at(0).filter(|result| result.reg.is_virt()) else { continue };
            let Some(reg) = (hints.register_of)(result.reg) else { continue };
            let name = &target.register_names[reg];
            let hint = match (inst.is_copy(), name.strip_prefix("uacc")) {
                (false, _) => {
                    name.strip_prefix("acc").and_then(|number| target.register_names.find(&format!("uacc{number}")))
                }
                (true, Some(number)) if result.sub.is_whole() => target.register_names.find(&format!("acc{number}")),
                (true, Some(_)) => {
                    target.sub_reg(reg, result.sub).filter(|&part| target.register_names[part].starts_with("vsrp"))
                }
                (true, None) => None,
            };
            hint.into_iter().for_each(|reg| hints.add(reg));
        }
    }

    /// These read only the TOC pointer, which every call restores.
    fn can_recompute(&self, function: &Function, inst: &Inst) -> bool {
        matches!(
            function.target.name_of(inst),
            "ADDIStocHA"
                | "ADDIStocHA8"
                | "ADDItocL"
                | "ADDItocL8"
                | "LOAD_STACK_GUARD"
                | "PPCLdFixedAddr"
                | "XXSETACCZ"
                | "DMXXSETACCZ"
        )
    }
}
