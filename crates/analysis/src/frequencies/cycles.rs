//! Finds the cycles that have more than one entry, and the headers that LLVM's `findIrreducibleHeaders` gives them.

use smallvec::SmallVec;

/// Both lists are sorted. Every edge that leads backwards in the cycle ends at a header or starts at an entry.
pub struct Cycle {
    pub headers: Vec<usize>,
    pub others: Vec<usize>,
}

/// The nodes are numbered in reverse post-order. A cycle is listed after those that it leads to.
pub fn irreducible_cycles(successors: &[SmallVec<[usize; 2]>]) -> Vec<Cycle> {
    let edges = || successors.iter().enumerate().flat_map(|(from, list)| list.iter().map(move |&to| (from, to)));
    if edges().all(|(from, to)| from < to) {
        return Vec::new();
    }
    let mut predecessors = vec![SmallVec::<[usize; 2]>::new(); successors.len()];
    edges().for_each(|(from, to)| predecessors[to].push(from));

    // Kosaraju's second pass: in reverse post-order, a component is whatever reaches a node and is not yet taken.
    let mut component = vec![None; successors.len()];
    let mut cycles = Vec::new();
    for root in 0..successors.len() {
        let (mut members, mut pending) = (Vec::new(), vec![root]);
        while let Some(node) = pending.pop() {
            if component[node].is_none() {
                component[node] = Some(root);
                members.push(node);
                pending.extend(&predecessors[node]);
            }
        }
        if members.len() > 1 {
            members.sort_unstable();
            let is_entry = |node: usize| predecessors[node].iter().any(|&from| component[from] != Some(root));
            let closes_a_cycle = |node: usize| predecessors[node].iter().any(|&from| from >= node && !is_entry(from));
            let (headers, others) = members.into_iter().partition(|&node| is_entry(node) || closes_a_cycle(node));
            cycles.push(Cycle { headers, others });
        }
    }
    cycles.reverse();
    cycles
}
