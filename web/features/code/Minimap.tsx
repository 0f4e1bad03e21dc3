// Register pressure from the top of the listing to its bottom, one column for each bank of registers.

import { memo } from "react";
import type { Ask } from "../../backend/explore";
import { useReply } from "../../backend/hooks";
import type { Frame, Pressure } from "../../backend/model";
import { OnEnd } from "../lanes/Ribbon";
import { ROW_HEIGHT, type Span } from "../lanes/rows";
import { HEADER_HEIGHT } from "../lanes/shape";

const COLUMN = 26;
const GAP = 4;

interface Props {
  ask: Ask;
  frame: Frame;
  totalRows: number;
  /** Of the listing's viewport, headings included. */
  height: number;
  /** The part of the listing that is on screen. */
  viewport: Span;
  scrollTo(top: number): void;
}

export function Minimap({ ask, frame, totalRows, height, viewport, scrollTo }: Props) {
  const { answer: banks = [], isFresh } = useReply(ask, frame, (explorer) => explorer.pressure(frame));
  // A listing that fits keeps its scale, so that the bars stand beside their rows.
  const mapHeight = Math.max(1, Math.min(totalRows * ROW_HEIGHT, height - HEADER_HEIGHT));
  const scale = mapHeight / (Math.max(1, totalRows) * ROW_HEIGHT);
  const width = banks.length * (COLUMN + GAP) + GAP;
  const summary = banks.map(describe).join("; ");

  return (
    <svg
      className="minimap"
      role="img"
      aria-label={`Register pressure: ${summary}`}
      aria-busy={!isFresh}
      width={width}
      height={height}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerUp={(event) => goTo(event.nativeEvent.offsetY)}
      onPointerMove={(event) => event.buttons > 0 && goTo(event.nativeEvent.offsetY)}
    >
      {banks.map((bank, index) => (
        <Bank key={bank.class} bank={bank} x={GAP + index * (COLUMN + GAP)} height={mapHeight} />
      ))}
      {scale < 1 && (
        <rect
          className="viewport"
          x={1}
          y={HEADER_HEIGHT + viewport.top * scale}
          width={width - 2}
          height={Math.max(3, (viewport.bottom - viewport.top) * scale)}
        />
      )}
    </svg>
  );

  function goTo(y: number) {
    scrollTo((y - HEADER_HEIGHT) / scale - (viewport.bottom - viewport.top) / 2);
  }
}

const Bank = memo(function Bank({ bank, x, height }: { bank: Pressure; x: number; height: number }) {
  const { samples, available } = bank;
  const unit = COLUMN / Math.max(available, ...samples, 1);
  /** One outline around the part of every bar that lies between these two counts. */
  function bars(from: number, to: number): string {
    const edge = (live: number) => (Math.min(Math.max(live, from), to) * unit).toFixed(2);
    const steps = samples.map((live, row) =>
      live === samples[row - 1] ? "" : `V${((row * height) / samples.length).toFixed(2)}H${edge(live)}`,
    );
    return `M${edge(from)},0${steps.join("")}V${height}H${edge(from)}Z`;
  }
  return (
    <g transform={`translate(${x} ${HEADER_HEIGHT})`}>
      <title>{describe(bank)}</title>
      <OnEnd x={7} y={-4} text={bank.class} />
      <OnEnd x={19} y={-4} text={`${Math.max(0, ...samples)} of ${available}`} />
      <rect className="track" width={COLUMN} height={height} />
      <path className="within" d={bars(0, available)} />
      {samples.some((live) => live > available) && <path className="over" d={bars(available, Infinity)} />}
      <path className="limit" d={`M${available * unit},0 V${height}`} />
    </g>
  );
});

function describe({ class: name, available, samples }: Pressure): string {
  return `${name} needs up to ${Math.max(0, ...samples)} of ${available}`;
}
