// The scrolling part of the code view: one or two panes under one scrollbar.

import "./code.css";
import { type CSSProperties, useMemo, useRef, useState } from "react";
import { useStable } from "../../backend/hooks";
import type { Frame } from "../../backend/model";
import { usePage } from "../../state/context";
import { describeRun } from "../../state/flags";
import type { Step } from "../../state/steps";
import { useKeysWaitWhile } from "../../ui/keys";
import { usePreference } from "../../ui/storage";
import { Legend } from "../lanes/Legend";
import { ROW_HEIGHT } from "../lanes/rows";
import { HEADER_HEIGHT } from "../lanes/shape";
import { HiddenEvidence } from "./HiddenEvidence";
import { Minimap } from "./Minimap";
import { Pane } from "./Pane";
import { type Shown, useCodeWindow } from "./useCodeWindow";
import { useCursorKeys } from "./useCursorKeys";
import { useViewport } from "./useViewport";

/** In less room, two versions are shown in one pane. */
const NARROWEST_SIDE_BY_SIDE = 700;
const NARROWEST_WITH_MINIMAP = 800;

interface Props {
  step: Step;
  /** What the reader may go to next, the likeliest first. */
  nearby?: Frame[];
  /** A lesson leaves out what it does not teach: the minimap, and the flag `renamable`. */
  isLesson?: boolean;
}

export function Listing({ step, nearby = [], isLesson = false }: Props) {
  const { state, isStale } = usePage();
  const [whole, scroller] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const [{ width: wholeWidth }] = useViewport(whole);
  const [{ scrollTop, scrollLeft, width, height }, jumpTo] = useViewport(scroller);
  const visibleRows = Math.ceil(Math.max(0, height - HEADER_HEIGHT) / ROW_HEIGHT);
  const [leftOverhang, setLeftOverhang] = useState(0);
  const [rightOverhang, setRightOverhang] = useState(0);

  const { ask, headings, frame } = step;
  const { instructions } = state;
  const [reserved] = usePreference("show-reserved");
  function fitted(frame: Frame): Frame {
    const isTooNarrow = frame.layout === "sideBySide" && wholeWidth < NARROWEST_SIDE_BY_SIDE;
    return { ...frame, reserved, layout: isTooNarrow ? "unified" : frame.layout };
  }
  const listing = useStable(frame && wholeWidth > 0 ? fitted(frame) : undefined);
  const wanted = useMemo(() => listing && { ask, listing, instructions }, [ask, listing, instructions]);
  const shown = useCodeWindow(wanted, nearby.map(fitted), { scroller, scrollTop, height, jumpTo });
  const isLate = !wanted || shown?.ask !== ask || shown.listing !== listing || shown.instructions !== instructions;
  const lead = shown?.lead ?? 0;
  const top = Math.max(0, scrollTop - lead);
  const firstVisible = Math.floor(top / ROW_HEIGHT);
  useCursorKeys(isLate ? undefined : shown, firstVisible);
  // A step that has yet to run may take any time, and keys do not wait for that.
  useKeysWaitWhile(isStale || (isLate && frame !== undefined));

  const style = { "--row-height": `${ROW_HEIGHT}px`, "--scroll-left": `${scrollLeft}px` };
  const scrollTo = (top: number) => scroller.current?.scrollTo({ top: top + lead });
  const viewport = { top, bottom: top + height - HEADER_HEIGHT };
  return (
    <div ref={whole} className="listing-and-map">
      <div
        ref={scroller}
        className="listing scrolls"
        style={style as CSSProperties}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
        tabIndex={0}
        aria-busy={isStale || isLate}
        data-stale={isStale || shown?.ask !== ask}
      >
        {shown && width > 0 && renderPanes(shown)}
      </div>
      {shown && !isLesson && wholeWidth >= NARROWEST_WITH_MINIMAP && (
        <Minimap
          ask={shown.ask}
          frame={shown.listing}
          totalRows={shown.window.totalRows}
          {...{ height, viewport, scrollTo }}
        />
      )}
      {shown?.listing.finding !== undefined && (
        <HiddenEvidence evidence={shown.window.evidence} {...{ viewport, scrollTo }} />
      )}
    </div>
  );

  function renderPanes({ window, listing, highlighted, reach }: Shown) {
    const paneWidth = window.before ? width / 2 : width;
    const shared = {
      firstRow: window.firstRow,
      lead,
      width: paneWidth,
      visible: { first: firstVisible, end: firstVisible + visibleRows + 1 },
      highlighted,
      isLesson,
    };
    // The panes stand still, and the horizontal scrollbar slides their text.
    const size = {
      width: width + Math.max(window.before ? leftOverhang : 0, rightOverhang),
      height: Math.max(HEADER_HEIGHT + lead + (window.totalRows + 0.5) * ROW_HEIGHT, reach + height),
    };
    const other = listing.otherStep === undefined ? undefined : state.compare;
    const [ofOther, ofThis] = other ? [describeRun(other, state.flags), describeRun(state.flags, other)] : [];
    let summary = ofThis ?? step.summary;
    if (listing.otherStep !== undefined && !window.before) {
      summary = other ? `${ofThis}. “was”: the other run, ${ofOther}.` : "“was”: the old log.";
    }
    return (
      <div className="canvas" style={size}>
        <div className="panes" style={{ width }}>
          {window.before && (
            <Pane
              key={`left ${paneWidth}`}
              {...shared}
              pane={window.before}
              heading={headings[0]}
              onOverhang={setLeftOverhang}
            >
              <p title={ofOther}>{ofOther}</p>
            </Pane>
          )}
          <Pane key={paneWidth} {...shared} pane={window.after} heading={headings[1]} onOverhang={setRightOverhang}>
            <p title={summary}>{summary}</p>
            <Legend window={window} />
          </Pane>
        </div>
      </div>
    );
  }
}
