//! Stores to spill slots and reloads from them: making them from the pack's recipes, and recognising them.

use lanescope_mir::{
    Function, Inst, MemoryType, Operand, Reg, RegFlags, RegOperand, StackId, StackRef, Template, VReg,
};
use lanescope_target::{Class, PhysReg, SpillRecipe};

use crate::Machine;

impl Machine {
    pub fn spill_recipe(&self, class: Class) -> Option<&SpillRecipe> {
        self.target.spill_recipe(class, self.can_realign_stack)
    }

    /// `storeRegToStackSlot`. The class of `vreg` must have a spill recipe, and may be narrowed.
    pub fn store_to_slot(&self, function: &mut Function, vreg: VReg, kill: bool, slot: StackRef) -> Vec<Inst> {
        let source = RegOperand::read(vreg).with_if(kill, RegFlags::KILL);
        self.spill_code_as(function.class(vreg), function, source, slot).expect("only a class with a recipe is spilled")
    }

    /// `loadRegFromStackSlot`. The class of `vreg` must have a spill recipe, and may be narrowed.
    pub fn load_from_slot(&self, function: &mut Function, vreg: VReg, slot: StackRef) -> Vec<Inst> {
        let result = RegOperand::write(vreg);
        self.spill_code_as(function.class(vreg), function, result, slot).expect("only a class with a recipe is spilled")
    }

    /// With the recipe of `class`, a reload of `value` if that is a def, and otherwise a store. Its register may be physical.
    pub fn spill_code_as(
        &self,
        class: Class,
        function: &mut Function,
        value: RegOperand,
        slot: StackRef,
    ) -> Option<Vec<Inst>> {
        let recipe = self.spill_recipe(class)?;
        let [load, store] = self.spill_templates[class.index()].get_or_init(|| {
            let parse = |text| Template::parse(text, self.target.clone()).expect("a pack's spill code is valid MIR");
            [parse(&recipe.load), parse(&recipe.store)]
        });
        if let Some((vreg, narrower)) = value.reg.virt().zip(recipe.narrows_to) {
            function.constrain(vreg, narrower);
        }
        let object = &mut function.frame[slot];
        object.stack_id = StackId::of_recipe(recipe);
        let mut code = if value.is_def() { load } else { store }.instantiate(value.reg, slot);
        for inst in &mut code {
            for operand in inst.regs_mut().filter(|operand| operand.is(value.reg)) {
                operand.flags -= RegFlags::KILL - value.flags;
            }
            if let Reg::Phys(reg) = value.reg {
                self.name_physical_parts(inst, reg);
            }
            // The slot may have been made for a wider class.
            for access in &mut inst.memory {
                if let Some(ty) = &mut access.ty
                    && ty.bytes() == Some(recipe.size)
                {
                    *ty = MemoryType { element: MemoryType::of_bytes(object.size).element, ..*ty };
                }
                access.set_base_alignment(object.alignment);
            }
        }
        self.hooks.adjust_spill_code(function, class, value.reg, &mut code);
        Some(code)
    }

    /// Turns `$d0_d1.dsub_0` into `$d0`. A reload of the parts then also says that it writes the whole.
    fn name_physical_parts(&self, inst: &mut Inst, reg: PhysReg) {
        let fills_parts = inst.defs().any(|def| def.is(reg) && def.sub.is_part());
        inst.regs_mut().for_each(|operand| operand.make_physical(&self.target));
        if fills_parts {
            inst.add_def(&self.target, reg);
        }
        self.hooks.adjust_physical_spill_code(&self.target, inst);
    }

    /// The narrowest class of `reg` that can be spilled.
    pub fn spill_class_of(&self, reg: PhysReg) -> Option<Class> {
        let holding = self.target.all_classes().filter(|&class| self.target.members(class).contains(reg));
        holding.filter(|&class| self.spill_recipe(class).is_some()).last()
    }

    /// `isLoadFromStackSlot`: the register that `inst` fills from the start of a stack object, if it does nothing else.
    pub fn slot_load(&self, inst: &Inst) -> Option<(Reg, StackRef)> {
        if inst.may_load() { self.slot_access(inst, false) } else { None }
    }

    /// `isStoreToStackSlot`: the register that `inst` stores at the start of a stack object, if it does nothing else.
    pub fn slot_store(&self, inst: &Inst) -> Option<(Reg, StackRef)> {
        if inst.may_store() { self.slot_access(inst, true) } else { None }
    }

    fn slot_access(&self, inst: &Inst, stores: bool) -> Option<(Reg, StackRef)> {
        let access = self.target.slot_access(inst.opcode())?;
        let (value, slot) = (inst.reg_at(access.value)?, inst.operands.get(access.slot)?.stack()?);
        let holds = |&(position, required): &(usize, Option<i64>)| match inst.operands.get(position) {
            Some(Operand::Reg(operand)) => required.is_none() && operand.reg == Reg::None,
            other => required.is_some() && other.and_then(Operand::imm) == required,
        };
        let is_plain = access.required.iter().all(holds) && (access.takes_parts || value.sub.is_whole());
        (is_plain && access.stores == stores).then_some((value.reg, slot))
    }
}
