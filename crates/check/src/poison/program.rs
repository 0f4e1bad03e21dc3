//! The parts of two functions that have to be run: the operands that a step changed, and what they are computed from.

use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_mir::{GenericType, InstFlags, InstId, VReg, VRegName};
use rustc_hash::FxHashMap;

use super::graph::{Domain, Graph, Kind, Unary};

/// Straight-line code. Each node comes after its sources.
pub struct Program {
    pub nodes: Vec<Node>,
    /// The number of elements in all nodes.
    pub size: usize,
}

pub struct Node {
    pub vreg: VReg,
    pub kind: Kind,
    pub ty: GenericType,
    pub flags: InstFlags,
    pub sources: Vec<usize>,
    /// Where its elements are among the program's.
    pub place: Range<usize>,
}

/// An operand of an anchor, by its nodes before and after the step.
pub struct Observation {
    pub observer: InstId,
    pub nodes: [usize; 2],
    /// False where the observer may ignore some of the bits.
    pub is_exact: bool,
    /// Whether another operand of the observer has changed too, and may make up for this one.
    pub others_changed: bool,
}

pub struct Variable {
    /// The number that [`Kind::Input`] has for it.
    pub number: usize,
    pub name: String,
    pub ty: GenericType,
    pub domain: Domain,
    /// Whether another variable is computed from it, and so would share its poison.
    pub feeds_another: bool,
}

pub struct Comparison {
    pub before: Program,
    pub after: Program,
    pub observations: Vec<Observation>,
    pub variables: Vec<Variable>,
    /// For each node before the step, the node of the same name and type after it.
    pub namesakes: Vec<Option<usize>>,
}

impl Comparison {
    pub fn new(before: &Graph, after: &Graph) -> Result<Self, String> {
        before.pair_with(after)?;
        let reads = |graph: &Graph| -> Vec<(InstId, VReg)> {
            let sources =
                |id: InstId| graph.function[id].uses().filter(|source| source.reads()).map(move |source| (id, source));
            let all = graph.anchors.iter().flat_map(|&id| sources(id));
            all.filter_map(|(id, source)| Some((id, source.reg.virt()?))).collect()
        };
        let (old, new) = (reads(before), reads(after));
        let mut expressions = Expressions::default();
        let (old_terms, new_terms) = (expressions.of(before, &old)?, expressions.of(after, &new)?);
        let is_changed = |at: usize| old_terms[old[at].1].number != new_terms[new[at].1].number;
        // All readers of a freeze see one choice, so they can only be judged together.
        let is_frozen = |at: usize| old_terms[old[at].1].has_freeze;
        let changes_frozen = (0..old.len()).any(|at| is_changed(at) && is_frozen(at));
        let due: Vec<_> = (0..old.len()).filter(|&at| is_changed(at) || (changes_frozen && is_frozen(at))).collect();

        let (old_program, old_nodes) = Program::new(before, due.iter().map(|&at| old[at].1))?;
        let (new_program, new_nodes) = Program::new(after, due.iter().map(|&at| new[at].1))?;
        let mut changed_operands = SecondaryMap::<InstId, u32>::new();
        (0..old.len()).filter(|&at| is_changed(at)).for_each(|at| changed_operands[new[at].0] += 1);
        let observe = |&at: &usize| Observation {
            observer: new[at].0,
            nodes: [old_nodes[old[at].1], new_nodes[new[at].1]],
            is_exact: after.depends_on_all_of(new[at].0, new[at].1),
            others_changed: changed_operands[new[at].0] > 1,
        };
        let observations: Vec<_> = due.iter().map(observe).collect();
        let by_name: FxHashMap<_, _> = new_program
            .nodes
            .iter()
            .enumerate()
            .map(|(at, node)| ((&after.function[node.vreg].name, node.ty), at))
            .collect();
        let namesake = |node: &Node| by_name.get(&(&before.function[node.vreg].name, node.ty)).copied();
        Ok(Self {
            variables: variables([(before, &old_program), (after, &new_program)], &observations),
            namesakes: old_program.nodes.iter().map(namesake).collect(),
            observations,
            before: old_program,
            after: new_program,
        })
    }
}

