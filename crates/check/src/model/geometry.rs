//! Where the bits of a register are.
//!
//! Lane masks and register units are too coarse here: none stands for the upper half of `$rdi`. So a physical register
//! is a row of *cells*, one for each of its subregisters, itself included, that has bits of its own. A virtual register
//! is laid out like the members of its class.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use lanescope_machine::semantics::Zeroing;
use lanescope_machine::{Hooks, Machine};
use lanescope_mir::{Function, RegMask, VReg};
use lanescope_target::{Class, PhysReg, SubReg, Target};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Location, Span};

/// For a part whose size LLVM does not state, such as the scalable top of `$z0`. Only its presence matters.
const NOMINAL_BITS: u32 = 128;

/// The bits that an operand names.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub spans: SmallVec<[Span; 2]>,
    pub width: u32,
    /// The bits that a write to it clears, and the rule that says so.
    pub above: SmallVec<[Span; 1]>,
    pub zeroing: Option<Zeroing>,
    /// The bits that a write to it destroys.
    pub overwritten: SmallVec<[Span; 1]>,
}

/// A shape without a copy of its own: the registers of a class share one, whose spans speak of register 0.
#[derive(Default)]
pub struct SharedShape {
    pub shape: Rc<Shape>,
    vreg: Option<VReg>,
}

pub struct Geometry {
    target: Arc<Target>,
    hooks: &'static dyn Hooks,
    cells: Memo<PhysReg, Vec<Span>>,
    /// By the number of the register.
    physical: Vec<OnceCell<Rc<Shape>>>,
    parts: Memo<(Class, SubReg), Shape>,
    survivors: Memo<RegMask, FixedBitSet>,
}

type Memo<Key, Answer> = RefCell<FxHashMap<Key, Rc<Answer>>>;

fn memoized<Key: std::hash::Hash + Eq, Answer>(
    memo: &Memo<Key, Answer>,
    key: Key,
    work: impl FnOnce() -> Answer,
) -> Rc<Answer> {
    if let Some(known) = memo.borrow().get(&key) {
        return known.clone();
    }
    let answer = Rc::new(work());
    memo.borrow_mut().insert(key, answer.clone());
    answer
}

impl Shape {
    pub fn of(span: Span) -> Self {
        Self { spans: [span].into_iter().collect(), width: span.width, ..Self::default() }
    }

    /// The position within the operand of the first bit of `span`.
    pub fn position_of(&self, span: Span) -> Option<u32> {
        let holds =
            |own: &Span| own.location == span.location && (own.start..own.start + own.width).contains(&span.start);
        let index = self.spans.iter().position(holds)?;
        Some(self.spans[..index].iter().map(|own| own.width).sum::<u32>() + span.start - self.spans[index].start)
    }
}

impl SharedShape {
    pub fn width(&self) -> u32 {
        self.shape.width
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> + '_ {
        self.shape.spans.iter().map(|&span| self.own(span))
    }

    pub fn above(&self) -> impl Iterator<Item = Span> + '_ {
        self.shape.above.iter().map(|&span| self.own(span))
    }

    pub fn into_shape(self) -> Rc<Shape> {
        if self.vreg.is_none() {
            return self.shape;
        }
        let (spans, above) = (self.spans().collect(), self.above().collect());
        Rc::new(Shape { spans, above, overwritten: SmallVec::new(), ..*self.shape })
    }

    fn own(&self, span: Span) -> Span {
        match (self.vreg, span.location) {
            (None, _) => span,
            (Some(vreg), Location::Above(_)) => Span { location: Location::Above(vreg), ..span },
            (Some(vreg), _) => Span { location: Location::Virtual(vreg), ..span },
        }
    }
}

impl From<Rc<Shape>> for SharedShape {
    fn from(shape: Rc<Shape>) -> Self {
        Self { shape, vreg: None }
    }
}

