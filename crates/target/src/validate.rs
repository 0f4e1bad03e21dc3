//! Holds a pack's tables to each other, so that no later question about it can reach outside them.

use crate::classes::{ClassVariant, Projection};
use crate::folds::{FoldRule, Folds};
use crate::opcodes::OperandClass;
use crate::pack::{Feature, ListId};
use crate::supplement::Supplement;
use crate::{Class, Opcode, OpcodeInfo, Pack, PhysReg, SubReg, Variant};

impl Pack {
    /// Fails with the name of the first table that is wrong.
    pub(crate) fn validate(&self) -> Result<(), &'static str> {
        let tables = [
            ("names", Self::has_sound_names as fn(&Self) -> bool),
            ("registers", Self::has_sound_registers),
            ("subregister indices", Self::has_sound_indices),
            ("register classes", Self::has_sound_classes),
            ("opcodes", Self::has_sound_opcodes),
            ("memory forms", Self::has_sound_folds),
            ("exceptions for subtargets", Self::has_sound_exceptions),
            ("features", Self::has_sound_features),
            ("subtargets", Self::has_sound_variants),
        ];
        tables.into_iter().find(|(_, is_sound)| !is_sound(self)).map_or(Ok(()), |(table, _)| Err(table))
    }

    fn is_register(&self, reg: PhysReg) -> bool {
        reg.index() < self.register_count()
    }

    fn is_index(&self, index: SubReg) -> bool {
        index.index() < self.sub_reg_indices.len()
    }

    fn is_class(&self, class: Class) -> bool {
        class.index() < self.classes.len()
    }

    fn is_list(&self, list: ListId) -> bool {
        list < self.register_lists.len()
    }

    fn is_feature(&self, feature: Feature) -> bool {
        feature < self.implied_features.len()
    }

    fn has_sound_names(&self) -> bool {
        let counts = [self.register_count(), self.sub_reg_indices.len(), self.classes.len(), self.unit_roots.len()];
        counts.iter().all(|count| (1..=usize::from(u16::MAX)).contains(count))
            && self.register_names.is_sound(self.register_count())
            && self.sub_reg_names.is_sound(self.sub_reg_indices.len())
            && self.class_names.is_sound(self.classes.len())
            && self.mask_names.is_sound(self.masks.len())
            && self.opcode_names.is_sound(self.opcodes.len())
            && self.feature_names.is_sound(self.implied_features.len())
            && self.processor_names.is_sound(self.processor_features.len())
    }

    fn has_sound_registers(&self) -> bool {
        let are_registers = |list: &[PhysReg]| list.iter().all(|&reg| self.is_register(reg));
        self.registers.iter().all(|register| {
            register.sub_regs.iter().all(|&(index, part)| self.is_index(index) && self.is_register(part))
                && register.units.iter().all(|(unit, _)| unit.index() < self.unit_roots.len())
        }) && self.unit_roots.iter().all(|roots| !roots.is_empty() && are_registers(roots))
            && self.register_lists.iter().all(|list| are_registers(list.as_slice()))
            && self.masks.iter().all(|&list| self.is_list(list))
    }

    fn has_sound_indices(&self) -> bool {
        self.sub_reg_indices.iter().all(|info| {
            info.compose.len() == self.sub_reg_indices.len() && info.compose.iter().all(|&index| self.is_index(index))
        })
    }

    fn has_sound_classes(&self) -> bool {
        let is_variant = |facts: &ClassVariant| {
            self.is_list(facts.order)
                && self.is_class(facts.largest_legal_super_class)
                && facts.spill.iter().chain(&facts.realigned_spill).all(|&recipe| recipe < self.spill_recipes.len())
        };
        let is_projection = |found: &Projection| {
            self.is_index(found.index)
                && self.is_class(found.sub_class_having_it)
                && found.class_of_part.is_none_or(|class| self.is_class(class))
        };
        let count = self.classes.len();
        self.all_classes().zip(&self.classes).all(|(class, info)| {
            self.is_list(info.members)
                && info.sub_classes.iter().all(|&class| self.is_class(class))
                && info.sub_classes.is_sorted()
                && info.sub_classes.contains(&class)
        }) && self.class_tables.iter().all(|table| table.len() == count && table.iter().all(is_variant))
            && self.projection_tables.iter().all(|table| table.len() == count)
            && self.projection_tables.iter().flatten().flatten().all(is_projection)
            && self.spill_recipes.iter().filter_map(|recipe| recipe.narrows_to).all(|class| self.is_class(class))
    }

    fn has_sound_opcodes(&self) -> bool {
        let modes = self.variants.iter().map(|variant| variant.mode_classes.len()).min().unwrap_or(0);
        let is_signature = |info: &OpcodeInfo| {
            let count = info.operands.len();
            let fits = |class| match class {
                OperandClass::Any => true,
                OperandClass::Fixed(class) => self.is_class(class),
                OperandClass::ByMode(key) => key < modes,
            };
            info.defs <= count
                && info.operands.iter().all(|operand| fits(operand.class) && operand.tied_to < Some(count))
                && info.implicit_defs.iter().chain(&info.implicit_uses).all(|&reg| self.is_register(reg))
                && (info.swaps.iter())
                    .all(|swap| swap.tied.max(swap.other) < count && swap.opcode.index() < self.opcodes.len())
        };
        let signatures = self.signatures.len();
        self.opcodes.iter().all(|&signature| (signature as usize) < signatures)
            && self.signatures.iter().all(is_signature)
            && Opcode::COMMON.iter().all(|&(opcode, name)| self.opcode_names.find(name) == Some(opcode))
    }

    fn has_sound_exceptions(&self) -> bool {
        let Supplement { architectures, alternative_orders, narrowing, .. } = &self.supplement;
        architectures.iter().flat_map(|(_, features)| features).all(|&feature| self.is_feature(feature))
            && alternative_orders.iter().flat_map(|(_, orders)| orders).all(|&(_, list)| self.is_list(list))
            && narrowing.iter().flat_map(|narrowing| &narrowing.classes).all(|&(_, class)| self.is_class(class))
    }

    fn has_sound_folds(&self) -> bool {
        let Folds { rules, forms, immediates } = &self.supplement.folds;
        let is_rule = |rule: &FoldRule| rule.folded.index() < self.opcodes.len() && (rule.form as usize) < forms.len();
        rules.iter().all(is_rule)
            && forms.iter().filter_map(|form| form.immediates).all(|table| table < immediates.len())
            && forms.iter().filter_map(|form| form.stalls_with).all(|feature| self.is_feature(feature))
    }

    fn has_sound_features(&self) -> bool {
        self.implied_features.iter().chain(&self.processor_features).flatten().all(|&feature| self.is_feature(feature))
    }

    fn has_sound_variants(&self) -> bool {
        let is_variant = |variant: &Variant| {
            let effects = || variant.feature_effects.iter();
            let mut features = variant.features.iter().copied().chain(effects().map(|effect| effect.feature));
            let mut lists = [variant.reserved, variant.frame_pointer, variant.base_pointer]
                .into_iter()
                .chain(effects().flat_map(|effect| [effect.reserves, effect.frees]))
                .chain(variant.callee_saved.iter().map(|&(_, list)| list));
            features.all(|feature| self.is_feature(feature))
                && lists.all(|list| self.is_list(list))
                && variant.class_table < self.class_tables.len()
                && variant.projection_table < self.projection_tables.len()
                && self.cost_tables.get(variant.cost_table).is_some_and(|costs| costs.len() == self.register_count())
                && variant.mode_classes.iter().flatten().all(|&class| self.is_class(class))
                && variant.bit_ranges.len() == self.sub_reg_indices.len()
        };
        !self.variants.is_empty() && self.variants.iter().all(is_variant)
    }
}
