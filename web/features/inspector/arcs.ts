// Routes the edges of a CFG through the margin beside its blocks, as a disassembler draws jumps.

export interface Arc {
  from: number;
  to: number;
  /** Counted from the blocks outward. Arcs that run past each other do not share one. */
  track: number;
}

/** `successors` has each block's by position. Short arcs lie inside long ones. */
export function routeArcs(successors: number[][]): Arc[] {
  const edges = successors.flatMap((targets, from) => targets.map((to) => ({ from, to })));
  // Inside the edges to and from its block, a loop on one block would look like a gap in one long edge.
  const length = ({ from, to }: Omit<Arc, "track">) => (from === to ? 1.5 : Math.abs(to - from));
  edges.sort((a, b) => length(a) - length(b));
  // The tracks in use beside each half of a block. An edge leaves from the lower half, and arrives at the upper.
  const taken = new Uint32Array(2 * successors.length);
  return edges.map(({ from, to }) => {
    const beside = taken.subarray(Math.min(2 * from + 1, 2 * to), Math.max(2 * from + 1, 2 * to) + 1);
    let track = 0;
    for (const count of beside) track = Math.max(track, count);
    beside.fill(track + 1);
    return { from, to, track };
  });
}