impl Geometry {
    /// A thread keeps the last one, so that each register is laid out once for all the steps that it checks.
    pub fn of(machine: &Machine) -> Rc<Self> {
        thread_local!(static LAST: RefCell<Option<Rc<Geometry>>> = const { RefCell::new(None) });
        LAST.with_borrow_mut(|last| {
            last.take_if(|last| !Arc::ptr_eq(&last.target, &machine.target));
            last.get_or_insert_with(|| Rc::new(Self::new(machine.target.clone(), machine.hooks))).clone()
        })
    }

    fn new(target: Arc<Target>, hooks: &'static dyn Hooks) -> Self {
        let (cells, parts, survivors) = Default::default();
        Self { physical: vec![OnceCell::new(); target.register_count()], target, hooks, cells, parts, survivors }
    }

    pub fn physical(&self, reg: PhysReg) -> Rc<Shape> {
        self.physical[reg.index()].get_or_init(|| self.shape_of_physical(reg).into()).clone()
    }

    fn shape_of_physical(&self, reg: PhysReg) -> Shape {
        let cells = self.cells(reg, self.stated_bits(reg));
        let mut shape = Shape { spans: cells.iter().copied().collect(), width: width_of(&cells), ..Shape::default() };
        let parts = self.target.sub_regs(reg).iter().map(|&(_, part)| part);
        for zeroing in [reg].into_iter().chain(parts).filter_map(|part| self.hooks.zeroing(&self.target, part)) {
            for cell in self.cells(zeroing.wide, NOMINAL_BITS).iter() {
                if !cells.contains(cell) && !shape.above.contains(cell) {
                    shape.above.push(*cell);
                    shape.zeroing = Some(zeroing);
                }
            }
        }
        if let Some(wide) = self.hooks.overwritten_with(&self.target, reg) {
            shape
                .overwritten
                .extend(self.cells(wide, NOMINAL_BITS).iter().filter(|cell| !cells.contains(cell)).copied());
        }
        shape
    }

    pub fn part(&self, function: &Function, vreg: VReg, sub: SubReg) -> SharedShape {
        let Some(class) = function[vreg].class() else {
            return Rc::new(Shape::of(Span { location: Location::Virtual(vreg), start: 0, width: NOMINAL_BITS }))
                .into();
        };
        SharedShape { shape: memoized(&self.parts, (class, sub), || self.part_of_class(class, sub)), vreg: Some(vreg) }
    }

    /// Its spans speak of register 0.
    fn part_of_class(&self, class: Class, sub: SubReg) -> Shape {
        let (target, anyone) = (&self.target, VReg::from_u32(0));
        let from_zero = |width| Span { location: Location::Virtual(anyone), start: 0, width };
        // A class may start with a stack pointer or a zero register, which are unlike the rest.
        let having = || target.members(class).iter().filter_map(|member| Some((member, target.sub_reg(member, sub)?)));
        let typical = having().take(8).filter(|&(member, _)| !target.is_constant(member));
        let typical = typical.min_by_key(|&(_, part)| self.hooks.zeroing(target, part).is_none());
        let Some((member, part)) = typical.or_else(|| having().next()) else {
            return Shape::of(from_zero(target.bits(class).max(1)));
        };
        let (whole, part) = (self.physical(member), self.physical(part));
        let place = |cell: &Span| Some(Span { start: whole.position_of(*cell)?, ..from_zero(cell.width) });
        let mut shape = Shape { spans: joined(part.spans.iter().filter_map(place)).collect(), ..Shape::clone(&part) };
        shape.above = joined(part.above.iter().filter_map(place)).collect();
        shape.overwritten.clear();
        if self.hooks.zeroing(target, member).is_some() {
            shape.above.push(Span { location: Location::Above(anyone), start: 0, width: 1 });
        }
        // A class of scalars may use only the low bits of its vector registers.
        if sub.is_whole() && target.sub_regs(member).is_empty() && target.bits(class) < shape.width {
            (shape.spans[0].width, shape.width) = (target.bits(class).max(1), target.bits(class).max(1));
        }
        shape
    }

