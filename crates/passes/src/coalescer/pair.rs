//! The two ends of a copy, and where each would sit in a joined register.

use lanescope_mir::{Function, InstId, Reg, VReg};
use lanescope_target::{Class, LaneMask, Opcode, Pack, PhysReg, SubReg};

#[derive(Clone, Copy)]
pub(super) struct End {
    pub reg: Reg,
    pub sub: SubReg,
}

/// A `COPY` or a `SUBREG_TO_REG`.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub source: End,
    pub destination: End,
}

impl Move {
    pub fn of(function: &Function, id: InstId) -> Option<Self> {
        let inst = &function[id];
        let end = |index: usize| End { reg: inst.reg(index).reg, sub: inst.reg(index).sub };
        match inst.opcode() {
            _ if function.is_bundled(id) || !inst.is_copy_like() => None,
            Opcode::COPY => Some(Self { source: end(1), destination: end(0) }),
            Opcode::SUBREG_TO_REG => {
                let sub = function.target.compose(end(0).sub, inst.sub_reg_index(3));
                Some(Self { source: end(2), destination: End { sub, ..end(0) } })
            }
            _ => None,
        }
    }

    pub fn is_partial(self) -> bool {
        self.source.sub.is_part() || self.destination.sub.is_part()
    }

    /// For a copy with one physical end: the virtual register, and the register that all of it would have to be in.
    pub fn whole_physical(self, function: &Function) -> Option<(VReg, PhysReg)> {
        let (virt, phys) =
            if self.source.reg.is_virt() { (self.source, self.destination) } else { (self.destination, self.source) };
        let (vreg, part) = (virt.reg.virt()?, function.target.sub_reg(phys.reg.phys()?, phys.sub)?);
        Some((vreg, function.target.matching_super_reg(part, virt.sub, function.class(vreg))?))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Side {
    pub vreg: VReg,
    /// The part of the joined register that it would be.
    pub becomes: SubReg,
}

impl Side {
    /// The lanes of the joined register that this side's part `sub` would be.
    pub fn lanes(self, pack: &Pack, sub: SubReg) -> LaneMask {
        pack.lanes(pack.compose(self.becomes, sub))
    }
}

/// Two virtual registers that a copy proposes to join.
pub(super) struct Pair {
    pub source: Side,
    pub destination: Side,
    pub class: Class,
    pub moved: Move,
}

impl Pair {
    pub fn new(function: &Function, moved: Move) -> Option<Self> {
        let (source, destination) = (moved.source.reg.virt()?, moved.destination.reg.virt()?);
        if source == destination && moved.source.sub != moved.destination.sub {
            return None;
        }
        let (class, source_at, destination_at) = function.target.shared_class(
            function.class(source),
            moved.source.sub,
            function.class(destination),
            moved.destination.sub,
        )?;
        Some(Self {
            source: Side { vreg: source, becomes: source_at },
            destination: Side { vreg: destination, becomes: destination_at },
            class,
            moved,
        })
    }

    /// Whether `id` is a copy, in either direction, that the join would make an identity.
    pub fn absorbs(&self, function: &Function, id: InstId) -> bool {
        let place = |end: End| {
            [self.source, self.destination]
                .into_iter()
                .find(|side| end.reg == side.vreg.into())
                .map(|side| function.target.compose(side.becomes, end.sub))
        };
        Move::of(function, id).is_some_and(|Move { source, destination }| {
            source.reg != destination.reg && place(source).is_some() && place(source) == place(destination)
        })
    }
}
