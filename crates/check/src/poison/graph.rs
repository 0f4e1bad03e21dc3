//! A function as the checker reads it: operations that it can run, between *anchors* that it cannot.

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_mir::{BlockId, Function, GenericType, Inst, InstFlags, InstId, IntPredicate, Operand, Shape, VReg};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A result of an anchor, by its number among those of the function.
    Input(usize),
    Constant(u128),
    Undefined,
    Freeze,
    /// The elements of its sources in a row: a copy, a `G_BUILD_VECTOR` or a `G_CONCAT_VECTORS`.
    Concatenate,
    Splat,
    Shuffle(Vec<Option<usize>>),
    Extract,
    Insert,
    Bitcast,
    Select,
    Compare(IntPredicate),
    Unary(Unary),
    Binary(Binary),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Trunc,
    ZExt,
    SExt,
    SExtFrom(u32),
    Abs,
    CountOnes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    SMin,
    SMax,
    UMin,
    UMax,
    UDiv,
    SDiv,
    URem,
    SRem,
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub kind: Kind,
    pub ty: GenericType,
    pub flags: InstFlags,
    pub sources: Vec<VReg>,
}

/// What an input may be.
#[derive(Clone, Copy)]
pub struct Domain {
    /// Only so many low bits of an element may be set.
    pub bits: u32,
    pub may_be_poison: bool,
    /// False where the anchor computes it, so that some of these values may never occur.
    pub is_free: bool,
}

pub struct Graph<'a> {
    pub function: &'a Function,
    pub operations: SecondaryMap<VReg, Option<Operation>>,
    pub anchors: Vec<InstId>,
    /// For each input, its register and what it may be.
    pub inputs: Vec<VReg>,
    pub domains: Vec<Domain>,
}

/// For a register without a type that we can read. Only anchors touch it.
const OPAQUE: GenericType = GenericType { bits: 128, elements: 1, shape: Shape::Scalar };

impl<'a> Graph<'a> {
    pub fn new(function: &'a Function) -> Result<Self, String> {
        let (operations, anchors, inputs, domains) = Default::default();
        let mut graph = Self { function, operations, anchors, inputs, domains };
        for id in function.all_insts().filter(|&id| !function[id].is_debug()) {
            let operation = interpret(function, id);
            if operation.as_ref().is_some_and(|operation| !is_well_typed(function, operation)) {
                return Err(format!(
                    "The operands of '{}' do not have the types that it takes.",
                    function.inst_text(id)
                ));
            }
            // A division may trap, so it matters where it stands even if nothing reads it.
            if operation.as_ref().is_none_or(|operation| operation.kind.may_trap()) {
                graph.anchors.push(id);
            }
            for vreg in function[id].defs().filter_map(|def| def.reg.virt()) {
                let operation = operation.clone().unwrap_or_else(|| graph.new_input(id, vreg));
                if graph.operations[vreg].replace(operation).is_some() {
                    return Err(format!(
                        "{} has several defs, and the poison checker needs SSA form.",
                        function.reg_text(vreg)
                    ));
                }
            }
        }
        Ok(graph)
    }

    fn new_input(&mut self, id: InstId, vreg: VReg) -> Operation {
        let (inst, ty) = (&self.function[id], self.function.generic_type(vreg).unwrap_or(OPAQUE));
        let is_argument =
            inst.is_copy() && inst.reg(1).reg.phys().is_some_and(|reg| !self.function.target.is_constant(reg));
        let has_range =
            inst.memory.iter().any(|access| access.metadata.as_ref().is_some_and(|notes| notes.contains("!range")));
        let is_free = is_argument || self.function.opcode_name(id) == "G_LOAD" && !has_range;
        // If others read the source of an assertion too, it cannot vary on its own.
        let is_only_reader = || {
            inst.uses().filter_map(|source| source.reg.virt()).all(|source| self.function.uses_of(source).count() == 1)
        };
        let any = Domain { bits: ty.bits, may_be_poison: true, is_free };
        self.inputs.push(vreg);
        self.domains.push(match self.function.opcode_name(id) {
            "G_FCONSTANT" | "G_FRAME_INDEX" | "G_GLOBAL_VALUE" => {
                Domain { may_be_poison: false, is_free: false, ..any }
            }
            "G_ASSERT_ZEXT" => {
                Domain { bits: width_at(inst, 2, ty).unwrap_or(ty.bits), is_free: is_only_reader(), ..any }
            }
            _ => any,
        });
        Operation { kind: Kind::Input(self.domains.len() - 1), ty, flags: InstFlags::empty(), sources: Vec::new() }
    }

