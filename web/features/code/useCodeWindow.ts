// Fetches the rows around the viewport, and decides where to scroll when the listing or the selection changes.

import type { Remote } from "comlink";
import { type RefObject, useEffect, useEffectEvent, useState } from "react";
import type { Ask } from "../../backend/exploration";
import type { CodeWindow, Explorer, Frame } from "../../backend/model";
import { ROW_HEIGHT } from "../lanes/rows";
import { HEADER_HEIGHT } from "../lanes/shape";

/** Rows are fetched this many beyond each end of the viewport, and again once half of those are left. */
const MARGIN = 32;

export interface Wanted {
  ask: Ask;
  listing: Frame;
  /** Highlighted. A new list is brought into view. */
  instructions: number[];
}

export interface Shown extends Wanted {
  window: CodeWindow;
  /** `instructions` as these rows name them: each dump of a log numbers its own. */
  highlighted: number[];
  /** Blank space above the first row. It keeps the selection still when the rows above it are fewer than before. */
  lead: number;
  /** How far it must be possible to scroll, even past the last row, to keep the selection still. */
  reach: number;
  /** Where the scroller was on screen. Notices above it come and go with the step. */
  screenTop: number;
}

interface Scrolling {
  scroller: RefObject<HTMLElement | null>;
  scrollTop: number;
  height: number;
  jumpTo(scrollTop: number): void;
}

/** `wanted` must keep its identity until it changes. Until its rows arrive, the result is what was shown before. */
export function useCodeWindow(
  wanted: Wanted | undefined,
  { scroller, scrollTop, height, jumpTo }: Scrolling,
): Shown | undefined {
  const [shown, setShown] = useState<Shown>();

  const fetchRows = useEffectEvent(async (next: Wanted, outdated: AbortSignal) => {
    const { lead = 0, reach = 0 } = shown ?? {};
    const now = (scroller.current?.scrollTop ?? 0) - lead;
    const screenTop = scroller.current?.getBoundingClientRect().top ?? 0;
    // The render that asks for rows may also have changed the room for them.
    const visibleRows = Math.max(1, Math.floor(((scroller.current?.clientHeight ?? 0) - HEADER_HEIGHT) / ROW_HEIGHT));
    const isSameListing = shown?.ask === next.ask && shown.listing === next.listing;
    const isSameSelection = shown?.instructions === next.instructions;

    const { top, ...rows } = await next.ask(async (explorer) => {
      // Ids mean nothing across an edit.
      const canKeepPlace = shown?.ask === next.ask && !isSameListing;
      // Asked together, since each wait for the worker lets a frame in between.
      const [start, [...highlighted]] = await Promise.all([
        canKeepPlace
          ? keepPlace(explorer, shown, next, now, visibleRows, screenTop)
          : { top: now, atHand: isSameListing ? shown.window : undefined },
        explorer.follow(next.listing, next.instructions),
      ]);
      let { top, atHand } = start;
      if (hasNewEvidence(shown?.listing, next.listing)) top = await revealEvidence(explorer, next, top, visibleRows);
      if (!isSameSelection) top = await reveal(explorer, next, top, visibleRows);
      if (atHand && covers(atHand, top, visibleRows)) return { top, window: atHand, highlighted };
      const firstRow = Math.max(0, Math.floor(top / ROW_HEIGHT) - MARGIN);
      return { top, window: await explorer.code(next.listing, firstRow, visibleRows + 2 * MARGIN), highlighted };
    }, outdated);
    if (outdated.aborted) return;

    const isPlaced = top !== now || !isSameListing;
    // Only a selection is worth blank space.
    const place = !isPlaced
      ? { lead, reach }
      : rows.highlighted.length > 0 && isSameSelection
        ? { lead: Math.max(0, -top), reach: Math.max(0, top) }
        : { lead: 0, reach: 0 };
    setShown({ ...next, ...rows, ...place, screenTop });
    if (top !== now || place.lead !== lead) jumpTo(Math.max(0, top));
  });

  const chunk = Math.floor(scrollTop / ROW_HEIGHT / (MARGIN / 4));
  // biome-ignore lint/correctness/useExhaustiveDependencies: scrolling and resizing are what call for other rows.
  useEffect(() => {
    const outdated = new AbortController();
    if (wanted) fetchRows(wanted, outdated.signal);
    return () => outdated.abort();
  }, [wanted, chunk, height]);

  return shown;
}