    /// The cells, by the number of their register, that a call with `mask` leaves alone.
    pub fn survivors(&self, mask: &RegMask) -> Rc<FixedBitSet> {
        memoized(&self.survivors, mask.clone(), || {
            let preserved = self.target.all_registers().filter(|&reg| !mask.clobbers(&self.target, reg));
            let with_parts = |reg| self.target.sub_regs(reg).iter().map(|&(_, part)| part).chain([reg]);
            preserved.flat_map(with_parts).map(PhysReg::index).collect()
        })
    }

    /// An artificial register has no class, so only its place in the next larger register tells its size.
    fn stated_bits(&self, reg: PhysReg) -> u32 {
        let target = &self.target;
        if !target.is_artificial(reg) {
            return NOMINAL_BITS;
        }
        let units: Vec<_> = target.units(reg).collect();
        let around = target.holders(&units).filter(|&holder| holder != reg && target.includes(holder, reg));
        let smallest = around.min_by_key(|&holder| target.unit_lanes(holder).len());
        let bits = smallest.and_then(|holder| target.bit_range(target.index_of_part(holder, reg)?));
        bits.map_or(NOMINAL_BITS, |bits| bits.len() as u32)
    }

    /// From the lowest bit up, as far as the pack tells. `stated_bits` is for a register that is in no class.
    fn cells(&self, reg: PhysReg, stated_bits: u32) -> Rc<Vec<Span>> {
        memoized(&self.cells, reg, || {
            let target = &self.target;
            let classes: Vec<_> = target.classes_holding(reg).collect();
            let is_covered = classes.iter().any(|&class| target.class(class).covered_by_sub_regs);
            let mut parts = target.sub_regs(reg).to_vec();
            parts.retain(|&(index, part)| !(is_covered && self.hooks.is_marker_part(target, index, part)));
            // Elements first and whole, so that a tuple's cells lie as they do in memory.
            parts.sort_by_cached_key(|&(index, part)| {
                let is_element = !self.is_tuple(part)
                    && !target
                        .sub_regs(reg)
                        .iter()
                        .any(|&(_, other)| other != part && target.includes(other, part) && !self.is_tuple(other));
                let name = self.hooks.part_order(target, index);
                (!is_element, target.bit_range(index).map_or(u32::MAX, |bits| bits.start), name)
            });
            let mut cells = Vec::new();
            for (index, part) in parts {
                let bits = target.bit_range(index).map_or(NOMINAL_BITS, |bits| bits.len() as u32);
                let fresh: Vec<_> =
                    self.cells(part, bits).iter().copied().filter(|cell| !cells.contains(cell)).collect();
                cells.extend(fresh);
            }
            let bits =
                if target.is_artificial(reg) { None } else { classes.iter().map(|&class| target.bits(class)).max() };
            let own = match bits {
                _ if cells.is_empty() => bits.unwrap_or(stated_bits).max(1),
                Some(bits) if !is_covered => bits.saturating_sub(width_of(&cells)),
                _ => 0,
            };
            if own > 0 {
                cells.push(Span { location: Location::Cell(reg), start: 0, width: own });
            }
            cells
        })
    }

    /// Whether it has two parts that code can name and that do not overlap.
    fn is_tuple(&self, reg: PhysReg) -> bool {
        let target = &self.target;
        let real = || target.sub_regs(reg).iter().map(|&(_, part)| part).filter(|&part| !target.is_artificial(part));
        real().filter(|&part| real().all(|other| other == part || !target.includes(part, other))).nth(1).is_some()
    }
}

fn width_of(spans: &[Span]) -> u32 {
    spans.iter().map(|span| span.width).sum()
}

fn joined(spans: impl Iterator<Item = Span>) -> impl Iterator<Item = Span> {
    let mut spans = spans.peekable();
    std::iter::from_fn(move || {
        let mut span = spans.next()?;
        while let Some(next) = spans.next_if(|next| next.start == span.start + span.width) {
            span.width += next.width;
        }
        Some(span)
    })
}