    /// The registers that any of `results` is computed from, through anchors too. Poison does not pass through a load.
    pub fn all_that_feeds(&self, results: impl Iterator<Item = VReg>) -> EntitySet<VReg> {
        let (function, mut pending, mut found) = (self.function, Vec::from_iter(results), EntitySet::new());
        while let Some(result) = pending.pop() {
            if let Some(def) = function.only_def(result).map(|id| &function[id]).filter(|def| !def.may_load()) {
                pending
                    .extend(def.uses().filter_map(|source| source.reg.virt()).filter(|&source| found.insert(source)));
            }
        }
        found
    }

    /// Whether each bit that `anchor` reads from `source` matters. A rotation, say, ignores most of its amount.
    pub fn depends_on_all_of(&self, anchor: InstId, source: VReg) -> bool {
        let (function, inst) = (self.function, &self.function[anchor]);
        match function.opcode_name(anchor) {
            "G_STORE" if inst.reg(0).is(source) => {
                let bits = function.generic_type(source).map(|ty| u64::from(ty.bits) * ty.elements as u64);
                inst.memory.iter().all(|access| access.size().is_none_or(|bytes| Some(8 * bytes) >= bits))
            }
            "G_BRCOND" => function.generic_type(source).is_some_and(|ty| ty.bits == 1),
            "G_LOAD" | "G_STORE" | "G_PHI" | "G_UDIV" | "G_SDIV" | "G_UREM" | "G_SREM" => true,
            name => !name.starts_with("G_"),
        }
    }

    /// Fails unless both functions have the same blocks and the same anchors in them.
    pub fn pair_with(&self, after: &Self) -> Result<(), String> {
        let edges = |function: &Function| -> Vec<(u32, Vec<u32>)> {
            let successors = |block: BlockId| function[block].successors().map(|to| function[to].number).collect();
            function.blocks().iter().map(|&block| (function[block].number, successors(block))).collect()
        };
        if edges(self.function) != edges(after.function) {
            return Err("The step changed the blocks, which the poison checker does not follow.".to_owned());
        }
        let differs = |&at: &usize| match (self.anchors.get(at), after.anchors.get(at)) {
            (Some(&old), Some(&new)) => !is_same((self.function, old), (after.function, new)),
            _ => true,
        };
        let Some(at) = (0..self.anchors.len().max(after.anchors.len())).find(differs) else { return Ok(()) };
        let side = if self.anchors.len() >= after.anchors.len() { self } else { after };
        Err(format!(
            "The step changed the code at '{}', which the poison checker does not interpret.",
            side.function.inst_text(side.anchors[at])
        ))
    }
}

impl Kind {
    pub fn may_trap(&self) -> bool {
        matches!(self, Self::Binary(Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem))
    }
}

/// Whether two instructions are alike but for the names of their virtual registers.
fn is_same((before, old): (&Function, InstId), (after, new): (&Function, InstId)) -> bool {
    let is_alike = |pair: (&Operand, &Operand)| match pair {
        (Operand::Block(a), Operand::Block(b)) => before[*a].number == after[*b].number,
        (Operand::Reg(a), Operand::Reg(b)) => {
            let same_type = a.reg.virt().zip(b.reg.virt()).map(|(a, b)| before[a].ty == after[b].ty);
            (a.is_def(), a.is_undef(), a.sub) == (b.is_def(), b.is_undef(), b.sub)
                && same_type.unwrap_or(a.reg == b.reg)
        }
        (a, b) => a == b,
    };
    let (a, b) = (&before[old], &after[new]);
    // Only a division is both an anchor and `exact`, and that is interpreted too.
    let outline = |inst: &Inst| (inst.opcode(), inst.flags - InstFlags::EXACT, inst.operands.len());
    outline(a) == outline(b)
        && a.memory == b.memory
        && before[before.block_of(old)].number == after[after.block_of(new)].number
        && a.operands.iter().zip(&b.operands).all(is_alike)
}

fn width_at(inst: &Inst, index: usize, ty: GenericType) -> Option<u32> {
    u32::try_from(inst.imm_at(index)?).ok().filter(|bits| (1..=ty.bits).contains(bits))
}

