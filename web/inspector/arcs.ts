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
  edges.sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from));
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
