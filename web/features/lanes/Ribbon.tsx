// Draws one register. Coordinates are relative to the top of `clip`, and nothing is drawn far outside it: SVG loses
// precision at the millions of pixels that a long listing reaches.

import type { Ribbon, Stripe } from "../../backend/model";
import { MARK_NAMES, MarkGlyph, markY, OverlayGlyph, SegmentGlyph } from "./Glyphs";
import type { PlacedRibbon } from "./layout";
import { overlaps, pointY, rowSpan, type Span } from "./rows";
import { CAP_PADDING, type Shape } from "./shape";

export function fullName({ register, class: className, assignment }: Ribbon): string {
  return register + (className ? `:${className}` : "") + (assignment ? ` → ${assignment}` : "");
}

function stripeMiddle({ width, stripeWidth }: Shape, index: number, count: number): number {
  return width / 2 + (index - (count - 1) / 2) * stripeWidth;
}

export function Stripes({ placed, clip }: { placed: PlacedRibbon; clip: Span }) {
  const { ribbon, shape } = placed;
  const { stripeWidth } = shape;
  const local = (y: number) => Math.min(Math.max(y, clip.top), clip.bottom) - clip.top;
  const height = local(placed.bottom) - local(placed.top);
  // A physical register has its column to itself, so its clobbers are drawn below its last use too.
  const belowCap = { top: placed.top, bottom: placed.ownsColumn ? clip.bottom : placed.bottom };

  function draw(stripe: Stripe, index: number) {
    const x = stripeMiddle(shape, index, ribbon.stripes.length);
    const units = stripe.units.length > 0 ? `, units ${stripe.units.join(" ")}` : "";
    const title = `${fullName(ribbon)}\n${stripe.name || "all lanes"}, mask ${stripe.lanes}${units}`;
    return (
      <g key={stripe.lanes + stripe.name} data-stripe={stripe.name}>
        <title>{title}</title>
        <rect className="track" x={x - stripeWidth / 2} y={local(placed.top)} width={stripeWidth} height={height} />
        {stripe.segments.map(({ start, end, notation, undefined: isUndefined }) => {
          const span = { top: pointY(start), bottom: pointY(end) };
          const extent = { top: local(span.top), bottom: local(span.bottom) };
          const look = { x, stripeWidth, isUndefined, title: `${title}\n${notation}` };
          return overlaps(span, placed) && <SegmentGlyph key={notation} {...extent} {...look} />;
        })}
        {stripe.overlays.map(({ kind, start, end }) => {
          const span = { top: pointY(start), bottom: pointY(end) };
          const look = { kind, x, stripeWidth, top: local(span.top), bottom: local(span.bottom) };
          return overlaps(span, placed) && <OverlayGlyph key={`${kind} ${span.top} ${span.bottom}`} {...look} />;
        })}
        {stripe.marks
          .filter(({ row, kind }) => overlaps(rowSpan(row), kind === "clobbered" ? belowCap : placed))
          .map(({ kind, row }) => (
            <g key={kind + row}>
              <title>{`${title}\n${MARK_NAMES[kind]}`}</title>
              <MarkGlyph kind={kind} x={x} y={markY(kind, row) - clip.top} stripeWidth={stripeWidth} />
            </g>
          ))}
      </g>
    );
  }

  return ribbon.stripes.map(draw);
}

/** The register's name over its stripes' names, standing on `y`. */
export function Cap({ placed: { ribbon, shape }, y }: { placed: PlacedRibbon; y: number }) {
  const base = y - CAP_PADDING;
  return (
    <g className="cap">
      <title>{fullName(ribbon)}</title>
      {shape.stripeLabels.map((label, index) => {
        const x = stripeMiddle(shape, index, ribbon.stripes.length);
        return <OnEnd key={x} x={x} y={base} text={label} />;
      })}
      <g className="name">
        {shape.isNameUpright ? (
          <text x={shape.width / 2} y={base - shape.stripeLabelsHeight} textAnchor="middle">
            {shape.name}
          </text>
        ) : (
          <OnEnd x={shape.width / 2} y={base} text={shape.name} />
        )}
      </g>
    </g>
  );
}

/** Text that reads upward from (x, y). */
export function OnEnd({ x, y, text }: { x: number; y: number; text: string }) {
  return (
    <text transform={`translate(${x} ${y}) rotate(-90)`} dominantBaseline="central">
      {text}
    </text>
  );
}