fn interpret(function: &Function, id: InstId) -> Option<Operation> {
    let inst = &function[id];
    if inst.defs().count() != 1 {
        return None;
    }
    let ty = function.generic_type(inst.reg_at(0).filter(|result| result.is_def())?.reg.virt()?)?;
    let sources =
        inst.uses().map(|source| if source.reads() && source.sub.is_whole() { source.reg.virt() } else { None });
    let sources: Vec<_> = sources.collect::<Option<_>>()?;
    let types: Vec<_> = sources.iter().map(|&source| function.generic_type(source)).collect::<Option<_>>()?;
    let kind = match function.opcode_name(id) {
        "G_CONSTANT" => Kind::Constant(inst.operands.get(1)?.integer()? & ty.ones()),
        "G_IMPLICIT_DEF" => Kind::Undefined,
        "G_FREEZE" => Kind::Freeze,
        "COPY" | "G_BUILD_VECTOR" | "G_CONCAT_VECTORS" => Kind::Concatenate,
        "G_SPLAT_VECTOR" => Kind::Splat,
        "G_SHUFFLE_VECTOR" => Kind::Shuffle(inst.operands.get(3)?.shuffle_mask()?),
        "G_EXTRACT_VECTOR_ELT" => Kind::Extract,
        "G_INSERT_VECTOR_ELT" => Kind::Insert,
        "G_BITCAST" => Kind::Bitcast,
        "G_SELECT" => Kind::Select,
        "G_ICMP" => Kind::Compare(inst.operands.get(1)?.int_predicate()?),
        "G_TRUNC" => Kind::Unary(Unary::Trunc),
        "G_ZEXT" => Kind::Unary(Unary::ZExt),
        "G_SEXT" => Kind::Unary(Unary::SExt),
        "G_SEXT_INREG" => Kind::Unary(Unary::SExtFrom(width_at(inst, 2, ty)?)),
        "G_ABS" => Kind::Unary(Unary::Abs),
        "G_CTPOP" => Kind::Unary(Unary::CountOnes),
        other => Kind::Binary(binary(other)?),
    };
    let is_unsupported = match (&kind, &types[..]) {
        // What a wide boolean has above its lowest bit depends on the target.
        (Kind::Compare(_), _) => ty.bits > 1,
        (Kind::Select, [condition, ..]) => condition.bits > 1,
        (Kind::Shuffle(_) | Kind::Extract | Kind::Insert, [vector, ..]) => vector.shape == Shape::Scalable,
        // A copy may change the type, a splat may truncate, and a pointer may not have the width that we assume.
        (Kind::Concatenate, [source]) => *source != ty,
        (Kind::Splat, [source]) => source.bits > ty.bits,
        (Kind::Bitcast, [source]) => source.bits as usize * source.elements != ty.bits as usize * ty.elements,
        _ => false,
    };
    (!is_unsupported).then_some(Operation { kind, ty, flags: inst.flags, sources })
}

fn binary(opcode: &str) -> Option<Binary> {
    Some(match opcode {
        "G_ADD" => Binary::Add,
        "G_SUB" => Binary::Sub,
        "G_MUL" => Binary::Mul,
        "G_AND" => Binary::And,
        "G_OR" => Binary::Or,
        "G_XOR" => Binary::Xor,
        "G_SHL" => Binary::Shl,
        "G_LSHR" => Binary::LShr,
        "G_ASHR" => Binary::AShr,
        "G_SMIN" => Binary::SMin,
        "G_SMAX" => Binary::SMax,
        "G_UMIN" => Binary::UMin,
        "G_UMAX" => Binary::UMax,
        "G_UDIV" => Binary::UDiv,
        "G_SDIV" => Binary::SDiv,
        "G_UREM" => Binary::URem,
        "G_SREM" => Binary::SRem,
        _ => return None,
    })
}

/// What evaluation relies on. The verifier does not check generic types.
fn is_well_typed(function: &Function, &Operation { ref kind, ty, ref sources, .. }: &Operation) -> bool {
    let sources: Vec<_> = sources.iter().filter_map(|&source| function.generic_type(source)).collect();
    let is_parallel = |other: &GenericType| other.elements == ty.elements;
    let is_element = |other: &GenericType| other.elements == 1 && other.bits == ty.bits;
    match (kind, &sources[..]) {
        (Kind::Constant(_), []) => ty.shape == Shape::Scalar,
        (Kind::Undefined, []) | (Kind::Bitcast, [_]) => true,
        (Kind::Freeze, [source]) => *source == ty,
        (Kind::Concatenate, _) => {
            sources.iter().all(|source| source.bits == ty.bits)
                && sources.iter().map(|source| source.elements).sum::<usize>() == ty.elements
        }
        (Kind::Splat, [source]) => is_element(source),
        (Kind::Shuffle(mask), [a, b]) => {
            a == b
                && a.bits == ty.bits
                && mask.len() == ty.elements
                && mask.iter().flatten().all(|&at| at < 2 * a.elements)
        }
        (Kind::Extract, [vector, index]) => vector.bits == ty.bits && ty.elements == 1 && index.elements == 1,
        (Kind::Insert, [vector, new, index]) => *vector == ty && is_element(new) && index.elements == 1,
        (Kind::Select, [condition, a, b]) => {
            (condition.elements == 1 || is_parallel(condition)) && *a == ty && *b == ty
        }
        (Kind::Compare(_), [a, b]) => a == b && is_parallel(a),
        (Kind::Unary(_), [source]) => is_parallel(source),
        (Kind::Binary(Binary::Shl | Binary::LShr | Binary::AShr), [value, amount]) => {
            *value == ty && is_parallel(amount)
        }
        (Kind::Binary(_), [a, b]) => *a == ty && *b == ty,
        _ => false,
    }
}
