// Routes the edges of a CFG through the margin beside its blocks, as a disassembler draws jumps.

import { pack } from "../lanes/packing";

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
  // An edge leaves from the lower half of its block, and arrives at the upper half.
  const spans = edges.map(({ from, to }) => ({
    width: 1,
    top: Math.min(from + 0.6, to + 0.3),
    bottom: Math.max(from + 0.7, to + 0.4),
  }));
  const tracks = pack(spans, 0);
  return edges.map((edge, index) => ({ ...edge, track: tracks[index] as number }));
}
