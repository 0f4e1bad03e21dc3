// One version of the code: slot indexes, lanes and text, row by row.

import { type CSSProperties, useCallback, useMemo } from "react";
import type { Pane as PaneModel } from "../../backend/model";
import { usePage } from "../../state/context";
import { GutterBody, GutterHeader, useGutter } from "../lanes/Gutter";
import { ROW_HEIGHT } from "../lanes/rows";
import { Row } from "./Row";

export const SLOT_WIDTH = 64;
/** Drawn beyond the viewport, to cover a scroll that the browser paints before we hear of it. */
const OVERSCAN_ROWS = 4;

interface Props {
  pane: PaneModel;
  /** The row of the pane's first line. */
  firstRow: number;
  /** The blank space above the listing's first row. */
  lead: number;
  visible: { first: number; end: number };
  width: number;
  gutterLimit: number;
  heading: string;
  summary?: string;
  highlighted: number[];
}

export function Pane({ pane, firstRow, lead, visible, width, gutterLimit, heading, summary, highlighted }: Props) {
  const { state, show } = usePage();
  const { register, pinned, slots } = state;
  const gutter = useGutter(pane.ribbons, {
    viewport: { top: visible.first * ROW_HEIGHT, bottom: visible.end * ROW_HEIGHT },
    widthLimit: gutterLimit,
    selected: register,
    pinned,
  });
  const ribbons = useMemo(
    () => new Map(pane.ribbons.flatMap((ribbon) => ribbon.aliases.map((alias) => [alias, ribbon]))),
    [pane],
  );

  const select = useCallback(
    (register: string, lane?: string, y?: number) => {
      const instruction = y === undefined ? undefined : pane.lines[Math.floor(y / ROW_HEIGHT) - firstRow]?.instruction;
      show({ register, lane, ...(instruction !== undefined && { instructions: [instruction] }) });
    },
    [pane, firstRow, show],
  );

  const first = Math.max(firstRow, visible.first - OVERSCAN_ROWS);
  const lines = pane.lines.slice(first - firstRow, Math.max(0, visible.end + OVERSCAN_ROWS - firstRow));
  const end = first + lines.length;
  const clip = useMemo(() => ({ top: first * ROW_HEIGHT, bottom: end * ROW_HEIGHT }), [first, end]);

  return (
    <div className="pane" style={{ width, "--gutter-width": `${gutter.width}px` } as CSSProperties}>
      <div className="pane-header">
        <span className="slot">slot</span>
        <GutterHeader gutter={gutter} onSelect={select} />
        <div className="heading">
          <h3>{heading}</h3>
          <p title={summary}>{summary}</p>
        </div>
      </div>
      <div className="rows" style={{ top: lead + clip.top }}>
        {lines.map((line, index) => {
          const row = first + index;
          const isHighlighted = line?.instruction !== undefined && highlighted.includes(line.instruction);
          const isOpen = isHighlighted && Boolean(slots);
          return <Row key={row} {...{ line, isHighlighted, isOpen, ribbons, register, show }} />;
        })}
        <GutterBody gutter={gutter} clip={clip} onSelect={select} />
      </div>
    </div>
  );
}
