// Places boxes side by side, letting those that share no row share a column.

import { overlaps, type Span } from "./rows";

export interface Box extends Span {
  width: number;
  /** Where to put the box if there is room, so that it stays still from one layout to the next. */
  preferredX?: number;
}

/** The x of each box: its preferred one if that is free, and otherwise the leftmost free one from `left` on. */
export function pack(boxes: Box[], left: number): number[] {
  const xs: number[] = [];
  /** Sorted by x. */
  const placed: (Box & { x: number })[] = [];

  function firstFree(box: Box, from: number): number {
    let x = from;
    for (const other of placed) {
      if (other.x >= x + box.width) break;
      if (overlaps(box, other)) x = Math.max(x, other.x + other.width);
    }
    return x;
  }

  function place(box: Box, index: number, x: number) {
    xs[index] = x;
    placed.splice(placed.findLastIndex((other) => other.x <= x) + 1, 0, { ...box, x });
  }

  boxes.forEach((box, index) => {
    const x = box.preferredX;
    if (x !== undefined && x >= left && firstFree(box, x) === x) place(box, index, x);
  });
  boxes.forEach((box, index) => {
    if (xs[index] === undefined) place(box, index, firstFree(box, left));
  });
  return xs;
}
