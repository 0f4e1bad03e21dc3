// The scrolling part of the code view: one or two panes under one scrollbar.

import { type CSSProperties, useMemo, useRef } from "react";
import type { Dispatch, State } from "../app/state";
import type { CodeWindow } from "../backend/model";
import { ROW_HEIGHT } from "../lanes/rows";
import { HEADER_HEIGHT } from "../lanes/shape";
import type { Step } from "../passes/steps";
import { Pane, SLOT_WIDTH } from "./Pane";
import { useCodeWindow } from "./useCodeWindow";
import { useViewport } from "./useViewport";

interface Props {
  step: Step;
  state: State;
  isStale: boolean;
  dispatch: Dispatch;
}

/** The most of a pane that its lanes take. */
const GUTTER_SHARE = { alone: 0.4, sideBySide: 0.3 };

export function Listing({ step, state: { layout, instructions, register }, isStale, dispatch }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const { scrollTop, scrollLeft, width, height } = useViewport(scroller);
  const visibleRows = Math.ceil(Math.max(0, height - HEADER_HEIGHT) / ROW_HEIGHT);

  const { ask, result } = step;
  const hasRun = step.outcome !== undefined;
  const hasDiff = step.index > 0 && !step.outcome?.failure;
  const wanted = useMemo(
    () =>
      hasRun
        ? { ask, listing: { step: result, layout: hasDiff ? layout : "plain" } as const, instructions }
        : undefined,
    [hasRun, hasDiff, ask, result, layout, instructions],
  );
  const shown = useCodeWindow(wanted, scroller, scrollTop, visibleRows);
  const isBusy = isStale || !wanted || shown?.ask !== ask || shown.listing !== wanted.listing;

  const style = {
    "--row-height": `${ROW_HEIGHT}px`,
    "--slot-width": `${SLOT_WIDTH}px`,
    "--scroll-left": `${scrollLeft}px`,
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <div ref={scroller} className="listing scrolls" style={style as CSSProperties} tabIndex={0} aria-busy={isBusy}>
      {shown && width > 0 && renderPanes(shown.window)}
    </div>
  );

  function renderPanes(window: CodeWindow) {
    const paneWidth = window.before ? width / 2 : width;
    const gutterLimit = Math.floor(paneWidth * (window.before ? GUTTER_SHARE.sideBySide : GUTTER_SHARE.alone));
    const firstVisible = Math.floor(scrollTop / ROW_HEIGHT);
    const shared = {
      firstRow: window.firstRow,
      width: paneWidth,
      gutterLimit,
      visible: { first: firstVisible, end: firstVisible + visibleRows + 1 },
      highlighted: instructions,
      register,
      dispatch,
    };
    // The panes stand still, and the horizontal scrollbar slides their text.
    const overhang = `${longestLine(window) + 8}ch - ${paneWidth - gutterLimit - SLOT_WIDTH}px`;
    const size = {
      width: `calc(${width}px + max(0px, ${overhang}))`,
      height: HEADER_HEIGHT + (window.totalRows + 1) * ROW_HEIGHT,
    };
    const heading = step.index === 0 ? "Input" : `${hasDiff || !hasRun ? "After" : "Before"} ${step.name}`;
    return (
      <div className="canvas" style={size}>
        <div className="panes" style={{ width }}>
          {window.before && <Pane {...shared} pane={window.before} heading={`Before ${step.name}`} />}
          <Pane key={paneWidth} {...shared} pane={window.after} heading={heading} summary={step.summary} />
        </div>
      </div>
    );
  }
}

function longestLine({ before, after }: CodeWindow): number {
  const lines = [...(before?.lines ?? []), ...after.lines];
  return Math.max(0, ...lines.map((line) => line?.pieces.reduce((sum, piece) => sum + piece.text.length, 0) ?? 0));
}
