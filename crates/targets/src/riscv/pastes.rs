//! RISC-V's names in other releases, and the subtarget that a text's names call for.

use lanescope_machine::hooks::{Pastes, Renaming, Subtarget};
use lanescope_machine::repair::{Repair, pattern};
use lanescope_mir::Inst;
use lanescope_target::Target;

use super::older_vectors;

impl Pastes for super::RiscV {
    fn subtarget(&self, _: &str, has: &dyn Fn(&str) -> bool) -> Subtarget {
        let is_narrow = has("[LS]W$") && !has(r"([LS]D|LWU|(ADDI?|SUB|MUL|DIVU?|REMU?|S[LR][LA]I?)W|\w+_UW)$");
        let features = if has(r"PseudoV|:v[rm]|\$v\d") { "+m,+a,+f,+d,+v" } else { "+m,+a,+f,+d" };
        Subtarget { triple: is_narrow.then_some("riscv32-unknown-elf"), cpu: "", features }
    }

    fn opcode_renamings(&self) -> &'static [Renaming] {
        &[
            ("_AQ_RL$", "_AQRL"),
            (r"^Pseudo(VMV\dR_V)$", "$1"),
            (r"^PseudoVSPILL_M(\d)$", "VS${1}R_V"),
            (r"^PseudoVRELOAD_M(\d)$", "VL${1}RE8_V"),
            ("_TU$", ""),
            ("(_[VW]?F)(16|32|64)", "${1}PR$2"),
            (r"^(PseudoVF?MV_(S_\w+?|\w+_S))_MF?\d$", "$1"),
        ]
    }

    fn class_renamings(&self) -> &'static [Renaming] {
        &[("^gprs07$", "sr07"), ("^vm$", "vr"), ("^gprf64$", "gpr"), ("^gprpf64$", "gprpair")]
    }

    fn opcodes_for_operands(&self, name: &str, inst: &Inst) -> Vec<String> {
        older_vectors::proposals(name, inst)
    }

    fn fit_operands(&self, repair: &mut Repair, written_as: &str) {
        if repair.name().starts_with("PseudoV") {
            older_vectors::add_operands(repair, written_as);
        } else if pattern(r"^FCVT_(D_[HSW]|S_H)").is_match(&repair.name()) {
            repair.add_zero();
        }
    }

    fn meet_constraints(&self, repair: &mut Repair) {
        if repair.function.opcode_name(repair.id).starts_with("PseudoV") {
            older_vectors::meet_constraints(repair);
        }
    }

    fn vector_convention(&self, _: &Target) -> Option<&'static str> {
        Some("riscv_vector_cc")
    }
}
