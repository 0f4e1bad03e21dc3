// Draws one register. Coordinates are relative to the top of `clip`, and nothing is drawn far outside it: SVG loses
// precision at the millions of pixels that a long listing reaches.

import type { MarkKind, Stripe } from "../../backend/model";
import { MarksGlyph, markY, OverlayGlyph, SegmentsGlyph } from "./Glyphs";
import { isBroken, type PlacedRibbon } from "./layout";
import { overlaps, rowSpan, type Span, spanOf } from "./rows";
import { CAP_PADDING, stripeMiddle } from "./shape";

/** Each is drawn over those before it. */
const MARK_ORDER: MarkKind[] = [
  "use",
  "undefinedUse",
  "leftUndefined",
  "def",
  "deadDef",
  "earlyClobber",
  "deadEarlyClobber",
  "clobbered",
];

interface Props {
  placed: PlacedRibbon;
  clip: Span;
}

interface PlacedStripe extends Stripe {
  x: number;
}

export function Stripes({ placed, clip }: Props) {
  const { ribbon, shape } = placed;
  const stripes = ribbon.stripes.map((stripe, index) => ({
    ...stripe,
    x: stripeMiddle(shape, index, ribbon.stripes.length),
  }));
  const broken = stripes.filter(isBroken);
  return (
    <>
      <OfOneColour {...{ placed, clip }} stripes={stripes.filter((stripe) => !isBroken(stripe))} />
      {broken.length > 0 && (
        <g className="greyed">
          <OfOneColour {...{ placed, clip }} stripes={broken} />
        </g>
      )}
    </>
  );
}

function OfOneColour({ placed, clip, stripes }: Props & { stripes: PlacedStripe[] }) {
  const { stripeWidth } = placed.shape;
  const local = (y: number) => Math.min(Math.max(y, clip.top), clip.bottom) - clip.top;
  const stretchOf = (x: number, { top, bottom }: Span) => ({ x, top: local(top), bottom: local(bottom) });
  // A physical register has its column to itself, so its clobbers are drawn below its last use too.
  const belowCap = { top: placed.top, bottom: placed.ownsColumn ? clip.bottom : placed.bottom };

  const track = ({ x }: PlacedStripe) =>
    `M${x - stripeWidth / 2},${local(placed.top)}h${stripeWidth}V${local(placed.bottom)}h${-stripeWidth}z`;

  function drawSegments(isUndefined: boolean) {
    const stretches = stripes.flatMap(({ x, segments }) =>
      segments
        .filter((segment) => segment.undefined === isUndefined && overlaps(spanOf(segment), placed))
        .map((segment) => stretchOf(x, spanOf(segment))),
    );
    return stretches.length > 0 && <SegmentsGlyph {...{ stretches, stripeWidth, isUndefined }} />;
  }

  function drawOverlays({ x, name, lanes, overlays }: PlacedStripe) {
    const drawn = overlays.filter((overlay) => overlaps(spanOf(overlay), placed));
    if (drawn.length === 0) return null;
    return (
      <g key={lanes + name} data-stripe={name}>
        {drawn.map((overlay) => {
          const { kind } = overlay;
          const span = spanOf(overlay);
          return (
            <OverlayGlyph
              key={`${kind} ${span.top} ${span.bottom}`}
              {...{ kind, stripeWidth }}
              {...stretchOf(x, span)}
            />
          );
        })}
      </g>
    );
  }

  const marks = new Map<MarkKind, { x: number; y: number }[]>();
  for (const { x, marks: own } of stripes) {
    for (const { kind, row } of own) {
      if (!overlaps(rowSpan(row), kind === "clobbered" ? belowCap : placed)) continue;
      const middles = marks.get(kind) ?? [];
      middles.push({ x, y: markY(kind, row) - clip.top });
      marks.set(kind, middles);
    }
  }

  return (
    <>
      <path className="track" d={stripes.map(track).join("")} />
      {drawSegments(false)}
      {drawSegments(true)}
      {stripes.map(drawOverlays)}
      {MARK_ORDER.map((kind) => {
        const middles = marks.get(kind);
        return middles && <MarksGlyph key={kind} {...{ kind, middles, stripeWidth }} />;
      })}
    </>
  );
}

/** The register's name over its stripes' names, standing on `y`. */
export function Cap({ placed: { ribbon, shape }, y }: { placed: PlacedRibbon; y: number }) {
  const base = y - CAP_PADDING;
  return (
    <g className="cap">
      {shape.stripeLabels.map((label, index) => {
        const x = stripeMiddle(shape, index, ribbon.stripes.length);
        return <OnEnd key={x} x={x} y={base} text={label} />;
      })}
      {shape.isNameUpright ? (
        <text className="name" x={shape.width / 2} y={base - shape.stripeLabelsHeight} textAnchor="middle">
          {shape.name}
        </text>
      ) : (
        <OnEnd className="name" x={shape.width / 2} y={base} text={shape.name} />
      )}
    </g>
  );
}

/** Text that reads upward from (x, y). */
export function OnEnd({ x, y, text, className }: { x: number; y: number; text: string; className?: string }) {
  return (
    <text className={className} transform={`translate(${x} ${y}) rotate(-90)`} dominantBaseline="central">
      {text}
    </text>
  );
}
