// Fetches the rows around the viewport, and decides where to scroll when the listing or the selection changes.

import type { Remote } from "comlink";
import { type RefObject, useEffectEvent, useLayoutEffect, useState } from "react";
import type { Ask } from "../../backend/exploration";
import type { CodeWindow, Explorer, Frame } from "../../backend/model";
import { ROW_HEIGHT } from "../lanes/rows";
import { MARGIN, type Place, placeIn, type RowsAtPlace, rowsAt, rowsIn, shiftOf } from "./place";
import { useRowsAhead } from "./useRowsAhead";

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

/** A position in a listing, and rows that may or may not cover it. */
interface Start {
  top: number;
  window: CodeWindow | undefined;
  highlighted: number[];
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
  nearby: Frame[],
  { scroller, scrollTop, height, jumpTo }: Scrolling,
): Shown | undefined {
  const [shown, setShown] = useState<Shown>();
  const isCurrent = shown?.ask === wanted?.ask && shown?.listing === wanted?.listing;
  const viewport = { top: scrollTop - (shown?.lead ?? 0), height };
  const ahead = useRowsAhead(nearby, shown && isCurrent ? placeOf(shown, shown.instructions, viewport) : undefined);

  const fetchRows = useEffectEvent(async (next: Wanted, outdated: AbortSignal) => {
    const { lead = 0, reach = 0 } = shown ?? {};
    const now = (scroller.current?.scrollTop ?? 0) - lead;
    const screenTop = scroller.current?.getBoundingClientRect().top ?? 0;
    // The render that asks for rows may also have changed the room for them.
    const visibleRows = rowsIn(scroller.current?.clientHeight ?? 0);
    const isSameListing = shown?.ask === next.ask && shown.listing === next.listing;
    const isSameSelection = shown?.instructions === next.instructions;
    const isNewEvidence = hasNewEvidence(shown?.listing, next.listing);
    const isInPlace = isSameListing && isSameSelection && shown.screenTop === screenTop;
    if (isInPlace && covers(shown.window, now, visibleRows)) return;

    // Ids mean nothing across an edit.
    const canKeepPlace = shown?.ask === next.ask && !isSameListing;
    const place = canKeepPlace ? placeOf(shown, next.instructions, { top: now, height }) : undefined;
    function keepPlace(place: Place, rows: RowsAtPlace): Start {
      const shift = shiftOf(place, rows);
      const top = shift === undefined ? Math.max(0, now) : now + shift + screenTop - (shown as Shown).screenTop;
      return { top, window: rows.window, highlighted: rows.highlighted };
    }

    function findAtHand() {
      let start: Start | undefined;
      const known = place && isSameSelection ? ahead(next.listing, place) : undefined;
      if (place && known) start = keepPlace(place, known);
      if (isSameListing && !isSameSelection && showsAll(shown.window, next.instructions, now, visibleRows))
        start = { top: now, window: shown.window, highlighted: next.instructions };
      if (isNewEvidence || !start?.window || !covers(start.window, start.top, visibleRows)) return undefined;
      return { ...start, window: start.window };
    }

    async function fetchAll(explorer: Remote<Explorer>) {
      let { top, window, highlighted }: Start = place
        ? keepPlace(place, await rowsAt(explorer, next.listing, place))
        : {
            top: now,
            window: isSameListing ? shown.window : undefined,
            highlighted: [...(await explorer.follow(next.listing, next.instructions))],
          };
      if (isNewEvidence) top = await revealEvidence(explorer, next, top, visibleRows);
      if (!isSameSelection) top = await reveal(explorer, next, top, visibleRows);
      if (!window || !covers(window, top, visibleRows)) {
        const firstRow = Math.max(0, Math.floor(top / ROW_HEIGHT) - MARGIN);
        window = await explorer.code(next.listing, firstRow, visibleRows + 2 * MARGIN);
      }
      return { top, window, highlighted };
    }

    // With no `await` before them, rows that are at hand are in the very frame that answers the key.
    const { top, ...rows } = findAtHand() ?? (await next.ask(fetchAll, outdated));
    if (outdated.aborted) return;

    const isPlaced = top !== now || !isSameListing;
    // Only a selection is worth blank space.
    const space = !isPlaced
      ? { lead, reach }
      : rows.highlighted.length > 0 && isSameSelection
        ? { lead: Math.max(0, -top), reach: Math.max(0, top) }
        : { lead: 0, reach: 0 };
    setShown({ ...next, ...rows, ...space, screenTop });
    if (top !== now || space.lead !== lead) jumpTo(Math.max(0, top));
  });

  const chunk = Math.floor(scrollTop / ROW_HEIGHT / (MARGIN / 4));
  // biome-ignore lint/correctness/useExhaustiveDependencies: scrolling and resizing are what call for other rows.
  useLayoutEffect(() => {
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

function isInView(row: number, top: number, visibleRows: number): boolean {
  const rowOnScreen = row - top / ROW_HEIGHT;
  return rowOnScreen > -0.5 && rowOnScreen <= visibleRows - 1;
}

/** Whether each has a line in view, under that very id. */
function showsAll({ firstRow, after }: CodeWindow, instructions: number[], top: number, visibleRows: number): boolean {
  return instructions.every((id) => {
    const index = after.lines.findIndex((line) => line?.instruction === id && !line.change.endsWith("From"));
    return index >= 0 && isInView(firstRow + index, top, visibleRows);
  });
}

function placeOf(shown: Shown, instructions: number[], viewport: { top: number; height: number }): Place {
  const selected = instructions === shown.instructions ? shown.highlighted : instructions;
  return placeIn(shown.window, viewport, selected, instructions);
}

/** The position that shows the first highlighted instruction: `top` if that does already. */
async function reveal(explorer: Remote<Explorer>, next: Wanted, top: number, visibleRows: number): Promise<number> {
  const found = await explorer.locate(next.listing, next.instructions);
  if (!found || isInView(found.row, top, visibleRows)) return top;
  return Math.max(0, found.row - Math.floor(visibleRows / 3)) * ROW_HEIGHT;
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
