// One version of the code: slot indexes, lanes and text, row by row.

import { type CSSProperties, type ReactNode, useCallback, useEffect, useMemo } from "react";
import type { Line, Pane as PaneModel } from "../../backend/model";
import { usePage } from "../../state/context";
import type { View } from "../../state/state";
import { usePreference } from "../../ui/storage";
import { GutterBody, GutterHeader, useGutter } from "../lanes/Gutter";
import { ROW_HEIGHT } from "../lanes/rows";
import { foldLine, widthOf } from "./fold";
import { columnsOf, metricsOf } from "./metrics";
import { Row } from "./Row";
import { colourPart } from "./words";

/** Drawn beyond the viewport, to cover a scroll that the browser paints before we hear of it. */
const OVERSCAN_ROWS = 2;
/** Details are folded to give a line's remarks up to this many columns. */
const REMARK_COLUMNS = 32;

interface Props {
  pane: PaneModel;
  /** The row of the pane's first line. */
  firstRow: number;
  /** The blank space above the listing's first row. */
  lead: number;
  visible: { first: number; end: number };
  width: number;
  heading: string;
  isLesson: boolean;
  highlighted: number[];
  /** Hears how many pixels the longest line lacks. */
  onOverhang(pixels: number): void;
  /** Under the heading. */
  children?: ReactNode;
}

export function Pane(props: Props) {
  const { pane, firstRow, lead, visible, width, heading, isLesson, highlighted, onOverhang, children } = props;
  const { state, show } = usePage();
  const { register, pinned, slots, tab = "why" } = state;
  const metrics = metricsOf(width);
  const gutter = useGutter(pane.ribbons, {
    viewport: { top: visible.first * ROW_HEIGHT, bottom: visible.end * ROW_HEIGHT },
    widthLimit: metrics.gutterLimit,
    selected: register,
    pinned,
  });
  const ribbons = useMemo(
    () => new Map(pane.ribbons.flatMap((ribbon) => ribbon.aliases.map((alias) => [alias, ribbon]))),
    [pane],
  );

  const first = Math.max(firstRow, visible.first - OVERSCAN_ROWS);
  const end = Math.max(first, Math.min(visible.end + OVERSCAN_ROWS, firstRow + pane.lines.length));
  const clip = useMemo(() => ({ top: first * ROW_HEIGHT, bottom: end * ROW_HEIGHT }), [first, end]);

  const [isFolding] = usePreference("fold-operands");
  const { indent, fontSize } = metrics;
  const columns = columnsOf(metrics, width, gutter.width);
  const { rows, lacking } = useMemo(() => {
    const room = (line: Line) => columns - indent * line.depth - Math.min(remarksWidth(line), REMARK_COLUMNS);
    // On every line or on none, so that its absence says nothing about a register.
    const hidesRenamable =
      isLesson || (isFolding && pane.lines.some((line) => line && widthOf(line.pieces) > room(line)));
    const fold = (line: Line) => foldLine(line.pieces, isFolding ? room(line) : Infinity, register, hidesRenamable);
    const rows = pane.lines.slice(first - firstRow, end - firstRow).map((line) => {
      const parts = line ? fold(line).map((part) => colourPart(part, ribbons, register)) : [];
      return { line, parts };
    });
    const lacks = rows.map(({ line, parts }) => (line ? widthOf(parts) - room(line) : 0));
    return { rows, lacking: Math.max(0, ...lacks) };
  }, [pane, ribbons, firstRow, first, end, columns, indent, isFolding, register, isLesson]);
  useEffect(() => onOverhang(lacking * fontSize), [onOverhang, lacking, fontSize]);

  // A click on a register asks about it, so it opens the inspector.
  const select = useCallback(
    (register: string | undefined, view: View) => show({ register, ...view, ...(register && { tab }) }),
    [show, tab],
  );
  const selectLane = useCallback(
    (register: string, lane?: string, y?: number) => {
      const instruction = y === undefined ? undefined : pane.lines[Math.floor(y / ROW_HEIGHT) - firstRow]?.instruction;
      select(register, { lane, ...(instruction !== undefined && { instructions: [instruction] }) });
    },
    [pane, firstRow, select],
  );

  const style = {
    width,
    fontSize,
    "--gutter-width": `${gutter.width}px`,
    "--slot-width": `${metrics.slotWidth}px`,
    "--sign-width": `${metrics.signWidth}px`,
  };
  return (
    <div className="pane" style={style as CSSProperties}>
      <div className="pane-header">
        <span className="slot">slot</span>
        <GutterHeader gutter={gutter} onSelect={selectLane} />
        <div className="heading">
          <h3 title={heading}>{heading}</h3>
          {children}
        </div>
      </div>
      <div className="rows" style={{ top: lead + clip.top }}>
        {rows.map(({ line, parts }, index) => {
          const isHighlighted = line?.instruction !== undefined && highlighted.includes(line.instruction);
          const isOpen = isHighlighted && Boolean(slots);
          return (
            <Row key={keyOf(line, first + index)} {...{ line, parts, indent, isHighlighted, isOpen, select, show }} />
          );
        })}
        <GutterBody gutter={gutter} clip={clip} calls={pane.calls} onSelect={selectLane} />
      </div>
    </div>
  );
}

/** An instruction keeps its elements from step to step. Its old line and its new one may both be shown. */
function keyOf(line: Line | undefined, row: number): string {
  if (line?.instruction === undefined) return `row ${row}`;
  return `${line.change === "removed" || line.change.endsWith("From") ? "old" : "new"} ${line.instruction}`;
}

function remarksWidth({ remarks, assignments }: Line): number {
  return [...remarks.map(({ text }) => text), ...assignments].reduce((sum, text) => sum + text.length + 3, 0);
}
