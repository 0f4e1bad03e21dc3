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

/** Drawn beyond the viewport, to cover a scroll that the browser paints before we hear of it. */
const OVERSCAN_ROWS = 4;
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

  const [isFolding] = usePreference("fold-operands");
  const { indent, fontSize } = metrics;
  const columns = columnsOf(metrics, width, gutter.width);
  const { texts, lacking } = useMemo(() => {
    const room = (line: Line) => columns - indent * line.depth - Math.min(remarksWidth(line), REMARK_COLUMNS);
    // On every line or on none, so that its absence says nothing about a register.
    const hidesRenamable =
      isLesson || (isFolding && pane.lines.some((line) => line && widthOf(line.pieces) > room(line)));
    const fold = (line: Line) => foldLine(line.pieces, isFolding ? room(line) : Infinity, register, hidesRenamable);
    const texts = pane.lines.map((line) => (line ? fold(line) : []));
    const lacks = pane.lines.map((line, index) => (line ? widthOf(texts[index] ?? []) - room(line) : 0));
    return { texts, lacking: Math.max(0, ...lacks) };
  }, [pane, columns, indent, isFolding, register, isLesson]);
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

  const first = Math.max(firstRow, visible.first - OVERSCAN_ROWS);
  const lines = pane.lines.slice(first - firstRow, Math.max(0, visible.end + OVERSCAN_ROWS - firstRow));
  const end = first + lines.length;
  const clip = useMemo(() => ({ top: first * ROW_HEIGHT, bottom: end * ROW_HEIGHT }), [first, end]);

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
        {lines.map((line, index) => {
          const row = first + index;
          const parts = texts[row - firstRow] ?? [];
          const isHighlighted = line?.instruction !== undefined && highlighted.includes(line.instruction);
          const isOpen = isHighlighted && Boolean(slots);
          return <Row key={row} {...{ line, parts, indent, isHighlighted, isOpen, ribbons, register, select, show }} />;
        })}
        <GutterBody gutter={gutter} clip={clip} calls={pane.calls} onSelect={selectLane} />
      </div>
    </div>
  );
}

function remarksWidth({ remarks, assignments }: Line): number {
  return [...remarks.map(({ text }) => text), ...assignments].reduce((sum, text) => sum + text.length + 3, 0);
}
