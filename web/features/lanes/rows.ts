// The vertical geometry that the code and the lanes share.

import type { Point, SlotName } from "../../backend/model";

export const ROW_HEIGHT = 19;

/** How far down its row each slot is. An early clobber is written above where the instruction reads. */
const SLOT_DEPTH: Record<SlotName, number> = { block: 0, earlyClobber: 0.22, register: 0.5, dead: 0.8 };

/** A vertical extent in pixels, from the top of the listing. */
export interface Span {
  top: number;
  bottom: number;
}

export function pointY({ row, slot }: Point): number {
  return (row + SLOT_DEPTH[slot]) * ROW_HEIGHT;
}

export function spanOf({ start, end }: { start: Point; end: Point }): Span {
  return { top: pointY(start), bottom: pointY(end) };
}

export function rowSpan(row: number): Span {
  return { top: row * ROW_HEIGHT, bottom: (row + 1) * ROW_HEIGHT };
}

export function overlaps(first: Span, second: Span): boolean {
  return first.top < second.bottom && second.top < first.bottom;
}
