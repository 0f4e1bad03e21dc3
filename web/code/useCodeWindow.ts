// Fetches the rows around the viewport, and decides where to scroll when the listing or the selection changes.

import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import type { Ask } from "../backend/explore";
import type { CodeWindow, Frame } from "../backend/model";
import { ROW_HEIGHT } from "../lanes/rows";

/** Rows are fetched this many beyond each end of the viewport, and again after scrolling half as far. */
const MARGIN = 96;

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
  /** Set when these rows come with a jump. */
  scrollTop?: number;
}

/** `wanted` must keep its identity until it changes. Until its rows arrive, the result is what was shown before. */
export function useCodeWindow(
  wanted: Wanted | undefined,
  scroller: RefObject<HTMLElement | null>,
  scrollTop: number,
  visibleRows: number,
): Shown | undefined {
  const [shown, setShown] = useState<Shown>();

  const fetchRows = useEffectEvent(async (next: Wanted): Promise<Shown> => {
    const now = scroller.current?.scrollTop ?? 0;
    let top = shown ? await keepPlace(shown, next, now, visibleRows) : now;
    if (next.instructions !== shown?.instructions || next.ask !== shown.ask) top = await reveal(next, top, visibleRows);
    const firstRow = Math.max(0, Math.floor(top / ROW_HEIGHT) - MARGIN);
    const window = await next.ask((explorer) => explorer.code(next.listing, firstRow, visibleRows + 2 * MARGIN));
    const highlighted = await next.ask((explorer) => explorer.follow(next.listing, next.instructions));
    return { ...next, window, highlighted: [...highlighted], scrollTop: top === now ? undefined : top };
  });

  const chunk = Math.floor(scrollTop / ROW_HEIGHT / (MARGIN / 2));
  // biome-ignore lint/correctness/useExhaustiveDependencies: scrolling and resizing are what call for other rows.
  useEffect(() => {
    let isCurrent = true;
    if (wanted) fetchRows(wanted).then((result) => isCurrent && setShown(result));
    return () => {
      isCurrent = false;
    };
  }, [wanted, chunk, visibleRows]);

  useLayoutEffect(() => {
    if (shown?.scrollTop !== undefined) scroller.current?.scrollTo({ top: shown.scrollTop });
  }, [shown, scroller]);

  return shown;
}

/** The scroll position that keeps an instruction still on screen: a highlighted one, or else the topmost. */
async function keepPlace(shown: Shown, next: Wanted, top: number, visibleRows: number): Promise<number> {
  // Ids mean nothing across an edit.
  if (shown.listing === next.listing || shown.ask !== next.ask || top === 0) return top;

  const { firstRow, after } = shown.window;
  const topRow = Math.floor(top / ROW_HEIGHT);
  const rows = new Map<number, number>();
  for (let row = topRow; row < topRow + visibleRows; row++) {
    const instruction = after.lines[row - firstRow]?.instruction;
    if (instruction !== undefined) rows.set(instruction, row);
  }
  const anchors = [...shown.highlighted.filter((id) => rows.has(id)), ...rows.keys()];
  const found = await next.ask((explorer) => explorer.locate(next.listing, anchors));
  return found ? Math.max(0, top + (found.row - (rows.get(found.instruction) as number)) * ROW_HEIGHT) : top;
}

/** The scroll position that shows the first highlighted instruction: `top` if that does already. */
async function reveal({ ask, listing, instructions }: Wanted, top: number, visibleRows: number): Promise<number> {
  const found = await ask((explorer) => explorer.locate(listing, instructions));
  if (!found) return top;
  const rowOnScreen = found.row - top / ROW_HEIGHT;
  const isVisible = rowOnScreen > -1 && rowOnScreen < visibleRows - 1;
  return isVisible ? top : Math.max(0, found.row - Math.floor(visibleRows / 3)) * ROW_HEIGHT;
}
