// The lanes and the code as one SVG file, drawn by the page's own components.

import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import type { CodeWindow } from "../../backend/model";
import { SLOT_WIDTH } from "../code/metrics";
import { SIGNS, textOf } from "../code/Row";
import { GutterBody, GutterHeader } from "../lanes/Gutter";
import { layOutGutter } from "../lanes/layout";
import { ROW_HEIGHT } from "../lanes/rows";
import { HEADER_HEIGHT } from "../lanes/shape";

const WIDEST_GUTTER = 900;
const BASELINE = 0.72 * ROW_HEIGHT;
const CHARACTER_WIDTH = 7.3;
/** What the style sheet may say about a shape. A file has no style sheet, so each shape carries its own. */
const PAINT = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-opacity",
  "stroke-width",
  "stroke-dasharray",
  "font-size",
  "font-weight",
];

interface Props {
  window: CodeWindow;
  selected: string | undefined;
  heading: string;
}

export function lanesFigure(props: Props): string {
  const host = document.body.appendChild(document.createElement("div"));
  const root = createRoot(host);
  flushSync(() => root.render(<Figure {...props} />));
  const figure = host.firstElementChild as SVGElement;
  // All is read before anything is written, since each write has the browser work the styles out again.
  const painted = [...figure.querySelectorAll("path, rect, text")].flatMap((shape) => {
    const style = getComputedStyle(shape);
    return PAINT.map((property) => ({ shape, property, value: style.getPropertyValue(property) }));
  });
  for (const { shape, property, value } of painted) shape.setAttribute(property, value);
  // XML has no way to write a control character.
  const text = new XMLSerializer().serializeToString(figure).replace(/[^\P{Cc}\t\n]/gu, "\ufffd");
  root.unmount();
  host.remove();
  return text;
}

function Figure({ window, selected, heading }: Props) {
  const { lines, ribbons, calls } = window.after;
  const clip = { top: window.firstRow * ROW_HEIGHT, bottom: (window.firstRow + lines.length) * ROW_HEIGHT };
  const constraints = { viewport: clip, widthLimit: WIDEST_GUTTER, selected };
  const layout = layOutGutter(ribbons, constraints);
  const gutter = { ...constraints, layout, width: Math.min(layout.width, WIDEST_GUTTER) };
  const texts = lines.map((line) => {
    const remarks = [...(line?.remarks.map(({ text }) => text) ?? []), ...(line?.assignments ?? [])];
    const code = line ? textOf(line) : "";
    const sign = SIGNS[line?.change ?? "none"].padEnd(4 + 2 * (line?.depth ?? 0));
    return sign + [code, ...remarks].join("  ; ");
  });
  const codeX = SLOT_WIDTH + gutter.width + 8;
  const width = codeX + CHARACTER_WIDTH * Math.max(heading.length, ...texts.map(({ length }) => length)) + 8;
  const height = HEADER_HEIGHT + clip.bottom - clip.top;

  return (
    <svg className="figure" width={width} height={height} fontFamily="'JetBrains Mono', monospace" xmlSpace="preserve">
      <title>{heading}</title>
      <rect className="paper" width={width} height={height} />
      <text x={codeX} y={HEADER_HEIGHT - 12} fontWeight={700}>
        {heading}
      </text>
      <g transform={`translate(${SLOT_WIDTH} 0)`}>
        <GutterHeader gutter={gutter} />
      </g>
      <g transform={`translate(${SLOT_WIDTH} ${HEADER_HEIGHT})`}>
        <GutterBody gutter={gutter} clip={clip} calls={calls} />
      </g>
      {texts.map((text, index) => {
        const { slot, change = "none" } = lines[index] ?? {};
        const isOld = change === "removed" || change.endsWith("From");
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: rows have no identity but their position.
          <g key={index} data-change={change} transform={`translate(0 ${HEADER_HEIGHT + index * ROW_HEIGHT})`}>
            {change !== "none" && <rect x={codeX - 4} width={width - codeX + 4} height={ROW_HEIGHT} />}
            <text x={SLOT_WIDTH - 6} y={BASELINE} textAnchor="end">
              {slot}
            </text>
            <text
              x={codeX}
              y={BASELINE}
              style={{ whiteSpace: "pre" }}
              textDecoration={isOld ? "line-through" : undefined}
            >
              {text}
            </text>
          </g>
        );
      })}
    </svg>
  );
}
