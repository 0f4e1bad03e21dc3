//! One of the two functions of a step, with what has been worked out about it.

use std::cell::OnceCell;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use lanescope_mir::{BlockId, Function, Inst, InstId, Reg, StackRef};
use lanescope_target::SubReg;

use super::geometry::{Shape, SharedShape};
use super::pointers::IrPointers;
use super::signature::ObjectNames;
use super::{Decoded, Decoder};
use crate::rewritten::Rewritten;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Promises as little as its flags allow.
    Before,
    /// Does what the hardware will do.
    After,
}

#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub before: &'a Version<'a>,
    pub after: &'a Version<'a>,
}

pub struct Version<'a> {
    pub side: Side,
    pub function: &'a Function,
    /// How `function` was made from the one that was given.
    pub source: &'a Rewritten<'a>,
    /// Whether what its live-ins and kill flags call dead has no value.
    pub trusts_flags: bool,
    pub decoder: &'a Decoder<'a>,
    pub objects: ObjectNames,
    pub pointers: IrPointers<'a>,
    /// Whether the arguments on the stack are only ever loaded.
    keeps_arguments: OnceCell<bool>,
    decoded: Vec<OnceCell<Decoded>>,
    live_cells: Vec<OnceCell<[Rc<FixedBitSet>; 2]>>,
}

impl<'a> Version<'a> {
    /// An object that `before` lacks is taken for a spill slot whatever its type, since a dump states none.
    pub fn new(decoder: &'a Decoder<'a>, side: Side, source: &'a Rewritten<'a>, before: &Function) -> Self {
        let function = &*source.function;
        let is_slot = |object: StackRef| {
            !object.fixed && (function.frame[object].is_spill_slot() || before.frame.get(object).is_none())
        };
        Self {
            side,
            keeps_arguments: OnceCell::new(),
            function,
            source,
            trusts_flags: side == Side::Before && function.properties.tracks_liveness,
            decoder,
            objects: ObjectNames::new(function, is_slot),
            pointers: IrPointers::new(&function.header.ir),
            decoded: (0..function.inst_capacity()).map(|_| OnceCell::new()).collect(),
            live_cells: vec![OnceCell::new(); function.block_capacity()],
        }
    }

    pub fn decoded(&self, id: InstId) -> &Decoded {
        self.decoded[id.as_u32() as usize].get_or_init(|| self.decoder.decode(self.function, id, &self.objects))
    }

    /// Such as "the LDRXui in bb.2", under the opcode that it was given with.
    pub fn mention(&self, id: InstId) -> String {
        self.source.mention(id)
    }

    /// With its memory operand unfolded, if it can be.
    pub fn inst(&self, id: InstId) -> &Inst {
        self.decoded(id).unfolded.as_deref().unwrap_or(&self.function[id])
    }

    /// A dump does not say which stack arguments are immutable, so that is told from the code.
    pub fn is_constant_load(&self, load: &Inst) -> bool {
        let function = self.function;
        let only_loads = |inst: &Inst| inst.may_load() && !inst.may_store() && !inst.is_call();
        let are_kept =
            || function.all_insts().map(|id| &function[id]).all(|inst| only_loads(inst) || !names_argument(inst));
        load.is_constant_load(&function.frame) || names_argument(load) && *self.keeps_arguments.get_or_init(are_kept)
    }

    pub fn shape(&self, reg: Reg, sub: SubReg) -> Rc<Shape> {
        self.shared_shape(reg, sub).into_shape()
    }

    pub fn shared_shape(&self, reg: Reg, sub: SubReg) -> SharedShape {
        let geometry = &self.decoder.geometry;
        match reg {
            Reg::Virt(vreg) => geometry.part(self.function, vreg, sub),
            Reg::Phys(reg) => {
                self.function.target.sub_reg(reg, sub).map(|part| geometry.physical(part).into()).unwrap_or_default()
            }
            Reg::None => SharedShape::default(),
        }
    }

    /// The cells that are live into `block`, and those above them.
    pub fn live_cells(&self, block: BlockId) -> [Rc<FixedBitSet>; 2] {
        self.live_cells[block.as_u32() as usize].get_or_init(|| self.decoder.live_cells(self.function, block)).clone()
    }
}

fn names_argument(inst: &Inst) -> bool {
    inst.operands.iter().any(|operand| operand.stack().is_some_and(|object| object.fixed))
}
