// The shapes that the gutter and its legend are drawn from.

import type { MarkKind, OverlayKind } from "../../backend/model";
import { pointY } from "./rows";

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

/** A mark's outline around (0, 0), for a stripe of this width. */
function outline(kind: MarkKind, stripeWidth: number): string {
  const half = stripeWidth / 2;
  const r = Math.max(2, half - 2.2);
  switch (kind) {
    case "use":
      return `M${0.5 - half},0 H${half - 0.5}`;
    case "def":
    case "deadDef":
    case "leftUndefined":
      return `M${-r},0 a${r},${r} 0 1 0 ${2 * r},0 a${r},${r} 0 1 0 ${-2 * r},0`;
    case "earlyClobber":
    case "deadEarlyClobber":
      return `M0,${-r - 1} L${r + 1},0 L0,${r + 1} L${-r - 1},0 Z`;
    case "clobbered":
      return `M${-r},${-r} H${r} V${r} H${-r} Z`;
    case "undefinedUse":
      return `M${-r},${-r} L${r},${r} M${-r},${r} L${r},${-r}`;
  }
}

export function MarkGlyph({ kind, x, y, stripeWidth }: { kind: MarkKind; x: number; y: number; stripeWidth: number }) {
  return <path className={`mark ${kind}`} d={outline(kind, stripeWidth)} transform={`translate(${x} ${y})`} />;
}

interface SegmentGlyphProps {
  /** The middle of the stripe. */
  x: number;
  top: number;
  bottom: number;
  stripeWidth: number;
  isUndefined?: boolean;
  title?: string;
}

export function SegmentGlyph({ x, top, bottom, stripeWidth, isUndefined, title }: SegmentGlyphProps) {
  return (
    <path
      className={isUndefined ? "segment undefined" : "segment"}
      d={`M${x},${top} V${bottom}`}
      strokeWidth={stripeWidth * 0.55}
    >
      {title && <title>{title}</title>}
    </path>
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
export function OverlayGlyph({ kind, x, top, bottom, stripeWidth }: SegmentGlyphProps & { kind: OverlayKind }) {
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
