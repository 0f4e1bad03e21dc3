//! One processor's scheduling model: LLVM's `MCSchedModel`.

use serde::{Deserialize, Serialize};

use crate::{Class, Opcode, PhysReg};

#[derive(Debug, Serialize, Deserialize)]
pub struct ProcessorModel {
    /// Micro-operations in a cycle.
    pub issue_width: u32,
    /// How many micro-operations may wait for their inputs. A processor with 0 or 1 runs in order.
    pub buffer_size: u32,
    pub load_latency: u32,
    pub high_latency: u32,
    /// LLVM describes the processor by pipeline stages, which are not in these tables.
    pub has_itineraries: bool,
    /// By opcode, what `getInstrLatency` makes of those stages. Empty on a target whose passes do not ask.
    itinerary_latencies: Vec<Option<u8>>,
    /// Whether an instruction may use a resource in a gap that earlier ones have left.
    pub books_intervals: bool,
    /// Number 0 is no resource. Empty in a model that has no timings.
    pub resources: Vec<Resource>,
    /// For each scheduling class, a position in `timings`.
    classes: Vec<u16>,
    timings: Vec<Option<Timing>>,
    /// The opcodes whose class depends on their operands, sorted, each with a position in `choices`.
    variants: Vec<(Opcode, usize)>,
    choices: Vec<Choice>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Resource {
    pub units: u32,
    /// 0 if an instruction cannot issue until the resource is free, 1 if it then stalls, and else out of order.
    pub buffer_size: i32,
    /// The resources that a group consists of.
    pub parts: Vec<u16>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Timing {
    pub micro_ops: u32,
    pub begins_group: bool,
    pub ends_group: bool,
    pub uses: Vec<ResourceUse>,
    /// One for each result, in the order of the operands.
    writes: Vec<Write>,
    advances: Vec<ReadAdvance>,
}

/// The cycles after issue in which an instruction holds a resource.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ResourceUse {
    pub resource: u16,
    pub acquire: u32,
    pub release: u32,
}

#[derive(Debug, Serialize, Deserialize)]
struct Write {
    cycles: u32,
    kind: u16,
}

/// A source that is needed so many cycles after issue, if it comes from a write of this kind. Kind 0 fits any.
#[derive(Debug, Serialize, Deserialize)]
struct ReadAdvance {
    read: usize,
    write_kind: u16,
    cycles: i32,
}

/// A decision tree that gives a scheduling class.
#[derive(Debug, Serialize, Deserialize)]
pub enum Choice {
    Class(u16),
    If(OperandTest, Box<Choice>, Box<Choice>),
}

/// Operands are named by their positions.
#[derive(Debug, Serialize, Deserialize)]
pub enum OperandTest {
    /// The operand is an immediate below 64 whose bit is set here.
    ImmediateIn(usize, u64),
    /// Register 0 is `$noreg`.
    RegisterIs(usize, PhysReg),
    SameRegister(usize, usize),
    /// A physical register counts by its smallest class.
    ClassIn(usize, Vec<Class>),
}

impl ProcessorModel {
    pub fn has_timings(&self) -> bool {
        !self.resources.is_empty()
    }

    pub fn itinerary_latency(&self, opcode: Opcode) -> Option<u8> {
        *self.itinerary_latencies.get(opcode.index())?
    }

    /// The timing of an instruction whose opcode has `class`, and whose operands pass the tests that `holds`.
    pub fn timing(&self, opcode: Opcode, class: u16, holds: impl Fn(&OperandTest) -> bool) -> Option<&Timing> {
        let of_class = |class: u16| self.timings[usize::from(*self.classes.get(usize::from(class))?)].as_ref();
        of_class(class).or_else(|| {
            let position = self.variants.binary_search_by_key(&opcode, |&(own, _)| own).ok()?;
            let mut choice = &self.choices[self.variants[position].1];
            loop {
                match choice {
                    Choice::Class(class) => return of_class(*class),
                    Choice::If(test, then, otherwise) => choice = if holds(test) { then } else { otherwise },
                }
            }
        })
    }
}

impl Timing {
    /// The cycles until the last result is there.
    pub fn latency(&self) -> u32 {
        self.writes.iter().map(|write| write.cycles).max().unwrap_or(0)
    }

    /// The cycles from this instruction's `result` to a `reader`, which is given with the number of its source.
    pub fn latency_to(&self, result: usize, reader: Option<(&Timing, usize)>) -> Option<u32> {
        let write = self.writes.get(result)?;
        let advance = reader.and_then(|(timing, read)| {
            let fits = |own: &&ReadAdvance| own.read == read && (own.write_kind == 0 || own.write_kind == write.kind);
            timing.advances.iter().find(fits)
        });
        Some(write.cycles.saturating_add_signed(-advance.map_or(0, |advance| advance.cycles)))
    }
}
