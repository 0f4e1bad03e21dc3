// The scrolling part of the code view: one or two panes under one scrollbar.

import { type CSSProperties, useMemo, useRef } from "react";
import { useStable } from "../../backend/hooks";
import type { CodeWindow } from "../../backend/model";
import { usePage } from "../../state/context";
import type { Step } from "../../state/steps";
import { Legend } from "../lanes/Legend";
import { ROW_HEIGHT } from "../lanes/rows";
import { HEADER_HEIGHT } from "../lanes/shape";
import { Minimap } from "./Minimap";
import { Pane, SLOT_WIDTH } from "./Pane";
import { type Shown, useCodeWindow } from "./useCodeWindow";
import { useCursorKeys } from "./useCursorKeys";
import { useViewport } from "./useViewport";

/** The most of a pane that its lanes take. */
const GUTTER_SHARE = { alone: 0.4, sideBySide: 0.3 };

export function Listing({ step }: { step: Step }) {
  const { state, isStale } = usePage();
  const scroller = useRef<HTMLDivElement>(null);
  const [{ scrollTop, scrollLeft, width, height }, jumpTo] = useViewport(scroller);
  const visibleRows = Math.ceil(Math.max(0, height - HEADER_HEIGHT) / ROW_HEIGHT);

  const { ask, headings } = step;
  const { instructions } = state;
  const listing = useStable(step.frame);
  const wanted = useMemo(() => listing && { ask, listing, instructions }, [ask, listing, instructions]);
  const shown = useCodeWindow(wanted, { scroller, scrollTop, visibleRows, jumpTo });
  const isBusy =
    isStale || !wanted || shown?.ask !== ask || shown.listing !== listing || shown.instructions !== instructions;
  const lead = shown?.lead ?? 0;
  const top = Math.max(0, scrollTop - lead);
  const firstVisible = Math.floor(top / ROW_HEIGHT);
  useCursorKeys(shown, firstVisible);

  const style = {
    "--row-height": `${ROW_HEIGHT}px`,
    "--slot-width": `${SLOT_WIDTH}px`,
    "--scroll-left": `${scrollLeft}px`,
  };
  return (
    <div className="listing-and-map">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div ref={scroller} className="listing scrolls" style={style as CSSProperties} tabIndex={0} aria-busy={isBusy}>
        {shown && width > 0 && renderPanes(shown)}
      </div>
      {shown && (
        <Minimap
          ask={shown.ask}
          frame={shown.listing}
          totalRows={shown.window.totalRows}
          height={height}
          viewport={{ top, bottom: top + visibleRows * ROW_HEIGHT }}
          scrollTo={(top) => scroller.current?.scrollTo({ top: top + lead })}
        />
      )}
      <Legend window={shown?.window} />
    </div>
  );

  function renderPanes({ window, highlighted, reach }: Shown) {
    const paneWidth = window.before ? width / 2 : width;
    const gutterLimit = Math.floor(paneWidth * (window.before ? GUTTER_SHARE.sideBySide : GUTTER_SHARE.alone));
    const shared = {
      firstRow: window.firstRow,
      lead,
      width: paneWidth,
      gutterLimit,
      visible: { first: firstVisible, end: firstVisible + visibleRows + 1 },
      highlighted,
    };
    // The panes stand still, and the horizontal scrollbar slides their text.
    const overhang = `${longestLine(window) + 8}ch - ${paneWidth - gutterLimit - SLOT_WIDTH}px`;
    const size = {
      width: `calc(${width}px + max(0px, ${overhang}))`,
      height: Math.max(HEADER_HEIGHT + lead + (window.totalRows + 1) * ROW_HEIGHT, reach + height),
    };
    return (
      <div className="canvas" style={size}>
        <div className="panes" style={{ width }}>
          {window.before && <Pane {...shared} pane={window.before} heading={headings[0]} />}
          <Pane key={paneWidth} {...shared} pane={window.after} heading={headings[1]} summary={step.summary} />
        </div>
      </div>
    );
  }
}

function longestLine({ before, after }: CodeWindow): number {
  const lines = [...(before?.lines ?? []), ...after.lines];
  return Math.max(0, ...lines.map((line) => line?.pieces.reduce((sum, piece) => sum + piece.text.length, 0) ?? 0));
}
