//! Stores to spill slots and reloads from them: making them from the pack's recipes, and recognising them.

use lanescope_mir::{
    Function, Inst, MemoryType, Operand, Reg, RegFlags, RegOperand, StackId, StackRef, Template, VReg,
};
use lanescope_target::{Class, PhysReg, SpillRecipe};

use crate::{FrameNeeds, Machine};

impl Machine {
    pub fn spill_recipe(&self, class: Class) -> Option<&SpillRecipe> {
        let from_pack = self.target.spill_recipe(class, self.can_realign_stack);
        from_pack.or_else(|| self.hooks.own_spill_recipe(&self.target, class))
    }

    /// `hasStackRealignment` once registers are being allocated, when a new spill slot may be what asks for it.
    pub fn realigns_stack(&self, function: &Function) -> bool {
        self.can_realign_stack && FrameNeeds::new(function, &self.options, self.hooks).realigns_stack()
    }

    /// `VirtRegMap::createSpillSlot`. Without realignment, no slot is better aligned than the stack.
    pub fn add_spill_slot(&self, function: &mut Function, recipe: &SpillRecipe) -> StackRef {
        let stack_alignment = FrameNeeds::new(function, &self.options, self.hooks).stack_alignment;
        let slot = function.frame.add_spill_slot(recipe);
        if !self.can_realign_stack {
            function.frame[slot].alignment = recipe.alignment.min(stack_alignment);
        }
        slot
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
                self.assign_in_spill_code(inst, value.reg, reg);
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

    /// Makes an instruction of spill code for `value` the one that the target would have made for `reg`.
    pub fn assign_in_spill_code(&self, inst: &mut Inst, value: Reg, reg: PhysReg) {
        for operand in inst.regs_mut().filter(|operand| operand.is(value)) {
            operand.reg = reg.into();
            operand.make_physical(&self.target);
        }
        self.hooks.adjust_physical_spill_code(&self.target, inst, reg);
    }

    /// The narrowest class of `reg` that can be spilled.
    pub fn spill_class_of(&self, reg: PhysReg) -> Option<Class> {
        self.target.classes_holding(reg).filter(|&class| self.spill_recipe(class).is_some()).last()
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
        let access = self.target.slot_access(self.hooks.slot_access_model(&self.target, inst))?;
        let (value, slot) = (inst.reg_at(access.value)?, inst.operands.get(access.slot)?.stack()?);
        let holds = |&(position, required): &(usize, Option<i64>)| match inst.operands.get(position) {
            Some(Operand::Reg(operand)) => required.is_none() && operand.reg == Reg::None,
            other => required.is_some() && other.and_then(Operand::imm) == required,
        };
        let is_plain = access.required.iter().all(holds) && (access.takes_parts || value.sub.is_whole());
        (is_plain && access.stores == stores).then_some((value.reg, slot))
    }
}
