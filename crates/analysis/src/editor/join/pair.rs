//! The two ends of a copy, and where each would sit in a joined register: LLVM's `CoalescerPair`.

use lanescope_mir::{Function, InstId, Reg, VReg};
use lanescope_target::{Class, LaneMask, Opcode, Pack, PhysReg, SubReg};

#[derive(Clone, Copy)]
pub struct CopyEnd {
    pub reg: Reg,
    pub sub: SubReg,
}

/// Those of a `COPY` or a `SUBREG_TO_REG`.
#[derive(Clone, Copy)]
pub struct CopyEnds {
    pub source: CopyEnd,
    pub destination: CopyEnd,
}

impl CopyEnds {
    pub fn of(function: &Function, id: InstId) -> Option<Self> {
        let inst = &function[id];
        let end = |index: usize| CopyEnd { reg: inst.reg(index).reg, sub: inst.reg(index).sub };
        if !inst.is_copy_like() || function.is_bundled(id) {
            return None;
        }
        if inst.opcode() == Opcode::COPY {
            return Some(Self { source: end(1), destination: end(0) });
        }
        let sub = function.target.compose(end(0).sub, inst.sub_reg_index(3));
        Some(Self { source: end(2), destination: CopyEnd { sub, ..end(0) } })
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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct JoinedPart {
    pub vreg: VReg,
    /// The part of the joined register that it would be.
    pub becomes: SubReg,
}

impl JoinedPart {
    /// The lanes of the joined register that this register's part `sub` would be.
    pub fn lanes(self, pack: &Pack, sub: SubReg) -> LaneMask {
        pack.lanes(pack.compose(self.becomes, sub))
    }
}

/// Two virtual registers that a copy proposes to join.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct JoinPair {
    pub source: JoinedPart,
    pub destination: JoinedPart,
    pub class: Class,
    /// Whether the copy names a part.
    pub is_partial: bool,
}

impl JoinPair {
    pub fn new(function: &Function, ends: CopyEnds) -> Option<Self> {
        let CopyEnds { source: from, destination: to } = ends;
        let (source, destination) = (from.reg.virt()?, to.reg.virt()?);
        if source == destination && from.sub != to.sub {
            return None;
        }
        let (class, source_at, destination_at) =
            function.target.shared_class(function.class(source), from.sub, function.class(destination), to.sub)?;
        Some(Self {
            source: JoinedPart { vreg: source, becomes: source_at },
            destination: JoinedPart { vreg: destination, becomes: destination_at },
            class,
            is_partial: ends.is_partial(),
        })
    }

    /// Whether `id` is a copy, in either direction, that the join would make an identity.
    pub fn absorbs(&self, function: &Function, id: InstId) -> bool {
        let place = |end: CopyEnd| {
            let part = [self.source, self.destination].into_iter().find(|part| end.reg == part.vreg.into());
            part.map(|part| function.target.compose(part.becomes, end.sub))
        };
        CopyEnds::of(function, id).is_some_and(|CopyEnds { source, destination }| {
            source.reg != destination.reg && place(source).is_some() && place(source) == place(destination)
        })
    }
}
