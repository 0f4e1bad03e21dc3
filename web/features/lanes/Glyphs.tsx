// The shapes that the gutter and its legend are drawn from.
//
// A glyph draws all the shapes of its kind as one path. An element for each shape takes the browser several times as
// long to style, lay out and paint.

import type { MarkKind, OverlayKind } from "../../backend/model";
import { pointY, type Span } from "./rows";

export const MARK_NAMES: Record<MarkKind, string> = {
  def: "def",
  use: "use",
  deadDef: "dead def",
  earlyClobber: "early-clobber def",
  deadEarlyClobber: "dead early-clobber def",
  undefinedUse: "undefined read",
  leftUndefined: "left undefined",
  clobbered: "clobbered by the call",
};

export function markY(kind: MarkKind, row: number): number {
  return pointY({ row, slot: kind === "earlyClobber" || kind === "deadEarlyClobber" ? "earlyClobber" : "register" });
}

/** A mark's outline, from its middle, for a stripe of this width. */
function outline(kind: MarkKind, stripeWidth: number): string {
  const half = stripeWidth / 2;
  const r = rounded(Math.max(2, half - 2.2));
  switch (kind) {
    case "use":
      return `m${rounded(0.5 - half)},0h${rounded(stripeWidth - 1)}`;
    case "def":
    case "deadDef":
    case "leftUndefined":
      return `m${-r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`;
    case "earlyClobber":
    case "deadEarlyClobber":
      return `m0,${-r - 1}l${r + 1},${r + 1} ${-r - 1},${r + 1} ${-r - 1},${-r - 1}z`;
    case "clobbered":
      return `m${-r},${-r}h${2 * r}v${2 * r}h${-2 * r}z`;
    case "undefinedUse":
      return `m${-r},${-r}l${2 * r},${2 * r}m${-2 * r},0l${2 * r},${-2 * r}`;
  }
}

/** To a sixteenth of a pixel, which is short to write. */
function rounded(pixels: number): number {
  return Math.round(pixels * 16) / 16;
}

interface MarksProps {
  kind: MarkKind;
  middles: { x: number; y: number }[];
  stripeWidth: number;
}

export function MarksGlyph({ kind, middles, stripeWidth }: MarksProps) {
  const shape = outline(kind, stripeWidth);
  return (
    <path className={`mark ${kind}`} d={middles.map(({ x, y }) => `M${rounded(x)},${rounded(y)}${shape}`).join("")} />
  );
}

/** A stretch of a stripe, whose middle is at `x`. */
export interface Stretch extends Span {
  x: number;
}

interface SegmentsProps {
  stretches: Stretch[];
  stripeWidth: number;
  isUndefined?: boolean;
}

export function SegmentsGlyph({ stretches, stripeWidth, isUndefined }: SegmentsProps) {
  return (
    <path
      className={isUndefined ? "segment undefined" : "segment"}
      d={stretches.map(({ x, top, bottom }) => `M${rounded(x)},${rounded(top)}V${rounded(bottom)}`).join("")}
      strokeWidth={stripeWidth * 0.55}
    />
  );
}

export const OVERLAY_NAMES: Record<OverlayKind, string> = {
  broken: "holds the wrong value",
  reported: "LLVM's own interval",
  onlyLlvm: "live only for LLVM",
  onlyOurs: "live only for Lanescope",
  gained: "newly live",
  lost: "no longer live",
  reserved: "reserved",
};

/** A broken lane zigzags, LLVM's interval runs along the right edge and a change along the left; a dispute is boxed. */
export function OverlayGlyph({
  kind,
  x,
  top,
  bottom,
  stripeWidth,
}: Stretch & { kind: OverlayKind; stripeWidth: number }) {
  const half = stripeWidth / 2 - 1;
  const turns = Math.max(1, Math.round((bottom - top) / 5));
  const zigzag = Array.from({ length: turns }, (_, turn) => {
    return `L${x + (turn % 2 ? half : -half) * 0.6},${top + ((turn + 0.5) * (bottom - top)) / turns}`;
  });
  const box = `M${x - half},${top} H${x + half} V${bottom} H${x - half} Z`;
  const edge = (side: number) => `M${x + side * half},${top} V${bottom}`;
  const shapes = {
    reported: edge(1),
    gained: edge(-1),
    lost: edge(-1),
    reserved: edge(0),
    onlyLlvm: box,
    onlyOurs: box,
  };
  return (
    <path
      className={`overlay ${kind}`}
      d={kind === "broken" ? `M${x},${top} ${zigzag.join(" ")} L${x},${bottom}` : shapes[kind]}
    >
      <title>{OVERLAY_NAMES[kind]}</title>
    </path>
  );
}

/** Whatever crosses this line must be in a register that the call preserves. */
export function CallGlyph({ y, width, title }: { y: number; width: number; title?: string }) {
  return (
    <g className="call">
      {title && <title>{title}</title>}
      <rect y={y - 4} width={width} height={8} />
      <path d={`M0,${y} H${width}`} />
    </g>
  );
}