/// An input that is only ever truncated, as a narrow argument is, varies only in the bits that are kept.
fn variables(sides: [(&Graph, &Program); 2], observations: &[Observation]) -> Vec<Variable> {
    let mut variables = std::collections::BTreeMap::<usize, Variable>::new();
    for (side, (graph, program)) in sides.into_iter().enumerate() {
        let observed = observations.iter().map(|observation| (observation.nodes[side], u32::MAX));
        let read = program.nodes.iter().flat_map(|reader| {
            let truncates = reader.kind == Kind::Unary(Unary::Trunc) && reader.flags.is_empty();
            reader.sources.iter().map(move |&source| (source, if truncates { reader.ty.bits } else { u32::MAX }))
        });
        for (node, bits) in observed.chain(read).map(|(at, bits)| (&program.nodes[at], bits)) {
            let Kind::Input(number) = node.kind else { continue };
            let (domain, name) = (graph.domains[number], graph.function.reg_text(node.vreg));
            let known = variables.entry(number);
            let unused = Domain { bits: 0, ..domain };
            let variable =
                known.or_insert(Variable { number, name, ty: node.ty, domain: unused, feeds_another: false });
            variable.domain.bits = variable.domain.bits.max(bits.min(domain.bits));
        }
    }
    let (before, _) = sides[0];
    let register = |number: usize| before.inputs.get(number).copied();
    let upstream = before.all_that_feeds(variables.keys().filter_map(|&number| register(number)));
    for variable in variables.values_mut() {
        variable.feeds_another = register(variable.number).is_some_and(|vreg| upstream.contains(vreg));
    }
    variables.into_values().collect()
}

impl Program {
    /// Also gives the node of each register.
    fn new(graph: &Graph, roots: impl Iterator<Item = VReg>) -> Result<(Self, SecondaryMap<VReg, usize>), String> {
        let (mut program, mut node_of) = (Self { nodes: Vec::new(), size: 0 }, SecondaryMap::new());
        for vreg in sources_first(graph, roots)? {
            let operation = graph.operations[vreg].clone().expect("only defined registers are ordered");
            let place = program.size..program.size + operation.ty.elements;
            (node_of[vreg], program.size) = (program.nodes.len(), place.end);
            let sources = operation.sources.iter().map(|&source| node_of[source]).collect();
            program.nodes.push(Node {
                vreg,
                kind: operation.kind,
                ty: operation.ty,
                flags: operation.flags,
                sources,
                place,
            });
        }
        Ok((program, node_of))
    }

    /// The numbers of the inputs that `node` is computed from.
    pub fn inputs_of(&self, node: usize) -> Vec<usize> {
        let mut is_needed = vec![false; node + 1];
        is_needed[node] = true;
        let mut inputs = Vec::new();
        for (at, node) in self.nodes[..=node].iter().enumerate().rev() {
            if is_needed[at] {
                node.sources.iter().for_each(|&source| is_needed[source] = true);
                inputs.extend(if let Kind::Input(number) = node.kind { Some(number) } else { None });
            }
        }
        inputs
    }
}

/// `roots` and all that they are computed from.
fn sources_first(graph: &Graph, roots: impl Iterator<Item = VReg>) -> Result<Vec<VReg>, String> {
    let (mut order, mut entered, mut done) = (Vec::new(), EntitySet::new(), EntitySet::new());
    let mut pending: Vec<_> = roots.map(|root| (root, false)).collect();
    while let Some((vreg, has_its_sources)) = pending.pop() {
        if has_its_sources {
            done.insert(vreg);
            order.push(vreg);
        } else if !done.contains(vreg) {
            let (Some(operation), true) = (&graph.operations[vreg], entered.insert(vreg)) else {
                return Err(format!("{} is read before it is defined.", graph.function.reg_text(vreg)));
            };
            pending.push((vreg, true));
            pending.extend(operation.sources.iter().map(|&source| (source, false)));
        }
    }
    Ok(order)
}

/// Numbers expressions, so that equal ones in the two functions have equal numbers.
#[derive(Default)]
struct Expressions(FxHashMap<Expression, usize>);

#[derive(PartialEq, Eq, Hash)]
struct Expression {
    kind: Kind,
    ty: GenericType,
    flags: u32,
    sources: Vec<usize>,
    /// Two freezes of one value may choose differently.
    freeze: Option<VRegName>,
}

#[derive(Clone, Copy, Default)]
struct Term {
    number: usize,
    has_freeze: bool,
}

impl Expressions {
    fn of(&mut self, graph: &Graph, reads: &[(InstId, VReg)]) -> Result<SecondaryMap<VReg, Term>, String> {
        let mut terms = SecondaryMap::<VReg, Term>::new();
        for vreg in sources_first(graph, reads.iter().map(|&(_, vreg)| vreg))? {
            let operation = graph.operations[vreg].clone().expect("only defined registers are ordered");
            let freeze = (operation.kind == Kind::Freeze).then(|| graph.function[vreg].name.clone());
            let has_freeze = freeze.is_some() || operation.sources.iter().any(|&source| terms[source].has_freeze);
            let sources = operation.sources.iter().map(|&source| terms[source].number).collect();
            let expression =
                Expression { kind: operation.kind, ty: operation.ty, flags: operation.flags.bits(), sources, freeze };
            let next = self.0.len();
            terms[vreg] = Term { number: *self.0.entry(expression).or_insert(next), has_freeze };
        }
        Ok(terms)
    }
}
