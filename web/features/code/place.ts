// Where the reader is in one listing, and the rows at that place in another.

import type { Remote } from "comlink";
import type { CodeWindow, Explorer, Frame, Location } from "../../backend/model";
import { ROW_HEIGHT } from "../lanes/rows";
import { HEADER_HEIGHT } from "../lanes/shape";

/** Rows are fetched this many beyond each end of the viewport, and again once half of those are left. */
export const MARGIN = 32;

/** Plain data, so that two places can be compared as text. */
export interface Place {
  /** The instructions to keep still, the best first, each with its row. */
  anchors: [instruction: number, row: number][];
  topRow: number;
  visibleRows: number;
  /** Those to highlight. */
  instructions: number[];
}

export interface RowsAtPlace {
  /** The first anchor that the listing has. */
  found: Location | undefined;
  window: CodeWindow | undefined;
  highlighted: number[];
}

export function rowsIn(height: number): number {
  return Math.max(1, Math.floor((height - HEADER_HEIGHT) / ROW_HEIGHT));
}

/** A `selected` instruction that is on screen is kept still, or else the topmost. */
export function placeIn(
  { firstRow, after }: CodeWindow,
  { top, height }: { top: number; height: number },
  selected: number[],
  instructions: number[],
): Place {
  const [topRow, visibleRows] = [Math.floor(top / ROW_HEIGHT), rowsIn(height)];
  const rows = new Map<number, number>();
  for (let row = topRow; row < topRow + visibleRows; row++) {
    const instruction = after.lines[row - firstRow]?.instruction;
    if (instruction !== undefined) rows.set(instruction, row);
  }
  const candidates = top > 0 ? [...selected, ...rows.keys()] : selected;
  const anchors = candidates.filter((id) => rows.has(id)).map((id): [number, number] => [id, rows.get(id) as number]);
  return { anchors, topRow, visibleRows, instructions };
}

export async function rowsAt(explorer: Remote<Explorer>, listing: Frame, place: Place): Promise<RowsAtPlace> {
  const { anchors, topRow, visibleRows, instructions } = place;
  const ids = anchors.map(([instruction]) => instruction);
  const rowCount = visibleRows + 2 * MARGIN;
  // Asked together, since each wait for the worker lets a frame in between.
  const [found, window, [...highlighted]] = await Promise.all([
    explorer.locate(listing, ids),
    anchors[0]
      ? explorer.codeNear(listing, ids, anchors[0][1] - topRow + MARGIN, rowCount)
      : explorer.code(listing, Math.max(0, topRow - MARGIN), rowCount),
    explorer.follow(listing, instructions),
  ]);
  return { found, window, highlighted };
}

/** How many pixels further down the place is in the listing of `rows`. Nothing if that does not have it. */
export function shiftOf({ anchors }: Place, { found }: RowsAtPlace): number | undefined {
  const anchor = anchors.find(([instruction]) => instruction === found?.instruction);
  return found && anchor && (found.row - anchor[1]) * ROW_HEIGHT;
}
