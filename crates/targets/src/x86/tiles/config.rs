//! `x86-tile-config`: stores the shape of each physical tile in the stack object that `PLDTILECFGV` loads. Matches
//! `X86TileConfig`.

use std::collections::BTreeMap;

use lanescope_analysis::LiveEditor;
use lanescope_machine::Named;
use lanescope_mir::{Function, Inst, InstId, MemoryFlags, MemoryOperand, Operand, Reg, RegOperand, StackRef, VReg};
use lanescope_pass::{Context, Form, Halt, Pass, Preserves, Progress, Reason, Role, Snapshot};
use lanescope_target::{PhysReg, SubReg};

use super::{Shape, constant_in, slot_of, used_tiles};

pub static PASS: Pass = Pass {
    name: "x86-tile-config",
    other_names: &["tileconfig", "X86TileConfigPass", "Tile Register Configure"],
    summary: "Writes the shape of each of AMX's tiles into the configuration, now that the tiles are allocated.",
    role: Role::Transform,
    in_llc: true,
    needs: Form::TwoAddress,
    preserves: Preserves::EVERYTHING,
    run,
};

/// An array in the configuration, with an entry for each tile.
#[derive(Debug)]
struct Field {
    meaning: &'static str,
    offset: i64,
    bits: u32,
}

/// In the order of a [`Shape`].
static FIELDS: [Field; 2] = [
    Field { meaning: "number of rows", offset: 48, bits: 8 },
    Field { meaning: "bytes in a row", offset: 16, bits: 16 },
];

struct Configuration {
    object: StackRef,
    /// The store of the palette, which ends the code that clears the object.
    palette: InstId,
    /// The last of the constant stores that follow that.
    last_constant: InstId,
}

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    snapshot.edit(context.machine, |mut code, allocation| {
        let function = code.function();
        let mut tenants = BTreeMap::new();
        for (vreg, tile) in used_tiles(function).filter_map(|vreg| Some((vreg, allocation.assigned[vreg]?))) {
            if let Some(shape) = Shape::of(function, vreg) {
                tenants.entry(tile).or_insert(shape);
            }
        }
        let load = function.all_insts().find(|&id| function.opcode_name(id) == "PLDTILECFGV");
        let (Some(load), false) = (load, tenants.is_empty()) else { return Ok(()) };
        let mut configuration = Configuration::find(function, load).ok_or_else(|| {
            let message = "the entry block does not store a palette in the stack object that PLDTILECFGV loads";
            Halt::failed(Some(load), message.to_owned())
        })?;
        for (tile, shape) in tenants {
            for (field, size) in FIELDS.iter().zip(shape.0) {
                let constant = constant_in(code.function(), size);
                for store in configuration.fill(&mut code, tile, field, size, constant) {
                    context.decide(store, || Configured { tile, field, size, constant })?;
                }
            }
        }
        Ok(())
    })
}

impl Configuration {
    fn find(function: &Function, load: InstId) -> Option<Self> {
        let object = slot_of(&function[load])?;
        let is_palette = |&id: &InstId| function.opcode_name(id) == "MOV8mi" && slot_of(&function[id]) == Some(object);
        let palette = function.insts(function.blocks()[0]).find(is_palette)?;
        Some(Self { object, palette, last_constant: palette })
    }

    /// A constant is stored once, in the entry block, and any other size after each of its defs. Returns the stores.
    fn fill(
        &mut self,
        code: &mut LiveEditor,
        tile: PhysReg,
        field: &Field,
        size: VReg,
        constant: Option<i64>,
    ) -> Vec<InstId> {
        let (function, target) = (code.function(), &code.machine().target);
        if let Some(value) = constant {
            let store = self.store(function, tile, field, Operand::number(value));
            self.last_constant = code.insert(function.after(self.last_constant), store);
            return vec![self.last_constant];
        }
        let is_wider = target.bits(function.class(size)) > field.bits;
        let part = if is_wider { target.sub_reg_named(&format!("sub_{}bit", field.bits)) } else { SubReg::WHOLE };
        let store = self.store(function, tile, field, RegOperand::read(size).part(part).into());
        let defs = function.users_in_order(size).into_iter().filter(|&id| function[id].access(size).writes);
        let is_too_early = |def: InstId| code.slots().of(def) < code.slots().of(self.palette);
        let anchors: Vec<_> = defs.map(|def| if is_too_early(def) { self.last_constant } else { def }).collect();
        let stores =
            anchors.into_iter().map(|anchor| code.insert(code.function().after(anchor), store.clone())).collect();
        code.recompute(size);
        stores
    }

    fn store(&self, function: &Function, tile: PhysReg, field: &Field, value: Operand) -> Inst {
        let (target, object) = (&function.target, &function.frame[self.object]);
        let offset = field.offset + i64::from(target.encoding(tile)) * i64::from(field.bits / 8);
        let name = format!("MOV{}m{}", field.bits, if value.reg().is_some() { 'r' } else { 'i' });
        let none = || Operand::from(RegOperand::read(Reg::None));
        let operands =
            [Operand::Stack(self.object), Operand::number(1), none(), Operand::number(offset), none(), value];
        let mut access = MemoryOperand::of_object(&function.frame, self.object, MemoryFlags::STORE, object.size);
        access.offset = offset;
        access.set_base_alignment(object.alignment);
        let mut store = target.build(&name, operands);
        store.memory.push(access);
        store
    }
}

#[derive(Debug)]
struct Configured {
    tile: PhysReg,
    field: &'static Field,
    size: VReg,
    constant: Option<i64>,
}

impl Reason for Configured {
    fn kind(&self) -> &'static str {
        "insert"
    }

    fn regs(&self) -> Vec<Reg> {
        vec![self.tile.into(), self.size.into()]
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        let value = self.constant.map_or_else(|| function.reg_text(self.size), |value| value.to_string());
        format!("The configuration gets {value} as the {} of {}.", self.field.meaning, function.reg_text(self.tile))
    }
}