function covers({ firstRow, totalRows, after }: CodeWindow, top: number, visibleRows: number): boolean {
  const topRow = top / ROW_HEIGHT;
  return (
    firstRow <= Math.max(0, topRow - MARGIN / 2) &&
    firstRow + after.lines.length >= Math.min(totalRows, topRow + visibleRows + MARGIN / 2)
  );
}

/** The position that keeps a highlighted instruction, or else the topmost, still on screen, and the rows near it. */
async function keepPlace(
  explorer: Remote<Explorer>,
  shown: Shown,
  next: Wanted,
  top: number,
  visibleRows: number,
  screenTop: number,
): Promise<{ top: number; atHand?: CodeWindow }> {
  const { firstRow, after } = shown.window;
  const topRow = Math.floor(top / ROW_HEIGHT);
  const rows = new Map<number, number>();
  for (let row = topRow; row < topRow + visibleRows; row++) {
    const instruction = after.lines[row - firstRow]?.instruction;
    if (instruction !== undefined) rows.set(instruction, row);
  }
  const selected = (next.instructions === shown.instructions ? shown.highlighted : next.instructions).filter((id) =>
    rows.has(id),
  );
  const anchors = top > 0 ? [...selected, ...rows.keys()] : selected;
  const rowsAbove = (rows.get(anchors[0] as number) ?? topRow) - topRow + MARGIN;
  const rowCount = visibleRows + 2 * MARGIN;
  const [found, atHand] = await Promise.all([
    explorer.locate(next.listing, anchors),
    anchors.length > 0
      ? explorer.codeNear(next.listing, anchors, rowsAbove, rowCount)
      : explorer.code(next.listing, Math.max(0, topRow - MARGIN), rowCount),
  ]);
  if (!found) return { top: Math.max(0, top), atHand };
  const moved = (found.row - (rows.get(found.instruction) as number)) * ROW_HEIGHT;
  return { top: top + moved + screenTop - shown.screenTop, atHand };
}

/** The position that shows the first highlighted instruction: `top` if that does already. */
async function reveal(explorer: Remote<Explorer>, next: Wanted, top: number, visibleRows: number): Promise<number> {
  const found = await explorer.locate(next.listing, next.instructions);
  if (!found) return top;
  const rowOnScreen = found.row - top / ROW_HEIGHT;
  const isVisible = rowOnScreen > -0.5 && rowOnScreen <= visibleRows - 1;
  return isVisible ? top : Math.max(0, found.row - Math.floor(visibleRows / 3)) * ROW_HEIGHT;
}

/** A finding or a second run has just come into the listing. */
function hasNewEvidence(before: Frame | undefined, after: Frame): boolean {
  if (after.finding !== undefined) return before?.finding !== after.finding || before.step !== after.step;
  return after.otherStep !== undefined && before?.otherStep === undefined;
}

/** The position that shows the evidence, or else its last row, unless something else is selected. */
async function revealEvidence(explorer: Remote<Explorer>, next: Wanted, top: number, visibleRows: number) {
  const rows = (await explorer.code(next.listing, 0, 0)).evidence.map(({ row }) => row);
  const selected = await explorer.locate(next.listing, next.instructions);
  if (rows.length === 0 || (selected && !rows.includes(selected.row))) return top;
  const [first, last] = [Math.min(...rows), Math.max(...rows)];
  if (first * ROW_HEIGHT >= top && last < top / ROW_HEIGHT + visibleRows - 1) return top;
  const spare = visibleRows - (last - first + 1);
  const topRow = spare >= 0 ? first - Math.floor(spare / 3) : last - Math.floor(visibleRows / 2);
  return Math.max(0, topRow) * ROW_HEIGHT;
}
