// Register pressure from the top of the listing to its bottom, one column for each bank of registers.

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
      {banks.map((bank, index) => {
        const { samples, available } = bank;
        const unit = COLUMN / Math.max(available, ...samples, 1);
        const step = mapHeight / samples.length;
        const bars = (from: number, to: number) =>
          samples
            .map((live, row) =>
              live > from
                ? `M${from * unit},${row * step} H${Math.min(live, to) * unit} v${step} H${from * unit} Z`
                : "",
            )
            .join("");
        return (
          <g key={bank.class} transform={`translate(${GAP + index * (COLUMN + GAP)} ${HEADER_HEIGHT})`}>
            <title>{describe(bank)}</title>
            <OnEnd x={7} y={-4} text={bank.class} />
            <OnEnd x={19} y={-4} text={`${Math.max(0, ...samples)} of ${available}`} />
            <rect className="track" width={COLUMN} height={mapHeight} />
            <path className="within" d={bars(0, available)} />
            <path className="over" d={bars(available, Infinity)} />
            <path className="limit" d={`M${available * unit},0 V${mapHeight}`} />
          </g>
        );
      })}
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

function describe({ class: name, available, samples }: Pressure): string {
  return `${name} needs up to ${Math.max(0, ...samples)} of ${available}`;
}
